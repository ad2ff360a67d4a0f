//! Holds a rank's collectives to the ranks and the groups that the plan describes.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Plan, Rank};
use crate::base::diag::{Code, Diagnostic};
use crate::base::wording::count;
use crate::engines::cost::exchanges::{Exchange, exchanges};
use crate::engines::cost::{Cost, Phase};
use crate::engines::distributed::collective::Collective;
use crate::engines::distributed::groups::WORLD;

impl Plan {
    /// The number of ranks, unless it is only the default for a lone graph.
    fn stated_world_size(&self) -> Option<usize> {
        self.world_size
            .as_ref()
            .filter(|(size, field)| *size > 1 || field.position.0 > 0)
            .map(|(size, _)| *size)
    }

    /// A rank's place in a group and the group's size, if the plan gives them.
    pub(crate) fn place_in(&self, group: &str, rank: usize) -> Option<(usize, usize)> {
        let is_stated = group != WORLD
            || self.stated_world_size().is_some()
            || self.groups.members(group).is_some();
        self.groups
            .place(group, rank, self.world_size())
            .ok()
            .filter(|_| is_stated)
    }

    /// A rank's collectives, with what the plan says of their groups.
    pub(crate) fn exchanges(&self, rank: &Rank, cost: &Cost<'_>) -> Vec<Exchange> {
        let number = rank.mesh.rank;
        let mut all = exchanges(cost, &rank.mesh, |group| self.place_in(group, number));
        let mut reaches = FxHashMap::default();
        for exchange in &mut all {
            exchange.reach = exchange.collective.group.clone().and_then(|group| {
                let reach = |group: &Arc<str>| Some(self.groups.reach(group, number)? as i64);
                *reaches.entry(group).or_insert_with_key(reach)
            });
        }
        all
    }

    /// The first collective that was traced for another number of ranks.
    pub(super) fn first_misfit(&self, rank: usize, cost: &Cost<'_>) -> Option<(Phase, Diagnostic)> {
        cost.steps().iter().find_map(|step| {
            let collective = Collective::of(step.site)?;
            let (traced, label) = (collective.group_size?, collective.group_label());
            let but = match collective.group.as_deref().and_then(|group| self.place_in(group, rank)) {
                Some((_, members)) if members as i64 == traced => return None,
                Some((_, members)) => format!("group '{label}' has {}", count(members, "member")),
                None => format!("`world_size` is {}", self.stated_world_size().filter(|&size| (size as i64) < traced)?),
            };
            let (node, traced) = (step.site.node(), count(traced, "rank"));
            let finding = Diagnostic::new(
                Code::GroupMismatch,
                format!("`{}` was traced for {traced}, but {but}", node.name()),
            )
            .label(node.span(), format!("this is for {traced}"))
            .with_help(
                "a graph has its shapes for one number of ranks: trace it again, or mend `world_size` or `groups`",
            );
            Some((step.phase, step.site.own(finding)))
        })
    }
}
