//! Ties the steps of a lowered graph's cost back to the nodes that the user wrote.

use std::ops::Range;

use super::Cost;
use crate::infer::Site;
use crate::infer::typed::lowering::Lowered;

impl Lowered<'_> {
    /// The steps that a node of the original stands for: its own, and those that were put before it.
    pub(crate) fn steps(&self, cost: &Cost<'_>, site: Site<'_>) -> Range<usize> {
        let inserted = |id| {
            self.get()
                .0
                .previous(id)
                .filter(|&id| !site.graph.contains(id))
        };
        let all =
            std::iter::successors(Some(site.id), |&id| inserted(id)).map(|id| cost.steps_of(id));
        all.filter(|steps| !steps.is_empty())
            .reduce(|later, earlier| earlier.start..later.end)
            .unwrap_or(0..0)
    }
}
