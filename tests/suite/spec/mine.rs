//! `fxi spec mine`

use serde_json::{Value, json};

use super::{each, spec};
use crate::scratch::Scratch;
use crate::support::fxi_with_input;

fn mined(inputs: &str, body: &str, flags: &[&str]) -> Value {
    let lines: String = body
        .trim()
        .lines()
        .map(|line| format!("    {}\n", line.trim().replace("aten.", "torch.ops.aten.")))
        .collect();
    let graph = format!("def forward(self, {inputs}):\n{lines}    return ()\n");
    fxi_with_input(
        &[&["spec", "mine", "-", "--format", "json"], flags].concat(),
        graph,
    )
    .json()
}

#[test]
fn calls_are_one_case_only_if_literals_strides_and_aliasing_agree() {
    let report = mined(
        r#"x: "f32[4, 4][4, 1]cuda:0", y: "f32[4, 4][4, 1]cuda:0", s: "f32[][]cpu""#,
        "a = aten.mul.Tensor(x, 0.5)
         b = aten.add.Tensor(x, y)
         c = aten.add.Tensor(y, other = a, alpha = 1)
         d = aten.add.Tensor(x, x)
         t = aten.t.default(x)
         e = aten.add.Tensor(y, t)
         f = aten.add.Tensor(x, t)
         g = aten.add.Tensor(x, s)",
        &["--only", "add", "--only", "mul"],
    );
    assert_eq!(
        each(&report, "call"),
        [
            "aten.add.Tensor(f32[4, 4], f32[4, 4])",
            "aten.mul.Tensor(f32[4, 4], 0.5)",
            "aten.add.Tensor(x0, x0) where x0 = f32[4, 4]",
            "aten.add.Tensor(f32[4, 4], f32[4, 4][1, 4])",
            "aten.add.Tensor(f32[4, 4] at buffer0+0, f32[4, 4][1, 4] at buffer0+0)",
            "aten.add.Tensor(f32[4, 4], f32[]cpu)",
        ]
    );
    assert_eq!(
        (&report["cases"][0]["calls"], &report["cases"][0]["line"]),
        (&json!(2), &json!(3))
    );
}

#[test]
fn the_dearest_come_first_and_the_largest_are_dropped_and_counted() {
    let report = |flags: &[&str]| {
        mined(
            r#"x: "f32[2]cpu", m: "f32[64, 64]cpu", big: "f32[100000]cpu""#,
            "a = aten.relu.default(x)
             b = aten.relu.default(x)
             c = aten.mm.default(m, m)
             d = aten.clone.default(big)",
            flags,
        )
    };
    let first = |order| each(&report(&["--sort", order, "--top", "1"]), "overload");
    assert_eq!(
        ["calls", "flops", "bytes"].map(first).concat(),
        ["aten.relu.default", "aten.mm.default", "aten.clone.default"]
    );
    assert_eq!(
        report(&["--sort", "flops"])["cases"][0]["flops"],
        2 * 64 * 64 * 64
    );
    assert_eq!(report(&["--max-bytes", "800000"])["too_large"]["cases"], 0);
    let limited = report(&["--max-bytes", "799999"]);
    assert_eq!(
        (&limited["too_large"], &limited["covered_calls"]),
        (&json!({"cases": 1, "calls": 1}), &json!(3))
    );
}

#[test]
fn symbols_take_the_hints_of_the_sidecar() {
    let scratch = Scratch::empty();
    scratch.write(
        "g.py",
        "def forward(self, n: \"Sym(s0)\", x: \"f32[2*s0][1]cuda:0\"):\n    v = torch.ops.aten.view.default(x, [n, 2])\n    return v\n",
    );
    scratch.write(
        "g.meta.json",
        r#"{"inputs": [["sym", 7], [[14], "f32"]], "symbols": {"s0": {"hint": 7}}}"#,
    );
    assert_eq!(
        each(
            &spec(&["mine", scratch.root(), "--format", "json"]).json(),
            "call"
        ),
        ["aten.view.default(f32[14], [7, 2])"]
    );
}

#[test]
fn a_mined_backward_call_gets_its_forward_call_and_valid_indices() {
    let report = mined(
        r#"x: "f32[8, 6]cpu", g: "f32[8, 6]cpu", s: "f32[8, 1]cpu", r: "f32[8, 1]cpu", w: "f32[6]cpu", m: "b8[8]cpu", i: "i64[1]cpu""#,
        "a = aten.native_layer_norm_backward.default(g, x, [6], s, r, w, None, [True, True, False])
         b = aten.index.Tensor(x, [m, i])",
        &[],
    );
    let calls = each(&report, "call");
    assert!(
        calls[0].contains("[6], y0[1], y0[2], x1, None")
            && calls[0].ends_with("native_layer_norm.default(x0, [6], x1, None, 1e-05)")
    );
    assert_eq!(
        calls[1],
        "aten.index.Tensor(f32[8, 6], [b8[8], i64[1] ~ index(0, 6)])"
    );
}

#[test]
fn a_call_that_gives_no_case_is_counted_with_its_reason() {
    let report = mined(
        r#"x: "f32[2, 3]cpu", y"#,
        "a = aten.mm.default(x, x)
         b = aten.relu.default(y)
         c = torch.ops.mylib.kernel.default(x)",
        &[],
    );
    let reasons: Vec<&Value> = report["missed"]
        .as_array()
        .unwrap()
        .iter()
        .map(|missed| &missed["reason"])
        .collect();
    assert_eq!(
        reasons,
        [
            "the call has an error",
            "the type of an argument is not known",
            "fxi has no schema for it"
        ]
    );
    assert_eq!(
        (&report["calls"], &report["covered_calls"]),
        (&json!(3), &json!(0))
    );
}

#[test]
fn every_call_of_the_corpus_has_a_case_whatever_the_threads() {
    let report = |jobs| spec(&["mine", "corpus/models", "--format", "json", "--jobs", jobs]).json();
    let one = report("1");
    assert!(one["calls"].as_u64() > Some(700));
    assert_eq!(
        (&one["covered_calls"], &one["missed"]),
        (&one["calls"], &json!([]))
    );
    assert!(
        each(&one, "models")
            .iter()
            .any(|models| models.contains("\"tiny/infer/convnet\",\"tiny/"))
    );
    assert_eq!(one, report("3"));
}

#[test]
fn calls_that_are_of_no_overload_are_counted_and_not_hidden_behind_a_full_share() {
    let graph = r#"def forward(self, n: "Sym(s0)", x: "f32[2, 3][3, 1]cpu"):
    twice = n * 2
    relu = torch.nn.functional.relu(x)
    sort = torch.ops.aten.sort.default(relu)
    first = sort[0]
    total = first + x
    return (total, twice)
"#;
    let run = crate::support::fxi_with_input(&["spec", "mine", "-", "--format", "json"], graph);
    assert_eq!([&run.json()["calls"], &run.json()["other_calls"]], [1, 2]);
    assert!(
        run.stderr.contains("Left out 2 other calls"),
        "{}",
        run.stderr
    );
}
