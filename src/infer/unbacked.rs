//! Symbols for sizes that depend on data.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

use crate::ir::Graph;
use crate::ir::meta::Value;
use crate::ir::sym::Dim;

#[derive(Debug, Default)]
pub(super) struct Unbacked {
    next: Cell<Option<u64>>,
    /// Each symbol that was made here, and what the dump calls it, once an annotation has said.
    names: RefCell<FxHashMap<Dim, Option<Dim>>>,
}

impl Unbacked {
    pub(super) fn is_unused(&self) -> bool {
        self.next.get().is_none()
    }

    /// A symbol `uN` that no annotation of the graph uses.
    pub(super) fn fresh(&self, graph: &Graph) -> Dim {
        let number = self.next.get().unwrap_or_else(|| {
            let texts = graph
                .nodes()
                .filter_map(|(_, node)| node.annotation())
                .map(|annotation| annotation.text());
            let words = texts.flat_map(|text| {
                text.split(|c: char| !c.is_alphanumeric() && c != '[')
                    .filter(|w| !w.is_empty())
            });
            // `u8[` is a dtype, so the bracket stays with the word before it.
            let symbols = words.flat_map(|word| word.rsplit('[').next());
            symbols
                .filter_map(|word| word.strip_prefix('u')?.parse::<u32>().ok())
                .max()
                .map_or(0, |last| u64::from(last) + 1)
        });
        self.next.set(Some(number + 1));
        let symbol = Dim::symbol(&format!("u{number}"));
        self.names.borrow_mut().insert(symbol, None);
        symbol
    }

    /// Renames the symbols made here to those of the dump. A name is all that the annotation supplies.
    pub(super) fn adopt_names(&mut self, value: &mut Value, claimed: &Value) {
        let names = self.names.get_mut();
        if names.is_empty() {
            return;
        }
        // The element of a float or boolean tensor has nothing but its name.
        let is_fresh = |symbol: &&str| names.get(&Dim::symbol(symbol)) == Some(&None);
        match (&*value, claimed) {
            (Value::Float(_), Value::Float(_)) => *value = claimed.clone(),
            (Value::Condition(own), Value::Condition(_)) if own.symbols().iter().any(is_fresh) => {
                *value = claimed.clone()
            }
            _ => {}
        }
        let (ours, theirs) = match (&*value, claimed) {
            (Value::Tensor(ours), Value::Tensor(theirs)) => (ours.shape(), theirs.shape()),
            (Value::Int(ours), Value::Int(theirs)) => {
                (std::slice::from_ref(ours), std::slice::from_ref(theirs))
            }
            _ => Default::default(),
        };
        for (ours, &theirs) in ours.iter().zip(theirs) {
            if let Some(name @ None) = names.get_mut(ours) {
                *name = Some(theirs);
            }
        }
        value.map_dims(&|dim| dim.substitute(&|symbol| *names.get(&Dim::symbol(symbol))?));
    }
}
