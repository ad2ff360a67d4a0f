//! Counts what a corpus holds, and prices its models from a timing file.

pub(crate) mod command;
mod report;

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::layout::{PatternFolders, hash_in_name, name_of};
use super::model::{Manifest, Model};
use super::{Corpus, CorpusError, ModelKey};
use crate::base::arrange::Arrange;
use crate::config::Config;
use crate::engines::partition::accounting_name;
use crate::infer::Typed;
use crate::ir::OrderedMap;
use crate::load::sidecar::document::{self, Malformed};
use crate::load::sidecar::points::{SHAPES, Shapes};

/// What one model holds.
#[derive(Default, Serialize)]
pub(crate) struct Usage {
    pub(crate) model: String,
    pub(crate) graphs: usize,
    /// Calls by target.
    pub(crate) operators: BTreeMap<String, usize>,
    /// The tensors that calls return, by dtype.
    pub(crate) dtypes: BTreeMap<String, usize>,
    /// Regions by the name of their pattern's folder.
    pub(crate) patterns: BTreeMap<String, usize>,
    pub(crate) unhashed_regions: usize,
    pub(crate) estimates: Option<Estimates>,
    /// Calls whose result was not inferred, so that its dtype is trusted or left out.
    pub(crate) unverified: usize,
    /// They are among the operators, but no region holds them.
    pub(crate) calls_in_subgraphs: usize,
    /// What makes the counts incomplete or doubtful.
    pub(crate) faults: Vec<String>,
}

impl Usage {
    /// Counts the calls of a graph and of its subgraphs.
    fn add_calls(&mut self, typed: Typed<'_>) {
        for site in typed
            .with_subgraphs()
            .flat_map(Typed::sites)
            .filter(|site| site.node().target.is_call())
        {
            *self
                .operators
                .entry(accounting_name(&site.node().target))
                .or_default() += 1;
            self.calls_in_subgraphs += usize::from(!std::ptr::eq(site.graph, typed.graph));
            if let Some(tensor) = site.value().as_tensor() {
                *self.dtypes.entry(tensor.dtype.to_string()).or_default() += 1;
            }
        }
    }
}

#[derive(Default, Serialize)]
pub(crate) struct Estimates {
    pub(crate) oracle: Estimate,
    pub(crate) compile: Estimate,
}

/// A sum over a model's regions, and how each of them was priced.
#[derive(Default, Serialize)]
pub(crate) struct Estimate {
    pub(crate) us: f64,
    /// At the region's own shape.
    pub(crate) exact: usize,
    /// At its pattern's figure.
    pub(crate) fallback: usize,
    pub(crate) unpriced: usize,
}

impl Estimate {
    fn add(&mut self, count: usize, exact: Option<f64>, fallback: Option<f64>) {
        self.us += exact.or(fallback).unwrap_or(0.0) * count as f64;
        *match (exact, fallback) {
            (Some(_), _) => &mut self.exact,
            (None, Some(_)) => &mut self.fallback,
            (None, None) => &mut self.unpriced,
        } += count;
    }
}

/// A figure that is missing, or is no finite number, prices nothing.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Timing {
    oracle_us: Json,
    compile_us: Json,
    points_by_shape: Option<OrderedMap<String, Timing>>,
}

/// A timing file, by pattern hash.
pub(crate) struct Timings(BTreeMap<String, Timing>);

impl Timings {
    pub(crate) fn read(path: &Path) -> Result<Timings, Malformed> {
        let entries = document::require::<OrderedMap<String, Json>>(path)?
            .into_iter()
            .filter(|(name, _)| !name.starts_with('_'));
        let timing = |(name, entry): (String, Json)| match serde_json::from_value(entry) {
            Ok(timing) => Ok((hash_in_name(&name).to_owned(), timing)),
            Err(_) => Err(Malformed::new(
                path,
                name,
                "it must be an object with `oracle_us`, `compile_us` or `points_by_shape`",
            )),
        };
        entries.map(timing).collect::<Result<_, _>>().map(Timings)
    }

    fn price(&self, estimates: &mut Estimates, pattern: &str, shape: &str, count: usize) {
        let timing = self.0.get(pattern);
        let point = timing.and_then(|timing| timing.points_by_shape.as_ref()?.get(shape));
        let [exact, fallback] = [point, timing].map(|timing| {
            timing.map_or([None; 2], |t| [t.oracle_us.as_f64(), t.compile_us.as_f64()])
        });
        estimates.oracle.add(count, exact[0], fallback[0]);
        estimates.compile.add(count, exact[1], fallback[1]);
    }
}

struct Counter<'a> {
    corpus: &'a Corpus,
    folders: PatternFolders,
    timings: Option<Timings>,
}

impl<'a> Counter<'a> {
    fn new(corpus: &'a Corpus, timings: Option<Timings>) -> io::Result<Self> {
        Ok(Counter {
            corpus,
            folders: corpus.pattern_folders()?,
            timings,
        })
    }

    /// Counts from the model's graphs or, if it has none, from the points of its manifest's patterns.
    fn usage(&self, key: &ModelKey, config: &Config) -> Result<Usage, CorpusError> {
        let model = Model::read(self.corpus, key, config)?;
        let mut usage = Usage {
            model: key.to_string(),
            graphs: model.graphs.len(),
            estimates: self.timings.as_ref().map(|_| Estimates::default()),
            unverified: model.counts().unverified(),
            ..Usage::default()
        };
        for file in model.files() {
            let (graph, inference) = file
                .graph()
                .ok_or_else(|| CorpusError::NoGraph(file.path.clone()))?;
            usage.add_calls(Typed::new(graph, inference));
            usage.faults.extend(
                file.fault()
                    .map(|fault| format!("{}: {fault}", file.name())),
            );
        }
        for region in model.regions() {
            let pattern = region
                .pattern_hash()
                .map(|hash| (hash, format!("{}_{hash}", region.label())));
            self.count(
                &mut usage,
                pattern,
                region.shape_hash().unwrap_or_default(),
                1,
            );
        }
        let manifest = if model.graphs.is_empty() {
            Manifest::read(self.corpus, key)?
        } else {
            None
        };
        for hash in manifest.iter().flat_map(|manifest| &manifest.patterns) {
            self.count_stored(&mut usage, hash)?;
        }
        Ok(usage)
    }

    /// Counts the occurrences that a stored pattern records for a model.
    fn count_stored(&self, usage: &mut Usage, hash: &str) -> Result<(), Malformed> {
        let shapes = self.folders.get(hash).map_or(Ok(None), |folder| {
            document::read::<Shapes>(&folder.join(SHAPES))
        })?;
        let mut is_recorded = false;
        for point in shapes.unwrap_or_default().points {
            if let Some(used) = point.models.get(&usage.model) {
                self.count(
                    usage,
                    Some((hash, hash.into())),
                    &point.shape_hash,
                    used.occurrences.unwrap_or(1) as usize,
                );
                is_recorded = true;
            }
        }
        if !is_recorded {
            usage.faults.push(format!(
                "its manifest lists {hash}, but no point in canonical/ says how often it occurs"
            ));
        }
        Ok(())
    }

    /// `pattern` is a hash, with the name to use if the corpus has no folder for it.
    fn count(&self, usage: &mut Usage, pattern: Option<(&str, String)>, shape: &str, count: usize) {
        if let (Some(timings), Some(estimates)) = (&self.timings, &mut usage.estimates) {
            timings.price(
                estimates,
                pattern.as_ref().map_or("", |pattern| pattern.0),
                shape,
                count,
            );
        }
        match pattern {
            Some((hash, name)) => {
                *usage
                    .patterns
                    .entry(
                        self.folders
                            .get(hash)
                            .map_or(name, |folder| name_of(folder)),
                    )
                    .or_default() += count
            }
            None => usage.unhashed_regions += count,
        }
    }
}

/// One operator, dtype or pattern over several models.
#[derive(Serialize)]
pub(crate) struct Total<'a> {
    pub(crate) name: &'a str,
    pub(crate) count: usize,
    pub(crate) models: usize,
}

/// The totals of one table of `usages`, the most frequent first.
pub(crate) fn totals<'a>(
    usages: &'a [Usage],
    table: fn(&Usage) -> &BTreeMap<String, usize>,
) -> Vec<Total<'a>> {
    let mut totals: BTreeMap<&str, Total> = BTreeMap::new();
    for (name, count) in usages.iter().flat_map(table) {
        let total = totals.entry(name).or_insert(Total {
            name,
            count: 0,
            models: 0,
        });
        (total.count, total.models) = (total.count + count, total.models + 1);
    }
    let mut totals: Vec<Total> = totals.into_values().collect();
    totals.arrange_by(|total| std::cmp::Reverse(total.count));
    totals
}
