//! The identities of the functions and reductions that are no sums or products.

use super::terms::{Ring, Term, Terms, View};
use crate::engines::equivalence::program::Token;
use crate::ir::meta::DType;
use crate::ir::sym::Dim;

/// How deep a product is taken apart.
const PRODUCT_DEPTH: usize = 6;

impl Ring {
    /// The 8-bit floats round too coarsely to stand for the reals.
    pub(super) fn of(dtype: DType) -> Option<Ring> {
        match dtype {
            DType::F16 | DType::BF16 | DType::F32 | DType::F64 => Some(Ring::Real),
            DType::I32 | DType::I64 => Some(Ring::Whole(dtype)),
            _ => None,
        }
    }
}

/// What matters of a dtype, up to rounding.
pub(super) fn kind_of(dtype: DType) -> Token {
    match Ring::of(dtype) {
        Some(Ring::Real) => Token::Word("real"),
        _ => Token::DType(dtype),
    }
}

impl Terms {
    pub(super) fn function(&mut self, name: Vec<Token>, mut operands: Vec<View>) -> View {
        operands.iter_mut().for_each(|operand| self.round(operand));
        self.pointwise(operands, |operands| Term::Function(name, operands))
    }

    /// Unless something is computed in `f64`, kernels take a fraction as an `f32`.
    fn round(&mut self, view: &mut View) {
        if let Some(value) = self.as_number(view)
            && self.rounding > 1e-10
            && (value.fract() != 0.0 || value.abs() > 1e19)
        {
            *view = self.number(f64::from(value as f32), view.layout.len());
        }
    }

    pub(super) fn named(&mut self, name: &'static str, operands: Vec<View>) -> View {
        self.function(vec![Token::Word(name)], operands)
    }

    pub(super) fn symmetric(&mut self, name: &'static str, mut operands: [View; 2]) -> View {
        operands.iter_mut().for_each(|operand| self.round(operand));
        self.commuting(operands, |pair| {
            Term::Function(vec![Token::Word(name)], pair.into())
        })
    }

    /// The operand, if `view` is this function of one.
    fn operand_of(&mut self, name: &'static str, view: &View) -> Option<View> {
        match self.get(view.term) {
            Term::Function(own, operands) if *own == [Token::Word(name)] => {
                let operand = operands[0].clone();
                Some(self.look(&operand, &view.layout))
            }
            _ => None,
        }
    }

    pub(super) fn converted(&mut self, view: View, from: DType, to: DType) -> View {
        let (number, length) = (self.as_number(&view), view.layout.len());
        let is_size = matches!(self.get(view.term), Term::Size(_));
        match (number, Ring::of(to)) {
            _ if kind_of(from) == kind_of(to) => view,
            (Some(value), _) if to == DType::Bool => self.number(f64::from(value != 0.0), length),
            (Some(0.0 | 1.0), _) | (Some(_), Some(Ring::Real)) => view,
            (Some(value), Some(_)) if value.abs() < 2e9 => self.number(value.trunc() + 0.0, length),
            (_, Some(Ring::Real)) if is_size => view,
            _ => self.function(
                vec![Token::Word("cast"), kind_of(from), kind_of(to)],
                vec![view],
            ),
        }
    }

    pub(super) fn reciprocal(&mut self, view: View) -> View {
        self.reciprocal_within(view, PRODUCT_DEPTH)
    }

    /// A value is never cancelled against its reciprocal, since it may be zero.
    fn reciprocal_within(&mut self, view: View, depth: usize) -> View {
        if let Some(inverse) = self
            .as_number(&view)
            .map(f64::recip)
            .filter(|it| it.is_finite())
        {
            return self.number(inverse, view.layout.len());
        }
        if let Some(operand) = self.operand_of("reciprocal", &view) {
            return operand;
        }
        match self.factors(&view).filter(|_| depth > 0) {
            Some(factors) => {
                let [a, b] = factors.map(|factor| self.reciprocal_within(factor, depth - 1));
                self.mul(Ring::Real, a, b)
            }
            None => self.named("reciprocal", vec![view]),
        }
    }

    pub(super) fn square_root(&mut self, view: View) -> View {
        match self.as_number(&view).filter(|&value| value >= 0.0) {
            Some(value) => self.number(value.sqrt(), view.layout.len()),
            None => self.named("sqrt", vec![view]),
        }
    }

    /// `None` unless the power is a small whole number, or a square root.
    pub(super) fn power(&mut self, ring: Ring, base: View, exponent: f64) -> Option<View> {
        Some(match exponent {
            _ if exponent < 0.0 && ring == Ring::Real => {
                let power = self.power(ring, base, -exponent)?;
                self.reciprocal(power)
            }
            0.5 if ring == Ring::Real => self.square_root(base),
            0.0 => self.number(1.0, base.layout.len()),
            1.0 | 2.0 | 3.0 | 4.0 => {
                let lower = self.power(ring, base.clone(), exponent - 1.0)?;
                self.mul(ring, lower, base)
            }
            _ => return None,
        })
    }

    pub(super) fn not(&mut self, view: View) -> View {
        match self.as_number(&view) {
            Some(value) => self.number(1.0 - value, view.layout.len()),
            None => {
                (self.operand_of("not", &view)).unwrap_or_else(|| self.named("not", vec![view]))
            }
        }
    }

    /// `and` or `or`: the one for which `neutral` changes nothing.
    pub(super) fn junction(&mut self, neutral: f64, [a, b]: [View; 2]) -> View {
        match (self.as_number(&a), self.as_number(&b)) {
            (Some(value), _) => {
                if value == neutral {
                    b
                } else {
                    a
                }
            }
            (_, Some(value)) => {
                if value == neutral {
                    a
                } else {
                    b
                }
            }
            _ if a == b => a,
            _ => self.symmetric(if neutral == 1.0 { "and" } else { "or" }, [a, b]),
        }
    }

    pub(super) fn choice(&mut self, condition: View, yes: View, no: View) -> View {
        match self.as_number(&condition) {
            _ if yes == no => yes,
            Some(value) => {
                if value != 0.0 {
                    yes
                } else {
                    no
                }
            }
            None => match self.operand_of("not", &condition) {
                Some(opposite) => self.choice(opposite, no, yes),
                None => self.named("where", vec![condition, yes, no]),
            },
        }
    }

    pub(super) fn sum(&mut self, ring: Ring, view: View, count: Dim, length: Dim) -> View {
        if count.is(1) {
            return view;
        }
        self.reduced(view, count, length, |operand| {
            Term::Sum(ring, operand, count)
        })
    }

    /// The greatest or the least of each run. A positive factor goes outside.
    pub(super) fn extreme(
        &mut self,
        name: &'static str,
        view: View,
        count: Dim,
        length: Dim,
    ) -> View {
        if count.is(1) {
            return view;
        }
        for [factor, rest] in
            (self.factors(&view).into_iter()).flat_map(|[a, b]| [[a.clone(), b.clone()], [b, a]])
        {
            if let Some(factor) = self.as_number(&factor).filter(|&factor| factor > 0.0) {
                let extreme = self.reduced(rest, count, length, |it| Term::Reduce(name, it, count));
                return self.scaled(Ring::Real, extreme, factor);
            }
        }
        self.reduced(view, count, length, |operand| {
            Term::Reduce(name, operand, count)
        })
    }
}
