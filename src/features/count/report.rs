//! Frames and calls.

use serde::Serialize;
use serde_json::{Map, Value as Json, json};

use super::{Count, Unmet};
use crate::base::wording::{grouped, many};
use crate::output::File;
use crate::output::json::{Findings, to_text};
use crate::output::table::table;

pub(crate) fn text(count: &Count) -> String {
    let part = |heading: &str, count: &Count| {
        table([">calls", heading], count.targets().into_iter().map(|(target, calls)| [grouped(calls), target.into()]))
    };
    part("target", count)
        + &count.subgraphs().map_or(String::new(), |nested| format!("\n{}", part("target in a subgraph", nested)))
}

pub(crate) fn summary(files: usize, count: &Count) -> String {
    let nested =
        |nested: &Count| format!(", and {} in {}", many(nested.ops(), "op"), many(nested.frames(), "subgraph"));
    let (frames, ops) = (many(count.frames(), "frame"), many(count.ops(), "op"));
    format!("Counted {}: {frames}, {ops}{}.", many(files, "file"), count.subgraphs().map_or(String::new(), nested))
}

fn fields(count: &Count) -> Json {
    let targets = Map::from_iter(count.targets().into_iter().map(|(target, calls)| (target.into(), calls.into())));
    json!({"frames": count.frames(), "ops": count.ops(), "targets": targets, "subgraphs": count.subgraphs().map(fields)})
}

pub(crate) fn unmet_json(unmet: &[Unmet]) -> Json {
    unmet
        .iter()
        .map(|Unmet { what, expected, found }| json!({"what": what, "expected": expected, "found": found}))
        .collect()
}

pub(crate) fn file_json(file: &File<'_>, count: &Count) -> String {
    #[derive(Serialize)]
    struct Counted<'a> {
        path: String,
        #[serde(flatten)]
        count: Json,
        #[serde(flatten)]
        findings: Findings<'a>,
    }
    to_text(&Counted { path: file.path_as_given(), count: fields(count), findings: Findings::new(file) })
}

pub(crate) fn total_json(total: &Count, unmet: &[Unmet]) -> String {
    let mut fields = fields(total);
    fields["unmet"] = unmet_json(unmet);
    to_text(&fields)
}
