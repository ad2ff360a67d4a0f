//! Decides whether the graphs of several ranks compute what a single graph does. Start at [`Sharding::compare`].
//!
//! 1. [`joined`] writes all of them as one graph, in which the ranks run in lockstep on parts of the single graph's inputs.
//! 2. [`lift`] says of each value which part of a whole tensor it is, by the [`facts`] of each operator. That leaves two
//!    ordinary graphs.
//! 3. A [`Study`] compares those, at the sizes of a [`likeness`] if need be, and [`faults`] says in the user's words what went wrong.

mod dealing;
mod facts;
mod faults;
mod joined;
mod lift;
mod likeness;
mod meshes;
mod placement;
mod ranks_alone;
mod region;
mod results;
mod tape;
#[cfg(test)]
mod tests;
mod trial;
mod verdict;

use self::joined::{Joined, Member};
pub(crate) use self::placement::{Mesh, Placements};
pub(crate) use self::verdict::Outcome;
use super::pairing::Version;
use super::program::Alone;
use super::{Place, Study};
use crate::config::Config;
use crate::engines::distributed::groups::Groups;

/// The number that a constant holds everywhere, by its name, if the user has said.
pub(crate) type Constants<'c> = &'c dyn Fn(&str) -> Option<f64>;

/// What the user says of the ranks.
#[derive(Clone, Copy)]
pub(crate) struct Sharding<'s> {
    /// Without one, it follows from the groups.
    pub(crate) mesh: Option<&'s Mesh>,
    pub(crate) groups: &'s Groups,
    /// By the name of an input or a result of the single graph.
    pub(crate) placements: &'s dyn Fn(&str) -> Option<Placements>,
    /// For a rank and an input of the single graph: the rank's inputs that hold it, if that is known. Several are micro-batches.
    pub(crate) pairs: &'s dyn Fn(usize, &str) -> Option<Vec<String>>,
    pub(crate) constants: Constants<'s>,
    /// The places of the results to compare, in the single graph and in the ranks'. Without any, all are.
    pub(crate) results: &'s [[usize; 2]],
}

/// A node of a rank's graph, or of the single one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct At {
    pub(crate) rank: Option<usize>,
    pub(crate) place: Place,
}

/// Why there is no verdict, with the node that it is about.
#[derive(Debug)]
pub(crate) enum Stop {
    /// What the user said does not fit the graphs, or more has to be said.
    Invalid(Option<At>, String),
    Hangs(Option<At>, String),
    /// fxi cannot follow something.
    Unknown(Option<At>, String),
}

fn functional<'a>(
    version: Version<'a>,
    config: &Config,
    rank: Option<usize>,
) -> Result<Alone<'a>, Stop> {
    Alone::new(version, config).ok_or_else(|| {
        let whose = rank.map_or("the single graph".into(), |rank| format!("the graph of rank {rank}"));
        Stop::Unknown(None, format!("{whose} writes to memory in a way that fxi cannot follow, or its backward takes what it does not save"))
    })
}

fn of_ranks<'a>(ranks: &[Version<'a>], config: &Config) -> Result<Vec<Alone<'a>>, Stop> {
    (ranks.iter().enumerate())
        .map(|(rank, &version)| functional(version, config, Some(rank)))
        .collect()
}

fn members<'m>(alones: &'m [Alone<'m>], ranks: &[Version<'m>]) -> Vec<Member<'m>> {
    (alones.iter().zip(ranks).enumerate())
        .map(|(rank, (alone, &version))| Member::new(alone, version, Some(rank)))
        .collect()
}

impl Sharding<'_> {
    pub(crate) fn compare(
        &self,
        study: &Study<'_>,
        single: Version<'_>,
        ranks: &[Version<'_>],
    ) -> Result<Outcome, Stop> {
        let (alone, alones) = (
            functional(single, study.config, None)?,
            of_ranks(ranks, study.config)?,
        );
        let (mut ours, mut theirs) = ([Member::new(&alone, single, None)], members(&alones, ranks));
        let (mut joined, mut mesh) = (Joined::new(), self.mesh_of(&theirs)?);
        joined.settle_device(&ours[0]);
        let mut inputs = self.paired(&mut joined, &mut ours[0], &theirs, &mut mesh)?;
        joined.add_ranks(&mut ours, &Groups::default(), self.constants)?;
        dealing::deal(&mut joined, &mut inputs, &mut theirs, &mesh)?;
        joined.add_ranks(&mut theirs, self.groups, self.constants)?;
        let versions = results::Versions {
            single: &ours[0],
            members: &theirs,
        };
        let results = self.compared(&mut joined, &versions, &inputs, &mesh)?;
        let mut outcome = verdict::decide(study, joined, &inputs, results)?;
        outcome.findings.notes.extend(self.guessed_groups(&theirs));
        Ok(outcome)
    }
}
