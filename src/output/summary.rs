//! The line that ends a run.

use crate::base::wording::{grouped, many};
use crate::load::check::Counts;

/// "Checked 2 files, 640 nodes: 1 error, 0 warnings, 3 unverified nodes (3 with no rule)."
pub(crate) fn summary(files: usize, unchecked: usize, counts: Counts) -> String {
    let graphs = if counts.graphs == files {
        String::new()
    } else {
        format!(", {}", many(counts.graphs, "graph"))
    };
    let reasons = [
        (counts.no_rule, "with no rule"),
        (counts.unknown_operands, "with unknown operands"),
    ];
    let reasons: Vec<String> = reasons
        .iter()
        .filter(|reason| reason.0 > 0)
        .map(|&(number, why)| format!("{} {why}", grouped(number)))
        .collect();
    let checked = format!(
        "Checked {}{graphs}, {}: {}, {}, {}{}.",
        many(files, "file"),
        many(counts.nodes, "node"),
        many(counts.errors, "error"),
        many(counts.warnings, "warning"),
        many(counts.unverified(), "unverified node"),
        if reasons.is_empty() {
            String::new()
        } else {
            format!(" ({})", reasons.join(", "))
        },
    );
    match (files, unchecked) {
        (_, 0) => checked,
        (0, _) => format!("Could not check {}.", many(unchecked, "path")),
        _ => format!("{checked} Could not check {}.", many(unchecked, "path")),
    }
}
