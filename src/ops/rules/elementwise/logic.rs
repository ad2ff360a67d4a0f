//! Comparisons, tests, bitwise operators, and choosing by a mask.

use super::kernel::{elementwise, predicate, promoting, unconverted};
use crate::ops::rules::prelude::*;

rules! {
    "aten.eq.*" | "aten.ne.*" | "aten.not_equal.*" | "aten.logical_and.*" | "aten.logical_or.*"
        | "aten.logical_xor.*" | "aten.logical_not.*" | "aten.isnan.*" => |call| predicate(call, Dtypes::ANY),
    "aten.lt.*" | "aten.le.*" | "aten.gt.*" | "aten.ge.*" | "aten.less.*" | "aten.less_equal.*" | "aten.greater.*"
        | "aten.greater_equal.*" | "aten.signbit.*" | "aten.isposinf.*" | "aten.isneginf.*" =>
        |call| predicate(call, Dtypes::REAL),
    "aten.isinf.*" | "aten.isfinite.*" | "aten.isreal.*" =>
        |call| Ok(call.tensor("self")?.new_like().with_dtype(DType::Bool)),
    "aten.isclose.*" => is_close,
    "aten.bitwise_and.*" | "aten.bitwise_or.*" | "aten.bitwise_xor.*" | "aten.bitwise_not.*" | "aten.__and__.*"
        | "aten.__or__.*" | "aten.__xor__.*" => |call| promoting(call, Dtypes::INTEGRAL),
    "aten.bitwise_left_shift.*" | "aten.bitwise_right_shift.*" | "aten.__lshift__.*" | "aten.__rshift__.*" =>
        |call| promoting(call, Dtypes::INTEGER),
    "aten.where.self" | "aten.where.ScalarSelf" | "aten.where.ScalarOther" | "aten.where.Scalar" => choose,
    "aten.masked_fill.*" => masked_fill,
}

pub(super) fn choose(call: &Call<'_>) -> Outcome<TensorType> {
    let [condition, chosen, other]: [Tensor<'_>; 3] = [call.at(0)?, call.at(1)?, call.at(2)?];
    let dtype = common_dtype(&[chosen, other])?;
    // `u8` is deprecated as a mask, but still works.
    let mask =
        if condition.dtype == DType::U8 { condition.new_like() } else { condition.typed(Dtypes::BOOL)?.value.clone() };
    elementwise(&[condition.with(&mask.with_dtype(dtype)), chosen, other], dtype)
}

/// A contiguous copy, filled in.
fn masked_fill(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, mask) = (call.tensor("self")?, call.tensor("mask")?.typed(Dtypes::BOOL)?);
    call.tensor("value")?.ranked(0..=0)?;
    convertible(call, &["value"], input.dtype)?;
    let result = unconverted(&[input, mask], input.dtype)?;
    Ok(copied(&result))
}

fn is_close(call: &Call<'_>) -> Outcome<TensorType> {
    same_dtype(call.tensor("self")?, &[call.tensor("other")?])?;
    not_negative(call, "rtol")?;
    not_negative(call, "atol")?;
    predicate(call, Dtypes::ANY)
}
