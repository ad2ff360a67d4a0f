//! The edits that take nodes out of a graph.

use rustc_hash::{FxHashMap, FxHashSet};

use super::candidate::Candidate;
use crate::ir::meta::Value;
use crate::ir::{Arg, ArgKind, Graph, Node, NodeId, Target};

/// Everything between the inputs and the output.
pub(super) fn body(graph: &Graph) -> Vec<NodeId> {
    let inner = graph
        .nodes()
        .filter(|(_, node)| !node.target.is_input() && node.target != Target::Output);
    inner.map(|(id, _)| id).collect()
}

pub(super) fn outputs(graph: &Graph) -> Vec<NodeId> {
    graph
        .output()
        .map_or_else(Vec::new, |output| graph[output].operands())
}

/// The graph without these nodes. One that is still read becomes an input of the same name, or stays if it has
/// no type that an input can have. What nothing reads any more is returned, and so is what was returned, unless
/// it is `unreturned`.
pub(super) fn without(
    candidate: &Candidate,
    removed: &[NodeId],
    unreturned: Option<NodeId>,
) -> Graph {
    let (graph, inference) = candidate.typed();
    let (body, mut removed) = (body(graph), FxHashSet::from_iter(removed.iter().copied()));
    // A tuple cannot be an input, but its items can.
    for &id in body
        .iter()
        .filter(|&&id| graph[id].target == Target::GetItem)
    {
        let tuple = graph[id].args.first().and_then(Arg::as_node);
        if tuple
            .is_some_and(|tuple| removed.contains(&tuple) && candidate.input_type(tuple).is_none())
        {
            removed.insert(id);
        }
    }
    let mut is_read = vec![false; graph.id_bound()];
    for &id in body.iter().rev() {
        if is_read[id.index()] && candidate.input_type(id).is_none() {
            removed.remove(&id);
        }
        if !removed.contains(&id) {
            graph[id]
                .operands()
                .into_iter()
                .for_each(|operand| is_read[operand.index()] = true);
        }
    }

    let (mut smaller, mut copies) = (
        Graph::with_capacity(graph.name(), graph.len()),
        FxHashMap::default(),
    );
    let inputs = graph.nodes().filter(|(id, node)| {
        is_read[id.index()] && (node.target.is_input() || removed.contains(id))
    });
    for (id, node) in inputs {
        let mut input = Node::new(node.name.clone(), Target::Input, []);
        match candidate.input_type(id).filter(|_| !node.target.is_input()) {
            Some(value) => input.set_claim(value.clone()),
            None => input.annotation = node.annotation.clone(),
        }
        copies.insert(id, smaller.insert(input, None));
    }
    let (returned, mut results) = (FxHashSet::from_iter(outputs(graph)), Vec::new());
    for &id in body.iter().filter(|id| !removed.contains(id)) {
        let mut node = graph[id].clone();
        node.map_operands(|operand| copies[&operand]);
        if let Some(subgraph) = graph.subgraph_of(&node) {
            smaller
                .subgraphs
                .insert(subgraph.name.clone(), subgraph.clone());
        }
        let is_value =
            *inference.value(id) != Value::None && !matches!(node.target, Target::Broken(_));
        let copy = smaller.insert(node, None);
        copies.insert(id, copy);
        if is_value && (!is_read[id.index()] || (returned.contains(&id) && unreturned != Some(id)))
        {
            results.push(Arg::from(copy));
        }
    }
    smaller.insert(
        Node::new(
            "output",
            Target::Output,
            [ArgKind::Tuple(results.into()).into()],
        ),
        None,
    );
    smaller
}

/// For each operand of `id` that has its dtype and shape, the graph in which that operand takes its place.
pub(super) fn bypasses(candidate: &Candidate, id: NodeId) -> Vec<Graph> {
    let (graph, inference) = candidate.typed();
    let form = |id| {
        inference
            .value(id)
            .as_tensor()
            .map(|tensor| (tensor.dtype, &tensor.shape))
    };
    let stand_ins = graph[id]
        .operands()
        .into_iter()
        .filter(|&operand| form(id).is_some() && form(operand) == form(id));
    let bypass = |stand_in| {
        let mut edited = graph.clone();
        edited.bypass(id, stand_in);
        edited
    };
    // A `cat` may have thousands.
    stand_ins.take(3).map(bypass).collect()
}

/// Each subgraph as a graph of its own, with the input types that its caller gives it.
pub(super) fn hoisted(candidate: &Candidate) -> Vec<Graph> {
    let (graph, inference) = candidate.typed();
    let hoist = |subgraph: &Graph| {
        let (values, mut alone) = (inference.subgraph(subgraph.name())?, subgraph.clone());
        alone.name = graph.name.clone();
        alone.complete_inputs(
            subgraph
                .inputs()
                .into_iter()
                .map(|id| values.value(id).clone())
                .collect(),
        );
        Some(alone)
    };
    graph.subgraphs().filter_map(hoist).collect()
}
