//! `fxi list`

use std::io;
use std::path::PathBuf;

use super::Catalog;
use super::report::{ListedFile, Listing};
use crate::command::flags::TextOrJson;
use crate::command::stream_graphs::for_each_graph;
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
    let (mut catalog, mut listing) = (Catalog::default(), Listing::default());
    for input in inputs::discover(&arguments.paths) {
        let mut file = ListedFile {
            path: input.path().to_string_lossy().into_owned(),
            graphs: Vec::new(),
        };
        listing
            .failures
            .extend(for_each_graph(&input, |source, graph, number| {
                file.graphs
                    .push(catalog.enter(input.path(), source, graph, number));
            }));
        listing
            .files
            .extend((!file.graphs.is_empty()).then_some(file));
    }
    match arguments.format {
        TextOrJson::Json => sink.json(&listing)?,
        TextOrJson::Text if listing.files.is_empty() => Exit::Clean,
        TextOrJson::Text => sink.text(&listing.text())?,
    };
    if listing.files.is_empty() && listing.failures.is_empty() {
        complain(&format!("error: {}", inputs::NOTHING_FOUND));
    }
    Ok(
        if listing.files.is_empty() || !listing.failures.is_empty() {
            Exit::Failed
        } else {
            Exit::Clean
        },
    )
}
