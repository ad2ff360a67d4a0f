//! Dynamo's graph may read weights from its module, as an optimizer's does, where AOTAutograd's takes them first.
//!
//! The parameters come before the buffers, and a dump does not say which is which. So the order is a guess, and a step
//! that does not pass with it is unknown.

use crate::engines::equivalence::pairing::{At, Version};
use crate::engines::eval::value_name;
use crate::infer::Typed;
use crate::ir::{Graph, NodeId, Target};

/// The graph with those attributes as inputs. Nodes keep their ids. `None` if it reads none, or one twice.
pub(super) fn with_weights_as_inputs(dynamo: Typed<'_>) -> Option<Graph> {
    let is_weight = |&id: &NodeId| dynamo.inference.value(id).as_tensor().is_some();
    let attributes = dynamo
        .graph
        .nodes()
        .filter(|(_, node)| matches!(node.target, Target::Attribute(_)));
    let weights = Vec::from_iter(attributes.map(|(id, _)| id).filter(is_weight));
    let names = rustc_hash::FxHashSet::from_iter(
        weights
            .iter()
            .map(|&id| value_name(dynamo.graph, &dynamo.graph[id])),
    );
    let mut graph =
        (!weights.is_empty() && names.len() == weights.len()).then(|| dynamo.graph.clone())?;
    graph.take_as_inputs(&weights);
    Some(graph)
}

/// The inputs of such a graph in AOTAutograd's likely order.
pub(super) fn in_order(lifted: Version<'_>, original: &Graph) -> Vec<At> {
    let mut inputs = lifted.inputs(0);
    let is_parameter = |at: &At| {
        let name = value_name(original, &original[at.node]).unwrap_or_default();
        name.ends_with("weight")
            || name.ends_with("bias")
            || (name.contains("param") && !name.contains("state"))
    };
    let (parameters, buffers): (Vec<At>, Vec<At>) = inputs
        .split_off(original.inputs().len())
        .into_iter()
        .partition(is_parameter);
    [parameters, buffers, inputs].concat()
}
