//! Pooling and its gradients. Results keep the input's memory format.

use super::window::Window;
use crate::meta::elementwise::result_strides;
use crate::ops::rules::prelude::*;

rules! {
    "aten.avg_pool2d.default" => |call| avg_pool(call, 2),
    "aten.avg_pool2d_backward.default" => |call| gradient(call, &avg_pool(call, 2)?),
    "aten._adaptive_avg_pool2d.default" => |call| adaptive_avg_pool(call, 2),
    "aten._adaptive_avg_pool2d_backward.default" => |call| adaptive_avg_pool_backward(call, 2),
    "prims._low_memory_max_pool_with_offsets.default" => max_pool_with_offsets,
    "prims._low_memory_max_pool_offsets_to_indices.default" => offsets_to_indices,
}

/// `self`, with channels, `spatial` further dimensions and perhaps a batch. Only the batch may be empty.
fn pooled<'a>(call: &Call<'a>, spatial: usize) -> Outcome<Tensor<'a>> {
    let input = call.tensor("self")?.ranked(spatial + 1..=spatial + 2)?.typed(Dtypes::REAL_NUMERIC)?;
    input.filled_along(input.rank() - spatial - 1..input.rank(), "only the batch may be empty")
}

fn pool(call: &Call<'_>, spatial: usize) -> Outcome<TensorType> {
    let kernel = call.sizes("kernel_size")?.for_each_of(spatial)?.each_at_least(1)?;
    // An empty stride, or a parameter that the overload lacks, takes the default.
    let per_axis = |name, default: Dims| match call
        .optional::<Dims>(name)?
        .filter(|given| name != "stride" || !given.is_empty())
    {
        Some(given) => given.for_each_of(spatial)?.each_at_least(1).map(|given| given.value),
        None => Ok(default),
    };
    let window = Window {
        stride: per_axis("stride", kernel.value.clone())?,
        dilation: per_axis("dilation", Dims::from_elem(Dim::ONE, spatial))?,
        padding: call.sizes("padding")?.for_each_of(spatial)?.each_at_least(0)?,
        kernel,
    };
    if window
        .padding
        .iter()
        .zip(window.kernel.iter())
        .any(|(padding, size)| padding.greater_than(size.floor_div(2)).is_yes())
    {
        return window
            .padding
            .invalid(format_args!("be at most half of the kernel, {}", list(&window.kernel)), list(&window.padding));
    }
    let input = pooled(call, spatial)?;
    Ok(in_format_of(input, &window.placements(input, call.flag("ceil_mode")?)?, spatial))
}

/// Without a batch, the first dimension holds channels, and no channels-last format applies.
fn in_format_of(input: Tensor<'_>, shape: &[Dim], spatial: usize) -> TensorType {
    if input.rank() == spatial + 2 {
        input.new_in(shape, input.suggested_format())
    } else {
        input.new_contiguous(shape)
    }
}

fn avg_pool(call: &Call<'_>, spatial: usize) -> Outcome<TensorType> {
    if let Some(divisor) = call.optional::<Dim>("divisor_override")?.filter(|divisor| divisor.is(0)) {
        return divisor.invalid("not be 0", 0);
    }
    pool(call, spatial)
}

/// The gradient of `self`, given that of the pooled `result`.
fn gradient(call: &Call<'_>, result: &TensorType) -> Outcome<TensorType> {
    let input = call.tensor("self")?;
    same_kind(input, &[call.tensor("grad_output")?.shaped(result.shape(), "the result of the pooling")?])?;
    Ok(input.new_in(input.shape(), input.suggested_format()))
}

fn adaptive_avg_pool(call: &Call<'_>, spatial: usize) -> Outcome<TensorType> {
    let input = call.tensor("self")?.ranked(spatial + 1..=spatial + 2)?;
    let leading = input.rank() - spatial;
    input.filled_along(leading..input.rank(), "there is nothing to average")?;
    let sizes = call.shape("output_size")?.with_length(spatial)?;
    let result = in_format_of(input, &[&input.shape[..leading], &sizes].concat(), spatial);
    input.typed_unless_empty(&result, Dtypes::FLOAT)?;
    Ok(result)
}

fn adaptive_avg_pool_backward(call: &Call<'_>, spatial: usize) -> Outcome<TensorType> {
    let input = call.tensor("self")?.ranked(spatial + 1..=spatial + 2)?.typed(Dtypes::FLOAT)?;
    let (rank, leading) = (input.rank(), input.rank() - spatial);
    let incoming =
        call.tensor("grad_output")?.ranked(rank..=rank)?.filled_along(1..rank, "only the batch may be empty")?;
    gradient(call, &input.new_contiguous(&[&input.shape[..leading], &incoming.shape[leading..]].concat()))
}

/// The maxima, and where each lies within its window.
fn max_pool_with_offsets(call: &Call<'_>) -> Outcome<Value> {
    let values = pool(call, if call.sizes("kernel_size")?.len() == 2 { 2 } else { 3 })?;
    Ok(Value::tuple([values.clone(), values.with_dtype(DType::I8)]))
}

fn offsets_to_indices(call: &Call<'_>) -> Outcome<TensorType> {
    let kernel = call.sizes("kernel_size")?;
    if kernel.is_empty() {
        return kernel.invalid("have an item for each pooled dimension", "[]");
    }
    let offsets = call.tensor("self")?.ranked(kernel.len()..)?;
    for name in ["input_size", "stride", "padding", "dilation"] {
        let sizes = call.sizes(name)?;
        if sizes.len() < kernel.len() {
            sizes.with_length(kernel.len())?;
        }
    }
    // The windows' starts along the first pooled dimension are added on the left, so they order it.
    let first = offsets.rank() - kernel.len();
    let line: Dims =
        (0..offsets.rank()).map(|axis| if axis == first { offsets.shape[axis] } else { Dim::ONE }).collect();
    let strides = result_strides(offsets.shape(), &[&offsets.new_contiguous(&line), &offsets.new_like()]);
    Ok(TensorType::new(DType::I64, offsets.shape.clone(), strides, offsets.device))
}
