//! Regions, their canonical form and hashes, and `fxi extract`.

use std::collections::BTreeSet;

use fxi::{GraphBuilder, NodeId, Region, Unhashed, call};
use proptest::prelude::*;
use proptest::sample::Index;

use crate::support::{BROKEN, CLEAN, corpus_graphs, fxi, fxi_with_input, graph, seeded, source};

/// A graph with these inputs and lines, in which `aten.` stands for `torch.ops.aten.`.
fn text(inputs: &str, lines: &[&str]) -> String {
    format!(
        "def forward(self, {inputs}):\n    {}\n",
        lines.join("\n    ").replace("aten.", "torch.ops.aten.")
    )
}

fn regions(text: &str) -> Vec<Region> {
    let graph = graph(text);
    fxi::partition(&graph, &fxi::infer(&graph))
        .regions()
        .to_vec()
}

fn names(text: &str) -> Vec<String> {
    let graph = graph(text);
    regions(text)
        .iter()
        .map(|region| {
            region
                .nodes()
                .iter()
                .map(|&id| graph[id].name())
                .collect::<Vec<_>>()
                .join(" ")
        })
        .collect()
}

const SQUARE: &str = r#"x: "f32[4, 4][4, 1]cpu""#;

#[test]
fn a_join_that_would_make_a_cycle_is_refused() {
    let lines = [
        "a = aten.relu.default(x)",
        "mm = aten.mm.default(a, a)",
        "b = aten.add.Tensor(mm, a)",
        "c = aten.neg.default(b)",
        "return c",
    ];
    assert_eq!(names(&text(SQUARE, &lines)), ["a", "b c"]);
}

#[test]
fn sharing_an_input_does_not_join_and_views_alone_are_no_region() {
    let lines = [
        "a = aten.relu.default(x)",
        "b = aten.neg.default(x)",
        "t = aten.t.default(x)",
        "return (a, b, t)",
    ];
    assert_eq!(names(&text(SQUARE, &lines)), ["a", "b"]);
}

#[test]
fn results_stay_with_their_call_and_a_long_cat_is_not_fused() {
    let lines = [
        "sort = aten.sort.default(x)",
        "values = sort[0]",
        "short = aten.cat.default([values, x, x, x, x, x, x, x])",
        "long = aten.cat.default([short, x, x, x, x, x, x, x, x])",
        "fft = aten.linalg_qr.default(long)",
        "q = fft[0]",
        "neg = aten.neg.default(q)",
        "return neg",
    ];
    assert_eq!(names(&text(SQUARE, &lines)), ["sort values short", "neg"]);
}

#[test]
fn the_canonical_form_is_what_tracing_again_would_give() {
    let lines = [
        "t = aten.t.default(x)",
        "flat = aten.reshape.default(t, [2, 8])",
        "same = aten.reshape.default(flat, [1, -1])",
        "top = aten.max.dim(self = same, keepdim = False, dim = 1)",
        "where = top[1]",
        "add = aten.add.Tensor(count, where, alpha = 1)",
        "copy_ = aten.copy_.default(count, add)",
        "neg = aten.neg.default(count)",
        "mul = aten.mul.Tensor(neg, add)",
        "return mul",
    ];
    let region = &regions(&text(
        &format!(r#"{SQUARE}, count: "i64[1][1]cpu""#),
        &lines,
    ))[0];
    insta::assert_snapshot!(region.canonical_form());
}

#[test]
fn the_strict_hash_sees_what_the_pattern_hash_hides_and_nothing_else() {
    let hashes = |line: &str| {
        let region = &regions(&text(
            SQUARE,
            &[
                "y = aten.neg.default(x)",
                &format!("z = aten.{line}"),
                "return z",
            ],
        ))[0];
        (
            (
                region.pattern_hash().unwrap().to_owned(),
                region.shape_hash().unwrap().to_owned(),
            ),
            region.strict_hash().to_owned(),
        )
    };
    for (a, b) in [
        ("add.Tensor(y, 1e-3)", "add.Tensor(y, 1e-5)"),
        ("add.Tensor(y, x, alpha = 2)", "add.Tensor(y, x, alpha = 3)"),
        ("cat.default([x, y])", "cat.default([y, x])"),
        ("view.default(y, [2, 8])", "view.default(y, [8, 2])"),
    ] {
        assert!(
            hashes(a).0 == hashes(b).0 && hashes(a).1 != hashes(b).1,
            "{a}"
        );
    }
    assert_eq!(
        hashes("view.default(y, [2, -1])"),
        hashes("reshape.default(y, [2, 8])")
    );
}

#[test]
fn symbolic_regions_and_unknown_strides_have_only_a_strict_hash() {
    let region = |ty: &str| {
        regions(&text(
            &format!("x: \"{ty}\""),
            &["y = aten.neg.default(x)", "return y"],
        ))
        .remove(0)
    };
    let (first, renamed, square) = (
        region("f32[s7, s3][s3, 1]cpu"),
        region("f32[s1, s2][s2, 1]cpu"),
        region("f32[s1, s1][s1, 1]cpu"),
    );
    assert_eq!(
        (first.pattern_hash(), first.shape_hash(), first.unhashed()),
        (None, None, Some(Unhashed::Symbolic))
    );
    assert!(
        first.strict_hash() == renamed.strict_hash() && first.strict_hash() != square.strict_hash()
    );
    assert_eq!(region("f32[4, 4]").unhashed(), Some(Unhashed::UnknownTypes));
}

#[test]
fn collisions_show_the_line_that_differs() {
    let file = ["1e-3", "1e-5"]
        .map(|epsilon| {
            text(
                SQUARE,
                &[&format!("y = aten.add.Tensor(x, {epsilon})"), "return y"],
            )
        })
        .concat();
    let run = fxi_with_input(&["partition", "-", "--collisions"], &*file);
    assert!(
        run.stdout.contains("(arg0_1, 0.001)") && run.stdout.contains("(arg0_1, 1e-05)"),
        "{}",
        run.stdout
    );
    let report = fxi_with_input(
        &["partition", "-", "--collisions", "--format", "json"],
        file,
    )
    .json();
    assert_eq!(
        report["collisions"][0]["computations"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
}

#[test]
fn every_region_of_the_corpus_extracts_to_a_file_that_checks_clean() {
    for path in corpus_graphs().iter().map(|path| path.to_str().unwrap()) {
        let report = fxi(&["partition", path, "--format", "json"]).json();
        for (number, region) in (1..).zip(
            report["files"][0]["graphs"][0]["partitions"]
                .as_array()
                .unwrap(),
        ) {
            let repro = fxi(&["extract", path, "--region", &format!("{number}")]).stdout;
            let checked = fxi::check(&source(&repro));
            assert_eq!(
                (checked.diagnostics(), checked.counts().unverified()),
                (&[][..], 0),
                "{repro}"
            );
            assert!(
                regions(&repro)
                    .iter()
                    .any(|again| region["strict_hash"] == again.strict_hash()),
                "{repro}"
            );
        }
    }
}

#[test]
fn a_range_takes_foreign_items_as_inputs_and_keeps_indices_and_aliases_valid() {
    let lines = [
        "split = aten.split.Tensor(x, 2)",
        "top = split[0]",
        "bottom = split[1]",
        "flat = aten.view.default(ids, [-1])",
        "rows = aten.embedding.default(bottom, flat)",
        "mm = aten.mm.default(rows, x)",
        "add = aten.add.Tensor(mm, top)",
        "return add",
    ];
    let repro = fxi_with_input(
        &["extract", "-", "--nodes", "top..mm"],
        text(&format!(r#"{SQUARE}, ids: "i64[1, 2][2, 1]cpu""#), &lines),
    )
    .stdout;
    insta::assert_snapshot!(repro[repro.find("class Repro").unwrap()..]);
}

#[test]
fn extract_refuses_what_it_cannot_make_run() {
    for (arguments, status, message) in [
        (
            &[CLEAN, "--nodes", "rellu.."][..],
            2,
            "did you mean `relu`?",
        ),
        (&[CLEAN, "--nodes", "relu..add"], 2, "comes after"),
        (&[CLEAN, "--region", "4"], 2, "3 regions"),
        (&[CLEAN, "--out", CLEAN], 2, "is an input"),
        (&[BROKEN], 1, "`mm` has an error"),
    ] {
        let run = fxi(&[&["extract"], arguments].concat());
        assert!(
            run.status == status && run.stderr.contains(message),
            "{}",
            run.stderr
        );
    }
}

/// The grouping rule as it is stated, with a search of the whole graph for each join.
fn naive_groups(operands: &[[usize; 2]], fusible: &[bool]) -> BTreeSet<Vec<usize>> {
    let size = operands.len();
    let has_cycle = |group: &[usize]| {
        let mut left: BTreeSet<usize> = group.iter().copied().collect();
        let waits = |g: usize, left: &BTreeSet<usize>| {
            (1..size).any(|n| {
                group[n] == g
                    && operands[n]
                        .iter()
                        .any(|&o| group[o] != g && left.contains(&group[o]))
            })
        };
        while let Some(ready) = left.iter().copied().find(|&g| !waits(g, &left)) {
            left.remove(&ready);
        }
        !left.is_empty()
    };
    let mut group: Vec<usize> = (0..size).collect();
    for node in (1..size).rev().filter(|&node| fusible[node]) {
        let mut offered = BTreeSet::new();
        let users =
            (node + 1..size).filter(|&user| fusible[user] && operands[user].contains(&node));
        for other in users
            .map(|user| group[user])
            .filter(|&other| offered.insert(other))
            .collect::<Vec<_>>()
        {
            let joined: Vec<usize> = group
                .iter()
                .map(|&g| if g == other { group[node] } else { g })
                .collect();
            if !has_cycle(&joined) {
                group = joined;
            }
        }
    }
    (1..size)
        .filter(|&node| fusible[node])
        .map(|node| {
            (1..size)
                .filter(|&other| group[other] == group[node])
                .collect()
        })
        .collect()
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn grouping_agrees_with_the_naive_rule(calls in prop::collection::vec((any::<[Index; 2]>(), prop::bool::weighted(0.7)), 1..24)) {
        let mut g = GraphBuilder::new();
        let mut ids: Vec<NodeId> = vec![g.input("x", "f32[2, 2][2, 1]cpu").unwrap()];
        let (mut operands, mut fusible) = (vec![[0, 0]], vec![false]);
        for (picks, fuses) in calls {
            let [a, b] = picks.map(|pick| pick.index(ids.len()));
            ids.push(if fuses { call!(g, aten.add.Tensor(ids[a], ids[b])) } else { call!(g, aten.mm.default(ids[a], ids[b])) }.unwrap());
            operands.push([a, b]);
            fusible.push(fuses);
        }
        g.output(ids.last().copied()).unwrap();
        let graph = g.finish().unwrap();
        let numbers = |region: &Region| region.nodes().iter().map(|id| ids.iter().position(|own| own == id).unwrap()).collect();
        let found: BTreeSet<Vec<usize>> = fxi::partition(&graph, &fxi::infer(&graph)).regions().iter().map(numbers).collect();
        prop_assert_eq!(found, naive_groups(&operands, &fusible));
    }
}

/// The names of the calls in the repro of a selection.
fn extracted(lines: &[&str], flags: &[&str]) -> Vec<String> {
    let repro = fxi_with_input(&[&["extract", "-"], flags].concat(), text(SQUARE, lines)).stdout;
    let graph = graph(&repro);
    graph
        .nodes()
        .filter(|(_, node)| node.target().is_call())
        .map(|(_, node)| node.name().into())
        .collect()
}

#[test]
fn extract_keeps_a_write_to_unknown_memory_only_between_its_nodes() {
    let parts = Vec::from_iter((0..17).map(|number| format!("p{number}")));
    let mut lines = Vec::from_iter(
        parts
            .iter()
            .map(|name| format!("{name} = aten.sin.default(x)")),
    );
    lines.push(format!(
        "anywhere: 'f32[4, 4][4, 1]cpu' = torch.ops.my.pick.default([{}])",
        parts.join(", ")
    ));
    let rest = [
        "early = aten.zero_.default(anywhere)",
        "a = aten.neg.default(p0)",
        "between = aten.mul_.Tensor(anywhere, 2)",
        "b = aten.cos.default(p0)",
        "late = aten.zero_.default(anywhere)",
        "return (a, b)",
    ];
    let lines = Vec::from_iter(lines.iter().map(String::as_str).chain(rest));
    assert_eq!(extracted(&lines, &["--name", "a"]), ["a"]);
    assert_eq!(
        extracted(&lines, &["--name", "a", "--name", "b"]),
        ["a", "between", "b"]
    );
}

#[test]
fn extract_keeps_the_writes_that_its_nodes_see() {
    let lines = [
        "a = aten.sin.default(x)",
        "v = aten.view.default(a, [-1])",
        "other = aten.neg.default(x)",
        "w = aten.mul_.Tensor(v, 0)",
        "c = aten.cos.default(a)",
        "late = aten.zero_.default(a)",
        "return (c, other)",
    ];
    assert_eq!(
        extracted(&lines, &["--name", "c", "--ancestors", "all"]),
        ["a", "v", "w", "c"]
    );
    assert_eq!(
        extracted(&lines, &["--name", "a", "--name", "w"]),
        ["a", "v", "w"]
    );
    assert_eq!(extracted(&lines, &["--name", "c"]), ["c"]);
    let on_input = [
        "w = aten.zero_.default(x)",
        "c = aten.cos.default(x)",
        "return (c,)",
    ];
    assert_eq!(
        extracted(&on_input, &["--name", "c", "--ancestors", "all"]),
        ["w", "c"]
    );
}

#[test]
fn extract_keeps_the_autocast_that_its_nodes_run_in() {
    let enter = |name| {
        format!(
            "{name} = torch.amp.autocast_mode._enter_autocast('cuda', torch.bfloat16, True, None)"
        )
    };
    let exit = |name| format!("{name}_end = torch.amp.autocast_mode._exit_autocast({name})");
    let lines = [
        &enter("first"),
        "a = x @ x",
        &exit("first"),
        &enter("second"),
        "b = x @ x",
        &exit("second"),
        "c = x @ x",
        "return (a, b, c)",
    ];
    assert_eq!(
        extracted(&lines, &["--nodes", "b"]),
        ["second", "b", "second_end"]
    );
    assert_eq!(extracted(&lines, &["--nodes", "c"]), ["c"]);
}
