//! `fxi view`. What the page does in a browser is tested by `.ci/clients`.

use serde_json::{Value, json};

use super::forward;
use crate::scratch::Scratch;
use crate::support::{BROKEN, CLEAN, corpus_graphs, fxi, fxi_with_input, read};

fn data(page: &str) -> Value {
    let (_, rest) = page
        .split_once(r#"<script id="data" type="application/json">"#)
        .unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

fn leaves(members: &Value) -> Vec<usize> {
    let of = |member: &Value| {
        member
            .as_u64()
            .map_or_else(|| leaves(&member["members"]), |place| vec![place as usize])
    };
    members.as_array().unwrap().iter().flat_map(of).collect()
}

#[test]
fn every_fold_has_each_node_once_and_after_its_operands() {
    for path in corpus_graphs() {
        let path = path.to_str().unwrap();
        let graph = data(&fxi(&["view", path]).stdout)["graphs"][0].take();
        let nodes = graph["nodes"].as_array().unwrap();
        for (name, members) in graph["folds"].as_object().unwrap() {
            let mut seen = vec![false; nodes.len()];
            for place in leaves(members) {
                assert!(
                    leaves(&nodes[place]["operands"])
                        .iter()
                        .all(|&operand| seen[operand]),
                    "{path} by {name}"
                );
                assert!(!std::mem::replace(&mut seen[place], true));
            }
            assert!(seen.iter().all(|&seen| seen));
        }
        if graph["note"] == "" {
            let peak = leaves(&graph["memory"]["bytes"]).into_iter().max().unwrap();
            assert_eq!(
                peak,
                fxi(&["cost", path, "--format", "json"]).json()["files"][0]["graphs"][0]["peak_live_bytes"]
            );
        }
    }
}

#[test]
fn modules_nest_and_hold_the_inputs_that_only_they_read() {
    let module = |path: &str| {
        format!("# Annotation: {{'module_fqn': '{path}'}} File: m.py:1 in forward, code: f(x)")
    };
    let text = forward(
        "x: \"f32[4, 4]\", w: \"f32[4, 4]\", shared: \"f32[4, 4]\"",
        &[
            &module("net.a"),
            "a = aten.add.Tensor(x, shared)",
            &module("net.b"),
            "b = aten.mm.default(a, w)",
            "c = aten.add.Tensor(b, shared)",
            "return (c,)",
        ],
    );
    let graph = data(&fxi_with_input(&["view", "-"], text).stdout)["graphs"][0].take();
    let inner = [
        json!({"label": "net.a", "members": [0, 3]}),
        json!({"label": "net.b", "members": [1, 4, 5]}),
    ];
    assert_eq!(
        graph["folds"]["scope"],
        json!([{"label": "net", "members": [2, inner[0], inner[1]]}, 6])
    );
    assert_eq!(graph["fold"], "scope");
}

#[test]
fn memory_is_drawn_at_stated_sizes_and_never_at_a_guess_about_data() {
    let graph = |operator: &str, flags: &[&str]| {
        let text = forward(
            "x: \"f32[s0][1]cpu\"",
            &[&format!("y = aten.{operator}.default(x)"), "return (y,)"],
        );
        let mut graph =
            data(&fxi_with_input(&[&["view", "-"], flags].concat(), text).stdout)["graphs"][0]
                .take();
        (graph["memory"]["bytes"].take(), graph["note"].take())
    };
    assert_eq!(graph("neg", &[]), (json!([128]), json!("at s0 = 16")));
    assert_eq!(
        graph("neg", &["--bind", "s0=3"]),
        (json!([24]), json!("at s0 = 3"))
    );
    assert_eq!(
        graph("nonzero", &[]),
        (
            Value::Null,
            json!("Memory depends on data. Give the sizes with --bind.")
        )
    );
    assert_eq!(fxi(&["view", CLEAN, "--bind", "s0=3"]).status, 2);
}

#[test]
fn text_from_the_graph_stays_text() {
    let hostile = r#"</script><!--<style></style><script></script> &amp; \N" ]; x [a=""#;
    let comment = format!("# File: m.py:1 in forward, code: {hostile}");
    let text = forward(
        "x: \"f32[4]\"",
        &[&comment, "a = aten.neg.default(x)", "return (a,)"],
    );
    let page = fxi_with_input(&["view", "-"], &*text).stdout;
    assert_eq!(
        (page.matches("</script>").count(), page.contains("<!--")),
        (2, false)
    );
    assert!(
        data(&page)["graphs"][0]["origins"][0]
            .as_str()
            .unwrap()
            .ends_with(hostile)
    );
    insta::assert_snapshot!(fxi_with_input(&["view", "-", "--format", "dot"], text).stdout);
}

#[test]
fn a_graph_with_errors_is_drawn_with_them_and_never_overwritten() {
    let scratch = Scratch::empty();
    let [page, dot, graph] =
        ["g.html", "g.gv", "g.py"].map(|name| scratch.path(name).to_str().unwrap().to_owned());
    scratch.write("g.py", read(BROKEN));
    assert_eq!(
        [&page, &dot, &graph].map(|out| fxi(&["view", &graph, "--out", out]).status),
        [1, 1, 2]
    );
    let drawn = data(&read(&page));
    assert_eq!(
        drawn["graphs"][0]["nodes"][drawn["findings"][0]["node"].as_u64().unwrap() as usize]["name"],
        "mm"
    );
    assert!(read(&dot).contains("color=red") && read(&graph) == read(BROKEN));
    assert_eq!(fxi(&["view", "LICENSE", "--out", &page]).status, 2);
}
