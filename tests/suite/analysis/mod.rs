//! Cost, dry runs, calls, ranks and advice.

mod advice;
mod allocator;
mod calls;
mod cost;
mod dry_run;
mod exports;
mod fits;
mod handlers;
mod laws;
mod plan;
mod ranks;
mod released_fields;
mod scopes;
mod sizes;
mod step;
mod time;

use crate::scratch::Scratch;
use crate::support::{Run, fxi};

const MATRICES: &str = r#"x: "f32[4, 8][8, 1]cpu", w: "f32[8, 6][6, 1]cpu""#;

/// A graph from its inputs and lines. `aten.`, `prims.`, `c10d.` and `hop.` stand for the full names.
fn graph_text(inputs: &str, body: &str) -> String {
    let spelt = [
        ("aten.", "aten."),
        ("prims.", "prims."),
        ("c10d.", "_c10d_functional."),
        ("hop.", "higher_order."),
    ];
    let body = spelt.iter().fold(body.to_owned(), |body, (short, full)| {
        body.replace(&format!("= {short}"), &format!("= torch.ops.{full}"))
    });
    let lines: String = body
        .trim()
        .lines()
        .map(|line| format!("        {}\n", line.trim()))
        .collect();
    format!("class GraphModule(torch.nn.Module):\n    def forward(self, {inputs}):\n{lines}")
}

/// A graph to append to another as its subgraph.
fn subgraph(name: &str, inputs: &str, body: &str) -> String {
    graph_text(inputs, body)
        .replace("GraphModule", name)
        .lines()
        .map(|line| format!("    {line}\n"))
        .collect()
}

/// Runs `fxi` with these words. One that is the name of a file among `files` stands for its path.
fn run_with(files: &[(&str, &str)], words: &str) -> Run {
    let scratch = Scratch::empty();
    files
        .iter()
        .for_each(|(name, contents)| scratch.write(name, contents));
    let word = |word: &str| {
        if files.iter().any(|file| file.0 == word) {
            scratch.path(word).display().to_string()
        } else {
            word.into()
        }
    };
    let words: Vec<String> = words.split(' ').map(word).collect();
    let run = fxi(&words.iter().map(String::as_str).collect::<Vec<_>>());
    let relative = |text: String| text.replace(&format!("{}/", scratch.root()), "");
    Run {
        status: run.status,
        stdout: relative(run.stdout),
        stderr: relative(run.stderr),
    }
}

/// What `fxi cost` says of one graph.
#[track_caller]
fn cost_of(graph: &str, flags: &str) -> serde_json::Value {
    let run = run_with(
        &[("g.py", graph)],
        format!("cost g.py --format json {flags}").trim(),
    );
    assert_eq!(run.status, 0, "{}{}", run.stdout, run.stderr);
    run.json()["files"][0]["graphs"][0].take()
}

fn dry_run(plan: &str, graph: &str, flags: &str) -> Run {
    run_with(
        &[("plan.yaml", plan), ("g.py", graph)],
        format!("dry-run plan.yaml g.py {flags}").trim(),
    )
}

/// A plan with these rules after `head`.
fn with_rules(head: &str, rules: &[&str]) -> String {
    format!(
        "{head}\nvalue_dependencies:\n  rules:\n    - {}\n",
        rules.join("\n    - ")
    )
}

#[track_caller]
fn assert_fails(run: &Run, status: i32, message: &str) {
    assert!(
        run.status == status && format!("{}{}", run.stdout, run.stderr).contains(message),
        "{}: {}{}",
        run.status,
        run.stdout,
        run.stderr
    );
}

/// `x` has 5 rows. Its true branch is one product, and its false branch makes a tensor 8 times as large.
fn branching() -> String {
    let operands = r#"a: "f32[5, 5][5, 1]cpu""#;
    graph_text(
        r#"x: "f32[5, 5][5, 1]cpu""#,
        "total = aten.sum.default(x)
         positive = aten.gt.Scalar(total, 0)
         yes = self.yes
         no = self.no
         cond = hop.cond(positive, yes, no, (x,))
         picked: \"f32[u0, 5][5, 1]cpu\" = cond[0]
         neg = aten.neg.default(picked)
         return (neg,)",
    ) + &subgraph("yes", operands, "mm = aten.mm.default(a, a)\nreturn (mm,)")
        + &subgraph(
            "no",
            operands,
            "repeat = aten.repeat.default(a, [8, 1])\nreturn (repeat,)",
        )
}
