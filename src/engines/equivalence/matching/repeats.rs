//! A wrong node of B may repeat another of its nodes. It then has a value of A's, and no window holds it.

use std::collections::BTreeSet;

use super::{Matching, StepId};

/// How many pairs are followed back.
const PAIRS: usize = 256;

impl Matching<'_> {
    /// Follows both sides back from a pair that differs, for as long as they make the same calls. Gives the first step
    /// of B on that way that repeats another, with the step that A has in its place.
    pub(crate) fn first_repeat(&self, root: [StepId; 2]) -> Option<[StepId; 2]> {
        let is_repeat = |id: StepId| self.surplus[self.class(id).index()] > 0;
        let (mut pending, mut seen) = (vec![root], BTreeSet::new());
        while let Some(pair @ [ours, theirs]) = pending.pop().filter(|_| seen.len() < PAIRS) {
            let is_alike = self.program.node(ours).target == self.program.node(theirs).target;

            let is_astray = !self.is_of_a(theirs)
                && self.is_unmatched(self.class(ours))
                && (is_repeat(theirs) || self.is_unmatched(self.class(theirs)));
            if (is_astray || pair == root)
                && self.is_same_type(pair)
                && seen.insert([theirs, ours])
                && is_alike
            {
                pending.extend(
                    self.operands(ours)
                        .iter()
                        .zip(self.operands(theirs))
                        .map(|(&a, &b)| [a, b]),
                );
            }
        }
        let first = seen.first().filter(|[theirs, _]| is_repeat(*theirs));
        first.map(|&[theirs, ours]| [ours, theirs])
    }
}
