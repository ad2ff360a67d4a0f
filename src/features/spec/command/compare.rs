//! `fxi spec compare`

use std::path::PathBuf;

use crate::command::{Exit, Sink, summarize};
use crate::features::spec::compare::{Comparison, Evidence, Results, Run};
use crate::features::spec::report::verdicts;
use crate::features::spec::workload::manifest::Manifest;

#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    /// The workload's manifest.json, or its folder
    manifest: PathBuf,

    /// A torch.profiler trace of the workload, gzipped or not; repeat it for a run in several parts
    #[arg(long, value_name = "FILE", required = true)]
    truth: Vec<PathBuf>,

    /// A folder with the ROCTX marker and counter CSVs to judge [default: the trace's own operators]
    #[arg(long, value_name = "DIR")]
    markers: Option<PathBuf>,

    /// The results that the workload saved [default: results.jsonl beside the manifest]
    #[arg(long, value_name = "FILE")]
    results: Option<PathBuf>,

    /// List every case, and not only those that fail
    #[arg(long)]
    all: bool,

    /// How to show the verdicts
    #[arg(long, default_value = "text")]
    format: VerdictFormat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum VerdictFormat {
    Text,
    Json,
    Junit,
}

pub(crate) fn run(arguments: &Arguments, sink: &Sink) -> anyhow::Result<Exit> {
    let given = &arguments.manifest;
    let path = if given.is_dir() {
        given.join("manifest.json")
    } else {
        given.clone()
    };
    let manifest = Manifest::read(&path)?;
    let results = arguments
        .results
        .clone()
        .or(Some(path.with_file_name("results.jsonl")).filter(|path| path.exists()));
    let results = results
        .map(|path| Results::read(&path, &manifest.workload))
        .transpose()?;
    let (mut truth, mut markers) = (Evidence::default(), Evidence::default());
    arguments
        .truth
        .iter()
        .try_for_each(|path| truth.read_trace(path))?;
    let hook = arguments
        .markers
        .as_ref()
        .map(|folder| markers.read_roctx(folder))
        .transpose()?;

    let comparison = Comparison::new(
        manifest,
        &Run {
            truth,
            markers: hook.map(|hook| (markers, hook)),
            results,
        },
    );
    match arguments.format {
        VerdictFormat::Text => sink.text(&verdicts::text(&comparison, arguments.all)),
        VerdictFormat::Json => sink.json(&verdicts::Report::new(&comparison)),
        VerdictFormat::Junit => sink.text(&verdicts::junit(&comparison)?),
    }?;
    summarize(&verdicts::summary(&comparison));
    Ok(if comparison.is_success() {
        Exit::Clean
    } else {
        Exit::Faults
    })
}
