//! A forward graph with its backward.

use super::error::finding_on;
use super::{Error, Inputs, Outcome, Runner};
use crate::diag::Code;
use crate::ir::{Arg, Graph, Node, Target};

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
    pub gradients: Inputs,
}

pub(super) fn is_tangent(node: &Node) -> bool {
    node.name().starts_with("tangents_")
}

fn parameters(graph: &Graph) -> impl Iterator<Item = &Node> {
    graph.nodes().map(|(_, node)| node).filter(|node| node.target == Target::Input)
}

/// For each output, the name of the node that is returned there.
pub(crate) fn returned(graph: &Graph) -> Vec<Option<&str>> {
    let mut names = Vec::new();
    let name = |arg: &Arg| arg.as_node().map(|id| graph[id].name());
    graph.output().into_iter().for_each(|output| graph[output].for_each_leaf(|arg| names.push(name(arg))));
    names
}

impl Runner {
    /// Runs `forward`, and then `backward` on the outputs that have the names of its inputs.
    /// `inputs` also holds the `tangents_*`, as [`Generator::step_inputs`](super::Generator::step_inputs) makes them.
    pub fn train(&self, forward: &Graph, backward: &Graph, inputs: &Inputs) -> Result<Step, Error> {
        let names = returned(forward);
        let known: rustc_hash::FxHashSet<&str> =
            names.iter().flatten().copied().chain(parameters(forward).map(Node::name)).collect();
        let unpaired = parameters(backward).filter(|node| !is_tangent(node) && !known.contains(node.name()));
        let unpaired = unpaired.map(|node| {
            let message = format!("the backward takes `{}`, which the forward does not return", node.name());
            finding_on(node, Code::CannotRun, message, "nothing feeds this")
                .with_help("saved values are paired by name, so both graphs must come from one compilation")
        });
        Error::unless_empty(unpaired.collect()).map_err(Error::in_backward)?;

        let first = self.run(forward, inputs)?;
        let mut saved = inputs.clone();
        for (name, data) in names.iter().zip(first.outputs()) {
            name.iter().for_each(|&name| saved.insert(name, data.clone()));
        }
        let second = self.run(backward, &saved).map_err(Error::in_backward)?;
        let gradients = if second.outputs().len() == parameters(forward).count() {
            parameters(forward).map(Node::name).zip(second.outputs().into_iter().cloned()).collect()
        } else {
            second.named_outputs()
        };
        Ok(Step { forward: first, backward: second, gradients })
    }
}
