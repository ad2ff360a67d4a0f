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
    reduced_from(calls(original))
}

fn reduced_from(calls: usize) -> String {
    format!(
        "reduced from {} by fxi {}",
        many(calls, "call"),
        env!("CARGO_PKG_VERSION")
    )
}

/// The comments come last, where Python cannot take one for the file's encoding.
fn commented(text: &str, calls: usize, symptom: &[String]) -> String {
    let origin = reduced_from(calls);
    let comments = [&origin]
        .into_iter()
        .chain(symptom)
        .map(|comment| format!("# {}\n", inert(comment)));
    format!("{text}\n{}", String::from_iter(comments))
}

impl Report {
    /// `text` is the reduced graph, or its script.
    pub(super) fn new(
        original: &Graph,
        reduction: &Reduction,
        text: &str,
        symptom: Vec<String>,
    ) -> Report {
        Report {
            original_calls: calls(original),
            calls: calls(&reduction.graph),
            tests: reduction.tests,
            complete: reduction.is_complete,
            text: commented(text, calls(original), &symptom),
            symptom,
        }
    }

    /// Calls count on both sides together.
    #[cfg(feature = "eval")]
    pub(super) fn of_pair(
        originals: [&Graph; 2],
        reduced: &[Graph; 2],
        text: &str,
        symptom: Vec<String>,
    ) -> Report {
        let original_calls = originals.into_iter().map(calls).sum();
        Report {
            original_calls,
            calls: reduced.iter().map(calls).sum(),
            tests: 0,
            complete: true,
            text: commented(text, original_calls, &symptom),
            symptom,
        }
    }

    pub(super) fn summary(&self) -> String {
        if self.tests == 0 {
            let original = many(self.original_calls, "call");
            return format!(
                "Reduced {original} in two graphs to {}.",
                grouped(self.calls)
            );
        }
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
