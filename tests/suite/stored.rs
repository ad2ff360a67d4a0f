//! Files that users keep, as each release wrote or read them. The files never change: a new format gets a new folder.

use std::path::Path;

use fxi::testing::Snapshot;
use serde_json::{Value, json};

use crate::support::{fxi, graph, read};

const FIRST: &str = "tests/fixtures/stored/0.1";
const GRAPH: &str = "corpus/models/s/infer/m/full_graph_000.py";

/// The JSON of a command that must succeed. `@` marks a stored file.
fn report(command: &str) -> Value {
    let words = command.replace('@', &format!("{FIRST}/"));
    let run = fxi(&Vec::from_iter(
        words.split(' ').chain(["--format", "json"]),
    ));
    assert_eq!(run.status, 0, "{command}: {}{}", run.stdout, run.stderr);
    run.json()
}

#[test]
fn a_corpus_keeps_its_hashes_and_its_shards_merge() {
    let swept = report("sweep @corpus");
    assert_eq!(
        ["check", "a", "b", "c"].map(|name| &swept["models"][0][name]),
        ["ok"; 4]
    );
    assert_eq!(swept["corpus"]["warnings"], json!([]));
    assert_eq!(report("sweep --merge @shard1.json @shard2.json"), swept);
}

#[test]
fn a_config_declares_and_ignores_the_same() {
    let file = &report("check @custom.py")["files"][0];
    assert_eq!(
        (&file["unverified"], &file["diagnostics"]),
        (&json!(0), &json!([]))
    );
}

#[test]
fn a_plan_gives_its_values() {
    let run = report("dry-run @plan.yaml");
    assert_eq!(
        (&run["world_size"], &run["memory_limit"]),
        (&json!(2), &json!(80_u64 << 30))
    );
    // The three input tensors, and the results of `add` and `relu`.
    assert_eq!(run["ranks"][1]["peak_live_bytes"], 96 + 12 + 8000 + 2 * 96);
}

#[test]
fn a_file_of_cases_builds_and_skips_the_same() {
    let built = report("spec build aten.mm.default aten.bmm.default --cases @cases.toml");
    assert_eq!(
        built["cases"][0]["call"],
        "aten.mm.default(bf16[64, 32], bf16[32, 8][1, 32])"
    );
    assert_eq!(built["skips"][0]["reason"], "our build has no BLAS");
}

#[test]
fn a_workload_is_judged_by_its_results() {
    let verdicts = report("spec compare @workload --truth @workload/trace.json");
    assert_eq!(
        (&verdicts["passed"], &verdicts["failed"]),
        (&json!(1), &json!(0))
    );
}

#[test]
fn a_snapshot_still_matches() {
    let snapshot = Snapshot::at(Path::new(FIRST).join("snapshot.txt")).update(false);
    snapshot
        .check(graph(&read(Path::new(FIRST).join(GRAPH))))
        .unwrap();
}

#[test]
#[cfg(feature = "eval")]
fn saved_inputs_give_the_saved_results() {
    let scratch = crate::scratch::Scratch::empty();
    report(&format!(
        "run @{GRAPH} --inputs @inputs.safetensors --save {}/now.safetensors",
        scratch.root()
    ));
    let compared = report(&format!(
        "same @results.safetensors {}/now.safetensors --tol 0",
        scratch.root()
    ));
    assert_eq!(compared["values"].as_array().unwrap().len(), 3);
    // The sidecar says that the indices stay below 7.
    report("run @cases/aten.embedding.default-49dddd81.py");
}
