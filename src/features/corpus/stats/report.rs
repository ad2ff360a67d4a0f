//! What a corpus holds, as tables or as JSON.

use serde::Serialize;

use super::{Estimate, Total, Usage, totals};
use crate::base::wording::{grouped, many};
use crate::output::table::table;

/// The `top` most frequent operators, dtypes and patterns.
pub(crate) fn overview(usages: &[Usage], top: usize) -> String {
    let section = |kind: &str, unit: &str, totals: Vec<Total<'_>>| {
        let rows = totals.iter().take(top).map(|total| {
            [
                total.name.into(),
                grouped(total.count),
                grouped(total.models),
            ]
        });
        let rest = totals.len().checked_sub(top).filter(|&rest| rest > 0);
        table([kind, unit, ">models"], rows)
            + &rest.map_or(String::new(), |rest| {
                format!("and {} more\n", grouped(rest))
            })
    };
    let sections = [
        section(
            "operator",
            ">calls",
            totals(usages, |usage| &usage.operators),
        ),
        section("dtype", ">tensors", totals(usages, |usage| &usage.dtypes)),
        section(
            "pattern",
            ">regions",
            totals(usages, |usage| &usage.patterns),
        ),
    ];
    sections.join("\n")
}

pub(crate) fn by_model(usages: &[Usage]) -> String {
    let row = |usage: &Usage| {
        let (calls, regions) = (
            usage.operators.values().sum(),
            usage.patterns.values().sum::<usize>() + usage.unhashed_regions,
        );
        let dtype = usage
            .dtypes
            .iter()
            .max_by_key(|(_, count)| **count)
            .map_or("-", |(dtype, _)| dtype);
        [
            usage.model.clone(),
            grouped(usage.graphs),
            grouped(calls),
            grouped(usage.operators.len()),
            grouped(regions),
            grouped(usage.patterns.len()),
            dtype.into(),
        ]
    };
    table(
        [
            "model",
            ">graphs",
            ">calls",
            ">operators",
            ">regions",
            ">patterns",
            "main dtype",
        ],
        usages.iter().map(row),
    )
}

pub(crate) fn users_of_patterns(usages: &[Usage]) -> String {
    let rows = usages.iter().flat_map(|usage| {
        usage
            .patterns
            .iter()
            .map(|(name, &count)| [name.clone(), usage.model.clone(), grouped(count)])
    });
    table(["pattern", "model", ">regions"], rows)
}

pub(crate) fn estimates(usages: &[Usage]) -> String {
    let row = |usage: &Usage, figure: &str, estimate: &Estimate| {
        // With nothing priced there is no estimate, which is not the same as 0.
        let time = if estimate.exact + estimate.fallback == 0 && estimate.unpriced > 0 {
            "unknown".into()
        } else {
            format!("{:.1}", estimate.us)
        };
        [
            usage.model.clone(),
            figure.into(),
            time,
            grouped(estimate.exact),
            grouped(estimate.fallback),
            grouped(estimate.unpriced),
        ]
    };
    let priced = usages
        .iter()
        .filter_map(|usage| Some((usage, usage.estimates.as_ref()?)));
    let rows = priced.flat_map(|(usage, both)| {
        [
            row(usage, "oracle", &both.oracle),
            row(usage, "compile", &both.compile),
        ]
    });
    table(
        [
            "model",
            "figure",
            ">estimated µs",
            ">exact",
            ">fallback",
            ">unpriced",
        ],
        rows,
    )
}

/// How many models were counted, and what the counts leave out.
pub(crate) fn summary(usages: &[Usage]) -> String {
    let total = |field: fn(&Usage) -> usize| usages.iter().map(field).sum::<usize>();
    let gaps = [
        (
            total(|usage| (usage.graphs == 0).into()),
            "model",
            "without graphs, of which only the patterns are counted",
        ),
        (
            total(|usage| usage.unverified),
            "unverified node",
            "with a dtype that is trusted or left out",
        ),
        (
            total(|usage| usage.calls_in_subgraphs),
            "call",
            "in subgraphs, which no region holds",
        ),
    ];
    let gaps = gaps
        .iter()
        .filter(|gap| gap.0 > 0)
        .map(|&(number, noun, gap)| format!("\n  {} {gap}", many(number, noun)));
    format!(
        "Counted {}.{}",
        many(usages.len(), "model"),
        gaps.collect::<String>()
    )
}

#[derive(Serialize)]
pub(crate) struct Report<'a> {
    operators: Vec<Total<'a>>,
    dtypes: Vec<Total<'a>>,
    patterns: Vec<Total<'a>>,
    models: &'a [Usage],
}

impl<'a> Report<'a> {
    pub(crate) fn new(usages: &'a [Usage]) -> Self {
        Report {
            operators: totals(usages, |usage| &usage.operators),
            dtypes: totals(usages, |usage| &usage.dtypes),
            patterns: totals(usages, |usage| &usage.patterns),
            models: usages,
        }
    }
}
