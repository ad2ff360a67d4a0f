//! `fxi split`

use std::io;
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::base::atomic;
use crate::base::wording::{inert, many};
use crate::command::flags::TextOrJson;
use crate::command::inputs::Input;
use crate::command::{Exit, Sink, summarize};
use crate::load::clean;

/// Write each graph of a log as a clean file
#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    /// A log or any other file with graphs, or - for standard input
    file: PathBuf,

    /// The folder to write to, which is made if it does not exist
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,

    /// Replace files of the same names that hold something else
    #[arg(long)]
    force: bool,

    /// How to show the files that were written
    #[arg(long, default_value = "text")]
    format: TextOrJson,
}

pub(crate) fn run(arguments: &Arguments, sink: &Sink) -> io::Result<Exit> {
    let (mut written, mut outcome) = (Vec::new(), Ok(()));
    let failure =
        crate::command::stream_graphs::for_each_graph(&Input::named(&arguments.file), |source, graph, number| {
            if outcome.is_ok() {
                let path = arguments.out.join(clean::file_name(graph, number));
                outcome = write(&path, &clean::text(source, graph), arguments.force);
                written.push(path.to_string_lossy().into_owned());
            }
        });
    outcome?;
    let failures =
        Vec::from_iter(failure.iter().map(|error| json!({"path": arguments.file.to_string_lossy(), "error": error})));
    sink.text(&match arguments.format {
        TextOrJson::Json => format!("{}\n", json!({"written": written, "failures": failures})),
        TextOrJson::Text => written.iter().map(|path| format!("{}\n", inert(path))).collect(),
    })?;
    if !written.is_empty() {
        summarize(&format!("Wrote {}.", many(written.len(), "graph")));
    }
    Ok(if failure.is_some() { Exit::Failed } else { Exit::Clean })
}

fn write(path: &Path, text: &str, force: bool) -> io::Result<()> {
    if !force && std::fs::read(path).is_ok_and(|old| old != text.as_bytes()) {
        return Err(io::Error::other(format!("{} holds something else; --force replaces it", path.display())));
    }
    atomic::write(path, text)
}
