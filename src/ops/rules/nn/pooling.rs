//! Pooling over a sliding window, its gradients and its inverse.

use super::image::{image, in_format_of, resized};
use super::window::Window;
use crate::ir::meta::elementwise::result_strides;
use crate::ops::rules::prelude::*;

rules! {
    "aten.avg_pool1d.default" => |call| avg_pool(call, 1),
    "aten.avg_pool2d.default" => |call| avg_pool(call, 2),
    "aten.avg_pool3d.default" => avg_pool3d,
    "aten.avg_pool2d_backward.default" => |call| gradient(call, avg_pool(call, 2)?.shape(), 2),
    "aten.avg_pool3d_backward.default" => |call| contiguous_gradient(call, avg_pool3d(call)?.shape()),
    "aten.max_pool1d.default" => max_pool1d,
    "aten.max_pool2d.default" => |call| max_pool(call, 2),
    "aten.max_pool3d.default" => |call| max_pool(call, 3),
    "aten.max_pool1d_with_indices.default" => |call| max_pool(call, 1).map(with_positions),
    "aten.max_pool2d_with_indices.default" => |call| max_pool(call, 2).map(with_positions),
    "aten.max_pool3d_with_indices.default" => |call| max_pool(call, 3).map(with_positions),
    "aten.max_pool2d_with_indices_backward.default" => |call| max_pool_backward(call, 2),
    "aten.max_pool3d_with_indices_backward.default" => |call| max_pool_backward(call, 3),
    "aten.max_unpool2d.default" => |call| max_unpool(call, 2),
    "aten.max_unpool3d.default" => |call| max_unpool(call, 3),
    "prims._low_memory_max_pool_with_offsets.default" => max_pool_with_offsets,
    "prims._low_memory_max_pool_offsets_to_indices.default" => offsets_to_indices,

    facts {
        "aten.max_pool2d" | "aten.max_pool3d"
            => Fact::Cost(CostFact::Holds(Intermediates::DroppedIndices)),
        "aten.max_pool1d" => Fact::Cost(CostFact::Holds(Intermediates::AtMostCopies(3))),
        "aten.avg_pool1d" | "aten.max_pool1d_with_indices"
            => Fact::Cost(CostFact::Holds(Intermediates::Nothing)),
        "aten.max_pool3d_with_indices" | "aten.max_pool3d_with_indices_backward"
            | "aten.max_unpool2d" => Fact::Kernel(KernelFact::RestridesOut),
        "aten.max_unpool2d" | "aten.max_unpool3d"
            => Fact::Values(ValuesFact::Needs("indices",
                Domain::WrittenPosition(Extent::Product("output_size")))),
        "aten.max_pool2d_with_indices_backward" | "aten.max_pool2d_with_indices"
            => Fact::Values(ValuesFact::Needs("indices", Domain::Position(Extent::Plane(2)))),
        "aten.max_pool3d_with_indices_backward" | "aten.max_pool3d_with_indices"
            => Fact::Values(ValuesFact::Needs("indices", Domain::Position(Extent::Plane(3)))),
        "prims._low_memory_max_pool_offsets_to_indices"
            => Fact::Values(ValuesFact::Needs("self", Domain::WindowOffset)),
    }
}

const AVERAGED: Dtypes = Dtypes {
    contains: |dtype| dtype.is_float() || dtype == DType::I64,
    description: "floating-point or i64",
};

/// Pooling keeps the input's memory format. One dimension is pooled as two, with a height of 1.
pub(super) fn pooled(input: Tensor<'_>, shape: &[Dim], spatial: usize) -> TensorType {
    match *shape {
        [batch, channels, length] if spatial == 1 => {
            let format = input.unsqueezed(2).suggested_format();
            input
                .new_in(&[batch, channels, Dim::ONE, length], format)
                .picked([0, 1, 3].into_iter())
        }
        _ => in_format_of(input, shape, spatial),
    }
}

fn pool(call: &Call<'_>, spatial: usize) -> Outcome<TensorType> {
    let kernel = call
        .sizes("kernel_size")?
        .for_each_of(spatial)?
        .each_at_least(1)?;
    // An empty stride, or a parameter that the overload lacks, takes the default.
    let per_axis = |name, default: Dims| match call
        .optional::<Dims>(name)?
        .filter(|given| name != "stride" || !given.is_empty())
    {
        Some(given) => given
            .for_each_of(spatial)?
            .each_at_least(1)
            .map(|given| given.value),
        None => Ok(default),
    };
    let window = Window {
        stride: per_axis("stride", kernel.value.clone())?,
        dilation: per_axis("dilation", Dims::from_elem(Dim::ONE, spatial))?,
        padding: call
            .sizes("padding")?
            .for_each_of(spatial)?
            .each_at_least(0)?,
        kernel,
    };
    if window
        .padding
        .iter()
        .zip(window.kernel.iter())
        .any(|(padding, size)| padding.greater_than(size.floor_div(2)).is_yes())
    {
        return window.padding.invalid(
            format_args!("be at most half of the kernel, {}", list(&window.kernel)),
            list(&window.padding),
        );
    }
    let input = image(call, spatial)?.typed(Dtypes::REAL_NUMERIC)?;
    Ok(pooled(
        input,
        &window.placements(input, call.flag("ceil_mode")?)?,
        spatial,
    ))
}

fn avg_pool(call: &Call<'_>, spatial: usize) -> Outcome<TensorType> {
    if let Some(divisor) = call
        .optional::<Dim>("divisor_override")?
        .filter(|divisor| divisor.is(0))
    {
        return divisor.invalid("not be 0", 0);
    }
    let result = pool(call, spatial)?;
    call.tensor("self")?.typed_unless_empty(&result, AVERAGED)?;
    Ok(result)
}

fn avg_pool3d(call: &Call<'_>) -> Outcome<TensorType> {
    let (result, input) = (
        avg_pool(call, 3)?,
        call.tensor("self")?.typed_on_cpu(Dtypes::NOT_HALF)?,
    );
    let kernel = call.sizes("kernel_size")?.for_each_of(3)?;
    if input.shape[input.rank() - 3..]
        .iter()
        .zip(kernel.iter())
        .any(|(size, &reach)| size.less_than(reach).is_yes())
    {
        let fit = format_args!("fit {input} {} even without padding", list(input.shape()));
        return kernel.invalid(fit, list(&kernel));
    }
    Ok(input.new_contiguous(result.shape()))
}

fn max_pool(call: &Call<'_>, spatial: usize) -> Outcome<TensorType> {
    let input = call.tensor("self")?;
    if spatial == 3
        && input.is_on_cpu()
        && input.suggested_format() == Some(MemoryFormat::ChannelsLast)
    {
        let message =
            format!("{input} has no batch, and the CPU cannot pool it in a channels-last layout");
        return input.reject(Code::LayoutMismatch, message, "this is channels-last");
    }
    pool(call, spatial)
}

/// The CPU has a kernel of its own for inputs that need no gradient, which no dump tells.
fn max_pool1d(call: &Call<'_>) -> Outcome<TensorType> {
    let result = pool(call, 1)?;
    call.tensor("self")?
        .typed_unless_empty(&result, Dtypes::FLOAT)?;
    Ok(layout_per_device(
        either_layout(copied(&result), &result),
        result,
    ))
}

/// The gradient of `self`, given that of a result of this shape.
pub(super) fn gradient(call: &Call<'_>, result: &[Dim], spatial: usize) -> Outcome<TensorType> {
    let input = call.tensor("self")?;
    same_kind(
        input,
        &[call
            .tensor("grad_output")?
            .shaped(result, "the result of the pooling")?],
    )?;
    Ok(in_format_of(input, input.shape(), spatial))
}

pub(super) fn contiguous_gradient(call: &Call<'_>, result: &[Dim]) -> Outcome<TensorType> {
    gradient(call, result, 3).map(|gradient| copied(&gradient))
}

/// Requires `indices` to say where each element of `values` came from.
pub(super) fn indices_of(call: &Call<'_>, values: Tensor<'_>) -> Outcome<()> {
    let indices = call.tensor("indices")?.shaped(values.shape(), values)?;
    indices.typed_unless_empty(&values, Dtypes::I64)?;
    same_device([values, indices]).map(drop)
}

fn max_pool_backward(call: &Call<'_>, spatial: usize) -> Outcome<TensorType> {
    let result = gradient(call, max_pool(call, spatial)?.shape(), spatial)?;
    indices_of(
        call,
        call.tensor("grad_output")?
            .typed_unless_empty(&result, Dtypes::FLOAT)?,
    )?;
    Ok(result)
}

fn max_unpool(call: &Call<'_>, spatial: usize) -> Outcome<TensorType> {
    let input = image(call, spatial)?;
    indices_of(call, input)?;
    if spatial == 3 {
        call.sizes("stride")?.with_length(3)?.each_at_least(1)?;
        call.sizes("padding")?.with_length(3)?;
    }
    let shape = resized(input, &call.shape("output_size")?.with_length(spatial)?);
    let result = if spatial == 2 {
        kept_on_cpu(input, &shape)
    } else {
        input.new_contiguous(&shape)
    };
    input.typed_unless_empty(
        &result,
        if input.is_on_cpu() {
            Dtypes::FLOAT
        } else {
            Dtypes::REAL_NUMERIC
        },
    )?;
    Ok(result)
}

/// The maxima, and where each lies within its window.
fn max_pool_with_offsets(call: &Call<'_>) -> Outcome<Value> {
    let values = pool(
        call,
        if call.sizes("kernel_size")?.len() == 2 {
            2
        } else {
            3
        },
    )?;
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
    let line: Dims = (0..offsets.rank())
        .map(|axis| {
            if axis == first {
                offsets.shape[axis]
            } else {
                Dim::ONE
            }
        })
        .collect();
    let strides = result_strides(
        offsets.shape(),
        &[&offsets.new_contiguous(&line), &offsets.new_like()],
    );
    Ok(TensorType::new(
        DType::I64,
        offsets.shape.clone(),
        strides,
        offsets.device,
    ))
}
