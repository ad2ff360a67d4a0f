//! The convolutions that modules call, and the CPU's own kernels. Each is `convolution` with other parameters.

use super::convolution::{Convolution, forward, is_slow};
use crate::ops::rules::prelude::*;

rules! {
    "aten.conv1d.default" => |call| layer(call, 1, Layer::Plain),
    "aten.conv2d.default" => |call| layer(call, 2, Layer::Plain),
    "aten.conv3d.default" => |call| layer(call, 3, Layer::Plain),
    "aten.conv1d.padding" => |call| layer(call, 1, Layer::NamedPadding),
    "aten.conv2d.padding" => |call| layer(call, 2, Layer::NamedPadding),
    "aten.conv3d.padding" => |call| layer(call, 3, Layer::NamedPadding),
    "aten.conv_transpose1d.default" => |call| layer(call, 1, Layer::Transposed),
    "aten.conv_transpose2d.input" => |call| layer(call, 2, Layer::Transposed),
    "aten.conv_transpose3d.input" => |call| layer(call, 3, Layer::Transposed),
    "aten._convolution_mode.default" => with_named_padding,
    "aten.thnn_conv2d.default" | "aten._slow_conv2d_forward.default" => |call| slow(call, 2, 2, Layer::Plain),
    "aten.slow_conv3d.default" | "aten.slow_conv3d_forward.default" => |call| slow(call, 3, 2, Layer::Plain),
    "aten.slow_conv_dilated2d.default" => |call| slow(call, 2, 1, Layer::Plain),
    "aten.slow_conv_dilated3d.default" => |call| slow(call, 3, 1, Layer::Plain),
    "aten.slow_conv_transpose2d.default" => |call| slow(call, 2, 1, Layer::Transposed),
    "aten.slow_conv_transpose3d.default" => |call| slow(call, 3, 1, Layer::Transposed),
    "aten.conv_tbc.default" => time_first,

    facts {
        "aten.conv1d" | "aten.conv2d" | "aten.conv3d" | "aten.conv_tbc" | "aten.conv_transpose1d"
            | "aten.conv_transpose2d" | "aten.conv_transpose3d"
            => Fact::Autocast(AutocastFact::Kernel(Precision::Low)),
        "aten.conv1d.padding" | "aten.conv2d.padding" | "aten.conv3d.padding"
            => Fact::Autocast(AutocastFact::On(AutocastList::Gpu, Precision::Low)),
        "aten.conv1d.padding" | "aten.conv2d.padding" | "aten.conv3d.padding"
            => Fact::Autocast(AutocastFact::NotAlways(AutocastList::Cpu)),
        "aten._convolution_mode" | "aten.conv1d" | "aten.conv2d" | "aten.conv3d"
            | "aten._slow_conv2d_forward" | "aten.thnn_conv2d" | "aten.slow_conv3d"
            | "aten.slow_conv3d_forward" | "aten.slow_conv_dilated2d" | "aten.slow_conv_dilated3d"
            => Fact::Cost(CostFact::Flops(Flops::Convolution { is_transposed: false })),
        "aten.conv_transpose1d" | "aten.conv_transpose2d" | "aten.conv_transpose3d"
            | "aten.slow_conv_transpose2d" | "aten.slow_conv_transpose3d"
            => Fact::Cost(CostFact::Flops(Flops::Convolution { is_transposed: true })),
        "aten.conv_tbc" => Fact::Cost(CostFact::Flops(Flops::TimeFirstConvolution)),
        "aten.conv1d" | "aten.conv2d" | "aten.conv3d" | "aten.conv_transpose1d"
            | "aten.conv_transpose2d" | "aten.conv_transpose3d"
            => Fact::Cost(CostFact::Holds(Intermediates::ContiguousInput)),
        "aten._convolution_mode" => Fact::Cost(CostFact::Holds(Intermediates::AtMostCopies(1))),
        "aten._slow_conv2d_forward" | "aten.thnn_conv2d" => Fact::Kernel(KernelFact::RestridesOut),
        "aten._slow_conv2d_forward" | "aten.slow_conv3d" | "aten.slow_conv3d_forward"
            | "aten.slow_conv_dilated2d" | "aten.slow_conv_dilated3d" | "aten.slow_conv_transpose2d"
            | "aten.slow_conv_transpose3d" => Fact::Kernel(KernelFact::TrustsOperands),
        "aten.conv1d" | "aten.conv2d" | "aten.conv3d" | "aten.conv_transpose1d"
            | "aten.conv_transpose2d" | "aten.conv_transpose3d"
            => Fact::Values(ValuesFact::Contracts(Contraction::Layer)),
    }
}

/// How `conv2d` and its kin are told what `convolution` has parameters for.
#[derive(Clone, Copy, PartialEq)]
enum Layer {
    Plain,
    NamedPadding,
    Transposed,
}

/// `conv2d` and its kin, which also take an input without a batch.
fn layer(call: &Call<'_>, spatial: usize, form: Layer) -> Outcome<TensorType> {
    let input = operand(call)?.ranked(spatial + 1..=spatial + 2)?;
    let weight = call.tensor("weight")?.ranked(spatial + 2..=spatial + 2)?;
    if (form == Layer::Plain && !is_slow(call)) || input.dtype.is_complex() {
        same_dtype(input, &present(call, &["bias"])?)?;
    }
    let is_batched = input.rank() == weight.rank();
    let mut batch = if is_batched {
        input.value.clone()
    } else {
        input.unsqueezed(0)
    };
    let padding = if form == Layer::NamedPadding {
        named_padding(call, weight, &mut batch)?
    } else {
        call.sizes("padding")?
    };
    let mut result = forward(
        call,
        &Convolution::of(call, input.with(&batch), padding, form == Layer::Transposed)?,
    )?;
    // A complex result is put together from real convolutions, whose back ends are not worked out here.
    if input.dtype.is_complex()
        && !(batch.is_contiguous() & weight.is_contiguous() & result.is_contiguous()).is_yes()
    {
        result.strides = None;
    }
    Ok(if is_batched {
        result
    } else {
        result.picked(1..result.rank())
    })
}

/// The padding on each side that `'valid'` or `'same'` stands for. What is left over is added to `batch`.
fn named_padding<'a>(
    call: &Call<'a>,
    weight: Tensor<'_>,
    batch: &mut TensorType,
) -> Outcome<Given<'a, Dims>> {
    let (name, spatial) = (call.get::<&str>("padding")?, weight.rank() - 2);
    if name.one_of(&["valid", "same"])? == "valid" {
        return Ok(name.with(Dims::from_elem(Dim::ZERO, spatial)));
    }
    let stride = call.sizes("stride")?;
    if stride.iter().any(|step| step.differs(1)) {
        return stride.invalid("be 1 throughout if `padding` is 'same'", list(&stride));
    }
    let dilation = call
        .sizes("dilation")?
        .for_each_of(spatial)?
        .each_at_least(1)?;
    let (mut shape, mut padding) = (batch.shape.clone(), Dims::new());
    for axis in 0..spatial {
        let total = dilation[axis] * (weight.shape[axis + 2] - 1);
        padding.push(total.floor_div(2));
        shape[axis + 2] = shape[axis + 2] + total - padding[axis] * 2;
    }
    if shape != batch.shape {
        *batch = batch.new_in(&shape, batch.suggested_format());
    }
    Ok(name.with(padding))
}

fn with_named_padding(call: &Call<'_>) -> Outcome<TensorType> {
    let rank = call.tensor("weight")?.ranked(3..=5)?.rank();
    operand(call)?.ranked(rank..=rank)?;
    layer(call, rank - 2, Layer::NamedPadding)
}

/// A kernel that is told its size. It needs `leading` dimensions before the spatial ones.
fn slow(call: &Call<'_>, spatial: usize, leading: usize, form: Layer) -> Outcome<TensorType> {
    let (input, weight) = (
        operand(call)?.ranked(spatial + leading..)?,
        call.tensor("weight")?,
    );
    input.typed_unless_empty(&input, Dtypes::REAL)?;
    let kernel = call
        .sizes("kernel_size")?
        .with_length(spatial)?
        .each_at_least(1)?;
    weight
        .ranked(spatial + 2..=spatial + 2)?
        .shaped(&[&weight.shape[..2], &kernel].concat(), "`kernel_size`")?;
    for name in ["stride", "padding", "dilation"] {
        call.optional::<Dims>(name)?
            .map(|sizes| sizes.with_length(spatial))
            .transpose()?;
    }
    layer(call, spatial, form)
}

/// `[steps, batch, in]` with a weight of `[kernel, in, out]`.
fn time_first(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, weight, bias) = (
        call.tensor("self")?,
        call.tensor("weight")?,
        call.tensor("bias")?,
    );
    let ([steps, batch, _], [kernel, _, channels], padding) =
        (input.dims()?, weight.dims()?, call.size("pad")?);
    same_size(
        (input, 2),
        (weight, 1),
        "the weight must take the channels of the input",
    )?;
    bias.shaped(&[channels], "the channels of the result")?;
    let length = steps + *padding * 2 - kernel + 1;
    if length.less_than(0).is_yes() {
        return padding.invalid(
            format_args!(
                "leave room for a kernel of {kernel} in {}",
                count(steps, "step")
            ),
            *padding,
        );
    }
    let result = input.new_contiguous(&[length, batch, channels]);
    same_kind_if_read(input.with(&result), &[weight])?;
    Ok(result)
}
