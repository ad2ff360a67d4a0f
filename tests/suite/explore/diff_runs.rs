//! `fxi diff` on logs, on graphs of different levels, and on respellings.

use serde_json::{Value as Json, json};

use super::forward;
use crate::scratch::Scratch;
use crate::support::{Run, fxi, fxi_with_input, read};

const OLD: &str = "corpus/logs/old.log";
const NEW: &str = "corpus/logs/new.log";

fn diff(old: &str, new: &str) -> Run {
    let scratch = Scratch::empty();
    scratch.write("old", old);
    fxi_with_input(
        &[
            "diff",
            scratch.path("old").to_str().unwrap(),
            "-",
            "--format",
            "json",
        ],
        new,
    )
}

fn without(path: &str, words: &[&str]) -> String {
    let log = read(path);
    log.split_inclusive('\n')
        .filter(|line| !words.iter().any(|word| line.contains(word)))
        .collect()
}

fn each(list: &Json, brief: impl Fn(&Json) -> Option<Json>) -> Json {
    list.as_array().unwrap().iter().filter_map(brief).collect()
}

fn events(report: &Json) -> Json {
    each(&report["runs"][0]["events"], |own| {
        Some(json!([own["what"], own["old"], own["new"]]))
    })
}

/// The names of the graphs that both runs have, and whether they differ.
fn paired(report: &Json) -> Json {
    let graphs = Json::from_iter(
        report["files"]
            .as_array()
            .unwrap()
            .iter()
            .flat_map(|file| file["graphs"].as_array().unwrap().clone()),
    );
    each(&graphs, |own| {
        Some(json!([
            own["old"]["name"].as_str()?,
            own["new"]["name"].as_str()?,
            own["changes"] != json!([])
        ]))
    })
}

fn expected_pairs() -> Json {
    json!([
        ["0/0:dynamo", "1/0:dynamo", true],
        ["0/0:forward", "1/0:forward", true],
        ["0/0:backward", "1/0:backward", false],
        ["1/0:dynamo", "2/0:dynamo", true],
        ["1/0:inference", "2/0:inference", true],
        ["2/0:dynamo", "4/0:dynamo", false],
        ["2/0:inference", "4/0:inference", false],
    ])
}

#[test]
fn frames_are_paired_although_their_numbers_and_lines_moved() {
    let run = diff(&read(OLD), &read(NEW));
    assert_eq!((run.status, paired(&run.json())), (1, expected_pairs()));
    let expected = [
        ("frame", 0, 1),
        ("frame", 0, 1),
        ("frame", 1, 2),
        ("break", 0, 1),
        ("recompile", 0, 2),
        ("limit", 0, 1),
    ];
    assert_eq!(events(&run.json()), json!(expected));
    let reversed = expected.map(|(what, old, new)| (what, new, old));
    assert_eq!(
        events(&diff(&read(NEW), &read(OLD)).json()),
        json!(reversed)
    );
}

#[test]
fn a_log_is_the_same_as_itself_in_another_folder_and_on_other_lines() {
    let moved = read(NEW)
        .replace("model.py:", "/src/model.py:1")
        .replace("\"model.py\", line ", "\"/src/model.py\", line 1");
    let run = diff(&read(NEW), &moved);
    assert_eq!((run.status, events(&run.json())), (0, json!([])));
}

#[test]
fn what_only_one_log_prints_is_named_and_is_no_difference() {
    for setting in ["aot_graphs", "graph_code", "graph_breaks", "recompiles"] {
        let run = diff(&read(NEW), &without(NEW, &[&format!("[__{setting}]")]));
        assert!(
            run.status == 0 && run.stderr.contains(&format!("TORCH_LOGS={setting}")),
            "{}{}",
            run.stdout,
            run.stderr
        );
    }
}

#[test]
fn logs_with_no_graphs_are_compared_by_their_messages() {
    let messages = without(NEW, &["[__aot_graphs]", "[__graph_code]"]);
    assert_eq!(diff(&messages, &messages).status, 0);
    let run = diff(&messages, &messages.replace("mode ==", "kind =="));
    assert_eq!(
        (run.status, events(&run.json())),
        (1, json!([["recompile", 2, 0], ["recompile", 0, 2]]))
    );
}

#[test]
fn folders_of_stages_are_paired_as_their_logs_are() {
    let scratch = Scratch::empty();
    for (folder, log) in [("old", OLD), ("new", NEW)] {
        let listed = fxi(&["list", log, "--format", "json"]).json();
        for graph in listed["files"][0]["graphs"].as_array().unwrap() {
            let (number, id) = (&graph["number"], graph["compile_id"].as_str().unwrap());
            let name = format!(
                "{folder}/-_{}_0/{}_{number}.txt",
                id[..3].replace('/', "_"),
                graph["stage"].as_str().unwrap()
            );
            scratch.write(&name, fxi(&["infer", &format!("{log}#{number}")]).stdout);
        }
    }
    let [old, new] = ["old", "new"].map(|name| scratch.path(name).to_str().unwrap().to_owned());
    for old in [&old, OLD] {
        assert_eq!(
            paired(&fxi(&["diff", old, &new, "--format", "json"]).json()),
            expected_pairs()
        );
    }
}

#[test]
fn a_dynamo_graph_is_compared_with_an_aten_one_by_its_aten_calls() {
    let graph = |call: &str| forward("x: \"f32[4, 8]\"", &[call, "return (y,)"]);
    let [python, aten] = [graph("y = x.cos()"), graph("y = aten.cos.default(x)")];
    let run = diff(&python, &aten);
    assert_eq!(
        (run.status, &run.json()["files"][0]["graphs"][0]["lowered"]),
        (0, &json!(true))
    );
    assert_eq!(diff(&python, &aten.replace("cos", "sin")).status, 1);
    let across = diff(
        &without(OLD, &["[__aot_graphs]"]),
        &without(OLD, &["[__graph_code]"]),
    );
    assert_eq!(
        paired(&across.json())[2],
        json!(["2/0:dynamo", "2/0:inference", false])
    );
}

#[test]
fn only_a_change_that_says_the_same_is_a_respelling() {
    for (old, new, is_respelling) in [
        (
            "aten.view.default(x, [16])",
            "aten.reshape.default(x, [-1])",
            true,
        ),
        (
            "aten.unsqueeze.default(x, 0)",
            "aten.view.default(x, [1, 4, 4])",
            true,
        ),
        (
            "aten.t.default(x)",
            "aten.permute.default(x, [-1, 0])",
            true,
        ),
        (
            "aten.amax.default(x, [-1])",
            "aten.amax.default(x, [1])",
            true,
        ),
        ("aten.add.Scalar(x, 2)", "aten.add.Tensor(x, 2)", true),
        ("x.relu()", "torch.relu(x)", true),
        (
            "aten.view.default(x, [16])",
            "aten.reshape.default(w, [16])",
            false,
        ),
        (
            "aten.view.default(x, [2, 8])",
            "aten.reshape.default(x, [8, 2])",
            false,
        ),
        ("aten.t.default(x)", "aten.view.default(x, [4, 4])", false),
        (
            "aten.t.default(x)",
            "aten.permute.default(x, [0, 1])",
            false,
        ),
        (
            "aten.amax.default(x, [-1])",
            "aten.amax.default(x, [0])",
            false,
        ),
        ("aten.add.Scalar(x, 2)", "aten.add.Tensor(x, 3)", false),
        ("aten.add.Tensor(x, 2)", "aten.add_.Tensor(x, 2)", false),
        ("x.relu()", "torch.tanh(x)", false),
    ] {
        let graph = |call| {
            forward(
                "x: \"f32[4, 4]\", w: \"f32[4, 4]\"",
                &[&format!("y = {call}"), "return (y, x, w)"],
            )
        };
        let run = diff(&graph(old), &graph(new));
        let all_are = run.json()["files"][0]["graphs"][0]["changes"]
            .as_array()
            .unwrap()
            .iter()
            .all(|own| own["respelling"] == true);
        assert_eq!(
            (run.status, all_are),
            (1, is_respelling),
            "{old} against {new}"
        );
    }
}
