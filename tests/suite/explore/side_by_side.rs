//! The page that `--html` writes for two graphs.

use serde_json::{Value, json};

use super::view::data;
use crate::scratch::Scratch;
use crate::support::{CLEAN, fxi, read};

/// The status, and the data of the page.
fn drawn(arguments: &[&str]) -> (i32, Value) {
    let scratch = Scratch::empty();
    let out = scratch.path("page.html");
    let run = fxi(&[arguments, &["--html", out.to_str().unwrap()]].concat());
    assert_eq!(run.stdout, fxi(arguments).stdout);
    (run.status, data(&read(out)))
}

fn name<'a>(page: &'a Value, address: &Value) -> &'a str {
    let [graph, place] = [0, 1].map(|part| address[part].as_u64().unwrap() as usize);
    page["graphs"][graph]["nodes"][place]["name"]
        .as_str()
        .unwrap()
}

/// Each window as its verdict and the names on its two sides.
fn windows(page: &Value, comparison: usize) -> Vec<String> {
    let line = |window: &Value| {
        let [a, b] = [0, 1].map(|side| {
            let nodes = window["nodes"][side].as_array().unwrap().iter();
            Vec::from_iter(nodes.map(|address| name(page, address))).join(" ")
        });
        format!("{}: {a} | {b}", window["verdict"].as_str().unwrap())
    };
    let all = page["comparisons"][comparison]["windows"].as_array();
    all.unwrap().iter().map(line).collect()
}

#[test]
fn changes_that_touch_are_one_window() {
    let (status, page) = drawn(&[
        "diff",
        "examples/graphs/before.py",
        "examples/graphs/after.py",
    ]);
    let comparison = &page["comparisons"][0];
    assert_eq!((status, &comparison["verdict"]), (1, &json!("changed")));
    assert_eq!(
        windows(&page, 0),
        [
            "changed: x | arg0_1",
            "changed: clone relu | relu_2",
            "changed: sum_1 | amax"
        ]
    );
    assert_eq!(name(&page, &comparison["parting"][1]), "arg0_1");
    assert_eq!(comparison["pairs"].as_array().unwrap().len(), 7);
}

#[test]
fn each_graph_of_two_logs_has_its_own_verdict() {
    let log = "corpus/dialects/log_train.log";
    let (_, page) = drawn(&["diff", &format!("{log}#1"), log]);
    let comparisons = page["comparisons"].as_array().unwrap();
    let verdicts = Vec::from_iter(comparisons.iter().map(|own| &own["verdict"]));
    assert_eq!(verdicts, ["same", "added", "added", "added", "added"]);
    assert_eq!(comparisons[1]["graphs"], json!([null, 2]));
}

#[test]
fn the_page_is_of_one_pair_and_replaces_no_other_file() {
    let scratch = Scratch::empty();
    scratch.write("notes.txt", "mine");
    let [notes, page] = ["notes.txt", "page.html"].map(|name| scratch.path(name));
    let diff = |old: &str, out: &std::path::Path| {
        fxi(&["diff", old, old, "--html", out.to_str().unwrap()]).status
    };
    assert_eq!(
        [
            diff(CLEAN, &notes),
            diff("examples/graphs", &page),
            diff("LICENSE", &page)
        ],
        [2; 3]
    );
    assert!(read(notes) == "mine" && !page.exists());
}
