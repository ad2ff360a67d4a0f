//! A forward graph with its backward.

use super::error::finding_on;
use super::{Error, NamedData, Outcome, Runner};
use crate::base::diag::Code;
use crate::ir::{Graph, Node, NodeId, Target};

/// What a training step gave.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Step {
    /// The model's results, and then what is saved for the backward.
    pub forward: Outcome,
    /// The gradients, as the backward returns them.
    pub backward: Outcome,
    /// Each gradient under the name of the forward's input in its place, or as `output_N` if the
    /// backward does not return one item for each input.
    pub gradients: NamedData,
}

fn parameters(graph: &Graph) -> impl Iterator<Item = &Node> {
    graph
        .nodes()
        .map(|(_, node)| node)
        .filter(|node| node.target == Target::Input)
}

/// For each output, the node that is returned there.
pub(crate) fn returned(graph: &Graph) -> Vec<Option<NodeId>> {
    let mut nodes = Vec::new();
    graph
        .output()
        .into_iter()
        .for_each(|output| graph[output].for_each_leaf(|arg| nodes.push(arg.as_node())));
    nodes
}

pub(crate) fn returned_names(graph: &Graph) -> Vec<Option<&str>> {
    returned(graph)
        .into_iter()
        .map(|id| Some(graph[id?].name()))
        .collect()
}

/// `inputs`, and each output of `forward` under the name of its node.
pub(crate) fn backward_inputs(forward: &Graph, inputs: &NamedData, outcome: &Outcome) -> NamedData {
    let mut saved = inputs.clone();
    for (id, data) in returned(forward).into_iter().zip(outcome.outputs()) {
        let Some(node) = id.map(|id| &forward[id]) else {
            continue;
        };
        saved.insert(node.name(), data.clone());
        saved.saved_as.extend(
            node.claim()
                .as_tensor()
                .map(|ty| (node.name().to_owned(), ty.dtype)),
        );
    }
    saved
}

impl Runner {
    /// Runs `forward`, and then `backward` on the outputs that have the names of its inputs.
    /// `inputs` also holds the `tangents_*`, as [`Generator::step_inputs`](super::Generator::step_inputs) makes them.
    ///
    /// # Errors
    /// As for [`Runner::run`], and if the backward takes a value that the forward does not return.
    pub fn train(
        &self,
        forward: &Graph,
        backward: &Graph,
        inputs: &NamedData,
    ) -> Result<Step, Error> {
        let known: rustc_hash::FxHashSet<&str> = returned_names(forward)
            .into_iter()
            .flatten()
            .chain(parameters(forward).map(Node::name))
            .collect();
        let unpaired =
            parameters(backward).filter(|node| !node.is_tangent() && !known.contains(node.name()));
        let unpaired = unpaired.map(|node| {
            let message = format!(
                "the backward takes `{}`, which the forward does not return",
                node.name()
            );
            finding_on(node, Code::CannotRun, message, "nothing feeds this").with_help(
                "saved values are paired by name, so both graphs must come from one compilation",
            )
        });
        Error::unless_empty(unpaired.collect()).map_err(Error::in_backward)?;

        let first = self.run(forward, inputs)?;
        let second = self
            .run(backward, &backward_inputs(forward, inputs, &first))
            .map_err(Error::in_backward)?;
        let gradients = if second.outputs().len() == parameters(forward).count() {
            parameters(forward)
                .map(Node::name)
                .zip(second.outputs().into_iter().cloned())
                .collect()
        } else {
            second.named_outputs()
        };
        Ok(Step {
            forward: first,
            backward: second,
            gradients,
        })
    }
}
