//! Operators that order elements, or pick them by their rank in that order.

use super::reduction::{reduce, reduced_axes};
use crate::ops::rules::prelude::*;

rules! {
    "aten.sort.default" | "aten.sort.stable" => |call| sort(call).map(with_positions),
    "aten.argsort.default" | "aten.argsort.stable" => |call| Ok(sort(call)?.with_dtype(DType::I64)),
    "aten.msort.default" => sort,
    "aten.topk.default" => topk,
    "aten.kthvalue.default" => kthvalue,
    "aten.median.default" | "aten.nanmedian.default" => median,
    "aten.median.dim" | "aten.nanmedian.dim" => median_along,
    "aten.mode.default" => |call| pick(call, Dtypes::REAL),
    "aten.quantile.default" | "aten.quantile.scalar" | "aten.nanquantile.default" | "aten.nanquantile.scalar"
        => quantile,

    facts {
        "aten.msort" => Fact::Cost(CostFact::Holds(Intermediates::DroppedIndices)),
        "aten.argsort" => Fact::Cost(CostFact::Holds(Intermediates::DroppedValues)),
        "aten.nanquantile" | "aten.quantile" => Fact::Kernel(KernelFact::ResizesItsOwnWay),
        "aten.quantile" | "aten.nanquantile"
            => Fact::Values(ValuesFact::Needs("q", Domain::PROBABILITY)),
    }
}

fn sort(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?.typed(Dtypes::REAL)?;
    reduced_axes(call, input)?;
    Ok(input.new_like())
}

fn topk(call: &Call<'_>) -> Outcome<Value> {
    let input = call.tensor("self")?.typed(Dtypes::REAL_NUMERIC)?;
    let axis = input.axis(call.int("dim")?)?;
    let k = within_size(input, axis, call.size("k")?, 0)?;
    Ok(with_positions(
        input.new_contiguous(&input.shape_with(axis, k)),
    ))
}

fn kthvalue(call: &Call<'_>) -> Outcome<Value> {
    let input = call.tensor("self")?;
    within_size(input, input.axis(call.int("dim")?)?, call.size("k")?, 1)?;
    pick(call, Dtypes::REAL_NUMERIC)
}

/// The median of no elements is NaN.
fn median(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?;
    reduce(
        call,
        input.typed_unless_empty(&input, Dtypes::REAL_NUMERIC)?,
        input.dtype,
    )
}

fn median_along(call: &Call<'_>) -> Outcome<Value> {
    call.tensor("self")?.typed_on_cpu(Dtypes::REAL_NUMERIC)?;
    pick(call, Dtypes::REAL_NUMERIC)
}

/// One element along `dim`, and its position. A tensor of rank 0 needs no kernel.
fn pick(call: &Call<'_>, allowed: Dtypes) -> Outcome<Value> {
    let input = call.tensor("self")?;
    input.filled_along(reduced_axes(call, input)?, "there is no element to pick")?;
    if input.rank() > 0 {
        input.typed_unless_empty(&input, allowed)?;
    }
    reduce(call, input, input.dtype).map(with_positions)
}

/// A vector of quantiles adds a first dimension, which is the fastest in memory.
fn quantile(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, q) = (
        call.tensor("self")?.typed(Dtypes::F32_OR_F64)?,
        call.tensor("q")?.ranked(..=1)?,
    );
    input.filled_along(0..input.rank(), "there is no quantile of no elements")?;
    call.get::<&str>("interpolation")?
        .one_of(&["linear", "lower", "higher", "midpoint", "nearest"])?;
    if q.is_number() {
        probability(call, "q")?;
    } else {
        same_kind(input, &[q])?;
    }
    let reduced = reduce(call, input, input.dtype)?;
    let result = input.new_contiguous(&[reduced.shape(), q.shape()].concat());
    Ok(result.picked((reduced.rank()..result.rank()).chain(0..reduced.rank())))
}
