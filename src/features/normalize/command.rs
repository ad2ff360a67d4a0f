//! `fxi normalize`

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use super::Normalizer;
use crate::base::diag::Code;
use crate::base::wording::{inert, inert_lines, many};
use crate::command::inputs::Input;
use crate::command::{Exit, Sink, complain, delivered};
use crate::load::{Dump, clean};
use crate::source::{Source, cause, exact_bytes};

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

pub(crate) fn run(arguments: &Arguments, sink: &Sink) -> io::Result<Exit> {
    let normalizer = Normalizer::new()
        .drop_empty_lines(arguments.drop_empty_lines)
        .drop_strides(arguments.drop_strides)
        .drop_devices(arguments.drop_devices)
        .drop_releases(arguments.drop_releases)
        .rename(arguments.rename);
    let (input, name) = (Input::named(&arguments.path), arguments.path.display());
    let text = input.open().map_or(Ok(Vec::new()), |dump| text_of(dump?));
    let text = text.map_err(|error| io::Error::other(format!("cannot read {name}: {}", cause(&error))))?;
    match normalizer.apply_to_bytes(&text) {
        // A pipe gets every byte, and a terminal none that would act on it.
        Ok(normal) if io::stdout().is_terminal() => sink.text(&inert_lines(&String::from_utf8_lossy(&normal))),
        Ok(normal) => {
            let mut stdout = io::stdout().lock();
            delivered(stdout.write_all(&normal).and_then(|()| stdout.flush())).map(|_| Exit::Clean)
        }
        Err(finding) if finding.code() == Code::NoGraph => {
            Err(io::Error::other(format!("{name}: {}", finding.message())))
        }
        Err(finding) => {
            let line = Source::from_reader(&text[..])?.position(finding.span().range().start).line;
            complain(&inert(&format!("{name}:{line}: {finding}")));
            Ok(Exit::Faults)
        }
    }
}

fn text_of(dump: Dump<'_>) -> io::Result<Vec<u8>> {
    let Some(number) = dump.selected else { return exact_bytes(dump.reader) };
    let mut text = None;
    let total = dump.for_each(|source, parsed, _| text = Some(clean::text(&source, &parsed.graphs[0])))?;
    let missing = || io::Error::other(format!("it holds {}, so there is no #{number}", many(total, "graph")));
    text.map(String::into_bytes).ok_or_else(missing)
}
