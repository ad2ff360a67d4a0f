//! Rules: what their patterns match, what is said of a miss or a fault, and what a rewrite makes.

mod faults;
mod matching;
mod misses;
#[cfg(feature = "eval")]
mod rewriting;

use fxi::Rules;

use crate::scratch::Scratch;
use crate::support::{Run, fxi};

/// Lines are parted by `; `, and the ATen calls need no `torch.ops.`.
fn function(header: &str, body: &str, margin: &str) -> String {
    let lines = body.split("; ").map(|line| format!("{margin}    {line}\n"));
    let text = format!("{margin}def {header}:\n{}", String::from_iter(lines));
    text.replace("aten.", "torch.ops.aten.")
        .replace("prims.", "torch.ops.prims.")
}

fn graph_text(body: &str) -> String {
    function(
        "forward(self, x: 'f32[4, 6]cpu', y: 'f32[4, 6]cpu', w: 'f32[6, 6]cpu')",
        body,
        "",
    )
}

/// From `PARAMETERS | PATTERN`, or `PARAMETERS | PATTERN | REPLACEMENT`.
fn rule_text(rule: &str) -> String {
    let mut parts = rule.split(" | ");
    let parameters = parts.next().unwrap();
    let methods = ["pattern", "replacement"].into_iter().zip(parts);
    let methods =
        methods.map(|(name, body)| function(&format!("{name}({parameters})"), body, "    "));
    format!("class R:\n{}", String::from_iter(methods))
}

fn rules(rule: &str) -> Rules {
    Rules::parse(&rule_text(rule)).unwrap_or_else(|fault| panic!("{rule}: {fault}"))
}

/// `GRAPH` and `RULES` among the words stand for files with these texts.
fn run(words: &str, graph: &str, rules: &str) -> Run {
    let scratch = Scratch::empty();
    scratch.write("GRAPH", graph);
    scratch.write("RULES", rules);
    let path = |word: &str| match word {
        "GRAPH" | "RULES" => scratch.path(word).to_str().unwrap().to_owned(),
        _ => word.into(),
    };
    let words = Vec::from_iter(words.split(' ').map(path));
    fxi(&Vec::from_iter(words.iter().map(String::as_str)))
}
