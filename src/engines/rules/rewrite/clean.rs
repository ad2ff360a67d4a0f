//! The clean-ups that come built in.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::Rewriting;
use super::edit::{Edit, is_pure};
use super::exposure::{Exposure, is_returned, is_view};
use crate::base::diag::{Diagnostic, Span};
use crate::engines::rules::Rules;
use crate::infer::typed::arguments::Meaning;

use crate::infer::{Site, Typed};
use crate::ir::meta::Value;
use crate::ir::{NodeId, Target};

/// A way to make a graph shorter that needs no rule of one's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CleanUp {
    /// Removes the calls that have no effect, and that nothing reads.
    Dead,
    /// Computes each common subexpression once.
    Common,
    /// Shortens chains of views, and removes those that change nothing.
    Views,
    /// Removes the casts that change no value.
    Casts,
}

impl CleanUp {
    /// All of them.
    pub const ALL: &[CleanUp] = &[
        CleanUp::Dead,
        CleanUp::Common,
        CleanUp::Views,
        CleanUp::Casts,
    ];

    /// The word for `--clean`: `dead`.
    pub fn name(self) -> &'static str {
        match self {
            CleanUp::Dead => "dead",
            CleanUp::Common => "common",
            CleanUp::Views => "views",
            CleanUp::Casts => "casts",
        }
    }
}

fn built_in(text: &str) -> Rules {
    Rules::read(text).expect("the tests parse the built-in rules")
}

impl Rewriting<'_> {
    pub(super) fn clean(&mut self, clean_up: CleanUp) -> Result<(), Diagnostic> {
        static VIEWS: LazyLock<Rules> = LazyLock::new(|| built_in(include_str!("views.py")));
        static CASTS: LazyLock<Rules> = LazyLock::new(|| built_in(include_str!("casts.py")));
        let plan = match clean_up {
            CleanUp::Dead => dead,
            CleanUp::Common => common,
            CleanUp::Views | CleanUp::Casts => {
                let rules = if clean_up == CleanUp::Views {
                    &VIEWS
                } else {
                    &CASTS
                };
                return rules
                    .rules
                    .iter()
                    .try_for_each(|rule| self.apply(rule, true).map(drop));
            }
        };
        let edits = Vec::from_iter(self.typed().with_subgraphs().map(plan));
        let removed: usize = edits.iter().map(|edit| edit.removable.len()).sum();
        self.removed += removed;
        if removed > 0 {
            let before = self.graph.clone();
            self.edit(edits)?;
            self.leave_whole(clean_up.name().into(), before, Span::NONE);
        }
        Ok(())
    }
}

fn dead(typed: Typed<'_>) -> Edit {
    let is_idle = |site: Site<'_>| is_pure(site) || site.node().target == Target::Alias;
    let mut edit = Edit::default();
    edit.removable
        .extend(typed.graph.unneeded(&|id| !is_idle(typed.site(id))));
    edit
}

fn common(typed: Typed<'_>) -> Edit {
    let (mut edit, exposure, mut firsts) =
        (Edit::default(), Exposure::of(typed), FxHashMap::default());
    for site in typed.sites() {
        if site.effects().switches_mode {
            firsts.clear();
        }
        let is_tuple = matches!(site.value(), Value::Tuple(_));
        let held = Vec::from_iter(site.users().filter(|_| is_tuple).chain([site]));
        if !is_pure(site)
            || site
                .operands()
                .chain(held.iter().copied())
                .any(|own| exposure.is_written(own.id))
        {
            continue;
        }
        let first = |id: NodeId| edit.merged.get(&id).copied().unwrap_or(id);
        let arguments = site
            .arguments()
            .into_iter()
            .map(|(name, arg)| (name, Meaning::of(arg, &first)));
        let first = *firsts
            .entry((&site.node().target, Vec::from_iter(arguments)))
            .or_insert(site.id);
        let is_hidden = |own: &Site<'_>| {
            !is_returned(*own) && (is_view(*own) || !exposure.is_given_away(own.id))
        };
        if first != site.id && held.iter().all(is_hidden) {
            edit.merged.insert(site.id, first);
            edit.removable.insert(site.id);
        }
    }
    edit
}
