//! Floor division and remainder, as Python defines them, in normal form.

use super::Dim;
use super::poly::{Atom, Function, Key, Term};
use crate::base::limits;

pub(super) fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

impl Dim {
    /// `self // divisor`. Unknown if the divisor is 0.
    pub(crate) fn floor_div(self, divisor: impl Into<Dim>) -> Dim {
        let divisor = divisor.into();
        if let Some(lost) = self.lost_with(divisor) {
            return lost;
        }
        match (self.as_int(), divisor.as_int()) {
            (_, Some(0)) => Dim::UNKNOWN,
            (Some(a), Some(b)) => {
                let rounds_down = a
                    .checked_rem(b)
                    .is_some_and(|rest| rest != 0 && (rest < 0) != (b < 0));
                a.checked_div(b).map_or(Dim::OVERFLOW, |quotient| {
                    (quotient - i64::from(rounds_down)).into()
                })
            }
            (None, Some(b)) if b < 0 => (-self).floor_div(-divisor),
            (None, Some(b)) => self.floor_div_by_number(b),
            (_, None) => self.floor_div_by_expression(divisor),
        }
    }

    /// `self / divisor`, rounded up, for a positive divisor.
    pub(crate) fn ceil_div(self, divisor: impl Into<Dim>) -> Dim {
        (self - 1).floor_div(divisor) + 1
    }

    /// `self % divisor`, with the sign of the divisor. Unknown if the divisor is 0.
    pub(crate) fn modulo(self, divisor: impl Into<Dim>) -> Dim {
        let divisor = divisor.into();
        if let Some(lost) = self.lost_with(divisor) {
            return lost;
        }
        let rest = match (self.as_int(), divisor.as_int()) {
            (_, Some(0)) => return Dim::UNKNOWN,
            (Some(a), Some(b)) => {
                let rest = a.wrapping_rem(b);
                return Dim::from(if rest != 0 && (rest < 0) != (b < 0) {
                    rest + b
                } else {
                    rest
                });
            }
            (None, Some(b)) if b < 0 => return -(-self).modulo(-divisor),
            (None, Some(b)) => self.split_multiples(b).1,
            (_, None) if self.exact_div(divisor).is_some() => return Dim::ZERO,
            (_, None) => self,
        };
        if rest.is_reduced(divisor) {
            rest
        } else {
            Dim::atom(Atom::Binary(Function::Mod, Key(rest), Key(divisor)))
        }
    }

    /// Whether `0 <= self < divisor` is proven.
    fn is_reduced(self, divisor: Dim) -> bool {
        self.at_least(0).is_yes() && self.less_than(divisor).is_yes()
    }

    /// `(q, r)` with `self = divisor*q + r` and every coefficient of `r` in `0..divisor`.
    fn split_multiples(self, divisor: i64) -> (Dim, Dim) {
        let part = |split: fn(i64, i64) -> i64| {
            let terms = self.terms().into_iter().map(|term| Term {
                coefficient: split(term.coefficient, divisor),
                ..term
            });
            Dim::from_terms(terms.collect())
        };
        (part(i64::div_euclid), part(i64::rem_euclid))
    }

    fn floor_div_by_number(self, divisor: i64) -> Dim {
        let (whole, rest) = self.split_multiples(divisor);
        let Some(poly) = rest
            .expression()
            .filter(|_| !rest.is_reduced(divisor.into()))
        else {
            return whole;
        };

        // (g*x + c) // (g*d) is (x + c//g) // d.
        let common = poly
            .variable_terms()
            .fold(divisor.unsigned_abs(), |g, term| {
                gcd(g, term.coefficient.unsigned_abs())
            });
        if let Ok(common @ 2..) = i64::try_from(common) {
            return whole + rest.split_multiples(common).0.floor_div(divisor / common);
        }
        // (x//a + y) // d is (x + a*y) // (a*d).
        for term in poly.variable_terms().filter(|term| term.coefficient == 1) {
            if let [atom @ Atom::Binary(Function::FloorDiv, Key(x), Key(a))] = term.atoms[..]
                && let Some(product) = a.as_int().and_then(|a| a.checked_mul(divisor))
            {
                return whole + (x + (rest - Dim::atom(atom)) * a).floor_div(product);
            }
        }
        whole
            + Dim::atom(Atom::Binary(
                Function::FloorDiv,
                Key(rest),
                Key(divisor.into()),
            ))
    }

    fn floor_div_by_expression(self, divisor: Dim) -> Dim {
        if let Some(quotient) = self.exact_div(divisor) {
            return quotient;
        }
        if self.is_reduced(divisor) {
            return Dim::ZERO;
        }
        if let [term] = &divisor.terms()[..] {
            for factor in term.atoms.iter().map(|&atom| Dim::atom(atom)) {
                if let (Some(a), Some(b)) = (self.exact_div(factor), divisor.exact_div(factor)) {
                    return a.floor_div(b);
                }
            }
        }
        Dim::atom(Atom::Binary(Function::FloorDiv, Key(self), Key(divisor)))
    }

    /// The polynomial that gives this one when multiplied by `divisor`, by long division.
    pub(crate) fn exact_div(self, divisor: Dim) -> Option<Dim> {
        if let Some((a, b)) = self.as_int().zip(divisor.as_int()) {
            return (a.checked_rem(b)? == 0).then(|| (a / b).into());
        }
        let leading = divisor.terms().into_iter().next()?;
        let (mut quotient, mut rest) = (Dim::ZERO, self);
        for _ in 0..limits::EXPRESSION_SIZE {
            if rest.is(0) {
                return Some(quotient);
            }
            let step = Dim::from_terms(vec![rest.terms().first()?.over(&leading)?]);
            (quotient, rest) = (quotient + step, rest - step * divisor);
        }
        None
    }
}
