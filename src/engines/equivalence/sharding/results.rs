//! Which values have to agree: each result of the single graph, and the ranks' put together.

use super::dealing::{Input, ask, on_ranks};
use super::joined::{Joined, Member};
use super::placement::{Mesh, Placement, Placements};
use super::{At, Sharding, Stop};
use crate::base::wording::{list, many};
use crate::engines::equivalence::pairing::Version;
use crate::engines::equivalence::program::StepId;
use crate::engines::equivalence::{Place, bare};
use crate::ir::{Arg, NodeId};

pub(super) struct Versions<'v> {
    pub(super) single: (Version<'v>, &'v Member<'v>),
    pub(super) ranks: &'v [Version<'v>],
    pub(super) members: &'v [Member<'v>],
}

pub(super) struct Compared {
    pub(super) name: String,
    pub(super) placements: Placements,
    pub(super) is_stated: bool,
    /// The single graph's value, and each copy of it that the ranks make. Or else why they make none.
    pub(super) values: Result<(NodeId, Vec<NodeId>), String>,
    /// The `return` of the single graph, and that of the first rank.
    pub(super) ends: [Option<At>; 2],
}

type Given = (Arg, Place);

/// A value of the single graph, and the ranks' for it.
struct Wanted<'w> {
    name: String,
    ours: Given,
    theirs: Vec<Option<Given>>,
    /// The input that it is the gradient or the new value of.
    like: Option<&'w Input>,
    is_gradient: bool,
}

impl Sharding<'_> {
    pub(super) fn compared(
        &self,
        joined: &mut Joined,
        versions: &Versions<'_>,
        inputs: &[Input],
        mesh: &Mesh,
    ) -> Result<Vec<Compared>, Stop> {
        let mut wanted = self.outputs(versions)?;
        wanted.extend(gradients(versions, inputs)?);
        wanted.extend(
            inputs
                .iter()
                .filter(|_| self.results.is_empty())
                .filter_map(|input| written(versions, input)),
        );
        let all = wanted.into_iter().filter_map(|it| {
            self.put_together(joined, versions, it, inputs, mesh)
                .transpose()
        });
        all.collect()
    }

    fn outputs<'w>(&self, versions: &Versions<'_>) -> Result<Vec<Wanted<'w>>, Stop> {
        let (version, single) = versions.single;
        let count = version.own_outputs();
        let other = versions
            .ranks
            .iter()
            .map(|it| it.own_outputs())
            .enumerate()
            .find(|&(_, own)| own != count);
        if let Some((rank, own)) = other.filter(|_| self.results.is_empty()) {
            let why = format!(
                "the single graph has {}, and rank {rank} has {own}; choose those to compare, as in --results 0 or --results 0,2=3",
                many(count, "result")
            );
            return Err(Stop::Invalid(None, why));
        }
        let all = Vec::from_iter((0..count).map(|place| [place; 2]));
        let wanted = |&[ours, theirs]: &[usize; 2]| {
            let given =
                |member: &Member<'_>, place: usize| member.alone.outputs[0].get(place).cloned();
            let missing = |whose: &str, place: usize| {
                Stop::Invalid(
                    None,
                    format!("--results names result {place}, which {whose}"),
                )
            };
            let own = Vec::from_iter(versions.members.iter().map(|member| given(member, theirs)));
            own.iter()
                .flatten()
                .next()
                .ok_or_else(|| missing("no rank has", theirs))?;
            Ok(Wanted {
                name: format!("output_{ours}"),
                ours: given(single, ours).ok_or_else(|| missing("the single graph lacks", ours))?,
                theirs: own,
                like: None,
                is_gradient: false,
            })
        };
        if self.results.is_empty() {
            &all
        } else {
            self.results
        }
        .iter()
        .map(wanted)
        .collect()
    }

    /// `None` if there is no tensor on either side, and both have the same.
    fn put_together(
        &self,
        joined: &mut Joined,
        versions: &Versions<'_>,
        wanted: Wanted<'_>,
        inputs: &[Input],
        mesh: &Mesh,
    ) -> Result<Option<Compared>, Stop> {
        let Wanted {
            name, ours, theirs, ..
        } = &wanted;
        let first = theirs.iter().enumerate().find_map(|(rank, own)| {
            Some(At {
                rank: Some(rank),
                place: own.as_ref()?.1.clone(),
            })
        });
        joined.enter(first.clone(), &name.replace(' ', "_").into());
        let node = |member: &Member<'_>, given: &Given| member.node(given.0.as_node()?);
        let mut parts = Vec::from_iter(
            versions
                .members
                .iter()
                .zip(theirs)
                .map(|(member, own)| node(member, own.as_ref()?)),
        );
        let (mut whole, like) = (node(versions.single.1, ours), wanted.like);
        if whole.is_none()
            && theirs
                .iter()
                .flatten()
                .all(|own| own.0 == ours.0 && own.0.as_node().is_none())
        {
            return Ok(None);
        }
        if let Some(input) = like.filter(|_| wanted.is_gradient) {
            let ty = joined.tape.ty(input.node).clone();
            whole = whole.or_else(|| {
                Some(
                    joined
                        .tape
                        .full(&ty, &joined.tape.shape(input.node), 0.into()),
                )
            });
            for (part, shape) in parts.iter_mut().zip(&input.shapes) {
                *part = part.or_else(|| Some(joined.tape.full(&ty, shape.as_ref()?, 0.into())));
            }
        }
        let shapes = Vec::from_iter(parts.iter().map(|&part| joined.tape.sizes(part?)));
        let (shape, stated) = (
            whole.and_then(|it| joined.tape.sizes(it)),
            (self.placements)(name),
        );
        let placements = match (&stated, &shape) {
            (Some(stated), _) => stated.clone(),
            (_, Some(shape)) => inferred(joined, &wanted, (shape, &shapes), inputs, mesh)?,
            _ => Placements(vec![Placement::Replicate]),
        };
        let Some(sizes) = mesh.sizes_for(&placements) else {
            return Err(Stop::Invalid(
                None,
                format!(
                    "`{name}` cannot be {placements}: the mesh is {}, which --mesh changes",
                    list(&mesh.0)
                ),
            ));
        };
        let copies = joined.assembled(&parts, &placements.0, &sizes);
        let is_alike = |(whole, copies): &(NodeId, Vec<NodeId>)| {
            let ty = |id: NodeId| {
                (
                    joined.tape.value(id).as_tensor().map(|ty| ty.dtype),
                    joined.tape.sizes(id),
                )
            };
            copies.iter().all(|&copy| ty(copy) == ty(*whole))
        };
        let values = whole.zip(copies).filter(is_alike).ok_or_else(|| {
            let shown = |id: Option<NodeId>| id.map_or("no tensor".into(), |id| bare(joined.tape.value(id)));
            let dtype = parts.iter().flatten().find_map(|&id| joined.tape.value(id).as_tensor()).map_or(String::new(), |ty| ty.dtype.to_string());
            let lacking = parts.iter().position(Option::is_none).map_or(String::new(), |rank| format!(", with no tensor on rank {rank}"));
            format!("`{name}` is {} in the single graph and {dtype}{}{lacking}, which is not {placements}", shown(whole), on_ranks(&shapes))
        });
        let ends = [
            Some(At {
                rank: None,
                place: ours.1.clone(),
            }),
            first,
        ];
        Ok(Some(Compared {
            name: name.clone(),
            placements,
            is_stated: stated.is_some(),
            values,
            ends,
        }))
    }
}

/// A result lies as its input does, or else as all inputs of its shapes do, or else as its shapes say.
fn inferred(
    joined: &Joined,
    wanted: &Wanted<'_>,
    (shape, shapes): (&[i64], &[Option<Vec<i64>>]),
    inputs: &[Input],
    mesh: &Mesh,
) -> Result<Placements, Stop> {
    let is_dealt = |input: &&Input| {
        !input
            .placements
            .0
            .iter()
            .any(|it| matches!(it, Placement::Partial { .. }))
    };
    if let Some(input) = wanted.like.filter(|it| is_dealt(it) || !wanted.is_gradient) {
        return Ok(input.placements.clone());
    }
    let mut alike = inputs
        .iter()
        .filter(is_dealt)
        .filter(|it| it.shapes == shapes && joined.tape.shape(it.node) == shape);
    if let Some(first) = alike
        .next()
        .filter(|first| alike.all(|it| it.placements == first.placements))
    {
        return Ok(first.placements.clone());
    }
    match &mesh.fitting(shape, shapes)[..] {
        [] => Ok(Placements(vec![Placement::Replicate])),
        [only] => Ok(only.clone()),
        choices => Err(Stop::Invalid(
            None,
            format!(
                "the shapes leave the placement of a result open; add {}",
                ask(&wanted.name, choices)
            ),
        )),
    }
}

/// What a backward gives. If that is one value for each input, they have the inputs' names, and are only those of tensors.
fn of_backward<'v>(version: Version<'v>, member: &Member<'_>) -> Vec<(Option<&'v str>, Given)> {
    let (all, taken) = (
        member.alone.outputs.get(1).cloned().unwrap_or_default(),
        version.inputs(0),
    );
    if all.len() != taken.len() {
        return all.into_iter().map(|given| (None, given)).collect();
    }
    let of_tensors = taken
        .into_iter()
        .zip(all)
        .filter(|it| version.value(it.0).as_tensor().is_some());
    of_tensors
        .map(|(at, given)| (Some(version.name(at)), given))
        .collect()
}

fn gradients<'w>(versions: &Versions<'_>, inputs: &'w [Input]) -> Result<Vec<Wanted<'w>>, Stop> {
    let all = of_backward(versions.single.0, versions.single.1);
    let theirs = Vec::from_iter(
        versions
            .ranks
            .iter()
            .zip(versions.members)
            .map(|(&version, member)| of_backward(version, member)),
    );
    if let Some((rank, own)) = theirs
        .iter()
        .enumerate()
        .find(|(_, own)| own.len() != all.len())
    {
        let why = format!(
            "the single graph's backward gives {}, and that of rank {rank} gives {}",
            many(all.len(), "gradient"),
            own.len()
        );
        return Err(Stop::Invalid(None, why));
    }
    let wanted = |(place, (name, ours)): (usize, (Option<&str>, Given))| Wanted {
        name: name.map_or(format!("grad_output_{place}"), |name| {
            format!("grad_{name}")
        }),
        ours,
        theirs: theirs
            .iter()
            .map(|own| Some(own[place].1.clone()))
            .collect(),
        like: inputs.iter().find(|input| Some(&*input.name) == name),
        is_gradient: true,
    };
    Ok(all.into_iter().enumerate().map(wanted).collect())
}

/// What is left in an input, if any graph writes to it.
fn written<'w>(versions: &Versions<'_>, input: &'w Input) -> Option<Wanted<'w>> {
    let write = |member: &Member<'_>, step: StepId| {
        member
            .alone
            .written
            .iter()
            .find(|it| it.0 == step)
            .map(|it| it.1.clone())
    };
    let left = |member: &Member<'_>, step: StepId| {
        write(member, step).or_else(|| Some((step.into(), member.at(step)?.place)))
    };
    let (single, each) = (versions.single.1, versions.members.iter().zip(&input.steps));
    write(single, input.step).or_else(|| {
        each.clone()
            .find_map(|(member, &step)| write(member, step?))
    })?;
    Some(Wanted {
        name: format!("mutated {}", input.name),
        ours: left(single, input.step)?,
        theirs: each.map(|(member, &step)| left(member, step?)).collect(),
        like: Some(input),
        is_gradient: false,
    })
}
