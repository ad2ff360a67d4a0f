//! Vector norms and distances.

use super::copying::copied;
use super::reduction::{reduce_along, reduced_axes};
use super::shared::parameter;
use crate::meta::promote::promote;
use crate::ops::rules::prelude::*;

rules! {
    "aten.linalg_vector_norm.default" => |call| norm(call, call.tensor("self")?, "ord"),
    "aten.norm.Scalar" | "aten.norm.ScalarOpt_dim" | "aten.norm.ScalarOpt_dtype" | "aten.norm.ScalarOpt_dim_dtype"
        => |call| norm(call, call.tensor("self")?, "p"),
    "aten.dist.default" => distance,
    "aten.renorm.default" => renorm,
}

/// `order` names the parameter that says which norm it is.
fn norm(call: &Call<'_>, input: Tensor<'_>, order: &str) -> Outcome<TensorType> {
    let own = input.typed(Dtypes::INEXACT)?.dtype;
    let dtype = call.optional::<DType>("dtype")?.unwrap_or(input.with(own));
    if dtype.is_complex() != own.is_complex() || promote(own, *dtype) != Some(*dtype) {
        let message = format!("cannot compute the norm of {input}, which is {own}, in {}", *dtype);
        return dtype.reject(Code::DtypeMismatch, message, "this must be of the same kind, and no narrower");
    }
    let axes = reduced_axes(call, input)?;
    if call.option::<f64>(order).ok().flatten().is_some_and(|order| order < 0.0 || order == f64::INFINITY) {
        input.filled_along(axes.iter().copied(), "a norm of negative or infinite order needs an element")?;
    }
    reduce_along(call, input, &axes, dtype.real())
}

fn distance(call: &Call<'_>) -> Outcome<TensorType> {
    let operands = [call.tensor("self")?.typed(Dtypes::NUMERIC)?, call.tensor("other")?.typed(Dtypes::NUMERIC)?];
    let difference = TensorType::new(common_dtype(&operands)?, broadcast(&operands)?, None, common_device(&operands)?);
    norm(call, operands[0].with(&difference), "p")
}

fn renorm(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?.ranked(2..)?.typed(Dtypes::INEXACT)?;
    input.axis(call.int("dim")?)?;
    parameter(call, "p", "be positive", |order| order > 0.0)?;
    parameter(call, "maxnorm", "be at least 0", |limit| limit >= 0.0)?;
    Ok(copied(&input))
}
