//! `fxi normalize`

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use anyhow::bail;

use super::{NormalizeError, Normalizer};
use crate::base::wording::cause;
use crate::base::wording::{inert, inert_lines};
use crate::command::inputs::Input;
use crate::command::{Exit, Sink, complain, delivered};

/// Print a dump without its comments and other noise, for a snapshot or a diff
#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    /// A file of any text, or - for standard input; FILE#3 picks a file's third graph
    #[arg(default_value = "-")]
    path: PathBuf,

    /// Also drop empty lines
    #[arg(long)]
    drop_empty_lines: bool,

    /// Leave the strides out of annotations
    #[arg(long, help_heading = PARSED)]
    drop_strides: bool,

    /// Leave the devices out of annotations
    #[arg(long, help_heading = PARSED)]
    drop_devices: bool,

    /// Leave out the `name = None` clauses
    #[arg(long, help_heading = PARSED)]
    drop_releases: bool,

    /// Name the nodes by position: arg0, arg1, v0, v1
    #[arg(long, help_heading = PARSED)]
    rename: bool,
}

const PARSED: &str = "Options that parse the text and print only its graphs";

pub(crate) fn run(arguments: &Arguments, sink: &Sink) -> anyhow::Result<Exit> {
    let normalizer = Normalizer::new()
        .drop_empty_lines(arguments.drop_empty_lines)
        .drop_strides(arguments.drop_strides)
        .drop_devices(arguments.drop_devices)
        .drop_releases(arguments.drop_releases)
        .rename(arguments.rename);
    let (input, name) = (Input::named(&arguments.path), arguments.path.display());
    let Some(dump) = input.open() else {
        return Ok(Exit::Clean);
    };
    match dump
        .map_err(NormalizeError::Unreadable)
        .and_then(|dump| normalizer.apply_to_dump(dump))
    {
        // A pipe gets every byte, and a terminal none that would act on it.
        Ok(normal) if io::stdout().is_terminal() => {
            Ok(sink.text(&inert_lines(&String::from_utf8_lossy(&normal)))?)
        }
        Ok(normal) => {
            let mut stdout = io::stdout().lock();
            delivered(stdout.write_all(&normal).and_then(|()| stdout.flush()))?;
            Ok(Exit::Clean)
        }
        Err(NormalizeError::Unparsed { finding, line }) => {
            complain(&inert(&format!("{name}:{line}: {finding}")));
            Ok(Exit::Faults)
        }
        Err(NormalizeError::Unreadable(error)) => bail!("cannot read {name}: {}", cause(&error)),
        Err(error) => bail!("{name}: {error}"),
    }
}
