//! Softmax and its logarithm.

use crate::engines::eval::kernels::prelude::*;

kernels! {
    "_softmax" | "softmax" | "special_softmax" => |call| along(call, |x, axis| softmax(x, axis, false)[0].clone()),
    "_safe_softmax" => |call| along(call, |x, axis| softmax(x, axis, true)[0].clone()),
    "_log_softmax" | "log_softmax" | "special_log_softmax" => |call| along(call, log_softmax),
    "_softmax_backward_data" => |call| along(call, |gradient, axis| softmax_gradient(gradient, &call.unrounded(1), axis)),
    "_log_softmax_backward_data" =>
        |call| along(call, |gradient, axis| gradient - call.unrounded(1).exp() * gradient.sum(&[axis])),
}

fn along(call: &Call<'_>, function: impl Fn(&Array, usize) -> Array) -> Array {
    let x = if call.operator.is_backward() {
        call.unrounded(0)
    } else {
        call.operand(0)
    }
    .at_least_1d()
    .shared();
    call.unless_empty(|| function(&x, call.axis("dim", &x)))
}

/// The probabilities, and the logarithm of what they were divided by. With `is_safe`, a row of `-inf` gives zeros.
pub(crate) fn softmax(x: &Array, axis: usize, is_safe: bool) -> [Array; 2] {
    let largest = x.reduce(Fold::Max, &[axis]);
    let is_empty = largest.eq(f64::NEG_INFINITY) & Array::number(is_safe.into(), DType::Bool);
    let largest = largest.unless(is_empty.clone(), 0.0);
    let weights = (x - &largest).exp().shared();
    let total = weights.sum(&[axis]).unless(is_empty, 1.0);
    [weights / &total, total.log() + largest]
}

pub(super) fn log_softmax(x: &Array, axis: usize) -> Array {
    let shifted = x - x.reduce(Fold::Max, &[axis]);
    &shifted - shifted.exp().sum(&[axis]).log()
}

fn softmax_gradient(gradient: &Array, probabilities: &Array, axis: usize) -> Array {
    (gradient - (gradient * probabilities).sum(&[axis])) * probabilities
}
