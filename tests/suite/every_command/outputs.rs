//! An output replaces only an earlier output of the same kind.

use std::fs;
use std::os::unix::fs::symlink;

use super::{available, errors, fxi_in, workplace};
use crate::scratch::Scratch;
use crate::support::read;

/// A command for each kind of output. The file comes last.
const KINDS: [&str; 10] = [
    "view graph.py --format html --out",
    "view graph.py --format dot --out",
    "extract graph.py --out",
    "reduce broken.py --repro --out",
    "cost graph.py --svg",
    "cost graph.py --csv",
    "dry-run plan.yaml --storages",
    "dry-run plan.yaml --trace",
    "inputs graph.py --save",
    "run graph.py --save",
];

const WEIGHTS: &[u8] =
    b"\x35\0\0\0\0\0\0\0{\"w\":{\"dtype\":\"U8\",\"shape\":[1],\"data_offsets\":[0,1]}}\x07";

const FOREIGN: [&[u8]; 7] = [
    WEIGHTS,
    b"step,loss\n0,1.5\n",
    b"{\"traceEvents\":[\n]}\n",
    b"<!doctype html>\n<title>fxi</title>\n",
    b"digraph \"a\" {\n}\n",
    b"<svg xmlns=\"http://www.w3.org/2000/svg\"/>\n",
    b"def forward(self, x):\n    return (x,)\n",
];

fn status(scratch: &Scratch, words: &str) -> i32 {
    fxi_in(scratch, words)
        .output()
        .unwrap()
        .status
        .code()
        .unwrap()
}

#[track_caller]
fn assert_kept(scratch: &Scratch, words: &str, file: &str, reason: &str) {
    let before = fs::read(scratch.path(file)).unwrap();
    let output = fxi_in(scratch, words).output().unwrap();
    assert!(
        output.status.code() == Some(2) && errors(&output).contains(reason),
        "{words}: {}",
        errors(&output)
    );
    assert!(fs::read(scratch.path(file)).unwrap() == before, "{words}");
}

#[test]
fn each_output_replaces_its_own_kind_and_no_other() {
    let (scratch, commands) = (workplace(), available(&KINDS));
    for (number, command) in commands.iter().enumerate() {
        scratch.write(&number.to_string(), "");
        for _ in 0..2 {
            assert_eq!(
                status(&scratch, &format!("{command} {number}")),
                0,
                "{command}"
            );
        }
    }
    for (own, command) in commands.iter().enumerate() {
        for other in (0..commands.len()).filter(|&other| other != own) {
            assert_kept(
                &scratch,
                &format!("{command} {other}"),
                &other.to_string(),
                "--force",
            );
        }
        for contents in FOREIGN {
            scratch.write("foreign", contents);
            assert_kept(
                &scratch,
                &format!("{command} foreign"),
                "foreign",
                "--force",
            );
        }
        assert_eq!(
            status(&scratch, &format!("{command} foreign --force")),
            0,
            "{command}"
        );
        assert!(
            !FOREIGN.contains(&&fs::read(scratch.path("foreign")).unwrap()[..]),
            "{command}"
        );
    }
}

#[test]
fn an_input_is_kept_under_any_name_even_by_force() {
    let scratch = workplace();
    scratch.write("graph.meta.json", "{}");
    symlink("graph.py", scratch.path("link")).unwrap();
    for name in ["graph.py", "link", "missing/../graph.py"] {
        assert_kept(
            &scratch,
            &format!("view graph.py#1 --force --out {name}"),
            "graph.py",
            "is an input",
        );
    }
    assert_kept(
        &scratch,
        "view graph.py --force --out graph.meta.json",
        "graph.meta.json",
        "is an input",
    );
    let redirected = fs::File::open(scratch.path("graph.py")).unwrap();
    let output = fxi_in(&scratch, "view - --force --out graph.py")
        .stdin(redirected)
        .output()
        .unwrap();
    assert!(
        errors(&output).contains("is an input"),
        "{}",
        errors(&output)
    );
}

#[test]
fn a_link_is_written_through_and_a_descriptor_is_written_on() {
    let scratch = workplace();
    symlink("later.csv", scratch.path("link")).unwrap();
    assert_eq!(status(&scratch, "cost graph.py --csv link"), 0);
    assert!(
        scratch.path("link").is_symlink() && read(scratch.path("later.csv")).starts_with("step,")
    );
    assert_eq!(
        status(&scratch, "cost graph.py --csv /dev/null --svg /dev/null"),
        0
    );

    scratch.write("notes", "earlier\n");
    let notes = fs::File::options()
        .append(true)
        .open(scratch.path("notes"))
        .unwrap();
    assert!(
        fxi_in(&scratch, "cost graph.py --csv /dev/stdout")
            .stdout(notes)
            .output()
            .unwrap()
            .status
            .success()
    );
    assert!(read(scratch.path("notes")).starts_with("earlier\nstep,"));
}

#[cfg(feature = "eval")]
#[test]
fn a_side_file_is_held_to_the_same_rule_before_anything_is_written() {
    let scratch = workplace();
    scratch.write("overflow.py", read("corpus/compare/overflow.py"));
    scratch.write("model.safetensors", WEIGHTS);
    assert_kept(
        &scratch,
        "reduce overflow.py --nan --out model.py",
        "model.safetensors",
        "model.safetensors holds",
    );
    assert!(!scratch.path("model.py").exists());
    assert_eq!(
        status(
            &scratch,
            "reduce overflow.py --nan --out model.py --save other.safetensors"
        ),
        0
    );
}

#[cfg(feature = "eval")]
#[test]
fn tensors_of_the_first_release_are_known() {
    let scratch = workplace();
    for (command, name) in [
        ("inputs", "inputs.safetensors"),
        ("run", "results.safetensors"),
    ] {
        scratch.write(
            name,
            fs::read(format!("tests/fixtures/stored/0.1/{name}")).unwrap(),
        );
        assert_eq!(
            status(&scratch, &format!("{command} graph.py --save {name}")),
            0
        );
    }
}

#[cfg(feature = "eval")]
#[test]
fn saved_tensors_are_held_to_the_memory_limit_before_they_are_read() {
    let scratch = workplace();
    assert_eq!(status(&scratch, "inputs graph.py --save saved"), 0);
    assert_kept(
        &scratch,
        "run graph.py --inputs saved --memory-limit 64",
        "saved",
        "cannot read saved: its tensors",
    );
}
