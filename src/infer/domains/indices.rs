//! Chooses values for integer inputs, so that a graph that indexes with them runs on made-up data.

use super::Values;
use super::needs::Need;
use super::trace::{Call, Demand, Traced, trace};
use crate::infer::{Inference, Site};
use crate::ir::meta::{Category, Value};
use crate::ir::{Graph, NodeId};
use crate::ops::facts::values::{Domain, Flow};

/// What the values of an integer tensor must be, from the narrowest demand to the widest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Range {
    Exactly(i64),
    /// Each position below this, once.
    Permutation(i64),
    /// This many integers, from the second number on.
    Span(i64, i64),
}

/// What an integer tensor must hold for the positions that are made from it to be in range.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Positions {
    range: Range,
    /// Whether it is a position only after arithmetic that fxi does not follow.
    pub(crate) is_guess: bool,
}

/// For each input or attribute that ends up as an index.
pub(crate) fn positions(graph: &Graph, inference: &Inference) -> Traced<Positions> {
    trace(graph, inference)
}

impl Positions {
    pub(crate) fn values(self) -> Values {
        match self.range {
            Range::Exactly(value) => Values::Constant(value as f64),
            Range::Permutation(length) => Values::Permutation(length),
            Range::Span(count, first) => Values::Index(first, first.saturating_add(count)),
        }
    }

    fn needed(site: Site<'_>, need: &Need<'_>) -> Option<Range> {
        let (Values::Index(0, size) | Values::Permutation(size) | Values::Distinct { size, .. }) =
            need.values
        else {
            return None;
        };
        let target = site
            .tensor_named("self")
            .filter(|target| target.rank() == 1);
        let is_whole = target
            .zip(need.operand.value().as_tensor())
            .filter(|(a, b)| a.shape() == b.shape());
        Some(match (need.domain, is_whole) {
            // Filling a whole vector must leave no element as it was, because that may be uninitialised.
            (Domain::WrittenIndices, Some((target, _))) => target.shape[0]
                .as_int()
                .filter(|&length| length > 0)
                .map_or(Range::Span(1, 0), Range::Permutation),
            // The one place in a window that is never padding is just past the padding.
            (Domain::WindowOffset, _) => {
                let mut axes = site
                    .integer_list("kernel_size")?
                    .into_iter()
                    .zip(site.integer_list("padding")?);
                let add =
                    |offset: i64, (size, padding)| offset.checked_mul(size)?.checked_add(padding);
                Range::Exactly(axes.try_fold(0, add)?)
            }
            (Domain::Shift, _) => return None,
            _ => Range::Span(size.max(1), 0),
        })
    }
}

impl Demand for Positions {
    const FOLLOWS_WRITES: bool = false;

    fn raised(call: &Call<'_>) -> Vec<(NodeId, Positions)> {
        let demand = |need: Need<'_>| {
            Some((
                need.operand.id,
                Positions {
                    range: Positions::needed(call.site, &need)?,
                    is_guess: false,
                },
            ))
        };
        call.site.needs().into_iter().filter_map(demand).collect()
    }

    fn passed(&self, call: &Call<'_>) -> Vec<(NodeId, Positions)> {
        // Arithmetic moves a value out of any range that fxi knows, and the best guess is what makes position 0.
        let guess = |value| Positions {
            range: Range::Span(1, value),
            is_guess: true,
        };
        let least = if let Range::Span(_, first) = self.range {
            first
        } else {
            0
        };
        let mut demands = match (call.flow(), call.terms()) {
            (Some(Flow::Copies(names)), _) => call.each(names, *self),
            _ if matches!(call.site.value(), Value::Tuple(_)) => Vec::new(),
            (_, Some((terms, shift))) if let [(only, 1.0)] = terms[..] => {
                vec![(only, guess(least.saturating_sub(shift as i64).max(0)))]
            }
            _ => call
                .site
                .node()
                .operands()
                .into_iter()
                .map(|id| (id, guess(0)))
                .collect(),
        };
        let dtype = |id: NodeId| {
            call.site
                .inference
                .value(id)
                .as_tensor()
                .map(|tensor| tensor.dtype.category())
        };
        demands.retain(|&(id, _)| dtype(id) == Some(Category::Integer));
        demands
    }

    fn merged(self, earlier: Positions) -> Positions {
        let range = match (self.range, earlier.range) {
            (Range::Span(a, first), Range::Span(b, other)) => {
                Range::Span(a.min(b), first.max(other))
            }
            (a, b) => a.min(b),
        };
        Positions {
            range,
            is_guess: self.is_guess && earlier.is_guess,
        }
    }
}
