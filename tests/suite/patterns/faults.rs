use fxi::{Code, Rules};

use super::{graph_text, rule_text, rules, run};
use crate::support::graph;

#[test]
fn a_fault_in_a_rule_has_a_span_in_its_file() {
    let table = [
        ("a | return a.relu() | return b", Code::UndefinedName, "b"),
        (
            "a, b | return a.relu() | return b",
            Code::UndefinedName,
            "b",
        ),
        ("a | return a", Code::InvalidValue, "a"),
        ("a, c = 2 | return a * c", Code::SyntaxError, "2"),
        ("a | if a.dim(): return a.relu()", Code::SyntaxError, "if"),
        (
            "a | return aten.rleu.default(a)",
            Code::UnknownOperator,
            "torch.ops.aten.rleu.default(a)",
        ),
        (
            "a | return aten.relu.default(a, 7)",
            Code::ArgumentMismatch,
            "7",
        ),
        (
            "a | return a.relu() | return aten.relu.default(a, 7)",
            Code::ArgumentMismatch,
            "7",
        ),
        (
            "a: 'f32[4, 5]', b: 'f32[6, 7]' | return aten.mm.default(a, b)",
            Code::ShapeMismatch,
            "b",
        ),
        (
            "a: 'f32[4, 5]' | return a.relu() | return aten.mm.default(a, a)",
            Code::ShapeMismatch,
            "a",
        ),
        (
            "a: Tnsor | return a.relu()",
            Code::InvalidAnnotation,
            "Tnsor",
        ),
        ("a | a.relu(); return a.neg()", Code::SyntaxError, "."),
    ];
    for (rule, code, place) in table {
        let text = rule_text(rule);
        let fault = Rules::parse(&text).unwrap_err();
        assert_eq!(
            (fault.code(), &text[fault.span().range()]),
            (code, place),
            "{rule}: {fault}"
        );
    }
}

#[test]
fn a_rule_that_blows_up_stops_at_a_limit() {
    let deep = format!("a | return a{}", ".relu()".repeat(200));
    assert_eq!(
        Rules::parse(&rule_text(&deep)).unwrap_err().code(),
        Code::LimitExceeded
    );

    let small = graph(&graph_text("s = x.relu(); return s"));
    let counting = rules("a | assert len(range(10 ** 12)) > 0; return a.relu()");
    assert_eq!(
        counting.find(&small).unwrap_err().code(),
        Code::LimitExceeded
    );
    let endless = format!(
        "def again(n):\n    return again(n)\n{}",
        rule_text("a | assert again(1); return a.relu()")
    );
    assert_eq!(
        Rules::parse(&endless)
            .unwrap()
            .find(&small)
            .unwrap_err()
            .code(),
        Code::LimitExceeded
    );

    // Each of twenty sums has two orders, and the last condition fails for all of them.
    let sums = String::from_iter((0..20).map(|n| format!("s{} = s{n} + t{n}; ", n + 1)));
    let halves = String::from_iter((0..20).map(|n| format!("t{n} = x + y; ")));
    let wide = graph(&graph_text(&format!(
        "s0 = x + y; {halves}{sums}return s20"
    )));
    let names = Vec::from_iter((0..=20).map(|n| format!("a{n}, b{n}"))).join(", ");
    let terms = Vec::from_iter((0..=20).map(|n| format!("(a{n} + b{n})"))).join(" + ");
    let ambiguous = rules(&format!("{names} | assert False; return {terms}"));
    assert_eq!(
        ambiguous.find(&wide).unwrap_err().code(),
        Code::LimitExceeded
    );
}

#[test]
fn a_file_of_rules_is_read_as_people_save_it() {
    let (graph, rule) = (
        graph_text("s = x.relu(); return s"),
        rule_text("a | return a.relu()"),
    );
    let saved = format!(
        "\u{feff}{}",
        rule.replace('\n', "\r\n").replace("    ", "\t")
    );
    assert!(
        run("find GRAPH --pattern RULES", &graph, &saved)
            .stderr
            .contains("Found 1 match ")
    );

    let broken = run(
        "find GRAPH --pattern RULES",
        &graph,
        &rule.replace("a.relu", "b.relu"),
    );
    assert!(
        broken.status == 2 && broken.stderr.contains("RULES:3:16"),
        "{}",
        broken.stderr
    );
    assert!(
        run("find GRAPH --pattern RULES", &graph, "")
            .stderr
            .contains("holds no rule")
    );
}
