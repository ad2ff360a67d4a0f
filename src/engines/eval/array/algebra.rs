//! Pointwise arithmetic on arrays. All of it is deferred, broadcasts, and rounds to its dtype.

use std::ops;

use super::lanes::{Function, Op};
use super::program::{Instruction, Program, Work};
use super::walk::Access;
use super::{Array, Lane, Sizes, broadcast, fastest_first, packed, row_major};
use crate::ir::meta::DType;
use crate::ir::meta::promote::promote;

/// An operand with more steps than this is computed, so that building a program takes linear time.
const LONGEST_PROGRAM: usize = 48;

/// An array, or a number that takes the dtype of the array that it meets.
pub(crate) trait Operand {
    fn beside(self, other: &Array) -> Array;
}

impl Operand for Array {
    fn beside(self, _: &Array) -> Array {
        self
    }
}

impl Operand for &Array {
    fn beside(self, _: &Array) -> Array {
        self.clone()
    }
}

impl Operand for f64 {
    fn beside(self, other: &Array) -> Array {
        Array::number(self, other.dtype)
    }
}

macro_rules! methods {
    (unary: $($unary:ident $op:ident,)+; binary: $($binary:ident $with:ident,)+; tests: $($test:ident $by:ident,)+) => {
        $(pub(crate) fn $unary(&self) -> Array {
            Array::apply(Op::$op, &[self], self.dtype)
        })+
        $(pub(crate) fn $binary(&self, other: impl Operand) -> Array {
            self.binary(Op::$with, &other.beside(self))
        })+
        $(pub(crate) fn $test(&self, other: impl Operand) -> Array {
            self.compare(Op::$by, &other.beside(self))
        })+
    };
}

impl Array {
    pub(crate) fn number(value: f64, dtype: DType) -> Array {
        match dtype.lane() {
            _ if dtype == DType::Bool => Array::constant(f64::from(value != 0.0).to_bits(), dtype),
            Lane::I64 => Array::integer(value as i64).to(dtype),
            Lane::F32 => Array::constant(value.to_bits(), DType::F32).to(dtype),
            Lane::F64 => Array::constant(value.to_bits(), DType::F64).to(dtype),
        }
    }

    pub(crate) fn integer(value: i64) -> Array {
        Array::constant(value as u64, DType::I64)
    }

    fn constant(bits: u64, dtype: DType) -> Array {
        Array::deferred(
            Program::leaf(Work::Constant(bits), dtype.lane()),
            dtype,
            &[],
            Sizes::new(),
        )
    }

    /// One number in every place. It is a broadcast view, and so not to be written to.
    pub(crate) fn full(value: f64, dtype: DType, shape: &[usize]) -> Array {
        Array::number(value, dtype).expand(shape)
    }

    /// The address of each element under this layout.
    pub(crate) fn addresses(shape: &[usize], strides: &[usize], offset: usize) -> Array {
        let program = Program::leaf(
            Work::Position(Access::new(shape, strides, offset)),
            Lane::I64,
        );
        Array::deferred(program, DType::I64, shape, row_major(shape))
    }

    pub(crate) fn iota(length: usize) -> Array {
        Array::addresses(&[length], &[1], 0)
    }

    /// This array, if it has the dtype.
    pub(crate) fn to(&self, dtype: DType) -> Array {
        match (self.dtype, dtype) {
            (from, to) if from == to => self.clone(),
            (_, to) if to.is_complex() => Array::complex(to, self.parts()),
            (from, DType::Bool) if from.is_complex() => {
                self.parts()[0].ne(0.0).maximum(self.parts()[1].ne(0.0))
            }
            (from, _) if from.is_complex() => self.parts()[0].to(dtype),
            (_, DType::Bool) => self.ne(0.0),
            (DType::U64, to) if to.is_float() => {
                let signed = self.to(DType::I64).to(DType::F64);
                signed
                    .lt(0.0)
                    .choose(&signed + 2f64.powi(64), &signed)
                    .to(dtype)
            }
            (from, _) => {
                let mut program = self.program_in(dtype.lane());
                if from != DType::Bool {
                    round(&mut program, dtype);
                }
                Array::like(program, dtype, &self.shape, &[self])
            }
        }
    }

    pub(crate) fn wide(&self) -> Array {
        self.to(self.dtype.wide())
    }

    fn program_in(&self, lane: Lane) -> Program {
        let mut program = self.program();
        if program.steps.len() > LONGEST_PROGRAM {
            program = self.compute().program();
        }
        if program.lane() != lane {
            program.then(Work::Cast, lane);
        }
        program
    }

    /// The result of `program`, with its axes in the order of the first operand that has them all.
    pub(super) fn like(
        program: Program,
        dtype: DType,
        shape: &[usize],
        operands: &[&Array],
    ) -> Array {
        let is_whole = |x: &&&Array| {
            x.shape[..] == *shape
                && x.shape
                    .iter()
                    .zip(&x.strides)
                    .all(|a| *a.0 == 1 || *a.1 > 0)
        };
        let model = operands.iter().find(is_whole);
        let strides = model.map_or_else(
            || row_major(shape),
            |model| packed(shape, fastest_first(&model.strides)),
        );
        Array::deferred(program, dtype, shape, strides)
    }

    fn program_of(op: Op, operands: &[&Array], lane: Lane) -> (Program, Sizes) {
        let (shape, mut program) = (
            broadcast(operands.iter().map(|x| &x.shape)),
            Program::default(),
        );
        let operands = operands
            .iter()
            .map(|x| program.absorb(x.expand(&shape).program_in(lane)))
            .collect();
        program.steps.push(Instruction {
            work: Work::Apply(op),
            lane,
            operands,
        });
        (program, shape)
    }

    fn apply(op: Op, operands: &[&Array], dtype: DType) -> Array {
        let (mut program, shape) = Array::program_of(op, operands, dtype.lane());
        if !matches!(op, Op::Max | Op::Min | Op::Select) {
            round(&mut program, dtype);
        }
        Array::like(program, dtype, &shape, operands)
    }

    fn common(&self, other: &Array) -> DType {
        promote(self.dtype, other.dtype).unwrap_or(self.dtype)
    }

    fn binary(&self, op: Op, other: &Array) -> Array {
        Array::apply(op, &[self, other], self.common(other))
    }

    fn compare(&self, op: Op, other: &Array) -> Array {
        let (mut program, shape) = Array::program_of(op, &[self, other], self.common(other).lane());
        if program.lane() != Lane::F32 {
            program.then(Work::Cast, Lane::F32);
        }
        Array::like(program, DType::Bool, &shape, &[self, other])
    }

    methods! {
        unary: abs Abs, sqrt Sqrt, exp Exp, log Log, sin Sin, cos Cos, tanh Tanh, erf Erf, floor Floor,;
        binary: maximum Max, minimum Min,;
        tests: eq Eq, ne Ne, lt Lt, le Le,
    }

    pub(crate) fn gt(&self, other: impl Operand) -> Array {
        other.beside(self).lt(self)
    }

    pub(crate) fn ge(&self, other: impl Operand) -> Array {
        other.beside(self).le(self)
    }

    pub(crate) fn is_nan(&self) -> Array {
        self.ne(self)
    }

    pub(crate) fn square(&self) -> Array {
        self * self
    }

    /// `self * factor + addend`, rounded once.
    pub(crate) fn fma(&self, factor: &Array, addend: &Array) -> Array {
        Array::apply(Op::Fma, &[self, factor, addend], self.dtype)
    }

    /// `chosen` where this mask is true, and `other` elsewhere.
    pub(crate) fn choose(
        &self,
        chosen: impl std::borrow::Borrow<Array>,
        other: impl Operand,
    ) -> Array {
        let (chosen, other) = (chosen.borrow(), other.beside(chosen.borrow()));
        Array::apply(Op::Select, &[self, chosen, &other], chosen.common(&other))
    }

    /// `value` where `mask` is true, and this elsewhere.
    pub(crate) fn unless(&self, mask: Array, value: impl Operand) -> Array {
        mask.choose(value.beside(self), self)
    }

    pub(crate) fn map(&self, function: fn(f64) -> f64) -> Array {
        Array::apply(Op::Scalar(Function::Unary(function)), &[self], self.dtype)
    }

    pub(crate) fn zip(&self, other: impl Operand, function: fn(f64, f64) -> f64) -> Array {
        self.binary(Op::Scalar(Function::Binary(function)), &other.beside(self))
    }

    pub(crate) fn zip_integers(&self, other: impl Operand, function: fn(i64, i64) -> i64) -> Array {
        self.binary(Op::Scalar(Function::Integer(function)), &other.beside(self))
    }

    /// Reverses the order along these axes.
    pub(crate) fn flip(&self, axes: &[usize]) -> Array {
        let mut program = self.program_in(self.dtype.lane());
        for access in program.accesses_mut() {
            for &axis in axes {
                access.offset += (self.shape[axis] as i64 - 1) * access.strides[axis];
                access.strides[axis] = -access.strides[axis];
            }
        }
        Array::like(program, self.dtype, &self.shape, &[self])
    }
}

fn round(program: &mut Program, dtype: DType) {
    if !matches!(dtype, DType::F32 | DType::F64 | DType::I64 | DType::U64) {
        program.then(Work::Apply(Op::Round(dtype)), dtype.lane());
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $op:ident,)+) => {$(
        impl<T: Operand> ops::$trait<T> for &Array {
            type Output = Array;

            fn $method(self, other: T) -> Array {
                self.binary(Op::$op, &other.beside(self))
            }
        }

        impl<T: Operand> ops::$trait<T> for Array {
            type Output = Array;

            fn $method(self, other: T) -> Array {
                (&self).$method(other)
            }
        }
    )+};
}

// `&` and `|` are for masks. Integers divide towards zero.
operators! {
    Add add Add,
    Sub sub Sub,
    Mul mul Mul,
    Div div Div,
    BitAnd bitand Min,
    BitOr bitor Max,
}

impl Array {
    pub(crate) fn negated(&self) -> Array {
        Array::apply(Op::Neg, &[self], self.dtype)
    }

    /// What a division of integers leaves. It has the sign of the dividend.
    pub(crate) fn truncated_remainder(&self, divisor: impl Operand) -> Array {
        let divisor = divisor.beside(self);
        self - self / &divisor * divisor
    }

    /// `value - self`
    pub(crate) fn taken_from(&self, value: f64) -> Array {
        value.beside(self) - self
    }

    pub(crate) fn reciprocal(&self) -> Array {
        1.0.beside(self) / self
    }

    pub(crate) fn not(&self) -> Array {
        self.eq(0.0)
    }
}
