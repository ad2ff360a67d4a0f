//! What stops a run is a finding on its node, or names its tensor.

use fxi::eval::{Generator, NamedData, Runner, Tensor};
use fxi::{Code, DType};

use super::{numbers, run, six, text};
use crate::scratch::Scratch;
use crate::support::graph;

#[test]
fn faults_of_the_data_are_reported_on_their_node() {
    for (call, problem) in [
        (
            "aten.index.Tensor(short, [i])",
            "index 5 is out of range for a dimension of 3 elements",
        ),
        (
            "aten.gather.default(x, 0, negative)",
            "index -5 is out of range",
        ),
        (
            "aten.index_put.default(short, [i], x)",
            "index 5 is out of range",
        ),
        (
            "aten.scatter_add.default(short, 0, i, x)",
            "index 5 is out of range",
        ),
        (
            "aten.nll_loss_forward.default(short, last, None, 1, -100)",
            "index 5 is out of range",
        ),
        (
            "aten.floor_divide.default(i, i)",
            "divides an integer by zero",
        ),
        ("aten.remainder.Scalar(i, 0)", "divides an integer by zero"),
        ("aten.repeat_interleave.Tensor(negative)", "negative"),
        ("aten._assert_async.msg(first, 'never')", "never"),
    ] {
        let lines = [
            "i = prims.convert_element_type.default(x, torch.int64)",
            "negative = aten.neg.default(i)",
            "short = aten.slice.Tensor(x, 0, 0, 3)",
            "first = aten.select.int(i, 0, 0)",
            "last = aten.select.int(i, 0, 5)",
            &format!("bad = {call}"),
            "return x",
        ];
        let error = run(&text("x: 'f32[6]'", &lines), six()).unwrap_err();
        assert_eq!(
            (error.code(), error.diagnostics()[0].node()),
            (Code::RuntimeFault, Some("bad")),
            "{call}: {error}"
        );
        assert!(error.to_string().contains(problem), "{call}: {error}");
    }
}

#[test]
fn an_empty_result_hides_a_bad_index_only_where_it_does_in_pytorch() {
    for (call, raises) in [
        ("index_select.default(rows, 0, i)", true),
        ("embedding.default(rows, i)", true),
        ("index_reduce.default(rows, 0, i, source, 'prod')", true),
        ("index_fill.int_Scalar(columns, 0, i, 1)", true),
        ("index_put.default(columns, [i], one)", true),
        ("index_fill.int_Scalar(rows, 0, i, 1)", false),
        ("index_add.default(rows, 0, i, source)", false),
        ("index.Tensor(rows, [i])", false),
    ] {
        let lines = [
            "i = prims.convert_element_type.default(x, torch.int64)",
            "one = aten.select.int(x, 0, 1)",
            &format!("y = aten.{call}"),
            "return (y,)",
        ];
        let parameters =
            "x: 'f32[6]', rows: 'f32[3, 0]', columns: 'f32[0, 3]', source: 'f32[6, 0]'";
        let error = run(&text(parameters, &lines), six()).err();
        assert_eq!(error.is_some(), raises, "{call}: {error:?}");
    }
}

#[test]
fn what_cannot_run_is_reported_before_anything_is_computed() {
    let refusal = |lines: &[&str], limit| {
        let graph = graph(&text("x: 'f32[6]'", lines));
        let error = Runner::new()
            .memory_limit(limit)
            .observe(&graph, &six(), |_, _| panic!("a node has run"))
            .unwrap_err();
        assert_eq!(error.code(), Code::CannotRun);
        error.to_string()
    };
    let unknown = [
        "a = torch.ops.mine.f.default(x)",
        "b = torch.ops.mine.f.default(a)",
        "c = self_made(b)",
        "return c",
    ];
    assert_eq!(
        refusal(&unknown, 1000),
        "fxi has no kernel for `mine.f.default`; fxi has no kernel for `self_made`"
    );
    let large = [
        "a = aten.repeat.default(x, [25])",
        "b = aten.neg.default(a)",
        "c = aten.neg.default(b)",
        "return c",
    ];
    assert_eq!(
        refusal(&large, 1000),
        "the run would need 1.20 KiB at `b`, and the memory limit is 1000 B"
    );
    assert!(
        Runner::new()
            .memory_limit(1300)
            .run(&graph(&text("x: 'f32[6]'", &large)), &six())
            .is_ok()
    );
}

#[test]
fn the_limit_holds_what_kernels_work_with_and_einsum_starts_with_its_smallest_product() {
    let outcome = |parameters: &str, call: &str| {
        let graph = graph(&text(parameters, &[&format!("y = {call}"), "return y"]));
        Runner::new()
            .memory_limit(1 << 20)
            .run(&graph, &Generator::new().inputs(&graph).unwrap())
    };
    assert!(
        outcome(
            "q: 'f32[2000, 4]'",
            "aten.einsum.default('qd,kd,ke->qe', [q, q, q])"
        )
        .is_ok()
    );
    for (parameters, call) in [
        (
            "a: 'f32[70, 70]'",
            "aten.einsum.default('ab,ac,ad,bc,bd,cd->', [a, a, a, a, a, a])",
        ),
        (
            "q: 'f32[1, 2, 500, 2]'",
            "aten.scaled_dot_product_attention.default(q, q, q, None, 0.0, True)",
        ),
        ("a: 'f32[200, 200]'", "aten.linalg_inv.default(a)"),
    ] {
        let error = outcome(parameters, call).unwrap_err();
        assert_eq!(
            (error.code(), error.diagnostics()[0].node()),
            (Code::CannotRun, Some("y")),
            "{call}: {error}"
        );
        assert!(
            error
                .to_string()
                .contains("in use, and the memory limit is 1"),
            "{call}: {error}"
        );
    }
}

#[test]
fn memory_that_the_system_does_not_have_is_an_error() {
    let graph = graph(&text(
        "x: 'f32[6]'",
        &["y = aten.ones.default([288230376151711744])", "return y"],
    ));
    let error = Runner::new()
        .memory_limit(u64::MAX)
        .run(&graph, &six())
        .unwrap_err();
    assert!(
        error.code() == Code::CannotRun && error.to_string().contains("the system has no"),
        "{error}"
    );
}

#[test]
fn a_size_that_the_data_makes_too_large_is_refused() {
    let lines = [
        "n = aten._local_scalar_dense.default(size)",
        "ones = aten.ones.default([n, n])",
        "return ones",
    ];
    let inputs = NamedData::from_iter([("size", Tensor::from_i64(DType::I64, &[], &[1 << 25]))]);
    assert!(
        run(&text("size: 'i64[]'", &lines), inputs)
            .unwrap_err()
            .to_string()
            .contains("memory limit")
    );
}

#[test]
fn wild_arguments_are_refused_or_cost_nothing() {
    let result = |call: &str| {
        let lines = [
            "rows = aten.view.default(x, [2, 1, 3])",
            "none = aten.slice.Tensor(rows, 0, 0, 0)",
            "all = aten.ge.Scalar(x, 0)",
            &format!("y = {call}"),
            "return y",
        ];
        run(&text("x: 'f32[6]'", &lines), six())
            .map(|outcome| numbers(&outcome).concat())
            .map_err(|error| error.code())
    };
    assert_eq!(
        result("aten.replication_pad1d.default(none, [0, 1099511627776])"),
        Ok(vec![])
    );
    assert_eq!(
        result("prims.inductor_lookup_seed.default(rows, -1)"),
        Ok(vec![3.0, 4.0, 5.0])
    );
    assert_eq!(
        result("aten.mvlgamma.default(x, 9223372036854775807)"),
        Err(Code::CannotRun)
    );
    assert!(result("aten.masked_scatter_backward.default(x, all, [2, 2])").is_err());
    assert!(result("aten.triu_indices.default(1, 9223372036854775807)").is_err());
}

#[test]
fn a_wrong_or_missing_input_is_named() {
    let problem = |parameters: &str| {
        Runner::new()
            .run(&graph(&text(parameters, &["return ()"])), &six())
            .unwrap_err()
            .to_string()
    };
    assert_eq!(
        problem("x: 'f16[6]'"),
        "the input `x` must be f16[6], but is f32[6]"
    );
    assert_eq!(
        problem("x: 'f32[s0, s0]'"),
        "the input `x` must be f32[6, 6], but is f32[6]"
    );
    assert_eq!(
        problem("x: 'f32[4*s0]'"),
        "the input `x` must be f32[8], but is f32[6]"
    );
    assert_eq!(
        problem("x: 'f32[6]', y: 'f32[6]'"),
        "no value is given for `y`"
    );
}

#[test]
fn a_broken_file_is_refused_with_its_cause() {
    let scratch = Scratch::empty();
    six().save(scratch.path("good")).unwrap();
    let good = std::fs::read(scratch.path("good")).unwrap();
    let problem = |bytes: &[u8]| {
        scratch.write("bad", bytes);
        NamedData::load(scratch.path("bad"))
            .err()
            .map(|error| error.to_string())
    };
    let with_header =
        |header: &str| [&(header.len() as u64).to_le_bytes()[..], header.as_bytes()].concat();
    let huge = with_header(
        r#"{"x":{"dtype":"U8","shape":[1000000000000],"data_offsets":[0,1000000000000]}}"#,
    );
    for (bytes, cause) in [
        (&good[..good.len() - 1], "cut off within the tensor `x`"),
        (&huge, "cut off within the tensor `x`"),
        (
            &with_header(r#"{"x":{"dtype":"F32","shape":[2],"data_offsets":[0,0]}}"#),
            "header is broken",
        ),
        (b"PK\x03\x04\x00\x00\x08\x08\x00\x00", "torch.save"),
        (b"\x80\x02\x8a\x0al\xfc\x9cF\xf9 j", "a pickle"),
        (b"\x93NUMPY\x01\x00v\x00{", "NumPy"),
        (b"\x1f\x8b\x08\x00", "gzipped"),
        (
            b"version https://git-lfs.github.com/spec/v1\n",
            "git lfs pull",
        ),
        (&good[..20], "cut off within its header"),
        (
            &[&good[..], &good].concat(),
            "goes on after the last tensor",
        ),
        (b"x = 1\n", "not a safetensors file"),
        (b"", "it is empty"),
    ] {
        assert!(problem(bytes).unwrap().contains(cause), "{cause}");
    }
    assert!((0..good.len()).all(|length| problem(&good[..length]).is_some()));
}

#[test]
fn an_odd_description_of_inputs_is_refused_with_its_place() {
    let (scratch, graph) = (
        Scratch::empty(),
        graph(&text("x", &["y = aten.neg.default(x)", "return y"])),
    );
    let problem = |entry: &str, rest: &str| {
        scratch.write(
            "g.meta.json",
            format!(r#"{{"schema_version": 2, "inputs": [{entry}]{rest}}}"#),
        );
        match Generator::new().beside(scratch.path("g.py")) {
            Ok(generator) => generator.inputs(&graph).unwrap_err().to_string(),
            Err(error) => error.to_string(),
        }
    };
    for (entry, rest, cause) in [
        (
            r#"[[2], "f32", {"data": [1, null]}]"#,
            "",
            "at inputs[0]: `data` has `null`, which is no number",
        ),
        (
            r#"[[2], "f32", {"gen": ["const", "one"]}]"#,
            "",
            "is no generator",
        ),
        (
            r#"[[2], "i64", {"gen": ["index", 5, 5]}]"#,
            "",
            "is no generator",
        ),
        (
            r#"[[2], "f32", {"alias": -1}]"#,
            "",
            "`alias` must be the number of a buffer",
        ),
        (
            r#"[["s0"], "f32"]"#,
            r#", "symbols": {"s0": {"hint": -3}}"#,
            "cannot be -3",
        ),
        (
            r#"[[1000000, 1000000], "f32", {"st": [0, 0]}]"#,
            "",
            "memory limit",
        ),
    ] {
        assert!(
            problem(entry, rest).contains(cause),
            "{cause}: {}",
            problem(entry, rest)
        );
    }
}

#[test]
fn a_polynomial_past_the_limit_is_refused() {
    let run = |degree: u32| {
        let call = format!("torch.ops.aten.special_legendre_polynomial_p.n_scalar(x, {degree})");
        let graph = format!("def forward(self, x: 'f32[2]'):\n    y = {call}\n    return (y,)");
        crate::support::fxi_with_input(&["run", "-"], graph)
    };
    assert_eq!((run(100_000).status, run(100_001).status), (0, 2));
    assert!(run(100_001).stderr.contains("past the limit"));
}
