//! Who is in each group, and which of their collectives are on it.

use super::agreement::aspects;
use super::{Mismatch, Schedule};
use crate::base::diag::{Code, Diagnostic};
use crate::engines::distributed::groups::{Groups, WORLD};
use crate::ir::OrderedMap;

/// Stands for the groups that are handed in as objects, which a dump does not tell apart.
const UNNAMED: &str = "(unnamed)";

pub(super) struct Group<'a> {
    pub(super) name: &'a str,
    pub(super) members: Vec<Member>,
    /// Whether the members are merely those that name it.
    pub(super) is_inferred: bool,
    /// Whether these may be the members of several smaller groups, so that their places in it are not known.
    pub(super) may_be_several: bool,
}

/// A rank, and the numbers of its events on one group.
#[derive(Clone, Default)]
pub(super) struct Member {
    pub(super) rank: usize,
    pub(super) collectives: Vec<usize>,
    pub(super) transfers: Vec<usize>,
}

/// The groups, in order of appearance. A rank that uses one without being in it is a finding.
pub(super) fn gather<'a>(
    schedules: &[&'a Schedule],
    given: &Groups,
    found: &mut Vec<Mismatch>,
) -> Vec<Group<'a>> {
    let mut users: OrderedMap<&str, OrderedMap<usize, Member>> = OrderedMap::default();
    for (rank, schedule) in schedules.iter().enumerate() {
        for (number, event) in schedule.events.iter().enumerate() {
            let name = event.collective.group.as_deref().unwrap_or(UNNAMED);
            let member = users
                .entry(name)
                .or_default()
                .entry(rank)
                .or_insert_with(|| Member {
                    rank,
                    ..Member::default()
                });
            (if event.collective.transfers.is_empty() {
                &mut member.collectives
            } else {
                &mut member.transfers
            })
            .push(number);
        }
    }
    let mut groups = Vec::new();
    for (name, mut users) in users {
        let (lists, is_inferred) = match given.members(name) {
            Some(members) => (members.to_vec(), false),
            None if name == UNNAMED => (unnamed_groups(&mut users, schedules, found), false),
            None if name == WORLD => (vec![(0..schedules.len()).collect()], false),
            None => (vec![users.keys().copied().collect()], true),
        };
        let may_be_several = name == UNNAMED && schedules.len() > 2;
        for ranks in lists {
            let member = |rank| {
                users.swap_remove(&rank).unwrap_or_else(|| Member {
                    rank,
                    ..Member::default()
                })
            };
            groups.push(Group {
                name,
                members: ranks.into_iter().map(member).collect(),
                is_inferred,
                may_be_several,
            });
        }
        found.extend(
            users
                .values()
                .min_by_key(|outsider| outsider.rank)
                .and_then(|outsider| {
                    let (rank, event) = (
                        outsider.rank,
                        &schedules[outsider.rank].events[outsider.first()?],
                    );
                    let finding = Diagnostic::new(
                        Code::GroupMismatch,
                        format!("rank {rank} uses group '{name}', but is not in it"),
                    );
                    Some(Mismatch::new(
                        rank,
                        event,
                        finding.label(event.span, format!("on group '{name}'")),
                    ))
                }),
        );
    }
    groups
}

/// All ranks, unless they fall into camps that each agree among themselves, as the stages of a pipeline do.
fn unnamed_groups(
    users: &mut OrderedMap<usize, Member>,
    schedules: &[&Schedule],
    found: &mut Vec<Mismatch>,
) -> Vec<Vec<usize>> {
    let unjudged = |rank: usize, event: usize, why: &str| {
        let event = &schedules[rank].events[event];
        let message = format!("the group of `{}` has no name, {why}", event.node);
        let finding = Diagnostic::new(Code::UnjudgedCall, message)
            .label(event.span, "its members are not known");
        Mismatch::new(
            rank,
            event,
            finding
                .with_help("compare the graphs that AOTAutograd prints, which name their groups"),
        )
    };
    if schedules.len() > 2 {
        let first = users
            .values()
            .find_map(|member| Some((member.rank, *member.transfers.first()?)));
        found.extend(first.map(|(rank, event)| {
            unjudged(rank, event, "so its sends and receives were not paired")
        }));
        users
            .values_mut()
            .for_each(|member| member.transfers.clear());
    }
    let mut camps: OrderedMap<Vec<_>, Vec<usize>> = OrderedMap::default();
    for (rank, schedule) in schedules.iter().enumerate() {
        let events = users
            .get(&rank)
            .into_iter()
            .flat_map(|member| &member.collectives);
        camps
            .entry(
                events
                    .map(|&event| aspects(&schedule.events[event].collective))
                    .collect(),
            )
            .or_default()
            .push(rank);
    }
    if camps.len() == 1 || camps.values().any(|camp| camp.len() == 1) {
        return vec![(0..schedules.len()).collect()];
    }
    let first = users
        .values()
        .find_map(|member| Some((member.rank, *member.collectives.first()?)));
    let why =
        "and the ranks differ: they would hang unless those that agree have groups of their own";
    found.extend(first.map(|(rank, event)| unjudged(rank, event, why)));
    camps.into_values().collect()
}

impl Member {
    fn first(&self) -> Option<usize> {
        self.collectives
            .first()
            .into_iter()
            .chain(self.transfers.first())
            .min()
            .copied()
    }
}

impl Group<'_> {
    pub(super) fn lone_warning(&self, schedules: &[&Schedule]) -> Option<Mismatch> {
        let [only] = &self.members[..] else {
            return None;
        };
        let event = &schedules[only.rank].events[only.first().filter(|_| self.is_inferred)?];
        let finding = Diagnostic::new(
            Code::LoneGroup,
            format!("only rank {} names group '{}'", only.rank, self.name),
        );
        Some(Mismatch::new(
            only.rank,
            event,
            finding.label(event.span, "no other rank takes part"),
        ))
    }
}
