//! A reduced graph, ready for a bug report.

use serde_json::json;

use super::Reduction;
use crate::base::wording::{grouped, inert, many};
use crate::features::count::{Count, count};
use crate::ir::Graph;
use crate::output::json::to_text;

pub(crate) struct Report<'a> {
    pub(crate) original: &'a Graph,
    pub(crate) reduction: &'a Reduction,
    /// What a reader has to know besides the finding.
    pub(crate) remarks: Vec<String>,
    /// The reduced graph, or its script.
    pub(crate) text: String,
}

/// Subgraphs included.
fn calls(graph: &Graph) -> usize {
    let count = count([graph]);
    count.ops() + count.subgraphs().map_or(0, Count::ops)
}

/// The comment by which a reduced graph is known as one.
pub(crate) fn origin(original: &Graph) -> String {
    format!("reduced from {} by fxi {}", many(calls(original), "call"), env!("CARGO_PKG_VERSION"))
}

impl Report<'_> {
    fn comments(&self) -> Vec<String> {
        self.reduction.finding.iter().map(ToString::to_string).chain(self.remarks.iter().cloned()).collect()
    }

    /// The comments come last, where Python cannot take one for the file's encoding.
    pub(crate) fn file(&self) -> String {
        let comments = [origin(self.original)].into_iter().chain(self.comments());
        format!("{}\n{}", self.text, comments.map(|comment| format!("# {}\n", inert(&comment))).collect::<String>())
    }

    pub(crate) fn json(&self) -> String {
        to_text(&json!({
            "original_calls": calls(self.original),
            "calls": calls(&self.reduction.graph),
            "tests": self.reduction.tests,
            "complete": self.reduction.is_complete,
            "symptom": self.comments(),
            "text": self.file(),
        })) + "\n"
    }

    pub(crate) fn summary(&self) -> String {
        let Reduction { graph, tests, is_complete, .. } = self.reduction;
        let rest = if *is_complete { "" } else { " The search stopped at --max-tests, and a smaller graph may exist." };
        format!(
            "Reduced {} to {} in {}.{rest}",
            many(calls(self.original), "call"),
            grouped(calls(graph)),
            many(*tests, "test")
        )
    }
}
