//! Who is in each group, and which of their collectives are on it.

use rustc_hash::FxHashMap;

use super::{Mismatch, Schedule};
use crate::base::diag::{Code, Diagnostic};
use crate::ir::OrderedMap;

/// The group that PyTorch makes first, of all ranks.
const WORLD: &str = "0";

/// The groups that a user has described. A name may stand for several that share no rank, as on a device mesh.
#[derive(Clone, Debug, Default)]
pub(crate) struct Groups(OrderedMap<String, Parts>);

#[derive(Clone, Debug, Default)]
struct Parts {
    members: Vec<Vec<usize>>,
    /// By rank: which of the groups it is in, and at which place.
    places: FxHashMap<usize, (usize, usize)>,
}

impl Groups {
    /// Fails with a rank that is listed twice under this name.
    pub(crate) fn add(&mut self, name: &str, members: Vec<usize>) -> Result<(), usize> {
        let parts = self.0.entry(name.into()).or_default();
        for (place, &rank) in members.iter().enumerate() {
            parts.places.insert(rank, (parts.members.len(), place)).map_or(Ok(()), |_| Err(rank))?;
        }
        parts.members.push(members);
        Ok(())
    }

    /// The highest rank that is listed, and the name that it is under.
    pub(crate) fn highest(&self) -> Option<(usize, &str)> {
        self.0.iter().flat_map(|(name, parts)| parts.places.keys().map(move |&rank| (rank, &**name))).max()
    }

    /// A rank's place in a group, and the group's size. Fails with the reason why that is not known.
    pub(crate) fn place(&self, name: &str, rank: usize, world_size: usize) -> Result<(usize, usize), String> {
        match self.0.get(name) {
            Some(parts) => (parts.places.get(&rank).map(|&(part, place)| (place, parts.members[part].len())))
                .ok_or_else(|| format!("`groups` does not list rank {rank} in group '{name}'")),
            None if name == WORLD => Ok((rank, world_size)),
            None => Err(format!("`groups` does not say which ranks are in group '{name}'")),
        }
    }
}

pub(super) struct Group<'a> {
    pub(super) name: &'a str,
    pub(super) members: Vec<Member>,
    /// Whether the members are merely those that name it.
    pub(super) is_inferred: bool,
}

/// A rank, and the numbers of its events on one group.
#[derive(Clone, Default)]
pub(super) struct Member {
    pub(super) rank: usize,
    pub(super) collectives: Vec<usize>,
    pub(super) transfers: Vec<usize>,
}

/// The groups that are named, in order of appearance. A rank that uses one without being in it is a finding.
pub(super) fn gather<'a>(schedules: &[&'a Schedule], given: &Groups, found: &mut Vec<Mismatch>) -> Vec<Group<'a>> {
    let mut users: OrderedMap<&str, OrderedMap<usize, Member>> = OrderedMap::default();
    for (rank, schedule) in schedules.iter().enumerate() {
        for (number, event) in schedule.events.iter().enumerate() {
            let Some(name) = &event.collective.group else { continue };
            let member =
                users.entry(name).or_default().entry(rank).or_insert_with(|| Member { rank, ..Member::default() });
            (if event.collective.transfers.is_empty() { &mut member.collectives } else { &mut member.transfers })
                .push(number);
        }
    }
    let mut groups = Vec::new();
    for (name, mut users) in users {
        let (lists, is_inferred) = match given.0.get(name) {
            Some(parts) => (parts.members.clone(), false),
            None if name == WORLD => (vec![(0..schedules.len()).collect()], false),
            None => (vec![users.keys().copied().collect()], true),
        };
        for ranks in lists {
            let member = |rank| users.swap_remove(&rank).unwrap_or_else(|| Member { rank, ..Member::default() });
            groups.push(Group { name, members: ranks.into_iter().map(member).collect(), is_inferred });
        }
        found.extend(users.values().min_by_key(|outsider| outsider.rank).and_then(|outsider| {
            let (rank, event) = (outsider.rank, &schedules[outsider.rank].events[outsider.first()?]);
            let finding =
                Diagnostic::new(Code::GroupMismatch, format!("rank {rank} uses group '{name}', but is not in it"));
            Some(Mismatch::new(rank, event, finding.label(event.span, format!("on group '{name}'"))))
        }));
    }
    groups
}

impl Member {
    fn first(&self) -> Option<usize> {
        self.collectives.first().into_iter().chain(self.transfers.first()).min().copied()
    }
}

impl Group<'_> {
    pub(super) fn lone_warning(&self, schedules: &[&Schedule]) -> Option<Mismatch> {
        let [only] = &self.members[..] else { return None };
        let event = &schedules[only.rank].events[only.first().filter(|_| self.is_inferred)?];
        let finding = Diagnostic::new(Code::LoneGroup, format!("only rank {} names group '{}'", only.rank, self.name));
        Some(Mismatch::new(only.rank, event, finding.label(event.span, "no other rank takes part")))
    }
}
