//! `fxi infer`

use std::io;

use super::report;
use crate::command::batch::Batch;
use crate::command::flags::{Inputs, TextOrJson};
use crate::command::{EXIT_STATUS, Exit, Sink};
use crate::output::Format;

/// Print graphs with the inferred type of every node
#[derive(Debug, clap::Args)]
#[command(after_help = EXIT_STATUS)]
pub(crate) struct Arguments {
    #[command(flatten)]
    inputs: Inputs,

    /// Print the ATen calls that calls of the Python API come to, in their place
    #[arg(long, conflicts_with = "format")]
    aten: bool,

    /// How to show the types
    #[arg(long, default_value = "text")]
    format: TextOrJson,
}

pub(crate) fn run(
    &Arguments {
        ref inputs,
        aten,
        format,
    }: &Arguments,
    sink: &Sink,
) -> io::Result<Exit> {
    let with_paths = inputs.paths.len() > 1 || inputs.paths.iter().any(|path| path.is_dir());
    let findings_aside = format == TextOrJson::Text;
    let format: &dyn Format = if findings_aside {
        &report::Annotated { with_paths, aten }
    } else {
        &report::Json
    };
    Batch {
        sink,
        inputs,
        frame: format.frame(),
        findings_aside,
        findings_only: false,
    }
    .print(format)
}
