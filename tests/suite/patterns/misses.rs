use super::{graph_text, rule_text, run};

#[test]
fn the_nearest_miss_names_the_one_thing_that_stopped_it() {
    let table = "
a | return a.relu().exp().neg() => r = x.tanh(); e = r.exp(); s = e.neg(); t = y.neg(); return (s, t) => `r` calls `aten.tanh.default`, where the pattern has `a.relu()`
a | return a.relu() * 2 => r = x.relu(); s = r * 3; return s => `s` takes `3` for `other`, where the pattern has `2`
a | return a.sum(1) => s = x.sum(1, keepdim=True); return s => `s` takes `True` for `keepdim`, where the pattern leaves it at `False`
a | return a * a.sigmoid() => g = y.sigmoid(); s = x * g; return s => `a` stands for `x`, but `g` takes `y` in its place
a: 'f16[m, n]' | return a.relu() => s = x.relu(); return s => `x` is f32[4, 6]cpu, where the pattern has `'f16[m, n]'`
a | assert a.dim() == 3; return a.relu() => s = x.relu(); return s => `a.dim() == 3` is false
a | return a.relu().neg() => r = x.relu(); s = r.neg(); return (r, s) => `r` is also read by the `return`, and the pattern does not return it
a | return a.relu().neg() => r = x.relu(); z = x.zero_(); s = r.neg(); return s => `r` must stay before `z`, which is between it and the end of the match, since one of them has an effect";
    for line in table.trim().lines() {
        let parts = Vec::from_iter(line.split(" => "));
        let found = run(
            "find GRAPH --pattern RULES --format json",
            &graph_text(parts[1]),
            &rule_text(parts[0]),
        )
        .json();
        let miss = &found["rules"][0]["nearest_miss"];
        assert_eq!(
            (miss["reason"].as_str(), miss["obstacles"].as_u64()),
            (Some(parts[2]), Some(1)),
            "{line}"
        );
    }
}

#[test]
fn a_rule_that_matches_has_no_miss_and_one_with_no_call_in_common_says_so() {
    let graph = graph_text("r = x.relu(); s = r * 3; q = y.relu(); t = q * 2; return (s, t)");
    let found = run(
        "find GRAPH --pattern RULES --format json",
        &graph,
        &rule_text("a | return a.relu() * 2"),
    )
    .json();
    assert_eq!(
        found["rules"],
        serde_json::json!([{"rule": "R", "matches": 1, "nearest_miss": null}])
    );
    let only = &found["files"][0]["matches"][0];
    assert_eq!(
        (&only["line"], &only["bindings"]["a"]),
        (&5.into(), &"y".into())
    );

    let far = run(
        "find GRAPH --pattern RULES",
        &graph,
        &rule_text("a | return a.cos().sin()"),
    );
    assert!(
        far.stderr
            .contains("R has no match, and nothing comes near it"),
        "{}",
        far.stderr
    );
}

#[test]
fn subgraphs_are_searched() {
    let graph = crate::support::read("corpus/dialects/hop_checkpoint_dynamo.py");
    let found = run(
        "find GRAPH --pattern RULES --format json",
        &graph,
        &rule_text("a | return a.sigmoid()"),
    )
    .json();
    assert!(
        found["files"][0]["matches"][0]["subgraph"].is_string(),
        "{found}"
    );
}
