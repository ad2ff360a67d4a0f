//! The `fxi` command: finds the command that is asked for, and runs it. Start at [`main`].

mod commands;
mod completions;
mod help;
mod man;

use std::ffi::OsString;
use std::fmt::Display;
use std::process::ExitCode;

use clap::FromArgMatches;

use self::commands::Arguments;
use crate::base::wording::inert;
use crate::command::{Exit, Sink, complain, streams};

/// Runs a command line, whose first word is the program. It is no part of the library's interface.
pub fn main(words: impl IntoIterator<Item = OsString>) -> ExitCode {
    let words = Vec::from_iter(words);
    let parser = words
        .get(1)
        .and_then(|word| commands::parser_of(word.to_str()?));
    let parsed = parser
        .unwrap_or_else(help::command)
        .try_get_matches_from(&words)
        .and_then(|found| Arguments::from_arg_matches(&found));
    let wants_json =
        asks_for_json(&words) && parsed.as_ref().err().is_none_or(clap::Error::use_stderr);
    let sink = Sink::new(wants_json);
    let outcome = match parsed {
        Ok(Arguments { command, common }) => {
            streams::configure(common.color, common.quiet);
            command.run(&sink).map_err(|error| tell(&error))
        }
        Err(usage) => {
            let (_, text) = (usage.print(), usage.to_string());
            let reason = text
                .trim_start_matches("error: ")
                .split("\n\n")
                .next()
                .unwrap_or_default();
            if usage.use_stderr() {
                Err(reason.into())
            } else {
                Ok(Exit::Clean)
            }
        }
    };
    let mut exit = *outcome.as_ref().unwrap_or(&Exit::Failed);
    if wants_json && let Err(error) = sink.close(exit, outcome.err().as_deref()) {
        tell(&error);
        exit = Exit::Failed;
    }
    ExitCode::from(exit as u8)
}

/// Says why the run stopped, and returns the reason.
fn tell(error: &dyn Display) -> String {
    complain(&inert(&format!("error: {error}")));
    error.to_string()
}

/// Whether a script expects one JSON object. It does even if the other flags are wrong, so they are not parsed.
fn asks_for_json(words: &[OsString]) -> bool {
    let flags = words.split(|word| word == "--").next().unwrap_or_default();
    flags.iter().any(|flag| flag == "--format=json")
        || flags.windows(2).any(|pair| pair == ["--format", "json"])
}
