//! How a graph's cost depends on its symbols: a table of sizes, and the largest size that fits.

use rustc_hash::FxHashSet;

use crate::config::Config;
use crate::engines::binding::{Bound, Symbols, bind};
use crate::engines::cost::{Cost, Doubt, Fit, Machine, cost};
use crate::infer::{Inference, Site};
use crate::ir::Graph;
use crate::ir::sym::Dim;
use crate::ops::Operator;
use crate::ops::facts::cost::Folding;

/// The search for the largest size stops here.
pub(crate) const LARGEST_SIZE: i64 = 1 << 40;
/// How far below a size that the graph rejects the search looks for one that it accepts, as for a multiple of 64.
pub(crate) const STRIDE: i64 = 64;

/// Every combination of the symbols' values, the last symbol changing fastest.
pub(crate) fn combinations(choices: &[(String, Vec<i64>)]) -> Vec<Symbols> {
    choices
        .iter()
        .fold(vec![Symbols::new()], |rows, (name, values)| {
            let with = |row: &Symbols, value| {
                row.clone()
                    .into_iter()
                    .chain([(name.clone(), value)])
                    .collect()
            };
            rows.iter()
                .flat_map(|row| values.iter().map(move |&value| with(row, value)))
                .collect()
        })
}

/// Whether a graph fits in a memory limit.
pub(crate) struct Answer {
    pub(crate) limit: i64,
    pub(crate) fit: Fit,
    /// For the one symbol that is open: its largest value that fits, if any does, and the peak there.
    pub(crate) largest: Option<(&'static str, Option<(i64, i64)>)>,
}

impl Answer {
    /// A user chooses the size of an input, so some value that fits is enough. Nobody chooses what data decides.
    pub(crate) fn is_over(&self) -> bool {
        self.fit.fits() == Some(false) || matches!(self.largest, Some((_, None)))
    }

    /// Why there is no answer.
    pub(crate) fn doubt(&self) -> Option<&Doubt> {
        if let (Fit::Unknown(doubt), None) = (&self.fit, self.largest) {
            Some(doubt)
        } else {
            None
        }
    }
}

/// A graph to be bound many times.
#[derive(Clone, Copy)]
pub(crate) struct Family<'a> {
    pub(crate) graph: &'a Graph,
    pub(crate) inference: &'a Inference,
    pub(crate) config: &'a Config,
    pub(crate) machine: Machine<'a>,
}

impl Family<'_> {
    /// Whether there is any value to put in, be it only one that follows from the graph's constants.
    pub(crate) fn needs_binding(&self, symbols: &Symbols) -> bool {
        let reads_data = |operator: &Operator| {
            matches!(
                operator.folding(),
                Some(Folding::ReadsScalar | Folding::CountsNonzero)
            )
        };
        !symbols.is_empty()
            || !self.graph.subgraphs.is_empty()
            || Site::all(self.graph, self.inference)
                .any(|site| site.operator.is_some_and(reads_data))
    }

    pub(crate) fn at(&self, symbols: &Symbols) -> Bound {
        bind(
            self.graph,
            self.inference,
            symbols.iter().map(|(name, &value)| (&**name, value)),
            self.config,
        )
    }

    /// `cost` is the graph's with the symbols `fixed`.
    pub(crate) fn answer(&self, fixed: &Symbols, cost: &Cost<'_>, limit: i64) -> Answer {
        let mut open: Vec<&str> = cost
            .storages()
            .iter()
            .flat_map(|storage| storage.bytes.symbols())
            .collect();
        open.sort_unstable();
        open.dedup();
        let (fit, largest) = match (cost.fit(limit, self.machine), &open[..]) {
            // A value that fits would then say nothing of those below it.
            (fit, &[only]) if ever_shrinks(cost, only) => (fit, None),
            (Fit::Unknown(Doubt::OpenSymbols(sizes)), _) if sizes.len() == 1 => {
                // What stands in the way at the smallest size does so at any.
                match self.fit_at(fixed, sizes[0], least_value(sizes[0]), limit).0 {
                    fit @ (Fit::Unknown(_) | Fit::Unbounded(_)) => (fit, None),
                    _ => {
                        let largest = (sizes[0], self.largest_fitting(fixed, sizes[0], limit));
                        (Fit::Unknown(Doubt::OpenSymbols(sizes)), Some(largest))
                    }
                }
            }
            (fit @ Fit::Over(_), &[only]) => (fit, Some((only, None))),
            (fit @ (Fit::MayExceed(_) | Fit::Unbounded(_)), &[only]) => (
                fit,
                self.largest_fitting(fixed, only, limit)
                    .map(|best| (only, Some(best))),
            ),
            (fit, _) => (fit, None),
        };
        Answer {
            limit,
            fit,
            largest,
        }
    }

    /// Also gives whether the graph accepts the value.
    fn fit_at(&self, fixed: &Symbols, open: &str, value: i64, limit: i64) -> (Fit, bool) {
        let bound = self.at(&fixed
            .clone()
            .into_iter()
            .chain([(open.into(), value)])
            .collect());
        (
            cost(bound.graph(), bound.inference()).fit(limit, self.machine),
            bound.faults.is_empty(),
        )
    }

    /// The largest value of `open` that the graph accepts and that fits in `limit`, with the peak there.
    /// The peak is taken to grow with the symbol.
    fn largest_fitting(&self, fixed: &Symbols, open: &str, limit: i64) -> Option<(i64, i64)> {
        let least = least_value(open);
        let peak_at = |value: i64| match self.fit_at(fixed, open, value, limit) {
            (Fit::Fits(peak), is_accepted) => (Some(peak), is_accepted),
            (_, is_accepted) => (None, is_accepted),
        };
        let fitting = last_true(least, LARGEST_SIZE, |value| peak_at(value).0.is_some())?;
        let accepted_near = |value: i64| {
            (least.max(value - STRIDE + 1)..=value)
                .rev()
                .find_map(|value| match peak_at(value) {
                    (Some(peak), true) => Some((value, peak)),
                    _ => None,
                })
        };
        // Failing that, the graph asserts an upper bound.
        accepted_near(fitting).or_else(|| {
            accepted_near(last_true(
                (least + STRIDE).min(fitting),
                fitting,
                |value| accepted_near(value).is_some(),
            )?)
        })
    }
}

/// Whether some storage is found to get smaller as the symbol grows, as one of `s0 % 7` elements does.
fn ever_shrinks(cost: &Cost<'_>, symbol: &str) -> bool {
    let formulas = FxHashSet::from_iter(cost.storages().iter().map(|storage| storage.bytes));
    let spread = std::iter::successors(Some(256), |&value| {
        (value < LARGEST_SIZE).then(|| value + value / 8)
    });
    let values = Vec::from_iter((least_value(symbol)..256).chain(spread));
    formulas
        .into_iter()
        .filter(|bytes| bytes.as_int().is_none())
        .any(|bytes| {
            let at = |&value: &i64| bytes.substitute(&|_| Some(value.into())).as_int();
            // A negative size is one that the graph rejects.
            !values
                .iter()
                .filter_map(at)
                .filter(|&size| size >= 0)
                .is_sorted()
        })
}

fn least_value(symbol: &str) -> i64 {
    if Dim::is_backed(symbol) { 2 } else { 0 }
}

/// The last value in a range at which `holds`, if it holds up to there and not beyond.
fn last_true(first: i64, last: i64, holds: impl Fn(i64) -> bool) -> Option<i64> {
    let (mut low, mut high) = (Some(first).filter(|&first| holds(first))?, last + 1);
    while high - low > 1 {
        // Doubling first keeps small answers quick, and the sizes far from overflow.
        let probe = (low * 2 + 1).min(low.midpoint(high));
        if holds(probe) {
            low = probe
        } else {
            high = probe
        }
    }
    Some(low)
}
