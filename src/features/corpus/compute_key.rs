//! Tells whether two patterns with different hashes compute the same, and differ only in views and copies.

use crate::engines::partition::is_transparent;
use crate::ir::Graph;

/// The operators of a pattern that compute, sorted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct ComputeKey(Vec<String>);

impl ComputeKey {
    pub(super) fn of(pattern: &Graph) -> ComputeKey {
        let targets = pattern
            .nodes()
            .map(|(_, node)| &node.target)
            .filter(|target| target.is_call() && !is_transparent(target));
        let mut names: Vec<String> = targets
            .map(ToString::to_string)
            .filter(|name| name != "aten._unsafe_view.default")
            .collect();
        names.sort();
        ComputeKey(names)
    }

    fn without_copies(&self) -> Vec<&String> {
        self.0
            .iter()
            .filter(|name| *name != "aten.clone.default")
            .collect()
    }

    /// Whether this pattern only copies, or computes what one of `others` does.
    pub(super) fn is_respelling<'a>(
        &self,
        mut others: impl Iterator<Item = &'a ComputeKey>,
    ) -> bool {
        let own = self.without_copies();
        own.is_empty() || others.any(|other| other.without_copies() == own)
    }
}
