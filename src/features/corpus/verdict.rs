//! The result of a sweep, as data. It is what the JSON report holds, so shards can be read back and merged.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::ModelKey;
use super::baseline::Baseline;
use crate::base::arrange::Arrange;
use crate::engines::partition::digest;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Verdict {
    Ok,
    Failed,
    Skipped,
}

/// What is checked of a model, in the order in which a stamp prefers their failures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Check {
    #[serde(rename = "a")]
    Inputs,
    #[serde(rename = "b")]
    Determinism,
    #[serde(rename = "c")]
    Patterns,
    /// What `fxi check` checks.
    #[serde(rename = "check")]
    Types,
    #[serde(rename = "d")]
    Numbers,
}

impl Check {
    /// As messages name it.
    pub(crate) fn label(self) -> &'static str {
        match self {
            Check::Inputs => "A",
            Check::Determinism => "B",
            Check::Patterns => "C",
            Check::Types => "check",
            Check::Numbers => "D",
        }
    }
}

/// Why a check failed or was skipped, or a remark on one that passed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Reason {
    pub(crate) check: Check,
    pub(crate) verdict: Verdict,
    /// The file name of the graph, unless the reason is about the whole model.
    pub(crate) graph: Option<String>,
    pub(crate) message: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ModelReport {
    pub(crate) model: String,
    pub(crate) check: Verdict,
    pub(crate) a: Verdict,
    pub(crate) b: Verdict,
    pub(crate) c: Verdict,
    /// The numeric invariant, if it was asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) d: Option<Verdict>,
    pub(crate) graphs: usize,
    pub(crate) regions: usize,
    /// Regions that have no pattern hash, and so are left out of C.
    pub(crate) unhashed_regions: usize,
    /// How many `fxi check` gives for its graphs.
    #[serde(default)]
    pub(crate) warnings: usize,
    /// Calls whose result was not inferred.
    #[serde(default)]
    pub(crate) unverified: usize,
    pub(crate) reasons: Vec<Reason>,
}

impl ModelReport {
    pub(crate) fn verdicts(&self) -> Vec<(Check, Verdict)> {
        let always = [
            (Check::Types, self.check),
            (Check::Inputs, self.a),
            (Check::Determinism, self.b),
            (Check::Patterns, self.c),
        ];
        always
            .into_iter()
            .chain(self.d.map(|d| (Check::Numbers, d)))
            .collect()
    }

    pub(crate) fn failed(&self) -> bool {
        self.verdicts()
            .iter()
            .any(|&(_, verdict)| verdict == Verdict::Failed)
    }
}

/// A broken corpus invariant.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Problem {
    /// A pattern's folder, a model, a file, or the baseline.
    pub(crate) subject: String,
    pub(crate) message: String,
}

impl Problem {
    pub(super) fn of_model(key: &ModelKey, message: String) -> Problem {
        Problem {
            subject: format!("models/{key}"),
            message,
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct CorpusReport {
    pub(crate) patterns: usize,
    pub(crate) shape_files: usize,
    pub(crate) points: usize,
    pub(crate) failures: BTreeSet<Problem>,
    pub(crate) warnings: BTreeSet<Problem>,
}

impl CorpusReport {
    pub(crate) fn absorb(&mut self, other: CorpusReport) {
        self.patterns = self.patterns.saturating_add(other.patterns);
        self.shape_files = self.shape_files.saturating_add(other.shape_files);
        self.points = self.points.saturating_add(other.points);
        self.failures.extend(other.failures);
        self.warnings.extend(other.warnings);
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Report {
    /// The command writes this field for every report.
    #[serde(skip_serializing)]
    pub(crate) ok: bool,
    pub(crate) shard: Option<Shard>,
    pub(crate) models: Vec<ModelReport>,
    pub(crate) corpus: CorpusReport,
    baseline: Option<Baseline>,
}

/// Why reports are not those of one sweep.
#[derive(Debug, thiserror::Error)]
pub(crate) enum MergeError {
    #[error("a report is not a shard's")]
    Whole,
    #[error("shard {0} is from another split than {1}")]
    OtherSplit(Shard, Shard),
    #[error("the report of shard {0} is missing")]
    Missing(Shard),
    #[error("the report of shard {0} is given twice")]
    Twice(Shard),
}

impl Report {
    /// The baseline is about totals, so a shard only carries it along.
    pub(super) fn new(
        shard: Option<Shard>,
        mut models: Vec<ModelReport>,
        mut corpus: CorpusReport,
        baseline: Option<Baseline>,
    ) -> Report {
        models.arrange_by(|verdict| verdict.model.clone());
        if let Some(baseline) = baseline.as_ref().filter(|_| shard.is_none()) {
            baseline.apply(&models, &mut corpus);
        }
        let ok = corpus.failures.is_empty() && !models.iter().any(ModelReport::failed);
        Report {
            ok,
            shard,
            models,
            corpus,
            baseline,
        }
    }

    /// Whether there is a baseline that only the merged report can be held to.
    pub(crate) fn defers_baseline(&self) -> bool {
        self.shard.is_some() && self.baseline.is_some()
    }

    /// The report that one run over all these shards would have given.
    pub(crate) fn merge(mut reports: Vec<Report>) -> Result<Report, MergeError> {
        let shards: Vec<Shard> = reports
            .iter()
            .map(|report| report.shard)
            .collect::<Option<_>>()
            .ok_or(MergeError::Whole)?;
        let of = shards.first().map_or(0, |shard| shard.of);
        if let Some(other) = shards.iter().find(|shard| shard.of != of) {
            return Err(MergeError::OtherSplit(*other, shards[0]));
        }
        for shard in (1..=of).map(|index| Shard { index, of }) {
            match shards.iter().filter(|&&given| given == shard).count() {
                0 => return Err(MergeError::Missing(shard)),
                1 => {}
                _ => return Err(MergeError::Twice(shard)),
            }
        }
        let (mut models, mut corpus) = (Vec::new(), CorpusReport::default());
        let baseline = reports
            .first_mut()
            .and_then(|report| report.baseline.take());
        for report in reports {
            models.extend(report.models);
            corpus.absorb(report.corpus);
        }
        Ok(Report::new(None, models, corpus, baseline))
    }
}

/// Part `index` of `of`, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Shard {
    index: u32,
    of: u32,
}

impl Shard {
    /// By a hash of the name, so that adding a model moves no other.
    pub(super) fn holds(self, name: &str) -> bool {
        u32::from_str_radix(&digest(name, 8), 16).is_ok_and(|hash| hash % self.of + 1 == self.index)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Shard, Self::Err> {
        let shard = text.split_once('/').and_then(|(index, of)| {
            Some(Shard {
                index: index.parse().ok()?,
                of: of.parse().ok()?,
            })
        });
        shard
            .filter(|shard| (1..=shard.of).contains(&shard.index))
            .ok_or("a shard is written K/N, with K from 1 to N")
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.of)
    }
}
