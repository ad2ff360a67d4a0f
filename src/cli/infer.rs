//! `fxi infer`

use std::io;

use super::Exit;
use super::args::{Inputs, TextOrJson};
use super::batch::Batch;
use crate::report::{Format, values};

#[derive(Debug, clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    inputs: Inputs,

    /// Print the ATen calls that calls of the Python API come to, in their place
    #[arg(long, conflicts_with = "format")]
    aten: bool,

    /// How to show the types
    #[arg(long, default_value = "text")]
    format: TextOrJson,
}

pub(super) fn run(&Arguments { ref inputs, aten, format }: &Arguments) -> io::Result<Exit> {
    let with_paths = inputs.paths.len() > 1 || inputs.paths.iter().any(|path| path.is_dir());
    let findings_aside = format == TextOrJson::Text;
    let format: &dyn Format = if findings_aside { &values::Annotated { with_paths, aten } } else { &values::Json };
    Batch { inputs, frame: format.frame(), findings_aside, findings_only: false }.print(format)
}
