//! Rules out most places for a pattern by their operators alone, before any argument is compared.
//!
//! Each operator has one bit of a word, which its other spellings share. A call whose bit the pattern lacks cannot match.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::pattern::Pattern;
use super::spelling::is_permutation;
use crate::infer::Typed;
use crate::ir::{Arg, Graph, Node, NodeId};
use crate::ops::{Base, Operator};

/// How many calls below its last one a pattern is followed, and through how many arguments of each.
const DEPTH: usize = 3;
const WIDTH: usize = 3;

/// Stands for what must be looked at in full.
const ANY: u64 = u64::MAX;

fn bit_of(operator: &Operator) -> u64 {
    let name = if is_permutation(operator) {
        ""
    } else {
        operator.common_name()
    };
    1 << (FxBuildHasher.hash_one(name) % 64)
}

/// The operators of a graph.
pub(super) struct Sieve {
    /// By node id.
    bits: Vec<u64>,
    order: Vec<NodeId>,
}

/// The operators that a call of a pattern may be, and the calls that must be among its operands.
pub(super) struct Outline {
    bits: u64,
    operands: Vec<Outline>,
}

impl Outline {
    pub(super) fn of(pattern: &Pattern, part: NodeId) -> Outline {
        Outline::to_depth(pattern, part, DEPTH)
    }

    fn to_depth(pattern: &Pattern, part: NodeId, depth: usize) -> Outline {
        let spellings = |id| pattern.part(id).map_or(&[][..], |own| &own.spellings);
        let gives_tensor = |(own, _): &(&Operator, Node)| {
            own.schema.results.iter().any(|ty| ty.base == Base::Tensor)
        };
        // Any other operand may be matched by its value.
        let is_needed = |id: &NodeId| {
            pattern.graph[*id].target.overload().is_some()
                && spellings(*id).iter().any(gives_tensor)
                && spellings(part)
                    .iter()
                    .all(|(_, node)| node.operands().contains(id))
        };
        let node = &pattern.graph[part];
        let operands = node
            .args
            .iter()
            .take(if depth > 0 { WIDTH } else { 0 })
            .filter_map(Arg::as_node);
        let bits = spellings(part)
            .iter()
            .map(|(own, _)| bit_of(own))
            .reduce(|a, b| a | b);
        let named = node.target.overload().and_then(Operator::find);
        Outline {
            bits: bits.unwrap_or(ANY) | named.map_or(0, bit_of),
            operands: (operands.filter(is_needed))
                .map(|id| Outline::to_depth(pattern, id, depth - 1))
                .collect(),
        }
    }
}

impl Sieve {
    /// `written` has the ids of `typed`. A call that was lowered may still match as it was written.
    pub(super) fn new(typed: Typed<'_>, written: &Graph) -> Sieve {
        let (mut bits, mut known) = (vec![ANY; typed.graph.id_bound()], FxHashMap::default());
        let order = Vec::from_iter(written.nodes().map(|(id, node)| {
            let site = typed.site(id);
            let is_as_written =
                std::ptr::eq(written, typed.graph) || node.target == site.node().target;
            match site
                .operator
                .filter(|own| is_as_written && !own.is_declared())
            {
                Some(own) => {
                    bits[id.index()] = *known
                        .entry(std::ptr::from_ref(own))
                        .or_insert_with(|| bit_of(own))
                }
                None if node.target.is_input() => bits[id.index()] = 0,
                None => {}
            }
            id
        }));
        Sieve { bits, order }
    }

    /// The written nodes that may have this outline, in order.
    pub(super) fn candidates(
        &self,
        graph: &Graph,
        outline: &Outline,
    ) -> impl Iterator<Item = NodeId> {
        self.order
            .iter()
            .copied()
            .filter(|&id| self.passes(graph, outline, id))
    }

    fn passes(&self, graph: &Graph, outline: &Outline, id: NodeId) -> bool {
        let has = |wanted: &Outline| {
            let mut is_found = false;
            graph[id].for_each_leaf(|leaf| {
                is_found = is_found
                    || leaf
                        .as_node()
                        .is_some_and(|own| self.passes(graph, wanted, own))
            });
            is_found
        };
        match self.bits[id.index()] {
            ANY => true,
            bit => bit & outline.bits != 0 && outline.operands.iter().all(has),
        }
    }
}
