//! The tree of calls.

use serde_json::json;

use super::{graph_text, run_with};

const INPUTS: &str = r#"x: "f32[10, 8]", w: "f32[8, 8]""#;

#[test]
fn modules_hold_their_operators_and_collectives() {
    let body = "mm = aten.mm.default(x, w)\ngathered = c10d.all_gather_into_tensor.default(mm, 2, '0')\nwaited = c10d.wait_tensor.default(gathered)\nreturn (waited,)";
    let run = run_with(
        &[
            ("g.py", &graph_text(INPUTS, body)),
            ("p.yaml", "scopes: {layers.0.mlp: [mm, waited]}"),
        ],
        "calls g.py --plan p.yaml",
    );
    let tree = "layers.0.mlp
  aten.mm.default  f32[10, 8], f32[8, 8] -> f32[10, 8]
  all_gather_into_tensor  f32[10, 8] -> f32[20, 8]  group 0, 320 B
";
    assert_eq!(
        run.stdout.split_inclusive('\n').take(3).collect::<String>(),
        tree
    );
}

#[test]
fn totals_include_children_and_a_coalesced_collective_counts_once() {
    let body = "# Annotation: {'module_fqn': 'net.a'} File: m.py:1 in f, code: a\nboth = c10d.all_reduce_coalesced.default([x, w], 'sum', '0')
        # Annotation: {'module_fqn': 'net.b'} File: m.py:2 in f, code: b\none = c10d.all_reduce_.default(x, 'sum', '3')\nwaited = c10d.wait_tensor.default(one)\nreturn (waited,)";
    let report = &run_with(
        &[("g.py", &graph_text(INPUTS, body))],
        "calls g.py --format json",
    )
    .json()["files"][0]["graphs"][0];
    let tally =
        |count: i64, bytes: i64| json!({"count": count, "bytes": bytes, "sent_bytes": null});
    assert_eq!(
        report["collectives"]["by_scope"],
        json!({"net": tally(2, 896), "net.a": tally(1, 576), "net.b": tally(1, 320)})
    );
    assert_eq!(
        report["collectives"]["by_group"],
        json!({"0": tally(1, 576), "3": tally(1, 320)})
    );
    assert_eq!(
        report["collectives"]["by_kind"]["all_reduce"],
        tally(1, 320)
    );
    let call = &report["calls"][0]["children"][1]["children"][0];
    assert_eq!(
        json!([call["kind"], call["group"], call["dtype"], call["inputs"]]),
        json!(["all_reduce", "3", "f32", ["f32[10, 8]"]])
    );
}

#[test]
fn with_no_scopes_a_collective_goes_with_the_latest_line_outside_pytorch() {
    let body = "# File: model.py:7 in f, code: a\nmm = aten.mm.default(x, w)
        # File: site-packages/torch/distributed/_functional_collectives.py:179 in all_reduce, code: b
        one = c10d.all_gather_into_tensor.default(mm, 4, group)\nreturn (one,)";
    let report = &run_with(
        &[("g.py", &graph_text(&format!("{INPUTS}, group"), body))],
        "calls g.py --format json",
    )
    .json()["files"][0]["graphs"][0];
    assert_eq!(
        report["collectives"]["by_scope"],
        json!({"model.py:7": {"count": 1, "bytes": 320, "sent_bytes": 960}})
    );
    assert_eq!(report["collectives"]["by_group"]["of 4"]["count"], 1);
    assert_eq!(
        report["calls"][0]["children"].as_array().map(Vec::len),
        Some(2)
    );
}

#[test]
fn traffic_is_what_a_rank_sends() {
    let sent = |call: &str, plan: &str| {
        let graph = graph_text(r#"x: "f32[8, 10]""#, &format!("y = {call}\nreturn (x,)"));
        let report = run_with(
            &[("g.py", &graph), ("p.yaml", plan)],
            "calls g.py --plan p.yaml --format json",
        )
        .json();
        report["files"][0]["graphs"][0]["collectives"]["sent_bytes"].as_i64()
    };
    assert_eq!(
        sent("c10d.all_gather_into_tensor.default(x, 4, '0')", ""),
        Some(960)
    );
    assert_eq!(
        sent("c10d.reduce_scatter_tensor.default(x, 'sum', 4, '0')", ""),
        Some(240)
    );
    assert_eq!(
        sent("c10d.all_reduce.default(x, 'sum', '0')", "world_size: 4"),
        Some(480)
    );
    assert_eq!(sent("c10d.all_reduce.default(x, 'sum', '0')", ""), None);
    assert_eq!(
        sent(
            "c10d.all_to_all_single.default(x, [1, 9], [1, 7], '0')",
            "world_size: 2"
        ),
        Some(280)
    );
    assert_eq!(sent("c10d.isend.default(x, 1, 0, '0')", ""), Some(320));
    assert_eq!(sent("c10d.irecv.default(x, 1, 0, '0')", ""), Some(0));
    assert_eq!(
        sent(
            "torch.ops.vllm.all_gather(x, 0, 3, group_name = 'tp:0')",
            ""
        ),
        Some(640)
    );
}

fn redistributing(old: &str, new: &str) -> String {
    let inputs = format!(
        r#"x: "DTensor(f32[8, 12][12, 1]cpu, {old})", mesh : torch.distributed.device_mesh.DeviceMesh"#
    );
    graph_text(
        &inputs,
        &format!(
            "y = x\nmoved: \"DTensor(f32[8, 12][12, 1]cpu, {new})\" = y.redistribute(mesh, [])\nreturn (moved,)"
        ),
    )
}

#[test]
fn a_redistribution_shows_its_placements_and_the_collective_that_it_implies() {
    for (old, new, child) in [
        (
            "S(0)R",
            "RR",
            "all_gather_into_tensor  f32[4, 12] -> f32[8, 12]  group of 2, 192 B",
        ),
        (
            "S(0)P(sum)",
            "S(0)R",
            "all_reduce  f32[4, 12] -> f32[4, 12]  sum, group of 4, 192 B in, 288 B sent",
        ),
        (
            "RP(avg)",
            "RS(1)",
            "reduce_scatter_tensor  f32[8, 12] -> f32[8, 3]  avg, group of 4, 384 B in, 288 B sent",
        ),
        (
            "RS(0)",
            "RS(1)",
            "all_to_all_single  f32[2, 12] -> f32[8, 3]  group of 4, 96 B in, 72 B sent",
        ),
        (
            "S(0)[0]S(0)[1]",
            "S(0)R",
            "all_gather_into_tensor  f32[1, 12] -> f32[4, 12]  group of 4, 48 B in, 144 B sent",
        ),
        ("RR", "RS(0)", ""),
    ] {
        let run = run_with(
            &[
                ("g.py", &redistributing(old, new)),
                ("p.yaml", "mesh: [2, 4]"),
            ],
            "calls g.py --plan p.yaml",
        );
        let lines: Vec<&str> = run
            .stdout
            .lines()
            .take_while(|line| !line.is_empty())
            .collect();
        assert_eq!(
            lines[0],
            format!(
                "Tensor.redistribute  DTensor(f32[8, 12], {old}) -> DTensor(f32[8, 12], {new})"
            )
        );
        assert_eq!(
            lines[1..].concat(),
            if child.is_empty() {
                String::new()
            } else {
                format!("  {child}")
            }
        );
    }
    let without_mesh = run_with(
        &[("g.py", &redistributing("S(0)", "R"))],
        "calls g.py --format json",
    )
    .json();
    assert_eq!(
        without_mesh["files"][0]["graphs"][0]["collectives"]["by_kind"],
        json!({"all_gather_into_tensor": {"count": 1, "bytes": null, "sent_bytes": null}})
    );
}

#[test]
fn a_ranks_figures_are_those_of_its_part_of_a_dtensor_and_unknown_without_the_mesh() {
    let figures = |plan: &str| {
        let report = run_with(
            &[("p.yaml", plan)],
            "dry-run p.yaml corpus/dialects/collective_dtensor_dynamo.py --format json",
        )
        .json();
        report["ranks"]
            .as_array()
            .unwrap()
            .iter()
            .map(|rank| json!([rank["flops"], rank["peak_live_bytes"]]))
            .collect::<Vec<_>>()
    };
    // Of 8 rows, the ranks get 3, 3 and 2. Each holds the weight and the gathered result whole.
    let [three, two] = [3, 2].map(|rows| json!([2 * rows * 8 * 6, rows * (32 + 24) + 192 + 192]));
    assert_eq!(
        figures("world_size: 3\nmesh: [3]"),
        [three.clone(), three, two]
    );
    assert_eq!(figures(""), [json!([null, null])]);
}

#[test]
fn json_holds_what_the_values_break_and_what_is_wrong_with_the_plan() {
    let graph = graph_text(
        r#"x: "f32[10]""#,
        "rows: \"i64[u0, 1]\" = aten.nonzero.default(x)\nreturn (rows,)",
    );
    let files = [("g.py", &*graph), ("p.yaml", "scopes: {a: [rows, x]}")];
    let run = run_with(&files, "calls g.py --bind u0=11 --format json");
    assert_eq!(
        (
            run.status,
            &run.json()["files"][0]["diagnostics"][0]["code"]
        ),
        (1, &json!("invalid-value"))
    );
    let run = run_with(&files, "calls g.py --plan p.yaml --format json");
    let error = json!({"error": "p.yaml:1:10: scopes.a: `rows` comes after `x`"});
    assert_eq!(
        (run.status, &run.json()["files"][0]["graphs"][0]),
        (2, &error)
    );
}
