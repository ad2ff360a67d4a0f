//! What is compared: two versions of a function, and which of their inputs and results belong together.

use crate::base::diag::{Code, Severity};
use crate::engines::eval::{NamedData, returned, returned_names};
use crate::infer::Typed;
use crate::ir::meta::Value;
use crate::ir::names::uncompiled;
use crate::ir::{Graph, Name, NodeId};

/// A graph, or a forward with the backward that takes what it saves.
#[derive(Clone, Copy)]
pub(crate) struct Version<'a> {
    pub(crate) forward: Typed<'a>,
    pub(crate) backward: Option<Typed<'a>>,
}

/// An input of the forward, which is stage 0, or of the backward.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct At {
    pub(crate) stage: usize,
    pub(crate) node: NodeId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Port {
    /// Nested results count as one flat list.
    Output { stage: usize, index: usize },
    /// What is left in the pair of inputs at this place.
    Written(usize),
}

#[derive(Clone, Debug)]
pub(crate) struct Results {
    pub(crate) name: String,
    pub(crate) ports: [Port; 2],
    /// Whether `None` stands for zeros.
    pub(crate) is_gradient: bool,
    /// Whether a caller sees its strides, and what it shares memory with.
    pub(crate) is_seen: bool,
}

/// What either side writes to an input is compared too, unless a result names it. An input of a forward that is in no
/// pair counts as a constant.
#[derive(Clone, Debug, Default)]
pub(crate) struct Pairing {
    pub(crate) inputs: Vec<[At; 2]>,
    pub(crate) results: Vec<Results>,
    /// The attributes that have one name and two values. That of B is known as [`apart`] names it.
    pub(crate) apart: Vec<Name>,
}

/// Two lists that must be as long as each other, and are not.
#[derive(Clone, Debug)]
pub(crate) struct Unpaired {
    /// `input`, `tangent`, `result` or `gradient`
    pub(crate) noun: &'static str,
    pub(crate) counts: [usize; 2],
}

impl<'a> From<Typed<'a>> for Version<'a> {
    fn from(forward: Typed<'a>) -> Self {
        let backward = None;
        Version { forward, backward }
    }
}

impl<'a> Version<'a> {
    pub(crate) fn stages(self) -> impl Iterator<Item = Typed<'a>> {
        [self.forward].into_iter().chain(self.backward)
    }

    pub(crate) fn stage(self, stage: usize) -> Typed<'a> {
        self.backward.filter(|_| stage > 0).unwrap_or(self.forward)
    }

    /// PyTorch does not read annotations, so a graph has a meaning although they are wrong.
    pub(crate) fn is_well_typed(self) -> bool {
        let mut findings = self
            .stages()
            .flat_map(Typed::with_subgraphs)
            .flat_map(|it| it.inference.diagnostics());
        findings.all(|it| it.severity() != Severity::Error || it.code() == Code::AnnotationMismatch)
    }

    /// Whether the forward takes or returns something under the name of each saved value of the backward.
    pub(crate) fn is_fed(self) -> bool {
        let (taken, returned) = (
            self.inputs(0).into_iter().map(|at| self.name(at)),
            returned_names(self.forward.graph),
        );
        let known = rustc_hash::FxHashSet::from_iter(taken.chain(returned.into_iter().flatten()));
        let is_fed = |at: &At| {
            known.contains(self.name(*at))
                || self.stage(1).graph[at.node].is_tangent()
                || self.name(*at).contains("rng_state")
        };
        self.backward.is_none() || self.inputs(1).iter().all(is_fed)
    }

    pub(crate) fn inputs(self, stage: usize) -> Vec<At> {
        let nodes = self.stage(stage).graph.inputs();
        nodes.into_iter().map(|node| At { stage, node }).collect()
    }

    pub(crate) fn value(self, at: At) -> &'a Value {
        self.stage(at.stage).inference.value(at.node)
    }

    pub(crate) fn name(self, at: At) -> &'a str {
        self.stage(at.stage).graph[at.node].name()
    }

    pub(crate) fn tangents(self) -> Vec<At> {
        let mut inputs = self.backward.map_or(Vec::new(), |_| self.inputs(1));
        inputs.retain(|at| self.stage(1).graph[at.node].is_tangent());
        inputs
    }

    pub(crate) fn output_count(self, stage: usize) -> usize {
        let typed = self.stage(stage);
        let leaves = |id: Option<NodeId>| id.map_or(1, |id| leaf_count(typed.inference.value(id)));
        returned(typed.graph).into_iter().map(leaves).sum()
    }

    /// How many of the forward's outputs are the model's.
    pub(crate) fn own_outputs(self) -> usize {
        let saves = self
            .backward
            .and_then(|it| own_outputs(self.forward.graph, it.graph));
        saves.unwrap_or_else(|| self.output_count(0))
    }
}

fn leaf_count(value: &Value) -> usize {
    match value {
        Value::Tuple(items) => items.iter().map(leaf_count).sum(),
        _ => 1,
    }
}

/// How many of the forward's outputs come before those that it saves. A result that is also saved is returned twice.
pub(crate) fn own_outputs(forward: &Graph, backward: &Graph) -> Option<usize> {
    let names = returned_names(forward).into_iter().enumerate();
    let places: rustc_hash::FxHashMap<&str, usize> = names
        .filter_map(|(place, name)| Some((name?, place)))
        .collect();
    let inputs = Vec::from_iter(backward.inputs().into_iter().map(|id| &backward[id]));
    let first_saved = inputs
        .iter()
        .filter_map(|input| places.get(input.name()))
        .min()?;
    Some(
        inputs
            .iter()
            .filter(|input| input.is_tangent())
            .count()
            .max(*first_saved),
    )
}

impl Pairing {
    /// Inputs, tangents, results and gradients all pair by their places.
    pub(crate) fn by_position(versions: [Version<'_>; 2]) -> Result<Pairing, Unpaired> {
        Pairing::of_inputs(versions, versions.map(|it| it.forward.graph.inputs()))
    }

    /// The same, for only these inputs of the forwards.
    pub(crate) fn of_inputs(
        [a, b]: [Version<'_>; 2],
        inputs: [Vec<NodeId>; 2],
    ) -> Result<Pairing, Unpaired> {
        let mut pairing = Pairing::default();
        pairing.add_inputs(
            "input",
            inputs.map(|own| own.into_iter().map(|node| At { stage: 0, node }).collect()),
        )?;
        pairing.add_inputs("tangent", [a.tangents(), b.tangents()])?;
        for index in 0..agreed("result", [a, b].map(Version::own_outputs))? {
            pairing.add_result(
                format!("output_{index}"),
                [Port::Output { stage: 0, index }; 2],
            );
        }
        let gradients = agreed(
            "gradient",
            [a, b].map(|it| it.backward.map_or(0, |_| it.output_count(1))),
        )?;
        pairing.add_gradients(
            a,
            (0..gradients).map(|index| [Port::Output { stage: 1, index }; 2]),
        );
        Ok(pairing)
    }

    pub(crate) fn add_inputs(
        &mut self,
        noun: &'static str,
        [ours, theirs]: [Vec<At>; 2],
    ) -> Result<(), Unpaired> {
        agreed(noun, [ours.len(), theirs.len()])?;
        self.inputs
            .extend(ours.into_iter().zip(theirs).map(<[At; 2]>::from));
        Ok(())
    }

    pub(crate) fn add_result(&mut self, name: String, ports: [Port; 2]) -> &mut Results {
        self.results.push_mut(Results {
            name,
            ports,
            is_gradient: false,
            is_seen: true,
        })
    }

    /// They are named after A's inputs, if there is one for each.
    pub(crate) fn add_gradients(
        &mut self,
        a: Version<'_>,
        ports: impl ExactSizeIterator<Item = [Port; 2]>,
    ) {
        let mut inputs = a.inputs(0);
        inputs.retain(|at| !a.forward.graph[at.node].is_tangent());
        let is_named = inputs.len() == ports.len();
        for (index, ports) in ports.enumerate() {
            let name = match is_named {
                true => format!("grad_{}", a.name(inputs[index])),
                false => format!("grad_output_{index}"),
            };
            let result = self.add_result(name, ports);
            (result.is_gradient, result.is_seen) = (true, false);
        }
    }

    /// The values of both sides' constants, under the names that a comparison knows them by.
    pub(crate) fn add_constants(&mut self, constants: [&NamedData; 2]) -> NamedData {
        let [ours, mut all] = constants.map(|it| it.renamed(|name| uncompiled(name).into()));
        for (name, own) in ours.iter() {
            if let Some(theirs) = all.get(name).filter(|theirs| *theirs != own).cloned() {
                self.apart.push(name.into());
                all.insert(apart(name), theirs);
            }
        }
        all.merge(&ours);
        all
    }

    pub(crate) fn input_types<'a>(&self, [a, b]: [Version<'a>; 2]) -> Vec<[&'a Value; 2]> {
        let types = self
            .inputs
            .iter()
            .map(|&[ours, theirs]| [a.value(ours), b.value(theirs)]);
        types.collect()
    }
}

pub(crate) fn agreed(noun: &'static str, counts: [usize; 2]) -> Result<usize, Unpaired> {
    (counts[0] == counts[1])
        .then_some(counts[0])
        .ok_or(Unpaired { noun, counts })
}

/// The name of B's constant, where A has another of that name.
pub(crate) fn apart(name: &str) -> String {
    format!("{name}_of_b")
}
