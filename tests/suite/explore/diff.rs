//! `fxi diff`

use proptest::prelude::*;
use serde_json::{Value, json};

use super::forward;
use crate::scratch::Scratch;
use crate::support::{BROKEN, CLEAN, Run, fxi, fxi_with_input, read, seeded};

const XY: &str = "x: \"f32[4, 4][4, 1]cpu\", y: \"f32[4, 4][4, 1]cpu\"";

fn run(old: &str, new: &str, flags: &[&str]) -> Run {
    let scratch = Scratch::empty();
    scratch.write("old.py", old);
    let mut run = fxi_with_input(
        &[
            &["diff", scratch.path("old.py").to_str().unwrap(), "-"],
            flags,
        ]
        .concat(),
        new,
    );
    run.stdout = run.stdout.replace(scratch.root(), ".");
    run
}

/// Each change in a few words: `+relu`, `-neg`, `mm dtype: f32 → f16 (3)`, the last with its consequences.
#[track_caller]
fn changes(old: &str, new: &str) -> Vec<String> {
    let run = run(old, new, &["--format", "json"]);
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let describe = |change: &Value| match &*text(&change["kind"]) {
        "added" => format!("+{}", text(&change["new"]["node"])),
        "removed" => format!("-{}", text(&change["old"]["node"])),
        _ => {
            let details = change["details"].as_array().unwrap().iter();
            let details: String = details
                .map(|d| {
                    format!(
                        " {}: {} → {}",
                        text(&d["what"]),
                        text(&d["old"]),
                        text(&d["new"])
                    )
                })
                .collect();
            let later = change["consequences"].as_array().unwrap().len();
            format!(
                "{}{details}{}",
                text(&change["new"]["node"]),
                if later > 0 {
                    format!(" ({later})")
                } else {
                    String::new()
                }
            )
        }
    };
    let changes: Vec<String> = run.json()["files"][0]["graphs"][0]["changes"]
        .as_array()
        .unwrap()
        .iter()
        .map(describe)
        .collect();
    assert_eq!(
        (run.status, &run.json()["same"]),
        (i32::from(!changes.is_empty()), &json!(changes.is_empty()))
    );
    changes
}

/// The lines are separated by `; `.
#[track_caller]
fn between(old: &str, new: &str) -> Vec<String> {
    let [old, new] = [old, new].map(|lines| forward(XY, &Vec::from_iter(lines.split("; "))));
    changes(&old, &new)
}

#[test]
fn spelling_makes_no_difference() {
    let old = forward(
        "n: \"Sym(s0)\", x: \"f32[s0, s1][s1, 1]cpu\"",
        &[
            "# File: a.py:1 in forward, code: x.sum(0)",
            "c: \"f32[]\" = self._tensor_constant0",
            "a = aten.sum.dim_IntList(x, [0])",
            "b = aten.cat.default([x, x], 0);  x = None",
            "return (a, b, c)",
        ],
    );
    let new = forward(
        "m: \"Sym(s77)\", L_x_: \"f32[s77, s0]\"",
        &[
            "l_x_ = L_x_",
            "a: \"f32[2*s77, s0]\" = aten.cat.default((l_x_, l_x_))",
            "b = aten.sum.dim_IntList(l_x_, keepdim = False, dim = [0])",
            "k = self._tensor_constant3",
            "return [b, a, k]",
        ],
    );
    let run = run(&old, &new, &[]);
    assert_eq!((run.status, &*run.stdout), (0, ""));
    assert!(run.stderr.starts_with("The graphs are the same."));
    assert_eq!(
        changes(&old, &old.replace("s1", "s0")),
        ["x shape: [s0, s1] → [s0, s0] (2)"]
    );
}

#[test]
fn each_kind_of_change_is_told_in_few_words() {
    let old =
        "a = aten.relu.default(x); b = aten.sub.Tensor(a, y); c = aten.neg.default(b); return (c,)";
    for (from, to, expected) in [
        (
            "relu",
            "tanh",
            &["a operator: aten.relu.default → aten.tanh.default"][..],
        ),
        ("(a, y)", "(y, a)", &["b self: a → y other: y → a"]),
        ("(a, y)", "(a, y, alpha = 2)", &["b alpha: 1 → 2"]),
        (
            "c = aten.neg.default(b)",
            "n = aten.abs.default(b); c = aten.neg.default(n)",
            &["+n", "c self: b → n"],
        ),
        (
            "a = aten.relu.default(x); b = aten.sub.Tensor(a",
            "b = aten.sub.Tensor(x",
            &["-a", "b self: a → x"],
        ),
        ("(c,)", "(a, c)", &["output results: (c,) → (a, c)"]),
    ] {
        assert_eq!(between(old, &old.replace(from, to)), expected);
    }
    let annotated = |dtype: &str| old.replace("c =", &format!("c: \"{dtype}[4, 4]\" ="));
    assert_eq!(
        between(&annotated("f32"), &annotated("f16")),
        ["c annotated dtype: f32 → f16"]
    );
}

#[test]
fn inputs_are_known_by_their_places() {
    let graph = |names: &[&str], operands: &str| {
        let parameters =
            Vec::from_iter(names.iter().map(|name| format!("{name}: \"f32[4]\""))).join(", ");
        forward(
            &parameters,
            &[&format!("s = aten.sub.Tensor({operands})"), "return (s,)"],
        )
    };
    assert_eq!(
        changes(&graph(&["x", "y"], "x, y"), &graph(&["y", "x"], "y, x")),
        [] as [&str; 0]
    );
    assert_eq!(
        changes(&graph(&["x", "y"], "x, y"), &graph(&["y", "x"], "x, y")),
        ["y place among the inputs: 2 → 1"]
    );
    assert_eq!(
        changes(
            &graph(&["a0", "a1"], "a0, a1"),
            &graph(&["a0", "a1", "a2"], "a1, a2")
        ),
        ["+a0"]
    );
}

#[test]
fn order_matters_only_where_one_node_changes_what_another_reads() {
    let swapped = |first: &str, second: &str| {
        between(
            &format!("a = aten.{first}; b = aten.{second}; return (a, b)"),
            &format!("b = aten.{second}; a = aten.{first}; return (a, b)"),
        )
    };
    assert_eq!(
        swapped("relu_.default(x)", "neg.default(x)"),
        ["b order: after a → before a"]
    );
    assert_eq!(
        swapped("neg.default(x)", "relu_.default(x)"),
        ["a order: before b → after b"]
    );
    assert_eq!(
        swapped("rand_like.default(x)", "randn_like.default(y)"),
        ["b order: after a → before a"]
    );
    for (first, second) in [
        ("relu_.default(x)", "neg.default(y)"),
        ("relu_.default(x)", "t.default(x)"),
    ] {
        assert_eq!(swapped(first, second), [] as [&str; 0]);
    }
}

#[test]
fn a_changed_type_is_told_once_with_the_count_of_its_consequences() {
    let graph = |batch: usize| {
        forward(
            &format!("x: \"f32[{batch}, 6]\", w: \"f32[6, 4]\""),
            &[
                "mm = aten.mm.default(x, w)",
                &format!("view = aten.view.default(mm, [{batch}, 2, 2])"),
                "total = aten.sum.default(view)",
                "neg = aten.neg.default(total)",
                "return (neg,)",
            ],
        )
    };
    assert_eq!(
        changes(&graph(8), &graph(16)),
        ["x shape: [8, 6] → [16, 6] (2)"]
    );
    let totals =
        run(&graph(8), &graph(16), &["--format", "json"]).json()["files"][0]["graphs"][0].take();
    assert_eq!(
        [&totals["old"]["flops"], &totals["new"]["flops"]],
        [384, 768]
    );
    insta::assert_snapshot!(run(&graph(8), &graph(16).replace("neg.", "abs."), &["--all"]).stdout);
}

#[test]
fn subgraphs_are_compared_whatever_they_are_called() {
    let graph = |name: &str, operator: &str| {
        let inner = forward(
            "v: \"f32[4, 4]\"",
            &[&format!("r = aten.{operator}.default(v)"), "return (r,)"],
        );
        forward(XY, &[&format!("body = self.{name}"), "return (body,)"])
            + &inner
                .replace("GraphModule", name)
                .lines()
                .map(|line| format!("    {line}\n"))
                .collect::<String>()
    };
    assert_eq!(
        changes(&graph("a", "relu"), &graph("b", "relu")),
        [] as [&str; 0]
    );
    assert!(
        run(&graph("a", "relu"), &graph("b", "neg"), &[])
            .stdout
            .contains("in b:\n~ 7 7  r: f32[4, 4] = aten.neg.default(v)")
    );
}

#[test]
fn an_extra_layer_of_a_deep_model_is_all_that_is_added() {
    let model = |layers: usize| {
        let weights: String = (0..layers)
            .map(|n| format!(", w{n}: \"f32[4, 4]\""))
            .collect();
        let layer = |n| {
            format!(
                "m = aten.mm.default(h, w{n})\n        r = torch.ops.aten.relu.default(m)\n        h = torch.ops.aten.add.Tensor(h, r)"
            )
        };
        let lines = Vec::from_iter((0..layers).map(layer).chain(["return (h,)".into()]));
        forward(
            &format!("h: \"f32[4, 4]\"{weights}"),
            &Vec::from_iter(lines.iter().map(String::as_str)),
        )
    };
    assert_eq!(
        changes(&model(300), &model(301)),
        [
            "+w300",
            "+m",
            "+r",
            "+h",
            "output results: (h,) → (h,), another node"
        ]
    );
    let text = run(&model(300), &model(300).replace("relu", "tanh"), &[]).stdout;
    assert!(
        text.contains("and the same in 299 more nodes") && text.lines().count() < 12,
        "{text}"
    );
}

#[test]
fn folders_are_compared_file_by_file() {
    let scratch = Scratch::empty();
    let files = [
        ("a/same.py", CLEAN),
        ("b/same.py", CLEAN),
        ("a/gone.py", BROKEN),
        ("a/sub/g.py", CLEAN),
        ("a/notes.md", "LICENSE"),
    ];
    files
        .iter()
        .for_each(|(name, from)| scratch.write(name, read(from)));
    scratch.write(
        "b/sub/g.py",
        read(CLEAN).replacen("aten.relu.", "aten.tanh.", 1),
    );
    let [a, b, same] =
        ["a", "b", "a/same.py"].map(|name| scratch.path(name).to_str().unwrap().to_owned());
    let run = fxi(&["diff", &a, &b]);
    assert!(
        run.stdout.starts_with(&format!(
            "Removed: {a}/gone.py, 5 nodes\n\n--- {a}/sub/g.py\n"
        )),
        "{}",
        run.stdout
    );
    assert!(
        run.status == 1
            && run
                .stderr
                .ends_with("2 of 3 graphs differ: 0 nodes added, 5 removed, 1 changed.\n"),
        "{}",
        run.stderr
    );
    assert_eq!(fxi(&["diff", &same, &b]).status, 0);
    for (old, new) in [
        (CLEAN, "missing.py"),
        ("LICENSE", CLEAN),
        ("-", "-"),
        ("grammar", "grammar"),
    ] {
        let run = fxi(&["diff", old, new, "--format", "json"]);
        assert_eq!((run.status, &run.json()["schema"]), (2, &json!(1)), "{old}");
    }
}

/// Each node's operator and operands. The first two are the inputs, and few operators make many nodes alike.
fn programs() -> impl Strategy<Value = Vec<(usize, [usize; 2])>> {
    let place = || any::<prop::sample::Index>();
    prop::collection::vec((0..3_usize, place(), place()), 2..30).prop_map(|nodes| {
        (2..)
            .zip(nodes)
            .map(|(index, (operator, a, b))| (operator, [a.index(index), b.index(index)]))
            .collect()
    })
}

/// The nodes run in the order of their `priorities` where they can, and the last is returned.
fn print(program: &[(usize, [usize; 2])], priorities: &[u8]) -> String {
    let (mut names, mut lines) = (vec![Some("x".to_owned()), Some("y".into())], Vec::new());
    names.resize(program.len() + 2, None);
    let is_ready = |names: &[Option<String>], n: usize| {
        names[n + 2].is_none() && program[n].1.iter().all(|&a| names[a].is_some())
    };
    while let Some(next) = (0..program.len())
        .filter(|&n| is_ready(&names, n))
        .min_by_key(|&n| priorities.get(n))
    {
        let [a, b] = program[next]
            .1
            .map(|operand| names[operand].clone().unwrap());
        let call = [
            format!("neg.default({a})"),
            format!("add.Tensor({a}, {b})"),
            "ones.default([4, 4])".into(),
            format!("exp.default({a})"),
        ];
        lines.push(format!("v{} = aten.{}", lines.len(), call[program[next].0]));
        names[next + 2] = Some(format!("v{}", lines.len() - 1));
    }
    lines.push(format!(
        "return ({},)",
        names.last().unwrap().as_ref().unwrap()
    ));
    forward(XY, &Vec::from_iter(lines.iter().map(String::as_str)))
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn reordering_and_renaming_is_no_change_and_another_operator_is_one(
        program in programs(), priorities in prop::collection::vec(any::<u8>(), 30), victim in any::<prop::sample::Index>(),
    ) {
        let old = print(&program, &[]);
        prop_assert_eq!(changes(&old, &print(&program, &priorities)), [] as [&str; 0]);
        let mut changed = program.clone();
        changed[victim.index(program.len())].0 = 3;
        prop_assert!(!changes(&old, &print(&changed, &priorities)).is_empty());
    }
}

#[test]
fn calls_whose_effects_meet_keep_their_order() {
    let triton = "torch.ops.higher_order.triton_kernel_wrapper_mutation(kernel_idx = 0, kwargs = {'out': x})";
    for (setup, first, second) in [
        ("", "torch.rand_like(x)", "torch.randn_like(y)"),
        (
            "",
            "torch.nn.functional.dropout(x, 0.5, True)",
            "aten.rand_like.default(y)",
        ),
        ("", "torch.nn.functional.relu(x, True)", "x.sin()"),
        ("", "torch.add(y, 1, out = x)", "x.sin()"),
        ("v = x.view(-1); ", "v.zero_()", "x.sin()"),
        (
            "v = x.reshape(2, 8); s = v.split(1); p = s[0]; ",
            "p.zero_()",
            "x.sin()",
        ),
        (
            "v = torch.ops.mylib.pick.default(x); ",
            "aten.zero_.default(v)",
            "x.sin()",
        ),
        ("v = self.buffer; w = self.buffer; ", "v.add_(1)", "w.sin()"),
        ("", triton, "x.sin()"),
        ("", "torch.ops.mylib.anything.default(x)", "x.sin()"),
        (
            "",
            "torch.ops.mylib.anything.default(x)",
            "torch.rand_like(y)",
        ),
        ("", "self.layer(x)", "x.sin()"),
        ("", "torch._C._set_grad_enabled(False)", "x.sin()"),
        (
            "",
            "torch.amp.autocast_mode._enter_autocast('cpu', torch.bfloat16, True, None)",
            "x @ y",
        ),
        (
            "m = x[0]; ",
            "aten.native_batch_norm.default(y, None, None, m, m, True, 0.1, 1e-05)",
            "x.sin()",
        ),
        (
            "m = x[0]; ",
            "torch.nn.functional.batch_norm(y, m, m, None, None, True)",
            "x.sin()",
        ),
        (
            "g = self.group; ",
            "torch.ops.c10d.allreduce_.default([x], g, g, None, False)",
            "x.sin()",
        ),
        ("", "aten._print.default('a')", "aten._print.default('b')"),
    ] {
        let [old, new] = [
            format!("a = {first}; b = {second}"),
            format!("b = {second}; a = {first}"),
        ];
        let found = between(
            &format!("{setup}{old}; return (a, b)"),
            &format!("{setup}{new}; return (a, b)"),
        );
        assert!(
            matches!(&found[..], [only] if only.contains("order")),
            "{first}, {second}: {found:?}"
        );
    }
}

#[test]
fn calls_whose_effects_do_not_meet_may_change_places() {
    for (first, second) in [
        ("torch.nn.functional.relu(x, True)", "y.sin()"),
        ("torch.nn.functional.relu(x, False)", "x.sin()"),
        (
            "torch.nn.functional.dropout(x, 0.5, False)",
            "torch.rand_like(y)",
        ),
        ("torch.ops.mylib.anything.default(x)", "y.sin()"),
        ("x.zero_()", "x.t()"),
    ] {
        let [old, new] = [
            format!("a = {first}; b = {second}"),
            format!("b = {second}; a = {first}"),
        ];
        assert_eq!(
            between(
                &format!("{old}; return (a, b)"),
                &format!("{new}; return (a, b)")
            ),
            [""; 0],
            "{first}"
        );
    }
}

#[test]
fn a_declared_operator_has_the_effects_of_its_schema() {
    let scratch = Scratch::empty();
    scratch.write(
        "fxi.toml",
        "[operators.\"mylib.fill\"]\nschema = \"(Tensor(a!) out, Tensor x) -> ()\"",
    );
    let config = scratch.path("fxi.toml");
    for (read, status) in [("b = x.sin()", 1), ("b = y.sin()", 0)] {
        let write = "a = torch.ops.mylib.fill.default(x, y)";
        let [old, new] =
            [[write, read], [read, write]].map(|[a, b]| forward(XY, &[a, b, "return (b,)"]));
        assert_eq!(
            run(&old, &new, &["--config", config.to_str().unwrap()]).status,
            status,
            "{read}"
        );
    }
}

#[test]
fn graphs_with_missing_lines_are_never_the_same() {
    for lines in [&["a = x.sin()", "...", "return (z,)"][..], &["a = x.sin()"]] {
        let cut = forward(XY, lines);
        let run = run(&cut, &cut, &["--format", "json"]);
        assert_eq!(
            (
                run.status,
                &run.json()["same"],
                &run.json()["files"][0]["same"]
            ),
            (2, &json!(false), &json!(false))
        );
    }
    let constant = forward(XY, &["c = self._tensor_constant0", "return (c,)"]);
    let run = run(&constant, &constant, &[]);
    assert!(
        run.status == 0
            && run
                .stderr
                .contains("Not compared: the contents of 1 attribute"),
        "{}",
        run.stderr
    );
}
