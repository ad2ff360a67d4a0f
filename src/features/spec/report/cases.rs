//! Built and mined cases.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{breakdown, other_calls, provenance, share};
use crate::base::arrange::Arrange;
use crate::base::wording::{grouped, inert, inert_lines, many};
use crate::features::spec::Case;
use crate::features::spec::mine::{Dropped, Mined, Mining};
use crate::features::spec::sample::Sample;
use crate::features::spec::workload::manifest::Entry;
use crate::ir::units;
use crate::output::table::table;

/// How many reasons for calls without a case a summary lists.
const MISSES: usize = 10;

/// The call without its overload, which the id has, and its result.
fn signature(case: &Case) -> String {
    let call = case.to_string();
    let outcome = match &case.rejection {
        Some(finding) => format!("{}: {}", finding.code(), finding.message()),
        None if case.is_verified() => case.result().to_string(),
        None => "unverified".into(),
    };
    format!("{} -> {outcome}", &call[case.overload().len()..])
}

pub(crate) fn built(sample: &Sample) -> String {
    let case = |case: &Case| {
        let kind = case
            .variant
            .or(case.rejection.as_ref().map(|_| "rejected"))
            .unwrap_or(case.source.name());
        format!("{}  {kind}\n  {}\n", case.id(), inert(&signature(case)))
    };
    let skips = sample.skips.iter().chain(&sample.draw.excluded);
    let skips = skips.map(|skipped| {
        format!(
            "{}  skipped\n  {}\n",
            skipped.overload,
            inert(&skipped.skip().to_string())
        )
    });
    let structural = sample
        .structural
        .iter()
        .map(|name| format!("{name}  structural\n"));
    sample
        .cases
        .iter()
        .map(case)
        .chain(structural)
        .chain(skips)
        .collect()
}

pub(crate) fn graphs<'a>(cases: impl IntoIterator<Item = &'a Case>) -> String {
    cases
        .into_iter()
        .map(|case| inert_lines(&format!("# {}\n{}", case.id(), case.graph())))
        .collect::<Vec<_>>()
        .join("\n")
}

/// `verb` says what was done with the cases.
pub(crate) fn built_summary(verb: &str, sample: &Sample) -> String {
    let overloads = sample.cases.chunk_by(|a, b| a.overload() == b.overload());
    let mut text = format!(
        "{verb} {} of {}{}",
        many(sample.cases.len(), "case"),
        many(overloads.clone().count(), "overload"),
        breakdown(overloads.map(|cases| cases[0].source.name()))
    );
    let count = |test: fn(&Case) -> bool| sample.cases.iter().filter(|case| test(case)).count();
    for (number, what) in [
        (count(|case| !case.is_verified()), "unverified"),
        (count(|case| case.rejection.is_some()), "meant to raise"),
    ] {
        text.extend((number > 0).then(|| format!(", {} {what}", grouped(number))));
    }
    text.extend(
        (!sample.structural.is_empty())
            .then(|| format!(", and {} structural entries", sample.structural.len())),
    );
    let categories = breakdown(sample.skips.iter().map(|skipped| skipped.category.0));
    text + &format!(
        ". Skipped {}{categories}.\n{}",
        grouped(sample.skips.len()),
        provenance(&sample.draw)
    )
}

pub(crate) fn mined(cases: &[Mined]) -> String {
    let row = |mined: &Mined| {
        let (flops, bytes) = mined.cost();
        [
            grouped(mined.seen.calls),
            grouped(mined.seen.models.len()),
            flops.map_or("?".into(), |flops| units::flops(flops.into())),
            bytes.map_or("?".into(), |bytes| units::bytes(bytes.into())),
            mined.case.id().into(),
        ]
    };
    let table = table(
        [">calls", ">models", ">FLOPs", ">moved", "case"],
        cases.iter().map(row),
    );
    let details = cases.iter().map(|Mined { case, seen, .. }| {
        format!(
            "    {}\n    at {}:{}\n",
            inert(&signature(case)),
            inert(&seen.path),
            seen.line
        )
    });
    table
        .lines()
        .zip([String::new()].into_iter().chain(details))
        .map(|(row, details)| format!("{row}\n{details}"))
        .collect()
}

#[derive(Serialize)]
pub(crate) struct MinedReport<'a> {
    calls: usize,
    covered_calls: usize,
    other_calls: usize,
    distinct: usize,
    too_large: Dropped,
    cases: Vec<MinedCase<'a>>,
    missed: Vec<Miss<'a>>,
}

#[derive(Serialize)]
struct MinedCase<'a> {
    #[serde(flatten)]
    entry: Entry,
    calls: usize,
    models: &'a BTreeSet<String>,
    path: &'a str,
    line: usize,
    origin: Option<ModelLine<'a>>,
    flops: Option<i64>,
    bytes_moved: Option<i64>,
    bytes: u64,
}

#[derive(Serialize)]
struct ModelLine<'a> {
    file: &'a str,
    line: u32,
}

#[derive(Serialize)]
struct Miss<'a> {
    overload: &'a str,
    reason: &'a str,
    calls: usize,
}

impl<'a> MinedReport<'a> {
    pub(crate) fn new(mining: &'a Mining, shown: &'a [Mined]) -> Self {
        MinedReport {
            calls: mining.calls(),
            covered_calls: mining.covered_calls(),
            other_calls: mining.other_calls,
            distinct: mining.cases.len(),
            too_large: mining.too_large,
            cases: shown.iter().map(MinedCase::new).collect(),
            missed: mining
                .missed
                .iter()
                .map(|((overload, reason), &calls)| Miss {
                    overload,
                    reason,
                    calls,
                })
                .collect(),
        }
    }
}

impl<'a> MinedCase<'a> {
    fn new(mined: &'a Mined) -> Self {
        let (Mined { case, seen, .. }, (flops, bytes_moved)) = (mined, mined.cost());
        MinedCase {
            entry: Entry::of(case),
            calls: seen.calls,
            models: &seen.models,
            path: &seen.path,
            line: seen.line,
            origin: seen.origin.as_ref().map(|origin| ModelLine {
                file: &origin.file,
                line: origin.line,
            }),
            flops,
            bytes_moved,
            bytes: case.bytes(),
        }
    }
}

pub(crate) fn mined_summary(mining: &Mining) -> String {
    let overloads: BTreeSet<&str> = mining
        .cases
        .iter()
        .map(|mined| mined.case.overload())
        .collect();
    let mut text = format!(
        "Mined {} of {}, which cover {}.",
        many(mining.cases.len(), "case"),
        many(overloads.len(), "overload"),
        share(mining.covered_calls(), mining.calls(), "call")
    );
    if let Dropped {
        cases: cases @ 1..,
        calls,
    } = mining.too_large
    {
        text += &format!(
            " Dropped {} ({}) as too large.",
            many(cases, "case"),
            many(calls, "call")
        );
    }
    text.extend(other_calls(mining.other_calls).map(|sentence| format!("\n{sentence}")));
    let mut missed = Vec::from_iter(&mining.missed);
    missed.arrange_by(|&(_, calls)| std::cmp::Reverse(calls));
    for &((overload, reason), &calls) in missed.iter().take(MISSES) {
        text += &format!(
            "\n{}",
            inert(&format!(
                "No case for {} of {overload}: {reason}.",
                many(calls, "call")
            ))
        );
    }
    text.extend((missed.len() > MISSES).then(|| {
        format!(
            "\nThere are {} more such reasons: --format json lists them.",
            missed.len() - MISSES
        )
    }));
    text
}
