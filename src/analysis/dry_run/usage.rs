//! Which parts of a plan have been of use. That is judged over all ranks, as a pipeline stage holds only some scopes.

use super::field::{Field, PlanError};
use crate::ir::OrderedMap;

/// For each part of the plan that a rank has considered, whether it was of use there.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    /// By place: the complaint to make, until the part is used.
    parts: OrderedMap<String, Option<PlanError>>,
}

impl Usage {
    pub(super) fn note(&mut self, part: &Field, is_used: bool, complaint: impl FnOnce() -> String) {
        if is_used {
            self.parts.insert(part.place.clone(), None);
        } else if !self.parts.contains_key(&part.place) {
            self.parts.insert(part.place.clone(), Some(part.error(complaint())));
        }
    }

    /// Takes in another rank's.
    pub fn merge(&mut self, other: &Usage) {
        for (place, complaint) in &other.parts {
            if complaint.is_none() || !self.parts.contains_key(place) {
                self.parts.insert(place.clone(), complaint.clone());
            }
        }
    }

    /// The rules, symbols, scopes, decisions and mocks that were of no use and are not optional, in the order of the file.
    pub fn unused(&self) -> Vec<PlanError> {
        let mut unused: Vec<&PlanError> = self.parts.values().flatten().collect();
        unused.sort_by_key(|error| (error.line, error.column));
        // An entry says more than that its rule did nothing.
        let is_explained = |index: usize| {
            unused.get(index + 1).is_some_and(|next| next.place.starts_with(&format!("{}.", unused[index].place)))
        };
        (0..unused.len()).filter(|&index| !is_explained(index)).map(|index| unused[index].clone()).collect()
    }
}
