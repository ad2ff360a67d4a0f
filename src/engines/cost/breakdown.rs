//! Totals by operator, scope, source line or node.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::timeline::magnitude;
use super::{Cost, Step};
use crate::base::arrange::Arrange;
use crate::engines::scope::outward;
use crate::ir::OrderedMap;
use crate::ir::sym::Dim;

/// What steps are grouped by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Key {
    Operator,
    Scope,
    Line,
    Node,
}

/// The totals of some steps.
#[derive(Clone, Debug)]
pub(crate) struct Group {
    pub(crate) name: String,
    pub(crate) calls: usize,
    /// `None` if no call has a formula or is known to be cheap.
    pub(crate) flops: Option<Dim>,
    pub(crate) bytes_moved: Dim,
    /// The first of the steps.
    pub(crate) step: usize,
}

impl Group {
    fn new(name: String, step: usize) -> Group {
        Group {
            name,
            calls: 0,
            flops: None,
            bytes_moved: Dim::ZERO,
            step,
        }
    }

    fn add(&mut self, calls: usize, flops: Option<Dim>, bytes_moved: Dim) {
        self.calls += calls;
        self.flops = flops
            .map(|flops| self.flops.unwrap_or(Dim::ZERO) + flops)
            .or(self.flops);
        self.bytes_moved = self.bytes_moved + bytes_moved;
    }
}

impl Cost<'_> {
    /// The groups, dearest first: by FLOPs, and then by bytes moved. A scope includes those within it.
    /// Of nodes there are as many as of steps, so only the first `most_nodes` are made.
    pub(crate) fn by(&self, key: Key, most_nodes: usize) -> Vec<Group> {
        let mut groups = match key {
            Key::Operator => self.grouped(
                |_| true,
                operator_of,
                |step| Some(step.site.callee().to_string()),
            ),
            Key::Line => self.grouped(
                |_| true,
                |step| step.site.node().comment.as_ref().map(Arc::as_ptr),
                |step| {
                    step.site
                        .traced_from()
                        .map(|(file, line)| format!("{file}:{line}"))
                },
            ),
            Key::Scope => nest(self.grouped(
                |_| true,
                |step| step.scope.clone(),
                |step| Some(step.scope.path().into()),
            )),
            Key::Node => return self.dearest(most_nodes),
        };
        groups.arrange_by(|group| weight(group.flops, group.bytes_moved));
        groups
    }

    /// The operators that have no formula and are not known to be cheap.
    pub(crate) fn uncounted(&self) -> Vec<Group> {
        self.grouped(
            |step| step.flops.is_none(),
            operator_of,
            |step| Some(step.site.callee().to_string()),
        )
    }

    /// The operators whose working memory is not known.
    pub(crate) fn unmeasured(&self) -> Vec<Group> {
        self.grouped(
            |step| step.is_unmeasured,
            operator_of,
            |step| Some(step.site.callee().to_string()),
        )
    }

    /// The most that is live during any step of each scope, those within it included.
    pub(crate) fn peaks_by_scope(&self, timeline: &[Dim]) -> OrderedMap<&str, Dim> {
        let mut peaks: OrderedMap<&str, Dim> = OrderedMap::default();
        for (step, &live) in self.steps.iter().zip(timeline) {
            for path in outward(step.scope.path()) {
                peaks
                    .entry(path)
                    .and_modify(|peak| *peak = peak.max(live))
                    .or_insert(live);
            }
        }
        peaks
    }

    fn dearest(&self, most: usize) -> Vec<Group> {
        let steps = self
            .steps
            .iter()
            .enumerate()
            .filter(|(_, step)| !(step.flops == Some(Dim::ZERO) && step.bytes_moved.is(0)));
        let mut order: Vec<_> = steps
            .map(|(index, step)| (weight(step.flops, step.bytes_moved), index))
            .collect();
        if most < order.len() {
            order.select_nth_unstable(most);
            order.truncate(most);
        }
        order.sort_unstable();
        let group = |(_, index): (_, usize)| {
            let Step {
                site,
                flops,
                bytes_moved,
                ..
            } = self.steps[index];
            Group {
                name: site.node().name().into(),
                calls: 1,
                flops,
                bytes_moved,
                step: index,
            }
        };
        order.into_iter().map(group).collect()
    }

    /// Steps with one `identity` have one name, so it is worked out only once. A step without a name is left out.
    fn grouped<'s, K: std::hash::Hash + Eq>(
        &'s self,
        counts: impl Fn(&Step<'_>) -> bool,
        identity: impl Fn(&'s Step<'_>) -> K,
        name: impl Fn(&Step<'_>) -> Option<String>,
    ) -> Vec<Group> {
        let mut groups: OrderedMap<String, Group> = OrderedMap::default();
        let mut places: FxHashMap<K, Option<usize>> = FxHashMap::default();
        for (index, step) in self
            .steps
            .iter()
            .enumerate()
            .filter(|(_, step)| counts(step))
        {
            let place = *places.entry(identity(step)).or_insert_with(|| {
                let entry = groups.entry(name(step)?);
                let place = entry.index();
                entry.or_insert_with_key(|name| Group::new(name.clone(), index));
                Some(place)
            });
            place
                .into_iter()
                .for_each(|place| groups[place].add(1, step.flops, step.bytes_moved));
        }
        groups.into_values().collect()
    }
}

/// Tells callees apart without writing out their names. A wrapper may wrap anything, so each one stands alone.
fn operator_of<'s>(step: &'s Step<'_>) -> (usize, Option<&'s crate::ir::Target>) {
    match step.site.operator {
        Some(operator) => (operator.name.as_ptr().addr(), None),
        None if step.site.higher_order().is_some() => (std::ptr::from_ref(step).addr(), None),
        None => (0, Some(&step.site.node().target)),
    }
}

fn weight(flops: Option<Dim>, bytes_moved: Dim) -> Reverse<(i64, i64)> {
    Reverse((flops.map_or(0, magnitude), magnitude(bytes_moved)))
}

/// Adds each scope's own totals to those of the scopes around it, but for the root's, which would be the whole.
fn nest(own: Vec<Group>) -> Vec<Group> {
    let mut nested: OrderedMap<&str, Group> = OrderedMap::default();
    for group in &own {
        for path in outward(&group.name).filter(|path| !path.is_empty() || group.name.is_empty()) {
            let outer = nested
                .entry(path)
                .or_insert_with(|| Group::new(path.into(), group.step));
            outer.add(group.calls, group.flops, group.bytes_moved);
        }
    }
    nested.into_values().collect()
}
