//! Where a result has several valid types, takes the one that the graph is annotated with.
//!
//! The items of a tuple are annotated on later lines. The choice is made at the call all the same, so that the tuple
//! and its items agree on their types and their storages.

use std::cell::OnceCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::claim::{self, Mismatch};
use crate::ir::meta::Value;
use crate::ir::{Graph, NodeId, Target};
use crate::ops::Variants;

/// A line that takes one item of a tuple.
#[derive(Debug)]
struct Taken {
    index: usize,
    node: NodeId,
    claim: Value,
}

/// For each tuple, the lines that take its items. Most graphs never need them.
#[derive(Debug, Default)]
pub(super) struct ItemClaims(OnceCell<FxHashMap<NodeId, Vec<Taken>>>);

impl ItemClaims {
    /// Replaces the parts of `value`, the result of node `id`, that are annotated as one of their variants.
    pub(super) fn choose(
        &self,
        graph: &Graph,
        id: NodeId,
        value: &mut Value,
        variants: &[Variants],
    ) {
        if !variants.is_empty() {
            Chooser {
                taken: self.0.get_or_init(|| taken_items(graph)),
                variants,
            }
            .visit(value, id, graph[id].claim());
        }
    }

    /// Whether `value` is a tuple of which the graph takes only items that are fully known.
    pub(super) fn takes_known_items(&self, graph: &Graph, id: NodeId, value: &Value) -> bool {
        let Value::Tuple(items) = value else {
            return false;
        };
        let is_known = |line: &Taken| {
            items
                .get(line.index)
                .is_some_and(|item| !claim::has_gaps(item))
        };
        self.0
            .get_or_init(|| taken_items(graph))
            .get(&id)
            .is_some_and(|taken| taken.iter().all(is_known))
    }
}

fn taken_items(graph: &Graph) -> FxHashMap<NodeId, Vec<Taken>> {
    let mut taken: FxHashMap<NodeId, Vec<Taken>> = FxHashMap::default();
    for (id, node) in graph
        .nodes()
        .filter(|(_, node)| node.target == Target::GetItem)
    {
        if let [tuple, index] = &node.args[..]
            && let (Some(tuple), Some(Ok(index))) =
                (tuple.as_node(), index.as_int().map(usize::try_from))
        {
            taken.entry(tuple).or_default().push(Taken {
                index,
                node: id,
                claim: node.claim().clone(),
            });
        }
    }
    taken
}

struct Chooser<'a> {
    taken: &'a FxHashMap<NodeId, Vec<Taken>>,
    variants: &'a [Variants],
}

impl Chooser<'_> {
    /// A wrapper may have put the result of its operator inside a tuple of its own.
    fn visit(&self, value: &mut Value, id: NodeId, claimed: &Value) {
        let taken = self.taken.get(&id).map_or(&[][..], Vec::as_slice);
        let is_this = |variants: &&Variants| {
            value.is_known() && claim::compare(&variants.usual, value).is_none()
        };
        let Some(Variants { others, .. }) = self.variants.iter().rfind(is_this) else {
            for line in taken {
                item(value, line.index)
                    .into_iter()
                    .for_each(|item| self.visit(item, line.node, &line.claim));
            }
            return;
        };
        for other in others {
            match other.item {
                // Only a tuple has no annotation where its items have one.
                None if matches!(other.value, Value::Tuple(_)) && !claimed.is_known() => {
                    if taken.iter().any(|line| line.claim.is_known()) {
                        *value = other.value.clone();
                    }
                }
                None => prefer(value, &other.value, claimed),
                Some(index) => {
                    for line in taken.iter().filter(|line| line.index == index) {
                        item(value, index)
                            .into_iter()
                            .for_each(|item| prefer(item, &other.value, &line.claim));
                    }
                }
            }
        }
    }
}

fn item(tuple: &mut Value, index: usize) -> Option<&mut Value> {
    match tuple {
        Value::Tuple(items) => Arc::make_mut(items).get_mut(index),
        _ => None,
    }
}

/// An annotation that fits no variant is held against the usual type.
fn prefer(value: &mut Value, other: &Value, claimed: &Value) {
    let mismatch = claim::compare(claimed, other);
    let fills_gap = mismatch.is_none() && claimed.is_known() && claim::has_gaps(value);
    if fills_gap
        || (mismatch <= Some(Mismatch::Strides) && mismatch < claim::compare(claimed, value))
    {
        *value = other.clone();
    }
}
