//! Chooses how to fill the inputs of which nothing else is said, from what the graph does with them.

use rustc_hash::FxHashMap;

use super::bind::name_taken;
use super::description::Fill;
use crate::infer::domains::Traced;
use crate::infer::domains::indices::positions;
use crate::infer::domains::plausible::{Role, roles};
use crate::infer::infer;
use crate::ir::Graph;

/// By the name of an input or an attribute. `graph` has their types as its annotations.
pub(super) fn fills(graph: &Graph) -> FxHashMap<String, Fill> {
    let inference = infer(graph);
    let lowered = inference
        .lowered(graph)
        .map(|lowered| (infer(&lowered), lowered));
    let (graph, inference) = lowered
        .as_ref()
        .map_or((graph, &inference), |(inference, graph)| (graph, inference));
    let roles = by_name(graph, "", roles(graph, inference));
    let mut fills: FxHashMap<_, _> = roles
        .into_iter()
        .map(|(name, role)| (name, Fill::For(role)))
        .collect();
    for (name, positions) in by_name(graph, "", positions(graph, inference)) {
        // Positions are often counted from a mask, which is a mask all the same.
        if !(positions.is_guess && matches!(fills.get(&name), Some(Fill::For(Role::Mask(_))))) {
            fills.insert(name, Fill::Drawn(positions.values()));
        }
    }
    fills
}

/// The first node that reads an attribute comes last, so that it counts.
fn by_name<D>(graph: &Graph, prefix: &str, mut traced: Traced<D>) -> Vec<(String, D)> {
    let own = graph
        .nodes()
        .filter_map(|(id, node)| Some((name_taken(graph, prefix, node)?, traced.own.remove(&id)?)));
    let mut named = Vec::from_iter(own);
    named.reverse();
    for body in graph.subgraphs() {
        let inner = traced.subgraphs.remove(body.name());
        named.extend(
            inner
                .into_iter()
                .flat_map(|inner| by_name(body, &format!("{prefix}{}.", body.name()), inner)),
        );
    }
    named
}
