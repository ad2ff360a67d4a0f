//! `fxi ops`

use crate::conformance::all_operators;
use crate::docs::assert_generated;
use crate::scratch::Scratch;
use crate::support::fxi;

fn names(arguments: &[&str]) -> Vec<String> {
    let listed = fxi(&[&["ops", "--format", "json"], arguments].concat()).json();
    listed["ops"]
        .as_array()
        .unwrap()
        .iter()
        .map(|op| op["name"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn an_operator_is_found_by_any_of_its_spellings() {
    for spelling in [
        "relu",
        "aten.relu",
        "aten::relu",
        "torch.ops.aten.relu",
        "aten.re[l]u.*",
    ] {
        assert_eq!(
            names(&[spelling]),
            ["aten.relu.default", "aten.relu.out"],
            "{spelling}"
        );
    }
    assert_eq!(names(&["cond"]), ["higher_order.cond"]);
    assert_eq!(names(&["relu.out"]), ["aten.relu.out"]);
}

#[test]
fn each_entry_says_where_its_rule_comes_from() {
    let entry = |name| fxi(&["ops", name, "--format", "json"]).json()["ops"][0].clone();
    let (written, derived, missing) = (
        entry("aten.mm.default"),
        entry("aten.add_.Tensor"),
        entry("aten._nnz"),
    );
    assert_eq!(written["schema"], "(Tensor self, Tensor mat2) -> Tensor");
    assert_eq!(
        [&written["source"], &derived["source"], &missing["source"]],
        ["written", "in-place", "none"]
    );
    assert_eq!(
        [&written["rule"], &derived["rule"], &missing["rule"]],
        [true, true, false]
    );
    assert_eq!(derived["derived_from"], "aten.add.Tensor");
}

#[test]
fn all_of_core_aten_and_prims_has_a_rule() {
    let listed = all_operators();
    let is_promised = |op: &&serde_json::Value| {
        op["name"].as_str().unwrap().starts_with("prims.")
            || op["tags"].as_array().unwrap().contains(&"core".into())
    };
    let promised: Vec<_> = listed["ops"]
        .as_array()
        .unwrap()
        .iter()
        .filter(is_promised)
        .collect();
    assert!(promised.len() > 300);
    promised
        .iter()
        .for_each(|op| assert_eq!(op["rule"], true, "{op}"));
}

#[test]
fn declared_operators_are_listed_too() {
    let scratch = Scratch::empty();
    scratch.write(
        "fxi.toml",
        "[operators.'mylib.kernel']\nschema = '(Tensor x) -> Tensor'\nresult = 'x'",
    );
    assert_eq!(
        names(&[
            "kernel",
            "--config",
            scratch.path("fxi.toml").to_str().unwrap()
        ]),
        ["mylib.kernel.default"]
    );
}

#[test]
fn a_pattern_that_finds_nothing_is_a_usage_error() {
    for (pattern, complaint) in [
        ("convolutoin", "did you mean `convolution`?"),
        ("aten.[", "unclosed character class"),
    ] {
        let run = fxi(&["ops", pattern]);
        assert_eq!((run.status, &*run.stdout), (2, ""));
        assert!(run.stderr.contains(complaint), "{}", run.stderr);
    }
}

/// The last column is left out, because it depends on whether the evaluator is built.
#[test]
fn the_docs_show_the_table_of_coverage() {
    let printed = fxi(&["ops", "--coverage", "--isolated"]).stdout;
    let rows: Vec<&str> = printed
        .lines()
        .map(|row| row.rsplit_once(' ').unwrap().0.trim_end())
        .collect();
    assert_generated(
        "docs/reference/operators.md",
        "```text\noperators",
        &format!("```text\n{}\n```\n", rows.join("\n")),
    );
}
