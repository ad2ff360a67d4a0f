//! Operators that turn a tensor's sizes into integers.

use crate::ops::rules::prelude::*;

rules! {
    "aten.sym_size.int" => |call| along(call, |input| Some(input.shape())),
    "aten.sym_stride.int" => |call| along(call, TensorType::strides),
    "aten.sym_numel.default" => |call| Ok(Value::Int(call.tensor("self")?.numel())),
}

fn along(call: &Call<'_>, dims: fn(&TensorType) -> Option<&[Dim]>) -> Outcome<Value> {
    let input = call.tensor("self")?.ranked(1..)?;
    let axis = input.axis(call.int("dim")?)?;
    Ok(Value::Int(dims(&input).ok_or(Stop::Unknown)?[axis]))
}
