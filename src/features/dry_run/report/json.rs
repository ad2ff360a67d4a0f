//! A dry run, for programs.

use serde::Serialize;

use super::remedies::UnresolvedReport;
use crate::engines::binding::Symbols;
use crate::engines::cost::Fit;
use crate::engines::plan::{PlanError, Resolution};
use crate::features::cost::report::json::{ListsReport, PeakReport, TotalsReport};
use crate::features::cost::report::memory::Summit;
use crate::features::cost::report::totals::{Detail, Totals};
use crate::features::dry_run::job::RankRun;
use crate::ir::OrderedMap;
use crate::output::across_files::FileReport;
use crate::output::figures::Figure;
use crate::output::traffic::TrafficReport;

/// All but the ranks, of which there may be too many to hold as text.
#[derive(Serialize)]
pub(crate) struct JobReport<'a> {
    pub(crate) world_size: usize,
    pub(crate) memory_limit: Option<i64>,
    pub(crate) unresolved: Vec<UnresolvedReport<'a>>,
    pub(crate) unused: Vec<UnusedReport<'a>>,
    pub(crate) files: Vec<FileReport<'a>>,
}

#[derive(Serialize)]
pub(crate) struct UnusedReport<'a> {
    place: &'a str,
    line: usize,
    column: usize,
    message: &'a str,
}

/// Ranks that cannot differ share one report.
#[derive(Serialize)]
pub(crate) struct NumberedRank<'a> {
    pub(crate) rank: usize,
    #[serde(flatten)]
    pub(crate) report: Option<&'a RankReport>,
}

#[derive(Serialize)]
pub(crate) struct RankReport {
    path: String,
    backward: Option<String>,
    symbols: Symbols,
    hinted_symbols: Vec<String>,
    optimizer_state_counted: bool,
    lacks_loss: bool,
    #[serde(flatten)]
    totals: TotalsReport,
    #[serde(flatten)]
    peak: PeakReport,
    #[serde(flatten)]
    lists: ListsReport,
    devices: Vec<DeviceReport>,
    scope_peaks: Vec<ScopePeak>,
    collectives: TrafficReport,
    rules: Vec<RuleReport>,
}

#[derive(Serialize)]
struct DeviceReport {
    device: String,
    fits: Option<bool>,
    verdict: Option<&'static str>,
    #[serde(flatten)]
    bytes: Figure,
    #[serde(flatten)]
    peak: PeakReport,
}

#[derive(Serialize)]
struct ScopePeak {
    scope: String,
    #[serde(flatten)]
    bytes: Figure,
}

#[derive(Serialize)]
struct RuleReport {
    rule: String,
    handler: String,
    path: Option<&'static str>,
    scope: String,
    phase: String,
    /// A handler records text. That of a number or of a list is given as JSON writes them.
    values: OrderedMap<String, serde_json::Value>,
}

impl<'a> UnusedReport<'a> {
    pub(crate) fn new(error: &'a PlanError) -> UnusedReport<'a> {
        UnusedReport {
            place: &error.place,
            line: error.line,
            column: error.column,
            message: &error.message,
        }
    }
}

impl RankReport {
    pub(crate) fn new(run: &RankRun<'_>, detail: Detail<'_>) -> RankReport {
        let (rank, costed, is_step) = (run.rank, run.costed, run.rank.parts.len() > 1);
        let device = |(device, summit, fit): (String, Summit<'_>, Option<&Fit>)| DeviceReport {
            device,
            fits: fit.and_then(Fit::fits),
            verdict: fit.map(Fit::verdict),
            bytes: Figure("peak_live_bytes", summit.peak.bytes),
            peak: PeakReport::new(&summit, detail.top),
        };
        let scope = |(scope, bytes): (&str, _)| ScopePeak {
            scope: scope.into(),
            bytes: Figure("peak_live_bytes", bytes),
        };
        RankReport {
            path: costed.files[0].path_as_given(),
            backward: is_step.then(|| costed.files[1].path_as_given()),
            symbols: rank.symbols.clone(),
            hinted_symbols: rank.hinted.clone(),
            optimizer_state_counted: is_step && rank.optimizer_bytes.is_some(),
            lacks_loss: costed.cost.lacks_loss(),
            totals: TotalsReport::new(&Totals::new(costed.cost, &run.exchanges, detail), detail),
            peak: PeakReport::new(&Summit::new(costed, |_| true), detail.top),
            lists: ListsReport::new(costed, detail),
            devices: run.summits().into_iter().map(device).collect(),
            scope_peaks: run.scope_peaks().into_iter().map(scope).collect(),
            collectives: TrafficReport::new(&run.traffic),
            rules: rank.resolutions.iter().map(RuleReport::new).collect(),
        }
    }
}

impl RuleReport {
    fn new(resolution: &Resolution) -> RuleReport {
        let value = |(name, text): &(String, String)| {
            (
                name.clone(),
                serde_json::from_str(text).unwrap_or_else(|_| text.as_str().into()),
            )
        };
        RuleReport {
            rule: resolution.rule.clone(),
            handler: resolution.handler.clone(),
            path: resolution.path,
            scope: resolution.scope.clone(),
            phase: resolution.phase.to_string(),
            values: resolution.values.iter().map(value).collect(),
        }
    }
}
