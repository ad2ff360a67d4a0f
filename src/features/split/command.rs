//! `fxi split`

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::base::atomic;
use crate::base::wording::{inert, many};
use crate::command::flags::TextOrJson;
use crate::command::inputs::Input;
use crate::command::outputs::{Kind, Overwrite};
use crate::command::stream_graphs::{ReadFailure, for_each_graph};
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

    #[command(flatten)]
    overwrite: Overwrite,

    /// How to show the files that were written
    #[arg(long, default_value = "text")]
    format: TextOrJson,
}

#[derive(Serialize)]
struct Written {
    written: Vec<String>,
    failures: Vec<ReadFailure>,
}

pub(crate) fn run(arguments: &Arguments, sink: &Sink) -> anyhow::Result<Exit> {
    let (mut written, mut outcome) = (Vec::new(), Ok(()));
    let failure = for_each_graph(
        &Input::named(&arguments.file),
        None,
        |source, graph, number| {
            if outcome.is_ok() {
                let path = arguments.out.join(clean::file_name(graph, number));
                outcome = write(arguments, &path, &clean::text(source, graph));
                written.push(path.to_string_lossy().into_owned());
            }
        },
    );
    outcome?;
    let report = Written {
        written,
        failures: Vec::from_iter(failure),
    };
    match arguments.format {
        TextOrJson::Json => sink.json(&report)?,
        TextOrJson::Text => sink.text(&String::from_iter(
            report
                .written
                .iter()
                .map(|path| format!("{}\n", inert(path))),
        ))?,
    };
    if !report.written.is_empty() {
        summarize(&format!("Wrote {}.", many(report.written.len(), "graph")));
    }
    Ok(if report.failures.is_empty() {
        Exit::Clean
    } else {
        Exit::Failed
    })
}

fn write(arguments: &Arguments, path: &Path, text: &str) -> anyhow::Result<()> {
    arguments
        .overwrite
        .permit([(path, Kind::Unmarked(text))], [&arguments.file])?;
    Ok(atomic::write(path, text)?)
}
