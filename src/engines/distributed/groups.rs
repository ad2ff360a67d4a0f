//! Which ranks each process group has.

use rustc_hash::FxHashMap;

use crate::ir::OrderedMap;

/// The group that PyTorch makes first, of all ranks.
pub(crate) const WORLD: &str = "0";

/// The groups that a user has described. A name may stand for several that share no rank, as on a device mesh.
#[derive(Clone, Debug, Default)]
pub(crate) struct Groups(OrderedMap<String, Parts>);

#[derive(Clone, Debug, Default)]
struct Parts {
    members: Vec<Vec<usize>>,
    /// By rank: which of the groups it is in, and at which place.
    places: FxHashMap<usize, (usize, usize)>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum UnknownPlace {
    #[error("`groups` does not list rank {rank} in group '{group}'")]
    NoMember { rank: usize, group: String },
    #[error("`groups` does not say which ranks are in group '{0}'")]
    NoGroup(String),
}

impl Groups {
    /// The ranks of each group with this name, if the user has described them.
    pub(crate) fn members(&self, name: &str) -> Option<&[Vec<usize>]> {
        self.0.get(name).map(|parts| &parts.members[..])
    }

    #[cfg(feature = "eval")]
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// Fails with a rank that is listed twice under this name.
    pub(crate) fn add(&mut self, name: &str, members: Vec<usize>) -> Result<(), usize> {
        let parts = self.0.entry(name.into()).or_default();
        for (place, &rank) in members.iter().enumerate() {
            parts
                .places
                .insert(rank, (parts.members.len(), place))
                .map_or(Ok(()), |_| Err(rank))?;
        }
        parts.members.push(members);
        Ok(())
    }

    /// The highest rank that is listed, and the name that it is under.
    pub(crate) fn highest(&self) -> Option<(usize, &str)> {
        self.0
            .iter()
            .flat_map(|(name, parts)| parts.places.keys().map(move |&rank| (rank, &**name)))
            .max()
    }

    /// The ranks from the first member of a rank's group to its last, if the user has listed them.
    pub(crate) fn reach(&self, name: &str, rank: usize) -> Option<usize> {
        let parts = self.0.get(name)?;
        let members = &parts.members[parts.places.get(&rank)?.0];
        Some(members.iter().max()? - members.iter().min()? + 1)
    }

    /// A rank's place in a group, and the group's size.
    pub(crate) fn place(
        &self,
        name: &str,
        rank: usize,
        world_size: usize,
    ) -> Result<(usize, usize), UnknownPlace> {
        match self.0.get(name) {
            Some(parts) => (parts
                .places
                .get(&rank)
                .map(|&(part, place)| (place, parts.members[part].len())))
            .ok_or_else(|| UnknownPlace::NoMember {
                rank,
                group: name.into(),
            }),
            None if name == WORLD => Ok((rank, world_size)),
            None => Err(UnknownPlace::NoGroup(name.into())),
        }
    }
}
