//! The rounding that imitates quantization in training.

use crate::ops::rules::elementwise::elementwise;
use crate::ops::rules::prelude::*;

rules! {
    "aten.fake_quantize_per_tensor_affine.default" | "aten.fake_quantize_per_tensor_affine.tensor_qparams"
        | "aten._fake_quantize_learnable_per_tensor_affine.default" => per_tensor,
    "aten.fake_quantize_per_tensor_affine_cachemask.default"
        | "aten._fake_quantize_per_tensor_affine_cachemask_tensor_qparams.default" => |call| per_tensor(call).map(with_mask),
    "aten.fake_quantize_per_channel_affine.default" | "aten._fake_quantize_learnable_per_channel_affine.default" => per_channel,
    "aten.fake_quantize_per_channel_affine_cachemask.default" => |call| per_channel(call).map(with_mask),
    "aten.fake_quantize_per_tensor_affine_cachemask_backward.default"
        | "aten.fake_quantize_per_channel_affine_cachemask_backward.default" => masked_gradient,
    "aten.fused_moving_avg_obs_fake_quant.default" => |call| Ok(rounded(call)?.new_like()),
    "aten._fused_moving_avg_obs_fq_helper.default" => |call| Ok(with_mask(rounded(call)?.new_like())),
}

/// The input, once its range of integers is known not to be empty.
fn rounded<'a>(call: &Call<'a>) -> Outcome<Tensor<'a>> {
    let (least, most) = (call.int("quant_min")?, call.int("quant_max")?);
    if *most < *least {
        return most.invalid(
            format_args!("be at least `quant_min`, which is {}", *least),
            *most,
        );
    }
    call.tensor("self")?.typed(Dtypes::FLOAT)
}

fn per_tensor(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, range) = (
        rounded(call)?,
        *call.int("quant_min")?..=*call.int("quant_max")?,
    );
    for parameter in ["scale", "zero_point"]
        .into_iter()
        .filter_map(|name| call.tensor(name).ok())
    {
        parameter.filled_along(0..parameter.rank(), "one element is read")?;
    }
    let zero = call.size("zero_point")?;
    if zero.as_int().is_some_and(|zero| !range.contains(&zero)) {
        return zero.invalid(
            format_args!("lie between {} and {}", range.start(), range.end()),
            *zero,
        );
    }
    Ok(input.new_like())
}

fn per_channel(call: &Call<'_>) -> Outcome<TensorType> {
    let input = rounded(call)?.ranked(1..)?;
    call.tensor("scale")?.typed(Dtypes::FLOAT)?;
    let channels = [input.size(input.axis(call.int("axis")?)?)];
    for name in ["scale", "zero_point"] {
        same_device([
            input,
            call.tensor(name)?
                .shaped(&channels, format_args!("the channels of {input}"))?,
        ])?;
    }
    Ok(input.new_like())
}

/// Adds the mask of the elements that were not clamped.
fn with_mask(result: TensorType) -> Value {
    Value::tuple([result.clone(), result.with_dtype(DType::Bool)])
}

fn masked_gradient(call: &Call<'_>) -> Outcome<TensorType> {
    let (gradient, mask) = (
        call.tensor("grad")?,
        call.tensor("mask")?.typed(Dtypes::BOOL)?,
    );
    if mask.numel().differs(gradient.numel()) {
        mask.shaped(gradient.shape(), gradient)?;
    }
    if gradient.is_empty().is_yes() {
        return Ok(gradient.value.clone());
    }
    elementwise(&[gradient, mask], gradient.dtype)
}
