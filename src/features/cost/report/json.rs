//! A graph's cost, for programs.

use serde::Serialize;

use super::memory::{MODEL, Summit, plural_key};
use super::time::Predicted;
use super::totals::{Detail, Totals};
use crate::engines::binding::Symbols;
use crate::engines::cost::{Cost, Fit, Footprint, Group, Key, Storage, split};
use crate::features::cost::graph_cost::Row;
use crate::features::cost::sizing::Answer;
use crate::ir::sym::Dim;
use crate::output::costed::{Costed, NodeReport, OriginReport};
use crate::output::figures::{Figure, Figures};

#[derive(Serialize)]
pub(crate) struct GraphReport {
    #[serde(flatten)]
    row: RowReport,
    #[serde(flatten)]
    peak: Option<PeakReport>,
    #[serde(flatten)]
    lists: Option<ListsReport>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    sweep: Vec<RowReport>,
}

#[derive(Serialize)]
struct RowReport {
    #[serde(flatten)]
    totals: RowTotals,
    symbols: Symbols,
    #[serde(flatten)]
    limit: Option<LimitReport>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum RowTotals {
    Accepted(Box<TotalsReport>),
    Rejected {
        flops: (),
        peak_live_bytes: (),
        peak_node: (),
        rejected: bool,
    },
}

#[derive(Serialize)]
pub(crate) struct TotalsReport {
    #[serde(flatten)]
    figures: Figures,
    #[serde(flatten)]
    footprint: FootprintReport,
    #[serde(skip_serializing_if = "Option::is_none")]
    roofline_estimate: Option<RooflineReport>,
    /// It is `null` if a size is not known.
    #[serde(skip_serializing_if = "Option::is_none")]
    predicted: Option<Option<Predicted>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fused_estimate: Option<Box<TotalsReport>>,
}

#[derive(Serialize)]
pub(crate) struct FootprintReport {
    peak_allocated_bytes: Option<i64>,
    peak_reserved_bytes: Option<i64>,
    overhead_bytes: Option<i64>,
}

impl From<Option<Footprint>> for FootprintReport {
    fn from(footprint: Option<Footprint>) -> FootprintReport {
        FootprintReport {
            peak_allocated_bytes: footprint.map(|own| own.allocated),
            peak_reserved_bytes: footprint.map(|own| own.reserved),
            overhead_bytes: footprint.and_then(|own| own.overhead),
        }
    }
}

#[derive(Serialize)]
struct RooflineReport {
    device: String,
    seconds: Option<f64>,
    compute_bound_seconds: Option<f64>,
    memory_bound_seconds: Option<f64>,
}

#[derive(Serialize)]
struct LimitReport {
    memory_limit: i64,
    fits: Option<bool>,
    verdict: &'static str,
    /// The least limit in which it would fit, if it is too close to call.
    #[serde(skip_serializing_if = "Option::is_none")]
    can_need_bytes: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    largest_fit: Option<LargestFit>,
}

#[derive(Serialize)]
struct LargestFit {
    symbol: &'static str,
    value: Option<i64>,
    peak_live_bytes: Option<i64>,
}

/// Where the peak is, and what is live there.
#[derive(Serialize)]
pub(crate) struct PeakReport {
    peak_node: Option<String>,
    peak_at: Option<NodeReport>,
    peak_split: Figures,
    live_at_peak: Vec<StorageReport>,
    unknown_sizes: Vec<String>,
}

#[derive(Serialize)]
struct StorageReport {
    #[serde(flatten)]
    maker: NodeReport,
    #[serde(flatten)]
    bytes: Figure,
    role: String,
    r#type: Option<String>,
    last_reader: Option<String>,
}

/// What the figures rest on, and the lists that are asked for.
#[derive(Serialize)]
pub(crate) struct ListsReport {
    memory_model: &'static str,
    estimate: bool,
    uncounted: Vec<OperatorCalls>,
    unknown_working_memory: Vec<OperatorCalls>,
    peak_at_most_bytes: Option<i64>,
    derived_scopes: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    operators: Option<Vec<GroupReport>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scopes: Option<Vec<GroupReport>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lines: Option<Vec<GroupReport>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    nodes: Option<Vec<GroupReport>>,
}

#[derive(Serialize)]
struct OperatorCalls {
    operator: String,
    calls: usize,
}

#[derive(Serialize)]
struct GroupReport {
    #[serde(flatten)]
    name: GroupName,
    #[serde(flatten)]
    figures: Figures,
}

#[derive(Serialize)]
#[serde(untagged)]
enum GroupName {
    Operator(OperatorCalls),
    Scope {
        scope: String,
        calls: usize,
    },
    Line {
        origin: Option<OriginReport>,
        calls: usize,
    },
    Node(NodeReport),
}

impl GraphReport {
    /// `own` describes `costed`. `sweep` is the table of sizes, if one is asked for.
    pub(crate) fn new(
        costed: Costed<'_>,
        own: &Row,
        sweep: &[Row],
        detail: Detail<'_>,
    ) -> GraphReport {
        let is_accepted = own.totals.is_some();
        GraphReport {
            row: RowReport::new(own, detail),
            peak: is_accepted.then(|| PeakReport::new(&Summit::new(costed, |_| true), detail.top)),
            lists: is_accepted.then(|| ListsReport::new(costed, detail)),
            sweep: sweep
                .iter()
                .map(|row| RowReport::new(row, detail))
                .collect(),
        }
    }
}

impl RowReport {
    fn new(row: &Row, detail: Detail<'_>) -> RowReport {
        let rejected = RowTotals::Rejected {
            flops: (),
            peak_live_bytes: (),
            peak_node: (),
            rejected: true,
        };
        let limit = |answer: &Answer| LimitReport {
            memory_limit: answer.limit,
            fits: answer.fit.fits(),
            verdict: answer.fit.verdict(),
            can_need_bytes: if let Fit::MayExceed(need) = answer.fit {
                Some(need)
            } else {
                None
            },
            largest_fit: answer.largest.map(|(symbol, best)| {
                let (value, peak_live_bytes) = best.unzip();
                LargestFit {
                    symbol,
                    value,
                    peak_live_bytes,
                }
            }),
        };
        RowReport {
            totals: row.totals.as_ref().map_or(rejected, |totals| {
                RowTotals::Accepted(TotalsReport::new(totals, detail).into())
            }),
            symbols: row.symbols.clone(),
            limit: row.answer.as_ref().map(limit),
        }
    }
}

impl TotalsReport {
    pub(crate) fn new(totals: &Totals, detail: Detail<'_>) -> TotalsReport {
        TotalsReport {
            figures: Figures(vec![
                Figure("flops", totals.flops),
                Figure("peak_live_bytes", totals.peak),
                Figure("bytes_moved", totals.bytes_moved),
            ]),
            footprint: totals.footprint.into(),
            roofline_estimate: detail.machine.hardware.map(|hardware| RooflineReport {
                device: hardware.name.clone(),
                seconds: totals.time.map(|time| time.seconds()),
                compute_bound_seconds: totals.time.map(|time| time.compute),
                memory_bound_seconds: totals.time.map(|time| time.memory),
            }),
            predicted: detail
                .machine
                .hardware
                .map(|_| totals.prediction().cloned()),
            fused_estimate: totals.fused.as_ref().map(|fused| {
                Box::new(TotalsReport {
                    predicted: None,
                    ..TotalsReport::new(fused, detail)
                })
            }),
        }
    }
}

impl PeakReport {
    pub(crate) fn new(summit: &Summit<'_>, top: usize) -> PeakReport {
        let (costed, steps) = (summit.costed, summit.costed.cost.steps());
        let step = summit
            .peak
            .step
            .filter(|_| summit.peak.bytes.as_int().is_some())
            .map(|step| &steps[step]);
        let storage = |storage: &&Storage<'_>| StorageReport {
            maker: costed.node(storage.maker, storage.phase),
            bytes: Figure("bytes", storage.bytes),
            role: storage.role.to_string(),
            r#type: storage.tensor.map(ToString::to_string),
            last_reader: storage
                .last_reader
                .map(|step| steps[step].site.node().name().into()),
        };
        PeakReport {
            peak_node: step.map(|step| step.site.node().name().into()),
            peak_at: step.map(|step| costed.node(step.site, step.phase)),
            peak_split: Figures(
                split(&summit.live)
                    .into_iter()
                    .map(|(role, own)| Figure(plural_key(role), own))
                    .collect(),
            ),
            live_at_peak: summit.live.iter().take(top).map(storage).collect(),
            unknown_sizes: summit
                .unknown
                .iter()
                .map(|storage| storage.maker.node().name().into())
                .collect(),
        }
    }
}

impl ListsReport {
    pub(crate) fn new(costed: Costed<'_>, detail: Detail<'_>) -> ListsReport {
        let cost: &Cost<'_> = costed.cost;
        let operators = |groups: Vec<Group>| -> Vec<OperatorCalls> {
            groups
                .into_iter()
                .map(|group| OperatorCalls {
                    operator: group.name,
                    calls: group.calls,
                })
                .collect()
        };
        let list = |key: Key| {
            let groups = detail.by.contains(&key).then(|| cost.by(key, detail.top))?;
            Some(
                groups
                    .into_iter()
                    .map(|group| GroupReport::new(costed, key, group))
                    .collect(),
            )
        };
        let unknown_working_memory = operators(cost.unmeasured());
        ListsReport {
            memory_model: MODEL,
            estimate: cost.is_estimate(),
            uncounted: operators(cost.uncounted()),
            peak_at_most_bytes: cost
                .most_bytes()
                .filter(|_| unknown_working_memory.is_empty()),
            unknown_working_memory,
            derived_scopes: cost.has_derived_scopes(),
            operators: list(Key::Operator),
            scopes: list(Key::Scope),
            lines: list(Key::Line),
            nodes: list(Key::Node),
        }
    }
}

impl GroupReport {
    fn new(costed: Costed<'_>, key: Key, group: Group) -> GroupReport {
        let (step, calls) = (&costed.cost.steps()[group.step], group.calls);
        let flops = group.flops.unwrap_or(Dim::UNKNOWN);
        GroupReport {
            name: match key {
                Key::Operator => GroupName::Operator(OperatorCalls {
                    operator: group.name,
                    calls,
                }),
                Key::Scope => GroupName::Scope {
                    scope: group.name,
                    calls,
                },
                Key::Line => GroupName::Line {
                    origin: step.site.traced_from().map(Into::into),
                    calls,
                },
                Key::Node => GroupName::Node(costed.node(step.site, step.phase)),
            },
            figures: Figures(vec![
                Figure("flops", flops),
                Figure("bytes_moved", group.bytes_moved),
            ]),
        }
    }
}
