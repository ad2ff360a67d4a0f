//! A graph fits only if the most that it can need is known, and is within the limit.

use serde_json::json;

use super::{assert_fails, cost_of, dry_run, graph_text, run_with};
use crate::support::{Run, graph, graph_of_call, read};

const MATRIX: &str = r#"x: "f32[10, 10][10, 1]cpu""#;

fn hold(graph: &str, limit: i64) -> Run {
    run_with(
        &[("g.py", graph)],
        &format!("cost g.py --memory-limit {limit}"),
    )
}

/// The calls of one part of the fixture, each with the peak that PyTorch had.
fn measured(part: usize) -> Vec<(String, i64)> {
    let text = read("tests/fixtures/composites.txt");
    let lines = text.split("# fxi knows a bound").nth(part).unwrap().lines();
    lines
        .filter_map(|line| line.split_once(" -> "))
        .map(|(call, peak)| (graph_of_call(call), peak.parse().unwrap()))
        .collect()
}

#[test]
fn the_peak_of_a_composite_is_within_a_percent_of_pytorchs() {
    let is_off = |(text, real): &(String, i64)| {
        let graph = graph(text);
        let peak = fxi::analysis::cost(&graph, &fxi::infer(&graph))
            .peak()
            .bytes
            .as_int()
            .unwrap();
        (peak - real).abs() * 100 > *real
    };
    assert_eq!(
        measured(0).into_iter().filter(is_off).collect::<Vec<_>>(),
        []
    );
}

#[test]
fn pytorchs_peak_lies_between_the_peak_and_the_most_that_a_composite_can_need() {
    let calls = [measured(0), measured(1)].concat();
    let all: String = calls.iter().map(|(text, _)| format!("{text}\n")).collect();
    let report = run_with(&[("g.py", &all)], "cost g.py --top 0 --format json").json();
    let graphs = report["files"][0]["graphs"].as_array().unwrap();
    assert_eq!(graphs.len(), calls.len());
    let is_outside = |(report, (_, real)): &(&serde_json::Value, &(String, i64))| {
        let [least, most] =
            ["peak_live_bytes", "peak_at_most_bytes"].map(|field| report[field].as_i64());
        !(least.is_some_and(|least| least <= real + real / 100) && most >= Some(*real))
    };
    assert_eq!(
        graphs
            .iter()
            .zip(&calls)
            .filter(is_outside)
            .map(|(_, call)| call)
            .collect::<Vec<_>>(),
        [&calls[0]; 0]
    );
}

#[test]
fn a_dynamo_level_loss_holds_its_log_probabilities() {
    let text = graph_text(
        &format!(r#"{MATRIX}, t: "i64[10][1]cpu""#),
        "loss = torch.nn.functional.cross_entropy(x, t)\nreturn (loss,)",
    );
    assert_eq!(
        cost_of(&text, "--memory-limit 884")["peak_live_bytes"],
        400 + 80 + 400 + 4
    );
    assert_fails(&hold(&text, 883), 1, "does not fit");
}

#[test]
fn attention_holds_its_scores_only_where_it_may_find_no_fused_kernel() {
    let figures = |operand: &str| {
        let report = cost_of(
            &graph_of_call(&format!(
                "aten.scaled_dot_product_attention.default(<{operand}>, <{operand}>, <{operand}>)"
            )),
            "",
        );
        ["peak_live_bytes", "peak_at_most_bytes"]
            .map(|field| report[field].as_i64().unwrap() > 1024 * 1024 * 4)
    };
    assert_eq!(
        figures("bf16[1, 1, 1024, 16][16384, 16384, 16, 1]cuda:0"),
        [false, false]
    );
    assert_eq!(
        figures("f64[1, 1, 1024, 16][16384, 16384, 16, 1]cuda:0"),
        [true, true]
    );
    assert_eq!(
        figures("bf16[1, 1024, 16][16384, 16, 1]cuda:0"),
        [false, true]
    );
    assert_eq!(figures("bf16[1, 1, 1024, 16]"), [false, true]);
}

#[test]
fn unknown_working_memory_never_fits_until_it_is_declared() {
    for call in [
        "aten.cdist.default(x, x)",
        "torch.ops.mylib.kernel.default(x)",
        "mylib_function(x)",
    ] {
        let text = graph_text(
            MATRIX,
            &format!("y: \"f32[10, 10][10, 1]cpu\" = {call}\nreturn (y,)"),
        );
        assert_fails(&hold(&text, 1 << 30), 2, "the working memory of");
        assert_fails(&hold(&text, 799), 1, "does not fit");
        assert_fails(
            &dry_run("memory_limit: 1GiB", &text, ""),
            2,
            "the working memory of",
        );
        assert_eq!(cost_of(&text, "")["peak_at_most_bytes"], json!(null));
    }
    let text = graph_text(MATRIX, "y = torch.ops.mylib.kernel.default(x)\nreturn (y,)");
    let config = "[operators.'mylib.kernel']\nschema = '(Tensor x) -> Tensor'\nresult = 'x'\nworking_memory = '1KiB'";
    let status = |limit| {
        run_with(
            &[("g.py", &text), ("fxi.toml", config)],
            &format!("cost g.py --memory-limit {limit}"),
        )
        .status
    };
    assert_eq!([status(1824), status(1823)], [0, 1]);
}

#[test]
fn a_collective_holds_its_operand_until_it_is_waited_for() {
    let body = "a = aten.neg.default(x)\nsum = c10d.all_reduce.default(a, 'sum', '0')\nb = aten.neg.default(x)
                waited = c10d.wait_tensor.default(sum)\nc = aten.neg.default(x)\nreturn (waited,)";
    let timeline = |body: &str| {
        let graph = graph(&graph_text(MATRIX, body));
        fxi::analysis::cost(&graph, &fxi::infer(&graph)).timeline()
    };
    assert_eq!(
        timeline(body),
        [800, 1200, 1600, 1200, 1200].map(fxi::Dim::from)
    );
    assert_eq!(
        timeline(&body.replace("c10d.wait_tensor", "aten.alias"))[4],
        fxi::Dim::from(1600)
    );
}

#[test]
fn a_size_that_data_decides_fits_only_if_its_bound_does() {
    let selected = graph_text(MATRIX, "rows = aten.nonzero.default(x)\nreturn (rows,)");
    assert_eq!(hold(&selected, 2000).status, 0);
    assert_fails(
        &hold(&selected, 1999),
        1,
        "too close to call, for it can need 1.95 KiB; it fits up to u0 = 99",
    );
    let masked = graph_text(MATRIX, "mask = x > 0\nkept = x[mask]\nreturn (kept,)");
    assert_eq!(
        [hold(&masked, 900).status, hold(&masked, 899).status],
        [0, 1]
    );

    let body = "n: \"Sym(u0)\" = aten._local_scalar_dense.default(count)\nzeros = aten.zeros.default([n])\nreturn (zeros,)";
    let counted = |body: &str| graph_text(r#"count: "i64[][]cpu""#, body);
    assert_fails(&hold(&counted(body), 1 << 50), 1, "data decides u0");
    let asserted = counted(&body.replace(
        "zeros = ",
        "small = n <= 100\ncheck = aten._assert_scalar.default(small, '')\nzeros = ",
    ));
    assert_eq!(
        [hold(&asserted, 408).status, hold(&asserted, 407).status],
        [0, 1]
    );
}

#[test]
fn the_largest_input_that_fits_does_so_for_all_data() {
    let text = graph_text(
        r#"x: "f32[s0][1]cpu""#,
        "rows: \"i64[u0, 1][1, 1]cpu\" = aten.nonzero.default(x)\nreturn (rows,)",
    );
    assert_eq!(
        cost_of(&text, "--memory-limit 1200")["largest_fit"]["value"],
        100
    );
}

#[test]
fn what_a_graph_does_not_show_does_not_fit() {
    let bare = graph_text(
        &format!("{MATRIX}, y"),
        "sum: \"f32[10, 10][10, 1]cpu\" = aten.mm.default(x, y)\nreturn (sum,)",
    );
    assert_fails(&hold(&bare, 1 << 30), 2, "its peak is unknown");
    assert_fails(
        &hold(&graph_text(MATRIX, "y = aten.neg.default(x)"), 1 << 30),
        2,
        "a part of the graph is missing",
    );
    let unstrided = graph_text(
        r#"x: "f32[10, 10]cpu""#,
        "flat = aten.reshape.default(x, [100])\nreturn (flat,)",
    );
    assert_eq!(
        [hold(&unstrided, 800).status, hold(&unstrided, 799).status],
        [0, 1]
    );
}

#[test]
fn a_process_group_is_no_tensor() {
    let body = "group = self._torchbind_obj0\nop = self._torchbind_obj1
                sum = torch.ops.c10d.allreduce_.default([x], group, op, None, False)\nreturn (x,)";
    assert_eq!(
        cost_of(&graph_text(MATRIX, body), "--memory-limit 400")["fits"],
        true
    );
}
