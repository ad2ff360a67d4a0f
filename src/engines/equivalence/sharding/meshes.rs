//! The mesh and the groups, where the user does not give them.

use std::collections::BTreeSet;

use super::joined::{Member, users};
use super::placement::{Mesh, Placements};
use super::{Sharding, Stop};
use crate::base::wording::{clip, commas, list, many};
use crate::engines::distributed::groups::WORLD;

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
        for (name, users) in users(members) {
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

    /// Placements for another number of dimensions than the groups show are for the one mesh that `fits`.
    pub(super) fn refine<'p>(
        &self,
        mesh: &mut Mesh,
        stated: impl Iterator<Item = &'p Placements>,
        fits: impl Fn(&Mesh) -> bool,
    ) {
        let wanted = stated.map(|it| it.0.len()).max().unwrap_or(1);
        let is_open = self.mesh.is_none() && wanted != mesh.0.len();
        if !is_open || !(2..=crate::base::limits::MESH_DIMENSIONS).contains(&wanted) {
            return;
        }
        let mut all = vec![vec![mesh.ranks()]];
        for _ in 1..wanted {
            let finer = |sizes: Vec<usize>| {
                let last = sizes[sizes.len() - 1];
                let divisors = (2..last).filter(move |&it| last.is_multiple_of(it));
                divisors.map(move |it| [&sizes[..sizes.len() - 1], &[it, last / it]].concat())
            };
            all = all.into_iter().flat_map(finer).collect();
        }
        if let [only] = &Vec::from_iter(all.into_iter().map(Mesh).filter(fits))[..] {
            *mesh = only.clone();
        }
    }

    /// A collective of one rank does nothing, so a graph that is missing or a misspelt name would go unseen.
    pub(super) fn guessed_groups(&self, members: &[Member<'_>]) -> Vec<String> {
        let users = users(members);
        let lone = users
            .iter()
            .filter(|(name, ranks)| ranks.len() == 1 && members.len() > 1 && ***name != *WORLD);
        let lone = lone
            .map(|it| &**it.0)
            .filter(|name| self.groups.members(name).is_none());
        let unused = self
            .groups
            .names()
            .filter(|name| !users.contains_key(*name));
        let notes = [
            (
                "groups that only one rank names are taken to have no other",
                BTreeSet::from_iter(lone),
            ),
            ("no graph names these groups", BTreeSet::from_iter(unused)),
        ];
        let note = |(what, names): (&str, BTreeSet<&str>)| {
            let names = Vec::from_iter(names.iter().map(|name| format!("'{name}'")));
            format!("{what}: {}", clip(&commas(&names).to_string(), 200))
        };
        notes
            .into_iter()
            .filter(|it| !it.1.is_empty())
            .map(note)
            .collect()
    }
}
