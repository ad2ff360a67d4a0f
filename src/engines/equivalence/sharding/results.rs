//! Which values have to agree: each result of the single graph, and the ranks' put together.

use rustc_hash::FxHashMap;

use super::dealing::{Input, ask, on_ranks};
use super::joined::{Joined, Member};
use super::placement::{Mesh, Placement, Placements};
use super::{At, Sharding, Stop};
use crate::base::wording::{either, list, many};

use crate::engines::equivalence::program::{Kind, StepId};
use crate::engines::equivalence::{Place, bare};
use crate::ir::{Arg, NodeId};

pub(super) struct Versions<'v> {
    pub(super) single: &'v Member<'v>,
    pub(super) members: &'v [Member<'v>],
}

pub(super) struct Compared {
    pub(super) name: String,
    pub(super) placements: Placements,
    pub(super) is_stated: bool,
    /// Whether the ranks return it as a DTensor, which may know that it is partial.
    pub(super) is_dtensor: bool,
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
    is_dtensor: bool,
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
        for input in inputs.iter().filter(|_| self.results.is_empty()) {
            wanted.extend(written(versions, input)?);
        }
        let all = wanted.into_iter().filter_map(|it| {
            self.put_together(joined, versions, it, inputs, mesh)
                .transpose()
        });
        all.collect()
    }

    fn outputs<'w>(&self, versions: &Versions<'_>) -> Result<Vec<Wanted<'w>>, Stop> {
        let (single, count) = (versions.single, versions.single.version.own_outputs());
        // By rank: the places of its results.
        let places = Vec::from_iter(versions.members.iter().map(|member| {
            Vec::from_iter(
                (0..member.version.own_outputs()).filter(|&place| !is_mesh(member, 0, place)),
            )
        }));
        let other = places
            .iter()
            .map(Vec::len)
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
            let place = |rank: usize| {
                if self.results.is_empty() {
                    places[rank][theirs]
                } else {
                    theirs
                }
            };
            let members = versions.members.iter().enumerate();
            let own = Vec::from_iter(members.map(|(rank, member)| given(member, place(rank))));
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
                is_dtensor: is_mesh(&versions.members[0], 0, place(0).saturating_add(1)),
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
        let (mut whole, like) = (node(versions.single, ours), wanted.like);
        if whole.is_none()
            && theirs
                .iter()
                .flatten()
                .all(|own| own.0 == ours.0 && own.0.as_node().is_none())
        {
            return Ok(None);
        }
        if let Some(input) = like {
            fill_gaps(joined, input, wanted.is_gradient, &mut whole, &mut parts);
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
        let start = joined.tape.len();
        let copies = joined.assembled(&parts, &placements.0, &sizes);
        joined.assembling.push(start..joined.tape.len());
        let is_alike = |(whole, copies): &(NodeId, Vec<NodeId>)| {
            let ty = |id: NodeId| {
                (
                    joined.tape.value(id).as_tensor().map(|ty| ty.dtype),
                    joined.tape.sizes(id),
                )
            };
            copies.iter().all(|&copy| ty(copy) == ty(*whole))
        };
        let values = whole.zip(copies).filter(is_alike);
        let values = values.ok_or_else(|| misfit(joined, name, whole, &parts, &placements));
        // A replica that is not whole is the ranks' fault. Any other placement that their shapes rule out is the user's.
        if let (Err(why), Some(shape), false) = (&values, &shape, placements.is_replicated())
            && stated.is_some()
            && let fitting @ [_, ..] = &mesh.fitting(shape, &shapes)[..]
            && whole.iter().all(|&whole| {
                parts.iter().flatten().all(|&it| {
                    joined
                        .tape
                        .value(it)
                        .as_tensor()
                        .is_some_and(|ty| ty.dtype == joined.tape.ty(whole).dtype)
                })
            })
        {
            return Err(Stop::Invalid(
                first,
                format!("{why}; the shapes fit {}", either(fitting)),
            ));
        }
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
            is_dtensor: wanted.is_dtensor,
            values,
            ends,
        }))
    }
}

/// Stands in for what a side does not give of a result that lies like `input`.
fn fill_gaps(
    joined: &mut Joined,
    input: &Input,
    is_gradient: bool,
    whole: &mut Option<NodeId>,
    parts: &mut [Option<NodeId>],
) {
    if is_gradient {
        let (ty, shape) = (
            joined.tape.ty(input.node).clone(),
            joined.tape.shape(input.node),
        );
        whole.get_or_insert_with(|| joined.tape.full(&ty, &shape, 0.into()));
        for (part, shape) in parts.iter_mut().zip(&input.shapes) {
            *part = part.or_else(|| Some(joined.tape.full(&ty, shape.as_ref()?, 0.into())));
        }
    }
    // A stage that lacks a replicated input has nothing to say of it.
    if input.placements.is_replicated() {
        let holder = input.steps.iter().position(|own| !own.is_empty());
        let held = holder.and_then(|rank| parts[rank]);
        for (part, _) in parts
            .iter_mut()
            .zip(&input.steps)
            .filter(|it| it.1.is_empty())
        {
            *part = held;
        }
    }
}

/// Why the ranks' parts do not make up the whole.
fn misfit(
    joined: &Joined,
    name: &str,
    whole: Option<NodeId>,
    parts: &[Option<NodeId>],
    placements: &Placements,
) -> String {
    let single = whole.map_or("no tensor".into(), |id| bare(joined.tape.value(id)));
    let first = parts
        .iter()
        .flatten()
        .find_map(|&id| joined.tape.value(id).as_tensor());
    let dtype = first.map_or(String::new(), |ty| ty.dtype.to_string());
    let shapes = on_ranks(&Vec::from_iter(
        parts.iter().map(|&part| joined.tape.sizes(part?)),
    ));
    let lacking = parts.iter().position(Option::is_none);
    let lacking = lacking.map_or(String::new(), |rank| {
        format!(", with no tensor on rank {rank}")
    });
    format!(
        "`{name}` is {single} in the single graph and {dtype}{shapes}{lacking}, which is not {placements}"
    )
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

/// Whether a result is an input without a type. AOTAutograd returns the mesh of a DTensor so, after its local tensor.
fn is_mesh(member: &Member<'_>, stage: usize, place: usize) -> bool {
    let (program, given) = (&member.alone.program, &member.alone.outputs[stage]);
    let step = given.get(place).and_then(|it| it.0.as_node());
    step.is_some_and(|it| *program.kind(it) == Kind::Input && !program.value(it).is_known())
}

/// The places of a backward's gradients. If it gives one value for each input, they have the names of those that are tensors.
fn of_backward<'v>(member: &Member<'v>) -> Vec<(Option<&'v str>, usize)> {
    let version = member.version;
    let (count, taken) = (
        member.alone.outputs.get(1).map_or(0, Vec::len),
        version.inputs(0),
    );
    if count != taken.len() {
        let places = (0..count).filter(|&place| !is_mesh(member, 1, place));
        return places.map(|place| (None, place)).collect();
    }
    let of_tensors = taken
        .into_iter()
        .zip(0..)
        .filter(|it| version.value(it.0).as_tensor().is_some());
    of_tensors
        .map(|(at, place)| (Some(version.name(at)), place))
        .collect()
}

/// A rank's one input for one of the single graph.
fn only(member: &Member<'_>, steps: &[StepId]) -> Result<Option<StepId>, Stop> {
    match *steps {
        [first, _, ..] => Err(member.stop(first, "is a micro-batch, whose gradient or new value cannot be compared; choose --results, or use a joint graph")),
        _ => Ok(steps.first().copied()),
    }
}

/// They pair as their inputs do, or else by their places.
fn gradients<'w>(versions: &Versions<'_>, inputs: &'w [Input]) -> Result<Vec<Wanted<'w>>, Stop> {
    let (single, all) = (versions.single, of_backward(versions.single));
    let by_name = FxHashMap::from_iter(inputs.iter().map(|input| (&*input.name, input)));
    let mut wanted =
        Vec::from_iter(
            all.iter()
                .enumerate()
                .map(|(number, &(name, place))| Wanted {
                    name: name.map_or(format!("grad_output_{number}"), |name| {
                        format!("grad_{name}")
                    }),
                    ours: single.alone.outputs[1][place].clone(),
                    theirs: Vec::new(),
                    like: name.and_then(|name| by_name.get(name).copied()),
                    is_gradient: true,
                    is_dtensor: false,
                }),
        );
    for (rank, member) in versions.members.iter().enumerate() {
        let own = of_backward(member);
        let places =
            FxHashMap::from_iter(own.iter().filter_map(|&(name, place)| Some((name?, place))));
        let are_named = places.len() == own.len() && wanted.iter().all(|it| it.like.is_some());
        if !are_named && own.len() != all.len() {
            let (ours, theirs) = (many(all.len(), "gradient"), own.len());
            let why = format!(
                "the single graph's backward gives {ours}, and that of rank {rank} gives {theirs}"
            );
            return Err(Stop::Invalid(None, why));
        }
        let place_of = |step: StepId| places.get(member.alone.program.node(step).name()).copied();
        let given = |place: usize| &member.alone.outputs[1][place];
        for (number, wanted) in wanted.iter_mut().enumerate() {
            let is_none = |&step: &StepId| place_of(step).is_none_or(|it| given(it).0 == Arg::NONE);
            let place = match wanted.like.filter(|_| are_named).map(|it| &it.steps[rank]) {
                Some(steps) if steps.iter().all(is_none) => {
                    steps.first().copied().and_then(place_of)
                }
                Some(steps) => only(member, steps)?.and_then(place_of),
                None => Some(own[number].1),
            };
            wanted.is_dtensor |= place.is_some_and(|place| is_mesh(member, 1, place + 1));
            wanted.theirs.push(place.map(|place| given(place).clone()));
        }
    }
    Ok(wanted)
}

/// What is left in an input, if any graph writes to it.
fn written<'w>(versions: &Versions<'_>, input: &'w Input) -> Result<Option<Wanted<'w>>, Stop> {
    let write = |member: &Member<'_>, step: StepId| {
        let mut all = member.alone.written.iter();
        all.find(|it| it.0 == step).map(|it| it.1.clone())
    };
    let left = |member: &Member<'_>, step: StepId| {
        write(member, step).or_else(|| Some((step.into(), member.at(step)?.place)))
    };
    let (single, each) = (versions.single, versions.members.iter().zip(&input.steps));
    let writes = |(member, steps): (&Member<'_>, &Vec<StepId>)| {
        steps.iter().any(|&it| write(member, it).is_some())
    };
    let is_written = write(single, input.step).is_some() || each.clone().any(writes);
    let Some(ours) = left(single, input.step).filter(|_| is_written) else {
        return Ok(None);
    };
    let theirs =
        each.map(|(member, steps)| Ok(only(member, steps)?.and_then(|it| left(member, it))));
    Ok(Some(Wanted {
        name: format!("mutated {}", input.name),
        ours,
        theirs: theirs.collect::<Result<_, Stop>>()?,
        like: Some(input),
        is_gradient: false,
        is_dtensor: false,
    }))
}
