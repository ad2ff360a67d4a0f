//! FLOPs, bytes moved and peak memory.

use fxi::analysis::cost;
use serde_json::json;

use super::{MATRICES, assert_fails, branching, cost_of, dry_run, graph_text, run_with, subgraph};
use crate::support::{CLEAN, fxi, graph, graph_of_call};

#[track_caller]
fn timeline(inputs: &str, body: &str) -> Vec<i64> {
    let graph = graph(&graph_text(inputs, body));
    let inference = fxi::infer(&graph);
    assert!(
        inference
            .diagnostics()
            .iter()
            .all(|finding| finding.code() == fxi::Code::NoRule),
        "{:?}",
        inference.diagnostics()
    );
    cost(&graph, &inference)
        .timeline()
        .iter()
        .map(|bytes| bytes.as_int().unwrap_or(-1))
        .collect()
}

#[test]
fn each_call_has_the_flops_of_its_formula() {
    let table = "
        aten.mm.default(<f32[4, 8]>, <f32[8, 6]>) -> 384
        aten.addmm.default(<f32[6]>, <f32[4, 8]>, <f32[8, 6]>) -> 384
        aten.bmm.default(<f32[3, 4, 8]>, <f32[3, 8, 6]>) -> 1152
        aten.baddbmm.default(<f32[6]>, <f32[3, 4, 8]>, <f32[3, 8, 6]>) -> 1152
        aten.matmul.default(<f32[2, 1, 4, 8]>, <f32[3, 8, 6]>) -> 2304
        aten.matmul.default(<f32[8]>, <f32[8, 6]>) -> 96
        aten.linear.default(<f32[3, 4, 8]>, <f32[6, 8]>, <f32[6]>) -> 1152
        aten.einsum.default('bij,bjk,kl', [<f32[3, 4, 8]>, <f32[3, 8, 6]>, <f32[6, 2]>]) -> 1248
        aten.einsum.default('...i,...j', [<f32[3, 4]>, <f32[3, 5]>]) -> 0
        aten.tensordot.default(<f32[4, 2, 3]>, <f32[2, 3, 5]>, [1, 2], [0, 1]) -> 240
        aten.convolution.default(<f32[2, 4, 8, 8]>, <f32[6, 2, 3, 3]>, None, [2, 2], [1, 1], [1, 1], False, [0, 0], 2) -> 6912
        aten.convolution.default(<f32[2, 4, 8, 8]>, <f32[4, 3, 3, 3]>, None, [2, 2], [1, 1], [1, 1], True, [0, 0], 1) -> 27648
        aten.conv2d.default(<f32[4, 8, 8]>, <f32[6, 4, 3, 3]>) -> 15552
        aten.conv_transpose1d.default(<f32[2, 4, 8]>, <f32[4, 3, 3]>) -> 1152
        aten.convolution_backward.default(<f32[1, 8, 6, 6]>, <f32[1, 8, 8, 8]>, <f32[8, 1, 3, 3]>, [0], [1, 1], [0, 0], [1, 1], False, [0, 0], 8, [False, True, False]) -> 5184
        aten.convolution_backward.default(<f32[1, 8, 6, 6]>, <f32[1, 8, 8, 8]>, <f32[8, 1, 3, 3]>, [8], [1, 1], [0, 0], [1, 1], False, [0, 0], 8, [True, True, True]) -> 10368
        aten.scaled_dot_product_attention.default(<f32[2, 4, 5, 8]>, <f32[2, 2, 7, 8]>, <f32[2, 2, 7, 16]>, enable_gqa = True) -> 13440
        aten._scaled_dot_product_flash_attention_for_cpu_backward.default(<f32[2, 4, 5, 8]>, <f32[2, 4, 5, 8]>, <f32[2, 4, 7, 8]>, <f32[2, 4, 7, 8]>, <f32[2, 4, 5, 8]>, <f32[2, 4, 5]>, 0.0, True) -> 22400
        aten._grouped_mm.default(<bf16[32, 16]>, <bf16[4, 16, 8]>, <i32[4]>) -> 8192
        aten._grouped_mm.default(<bf16[4, 32, 16]>, <bf16[4, 16, 8]>) -> 32768
        aten.mm.default(<f32[s0, 8]>, <f32[8, 6]>) -> 96*s0
        aten.upsample_bilinear2d.default(<f32[1, 1, 2, 2]>, [4, 4], False) -> 0
        aten._softmax.default(<f32[4]>, 0, False) -> 0
        aten.matmul.default(<f32[3, 4, 8]>, <f32[8]>) -> 192
        aten.linear.default(<f32[4, 8]>, <f32[8]>) -> 64
        aten.mv.default(<f32[4, 8]>, <f32[8]>) -> 64
        aten.addmv_.default(<f32[4]>, <f32[4, 8]>, <f32[8]>) -> 64
        aten.dot.default(<f32[8]>, <f32[8]>) -> 16
        aten.inner.default(<f32[4, 8]>, <f32[6, 8]>) -> 384
        aten.addr.default(<f32[4, 6]>, <f32[4]>, <f32[6]>) -> 48
        aten.linalg_vecdot.default(<f32[4, 8]>, <f32[8]>) -> 64
        aten._int_mm.default(<i8[24, 16]>, <i8[16, 8]>) -> 6144
        aten._weight_int8pack_mm.default(<f32[4, 8]>, <i8[6, 8]>, <f32[6]>) -> 384
        aten.addbmm.default(<f32[4, 6]>, <f32[3, 4, 8]>, <f32[3, 8, 6]>) -> 1152
        aten.linalg_multi_dot.default([<f32[10, 2]>, <f32[2, 10]>, <f32[10]>]) -> 80
        aten.linalg_matrix_power.default(<f32[4, 4]>, 5) -> 384
        aten.bilinear.default(<f32[5, 3]>, <f32[5, 4]>, <f32[2, 3, 4]>) -> 320
        aten._trilinear.default(<f32[5, 3]>, <f32[2, 3, 4]>, <f32[5, 4]>, [1, 3], [0], [1, 2], [2, 3]) -> 320
        aten.gru_cell.default(<f32[5, 3]>, <f32[5, 4]>, <f32[12, 3]>, <f32[12, 4]>) -> 840
        aten.gru.input(<f32[7, 5, 3]>, <f32[1, 5, 4]>, [<f32[12, 3]>, <f32[12, 4]>, <f32[12]>, <f32[12]>], True, 1, 0.0, False, False, False) -> 5880
        aten.linalg_inv.default(<f32[4, 4]>) -> listed
        aten._fft_c2c.default(<c64[4]>, [0], 0, True) -> listed
        mylib.kernel.default(<f32[4]>) -> listed";
    for (call, expected) in table
        .trim()
        .lines()
        .map(|line| line.trim().split_once(" -> ").unwrap())
    {
        let graph = graph(&graph_of_call(call));
        let inference = fxi::infer(&graph);
        let flops = cost(&graph, &inference).steps()[0].flops;
        assert_eq!(
            flops.map_or("listed".into(), |flops| flops.to_string()),
            expected,
            "{call}"
        );
    }
}

#[test]
fn a_reshape_that_must_copy_is_the_peak() {
    let body = "mm = aten.mm.default(x, w)\nt = aten.t.default(mm)\nreshape = aten.reshape.default(t, [24])\nrelu = aten.relu.default(reshape)\nreturn (relu,)";
    assert_eq!(timeline(MATRICES, body), [416, 416, 512, 512]);
    let report = cost_of(&graph_text(MATRICES, body), "");
    assert_eq!(
        json!([
            report["flops"],
            report["peak_live_bytes"],
            report["peak_node"]
        ]),
        json!([384, 512, "reshape"])
    );
    assert_eq!(
        report["peak_split"],
        json!({"inputs": 320, "temporaries": 192})
    );
    assert_eq!(
        json!([report["bytes_moved"], report["estimate"]]),
        json!([416 + 192 + 192, false])
    );
    assert_eq!(
        timeline(
            MATRICES,
            &body.replace("reshape.default(t,", "reshape.default(mm,")
        ),
        [416, 416, 416, 512]
    );
}

#[test]
fn a_storage_lives_until_the_last_reader_of_any_of_its_views() {
    let body =
        "a = aten.neg.default(x)\nrow = aten.select.int(a, 0, 0)\nb = aten.neg.default(x)\nc = aten.relu_.default(row)
                d = aten.sum.default(c)\ne = aten.neg.default(d)\nreturn (e,)";
    assert_eq!(
        timeline(r#"x: "f32[4, 8][8, 1]cpu""#, body),
        [256, 256, 384, 256, 260, 136]
    );
}

#[test]
fn all_results_are_made_at_once_whether_used_or_not() {
    let body = "pair = aten.max.dim(x, 1)\nvalues = pair[0]\nneg = aten.neg.default(values)\nreturn (neg,)";
    assert_eq!(
        timeline(r#"x: "f32[4, 8][8, 1]cpu""#, body),
        [128 + 16 + 32, 176, 160]
    );
}

#[test]
fn a_storage_spans_its_strides_and_an_empty_one_is_free() {
    let inputs = r#"sparse: "f32[2, 3][100, 2]cpu", expanded: "f32[50, 3][0, 1]cpu", none: "f32[0, 9][9, 1]cpu""#;
    assert_eq!(
        timeline(inputs, "t = aten.t.default(none)\nreturn (t,)"),
        [(1 + 100 + 4) * 4 + 12]
    );
}

#[test]
fn a_wait_shares_its_storage_and_an_attribute_is_live_throughout() {
    let body = "reduced = c10d.all_reduce.default(x, 'sum', '0')\nwaited = c10d.wait_tensor.default(reduced)
                constant = self._tensor_constant0\nlifted: \"f32[8][1]cpu\" = aten.lift_fresh_copy.default(constant)\nreturn (waited, lifted)";
    assert_eq!(
        timeline(r#"x: "f32[4, 8][8, 1]cpu""#, body),
        [288, 288, 320]
    );
}

#[test]
fn the_results_of_an_unknown_operator_are_sized_by_their_annotations_and_it_is_listed() {
    let body = "both = torch.ops.mylib.stats.default(x)\nfirst: \"f32[4][1]cpu\" = both[0]\nsecond: \"f32[8][1]cpu\" = both[1]\nreturn (first,)";
    assert_eq!(timeline(MATRICES, body), [368, 368, 368]);
    let report = cost_of(&graph_text(MATRICES, body), "");
    assert_eq!(
        report["uncounted"],
        json!([{"operator": "mylib.stats.default", "calls": 1}])
    );
    assert_fails(
        &run_with(&[("g.py", &graph_text(MATRICES, body))], "cost g.py"),
        0,
        "at least 0",
    );
}

#[test]
fn an_unknown_size_is_unknown_and_never_zero() {
    let text = graph_text(
        r#"x, w: "f32[8, 6]""#,
        "mm = aten.mm.default(x, w)\nreturn (mm,)",
    );
    let report = cost_of(&text, "");
    assert_eq!(
        json!([
            report["flops"],
            report["peak_live_bytes"],
            report["peak_node"],
            report["bytes_moved"]
        ]),
        json!([null, null, null, null])
    );
    assert_eq!(report["unknown_sizes"], json!(["x", "mm"]));
    assert_fails(
        &run_with(&[("g.py", &text)], "cost g.py --memory-limit 1GB"),
        2,
        "its peak is unknown",
    );
}

#[test]
fn without_strides_the_peak_is_an_estimate() {
    let report = cost_of(
        &graph_text(
            r#"x: "f32[4, 8]""#,
            "flat = aten.reshape.default(x, [32])\nneg = aten.neg.default(flat)\nreturn (neg,)",
        ),
        "",
    );
    assert_eq!(
        json!([report["peak_live_bytes"], report["estimate"]]),
        json!([256, true])
    );
}

#[test]
fn an_open_cond_costs_the_flops_and_the_memory_of_the_dearer_branch() {
    let text = branching().replace(
        "neg = torch.ops.aten.neg.default(picked)",
        "neg = torch.ops.aten.t.default(picked)",
    );
    let report = cost_of(&text, "");
    assert_eq!(
        json!([report["flops"], report["peak_live_bytes"]]),
        json!([250, 100 + 1 + 800])
    );
    assert_eq!(
        cost_of(&text.replace("cond(positive", "cond(False"), "")["flops"],
        0
    );
    assert_eq!(
        cost_of(&branching().replace("cond(positive", "cond(True"), "")["peak_live_bytes"],
        300
    );
}

#[test]
fn a_map_runs_its_body_once_for_each_slice() {
    let text = graph_text(
        r#"xs: "f32[7, 4, 4][16, 4, 1]cpu""#,
        "body = self.body\nmapped = hop.map_impl(body, [xs], [])\nfirst = mapped[0]\nreturn (first,)",
    ) + &subgraph(
        "body",
        r#"x: "f32[4, 4][4, 1]cpu""#,
        "mm = aten.mm.default(x, x)\nreturn (mm,)",
    );
    assert_eq!(cost_of(&text, "")["flops"], 7 * 128);
}

#[test]
fn only_the_elements_that_are_touched_are_moved() {
    let moved = |call: &str| cost_of(&graph_of_call(call), "")["bytes_moved"].clone();
    assert_eq!(
        moved("aten.embedding.default(<f32[1000, 8][8, 1]cpu>, <i64[3][1]cpu>)"),
        96 + 24 + 96
    );
    assert_eq!(moved("aten.neg.default(<f32[10, 8][0, 1]cpu>)"), 32 + 320);
    assert_eq!(moved("aten.zeros_like.default(<f32[8][1]cpu>)"), 32);
    assert_eq!(moved("aten.empty_like.default(<f32[8][1]cpu>)"), 0);
    assert_eq!(
        moved("aten.add_.Tensor(<f32[8][1]cpu>, <f32[8][1]cpu>)"),
        96
    );
    assert_eq!(
        moved("aten.copy_.default(<f32[8][1]cpu>, <f32[8][1]cpu>)"),
        64
    );
}

#[test]
fn fusion_drops_what_stays_within_a_region_and_the_roofline_takes_the_longer_time() {
    let body = "mm = aten.mm.default(x, w)\na = aten.neg.default(mm)\nb = aten.exp.default(mm)\nc = aten.add.Tensor(a, b)\nreturn (c,)";
    let report = cost_of(
        &graph_text(MATRICES, body),
        "--fused --device flops=96,bandwidth=208",
    );
    let fused = &report["fused_estimate"];
    assert_eq!(
        json!([report["bytes_moved"], fused["bytes_moved"]]),
        json!([416 + 192 + 192 + 288, 416 + 192])
    );
    assert_eq!(
        json!([report["peak_live_bytes"], fused["peak_live_bytes"]]),
        json!([320 + 288, 320 + 192])
    );
    assert_eq!(report["roofline_estimate"]["compute_bound_seconds"], 4.0);
    assert!(
        (fused["roofline_estimate"]["memory_bound_seconds"]
            .as_f64()
            .unwrap()
            - 192.0 / 208.0)
            .abs()
            < 1e-9
    );
    assert_fails(
        &fxi(&["cost", CLEAN, "--device", "h10"]),
        2,
        "did you mean `h100`?",
    );
}

#[test]
fn a_named_device_has_its_own_rates_for_convolutions_of_f32_and_for_bytes() {
    let rate = |call: &str| {
        let report = cost_of(&graph_of_call(call), "--device a100");
        (report["flops"].as_f64().unwrap()
            / report["roofline_estimate"]["seconds"].as_f64().unwrap()
            / 1e11)
            .round()
    };
    assert_eq!(
        rate("aten.conv2d.default(<f32[64, 512, 32, 32]>, <f32[512, 512, 3, 3]>)"),
        1560.0
    );
    assert_eq!(
        rate("aten.mm.default(<f32[8192, 8192]>, <f32[8192, 8192]>)"),
        195.0
    );
    assert_eq!(
        rate("aten._int_mm.default(<i8[8192, 8192]>, <i8[8192, 8192]>)"),
        6240.0
    );
}

#[test]
fn a_dynamo_graph_costs_what_it_lowers_to() {
    let body = "w = L_self_modules_fc_parameters_weight_\nh = torch.nn.functional.linear(x, w)\nrow = h[(0, None)]\ncolumn = row.t()\nsquare = column @ row\nreturn (square,)";
    let report = cost_of(
        &graph_text(
            r#"x: "f32[4, 8][8, 1]cpu", L_self_modules_fc_parameters_weight_: "f32[6, 8][8, 1]cpu""#,
            body,
        ),
        "",
    );
    assert_eq!(
        json!([
            report["flops"],
            report["peak_live_bytes"],
            report["uncounted"]
        ]),
        json!([384 + 72, 320 + 96 + 144, []])
    );
    assert_eq!(
        json!([
            report["scopes"][0]["scope"],
            report["derived_scopes"],
            report["nodes"][0]["line"]
        ]),
        json!(["fc", true, 4])
    );
}

#[test]
fn without_a_device_a_batch_norm_is_taken_to_save_its_statistics() {
    let call = "aten._native_batch_norm_legit_no_training.default(<f32[2, 3]>, None, None, <f32[3]>, <f32[3]>, 0.1, 1e-05)";
    let report = cost_of(&graph_of_call(call), "");
    assert_eq!(
        json!([
            report["peak_live_bytes"],
            report["bytes_moved"],
            report["estimate"]
        ]),
        json!([96, 96, true])
    );
}

#[test]
fn a_line_of_the_model_is_an_origin_as_in_a_finding() {
    let body =
        "# File: model.py:9 in forward, code: x @ w\nmm = aten.mm.default(x, w)\nreturn (mm,)";
    let report = cost_of(&graph_text(MATRICES, body), "");
    for node in [&report["peak_at"], &report["nodes"][0], &report["lines"][0]] {
        assert_eq!(node["origin"], json!({"file": "model.py", "line": 9}));
    }
}

#[test]
fn every_total_that_leaves_out_a_call_says_so() {
    let graph = graph_text(
        r#"x: "c64[s0, 8][8, 1]cpu""#,
        "fft = aten._fft_c2c.default(x, [1], 0, True)\nreturn (fft,)",
    );
    let table = run_with(&[("g.py", &graph)], "cost g.py --bind s0=2,4").stdout;
    assert!(
        table.contains("aten._fft_c2c.default (1 call)") && table.contains("s0 = 4  at least 0"),
        "{table}"
    );
    let ranks = dry_run("symbols: {s0: 4}", &graph, "").stdout;
    assert!(
        ranks
            .lines()
            .nth(1)
            .is_some_and(|row| row.contains("at least 0")),
        "{ranks}"
    );
}
