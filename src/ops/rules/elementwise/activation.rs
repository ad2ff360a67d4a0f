//! Activation functions, and their gradients.

use super::kernel::{allowed_dtype, elementwise, operands, promoting};
use crate::ops::rules::prelude::*;

rules! {
    "aten.relu.*" | "aten.threshold.*" => |call| promoting(call, Dtypes::REAL_NUMERIC),
    "aten.elu.*" | "aten.selu.*" | "aten.hardshrink.*" | "aten.hardsigmoid.*" | "aten.hardswish.*"
        | "aten.leaky_relu.*" | "aten.mish.*" | "aten.softplus.*" | "aten.elu_backward.*"
        | "aten.hardshrink_backward.*" | "aten.hardsigmoid_backward.*" | "aten.hardswish_backward.*"
        | "aten.hardtanh_backward.*" | "aten.leaky_relu_backward.*" | "aten.logit_backward.*"
        | "aten.softplus_backward.*" | "aten.softshrink_backward.*" | "aten.mish_backward.*" =>
        |call| promoting(call, Dtypes::FLOAT),
    "aten.silu.*" | "aten.silu_backward.*" | "aten.sigmoid_backward.*" | "aten.tanh_backward.*" =>
        |call| promoting(call, Dtypes::INEXACT),
    "aten.gelu.*" | "aten.gelu_backward.*" =>
        |call| call.get::<&str>("approximate")?.one_of(&["none", "tanh"]).and_then(|_| promoting(call, Dtypes::FLOAT)),
    "aten.celu.*" => |call| with_parameter(call, "alpha", "not be 0", |alpha| alpha != 0.0),
    "aten.softshrink.*" => |call| with_parameter(call, "lambd", "not be negative", |width| width >= 0.0),
    "aten.hardtanh.*" | "aten.relu6.*" => |call| Ok(call.tensor("self")?.typed(Dtypes::REAL_NUMERIC)?.new_like()),
    "aten.threshold_backward.*" => threshold_backward,
    "aten.glu.*" => glu,
}

fn with_parameter(call: &Call<'_>, name: &str, requirement: &str, is_valid: fn(f64) -> bool) -> Outcome<TensorType> {
    match call.get::<f64>(name) {
        Ok(value) if !is_valid(*value) => value.invalid(requirement, *value),
        _ => promoting(call, Dtypes::FLOAT),
    }
}

/// This kernel takes the input before the gradient, so the input's layout wins.
fn threshold_backward(call: &Call<'_>) -> Outcome<TensorType> {
    let operands: List<Tensor<'_>> = operands(call)?.into_iter().rev().collect();
    elementwise(&operands, allowed_dtype(&operands, Dtypes::REAL_NUMERIC)?)
}

/// The first half along `dim`, gated by the second.
fn glu(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?.ranked(1..)?.typed(Dtypes::FLOAT)?;
    let axis = input.axis(call.int("dim")?)?;
    let size = input.size(axis);
    if size.modulo(2).differs(0) {
        let message = format!("`glu` cannot halve dimension {axis} of {input}, which has size {size}");
        return input.reject(Code::ShapeMismatch, message, format!("{size} is odd"));
    }
    let half = input.sliced(axis, Dim::ZERO, size.floor_div(2), Dim::ONE);
    elementwise(&[input.with(&half)], input.dtype)
}
