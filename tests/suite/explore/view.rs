//! `fxi view`. What the page does in a browser is tested by `.ci/clients`.

use serde_json::{Value, json};

use super::forward;
use crate::scratch::Scratch;
use crate::support::{BROKEN, CLEAN, corpus_graphs, files_below, fxi, fxi_with_input, read};

pub(super) fn data(page: &str) -> Value {
    let (_, rest) = page
        .split_once(r#"<script id="data" type="application/json">"#)
        .unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

pub(super) fn leaves(members: &Value) -> Vec<usize> {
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
fn the_storages_at_a_call_add_up_and_every_node_is_counted_once() {
    for path in files_below("corpus/dialects".as_ref()) {
        let (path, name) = (path.to_str().unwrap(), path.file_name().unwrap());
        if !name.to_str().unwrap().contains("dynamo") && !path.contains("hop_") {
            continue;
        }
        let page = data(&fxi(&["view", path]).stdout);
        let mut count = 0;
        for graph in page["graphs"].as_array().unwrap() {
            let nodes = graph["nodes"].as_array().unwrap().len();
            count += nodes;
            for members in graph["folds"].as_object().unwrap().values() {
                let mut places = leaves(members);
                places.sort_unstable();
                assert!(places.into_iter().eq(0..nodes), "{path}");
            }
            let memory = &graph["memory"];
            for (step, level) in (0..).zip(memory["bytes"].as_array().into_iter().flatten()) {
                let number = |storage: &Value, field: &str| storage[field].as_u64().unwrap();
                let live = memory["storages"].as_array().unwrap().iter();
                let live =
                    live.filter(|it| (number(it, "first")..=number(it, "last")).contains(&step));
                assert_eq!(
                    *level,
                    live.map(|it| number(it, "bytes")).sum::<u64>(),
                    "{path}"
                );
            }
        }
        let summary = page["summary"].as_str().unwrap();
        assert!(
            summary.contains(&format!(" {count} nodes")),
            "{path}: {count}, {summary}"
        );
    }
}

#[test]
fn a_storage_of_a_subgraph_has_its_own_maker() {
    let page = data(&fxi(&["view", "corpus/dialects/hop_checkpoint_dynamo.py"]).stdout);
    let storages = page["graphs"][0]["memory"]["storages"].as_array().unwrap();
    let inner = storages.iter().filter(|it| it["inner"][0] == 1);
    let node = |it: &Value| &page["graphs"][1]["nodes"][it["inner"][1].as_u64().unwrap() as usize];
    let life = |it: &Value| {
        format!(
            "{} from {}",
            node(it)["name"].as_str().unwrap(),
            it["first"]
        )
    };
    // The call is shown at its fullest, and `mul` is made after that.
    assert_eq!(
        Vec::from_iter(inner.map(life)),
        ["matmul from 0", "sigmoid from 0", "mul from 1"]
    );
    assert_eq!(page["graphs"][0]["memory"]["bytes"][0], 208);
    assert_eq!(page["graphs"][1]["parent"], 0);
}

#[test]
fn flops_that_depend_on_data_are_a_formula() {
    let text = forward(
        "x: \"f32[u0, 4]\", w: \"f32[4, 2]\"",
        &["y = aten.mm.default(x, w)", "return (y,)"],
    );
    let page = data(&fxi_with_input(&["view", "-"], text).stdout);
    assert_eq!(page["graphs"][0]["nodes"][2]["formula"], "16*u0");
}

#[test]
fn a_title_has_the_number_the_direction_the_frame_and_the_rank() {
    let title = |path: &str, index: usize| {
        data(&fxi(&["view", path]).stdout)["graphs"][index]["title"].take()
    };
    assert_eq!(
        title("corpus/dialects/log_two_ranks.log", 4),
        "#5 inductor_post_grad_graph · forward · frame 0/0 · rank 1"
    );
    assert_eq!(
        title("corpus/dialects/log_train.log#5", 0),
        "#5 inductor_post_grad_graph · backward · frame 0/0"
    );
}

#[test]
fn a_call_between_two_modules_is_in_the_one_that_holds_both() {
    let weight = |name: &str| format!("L_self_modules_net_modules_{name}_parameters_weight_");
    let [a, b] = ["a", "b"].map(weight);
    let text = forward(
        &format!("x: \"f32[4, 4]\", {a}: \"f32[4, 4]\", {b}: \"f32[4, 4]\""),
        &[
            &format!("first = {a}"),
            &format!("second = {b}"),
            "# File: m.py:1 in forward, code: f(x)",
            "y = torch.mm(x, first)",
            "relu = torch.relu(y)",
            "z = torch.mm(relu, second)",
            "neg = torch.neg(z)",
            "return (neg,)",
        ],
    );
    let graph = data(&fxi_with_input(&["view", "-"], text).stdout)["graphs"][0].take();
    let inner =
        json!([{"label": "net.a", "members": [0, 1, 3]}, 4, {"label": "net.b", "members": [2, 5]}]);
    assert_eq!(
        graph["folds"]["scope"],
        json!([{"label": "net", "members": inner}, 6, 7])
    );
    assert_eq!(graph["nodes"][1]["aliases"], json!(["first"]));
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
