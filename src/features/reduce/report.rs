//! A reduced graph, ready for a bug report.

use serde::Serialize;

use super::Reduction;
use crate::base::wording::{grouped, inert, many};
use crate::features::count::{Count, count};
use crate::ir::Graph;

#[derive(Serialize)]
pub(super) struct Report {
    original_calls: usize,
    calls: usize,
    tests: usize,
    complete: bool,
    /// The finding, and what else a reader has to know.
    symptom: Vec<String>,
    /// The whole file.
    pub(super) text: String,
}

/// Subgraphs included.
fn calls(graph: &Graph) -> usize {
    let count = count([graph]);
    count.ops() + count.subgraphs().map_or(0, Count::ops)
}

/// The comment by which a reduced graph is known as one.
pub(super) fn origin(original: &Graph) -> String {
    format!(
        "reduced from {} by fxi {}",
        many(calls(original), "call"),
        env!("CARGO_PKG_VERSION")
    )
}

impl Report {
    /// `text` is the reduced graph, or its script.
    pub(super) fn new(
        original: &Graph,
        reduction: &Reduction,
        text: &str,
        symptom: Vec<String>,
    ) -> Report {
        // The comments come last, where Python cannot take one for the file's encoding.
        let comments: String = [&origin(original)]
            .into_iter()
            .chain(&symptom)
            .map(|comment| format!("# {}\n", inert(comment)))
            .collect();
        Report {
            original_calls: calls(original),
            calls: calls(&reduction.graph),
            tests: reduction.tests,
            complete: reduction.is_complete,
            symptom,
            text: format!("{text}\n{comments}"),
        }
    }

    pub(super) fn summary(&self) -> String {
        let rest = if self.complete {
            ""
        } else {
            " The search stopped at --max-tests, and a smaller graph may exist."
        };
        let (original, tests) = (many(self.original_calls, "call"), many(self.tests, "test"));
        format!(
            "Reduced {original} to {} in {tests}.{rest}",
            grouped(self.calls)
        )
    }
}
