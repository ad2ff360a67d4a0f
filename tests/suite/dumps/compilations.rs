//! What `fxi list` says of a log's frames, and the paths that pick a graph by its stage.

use serde_json::{Value as Json, json};

use crate::scratch::Scratch;
use crate::support::{fxi, fxi_with_input, read};

const LOG: &str = "corpus/logs/new.log";

fn without(words: &[&str]) -> String {
    let log = read(LOG);
    log.split_inclusive('\n')
        .filter(|line| !words.iter().any(|word| line.contains(word)))
        .collect()
}

fn run_of(log: String) -> Json {
    fxi_with_input(&["list", "-", "--format", "json"], log).json()["runs"][0].take()
}

#[test]
fn breaks_guards_and_limits_are_counted_at_their_lines() {
    let run = run_of(read(LOG));
    let brief = |list: &str| {
        let each = run[list].as_array().unwrap().iter();
        Json::from_iter(each.map(|own| json!([own["at"]["line"], own["count"], own["frames"]])))
    };
    assert_eq!(brief("breaks"), json!([[11, 1, ["2"]]]));
    assert_eq!(brief("failed_guards"), json!([[15, 2, ["4"]]]));
    assert_eq!(run["failed_guards"][0]["subject"], "mode");
    assert_eq!(
        (
            &run["limits"][0]["function"]["name"],
            &run["limits"][0]["value"]
        ),
        (&json!("pool"), &json!(2))
    );
    assert_eq!(run["frames"][4]["compiles"], 2);
}

#[test]
fn a_log_is_told_to_turn_on_only_what_it_lacks() {
    let told = |log: String| fxi_with_input(&["list", "-"], log).stdout;
    let (whole, bare) = (
        told(read(LOG)),
        told(without(&["[__graph_breaks]", "[__recompiles]"])),
    );
    for setting in ["TORCH_LOGS=graph_breaks", "TORCH_LOGS=recompiles"] {
        assert!(
            !whole.contains(setting) && bare.contains(setting),
            "{setting}: {bare}"
        );
    }
    assert!(
        bare.contains("1 graph break at model.py:11, in frame 2: Tensor.item()"),
        "{bare}"
    );
}

#[test]
fn a_log_with_no_graph_still_lists_its_frames() {
    let run = run_of(without(&["[__graph_code]", "[__aot_graphs]"]));
    assert_eq!(
        (
            &run["breaks"][0]["count"],
            &run["failed_guards"][0]["count"]
        ),
        (&json!(1), &json!(2))
    );
}

#[test]
fn a_stage_picks_the_graph_that_its_number_does() {
    let printed = |selector: &str| fxi(&["infer", &format!("{LOG}#{selector}")]);
    for (stage, number) in [
        ("1/0:backward", "5"),
        ("backward", "5"),
        ("2/0:forward", "7"),
        ("4/1:dynamo", "12"),
    ] {
        let (picked, numbered) = (printed(stage), printed(number));
        assert_eq!(
            (picked.status, picked.stdout),
            (0, numbered.stdout),
            "{stage}"
        );
    }
    for (stage, words) in [
        ("dynamo", "fits 6 graphs"),
        ("1/0:joint", "TORCH_LOGS=aot_joint_graph"),
        ("9/0:dynamo", "no compilation"),
    ] {
        let run = printed(stage);
        assert!(
            run.status == 2 && run.stderr.contains(words),
            "{}",
            run.stderr
        );
    }
}

#[test]
fn skipped_files_that_may_hold_graphs_are_named() {
    let scratch = Scratch::empty();
    let graph = read(crate::support::CLEAN);
    for (name, contents) in [
        ("a.py", &*graph),
        ("b.html", &*graph),
        ("c.html", "<p>"),
        ("d.log.xz", ""),
        ("e.tar.gz", ""),
    ] {
        scratch.write(name, contents);
    }
    let run = fxi(&["check", scratch.root()]);
    let named = ["b.html", "c.html", "d.log.xz", "e.tar.gz"].map(|name| run.stderr.contains(name));
    assert_eq!(
        (run.status, named),
        (0, [true, false, true, true]),
        "{}",
        run.stderr
    );
}
