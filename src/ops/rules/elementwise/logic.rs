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

    facts {
        "aten.isinf" | "aten.where.ScalarSelf" | "aten.where.ScalarOther"
            => Fact::Cost(CostFact::Holds(Intermediates::AtMostCopies(1))),
        "aten.isfinite" => Fact::Cost(CostFact::Holds(Intermediates::AtMostCopies(2))),
        "aten.isclose" => Fact::Cost(CostFact::Holds(Intermediates::AtMostCopies(12))),
        // Composites that hand their operands to one kernel, and return all of its results.
        "aten.__and__" | "aten.__or__" | "aten.__xor__" | "aten.__iand__" | "aten.__ior__"
            | "aten.__ixor__" | "aten.greater" | "aten.greater_equal" | "aten.less"
            | "aten.less_equal" | "aten.not_equal" | "aten.where.self" | "aten.where.Scalar"
            | "aten.where.default" => Fact::Cost(CostFact::Holds(Intermediates::Nothing)),
        "aten.where.default" => Fact::Cost(CostFact::Selects(Selection::Rows)),
        "aten.logical_not" => Fact::Cost(CostFact::Folds(Folding::Negates)),
        "aten.eq" => Fact::Cost(CostFact::Folds(Folding::Compares(std::cmp::Ordering::is_eq))),
        "aten.ne" => Fact::Cost(CostFact::Folds(Folding::Compares(std::cmp::Ordering::is_ne))),
        "aten.lt" => Fact::Cost(CostFact::Folds(Folding::Compares(std::cmp::Ordering::is_lt))),
        "aten.le" => Fact::Cost(CostFact::Folds(Folding::Compares(std::cmp::Ordering::is_le))),
        "aten.gt" => Fact::Cost(CostFact::Folds(Folding::Compares(std::cmp::Ordering::is_gt))),
        "aten.ge" => Fact::Cost(CostFact::Folds(Folding::Compares(std::cmp::Ordering::is_ge))),
        "aten.bitwise_not" | "aten.isneginf" | "aten.isposinf" | "aten.signbit" | "aten.where"
            => Fact::Kernel(KernelFact::DoesNotCastToOut),
        "aten.masked_fill" => Fact::Kernel(KernelFact::MayOverlapInPlace),
        "aten.__lshift__" | "aten.__rshift__" | "aten.__ilshift__" | "aten.__irshift__"
            | "aten.bitwise_left_shift" | "aten.bitwise_right_shift"
            => Fact::Values(ValuesFact::Needs("other", Domain::Shift)),
        "aten.where.self" | "aten.where.ScalarSelf" | "aten.where.ScalarOther" | "aten.where.Scalar"
            => Fact::Values(ValuesFact::Gives(Flow::Copies("self|other|a|b"))),
        "aten.masked_fill" => Fact::Values(ValuesFact::Gives(Flow::Blends("self|value"))),
        "aten.logical_not" | "aten.bitwise_not" => Fact::Values(ValuesFact::Gives(Flow::Inverts)),
        "aten.logical_and" | "aten.logical_or" | "aten.bitwise_and" | "aten.bitwise_or"
            | "aten.__and__" | "aten.__or__" => Fact::Values(ValuesFact::Gives(Flow::Joins)),
        "aten.eq" => Fact::Values(ValuesFact::Gives(Flow::Equals(true))),
        "aten.ne" => Fact::Values(ValuesFact::Gives(Flow::Equals(false))),
        "aten.gt" => Fact::Values(ValuesFact::Gives(Flow::Exceeds)),
        "aten.where.self" | "aten.where.ScalarSelf" | "aten.where.ScalarOther" | "aten.where.Scalar"
            => Fact::Values(ValuesFact::Masks("condition", Masking::Chooses("self", "other"))),
        "aten.masked_fill"
            => Fact::Values(ValuesFact::Masks("mask", Masking::Chooses("value", "self"))),
    }
}

pub(super) fn choose(call: &Call<'_>) -> Outcome<TensorType> {
    let [condition, chosen, other]: [Tensor<'_>; 3] = [call.at(0)?, call.at(1)?, call.at(2)?];
    let dtype = common_dtype(&[chosen, other])?;
    // `u8` is deprecated as a mask, but still works.
    let mask = if condition.dtype == DType::U8 {
        condition.new_like()
    } else {
        condition.typed(Dtypes::BOOL)?.value.clone()
    };
    elementwise(
        &[condition.with(&mask.with_dtype(dtype)), chosen, other],
        dtype,
    )
}

/// A contiguous copy, filled in.
fn masked_fill(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, mask) = (
        call.tensor("self")?,
        call.tensor("mask")?.typed(Dtypes::BOOL)?,
    );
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
