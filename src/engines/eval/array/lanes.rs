//! The primitive pointwise operations, each a loop over one block of values.

use std::ptr::fn_addr_eq;

use super::buffer::{items, items_mut};
use super::narrow_float::{decode_f8, encode_f8, round_bf16, round_f16};
use super::{Lane, Native, functions};
use crate::ir::meta::DType;

/// Compiles an expression for each width of vector, and runs the widest that this processor has.
/// Only what is inlined into it gains.
macro_rules! vectorised {
    ($body:expr) => {
        $crate::engines::eval::array::widest(
            #[inline(always)]
            || $body,
        )
    };
}
pub(crate) use vectorised;

/// The bound matters: a closure that could be called twice is reached through a shim, which is not inlined.
#[inline(always)]
pub(crate) fn widest<R>(body: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(body)
}

/// Operands and result share a lane. A comparison gives 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Op {
    Add,
    Sub,
    Mul,
    Div,
    Max,
    Min,
    Eq,
    Ne,
    Lt,
    Le,
    Select,
    Fma,
    Neg,
    Abs,
    Sqrt,
    Exp,
    Log,
    Sin,
    Cos,
    Tanh,
    Erf,
    Floor,
    /// To the nearest value of a dtype. Integers wrap around.
    Round(DType),
    /// One element at a time.
    Scalar(Function),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Function {
    Unary(fn(f64) -> f64),
    Binary(fn(f64, f64) -> f64),
    Integer(fn(i64, i64) -> i64),
}

impl PartialEq for Function {
    fn eq(&self, other: &Function) -> bool {
        match (*self, *other) {
            (Function::Unary(a), Function::Unary(b)) => fn_addr_eq(a, b),
            (Function::Binary(a), Function::Binary(b)) => fn_addr_eq(a, b),
            (Function::Integer(a), Function::Integer(b)) => fn_addr_eq(a, b),
            _ => false,
        }
    }
}

/// `out[i] = body`, where the names stand for element `i` of each operand.
macro_rules! each {
    ($out:ident, $operands:ident, |$a:ident $(, $b:ident $(, $c:ident)?)?| $body:expr) => {
        for index in 0..$out.len() {
            let $a = $operands[0][index];
            $(let $b = $operands[1][index]; $(let $c = $operands[2][index];)?)?
            $out[index] = $body;
        }
    };
}

/// A function that applies an [`Op`] in one lane. The operations that all lanes share are added.
macro_rules! lane {
    ($name:ident, $T:ty, $($op:pat => |$($operand:ident),+| $body:expr,)+) => {
        fn $name(op: Op, operands: [&[u8]; 3], out: &mut [u8]) {
            #[inline(always)]
            fn run(op: Op, a: &[$T], b: &[$T], c: &[$T], out: &mut [$T]) {
                let (operands, [zero, one]) = ([&a[..out.len()], &b[..out.len()], &c[..out.len()]], [0 as $T, 1 as $T]);
                match op {
                    Op::Add => each!(out, operands, |a, b| a.plus(b)),
                    Op::Mul => each!(out, operands, |a, b| a.times(b)),
                    Op::Max => each!(out, operands, |a, b| a.greatest(b)),
                    Op::Min => each!(out, operands, |a, b| a.least(b)),
                    Op::Eq => each!(out, operands, |a, b| if a == b { one } else { zero }),
                    Op::Ne => each!(out, operands, |a, b| if a != b { one } else { zero }),
                    Op::Lt => each!(out, operands, |a, b| if a < b { one } else { zero }),
                    Op::Le => each!(out, operands, |a, b| if a <= b { one } else { zero }),
                    Op::Select => each!(out, operands, |a, b, c| if a != zero { b } else { c }),
                    $($op => each!(out, operands, |$($operand),+| $body),)+
                }
            }
            let ([a, b, c], out) = (operands.map(items), items_mut(out));
            vectorised!(run(op, a, b, c, out))
        }
    };
}

lane! {
    in_f32, f32,
    Op::Sub => |a, b| a - b,
    Op::Div => |a, b| a / b,
    Op::Fma => |a, b, c| a.mul_add(b, c),
    Op::Neg => |a| -a,
    Op::Abs => |a| a.abs(),
    Op::Sqrt => |a| a.sqrt(),
    Op::Exp => |a| functions::exp(a),
    Op::Log => |a| functions::log(a),
    Op::Sin => |a| f64::from(a).sin() as f32,
    Op::Cos => |a| f64::from(a).cos() as f32,
    Op::Tanh => |a| functions::tanh(a),
    Op::Erf => |a| functions::erf(a),
    Op::Floor => |a| a.floor(),
    Op::Round(DType::BF16) => |a| round_bf16(a),
    Op::Round(DType::F16) => |a| round_f16(a),
    Op::Round(DType::Bool) => |a| if a != 0.0 { 1.0 } else { 0.0 },
    Op::Round(dtype) => |a| decode_f8(dtype, encode_f8(dtype, a)),
    Op::Scalar(function) => |a, b| function.real(a.into(), b.into()) as f32,
}

lane! {
    in_f64, f64,
    Op::Sub => |a, b| a - b,
    Op::Div => |a, b| a / b,
    Op::Fma => |a, b, c| a.mul_add(b, c),
    Op::Neg => |a| -a,
    Op::Abs => |a| a.abs(),
    Op::Sqrt => |a| a.sqrt(),
    Op::Exp => |a| a.exp(),
    Op::Log => |a| a.ln(),
    Op::Sin => |a| a.sin(),
    Op::Cos => |a| a.cos(),
    Op::Tanh => |a| a.tanh(),
    Op::Erf => |a| libm::erf(a),
    Op::Floor => |a| a.floor(),
    Op::Round(_) => |a| a,
    Op::Scalar(function) => |a, b| function.real(a, b),
}

lane! {
    in_i64, i64,
    Op::Sub => |a, b| a.wrapping_sub(b),
    Op::Div => |a, b| if b == 0 { 0 } else { a.wrapping_div(b) },
    Op::Fma => |a, b, c| a.times(b).plus(c),
    Op::Neg => |a| a.wrapping_neg(),
    Op::Abs => |a| a.wrapping_abs(),
    Op::Round(DType::I8) => |a| (a as i8).into(),
    Op::Round(DType::I16) => |a| (a as i16).into(),
    Op::Round(DType::I32) => |a| (a as i32).into(),
    Op::Round(dtype) => |a| (a as u64 & u64::MAX >> (64 - 8 * dtype.item_size())) as i64,
    Op::Scalar(Function::Integer(function)) => |a, b| function(a, b),
    // Kernels convert integers to floats before they ask for the others.
    _ => |a| a,
}

impl Function {
    fn real(self, a: f64, b: f64) -> f64 {
        match self {
            Function::Unary(function) => function(a),
            Function::Binary(function) => function(a, b),
            Function::Integer(function) => function(a as i64, b as i64) as f64,
        }
    }
}

/// An operation with fewer than three operands ignores the others.
pub(super) fn apply(op: Op, lane: Lane, operands: [&[u8]; 3], out: &mut [u8]) {
    match lane {
        Lane::F32 => in_f32(op, operands, out),
        Lane::F64 => in_f64(op, operands, out),
        Lane::I64 => in_i64(op, operands, out),
    }
}

pub(super) fn cast(from: Lane, to: Lane, operand: &[u8], out: &mut [u8]) {
    fn typed<A: Native, B: Native>(operand: &[u8], out: &mut [u8], convert: impl Fn(A) -> B) {
        let (operand, out) = (items::<A>(operand), items_mut::<B>(out));
        vectorised!(for (result, &value) in out.iter_mut().zip(operand) {
            *result = convert(value);
        })
    }
    // What no integer holds becomes the least one, as on the processors that PyTorch mostly runs on.
    let truncate = |value: f64| {
        if value < i64::MAX as f64 {
            value as i64
        } else {
            i64::MIN
        }
    };
    match (from, to) {
        (Lane::F32, Lane::F64) => typed::<f32, f64>(operand, out, f64::from),
        (Lane::F32, _) => typed(operand, out, |value: f32| truncate(value.into())),
        (Lane::F64, Lane::F32) => typed(operand, out, |value: f64| value as f32),
        (Lane::F64, _) => typed(operand, out, truncate),
        (Lane::I64, Lane::F32) => typed(operand, out, |value: i64| value as f32),
        (Lane::I64, _) => typed(operand, out, |value: i64| value as f64),
    }
}
