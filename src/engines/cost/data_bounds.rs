//! How large the sizes that depend on data can be, by the graph's assertions and by what its calls select from.

use super::Cost;
use crate::engines::binding::folding::asserted;
use crate::engines::binding::selection;
use crate::infer::Site;
use crate::ir::sym::{Condition, Dim, Facts, Relation};
use crate::ops::facts::cost::Folding;

/// Proofs about sizes are exact up to here.
const LARGEST_BOUND: i64 = 1 << 51;

#[derive(Default)]
pub(super) struct DataBounds(Facts);

impl DataBounds {
    pub(super) fn of(cost: &Cost<'_>) -> DataBounds {
        // What a subgraph asserts need not hold outside it, for it may be a branch that is not taken.
        let last = cost.steps.len().checked_sub(1);
        let outermost: Vec<usize> =
            std::iter::successors(last, |&step| cost.steps[step].first.checked_sub(1)).collect();
        let ranges = last
            .into_iter()
            .flat_map(|last| cost.steps[last].site.graph.printing.ranges.iter().copied());
        let stated = outermost
            .iter()
            .rev()
            .filter_map(|&step| condition_of(cost.steps[step].site));
        let conditions: Vec<Condition> = ranges.chain(stated).collect();

        let mut bounds = DataBounds::default();
        // An equation gives an earlier bound a new meaning, so all are learnt twice.
        conditions
            .iter()
            .chain(&conditions)
            .for_each(|&condition| bounds.0.learn(condition));
        for (selected, most) in cost.steps.iter().filter_map(|step| selection(step.site)) {
            if let Some(most) = bounds.ceiling(most) {
                bounds
                    .0
                    .learn(Condition::new(selected, Relation::Le, most.into()));
            }
        }
        bounds
    }

    /// The least number that a size is proven not to exceed.
    pub(super) fn ceiling(&self, size: Dim) -> Option<i64> {
        if let Some(number) = size.as_int() {
            return Some(number);
        }
        let sizes = [self.0.resolve(size), self.0.narrow(size)];
        let holds = |bound: i64| {
            sizes
                .iter()
                .any(|&size| Dim::from(bound).at_least(size).is_yes())
        };
        let (mut low, mut high) = (-1_i64, Some(LARGEST_BOUND).filter(|&bound| holds(bound))?);
        while high - low > 1 {
            let middle = low.midpoint(high);
            if holds(middle) {
                high = middle
            } else {
                low = middle
            }
        }
        Some(high)
    }
}

fn condition_of(site: Site<'_>) -> Option<Condition> {
    match site.operator.and_then(|operator| operator.folding()) {
        Some(Folding::ConstrainsRange) => Some(Condition::new(
            site.size(site.at(0)?),
            Relation::Le,
            site.arg("max")?.as_int()?.into(),
        )),
        _ => asserted(site),
    }
}
