//! Every kind of file that fxi reads, damaged at random: the quick and seeded form of `tools/fuzz`.

mod targets;

use std::path::Path;
use std::process::Command;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::TestRunner;

use self::targets::{TARGETS, Target};
use crate::support::seeded;

const WORDS: [&str; 16] = [
    "",
    "0",
    "-1",
    "9223372036854775807",
    "-9223372036854775808",
    "1e999",
    "NaN",
    "None",
    "null",
    "[]",
    "{}",
    "\"",
    "(",
    "\n",
    "é",
    "\0",
];

/// Replaces a word of the input, or else the one byte that is there.
fn damage(input: &mut Vec<u8>, place: Index, word: &str) {
    let (at, is_word) = (place.index(input.len()), |byte: &&u8| {
        byte.is_ascii_alphanumeric()
    });
    let before = input[..at].iter().rev().take_while(is_word).count();
    let after = input[at..].iter().take_while(is_word).count().max(1);
    input.splice(at - before..at + after, word.bytes());
}

fn status(scratch: &Path, arguments: &[&str]) -> (Option<i32>, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_fxi"))
        .args(arguments)
        .current_dir(scratch)
        .output()
        .unwrap();
    (
        output.status.code(),
        format!(
            "fxi {}: {}",
            arguments.join(" "),
            String::from_utf8_lossy(&output.stderr)
        ),
    )
}

fn prepared(target: &Target) -> tempfile::TempDir {
    let scratch = tempfile::tempdir().unwrap();
    target.prepare(".".as_ref(), scratch.path());
    scratch
}

#[test]
fn each_command_of_a_target_reads_its_undamaged_files() {
    for target in &TARGETS {
        let scratch = prepared(target);
        for arguments in target.commands() {
            let (status, told) = status(scratch.path(), &arguments);
            assert!(matches!(status, Some(0 | 1)), "{}: {told}", target.name);
        }
    }
}

#[test]
fn a_damaged_file_ends_a_command_with_one_of_its_statuses() {
    for target in &TARGETS {
        let (scratch, seeds) = (prepared(target), target.seeds(".".as_ref()));
        let edits = prop::collection::vec((any::<Index>(), select(&WORDS[..])), 1..4);
        let cases = (
            any::<Index>(),
            edits,
            select(Vec::from_iter(target.commands())),
        );
        let outcome = TestRunner::new(seeded(40)).run(&cases, |(seed, edits, arguments)| {
            let mut input = seed.get(&seeds).clone();
            edits
                .into_iter()
                .for_each(|(place, word)| damage(&mut input, place, word));
            target.write(scratch.path(), &input);
            let (status, told) = status(scratch.path(), &arguments);
            prop_assert!(matches!(status, Some(0..=2)), "{told}");
            Ok(())
        });
        outcome.unwrap_or_else(|failure| panic!("{}: {failure}", target.name));
    }
}
