//! The invariants of a corpus, `fxi sweep` and `fxi stats`.

use std::fs;

use serde_json::{Value, json};

use crate::scratch::{BARE, GRAPH, MANIFEST, SIDECAR, SMALL, Scratch};
use crate::support::{BROKEN, fxi, fxi_with_input, read};

/// The verdicts of `check`, A, B and C on the first model.
fn verdicts(scratch: &Scratch) -> String {
    let report = scratch.sweep(&["--format", "json"]).json();
    ["check", "a", "b", "c"]
        .map(|check| report["models"][0][check].as_str().unwrap())
        .join(" ")
}

#[track_caller]
fn assert_reports(scratch: &Scratch, status: i32, message: &str) {
    let run = scratch.sweep(&[]);
    assert!(
        run.status == status && run.stdout.contains(message),
        "{}{}",
        run.stdout,
        run.stderr
    );
}

#[test]
fn the_projects_corpus_sweeps_clean() {
    let run = fxi(&["sweep", "corpus"]);
    assert_eq!((run.status, &*run.stdout), (0, ""));
    assert!(run.stderr.contains("C patterns     6 ok"));
}

#[test]
fn a_graph_without_annotations_is_typed_by_its_sidecar_as_check_types_it() {
    let scratch = Scratch::small();
    scratch.write(GRAPH, BARE);
    assert_eq!(verdicts(&scratch), "ok ok ok ok");
    assert_eq!(
        fxi(&["stats", scratch.root(), "--format", "json"]).json()["models"][0]["dtypes"],
        json!({"f32": 2})
    );

    scratch.write(
        GRAPH,
        BARE.replace("add.Tensor(x, scale)", "mm.default(x, x)"),
    );
    let message = "cannot multiply `x` [4, 6] by `x` [4, 6]";
    for command in ["check", "sweep", "stats"] {
        let run = fxi(&[command, scratch.root()]);
        assert!(
            run.status == 1 && (run.stdout + &run.stderr).contains(message),
            "{command}"
        );
    }
}

#[test]
fn each_model_follows_the_configuration_of_its_own_folder() {
    let scratch = Scratch::small();
    scratch.write(
        GRAPH,
        SMALL.replace(
            "return",
            "own: \"f16[9]\" = torch.ops.mylib.own.default(x)\n        return",
        ),
    );
    scratch.write(
        GRAPH,
        read(scratch.path(GRAPH)).replace("x = scale = None", "scale = None"),
    );
    let run = scratch.sweep(&[]);
    assert!(
        run.status == 0
            && run
                .stderr
                .contains("(1 warning and 1 unverified node, which"),
        "{}",
        run.stderr
    );

    scratch.write(GRAPH, SMALL.replace("relu: \"f32", "relu: \"f16"));
    scratch.write("models/s/fxi.toml", "ignore = [\"annotation-mismatch\"]");
    for (flags, status) in [(&[][..], 0), (&["--isolated"], 1)] {
        for command in ["check", "sweep", "stats"] {
            assert_eq!(
                fxi(&[&[command, scratch.root()], flags].concat()).status,
                status,
                "{command} {flags:?}"
            );
        }
    }
}

#[test]
fn a_graph_under_another_name_or_only_in_the_manifest_is_not_passed_over() {
    let scratch = Scratch::small();
    scratch.write("models/s/infer/m/notes.txt", "no graph");
    assert_eq!(scratch.sweep(&[]).stdout, "");
    scratch.write("models/s/infer/m/graph.py", SMALL);
    assert_reports(&scratch, 0, "graph.py: it is not named full_graph_*.py");
    scratch.edit(MANIFEST, |manifest| {
        manifest["graphs"] = json!(["full_graph_000.py", "full_graph_001.py"])
    });
    assert_reports(
        &scratch,
        0,
        "its manifest lists full_graph_001.py, which is not there",
    );
    scratch.write("models/s/infer/m/graph.py", read(BROKEN));
    assert_reports(&scratch, 1, "graph.py: line 5: cannot multiply");
}

#[test]
fn the_baseline_may_lie_beside_a_root_called_repros() {
    let scratch = Scratch::empty();
    scratch.write(".corpus_baseline.json", r#"{"min_repro_count": 1727}"#);
    for (name, status) in [("repros", 1), ("other", 0)] {
        let root = scratch.path(name).display().to_string();
        fxi_with_input(
            &["ingest", "-", "--into", &root, "--model", "s/infer/m"],
            SMALL,
        );
        let run = fxi(&["sweep", &root]);
        assert_eq!(
            (run.status, run.stdout.contains("at least 1727 patterns")),
            (status, status == 1)
        );
    }
    let shard = fxi(&[
        "sweep",
        &format!("{}/repros", scratch.root()),
        "--shard",
        "1/2",
    ]);
    assert!(
        shard.stderr.contains("only --merge applies the baseline"),
        "{}",
        shard.stderr
    );
}

#[test]
fn what_the_counts_leave_out_is_said() {
    let scratch = Scratch::small();
    let inner = "    class body(torch.nn.Module):\n        def forward(self, y: \"f32[2]\"):\n            \
        neg = torch.ops.aten.neg.default(y)\n            return (neg,)\n";
    scratch.write(GRAPH, format!("{SMALL}\n{inner}"));
    let run = fxi(&["stats", scratch.root()]);
    assert!(
        run.stdout.contains("aten.neg.default") && run.stderr.contains("1 call in subgraphs"),
        "{}",
        run.stderr
    );
    assert!(
        fxi(&["partition", scratch.path(GRAPH).to_str().unwrap()])
            .stderr
            .contains("Left out 1 call in subgraphs")
    );

    scratch.write(GRAPH, SMALL.repeat(2));
    let run = fxi(&["stats", scratch.root()]);
    assert!(
        run.status == 1 && run.stderr.contains("the file holds 2 graphs"),
        "{}",
        run.stderr
    );

    fs::remove_file(scratch.path(GRAPH)).unwrap();
    fs::remove_file(scratch.path(&scratch.pattern("shapes.json"))).unwrap();
    let run = fxi(&["stats", scratch.root()]);
    assert!(
        run.status == 1 && run.stderr.contains("no point in canonical/ says how often"),
        "{}",
        run.stderr
    );
}

#[test]
fn invariant_a_names_the_input_that_differs() {
    let changes = [
        (
            "/inputs/0",
            json!(["sc", 1.5]),
            "`n` is Sym(s0) in the graph, but",
        ),
        (
            "/inputs/0",
            json!(["sym", 17]),
            "`n` is Sym(s0), which is 16, in the graph, but 17",
        ),
        (
            "/inputs/1/0/1",
            json!(7),
            "`x` has shape [4, 6] in the graph, but [4, 7]",
        ),
        (
            "/inputs/1/2",
            json!({"n": "x"}),
            "`x` has strides [1, 4] in the graph, but [6, 1]",
        ),
        ("/inputs/1/2/n", json!("y"), "`x` is called `y`"),
        (
            "/inputs/2/2/dev",
            json!("cuda:1"),
            "`rows` is on cpu in the graph, but on cuda:1",
        ),
        (
            "/inputs/2/0/0",
            json!("2*s0"),
            "`rows` has shape [16, 2] in the graph, but [32, 2]",
        ),
        (
            "/inputs",
            json!([["sym", 16]]),
            "`x` is where they part: the graph takes 3 inputs, but its sidecar lists 1",
        ),
        ("/tensor_attrs", json!({}), "`scale` is missing"),
        (
            "/tensor_attrs/scale/2",
            json!({"data": [1, 2]}),
            "at tensor_attrs.scale: `data` has 2 values",
        ),
        (
            "/inputs/1/1",
            json!("f33"),
            "meta.json, at inputs[1]: `\"f33\"` is not a dtype",
        ),
        ("/schema_version", json!(3), "not 3"),
    ];
    for (place, value, message) in changes {
        let scratch = Scratch::small();
        scratch.edit(SIDECAR, |sidecar| {
            *sidecar.pointer_mut(place).unwrap() = value
        });
        assert_eq!(verdicts(&scratch), "ok failed ok skipped");
        assert_reports(&scratch, 1, message);
        let run = fxi(&["check", scratch.path(GRAPH).to_str().unwrap()]);
        assert!(
            run.status == 1 && run.stdout.contains(message),
            "{}",
            run.stdout
        );
    }
}

#[test]
fn a_version_1_sidecar_is_read_however_it_was_saved() {
    let mut sidecar = json!({
        "inputs": [
            {"kind": "symint", "name": "n", "value": 5},
            {"kind": "tensor", "name": "x", "shape": [4, 6], "dtype": "torch.float32", "stride": [1, 4], "device": "cuda:3"},
            {"kind": "tensor", "shape": [5, 2], "dtype": "int64", "device": "cpu", "gen": {"kind": "index", "low": 0, "high": 9}},
        ],
        "tensor_attrs": {"scale": {"kind": "tensor", "shape": [], "dtype": "float32", "device": "cpu", "exact": true, "data": [2.0]}},
    });
    let scratch = Scratch::small();
    scratch.write(
        SIDECAR,
        format!("\u{feff}{sidecar:#}")
            .replace('\n', "\r\n")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    assert_eq!(verdicts(&scratch), "ok ok ok ok");
    sidecar["inputs"][0]["value"] = 6.into();
    scratch.write(SIDECAR, sidecar.to_string());
    assert_reports(
        &scratch,
        1,
        "`rows` has shape [6, 2] in the graph, but [5, 2]",
    );
}

#[test]
fn invariant_b_fails_when_printing_changes_the_graph() {
    // The printer releases a value after its last use, and so mends this one.
    let scratch = Scratch::small();
    scratch.write(
        GRAPH,
        SMALL.replace("= self.scale", "= self.scale;  x = None"),
    );
    assert!(verdicts(&scratch).starts_with("failed ok failed"));
    assert_reports(
        &scratch,
        1,
        "B: full_graph_000.py: only the first run has [",
    );
}

#[test]
fn invariant_c_tells_another_spelling_from_another_computation() {
    let with_last = |line: &str| {
        let scratch = Scratch::small();
        scratch.write(
            GRAPH,
            SMALL.replace(
                "return (relu,)",
                &format!("last = torch.ops.aten.{line}\n        return (last,)"),
            ),
        );
        scratch
    };
    for spelling in ["t.default(relu)", "reshape.default(relu, [24])"] {
        let scratch = with_last(spelling);
        assert_reports(&scratch, 0, "(spelling)");
        scratch.sweep(&["--stamp"]);
        assert_eq!(
            scratch.json(SIDECAR)["roundtrip_spelling_notes"]
                .as_array()
                .unwrap()
                .len(),
            2
        );
    }
    assert_reports(
        &with_last("neg.default(relu)"),
        1,
        "is extra: a graph has it, and the manifest does not (hard)",
    );

    let scratch = Scratch::small();
    scratch.edit(MANIFEST, |manifest| {
        manifest["patterns"]
            .as_array_mut()
            .unwrap()
            .push("0123456789ab".into())
    });
    assert_reports(
        &scratch,
        1,
        "0123456789ab is missing: the manifest has it, and no graph does (hard: its operators are unknown)",
    );
    assert_reports(&scratch, 1, "0123456789ab, which has no folder");
    fs::remove_file(scratch.path(MANIFEST)).unwrap();
    assert_eq!(verdicts(&scratch), "ok ok ok skipped");
}

#[test]
fn only_a_sweep_that_stamps_writes_and_it_never_touches_what_it_cannot_read() {
    let scratch = Scratch::small();
    scratch.ingest(SMALL, "s/infer/z");
    fs::remove_file(scratch.path(SIDECAR)).unwrap();
    scratch.write(
        "models/s/infer/z/full_graph_000.meta.json",
        "{\"inputs\": [\n[[4",
    );
    let mut expected = scratch.contents();
    assert_reports(
        &scratch,
        1,
        "s/infer/z/full_graph_000.meta.json, at line 2, column 3: the file is cut off",
    );
    assert_eq!(scratch.contents(), expected);

    expected.insert(
        SIDECAR.into(),
        "{\n  \"graph\": \"full_graph_000.py\",\n  \"roundtrip\": \"ok\"\n}\n".into(),
    );
    for _ in 0..2 {
        assert!(
            scratch
                .sweep(&["--stamp", "--quiet", "--format", "json"])
                .stderr
                .contains("cut off")
        );
        assert_eq!(scratch.contents(), expected);
    }
}

#[test]
fn each_corpus_invariant_can_fail() {
    let with = |file: &str, change: &dyn Fn(String) -> String| {
        let scratch = Scratch::small();
        scratch.write(
            &scratch.pattern(file),
            change(read(scratch.path(&scratch.pattern(file)))),
        );
        scratch
    };
    assert_reports(
        &with("repro.py", &|text| text.replace("(add);", "(add;")),
        1,
        "repro.py: line",
    );
    assert_reports(
        &with("repro.py", &|text| {
            text.replace("relu: \"f32", "relu: \"f16")
        }),
        1,
        "but is annotated f16",
    );
    assert_reports(
        &with("repro.py", &|text| {
            text.replace("relu.default", "neg.default")
        }),
        0,
        "not the folder's name",
    );
    assert_reports(
        &with("shapes.json", &|text| text.replace("[[],", "[[5],")),
        1,
        "the pattern rejects the inputs of point 0",
    );
    assert_reports(
        &with("shapes.json", &|text| text.replace("[[],", "[7,")),
        1,
        "shapes.json, at points[0].inputs[1]",
    );
    assert_reports(
        &with("shapes.json", &|text| text[..40].into()),
        1,
        "shapes.json, at line 4",
    );

    let scratch = with("meta.json", &|text| {
        text.replace("\"n_models\": 1", "\"n_models\": 4")
    });
    fs::remove_file(scratch.path(&scratch.pattern("shapes.json"))).unwrap();
    assert_reports(&scratch, 1, "it has no point that can be loaded");
    assert_reports(&scratch, 1, "4 models use it, and it has no shapes");
    fs::remove_file(scratch.path(&scratch.pattern("repro.py"))).unwrap();
    assert_reports(&scratch, 1, "repro.py: line 1: cannot read it");

    let scratch = Scratch::small();
    scratch.write(
        ".corpus_baseline.json",
        r#"{"min_repro_count": 1, "min_shape_entries": 2, "expected_suites": ["s", "hf"]}"#,
    );
    let expected = "failed: .corpus_baseline.json: it demands at least 2 points, and the corpus has 1\n\
        warning: .corpus_baseline.json: the suite `hf` has no model\n";
    assert_eq!(scratch.sweep(&[]).stdout, expected);
}

#[test]
fn a_version_2_repro_carries_its_own_point() {
    for (second, status) in [("T([6], f32)", 0), ("T([5], f32)", 1)] {
        let scratch = Scratch::small();
        fs::remove_file(scratch.path(&scratch.pattern("shapes.json"))).unwrap();
        let config = format!(
            "_repro_version = 2\n_shapes_config = \"(T([4, 6], f32, stride=(1, 4)), {second})\""
        );
        let repro = scratch.pattern("repro.py");
        scratch.write(
            &repro,
            read(scratch.path(&repro)).replace("_repro_version = 3", &config),
        );
        assert_eq!(scratch.sweep(&[]).status, status);
    }
}

#[test]
fn merged_shards_give_the_report_of_a_single_run() {
    let (scratch, reports) = (Scratch::empty(), Scratch::empty());
    fxi(&["ingest", "corpus/models", "--into", scratch.root()]);
    scratch.write("models/tiny/train/convnet/manifest.json", "<a & b>");
    scratch.write(
        ".corpus_baseline.json",
        r#"{"min_repro_count": 30, "min_shapes_files": 1000, "expected_suites": ["tiny"]}"#,
    );
    let shards = ["1/3", "2/3", "3/3"].map(|shard| {
        reports.write(
            &shard[..1],
            scratch
                .sweep(&["--shard", shard, "--format", "json"])
                .stdout,
        );
        reports.path(&shard[..1]).display().to_string()
    });
    for format in ["text", "json", "junit"] {
        let (merged, single) = (
            fxi(&[
                "sweep", "--format", format, "--merge", &shards[2], &shards[0], &shards[1],
            ]),
            scratch.sweep(&["--format", format]),
        );
        assert_eq!(
            (merged.status, merged.stdout, merged.stderr),
            (1, single.stdout, single.stderr)
        );
    }
    let junit = scratch.sweep(&["--format", "junit"]).stdout;
    assert_eq!(
        ["<testcase ", "<failure ", "<skipped "].map(|tag| junit.matches(tag).count()),
        [25, 2, 0]
    );
    assert!(
        fxi(&["sweep", "--merge", &shards[0], &shards[2]])
            .stderr
            .contains("shard 2/3 is missing")
    );
}

#[test]
fn what_is_no_corpus_still_gets_one_json_object() {
    let run = fxi(&["sweep", "docs", "--format", "json"]);
    assert_eq!((run.status, &run.json()["ok"]), (2, &Value::Bool(false)));
}

#[test]
fn an_estimate_says_how_each_region_was_priced() {
    let scratch = Scratch::small();
    scratch.ingest(&SMALL.replace("4, 6", "4, 7"), "s/infer/m");
    scratch.ingest(&SMALL.replace("4, 6", "4, s0"), "s/infer/m");
    let (shapes, folder) = (
        scratch.json(&scratch.pattern("shapes.json")),
        scratch.pattern("")["canonical/".len()..].replace('/', ""),
    );
    let points = json!({shapes["points"][0]["shape_hash"].as_str().unwrap(): {"oracle_us": 1.5, "compile_us": null}});
    scratch.write(
        "timings.json",
        json!({"_gpu": "H100", &folder: {"oracle_us": 10, "points_by_shape": points}}).to_string(),
    );

    let stats = || {
        fxi(&[
            "stats",
            scratch.root(),
            "--timings",
            scratch.path("timings.json").to_str().unwrap(),
            "--format",
            "json",
        ])
        .json()
    };
    let expected = json!({
        "oracle": {"us": 11.5, "exact": 1, "fallback": 1, "unpriced": 1},
        "compile": {"us": 0.0, "exact": 0, "fallback": 0, "unpriced": 3},
    });
    assert_eq!(stats()["models"][0]["estimates"], expected);
    assert_eq!(
        stats()["patterns"],
        json!([{"name": folder, "count": 2, "models": 1}])
    );

    // A model that has only a manifest is counted from its patterns' points.
    (0..3).for_each(|number| {
        fs::remove_file(scratch.path(&GRAPH.replace("000", &format!("00{number}")))).unwrap()
    });
    assert_eq!(
        stats()["models"][0]["estimates"]["oracle"],
        json!({"us": 11.5, "exact": 1, "fallback": 1, "unpriced": 0})
    );
    assert_eq!(verdicts(&scratch), "skipped skipped skipped skipped");
}
