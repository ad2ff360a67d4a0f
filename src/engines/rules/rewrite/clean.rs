//! The clean-ups that come built in.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Rewriting;
use super::edit::{Edit, is_pure};
use super::plan::{Splice, has_same_steps};
use crate::base::diag::Diagnostic;
use crate::engines::rules::Rules;
use crate::infer::typed::arguments::Meaning;
use crate::infer::typed::ordering::{Block, Memory};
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
            self.edit(edits)
        } else {
            Ok(())
        }
    }
}

fn dead(typed: Typed<'_>) -> Edit {
    let mut edit = Edit::default();
    for site in Vec::from_iter(typed.sites()).into_iter().rev() {
        let is_idle = is_pure(site) || site.node().target == Target::Alias;
        if is_idle
            && site
                .users()
                .all(|reader| edit.removable.contains(&reader.id))
        {
            edit.removable.insert(site.id);
        }
    }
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

fn is_returned(site: Site<'_>) -> bool {
    site.node().target == Target::Output
        || site
            .users()
            .any(|reader| reader.node().target == Target::Output)
}

fn is_view(site: Site<'_>) -> bool {
    let storage = |site: Site<'_>| site.value().as_tensor()?.storage();
    storage(site).is_some()
        && site
            .operands()
            .any(|operand| storage(operand) == storage(site))
}

/// The memory whose sharing can be seen, because it is written to or returned.
pub(super) struct Exposure {
    memory: Memory,
    /// `None` for all of it.
    written: Option<FxHashSet<Block>>,
    returned: Option<FxHashSet<Block>>,
}

impl Exposure {
    pub(super) fn of(typed: Typed<'_>) -> Exposure {
        let memory = Memory::of(typed);
        let blocks = |ids: Vec<NodeId>| {
            ids.iter()
                .all(|&id| memory.blocks(id).is_some())
                .then(|| memory.set_of(ids.into_iter()))
        };
        let written = blocks(
            typed
                .sites()
                .flat_map(|site| site.effects().writes)
                .collect(),
        );
        let returned = blocks(
            typed
                .graph
                .output()
                .map_or(Vec::new(), |id| typed.graph[id].operands()),
        );
        Exposure {
            memory,
            written,
            returned,
        }
    }

    fn is_written(&self, id: NodeId) -> bool {
        self.written
            .as_ref()
            .is_none_or(|set| !set.is_empty() && self.memory.overlaps(id, set))
    }

    fn is_given_away(&self, id: NodeId) -> bool {
        self.returned
            .as_ref()
            .is_none_or(|set| self.memory.overlaps(id, set))
    }

    /// Whether nothing can tell the result of a splice from the old one, by its strides or by what it shares.
    pub(super) fn hides(&self, typed: Typed<'_>, splice: &Splice) -> bool {
        let (instance, old) = (&splice.instance, typed.site(splice.root));
        let new = splice
            .replaced
            .first()
            .map(|own| instance.typed().site(own.new));
        let Some((new, (ours, theirs))) =
            new.and_then(|new| Some((new, new.value().as_tensor().zip(old.value().as_tensor())?)))
        else {
            return false;
        };
        let is_operand = new.node().target.is_input();
        let were_views = splice
            .region
            .nodes
            .iter()
            .all(|&id| is_view(typed.site(id)));
        let shares_alike = ours.storage().is_some() && were_views == (is_operand || is_view(new));
        let is_unseen = || {
            let mut held = instance.operands.iter().chain([&old.id]);
            !self.is_given_away(old.id) && !held.any(|&id| self.is_written(id))
        };
        has_same_steps(ours, theirs)
            && !(is_operand && is_returned(old))
            && (shares_alike || is_unseen())
    }
}
