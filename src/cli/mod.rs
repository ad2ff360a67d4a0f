//! The `fxi` command: flags, paths, threads and exit statuses. Start at [`main`].

mod args;
mod batch;
mod explain;
mod inputs;

use std::io::{self, Write};
use std::process::ExitCode;

use anstream::{AutoStream, ColorChoice};
use clap::{CommandFactory, Parser};

use self::args::{Arguments, CheckFormat, Color, Command, InferFormat};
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
    let arguments = Arguments::parse();
    arguments.color.apply();
    let exit = run(arguments.command).unwrap_or_else(|error| {
        if error.kind() == io::ErrorKind::BrokenPipe {
            return Exit::Clean;
        }
        complain(&format!("error: {error}"));
        Exit::Failed
    });
    ExitCode::from(exit as u8)
}

fn run(command: Command) -> io::Result<Exit> {
    match command {
        Command::Check { inputs, format } => {
            let color = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
            let format: &dyn Format = match format {
                CheckFormat::Full => &report::Full { color },
                CheckFormat::Short => &report::Short { color },
                CheckFormat::Json => &report::Json,
                CheckFormat::Sarif => &report::Sarif,
                CheckFormat::Github => &report::Github,
            };
            batch::run(&inputs, format, None)
        }
        Command::Infer { inputs, format: InferFormat::Json } => batch::run(&inputs, &values::Json, None),
        Command::Infer { inputs, format: InferFormat::Text } => {
            let with_paths = inputs.paths.len() > 1 || inputs.paths.iter().any(|path| path.is_dir());
            let findings = report::Short { color: AutoStream::choice(&io::stderr()) != ColorChoice::Never };
            batch::run(&inputs, &values::Annotated { with_paths }, Some(&findings))
        }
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
    stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()).map(|()| Exit::Clean)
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
