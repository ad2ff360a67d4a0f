//! Checks a whole corpus: every graph, every model's invariants, and every stored pattern.

pub(crate) mod command;
pub(crate) mod report;

use std::fs::File;
use std::io;
use std::path::PathBuf;

use super::baseline::{self, Baseline};
use super::layout::{PatternFolders, name_of};
use super::model::Model;
use super::verdict::{CorpusReport, ModelReport, Problem, Report, Shard};
use super::{Corpus, ModelKey, pattern};
use crate::load::sidecar::document;

/// A piece of a sweep that can be done apart from the others.
pub(crate) enum Task {
    Model(ModelKey),
    Pattern(PathBuf),
}

/// What a task found.
pub(crate) struct Done(pub(crate) Option<ModelReport>, CorpusReport);

pub(crate) struct Sweep<'a> {
    corpus: &'a Corpus,
    folders: PatternFolders,
    shard: Option<Shard>,
    /// Held from start to end if the sweep stamps, so that no stamp is about files that have since changed.
    lock: Option<File>,
    /// Set if graphs are to be run.
    #[cfg(feature = "eval")]
    numeric: Option<Box<super::model::Numeric>>,
}

impl<'a> Sweep<'a> {
    pub(crate) fn new(corpus: &'a Corpus, shard: Option<Shard>, stamp: bool) -> io::Result<Self> {
        let lock = stamp.then(|| corpus.lock()).transpose()?;
        Ok(Sweep {
            corpus,
            folders: corpus.pattern_folders()?,
            shard,
            lock,
            #[cfg(feature = "eval")]
            numeric: None,
        })
    }

    #[cfg(feature = "eval")]
    pub(crate) fn numeric(self, numeric: Option<Box<super::model::Numeric>>) -> Self {
        Sweep { numeric, ..self }
    }

    pub(crate) fn tasks(&self) -> io::Result<Vec<Task>> {
        let is_ours = |name: &str| self.shard.is_none_or(|shard| shard.holds(name));
        let models = self.corpus.models()?;
        if models.is_empty() {
            return Err(io::Error::other(format!(
                "{} holds no graph and no manifest",
                self.corpus.root.join("models").display()
            )));
        }
        let models = models.into_iter().filter(|key| is_ours(key.as_str())).map(Task::Model);
        let patterns =
            self.corpus.patterns()?.into_iter().filter(|folder| is_ours(&name_of(folder))).map(Task::Pattern);
        Ok(models.chain(patterns).collect())
    }

    pub(crate) fn run(&self, task: &Task) -> Done {
        let key = match task {
            Task::Model(key) => key,
            Task::Pattern(folder) => return Done(None, pattern::verify(folder)),
        };
        let problem = |message| Problem { subject: format!("models/{key}"), message };
        let listed =
            Model::manifest(self.corpus, key).ok().flatten().into_iter().flat_map(|manifest| manifest.patterns);
        let homeless = listed.filter(|hash| !self.folders.contains_key(hash));
        let failures =
            homeless.map(|hash| problem(format!("its manifest lists {hash}, which has no folder in canonical/")));
        let mut corpus = CorpusReport { failures: failures.collect(), ..CorpusReport::default() };

        let mut fail = |error: io::Error| _ = corpus.failures.insert(problem(error.to_string()));
        let report = Model::read(self.corpus, key).map_err(&mut fail).ok().map(|model| {
            let report = model.verify(self.corpus, &self.folders);
            #[cfg(feature = "eval")]
            let report = self.numeric.iter().fold(report, |report, judge| model.verify_numerically(judge, report));
            if self.lock.is_some() {
                model.stamp(&report).unwrap_or_else(fail);
            }
            report
        });
        Done(report, corpus)
    }

    pub(crate) fn finish(&self, done: Vec<Done>) -> Report {
        let (mut models, mut corpus) = (Vec::new(), CorpusReport::default());
        for Done(model, part) in done {
            models.extend(model);
            corpus.absorb(part);
        }
        let baseline = document::read::<Baseline>(&self.corpus.root.join(baseline::FILE)).unwrap_or_else(|malformed| {
            corpus.failures.insert(Problem {
                subject: baseline::FILE.into(),
                message: malformed.within(&self.corpus.root).to_string(),
            });
            None
        });
        Report::new(self.shard, models, corpus, baseline)
    }
}
