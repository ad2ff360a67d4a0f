//! `fxi run --find-nan`: which NaNs and infinities count, and where they are said to begin.

use super::{MODELS, text};
use crate::support::{Run, files_below, fxi, fxi_with_input};

const MASKED: [&str; 2] = [
    "mask = aten.full.default([4], -inf)",
    "sum = aten.add.Tensor(x, mask)",
];
const LOG_OF_ZERO: [&str; 3] = [
    "i = aten.arange.default(4)",
    "first = aten.lt.Scalar(i, 1)",
    "log = aten.log.default(i)",
];

fn find(start: &[&str], rest: &[&str], format: &str) -> Run {
    fxi_with_input(
        &["run", "-", "--find-nan", "--format", format],
        text("x: 'f32[4]'", &[start, rest].concat()),
    )
}

/// The message and the help of the alarm.
#[track_caller]
fn alarm(start: &[&str], rest: &[&str]) -> String {
    let run = find(start, rest, "json");
    assert_eq!(run.status, 1, "{}", run.stdout);
    let finding = &run.json()["diagnostics"][0];
    format!(
        "{}; {}",
        finding["message"].as_str().unwrap(),
        finding["help"].as_str().unwrap()
    )
}

#[track_caller]
fn summary(start: &[&str], rest: &[&str]) -> String {
    let run = find(start, rest, "text");
    assert_eq!(run.status, 0, "{}", run.stderr);
    run.stderr.split_once(". ").unwrap().1.trim().into()
}

#[test]
fn what_reaches_no_result_is_no_alarm() {
    assert_eq!(
        summary(&MASKED, &["out = aten.exp.default(sum)", "return out"]),
        "Every result is finite."
    );
    assert_eq!(
        summary(
            &LOG_OF_ZERO,
            &["out = aten.where.self(first, x, log)", "return out"]
        ),
        "Every result is finite. `log` makes a NaN or an infinity that no result holds."
    );
}

#[test]
fn a_returned_mask_passes_and_is_named() {
    assert_eq!(
        summary(
            &MASKED,
            &["row = aten.view.default(sum, [1, 4])", "return (x, row)"]
        ),
        "`output_1` is not finite: it holds the infinity that `mask` has as a constant."
    );
}

#[test]
fn a_mask_is_not_blamed_for_what_is_made_of_it() {
    for (last, expected) in [
        (
            "out = aten.sub.Tensor(sum, mask)",
            "`out` makes 4 NaNs among 4 elements; this reaches `output_0`",
        ),
        (
            "out = aten.div.Tensor(x, 0)",
            "`out` makes 4 infinite values among 4 elements; this reaches `output_0`",
        ),
        (
            "out = aten.sum.default(sum)",
            "`out` makes 1 infinite value among 1 element; this reaches `output_0`",
        ),
        (
            "out = aten.neg.default(sum)",
            "`out` makes 4 infinite values among 4 elements; this reaches `output_0`",
        ),
    ] {
        assert_eq!(alarm(&MASKED, &[last, "return out"]), expected);
    }
}

#[test]
fn an_overflow_beside_a_mask_is_found() {
    let lines = [
        "big = aten.full.default([4], -1e30)",
        "w = aten.where.self(first, mask, big)",
        "out = aten.mul.Tensor(w, 1e30)",
        "return out",
    ];
    assert!(
        alarm(&[&MASKED[..], &LOG_OF_ZERO].concat(), &lines)
            .starts_with("`out` makes 3 infinite values")
    );
}

#[test]
fn the_trail_leads_past_what_was_discarded_to_the_first_infinity() {
    let lines = [
        "kept = aten.where.self(first, x, log)",
        "huge = aten.add.Tensor(kept, 1000)",
        "exp = aten.exp.default(huge)",
        "ratio = aten.div.Tensor(exp, exp)",
        "total = aten.sum.default(ratio)",
        "return total",
    ];
    assert_eq!(
        alarm(&LOG_OF_ZERO, &lines),
        "`exp` makes 4 infinite values among 4 elements; this turns into NaN at `ratio` and reaches `output_0`"
    );
}

#[test]
fn the_trail_goes_through_writes_numbers_and_subgraphs() {
    let found = "`log` makes 1 infinite value among 4 elements; this reaches";
    let written = [
        "head = aten.slice.Tensor(x, 0, 0, 2)",
        "part = aten.slice.Tensor(log, 0, 0, 2)",
        "add = aten.add_.Tensor(head, part)",
        "return ()",
    ];
    assert_eq!(alarm(&LOG_OF_ZERO, &written), format!("{found} `x`"));
    let number = [
        "least = aten.min.default(log)",
        "item = aten._local_scalar_dense.default(least)",
        "return (item,)",
    ];
    assert_eq!(alarm(&LOG_OF_ZERO, &number), format!("{found} `output_0`"));
    let nested = r#"
class GraphModule(torch.nn.Module):
    def forward(self, x: "f32[2, 4]"):
        body = self.body
        rows = torch.ops.higher_order.map_impl(body, [x], [])
        out = rows[0]
        return (out,)

    class body(torch.nn.Module):
        def forward(self, row: "f32[4]"):
            inner = torch.ops.aten.div.Tensor(row, 0)
            return [inner]
"#;
    let run = fxi_with_input(&["run", "-", "--find-nan", "--format", "json"], nested);
    assert_eq!(run.json()["diagnostics"][0]["node"], "inner");
}

#[test]
fn no_model_of_the_corpus_raises_an_alarm_or_grows_large() {
    let graphs = files_below(MODELS.as_ref())
        .into_iter()
        .filter(|path| path.ends_with("full_graph_000.py"));
    for path in graphs {
        let run = fxi(&[
            "run",
            path.to_str().unwrap(),
            "--find-nan",
            "--format",
            "json",
        ]);
        assert_eq!(run.status, 0, "{path:?}: {}", run.stdout);
        assert!(
            run.json()["results"][0]["max"].as_f64().unwrap().abs() < 100.0,
            "{path:?}"
        );
    }
}
