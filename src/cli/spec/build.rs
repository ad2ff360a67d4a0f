//! `fxi spec build`

use std::io;
use std::path::PathBuf;

use super::flags::{Choice, CommandLine};
use super::{CaseFormat, summarize};
use crate::cli::args::Settings;
use crate::cli::{Exit, print};
use crate::report::spec::cases;
use crate::spec::workload::write_graphs;

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct Arguments {
    #[command(flatten)]
    choice: Choice,

    /// Also write each case into this folder, as a graph file with a sidecar, for `fxi run`
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// How to show the cases
    #[arg(long, default_value = "text")]
    pub(super) format: CaseFormat,

    /// Leave out the summary
    #[arg(short, long)]
    quiet: bool,

    #[command(flatten)]
    settings: Settings,
}

pub(super) fn run(arguments: &Arguments) -> io::Result<Exit> {
    let Arguments { choice, settings, .. } = arguments;
    let sample = choice.built(CommandLine::new("build", settings), &choice.sources.catalog(settings)?)?;
    arguments.out.iter().try_for_each(|folder| write_graphs(&sample.cases, folder))?;
    print(&match arguments.format {
        CaseFormat::Text => cases::built(&sample),
        CaseFormat::Graph => cases::graphs(&sample.cases),
        CaseFormat::Json => cases::built_json(&sample),
    })?;
    summarize(&cases::built_summary("Built", &sample), arguments.quiet);
    Ok(Exit::Clean)
}
