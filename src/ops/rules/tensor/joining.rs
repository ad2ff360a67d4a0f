//! Operators that build a larger tensor out of copies: concatenation, tiling and padding.

use super::factory::holds;
use super::permuting::with_rank;
use super::reshaping::reshaped;
use crate::base::limits;
use crate::ops::rules::prelude::*;

rules! {
    "aten.cat.default" | "aten.concat.default" | "aten.concatenate.default" => concatenate,
    "prims.cat.default" => |call| primitive(call, "dim", concatenate),
    "aten.stack.default" | "aten._stack.default" => stack,
    "aten.hstack.default" => |call| cat_as(call, |part| with_rank(part, 1), |rank| (rank > 1).into()),
    "aten.vstack.default" | "aten.row_stack.default" => |call| cat_as(call, |part| with_rank(part, 2), |_| 0),
    "aten.dstack.default" => |call| cat_as(call, |part| with_rank(part, 3), |_| 2),
    "aten.column_stack.default" => |call| cat_as(call, as_columns, |_| 1),
    "aten._chunk_cat.default" => chunk_cat,
    "aten.block_diag.default" => block_diag,
    "aten.cartesian_prod.default" => cartesian_product,
    "aten.repeat.default" => repeat,
    "aten.tile.default" => |call| Ok(tiled(call.tensor("self")?, &call.shape("dims")?)),
    "aten.constant_pad_nd.default" => constant_pad,
    "aten.combinations.default" => combinations,

    facts {
        "aten.cat" | "aten.stack" => Fact::Autocast(AutocastFact::Kernel(Precision::Widest)),
        "aten.tile" => Fact::Cost(CostFact::Holds(Intermediates::AtMostCopies(1))),
        "aten.column_stack" | "aten.concat" | "aten.concatenate" | "aten.dstack" | "aten.hstack"
            | "aten.vstack" | "aten.row_stack"
            => Fact::Cost(CostFact::Holds(Intermediates::Nothing)),
        "aten._chunk_cat" | "aten.cat" | "aten.concat" | "aten.concatenate" | "aten._stack"
            | "aten.column_stack" | "aten.dstack" | "aten.hstack" | "aten.row_stack" | "aten.stack"
            | "aten.vstack" => Fact::Kernel(KernelFact::CastsToOut),
        "aten.stack" | "aten._stack" => Fact::Kernel(KernelFact::ResizesToContiguous),
        "aten.constant_pad_nd" => Fact::Values(ValuesFact::Gives(Flow::Copies("self|a"))),
        "aten.cat" | "aten.concat" | "aten.concatenate" | "aten.stack" | "prims.cat"
            => Fact::Values(ValuesFact::Gives(Flow::Copies("tensors"))),
        "aten.repeat" | "aten.tile" => Fact::Values(ValuesFact::Gives(Flow::Blends("self"))),
    }
}

fn concatenate(call: &Call<'_>) -> Outcome<TensorType> {
    cat(&some_tensors(call)?, call.int("dim")?)
}

/// There must be at least one tensor.
pub(super) fn cat(tensors: &[Tensor<'_>], dim: Given<'_, i64>) -> Outcome<TensorType> {
    tensors
        .iter()
        .try_for_each(|tensor| tensor.ranked(1..).map(drop))?;
    let (dtype, device) = (
        common_dtype(tensors)?,
        same_device(tensors.iter().copied())?,
    );

    // For history's sake, a tensor of shape [0] is skipped, whatever the others look like.
    let may_be_skipped = |tensor: &Tensor<'_>| tensor.rank() == 1 && !tensor.shape[0].differs(0);
    let has_higher_rank = tensors.iter().any(|tensor| tensor.rank() > 1);
    let mut parts = tensors
        .iter()
        .filter(|t| !(may_be_skipped(t) && (has_higher_rank || t.shape[0].is(0))));
    let Some(&first) = parts.next() else {
        return Ok(TensorType::contiguous(dtype, &[Dim::ZERO], device));
    };
    let axis = first.axis(dim)?;
    let mut shape = first.shape.clone();
    for &part in parts {
        let ranked = part.ranked(first.rank()..=first.rank());
        ranked.map_err(|stop| {
            stop.also(
                &first,
                format!("{first} has {}", count(first.rank(), "dimension")),
            )
        })?;
        for other in (0..first.rank()).filter(|&other| other != axis) {
            same_size(
                (first, other),
                (part, other),
                "`cat` needs equal sizes in every dimension but the one that it joins",
            )?;
        }
        shape[axis] = shape[axis] + part.shape[axis];
    }
    Ok(TensorType {
        dtype,
        device,
        ..first.new_in(
            &shape,
            joint_format(tensors.iter().map(|tensor| tensor.value)),
        )
    })
}

/// Channels-last survives a concatenation only if every part has it.
pub(super) fn joint_format<'a>(
    parts: impl Iterator<Item = &'a TensorType> + Clone,
) -> Option<MemoryFormat> {
    let (formats, contiguous) = (
        parts.map(TensorType::suggested_format),
        Some(MemoryFormat::Contiguous),
    );
    if formats.clone().any(|format| format == contiguous) {
        contiguous
    } else {
        formats.reduce(Option::and).flatten()
    }
}

/// Concatenates `views`, each of which is blamed on the tensor that it is made from.
fn cat_views(tensors: &[Tensor<'_>], views: &[TensorType], axis: i64) -> Outcome<TensorType> {
    let parts: List<Tensor> = tensors
        .iter()
        .zip(views)
        .map(|(tensor, view)| tensor.with(view))
        .collect();
    cat(&parts, tensors[0].with(axis))
}

/// Concatenates a `view` of each tensor. `axis` is given the rank of the first.
fn cat_as(
    call: &Call<'_>,
    view: fn(&TensorType) -> TensorType,
    axis: fn(usize) -> i64,
) -> Outcome<TensorType> {
    let tensors = some_tensors(call)?;
    let views: Vec<TensorType> = tensors.iter().map(|tensor| view(tensor)).collect();
    cat_views(&tensors, &views, axis(views[0].rank()))
}

fn as_columns(part: &TensorType) -> TensorType {
    if part.rank() < 2 {
        with_rank(part, 1).unsqueezed(1)
    } else {
        part.clone()
    }
}

fn stack(call: &Call<'_>) -> Outcome<TensorType> {
    let tensors = some_tensors(call)?;
    let first = tensors[0];
    let axis = first.axis_among(call.int("dim")?, first.rank() + 1)?;
    tensors
        .iter()
        .try_for_each(|tensor| tensor.shaped(first.shape(), first).map(drop))?;
    if axis == first.rank() {
        let views: Vec<TensorType> = tensors
            .iter()
            .map(|tensor| tensor.unsqueezed(axis))
            .collect();
        return cat_views(&tensors, &views, axis as i64);
    }
    // PyTorch joins along the old dimension and then splits it, which keeps a channels-last layout.
    let mut shape = first.shape.clone();
    shape.insert(axis, Dim::from(tensors.len() as i64));
    let joined = cat(&tensors, first.with(axis as i64))?;
    Ok(TensorType {
        storage: joined.storage,
        offset: Dim::ZERO,
        ..reshaped(&joined, shape)
    })
}

/// Pads `dim` of each tensor to a multiple of `num_chunks`, flattens each chunk, and joins like chunks.
fn chunk_cat(call: &Call<'_>) -> Outcome<TensorType> {
    let (tensors, chunks) = (
        some_tensors(call)?,
        call.size("num_chunks")?.no_less_than(1)?,
    );
    let first = tensors[0];
    same_kind(first, &tensors)?;
    if tensors.iter().any(|tensor| tensor.rank() != first.rank()) {
        call.size("dim")?.no_less_than(0)?;
    }
    let (dim, mut views) = (call.int("dim")?, Vec::new());
    for tensor in &tensors {
        let axis = tensor
            .ranked(1..)?
            .filled_along(0..tensor.rank(), "there is nothing to cut into chunks")?
            .axis(dim)?;
        let length = tensor.size(axis).ceil_div(chunks);
        let padded = match (length * chunks).equals(tensor.size(axis)).is_yes() {
            true => tensor.value.clone(),
            false => tensor.new_in(
                &tensor.shape_with(axis, length * chunks),
                tensor.suggested_format(),
            ),
        };
        let width = tensor.shape[axis + 1..].iter().copied().product::<Dim>() * length;
        views.push(reshaped(
            &padded,
            tensor.shape[..axis]
                .iter()
                .copied()
                .chain([chunks, width])
                .collect(),
        ));
    }
    cat_views(&tensors, &views, -1)
}

fn block_diag(call: &Call<'_>) -> Outcome<TensorType> {
    let tensors = call.tensors("tensors")?;
    if tensors.is_empty() {
        return Ok(TensorType::contiguous(
            DType::F32,
            &[Dim::ONE, Dim::ZERO],
            Some(Device::CPU),
        ));
    }
    let blocks = tensors
        .iter()
        .map(|tensor| Ok(with_rank(tensor.ranked(..=2)?.value, 2)))
        .collect::<Outcome<Vec<_>>>()?;
    let shape = [0, 1].map(|axis| blocks.iter().map(|block| block.shape[axis]).sum());
    Ok(TensorType::contiguous(
        common_dtype(&tensors)?,
        &shape,
        same_device(tensors.iter().copied())?,
    ))
}

fn cartesian_product(call: &Call<'_>) -> Outcome<TensorType> {
    let tensors = some_tensors(call)?;
    let rows = tensors
        .iter()
        .map(|tensor| tensor.dims().map(|[size]| size))
        .product::<Outcome<Dim>>()?;
    let (dtype, device) = same_kind(tensors[0], &tensors)?;
    Ok(match tensors[..] {
        [only] => only.value.clone(),
        _ => TensorType::contiguous(dtype, &[rows, Dim::from(tensors.len() as i64)], device),
    })
}

/// A row for each way to choose `r` elements.
fn combinations(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, chosen) = (call.tensor("self")?, call.size("r")?.no_less_than(0)?);
    let ([size], length) = (
        input.dims()?,
        chosen
            .as_int()
            .filter(|&r| r <= limits::RANK as i64)
            .ok_or(Stop::Unknown)?,
    );
    if length == 0 {
        return Ok(input.new_contiguous(&[Dim::ZERO]));
    }
    let pool = if call.flag("with_replacement")? {
        size + length - 1
    } else {
        size
    };
    let rows = (0..length).fold(Dim::ONE, |ways, taken| {
        (ways * (pool - taken)).floor_div(taken + 1)
    });
    Ok(input.new_contiguous(&[rows, chosen]))
}

fn repeat(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, repeats) = (call.tensor("self")?, call.shape("repeats")?);
    if repeats.len() < input.rank() {
        return repeats.invalid(
            format_args!(
                "have an item for each of the {} dimensions of {input}",
                input.rank()
            ),
            list(&repeats),
        );
    }
    Ok(tiled(input, &repeats))
}

/// The shape and `repeats` line up from the end, and the shorter is filled up with ones.
fn tiled(input: Tensor<'_>, repeats: &[Dim]) -> TensorType {
    let from_end = |dims: &[Dim], back| dims.iter().rev().nth(back).copied().unwrap_or(Dim::ONE);
    let backs = (0..input.rank().max(repeats.len())).rev();
    input.new_contiguous(
        &backs
            .map(|back| from_end(input.shape(), back) * from_end(repeats, back))
            .collect::<Dims>(),
    )
}

/// `pad` holds a pair for each dimension from the last one back. A negative amount crops.
pub(in crate::ops::rules) fn constant_pad(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, pad) = (call.tensor("self")?, call.sizes("pad")?);
    let (pairs, odd) = pad.as_chunks::<2>();
    if !odd.is_empty() || pairs.len() > input.rank() {
        return pad.invalid(
            format_args!("hold pairs, at most one for each dimension of {input}"),
            list(&pad),
        );
    }
    let (mut shape, mut cropped) = (input.shape.clone(), input.value.clone());
    for (axis, &[before, after]) in (0..input.rank()).rev().zip(pairs) {
        cropped.shape[axis] = shape[axis] + before.min(0) + after.min(0);
        if cropped.shape[axis].less_than(0).is_yes() {
            return pad.invalid(
                format_args!(
                    "not crop more than the {} of dimension {axis}",
                    count(shape[axis], "element")
                ),
                list(&pad),
            );
        }
        shape[axis] = shape[axis] + before + after;
    }
    if pad.iter().all(|amount| amount.greater_than(0).is_no()) {
        return Ok(cropped.new_like());
    }
    let result = input.new_in(&shape, input.suggested_format());
    holds(call, "value", &result).map(|()| result)
}
