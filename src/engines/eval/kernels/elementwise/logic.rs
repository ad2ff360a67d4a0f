//! Comparisons, tests, bitwise operators, and choosing by a mask.

use crate::engines::eval::kernels::prelude::*;
use crate::ir::meta::promote::{Strength, result_type};

kernels! {
    "eq" | "prims.eq" => |call| compare(call, Array::eq),
    "ne" | "not_equal" | "prims.ne" => |call| compare(call, Array::ne),
    "lt" | "less" | "prims.lt" => |call| compare(call, Array::lt),
    "le" | "less_equal" | "prims.le" => |call| compare(call, Array::le),
    "gt" | "greater" | "prims.gt" => |call| compare(call, Array::gt),
    "ge" | "greater_equal" | "prims.ge" => |call| compare(call, Array::ge),
    "isclose" => is_close,
    "isnan" => |call| call.tensor(0).is_nan(),
    "isinf" => |call| real(call).abs().eq(f64::INFINITY),
    "isposinf" => |call| real(call).eq(f64::INFINITY),
    "isneginf" => |call| real(call).eq(f64::NEG_INFINITY),
    "isfinite" | "prims.isfinite" => |call| real(call).abs().lt(f64::INFINITY),
    "isreal" => |_| Array::integer(1),
    "signbit" | "prims.signbit" => |call| real(call).map(|x| x.is_sign_negative().into()),
    "logical_not" => |call| call.tensor(0).not(),
    "logical_and" => |call| call.operand(0) & call.operand(1),
    "logical_or" => |call| call.operand(0) | call.operand(1),
    "logical_xor" => |call| call.operand(0).ne(call.operand(1)),
    "bitwise_not" | "prims.bitwise_not" => not,
    "bitwise_and" | "__and__" | "prims.bitwise_and" => |call| bitwise(call, Array::minimum, |a, b| a & b),
    "bitwise_or" | "__or__" | "prims.bitwise_or" => |call| bitwise(call, Array::maximum, |a, b| a | b),
    "bitwise_xor" | "__xor__" | "prims.bitwise_xor" => |call| bitwise(call, Array::ne, |a, b| a ^ b),
    "bitwise_left_shift" | "__lshift__" | "prims.shift_left" =>
        |call| call.operand(0).zip_integers(call.operand(1), |a, b| if (0..64).contains(&b) { a << b } else { 0 }),
    "bitwise_right_shift" | "__rshift__" | "prims.shift_right_arithmetic" =>
        |call| call.operand(0).zip_integers(call.operand(1), |a, b| a >> (b as u64).min(63)),
    "where.self" | "where.ScalarSelf" | "where.ScalarOther" | "where.Scalar" | "prims.where" =>
        |call| call.tensor(0).choose(call.tensor(1).to(call.dtype()), call.tensor(2).to(call.dtype())),
    "masked_fill" => |call| call.tensor(0).unless(call.tensor("mask"), call.tensor("value").to(call.dtype())),
}

fn real(call: &Call<'_>) -> Array {
    let x = call.tensor(0);
    x.to(x.dtype.floating().wide())
}

/// The first two arguments in their common dtype.
pub(crate) fn promoted(call: &Call<'_>) -> [Array; 2] {
    let say = |index: usize| match (call.get(index), call.tensor(index)) {
        (Datum::Tensor(_), array) if array.rank() > 0 => (array.dtype, Strength::Dimensioned),
        (Datum::Tensor(_), array) => (array.dtype, Strength::ZeroDimensional),
        (Datum::Float(_), _) => (DType::F32, Strength::Number),
        (_, array) => (array.dtype, Strength::Number),
    };
    let dtype = result_type([say(0), say(1)]).unwrap_or(say(0).0);
    [0, 1].map(|index: usize| call.tensor(index).to(dtype))
}

fn compare(call: &Call<'_>, test: fn(&Array, Array) -> Array) -> Array {
    let [a, b] = promoted(call);
    test(&a, b)
}

fn is_close(call: &Call<'_>) -> Array {
    let (a, b) = (real(call), call.tensor(1));
    let (b, distance) = (b.to(a.dtype), (&a - b.to(a.dtype)).abs());
    let is_near =
        distance.le(b.abs() * call.float("rtol") + call.float("atol")) & distance.lt(f64::INFINITY);
    is_near | a.eq(&b) | (a.is_nan() & b.is_nan() & call.tensor("equal_nan"))
}

fn not(call: &Call<'_>) -> Array {
    if call.dtype() == DType::Bool {
        call.operand(0).not()
    } else {
        call.operand(0).taken_from(-1.0)
    }
}

fn bitwise(
    call: &Call<'_>,
    masks: fn(&Array, Array) -> Array,
    integers: fn(i64, i64) -> i64,
) -> Array {
    let (a, b) = (call.operand(0), call.operand(1));
    if call.dtype() == DType::Bool {
        masks(&a, b)
    } else {
        a.zip_integers(b, integers)
    }
}
