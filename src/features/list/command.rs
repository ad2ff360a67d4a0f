//! `fxi list`

use std::io;
use std::path::PathBuf;

use super::Catalog;
use super::report::{ListedFile, Listing};
use crate::command::flags::TextOrJson;
use crate::command::inputs::Input;
use crate::command::stream_graphs::for_each_graph;
use crate::command::{Exit, Sink, complain, inputs};
use crate::load::compilations::Reader;

/// List the graphs of logs and folders, and say why frames broke or were recompiled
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
    let (mut catalog, mut listing, mut runs) = (Catalog::default(), Listing::default(), Vec::new());
    for path in &arguments.paths {
        let mut reader = Reader::default();
        for input in inputs::discover(std::slice::from_ref(path)) {
            let mut graphs = Vec::new();
            // One graph alone says nothing of its compilation.
            let whole = (!matches!(input, Input::Selected(..))).then_some(&mut reader);
            let failure = for_each_graph(&input, whole, |source, graph, number| {
                graphs.push(catalog.enter(input.path(), source, graph, number));
            });
            let path = input.path().to_string_lossy().into_owned();
            listing.failures.extend(failure);
            listing
                .files
                .extend((!graphs.is_empty()).then_some(ListedFile { path, graphs }));
        }
        runs.push(reader.finish(path));
    }
    runs.iter()
        .flat_map(|run| &run.logs)
        .for_each(|log| listing.add(log));
    listing.name_graphs(&runs);
    match arguments.format {
        TextOrJson::Json => sink.json(&listing)?,
        TextOrJson::Text => sink.text(&listing.text())?,
    };
    if listing.is_empty() && listing.failures.is_empty() {
        complain(&format!("error: {}", inputs::NOTHING_FOUND));
    }
    Ok(if listing.is_empty() || !listing.failures.is_empty() {
        Exit::Failed
    } else {
        Exit::Clean
    })
}
