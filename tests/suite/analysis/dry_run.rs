//! The memory report, and training steps.

use serde_json::json;

use super::{assert_fails, dry_run, graph_text, run_with};
use crate::scratch::Scratch;
use crate::support::{Run, fxi, read};

/// Each tensor has 400 bytes.
fn step(plan: &str, flags: &str) -> Run {
    let typed = |names: &[&str]| {
        names
            .iter()
            .map(|name| format!(r#"{name}: "f32[10, 10][10, 1]cuda:0""#))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let forward = graph_text(
        &typed(&["x", "w"]),
        "mm = aten.mm.default(x, w)\nsin = aten.sin.default(mm)\nreturn (sin, x, mm)",
    );
    let backward = graph_text(
        &typed(&["x", "mm", "tangents_1"]),
        "cos = aten.cos.default(mm)\nmul = aten.mul.Tensor(tangents_1, cos)\nt = aten.t.default(x)\ngrad = aten.mm.default(t, mul)\nreturn (None, grad)",
    );
    run_with(
        &[("p.yaml", plan), ("f.py", &forward), ("b.py", &backward)],
        &format!("dry-run p.yaml f.py {flags}"),
    )
}

#[test]
fn a_saved_activation_lives_until_its_last_reader_in_the_backward() {
    let rank = &step("", "--backward b.py --format json").json()["ranks"][0];
    assert_eq!(
        json!([
            rank["peak_live_bytes"],
            rank["peak_node"],
            rank["peak_at"]["phase"],
            rank["flops"]
        ]),
        json!([2400, "cos", "backward", 4000])
    );
    assert_eq!(
        rank["peak_split"],
        json!({"inputs": 800, "activations": 800, "gradients": 400, "temporaries": 400})
    );
    assert_fails(
        &step("", "--backward b.py"),
        0,
        "optimizer state is not counted",
    );
    assert_fails(&step("", "b.py"), 2, "b.py is a backward graph");
}

#[test]
fn optimizer_state_is_counted_for_each_trained_parameter() {
    let state = |optimizer: &str| {
        step(optimizer, "--backward b.py --format json").json()["ranks"][0]["peak_split"]["optimizer_state"].clone()
    };
    assert_eq!(state("optimizer: {bytes_per_parameter: 8}"), 800);
    assert_eq!(
        state("optimizer: {bytes_per_parameter: 8, except: [grad]}"),
        json!(null)
    );
    assert_fails(
        &step(
            "optimizer: {bytes_per_parameter: 8, except: [grid]}",
            "--backward b.py",
        ),
        2,
        "did you mean `grad`?",
    );
}

#[test]
fn going_over_the_limit_is_a_fault_at_the_peak() {
    assert_eq!(step("memory_limit: 70MiB", "--backward b.py").status, 0);
    assert_fails(
        &step("memory_limit: 2400", "--backward b.py"),
        1,
        "too close to call",
    );
    let run = step("memory_limit: 2400", "--backward b.py --memory-limit 2399");
    assert_fails(
        &run,
        1,
        "rank 0 needs 2.34 KiB on cuda:0, which is 1 B over",
    );
    assert_fails(&run, 1, "b.py:3:9");
}

#[test]
fn each_device_has_its_own_peak_and_the_limit_is_not_the_hosts() {
    let graph = graph_text(
        r#"table: "f32[1000000][1]cpu", x: "f32[10][1]cuda:0""#,
        "a = aten.neg.default(x)\nb = aten.neg.default(table)\nreturn (b,)",
    );
    let run = dry_run(
        "memory_limit: 3MiB\nscopes: {first: [a, a], second: [b, b]}",
        &graph,
        "--format json",
    );
    let rank = &run.json()["ranks"][0];
    let devices: Vec<_> = rank["devices"]
        .as_array()
        .unwrap()
        .iter()
        .map(|own| {
            json!([
                own["device"],
                own["peak_live_bytes"],
                own["peak_node"],
                own["fits"]
            ])
        })
        .collect();
    assert_eq!(
        (run.status, devices),
        (
            0,
            vec![
                json!(["cpu", 8_000_000, "b", null]),
                json!(["cuda:0", 80, "a", true])
            ]
        )
    );
    assert_eq!(
        rank["scope_peaks"][2],
        json!({"scope": "first", "peak_live_bytes": 4_000_080})
    );
}

#[test]
fn a_size_defaults_to_the_sidecars_hint() {
    let graph = "corpus/models/tiny/infer/convnet_dynamic/full_graph_000.py";
    let rank = &run_with(
        &[("p.yaml", "symbols: {s34: 2}")],
        &format!("dry-run p.yaml {graph} --format json"),
    )
    .json()["ranks"][0];
    assert_eq!(
        json!([rank["symbols"], rank["hinted_symbols"]]),
        json!([{"s14": 64, "s34": 2, "s54": 48}, ["s14", "s54"]])
    );
}

#[test]
fn ranks_with_a_graph_each_are_compared_with_their_values_bound() {
    let graph = graph_text(
        r#"x: "f32[s0]""#,
        "sum = c10d.all_reduce.default(x, 'sum', '0')\nreturn (sum,)",
    );
    let files = [
        ("p.yaml", "symbols: {s0: 4, s1: 5}"),
        ("a", &graph),
        ("b", &graph.replace("s0", "s1")),
    ];
    assert_eq!(run_with(&files, "ranks a b").status, 0);
    assert_fails(
        &run_with(&files, "dry-run p.yaml a b"),
        1,
        "of f32[5] on rank 1",
    );
}

#[test]
fn a_hot_expert_moves_the_work_to_its_rank_and_the_report_does_not_depend_on_the_threads() {
    let report = |name: &str, jobs: &str| {
        fxi(&[
            "dry-run",
            &format!("corpus/distributed/moe/{name}.yaml"),
            "--format",
            "json",
            "--jobs",
            jobs,
        ])
        .json()
    };
    let flops = |report: &serde_json::Value| {
        report["ranks"]
            .as_array()
            .unwrap()
            .iter()
            .map(|rank| rank["flops"].as_i64().unwrap())
            .collect::<Vec<_>>()
    };
    let hotspot = report("hotspot", "1");
    // Forward and backward: 3 products for the router, and for each row 3 in each of an expert's 2 layers.
    let (router, row) = (3 * 2 * 4096 * 2048 * 8, 2 * 3 * 2 * 2048 * 8192);
    assert_eq!(flops(&report("balanced", "1")), [router + 8192 * row; 4]);
    assert_eq!(
        flops(&hotspot),
        [router, router, router + 4 * 8192 * row, router]
    );
    assert_eq!(hotspot, report("hotspot", "4"));
}

#[test]
fn ranks_that_cannot_differ_each_have_the_same_report() {
    let mut report = step("world_size: 3", "--backward b.py --format json").json();
    let ranks = report["ranks"].as_array_mut().unwrap();
    assert_eq!(
        ranks
            .iter_mut()
            .map(|rank| rank["rank"].take())
            .collect::<Vec<_>>(),
        [0, 1, 2]
    );
    assert!(ranks[0]["peak_live_bytes"] == 2400 && ranks.iter().all(|rank| *rank == ranks[0]));
    let one = step("world_size: 3", "--backward b.py --rank 2 --format json").json();
    assert_eq!(
        json!([one["world_size"], one["ranks"][0]["rank"], one["ranks"][1]]),
        json!([3, 2, null])
    );
    assert_fails(&step("world_size: 65536", "--backward b.py"), 0, "0-65535");
}

#[test]
fn the_chart_of_a_step_has_what_never_changes_at_the_bottom_and_marks_the_backward() {
    let scratch = Scratch::empty();
    step(
        "optimizer: {bytes_per_parameter: 8}",
        &format!("--backward b.py --svg {}", scratch.path("svg").display()),
    );
    let svg = read(scratch.path("svg"));
    // The layers are painted from the top down.
    let places = [
        "temporaries",
        "activations",
        "optimizer state",
        "inputs",
        "backward begins",
    ]
    .map(|label| svg.find(&format!(">{label}<")).unwrap());
    assert!(places.is_sorted(), "{svg}");
}

#[test]
fn a_backward_must_take_what_its_forward_saves() {
    let forward = graph_text(
        r#"x: "f32[4, 8][8, 1]cpu""#,
        "exp = aten.exp.default(x)\nreturn (exp, exp)",
    );
    let run = |inputs: &str| {
        let backward = graph_text(inputs, "neg = aten.neg.default(tangents_1)\nreturn (neg,)");
        run_with(
            &[("p.yaml", ""), ("f.py", &forward), ("b.py", &backward)],
            "dry-run p.yaml f.py --backward b.py",
        )
    };
    assert_fails(
        &run(r#"renamed: "f32[4, 8]", tangents_1: "f32[4, 8]""#),
        0,
        "peak 512 B",
    );
    for (inputs, message) in [
        (
            r#"exp: "bf16[4, 8]", tangents_1: "f32[4, 8]""#,
            "but the forward saves it as f32[4, 8]",
        ),
        (
            r#"relu: "f32[9]", tangents_1: "f32[4, 8]""#,
            "saves no such tensor",
        ),
        (
            r#"exp: "f32[4, 8]", tangents_1: "f32[400, 8]""#,
            "no result of that type",
        ),
    ] {
        assert_fails(&run(inputs), 2, message);
        assert!(!run(inputs).stdout.contains("Peak memory"));
    }
}

#[test]
fn a_graph_must_be_traced_for_the_ranks_of_the_plan() {
    let gather = |group: &str| {
        graph_text(
            r#"x: "f32[4]""#,
            &format!("all = c10d.all_gather_into_tensor.default(x, 8, '{group}')\nreturn (all,)"),
        )
    };
    assert_fails(
        &dry_run("world_size: 64", &gather("0"), ""),
        2,
        "traced for 8 ranks, but group '0' has 64 members",
    );
    assert_fails(
        &dry_run("world_size: 4", &gather("3"), ""),
        2,
        "but `world_size` is 4",
    );
    assert_fails(
        &dry_run("world_size: 8\ngroups: {'3': [0, 1]}", &gather("3"), ""),
        2,
        "group '3' has 2 members",
    );
    assert_fails(
        &dry_run("world_size: 8\nmesh: [4, 4]", &gather("0"), ""),
        2,
        "this has 16 devices",
    );
    for (plan, group) in [("world_size: 8", "0"), ("world_size: 64", "3"), ("", "0")] {
        assert_fails(
            &dry_run(plan, &gather(group), ""),
            0,
            "1 collective, 112 B sent",
        );
    }
}
