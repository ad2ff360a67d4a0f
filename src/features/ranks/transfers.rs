//! Whether each send has its receive. Between two ranks, those with one tag pair up in order.

use super::groups::Group;
use super::schedule::Event;
use super::{Mismatch, Schedule};
use crate::base::diag::{Code, Diagnostic};
use crate::base::wording::count;
use crate::engines::distributed::collective::Buffer;
use crate::ir::OrderedMap;

type End<'a> = (&'a Event, Option<&'a Buffer>);

/// By sender, receiver and tag: the sends and the receives.
type Channels<'a> = OrderedMap<(usize, usize, i64), [Vec<End<'a>>; 2]>;

pub(super) fn first_unmatched(group: &Group<'_>, schedules: &[&Schedule]) -> Option<Mismatch> {
    let mut channels = Channels::default();
    for member in &group.members {
        for event in member
            .transfers
            .iter()
            .map(|&number| &schedules[member.rank].events[number])
        {
            for (transfer, buffer) in event
                .collective
                .transfers
                .iter()
                .zip(&event.collective.inputs)
            {
                let (peer, tag) = transfer.peer.zip(transfer.tag)?;
                let Some(peer) = usize::try_from(peer)
                    .ok()
                    .and_then(|peer| group.members.get(peer))
                else {
                    return Some(no_such_peer(group, member.rank, event, peer));
                };
                let (from, to) = if transfer.sends {
                    (member.rank, peer.rank)
                } else {
                    (peer.rank, member.rank)
                };
                channels.entry((from, to, tag)).or_default()[usize::from(!transfer.sends)]
                    .push((event, buffer.as_ref()));
            }
        }
    }
    channels.iter().find_map(|(&key, ends)| {
        let on = format!("with tag {} on group '{}'", key.2, group.name);
        differing_pair((key.0, key.1), ends, &on)
            .or_else(|| lone_end((key.0, key.1), ends, &on, &channels, schedules))
    })
}

fn no_such_peer(group: &Group<'_>, rank: usize, event: &Event, peer: i64) -> Mismatch {
    let members = count(group.members.len(), "member");
    let message = format!(
        "`{}` names member {peer} of group '{}', which has {members}",
        event.node, group.name
    );
    let finding = Diagnostic::new(Code::GroupMismatch, message).label(event.span, "no such peer");
    Mismatch::new(rank, event, finding)
}

fn described(buffer: Option<&Buffer>) -> String {
    buffer.map_or("a tensor".into(), ToString::to_string)
}

/// The first send of a channel whose receive expects another tensor.
fn differing_pair(
    (from, to): (usize, usize),
    [sends, receives]: &[Vec<End<'_>>; 2],
    on: &str,
) -> Option<Mismatch> {
    let (&(send, sent), &(receive, expected)) =
        sends.iter().zip(receives).find(|(a, b)| differ(a.1, b.1))?;
    let message = format!(
        "rank {from} sends {} {on}, but rank {to} receives {}",
        described(sent),
        described(expected)
    );
    let finding = Diagnostic::new(Code::UnmatchedTransfer, message)
        .label(send.span, format!("rank {from} sends {}", described(sent)));
    Some(Mismatch::new(from, send, finding).beside(
        to,
        receive,
        format!("rank {to} receives {}", described(expected)),
    ))
}

/// The first send or receive of a channel that has no counterpart.
fn lone_end(
    (from, to): (usize, usize),
    [sends, receives]: &[Vec<End<'_>>; 2],
    on: &str,
    channels: &Channels<'_>,
    schedules: &[&Schedule],
) -> Option<Mismatch> {
    let (rank, peer, &(event, buffer), is_send) = match sends.get(receives.len()) {
        Some(send) => (from, to, send, true),
        None => (to, from, receives.get(sends.len())?, false),
    };
    let message = match is_send {
        true => format!(
            "rank {rank} sends {} {on}, which rank {peer} never receives",
            described(buffer)
        ),
        false => format!(
            "rank {rank} receives {} {on}, which rank {peer} never sends",
            described(buffer)
        ),
    };
    let (file, end) = schedules[peer].end?;
    let mut mismatch = Mismatch::new(
        rank,
        event,
        Diagnostic::new(Code::UnmatchedTransfer, message)
            .label(event.span, format!("rank {rank} waits for this")),
    );
    // An end that is left over under another tag is probably the one that was meant.
    let leftover = channels
        .iter()
        .filter(|(key, _)| (key.0, key.1) == (from, to))
        .find_map(|(key, ends)| {
            Some((
                key.2,
                ends[usize::from(is_send)]
                    .get(ends[usize::from(!is_send)].len())?
                    .0,
            ))
        });
    match leftover {
        Some((tag, other)) => {
            mismatch = mismatch.beside(peer, other, format!("rank {peer} uses tag {tag}"))
        }
        None => mismatch.related.push((
            super::Place { rank: peer, file },
            end,
            format!("rank {peer} returns without it"),
        )),
    }
    Some(mismatch)
}

fn differ(a: Option<&Buffer>, b: Option<&Buffer>) -> bool {
    a.zip(b).is_some_and(|(a, b)| {
        let mut sizes = a
            .shape
            .iter()
            .zip(&b.shape)
            .filter_map(|(a, b)| a.as_int().zip(b.as_int()));
        a.dtype != b.dtype || a.shape.len() != b.shape.len() || sizes.any(|(a, b)| a != b)
    })
}
