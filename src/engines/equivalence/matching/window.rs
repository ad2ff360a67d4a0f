//! A stretch that the two sides compute in different ways, between values that they share.

use std::collections::{BTreeMap, BTreeSet};

use super::{Matching, StepId};
use crate::base::limits;
use crate::engines::equivalence::program::Kind;
use crate::ir::Target;
use crate::ops::facts::values::ValuesFact;

/// How many shared steps are taken into a window to relate its inputs to each other, or to say what they can hold.
const CONTEXT: usize = 48;

#[derive(Clone, Debug, Default)]
pub(crate) struct Window {
    /// The pairs that it is to show equal.
    pub(crate) roots: Vec<[StepId; 2]>,
    /// The steps that only A takes, and those that only B takes, in order.
    pub(crate) own: [Vec<StepId>; 2],
    /// Those, and the shared steps that are run with them. Whatever else they read is an input.
    pub(crate) inner: BTreeSet<StepId>,
    pub(crate) is_proved: bool,
    /// Whether it is too long to be taken out whole.
    pub(crate) is_cut: bool,
    /// The first step of B that has a value which A does not compute.
    pub(crate) first_novel: Option<StepId>,
}

/// For each input of a window, a bit for each side that reads it.
type Border = BTreeMap<StepId, u8>;

impl Matching<'_> {
    pub(crate) fn window(&self, roots: Vec<[StepId; 2]>, is_proved: bool) -> Window {
        let mut window = Window {
            is_proved,
            ..Window::default()
        };
        for side in 0..2 {
            let mut pending = Vec::from_iter(roots.iter().map(|pair| pair[side]));
            while let Some(id) = pending.pop().map(|id| self.class(id)) {
                window.is_cut |= is_proved && window.inner.len() >= limits::PROVED_WINDOW;
                if self.is_unmatched(id) && !window.is_cut && window.inner.insert(id) {
                    window.own[side].push(id);
                    pending.extend(self.operands(id));
                }
            }
            window.own[side].sort_unstable();
        }
        window.first_novel = window.own[1].iter().copied().find(|&id| self.is_novel(id));
        window.roots = roots;
        window
    }

    /// The step that a window runs or takes for `id`, and whether it runs it.
    pub(crate) fn resolve(&self, window: &Window, id: StepId) -> (StepId, bool) {
        let (twin, class) = (self.twin[id.index()], self.class(id));
        match window.inner.contains(&twin) {
            true => (twin, true),
            false => (class, window.inner.contains(&class)),
        }
    }

    fn border(&self, window: &Window) -> Border {
        let mut border = Border::new();
        for side in 0..2 {
            let (mut pending, mut seen) = (
                Vec::from_iter(window.roots.iter().map(|it| it[side])),
                BTreeSet::new(),
            );
            while let Some((id, is_inner)) = pending.pop().map(|id| self.resolve(window, id)) {
                if !is_inner && !matches!(self.program.kind(id), Kind::Size(_)) {
                    *border.entry(id).or_default() |= 1 << side;
                } else if seen.insert(id) {
                    pending.extend(self.operands(id));
                }
            }
        }
        border
    }

    /// The window with the shared steps without which it could not run, or would differ for no reason.
    pub(crate) fn completed(&self, window: &Window) -> Window {
        let mut window = window.clone();
        self.take_in_fixed(&mut window);
        // An input that one side alone reads may follow from those of the other.
        let (mut related, mut border) = (window.clone(), self.border(&window));
        for _ in 0..CONTEXT {
            let is_lone = |(&id, &sides): (&StepId, &u8)| {
                (sides != 3 && !self.program.kind(id).is_free()).then_some(id)
            };
            let Some(latest) = border.iter().rev().find_map(is_lone) else {
                break;
            };
            let mut meets = false;
            let sides = border.remove(&latest).unwrap_or_default();
            related.inner.insert(latest);
            let mut pending = self.operands(latest).to_vec();
            while let Some((id, is_inner)) = pending.pop().map(|id| self.resolve(&related, id)) {
                match is_inner {
                    true if pending.len() < CONTEXT => pending.extend(self.operands(id)),
                    false if !matches!(self.program.kind(id), Kind::Size(_)) => {
                        let readers = border.entry(id).or_default();
                        meets |= *readers == 3 - sides;
                        *readers |= sides;
                    }
                    _ => {}
                }
            }
            if meets || border.values().all(|&sides| sides == 3) {
                window = related.clone();
            }
        }
        self.take_in_fixed(&mut window);
        window
    }

    /// Takes in what is no tensor, such as a tuple or a subgraph, and what follows from literals alone.
    fn take_in_fixed(&self, window: &mut Window) {
        let mut pending = Vec::from_iter(self.border(window).into_keys());
        while let Some((id, is_inner)) = pending.pop().map(|id| self.resolve(window, id)) {
            let (kind, value) = (self.program.kind(id), self.program.value(id));
            let is_drawable = value.as_tensor().is_some() || value.is_scalar();
            if !is_inner
                && !kind.is_free()
                && !matches!(kind, Kind::Size(_))
                && (!is_drawable || self.is_fixed(id))
            {
                window.inner.insert(id);
                pending.extend(self.operands(id));
            }
        }
    }

    fn is_fixed(&self, id: StepId) -> bool {
        let (mut pending, mut seen) = (vec![id], BTreeSet::new());
        while let Some(id) = pending.pop().map(|id| self.class(id)) {
            if !matches!(self.program.kind(id), Kind::Call | Kind::Size(_)) || seen.len() > CONTEXT
            {
                return false;
            }
            pending.extend(self.operands(id).iter().filter(|_| !seen.contains(&id)));
            seen.insert(id);
        }
        true
    }

    /// The window with the steps before it that limit what its inputs can hold, as a `relu` does. `None` if there is none.
    pub(crate) fn in_context(&self, window: &Window) -> Option<Window> {
        let (mut grown, mut pending) = (
            window.clone(),
            BTreeSet::from_iter(self.border(window).into_keys()),
        );
        while let Some(id) = pending
            .pop_last()
            .filter(|_| grown.inner.len() < window.inner.len() + CONTEXT)
        {
            let site = self.program.site(id);
            let is_light = match site.operator {
                Some(operator) => !operator
                    .values_facts()
                    .any(|fact| matches!(fact, ValuesFact::Contracts(_))),
                None => site.node().target == Target::GetItem,
            };
            if is_light && *self.program.kind(id) == Kind::Call && grown.inner.insert(id) {
                let operands = self.operands(id).iter().map(|&it| self.resolve(&grown, it));
                pending.extend(operands.filter(|(_, is_inner)| !is_inner).map(|(id, _)| id));
            }
        }
        self.take_in_fixed(&mut grown);
        (grown.inner.len() > window.inner.len()).then_some(grown)
    }

    /// Everything that these pairs come from, on each side as it is written.
    pub(crate) fn whole(&self, roots: Vec<[StepId; 2]>) -> Window {
        let (mut window, mut pending) = (Window::default(), roots.concat());
        while let Some(id) = pending.pop().map(|id| self.twin[id.index()]) {
            let kind = self.program.kind(id);
            if !kind.is_free() && !matches!(kind, Kind::Size(_)) && window.inner.insert(id) {
                pending.extend(self.operands(id));
            }
        }
        window.roots = roots;
        window
    }

    /// By step: whether it comes after one of these.
    pub(crate) fn after(&self, steps: impl Iterator<Item = StepId>) -> Vec<bool> {
        let mut is_after = vec![false; self.ids.len()];
        steps.for_each(|id| is_after[id.index()] = true);
        for id in &self.ids {
            let earlier = self.operands(*id).iter().chain([&self.twin[id.index()]]);
            is_after[id.index()] |= earlier.into_iter().any(|it| is_after[it.index()]);
        }
        is_after
    }
}
