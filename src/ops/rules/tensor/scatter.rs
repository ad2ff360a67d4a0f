//! Operators that read or write along one dimension at the positions in an index tensor.

use crate::ops::rules::prelude::*;

rules! {
    "aten.gather.default" => gather,
    "aten.scatter_add.default" => scatter_add,
    "aten.index_add.default" => index_add,
    "aten.embedding.default" => embedding,
}

/// Requires `index` to have the rank of `outer`, and to be no larger, except along `free`.
fn fits_within(index: Tensor<'_>, outer: Tensor<'_>, free: Option<usize>) -> Outcome<()> {
    let rank = outer.rank().max(1);
    let ranked = index.ranked(if rank == 1 { 0..=1 } else { rank..=rank });
    ranked.map_err(|stop| stop.also(&outer, format!("{outer} has {}", count(outer.rank(), "dimension"))))?;
    let Some(axis) =
        (0..rank).find(|&axis| Some(axis) != free && index.size(axis).greater_than(outer.size(axis)).is_yes())
    else {
        return Ok(());
    };
    Diagnostic::new(
        Code::ShapeMismatch,
        format!("{index} {} is larger than {outer} {}", list(index.shape()), list(outer.shape())),
    )
    .blame(&index, format!("{index} has size {} in dimension {axis}", index.size(axis)))
    .blame(&outer, format!("{outer} has only {}", outer.size(axis)))
    .with_help("each element of the index is paired with the element at the same position")
    .fail()
}

fn gather(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, index) = (call.tensor("self")?, call.tensor("index")?);
    let (axis, device) = (input.axis(call.int("dim")?)?, same_device([input, index])?);
    // PyTorch does not look at an empty index.
    if !index.is_empty().is_yes() {
        fits_within(index.typed(Dtypes::INDEX)?, input, Some(axis))?;
    }
    Ok(TensorType::contiguous(input.dtype, index.shape(), device))
}

fn scatter_add(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, index, source) = (call.tensor("self")?, call.tensor("index")?, call.tensor("src")?);
    let axis = input.axis(call.int("dim")?)?;
    let (dtype, device) = (same_dtype(input, &[source])?, same_device([input, index, source])?);
    if !index.is_empty().is_yes() {
        fits_within(index.typed(Dtypes::INDEX)?, input, Some(axis))?;
        fits_within(index, source, None)?;
    }
    Ok(TensorType::contiguous(dtype, input.shape(), device))
}

fn index_add(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, source) = (call.tensor("self")?, call.tensor("source")?);
    let index = call.tensor("index")?.ranked(..=1)?.typed(Dtypes::INDEX)?;
    let axis = input.axis(call.int("dim")?)?;
    let (dtype, device) = (same_dtype(input, &[source])?, same_device([input, index, source])?);
    if input.rank() == 0 {
        index.broadcasts_to(&[Dim::ONE], format_args!("{input}, which has one element"))?;
    }
    source.shaped(
        &input.shape_with(axis, index.numel()),
        format_args!("{input}, with a slice for each element of {index}"),
    )?;
    Ok(TensorType::contiguous(dtype, input.shape(), device))
}

fn embedding(call: &Call<'_>) -> Outcome<TensorType> {
    let (weight, indices) = (call.tensor("weight")?, call.tensor("indices")?.typed(Dtypes::INDEX)?);
    let [_, width] = weight.dims()?;
    if indices.is_empty().is_no() {
        weight.filled_along([0], "there is no row to look up")?;
    }
    let shape: Dims = indices.shape.iter().copied().chain([width]).collect();
    Ok(TensorType::contiguous(weight.dtype, &shape, same_device([weight, indices])?))
}
