//! Gives the symbols of both graphs one set of names.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::arrange::Arrange;
use crate::engines::equivalence::Side;
use crate::ir::meta::Value;
use crate::ir::sym::Dim;

#[derive(Debug, Default)]
pub(crate) struct Symbols {
    /// For each side, what its symbols stand for. Those of A are only ever bound to numbers, or to others of A.
    renamed: [FxHashMap<&'static str, Dim>; 2],
    /// Those that the inputs' sizes give a value.
    given: FxHashSet<&'static str>,
}

pub(crate) fn sizes_of(value: &Value) -> &[Dim] {
    match value {
        Value::Tensor(tensor) => tensor.shape(),
        Value::Int(size) => std::slice::from_ref(size),
        _ => &[],
    }
}

impl Symbols {
    /// Where one side has a symbol and the other a number, the two can only be compared at that number.
    pub(crate) fn of_inputs(pairs: &[[&Value; 2]]) -> Symbols {
        let sizes = pairs
            .iter()
            .flat_map(|[a, b]| sizes_of(a).iter().zip(sizes_of(b)));
        let mut sizes = Vec::from_iter(sizes.map(|(&a, &b)| (a, b)));
        sizes.arrange_by(|(_, b)| b.as_symbol().is_none());
        let mut symbols = Symbols::default();
        for (a, b) in sizes {
            let is_new = |name: &&str| !symbols.renamed[1].contains_key(name);
            match (&a.symbols()[..], &b.symbols()[..]) {
                _ if let Some(name) = b.as_symbol().filter(is_new) => {
                    _ = symbols.renamed[1].insert(name, a)
                }
                ([ours], [theirs]) if is_new(theirs) => {
                    _ = symbols.renamed[1].insert(theirs, Dim::symbol(ours))
                }
                _ => symbols.specialise(symbols.size(Side::A, a), symbols.size(Side::B, b)),
            }
        }
        let all = pairs.iter().flat_map(|[a, _]| sizes_of(a));
        symbols.given = all
            .flat_map(|&size| symbols.size(Side::A, size).symbols())
            .collect();
        symbols
    }

    fn specialise(&mut self, ours: Dim, theirs: Dim) {
        let bound = |symbol: Dim, to: Dim| {
            let name = symbol
                .as_symbol()
                .filter(|name| !to.symbols().contains(name))?;
            Some((name, to))
        };
        if let Some((name, to)) = bound(ours, theirs).or(bound(theirs, ours)) {
            let replace =
                |size: &mut Dim| *size = size.substitute(&|own| (own == name).then_some(to));
            self.renamed[0].values_mut().for_each(replace);
            self.renamed[0].insert(name, to);
        }
    }

    /// What A's symbols had to be bound to.
    pub(crate) fn specialised(&self) -> Vec<(&'static str, Dim)> {
        let mut bound = Vec::from_iter(self.renamed[0].iter().map(|(&name, &to)| (name, to)));
        bound.arrange_by(|&(name, _)| name);
        bound
    }

    pub(crate) fn size(&self, side: Side, size: Dim) -> Dim {
        if size.as_int().is_some() {
            return size;
        }
        let own = match side {
            Side::A => size,
            // A symbol that no input of B has must not be taken for one of A's inputs.
            Side::B => size.substitute(&|name| {
                let apart = || {
                    self.given
                        .contains(name)
                        .then(|| Dim::symbol(&format!("{name}_b")))
                };
                self.renamed[1].get(name).copied().or_else(apart)
            }),
        };
        own.substitute(&|name| self.renamed[0].get(name).copied())
    }

    pub(crate) fn value(&self, side: Side, value: &Value) -> Value {
        let mut value = value.clone();
        if !self.renamed[1].is_empty() || !self.renamed[0].is_empty() {
            value.map_dims(&|size| self.size(side, size));
        }
        value
    }

    /// Whether its sizes follow from the inputs' sizes. Any other symbol may mean two things in two graphs.
    pub(crate) fn is_plain(&self, value: &Value) -> bool {
        let is_given = |size: &Dim| {
            let symbols = size.symbols();
            !symbols.is_empty() && symbols.iter().all(|name| self.given.contains(name))
        };
        match value {
            Value::Tensor(_) | Value::Int(_) => sizes_of(value)
                .iter()
                .all(|size| size.as_int().is_some() || is_given(size)),
            Value::Tuple(items) => items.iter().all(|item| self.is_plain(item)),
            Value::None => true,
            _ => false,
        }
    }
}
