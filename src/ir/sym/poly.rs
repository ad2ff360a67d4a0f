//! Polynomials over atoms: the normal form itself.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use super::Dim;
use crate::base::intern::Interner;

/// A factor that is not a sum or a product.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Atom {
    /// With the least and the greatest value that it can take. The ends of `i64` mean no bound.
    Symbol(&'static str, [i64; 2]),
    /// An integer expression that fxi does not look into, such as `TruncToInt(1.5*ToFloat(s0))`.
    Opaque(&'static str),
    Binary(Function, Key, Key),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Function {
    FloorDiv,
    Mod,
    Max,
    Min,
}

/// A known size, ordered by its structure and not by its value. `Dim` has no `Ord`, so that
/// no rule can mistake this order for a comparison of sizes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Key(pub(super) Dim);

impl Ord for Key {
    fn cmp(&self, other: &Key) -> Ordering {
        let structure = |key: &Key| (key.0.expression(), key.0.as_int());
        if self == other {
            Ordering::Equal
        } else {
            structure(self).cmp(&structure(other))
        }
    }
}

impl PartialOrd for Key {
    fn partial_cmp(&self, other: &Key) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// A coefficient times sorted atoms, which repeat for powers.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Term {
    pub(super) atoms: Vec<Atom>,
    pub(super) coefficient: i64,
}

impl Term {
    pub(super) fn constant(coefficient: i64) -> Term {
        Term {
            atoms: Vec::new(),
            coefficient,
        }
    }

    pub(super) fn times(&self, other: &Term) -> Option<Term> {
        let mut atoms = [&self.atoms[..], &other.atoms].concat();
        atoms.sort_unstable();
        Some(Term {
            atoms,
            coefficient: self.coefficient.checked_mul(other.coefficient)?,
        })
    }

    /// The term that gives this one when multiplied by `divisor`.
    pub(super) fn over(&self, divisor: &Term) -> Option<Term> {
        let mut atoms = self.atoms.clone();
        for atom in &divisor.atoms {
            atoms.remove(atoms.iter().position(|own| own == atom)?);
        }
        let exact = self.coefficient.checked_rem(divisor.coefficient)? == 0;
        exact.then(|| Term {
            atoms,
            coefficient: self.coefficient / divisor.coefficient,
        })
    }
}

/// A sum of distinct terms, highest degree first. Multiplication keeps that order, which long division needs.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Poly {
    pub(super) terms: Vec<Term>,
    /// How many coefficients and atoms it takes to write out.
    pub(super) weight: usize,
}

impl Poly {
    /// Sorts and merges `terms`. `None` if a coefficient overflows, or is the one whose magnitude does.
    pub(super) fn new(mut terms: Vec<Term>) -> Option<Poly> {
        terms.sort_by(|a, b| {
            b.atoms
                .len()
                .cmp(&a.atoms.len())
                .then_with(|| a.atoms.cmp(&b.atoms))
        });
        let mut merged: Vec<Term> = Vec::with_capacity(terms.len());
        for term in terms {
            match merged.last_mut() {
                Some(last) if last.atoms == term.atoms => {
                    last.coefficient = last.coefficient.checked_add(term.coefficient)?;
                }
                _ => merged.push(term),
            }
        }
        merged.retain(|term| term.coefficient != 0);
        if merged.iter().any(|term| !term.atoms.is_empty())
            && merged.iter().any(|term| term.coefficient == i64::MIN)
        {
            return None;
        }
        let inner = |key: &Key| key.0.expression().map_or(0, |poly| poly.weight);
        let atom_weight = |atom: &Atom| match atom {
            Atom::Binary(_, left, right) => 1 + inner(left) + inner(right),
            _ => 1,
        };
        let weight = merged.len()
            + merged
                .iter()
                .flat_map(|term| &term.atoms)
                .map(atom_weight)
                .sum::<usize>();
        Some(Poly {
            terms: merged,
            weight,
        })
    }

    pub(super) fn constant_term(&self) -> i64 {
        self.terms
            .last()
            .filter(|term| term.atoms.is_empty())
            .map_or(0, |term| term.coefficient)
    }

    pub(super) fn variable_terms(&self) -> impl Iterator<Item = &Term> {
        self.terms.iter().filter(|term| !term.atoms.is_empty())
    }
}

/// The one shared copy of a polynomial, compared by address.
#[derive(Clone, Copy, Debug, Eq)]
pub(super) struct Interned(pub(super) &'static Poly);

impl Interned {
    pub(super) fn new(poly: Poly) -> Interned {
        static POLYNOMIALS: Interner<Poly> = Interner::new();
        Interned(POLYNOMIALS.intern(Box::new(poly)))
    }
}

impl PartialEq for Interned {
    fn eq(&self, other: &Interned) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Hash for Interned {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}
