//! The totals of a rank's collectives, as text or as JSON.

use serde::Serialize;

use super::figures::{Figure, Figures, scope_name, short_path};
use super::table::table;
use crate::base::arrange::Arrange;
use crate::base::wording::count;
use crate::engines::cost::exchanges::{Tally, Traffic};
use crate::engines::cost::magnitude;
use crate::ir::OrderedMap;
use crate::ir::units;

/// "3 collectives, 1.50 KiB sent"
pub(crate) fn tally_text(tally: Tally) -> String {
    let collectives = count(tally.count, "collective");
    if tally.bytes.is_known() && !tally.sent.is_known() {
        let inputs = units::bytes(tally.bytes);
        return format!(
            "{collectives}, {inputs} of inputs (a plan with `world_size` and `groups` gives the bytes sent)"
        );
    }
    format!("{collectives}, {} sent", units::bytes(tally.sent))
}

/// By kind, by group and by scope, each with at most `top` rows.
pub(crate) fn traffic_tables(traffic: &Traffic, top: usize) -> Vec<String> {
    let place = |name: &str| match name {
        "" if traffic.scopes_are_lines => "(no line)".into(),
        line if traffic.scopes_are_lines => short_path(line),
        path => scope_name(path),
    };
    let list = |heading, tallies: &OrderedMap<String, Tally>, name: &dyn Fn(&str) -> String| {
        let mut rows: Vec<(&String, &Tally)> = tallies.iter().collect();
        if rows.len() > top {
            rows.arrange_by(|(_, tally)| {
                std::cmp::Reverse((magnitude(tally.sent), magnitude(tally.bytes)))
            });
        }
        let row = |(key, tally): (&String, &Tally)| {
            [
                name(key),
                tally.count.to_string(),
                units::bytes(tally.bytes),
                units::bytes(tally.sent),
            ]
        };
        table(
            [heading, ">count", ">inputs", ">sent"],
            rows.into_iter().take(top).map(row),
        )
    };
    if traffic.by_kind.is_empty() || top == 0 {
        return Vec::new();
    }
    vec![
        list("collective", &traffic.by_kind, &str::to_owned),
        list("group", &traffic.by_group, &str::to_owned),
        list(
            if traffic.scopes_are_lines {
                "source line"
            } else {
                "scope"
            },
            &traffic.by_scope,
            &place,
        ),
    ]
}

#[derive(Serialize)]
pub(crate) struct TrafficReport {
    #[serde(flatten)]
    total: Figures,
    by_kind: OrderedMap<String, Figures>,
    by_group: OrderedMap<String, Figures>,
    by_scope: OrderedMap<String, Figures>,
    scopes_are_source_lines: bool,
}

impl TrafficReport {
    pub(crate) fn new(traffic: &Traffic) -> TrafficReport {
        let figures = |tally: &Tally| {
            Figures(vec![
                Figure("count", tally.count),
                Figure("bytes", tally.bytes),
                Figure("sent_bytes", tally.sent),
            ])
        };
        let by = |tallies: &OrderedMap<String, Tally>| {
            tallies
                .iter()
                .map(|(key, own)| (key.clone(), figures(own)))
                .collect()
        };
        TrafficReport {
            total: figures(&traffic.total),
            by_kind: by(&traffic.by_kind),
            by_group: by(&traffic.by_group),
            by_scope: by(&traffic.by_scope),
            scopes_are_source_lines: traffic.scopes_are_lines,
        }
    }
}
