//! The plan of a dry run: its formats, and its errors.

use serde_json::json;

use super::{assert_fails, dry_run, graph_text, run_with, with_rules};
use crate::scratch::Scratch;
use crate::support::fxi;

fn selecting() -> String {
    let body = "# Annotation: {'module_fqn': 'layers.0.mlp.gate'} File: src/model.py:9 in forward, code: x.nonzero()
        nonzero: \"i64[u0, 1][1, 1]cpu\" = aten.nonzero.default(x)\nreturn (nonzero,)";
    graph_text(r#"x: "f32[10][1]cpu""#, body)
}

fn mock(pattern: &str, rows: i64) -> String {
    format!(
        "{{match: '{pattern}', handler: operator_debug, optional: true, inputs: {{mocks: [{{node: nonzero, return: {{tensor: {{shape: [{rows}, 1], dtype: int64}}}}}}]}}}}"
    )
}

#[test]
fn yaml_toml_and_json_have_one_meaning() {
    let yaml = with_rules(
        "world_size: 2\ngroups: {0: [1, 0]}\nmemory_limit: 1KiB",
        &[&mock("layers.*", 3)],
    );
    let toml = "world_size = 2\nmemory_limit = '1KiB'\n[groups]\n0 = [1, 0]\n[[value_dependencies.rules]]\nmatch = 'layers.*'\nhandler = 'operator_debug'
        inputs.mocks = [{node = 'nonzero', return.tensor = {shape = [3, 1], dtype = 'torch.int64'}}]";
    let json = "{\n\t\"world_size\":2,\"groups\":{\"0\":[1,0]},\"memory_limit\":1024,\"value_dependencies\":{\"rules\":[{\"match\":\"layers.*\",
        \"handler\":\"operator_debug\",\"inputs\":{\"mocks\":[{\"node\":\"nonzero\",\"return\":{\"tensor\":{\"shape\":[3,1],\"dtype\":\"i64\"}}}]}}]}}";
    let reports = [("p.yaml", &*yaml), ("p.toml", toml), ("p.json", json)].map(|file| {
        run_with(
            &[file, ("g.py", &selecting())],
            &format!("dry-run {} g.py --format json", file.0),
        )
        .json()
    });
    assert_eq!(
        json!([reports[0]["ok"], reports[0]["ranks"][1]["peak_live_bytes"]]),
        json!([true, 64])
    );
    assert!(
        reports.iter().all(|report| *report == reports[0]),
        "{reports:#?}"
    );
}

#[test]
fn a_plan_from_a_web_page_as_windows_saves_it_gives_the_same_report() {
    let (scratch, text) = (
        Scratch::empty(),
        "# def forward(self, x):\r\ngraphs: g.py\r\nsymbols:\r\n  u0:\u{a0}3\r\n",
    );
    scratch.write("g.py", selecting());
    scratch.write(
        "p.yaml",
        [0xfeff]
            .into_iter()
            .chain(text.encode_utf16())
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<u8>>(),
    );
    assert_eq!(
        fxi(&[
            "dry-run",
            scratch.path("p.yaml").to_str().unwrap(),
            "--format",
            "json"
        ])
        .json()["ranks"][0]["peak_live_bytes"],
        64
    );
}

#[test]
fn an_error_points_at_its_place_and_suggests_the_near_name() {
    let rule = |rule: &str| with_rules("", &[&mock("*", 1), rule]);
    let routing = |inputs: &str| rule(&format!("{{match: x, handler: moe_routing, {inputs}}}"));
    for (plan, message) in [
        (
            "\nworld_sise: 2".into(),
            "plan.yaml:2:1: world_sise: there is no field called `world_sise`: did you mean `world_size`?",
        ),
        (
            "world_size: true".into(),
            "world_size: expected an integer, but found true",
        ),
        (
            "world_size: 0".into(),
            "expected an integer from 1 to 65536",
        ),
        ("world_size: '2'".into(), "found the string \"2\""),
        (
            "version: 2\nnew_field: 1".into(),
            "this fxi reads version 1",
        ),
        (
            "symbols: {u0: 1.5}".into(),
            "plan.yaml:1:11: symbols.u0: expected an integer",
        ),
        ("symbols: {u0: 1, u0: 2}".into(), "plan.yaml:1:"),
        ("symbols: {u0: 1".into(), "plan.yaml:1:"),
        ("[1, 2]".into(), "expected a map"),
        (
            "world_size: 2\ngroups: {a: [0, 2]}".into(),
            "groups.a[1]: expected an integer from 0 to 1",
        ),
        (
            "world_size: 2\ngroups: {a: [0, 0]}".into(),
            "rank 0 is listed twice",
        ),
        ("memory_limit: 80GiBs".into(), "not an amount of memory"),
        ("scopes: {a: [nonzero]}".into(), "a first and a last node"),
        (
            "scopes: {a: [nonzero, x]}".into(),
            "`nonzero` comes after `x`",
        ),
        (
            rule("{match: x, handler: moe_ruting}"),
            "plan.yaml:5:18: value_dependencies.rules[1].handler: there is no handler called `moe_ruting`: did you mean `moe_routing`?",
        ),
        (rule("{handler: branch}"), "rules[1]: `match` is missing"),
        (
            rule("{match: '[', handler: branch}"),
            "rules[1].match: this is no glob",
        ),
        (
            rule("{match: x, handler: branch, inputs: {decisions: {}}}"),
            "rules[1].inputs.decisions: at least one",
        ),
        (
            rule("{match: x, handler: branch, path: a}"),
            "rules[1].path: there is no path called `a`",
        ),
        (
            routing("inputs: {num_experts: 4}"),
            "`path` is missing: it is balanced, hotspot or explicit",
        ),
        (routing("path: balance"), "did you mean `balanced`?"),
        (
            routing("path: balanced"),
            "rules[1].inputs: `num_experts` is missing",
        ),
        (
            routing("path: balanced, phase: back, inputs: {num_experts: 4}"),
            "rules[1].phase",
        ),
        (
            routing("path: hotspot, inputs: {num_experts: 4, hotspot_expert: 4}"),
            "from 0 to 3",
        ),
        (
            routing("path: balanced, inputs: {num_experts: 4, hotspot_expert: 1}"),
            "belongs to the path `hotspot`",
        ),
        (
            routing("path: explicit, inputs: {num_experts: 2, source_expert_loads: [[1, -1]]}"),
            "source_expert_loads[0][1]",
        ),
    ] {
        assert_fails(&dry_run(&plan, &selecting(), ""), 2, message);
    }
    for (file, message) in [
        (
            ("p.toml", "world_size = 2\n[symbols]\nu0 = true"),
            "p.toml:3:1: symbols.u0: expected an integer",
        ),
        (("p.toml", "world_size = "), "p.toml:1:"),
        (
            ("p.json", "{\n  \"symbols\": {\"u0\": false}}"),
            "p.json:2:15: symbols.u0",
        ),
        (
            ("p.json", "{\"symbols\": {},}"),
            "p.json:1:16: trailing comma",
        ),
        (("p.py", &selecting()), "is a graph, where a plan"),
    ] {
        assert_fails(
            &run_with(
                &[file, ("g.py", &selecting())],
                &format!("dry-run {} g.py", file.0),
            ),
            2,
            message,
        );
    }
    assert_fails(
        &dry_run("symbols: {u0: 1}", &selecting(), "--rank 1"),
        2,
        "there is no rank 1",
    );
    assert_fails(
        &dry_run("world_size: 3", &selecting(), "g.py"),
        2,
        "there are 3 ranks, but 2 graphs",
    );
    assert_eq!(
        dry_run("a: 1", &selecting(), "--format json").json()["ok"],
        false
    );
}

#[test]
fn the_innermost_scope_wins_and_then_the_exact_name_whatever_the_order() {
    for (winner, loser) in [
        ("layers.0.mlp", "layers.*.mlp"),
        ("layers.?.mlp", "layers.0"),
        ("*", "layers.0.mlp"),
        ("layers.[0-3]", ""),
        ("", "Layers.*"),
    ] {
        for rules in [
            [mock(winner, 3), mock(loser, 7)],
            [mock(loser, 7), mock(winner, 3)],
        ] {
            let run = dry_run(
                &with_rules("", &[&rules[0], &rules[1]]),
                &selecting(),
                "--format json",
            );
            assert_eq!(
                run.json()["ranks"][0]["symbols"]["u0"],
                3,
                "{winner} over {loser}"
            );
        }
    }
    let tie = with_rules("", &[&mock("layers.*.mlp", 3), &mock("*.mlp", 3)]);
    assert_fails(
        &dry_run(&tie, &selecting(), ""),
        2,
        "rules[0] and rules[1] both match scope `layers.0.mlp`",
    );
}

#[test]
fn what_is_never_used_is_an_error_unless_it_is_optional() {
    let required =
        |rule: String| with_rules("symbols: {u0: 1}", &[&rule.replace("optional: true, ", "")]);
    assert_eq!(
        dry_run(
            &with_rules("symbols: {u0: 1}", &[&mock("layers.1", 1)]),
            &selecting(),
            ""
        )
        .status,
        0
    );
    for (plan, message) in [
        (
            required(mock("layers.0.mpl", 1)),
            "rules[0]: `layers.0.mpl` governs no node on any rank: did you mean `layers.0.mlp`?",
        ),
        (
            required(mock("*", 1).replace("node: nonzero", "node: nonzer0")),
            "mocks[0]: no rank has a node called `nonzer0`",
        ),
        (
            required(mock("*", 1).replace("handler", "phase: backward, handler")),
            "in the other phase",
        ),
        (
            "symbols: {u0: 1, u1: 2}".into(),
            "symbols.u1: no graph has a symbol called `u1`",
        ),
        (
            "symbols: {u0: 1}\nscopes: {a: [x, nonzer]}".into(),
            "did you mean `nonzero`?",
        ),
    ] {
        let run = dry_run(&plan, &selecting(), "");
        assert_fails(&run, 2, message);
        assert_eq!(run.stderr.matches("error:").count(), 1, "{}", run.stderr);
    }
}

#[test]
fn use_is_judged_over_all_ranks() {
    let other_stage = graph_text(r#"x: "f32[10][1]cpu""#, "return (x,)");
    let plan = with_rules("", &[&mock("layers.0", 3).replace("optional: true, ", "")]);
    assert_eq!(
        run_with(
            &[("p.yaml", &plan), ("a", &other_stage), ("b", &selecting())],
            "dry-run p.yaml a b --rank 0"
        )
        .status,
        0
    );
}

#[test]
fn an_unresolved_value_comes_with_a_rule_that_resolves_it_once_pasted() {
    let found = &dry_run("world_size: 4", &selecting(), "--format json").json()["unresolved"];
    assert_eq!(found.as_array().map(Vec::len), Some(1));
    assert_eq!(
        json!([
            found[0]["node"],
            found[0]["operator"],
            found[0]["scope"],
            found[0]["origin"]
        ]),
        json!(["nonzero", "aten.nonzero.default", "layers.0.mlp.gate", {"file": "src/model.py", "line": 9}])
    );
    let graph = selecting().replace("f32[10]", "f32[s0]");
    for (name, empty) in [("p.yaml", ""), ("p.toml", ""), ("p.json", "{}")] {
        let run = |plan: &str| {
            run_with(
                &[(name, plan), ("g.py", &graph)],
                &format!("dry-run {name} g.py"),
            )
        };
        let first = run(empty);
        let pasted = first.stdout.split_once("<…>:\n").unwrap().1;
        let plan = if empty.is_empty() {
            pasted.into()
        } else {
            format!("{{{pasted}}}")
        };
        assert_eq!((first.status, run(&plan).status), (2, 2));
        assert_fails(
            &run(&plan.replace("<u0>", "3").replace("<size>", "10")),
            0,
            "peak 64 B",
        );
    }
}

#[test]
fn a_supplied_value_must_be_possible_and_agree_with_the_others() {
    let run = dry_run(&with_rules("", &[&mock("*", 11)]), &selecting(), "");
    assert_fails(
        &run,
        1,
        "with u0 = 11: `nonzero` selects 11 elements out of 10",
    );
    assert_fails(
        &run,
        1,
        "come from value_dependencies.rules[0].inputs.mocks[0]",
    );
    assert_fails(
        &dry_run("symbols: {u0: -1}", &selecting(), ""),
        1,
        "negative size",
    );
    assert_fails(
        &dry_run(
            &with_rules("symbols: {u0: 2}", &[&mock("*", 3)]),
            &selecting(),
            "",
        ),
        2,
        "this makes u0 = 3, but symbols.u0 makes it 2",
    );
    assert_fails(
        &dry_run("symbols: {u0: 2}", &selecting(), "--bind u0=3"),
        0,
        "peak 64 B",
    );
}

#[test]
fn an_entry_is_judged_against_all_the_scopes_of_its_rule() {
    let layer = |n: usize| {
        format!(
            "# Annotation: {{'module_fqn': 'layers.{n}'}} File: m.py:9 in forward, code: x
            rows_{n}{n}: \"i64[u{n}, 1][1, 1]cpu\" = aten.nonzero.default(x)\n"
        )
    };
    let graph = graph_text(
        r#"x: "f32[10][1]cpu""#,
        &((0..30).map(layer).collect::<String>() + "return (x,)"),
    );
    let mock = |n: usize| {
        format!("{{node: rows_{n}{n}, return: {{tensor: {{shape: [3, 1], dtype: i64}}}}}}")
    };
    let mocks = (0..30).map(mock).collect::<Vec<_>>().join(", ");
    let plan = with_rules(
        "",
        &[&format!(
            "{{match: 'layers.*', handler: operator_debug, inputs: {{mocks: [{mocks}]}}}}"
        )],
    );
    assert_fails(&dry_run(&plan, &graph, ""), 0, "peak 64 B");
    let misspelt = dry_run(&plan.replace("rows_2929", "rowz_2929"), &graph, "");
    assert_fails(
        &misspelt,
        2,
        "no rank has a node called `rowz_2929` in the rule's scopes: did you mean `rows_2929`?",
    );
}
