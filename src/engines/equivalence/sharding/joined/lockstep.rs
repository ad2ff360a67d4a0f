//! Takes each rank as far as it can go, and completes a collective when all its members have reached it.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Joined;
use super::exchange::Posted;

use crate::engines::distributed::collective::Collective;
use crate::engines::distributed::groups::{Groups, WORLD};
use crate::engines::equivalence::pairing::Version;
use crate::engines::equivalence::program::{Alone, Kind, StepId};
use crate::engines::equivalence::sharding::tape::{resized, sizes};
use crate::engines::equivalence::sharding::{At, Constants, Stop};
use crate::infer::Site;
use crate::ir::meta::Value;
use crate::ir::{Arg, ArgKind, Name, NodeId, Target};

/// What a step of a rank stands for.
#[derive(Clone, Debug, Default)]
pub(crate) enum Slot {
    #[default]
    Awaited,
    Node(NodeId),
    /// The results of a collective that has several.
    Items(Vec<Option<NodeId>>),
    Nothing,
}

/// One graph on its way through.
pub(crate) struct Member<'m> {
    pub(crate) alone: &'m Alone<'m>,
    pub(crate) version: Version<'m>,
    /// `None` for the single graph, which is the only member of each of its groups.
    pub(crate) rank: Option<usize>,
    /// By step. Those of the inputs are filled in before the start.
    pub(crate) slots: Vec<Slot>,
    steps: VecDeque<StepId>,
}

/// A group's name, and its first member.
type GroupKey = (Arc<str>, usize);

/// A receive that waits: its member, its step, and its place among that step's results.
type Receiver = (usize, StepId, usize);

/// What has been sent and not received, and the reverse.
type Waiting = (VecDeque<NodeId>, VecDeque<Receiver>);

#[derive(Default)]
struct Traffic {
    /// The members that name each group.
    users: FxHashMap<Arc<str>, Vec<usize>>,
    /// By group and member: the collectives that have not been completed, and how many members have one.
    posted: FxHashMap<GroupKey, (Vec<VecDeque<Posted>>, usize)>,
    /// By group, sender, receiver and tag.
    letters: FxHashMap<(GroupKey, [i64; 3]), Waiting>,
}

impl<'m> Member<'m> {
    pub(crate) fn new(
        alone: &'m Alone<'m>,
        version: Version<'m>,
        rank: Option<usize>,
    ) -> Member<'m> {
        Member {
            alone,
            version,
            rank,
            slots: vec![Slot::Awaited; alone.program.len()],
            steps: alone.program.ids().collect(),
        }
    }

    pub(crate) fn at(&self, step: StepId) -> Option<At> {
        let place = self.alone.program.place(step)?.clone();
        Some(At {
            rank: self.rank,
            place,
        })
    }

    /// The name of the user's node, of which a step may be only a part.
    fn name(&self, step: StepId) -> &Name {
        let written = self.alone.program.place(step).map(|place| {
            let typed = place.graph(self.version.stage(place.stage));
            &typed.graph[place.node]
        });
        &written
            .filter(|it| it.target != Target::Output)
            .unwrap_or(self.alone.program.node(step))
            .name
    }

    pub(crate) fn stop(&self, step: StepId, why: impl std::fmt::Display) -> Stop {
        Stop::Unknown(
            self.at(step),
            format!("`{}` {why}", self.alone.program.node(step).name()),
        )
    }

    pub(crate) fn node(&self, step: StepId) -> Option<NodeId> {
        match self.slots[step.index()] {
            Slot::Node(id) => Some(id),
            _ => None,
        }
    }

    /// `None` while it is awaited.
    pub(super) fn arg(&self, arg: &Arg) -> Option<Arg> {
        let mut arg = arg.clone();
        let Some(step) = arg.as_node() else {
            for part in arg.parts_mut() {
                *part = self.arg(part)?;
            }
            return Some(arg);
        };
        match &self.slots[step.index()] {
            Slot::Awaited => None,
            &Slot::Node(id) => Some(id.into()),
            Slot::Items(items) => Some(
                items
                    .iter()
                    .copied()
                    .collect::<Option<Vec<NodeId>>>()?
                    .into(),
            ),
            Slot::Nothing => Some(Arg::NONE),
        }
    }
}

impl Joined {
    /// Adds every step of the members.
    pub(crate) fn add_ranks(
        &mut self,
        members: &mut [Member<'_>],
        groups: &Groups,
        constants: Constants<'_>,
    ) -> Result<(), Stop> {
        let mut traffic = Traffic {
            users: users(members),
            ..Traffic::default()
        };
        self.ranks = members.len();
        let mut has_moved = true;
        while std::mem::take(&mut has_moved) {
            for own in 0..members.len() {
                while let Some(&step) = members[own].steps.front()
                    && let Some(node) = with_slots(&members[own], step)
                {
                    members[own].steps.pop_front();
                    has_moved = true;
                    self.enter(members[own].at(step), members[own].name(step));
                    match Collective::of(members[own].alone.program.site(step)) {
                        Some(collective) => {
                            self.post(members, (own, step), collective, groups, &mut traffic)?
                        }
                        None => {
                            members[own].slots[step.index()] =
                                self.step(&members[own], step, node, constants)?
                        }
                    }
                }
            }
        }
        let waiting = members.iter().find_map(|member| {
            let program = &member.alone.program;
            let is_open = |&step: &StepId| {
                Collective::of(program.site(step)).is_some() && member.arg(&step.into()).is_none()
            };
            Some((member, program.ids().find(is_open)?))
        });
        match waiting {
            None => Ok(()),
            Some((member, step)) => {
                let name = member.alone.program.node(step).name();
                Err(Stop::Hangs(
                    member.at(step),
                    format!(
                        "rank {} would wait for ever at `{name}`",
                        member.rank.unwrap_or(0)
                    ),
                ))
            }
        }
    }

    fn step(
        &mut self,
        member: &Member<'_>,
        step: StepId,
        node: crate::ir::Node,
        constants: Constants<'_>,
    ) -> Result<Slot, Stop> {
        let (program, first) = (&member.alone.program, node.args.first());
        let (site, value) = (
            program.site(step),
            self.on_shared_device(type_of(program.site(step)).clone()),
        );
        let fixed = value.as_tensor().zip(sizes(&value));
        let item = |index: usize| first.and_then(|it| it.items()?.get(index)?.as_node());
        let hands_on = site
            .operator
            .is_some_and(|it| it.waits_for_collective() || it.hands_on_collective());
        Ok(Slot::Node(match (program.kind(step), fixed) {
            (Kind::Input | Kind::Constant { .. }, _) if let Some(dealt) = member.node(step) => {
                dealt
            }
            (Kind::Call, _) if value == Value::None && node.target == Target::GetItem => {
                return Ok(Slot::Nothing);
            }
            (Kind::Constant { .. }, Some((ty, shape)))
                if let Some(number) = constants(node.name()) =>
            {
                let number = if ty.dtype.is_integral() {
                    (number as i64).into()
                } else {
                    number.into()
                };
                self.tape.full(ty, &shape, number)
            }
            (Kind::Input | Kind::Constant { .. }, _) => {
                let id = self.tape.input(node.name(), value.clone());
                self.unprinted.insert(id, node.name.clone());
                id
            }
            (
                &Kind::Draw {
                    ordinal, is_normal, ..
                },
                Some((ty, _)),
            ) => {
                let id = self.tape.draw(ty, is_normal);
                self.draws.insert(id, ordinal);
                id
            }
            (Kind::Garbage(_), Some((ty, shape))) if self.zeroes_garbage => {
                self.tape.full(ty, &shape, 0.into())
            }
            (Kind::Garbage(_), Some((ty, shape))) => {
                let any = self
                    .tape
                    .input("uninitialised", resized(ty, &vec![1; shape.len()]).into());
                self.tape.expand(any, &shape)
            }
            _ if hands_on && let Some(operand) = first.and_then(Arg::as_node) => operand,
            (&Kind::Written(place), _) => {
                let is_exchanged = site.operands().any(|call| Collective::of(call).is_some());
                let result = item(place)
                    .or(first.and_then(Arg::as_node))
                    .filter(|_| is_exchanged);
                result.ok_or_else(|| member.stop(step, "writes to an operand in a way that fxi has no definition of; give it a `body` under `[operators]`"))?
            }
            (Kind::Call, _)
                if node.target == Target::GetItem
                    && let Some(item) =
                        node.args[1].as_int().and_then(|index| item(index as usize)) =>
            {
                item
            }
            (Kind::Call, _) => self.add(node, site.operator, value.clone()),
            (Kind::Ordered(_), _)
                if value == Value::None && site.operator.is_some_and(is_only_output) =>
            {
                return Ok(Slot::Nothing);
            }
            (Kind::Ordered(_), _) => {
                let why = format!(
                    "calls `{}`, of which fxi has no definition; give it a `body` under `[operators]`",
                    site.callee()
                );
                return Err(member.stop(step, why));
            }
            (Kind::Random(_), _) => {
                return Err(member.stop(
                    step,
                    "draws random numbers in a way that cannot be shared out",
                ));
            }
            (Kind::Body, _) => {
                return Err(member.stop(step, "is a subgraph that may run any number of times"));
            }
            _ => {
                return Err(member.stop(
                    step,
                    "has a size that is not a number; give its symbols values with --bind",
                ));
            }
        }))
    }

    fn post(
        &mut self,
        members: &mut [Member<'_>],
        (own, step): (usize, StepId),
        collective: Collective,
        groups: &Groups,
        traffic: &mut Traffic,
    ) -> Result<(), Stop> {
        let (member, site) = (&members[own], members[own].alone.program.site(step));
        let (name, group) =
            traffic.members(member, (own, members.len()), site, &collective, groups)?;
        let (key, place) = (
            (name, group[0]),
            group.iter().position(|&it| it == own).unwrap_or(0),
        );
        let posted = Posted::new(member, own, step, collective);
        if !posted.collective.transfers.is_empty() {
            return self.transfer(members, &posted, (key, place), traffic);
        }
        let (queues, ready) = traffic
            .posted
            .entry(key)
            .or_insert_with(|| (group.iter().map(|_| VecDeque::new()).collect(), 0));
        *ready += usize::from(queues[place].is_empty());
        queues[place].push_back(posted);
        if *ready == group.len() {
            let all = Vec::from_iter(queues.iter_mut().filter_map(VecDeque::pop_front));
            *ready = queues.iter().filter(|queue| !queue.is_empty()).count();
            self.exchange(members, &all)?;
        }
        Ok(())
    }

    fn transfer(
        &mut self,
        members: &mut [Member<'_>],
        posted: &Posted,
        (key, place): (GroupKey, usize),
        traffic: &mut Traffic,
    ) -> Result<(), Stop> {
        let (own, step) = (posted.member, posted.step);
        let mut results = vec![None; posted.inputs.len()];
        let mut touched = Vec::new();
        for (index, (transfer, &tensor)) in posted
            .collective
            .transfers
            .iter()
            .zip(&posted.inputs)
            .enumerate()
        {
            let Some((peer, tag)) = transfer
                .peer
                .zip(transfer.tag)
                .filter(|_| self.tape.sizes(tensor).is_some())
            else {
                return Err(
                    members[own].stop(step, "has a peer, a tag or a size that is not a number")
                );
            };
            let route = if transfer.sends {
                [place as i64, peer, tag]
            } else {
                [peer, place as i64, tag]
            };
            let (letters, receivers) = traffic
                .letters
                .entry(touched.push_mut((key.clone(), route)).clone())
                .or_default();
            if transfer.sends {
                letters.push_back(tensor);
                let ty = self.tape.ty(tensor).clone();
                results[index] = Some(self.tape.full(&ty, &[0], 0.into()));
            } else {
                receivers.push_back((own, step, index));
            }
        }
        members[own].slots[step.index()] = Slot::Items(results);
        members[own].unwrap_single(step);
        for route in touched {
            let (letters, receivers) = traffic.letters.entry(route).or_default();
            while !letters.is_empty() && !receivers.is_empty() {
                let Some((letter, (to, step, index))) =
                    letters.pop_front().zip(receivers.pop_front())
                else {
                    break;
                };
                self.deliver(&mut members[to], step, index, letter)?;
            }
        }
        Ok(())
    }

    /// A receive fills the tensor that it is handed, which the graph may read in place of the result.
    fn deliver(
        &mut self,
        member: &mut Member<'_>,
        step: StepId,
        index: usize,
        letter: NodeId,
    ) -> Result<(), Stop> {
        let program = &member.alone.program;
        let buffer = program.node(step).operands()[index];
        let fits = |ty: &crate::ir::meta::TensorType| {
            (ty.dtype, ty.numel()) == (self.tape.ty(letter).dtype, self.tape.ty(letter).numel())
        };
        let Some(shape) = sizes(program.value(buffer))
            .filter(|_| program.value(buffer).as_tensor().is_some_and(fits))
        else {
            return Err(Stop::Hangs(
                member.at(step),
                format!(
                    "`{}` receives another type than is sent",
                    program.node(step).name()
                ),
            ));
        };
        let received = self.tape.reshape(letter, &shape);
        member.slots[buffer.index()] = Slot::Node(received);
        if let Slot::Items(items) = &mut member.slots[step.index()] {
            items[index] = Some(received);
        }
        member.unwrap_single(step);
        Ok(())
    }
}

impl Member<'_> {
    /// A call that gives one tensor stands for that, and not for a list of one.
    pub(super) fn unwrap_single(&mut self, step: StepId) {
        if let (Slot::Items(items), Value::Tensor(_)) =
            (&self.slots[step.index()], self.alone.program.value(step))
            && let [Some(only)] = items[..]
        {
            self.slots[step.index()] = Slot::Node(only);
        }
    }
}

/// Older dumps give the type of a constant only on its copy.
fn type_of(site: Site<'_>) -> &Value {
    let is_copy = |user: &Site<'_>| {
        user.operator
            .is_some_and(|it| it.packet() == "aten.lift_fresh_copy")
    };
    match site.value() {
        Value::Unknown => site.users().find(is_copy).unwrap_or(site).value(),
        known => known,
    }
}

/// Whether a call that acts outside the graph, such as a print or an assertion, leaves all tensors alone.
fn is_only_output(operator: &crate::ops::Operator) -> bool {
    !operator.is_declared()
        && !operator.communicates()
        && operator.written(|_| false).next().is_none()
}

/// The step's node on nodes of the tape, unless it has to wait for one.
fn with_slots(member: &Member<'_>, step: StepId) -> Option<crate::ir::Node> {
    let mut node = member.alone.program.node(step).clone();
    for arg in (node.args.iter_mut()).chain(node.keywords.values_mut().map(|it| &mut it.value)) {
        *arg = member.arg(arg)?;
    }
    Some(node)
}

/// The members that name each group.
pub(crate) fn users(members: &[Member<'_>]) -> FxHashMap<Arc<str>, Vec<usize>> {
    let mut all = FxHashMap::<_, Vec<usize>>::default();
    for (place, member) in members.iter().enumerate() {
        let program = &member.alone.program;
        for group in program
            .ids()
            .filter_map(|step| group_of(program.site(step)))
        {
            let users = all.entry(group).or_default();
            users.extend((users.last() != Some(&place)).then_some(place));
        }
    }
    all
}

/// PyTorch 2.0 to 2.2 list a group's ranks, and later versions name it.
fn group_of(site: Site<'_>) -> Option<Arc<str>> {
    let named = site
        .text(site.operator?.communication()?.group)
        .map(Into::into);
    let listed = || {
        let ranks = site
            .arg("ranks")
            .filter(|it| matches!(it.kind, ArgKind::List(_)))?
            .items()?;
        Some(format!("{:?}", Vec::from_iter(ranks.iter().filter_map(Arg::as_int))).into())
    };
    named.or_else(listed)
}

impl Traffic {
    /// Those that the user lists, or else those that name the group.
    fn members(
        &self,
        member: &Member<'_>,
        (own, count): (usize, usize),
        site: Site<'_>,
        collective: &Collective,
        groups: &Groups,
    ) -> Result<(Arc<str>, Vec<usize>), Stop> {
        let unknown = |why: String| Stop::Invalid(member.at(site.id), why);
        let node = site.node().name();
        let name = group_of(site).ok_or_else(|| {
            unknown(format!(
                "the group of `{node}` has no name; use the graphs that AOTAutograd prints"
            ))
        })?;
        let group = match groups.members(&name) {
            _ if member.rank.is_none() => vec![0],
            Some(parts) => parts
                .iter()
                .find(|part| part.contains(&own))
                .cloned()
                .ok_or_else(|| {
                    unknown(format!("rank {own} uses group '{name}', but is not in it"))
                })?,
            None if &*name == WORLD => (0..count).collect(),
            None => self.users[&name].clone(),
        };
        match collective.group_size {
            Some(size) if member.rank.is_none() && size != 1 => Err(unknown(format!(
                "the single graph's `{node}` is a collective of {size} ranks"
            ))),
            Some(size) if size != group.len() as i64 => Err(unknown(format!(
                "`{node}` takes group '{name}' to have {size} ranks, and it has {}; say which they are with --group {name}=RANKS",
                group.len()
            ))),
            _ => Ok((name, group)),
        }
    }
}
