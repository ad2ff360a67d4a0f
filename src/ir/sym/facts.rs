//! What a graph's assertions have established about its symbols.
//!
//! Facts work by substitution: a symbol is replaced by one that carries its range, or by what it
//! equals. So sizes can answer questions without being handed an environment.

use rustc_hash::FxHashMap;

use super::condition::Claim;
use super::poly::{Atom, Function, Key, Term};
use super::{Condition, Dim};

#[derive(Clone, Debug, Default)]
pub(crate) struct Facts {
    /// `None` where no assertion has given that end.
    ranges: FxHashMap<&'static str, [Option<i64>; 2]>,
    /// A symbol in terms of others.
    equations: FxHashMap<&'static str, Dim>,
}

impl Facts {
    pub(crate) fn is_empty(&self) -> bool {
        self.ranges.is_empty() && self.equations.is_empty()
    }

    /// `size`, with each symbol knowing its range. [`Facts::plain`] undoes that.
    pub(crate) fn narrow(&self, size: Dim) -> Dim {
        size.substitute(&|name| {
            let ([low, high], [assumed, unbounded]) =
                (*self.ranges.get(name)?, Dim::assumed_range(name));
            // Being asserted to lie below its assumed range shows that a symbol is not a size.
            let assumed = if high.is_some_and(|high| high < assumed) {
                i64::MIN
            } else {
                assumed
            };
            Some(Dim::symbol_within(
                name,
                [low.unwrap_or(assumed), high.unwrap_or(unbounded)],
            ))
        })
    }

    pub(crate) fn plain(size: Dim) -> Dim {
        size.substitute(&|name| Some(Dim::symbol(name)))
    }

    /// `size` with the equations applied too. That decides more, but reads worse, so it is for comparisons only.
    pub(crate) fn resolve(&self, size: Dim) -> Dim {
        self.narrow(size.substitute(&|name| self.equations.get(name).copied()))
    }

    /// Whether the condition can never hold. That data is not negative is too weak an assumption to prove it on.
    pub(crate) fn refutes(&self, condition: Condition) -> bool {
        let is_bounded = |name: &&str| {
            Dim::is_backed(name)
                || self
                    .ranges
                    .get(name)
                    .is_some_and(|range| range[0].is_some())
        };
        let resolved = condition.map(|size| self.resolve(size));
        resolved.symbols().iter().all(is_bounded) && resolved.truth().is_no()
    }

    pub(crate) fn learn(&mut self, condition: Condition) {
        match condition
            .map(|size| Facts::plain(size).substitute(&|name| self.equations.get(name).copied()))
            .claim()
        {
            Claim::NotNegative(value) => self.bound(value),
            Claim::Zero(value) => {
                self.bound(value);
                self.bound(-value);
                self.solve(value);
            }
            // A value at the end of a range shortens it.
            Claim::NotZero(value) => {
                for side in [value, -value] {
                    if self.narrow(side).at_least(0).is_yes() {
                        self.bound(side - 1);
                    }
                }
            }
        }
    }

    /// Learns from `a*symbol + b >= 0`.
    fn bound(&mut self, value: Dim) {
        let Some(poly) = value.expression() else {
            return;
        };
        let [term] = poly.variable_terms().collect::<Vec<_>>()[..] else {
            return;
        };
        let [Atom::Symbol(name, _)] = term.atoms[..] else {
            return;
        };
        let (factor, constant) = (Dim::from(term.coefficient), Dim::from(poly.constant_term()));
        let [low, high] = self.ranges.entry(name).or_default();
        if term.coefficient > 0 {
            let least = (-constant).ceil_div(factor).as_int().map(|least| {
                if Dim::is_backed(name) {
                    least.max(2)
                } else {
                    least
                }
            });
            *low = least.max(*low);
        } else {
            *high = [constant.floor_div(-factor).as_int(), *high]
                .into_iter()
                .flatten()
                .min();
        }
    }

    /// Learns from `value == 0`, if that gives a symbol in terms of others, or says that it is a multiple.
    fn solve(&mut self, value: Dim) {
        let Some(poly) = value.expression() else {
            return;
        };
        let solution = |term: &Term| match term.atoms[..] {
            [Atom::Binary(Function::Mod, Key(dividend), Key(divisor))] if poly.terms.len() == 1 => {
                Some((
                    dividend.as_symbol()?,
                    dividend.floor_div(divisor.as_int()?) * divisor,
                ))
            }
            [atom @ Atom::Symbol(name, _)]
                if term.coefficient.unsigned_abs() == 1 && poly.variable_terms().count() > 1 =>
            {
                Some((name, Dim::atom(atom) - value * term.coefficient))
                    .filter(|(_, rest)| !rest.symbols().contains(&name))
            }
            _ => None,
        };
        // Symbols that data decides sort last, and are the ones to be rid of.
        if let Some((name, size)) = poly.terms.iter().rev().find_map(solution) {
            self.equations.entry(name).or_insert(size);
        }
    }
}
