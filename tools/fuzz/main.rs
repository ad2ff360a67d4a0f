//! Runs fxi's commands within libFuzzer, in the current folder. `tools/fuzz/run` builds and starts it.

#![no_main]

#[path = "../../tests/suite/fuzzing/targets.rs"]
mod targets;

use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs};

use targets::{TARGETS, Target};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = env::var("FXI_FUZZ").unwrap_or_default();
    TARGETS
        .iter()
        .find(|target| target.name == name)
        .expect("FXI_FUZZ names a target")
});

fn prepare() {
    let (root, inputs) = (
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."),
        env::var("FXI_FUZZ_INPUTS").unwrap(),
    );
    TARGET.prepare(&root, ".".as_ref());
    for (number, seed) in TARGET.seeds(&root).iter().enumerate() {
        fs::write(format!("{inputs}/seed-{number}"), seed).unwrap();
    }
}

libfuzzer_sys::fuzz_target!(init: prepare(), |input: &[u8]| {
    TARGET.write(".".as_ref(), input);
    // The input decides the command, so that a finding can be run again.
    let mut commands = TARGET.commands();
    let arguments = commands.nth(input.len() % commands.len()).unwrap();
    fxi::main(["fxi"].into_iter().chain(arguments).map(Into::into));
});
