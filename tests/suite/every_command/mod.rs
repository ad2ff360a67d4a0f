//! What holds for every command: its JSON, its flags, and how it meets a fault of the system.

#[cfg(target_os = "linux")]
mod faults;
mod interface;
#[cfg(target_os = "linux")]
mod outputs;
mod sharing;

use std::process::{Command, Output};

use crate::scratch::Scratch;
use crate::support::{BROKEN, CLEAN, read};

/// A use of each command that has `--format json`. Some find faults.
const REPORTS: [&str; 27] = [
    "check broken.py",
    "verify run.log",
    "infer graph.py",
    "ranks rank0.py rank1.py",
    "list run.log",
    "split run.log --out out",
    "find graph.py --op relu",
    "rewrite graph.py --clean",
    "diff graph.py broken.py",
    "calls graph.py",
    "cost graph.py --memory-limit 1",
    "dry-run plan.yaml",
    "run graph.py",
    "inputs graph.py --save inputs.safetensors",
    "equiv graph.py graph.py",
    "same inputs.safetensors inputs.safetensors",
    "reduce broken.py",
    "count graph.py --expect-ops 1",
    "spec build mm",
    "spec mine graph.py",
    "spec coverage",
    "spec compare spec --truth spec/trace.json",
    "partition graph.py",
    "ingest graph.py --into corpus --model s/infer/m",
    "sweep corpus",
    "stats corpus",
    "ops mm",
];

/// Those of `commands` that this build has.
fn available<'a>(commands: &[&'a str]) -> Vec<&'a str> {
    let runs_graphs = |command: &str| {
        ["run ", "inputs ", "equiv ", "same ", "verify ", "rewrite "]
            .iter()
            .any(|name| command.starts_with(name))
    };
    commands
        .iter()
        .copied()
        .filter(|command| cfg!(feature = "eval") || !runs_graphs(command))
        .collect()
}

/// A folder with the files that the commands name.
fn workplace() -> Scratch {
    let scratch = Scratch::empty();
    scratch.write("graph.py", read(CLEAN));
    scratch.write("broken.py", read(BROKEN));
    scratch.write(
        "fixable.py",
        read(CLEAN).replacen("relu: \"f32", "relu: \"f64", 1),
    );
    scratch.write("run.log", read("corpus/dialects/log_train.log"));
    scratch.write("plan.yaml", "world_size: 1\ngraphs: graph.py\n");
    for name in ["rank0.py", "rank1.py"] {
        scratch.write(name, read(format!("corpus/distributed/hang/{name}")));
    }
    for name in ["manifest.json", "results.jsonl", "trace.json"] {
        scratch.write(
            &format!("spec/{name}"),
            read(format!("tests/fixtures/spec/{name}")),
        );
    }
    scratch
}

fn fxi_in(scratch: &Scratch, words: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_fxi"));
    command.args(words.split(' ')).current_dir(scratch.root());
    command
}

fn errors(output: &Output) -> &str {
    str::from_utf8(&output.stderr).unwrap()
}
