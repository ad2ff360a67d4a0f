//! Finds the values of a graph's symbols from the sizes of its inputs.

use rustc_hash::FxHashMap;

use crate::ir::meta::Value;
use crate::ir::sym::Dim;

#[derive(Clone, Debug, Default)]
pub(super) struct Symbols(FxHashMap<String, i64>);

impl Symbols {
    /// A symbol keeps the first value that it gets.
    pub(super) fn suggest(&mut self, name: &str, value: i64) {
        self.0.entry(name.into()).or_insert(value);
    }

    pub(super) fn apply(&self, size: Dim) -> Dim {
        size.substitute(&|name| self.0.get(name).map(|&value| value.into()))
    }

    pub(super) fn applied(&self, value: &Value) -> Value {
        let mut value = value.clone();
        value.map_dims(&|size| self.apply(size));
        value
    }

    /// Learns from each claim beside what it is in fact: first the symbols that stand alone, then those in expressions.
    pub(super) fn learn(&mut self, pairs: &[(&Value, Value)]) {
        let sizes = |value: &Value| {
            value
                .as_tensor()
                .map_or_else(|| value.dims(), |tensor| tensor.shape().into())
        };
        let equations: Vec<(Dim, i64)> = pairs
            .iter()
            .flat_map(|(claimed, actual)| sizes(claimed).into_iter().zip(sizes(actual)))
            .filter_map(|(claimed, actual)| {
                Some((claimed, actual.as_int()?)).filter(|_| claimed.as_int().is_none())
            })
            .collect();
        for &(claimed, actual) in &equations {
            claimed
                .as_symbol()
                .into_iter()
                .for_each(|name| self.suggest(name, actual));
        }
        for &(claimed, actual) in &equations {
            let claimed = self.apply(claimed);
            if let [name] = claimed.symbols()[..] {
                self.suggest(name, solve(claimed, actual));
            }
        }
    }
}

/// The least value of its one symbol at which `size` reaches `wanted`, if it grows with that symbol.
fn solve(size: Dim, wanted: i64) -> i64 {
    let (mut low, mut high) = (0i64, 1 << 40);
    while low < high {
        let middle = low.midpoint(high);
        let is_short = size
            .substitute(&|_| Some(middle.into()))
            .as_int()
            .is_some_and(|value| value < wanted);
        (low, high) = if is_short {
            (middle + 1, high)
        } else {
            (low, middle)
        };
    }
    low
}
