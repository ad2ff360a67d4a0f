//! Plans of a whole step, and what to change when one does not fit.

use serde_json::{Value, json};

use super::{assert_fails, graph_text, run_with};
use crate::support::{Run, fxi, read};

const MIB: i64 = 1 << 20;
const EMBED: &str = "{name: embed, graph: e.py, backward: eb.py, parameters: [primals_2]}";
const BLOCK: &str =
    "{name: block, graph: b.py, backward: bb.py, parameters: [primals_2], repeat: 4}";
const LOSS: &str = "{name: loss, graph: l.py, backward: lb.py, parameters: []}";
const ADAMW: &str = "optimizer: {kind: adamw}";

/// A weight has 4 MiB, and an activation 4 KiB for each of `s0` rows. A block saves its input and one more.
fn run(pieces: &[&str], rest: &str, flags: &str) -> Run {
    let [x, w, mm, tangent] = [
        ("primals_1", "s0"),
        ("primals_2", "1024"),
        ("mm", "s0"),
        ("tangents_1", "s0"),
    ]
    .map(|(name, rows)| format!(r#"{name}: "f32[{rows}, 1024][1024, 1]cuda:0""#));
    let tokens = r#"primals_1: "i64[s0][1]cuda:0""#;
    let graphs = [
        ("e.py", format!("{tokens}, {w}"), "rows = aten.embedding.default(primals_2, primals_1)\nreturn (rows, primals_1)"),
        ("eb.py", format!("{tokens}, {tangent}"), "grad = aten.embedding_dense_backward.default(tangents_1, primals_1, 1024, -1, False)\nreturn (None, grad)"),
        ("b.py", format!("{x}, {w}"), "mm = aten.mm.default(primals_1, primals_2)\nsin = aten.sin.default(mm)\nreturn (sin, primals_1, primals_2, mm)"),
        (
            "bb.py",
            format!("{x}, {w}, {mm}, {tangent}"),
            "cos = aten.cos.default(mm)\nmul = aten.mul.Tensor(tangents_1, cos)\nt = aten.t.default(primals_1)\nof_w = aten.mm.default(t, mul)
             t_1 = aten.t.default(primals_2)\nof_x = aten.mm.default(mul, t_1)\nreturn (of_x, of_w)",
        ),
        ("l.py", x.clone(), "norm = aten.linalg_vector_norm.default(primals_1)\nreturn (norm, primals_1)"),
        ("lb.py", format!(r#"{x}, tangents_1: "f32[][]cuda:0""#), "grad = aten.mul.Tensor(primals_1, tangents_1)\nreturn (grad,)"),
    ]
    .map(|(name, inputs, body)| (name, graph_text(&inputs, body)));
    let plan = format!(
        "symbols: {{s0: 16384}}\nstep: {{pieces: [{}], {rest}}}",
        pieces.join(", ")
    );
    let files = graphs
        .iter()
        .map(|(name, text)| (*name, &**text))
        .chain([("p.yaml", &*plan)]);
    run_with(
        &Vec::from_iter(files),
        format!("dry-run p.yaml {flags}").trim(),
    )
}

fn report(pieces: &[&str], rest: &str, flags: &str) -> Value {
    run(pieces, rest, &format!("--format json {flags}")).json()
}

/// A piece with more fields.
fn with(piece: &str, fields: &str) -> String {
    piece.replace('}', &format!(", {fields}}}"))
}

fn mebibytes(figure: &Value) -> i64 {
    figure.as_i64().unwrap_or(0) / MIB
}

#[test]
fn llamas_steps_have_the_peaks_that_pytorchs_trackers_saw() {
    for line in read("tests/fixtures/tracked_steps.txt").lines().skip(1) {
        let (tracked, plan) = line.split_once(' ').unwrap();
        let report = fxi(&["dry-run", plan, "--memory-limit=1TiB", "--format=json"]).json();
        let error = report["ranks"][0]["peak_live_bytes"].as_f64().unwrap()
            / tracked.parse::<f64>().unwrap()
            - 1.0;
        assert!(
            error.abs() < 0.01 && report["verdict"] == "fits",
            "{plan}: {error}"
        );
    }
}

#[test]
fn each_repetition_has_its_own_weights_state_and_saved_tensors() {
    let rank = &report(&[EMBED, BLOCK, LOSS], ADAMW, "")["ranks"][0];
    let split = [
        "parameters",
        "optimizer_state",
        "activations",
        "gradients",
        "temporaries",
    ]
    .map(|part| mebibytes(&rank["peak_split"][part]));
    assert_eq!(split, [5 * 4, 10 * 4, 9 * 64, 64, 0]);
    assert_eq!(
        rank["peak_at"],
        json!({"piece": "loss", "repetition": 0, "micro_batch": 0, "phase": "backward", "node": "grad"})
    );
}

#[test]
fn the_optimizer_holds_its_temporaries_beside_the_gradients() {
    let rank = |implementation: &str, shards: i64| {
        let rest = format!(
            "optimizer: {{kind: adamw, implementation: {implementation}}}, parameters: {{shards: {shards}}}"
        );
        report(&[EMBED, BLOCK, LOSS], &rest, "--bind s0=2")["ranks"][0].take()
    };
    let peaks = ["fused", "loop", "foreach"].map(|own| mebibytes(&rank(own, 1)["peak_live_bytes"]));
    assert_eq!(peaks, [80, 80 + 12, 80 + 20]);
    assert_eq!(rank("foreach", 1)["peak_at"]["phase"], "optimizer");
    // 1,024 rows are padded to 3 times 342.
    assert_eq!(rank("fused", 3)["peak_split"]["parameters"], 5 * 342 * 4096);
}

#[test]
fn accumulation_keeps_the_gradients_and_multiplies_the_time() {
    let [one, two, many] = [1, 2, 102].map(|count| {
        report(
            &[EMBED, BLOCK, LOSS],
            &format!("{ADAMW}, micro_batches: {count}"),
            "--device h100",
        )
    });
    let peaks = [&one, &two, &many].map(|own| mebibytes(&own["ranks"][0]["peak_live_bytes"]));
    assert_eq!(peaks, [700, 720, 720]);
    let [one, two, many] =
        [one, two, many].map(|own| own["predicted"]["seconds"].as_f64().unwrap());
    assert!(((many - two) / (two - one) - 100.0).abs() < 1e-6);
}

#[test]
fn an_early_stage_has_more_micro_batches_in_flight() {
    let later = with(&BLOCK.replace("block", "later"), "stage: 1");
    let pipeline = |schedule: &str| {
        report(
            &[EMBED, BLOCK, &later, LOSS],
            &format!("{ADAMW}, micro_batches: 8, schedule: {schedule}"),
            "",
        )
    };
    let figures = |report: Value, part: &str| {
        [0, 1].map(|rank| mebibytes(&report["ranks"][rank]["peak_split"][part]) / 64)
    };
    assert_eq!(figures(pipeline("1f1b"), "activations"), [2 * 9, 8]);
    assert_eq!(figures(pipeline("gpipe"), "activations"), [8 * 9, 8 * 8]);
    assert_eq!(figures(pipeline("1f1b"), "communication_buffers"), [8, 8]);
}

#[test]
fn a_part_of_a_step_may_be_over_and_never_fits() {
    let (unknown, unlisted) = (
        BLOCK.replace("4}", "unknown}"),
        BLOCK.replace("[primals_2]", "[]"),
    );
    let table: [(&[&str], &str, &str); 7] = [
        (&[EMBED, BLOCK], ADAMW, "does not end in a loss"),
        (
            &[BLOCK, LOSS],
            ADAMW,
            "`primals_1` of `block` has a gradient",
        ),
        (
            &[EMBED, &unlisted, LOSS],
            ADAMW,
            "`primals_2` of `block` has a gradient",
        ),
        (
            &[EMBED, &unknown, LOSS],
            ADAMW,
            "`step.pieces[1].repeat` is unknown",
        ),
        (
            &[EMBED, BLOCK, &LOSS.replace("backward: lb.py, ", "")],
            ADAMW,
            "has no `backward`",
        ),
        (&[EMBED, BLOCK, LOSS], "", "there is no `step.optimizer`"),
        (
            &[EMBED, BLOCK, LOSS],
            "optimizer: none, missing: [the vision tower]",
            "the vision tower",
        ),
    ];
    for (pieces, rest, gap) in table {
        assert_fails(&run(pieces, rest, "--memory-limit 1TiB"), 2, gap);
    }
    assert_fails(
        &run(&[BLOCK], ADAMW, "--memory-limit 1MiB --top 0"),
        1,
        "over the limit",
    );
    let stated = "{name: head, parameters: 1048576, dtype: f32, saved: 1GiB, working_memory: 0}";
    assert_fails(
        &run(&[EMBED, BLOCK, stated], ADAMW, "--memory-limit 1TiB"),
        0,
        "peak 1.64 GiB, which fits",
    );
}

#[test]
fn each_way_out_is_what_the_changed_plan_gives() {
    let flags = "--memory-limit 1700MiB --device h100";
    let before = report(&[EMBED, BLOCK, LOSS], ADAMW, flags);
    let way = &before["ways_out"][0];
    let change = way["changes"][0]
        .as_str()
        .unwrap()
        .strip_prefix("block.")
        .unwrap();
    assert!(
        change.starts_with("recompute: [all], recompute_repeats: "),
        "{change}"
    );
    let after = report(&[EMBED, &with(BLOCK, change), LOSS], ADAMW, flags);
    let peak = |report: &Value| report["ranks"][0]["peak_live_bytes"].as_i64().unwrap();
    let seconds = |report: &Value| report["predicted"]["seconds"].as_f64().unwrap();
    assert_eq!(
        json!([way["saved_bytes"], way["verdict"], after["verdict"]]),
        json!([peak(&before) - peak(&after), "fits", "fits"])
    );
    assert!(seconds(&after) > seconds(&before));
    assert!(
        (way["added_seconds"].as_f64().unwrap() - (seconds(&after) - seconds(&before))).abs()
            < 1e-12
    );

    let largest = before["largest_fits"][0]["value"].as_i64().unwrap();
    let status = |rows: i64| {
        run(
            &[EMBED, BLOCK, LOSS],
            ADAMW,
            &format!("{flags} --bind s0={rows}"),
        )
        .status
    };
    assert_eq!([status(largest), status(largest + 1)], [0, 1]);
}

#[test]
fn wide_logits_and_saved_gathers_are_ways_out_of_one_graph() {
    let [x, shard, whole, wide] = [
        ("x", "bf16[64, 64]"),
        ("shard", "bf16[512, 64]"),
        ("whole", "bf16[1024, 64]"),
        ("wide", "f32[64, 1024]"),
    ]
    .map(|(name, kind)| format!(r#"{name}: "{kind}cpu""#));
    let forward = graph_text(
        &format!("{x}, {shard}"),
        "gather = c10d.all_gather_into_tensor.default(shard, 2, '0')\nwhole = c10d.wait_tensor.default(gather)\nt = aten.t.default(whole)
         mm = aten.mm.default(x, t)\nwide = prims.convert_element_type.default(mm, torch.float32)\nloss = aten.sum.default(wide)\nreturn (loss, whole, wide)",
    );
    let backward = graph_text(
        &format!(r#"{whole}, {wide}, tangents_1: "f32[]cpu""#),
        "mul = aten.mul.Tensor(wide, tangents_1)\nnarrow = prims.convert_element_type.default(mul, torch.bfloat16)
         of_x = aten.mm.default(narrow, whole)\nreturn (of_x, None)",
    );
    let files = [
        ("p.yaml", "memory_limit: 1"),
        ("f.py", &*forward),
        ("b.py", &*backward),
    ];
    let report = run_with(&files, "dry-run p.yaml f.py --backward b.py --format json").json();
    let saved = |change: &str| {
        report["ways_out"]
            .as_array()
            .unwrap()
            .iter()
            .find(|way| way["changes"][0] == change)
            .map(|way| way["saved_bytes"].clone())
    };
    assert_eq!(saved("regather: true"), Some(json!(128 << 10)));
    assert_eq!(saved("narrow_logits: true"), Some(json!(256 << 10)));
}

#[test]
fn rules_give_each_rank_of_a_step_its_own_sizes() {
    let [forward, backward, hotspot] = ["forward.py", "backward.py", "hotspot.yaml"]
        .map(|name| read(format!("corpus/distributed/moe/{name}")));
    let rules = &hotspot[hotspot.find("value_dependencies").unwrap()..];
    let plan = format!(
        "world_size: 4\nstep: {{pieces: [{{name: moe, graph: f.py, backward: b.py, parameters: []}}]}}\n{rules}"
    );
    let report = run_with(
        &[("p.yaml", &plan), ("f.py", &forward), ("b.py", &backward)],
        "dry-run p.yaml --format json",
    )
    .json();
    let [idle, busy] = [0, 2].map(|rank| &report["ranks"][rank]);
    assert_eq!(
        json!([idle["symbols"]["u9"], busy["symbols"]["u9"]]),
        json!([0, 32768])
    );
    assert!(mebibytes(&busy["peak_live_bytes"]) > 4 * mebibytes(&idle["peak_live_bytes"]));
}

#[test]
fn a_faulty_step_is_refused_with_its_place() {
    for (block, rest, message) in [
        (
            with(BLOCK, "stage: 2"),
            "",
            "step.pieces[1].stage: expected an integer from 0 to 1",
        ),
        (with(BLOCK, "recompute: [mlp]"), "", "no scope called `mlp`"),
        (with(BLOCK, "narrow_logits: true"), "", "does not convert"),
        (with(BLOCK, "saved: 1GiB"), "", "no field called `saved`"),
        (
            BLOCK.replace("primals_2", "primal_2"),
            "",
            "did you mean `primals_2`?",
        ),
        (
            BLOCK.replace("graph: b.py", "graph: bb.py"),
            "",
            "bb.py is a backward graph",
        ),
        (
            BLOCK.replace("graph: b.py", "graph: none.py"),
            "",
            "none.py",
        ),
        (BLOCK.replace("bb.py", "eb.py"), "", "do not match"),
        (
            BLOCK.replace("name: block", "name: embed"),
            "",
            "already a piece called `embed`",
        ),
        (
            BLOCK.replace("4}", "65536}"),
            "micro_batches: 65536, schedule: gpipe",
            "at most 2000000 calls",
        ),
        (
            BLOCK.into(),
            "sizes: {batch: s1}",
            "no graph has a symbol called `s1`",
        ),
        (
            BLOCK.into(),
            "parameters: {shards: 0}",
            "step.parameters.shards",
        ),
    ] {
        assert_fails(&run(&[EMBED, &block, LOSS], rest, ""), 2, message);
    }
}

#[test]
fn a_draft_runs_as_it_is_and_does_not_fit() {
    let log = std::path::absolute("corpus/dialects/log_train.log").unwrap();
    let draft = fxi(&["dry-run", "--draft", log.to_str().unwrap()]);
    assert_fails(&draft, 0, "parameters: [primals_1, primals_2]");
    let run = run_with(
        &[("p.yaml", &draft.stdout)],
        "dry-run p.yaml --memory-limit 1TiB",
    );
    assert_fails(&run, 2, "`step.pieces[0].repeat` is unknown");
    assert_fails(
        &fxi(&["dry-run", "--draft", "corpus/compare/before.py"]),
        2,
        "TORCH_LOGS=aot_graphs",
    );
}
