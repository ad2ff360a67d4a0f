//! Operators that read or write along one dimension at the positions in an index tensor.

use super::factory::{fill_value, holds};
use super::permuting::with_rank;
use super::reshaping::view;
use crate::ops::rules::prelude::*;

rules! {
    "aten.gather.default" => gather,
    "aten.take_along_dim.default" => take_along_dim,
    "aten.scatter_add.default" | "aten.scatter.src" | "aten.scatter.reduce" | "aten.scatter.value"
        | "aten.scatter.value_reduce" => |call| scatter(call, &["add", "multiply"]),
    "aten.scatter_reduce.two" => |call| scatter(call, &["sum", "prod", "mean", "amax", "amin", "max", "min"]),
    "aten.index_select.default" => index_select,
    "aten.index_add.default" => index_add,
    "aten.index_reduce.default" => index_reduce,
    "aten.index_copy.default" => index_copy,
    "aten.index_fill.int_Scalar" | "aten.index_fill.int_Tensor" => index_fill,
    "aten.take.default" => take,
    "aten.put.default" => put,
    "aten.embedding.default" => embedding,

    facts {
        "aten.index_copy" | "aten.scatter_add"
            => Fact::Autocast(AutocastFact::Kernel(Precision::Widest)),
        "aten.embedding" | "aten.index_select" | "aten.gather" | "aten.take"
            => Fact::Cost(CostFact::Touches(Touch::Gathers)),
        "aten.index_add_" | "aten.index_copy_" | "aten.scatter_" | "aten.scatter_add_"
            | "aten.scatter_reduce_" => Fact::Cost(CostFact::Touches(Touch::Scatters)),
        "aten.take_along_dim" => Fact::Cost(CostFact::Holds(Intermediates::Nothing)),
        "aten.index_fill" => Fact::Kernel(KernelFact::MayOverlapInPlace),
        "aten.index_add" => Fact::Kernel(KernelFact::ConvertsNumbers(&["alpha"], NumberDtype::Own)),
        "aten.index_fill.int_Scalar" | "aten.scatter.value" | "aten.scatter.value_reduce"
            => Fact::Kernel(KernelFact::ConvertsNumbers(&["value"], NumberDtype::Own)),
        "aten.embedding"
            => Fact::Values(ValuesFact::Needs("indices",
                Domain::Position(Extent::First(&[Extent::Count("num_weights"),
                Extent::Size("weight|self", 0)])))),
        "aten.take"
            => Fact::Values(ValuesFact::Needs("index", Domain::Position(Extent::Elements("self")))),
        "aten.put"
            => Fact::Values(ValuesFact::Needs("index",
                Domain::WrittenPosition(Extent::Elements("self")))),
        "aten.take_along_dim"
            => Fact::Values(ValuesFact::Needs("indices",
                Domain::Position(Extent::First(&[Extent::Along("self", "dim"),
                Extent::Elements("self")])))),
        "aten.index_copy" | "aten.scatter"
            => Fact::Values(ValuesFact::Needs("index", Domain::DistinctAlong)),
        "aten.index_select" | "aten.gather"
            => Fact::Values(ValuesFact::Gives(Flow::Blends("self"))),
    }
}

/// Requires `index` to have the rank of `outer`, and to be no larger, except along `free`.
fn fits_within(index: Tensor<'_>, outer: Tensor<'_>, free: Option<usize>) -> Outcome<()> {
    let rank = outer.rank().max(1);
    let ranked = index.ranked(if rank == 1 { 0..=1 } else { rank..=rank });
    ranked.map_err(|stop| {
        stop.also(
            &outer,
            format!("{outer} has {}", count(outer.rank(), "dimension")),
        )
    })?;
    let Some(axis) = (0..rank).find(|&axis| {
        Some(axis) != free && index.size(axis).greater_than(outer.size(axis)).is_yes()
    }) else {
        return Ok(());
    };
    Diagnostic::new(
        Code::ShapeMismatch,
        format!(
            "{index} {} is larger than {outer} {}",
            list(index.shape()),
            list(outer.shape())
        ),
    )
    .blame(
        &index,
        format!("{index} has size {} in dimension {axis}", index.size(axis)),
    )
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

/// A gather in which the other dimensions broadcast. Without `dim`, both operands are flattened.
fn take_along_dim(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, indices) = (call.tensor("self")?, call.tensor("indices")?);
    let device = same_device([input, indices])?;
    let Some(dim) = call.optional("dim")? else {
        for operand in [input, indices.typed_unless_empty(&indices, Dtypes::INDEX)?] {
            view(operand, &operand.with([operand.numel()][..].into()))?;
        }
        return Ok(TensorType::contiguous(
            input.dtype,
            &[indices.numel()],
            device,
        ));
    };
    let axis = input.ranked(1..)?.axis(dim)?;
    indices
        .typed(Dtypes::I64)?
        .ranked(input.rank()..=input.rank())?;
    let others = input.viewed(input.shape_with(axis, Dim::ONE), None);
    Ok(TensorType::contiguous(
        input.dtype,
        &broadcast(&[input.with(&others), indices])?,
        device,
    ))
}

fn scatter(call: &Call<'_>, reductions: &[&str]) -> Outcome<TensorType> {
    let (input, index, source) = (
        call.tensor("self")?,
        call.tensor("index")?,
        call.optional::<&TensorType>("src")?,
    );
    let axis = input.axis(call.int("dim")?)?;
    call.optional::<&str>("reduce")?
        .map(|reduce| reduce.one_of(reductions))
        .transpose()?;
    let (dtype, device) = (
        same_dtype(input, source.as_slice())?,
        same_device([input, index].into_iter().chain(source))?,
    );
    if !index.is_empty().is_yes() {
        fits_within(index.typed(Dtypes::INDEX)?, input, Some(axis))?;
        source.map_or_else(
            || holds(call, "value", &input),
            |source| fits_within(index, source, None),
        )?;
    }
    Ok(TensorType::contiguous(dtype, input.shape(), device))
}

/// `self`, the dimension that is indexed, and the list of positions along it.
fn positions<'a>(call: &Call<'a>, allowed: Dtypes) -> Outcome<(Tensor<'a>, usize, Tensor<'a>)> {
    let (input, index) = (
        call.tensor("self")?,
        call.tensor("index")?.ranked(..=1)?.typed(allowed)?,
    );
    Ok((input, input.axis(call.int("dim")?)?, index))
}

fn index_select(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, axis, index) = positions(call, Dtypes::INDEX)?;
    if input.rank() == 0 {
        index.broadcasts_to(&[Dim::ONE], format_args!("{input}, which has one element"))?;
    } else if index.is_empty().is_no() {
        input.filled_along([axis], "there is no element to select")?;
    }
    Ok(TensorType::contiguous(
        input.dtype,
        &input.shape_with(axis, index.numel()),
        same_device([input, index])?,
    ))
}

fn index_add(call: &Call<'_>) -> Outcome<TensorType> {
    let ((input, axis, index), source) = (positions(call, Dtypes::INDEX)?, call.tensor("source")?);
    let (dtype, device) = (
        same_dtype(input, &[source])?,
        same_device([input, index, source])?,
    );
    if input.rank() == 0 {
        index.broadcasts_to(&[Dim::ONE], format_args!("{input}, which has one element"))?;
    }
    source.shaped(
        &input.shape_with(axis, index.numel()),
        format_args!("{input}, with a slice for each element of {index}"),
    )?;
    Ok(TensorType::contiguous(dtype, input.shape(), device))
}

fn index_reduce(call: &Call<'_>) -> Outcome<TensorType> {
    call.get::<&str>("reduce")?
        .one_of(&["prod", "mean", "amax", "amin"])?;
    index_add(call)
}

/// Here a tensor of rank 0 also passes for a vector of one element.
fn index_copy(call: &Call<'_>) -> Outcome<TensorType> {
    let ((input, axis, index), source) = (positions(call, Dtypes::I64)?, call.tensor("source")?);
    let (dtype, device) = (
        same_dtype(input, &[source])?,
        same_device([input, index, source])?,
    );
    let wanted = with_rank(&input, 1).sliced(axis, Dim::ZERO, index.numel(), Dim::ONE);
    let what = format_args!("{input}, with a slice for each element of {index}");
    source
        .with(&with_rank(&source, 1))
        .shaped(wanted.shape(), what)?;
    Ok(TensorType::contiguous(dtype, input.shape(), device))
}

fn index_fill(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, ..) = positions(call, Dtypes::I64)?;
    fill_value(call, input)?;
    if !input.dtype.is_complex()
        && let Ok(value) = call.tensor("value")
    {
        value.typed(Dtypes::REAL)?;
    }
    Ok(input.new_like())
}

/// `self`, and positions that count through all its elements.
fn flat_positions<'a>(call: &Call<'a>) -> Outcome<(Tensor<'a>, Tensor<'a>)> {
    let (input, index) = (
        call.tensor("self")?,
        call.tensor("index")?.typed(Dtypes::I64)?,
    );
    same_device([input, index])?;
    if index.is_empty().is_no() {
        input.filled_along(0..input.rank(), "there is no element to index")?;
    }
    Ok((input, index))
}

fn take(call: &Call<'_>) -> Outcome<TensorType> {
    flat_positions(call).map(|(input, index)| input.new_contiguous(index.shape()))
}

fn put(call: &Call<'_>) -> Outcome<TensorType> {
    let ((input, index), source) = (flat_positions(call)?, call.tensor("source")?);
    same_kind(input, &[source])?;
    same_count(source, index)?;
    Ok(input.new_like())
}

fn embedding(call: &Call<'_>) -> Outcome<TensorType> {
    let (weight, indices) = (
        call.tensor("weight")?,
        call.tensor("indices")?.typed(Dtypes::INDEX)?,
    );
    let [_, width] = weight.dims()?;
    if indices.is_empty().is_no() {
        weight.filled_along([0], "there is no row to look up")?;
    }
    let shape: Dims = indices.shape.iter().copied().chain([width]).collect();
    Ok(TensorType::contiguous(
        weight.dtype,
        &shape,
        same_device([weight, indices])?,
    ))
}
