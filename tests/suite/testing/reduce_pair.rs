//! `fxi reduce A B`

use super::{file, path};
use crate::scratch::Scratch;
use crate::support::{fxi, read};

const MODEL: &str = "corpus/models/tiny/infer/transformer/full_graph_000.py";

#[test]
fn one_wrong_node_in_a_model_is_all_that_is_left() {
    let scratch = Scratch::empty();
    let wrong = file(
        &scratch,
        "wrong.py",
        read(MODEL).replacen("aten.erf.", "aten.tanh.", 1),
    );
    let (out, saved) = (
        path(&scratch, "small.py"),
        path(&scratch, "inputs.safetensors"),
    );
    let run = fxi(&[
        "reduce", MODEL, &wrong, "--out", &out, "--save", &saved, "--format", "json",
    ]);
    assert_eq!(
        (run.status, &run.json()["calls"]),
        (0, &2.into()),
        "{}",
        run.stdout
    );
    assert!(read(&out).contains("\"f32[2, 2, 2]"), "{}", read(&out));
    let again = fxi(&[
        "equiv",
        &format!("{out}#1"),
        &format!("{out}#2"),
        "--inputs",
        &saved,
    ]);
    assert!(
        again.status == 1 && !again.stderr.contains("warning"),
        "{}",
        again.stderr
    );

    let script = fxi(&["reduce", MODEL, &wrong, "--repro"]).stdout;
    assert!(
        script.contains("compare(Before(), After(), [\n        tensor([1.0, 1.0,"),
        "{script}"
    );
}

#[test]
fn graphs_that_agree_leave_nothing_to_reduce() {
    let run = fxi(&["reduce", MODEL, MODEL]);
    assert!(run.status == 2 && run.stderr.contains("`fxi equiv` gives `proved`"));
    assert_eq!(fxi(&["reduce", MODEL, MODEL, "--nan"]).status, 2);
}
