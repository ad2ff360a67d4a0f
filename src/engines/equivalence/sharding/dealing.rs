//! Which input of a rank is a part of which input of the single graph, and which part.

use rustc_hash::{FxHashMap, FxHashSet};

use super::joined::{Joined, Member, Slot};
use super::placement::{Mesh, Placement, Placements};
use super::tape::{resized, sizes};
use super::{At, Sharding, Stop};
use crate::base::wording::{commas, either, list, many};
use crate::engines::equivalence::bare;
use crate::engines::equivalence::program::{Kind, StepId};
use crate::ir::meta::Value;
use crate::ir::{Name, NodeId};

/// An input of the single graph.
pub(super) struct Input {
    pub(super) name: Name,
    pub(super) step: StepId,
    pub(super) node: NodeId,
    pub(super) placements: Placements,
    /// Whether the user gave them.
    pub(super) is_stated: bool,
    /// By rank. A stage of a pipeline has only some of the inputs, and micro-batches are several for one.
    pub(super) steps: Vec<Vec<StepId>>,
    /// By rank, with the micro-batches put together.
    pub(super) shapes: Vec<Option<Vec<i64>>>,
    at: Option<At>,
}

/// How many of the inputs that lack a placement are named.
const ASKED: usize = 6;

const UNFIXED: &str =
    "is no tensor of fixed sizes; give its symbols values with --bind, or its type with --input";
const PAIR: &str = "; if the ranks take their inputs in another order, say so with --pair";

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
    /// The steps whose values come from outside: parameters, weights, and constants that have a placement.
    fn taken(&self, member: &Member<'_>) -> Vec<StepId> {
        let program = &member.alone.program;
        let is_taken = |&step: &StepId| match program.kind(step) {
            Kind::Constant { .. } => (self.placements)(program.node(step).name()).is_some(),
            _ => member.alone.takes(step),
        };
        program.ids().filter(is_taken).collect()
    }

    /// By input of the single graph. Those whose pairs are not known go by their names if the rank has all of those, or else by their places.
    fn counterparts(
        &self,
        single: &Member<'_>,
        member: &Member<'_>,
    ) -> Result<Vec<Vec<StepId>>, Stop> {
        let (ours, theirs, rank) = (single.alone, member.alone, member.rank.unwrap_or(0));
        let (all, own) = (self.taken(single), self.taken(member));
        let name = |step: StepId| theirs.program.node(step).name();
        let steps = FxHashMap::from_iter(own.iter().map(|&step| (name(step), step)));
        let (mut paired, mut used) = (vec![Vec::new(); all.len()], FxHashSet::default());
        let mut places = FxHashMap::default();
        for (place, &step) in all.iter().enumerate() {
            let whole = ours.program.node(step).name();
            let Some(parts) = (self.pairs)(rank, whole) else {
                places.insert(whole, place);
                continue;
            };
            for part in parts {
                let step = steps.get(&*part).filter(|&&step| used.insert(step));
                let why = || {
                    format!(
                        "`{whole}` is paired with `{part}`, which is no input of rank {rank} or is paired already"
                    )
                };
                paired[place].push(*step.ok_or_else(|| Stop::Invalid(None, why()))?);
            }
        }
        let open = Vec::from_iter((0..ours.inputs.len()).filter(|&it| paired[it].is_empty()));
        let left = Vec::from_iter(theirs.inputs.iter().filter(|step| !used.contains(*step)));
        // The compiler's numbers do not say which of the single graph's inputs a stage has.
        let named = |step: StepId| {
            let means_little = open.len() != left.len() && is_numbered(name(step));
            places.get(name(step)).copied().filter(|_| !means_little)
        };
        let by_place = open.len() == left.len() && !left.iter().all(|&&it| named(it).is_some());
        let rest = own.iter().filter(|step| !used.contains(*step));
        for (place, &step) in rest.enumerate() {
            let place = open
                .get(place)
                .copied()
                .filter(|_| by_place)
                .or_else(|| named(step));
            let Some(place) = place.filter(|&place| paired[place].is_empty()) else {
                let counts = [theirs, ours].map(|it| many(it.inputs.len(), "input"));
                let why = format!(
                    "rank {rank} has {} and the single graph has {}, and names such as `{}` do not say which is which; \
                     add --pair NAME=INPUT, or --pair NAME=FIRST,SECOND for micro-batches, until the others go by their places",
                    counts[0],
                    counts[1],
                    name(step)
                );
                return Err(Stop::Invalid(member.at(step), why));
            };
            paired[place].push(step);
        }
        Ok(paired)
    }

    pub(super) fn paired(
        &self,
        joined: &mut Joined,
        single: &mut Member<'_>,
        members: &[Member<'_>],
        mesh: &mut Mesh,
    ) -> Result<Vec<Input>, Stop> {
        let all: Vec<_> = members
            .iter()
            .map(|member| self.counterparts(single, member))
            .collect::<Result<_, _>>()?;
        let (program, mut inputs) = (&single.alone.program, Vec::new());
        for (place, step) in self.taken(single).into_iter().enumerate() {
            let (name, value) = (program.node(step).name.clone(), program.value(step));
            sizes(value).ok_or_else(|| single.stop(step, UNFIXED))?;
            let steps = Vec::from_iter(all.iter().map(|own| own[place].clone()));
            let each = members.iter().zip(&steps);
            let shapes = each.map(|(member, own)| held(member, own, (&name, value)));
            let (stated, node) = ((self.placements)(&name), joined.input(&name, value));
            single.slots[step.index()] = Slot::Node(node);
            inputs.push(Input {
                shapes: shapes.collect::<Result<_, _>>()?,
                name,
                step,
                node,
                is_stated: stated.is_some(),
                placements: stated.unwrap_or(Placements(vec![Placement::Replicate])),
                steps,
                at: single.at(step),
            });
        }
        let stated = inputs.iter().filter(|it| it.is_stated);
        self.refine(mesh, stated.clone().map(|it| &it.placements), |mesh| {
            let layout =
                |it: &Input| mesh.layout(&it.placements, &joined.tape.shape(it.node), &it.shapes);
            stated.clone().all(|it| layout(it).is_some())
        });
        place_by_shapes(joined, &mut inputs, mesh).map(|()| inputs)
    }

    /// The inputs of a single graph that is not there, by the first rank's names. There are none unless some have placements.
    pub(super) fn implied(
        &self,
        joined: &mut Joined,
        members: &[Member<'_>],
        mesh: &mut Mesh,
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
        self.refine(mesh, stated.iter().filter_map(|it| it.1.as_ref()), |_| true);
        let unpaired = Sharding {
            pairs: &|_, _| None,
            ..*self
        };
        let all: Vec<_> = members
            .iter()
            .map(|member| unpaired.counterparts(first, member))
            .collect::<Result<_, _>>()?;
        let mut inputs = Vec::new();
        for (place, (step, stated)) in stated.into_iter().enumerate() {
            let (name, is_stated) = (program.node(step).name.clone(), stated.is_some());
            let (steps, placements) = (
                Vec::from_iter(all.iter().map(|own| own[place].clone())),
                stated.unwrap_or(Placements(vec![Placement::Replicate])),
            );
            let shapes = Vec::from_iter(
                members
                    .iter()
                    .zip(&steps)
                    .map(|(member, own)| sizes(member.alone.program.value(*own.first()?))),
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

/// Whether a name is one that the compiler gives by place.
fn is_numbered(name: &str) -> bool {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_');
    stem != name && matches!(stem, "arg" | "primals" | "tangents")
}

/// The shape of what a rank has of an input. Micro-batches follow each other in the first dimension in which they are smaller.
fn held(
    member: &Member<'_>,
    steps: &[StepId],
    (name, value): (&str, &Value),
) -> Result<Option<Vec<i64>>, Stop> {
    let (whole, mut total) = (sizes(value).unwrap_or_default(), None::<Vec<i64>>);
    let mut along = None;
    for &step in steps {
        let theirs = member.alone.program.value(step);
        let mut shape = sizes(theirs).ok_or_else(|| member.stop(step, UNFIXED))?;
        let unfit = |why: &str| {
            let (rank, [ours, theirs]) = (member.rank.unwrap_or(0), [value, theirs].map(bare));
            let own = member.alone.program.node(step).name();
            Stop::Invalid(
                member.at(step),
                format!(
                    "`{name}` is {ours} in the single graph, and `{own}` is {theirs} on rank {rank}{why}"
                ),
            )
        };
        if value.as_tensor().map(|ty| ty.dtype) != theirs.as_tensor().map(|ty| ty.dtype) {
            return Err(unfit(PAIR));
        }
        let Some(total) = &mut total else {
            along = shape.iter().zip(&whole).position(|(own, all)| own < all);
            total = Some(shape);
            continue;
        };
        let misfit = || unfit(", which is not its next micro-batch");
        let dim = along.filter(|&dim| dim < shape.len()).ok_or_else(misfit)?;
        total[dim] = total[dim].saturating_add(shape[dim]);
        shape[dim] = total[dim];
        (shape == *total).then_some(()).ok_or_else(misfit)?;
    }
    Ok(total)
}

/// Gives each input without a placement the one that its shapes leave.
fn place_by_shapes(joined: &Joined, inputs: &mut [Input], mesh: &Mesh) -> Result<(), Stop> {
    let mut questions = Vec::new();
    for input in inputs.iter_mut().filter(|it| !it.is_stated) {
        let (name, shape) = (&input.name, joined.tape.shape(input.node));
        let choices = mesh.fitting(&shape, &input.shapes);
        let why = || {
            let (whole, parts) = (list(&shape), on_ranks(&input.shapes));
            format!("no placement of `{name}`, which is {whole}, gives {parts}{PAIR}")
        };
        input.placements =
            (choices.first().cloned()).ok_or_else(|| Stop::Invalid(input.at.clone(), why()))?;
        questions.extend((choices.len() > 1).then(|| ask(name, &choices)));
    }
    if questions.is_empty() {
        return Ok(());
    }
    let more =
        (questions.len() > ASKED).then(|| "and so on, where a name may have a `*`".to_string());
    let lines = Vec::from_iter(questions.iter().take(ASKED).chain(&more).cloned()).join("; ");
    let (mesh, open) = (list(&mesh.0), many(questions.len(), "placement"));
    let why = format!("on a mesh of {mesh}, the shapes leave {open} open; add {lines}");
    Err(Stop::Invalid(None, why))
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
            let steps = &input.steps[rank];
            let Some(total) = &input.shapes[rank] else {
                continue;
            };
            let (part, mut start) = (joined.part(terms[rank], &layout[rank]), 0);
            for &step in steps {
                let own = sizes(member.alone.program.value(step)).unwrap_or_default();
                let batch = (0..own.len())
                    .find(|&dim| own[dim] != total[dim])
                    .map(|dim| {
                        start += own[dim];
                        joined.share(part, dim, start - own[dim]..start, 0..total[dim])
                    });
                member.slots[step.index()] = Slot::Node(batch.unwrap_or(part));
            }
        }
    }
    Ok(())
}
