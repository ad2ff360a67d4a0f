//! A dry run's report: a row for each rank, and one rank in full.

pub(crate) mod remedies;

use serde_json::{Map, Value as Json, json};

use super::{Rank, Resolution};
use crate::base::units;
use crate::base::wording::{clip, commas};
use crate::engines::cost::{Phase, magnitude};
use crate::features::calls::Traffic;
use crate::features::calls::report::{tally_text, traffic_json, traffic_tables};
use crate::features::cost::report::memory::Summit;
use crate::features::cost::report::totals::{Detail, Totals, assignments, flops_text, lists_json};
use crate::features::cost::report::{Costed, facts, fields, put, scope_name, section, share};
use crate::ir::OrderedMap;
use crate::ir::sym::Dim;
use crate::output::table::table;

/// One rank's step.
pub(crate) struct Run<'a> {
    pub(crate) number: usize,
    pub(crate) rank: &'a Rank,
    pub(crate) costed: Costed<'a>,
    pub(crate) traffic: &'a Traffic,
    pub(crate) limit: Option<i64>,
    pub(crate) detail: Detail<'a>,
}

/// A rank's cells in the table of all, on one device.
pub(crate) type Row = [String; 6];

impl Run<'_> {
    fn summits(&self) -> Vec<(String, Summit<'_>, Option<i64>)> {
        let limited = self.costed.cost.limited_devices();
        let summit = |device: Option<crate::ir::meta::Device>| {
            let name = device.map_or("unknown".into(), |device| device.to_string());
            (
                name,
                Summit::new(self.costed, |storage| storage.device() == device),
                self.limit.filter(|_| limited.contains(&device)),
            )
        };
        self.costed.cost.devices().into_iter().map(summit).collect()
    }

    pub(crate) fn rows(&self) -> Vec<Row> {
        let row = |(index, (device, summit, limit)): (usize, (String, Summit<'_>, Option<i64>))| {
            let node = summit.peak.step.map_or("", |step| self.costed.cost.steps()[step].site.node().name());
            let used = limit.map_or(String::new(), |limit| share(summit.peak.bytes, limit.into()));
            let once = |cell: String| if index == 0 { cell } else { String::new() };
            let flops = once(flops_text(self.costed.cost.flops(), self.costed.cost.is_counted_in_full()));
            [
                device,
                units::bytes(summit.peak.bytes),
                used,
                node.into(),
                flops,
                once(units::bytes(self.traffic.total.bytes)),
            ]
        };
        self.summits().into_iter().enumerate().map(row).collect()
    }

    pub(crate) fn text(&self) -> String {
        let (cost, detail, is_step) = (self.costed.cost, self.detail, self.rank.parts.len() > 1);
        let (totals, summits) = (Totals::new(cost, detail), self.summits());
        let mut rows = vec![(if is_step { "Forward" } else { "Graph" }, self.costed.files[0].path_as_given())];
        rows.extend(is_step.then(|| ("Backward", self.costed.files[1].path_as_given())));
        let hinted = if self.rank.hinted.is_empty() {
            String::new()
        } else {
            format!(" ({} from the sidecar)", commas(&self.rank.hinted))
        };
        rows.extend(
            (!self.rank.symbols.is_empty())
                .then(|| ("Symbols", format!("{}{hinted}", clip(&assignments(&self.rank.symbols), 200)))),
        );
        rows.extend(totals.work(cost));
        rows.extend((!self.traffic.by_kind.is_empty()).then(|| ("Traffic", tally_text(self.traffic.total))));
        for (device, summit, _) in &summits {
            let on = if summits.len() > 1 { format!(" on {device}") } else { String::new() };
            rows.push(("Peak memory", format!("{}{on}", summit.headline())));
            rows.extend(summit.parts().map(|parts| ("", parts)));
        }
        if is_step && self.rank.optimizer_bytes.is_none() {
            rows.push(("", "optimizer state is not counted: set `optimizer.bytes_per_parameter`".into()));
        }
        rows.push(("", crate::features::cost::report::memory::caveat(cost)));
        rows.extend(totals.estimates(detail));

        let mut text = format!("Rank {}\n{}", self.number, facts(&rows));
        text.extend(summits.iter().map(|(_, summit, _)| summit.table(detail.top)));
        let mut scopes = self.scope_peaks();
        scopes.retain(|(path, _)| !path.is_empty());
        if scopes.len() > 1 && detail.top > 0 {
            let heading = if cost.has_derived_scopes() { "scope (derived)" } else { "scope" };
            text += &section(&table(
                [heading, ">peak"],
                scopes.iter().take(detail.top).map(|&(path, peak)| [path.into(), units::bytes(peak)]),
            ));
        }
        text.extend(traffic_tables(self.traffic, detail.top).iter().take(2).map(|table| section(table)));
        let rule = |resolution: &Resolution| {
            let Resolution { rule, handler, path, scope, values, .. } = resolution;
            let phase = if resolution.phase == Phase::Backward { " (backward)" } else { "" };
            let lead = [rule.clone(), format!("{handler} {}", path.unwrap_or_default()), scope_name(scope) + phase];
            let mut lead = Some(lead);
            let values: Vec<String> =
                values.iter().map(|(name, value)| format!("{name} = {}", clip(value, 80))).collect();
            (0..values.len().max(1)).map(move |index| {
                let [rule, handler, scope] = lead.take().unwrap_or_default();
                [rule, handler, scope, values.get(index).cloned().unwrap_or_default()]
            })
        };
        if !self.rank.resolutions.is_empty() {
            text += &section(&table(
                ["rule", "handler", "scope", "resolved to"],
                self.rank.resolutions.iter().flat_map(rule),
            ));
        }
        text
    }

    /// Highest first.
    fn scope_peaks(&self) -> Vec<(&str, Dim)> {
        let mut peaks: Vec<(&str, Dim)> =
            self.costed.cost.peaks_by_scope(&self.costed.cost.timeline()).into_iter().collect();
        peaks.sort_by_key(|&(path, peak)| (std::cmp::Reverse(magnitude(peak)), path));
        peaks
    }

    /// An object that lacks only `rank`, for [`with_ranks`]. As text it takes far less memory than as a tree.
    pub(crate) fn json(&self) -> String {
        let (detail, is_step) = (self.detail, self.rank.parts.len() > 1);
        let mut object = fields([
            ("path", self.costed.files[0].path_as_given().into()),
            ("backward", is_step.then(|| self.costed.files[1].path_as_given()).into()),
            ("symbols", json!(self.rank.symbols)),
            ("hinted_symbols", json!(self.rank.hinted)),
            ("optimizer_state_counted", (is_step && self.rank.optimizer_bytes.is_some()).into()),
        ]);
        object.extend(Totals::new(self.costed.cost, detail).json(detail));
        object.extend(Summit::new(self.costed, |_| true).json(detail.top));
        object.extend(lists_json(self.costed, detail));
        let device = |(name, summit, limit): (String, Summit<'_>, Option<i64>)| {
            let fits = limit.zip(summit.peak.bytes.as_int()).map(|(limit, peak)| peak <= limit);
            let mut device = fields([("device", name.into()), ("fits", fits.into())]);
            device.extend(summit.json(detail.top));
            device
        };
        let scope = |(path, peak): (&str, Dim)| {
            let mut scope = fields([("scope", path.into())]);
            put(&mut scope, "peak_live_bytes", peak);
            scope
        };
        let rule = |resolution: &Resolution| {
            // Numbers and lists of them are written as JSON writes them.
            let value = |(name, text): &(String, String)| {
                (name.clone(), serde_json::from_str(text).unwrap_or_else(|_| text.as_str().into()))
            };
            json!({
                "rule": resolution.rule,
                "handler": resolution.handler,
                "path": resolution.path,
                "scope": resolution.scope,
                "phase": resolution.phase.to_string(),
                "values": resolution.values.iter().map(value).collect::<Map<String, Json>>(),
            })
        };
        object.extend(fields([
            ("devices", self.summits().into_iter().map(device).collect()),
            ("scope_peaks", self.scope_peaks().into_iter().map(scope).collect()),
            ("collectives", traffic_json(self.traffic)),
            ("rules", self.rank.resolutions.iter().map(rule).collect()),
        ]));
        Json::from(object).to_string()
    }
}

/// The items of `ranks`, one at a time. Each is the object of its run, with the rank's number in front.
pub(crate) fn ranks_json<'a>(ranks: impl Iterator<Item = (usize, &'a str)>) -> impl Iterator<Item = String> {
    let rank = |(index, (number, object)): (usize, (usize, &str))| {
        format!("{}{{\"rank\":{number},{}", if index > 0 { ",\n" } else { "" }, &object[1..])
    };
    ranks.enumerate().map(rank).chain(["\n".into()])
}

/// "0-3, 8"
fn ranges(ranks: &[usize]) -> String {
    let range =
        |run: &[usize]| if let [first, .., last] = run { format!("{first}-{last}") } else { run[0].to_string() };
    clip(&ranks.chunk_by(|a, b| a + 1 == *b).map(range).collect::<Vec<_>>().join(", "), 40).into_owned()
}

/// Ranks with the same figures share a row.
pub(crate) fn overview<'a>(ranks: impl Iterator<Item = (usize, &'a [Row])>, limit: Option<i64>) -> String {
    let mut alike: OrderedMap<&[Row], Vec<usize>> = OrderedMap::default();
    ranks.for_each(|(number, rows)| alike.entry(rows).or_default().push(number));
    let rows = alike.iter().flat_map(|(rows, numbers)| {
        rows.iter().cloned().enumerate().map(|(index, [a, b, c, d, e, f])| {
            [if index == 0 { ranges(numbers) } else { String::new() }, a, b, c, d, e, f]
        })
    });
    let limit = limit.map_or(">".into(), |limit| format!(">of {}", units::bytes(limit.into())));
    table(["rank", "device", ">peak", &limit, "at", ">FLOPs", ">traffic"], rows)
}
