//! Activation functions, and their gradients.

use super::kernel::{allowed_dtype, elementwise, operands, promoting};
use crate::ops::rules::prelude::*;

rules! {
    "aten.relu.*" | "aten.threshold.*" => |call| promoting(call, Dtypes::REAL_NUMERIC),
    "aten.elu.*" | "aten.selu.*" | "aten.hardshrink.*" | "aten.hardsigmoid.*" | "aten.hardswish.*"
        | "aten.leaky_relu.*" | "aten.mish.*" | "aten.softplus.*" | "aten.elu_backward.*"
        | "aten.hardshrink_backward.*" | "aten.hardsigmoid_backward.*" | "aten.hardswish_backward.*"
        | "aten.hardtanh_backward.*" | "aten.logit_backward.*"
        | "aten.softplus_backward.*" | "aten.softshrink_backward.*" =>
        |call| promoting(call, Dtypes::FLOAT),
    "aten.silu.*" | "aten.silu_backward.*" | "aten.sigmoid_backward.*" | "aten.tanh_backward.*" =>
        |call| promoting(call, Dtypes::INEXACT),
    "aten.gelu.*" | "aten.gelu_backward.*" =>
        |call| call.get::<&str>("approximate")?.one_of(&["none", "tanh"]).and_then(|_| promoting(call, Dtypes::FLOAT)),
    "aten.celu.*" => |call| number_that(call, "alpha", "not be 0", |alpha| alpha != 0.0).and_then(|()| promoting(call, Dtypes::FLOAT)),
    "aten.softshrink.*" => |call| not_negative(call, "lambd").and_then(|()| promoting(call, Dtypes::FLOAT)),
    "aten.hardtanh.*" | "aten.relu6.*" => hardtanh,
    "aten.threshold_backward.*" => |call| input_first(call, Dtypes::REAL_NUMERIC),
    "aten.leaky_relu_backward.*" => |call| input_first(call, Dtypes::FLOAT),
    "aten.glu.*" => glu,
    "aten.mish_backward.*" => |call| Ok(promoting(call, Dtypes::FLOAT)?.with_dtype(call.tensor("self")?.dtype)),

    facts {
        "aten.relu6" | "aten.selu" => Fact::Cost(CostFact::Holds(Intermediates::Nothing)),
        "aten.elu" | "aten.gelu" | "aten.hardshrink" | "aten.hardsigmoid" | "aten.hardswish"
            | "aten.hardtanh" | "aten.leaky_relu" | "aten.mish" | "aten.silu" | "aten.softplus"
            | "aten.softshrink" => Fact::Kernel(KernelFact::DoesNotCastToOut),
        "aten.threshold" => Fact::Kernel(KernelFact::MayOverlapInPlace),
        "aten.hardtanh"
            => Fact::Kernel(KernelFact::ConvertsNumbers(&["min_val", "max_val"],
                NumberDtype::OwnIfFloat)),
        "aten.threshold" => Fact::Kernel(KernelFact::ConvertsNumbers(&["value"], NumberDtype::Own)),
        "aten.hardshrink" | "aten.hardshrink_backward"
            => Fact::Kernel(KernelFact::ConvertsNumbers(&["lambd"], NumberDtype::Own)),
        "aten.celu" | "aten.elu" | "aten.elu_backward"
            => Fact::Kernel(KernelFact::ConvertsNumbers(&["alpha", "scale", "input_scale"],
                NumberDtype::Widened)),
        "aten.hardtanh_backward"
            => Fact::Kernel(KernelFact::ConvertsNumbers(&["min_val", "max_val"],
                NumberDtype::Widened)),
        "aten.leaky_relu" | "aten.leaky_relu_backward"
            => Fact::Kernel(KernelFact::ConvertsNumbers(&["negative_slope"], NumberDtype::Widened)),
        "aten.softplus" | "aten.softplus_backward" | "aten.threshold" | "aten.threshold_backward"
            => Fact::Kernel(KernelFact::ConvertsNumbers(&["beta", "threshold"],
                NumberDtype::Widened)),
        "aten.logit_backward" => Fact::Values(ValuesFact::Needs("self", Domain::PROBABILITY)),
    }
}

fn hardtanh(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?.typed(Dtypes::REAL_NUMERIC)?;
    if input.dtype == DType::U8 {
        for limit in ["min_val", "max_val"] {
            number_that(call, limit, "not be negative for u8", |limit| limit > -1.0)?;
        }
    }
    Ok(input.new_like())
}

/// A gradient whose kernel takes the input before the incoming gradient, so the input's layout wins.
fn input_first(call: &Call<'_>, allowed: Dtypes) -> Outcome<TensorType> {
    let operands: List<Tensor<'_>> = operands(call)?.into_iter().rev().collect();
    elementwise(&operands, allowed_dtype(&operands, allowed)?)
}

/// The first half along `dim`, gated by the second.
fn glu(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?.ranked(1..)?.typed(Dtypes::FLOAT)?;
    let axis = input.axis(call.int("dim")?)?;
    let size = input.size(axis);
    if size.modulo(2).differs(0) {
        let message =
            format!("`glu` cannot halve dimension {axis} of {input}, which has size {size}");
        return input.reject(Code::ShapeMismatch, message, format!("{size} is odd"));
    }
    let half = input.sliced(axis, Dim::ZERO, size.floor_div(2), Dim::ONE);
    elementwise(&[input.with(&half)], input.dtype)
}
