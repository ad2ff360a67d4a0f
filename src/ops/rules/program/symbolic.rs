//! Operators that turn a tensor's sizes, or its one element, into a symbolic number.

use crate::meta::Category;
use crate::ops::rules::prelude::*;
use crate::sym::{Condition, Relation};

rules! {
    "aten.sym_size.int" => |call| along(call, |input| Some(input.shape())),
    "aten.sym_stride.int" => |call| along(call, TensorType::strides),
    "aten.sym_numel.default" => |call| Ok(Value::Int(call.tensor("self")?.numel())),
    "aten.item.default" | "aten._local_scalar_dense.default" | "prims.item.default" => item,
}

fn along(call: &Call<'_>, dims: fn(&TensorType) -> Option<&[Dim]>) -> Outcome<Value> {
    let input = call.tensor("self")?.ranked(1..)?;
    let axis = input.axis(call.int("dim")?)?;
    Ok(Value::Int(dims(&input).ok_or(Stop::Unknown)?[axis]))
}

fn item(call: &Call<'_>) -> Outcome<Value> {
    let input = call.at::<Tensor>(0)?;
    // The private form reads the first element of any tensor that has one.
    if input.is_empty().is_yes() || (call.operator.packet() != "aten._local_scalar_dense" && input.numel().differs(1)) {
        let message = format!("{input} {} must have one element to be read as a number", list(input.shape()));
        return input.reject(Code::ShapeMismatch, message, format!("this has {}", input.numel()));
    }
    let symbol = call.data_dependent_size();
    Ok(match input.dtype.category() {
        Category::Integer => Value::Int(symbol),
        Category::Bool => Value::Condition(Condition::new(symbol, Relation::Eq, Dim::ONE)),
        Category::Float => Value::Float(symbol.to_string().replace('u', "zuf").into()),
        Category::Complex => return Err(Stop::Unknown),
    })
}
