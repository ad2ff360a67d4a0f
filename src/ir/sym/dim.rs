//! The size type: its arithmetic, and the questions that rules ask of it.

use std::cmp::Ordering;
use std::iter::{Product, Sum};
use std::ops::{Add, Mul, Neg, Sub};

use super::poly::{Atom, Function, Interned, Key, Poly, Term};
use super::{Truth, bounds};
use crate::base::{intern, limits};

/// A size, stride or offset: a number, an expression over symbols, or unknown.
///
/// Expressions are kept in a normal form, which `==` compares.
///
/// ```
/// use fxi::Dim;
///
/// let batch = Dim::symbol("s0");
/// assert_eq!((batch + 1) * 2 - 2, batch + batch);
/// assert_eq!((batch * 64).to_string(), "64*s0");
/// assert_eq!(Dim::from(64).as_int(), Some(64));
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Dim(Repr);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Repr {
    Int(i64),
    Expression(Interned),
    Unknown,
    Overflow,
}

impl Dim {
    pub(crate) const ZERO: Dim = Dim(Repr::Int(0));
    pub(crate) const ONE: Dim = Dim(Repr::Int(1));
    pub(crate) const UNKNOWN: Dim = Dim(Repr::Unknown);
    pub(crate) const OVERFLOW: Dim = Dim(Repr::Overflow);

    /// The symbol with this name, such as `s0` or `u0`.
    pub fn symbol(name: &str) -> Dim {
        Dim::symbol_within(name, Dim::assumed_range(name))
    }

    pub(super) fn symbol_within(name: &str, range: [i64; 2]) -> Dim {
        if range[0] == range[1] {
            range[0].into()
        } else {
            Dim::atom(Atom::Symbol(intern::name(name), range))
        }
    }

    /// Whether a symbol stands for an input's size, and not for something that data decides.
    pub(crate) fn is_backed(name: &str) -> bool {
        name.strip_prefix('s')
            .is_some_and(|rest| rest.parse::<u64>().is_ok())
    }

    pub(super) fn assumed_range(name: &str) -> [i64; 2] {
        [if Dim::is_backed(name) { 2 } else { 0 }, i64::MAX]
    }

    /// An integer known only by the text of its expression.
    pub(crate) fn opaque(text: &str) -> Dim {
        Dim::atom(Atom::Opaque(intern::name(text)))
    }

    /// The number, if this is one.
    pub fn as_int(self) -> Option<i64> {
        match self.0 {
            Repr::Int(value) => Some(value),
            _ => None,
        }
    }

    /// Whether this is a number or an expression.
    pub fn is_known(self) -> bool {
        matches!(self.0, Repr::Int(_) | Repr::Expression(_))
    }

    /// Whether this is the very number `value`.
    pub(crate) fn is(self, value: i64) -> bool {
        self.0 == Repr::Int(value)
    }

    pub(crate) fn equals(self, other: impl Into<Dim>) -> Truth {
        match (self, other.into()) {
            (Dim(Repr::Int(a)), Dim(Repr::Int(b))) => (a == b).into(),
            (a, b) if a == b && a.is_known() => Truth::Yes,
            (a, b) => bounds::is_zero(a - b),
        }
    }

    /// Whether the two can never be equal.
    pub(crate) fn differs(self, other: impl Into<Dim>) -> bool {
        self.equals(other).is_no()
    }

    pub(crate) fn at_least(self, other: impl Into<Dim>) -> Truth {
        match (self, other.into()) {
            (Dim(Repr::Int(a)), Dim(Repr::Int(b))) => (a >= b).into(),
            // Nothing exceeds these, and `slice` uses them for "to the end".
            (Dim(Repr::Int(i64::MAX)), _) | (_, Dim(Repr::Int(i64::MIN))) => Truth::Yes,
            (a, b) => bounds::is_non_negative(a - b),
        }
    }

    pub(crate) fn less_than(self, other: impl Into<Dim>) -> Truth {
        !self.at_least(other)
    }

    pub(crate) fn greater_than(self, other: impl Into<Dim>) -> Truth {
        other.into().less_than(self)
    }

    /// How two strides are ordered. `n*k` counts as greater than `k` even if `n` may be 1,
    /// because the stride of a dimension of size 1 cannot matter.
    pub(crate) fn order(self, other: Dim) -> Option<Ordering> {
        match (self.0, other.0) {
            (Repr::Int(a), Repr::Int(b)) => Some(a.cmp(&b)),
            _ if self.equals(other).is_yes() => Some(Ordering::Equal),
            _ if self.at_least(other).is_yes() => Some(Ordering::Greater),
            _ if other.at_least(self).is_yes() => Some(Ordering::Less),
            _ => None,
        }
    }

    pub(crate) fn max(self, other: impl Into<Dim>) -> Dim {
        self.extreme(other.into(), Function::Max)
    }

    pub(crate) fn min(self, other: impl Into<Dim>) -> Dim {
        self.extreme(other.into(), Function::Min)
    }

    fn extreme(self, other: Dim, function: Function) -> Dim {
        let pick = |larger, smaller| {
            if function == Function::Max {
                larger
            } else {
                smaller
            }
        };
        if let Some(lost) = self.lost_with(other) {
            lost
        } else if self.at_least(other).is_yes() {
            pick(self, other)
        } else if other.at_least(self).is_yes() {
            pick(other, self)
        } else {
            let (a, b) = (Key(self), Key(other));
            Dim::atom(Atom::Binary(function, a.min(b), a.max(b)))
        }
    }

    /// `self ** exponent`, if the exponent is a small natural number.
    pub(crate) fn power(self, exponent: Dim) -> Option<Dim> {
        let exponent = exponent
            .as_int()
            .filter(|exponent| (0..=64).contains(exponent))?;
        Some((0..exponent).map(|_| self).product())
    }

    /// The name, if this is a lone symbol.
    pub(crate) fn as_symbol(self) -> Option<&'static str> {
        match &self.expression()?.terms[..] {
            [
                Term {
                    atoms,
                    coefficient: 1,
                },
            ] => match atoms[..] {
                [Atom::Symbol(name, _)] => Some(name),
                _ => None,
            },
            _ => None,
        }
    }

    /// The symbols that occur in this size, with repeats.
    pub(crate) fn symbols(self) -> Vec<&'static str> {
        let atoms = self
            .expression()
            .into_iter()
            .flat_map(|poly| &poly.terms)
            .flat_map(|term| &term.atoms);
        let symbols = |atom: &Atom| match *atom {
            Atom::Symbol(name, _) => vec![name],
            Atom::Opaque(_) => Vec::new(),
            Atom::Binary(_, left, right) => [left.0.symbols(), right.0.symbols()].concat(),
        };
        atoms.flat_map(symbols).collect()
    }

    /// Puts a size in place of each symbol for which `replacement` has one.
    pub(crate) fn substitute(self, replacement: &impl Fn(&str) -> Option<Dim>) -> Dim {
        self.map_atoms(|atom| match atom {
            Atom::Symbol(name, _) => replacement(name).unwrap_or_else(|| Dim::atom(atom)),
            Atom::Opaque(_) => Dim::atom(atom),
            Atom::Binary(function, left, right) => {
                let (left, right) = (
                    left.0.substitute(replacement),
                    right.0.substitute(replacement),
                );
                match function {
                    Function::FloorDiv => left.floor_div(right),
                    Function::Mod => left.modulo(right),
                    Function::Max => left.max(right),
                    Function::Min => left.min(right),
                }
            }
        })
    }

    pub(super) fn map_atoms(self, map: impl Fn(Atom) -> Dim) -> Dim {
        let Some(poly) = self.expression() else {
            return self;
        };
        poly.terms
            .iter()
            .map(|term| {
                term.atoms.iter().map(|&atom| map(atom)).product::<Dim>() * term.coefficient
            })
            .sum()
    }

    /// The result of any operation on the two, if either has overflowed or is unknown.
    pub(super) fn lost_with(self, other: Dim) -> Option<Dim> {
        [Dim::OVERFLOW, Dim::UNKNOWN]
            .into_iter()
            .find(|&lost| self == lost || other == lost)
    }

    pub(super) fn atom(atom: Atom) -> Dim {
        Dim::from_terms(vec![Term {
            atoms: vec![atom],
            coefficient: 1,
        }])
    }

    pub(super) fn expression(self) -> Option<&'static Poly> {
        match self.0 {
            Repr::Expression(Interned(poly)) => Some(poly),
            _ => None,
        }
    }

    pub(super) fn terms(self) -> Vec<Term> {
        match self.0 {
            Repr::Int(value) if value != 0 => vec![Term::constant(value)],
            Repr::Expression(Interned(poly)) => poly.terms.clone(),
            _ => Vec::new(),
        }
    }

    pub(super) fn from_terms(terms: Vec<Term>) -> Dim {
        match Poly::new(terms) {
            // The symbols may yet bring the value into range, so nothing is proven.
            None => Dim::UNKNOWN,
            Some(poly) if poly.variable_terms().next().is_none() => poly.constant_term().into(),
            Some(poly) if poly.weight > limits::EXPRESSION_SIZE => Dim::UNKNOWN,
            Some(poly) => Dim(Repr::Expression(Interned::new(poly))),
        }
    }

    #[cold]
    fn add_symbolic(self, other: Dim) -> Dim {
        self.lost_with(other)
            .unwrap_or_else(|| Dim::from_terms([self.terms(), other.terms()].concat()))
    }

    #[cold]
    fn mul_symbolic(self, other: Dim) -> Dim {
        if self.is(0) || other.is(0) {
            return Dim::ZERO;
        }
        self.lost_with(other).unwrap_or_else(|| {
            let (left, right) = (self.terms(), other.terms());
            let products: Option<Vec<Term>> = left
                .iter()
                .flat_map(|a| right.iter().map(|b| a.times(b)))
                .collect();
            products.map_or(Dim::UNKNOWN, Dim::from_terms)
        })
    }
}

impl From<i64> for Dim {
    fn from(value: i64) -> Dim {
        Dim(Repr::Int(value))
    }
}

impl<T: Into<Dim>> Add<T> for Dim {
    type Output = Dim;

    #[inline]
    fn add(self, other: T) -> Dim {
        match (self, other.into()) {
            (Dim(Repr::Int(a)), Dim(Repr::Int(b))) => {
                a.checked_add(b).map_or(Dim::OVERFLOW, Dim::from)
            }
            (a, b) => a.add_symbolic(b),
        }
    }
}

impl<T: Into<Dim>> Sub<T> for Dim {
    type Output = Dim;

    #[inline]
    fn sub(self, other: T) -> Dim {
        match (self, other.into()) {
            (Dim(Repr::Int(a)), Dim(Repr::Int(b))) => {
                a.checked_sub(b).map_or(Dim::OVERFLOW, Dim::from)
            }
            (a, b) => a.add_symbolic(-b),
        }
    }
}

impl<T: Into<Dim>> Mul<T> for Dim {
    type Output = Dim;

    #[inline]
    fn mul(self, other: T) -> Dim {
        match (self, other.into()) {
            (Dim(Repr::Int(a)), Dim(Repr::Int(b))) => {
                a.checked_mul(b).map_or(Dim::OVERFLOW, Dim::from)
            }
            (a, b) => a.mul_symbolic(b),
        }
    }
}

impl Neg for Dim {
    type Output = Dim;

    fn neg(self) -> Dim {
        self * -1
    }
}

impl Sum for Dim {
    fn sum<I: Iterator<Item = Dim>>(sizes: I) -> Dim {
        sizes.fold(Dim::ZERO, Add::add)
    }
}

impl Product for Dim {
    fn product<I: Iterator<Item = Dim>>(sizes: I) -> Dim {
        sizes.fold(Dim::ONE, Mul::mul)
    }
}
