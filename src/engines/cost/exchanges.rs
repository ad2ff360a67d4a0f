//! The collectives of a timeline, and what a rank sends in them. Start at [`exchanges`].

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Cost;
use crate::engines::distributed::collective::{Buffer, Collective};
use crate::engines::distributed::dtensor::Mesh;
use crate::engines::scope::{Basis, outward};
use crate::ir::OrderedMap;
use crate::ir::sym::Dim;

/// One collective of a timeline.
#[derive(Clone, Debug)]
pub(crate) struct Exchange {
    pub(crate) step: usize,
    pub(crate) collective: Collective,
    /// Its result, if the step is a redistribution that implies it.
    pub(crate) implied: Option<Buffer>,
    /// The bytes that the rank sends.
    pub(crate) sent: Dim,
    pub(crate) members: Option<i64>,
    /// The ranks from its first member to its last, if a plan lists them.
    pub(crate) reach: Option<i64>,
}

/// How many collectives there are, the bytes of their inputs, and the bytes that the rank sends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Tally {
    pub(crate) count: Dim,
    pub(crate) bytes: Dim,
    pub(crate) sent: Dim,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Traffic {
    pub(crate) total: Tally,
    pub(crate) by_kind: OrderedMap<String, Tally>,
    pub(crate) by_group: OrderedMap<String, Tally>,
    /// A scope includes those within it. With no scopes in the dump, the keys are lines of the model.
    pub(crate) by_scope: OrderedMap<String, Tally>,
    pub(crate) scopes_are_lines: bool,
}

/// The latest line outside PyTorch. A collective's own comment points into PyTorch, so it goes with this one.
#[derive(Clone, Copy, Default)]
pub(crate) struct ModelLine<'a> {
    place: Option<(&'a str, u32)>,
    /// Whether the step's own line is in PyTorch.
    pub(crate) is_within_torch: bool,
}

/// `place_in` gives the rank's place in a group and the group's size, where a plan says so.
pub(crate) fn exchanges(
    cost: &Cost<'_>,
    mesh: &Mesh,
    place_in: impl Fn(&str) -> Option<(usize, usize)>,
) -> Vec<Exchange> {
    let mut all = Vec::new();
    for (step, site) in cost.steps().iter().map(|step| step.site).enumerate() {
        let implied = mesh
            .implied(site)
            .into_iter()
            .flatten()
            .map(|(collective, result)| (collective, Some(result)));
        let made = Collective::of(site)
            .map(|collective| (collective, None))
            .into_iter()
            .chain(implied);
        all.extend(made.map(|(collective, implied)| Exchange {
            step,
            collective,
            implied,
            sent: Dim::UNKNOWN,
            members: None,
            reach: None,
        }));
    }
    // An `all_reduce` does not give the size of its group, but another call on that group may.
    let sizes: FxHashMap<Arc<str>, i64> = all
        .iter()
        .filter_map(|own| own.collective.group.clone().zip(own.collective.group_size))
        .collect();
    for Exchange {
        collective,
        sent,
        members,
        ..
    } in &mut all
    {
        let (place, planned) = collective.group.as_deref().and_then(&place_in).unzip();
        let elsewhere = || sizes.get(collective.group.as_ref()?).copied();
        *members = collective
            .group_size
            .or(planned.map(|size| size as i64))
            .or_else(elsewhere);
        *sent = collective.sent(*members, place);
    }
    all
}

/// One for each step.
pub(crate) fn model_lines<'a>(cost: &Cost<'a>) -> Vec<ModelLine<'a>> {
    let (mut line, mut comment) = (ModelLine::default(), None);
    let lines = cost.steps().iter().map(|step| {
        let own = step.site.node().comment.as_ref().map(Arc::as_ptr);
        if std::mem::replace(&mut comment, own) != own {
            let place = step.site.traced_from();
            let is_within_torch = place.is_some_and(|(file, _)| {
                file.split(['/', '\\'])
                    .rev()
                    .skip(1)
                    .any(|folder| folder == "torch")
            });
            line = ModelLine {
                place: place.filter(|_| !is_within_torch).or(line.place),
                is_within_torch,
            };
        }
        line
    });
    lines.collect()
}

impl ModelLine<'_> {
    /// "model.py:9", or nothing.
    pub(crate) fn name(self) -> String {
        self.place
            .map_or(String::new(), |(file, number)| format!("{file}:{number}"))
    }
}

impl Default for Tally {
    fn default() -> Tally {
        Tally {
            count: Dim::ZERO,
            bytes: Dim::ZERO,
            sent: Dim::ZERO,
        }
    }
}

impl std::ops::AddAssign for Tally {
    fn add_assign(&mut self, other: Tally) {
        *self = Tally {
            count: self.count + other.count,
            bytes: self.bytes + other.bytes,
            sent: self.sent + other.sent,
        };
    }
}

impl Traffic {
    pub(crate) fn new(cost: &Cost<'_>, exchanges: &[Exchange]) -> Traffic {
        let scopes_are_lines = cost
            .steps()
            .iter()
            .all(|step| step.scope.basis < Basis::Stated);
        let lines = if scopes_are_lines && !exchanges.is_empty() {
            model_lines(cost)
        } else {
            Vec::new()
        };
        let mut traffic = Traffic {
            scopes_are_lines,
            ..Traffic::default()
        };
        for Exchange {
            step: index,
            collective,
            sent,
            ..
        } in exchanges
        {
            let (step, path) = (&cost.steps()[*index], cost.steps()[*index].scope.path());
            let tally = Tally {
                count: step.rounds,
                bytes: collective.bytes() * step.rounds,
                sent: *sent * step.rounds,
            };
            traffic.total += tally;
            *traffic.by_kind.entry(collective.name().into()).or_default() += tally;
            *traffic
                .by_group
                .entry(collective.group_label())
                .or_default() += tally;
            let scopes: Vec<String> = match lines.get(*index) {
                Some(line) => vec![line.name()],
                None => outward(path)
                    .filter(|outer| !outer.is_empty() || path.is_empty())
                    .map(Into::into)
                    .collect(),
            };
            scopes
                .into_iter()
                .rev()
                .for_each(|scope| *traffic.by_scope.entry(scope).or_default() += tally);
        }
        traffic
    }
}
