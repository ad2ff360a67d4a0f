//! What to change when a step does not fit: the largest sizes that do, and the other ways out.

use serde::Serialize;

use super::graphs::Graphs;
use super::report::verdict;
use crate::base::wording::{grouped, inert};
use crate::engines::binding::Symbols;
use crate::engines::cost::Fit;
use crate::engines::cost::outline::Outline;
use crate::engines::plan::Plan;
use crate::engines::plan::step::{Outcome, WholeStep, ways_out};
use crate::features::cost::sizing::STRIDE;
use crate::ir::sym::Dim;
use crate::ir::units;
use crate::output::figures::section;
use crate::output::table::table;

/// Each takes a search of its own.
const SIZES_TRIED: usize = 8;

#[derive(Default, Serialize)]
pub(crate) struct Advice {
    largest_fits: Vec<LargestFit>,
    ways_out: Vec<WayOutReport>,
    /// The device of the times, if any advice was sought.
    #[serde(skip)]
    timer: Option<String>,
}

#[derive(Serialize)]
struct LargestFit {
    size: String,
    symbols: Vec<String>,
    /// `None` if no smaller value fits.
    value: Option<i64>,
    peak_live_bytes: Option<i64>,
}

#[derive(Serialize)]
struct WayOutReport {
    changes: Vec<String>,
    saved_bytes: i64,
    added_seconds: f64,
    peak_live_bytes: i64,
    can_need_bytes: i64,
    verdict: Option<&'static str>,
    #[serde(skip)]
    fit: Option<Fit>,
}

/// A step that does not fit.
pub(crate) struct Excess<'a> {
    pub(crate) graphs: &'a Graphs<'a>,
    pub(crate) step: &'a WholeStep,
    pub(crate) outlines: &'a [Outline],
    /// By stage, the rank that needs most.
    pub(crate) ranks: &'a [usize],
    pub(crate) symbols: &'a Symbols,
}

impl Excess<'_> {
    pub(crate) fn advice(&self, plan: &mut Plan) -> Advice {
        let setting = self.graphs.setting;
        let Ok(now) = self.step.run(self.outlines, setting) else {
            return Advice::default();
        };
        let report = |way: ways_out::WayOut| WayOutReport {
            changes: way.changes,
            saved_bytes: now.peak - way.outcome.peak,
            added_seconds: way.outcome.prediction.seconds - now.prediction.seconds,
            peak_live_bytes: way.outcome.peak,
            can_need_bytes: way.outcome.need,
            verdict: way.outcome.fit.as_ref().map(Fit::verdict),
            fit: way.outcome.fit,
        };
        let named = self
            .step
            .sizes
            .iter()
            .map(|(name, symbols)| (name.clone(), symbols.clone()));
        let is_unnamed = |symbol: &&String| {
            Dim::is_backed(symbol) && !self.step.sizes.values().flatten().any(|own| own == *symbol)
        };
        let others = self
            .symbols
            .keys()
            .filter(is_unnamed)
            .map(|symbol| (symbol.clone(), vec![symbol.clone()]));
        // No size makes a partial step fit.
        let sizes = named.chain(others).take(if now.missing.is_empty() {
            SIZES_TRIED
        } else {
            0
        });
        Advice {
            largest_fits: sizes
                .filter_map(|(size, symbols)| self.largest_fit(plan, size, symbols))
                .collect(),
            ways_out: ways_out::find(self.step, self.outlines, setting, &now)
                .into_iter()
                .map(report)
                .collect(),
            timer: Some(setting.timer.name.clone()),
        }
    }

    /// `None` if the size cannot be smaller, or the graphs reject every smaller value that is tried.
    fn largest_fit(
        &self,
        plan: &mut Plan,
        size: String,
        symbols: Vec<String>,
    ) -> Option<LargestFit> {
        let present = symbols
            .iter()
            .filter_map(|symbol| self.symbols.get(symbol))
            .min()?;
        let mut run_at = |value: i64| -> Option<(i64, Outcome)> {
            symbols.iter().for_each(|symbol| plan.bind(symbol, value));
            let outlines = self.graphs.outlines(plan, self.step, self.ranks)?;
            Some((value, self.step.run(&outlines, self.graphs.setting).ok()?))
        };
        let (mut low, mut high, mut best, mut is_accepted) = (0, *present, None, false);
        while high - low > 1 {
            let middle = low.midpoint(high);
            // A graph may take only multiples of some number.
            let found = ((low + 1).max(middle - STRIDE + 1)..=middle)
                .rev()
                .find_map(&mut run_at);
            is_accepted |= found.is_some();
            match found {
                Some((value, outcome)) if outcome.fits() => {
                    (low, best) = (middle, Some((value, outcome.peak)))
                }
                Some((value, _)) => high = value,
                None if best.is_some() => low = middle,
                None => break,
            }
        }
        for symbol in &symbols {
            plan.bind(symbol, *self.symbols.get(symbol).unwrap_or(present));
        }
        let (value, peak_live_bytes) = best.unzip();
        is_accepted.then_some(LargestFit {
            size,
            symbols,
            value,
            peak_live_bytes,
        })
    }
}

fn signed(size: String, is_negative: bool) -> String {
    if is_negative {
        format!("-{size}")
    } else {
        size
    }
}

impl Advice {
    /// `lead` goes before the table of changes.
    pub(crate) fn text(&self, top: usize, lead: &str) -> String {
        let Some(timer) = &self.timer else {
            return String::new();
        };
        let size = |own: &LargestFit| match own.value.zip(own.peak_live_bytes) {
            Some((value, peak)) => format!(
                "It fits up to {} = {} (peak {}).\n",
                inert(&own.size),
                grouped(value as usize),
                units::bytes(peak.into())
            ),
            None => format!("It fits at no smaller {}.\n", inert(&own.size)),
        };
        let mut text: String = self.largest_fits.iter().map(size).collect();
        if self.ways_out.is_empty() {
            text += "None of the changes that fxi knows makes it need less.\n";
        } else if top > 0 {
            let costs = format!(">costs on {timer}");
            let rows = self.ways_out.iter().take(top).flat_map(WayOutReport::rows);
            text += &format!("{lead}\n");
            text += &section(&table(
                ["change", ">saves", &costs, ">can need", "then"],
                rows,
            ));
        }
        format!("\n{text}")
    }
}

impl WayOutReport {
    /// One for each change. The first has the figures of them all.
    fn rows(&self) -> Vec<[String; 5]> {
        let first = [
            self.changes.first().cloned().unwrap_or_default(),
            signed(
                units::bytes(self.saved_bytes.abs().into()),
                self.saved_bytes < 0,
            ),
            match self.added_seconds {
                -1e-9..1e-9 => "0".into(),
                seconds => signed(units::seconds(seconds.abs()), seconds < 0.0),
            },
            units::bytes(self.can_need_bytes.into()),
            verdict(self.fit.as_ref()).into(),
        ];
        let further = self.changes.iter().skip(1).map(|change| {
            std::array::from_fn(|column| {
                if column == 0 {
                    format!("  and {change}")
                } else {
                    String::new()
                }
            })
        });
        std::iter::once(first).chain(further).collect()
    }
}
