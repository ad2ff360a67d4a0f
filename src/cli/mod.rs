//! The `fxi` command: flags, paths, threads and exit statuses. Start at [`main`].

mod analysis;
mod args;
mod batch;
mod check;
mod configs;
mod dumps;
mod explain;
mod explore;
mod extract;
mod help;
mod ingest;
mod inputs;
#[cfg(feature = "eval")]
mod numeric;
mod ops;
mod parallel;
mod partition;
mod spec;
mod stats;
mod sweep;
mod testing;

use std::io::{self, Write};
use std::process::ExitCode;

use anstream::{AutoStream, ColorChoice};
use clap::{CommandFactory, FromArgMatches};

use self::args::{Arguments, Color, Command, TextOrJson};
use self::batch::Batch;
use crate::report::{self, Format, values};

/// How a run ended, from best to worst. The number is the exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Clean = 0,
    Faults = 1,
    Failed = 2,
}

/// Runs the command with the process's arguments.
pub fn main() -> ExitCode {
    let arguments = Arguments::from_arg_matches(&help::command().get_matches()).unwrap_or_else(|error| error.exit());
    arguments.color.apply();
    let wants_json = arguments.command.wants_json();
    let exit = run(arguments.command).unwrap_or_else(|error| {
        complain(&report::inert(&format!("error: {error}")));
        if wants_json {
            let _ = print(&format!("{}\n", serde_json::json!({"schema": 1, "ok": false, "error": error.to_string()})));
        }
        Exit::Failed
    });
    ExitCode::from(exit as u8)
}

fn run(command: Command) -> io::Result<Exit> {
    match command {
        Command::Check(arguments) => check::run(&arguments),
        Command::Infer { inputs, aten, format } => {
            let with_paths = inputs.paths.len() > 1 || inputs.paths.iter().any(|path| path.is_dir());
            let findings_aside = format == TextOrJson::Text;
            let format: &dyn Format =
                if findings_aside { &values::Annotated { with_paths, aten } } else { &values::Json };
            Batch { inputs: &inputs, frame: format.frame(), findings_aside, sidecars: false }.print(format)
        }
        Command::Partition(arguments) => partition::run(&arguments),
        Command::Extract(arguments) => extract::run(&arguments),
        Command::Ingest(arguments) => ingest::run(&arguments),
        Command::Sweep(arguments) => sweep::run(&arguments),
        Command::Stats(arguments) => stats::run(&arguments),
        Command::Analysis(command) => command.run(),
        #[cfg(feature = "eval")]
        Command::Numeric(command) => command.run(),
        Command::Testing(command) => command.run(),
        Command::Dumps(command) => command.run(),
        Command::Spec(command) => command.run(),
        Command::Explore(command) => command.run(),
        Command::Ops(arguments) => ops::run(&arguments),
        Command::Explain { code, all } => print(&explain::explain(code.as_deref(), all)?),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "fxi", &mut script);
            print(&String::from_utf8_lossy(&script))
        }
    }
}

fn print(text: &str) -> io::Result<Exit> {
    let mut stdout = io::stdout().lock();
    delivered(stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush())).map(|_| Exit::Clean)
}

/// Whether output reached its reader. One that has closed the pipe has seen enough, which is no error.
fn delivered(written: io::Result<()>) -> io::Result<bool> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        Err(error) => Err(io::Error::other(format!("cannot write the output: {}", crate::source::cause(&error)))),
        Ok(()) => Ok(true),
    }
}

/// The format for findings that go to standard error.
fn short_findings() -> report::Short {
    report::Short { color: AutoStream::choice(&io::stderr()) != ColorChoice::Never }
}

/// Writes a line to standard error. If that fails, there is nobody left to tell.
fn complain(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}

impl Color {
    fn apply(self) {
        match self {
            Color::Auto => ColorChoice::Auto,
            Color::Always => ColorChoice::Always,
            Color::Never => ColorChoice::Never,
        }
        .write_global();
    }
}
