//! The four handlers.

use serde_json::{Value, json};

use super::{assert_fails, branching, dry_run, graph_text, with_rules};

#[track_caller]
fn ranks(plan: &str, graph: &str) -> Vec<Value> {
    let run = dry_run(plan, graph, "--format json");
    assert_eq!(run.status, 0, "{}{}", run.stdout, run.stderr);
    run.json()["ranks"].as_array().unwrap().clone()
}

/// Lines that read the items `u0`, `u1` and so on into `n0`, `n1` and so on.
fn items(count: usize) -> String {
    (0..count)
        .map(|n| format!("n{n}: \"Sym(u{n})\" = aten._local_scalar_dense.default(c)\n"))
        .collect()
}

const INPUTS: &str = r#"x: "f32[10, 8][8, 1]cpu", c: "i64[][]cpu""#;

fn dispatching() -> String {
    let rest = "there = c10d.all_to_all_single.default(x, [n2, n3], [n0, n1], '0')\nparts = aten.split_with_sizes.default(there, [n4, n5])
        first = parts[0]\nback = c10d.all_to_all_single.default(there, [n0, n1], [n2, n3], '0')\nreturn (back, first)";
    graph_text(INPUTS, &(items(6) + rest))
}

fn routing(head: &str, path: &str, inputs: &str) -> String {
    let rule = format!(
        "{{match: '*', handler: moe_routing, path: {path}, inputs: {{num_experts: 4, bind: {{local_expert_loads: [u4, u5]}}, {inputs}}}}}"
    );
    with_rules(head, &[&rule])
}

#[test]
fn each_path_of_routing_gives_its_splits_and_loads() {
    for (path, inputs, expected) in [
        (
            "balanced",
            "",
            json!([[[6, 4], [6, 6], [6, 6]], [[6, 4], [4, 4], [4, 4]]]),
        ),
        (
            "hotspot",
            "hotspot_expert: 3",
            json!([[[0, 10], [0, 0], [0, 0]], [[0, 10], [10, 10], [0, 20]]]),
        ),
        (
            "explicit",
            "source_expert_loads: [[5, 2, 3, 0], [1, 1, 4, 4]]",
            json!([[[7, 3], [7, 2], [6, 3]], [[2, 8], [3, 8], [7, 4]]]),
        ),
    ] {
        let ranks = ranks(&routing("world_size: 2", path, inputs), &dispatching());
        let reported = |rank: &Value| {
            json!(
                [
                    "input_split_sizes",
                    "output_split_sizes",
                    "local_expert_loads"
                ]
                .map(|name| &rank["rules"][0]["values"][name])
            )
        };
        let bound = |rank: &Value| {
            json!(
                [["u0", "u1"], ["u2", "u3"], ["u4", "u5"]]
                    .map(|pair| pair.map(|name| &rank["symbols"][name]))
            )
        };
        assert_eq!(ranks.iter().map(reported).collect::<Value>(), expected);
        assert_eq!(ranks.iter().map(bound).collect::<Value>(), expected);
    }
}

#[test]
fn a_rank_routes_by_its_place_in_its_group() {
    let plan = routing(
        "world_size: 4\ngroups: {ep: [[2, 0], [1, 3]]}",
        "hotspot",
        "hotspot_expert: 3",
    );
    let loads: Value = ranks(&plan, &dispatching().replace("'0'", "'ep'"))
        .iter()
        .map(|rank| rank["symbols"]["u5"].clone())
        .collect();
    assert_eq!(loads, json!([20, 0, 0, 20]));
}

#[test]
fn routing_without_a_dispatch_needs_the_tokens() {
    let local = graph_text(
        INPUTS,
        &(items(4) + "parts = aten.split_with_sizes.default(x, [n0, n1, n2, n3])\nreturn (parts,)"),
    );
    let plan =
        |inputs: &str| routing("", "balanced", inputs).replace("[u4, u5]", "[u0, u1, u2, u3]");
    assert_eq!(
        ranks(&plan("tokens: 5, top_k: 2"), &local)[0]["symbols"],
        json!({"u0": 3, "u1": 3, "u2": 2, "u3": 2})
    );
    assert_fails(
        &dry_run(&plan(""), &local, ""),
        2,
        "`tokens` and `top_k` are needed",
    );
    assert_fails(
        &dry_run(&plan("tokens: 6, top_k: 2"), &local, ""),
        1,
        "with u0 = 3, u1 = 3, u2 = 3, u3 = 3",
    );
}

#[test]
fn routing_that_does_not_fit_the_graph_says_why() {
    let two = |path, inputs| routing("world_size: 2", path, inputs);
    for (plan, message) in [
        (
            routing("", "balanced", ""),
            "has splits for 2 ranks, but its group has 1",
        ),
        (
            two("balanced", "").replace("experts: 4", "experts: 5"),
            "5 experts cannot be shared out evenly among 2 ranks",
        ),
        (
            two("balanced", "tokens: 3, top_k: 2"),
            "is 6, but `there` sends 10 rows",
        ),
        (
            two("balanced", "").replace("[u4, u5]", "[u4]"),
            "expected 2 symbols",
        ),
        (
            two("explicit", "source_expert_loads: [[5, 2, 3, 0]]"),
            "a row for each of 2 ranks",
        ),
        (
            two(
                "explicit",
                "source_expert_loads: [[5, 2, 3, 0], [1, 1, 1, 1]]",
            ),
            "loads[1]: these add up to 4",
        ),
        (
            routing("world_size: 2\nsymbols: {u0: 5}", "balanced", ""),
            "this makes u0 = 6, but symbols.u0 makes it 5",
        ),
        (
            "world_size: 2".into(),
            "handler: moe_routing, path: balanced, inputs: {num_experts: <count>}",
        ),
    ] {
        assert_fails(&dry_run(&plan, &dispatching(), ""), 2, message);
    }
}

#[test]
fn cross_entropy_counts_the_valid_labels_and_those_that_each_rank_owns() {
    let graph = graph_text(
        INPUTS,
        &(items(2) + "zeros = aten.zeros.default([n0, n1])\nreturn (zeros,)"),
    );
    let plan = |labels: &str| {
        with_rules(
            "world_size: 4",
            &[&format!(
                "{{match: '*', handler: tp_cross_entropy, path: labels, inputs: {{vocab_size: 10, group: 0, bind: {{valid: u0, owned: u1}}, {labels}}}}}"
            )],
        )
    };
    let counts = |labels: &str| {
        let ranks = ranks(&plan(labels), &graph);
        json!([
            ranks[0]["symbols"]["u0"],
            ranks
                .iter()
                .map(|rank| rank["symbols"]["u1"].clone())
                .collect::<Value>()
        ])
    };
    assert_eq!(
        counts("labels: [7, 0, 9, -100, 4, 2]"),
        json!([4, [2, 1, 0, 1]])
    );
    assert_eq!(
        counts("shift_labels: [7, 0, 9, -100, 4, 2]"),
        json!([5, [2, 1, 1, 1]])
    );
    assert_eq!(
        counts("labels: [[7, 0, 99], [8, 4, 2]], loss_mask: [[0, 1, 0], [1, 0, 1]]"),
        json!([2, [2, 0, 0, 0]])
    );
    assert_fails(
        &dry_run(&plan("labels: [0, 10]"), &graph, ""),
        2,
        "labels[1]: expected an integer from 0 to 9",
    );
    assert_fails(
        &dry_run(&plan("labels: [0, 1, 2], loss_mask: [1]"), &graph, ""),
        2,
        "an entry for each label",
    );
}

#[test]
fn a_branch_is_decided_by_its_cond_or_its_predicate_and_sizes_its_results() {
    let plan = |decisions: &str| {
        with_rules(
            "",
            &[&format!(
                "{{match: '*', handler: branch, inputs: {{decisions: {{{decisions}}}}}}}"
            )],
        )
    };
    let outcome = |decisions: &str| {
        let rank = &ranks(&plan(decisions), &branching())[0];
        json!([
            rank["flops"],
            rank["symbols"]["u0"],
            rank["peak_live_bytes"]
        ])
    };
    assert_eq!(outcome("cond: true"), json!([250, 5, 300]));
    assert_eq!(outcome("positive: false"), json!([0, 40, 1700]));
    assert_fails(
        &dry_run(&plan("cond: 1"), &branching(), ""),
        2,
        "expected true or false, but found 1",
    );
    assert_fails(
        &dry_run(&plan("cond: true, positive: false"), &branching(), ""),
        2,
        "decisions.cond makes it true",
    );
    assert_fails(
        &dry_run(&plan("total: true"), &branching(), ""),
        2,
        "neither a `cond`",
    );
    let open = dry_run("", &branching(), "");
    assert_fails(
        &open,
        2,
        "handler: branch, inputs: {decisions: {cond: <true or false>}}",
    );
    assert_eq!(open.stdout.matches("error[").count(), 1);
}

#[test]
fn a_scalar_must_satisfy_the_assertions_which_may_settle_another() {
    let rest = "total = n0 + n1\nholds = total == 10\ncheck = aten._assert_scalar.default(holds, '')\nzeros = aten.zeros.default([n0, n1])\nreturn (zeros,)";
    let graph = graph_text(INPUTS, &(items(2) + rest));
    let plan = |decisions: &str| {
        with_rules(
            "",
            &[&format!(
                "{{match: '', handler: branch, inputs: {{decisions: {{{decisions}}}}}}}"
            )],
        )
    };
    assert_eq!(
        ranks(&plan("n0: 3"), &graph)[0]["symbols"],
        json!({"u0": 3, "u1": 7})
    );
    let run = dry_run(&plan("n0: 3, n1: 3"), &graph, "");
    assert_fails(&run, 1, "`check` asserts Eq(u0 + u1, 10)");
    assert_fails(&run, 1, "rules[0].inputs.decisions.n0");
    assert_fails(
        &dry_run(&plan("n0: true"), &graph, ""),
        2,
        "expected an integer",
    );
}

#[test]
fn a_mock_is_chosen_by_its_line_and_occurrence() {
    let graph = graph_text(
        INPUTS,
        &format!(
            "# File: /project/src/model.py:9 in route, code: c.tolist()\n{}zeros = aten.zeros.default([n0, n1])\nreturn (zeros,)",
            items(2)
        ),
    );
    let mock = |occurrence: usize, result: &str| {
        format!(
            "{{source: {{file: src/model.py, function: route, line: 9}}, op: aten._local_scalar_dense.default, occurrence: {occurrence}, return: {result}}}"
        )
    };
    let plan = |mocks: &[String]| {
        with_rules(
            "world_size: 2",
            &[&format!(
                "{{match: '*', handler: operator_debug, inputs: {{mocks: [{}]}}}}",
                mocks.join(", ")
            )],
        )
    };
    let (first, by_rank) = (
        mock(0, "{scalar: 2}"),
        mock(1, "{by_global_rank: {0: {scalar: 5}, 1: {scalar: 6}}}"),
    );
    let symbols: Value = ranks(&plan(&[by_rank.clone(), first.clone()]), &graph)
        .iter()
        .map(|rank| rank["symbols"].clone())
        .collect();
    assert_eq!(symbols, json!([{"u0": 2, "u1": 5}, {"u0": 2, "u1": 6}]));
    for (mocks, message) in [
        (vec![first.clone()], "occurrence 1 (`n1`) has no mock"),
        (
            vec![first.clone(), first.clone()],
            "mocks[1]: this selects the same call as",
        ),
        (
            vec![
                first.clone(),
                by_rank.clone(),
                "{node: n0, return: {scalar: 2}}".into(),
            ],
            "mocks[2]: this selects the same call as",
        ),
        (
            vec![first.clone(), by_rank.clone(), mock(2, "{scalar: 1}")],
            "mocks[2]: no node in the rule's scopes reads this",
        ),
        (
            vec![first.replace("src/model", "c/model")],
            "mocks[0]: no node",
        ),
        (
            vec![first.clone(), mock(1, "{by_global_rank: {0: {scalar: 5}}}")],
            "rank 1 is missing",
        ),
        (vec![mock(0, "{scalar: 1, list: []}")], "exactly one of"),
        (
            vec![mock(0, "{tensor: {shape: [1], dtype: flaot32}}")],
            "did you mean `float32`?",
        ),
        (
            vec![mock(0, "{tensor: {shape: [1], dtype: float32}}")],
            "`n0` is Sym(u0), but the mock is f32[1]",
        ),
    ] {
        assert_fails(&dry_run(&plan(&mocks), &graph, ""), 2, message);
    }
}

#[test]
fn a_tuple_binds_the_symbols_of_the_items_that_are_taken_from_it() {
    let body = "both = torch.ops.mylib.select.default(x)\nrows: \"f32[u7, 8][8, 1]cpu\" = both[0]\nids: \"i64[u7][1]cpu\" = both[1]\nreturn (rows, ids)";
    let plan = |ids: i64| {
        let result = format!(
            "{{tuple: [{{tensor: {{shape: [3, 8], dtype: f32}}}}, {{tensor: {{shape: [{ids}], dtype: long}}}}]}}"
        );
        with_rules(
            "",
            &[&format!(
                "{{match: '*', handler: operator_debug, inputs: {{mocks: [{{node: both, return: {result}}}]}}}}"
            )],
        )
    };
    assert_eq!(
        ranks(&plan(3), &graph_text(INPUTS, body))[0]["peak_live_bytes"],
        328 + 96 + 24
    );
    assert_fails(
        &dry_run(&plan(4), &graph_text(INPUTS, body), ""),
        2,
        "this makes u7 = 4",
    );
}
