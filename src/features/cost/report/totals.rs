//! One graph's cost, as text.

use super::memory::{Summit, caveats, footprint_line, operators_text};
use super::time::Predicted;
use crate::base::wording::{clip, commas, grouped, inert};
use crate::engines::binding::Symbols;
use crate::engines::cost::exchanges::Exchange;
use crate::engines::cost::{Cost, Fit, Footprint, Group, Key, Machine, Roofline};
use crate::features::cost::graph_cost::Row;
use crate::features::cost::sizing::{Answer, LARGEST_SIZE};
use crate::ir::sym::Dim;
use crate::ir::units;
use crate::output::costed::{Costed, source_line};
use crate::output::figures::{cell, labelled_lines, scope_name, section, share, short_path};
use crate::output::table::table;

/// What to show besides the totals.
#[derive(Clone, Copy)]
pub(crate) struct Detail<'a> {
    pub(crate) by: &'a [Key],
    /// The length of each list.
    pub(crate) top: usize,
    pub(crate) fused: bool,
    pub(crate) machine: Machine<'a>,
}

/// The totals of a timeline.
pub(crate) struct Totals {
    pub(super) flops: Dim,
    is_counted_in_full: bool,
    pub(super) bytes_moved: Dim,
    pub(crate) peak: Dim,
    pub(crate) footprint: Option<Footprint>,
    pub(super) time: Option<Roofline>,
    pub(super) predicted: Option<Predicted>,
    pub(super) fused: Option<Box<Totals>>,
}

impl Totals {
    pub(crate) fn new(cost: &Cost<'_>, exchanges: &[Exchange], detail: Detail<'_>) -> Totals {
        Totals {
            flops: cost.flops(),
            is_counted_in_full: cost.is_counted_in_full(),
            bytes_moved: cost.bytes_moved(),
            peak: cost.peak().bytes,
            footprint: cost.footprint(detail.machine),
            time: detail
                .machine
                .hardware
                .and_then(|hardware| cost.roofline(hardware)),
            predicted: (detail.machine.hardware).and_then(|hardware| {
                Some(Predicted::of(cost.predict(hardware, exchanges)?, hardware))
            }),
            fused: detail.fused.then(|| {
                Totals::new(
                    &cost.fused(),
                    exchanges,
                    Detail {
                        fused: false,
                        ..detail
                    },
                )
                .into()
            }),
        }
    }

    /// The time of the fused regions if those are asked for, and otherwise of each call on its own.
    pub(super) fn prediction(&self) -> Option<&Predicted> {
        self.fused.as_deref().unwrap_or(self).predicted.as_ref()
    }

    fn time(&self) -> String {
        self.time
            .map_or("unknown".into(), |time| units::seconds(time.seconds()))
    }

    /// The lines that come before the peak's.
    pub(crate) fn work(&self, cost: &Cost<'_>) -> Vec<(&'static str, String)> {
        let uncounted = cost.uncounted();
        let mut rows = vec![("FLOPs", flops_text(self.flops, self.is_counted_in_full))];
        rows.extend((!uncounted.is_empty()).then(|| ("Not counted", operators_text(&uncounted))));
        rows.push(("Bytes moved", units::bytes(self.bytes_moved)));
        rows
    }

    /// The lines that come after the peak's.
    pub(crate) fn estimates(&self, detail: Detail<'_>) -> Vec<(&'static str, String)> {
        let fused = self.fused.iter().map(|fused| {
            (
                "Fused (estimate)",
                format!(
                    "{} moved, peak {}",
                    units::bytes(fused.bytes_moved),
                    units::bytes(fused.peak)
                ),
            )
        });
        let time = detail.machine.hardware.map(|hardware| {
            let bound =
                self.time
                    .filter(|time| time.seconds() > 0.0)
                    .map_or(String::new(), |time| {
                        format!(
                            ", {:.0}% of it bound by memory",
                            100.0 * time.memory / time.seconds()
                        )
                    });
            let fused = self
                .fused
                .as_ref()
                .map_or(String::new(), |fused| format!("; {} fused", fused.time()));
            (
                "Roofline (estimate)",
                format!("{} on {}{bound}{fused}", self.time(), hardware.name),
            )
        });
        let predicted = self
            .prediction()
            .filter(|_| detail.machine.hardware.is_some());
        fused
            .chain(time)
            .chain(
                predicted
                    .into_iter()
                    .flat_map(|own| own.lines(detail.fused)),
            )
            .collect()
    }
}

fn answer_text(answer: &Answer) -> String {
    let up_to = answer.largest.map(|largest| match largest {
        (symbol, None) => format!("fits at no value of {symbol}"),
        (symbol, Some((LARGEST_SIZE, _))) => format!("fits at any value of {symbol}"),
        (symbol, Some((value, peak))) => {
            format!(
                "fits up to {symbol} = {} (peak {})",
                grouped(value as usize),
                units::bytes(peak.into())
            )
        }
    });
    let verdict = match &answer.fit {
        Fit::Fits(_) => "fits".into(),
        Fit::Over(_) => return up_to.unwrap_or_else(|| "does not fit".into()),
        Fit::MayExceed(most) => format!(
            "too close to call, for it can need {}",
            units::bytes((*most).into())
        ),
        Fit::Unbounded(symbols) => format!(
            "may not fit, for data decides {} and nothing bounds that",
            commas(symbols)
        ),
        Fit::Unknown(_) => return up_to.unwrap_or_else(|| "unknown whether it fits".into()),
    };
    up_to
        .into_iter()
        .fold(verdict, |verdict, up_to| format!("{verdict}; it {up_to}"))
}

/// "29.0 G", or "at least 29.0 G"
pub(crate) fn flops_text(total: Dim, is_counted_in_full: bool) -> String {
    format!(
        "{}{}",
        if is_counted_in_full || !total.is_known() {
            ""
        } else {
            "at least "
        },
        units::flops(total)
    )
}

pub(crate) fn assignments(symbols: &Symbols) -> String {
    symbols
        .iter()
        .map(|(name, value)| format!("{name} = {value}"))
        .collect::<Vec<_>>()
        .join(", ")
}

/// `own` describes `costed`. `sweep` is the table of sizes, if one is asked for.
pub(crate) fn text(
    title: &str,
    costed: Costed<'_>,
    own: &Row,
    sweep: &[Row],
    detail: Detail<'_>,
) -> String {
    let with = if own.symbols.is_empty() {
        String::new()
    } else {
        format!(" with {}", assignments(&own.symbols))
    };
    let heading = format!("{}{with}\n", inert(title));
    let Some(totals) = &own.totals else {
        return heading + "  The graph rejects these values.\n";
    };
    let summit = Summit::new(costed, |_| true);
    let mut rows = totals.work(costed.cost);
    rows.push(("Peak memory", summit.headline()));
    rows.extend(summit.parts().map(|parts| ("", parts)));
    rows.extend(caveats(costed.cost));
    rows.extend(totals.footprint.map(footprint_line));
    if let Some(answer) = &own.answer {
        rows.push((
            "Memory limit",
            format!(
                "{}: {}",
                units::bytes(answer.limit.into()),
                answer_text(answer)
            ),
        ));
    }
    rows.extend(totals.estimates(if sweep.is_empty() {
        detail
    } else {
        Detail {
            machine: Machine::default(),
            ..detail
        }
    }));
    let lists = match sweep {
        [] => breakdowns(costed, totals, detail) + &summit.table(detail.top),
        _ => sweep_table(sweep, detail),
    };
    heading + &labelled_lines(&rows) + &lists
}

fn breakdowns(costed: Costed<'_>, totals: &Totals, detail: Detail<'_>) -> String {
    let steps = costed.cost.steps();
    let list = |&key: &Key| {
        let mut groups = costed.cost.by(key, detail.top);
        groups.retain(|group| !(group.flops == Some(Dim::ZERO) && group.bytes_moved.is(0)));
        // One scope or line would only repeat the totals.
        if groups.len()
            < if matches!(key, Key::Scope | Key::Line) && detail.by.len() > 1 {
                2
            } else {
                1
            }
        {
            return String::new();
        }
        let row = |group: &Group| {
            let step = &steps[group.step];
            let (name, number, remark) = match key {
                Key::Operator => (group.name.clone(), group.calls, String::new()),
                Key::Scope => (scope_name(&group.name), group.calls, String::new()),
                Key::Line => {
                    let code = step
                        .site
                        .node()
                        .origin()
                        .and_then(|origin| origin.code)
                        .unwrap_or_default();
                    (
                        short_path(&group.name),
                        group.calls,
                        clip(&code, 48).into_owned(),
                    )
                }
                Key::Node => {
                    let source = source_line(step.site)
                        .map_or(String::new(), |line| format!(" from {}", short_path(&line)));
                    (
                        group.name.clone(),
                        costed.line(step.site, step.phase),
                        format!("{}{source}", step.site.callee()),
                    )
                }
            };
            let flops = group
                .flops
                .map_or(["not counted".into(), String::new()], |flops| {
                    [cell(&units::flops(flops)), share(flops, totals.flops)]
                });
            let [flops, flop_share] = flops;
            [
                name,
                number.to_string(),
                flops,
                flop_share,
                cell(&units::bytes(group.bytes_moved)),
                share(group.bytes_moved, totals.bytes_moved),
                remark,
            ]
        };
        let (name, number) = match key {
            Key::Operator => ("operator", ">calls"),
            Key::Scope if costed.cost.has_derived_scopes() => ("scope (derived)", ">calls"),
            Key::Scope => ("scope", ">calls"),
            Key::Line => ("source line", ">calls"),
            Key::Node => ("node", ">line"),
        };
        section(&table(
            [name, number, ">FLOPs", ">", ">moved", ">", ""],
            groups.iter().take(detail.top).map(row),
        ))
    };
    detail
        .by
        .iter()
        .filter(|_| detail.top > 0)
        .map(list)
        .collect()
}

fn sweep_table(sweep: &[Row], detail: Detail<'_>) -> String {
    let row = |row: &Row| {
        let mut cells = vec![assignments(&row.symbols)];
        match &row.totals {
            None => cells.push("rejected".into()),
            Some(totals) => {
                cells.extend([
                    flops_text(totals.flops, totals.is_counted_in_full),
                    units::bytes(totals.bytes_moved),
                    units::bytes(totals.peak),
                ]);
                cells.extend(totals.fused.iter().map(|fused| units::bytes(fused.peak)));
                cells.extend(
                    detail
                        .machine
                        .hardware
                        .map(|_| totals.fused.as_deref().unwrap_or(totals).time()),
                );
                cells.extend(detail.machine.hardware.map(|_| {
                    totals
                        .prediction()
                        .map_or("unknown".into(), Predicted::total)
                }));
                cells.extend(row.answer.iter().map(answer_text));
            }
        }
        std::array::from_fn(|column| cells.get(column).cloned().unwrap_or_default())
    };
    let mut headings = vec!["sizes", ">FLOPs", ">moved", ">peak"];
    headings.extend(detail.fused.then_some(">fused peak (estimate)"));
    headings.extend(detail.machine.hardware.map(|_| {
        if detail.fused {
            ">fused roofline (estimate)"
        } else {
            ">roofline (estimate)"
        }
    }));
    headings.extend(detail.machine.hardware.map(|_| ">predicted"));
    let limit = sweep
        .iter()
        .find_map(|row| row.answer.as_ref())
        .map(|answer| format!("in {}", units::bytes(answer.limit.into())));
    headings.extend(limit.as_deref());
    section(&table::<8>(
        std::array::from_fn(|column| headings.get(column).copied().unwrap_or_default()),
        sweep.iter().map(row),
    ))
}
