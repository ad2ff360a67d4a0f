//! The `fxi` command: flags, paths, threads and exit statuses. Start at [`main`].

mod analysis;
mod args;
mod batch;
mod bindings;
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
use self::output::{complain, delivered, has_color, is_quiet, print, short_findings, summarize};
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
    let parsed = help::command().try_get_matches_from(&words).and_then(|found| Arguments::from_arg_matches(&found));
    let wants_json = asks_for_json(&words) && parsed.as_ref().err().is_none_or(clap::Error::use_stderr);
    let tell = |error: io::Error| {
        complain(&inert(&format!("error: {error}")));
        error.to_string()
    };
    let command = || match parsed {
        Ok(Arguments { command, color, quiet }) => {
            output::configure(color, quiet);
            run(command).map_err(tell)
        }
        Err(usage) => {
            let (_, text) = (usage.print(), usage.to_string());
            let reason = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
            if usage.use_stderr() { Err(reason.into()) } else { Ok(Exit::Clean) }
        }
    };
    let exit = if wants_json { output::as_json(command).map_err(tell) } else { command() }.unwrap_or(Exit::Failed);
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
