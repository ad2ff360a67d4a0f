//! Frames and calls.

use serde::Serialize;

use super::{Count, Unmet};
use crate::base::wording::{grouped, many};
use crate::ir::OrderedMap;
use crate::output::File;
use crate::output::json::{Findings, to_text};
use crate::output::table::table;

pub(crate) fn text(count: &Count) -> String {
    let part = |heading: &str, count: &Count| {
        table(
            [">calls", heading],
            count
                .targets()
                .into_iter()
                .map(|(target, calls)| [grouped(calls), target.into()]),
        )
    };
    part("target", count)
        + &count.subgraphs().map_or(String::new(), |nested| {
            format!("\n{}", part("target in a subgraph", nested))
        })
}

pub(crate) fn summary(files: usize, count: &Count) -> String {
    let nested = |nested: &Count| {
        format!(
            ", and {} in {}",
            many(nested.ops(), "op"),
            many(nested.frames(), "subgraph")
        )
    };
    let (frames, ops) = (many(count.frames(), "frame"), many(count.ops(), "op"));
    format!(
        "Counted {}: {frames}, {ops}{}.",
        many(files, "file"),
        count.subgraphs().map_or(String::new(), nested)
    )
}

#[derive(Serialize)]
struct CountReport<'a> {
    frames: usize,
    ops: usize,
    targets: OrderedMap<&'a str, usize>,
    subgraphs: Option<Box<CountReport<'a>>>,
}

impl CountReport<'_> {
    fn new(count: &Count) -> CountReport<'_> {
        let subgraphs = count
            .subgraphs()
            .map(|nested| CountReport::new(nested).into());
        CountReport {
            frames: count.frames(),
            ops: count.ops(),
            targets: count.targets().into_iter().collect(),
            subgraphs,
        }
    }
}

#[derive(Serialize)]
pub(crate) struct UnmetReport {
    what: String,
    expected: usize,
    found: usize,
}

pub(crate) fn unmet_json(unmet: &[Unmet]) -> Vec<UnmetReport> {
    unmet
        .iter()
        .cloned()
        .map(
            |Unmet {
                 what,
                 expected,
                 found,
             }| UnmetReport {
                what,
                expected,
                found,
            },
        )
        .collect()
}

pub(super) fn file_json(file: &File<'_>, count: &Count) -> String {
    #[derive(Serialize)]
    struct FileReport<'a> {
        path: String,
        #[serde(flatten)]
        count: CountReport<'a>,
        #[serde(flatten)]
        findings: Findings<'a>,
    }
    to_text(&FileReport {
        path: file.path_as_given(),
        count: CountReport::new(count),
        findings: Findings::new(file),
    })
}

pub(super) fn total_json(total: &Count, unmet: &[Unmet]) -> impl Serialize {
    #[derive(Serialize)]
    struct TotalReport<'a> {
        #[serde(flatten)]
        count: CountReport<'a>,
        unmet: Vec<UnmetReport>,
    }
    TotalReport {
        count: CountReport::new(total),
        unmet: unmet_json(unmet),
    }
}
