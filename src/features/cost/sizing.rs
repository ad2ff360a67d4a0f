//! How a graph's cost depends on its symbols: a table of sizes, and the largest size that fits.

use crate::config::Config;
use crate::engines::binding::{Bound, Symbols, bind};
use crate::engines::cost::cost;
use crate::infer::Inference;
use crate::ir::Graph;

/// The search for the largest size stops here.
pub(crate) const LARGEST_SIZE: i64 = 1 << 40;
/// How far below a size that the graph rejects the search looks for one that it accepts, as for a multiple of 64.
const STRIDE: i64 = 64;

/// Every combination of the symbols' values, the last symbol changing fastest.
pub(crate) fn combinations(choices: &[(String, Vec<i64>)]) -> Vec<Symbols> {
    choices.iter().fold(vec![Symbols::new()], |rows, (name, values)| {
        let with = |row: &Symbols, value| row.clone().into_iter().chain([(name.clone(), value)]).collect();
        rows.iter().flat_map(|row| values.iter().map(move |&value| with(row, value))).collect()
    })
}

/// A graph to be bound many times.
#[derive(Clone, Copy)]
pub(crate) struct Family<'a> {
    pub(crate) graph: &'a Graph,
    pub(crate) inference: &'a Inference,
    pub(crate) config: &'a Config,
}

impl Family<'_> {
    /// Whether there is any value to put in, be it only one that follows from the graph's constants.
    pub(crate) fn needs_binding(&self, symbols: &Symbols) -> bool {
        let reads_data =
            |name: &str| name.contains("_local_scalar_dense") || name.contains(".item.") || name.contains("nonzero");
        !symbols.is_empty()
            || !self.graph.subgraphs.is_empty()
            || self.graph.nodes().any(|(_, node)| node.target.overload().is_some_and(reads_data))
    }

    pub(crate) fn at(&self, symbols: &Symbols) -> Bound {
        bind(self.graph, self.inference, symbols.iter().map(|(name, &value)| (&**name, value)), self.config)
    }

    /// The largest value of `open` that the graph accepts and at which the peak is within `limit`, with that peak.
    /// The peak is taken to grow with the symbol.
    pub(crate) fn largest_fitting(&self, fixed: &Symbols, open: &str, limit: i64) -> Option<(i64, i64)> {
        let least = if crate::ir::sym::Dim::is_backed(open) { 2 } else { 0 };
        let peak_at = |value: i64| {
            let bound = self.at(&fixed.clone().into_iter().chain([(open.into(), value)]).collect());
            (
                cost(bound.graph(), bound.inference()).peak().bytes.as_int().filter(|&peak| peak <= limit),
                bound.faults.is_empty(),
            )
        };
        let fitting = last_true(least, LARGEST_SIZE, |value| peak_at(value).0.is_some())?;
        let accepted_near = |value: i64| {
            (least.max(value - STRIDE + 1)..=value).rev().find_map(|value| match peak_at(value) {
                (Some(peak), true) => Some((value, peak)),
                _ => None,
            })
        };
        // Failing that, the graph asserts an upper bound.
        accepted_near(fitting).or_else(|| {
            accepted_near(last_true((least + STRIDE).min(fitting), fitting, |value| accepted_near(value).is_some())?)
        })
    }
}

/// The last value in a range at which `holds`, if it holds up to there and not beyond.
fn last_true(first: i64, last: i64, holds: impl Fn(i64) -> bool) -> Option<i64> {
    let (mut low, mut high) = (Some(first).filter(|&first| holds(first))?, last + 1);
    while high - low > 1 {
        // Doubling first keeps small answers quick, and the sizes far from overflow.
        let probe = (low * 2 + 1).min(low.midpoint(high));
        if holds(probe) { low = probe } else { high = probe }
    }
    Some(low)
}
