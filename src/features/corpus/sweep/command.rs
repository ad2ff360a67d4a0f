//! `fxi sweep`

use std::path::{Path, PathBuf};

use super::{Sweep, Task, report};
use crate::command::configs::Configs;
use crate::command::flags::{ConfigFile, Work};
use crate::command::{Exit, Sink, complain, is_quiet, parallel, summarize};
use crate::config::Config;
use crate::features::corpus::Corpus;
use crate::features::corpus::verdict::{Report, Shard};
use crate::load::sidecar::document;

/// Check every graph and invariant of a corpus
#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    /// The corpus: a folder that holds models/ and canonical/
    #[arg(required_unless_present = "merge")]
    root: Option<PathBuf>,

    /// Write each verdict into the graph's sidecar; nothing is written otherwise
    #[arg(long)]
    stamp: bool,

    /// Also run each graph that fits in this much memory, whole and as its regions, and compare the results
    #[cfg(feature = "eval")]
    #[arg(long, value_name = "SIZE", num_args = 0..=1, require_equals = true, default_missing_value = "256MiB")]
    #[arg(value_parser = crate::ir::units::memory, conflicts_with = "merge")]
    numeric: Option<i64>,

    /// Do only part K of N
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,

    /// Sweep nothing, but merge the JSON reports of all shards
    #[arg(long, value_name = "REPORT", num_args = 1.., conflicts_with_all = ["root", "stamp", "shard"])]
    merge: Vec<PathBuf>,

    /// How to show the verdicts
    #[arg(long, default_value = "text")]
    format: SweepFormat,

    #[command(flatten)]
    config: ConfigFile,

    #[command(flatten)]
    work: Work,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum SweepFormat {
    Text,
    Json,
    Junit,
}

pub(crate) fn run(arguments: &Arguments, sink: &Sink) -> anyhow::Result<Exit> {
    let report = match &arguments.root {
        Some(root) => perform(root, arguments)?,
        None => {
            let shards = arguments
                .merge
                .iter()
                .map(|path| document::require(path))
                .collect::<Result<_, _>>()?;
            Report::merge(shards)?
        }
    };
    match arguments.format {
        SweepFormat::Text => sink.text(&report::text(&report)),
        SweepFormat::Json => sink.json(&report),
        SweepFormat::Junit => sink.text(&report::junit(&report)?),
    }?;
    // A failure is loud even when the report goes to a file.
    if arguments.format != SweepFormat::Text && (arguments.stamp || !is_quiet()) {
        report::text(&report).lines().for_each(complain);
    }
    summarize(&report::summary(&report));
    Ok(if report.ok { Exit::Clean } else { Exit::Faults })
}

fn perform(root: &Path, arguments: &Arguments) -> anyhow::Result<Report> {
    let corpus = Corpus::open(root)?;
    let sweep = Sweep::new(&corpus, arguments.shard, arguments.stamp)?;
    #[cfg(feature = "eval")]
    let sweep = Sweep {
        numeric_limit: arguments.numeric.map(i64::unsigned_abs),
        ..sweep
    };

    let settings = arguments.config.settings();
    let (mut configs, mut tasks, mut parts) = (Configs::new(&settings)?, Vec::new(), Vec::new());
    for task in sweep.tasks()? {
        tasks.push((configs.of_folder(&sweep.folder(&task))?, task));
    }
    let run = |(config, task): &(Config, Task)| sweep.run(task, config);
    parallel::in_order(&tasks, &arguments.work, run, |part, _| {
        parts.push(part);
        Ok(())
    })?;
    Ok(sweep.finish(parts))
}
