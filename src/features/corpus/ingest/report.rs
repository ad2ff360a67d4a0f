//! What an ingest did.

use serde::Serialize;

use super::Ingested;
use crate::base::wording::{inert, many};
use crate::features::corpus::sweep::report::unexamined;

#[derive(Default, Serialize)]
pub(super) struct Report {
    pub(super) models: Vec<Ingested>,
}

impl Report {
    pub(super) fn text(&self) -> String {
        self.models.iter().map(line).collect()
    }
}

fn line(done: &Ingested) -> String {
    let Ingested {
        added,
        present,
        new_patterns,
        new_points,
        report,
    } = done;
    format!(
        "{}: added {} ({present} already there), {}, {}; {} with no hash; round trip {}{}\n",
        inert(&report.model),
        many(*added, "graph"),
        many(*new_patterns, "new pattern"),
        many(*new_points, "new point"),
        many(report.unhashed_regions, "region"),
        if report.failed() { "FAILED" } else { "ok" },
        unexamined(std::slice::from_ref(report))
            .map_or(String::new(), |unexamined| format!(" ({unexamined})")),
    )
}
