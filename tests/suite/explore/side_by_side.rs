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

#[cfg(feature = "eval")]
mod verdicts {
    use super::{CLEAN, Scratch, Value, drawn, fxi, json, name, windows};
    use crate::explore::forward;

    fn compared(a: &[&str], b: &[&str]) -> (i32, Value) {
        let scratch = Scratch::empty();
        let [a, b] = [("a.py", a), ("b.py", b)].map(|(name, lines)| {
            scratch.write(name, forward("x: \"f32[2, 3]\"", lines));
            scratch.path(name).to_str().unwrap().to_owned()
        });
        drawn(&["equiv", &a, &b])
    }

    #[test]
    fn each_change_has_its_own_verdict_and_the_page_opens_at_the_one_that_differs() {
        let (status, page) = compared(
            &[
                "a = aten.t.default(x)",
                "b = aten.tanh.default(a)",
                "c = aten.sin.default(b)",
                "d = aten.exp.default(c)",
                "return (d,)",
            ],
            &[
                "p = aten.permute.default(x, [1, 0])",
                "q = aten.tanh.default(p)",
                "r = aten.cos.default(q)",
                "s = aten.exp.default(r)",
                "return (s,)",
            ],
        );
        let comparison = &page["comparisons"][0];
        assert_eq!((status, &comparison["verdict"]), (1, &json!("differs")));
        assert_eq!(windows(&page, 0), ["proved: a | p", "differs: c | r"]);
        assert_eq!(
            [0, 1].map(|side| name(&page, &comparison["parting"][side])),
            ["c", "r"]
        );
        let pairs = comparison["pairs"].as_array().unwrap().iter();
        let pairs = Vec::from_iter(pairs.map(|pair| [0, 1].map(|side| name(&page, &pair[side]))));
        assert!(pairs.contains(&["d", "s"]) && pairs.contains(&["x", "x"]));
    }

    #[test]
    fn an_edge_is_never_drawn_as_a_plain_proof() {
        let (status, page) = compared(
            &["a = aten.clone.default(x)", "return (a,)"],
            &["return (x,)"],
        );
        let comparison = &page["comparisons"][0];
        assert_eq!((status, &comparison["verdict"]), (1, &json!("edge")));
        assert!(
            comparison["windows"]
                .to_string()
                .contains("Edge [aliasing]")
        );
    }

    #[test]
    fn each_step_of_a_log_is_a_comparison() {
        let (status, page) = drawn(&["verify", "corpus/compare/run.log"]);
        let all = page["comparisons"].as_array().unwrap().iter();
        let steps = Vec::from_iter(all.map(|own| json!([own["graphs"], own["verdict"]])));
        assert_eq!(
            (status, json!(steps)),
            (1, json!([[[0, 1], "proved"], [[1, 2], "differs"]]))
        );
        assert!(name(&page, &page["comparisons"][1]["parting"][1]).starts_with("copy_"));
    }

    #[test]
    fn a_page_of_verdicts_can_be_shared() {
        for files in [
            &["verify", "corpus/compare/run.log"][..],
            &[
                "equiv",
                "corpus/compare/before.py",
                "corpus/compare/after.py",
            ],
        ] {
            let [whole, bare] = [&[][..], &["--no-source"]]
                .map(|flag| drawn(&[files, flag].concat()).1.to_string());
            assert!(whole.contains("previous[0:, :]") && !whole.contains("/home/user"));
            assert!(!bare.contains("previous[0:, :]") && !bare.contains("shift.py"));
        }
    }

    #[test]
    fn without_a_step_there_is_no_page() {
        let scratch = Scratch::empty();
        let out = scratch.path("page.html");
        let run = fxi(&["verify", CLEAN, "--html", out.to_str().unwrap()]);
        assert!(run.status == 2 && run.stderr.contains("no page") && !out.exists());
    }
}
