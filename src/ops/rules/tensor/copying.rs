//! Copies and conversions.

use crate::meta::Storage;
use crate::ops::rules::prelude::*;

rules! {
    "aten.clone.default" => clone,
    "aten.lift_fresh_copy.default" => |call| call.tensor("self").map(|input| input.new_contiguous(input.shape())),
    "aten.copy.default" => |call| Ok(copy_with_strides(copy_destination(call)?.value)),
    "aten.copy_.default" => |call| Ok(copy_destination(call)?.writable()?.value.clone()),
    "prims.convert_element_type.default" => |call| Ok(call.tensor("a")?.new_like().with_dtype(*call.get("dtype")?)),
    "prims.rev.default" => reverse,
}

/// A copy of the whole storage, so that gaps and the offset survive. A tensor that overlaps
/// itself could not be written to afterwards, and is made dense instead.
pub(super) fn copy_with_strides(input: &TensorType) -> TensorType {
    if input.overlaps_itself().is_yes() {
        return input.new_like();
    }
    TensorType { storage: Storage::New { tight: false }, ..input.clone() }
}

fn clone(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?;
    match call.optional::<MemoryFormat>("memory_format")?.filter(|format| **format != MemoryFormat::Preserve) {
        Some(format) => Ok(input.new_in(input.shape(), Some(format.for_rank(input.rank())?))),
        None => Ok(input.new_like()),
    }
}

/// `self`, once `src` is known to fit it. A copy may change both dtype and device.
fn copy_destination<'a>(call: &Call<'a>) -> Outcome<Tensor<'a>> {
    let destination = call.tensor("self")?;
    let label = || format!("{destination} has shape {}", list(destination.shape()));
    call.tensor("src")?
        .broadcasts_to(destination.shape(), destination)
        .map_err(|stop| stop.also(&destination, label()))?;
    Ok(destination)
}

fn reverse(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("a")?;
    input.axes(&call.ints("dims")?)?;
    Ok(input.new_like())
}
