//! Whether the members of one group make the same collectives, position by position.

use std::collections::BTreeMap;

use super::groups::Group;
use super::schedule::Event;
use super::{Mismatch, Place, Schedule};
use crate::base::diag::{Code, Diagnostic};
use crate::base::wording::count;
use crate::engines::distributed::collective::Collective;
use crate::ir::OrderedMap;
use crate::ir::sym::Dim;

/// What members must agree on, in the order in which a difference is worth telling.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Aspect {
    Kind,
    Reduction,
    Source,
    Inputs,
    /// Of the input with this number.
    Dtype(usize),
    Rank(usize),
    Size(usize, usize),
}

impl Aspect {
    fn noun(self) -> &'static str {
        match self {
            Aspect::Kind => "kind",
            Aspect::Reduction => "reduction",
            Aspect::Source => "source rank",
            Aspect::Inputs => "number of inputs",
            Aspect::Dtype(_) => "dtype",
            Aspect::Rank(_) | Aspect::Size(..) => "input shape",
        }
    }
}

/// What is known of a collective, aspect by aspect.
pub(super) fn aspects(collective: &Collective) -> Vec<(Aspect, String)> {
    let mut known = vec![
        (Aspect::Kind, collective.name().into()),
        (Aspect::Inputs, collective.inputs.len().to_string()),
    ];
    known.extend(
        collective
            .reduction
            .iter()
            .map(|reduction| (Aspect::Reduction, reduction.to_string())),
    );
    known.extend(
        collective
            .source
            .map(|source| (Aspect::Source, source.to_string())),
    );
    for (index, input) in collective
        .inputs
        .iter()
        .enumerate()
        .filter_map(|(index, input)| Some((index, input.as_ref()?)))
    {
        known.extend([
            (Aspect::Dtype(index), input.dtype.to_string()),
            (Aspect::Rank(index), input.shape.len().to_string()),
        ]);
    }
    let sizes = shared_sizes(collective);
    known.extend(sizes.filter_map(|(aspect, size)| Some((aspect, size.as_int()?.to_string()))));
    known
}

/// The sizes of the inputs that all members must have alike. Splits leave the first one free.
fn shared_sizes(collective: &Collective) -> impl Iterator<Item = (Aspect, Dim)> {
    let is_split = collective
        .splits
        .as_ref()
        .is_some_and(|[sent, _]| !sent.is_empty());
    let inputs = collective.inputs.iter().enumerate();
    inputs
        .filter(|_| collective.is_even)
        .flat_map(move |(index, input)| {
            let sizes = input.iter().flat_map(|input| input.shape.iter());
            sizes
                .enumerate()
                .skip(usize::from(is_split))
                .map(move |(axis, &size)| (Aspect::Size(index, axis), size))
        })
}

/// The first of those that hold the rarest opinion, the first of the majority, and the majority's size.
/// A tie goes to the opinion that was heard first.
fn dissent<T: std::hash::Hash + Eq>(
    opinions: impl IntoIterator<Item = (usize, T)>,
) -> Option<(usize, usize, usize)> {
    let mut camps: OrderedMap<T, (usize, usize)> = OrderedMap::default();
    opinions
        .into_iter()
        .for_each(|(holder, opinion)| camps.entry(opinion).or_insert((holder, 0)).1 += 1);
    let &(leader, size) = camps.values().rev().max_by_key(|camp| camp.1)?;
    Some((
        camps
            .values()
            .filter(|camp| camp.0 != leader)
            .min_by_key(|camp| camp.1)?
            .0,
        leader,
        size,
    ))
}

/// "rank 0", or "rank 0 and 6 others"
fn camp(rank: usize, size: usize) -> String {
    if size == 1 {
        format!("rank {rank}")
    } else {
        format!("rank {rank} and {}", count(size - 1, "other"))
    }
}

pub(super) fn first_difference(group: &Group<'_>, schedules: &[&Schedule]) -> Option<Mismatch> {
    let longest = group
        .members
        .iter()
        .map(|member| member.collectives.len())
        .max()?;
    for position in 0..longest {
        let events: Vec<(usize, Option<&Event>)> = (group.members.iter())
            .map(|member| {
                (
                    member.rank,
                    member
                        .collectives
                        .get(position)
                        .map(|&number| &schedules[member.rank].events[number]),
                )
            })
            .collect();
        let calls: Vec<(usize, &Event)> = events
            .iter()
            .filter_map(|&(rank, event)| Some((rank, event?)))
            .collect();
        let difference = unlike_calls(group, position, &calls);
        if calls.len() < events.len() {
            return difference.or_else(|| missing_call(group, position, &events, schedules));
        }
        let is_whole =
            !group.may_be_several || calls[0].1.collective.group_size == Some(calls.len() as i64);
        let among_members = || wrong_size(group, &calls).or_else(|| unlike_splits(group, &calls));
        let too_large = || larger_than_world(group, &calls, schedules.len());
        if let found @ Some(_) = difference
            .or_else(too_large)
            .or_else(|| is_whole.then(among_members).flatten())
        {
            return found;
        }
    }
    None
}

fn unlike_calls(group: &Group<'_>, position: usize, calls: &[(usize, &Event)]) -> Option<Mismatch> {
    if calls
        .windows(2)
        .all(|pair| pair[0].1.collective == pair[1].1.collective)
    {
        return None;
    }
    let mut opinions: BTreeMap<Aspect, Vec<(usize, String)>> = BTreeMap::new();
    for (index, (_, event)) in calls.iter().enumerate() {
        aspects(&event.collective)
            .into_iter()
            .for_each(|(aspect, value)| opinions.entry(aspect).or_default().push((index, value)));
    }
    let (aspect, (odd, usual, size)) = opinions
        .into_iter()
        .find_map(|(aspect, held)| Some((aspect, dissent(held)?)))?;
    let [(rank, own), (other, theirs)] = [calls[odd], calls[usual]];
    let message = format!(
        "collective {} on group '{}' differs in its {}: {} on rank {rank}, but {} on {}",
        position + 1,
        group.name,
        aspect.noun(),
        own.collective,
        theirs.collective,
        camp(other, size),
    );
    let finding = Diagnostic::new(Code::CollectiveMismatch, message)
        .label(own.span, format!("rank {rank}: {}", own.collective));
    Some(Mismatch::new(rank, own, finding).beside(
        other,
        theirs,
        format!("rank {other}: {}", theirs.collective),
    ))
}

/// A warning for the first collective whose sizes are symbolic on some rank, and are not the same formula on all.
pub(super) fn unlike_formulas(group: &Group<'_>, schedules: &[&Schedule]) -> Option<Mismatch> {
    (0..group.members.first()?.collectives.len()).find_map(|position| {
        let call = |rank: usize, numbers: &[usize]| Some((rank, &schedules[rank].events[*numbers.get(position)?]));
        let calls = Vec::from_iter(group.members.iter().filter_map(|member| call(member.rank, &member.collectives)));
        let formulas = calls.iter().map(|(_, event)| size_formulas(&event.collective));
        let (odd, usual, _) = dissent(formulas.enumerate())?;
        let [(rank, own), (other, theirs)] = [calls[odd], calls[usual]];
        let message = format!(
            "cannot tell whether the sizes agree on group '{}': {} on rank {rank}, and {} on rank {other}",
            group.name, own.collective, theirs.collective
        );
        let finding = Diagnostic::new(Code::UnjudgedCall, message)
            .label(own.span, format!("rank {rank}: {}", own.collective))
            .with_help("`fxi dry-run` compares sizes once their symbols have values");
        Some(Mismatch::new(rank, own, finding).beside(other, theirs, format!("rank {other}: {}", theirs.collective)))
    })
}

/// Each rank names its symbols for itself, so all symbols become one.
fn size_formulas(collective: &Collective) -> Vec<Dim> {
    shared_sizes(collective)
        .map(|(_, size)| size.substitute(&|_| Some(Dim::symbol("u0"))))
        .collect()
}

fn missing_call(
    group: &Group<'_>,
    position: usize,
    events: &[(usize, Option<&Event>)],
    schedules: &[&Schedule],
) -> Option<Mismatch> {
    // A rank whose end is not known may yet make the call.
    let sure = events
        .iter()
        .enumerate()
        .filter(|(_, (rank, event))| event.is_some() || schedules[*rank].end.is_some());
    let (odd, usual, size) = dissent(sure.map(|(index, (_, event))| (index, event.is_some())))?;
    let [(rank, own), (other, theirs)] = [events[odd], events[usual]];
    let (name, made) = (group.name, count(position, "collective"));
    let ends = |rank: usize| format!("rank {rank} returns after {made} on group '{name}'");
    Some(match (own, theirs) {
        (Some(extra), _) => {
            let message = format!(
                "rank {rank} makes a collective on group '{name}' that is missing on {}: {}",
                camp(other, size),
                extra.collective
            );
            let finding = Diagnostic::new(Code::CollectiveMismatch, message)
                .label(extra.span, format!("rank {rank} waits here"));
            let (file, span) = schedules[other].end?;
            Mismatch {
                related: vec![(Place { rank: other, file }, span, ends(other))],
                ..Mismatch::new(rank, extra, finding)
            }
        }
        (None, awaited) => {
            let (awaited, (file, span)) = (awaited?, schedules[rank].end?);
            let message = format!(
                "rank {rank} lacks collective {} on group '{name}': {} on {}",
                position + 1,
                awaited.collective,
                camp(other, size)
            );
            let finding = Diagnostic::new(Code::CollectiveMismatch, message)
                .label(span, ends(rank))
                .with_node(Some("output"), None);
            let mismatch = Mismatch {
                at: Place { rank, file },
                finding,
                related: Vec::new(),
            };
            mismatch.beside(other, awaited, format!("rank {other} waits here"))
        }
    })
}

fn larger_than_world(
    group: &Group<'_>,
    calls: &[(usize, &Event)],
    ranks: usize,
) -> Option<Mismatch> {
    calls.iter().find_map(|&(rank, event)| {
        let members = count(
            event
                .collective
                .group_size
                .filter(|&size| size > ranks as i64)?,
            "member",
        );
        let given = count(ranks, "rank");
        let message = format!(
            "`{}` says that group '{}' has {members}, but there are graphs of only {given}",
            event.node, group.name
        );
        Some(Mismatch::new(
            rank,
            event,
            Diagnostic::new(Code::MissingRank, message)
                .label(event.span, format!("this is for {members}")),
        ))
    })
}

fn wrong_size(group: &Group<'_>, calls: &[(usize, &Event)]) -> Option<Mismatch> {
    let members = calls.len() as i64;
    calls.iter().find_map(|&(rank, event)| {
        let claim = match (event.collective.group_size, event.collective.source) {
            (Some(size), _) if size != members && event.collective.splits.is_some() => {
                format!("has {}", count(size, "split"))
            }
            (Some(size), _) if size != members => format!("gives `group_size` as {size}"),
            (_, Some(source)) if !(0..members).contains(&source) => {
                format!("has member {source} as its root")
            }
            _ => return None,
        };
        let message = format!(
            "`{}` {claim}, but group '{}' has {}",
            event.node,
            group.name,
            count(members, "member")
        );
        let finding = Diagnostic::new(Code::GroupMismatch, message)
            .label(event.span, format!("on rank {rank}, this {claim}"));
        Some(Mismatch::new(rank, event, finding))
    })
}

fn unlike_splits(group: &Group<'_>, calls: &[(usize, &Event)]) -> Option<Mismatch> {
    let rows = |index: usize, side: usize, peer: usize| {
        calls[index].1.collective.splits.as_ref()?[side]
            .get(peer)?
            .as_int()
    };
    let length = |index: usize| {
        calls[index]
            .1
            .collective
            .splits
            .as_ref()
            .map_or(0, |[sent, _]| sent.len())
    };
    let pairs = (0..calls.len())
        .flat_map(|sender| (0..length(sender)).map(move |receiver| (sender, receiver)));
    let wrong: Vec<(usize, usize, i64, i64)> = pairs
        .filter_map(|(sender, receiver)| {
            Some((
                sender,
                receiver,
                rows(sender, 0, receiver)?,
                rows(receiver, 1, sender)?,
            ))
        })
        .filter(|(.., sent, expected)| sent != expected)
        .collect();
    let &(sender, receiver, sent, expected) = wrong.first()?;
    let [(from, sending), (to, receiving)] = [calls[sender], calls[receiver]];
    let message = format!(
        "on group '{}', rank {from} sends {} to rank {to}, which expects {expected}",
        group.name,
        count(sent, "row")
    );
    let mut sides = [
        (
            to,
            receiving,
            format!("rank {to}: `output_split_sizes[{sender}]` is {expected}"),
        ),
        (
            from,
            sending,
            format!("rank {from}: `input_split_sizes[{receiver}]` is {sent}"),
        ),
    ];
    // The rank that is at odds with more of the others is the likelier culprit.
    let quarrels = |index: usize| {
        wrong
            .iter()
            .filter(|pair| pair.0 == index || pair.1 == index)
            .count()
    };
    if quarrels(sender) > quarrels(receiver) {
        sides.reverse();
    }
    let [(rank, own, label), (other, theirs, remark)] = sides;
    let finding = Diagnostic::new(Code::CollectiveMismatch, message).label(own.span, label);
    let help = "each rank's `output_split_sizes` must be what the others send to it";
    Some(Mismatch::new(rank, own, finding.with_help(help)).beside(other, theirs, remark))
}
