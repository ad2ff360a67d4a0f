//! One side of a comparison: what it takes, and what it gives.

use std::time::Duration;

use rustc_hash::FxHashSet;

use crate::base::wording::clip;
use crate::engines::equivalence::pairing::own_outputs;
use crate::engines::eval::{
    Error, NamedData, Runner, Stored, backward_inputs, returned_names, value_name,
};
use crate::ir::{Graph, Node, NodeId, Target};

/// A graph or a training step, and how it is run. A `&Graph` converts into one.
#[derive(Clone, Debug)]
pub struct Subject<'a> {
    pub(super) forward: &'a Graph,
    pub(super) backward: Option<&'a Graph>,
    pub(super) runner: Runner,
    pub(super) constants: NamedData,
}

/// What one run gave, under the subject's own names.
pub(super) struct Results {
    pub(super) outputs: NamedData,
    pub(super) gradients: NamedData,
    pub(super) mutated: NamedData,
    pub(super) through_cpu: usize,
    pub(super) elapsed: Duration,
}

impl<'a> From<&'a Graph> for Subject<'a> {
    fn from(forward: &'a Graph) -> Subject<'a> {
        Subject {
            forward,
            backward: None,
            runner: Runner::new(),
            constants: NamedData::new(),
        }
    }
}

fn tangents(backward: &Graph) -> Vec<NodeId> {
    backward
        .inputs()
        .into_iter()
        .filter(|&id| backward[id].is_tangent())
        .collect()
}

impl<'a> Subject<'a> {
    /// Makes it a training step, whose gradients are compared and whose saved values are not.
    pub fn backward(self, backward: impl Into<Option<&'a Graph>>) -> Subject<'a> {
        Subject {
            backward: backward.into(),
            ..self
        }
    }

    /// The device, the memory limit and the seed of random operators.
    pub fn runner(self, runner: Runner) -> Subject<'a> {
        Subject { runner, ..self }
    }

    /// The values of the tensors that the graphs read from their module, which a dump does not print.
    pub fn constants(self, constants: NamedData) -> Subject<'a> {
        Subject { constants, ..self }
    }

    /// With the values that are kept beside its dumps or in its archive, which may take `room` bytes.
    pub(crate) fn with_stored(mut self, mut room: u64) -> std::io::Result<Subject<'a>> {
        for graph in self.graphs() {
            self.constants.merge(&Stored::of(graph, &mut room)?.values);
        }
        Ok(self)
    }

    /// Whether an exported program's weights are among the inputs, with their values.
    fn has_lifted_constants(&self) -> bool {
        self.forward
            .inputs()
            .iter()
            .any(|&id| self.constants.get(self.forward[id].name()).is_some())
    }

    /// The inputs that pair by position with those of `other`. Where both have their own weights, those do not.
    pub(super) fn paired_inputs(&self, other: &Subject<'_>) -> Vec<NodeId> {
        let mut inputs = self.forward.inputs();
        let [are_ours, are_theirs] = [self.has_lifted_constants(), other.has_lifted_constants()];
        // A dump of the same program takes them as inputs, and a module reads them as attributes.
        if are_ours && (are_theirs || other.forward.inputs().len() != inputs.len()) {
            inputs.retain(|&id| self.constants.get(self.forward[id].name()).is_none());
        }
        inputs
    }

    pub(super) fn graphs(&self) -> impl Iterator<Item = &'a Graph> + use<'a> {
        [self.forward].into_iter().chain(self.backward)
    }

    pub(super) fn tangents(&self) -> Vec<&'a Node> {
        self.backward
            .into_iter()
            .flat_map(|graph| tangents(graph).into_iter().map(|id| &graph[id]))
            .collect()
    }

    /// The names of the tensors that the graphs read from their modules.
    pub(super) fn attributes(&self) -> Vec<&'a str> {
        let of = |graph: &'a Graph| {
            graph
                .nodes()
                .filter(|(_, node)| node.target != Target::Input)
                .filter_map(|(_, node)| value_name(graph, node))
        };
        self.graphs().flat_map(of).collect()
    }

    /// How many of the forward's outputs are the model's, if the others are saved for a backward.
    fn own_outputs(&self) -> Option<usize> {
        own_outputs(self.forward, self.backward?)
    }

    /// What the forward saves and the backward does not take.
    fn unused_saved(&self) -> Vec<&'a str> {
        let (Some(backward), Some(own)) = (self.backward, self.own_outputs()) else {
            return Vec::new();
        };
        let taken: FxHashSet<&str> = backward
            .inputs()
            .into_iter()
            .map(|id| backward[id].name())
            .collect();
        returned_names(self.forward)
            .into_iter()
            .skip(own)
            .flatten()
            .filter(|name| !taken.contains(name))
            .collect()
    }

    pub(super) fn run(&self, inputs: &NamedData) -> Result<Results, Error> {
        let (outcomes, gradients) = match self.backward {
            Some(backward) => {
                let step = self.runner.train(self.forward, backward, inputs)?;
                (vec![step.forward, step.backward], step.gradients)
            }
            None => (
                vec![self.runner.run(self.forward, inputs)?],
                NamedData::new(),
            ),
        };
        let (named, own) = (
            outcomes[0].named_outputs(),
            self.own_outputs().unwrap_or(usize::MAX),
        );
        // A backward may reuse the memory of what was saved for it, which no caller sees.
        let mutated = outcomes
            .iter()
            .flat_map(|outcome| outcome.mutated.iter())
            .filter(|(name, _)| inputs.get(name).is_some());
        Ok(Results {
            outputs: named
                .iter()
                .take(own)
                .map(|(name, data)| (name, data.clone()))
                .collect(),
            gradients,
            mutated: mutated.map(|(name, data)| (name, data.clone())).collect(),
            through_cpu: outcomes
                .iter()
                .flat_map(|outcome| &outcome.through_cpu)
                .map(|(_, calls)| calls)
                .sum(),
            elapsed: outcomes.iter().map(|outcome| outcome.elapsed).sum(),
        })
    }

    /// What the backward runs on.
    pub(super) fn saved(&self, inputs: &NamedData) -> Result<NamedData, Error> {
        Ok(backward_inputs(
            self.forward,
            inputs,
            &self.runner.run(self.forward, inputs)?,
        ))
    }
}

pub(super) fn notes(subjects: [&Subject<'_>; 2]) -> impl Iterator<Item = String> {
    let note = |(side, names): (&str, Vec<&str>)| {
        let text = clip(&names.join(", "), 200).into_owned();
        (!names.is_empty()).then(|| {
            format!("{side}'s forward saves values that its backward does not take: {text}")
        })
    };
    [
        ("A", subjects[0].unused_saved()),
        ("B", subjects[1].unused_saved()),
    ]
    .map(note)
    .into_iter()
    .flatten()
}
