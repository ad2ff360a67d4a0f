//! `fxi stats`

use std::io;
use std::path::PathBuf;

use anyhow::ensure;

use super::{Counter, Timings, Usage, report};
use crate::base::wording::inert;
use crate::command::configs::Configs;
use crate::command::flags::{ConfigFile, TextOrJson, Work};
use crate::command::{Exit, Sink, complain, parallel, summarize};
use crate::config::Config;
use crate::features::corpus::{Corpus, ModelKey};

/// Count the operators, dtypes and patterns of a corpus, or estimate its models' times
#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    /// The corpus: a folder that holds models/ and canonical/
    root: PathBuf,

    /// Count only the models that match, such as 'hf/train/*'
    #[arg(long, value_name = "GLOB")]
    model: Option<globset::Glob>,

    /// Give a row for each model
    #[arg(long, group = "view")]
    by_model: bool,

    /// List the models that use a pattern, given by its hash or any part of its folder's name
    #[arg(long, group = "view", value_name = "HASH")]
    pattern: Option<String>,

    /// Estimate each model's time from this timing file
    #[arg(long, group = "view", value_name = "FILE")]
    timings: Option<PathBuf>,

    /// How many rows each table of totals has
    #[arg(long, value_name = "N", default_value = "15")]
    top: usize,

    /// How to show the counts
    #[arg(long, default_value = "text")]
    format: TextOrJson,

    #[command(flatten)]
    config: ConfigFile,

    #[command(flatten)]
    work: Work,
}

pub(crate) fn run(arguments: &Arguments, sink: &Sink) -> anyhow::Result<Exit> {
    let corpus = Corpus::open(&arguments.root)?;
    let counter = Counter::new(
        &corpus,
        arguments
            .timings
            .as_deref()
            .map(Timings::read)
            .transpose()?,
    )?;
    let (mut usages, exit) = count(
        &counter,
        &wanted_models(&corpus, arguments)?,
        arguments.work,
    )?;
    let summary = report::summary(&usages);
    if let Some(wanted) = &arguments.pattern {
        usages
            .iter_mut()
            .for_each(|usage| usage.patterns.retain(|name, _| name.contains(wanted)));
        usages.retain(|usage| !usage.patterns.is_empty());
        ensure!(
            !usages.is_empty(),
            "no model has a pattern whose name holds `{wanted}`"
        );
    }
    match arguments.format {
        TextOrJson::Json => sink.json(&report::Report::new(&usages)),
        _ if arguments.pattern.is_some() => sink.text(&report::users_of_patterns(&usages)),
        _ if arguments.timings.is_some() => sink.text(&report::estimates(&usages)),
        _ if arguments.by_model => sink.text(&report::by_model(&usages)),
        _ => sink.text(&report::overview(&usages, arguments.top)),
    }?;
    summarize(&summary);
    Ok(exit)
}

/// Each with the configuration that governs it.
fn wanted_models(
    corpus: &Corpus,
    arguments: &Arguments,
) -> anyhow::Result<Vec<(ModelKey, Config)>> {
    let mut models = corpus.models()?;
    if let Some(glob) = arguments.model.as_ref().map(globset::Glob::compile_matcher) {
        models.retain(|key| glob.is_match(key.as_str()));
    }
    let wanted = arguments
        .model
        .as_ref()
        .map_or(String::new(), |glob| format!(" that matches `{glob}`"));
    ensure!(!models.is_empty(), "the corpus has no model{wanted}");
    let settings = arguments.config.settings();
    let mut configs = Configs::new(&settings)?;
    models
        .into_iter()
        .map(|key| Ok((key.clone(), configs.of_folder(&corpus.model_folder(&key))?)))
        .collect()
}

/// Says what is wrong with each model as it goes.
fn count(
    counter: &Counter<'_>,
    models: &[(ModelKey, Config)],
    work: Work,
) -> io::Result<(Vec<Usage>, Exit)> {
    let (mut usages, mut exit) = (Vec::new(), Exit::Clean);
    let usage = |(key, config): &(ModelKey, Config)| counter.usage(key, config);
    parallel::in_order(models, &work, usage, |usage, bar| {
        let (status, errors) = match &usage {
            Ok(usage) if usage.faults.is_empty() => (Exit::Clean, Vec::new()),
            Ok(usage) => (
                Exit::Faults,
                usage
                    .faults
                    .iter()
                    .map(|fault| format!("{}: {fault}", usage.model))
                    .collect(),
            ),
            Err(error) => (Exit::Failed, vec![error.to_string()]),
        };
        exit = exit.max(status);
        errors
            .iter()
            .for_each(|error| bar.suspend(|| complain(&inert(&format!("error: {error}")))));
        usages.extend(usage);
        Ok(())
    })?;
    Ok((usages, exit))
}
