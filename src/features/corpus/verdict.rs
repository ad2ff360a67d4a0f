//! The result of a sweep, as data. It is what the JSON report holds, so shards can be read back and merged.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::baseline::Baseline;
use crate::engines::partition::digest;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Verdict {
    Ok,
    Failed,
    Skipped,
}

/// Why a check failed or was skipped, or a remark on one that passed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Reason {
    /// `check`, `a`, `b`, `c` or `d`.
    pub(crate) check: String,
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
    pub(crate) reasons: Vec<Reason>,
}

impl ModelReport {
    pub(crate) fn verdicts(&self) -> Vec<(&'static str, Verdict)> {
        let always = [("check", self.check), ("a", self.a), ("b", self.b), ("c", self.c)];
        always.into_iter().chain(self.d.map(|d| ("d", d))).collect()
    }

    pub(crate) fn failed(&self) -> bool {
        self.verdicts().iter().any(|&(_, verdict)| verdict == Verdict::Failed)
    }
}

/// A broken corpus invariant.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Problem {
    /// A pattern's folder, a model, or the baseline.
    pub(crate) subject: String,
    pub(crate) message: String,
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

impl Report {
    /// The baseline is about totals, so a shard only carries it along.
    pub(super) fn new(
        shard: Option<Shard>,
        mut models: Vec<ModelReport>,
        mut corpus: CorpusReport,
        baseline: Option<Baseline>,
    ) -> Report {
        models.sort_by(|a, b| a.model.cmp(&b.model));
        if let Some(baseline) = baseline.as_ref().filter(|_| shard.is_none()) {
            baseline.apply(&models, &mut corpus);
        }
        let ok = corpus.failures.is_empty() && !models.iter().any(ModelReport::failed);
        Report { ok, shard, models, corpus, baseline }
    }

    /// The report that one run over all these shards would have given.
    pub(crate) fn merge(mut reports: Vec<Report>) -> Result<Report, String> {
        let shards: Vec<Shard> =
            reports.iter().map(|report| report.shard).collect::<Option<_>>().ok_or("a report is not a shard's")?;
        let of = shards.first().map_or(0, |shard| shard.of);
        if let Some(other) = shards.iter().find(|shard| shard.of != of) {
            return Err(format!("shard {other} is from another split than {}", shards[0]));
        }
        for shard in (1..=of).map(|index| Shard { index, of }) {
            match shards.iter().filter(|&&given| given == shard).count() {
                0 => return Err(format!("the report of shard {shard} is missing")),
                1 => {}
                _ => return Err(format!("the report of shard {shard} is given twice")),
            }
        }
        let (mut models, mut corpus) = (Vec::new(), CorpusReport::default());
        let baseline = reports.first_mut().and_then(|report| report.baseline.take());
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
        let shard = text
            .split_once('/')
            .and_then(|(index, of)| Some(Shard { index: index.parse().ok()?, of: of.parse().ok()? }));
        shard.filter(|shard| (1..=shard.of).contains(&shard.index)).ok_or("a shard is written K/N, with K from 1 to N")
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.of)
    }
}

impl Reason {
    /// The check as messages name it: `A` to `D`, or `check`.
    pub(crate) fn label(&self) -> String {
        if self.check.len() == 1 { self.check.to_uppercase() } else { self.check.clone() }
    }
}
