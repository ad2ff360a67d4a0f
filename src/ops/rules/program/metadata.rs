//! Calls that give a tensor another shape or another storage, in place.

use crate::meta::Storage;
use crate::ops::rules::prelude::*;

rules! {
    "aten.resize_.default" => |call| resize(call, &call.shape("size")?, None),
    "aten.resize_as_.default" => |call| call.tensor("the_template").and_then(|model| resize(call, model.shape(), Some(model))),
    "aten.set_.default" => |call| Ok(call.tensor("self")?.new_contiguous(&[Dim::ZERO])),
    "aten.set_.source_Tensor" | "aten.set_.source_Tensor_storage_offset" => set,
}

/// The storage grows if it must. A tensor that has the shape already keeps its strides, unless a format is asked for.
fn resize(call: &Call<'_>, shape: &[Dim], model: Option<Tensor<'_>>) -> Outcome<TensorType> {
    let input = call.tensor("self")?;
    let strides = match (call.optional::<MemoryFormat>("memory_format")?, model) {
        (Some(format), Some(model)) if *format == MemoryFormat::Preserve => {
            model.suggested_format().and_then(|format| format.strides(shape))
        }
        (Some(format), _) => format.for_rank(shape.len())?.strides(shape),
        (None, _) if input.shape() == shape => input.strides.clone(),
        (None, _) => MemoryFormat::Contiguous
            .strides(shape)
            .filter(|_| !input.could_have_shape(shape) || input.is_contiguous().is_yes()),
    };
    let storage = input.storage().map_or(Storage::Unknown, |id| Storage::Known { id, bytes: None });
    Ok(TensorType { storage, ..input.viewed(shape.into(), strides) })
}

fn set(call: &Call<'_>) -> Outcome<TensorType> {
    let source = call.tensor("source")?;
    let Some(offset) = call.optional::<Dim>("storage_offset")? else {
        same_kind(call.tensor("self")?, &[source])?;
        return Ok(source.value.clone());
    };
    if source.is_contiguous().is_no() {
        return source.reject(
            Code::LayoutMismatch,
            format!("{source} must be contiguous to serve as a storage"),
            format!("this is {}", *source),
        );
    }
    let (shape, strides) = (call.shape("size")?, call.shape("stride")?);
    let strides = if strides.is_empty() {
        MemoryFormat::Contiguous.strides(&shape)
    } else {
        Some(strides.with_length(shape.len())?.value)
    };
    Ok(TensorType {
        dtype: call.tensor("self")?.dtype,
        offset: source.offset + offset.no_less_than(0)?,
        ..source.viewed(shape.value, strides)
    })
}
