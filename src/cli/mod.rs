//! The `fxi` command: flags, paths, threads and exit statuses. Start at [`main`].

mod analysis;
mod args;
mod batch;
mod check;
mod configs;
mod corpus;
mod dumps;
mod explore;
mod help;
mod infer;
mod inputs;
#[cfg(feature = "eval")]
mod numeric;
mod output;
mod parallel;
mod reference;
mod spec;
mod testing;

use std::ffi::OsString;
use std::io;
use std::process::ExitCode;

use clap::FromArgMatches;

use self::args::{Arguments, Command};
use self::output::{complain, delivered, print, short_findings};
use crate::report::inert;

/// How a run ended, from best to worst. The number is the exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Clean = 0,
    Faults = 1,
    Failed = 2,
}

/// Runs a command line, whose first word is the program. It is no part of the library's interface.
pub fn main(words: impl IntoIterator<Item = OsString>) -> ExitCode {
    let words = Vec::from_iter(words);
    let fail = |reason: &str| {
        if asks_for_json(&words) {
            let _ = print(&format!("{}\n", serde_json::json!({"schema": 1, "ok": false, "error": reason})));
        }
        Exit::Failed
    };
    let parsed = help::command().try_get_matches_from(&words).and_then(|found| Arguments::from_arg_matches(&found));
    let exit = match parsed {
        Ok(arguments) => {
            arguments.color.apply();
            run(arguments.command).unwrap_or_else(|error| {
                complain(&inert(&format!("error: {error}")));
                fail(&error.to_string())
            })
        }
        Err(usage) => {
            let (_, text) = (usage.print(), usage.to_string());
            let reason = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
            if usage.use_stderr() { fail(reason) } else { Exit::Clean }
        }
    };
    ExitCode::from(exit as u8)
}

/// Whether a script expects one JSON object. It does even if the other flags are wrong, so they are not parsed.
fn asks_for_json(words: &[OsString]) -> bool {
    let flags = words.split(|word| word == "--").next().unwrap_or_default();
    flags.iter().any(|flag| flag == "--format=json") || flags.windows(2).any(|pair| pair == ["--format", "json"])
}

fn run(command: Command) -> io::Result<Exit> {
    match command {
        Command::Check(arguments) => check::run(&arguments),
        Command::Infer(arguments) => infer::run(&arguments),
        Command::Corpus(command) => command.run(),
        Command::Analysis(command) => command.run(),
        #[cfg(feature = "eval")]
        Command::Numeric(command) => command.run(),
        Command::Testing(command) => command.run(),
        Command::Dumps(command) => command.run(),
        Command::Spec(command) => command.run(),
        Command::Explore(command) => command.run(),
        Command::Reference(command) => command.run(),
    }
}
