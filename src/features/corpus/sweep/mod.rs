//! Checks a whole corpus: every graph, every model's invariants, and every stored pattern.

pub(crate) mod command;
#[cfg(feature = "eval")]
mod numeric;
pub(super) mod report;

use std::fs::File;
use std::path::{Path, PathBuf};

use super::baseline::{self, Baseline};
use super::graph_file::GraphFile;
use super::layout::{PatternFolders, is_graph, name_of};
use super::model::{Manifest, Model};
use super::verdict::{CorpusReport, ModelReport, Problem, Report, Shard};
use super::{Corpus, CorpusError, ModelKey, invariants, pattern};
use crate::command::inputs::{self, Input};
use crate::config::Config;

/// A piece of a sweep that can be done apart from the others.
enum Task {
    Model(ModelKey),
    Pattern(PathBuf),
    /// A file below `models/` that `fxi check` would read, although its name is not that of a model's graph.
    Stray(Input),
}

/// What a task found.
#[derive(Default)]
struct Found {
    model: Option<ModelReport>,
    corpus: CorpusReport,
}

struct Sweep<'a> {
    corpus: &'a Corpus,
    folders: PatternFolders,
    shard: Option<Shard>,
    /// Held from start to end if the sweep stamps, so that no stamp is about files that have since changed.
    lock: Option<File>,
    /// Graphs that fit in so many bytes are also run.
    #[cfg(feature = "eval")]
    numeric_limit: Option<u64>,
}

impl<'a> Sweep<'a> {
    fn new(corpus: &'a Corpus, shard: Option<Shard>, stamp: bool) -> Result<Self, CorpusError> {
        let lock = stamp.then(|| corpus.lock()).transpose()?;
        Ok(Sweep {
            corpus,
            folders: corpus.pattern_folders()?,
            shard,
            lock,
            #[cfg(feature = "eval")]
            numeric_limit: None,
        })
    }

    fn tasks(&self) -> Result<Vec<Task>, CorpusError> {
        let is_ours = |name: &str| self.shard.is_none_or(|shard| shard.holds(name));
        let (models, top) = (self.corpus.models()?, self.corpus.root.join("models"));
        if models.is_empty() {
            return Err(CorpusError::NoModels(top));
        }
        let models = models
            .into_iter()
            .filter(|key| is_ours(key.as_str()))
            .map(Task::Model);
        let is_stray = |name: &str| !is_graph(name) && !name.ends_with(".json") && is_ours(name);
        let strays = inputs::discover(&[top])
            .into_iter()
            .filter(|input| is_stray(&name_of(input.path())));
        let patterns = self
            .corpus
            .patterns()?
            .into_iter()
            .filter(|folder| is_ours(&name_of(folder)));
        Ok(models
            .chain(strays.map(Task::Stray))
            .chain(patterns.map(Task::Pattern))
            .collect())
    }

    /// The folder whose configuration governs a task.
    fn folder(&self, task: &Task) -> PathBuf {
        match task {
            Task::Model(key) => self.corpus.model_folder(key),
            Task::Pattern(folder) => folder.clone(),
            Task::Stray(input) => input.path().parent().unwrap_or(Path::new(".")).into(),
        }
    }

    fn run(&self, task: &Task, config: &Config) -> Found {
        match task {
            Task::Model(key) => self.model(key, config),
            Task::Pattern(folder) => Found {
                model: None,
                corpus: pattern::verify(folder, config),
            },
            Task::Stray(input) => Found {
                model: None,
                corpus: self.stray(input, config),
            },
        }
    }

    fn model(&self, key: &ModelKey, config: &Config) -> Found {
        let mut found = Found {
            model: None,
            corpus: self.listed_in_manifest(key),
        };
        let swept = Model::read(self.corpus, key, config).and_then(|model| {
            let report = found
                .model
                .insert(invariants::verify(&model, self.corpus, &self.folders));
            #[cfg(feature = "eval")]
            if let Some(limit) = self.numeric_limit {
                numeric::verify(&model, limit, report);
            }
            if self.lock.is_some() {
                model.stamp(report)
            } else {
                Ok(())
            }
        });
        found.corpus.failures.extend(
            swept
                .err()
                .map(|error| Problem::of_model(key, error.to_string())),
        );
        found
    }

    /// What a model's manifest lists, and the corpus lacks.
    fn listed_in_manifest(&self, key: &ModelKey) -> CorpusReport {
        let Ok(Some(manifest)) = Manifest::read(self.corpus, key) else {
            return CorpusReport::default();
        };
        let homeless = manifest
            .patterns
            .iter()
            .filter(|hash| !self.folders.contains_key(*hash));
        let present = self.corpus.graph_names(key).unwrap_or_default();
        // A model may be kept as its manifest alone, and its checks are then said to be skipped.
        let absent = manifest
            .graphs
            .iter()
            .filter(|name| !present.is_empty() && !present.contains(*name));
        let lists = |name: &str, lack: &str| {
            Problem::of_model(key, format!("its manifest lists {name}, which {lack}"))
        };
        CorpusReport {
            failures: homeless
                .map(|hash| lists(hash, "has no folder in canonical/"))
                .collect(),
            warnings: absent
                .map(|name| lists(name, "is not there, and so was not checked"))
                .collect(),
            ..CorpusReport::default()
        }
    }

    fn stray(&self, input: &Input, config: &Config) -> CorpusReport {
        let mut report = CorpusReport::default();
        let Some((source, checked)) = input.check(config, true) else {
            return report;
        };
        let file = GraphFile {
            path: input.path().into(),
            source,
            checked,
        };
        let subject = file
            .path
            .strip_prefix(&self.corpus.root)
            .unwrap_or(&file.path)
            .display()
            .to_string();
        let (list, message) = match file.first_error() {
            Some(error) => (&mut report.failures, error),
            None => (
                &mut report.warnings,
                "it is not named full_graph_*.py, so only `check` was run on it".into(),
            ),
        };
        list.insert(Problem { subject, message });
        report
    }

    fn finish(&self, parts: Vec<Found>) -> Report {
        let (mut models, mut corpus) = (Vec::new(), CorpusReport::default());
        for part in parts {
            models.extend(part.model);
            corpus.absorb(part.corpus);
        }
        let baseline = Baseline::of(&self.corpus.root).unwrap_or_else(|malformed| {
            corpus.failures.insert(Problem {
                subject: baseline::FILE.into(),
                message: malformed.to_string(),
            });
            None
        });
        Report::new(self.shard, models, corpus, baseline)
    }
}
