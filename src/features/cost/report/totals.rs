//! One graph's cost, as text or as JSON.

use serde_json::{Map, Value as Json, json};

use super::memory::{MODEL, Summit};
use super::{Costed, cell, facts, fields, origin_json, put, scope_name, section, share, short_path, source_line};
use crate::base::units;
use crate::base::wording::{commas, count, grouped, inert};
use crate::engines::binding::Symbols;
use crate::engines::cost::{Cost, Group, Hardware, Key, Roofline};
use crate::features::cost::sizing::LARGEST_SIZE;
use crate::ir::sym::Dim;
use crate::output::table::table;

/// What to show besides the totals.
#[derive(Clone, Copy)]
pub(crate) struct Detail<'a> {
    pub(crate) by: &'a [Key],
    /// The length of each list.
    pub(crate) top: usize,
    pub(crate) fused: bool,
    pub(crate) hardware: Option<&'a Hardware>,
}

/// The totals of a timeline.
pub(crate) struct Totals {
    flops: Dim,
    is_counted_in_full: bool,
    bytes_moved: Dim,
    pub(crate) peak: Dim,
    time: Option<Roofline>,
    fused: Option<Box<Totals>>,
}

/// How a graph stands to a memory limit.
pub(crate) enum Fit {
    /// Whether the peak is within it, if that is known.
    Within(Option<bool>),
    /// The largest value of the one open symbol that fits, and the peak there.
    UpTo(&'static str, Option<(i64, i64)>),
}

/// A graph at one choice of its symbols.
pub(crate) struct Row {
    pub(crate) symbols: Symbols,
    /// `None` if the graph rejects these values.
    pub(crate) totals: Option<Totals>,
    pub(crate) fit: Option<(i64, Fit)>,
}

impl Totals {
    pub(crate) fn new(cost: &Cost<'_>, detail: Detail<'_>) -> Totals {
        Totals {
            flops: cost.flops(),
            is_counted_in_full: cost.is_counted_in_full(),
            bytes_moved: cost.bytes_moved(),
            peak: cost.peak().bytes,
            time: detail.hardware.and_then(|hardware| cost.roofline(hardware)),
            fused: detail.fused.then(|| Totals::new(&cost.fused(), Detail { fused: false, ..detail }).into()),
        }
    }

    fn time(&self) -> String {
        self.time.map_or("unknown".into(), |time| units::seconds(time.seconds()))
    }

    /// The lines that come before the peak's.
    pub(crate) fn work(&self, cost: &Cost<'_>) -> Vec<(&'static str, String)> {
        let uncounted: Vec<String> =
            cost.uncounted().iter().map(|group| format!("{} ({})", group.name, count(group.calls, "call"))).collect();
        let mut rows = vec![("FLOPs", flops_text(self.flops, self.is_counted_in_full))];
        rows.extend((!uncounted.is_empty()).then(|| ("Not counted", commas(&uncounted).to_string())));
        rows.push(("Bytes moved", units::bytes(self.bytes_moved)));
        rows
    }

    /// The lines that come after the peak's.
    pub(crate) fn estimates(&self, detail: Detail<'_>) -> Vec<(&'static str, String)> {
        let fused = self.fused.iter().map(|fused| {
            (
                "Fused (estimate)",
                format!("{} moved, peak {}", units::bytes(fused.bytes_moved), units::bytes(fused.peak)),
            )
        });
        let time = detail.hardware.map(|hardware| {
            let bound = self.time.filter(|time| time.seconds() > 0.0).map_or(String::new(), |time| {
                format!(", {:.0}% of it bound by memory", 100.0 * time.memory / time.seconds())
            });
            let fused = self.fused.as_ref().map_or(String::new(), |fused| format!("; {} fused", fused.time()));
            ("Roofline (estimate)", format!("{} on {}{bound}{fused}", self.time(), hardware.name))
        });
        fused.chain(time).collect()
    }

    pub(crate) fn json(&self, detail: Detail<'_>) -> Map<String, Json> {
        let mut object = Map::new();
        put(&mut object, "flops", self.flops);
        put(&mut object, "peak_live_bytes", self.peak);
        put(&mut object, "bytes_moved", self.bytes_moved);
        if let Some(hardware) = detail.hardware {
            let part = |pick: fn(Roofline) -> f64| self.time.map(pick);
            let time = json!({
                "device": hardware.name,
                "seconds": part(Roofline::seconds),
                "compute_bound_seconds": part(|time| time.compute),
                "memory_bound_seconds": part(|time| time.memory),
            });
            object.insert("roofline_estimate".into(), time);
        }
        object.extend(self.fused.iter().map(|fused| ("fused_estimate".into(), fused.json(detail).into())));
        object
    }
}

impl Fit {
    pub(crate) fn is_over(&self) -> bool {
        matches!(self, Fit::Within(Some(false)) | Fit::UpTo(_, None))
    }

    pub(crate) fn text(&self) -> String {
        match *self {
            Fit::Within(Some(true)) => "fits".into(),
            Fit::Within(Some(false)) => "does not fit".into(),
            Fit::Within(None) => "unknown whether it fits".into(),
            Fit::UpTo(symbol, None) => format!("fits at no value of {symbol}"),
            Fit::UpTo(symbol, Some((LARGEST_SIZE, _))) => format!("fits at any value of {symbol}"),
            Fit::UpTo(symbol, Some((value, peak))) => {
                format!("fits up to {symbol} = {} (peak {})", grouped(value as usize), units::bytes(peak.into()))
            }
        }
    }

    fn json(&self, limit: i64) -> Map<String, Json> {
        let verdict = match *self {
            Fit::Within(fits) => ("fits", json!(fits)),
            Fit::UpTo(symbol, best) => (
                "largest_fit",
                json!({"symbol": symbol, "value": best.map(|best| best.0), "peak_live_bytes": best.map(|best| best.1)}),
            ),
        };
        fields([("memory_limit", limit.into()), verdict])
    }
}

/// "29.0 G", or "at least 29.0 G"
pub(crate) fn flops_text(total: Dim, is_counted_in_full: bool) -> String {
    format!("{}{}", if is_counted_in_full || !total.is_known() { "" } else { "at least " }, units::flops(total))
}

pub(crate) fn assignments(symbols: &Symbols) -> String {
    symbols.iter().map(|(name, value)| format!("{name} = {value}")).collect::<Vec<_>>().join(", ")
}

/// `own` describes `costed`. `sweep` is the table of sizes, if one is asked for.
pub(crate) fn text(title: &str, costed: Costed<'_>, own: &Row, sweep: &[Row], detail: Detail<'_>) -> String {
    let with = if own.symbols.is_empty() { String::new() } else { format!(" with {}", assignments(&own.symbols)) };
    let heading = format!("{}{with}\n", inert(title));
    let Some(totals) = &own.totals else { return heading + "  The graph rejects these values.\n" };
    let summit = Summit::new(costed, |_| true);
    let mut rows = totals.work(costed.cost);
    rows.push(("Peak memory", summit.headline()));
    rows.extend(summit.parts().map(|parts| ("", parts)));
    rows.push(("", super::memory::caveat(costed.cost)));
    rows.extend(
        own.fit
            .iter()
            .map(|(limit, fit)| ("Memory limit", format!("{}: {}", units::bytes((*limit).into()), fit.text()))),
    );
    rows.extend(totals.estimates(if sweep.is_empty() { detail } else { Detail { hardware: None, ..detail } }));
    let lists = match sweep {
        [] => breakdowns(costed, totals, detail) + &summit.table(detail.top),
        _ => sweep_table(sweep, detail),
    };
    heading + &facts(&rows) + &lists
}

fn breakdowns(costed: Costed<'_>, totals: &Totals, detail: Detail<'_>) -> String {
    let steps = costed.cost.steps();
    let list = |&key: &Key| {
        let mut groups = costed.cost.by(key, detail.top);
        groups.retain(|group| !(group.flops == Some(Dim::ZERO) && group.bytes_moved.is(0)));
        // One scope or line would only repeat the totals.
        if groups.len() < if matches!(key, Key::Scope | Key::Line) && detail.by.len() > 1 { 2 } else { 1 } {
            return String::new();
        }
        let row = |group: &Group| {
            let step = &steps[group.step];
            let (name, number, remark) = match key {
                Key::Operator => (group.name.clone(), group.calls, String::new()),
                Key::Scope => (scope_name(&group.name), group.calls, String::new()),
                Key::Line => {
                    let code = step.site.node().origin().and_then(|origin| origin.code).unwrap_or_default();
                    (short_path(&group.name), group.calls, crate::base::wording::clip(&code, 48).into_owned())
                }
                Key::Node => {
                    let source =
                        source_line(step.site).map_or(String::new(), |line| format!(" from {}", short_path(&line)));
                    (group.name.clone(), costed.line(step.site, step.phase), format!("{}{source}", step.site.callee()))
                }
            };
            let flops = group.flops.map_or(["not counted".into(), String::new()], |flops| {
                [cell(units::flops(flops)), share(flops, totals.flops)]
            });
            let [flops, flop_share] = flops;
            [
                name,
                number.to_string(),
                flops,
                flop_share,
                cell(units::bytes(group.bytes_moved)),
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
        section(&table([name, number, ">FLOPs", ">", ">moved", ">", ""], groups.iter().take(detail.top).map(row)))
    };
    detail.by.iter().filter(|_| detail.top > 0).map(list).collect()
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
                cells.extend(detail.hardware.map(|_| totals.fused.as_deref().unwrap_or(totals).time()));
                cells.extend(row.fit.iter().map(|(_, fit)| fit.text()));
            }
        }
        std::array::from_fn(|column| cells.get(column).cloned().unwrap_or_default())
    };
    let mut headings = vec!["sizes", ">FLOPs", ">moved", ">peak"];
    headings.extend(detail.fused.then_some(">fused peak (estimate)"));
    headings.extend(
        detail.hardware.map(|_| if detail.fused { ">fused roofline (estimate)" } else { ">roofline (estimate)" }),
    );
    let limit =
        sweep.iter().find_map(|row| row.fit.as_ref()).map(|(limit, _)| format!("in {}", units::bytes((*limit).into())));
    headings.extend(limit.as_deref());
    section(&table::<7>(
        std::array::from_fn(|column| headings.get(column).copied().unwrap_or_default()),
        sweep.iter().map(row),
    ))
}

fn row_json(row: &Row, detail: Detail<'_>) -> Map<String, Json> {
    let rejected = || {
        fields([
            ("flops", Json::Null),
            ("peak_live_bytes", Json::Null),
            ("peak_node", Json::Null),
            ("rejected", true.into()),
        ])
    };
    let mut object = row.totals.as_ref().map_or_else(rejected, |totals| totals.json(detail));
    object.insert("symbols".into(), json!(row.symbols));
    object.extend(row.fit.iter().flat_map(|(limit, fit)| fit.json(*limit)));
    object
}

pub(crate) fn json(costed: Costed<'_>, own: &Row, sweep: &[Row], detail: Detail<'_>) -> Json {
    let mut object = row_json(own, detail);
    if own.totals.is_some() {
        object.extend(Summit::new(costed, |_| true).json(detail.top));
        object.extend(lists_json(costed, detail));
    }
    if !sweep.is_empty() {
        object.insert("sweep".into(), sweep.iter().map(|row| row_json(row, detail)).collect());
    }
    object.into()
}

/// What the figures rest on, and the lists that `detail` asks for.
pub(crate) fn lists_json(costed: Costed<'_>, detail: Detail<'_>) -> Map<String, Json> {
    let (cost, steps) = (costed.cost, costed.cost.steps());
    let uncounted = cost.uncounted().into_iter().map(|group| json!({"operator": group.name, "calls": group.calls}));
    let mut object = fields([
        ("memory_model", MODEL.into()),
        ("estimate", cost.is_estimate().into()),
        ("uncounted", uncounted.collect()),
        ("derived_scopes", cost.has_derived_scopes().into()),
    ]);
    for &key in detail.by {
        let (list, name) = match key {
            Key::Operator => ("operators", "operator"),
            Key::Scope => ("scopes", "scope"),
            Key::Line => ("lines", "origin"),
            Key::Node => ("nodes", "node"),
        };
        let entry = |group: Group| {
            let mut entry = match key {
                Key::Node => costed.node_json(steps[group.step].site, steps[group.step].phase),
                Key::Line => {
                    fields([(name, origin_json(steps[group.step].site.traced_from())), ("calls", group.calls.into())])
                }
                _ => fields([(name, group.name.into()), ("calls", group.calls.into())]),
            };
            put(&mut entry, "flops", group.flops.unwrap_or(Dim::UNKNOWN));
            put(&mut entry, "bytes_moved", group.bytes_moved);
            entry
        };
        object.insert(list.into(), cost.by(key, detail.top).into_iter().map(entry).collect());
    }
    object
}
