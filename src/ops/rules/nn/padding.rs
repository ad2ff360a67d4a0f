//! Padding with elements of the input itself, and its gradients.

use super::image::image;
use crate::ops::rules::prelude::*;
use crate::ops::rules::tensor::constant_pad;

rules! {
    "aten.reflection_pad1d.default" => |call| forward(call, Mode::Reflect, 1),
    "aten.reflection_pad2d.default" => |call| forward(call, Mode::Reflect, 2),
    "aten.reflection_pad3d.default" => |call| forward(call, Mode::Reflect, 3),
    "aten.replication_pad1d.default" => |call| forward(call, Mode::Replicate, 1),
    "aten.replication_pad2d.default" => |call| forward(call, Mode::Replicate, 2),
    "aten.replication_pad3d.default" => |call| forward(call, Mode::Replicate, 3),
    "aten.reflection_pad1d_backward.default" => |call| backward(call, Mode::Reflect, 1),
    "aten.reflection_pad2d_backward.default" => |call| backward(call, Mode::Reflect, 2),
    "aten.reflection_pad3d_backward.default" => |call| backward(call, Mode::Reflect, 3),
    "aten.replication_pad1d_backward.default" => |call| backward(call, Mode::Replicate, 1),
    "aten.replication_pad2d_backward.default" => |call| backward(call, Mode::Replicate, 2),
    "aten.replication_pad3d_backward.default" => |call| backward(call, Mode::Replicate, 3),
    "aten.pad.default" => pad,

    facts {
        "aten.pad" => Fact::Cost(CostFact::Holds(Intermediates::Nothing)),
        "aten.reflection_pad2d_backward" | "aten.replication_pad2d_backward"
            => Fact::Kernel(KernelFact::CastsToOut),
        "aten.reflection_pad2d_backward" | "aten.replication_pad2d_backward"
            => Fact::Kernel(KernelFact::ConvertsOperandsToOut),
        "aten.reflection_pad2d" | "aten.reflection_pad2d_backward" | "aten.reflection_pad3d"
            | "aten.reflection_pad3d_backward" | "aten.replication_pad2d"
            | "aten.replication_pad2d_backward" | "aten.replication_pad3d"
            | "aten.replication_pad3d_backward" => Fact::Kernel(KernelFact::RestridesOut),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Reflect,
    Replicate,
    Circular,
}

/// The padded shape. `padding` has a pair for each of the last dimensions, from the very last backwards.
fn padded(input: Tensor<'_>, padding: &Given<'_, Dims>, mode: Mode) -> Outcome<Dims> {
    let mut shape = input.shape.clone();
    for (axis, &[before, after]) in (0..input.rank()).rev().zip(padding.as_chunks::<2>().0) {
        let size = shape[axis];
        let most = match mode {
            Mode::Reflect => size - 1,
            Mode::Circular => size,
            Mode::Replicate => Dim::UNKNOWN,
        };
        if (before.greater_than(most) | after.greater_than(most)).is_yes() {
            let limit = format_args!(
                "add at most {most} to each side of dimension {axis} of {input} {}",
                list(input.shape())
            );
            return padding.invalid(limit, list(padding));
        }
        shape[axis] = size + before + after;
    }
    let spatial = &shape[input.rank() - padding.len() / 2..];
    let vanishes = |size: &Dim| size.less_than(1).is_yes();
    let too_small = match mode {
        Mode::Reflect => spatial.iter().all(vanishes),
        Mode::Replicate => spatial.iter().any(vanishes),
        Mode::Circular => false,
    };
    if too_small || spatial.iter().any(|size| size.less_than(0).is_yes()) {
        return padding.invalid(
            format_args!("not crop away all of {input} {}", list(input.shape())),
            list(padding),
        );
    }
    Ok(shape)
}

fn laid_out(input: Tensor<'_>, shape: &[Dim]) -> Outcome<TensorType> {
    let result = kept_on_cpu(input, shape);
    input.typed_unless_empty(&result, Dtypes::NUMERIC)?;
    Ok(result)
}

fn forward(call: &Call<'_>, mode: Mode, spatial: usize) -> Outcome<TensorType> {
    let padding = call.sizes("padding")?.with_length(2 * spatial)?;
    let input = image(call, spatial)?;
    laid_out(input, &padded(input, &padding, mode)?)
}

fn backward(call: &Call<'_>, mode: Mode, spatial: usize) -> Outcome<TensorType> {
    let padding = call.sizes("padding")?.with_length(2 * spatial)?;
    let input = call.tensor("self")?.ranked(spatial + 1..=spatial + 2)?;
    let incoming = call
        .tensor("grad_output")?
        .shaped(&padded(input, &padding, mode)?, "the padded input")?;
    same_kind_if_read(
        input.typed_unless_empty(&incoming, Dtypes::INEXACT)?,
        &[incoming],
    )?;
    laid_out(input, input.shape())
}

fn pad(call: &Call<'_>) -> Outcome<Value> {
    let mode =
        match call
            .get::<&str>("mode")?
            .one_of(&["constant", "reflect", "replicate", "circular"])?
        {
            "reflect" => Mode::Reflect,
            "replicate" => Mode::Replicate,
            "circular" => Mode::Circular,
            _ => return constant_pad(call).map(Value::from),
        };
    if let Some(value) = call
        .optional::<f64>("value")?
        .filter(|value| **value != 0.0)
    {
        return value.invalid("be left out unless `mode` is 'constant'", *value);
    }
    let padding = call.sizes("pad")?;
    let spatial = padding.len() / 2;
    if padding.len() % 2 == 1 || !(1..=3).contains(&spatial) {
        return padding.invalid(
            "hold one to three pairs unless `mode` is 'constant'",
            list(&padding),
        );
    }
    if mode == Mode::Circular {
        let input = call.tensor("self")?.ranked(spatial + 1..=spatial + 2)?;
        return Ok(input.new_contiguous(&padded(input, &padding, mode)?).into());
    }
    let input = image(call, spatial)?;
    laid_out(input, &padded(input, &padding, mode)?).map(Value::from)
}
