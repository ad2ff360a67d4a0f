//! `fxi inputs`

use std::io;
use std::path::PathBuf;

use super::loaded::Loaded;
use super::options::Drawing;
use crate::cli::args::{Settings, TextOrJson};
use crate::cli::inputs::spare;
use crate::cli::{Exit, print, summarize};
use crate::report::numeric;

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct Arguments {
    /// A file with one graph, or - for standard input; FILE#3 picks a file's third graph
    graph: PathBuf,

    /// Also make the tangents of this backward graph
    #[arg(long, value_name = "GRAPH")]
    backward: Option<PathBuf>,

    /// Write the inputs to this safetensors file, in place of showing them
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,

    /// How to show the inputs
    #[arg(long, default_value = "text")]
    format: TextOrJson,

    #[command(flatten)]
    settings: Settings,

    #[command(flatten)]
    drawing: Drawing,
}

pub(super) fn run(arguments: &Arguments) -> io::Result<Exit> {
    let Arguments { graph, backward, save, format, settings, drawing } = arguments;
    spare(save, [&**graph].into_iter().chain(backward.as_deref()))?;
    let (first, second) = match Loaded::read_step(graph, backward.as_deref(), settings, *format)? {
        Ok(graphs) => graphs,
        Err(exit) => return Ok(exit),
    };
    let generator = drawing.generator(graph, first.graph(), settings)?;
    let inputs = match generator.draw(first.graph(), second.as_ref().map(Loaded::graph)) {
        Ok(inputs) => inputs,
        Err(error) => return first.fail_step(second.as_ref(), &error, *format),
    };
    if let Some(path) = save {
        inputs.save(path)?;
        summarize(&numeric::saved(&inputs, "input", path));
    }
    match format {
        TextOrJson::Json => print(&numeric::inputs_json(&inputs)),
        TextOrJson::Text if save.is_none() => print(&numeric::values_table("input", &numeric::rows(&inputs, &[]))),
        TextOrJson::Text => Ok(Exit::Clean),
    }
}
