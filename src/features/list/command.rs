//! `fxi list`

use std::io;
use std::path::PathBuf;

use serde_json::json;

use super::{Catalog, report};
use crate::command::flags::TextOrJson;
use crate::command::{Exit, Sink, complain, inputs};

/// List the graphs of logs and folders, and say what changed when a frame was recompiled
#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    /// Files, folders to search, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// How to show the graphs
    #[arg(long, default_value = "text")]
    format: TextOrJson,
}

pub(crate) fn run(arguments: &Arguments, sink: &Sink) -> io::Result<Exit> {
    let (mut catalog, mut files, mut failures) = (Catalog::default(), Vec::new(), Vec::new());
    for input in inputs::discover(&arguments.paths) {
        let (path, mut entries) = (input.path().to_string_lossy().into_owned(), Vec::new());
        let failure = crate::command::stream_graphs::for_each_graph(&input, |source, graph, number| {
            entries.push(catalog.enter(input.path(), source, graph, number))
        });
        failures.extend(failure.map(|error| json!({"path": path, "error": error})));
        files.extend((!entries.is_empty()).then_some((path, entries)));
    }
    match arguments.format {
        TextOrJson::Json => {
            sink.text(&format!("{}\n", json!({"files": report::json(&files), "failures": failures})))?
        }
        TextOrJson::Text if files.is_empty() => Exit::Clean,
        TextOrJson::Text => sink.text(&report::text(&files))?,
    };
    if files.is_empty() && failures.is_empty() {
        complain(&format!("error: {}", inputs::NOTHING_FOUND));
    }
    Ok(if files.is_empty() || !failures.is_empty() { Exit::Failed } else { Exit::Clean })
}
