//! `fxi spec build` and `coverage`, and the catalog behind them.

use std::collections::BTreeSet;

use fxi::spec::{Case, Catalog, Platform, Skip, SkipCategory, Values};
use fxi::{Code, GraphBuilder, call};
use serde_json::Value;

use super::{assert_fails, each, spec};
use crate::scratch::Scratch;
use crate::support::{fxi, source};

fn built(arguments: &[&str]) -> Value {
    spec(&[&["build", "--format", "json"], arguments].concat()).json()
}

fn plain(overload: &str) -> Case {
    Catalog::new(Platform::Cpu)
        .cases(overload)
        .unwrap()
        .remove(0)
}

#[track_caller]
fn assert_calls(table: &str) {
    for line in table.trim().lines().map(str::trim) {
        assert_eq!(plain(line.split('(').next().unwrap()).to_string(), line);
    }
}

#[test]
fn every_case_is_a_graph_that_checks_clean_with_its_sidecar() {
    let scratch = Scratch::empty();
    let report = built(&["--out", scratch.root(), "--device", "cuda"]);
    let ids = each(&report, "id");
    assert!(
        each(&report, "verified")
            .iter()
            .filter(|verified| *verified == "true")
            .count()
            > 2400
    );
    assert_eq!(ids.iter().collect::<BTreeSet<_>>().len(), ids.len());
    for (id, overload) in ids.iter().zip(each(&report, "overload")) {
        let hash = id.strip_prefix(&format!("{overload}-")).unwrap();
        assert!(
            hash.len() == 8 && hash.bytes().all(|digit| digit.is_ascii_hexdigit()),
            "{id}"
        );
    }
    let checked = fxi(&[
        "check",
        scratch.root(),
        "--ignore",
        "no-rule",
        "--format",
        "short",
    ]);
    assert_eq!((checked.status, &*checked.stdout), (0, ""));
    let skips = report["skips"].as_array().unwrap().len();
    assert_eq!(report["sample"]["population"], ids.len() + skips);
}

#[test]
fn forms_follow_the_overload_that_they_are_forms_of() {
    assert_calls(
        "aten.mm.default(f32[2, 3], f32[3, 5])
         aten.mm.out(f32[2, 3], f32[3, 5], out = f32[2, 5])
         aten.addmm_.default(f32[2, 5], f32[2, 3], f32[3, 5])
         aten.eq.Tensor_out(f32[2, 3], f32[2, 3], out = b8[2, 3])
         aten.argmax.out(f32[2, 3], out = i64[])
         aten.max.dim_max(f32[2, 3], 1, max = f32[2], max_values = i64[2])
         aten._foreach_add.ScalarList([f32[2, 3], f32[4, 2, 3]], [2, 2])
         aten._foreach_log_.default([f32[2, 3] ~ uniform(0.5, 2.5), f32[4, 2, 3] ~ uniform(0.5, 2.5)])",
    );
    let report = built(&["mm.default", "mm.out", "relu.default"]);
    assert_eq!(each(&report, "source"), ["builder", "sibling", "schema"]);
}

#[test]
fn inputs_get_the_values_that_shapes_do_not_settle() {
    assert_calls(
        "aten.embedding.default(f32[7, 5], i64[2, 3] ~ index(0, 7))
         aten.scatter.src(f32[3, 5], 1, i64[3, 2] ~ distinct(5, 1), f32[3, 2])
         aten.index_put.default(f32[5, 3], [i64[2] ~ perm(5)], f32[2, 3])
         aten.nll_loss.default(f32[3, 5], i64[3] ~ index(0, 5))
         aten._grouped_mm.default(bf16[48, 16], bf16[3, 16, 32], i32[3] ~ [16, 32, 48])
         aten.segment_reduce.default(f32[7, 2], 'sum', lengths = i64[3] ~ [2, 2, 3])
         aten.bernoulli.default(f32[2, 3] ~ uniform(0.05, 0.95))
         aten.atanh.default(f32[2, 3] ~ uniform(-0.9, 0.9))
         aten.acosh_.default(f32[2, 3] ~ uniform(1.5, 4))
         aten.bitwise_left_shift.Tensor(i64[2, 3], i64[2, 3] ~ index(0, 64))
         aten.bucketize.Tensor(f32[2, 3], f32[5] ~ sorted)
         aten.linalg_cholesky.default(f32[3, 3] ~ positive_definite)
         aten.linalg_solve.default(f32[3, 3] ~ invertible, f32[3, 2])
         aten._assert_async.default(b8[] ~ const(1))",
    );
    let divisions = each(
        &built(&["remainder.Tensor", "--variants", "dtypes"]),
        "call",
    );
    assert!(
        divisions.contains(&"aten.remainder.Tensor(i32[2, 3], i32[2, 3] ~ index(1, 5))".into())
    );
}

#[test]
fn a_backward_call_reads_the_state_that_its_forward_call_saved() {
    insta::assert_snapshot!(plain("aten.native_layer_norm_backward.default").graph());
}

#[test]
fn a_sidecar_spells_out_what_a_corpus_has_no_generator_for() {
    let scratch = Scratch::empty();
    let ids = each(
        &built(&[
            "linalg_cholesky.default",
            "scatter.src",
            "--out",
            scratch.root(),
        ]),
        "id",
    );
    let data = |id: &str, input: usize| -> Vec<f64> {
        serde_json::from_value(
            scratch.json(&format!("{id}.meta.json"))["inputs"][input][2]["data"].clone(),
        )
        .unwrap()
    };
    let [a, b, c, d, e, f, g, h, i] = data(&ids[0], 0)[..] else {
        panic!()
    };
    assert_eq!((b, c, f), (d, g, h));
    assert!(
        a > 0.0
            && a * e > b * d
            && a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g) > 0.0
    );
    assert!(
        data(&ids[1], 1)
            .chunks(2)
            .all(|row| row[0] != row[1] && row.iter().all(|index| (0.0..5.0).contains(index)))
    );
}

#[test]
fn variants_are_valid_and_their_buffers_follow() {
    let calls = each(&built(&["aten.add.out", "--variants", "all"]), "call");
    for arguments in [
        "bf16[2, 3], bf16[2, 3], out = bf16[2, 3]",
        "f32[2, 3][1, 2], f32[2, 3][1, 2], out = f32[2, 3]",
        "f32[2, 3, 4, 5][60, 1, 15, 3], f32[2, 3, 4, 5][60, 1, 15, 3], out = f32[2, 3, 4, 5]",
        "f32[2, 3], f32[1, 3], out = f32[2, 3]",
        "f32[], f32[], out = f32[]",
        "f32[0, 3], f32[0, 3], out = f32[0, 3]",
    ] {
        assert!(
            calls.contains(&format!("aten.add.out({arguments})")),
            "{arguments} in {calls:#?}"
        );
    }
    assert_eq!(
        each(&built(&["mm.default", "--variants", "rank-0"]), "call").len(),
        1
    );
}

#[test]
fn a_rejected_case_gets_the_finding_that_it_names_and_no_other() {
    let scratch = Scratch::empty();
    let report = built(&[
        "mm",
        "gather",
        "cat",
        "conv2d",
        "--rejected",
        "--out",
        scratch.root(),
    ]);
    let rejected: Vec<_> = report["cases"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|case| case["rejected"].is_object())
        .collect();
    let codes: BTreeSet<&str> = rejected
        .iter()
        .map(|case| case["rejected"]["code"].as_str().unwrap())
        .collect();
    assert!(
        codes.is_superset(
            &[
                "shape-mismatch",
                "rank-mismatch",
                "dtype-mismatch",
                "invalid-dimension"
            ]
            .into()
        )
    );
    for case in rejected {
        let text =
            crate::support::read(scratch.path(&format!("{}.py", case["id"].as_str().unwrap())));
        let found: Vec<&str> = fxi::check(&source(&text))
            .diagnostics()
            .iter()
            .map(|d| d.code().name())
            .collect();
        assert_eq!(found, [case["rejected"]["code"].as_str().unwrap()]);
    }
}

#[test]
fn a_larger_budget_keeps_the_earlier_picks() {
    let three = [
        "aten.mm.default",
        "aten.add.Tensor",
        "aten.relu.default",
        "--budget",
        "1",
    ];
    assert_eq!(each(&built(&three), "overload"), ["aten.add.Tensor"]);
    let drawn = |budget: &str, seed: &str| -> BTreeSet<String> {
        each(
            &built(&["special_*", "--budget", budget, "--seed", seed]),
            "overload",
        )
        .into_iter()
        .collect()
    };
    let small = drawn("10", "7");
    assert!(small.len() >= 9 && small.is_subset(&drawn("30", "7")) && small != drawn("10", "8"));
}

#[test]
fn the_command_in_a_report_repeats_it() {
    let first = built(&[
        "--budget",
        "3",
        "*pool2d*",
        "--seed",
        "5",
        "--device",
        "cuda",
        "--variants",
        "empty",
    ]);
    let command = first["sample"]["command"].as_str().unwrap();
    assert_eq!(
        command,
        "fxi spec build '*pool2d*' --budget 3 --seed 5 --variants empty --device cuda"
    );
    assert_eq!(
        built(
            &command
                .split(' ')
                .skip(3)
                .map(|word| word.trim_matches('\''))
                .collect::<Vec<_>>()
        ),
        first
    );
}

#[test]
fn hardware_is_excluded_from_the_population_of_the_platform_that_lacks_it() {
    for (device, population) in [("cpu", 1), ("rocm", 1), ("cuda", 2)] {
        let report = built(&[
            "mm.default",
            "_scaled_dot_product_cudnn_attention",
            "--device",
            device,
        ]);
        assert_eq!(report["sample"]["population"], population);
        assert_eq!(
            report["sample"]["excluded"].as_array().unwrap().len(),
            2 - population
        );
    }
    let category = |overload| {
        Catalog::new(Platform::Cpu)
            .cases(overload)
            .unwrap_err()
            .category
    };
    assert_eq!(
        category("aten.mkldnn_rnn_layer_backward.default"),
        SkipCategory::NeedsForwardState
    );
    assert_eq!(category("aten._coalesce.default"), SkipCategory::NoBuilder);
}

#[test]
fn a_glob_that_matches_nothing_suggests_near_names() {
    assert_fails(
        &spec(&["build", "mm", "sofmax"]),
        "no operator matches `sofmax`: did you mean `softmax`",
    );
    assert_fails(
        &spec(&["build", "aten.upsampel*"]),
        "did you mean `aten.upsample_",
    );
    assert_fails(&spec(&["build", "mm["]), "`mm[` is not a glob");
    assert_eq!(built(&["zzzzzzzz"])["ok"], false);
}

#[test]
fn coverage_counts_overloads_and_calls() {
    let scratch = Scratch::empty();
    scratch.write(
        "g.py",
        "def forward(self, x: \"f32[2]cpu\"):
    a = torch.ops.aten.relu.default(x)
    b = torch.ops.aten.relu.default(a)
    c = torch.ops.aten._coalesce.default(b)
    d = torch.ops.mylib.kernel.default(b)
    return (c, d)\n",
    );
    let report = spec(&["coverage", scratch.root(), "--format", "json"]).json();
    assert!(
        report["with_case"].as_u64() > Some(2400)
            && report["overloads"].as_u64() > report["with_case"].as_u64()
    );
    let counts = [
        "overloads",
        "built_overloads",
        "calls",
        "built_calls",
        "mined_calls",
    ]
    .map(|name| &report["graphs"][name]);
    assert_eq!(counts, [3, 1, 4, 2, 3]);
}

#[test]
fn cases_and_skips_from_rust_override_the_built_in_ones() {
    let mut g = GraphBuilder::new();
    let (x, index) = (
        g.input("x", "f32[4, 9]").unwrap(),
        g.input("index", "i64[2]").unwrap(),
    );
    let transposed = call!(g, aten.t.default(x)).unwrap();
    call!(g, aten.index_select.default(transposed, 0, index)).unwrap();
    let mut catalog = Catalog::new(Platform::Cuda);
    catalog.add(Case::new(g.graph()).unwrap());
    let case = catalog
        .cases("aten.index_select.default")
        .unwrap()
        .remove(0);
    let text = "aten.index_select.default(y0, 0, i64[2] ~ index(0, 9)) where y0 = aten.t.default(f32[4, 9])";
    assert_eq!(
        (case.to_string(), case.result().to_string()),
        (text.into(), "f32[2, 4][4, 1]cuda:0".into())
    );

    let skip = Skip::new(SkipCategory::KnownCrash, "our driver");
    catalog.skip("index_sel*", skip.clone()).unwrap();
    assert_eq!(
        catalog.cases("aten.index_select.default").unwrap_err(),
        skip
    );
    assert!(catalog.skip("nothing_at_all", skip).is_err());

    let code = |values| Case::with_values(g.graph(), [values]).unwrap_err().code();
    assert_eq!(code(("index", Values::Data(vec![1.0]))), Code::InvalidValue);
    assert_eq!(code(("rows", Values::Sorted)), Code::UndefinedName);
    g.input("y", "f32[s0]").unwrap();
    assert_eq!(
        Case::new(g.graph()).unwrap_err().message(),
        "`y` cannot be part of a case"
    );
}

#[test]
fn rates_and_observers_get_what_their_kernels_read() {
    let call = |overload: &str| plain(overload).to_string();
    for optimizer in ["adam", "adamw", "adagrad", "sgd"] {
        assert!(
            call(&format!("aten._fused_{optimizer}_.tensor_lr"))
                .contains("lr = f32[] ~ uniform(0.5, 2.5)")
        );
    }
    assert!(
        call("aten.fused_moving_avg_obs_fake_quant.default")
            .ends_with("i32[1] ~ const(0), 0.5, 0, 255, 0)")
    );
    assert!(call("quantized_decomposed.choose_qparams.tensor").ends_with("torch.uint8)"));
    assert_eq!(
        Catalog::new(Platform::Cpu)
            .cases("prims.xor_sum.default")
            .unwrap_err()
            .category,
        SkipCategory::Hardware
    );
}
