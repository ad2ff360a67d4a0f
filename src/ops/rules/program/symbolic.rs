//! Operators that turn a tensor's sizes, or its one element, into a symbolic number.

use crate::ir::meta::{Category, Storage};
use crate::ir::sym::{Condition, Relation};
use crate::ops::rules::prelude::*;

rules! {
    "aten.sym_size.int" | "aten.size.int" => |call| along(call, |input| Some(input.shape())),
    "aten.sym_stride.int" | "aten.stride.int" => |call| along(call, TensorType::strides),
    "aten.sym_numel.default" | "aten.numel.default" => |call| Ok(Value::Int(call.tensor("self")?.numel())),
    "aten.item.default" | "aten._local_scalar_dense.default" | "prims.item.default" => item,
    "aten.sym_storage_offset.default" => storage_offset,
    "aten.sym_is_contiguous.default" => is_contiguous,
    "aten._shape_as_tensor.default" => shape_as_tensor,
    "prims.maximum_value.default" => |call| extreme_value(call, true),
    "prims.minimum_value.default" => |call| extreme_value(call, false),

    facts {
        "aten.sym_size" | "aten.sym_stride" | "aten.sym_numel" | "aten.sym_storage_offset"
            | "aten.sym_is_contiguous" | "aten.size" | "aten.stride" | "aten.numel"
            => Fact::Cost(CostFact::AsksSizes),
        "aten._shape_as_tensor" => Fact::Cost(CostFact::Holds(Intermediates::Nothing)),
        "aten._local_scalar_dense" | "aten.item"
            => Fact::Cost(CostFact::Folds(Folding::ReadsScalar)),
        "aten.item" | "aten._local_scalar_dense" | "prims.item"
            => Fact::Values(ValuesFact::Gives(Flow::Copies("self|a"))),
    }
}

fn along(call: &Call<'_>, dims: fn(&TensorType) -> Option<&[Dim]>) -> Outcome<Value> {
    let input = call.tensor("self")?.ranked(1..)?;
    let axis = input.axis(call.int("dim")?)?;
    Ok(Value::Int(dims(&input).ok_or(Stop::Unknown)?[axis]))
}

fn item(call: &Call<'_>) -> Outcome<Value> {
    let input = call.at::<Tensor>(0)?;
    // The private form reads the first element of any tensor that has one.
    if input.is_empty().is_yes()
        || (call.operator.packet() != "aten._local_scalar_dense" && input.numel().differs(1))
    {
        let message = format!(
            "{input} {} must have one element to be read as a number",
            list(input.shape())
        );
        return input.reject(
            Code::ShapeMismatch,
            message,
            format!("this has {}", input.numel()),
        );
    }
    let symbol = call.data_dependent_size();
    Ok(match input.dtype.category() {
        Category::Integer => Value::Int(symbol),
        Category::Bool => Value::Condition(Condition::new(symbol, Relation::Eq, Dim::ONE)),
        Category::Float => Value::Float(symbol.to_string().replace('u', "zuf").into()),
        Category::Complex => return Err(Stop::Unknown),
    })
}

/// A dump does not say where an input starts, so only an offset into a storage of the graph's own is known.
fn storage_offset(call: &Call<'_>) -> Outcome<Value> {
    let input = call.tensor("self")?;
    Ok(Value::Int(
        if matches!(input.storage, Storage::Known { bytes: Some(_), .. }) {
            input.offset
        } else {
            Dim::UNKNOWN
        },
    ))
}

fn is_contiguous(call: &Call<'_>) -> Outcome<Value> {
    let format = Some(*call.get::<MemoryFormat>("memory_format")?)
        .filter(|&format| format != MemoryFormat::Preserve);
    let answer = call
        .tensor("self")?
        .is_in(format.unwrap_or(MemoryFormat::Contiguous))
        .known();
    Ok(Value::Condition(Condition::constant(
        answer.ok_or(Stop::Unknown)?,
    )))
}

fn shape_as_tensor(call: &Call<'_>) -> Outcome<TensorType> {
    Ok(TensorType::contiguous(
        DType::I64,
        &[Dim::from(call.tensor("self")?.rank() as i64)],
        Some(Device::CPU),
    ))
}

/// The largest or the smallest value of a dtype. No annotation can spell that of a float, or the smallest i64.
fn extreme_value(call: &Call<'_>, largest: bool) -> Outcome<Value> {
    let (least, most): (i64, i64) = match *call.get::<DType>("dtype")? {
        DType::Bool => return Ok(Value::Condition(Condition::constant(largest))),
        DType::U8 => (0, u8::MAX.into()),
        DType::I8 => (i8::MIN.into(), i8::MAX.into()),
        DType::I16 => (i16::MIN.into(), i16::MAX.into()),
        DType::I32 => (i32::MIN.into(), i32::MAX.into()),
        DType::I64 if largest => (0, i64::MAX),
        _ => return Err(Stop::Unknown),
    };
    Ok(Value::Int(if largest { most } else { least }.into()))
}
