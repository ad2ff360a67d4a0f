//! The rounding that imitates quantization in training.

use crate::engines::eval::kernels::prelude::*;

kernels! {
    "fake_quantize_per_tensor_affine" | "fake_quantize_per_channel_affine" => |call| rounded(call)[0].clone(),
    "fake_quantize_per_tensor_affine_cachemask" | "fake_quantize_per_channel_affine_cachemask" => rounded,
    "_fake_quantize_per_tensor_affine_cachemask_tensor_qparams" => |call| {
        let ([values, mask], is_on) = (rounded(call), call.tensor("fake_quant_enabled").item::<i64>() != 0);
        if is_on { [values, mask] } else { [call.tensor(0), Array::integer(1)] }
    },
    "fake_quantize_per_tensor_affine_cachemask_backward" | "fake_quantize_per_channel_affine_cachemask_backward"
        => |call| call.operand(0) * call.operand(1),
}

/// The values, and whether each was within the range of integers.
fn rounded(call: &Call<'_>) -> [Array; 2] {
    let x = call.operand(0);
    let [scale, zero] = [("scale", DType::F32), ("zero_point", x.dtype)].map(|(name, dtype)| {
        let given = call.tensor(name).to(dtype).to(x.dtype);
        match call.has("axis") {
            true => given.along(call.axis("axis", &x), x.rank()),
            false => Array::number(given.item(), x.dtype),
        }
    });
    let steps = x * scale.to(DType::F32).reciprocal().to(scale.dtype);
    // A zero point that is an integer does not decide which way a tie goes.
    let level = match call.tensor("zero_point").dtype.is_float() {
        true => (steps + &zero).map(f64::round_ties_even),
        false => steps.map(f64::round_ties_even) + &zero,
    };
    let [least, most] = ["quant_min", "quant_max"].map(|name| call.int(name) as f64);
    let level = level.shared();
    [
        (level.maximum(least).minimum(most) - zero) * scale,
        level.ge(least) & level.le(most),
    ]
}
