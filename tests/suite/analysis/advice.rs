//! Advice on valid graphs.

use fxi::Code;

use super::{graph_text, run_with};
use crate::support::source;

/// The lines of the findings, from their codes on.
fn advice_on(text: &str) -> Vec<String> {
    let run = run_with(
        &[("g.py", text), ("fxi.toml", "advice = true")],
        "check g.py --format short",
    );
    assert_eq!(run.status, 0, "{}", run.stdout);
    run.stdout
        .lines()
        .map(|line| line.split_once("warning").unwrap().1.into())
        .collect()
}

#[test]
fn the_example_of_each_code_gives_that_advice_alone_and_only_when_asked() {
    for code in Code::ALL.iter().filter(|code| code.is_advice()) {
        let explanation = code.explanation();
        let example = explanation
            .split("```")
            .nth(1)
            .unwrap()
            .strip_prefix("python\n")
            .unwrap();
        assert!(
            matches!(&advice_on(example)[..], [only] if only.starts_with(&format!("[{code}]"))),
            "{code}"
        );
        assert_eq!(fxi::check(&source(example)).diagnostics(), []);
        assert!(
            run_with(&[("g.py", example)], &format!("check g.py --select {code}"))
                .stdout
                .contains(code.name())
        );
    }
}

#[test]
fn what_has_a_purpose_gets_no_advice() {
    for (inputs, body) in [
        (
            r#"x: "f64[64, 64]""#,
            "neg = aten.neg.default(x)\nreturn (neg,)",
        ),
        (
            r#"x: "f32[64, 64]", y: "bf16[16, 16]""#,
            "a = aten.mm.default(x, x)\nb = aten.mm.default(y, y)\nreturn (a, b)",
        ),
        (
            r#"x: "f32[64, 64]""#,
            "a = prims.convert_element_type.default(x, torch.bfloat16)\nb = prims.convert_element_type.default(a, torch.float32)\nreturn (b,)",
        ),
        (
            r#"x: "f32[64, 64]", m: "f32[64]""#,
            "a = aten.native_batch_norm.default(x, None, None, m, m, True, 0.1, 1e-05)\nreturn (m,)",
        ),
        (
            r#"x: "i64[]cpu""#,
            "n = aten._local_scalar_dense.default(x)\nreturn (n,)",
        ),
        (
            r#"x: "f32[64, 64][1, 64]cpu""#,
            "a = aten.contiguous.default(x)\nb = aten.view.default(a, [-1])\nreturn (b,)",
        ),
        (
            r#"x: "f32[64, 64][1, 64]cpu""#,
            "a = aten.contiguous.default(x)\nb = aten.relu_.default(a)\nreturn (x,)",
        ),
        (
            r#"x: "f32[64, 64]""#,
            "a = aten.neg.default(x)\nb = aten.copy_.default(x, a)\nc = c10d.all_reduce.default(x, 'sum', '0')\nreturn ()",
        ),
        (
            r#"x: "f32[4]", y: "f32[4]""#,
            "tiny = aten.neg.default(x)\nreturn (x,)",
        ),
    ] {
        assert_eq!(advice_on(&graph_text(inputs, body)), [""; 0], "{body}");
    }
}

#[test]
fn a_chain_is_one_finding_and_so_is_a_line_that_runs_twice() {
    let body = "# File: m.py:3 in f, code: a\na = aten.neg.default(x)\nb = aten.neg.default(a)\nc = aten.neg.default(x)\nreturn (x,)";
    let expected = "[dead-node]: `b` is computed, but never read (6.00 KiB at stake, with 1 other like it) (from m.py:3)";
    assert_eq!(
        advice_on(&graph_text(r#"x: "f32[256][1]cpu""#, body)),
        [expected]
    );
}

#[test]
fn findings_are_ranked_by_their_stakes() {
    let found = advice_on(&graph_text(
        r#"x: "f32[256]", unread: "f32[512]""#,
        "a = aten.repeat.default(x, [4])\nreturn (x,)",
    ));
    let ranks = [
        "[dead-node]: #1 of 2: `a`",
        "[unused-input]: #2 of 2: the input `unread`",
    ];
    assert!(
        ranks
            .iter()
            .all(|rank| found.iter().any(|line| line.starts_with(rank))),
        "{found:?}"
    );
}
