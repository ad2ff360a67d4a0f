//! A dry run's report: a row for each rank, and one rank in full.

pub(crate) mod json;
pub(crate) mod remedies;

use super::job::RankRun;
use crate::base::arrange::Arrange;
use crate::base::wording::{clip, commas};
use crate::engines::cost::{Fit, Phase, magnitude};
use crate::engines::plan::Resolution;
use crate::features::cost::report::memory::{Summit, caveats, footprint_line};
use crate::features::cost::report::totals::{Detail, Totals, assignments, flops_text};
use crate::ir::OrderedMap;
use crate::ir::meta::Device;
use crate::ir::sym::Dim;
use crate::ir::units;
use crate::output::figures::{labelled_lines, scope_name, section, share};
use crate::output::table::table;
use crate::output::traffic::{tally_text, traffic_tables};

/// A rank's cells in the table of all, on one device.
pub(crate) type Row = [String; 6];

impl RankRun<'_> {
    /// Each device's name and peak, and how it stands to the limit if that is for it.
    fn summits(&self) -> Vec<(String, Summit<'_>, Option<&Fit>)> {
        let summit = |device: Option<Device>| {
            let name = device.map_or("unknown".into(), |device| device.to_string());
            let fit = self
                .fits
                .iter()
                .find(|(own, _)| *own == device)
                .map(|(_, fit)| fit);
            (
                name,
                Summit::new(self.costed, |storage| storage.device() == device),
                fit,
            )
        };
        self.costed.cost.devices().into_iter().map(summit).collect()
    }

    pub(crate) fn rows(&self) -> Vec<Row> {
        let row = |(index, (device, summit, fit)): (usize, (String, Summit<'_>, Option<&Fit>))| {
            let node = summit
                .peak
                .step
                .map_or("", |step| self.costed.cost.steps()[step].site.node().name());
            let used = fit.and(self.limit).map_or(String::new(), |limit| {
                share(summit.peak.bytes, limit.into())
            });
            let once = |cell: String| if index == 0 { cell } else { String::new() };
            let flops = once(flops_text(
                self.costed.cost.flops(),
                self.costed.cost.is_counted_in_full(),
            ));
            [
                device,
                units::bytes(summit.peak.bytes),
                used,
                node.into(),
                flops,
                once(units::bytes(self.traffic.total.sent)),
            ]
        };
        self.summits().into_iter().enumerate().map(row).collect()
    }

    fn headlines(
        &self,
        summits: &[(String, Summit<'_>, Option<&Fit>)],
        detail: Detail<'_>,
    ) -> String {
        let (cost, is_step) = (self.costed.cost, self.rank.parts.len() > 1);
        let totals = Totals::new(cost, &self.exchanges, detail);
        let mut rows = vec![(
            if is_step { "Forward" } else { "Graph" },
            self.costed.files[0].path_as_given(),
        )];
        rows.extend(is_step.then(|| ("Backward", self.costed.files[1].path_as_given())));
        let hinted = if self.rank.hinted.is_empty() {
            String::new()
        } else {
            format!(" ({} from the sidecar)", commas(&self.rank.hinted))
        };
        rows.extend((!self.rank.symbols.is_empty()).then(|| {
            (
                "Symbols",
                format!("{}{hinted}", clip(&assignments(&self.rank.symbols), 200)),
            )
        }));
        rows.extend(totals.work(cost));
        rows.extend(
            (!self.traffic.by_kind.is_empty()).then(|| ("Traffic", tally_text(self.traffic.total))),
        );
        for (device, summit, _) in summits {
            let on = if summits.len() > 1 {
                format!(" on {device}")
            } else {
                String::new()
            };
            rows.push(("Peak memory", format!("{}{on}", summit.headline())));
            rows.extend(summit.parts().map(|parts| ("", parts)));
        }
        if is_step && self.rank.optimizer_bytes.is_none() {
            rows.push((
                "",
                "optimizer state is not counted: set `optimizer.bytes_per_parameter`".into(),
            ));
        }
        rows.extend(caveats(cost));
        rows.extend(totals.footprint.map(footprint_line));
        rows.extend(totals.estimates(detail));
        if cost.lacks_loss() {
            rows.push(("Not covered", "these graphs do not end in a loss, so they are a part of a step: describe the whole under `step`".into()));
        }
        labelled_lines(&rows)
    }

    pub(crate) fn text(&self, detail: Detail<'_>) -> String {
        let (cost, summits) = (self.costed.cost, self.summits());
        let mut text = format!("Rank {}\n{}", self.number, self.headlines(&summits, detail));
        text.extend(
            summits
                .iter()
                .map(|(_, summit, _)| summit.table(detail.top)),
        );
        let mut scopes = self.scope_peaks();
        scopes.retain(|(path, _)| !path.is_empty());
        if scopes.len() > 1 && detail.top > 0 {
            let heading = if cost.has_derived_scopes() {
                "scope (derived)"
            } else {
                "scope"
            };
            text += &section(&table(
                [heading, ">peak"],
                scopes
                    .iter()
                    .take(detail.top)
                    .map(|&(path, peak)| [path.into(), units::bytes(peak)]),
            ));
        }
        text.extend(
            traffic_tables(&self.traffic, detail.top)
                .iter()
                .take(2)
                .map(|table| section(table)),
        );
        let rule = |resolution: &Resolution| {
            let Resolution {
                rule,
                handler,
                path,
                scope,
                values,
                ..
            } = resolution;
            let phase = if resolution.phase == Phase::Backward {
                " (backward)"
            } else {
                ""
            };
            let lead = [
                rule.clone(),
                format!("{handler} {}", path.unwrap_or_default()),
                scope_name(scope) + phase,
            ];
            let mut lead = Some(lead);
            let values: Vec<String> = values
                .iter()
                .map(|(name, value)| format!("{name} = {}", clip(value, 80)))
                .collect();
            (0..values.len().max(1)).map(move |index| {
                let [rule, handler, scope] = lead.take().unwrap_or_default();
                [
                    rule,
                    handler,
                    scope,
                    values.get(index).cloned().unwrap_or_default(),
                ]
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
        let mut peaks: Vec<(&str, Dim)> = self
            .costed
            .cost
            .peaks_by_scope(&self.costed.cost.timeline())
            .into_iter()
            .collect();
        peaks.arrange_by(|&(path, peak)| (std::cmp::Reverse(magnitude(peak)), path));
        peaks
    }
}

/// "0-3, 8"
pub(super) fn ranges(ranks: &[usize]) -> String {
    let range = |run: &[usize]| {
        if let [first, .., last] = run {
            format!("{first}-{last}")
        } else {
            run[0].to_string()
        }
    };
    clip(
        &ranks
            .chunk_by(|a, b| a + 1 == *b)
            .map(range)
            .collect::<Vec<_>>()
            .join(", "),
        40,
    )
    .into_owned()
}

/// Ranks with the same figures share a row.
pub(crate) fn overview<'a>(
    ranks: impl Iterator<Item = (usize, &'a [Row])>,
    limit: Option<i64>,
) -> String {
    let mut alike: OrderedMap<&[Row], Vec<usize>> = OrderedMap::default();
    ranks.for_each(|(number, rows)| alike.entry(rows).or_default().push(number));
    let rows = alike.iter().flat_map(|(rows, numbers)| {
        rows.iter()
            .cloned()
            .enumerate()
            .map(|(index, [a, b, c, d, e, f])| {
                [
                    if index == 0 {
                        ranges(numbers)
                    } else {
                        String::new()
                    },
                    a,
                    b,
                    c,
                    d,
                    e,
                    f,
                ]
            })
    });
    let limit = limit.map_or(">".into(), |limit| {
        format!(">of {}", units::bytes(limit.into()))
    });
    table(
        ["rank", "device", ">peak", &limit, "at", ">FLOPs", ">sent"],
        rows,
    )
}
