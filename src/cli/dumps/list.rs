//! `fxi list`

use std::io;
use std::path::PathBuf;

use serde_json::json;

use crate::cli::args::TextOrJson;
use crate::cli::{Exit, complain, inputs, print};
use crate::load::catalog::Catalog;
use crate::report::catalog;

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct Arguments {
    /// Files, folders to search, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// How to show the graphs
    #[arg(long, default_value = "text")]
    format: TextOrJson,
}

pub(super) fn run(arguments: &Arguments) -> io::Result<Exit> {
    let (mut catalog, mut files, mut failures) = (Catalog::default(), Vec::new(), Vec::new());
    for input in inputs::discover(&arguments.paths) {
        let (path, mut entries) = (input.path().to_string_lossy().into_owned(), Vec::new());
        let failure = super::for_each_graph(&input, |source, graph, number| {
            entries.push(catalog.enter(input.path(), source, graph, number))
        });
        failures.extend(failure.map(|error| json!({"path": path, "error": error})));
        files.extend((!entries.is_empty()).then_some((path, entries)));
    }
    match arguments.format {
        TextOrJson::Json => print(&format!("{}\n", json!({"files": catalog::json(&files), "failures": failures})))?,
        TextOrJson::Text if files.is_empty() => Exit::Clean,
        TextOrJson::Text => print(&catalog::text(&files))?,
    };
    if files.is_empty() && failures.is_empty() {
        complain(&format!("error: {}", inputs::NOTHING_FOUND));
    }
    Ok(if files.is_empty() || !failures.is_empty() { Exit::Failed } else { Exit::Clean })
}
