//! Pooling to a size that is asked for, adaptive or fractional, and its gradients.

use super::image::{image, resized};
use super::pooling::{contiguous_gradient, gradient, indices_of, pooled};
use crate::ops::rules::prelude::*;

rules! {
    "aten._adaptive_avg_pool2d.default" => |call| average(call, 2),
    "aten._adaptive_avg_pool3d.default" => |call| average(call, 3),
    "aten.adaptive_avg_pool1d.default" => |call| average_or_mean(call, 1),
    "aten.adaptive_avg_pool2d.default" => |call| average_or_mean(call, 2),
    "aten.adaptive_avg_pool3d.default" => |call| average_or_mean(call, 3),
    "aten.adaptive_max_pool1d.default" => |call| maximum(call, 1),
    "aten.adaptive_max_pool2d.default" => |call| maximum(call, 2),
    "aten.adaptive_max_pool3d.default" => |call| maximum(call, 3),
    "aten._adaptive_avg_pool2d_backward.default" => |call| backward(call, 2),
    "aten._adaptive_avg_pool3d_backward.default" => |call| backward(call, 3),
    "aten.adaptive_max_pool2d_backward.default" => |call| maximum_backward(call, 2),
    "aten.adaptive_max_pool3d_backward.default" => |call| maximum_backward(call, 3),
    "aten.fractional_max_pool2d.default" => |call| fractional(call, 2),
    "aten.fractional_max_pool3d.default" => |call| fractional(call, 3),
    "aten.fractional_max_pool2d_backward.default" => |call| fractional_backward(call, 2),
    "aten.fractional_max_pool3d_backward.default" => |call| fractional_backward(call, 3),

    facts {
        "aten.adaptive_avg_pool1d" | "aten.adaptive_avg_pool2d" | "aten.adaptive_avg_pool3d"
            | "aten.adaptive_max_pool1d" => Fact::Cost(CostFact::Holds(Intermediates::Nothing)),
        "aten.adaptive_avg_pool2d" => Fact::Kernel(KernelFact::RestridesOut),
        "aten.adaptive_max_pool2d_backward" | "aten.fractional_max_pool2d_backward"
            | "aten.adaptive_max_pool2d" | "aten.fractional_max_pool2d"
            => Fact::Values(ValuesFact::Needs("indices", Domain::Position(Extent::Plane(2)))),
        "aten.adaptive_max_pool3d_backward" | "aten.fractional_max_pool3d_backward"
            | "aten.adaptive_max_pool3d" | "aten.fractional_max_pool3d"
            => Fact::Values(ValuesFact::Needs("indices", Domain::Position(Extent::Plane(3)))),
    }
}

/// The kernels for three dimensions know no channels-last format.
fn adapted(call: &Call<'_>, input: Tensor<'_>, spatial: usize) -> Outcome<TensorType> {
    let shape = resized(input, &call.shape("output_size")?.with_length(spatial)?);
    let result = if spatial == 3 {
        input.new_contiguous(&shape)
    } else {
        pooled(input, &shape, spatial)
    };
    input.typed_unless_empty(&result, Dtypes::FLOAT)?;
    Ok(result)
}

fn average(call: &Call<'_>, spatial: usize) -> Outcome<TensorType> {
    let input = call.tensor("self")?.ranked(spatial + 1..=spatial + 2)?;
    let first = if spatial == 3 {
        1
    } else {
        input.rank() - spatial
    };
    adapted(
        call,
        input.filled_along(first..input.rank(), "there is nothing to average")?,
        spatial,
    )
}

/// Pooling to a single pixel is done by `mean`, which takes more inputs.
fn average_or_mean(call: &Call<'_>, spatial: usize) -> Outcome<TensorType> {
    if spatial == 1 {
        call.tensor("self")?.ranked(2..=3)?;
    }
    let sizes = call.shape("output_size")?.with_length(spatial)?;
    if !sizes.iter().all(|size| size.is(1)) {
        return average(call, spatial);
    }
    let input = call
        .tensor("self")?
        .ranked(spatial..)?
        .typed(Dtypes::INEXACT)?;
    Ok(pooled(input, &resized(input, &sizes), spatial))
}

fn maximum(call: &Call<'_>, spatial: usize) -> Outcome<Value> {
    let input = call.tensor("self")?.ranked(spatial + 1..=spatial + 2)?;
    adapted(
        call,
        input.filled_along(1..input.rank(), "only the batch may be empty")?,
        spatial,
    )
    .map(with_positions)
}

fn backward(call: &Call<'_>, spatial: usize) -> Outcome<TensorType> {
    let input = call
        .tensor("self")?
        .ranked(spatial + 1..=spatial + 2)?
        .typed(Dtypes::FLOAT)?;
    let rank = input.rank();
    let incoming = call
        .tensor("grad_output")?
        .ranked(rank..=rank)?
        .filled_along(1..rank, "only the batch may be empty")?;
    let result = resized(input, &incoming.shape[rank - spatial..]);
    if spatial == 3 {
        contiguous_gradient(call, &result)
    } else {
        gradient(call, &result, spatial)
    }
}

fn maximum_backward(call: &Call<'_>, spatial: usize) -> Outcome<TensorType> {
    indices_of(call, call.tensor("grad_output")?)?;
    backward(call, spatial)
}

fn fractional(call: &Call<'_>, spatial: usize) -> Outcome<Value> {
    let kernel = call
        .sizes("kernel_size")?
        .with_length(spatial)?
        .each_at_least(1)?;
    let (input, sizes) = (
        image(call, spatial)?,
        call.shape("output_size")?.with_length(spatial)?,
    );
    let leading = input.rank() - spatial;
    // In three dimensions, PyTorch wants one element to spare.
    let spare = i64::from(spatial == 3);
    if (0..spatial).any(|axis| {
        (sizes[axis] + kernel[axis] - 1 + spare)
            .greater_than(input.shape[leading + axis])
            .is_yes()
    }) {
        let room = format_args!(
            "leave room for a kernel of {} in {input} {}",
            list(&kernel),
            list(input.shape())
        );
        return sizes.invalid(room, list(&sizes));
    }
    let result = input.new_contiguous(&resized(input, &sizes));
    if spatial == 3 || !result.is_empty().is_yes() {
        let samples = call.tensor("random_samples")?.ranked(3..=3)?;
        same_kind(
            input.typed_unless_empty(&result, Dtypes::FLOAT)?,
            &[samples],
        )?;
        let needed = if leading == 2 {
            input.shape[0]
        } else {
            Dim::ONE
        };
        let batch = samples.shape[0].max(needed);
        samples.shaped(
            &[batch, input.shape[leading - 1], (spatial as i64).into()],
            "the batch, the channels and the pooled dimensions",
        )?;
    }
    Ok(with_positions(result))
}

fn fractional_backward(call: &Call<'_>, spatial: usize) -> Outcome<TensorType> {
    let input = call
        .tensor("self")?
        .ranked(spatial + 1..=spatial + 2)?
        .typed(Dtypes::FLOAT)?;
    indices_of(call, call.tensor("grad_output")?)?;
    contiguous_gradient(
        call,
        &resized(input, &call.sizes("output_size")?.with_length(spatial)?),
    )
}
