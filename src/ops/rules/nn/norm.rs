//! Normalization within each sample (layer, group and RMS) or of a weight, and its gradients.

use super::image::resized;
use crate::ops::rules::elementwise::elementwise;
use crate::ops::rules::prelude::*;

rules! {
    "aten.native_layer_norm.default" => native_layer_norm,
    "aten.layer_norm.default" => |call| Layer::new(call)?.output(),
    "aten.native_layer_norm_backward.default" => layer_norm_backward,
    "aten.rms_norm.default" => |call| rms_norm(&Layer::new(call)?),
    "aten._fused_rms_norm.default" => fused_rms_norm,
    "aten._fused_rms_norm_backward.default" => rms_norm_backward,
    "aten.native_group_norm.default" => native_group_norm,
    "aten.group_norm.default" => group_norm,
    "aten.native_group_norm_backward.default" => group_norm_backward,
    "aten._weight_norm.default" => weight_norm,
    "aten._weight_norm_interface.default" => fused_weight_norm,
    "aten._weight_norm_interface_backward.default" => weight_norm_backward,

    facts {
        "aten.rms_norm" => Fact::Autocast(AutocastFact::NotAlways(AutocastList::Gpu)),
        "aten.layer_norm" => Fact::Cost(CostFact::Holds(Intermediates::RowStatistics)),
        "aten.group_norm" => Fact::Cost(CostFact::Holds(Intermediates::SampleStatistics)),
        "aten._weight_norm" => Fact::Cost(CostFact::Holds(Intermediates::AtMostCopies(3))),
        "aten.rms_norm" | "aten._fused_rms_norm"
            => Fact::Cost(CostFact::Holds(Intermediates::AtMostCopies(4))),
        "aten._weight_norm" | "aten._weight_norm_interface"
            => Fact::Kernel(KernelFact::TrustsOperands),
    }
}

/// The dtype of the parameters. On the CPU they all have the input's, or all f32 with a half-precision input.
pub(super) fn parameter_dtype(input: Tensor<'_>, parameters: &[Tensor<'_>]) -> Outcome<DType> {
    same_device(parameters.iter().copied().chain([input]))?;
    let Some(&first) = parameters.first() else {
        return Ok(input.dtype);
    };
    if input.is_on_cpu() && !input.is_empty().is_yes() {
        same_dtype(
            if first.dtype == widened_half(input.dtype) {
                first
            } else {
                input
            },
            parameters,
        )?;
    }
    Ok(if first.dtype == input.dtype {
        input.dtype
    } else {
        widened_half(input.dtype)
    })
}

/// A saved mean or deviation. The CPU gives it the dtype of the `parameters`, and CUDA at least f32.
pub(super) fn statistic(input: Tensor<'_>, parameters: DType, shape: &[Dim]) -> Value {
    per_device(&input, parameters, widened_half(input.dtype)).map_or(Value::Unknown, |dtype| {
        TensorType::contiguous(dtype, shape, input.device).into()
    })
}

/// The [`statistic`] that is the second and the third result. Off CUDA, a fake tensor may have the input's dtype.
pub(super) fn saved_statistic(
    call: &Call<'_>,
    input: Tensor<'_>,
    parameters: DType,
    shape: &[Dim],
) -> Value {
    let saved = statistic(input, parameters, shape);
    if !input.is_on_cuda() && input.dtype != widened_half(input.dtype) {
        call.items_may_also_be(1..3, input.new_contiguous(shape));
    }
    if !saved.is_known() {
        call.items_may_also_be(
            1..3,
            input
                .new_contiguous(shape)
                .with_dtype(widened_half(input.dtype)),
        );
    }
    saved
}

/// A normalization over the last dimensions, whose shapes have been checked.
struct Layer<'a> {
    input: Tensor<'a>,
    parameters: List<Tensor<'a>>,
    /// The input's shape, with 1 for each normalized dimension.
    reduced: Dims,
}

impl<'a> Layer<'a> {
    fn new(call: &Call<'a>) -> Outcome<Self> {
        let shape = call.sizes("normalized_shape")?;
        if shape.is_empty() {
            return shape.invalid("have at least 1 item", "[]");
        }
        let input = call.tensor("input")?.ranked(shape.len()..)?;
        input.shaped(
            &resized(input, &shape),
            "`normalized_shape` in its last dimensions",
        )?;
        let parameters = present(call, &["weight", "bias"])?;
        for parameter in &parameters {
            parameter.shaped(&shape, "`normalized_shape`")?;
        }
        Ok(Layer {
            input,
            parameters,
            reduced: resized(input, &Dims::from_elem(Dim::ONE, shape.len())),
        })
    }

    fn output(&self) -> Outcome<TensorType> {
        parameter_dtype(
            self.input.typed_unless_empty(&self.input, Dtypes::FLOAT)?,
            &self.parameters,
        )?;
        Ok(self.input.new_contiguous(self.input.shape()))
    }

    /// The gradients that are asked for: the input's, and then those of these parameters.
    fn gradients(&self, call: &Call<'_>, parameters: &[&str]) -> Outcome<Value> {
        let input = self.input;
        fitting_gradient(call, input)?;
        // The kernels do not mind statistics for more rows than there are.
        let rows = self.reduced.iter().copied().product();
        for saved in present(call, &["mean", "rstd"])?
            .into_iter()
            .filter(|saved| saved.numel().less_than(rows).is_yes())
        {
            holding(saved, rows, "rows that are normalized")?;
        }
        let wanted = call.mask("output_mask", parameters.len() + 1)?;
        let gradient = |(item, (name, wanted)): (usize, (&str, bool))| {
            let gradient = wanted
                .then(|| call.tensor(name))
                .transpose()?
                .map(|of| copied(&of));
            // Up to PyTorch 2.9, each fake gradient has the input's dtype.
            gradient
                .iter()
                .for_each(|gradient| call.items_may_also_have([item], gradient, input.dtype));
            Ok(gradient)
        };
        let names = ["input"].into_iter().chain(parameters.iter().copied());
        names
            .zip(wanted)
            .enumerate()
            .map(gradient)
            .collect::<Outcome<Vec<_>>>()
            .map(Value::tuple)
    }
}

fn native_layer_norm(call: &Call<'_>) -> Outcome<Value> {
    let layer = Layer::new(call)?;
    let saved = saved_statistic(
        call,
        layer.input,
        parameter_dtype(layer.input, &layer.parameters)?,
        &layer.reduced,
    );
    Ok(Value::tuple([layer.output()?.into(), saved.clone(), saved]))
}

fn layer_norm_backward(call: &Call<'_>) -> Outcome<Value> {
    let layer = Layer::new(call)?;
    layer
        .input
        .typed_unless_empty(&layer.input, Dtypes::FLOAT)?;
    layer.gradients(call, &["weight", "bias"])
}

fn rms_norm(layer: &Layer<'_>) -> Outcome<TensorType> {
    let input = layer.input.typed(Dtypes::INEXACT)?;
    same_device(layer.parameters.iter().copied().chain([input]))?;
    Ok(kept_on_cpu(input, input.shape()))
}

fn fused_rms_norm(call: &Call<'_>) -> Outcome<Value> {
    let layer = Layer::new(call)?;
    let scale = layer
        .input
        .new_contiguous(&layer.reduced)
        .with_dtype(widened_half(layer.input.dtype));
    Ok(Value::tuple([rms_norm(&layer)?, scale]))
}

fn rms_norm_backward(call: &Call<'_>) -> Outcome<Value> {
    Layer::new(call)?.gradients(call, &["weight"])
}

/// The input and the dtype of the parameters, if `channels` split into `groups`.
fn grouped<'a>(
    call: &Call<'a>,
    channels: Dim,
    groups: Given<'_, Dim>,
) -> Outcome<(Tensor<'a>, DType)> {
    if channels.modulo(groups.no_less_than(1)?).differs(0) {
        return groups.invalid(
            format_args!("divide the {}", count(channels, "channel")),
            *groups,
        );
    }
    let (input, parameters) = (call.tensor("input")?, present(call, &["weight", "bias"])?);
    for parameter in &parameters {
        holding(*parameter, channels, "channels")?;
    }
    Ok((
        input.typed_unless_empty(&input, Dtypes::FLOAT)?,
        parameter_dtype(input, &parameters)?,
    ))
}

/// Like [`grouped`], for the overloads that are told the sizes. Also gives the shape of the statistics.
fn sized_groups<'a>(call: &Call<'a>) -> Outcome<(Tensor<'a>, DType, [Dim; 2])> {
    let [batch, channels, pixels] = ["N", "C", "HxW"].map(|name| call.size(name)?.no_less_than(0));
    let (batch, channels, groups) = (batch?, channels?, call.size("group")?);
    let (input, dtype) = grouped(call, channels, groups)?;
    Ok((
        holding(
            input,
            batch * channels * pixels?,
            "elements that `N`, `C` and `HxW` describe",
        )?,
        dtype,
        [batch, *groups],
    ))
}

/// The forward pass is stricter than the backward one, which counts only elements.
fn flat_parameters(call: &Call<'_>) -> Outcome<()> {
    present(call, &["weight", "bias"])?
        .into_iter()
        .try_for_each(|parameter| parameter.ranked(1..=1).map(drop))
}

fn native_group_norm(call: &Call<'_>) -> Outcome<Value> {
    let (input, dtype, shape) = sized_groups(call)?;
    flat_parameters(call)?;
    // Unlike the other norms, this one does not widen its statistics on CUDA.
    let saved = TensorType::contiguous(
        if input.is_on_cuda() {
            input.dtype
        } else {
            dtype
        },
        &shape,
        input.device,
    );
    call.items_may_also_have(1..3, &saved, input.dtype);
    // The fake result can be contiguous where the kernel keeps the input's format.
    call.items_may_also_be([0], copied(&input));
    Ok(Value::tuple([
        kept_on_cpu(input, input.shape()),
        saved.clone(),
        saved,
    ]))
}

fn group_norm(call: &Call<'_>) -> Outcome<TensorType> {
    let channels = call
        .tensor("input")?
        .ranked(2..)?
        .filled_along([1], "a group needs a channel")?
        .shape[1];
    flat_parameters(call)?;
    let (input, _) = grouped(call, channels, call.size("num_groups")?)?;
    call.may_also_give(copied(&input));
    Ok(kept_on_cpu(input, input.shape()))
}

/// Requires `grad_out` to have as many elements as the input, and its dtype and device.
fn fitting_gradient(call: &Call<'_>, input: Tensor<'_>) -> Outcome<()> {
    let gradient = holding(
        call.tensor("grad_out")?,
        input.numel(),
        "elements in the input",
    )?;
    same_kind_if_read(input, &[gradient]).map(drop)
}

fn group_norm_backward(call: &Call<'_>) -> Outcome<Value> {
    let (input, dtype, [batch, groups]) = sized_groups(call)?;
    fitting_gradient(call, input)?;
    for saved in present(call, &["mean", "rstd"])? {
        holding(saved, batch * groups, "groups in the batch")?;
    }
    let (wanted, channels) = (call.mask("output_mask", 3)?, *call.size("C")?);
    let for_parameter = TensorType::contiguous(dtype, &[channels], input.device);
    let gradients = [
        kept_on_cpu(input, input.shape()),
        for_parameter.clone(),
        for_parameter,
    ];
    // Each fake gradient has the common dtype of the operands.
    let common = common_dtype(&present(
        call,
        &["grad_out", "input", "mean", "rstd", "weight"],
    )?)?;
    for (item, gradient) in gradients
        .iter()
        .enumerate()
        .filter(|(item, _)| wanted[*item])
    {
        call.items_may_also_have([item], gradient, common);
    }
    // The input's fake gradient is contiguous.
    if wanted[0] {
        call.items_may_also_be([0], copied(&input).with_dtype(common));
    }
    Ok(Value::tuple(
        gradients
            .into_iter()
            .zip(wanted)
            .map(|(gradient, wanted)| wanted.then_some(gradient)),
    ))
}

/// The fused kernel keeps the first or the last dimension, with one gain for each of its elements.
fn fused_gain<'a>(call: &Call<'a>, direction: Tensor<'_>, name: &str) -> Outcome<Tensor<'a>> {
    let (gain, dim) = (call.tensor(name)?, call.int("dim")?);
    let axis = direction.ranked(1..)?.typed(Dtypes::FLOAT)?.axis(dim)?;
    if *dim != 0 && *dim != direction.rank() as i64 - 1 {
        return dim.invalid(
            format_args!("be the first or the last dimension of {direction}"),
            *dim,
        );
    }
    same_kind(direction, &[gain])?;
    holding(gain, direction.shape[axis], "slices that are normalized")
}

fn fused_weight_norm(call: &Call<'_>) -> Outcome<Value> {
    let direction = call.tensor("v")?;
    let gain = fused_gain(call, direction, "g")?;
    let norms = TensorType::new(
        widened_half(gain.dtype),
        gain.shape.clone(),
        gain.strides.clone(),
        gain.device,
    );
    // Fake norms have the rank of the direction. They are not widened from f16, nor up to PyTorch 2.4 from bf16.
    let axis = direction.axis(call.int("dim")?)?;
    let kept: Dims = (0..direction.rank())
        .map(|at| {
            if at == axis {
                direction.shape[at]
            } else {
                Dim::ONE
            }
        })
        .collect();
    for dtype in [norms.dtype, gain.dtype] {
        call.items_may_also_be([1], direction.new_contiguous(&kept).with_dtype(dtype));
    }
    Ok(Value::tuple([copied(&direction), norms]))
}

/// Pointwise operators do what the fused kernel cannot. Only on the CPU is it known to take f16.
fn weight_norm(call: &Call<'_>) -> Outcome<TensorType> {
    let (direction, gain, dim) = (
        call.tensor("v")?.typed(Dtypes::INEXACT)?,
        call.tensor("g")?,
        call.int("dim")?,
    );
    direction.axis(dim)?;
    let at_an_end = *dim == 0 || *dim == direction.rank() as i64 - 1;
    if at_an_end && (direction.is_on_cpu() || ![direction.dtype, gain.dtype].contains(&DType::F16))
    {
        fused_gain(call, direction, "g")?;
        return Ok(copied(&direction));
    }
    let composed = elementwise(&[direction, gain], common_dtype(&[direction, gain])?)?;
    Ok(either_layout(copied(&composed), &composed))
}

fn weight_norm_backward(call: &Call<'_>) -> Outcome<Value> {
    let direction = call.tensor("saved_v")?;
    let gain = fused_gain(call, direction, "saved_g")?;
    same_kind(
        direction,
        &[call
            .tensor("grad_w")?
            .shaped(direction.shape(), direction)?],
    )?;
    for saved in present(call, &["saved_v", "saved_g", "saved_norms"])? {
        saved.packed()?;
    }
    Ok(Value::tuple([direction, gain].map(|of| copied(&of))))
}
