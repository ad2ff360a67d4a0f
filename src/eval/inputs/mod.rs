//! The values that a graph is run on: making them, storing them, and holding them against its annotations.

mod bind;
mod description;
mod file;
mod generate;
mod symbols;

pub(super) use bind::{Bound, bind, retyped, takers};
pub use generate::Generator;

use super::Data;
use super::data::Copier;
use crate::ir::OrderedMap;

/// Values by name, in order: a graph's inputs and tensor attributes, or the contents of a safetensors file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Inputs {
    values: OrderedMap<String, Data>,
    /// Whether these are a point of a stored pattern, whose annotations may be those of another point.
    overrule_annotations: bool,
}

impl Inputs {
    /// No values.
    pub fn new() -> Inputs {
        Inputs::default()
    }

    /// Adds a value, or replaces the one with that name.
    pub fn insert(&mut self, name: impl Into<String>, value: impl Into<Data>) {
        self.values.insert(name.into(), value.into());
    }

    /// The value with this name.
    pub fn get(&self, name: &str) -> Option<&Data> {
        self.values.get(name)
    }

    /// Each name with its value.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Data)> {
        self.values.iter().map(|(name, value)| (&**name, value))
    }

    pub(super) fn overrules_annotations(&self) -> bool {
        self.overrule_annotations
    }

    /// The same values in buffers of their own. Strides, offsets and which tensors share a buffer are kept.
    pub fn copy(&self) -> Inputs {
        let mut copier = Copier::default();
        let values = self.values.iter().map(|(name, value)| (name.clone(), copier.copy_data(value))).collect();
        Inputs { values, ..*self }
    }

    /// The same values, each under the name that `rename` gives it.
    pub fn renamed(&self, mut rename: impl FnMut(&str) -> String) -> Inputs {
        Inputs { values: self.iter().map(|(name, value)| (rename(name), value.clone())).collect(), ..*self }
    }
}

impl<N: Into<String>, V: Into<Data>> FromIterator<(N, V)> for Inputs {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(values: I) -> Inputs {
        let values = values.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
        Inputs { values, overrule_annotations: false }
    }
}
