//! `fxi ingest`

use std::collections::BTreeMap;
use std::io;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::ensure;

use super::report::Report;
use super::{Arrival, Delivery, Fields, batches, ingest, shared_text};
use crate::base::redact::Redaction;
use crate::base::wording::{inert, many};
use crate::command::configs::Configs;
use crate::command::flags::{Inputs, TextOrJson, Work};
use crate::command::inputs::{self, Input};
use crate::command::sharing::Sharing;
use crate::command::{Exit, Sink, complain, parallel, short_findings, summarize};
use crate::config::Config;
use crate::features::corpus::sweep::report::model_lines;
use crate::features::corpus::{Corpus, ModelKey};
use crate::load::check::Checked;
use crate::load::sidecar::document::{self, Malformed};
use crate::load::sidecar::{self, points};
use crate::output::{File, Format};
use crate::source::Source;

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

    #[command(flatten)]
    sharing: Sharing,

    /// How to show what was done
    #[arg(long, default_value = "text")]
    format: TextOrJson,
}

/// What is to be done with one file.
enum Intake {
    Add(ModelKey, Vec<Arrival>),
    /// A stored pattern of another corpus is not a model's graph.
    StoredPattern,
    Refuse(Exit),
}

pub(crate) fn run(arguments: &Arguments, sink: &Sink) -> anyhow::Result<Exit> {
    let (arrivals, mut exit) = gather(arguments)?;
    ensure!(
        !arrivals.is_empty() || exit != Exit::Clean,
        inputs::NOTHING_FOUND
    );
    let mut report = Report::default();
    if !arrivals.is_empty() {
        let corpus = Corpus::create(&arguments.into)?;
        exit = exit.max(deliver(
            &corpus,
            &deliveries(&corpus, arrivals, arguments)?,
            &mut report,
        )?);
    }
    match arguments.format {
        TextOrJson::Json => sink.json(&report),
        TextOrJson::Text => sink.text(&report.text()),
    }?;
    Ok(exit)
}

/// A model is read back under the configuration that a sweep will use, whatever flags chose among the findings.
fn deliveries(
    corpus: &Corpus,
    arrivals: BTreeMap<ModelKey, Vec<Arrival>>,
    arguments: &Arguments,
) -> io::Result<Vec<Delivery>> {
    let settings = arguments.inputs.settings.file.settings();
    let mut configs = Configs::new(&settings)?;
    let delivery = |(key, arrivals)| {
        let folder = corpus.model_folder(&key);
        let nearest = folder
            .ancestors()
            .find(|folder| folder.is_dir())
            .unwrap_or(&corpus.root);
        Ok(Delivery {
            config: configs.of_folder(nearest)?,
            key,
            arrivals,
        })
    };
    arrivals.into_iter().map(delivery).collect()
}

fn deliver(corpus: &Corpus, deliveries: &[Delivery], report: &mut Report) -> io::Result<Exit> {
    // One at a time and in order, so that the first model to have a pattern is always the same.
    let (work, mut exit) = (
        Work {
            jobs: Some(NonZeroUsize::MIN),
        },
        Exit::Clean,
    );
    let add = |batch: &&[Delivery]| match ingest(corpus, batch) {
        Ok(results) => results,
        Err(error) => std::iter::repeat_n(Arc::new(error), batch.len())
            .map(Err)
            .collect(),
    };
    let mut keys = deliveries.iter().map(|delivery| &delivery.key);
    parallel::in_order(
        &Vec::from_iter(batches(deliveries)),
        &work,
        add,
        |results, bar| {
            for (result, key) in results.into_iter().zip(&mut keys) {
                let (status, remarks) = match &result {
                    Ok(done) if done.report.failed() => {
                        (Exit::Faults, model_lines(&done.report).collect())
                    }
                    Ok(done) => (Exit::Clean, model_lines(&done.report).collect()),
                    Err(error) => (
                        Exit::Failed,
                        inert(&format!("error: {key}: {error}")).into_owned(),
                    ),
                };
                exit = exit.max(status);
                bar.suspend(|| remarks.lines().for_each(complain));
                report.models.extend(result);
            }
            Ok(())
        },
    )?;
    Ok(exit)
}

/// The graphs to add to each model. Each file's findings are reported, and one with an error is left out.
fn gather(arguments: &Arguments) -> io::Result<(BTreeMap<ModelKey, Vec<Arrival>>, Exit)> {
    let (mut arrivals, mut exit, mut patterns) =
        (BTreeMap::<ModelKey, Vec<Arrival>>::new(), Exit::Clean, 0);
    let inputs = Configs::attach(
        &arguments.inputs.settings,
        inputs::discover(&arguments.inputs.paths),
    )?;
    let read = |(config, input): &(Config, Input)| intake(input, config, arguments);
    parallel::in_order(&inputs, &arguments.inputs.work, read, |read, bar| {
        let Some((intake, remarks)) = read else {
            return Ok(());
        };
        bar.suspend(|| remarks.lines().for_each(complain));
        match intake {
            Intake::Add(key, graphs) => arrivals.entry(key).or_default().extend(graphs),
            Intake::StoredPattern => patterns += 1,
            Intake::Refuse(status) => exit = exit.max(status),
        }
        Ok(())
    })?;
    if patterns > 0 {
        summarize(&format!(
            "Passed over {}: patterns are made from the graphs.",
            many(patterns, "stored pattern")
        ));
    }
    Ok((arrivals, exit))
}

/// With what there is to say about the file. `None` if it was found in a folder and holds no graph.
fn intake(input: &Input, config: &Config, arguments: &Arguments) -> Option<(Intake, String)> {
    let (source, checked) = input.check(config, false)?;
    let is_pattern = input.path().ends_with(points::REPRO)
        && checked.graphs().any(|(graph, _)| graph.name() == "Repro");
    if is_pattern && matches!(input, Input::Found(_)) {
        return Some((Intake::StoredPattern, String::new()));
    }
    let (path, counts) = (input.path().to_string_lossy(), checked.counts());
    let findings = short_findings().file(&File {
        path: &path,
        source: &source,
        checked: &checked,
    });
    let refuse =
        |status, why: String| (Intake::Refuse(status), format!("{findings}{}", inert(&why)));
    Some(
        match arguments
            .model
            .clone()
            .or_else(|| ModelKey::of_graph(input.path()))
        {
            _ if counts.graphs == 0 => refuse(Exit::Failed, format!("{path}: not ingested")),
            _ if counts.errors > 0 => refuse(Exit::Faults, format!("{path}: not ingested")),
            None => refuse(
                Exit::Failed,
                format!("error: {path} is not below a `models` folder, so it needs --model"),
            ),
            Some(key) => match arrivals(
                input.path(),
                &source,
                &checked,
                &arguments.sharing.redaction(),
            ) {
                Ok(arrivals) => (Intake::Add(key, arrivals), findings),
                Err(malformed) => refuse(
                    Exit::Failed,
                    format!("error: {path} is not ingested: {malformed}"),
                ),
            },
        },
    )
}

/// A file that is one graph is copied. The graphs of any other are printed.
fn arrivals(
    path: &Path,
    source: &Source,
    checked: &Checked,
    redaction: &Redaction,
) -> Result<Vec<Arrival>, Malformed> {
    let is_copied =
        checked.counts().graphs == 1 && source.is_verbatim() && checked.selected.is_none();
    let origin = Some(path).filter(|path| is_copied && *path != Path::new("-"));
    let brought = origin
        .map(|origin| document::read::<Fields>(&sidecar::path_beside(origin)))
        .transpose()?;
    let brought = brought.flatten().unwrap_or_default();
    let arrivals = checked.graphs().map(|(graph, inference)| Arrival {
        origin: origin.map(Path::to_owned),
        text: shared_text::of_graph(graph, is_copied.then(|| source.text()), redaction),
        description: (!brought.contains_key("inputs"))
            .then(|| sidecar::describe(graph, inference))
            .flatten()
            .unwrap_or_default(),
        sidecar: brought.clone(),
    });
    Ok(arrivals.collect())
}
