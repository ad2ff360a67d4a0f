//! Views of part of a tensor, and the `*_scatter` and `*_backward` operators that fill such a part.

use super::copying::copy_with_strides;
use crate::ir::meta::Storage;
use crate::ops::rules::prelude::*;

rules! {
    "aten.slice.Tensor" => |call| view(call, slice),
    "aten.select.int" => |call| view(call, select),
    "aten.narrow.default" => |call| view(call, narrow),
    "aten.narrow.Tensor" => narrow_from_tensor,
    "aten.diagonal.default" | "aten.linalg_diagonal.default" => |call| view(call, diagonal),
    "aten.unfold.default" => |call| view(call, unfold),
    "aten.as_strided.default" | "aten._reshape_alias.default" | "prims.as_strided.default"
        => |call| view(call, as_strided),
    "aten.slice_scatter.default" => |call| scatter(call, slice),
    "aten.select_scatter.default" => |call| scatter(call, select),
    "aten.diagonal_scatter.default" => |call| scatter(call, diagonal),
    "aten.as_strided_scatter.default" | "prims.as_strided_scatter.default" => |call| scatter(call, as_strided),
    "aten.slice_backward.default" => |call| backward(call, slice),
    "aten.select_backward.default" => |call| backward(call, select),
    "aten.diagonal_backward.default" => |call| backward(call, diagonal),
    "aten.unfold_backward.default" => unfold_backward,

    facts {
        "aten.select" | "aten.slice" => Fact::Cost(CostFact::Folds(Folding::KeepsElements)),
        "aten._reshape_alias" | "aten._reshape_alias_copy"
            => Fact::Kernel(KernelFact::NeedsElements),
        "aten.slice_scatter" | "aten.select_scatter"
            => Fact::Values(ValuesFact::Gives(Flow::Blends("self|src"))),
    }
}

/// The view of a tensor that the other arguments of the call describe.
type Part = fn(&Call<'_>, Tensor<'_>) -> Outcome<TensorType>;

fn view(call: &Call<'_>, part: Part) -> Outcome<TensorType> {
    part(call, operand(call)?)
}

fn slice(call: &Call<'_>, input: Tensor<'_>) -> Outcome<TensorType> {
    let axis = input.ranked(1..)?.axis(call.int("dim")?)?;
    Ok(between(
        &input,
        axis,
        call.option("start")?,
        call.option("end")?,
        call.size("step")?.no_less_than(1)?,
    ))
}

/// Bounds count from the end if they are negative, and are then clamped, as in Python.
pub(super) fn between(
    input: &TensorType,
    axis: usize,
    start: Option<Dim>,
    end: Option<Dim>,
    step: Dim,
) -> TensorType {
    let size = input.shape[axis];
    let clamp = |bound: Dim| match bound.less_than(0).known() {
        Some(true) if bound.is(i64::MIN) => Dim::ZERO,
        Some(true) => (bound + size).max(0),
        Some(false) => bound.min(size),
        None => Dim::UNKNOWN,
    };
    let (start, end) = (start.map_or(Dim::ZERO, clamp), end.map_or(size, clamp));
    let mut view = input.sliced(axis, start, (end - start).max(0).ceil_div(step), step);
    // A step past the end leaves one element, so a stride that wraps around is never used.
    if let (Some(strides), Some(own)) = (&mut view.strides, input.strides())
        && strides[axis] == Dim::OVERFLOW
    {
        strides[axis] = own[axis];
    }
    view
}

fn select(call: &Call<'_>, input: Tensor<'_>) -> Outcome<TensorType> {
    let axis = input.ranked(1..)?.axis(call.int("dim")?)?;
    Ok(input.selected(axis, input.position(axis, call.size("index")?)?))
}

fn narrow(call: &Call<'_>, input: Tensor<'_>) -> Outcome<TensorType> {
    let axis = input.ranked(1..)?.axis(call.int("dim")?)?;
    let (size, start, length) = (input.size(axis), call.size("start")?, call.size("length")?);
    // An empty part may start just past the last element.
    let start = if start.at_least(0).is_yes() {
        *start
    } else {
        input.position(axis, start)?
    };
    if (start + within_size(input, axis, length, 0)?)
        .greater_than(size)
        .is_yes()
    {
        let has = format!("has size {size} in dimension {axis}");
        let message = format!(
            "cannot take {} from position {start} of {input}, which {has}",
            count(*length, "element")
        );
        return Diagnostic::new(Code::IndexOutOfRange, message)
            .blame(&length, "this reaches past the end")
            .blame(&input, format!("{input} {has}"))
            .fail();
    }
    Ok(input.sliced(axis, start, *length, Dim::ONE))
}

fn narrow_from_tensor(call: &Call<'_>) -> Outcome<TensorType> {
    call.tensor("start")?
        .ranked(0..=0)?
        .typed(Dtypes::INTEGER)?;
    view(call, narrow)
}

fn diagonal(call: &Call<'_>, input: Tensor<'_>) -> Outcome<TensorType> {
    let axes = diagonal_axes(call, input, input.ranked(2..)?.rank())?;
    Ok(diagonal_of(&input, axes, *call.size("offset")?))
}

/// The two dimensions give way to one at the end, which steps along both.
pub(super) fn diagonal_of(
    input: &TensorType,
    [rows, columns]: [usize; 2],
    offset: Dim,
) -> TensorType {
    let (row, column) = ((-offset).max(0), offset.max(0));
    let length = (input.shape[rows] - row)
        .min(input.shape[columns] - column)
        .max(0);
    let mut view = input.picked(
        (0..input.rank())
            .filter(|&axis| axis != rows && axis != columns)
            .chain([rows]),
    );
    let last = view.rank() - 1;
    let [down, across] = [rows, columns].map(|axis| {
        input
            .strides()
            .map_or(Dim::UNKNOWN, |strides| strides[axis])
    });
    view.shape[last] = length;
    if let Some(strides) = &mut view.strides {
        strides[last] = down + across;
    }
    if !length.is(0) {
        view.offset = view.offset + row * down + column * across;
    }
    view
}

/// Windows of `size` elements, `step` apart. A new last dimension runs along each.
fn unfold(call: &Call<'_>, input: Tensor<'_>) -> Outcome<TensorType> {
    let axis = input.axis(
        call.optional("dimension")?
            .map_or_else(|| call.int("dim"), Ok)?,
    )?;
    let (size, step) = (
        within_size(input, axis, call.size("size")?, 0)?,
        call.size("step")?.no_less_than(1)?,
    );
    if input.rank() == 0 {
        return Ok(input.unsqueezed(0).sliced(0, Dim::ZERO, size, Dim::ONE));
    }
    let windows = (input.size(axis) - size).floor_div(step) + 1;
    let twice = input.picked((0..input.rank()).chain([axis]));
    Ok(twice
        .sliced(axis, Dim::ZERO, windows, step)
        .sliced(input.rank(), Dim::ZERO, size, Dim::ONE))
}

fn as_strided(call: &Call<'_>, input: Tensor<'_>) -> Outcome<TensorType> {
    let shape = call.shape("size")?;
    let strides = call.shape("stride")?.with_length(shape.len())?;
    let offset = call
        .optional::<Dim>("storage_offset")?
        .map_or(Ok(input.offset), |offset| offset.no_less_than(0))?;
    let view = TensorType {
        offset,
        ..input.viewed(shape.value.clone(), Some(strides.value))
    };
    let reach = (offset + view.extent()) * input.dtype.item_size();
    shape.with(&view).addressable()?;
    if let Storage::Known {
        bytes: Some(bytes), ..
    } = input.storage
        && (reach.greater_than(bytes) & !view.is_empty()).is_yes()
    {
        return Diagnostic::new(
            Code::IndexOutOfRange,
            format!("the view {view} reaches past the storage of {input}"),
        )
        .blame(
            &shape,
            format!("with these strides and offset, this needs {reach} bytes"),
        )
        .blame(&input, format!("the storage of {input} has {bytes}"))
        .with_help("a view cannot be larger than the memory behind it")
        .fail();
    }
    Ok(view)
}

/// A copy of `self` in which `src` takes the place of the view `part`.
fn scatter(call: &Call<'_>, part: Part) -> Outcome<TensorType> {
    let input = call.tensor("self")?;
    let part = part(call, input)?;
    call.tensor("src")?.shaped(
        part.shape(),
        format_args!("the part of {input} that it replaces"),
    )?;
    if !input.overlaps_itself().is_yes() {
        input.with(&part).writable()?;
    }
    Ok(copy_with_strides(&input))
}

/// Zeros of the shape `input_sizes`, with the gradient copied into the view `part`.
fn backward(call: &Call<'_>, part: Part) -> Outcome<TensorType> {
    let (gradient, sizes) = (operand(call)?, call.shape("input_sizes")?);
    let result = gradient.new_contiguous(&sizes);
    gradient.broadcasts_to(
        part(call, sizes.with(&result))?.shape(),
        "the view that it is the gradient of",
    )?;
    Ok(result)
}

/// Overlapping windows are summed by a kernel that does not check their number or size.
fn unfold_backward(call: &Call<'_>) -> Outcome<TensorType> {
    if call
        .size("step")?
        .no_less_than(1)?
        .at_least(*call.size("size")?)
        .is_yes()
    {
        return backward(call, unfold);
    }
    let sizes = call.shape("input_sizes")?;
    let gradient = operand(call)?;
    let result = gradient.new_contiguous(&sizes);
    let axis = sizes.with(&result).axis(call.int("dim")?)?;
    if result.rank() > 0 && gradient.rank() > result.rank() {
        let others = gradient.viewed(
            gradient.shape_with(axis, Dim::ONE)[..gradient.rank() - 1].into(),
            None,
        );
        gradient
            .with(&others)
            .broadcasts_to(&sizes, sizes.with(()))?;
    }
    Ok(result)
}

/// The dimensions that `dim1` and `dim2` name, among `places`. They must differ.
pub(super) fn diagonal_axes(
    call: &Call<'_>,
    input: Tensor<'_>,
    places: usize,
) -> Outcome<[usize; 2]> {
    let second = call.int("dim2")?;
    let axes = [
        input.axis_among(call.int("dim1")?, places)?,
        input.axis_among(second, places)?,
    ];
    if axes[0] == axes[1] {
        let message = format!("`dim1` and `dim2` both name dimension {}", axes[0]);
        return second.reject(
            Code::InvalidDimension,
            message,
            "a diagonal needs two dimensions",
        );
    }
    Ok(axes)
}
