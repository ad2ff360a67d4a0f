//! What can be done with the ranks' graphs and no single one: run them, look for misused sums, and derive placements.

use rustc_hash::{FxHashMap, FxHashSet};

use super::dealing::deal;
use super::faults::{Fault, describe};
use super::joined::{Joined, Member, Slot};
use super::lift::{Lifter, Remark};
use super::placement::Placement;
use super::tape::sizes;
use super::{At, Mesh, Sharding, Stop, members, of_ranks};
use crate::base::diag::Code;
use crate::config::Config;
use crate::engines::equivalence::pairing::Version;
use crate::engines::equivalence::program::Kind;

use crate::ir::{Graph, Name, Node, NodeId, Target};

/// All the ranks as one graph.
pub(crate) struct Lockstep {
    pub(crate) graph: Graph,
    /// Each input's name here, such as `rank0_x`, and in its rank's graph.
    pub(crate) inputs: Vec<(String, String)>,
    pub(crate) outputs: Vec<String>,
    origins: FxHashMap<Name, At>,
}

impl Lockstep {
    pub(crate) fn origin(&self, node: &str) -> Option<&At> {
        self.origins.get(node)
    }
}

/// Gives each rank inputs of its own, and returns them with their names in its graph.
fn own_inputs(joined: &mut Joined, members: &mut [Member<'_>]) -> FxHashMap<NodeId, Name> {
    let mut inputs = FxHashMap::default();
    for (rank, member) in members.iter_mut().enumerate() {
        let program = &member.alone.program;
        for step in program.ids().filter(|&step| {
            member.alone.takes(step) || matches!(program.kind(step), Kind::Constant { .. })
        }) {
            let name = &program.node(step).name;
            let id = joined.input(&format!("rank{rank}_{name}"), program.value(step));
            member.slots[step.index()] = Slot::Node(id);
            inputs.insert(id, name.clone());
        }
    }
    inputs
}

/// The tensors that a rank returns, and then those that it leaves in its inputs.
fn results(member: &Member<'_>) -> Vec<(String, NodeId)> {
    let returned = member
        .alone
        .outputs
        .concat()
        .into_iter()
        .enumerate()
        .map(|(place, given)| (format!("output_{place}"), given.0));
    let written = (member.alone.written.iter()).map(|(input, given)| {
        (
            format!("mutated_{}", member.alone.program.node(*input).name()),
            given.0.clone(),
        )
    });
    returned
        .chain(written)
        .filter_map(|(name, arg)| Some((name, arg.as_node()?)))
        .filter(|&(_, step)| {
            *member.alone.program.kind(step) != Kind::Input || member.alone.takes(step)
        })
        .filter_map(|(name, step)| Some((name, member.node(step)?)))
        .collect()
}

/// The value of each node of a rank's graph, unless another has its name.
fn named(member: &Member<'_>) -> FxHashMap<String, NodeId> {
    let typed = member.version.forward;
    let (program, mut values) = (&member.alone.program, FxHashMap::default());
    // The items of a tuple are taken where it is made.
    let item = |node: &Node| match node.args() {
        [tuple, index] if node.target == Target::GetItem => tuple.as_node().zip(index.as_int()),
        _ => None,
    };
    for step in program.ids() {
        if let Some((place, id)) = program
            .place(step)
            .zip(member.node(step))
            .filter(|it| it.0.calls.is_empty())
        {
            let is_item = typed.inference.value(place.node).as_tensor().is_none();
            let index = item(program.node(step)).filter(|_| is_item).map(|it| it.1);
            values.insert((place.node, index), (id, sizes(program.value(step))));
        }
    }
    let (mut named, mut seen) = (FxHashMap::default(), FxHashSet::default());
    for (id, node) in typed.graph.nodes() {
        let own = values
            .get(&(id, None))
            .or_else(|| item(node).and_then(|it| values.get(&(it.0, Some(it.1)))));
        let is_new = seen.insert(node.name());
        match own.filter(|it| is_new && it.1.is_some() && it.1 == sizes(typed.inference.value(id)))
        {
            Some(&(value, _)) => named.insert(node.name().to_string(), value),
            None => named.remove(node.name()),
        };
    }
    named
}

impl Sharding<'_> {
    pub(crate) fn lockstep(
        &self,
        ranks: &[Version<'_>],
        config: &Config,
    ) -> Result<Lockstep, Stop> {
        let alones = of_ranks(ranks, config)?;
        let (mut joined, mut members) = (Joined::new(), members(&alones, ranks));
        let inputs = own_inputs(&mut joined, &mut members);
        joined.zeroes_garbage = true;
        joined.add_ranks(&mut members, self.groups, self.constants)?;
        let named = |(rank, member): (usize, &Member<'_>)| {
            results(member)
                .into_iter()
                .map(move |(name, id)| (format!("rank{rank}_{name}"), id))
        };
        let (outputs, results): (Vec<String>, Vec<NodeId>) =
            members.iter().enumerate().flat_map(named).unzip();
        let (graph, copied) = joined
            .tape
            .extract(&Vec::from_iter(inputs.keys().copied()), &results);
        let nodes = || graph.nodes().map(|(_, node)| &node.name).zip(&copied);
        let inputs = nodes()
            .filter_map(|(name, id)| Some((name.to_string(), inputs.get(id)?.to_string())))
            .collect();
        let origins = nodes()
            .filter_map(|(name, &id)| Some((name.clone(), joined.origin(id)?.clone())))
            .collect();
        Ok(Lockstep {
            graph,
            inputs,
            outputs,
            origins,
        })
    }

    /// Once any input has a placement, the others are replicas. Until then each rank's are its own, and no sum is known to be partial.
    fn joined_with<T>(
        &self,
        ranks: &[Version<'_>],
        config: &Config,
        pick: impl Fn(&Member<'_>) -> T,
    ) -> Result<(Joined, Mesh, Vec<T>), Stop> {
        let alones = of_ranks(ranks, config)?;
        let (mut joined, mut members) = (Joined::new(), members(&alones, ranks));
        let mut mesh = self.mesh_of(&members)?;
        joined.settle_device(&members[0]);
        let mut inputs = self.implied(&mut joined, &members, &mut mesh)?;
        match inputs.is_empty() {
            true => _ = own_inputs(&mut joined, &mut members),
            false => deal(&mut joined, &mut inputs, &mut members, &mesh)?,
        }
        joined.add_ranks(&mut members, self.groups, self.constants)?;
        Ok((joined, mesh, members.iter().map(pick).collect()))
    }

    /// With the results of all ranks.
    pub(super) fn joined(
        &self,
        ranks: &[Version<'_>],
        config: &Config,
    ) -> Result<(Joined, Vec<(String, NodeId)>), Stop> {
        let (joined, _, results) = self.joined_with(ranks, config, results)?;
        Ok((joined, results.concat()))
    }

    /// The placements of the nodes that all ranks have under one name, as far as they are parts of one tensor.
    pub(crate) fn derived(
        &self,
        ranks: &[Version<'_>],
        config: &Config,
    ) -> Result<FxHashMap<String, String>, Stop> {
        let (mut joined, mesh, all) = self.joined_with(ranks, config, named)?;
        let needed = joined
            .tape
            .needed(all.iter().flat_map(|own| own.values().copied()));
        let Some(lifter) = Lifter::of(&mut joined, &needed) else {
            return Ok(FxHashMap::default());
        };
        let along = |name: &str, level: usize| {
            let stride: usize = mesh.0[level + 1..].iter().product();
            let later =
                (0..all.len()).filter(|rank| !(rank / stride).is_multiple_of(mesh.0[level]));
            let mut each = later.map(|rank| {
                lifter.placement([*all[rank - stride].get(name)?, *all[rank].get(name)?])
            });
            let first = each.next().unwrap_or(Some("Replicate".into()))?;
            each.all(|it| it.as_ref() == Some(&first)).then_some(first)
        };
        let placed = |name: &String| {
            let levels: Option<Vec<String>> = (0..mesh.0.len()).map(|it| along(name, it)).collect();
            Some((name.clone(), levels?.join(", ")))
        };
        Ok(all[0].keys().filter_map(placed).collect())
    }

    /// Each misuse of a sum, once for all the ranks.
    pub(crate) fn inspect(
        &self,
        ranks: &[Version<'_>],
        config: &Config,
    ) -> Result<Vec<(Code, Fault)>, Stop> {
        let (mut joined, results) = self.joined(ranks, config)?;
        let needed = joined.tape.needed(results.iter().map(|it| it.1));
        let Some(mut lifter) = Lifter::of(&mut joined, &needed) else {
            return Ok(Vec::new());
        };
        let is_partial = |name: &str| {
            (self.placements)(name).is_some_and(|it| {
                it.0.iter()
                    .any(|it| matches!(it, Placement::Partial { .. }))
            })
        };
        results
            .iter()
            .filter(|it| !is_partial(&it.0))
            .for_each(|it| lifter.note_partial(None, it.1));
        let (tape, mut told) = (&lifter.joined.tape, FxHashSet::default());
        let finding = |remark: &Remark| {
            let (code, cause) = match *remark {
                Remark::ReadsPartial { source, .. }
                | Remark::AddsWhole {
                    source,
                    collective: None,
                    ..
                } => (Code::PartialSum, source),
                // What was computed may have been divided by the number of ranks.
                Remark::AddsWhole { adder, addend, .. }
                    if tape.graph[addend].target == Target::Input =>
                {
                    (Code::RepeatedSum, adder)
                }
                Remark::SumsWhole { collective, value }
                    if !matches!(tape.packet(value), "aten.div" | "aten.mul" | "aten.full") =>
                {
                    (Code::RepeatedSum, collective)
                }
                _ => return None,
            };
            let result = |value: NodeId| results.iter().find(|it| it.1 == value).map(|it| &*it.0);
            told.insert(tape.graph[cause].name())
                .then(|| (code, describe(&lifter, remark, &result)))
        };
        Ok(lifter.remarks.iter().filter_map(finding).collect())
    }

    /// Into how many parts a dimension of an input is cut, going by what the user says. `None` if that takes the mesh.
    pub(crate) fn shards(
        &self,
        name: &str,
        (dim, rank): (usize, usize),
        ranks: usize,
    ) -> Option<usize> {
        let row = Mesh(vec![ranks]);
        (self.placements)(name).map_or(Some(1), |placements| {
            self.mesh.unwrap_or(&row).shards(&placements, dim, rank)
        })
    }
}
