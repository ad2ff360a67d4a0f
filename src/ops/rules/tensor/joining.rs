//! Operators that build a larger tensor out of copies: concatenation, tiling and padding.

use crate::ops::rules::prelude::*;

rules! {
    "aten.cat.default" => cat,
    "aten.repeat.default" => repeat,
    "aten.constant_pad_nd.default" => constant_pad,
}

fn cat(call: &Call<'_>) -> Outcome<TensorType> {
    let (tensors, dim) = (call.tensors("tensors")?, call.int("dim")?);
    if tensors.is_empty() {
        return tensors.invalid("hold at least one tensor", "[]");
    }
    tensors.iter().try_for_each(|tensor| tensor.ranked(1..).map(drop))?;
    let (dtype, device) = (common_dtype(&tensors)?, same_device(tensors.iter().copied())?);

    // For history's sake, a tensor of shape [0] is skipped, whatever the others look like.
    let may_be_skipped = |tensor: &Tensor<'_>| tensor.rank() == 1 && !tensor.shape[0].differs(0);
    let has_higher_rank = tensors.iter().any(|tensor| tensor.rank() > 1);
    let mut parts = tensors.iter().filter(|t| !(may_be_skipped(t) && (has_higher_rank || t.shape[0].is(0))));
    let Some(&first) = parts.next() else { return Ok(TensorType::contiguous(dtype, &[Dim::ZERO], device)) };
    let axis = first.axis(dim)?;
    let mut shape = first.shape.clone();
    for &part in parts {
        let ranked = part.ranked(first.rank()..=first.rank());
        ranked.map_err(|stop| stop.also(&first, format!("{first} has {}", count(first.rank(), "dimension"))))?;
        for other in (0..first.rank()).filter(|&other| other != axis) {
            same_size(
                (first, other),
                (part, other),
                "`cat` needs equal sizes in every dimension but the one that it joins",
            )?;
        }
        shape[axis] = shape[axis] + part.shape[axis];
    }

    // Channels-last survives only if every input has it.
    let formats = || tensors.iter().map(|tensor| tensor.suggested_format());
    let contiguous = Some(MemoryFormat::Contiguous);
    let format =
        if formats().any(|format| format == contiguous) { contiguous } else { formats().reduce(Option::and).flatten() };
    Ok(TensorType { dtype, device, ..first.new_in(&shape, format) })
}

fn repeat(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, repeats) = (call.tensor("self")?, call.shape("repeats")?);
    let Some(added) = repeats.len().checked_sub(input.rank()) else {
        return repeats.invalid(
            format_args!("have an item for each of the {} dimensions of {input}", input.rank()),
            list(&repeats),
        );
    };
    let sizes = std::iter::repeat_n(&Dim::ONE, added).chain(input.shape());
    Ok(input.new_contiguous(&sizes.zip(repeats.iter()).map(|(&size, &times)| size * times).collect::<Dims>()))
}

/// `pad` holds a pair for each dimension from the last one back. A negative amount crops.
fn constant_pad(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, pad) = (call.tensor("self")?, call.sizes("pad")?);
    let (pairs, odd) = pad.as_chunks::<2>();
    if !odd.is_empty() || pairs.len() > input.rank() {
        return pad.invalid(format_args!("hold pairs, at most one for each dimension of {input}"), list(&pad));
    }
    let (mut shape, mut cropped) = (input.shape.clone(), input.value.clone());
    for (axis, &[before, after]) in (0..input.rank()).rev().zip(pairs) {
        cropped.shape[axis] = shape[axis] + before.min(0) + after.min(0);
        if cropped.shape[axis].less_than(0).is_yes() {
            return pad.invalid(
                format_args!("not crop more than the {} of dimension {axis}", count(shape[axis], "element")),
                list(&pad),
            );
        }
        shape[axis] = shape[axis] + before + after;
    }
    if pad.iter().all(|amount| amount.greater_than(0).is_no()) {
        return Ok(cropped.new_like());
    }
    Ok(input.new_in(&shape, input.suggested_format()))
}
