//! Bags of embeddings, and the gradients of embeddings.

use crate::ir::sym::Truth;
use crate::ops::rules::prelude::*;

rules! {
    "aten.embedding_dense_backward.default" | "aten.embedding_backward.default" => backward,
    "aten._embedding_bag.default" => |call| bag(call, Truth::Yes),
    "aten._embedding_bag_forward_only.default" => |call| bag(call, Truth::No),
    "aten.embedding_bag.default" | "aten.embedding_bag.padding_idx" => |call| bag(call, Truth::Unknown),
    "aten._embedding_bag_backward.default" | "aten._embedding_bag_dense_backward.default" => bag_backward,
    "aten._embedding_bag_per_sample_weights_backward.default" => sample_weights_backward,
    "aten.embedding_renorm_.default" => renormalize,

    facts {
        "aten.embedding_backward" | "aten.embedding_dense_backward" | "aten.embedding_renorm"
            | "aten.embedding_renorm_" | "aten._embedding_bag_dense_backward"
            | "aten._embedding_bag" | "aten._embedding_bag_backward"
            | "aten._embedding_bag_forward_only" | "aten._embedding_bag_per_sample_weights_backward"
            | "aten.embedding_bag"
            => Fact::Values(ValuesFact::Needs("indices",
                Domain::Position(Extent::First(&[Extent::Count("num_weights"),
                Extent::Size("weight|self", 0)])))),
        "aten._embedding_bag" | "aten._embedding_bag_backward" | "aten._embedding_bag_forward_only"
            | "aten._embedding_bag_per_sample_weights_backward" | "aten.embedding_bag"
            => Fact::Values(ValuesFact::Needs("offsets",
                Domain::Offsets(Extent::Elements("indices")))),
    }
}

const SUM: i64 = 0;
const MAX: i64 = 2;

fn reduction<'a>(call: &Call<'a>) -> Outcome<Given<'a, i64>> {
    let mode = call.int("mode")?;
    if (SUM..=MAX).contains(&mode.value) {
        Ok(mode)
    } else {
        mode.invalid("be 0, 1 or 2, for a sum, a mean or a maximum", *mode)
    }
}

/// The gradient of the table. A sparse one has no type here.
fn table_gradient(call: &Call<'_>, incoming: Tensor<'_>, width: Dim) -> Outcome<TensorType> {
    let rows = call.size("num_weights")?.no_less_than(0)?;
    same_device([incoming, call.tensor("indices")?])?;
    if call.flag("sparse")? {
        Err(Stop::Unknown)
    } else {
        Ok(incoming.new_contiguous(&[rows, width]))
    }
}

fn backward(call: &Call<'_>) -> Outcome<TensorType> {
    let incoming = call.at::<Tensor>(0)?.ranked(1..)?;
    let width = incoming.shape[incoming.rank() - 1];
    holding(
        incoming,
        call.tensor("indices")?.typed(Dtypes::INDEX)?.numel() * width,
        "elements that were looked up",
    )?;
    table_gradient(call, incoming, width)
}

/// The reduced bags, the bag of each index, the size of each bag, and where the maxima lie.
fn bag(call: &Call<'_>, for_backward: Truth) -> Outcome<Value> {
    let weight = call.tensor("weight")?.typed(Dtypes::FLOAT)?;
    let indices = call
        .tensor("indices")?
        .ranked(1..=2)?
        .typed(Dtypes::INTEGRAL)?;
    let offsets = call.tensor("offsets")?.typed(Dtypes::INTEGRAL)?;
    let index_dtype = indices.leads_to(common_dtype(&[indices, offsets])?, Dtypes::INDEX)?;
    let ([_, width], [starts], lookups) = (weight.dims()?, offsets.dims()?, indices.shape[0]);
    let (device, mode) = (same_device([weight, indices, offsets])?, reduction(call)?);

    let scales = call.optional::<&TensorType>("per_sample_weights")?;
    if let Some(scales) = scales {
        if *mode != SUM {
            return mode.invalid("be 0, a sum, if there are `per_sample_weights`", *mode);
        }
        same_kind(
            weight,
            &[holding(scales.ranked(1..=1)?, indices.numel(), "indices")?],
        )?;
    }
    let bags = if call.flag("include_last_offset")? {
        offsets.filled_along(
            [0],
            "with `include_last_offset`, the last offset ends the last bag",
        )?;
        starts - 1
    } else {
        starts
    };

    // The CPU sums packed rows without noting the bag of each index.
    let packed = |tensor: Tensor<'_>, axis: usize| {
        tensor
            .strides()
            .map_or(Truth::Unknown, |strides| strides[axis].equals(1))
    };
    let direct =
        Truth::from(!is_padded(call, weight)? && *mode == SUM && weight.dtype != DType::F64)
            & packed(weight, 1)
            & scales.map_or(Truth::Yes, |scales| packed(scales, 0));
    let on_device = |cpu, cuda| per_device(&weight, cpu, cuda).unwrap_or(Dim::UNKNOWN);
    let sizes_on_cpu = choose(for_backward | (*mode != SUM).into(), bags, starts);
    let maxima: &[Dim] = if *mode == MAX {
        &[bags, width]
    } else {
        &[on_device(sizes_on_cpu, Dim::ZERO)]
    };
    let extra = |shape: &[Dim]| TensorType::contiguous(index_dtype, shape, device);
    // Fake tensors size these as the CPU's other paths do, and do not promote the indices with the offsets.
    let like = if weight.is_on_cpu() { offsets } else { indices };
    let fake = |shape: &[Dim]| TensorType::contiguous(like.dtype, shape, device);
    let skips_bags = weight.is_on_cpu() && direct.is_yes() && weight.dtype != DType::BF16;
    call.items_may_also_be([1], fake(&[if skips_bags { Dim::ZERO } else { lookups }]));
    call.items_may_also_be([2], fake(&[starts]));
    if weight.is_on_cpu() {
        call.items_may_also_be([2], fake(&[bags]));
    }
    call.items_may_also_be(
        [3],
        if *mode != MAX && weight.is_on_cpu() {
            fake(&[bags])
        } else {
            fake(maxima)
        },
    );
    Ok(Value::tuple([
        TensorType::contiguous(weight.dtype, &[bags, width], device),
        extra(&[on_device(choose(direct, Dim::ZERO, lookups), lookups)]),
        extra(&[on_device(sizes_on_cpu, starts)]),
        extra(maxima),
    ]))
}

fn choose(condition: Truth, yes: Dim, no: Dim) -> Dim {
    match condition.known() {
        Some(true) => yes,
        None if yes != no => Dim::UNKNOWN,
        _ => no,
    }
}

/// Whether a row is left out of the bags. Where `None` can say that none is, a negative index counts from the end.
fn is_padded(call: &Call<'_>, weight: Tensor<'_>) -> Outcome<bool> {
    match call.optional::<Dim>("padding_idx")? {
        Some(row) if row.site.parameter.default.is_none() => weight.position(0, row).map(|_| true),
        Some(row) => row.at_least(0).known().ok_or(Stop::Unknown),
        None => Ok(false),
    }
}

fn bag_backward(call: &Call<'_>) -> Outcome<TensorType> {
    let incoming = call.tensor("grad")?.typed(Dtypes::FLOAT)?;
    let [_, width] = incoming.dims()?;
    if *reduction(call)? != MAX {
        for name in ["indices", "offset2bag"] {
            let positions = call.tensor(name)?;
            positions.typed_unless_empty(&positions, Dtypes::INTEGRAL)?;
        }
        same_kind(incoming, &present(call, &["per_sample_weights"])?)?;
    }
    table_gradient(call, incoming, width)
}

fn sample_weights_backward(call: &Call<'_>) -> Outcome<TensorType> {
    let incoming = call.tensor("grad")?.ranked(2..=2)?.typed(Dtypes::FLOAT)?;
    let (weight, mode) = (call.tensor("weight")?.ranked(2..=2)?, call.int("mode")?);
    if *mode != SUM {
        return mode.invalid("be 0, as only a sum has `per_sample_weights`", *mode);
    }
    same_kind(incoming, &[weight])?;
    same_size(
        (incoming, 1),
        (weight, 1),
        "a bag is as wide as an embedding",
    )?;
    let indices = call.tensor("indices")?;
    indices.leads_to(
        common_dtype(&[indices, call.tensor("offsets")?])?,
        Dtypes::INDEX,
    )?;
    Ok(incoming.new_contiguous(&indices.dims::<1>()?))
}

fn renormalize(call: &Call<'_>) -> Outcome<TensorType> {
    let (weight, indices) = (
        call.tensor("self")?.ranked(2..=2)?,
        call.tensor("indices")?.typed(Dtypes::INDEX)?,
    );
    Ok(weight
        .typed_unless_empty(&indices, Dtypes::INEXACT)?
        .value
        .clone())
}
