//! Compares the types of paired nodes, whatever their symbols are called.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Detail;
use crate::base::wording::list;
use crate::ir::meta::{TensorType, Value};
use crate::ir::sym::Dim;

/// What the old graph calls each symbol of the new one. It is learnt from where they first stand alone.
#[derive(Default)]
pub(super) struct Symbols {
    old_names: FxHashMap<&'static str, &'static str>,
    taken: FxHashSet<&'static str>,
}

impl Symbols {
    /// The gravest way in which two values differ. What only one of them knows is no difference.
    pub(super) fn difference(&mut self, old: &Value, new: &Value) -> Option<Detail> {
        match (old, new) {
            (Value::Unknown, _) | (_, Value::Unknown) => None,
            (Value::Tensor(old), Value::Tensor(new)) => self.tensors(old, new),
            (&Value::Int(ours), &Value::Int(theirs)) => self
                .differ(ours, theirs)
                .then(|| Detail::new("value", old, new)),
            (Value::Tuple(ours), Value::Tuple(theirs)) if ours.len() == theirs.len() => {
                let differences: Vec<Detail> = ours
                    .iter()
                    .zip(theirs.iter())
                    .flat_map(|(a, b)| self.difference(a, b))
                    .collect();
                differences.into_iter().next()
            }
            (Value::Tuple(_), _) => Some(Detail::new("type", old, new)),
            _ => (std::mem::discriminant(old) != std::mem::discriminant(new))
                .then(|| Detail::new("type", old, new)),
        }
    }

    fn tensors(&mut self, old: &TensorType, new: &TensorType) -> Option<Detail> {
        let sizes = old.shape.iter().zip(&new.shape);
        let shape =
            sizes.filter(|&(&a, &b)| self.differ(a, b)).count() > 0 || old.rank() != new.rank();
        let strides = old.strides().zip(new.strides()).filter(|(ours, theirs)| {
            !shape
                && (0..ours.len())
                    .any(|axis| !old.shape[axis].is(1) && self.differ(ours[axis], theirs[axis]))
        });
        let devices = old
            .device
            .zip(new.device)
            .filter(|(a, b)| a.unify(*b).is_none());
        let details = [
            (old.dtype != new.dtype).then(|| Detail::new("dtype", old.dtype, new.dtype)),
            shape.then(|| Detail::new("shape", list(&old.shape), list(&new.shape))),
            strides.map(|(ours, theirs)| Detail::new("strides", list(ours), list(theirs))),
            devices.map(|(ours, theirs)| Detail::new("device", ours, theirs)),
        ];
        details
            .into_iter()
            .flatten()
            .reduce(|_, _| Detail::new("type", old, new))
    }

    fn differ(&mut self, old: Dim, new: Dim) -> bool {
        if let (Some(ours), Some(theirs)) = (old.as_symbol(), new.as_symbol())
            && !self.old_names.contains_key(theirs)
            && self.taken.insert(ours)
        {
            self.old_names.insert(theirs, ours);
        }
        let renamed = |name: &str| match self.old_names.get(name) {
            Some(old_name) => Dim::symbol(old_name),
            None if self.taken.contains(name) => Dim::symbol(&format!("{name}'")),
            None => Dim::symbol(name),
        };
        // Both are rebuilt, so that neither keeps a range that its dump has stated.
        let (old, new) = (
            old.substitute(&|name| Some(Dim::symbol(name))),
            new.substitute(&|name| Some(renamed(name))),
        );
        old != new && old.is_known() && new.is_known()
    }
}
