//! Views of part of a tensor, and the `*_scatter` operators that replace such a part.

use super::copying::copy_with_strides;
use crate::limits;
use crate::meta::Storage;
use crate::ops::rules::prelude::*;

rules! {
    "aten.slice.Tensor" => slice,
    "aten.select.int" => select,
    "aten.as_strided.default" => as_strided,
    "aten.split.Tensor" => split,
    "aten.unbind.int" => unbind,
    "aten.slice_scatter.default" => |call| scatter(call, slice),
    "aten.select_scatter.default" => |call| scatter(call, select),
    "aten.as_strided_scatter.default" => |call| scatter(call, as_strided),
}

/// Bounds count from the end if they are negative, and are then clamped, as in Python.
fn slice(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?.ranked(1..)?;
    let axis = input.axis(call.int("dim")?)?;
    let (size, step) = (input.size(axis), call.size("step")?.no_less_than(1)?);
    let clamp = |bound: Dim| match bound.less_than(0).known() {
        Some(true) if bound.is(i64::MIN) => Dim::ZERO,
        Some(true) => (bound + size).max(0),
        Some(false) => bound.min(size),
        None => Dim::UNKNOWN,
    };
    let start = call.option("start")?.map_or(Dim::ZERO, clamp);
    let end = call.option("end")?.map_or(size, clamp);
    let mut view = input.sliced(axis, start, (end - start).max(0).ceil_div(step), step);
    // A step past the end leaves one element, so a stride that wraps around is never used.
    if let (Some(strides), Some(own)) = (&mut view.strides, input.strides())
        && strides[axis] == Dim::OVERFLOW
    {
        strides[axis] = own[axis];
    }
    Ok(view)
}

fn select(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?.ranked(1..)?;
    let axis = input.axis(call.int("dim")?)?;
    Ok(input.selected(axis, input.position(axis, call.size("index")?)?))
}

fn as_strided(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, shape) = (call.tensor("self")?, call.shape("size")?);
    let strides = call.shape("stride")?.with_length(shape.len())?;
    let offset = call.optional::<Dim>("storage_offset")?.map_or(Ok(input.offset), |offset| offset.no_less_than(0))?;
    let view = TensorType { offset, ..input.viewed(shape.value.clone(), Some(strides.value)) };
    let reach = (offset + view.extent()) * input.dtype.item_size();
    if let Storage::Known { bytes: Some(bytes), .. } = input.storage
        && (reach.greater_than(bytes) & !view.is_empty()).is_yes()
    {
        return Diagnostic::new(Code::IndexOutOfRange, format!("the view {view} reaches past the storage of {input}"))
            .blame(&shape, format!("with these strides and offset, this needs {reach} bytes"))
            .blame(&input, format!("the storage of {input} has {bytes}"))
            .with_help("a view cannot be larger than the memory behind it")
            .fail();
    }
    Ok(view)
}

/// How many results a call has. Too many, or a symbolic number, leave them unknown.
fn result_count(count: Dim) -> Outcome<i64> {
    count.as_int().filter(|&count| count <= limits::RESULTS as i64).ok_or(Stop::Unknown)
}

fn split(call: &Call<'_>) -> Outcome<Value> {
    let input = call.tensor("self")?.ranked(1..)?;
    let axis = input.axis(call.int("dim")?)?;
    let size = input.size(axis);
    let length = call.size("split_size")?.no_less_than(size.differs(0).into())?;
    let pieces = if size.is(0) { 1 } else { result_count(size.ceil_div(length))? };
    Ok(Value::tuple((0..pieces).map(|piece| {
        let start = length * piece;
        input.sliced(axis, start, if piece + 1 < pieces { length } else { size - start }, Dim::ONE)
    })))
}

fn unbind(call: &Call<'_>) -> Outcome<Value> {
    let input = call.tensor("self")?.ranked(1..)?;
    let axis = input.axis(call.int("dim")?)?;
    Ok(Value::tuple((0..result_count(input.size(axis))?).map(|index| input.selected(axis, index.into()))))
}

/// A copy of `self` in which `src` takes the place of the view `part`.
fn scatter(call: &Call<'_>, part: fn(&Call<'_>) -> Outcome<TensorType>) -> Outcome<TensorType> {
    let input = call.tensor("self")?;
    let part = part(call)?;
    call.tensor("src")?.shaped(part.shape(), format_args!("the part of {input} that it replaces"))?;
    if !input.overlaps_itself().is_yes() {
        input.with(&part).writable()?;
    }
    Ok(copy_with_strides(&input))
}
