//! Which parts of a plan have been of use. That is judged over all ranks, as a pipeline stage holds only some scopes.

use rustc_hash::FxHashSet;

use super::field::{Field, PlanError};
use crate::base::arrange::Arrange;
use crate::base::wording::nearest;
use crate::ir::OrderedMap;

/// How many complaints on one rank get a hint. Finding one reads every name of the graph.
const HINTS: usize = 20;

/// For each part of the plan that a rank has considered, whether it was of use there.
#[derive(Clone, Debug, Default)]
pub(crate) struct Usage {
    /// By place: the complaint to make, until the part is used.
    parts: OrderedMap<String, Option<PlanError>>,
    hints: usize,
}

pub(super) fn suggestion<'a>(
    name: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    nearest(name, known).map(|near| format!("did you mean `{near}`?"))
}

impl Usage {
    pub(super) fn used(&mut self, part: &Field) {
        self.parts.insert(part.place.clone(), None);
    }

    pub(super) fn note(&mut self, part: &Field, is_used: bool, complaint: impl FnOnce() -> String) {
        if is_used {
            self.used(part)
        } else {
            self.complain(part, complaint)
        }
    }

    fn complain(&mut self, part: &Field, complaint: impl FnOnce() -> String) {
        self.parts
            .entry(part.place.clone())
            .or_insert_with(|| Some(part.error(complaint())));
    }

    /// Notes a part that names something which is not there.
    pub(super) fn unknown(
        &mut self,
        part: &Field,
        complaint: String,
        hint: impl FnOnce() -> Option<String>,
    ) {
        if !self.parts.contains_key(&part.place) {
            self.hints += 1;
            let hint = (self.hints <= HINTS).then(hint).flatten();
            self.complain(part, || {
                hint.into_iter()
                    .fold(complaint, |complaint, hint| format!("{complaint}: {hint}"))
            });
        }
    }

    /// Notes a part that is of use if `name` is among `known`.
    pub(super) fn note_name(
        &mut self,
        part: &Field,
        name: &str,
        known: &FxHashSet<&str>,
        complaint: impl FnOnce() -> String,
    ) {
        match known.contains(name) {
            true => self.used(part),
            false => self.unknown(part, complaint(), || {
                suggestion(name, known.iter().copied())
            }),
        }
    }

    /// Takes in another rank's.
    pub(crate) fn merge(&mut self, other: &Usage) {
        for (place, complaint) in &other.parts {
            if complaint.is_none() || !self.parts.contains_key(place) {
                self.parts.insert(place.clone(), complaint.clone());
            }
        }
    }

    /// The rules, symbols, scopes, decisions and mocks that were of no use and are not optional, in the order of the file.
    pub(crate) fn unused(&self) -> Vec<PlanError> {
        let mut unused: Vec<&PlanError> = self.parts.values().flatten().collect();
        unused.arrange_by(|error| (error.line, error.column));
        // An entry says more than that its rule did nothing.
        let is_explained = |index: usize| {
            unused
                .get(index + 1)
                .is_some_and(|next| next.place.starts_with(&format!("{}.", unused[index].place)))
        };
        (0..unused.len())
            .filter(|&index| !is_explained(index))
            .map(|index| unused[index].clone())
            .collect()
    }
}
