//! Calls that give a tensor another shape or another storage, in place.

use crate::ir::meta::Storage;
use crate::ops::rules::prelude::*;

rules! {
    "aten.resize_.default" => |call| resize(call, &call.shape("size")?, None),
    "aten.resize_as_.default" => |call| call.tensor("the_template").and_then(|model| resize(call, model.shape(), Some(model))),
    "aten.set_.default" => |call| Ok(call.tensor("self")?.new_contiguous(&[Dim::ZERO])),
    "aten.set_.source_Tensor" | "aten.set_.source_Tensor_storage_offset" => set,
    "prims.resize.default" => |call| resize(call, &call.shape("shape")?, None),
    "aten.requires_grad_.default" => requires_grad,

    facts {
        "aten.requires_grad_" => Fact::Cost(CostFact::Holds(Intermediates::Nothing)),
        "aten.set_.source_Tensor" | "aten.set_.source_Tensor_storage_offset"
            => Fact::Kernel(KernelFact::BecomesViewOfSource),
    }
}

/// A tensor that has the shape already keeps its strides, and any other becomes contiguous.
fn default_strides(input: &TensorType, shape: &[Dim]) -> Option<Dims> {
    if input.shape() == shape {
        return input.strides.clone();
    }
    MemoryFormat::Contiguous
        .strides(shape)
        .filter(|_| !input.could_have_shape(shape) || input.is_contiguous().is_yes())
}

/// The storage grows if it must.
fn resize(call: &Call<'_>, shape: &[Dim], model: Option<Tensor<'_>>) -> Outcome<TensorType> {
    let input = operand(call)?;
    let strides = match (call.optional::<MemoryFormat>("memory_format")?, model) {
        (Some(format), Some(model)) if *format == MemoryFormat::Preserve => model
            .suggested_format()
            .and_then(|format| format.strides(shape)),
        (Some(format), _) => format.for_rank(shape.len())?.strides(shape),
        (None, _) => default_strides(&input, shape),
    };
    let storage = input
        .storage()
        .map_or(Storage::Unknown, |id| Storage::Known { id, bytes: None });
    let resized = TensorType {
        storage,
        ..input.viewed(shape.into(), strides)
    };
    input.with(&resized).addressable()?;
    Ok(resized)
}

fn set(call: &Call<'_>) -> Outcome<TensorType> {
    let source = call.tensor("source")?;
    let Some(offset) = call.optional::<Dim>("storage_offset")? else {
        let input = call.tensor("self")?;
        same_device([input, source])?;
        let view = source.value.clone().with_dtype(input.dtype);
        source.with(&view).addressable()?;
        return Ok(view);
    };
    source.packed()?;
    let (shape, strides) = (call.shape("size")?, call.shape("stride")?);
    let strides = if strides.is_empty() {
        default_strides(call.tensor("self")?.value, &shape)
    } else {
        Some(strides.with_length(shape.len())?.value)
    };
    let view = TensorType {
        dtype: call.tensor("self")?.dtype,
        offset: source.offset + offset.no_less_than(0)?,
        ..source.viewed(shape.value, strides)
    };
    source.with(&view).addressable()?;
    Ok(view)
}

fn requires_grad(call: &Call<'_>) -> Outcome<TensorType> {
    let allowed = if call.flag("requires_grad")? {
        Dtypes::INEXACT
    } else {
        Dtypes::ANY
    };
    Ok(call.tensor("self")?.typed(allowed)?.value.clone())
}
