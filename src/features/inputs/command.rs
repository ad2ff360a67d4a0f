//! `fxi inputs`

use std::path::PathBuf;

use crate::command::flags::{Settings, TextOrJson};
use crate::command::outputs::{Kind, Overwrite};
use crate::command::{Exit, Sink, summarize};
use crate::engines::eval::NamedData;
use crate::features::run::command::flags::Drawing;
use crate::features::run::command::loaded::Loaded;
use crate::features::run::report;

/// Generate the inputs of a graph, and show or save them
#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    /// A file with one graph, or - for standard input; FILE#3 picks a file's third graph
    graph: PathBuf,

    /// Also make the tangents of this backward graph
    #[arg(long, value_name = "GRAPH")]
    backward: Option<PathBuf>,

    /// Write the inputs to this safetensors file, in place of showing them
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,

    #[command(flatten)]
    overwrite: Overwrite,

    /// How to show the inputs
    #[arg(long, default_value = "text")]
    format: TextOrJson,

    #[command(flatten)]
    settings: Settings,

    #[command(flatten)]
    drawing: Drawing,
}

pub(crate) fn run(arguments: &Arguments, sink: &Sink) -> anyhow::Result<Exit> {
    let Arguments {
        graph,
        backward,
        save,
        overwrite,
        format,
        settings,
        drawing,
    } = arguments;
    let read = [graph]
        .into_iter()
        .chain(backward)
        .chain(&settings.file.config);
    overwrite.permit(save.iter().map(|path| (path, Kind::SavedInputs)), read)?;
    let (first, second) = match Loaded::read_step(graph, backward.as_deref(), settings, sink)? {
        Ok(graphs) => graphs,
        Err(exit) => return Ok(exit),
    };
    let generator = drawing.generator(graph, first.graph(), settings)?;
    let graphs = [&first].into_iter().chain(&second).map(Loaded::graph);
    let generator = drawing.with_stored(generator, graphs, &NamedData::new())?;
    let inputs = match generator.draw(first.graph(), second.as_ref().map(Loaded::graph)) {
        Ok(inputs) => inputs,
        Err(error) => return first.fail_step(second.as_ref(), &error, sink),
    };
    if let Some(path) = save {
        inputs.save(path)?;
        summarize(&report::saved(&inputs, "input", path));
    }
    let rows = || report::rows(&inputs, &[]);
    Ok(match format {
        TextOrJson::Json => sink.json(&report::GeneratedInputs { inputs: rows() })?,
        TextOrJson::Text if save.is_none() => sink.text(&report::values_table("input", &rows()))?,
        TextOrJson::Text => Exit::Clean,
    })
}
