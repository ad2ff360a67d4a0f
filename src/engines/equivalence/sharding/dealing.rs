//! Which input of a rank is a part of which input of the single graph, and which part.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::joined::{Joined, Member, Slot};
use super::placement::{Mesh, Placement, Placements};
use super::tape::{resized, sizes};
use super::{At, Sharding, Stop};
use crate::base::wording::{commas, either, list, many};
use crate::engines::equivalence::bare;
use crate::engines::equivalence::program::{Kind, StepId};
use crate::ir::{Name, NodeId};

/// An input of the single graph.
pub(super) struct Input {
    pub(super) name: Name,
    pub(super) step: StepId,
    pub(super) node: NodeId,
    pub(super) placements: Placements,
    /// Whether the user gave them.
    pub(super) is_stated: bool,
    /// By rank. A stage of a pipeline has only some of the inputs.
    pub(super) steps: Vec<Option<StepId>>,
    pub(super) shapes: Vec<Option<Vec<i64>>>,
    at: Option<At>,
}

/// How many of the inputs that lack a placement are named.
const ASKED: usize = 6;

/// `[3, 8] on every rank`, or the first two that differ.
pub(super) fn on_ranks(shapes: &[Option<Vec<i64>>]) -> String {
    let mut known = shapes
        .iter()
        .enumerate()
        .filter_map(|(rank, shape)| Some((rank, shape.as_ref()?)));
    let Some((rank, first)) = known.next() else {
        return "nothing on any rank".into();
    };
    match known.find(|(_, shape)| *shape != first) {
        Some((other, shape)) => format!(
            "{} on rank {rank} and {} on rank {other}",
            list(first),
            list(shape)
        ),
        None => format!(
            "{} on each of {}",
            list(first),
            many(shapes.iter().flatten().count(), "rank")
        ),
    }
}

pub(super) fn ask(name: &str, choices: &[Placements]) -> String {
    either(
        choices
            .iter()
            .map(|it| format!("--placement '{name}={it}'")),
    )
}

impl Sharding<'_> {
    /// A group of neighbouring ranks that is not all of them is the inner dimension of a mesh of two.
    pub(super) fn mesh_of(&self, members: &[Member<'_>]) -> Result<Mesh, Stop> {
        let count = members.len();
        if let Some(mesh) = self.mesh {
            let ranks = mesh
                .0
                .iter()
                .try_fold(1usize, |ranks, &size| ranks.checked_mul(size));
            let why = || {
                format!(
                    "a mesh of {} does not have {}",
                    list(&mesh.0),
                    many(count, "rank")
                )
            };
            return (ranks == Some(count))
                .then(|| mesh.clone())
                .ok_or_else(|| Stop::Invalid(None, why()));
        }
        let mut inner = BTreeSet::new();
        for (name, users) in super::joined::users(members) {
            for group in self.groups.members(&name).unwrap_or(&[users]) {
                match group[..] {
                    _ if group.len() == count || !count.is_multiple_of(group.len()) => {}
                    [first, second, ..] if second == first + 1 => _ = inner.insert(group.len()),
                    [_, _, ..] => _ = inner.insert(count / group.len()),
                    _ => {}
                }
            }
        }
        Ok(Mesh(match inner.first() {
            Some(&size) if inner.len() == 1 => vec![count / size, size],
            _ => vec![count],
        }))
    }

    /// The steps whose values come from outside: parameters, weights, and constants that have a placement.
    fn taken(&self, member: &Member<'_>) -> Vec<StepId> {
        let program = &member.alone.program;
        let is_taken = |&step: &StepId| match program.kind(step) {
            Kind::Constant { .. } => (self.placements)(program.node(step).name()).is_some(),
            _ => member.alone.takes(step),
        };
        program.ids().filter(is_taken).collect()
    }

    /// By input of the single graph. Parameters pair by their places, unless a rank has other numbers or orders of them.
    fn counterparts(
        &self,
        single: &Member<'_>,
        member: &Member<'_>,
    ) -> Result<Vec<Option<StepId>>, Stop> {
        let (ours, theirs) = (single.alone, member.alone);
        let all = self.taken(single);
        let places: FxHashMap<&str, usize> = (all.iter().enumerate())
            .map(|(place, &step)| (ours.program.node(step).name(), place))
            .collect();
        let named = |step: StepId| places.get(theirs.program.node(step).name()).copied();
        let by_place = ours.inputs.len() == theirs.inputs.len()
            && !theirs.inputs.iter().all(|&step| named(step).is_some());
        let mut paired = vec![None; all.len()];
        for (place, step) in self.taken(member).into_iter().enumerate() {
            let place = if by_place && place < theirs.inputs.len() {
                Some(place)
            } else {
                named(step)
            };
            let Some(place) = place.filter(|&place| paired[place].is_none()) else {
                let (name, rank) = (theirs.program.node(step).name(), member.rank.unwrap_or(0));
                let counts = [theirs, ours].map(|it| many(it.inputs.len(), "input"));
                let why = format!(
                    "`{name}` of rank {rank} is no input of the single graph; the rank has {}, and that has {}",
                    counts[0], counts[1]
                );
                return Err(Stop::Invalid(member.at(step), why));
            };
            paired[place] = Some(step);
        }
        Ok(paired)
    }

    pub(super) fn paired(
        &self,
        joined: &mut Joined,
        single: &mut Member<'_>,
        members: &[Member<'_>],
        mesh: &Mesh,
    ) -> Result<Vec<Input>, Stop> {
        let all: Vec<_> = members
            .iter()
            .map(|member| self.counterparts(single, member))
            .collect::<Result<_, _>>()?;
        let (program, mut inputs, mut questions) = (&single.alone.program, Vec::new(), Vec::new());
        for (place, step) in self.taken(single).into_iter().enumerate() {
            let (name, value, at) = (
                program.node(step).name.clone(),
                program.value(step),
                single.at(step),
            );
            let unfixed = "is no tensor of fixed sizes; give its symbols values with --bind, or its type with --input";
            let shape = sizes(value).ok_or_else(|| single.stop(step, unfixed))?;
            let (steps, mut shapes) =
                (Vec::from_iter(all.iter().map(|own| own[place])), Vec::new());
            for (member, &own) in members.iter().zip(&steps) {
                let fixed = |own: StepId| {
                    let theirs = member.alone.program.value(own);
                    let shape = sizes(theirs).ok_or_else(|| member.stop(own, unfixed))?;
                    let [ours, dtype] = [value, theirs].map(|it| it.as_tensor().map(|ty| ty.dtype));
                    let why = || {
                        format!(
                            "`{name}` is {} in the single graph, and {} on rank {}",
                            bare(value),
                            bare(theirs),
                            member.rank.unwrap_or(0)
                        )
                    };
                    (ours == dtype)
                        .then_some(shape)
                        .ok_or_else(|| Stop::Invalid(member.at(own), why()))
                };
                shapes.push(own.map(fixed).transpose()?);
            }
            let stated = (self.placements)(&name);
            let choices = stated
                .clone()
                .map_or_else(|| mesh.fitting(&shape, &shapes), |it| vec![it]);
            let Some(placements) = choices.first().cloned() else {
                return Err(Stop::Invalid(
                    at,
                    format!(
                        "no placement of `{name}`, which is {}, gives {}",
                        list(&shape),
                        on_ranks(&shapes)
                    ),
                ));
            };
            questions.extend((choices.len() > 1).then(|| ask(&name, &choices)));
            let node = joined.input(&name, value);
            single.slots[step.index()] = Slot::Node(node);
            inputs.push(Input {
                name,
                step,
                node,
                placements,
                is_stated: stated.is_some(),
                steps,
                shapes,
                at,
            });
        }
        if questions.is_empty() {
            return Ok(inputs);
        }
        let more =
            (questions.len() > ASKED).then(|| "and so on, where a name may have a `*`".to_string());
        let lines = Vec::from_iter(questions.iter().take(ASKED).chain(&more).cloned()).join("; ");
        Err(Stop::Invalid(
            None,
            format!(
                "on a mesh of {}, the shapes leave {} open; add {lines}",
                list(&mesh.0),
                many(questions.len(), "placement")
            ),
        ))
    }

    /// The inputs of a single graph that is not there, by the first rank's names. There are none unless some have placements.
    pub(super) fn implied(
        &self,
        joined: &mut Joined,
        members: &[Member<'_>],
        mesh: &Mesh,
    ) -> Result<Vec<Input>, Stop> {
        let (first, program) = (&members[0], &members[0].alone.program);
        let stated = Vec::from_iter(
            self.taken(first)
                .into_iter()
                .map(|step| (step, (self.placements)(program.node(step).name()))),
        );
        if stated.iter().all(|it| it.1.is_none()) {
            return Ok(Vec::new());
        }
        let all: Vec<_> = members
            .iter()
            .map(|member| self.counterparts(first, member))
            .collect::<Result<_, _>>()?;
        let mut inputs = Vec::new();
        for (place, (step, stated)) in stated.into_iter().enumerate() {
            let (name, is_stated) = (program.node(step).name.clone(), stated.is_some());
            let (steps, placements) = (
                Vec::from_iter(all.iter().map(|own| own[place])),
                stated.unwrap_or(Placements(vec![Placement::Replicate])),
            );
            let shapes = Vec::from_iter(
                members
                    .iter()
                    .zip(&steps)
                    .map(|(member, &own)| sizes(member.alone.program.value(own?))),
            );
            let Some((ty, own)) = program.value(step).as_tensor().zip(shapes[0].as_ref()) else {
                return Err(first.stop(step, "is no tensor of fixed sizes"));
            };
            let size = |dim: usize| {
                let total: i64 = shapes
                    .iter()
                    .flatten()
                    .filter_map(|shape| shape.get(dim))
                    .sum();
                let copies = members.len() / mesh.shards(&placements, dim, own.len()).unwrap_or(1);
                if copies == members.len() {
                    own[dim]
                } else {
                    total / copies as i64
                }
            };
            let node = joined.input(
                &name,
                &resized(ty, &Vec::from_iter((0..own.len()).map(size))).into(),
            );
            inputs.push(Input {
                name,
                step,
                node,
                placements,
                is_stated,
                steps,
                shapes,
                at: first.at(step),
            });
        }
        Ok(inputs)
    }
}

/// Hands each rank its parts.
pub(super) fn deal(
    joined: &mut Joined,
    inputs: &mut [Input],
    members: &mut [Member<'_>],
    mesh: &Mesh,
) -> Result<(), Stop> {
    for input in inputs {
        let (name, placements, shape) = (
            &input.name,
            &input.placements,
            joined.tape.shape(input.node),
        );
        joined.enter(None, name);
        let is_of_inputs = !placements.0.iter().any(|it| matches!(it, Placement::On(_)));
        let layout = mesh
            .layout(placements, &shape, &input.shapes)
            .filter(|_| is_of_inputs);
        let Some((layout, terms)) =
            layout.and_then(|it| Some((it, joined.terms(input.node, placements, mesh)?)))
        else {
            let fitting = mesh.fitting(&shape, &input.shapes);
            let hint = match mesh.sizes_for(placements) {
                None => format!("; the mesh is {}, which --mesh changes", list(&mesh.0)),
                _ if fitting.is_empty() => String::new(),
                _ => format!("; the shapes fit {}", either(&fitting)),
            };
            let why = format!(
                "`{name}` cannot be {}: it is {} as a whole, and {}{hint}",
                commas(&placements.0),
                list(&shape),
                on_ranks(&input.shapes)
            );
            return Err(Stop::Invalid(input.at.take(), why));
        };
        for (rank, member) in members.iter_mut().enumerate() {
            if let Some(step) = input.steps[rank] {
                member.slots[step.index()] = Slot::Node(joined.part(terms[rank], &layout[rank]));
            }
        }
    }
    Ok(())
}
