//! `fxi check`

use std::io;

use anstream::{AutoStream, ColorChoice};

use super::Exit;
use super::args::{CheckFormat, Inputs};
use super::batch::Batch;
use crate::report::{self, Format};

#[derive(Debug, clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    inputs: Inputs,

    /// How to show the findings
    #[arg(long, default_value = "full")]
    pub(super) format: CheckFormat,
}

pub(super) fn run(arguments: &Arguments) -> io::Result<Exit> {
    let color = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
    let format: &dyn Format = match arguments.format {
        CheckFormat::Full => &report::Full { color },
        CheckFormat::Short => &report::Short { color },
        CheckFormat::Json => &report::Json,
        CheckFormat::Sarif => &report::Sarif,
        CheckFormat::Github => &report::Github,
    };
    Batch { inputs: &arguments.inputs, frame: format.frame(), findings_aside: false, sidecars: true }.print(format)
}
