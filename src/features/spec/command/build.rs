//! `fxi spec build`

use super::CaseFormat;
use super::case_files::CaseFiles;
use super::flags::{Choice, CommandLine};
use crate::command::flags::ConfigFile;
use crate::command::{Exit, Sink, summarize};
use crate::features::spec::report::cases;
use crate::features::spec::workload::manifest::Manifest;

#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    choice: Choice,

    #[command(flatten)]
    files: CaseFiles,

    /// How to show the cases
    #[arg(long, default_value = "text")]
    format: CaseFormat,

    #[command(flatten)]
    config: ConfigFile,
}

pub(crate) fn run(arguments: &Arguments, sink: &Sink) -> anyhow::Result<Exit> {
    let (choice, settings) = (&arguments.choice, &arguments.config.settings());
    let sample = choice.built(
        CommandLine::new("build", settings),
        &choice.sources.catalog(settings)?,
    )?;
    arguments
        .files
        .write(&sample.cases, &choice.sources.cases)?;
    match arguments.format {
        CaseFormat::Text => sink.text(&cases::built(&sample)),
        CaseFormat::Graph => sink.text(&cases::graphs(&sample.cases)),
        CaseFormat::Json => sink.json(&Manifest::of(&sample)),
    }?;
    summarize(&cases::built_summary("Built", &sample));
    Ok(Exit::Clean)
}
