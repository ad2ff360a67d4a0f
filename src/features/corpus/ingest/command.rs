//! `fxi ingest`

use std::collections::BTreeMap;
use std::io;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use serde_json::json;

use super::{Arrival, Delivery, Ingested, batches, ingest};
use crate::base::wording::{inert, many};
use crate::command::configs::Configs;
use crate::command::flags::{Inputs, TextOrJson, Work};
use crate::command::inputs::{self, Input};
use crate::command::{Exit, Sink, complain, parallel, short_findings};
use crate::config::Config;
use crate::features::corpus::sweep::report;
use crate::features::corpus::{Corpus, ModelKey};
use crate::output::{File, Format};

/// Add graphs to a corpus, with their sidecars, manifest and patterns
#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    inputs: Inputs,

    /// The corpus, which is made if it does not exist
    #[arg(long, value_name = "ROOT")]
    into: PathBuf,

    /// The model, such as hf/infer/Bert [default: each graph's path below its `models` folder]
    #[arg(long, value_name = "KEY")]
    model: Option<ModelKey>,

    /// How to show what was done
    #[arg(long, default_value = "text")]
    format: TextOrJson,
}

pub(crate) fn run(arguments: &Arguments, sink: &Sink) -> io::Result<Exit> {
    let (arrivals, mut exit) = gather(arguments)?;
    if arrivals.is_empty() && exit == Exit::Clean {
        return Err(io::Error::other(inputs::NOTHING_FOUND));
    }
    let (models, mut reports) = (Vec::from_iter(arrivals), Vec::new());
    if !models.is_empty() {
        let corpus = Corpus::create(&arguments.into)?;
        // One at a time and in order, so that the first model to have a pattern is always the same.
        let work = Work { jobs: Some(NonZeroUsize::MIN) };
        let add = |batch: &&[Delivery]| ingest(&corpus, batch);
        let mut keys = models.iter().map(|(key, _)| key);
        parallel::in_order(&Vec::from_iter(batches(&models)), &work, add, |outcomes, bar| {
            for (outcome, key) in outcomes?.into_iter().zip(&mut keys) {
                let (status, remarks) = match &outcome {
                    Ok(done) => (
                        if done.report.failed() { Exit::Faults } else { Exit::Clean },
                        report::model_lines(&done.report).collect(),
                    ),
                    Err(error) => (Exit::Failed, inert(&format!("error: {key}: {error}")).into_owned()),
                };
                exit = exit.max(status);
                bar.suspend(|| remarks.lines().for_each(complain));
                reports.extend(outcome);
            }
            Ok(())
        })?;
    }
    sink.text(&match arguments.format {
        TextOrJson::Json => format!("{}\n", json!({"models": reports})),
        TextOrJson::Text => reports.iter().map(line).collect(),
    })?;
    Ok(exit)
}

/// The graphs to add to each model. A file with an error is reported and left out.
fn gather(arguments: &Arguments) -> io::Result<(BTreeMap<ModelKey, Vec<Arrival>>, Exit)> {
    let findings = short_findings();
    let read = |(config, input): &(Config, Input)| {
        let (source, checked) = input.check(config, false)?;
        // The stored patterns of another corpus are not a model's graphs.
        if matches!(input, Input::Found(_))
            && checked.graphs().all(|(graph, _)| graph.name() == "Repro")
            && input.path().ends_with("repro.py")
        {
            return None;
        }
        let (path, counts) = (input.path().to_string_lossy(), checked.counts());
        if counts.errors > 0 {
            let errors = findings.file(&File { path: &path, source: &source, checked: &checked });
            return Some(Err((
                if counts.graphs == 0 { Exit::Failed } else { Exit::Faults },
                format!("{errors}{}: not ingested", inert(&path)),
            )));
        }
        let Some(key) = arguments.model.clone().or_else(|| ModelKey::of_graph(input.path())) else {
            return Some(Err((
                Exit::Failed,
                format!("error: {} is not below a `models` folder, so it needs --model", inert(&path)),
            )));
        };
        Some(Ok((
            key,
            match counts.graphs {
                1 if source.is_verbatim() && checked.selected.is_none() => {
                    vec![Arrival { origin: Some(input.path().into()), text: source.text().into() }]
                }
                _ => checked.graphs().map(|(graph, _)| Arrival { origin: None, text: graph.to_string() }).collect(),
            },
        )))
    };
    let (mut arrivals, mut exit) = (BTreeMap::<ModelKey, Vec<Arrival>>::new(), Exit::Clean);
    let inputs = Configs::attach(&arguments.inputs.settings, inputs::discover(&arguments.inputs.paths))?;
    parallel::in_order(&inputs, &arguments.inputs.work, read, |outcome, bar| {
        match outcome {
            Some(Ok((key, graphs))) => arrivals.entry(key).or_default().extend(graphs),
            Some(Err((status, remarks))) => {
                exit = exit.max(status);
                bar.suspend(|| remarks.lines().for_each(complain));
            }
            None => {}
        }
        Ok(())
    })?;
    Ok((arrivals, exit))
}

fn line(done: &Ingested) -> String {
    let Ingested { added, present, new_patterns, new_points, report } = done;
    format!(
        "{}: added {} ({present} already there), {}, {}; {} with no hash; round trip {}\n",
        inert(&report.model),
        many(*added, "graph"),
        many(*new_patterns, "new pattern"),
        many(*new_points, "new point"),
        many(report.unhashed_regions, "region"),
        if report.failed() { "FAILED" } else { "ok" },
    )
}
