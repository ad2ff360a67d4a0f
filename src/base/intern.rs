//! Process-wide tables of immutable values, which make those values `Copy` and comparable by address.

use std::hash::Hash;
use std::sync::{Mutex, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashSet};

/// Holds one copy of each distinct value for the life of the process.
pub(crate) struct Interner<T: ?Sized + 'static>(Mutex<FxHashSet<&'static T>>);

impl<T: ?Sized + Eq + Hash> Interner<T> {
    pub(crate) const fn new() -> Self {
        Self(Mutex::new(FxHashSet::with_hasher(FxBuildHasher)))
    }

    pub(crate) fn intern(&self, value: Box<T>) -> &'static T {
        let mut table = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&known) = table.get(&*value) {
            return known;
        }
        let kept: &'static T = Box::leak(value);
        table.insert(kept);
        kept
    }
}

/// The lasting copy of a short name, such as a symbol's.
pub(crate) fn name(text: &str) -> &'static str {
    static NAMES: Interner<str> = Interner::new();
    NAMES.intern(text.into())
}
