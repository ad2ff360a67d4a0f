//! Activations, and their gradients.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};

use crate::engines::eval::kernels::prelude::*;

const SELU_ALPHA: f64 = 1.673_263_242_354_377_2;
const SELU_SCALE: f64 = 1.050_700_987_355_480_5;
const GELU_CUBIC: f64 = 0.044_715;
const SQRT_2_OVER_PI: f64 = FRAC_2_SQRT_PI * FRAC_1_SQRT_2;

kernels! {
    "relu" => |call| call.tensor(0).maximum(0.0),
    "relu6" => |call| call.operand(0).maximum(0.0).minimum(6.0),
    "hardtanh" => |call| call.operand(0).maximum(call.operand("min_val")).minimum(call.operand("max_val")),
    "threshold" => |call| call.operand(0).unless(call.operand(0).le(call.unrounded("threshold")), call.operand("value")),
    "sigmoid" | "special_expit" => |call| sigmoid(&call.operand(0)),
    "silu" => |call| call.operand(0) / (call.operand(0).negated().exp() + 1.0),
    "mish" => |call| call.operand(0).map(|x| x * x.exp().ln_1p().tanh()),
    "gelu" => |call| call.operand(0) * gelu_gate(call, &call.operand(0)),
    "hardsigmoid" => |call| hard_gate(&call.operand(0)) / 6.0,
    "hardswish" => |call| call.operand(0) * hard_gate(&call.operand(0)) / 6.0,
    "leaky_relu" => |call| leak(&call.operand(0), &call.operand(0), &call.unrounded("negative_slope")),
    "_prelu_kernel" => |call| leak(&call.operand(0), &call.operand(0), &call.operand(1)),
    "prelu" => prelu,
    "elu" => |call| elu(call, call.float("alpha"), call.float("scale"), call.float("input_scale")),
    "selu" => |call| elu(call, SELU_ALPHA, SELU_SCALE, 1.0),
    "celu" => |call| elu(call, call.float("alpha"), 1.0, 1.0 / call.float("alpha")),
    "softplus" => softplus,
    "hardshrink" => |call| call.operand(0).unless(shrinks(call), 0.0),
    "softshrink" => |call| (call.operand(0) - super::sign(&call.operand(0)) * call.unrounded("lambd")).unless(shrinks(call), 0.0),
    "log_sigmoid" => |call| log_sigmoid(&call.operand(0)),
    "log_sigmoid_forward" => |call| [log_sigmoid(&call.operand(0)), call.operand(0).abs().negated().exp()],
    "glu" => |call| halves(call, |first, second| first * sigmoid(&second)),

    "threshold_backward" => |call| call.operand(0).unless(call.operand(1).le(call.unrounded("threshold")), 0.0),
    "hardtanh_backward" => |call| {
        call.operand(0).unless(call.operand(1).le(call.unrounded("min_val")) | call.operand(1).ge(call.unrounded("max_val")), 0.0)
    },
    "hardshrink_backward" | "softshrink_backward" => |call| call.operand(0).unless(shrinks(call), 0.0),
    "leaky_relu_backward" => |call| leak(&call.operand(1), &call.operand(0), &call.unrounded("negative_slope")),
    "_prelu_kernel_backward" => |call| {
        let [gradient, x, weight] = [0, 1, 2].map(|index: usize| call.operand(index));
        [leak(&x, &gradient, &weight), (&x * gradient).unless(x.gt(0.0), 0.0)]
    },
    "sigmoid_backward" => |call| chained(call, |y| y.taken_from(1.0) * y),
    "tanh_backward" => |call| chained(call, |y| y.square().taken_from(1.0)),
    "silu_backward" => |call| chained(call, |x| sigmoid(&x) * (sigmoid(&x).taken_from(1.0) * x + 1.0)),
    "log_sigmoid_backward" => |call| chained(call, |x| {
        // The CPU saves `exp(-|x|)`, and the GPU saves nothing.
        let saved = call.operand("buffer");
        if saved.numel() == x.numel() { x.lt(0.0).choose(Array::number(1.0, x.dtype), saved.reshape(&x.shape)) / (saved.reshape(&x.shape) + 1.0) } else { sigmoid(&x.negated()) }
    }),
    "mish_backward" => |call| chained(call, |x| {
        let gate = x.map(|x| x.exp().ln_1p().tanh());
        gate.square().taken_from(1.0) * sigmoid(&x) * x + gate
    }),
    "hardsigmoid_backward" => |call| call.operand(1).abs().lt(3.0).choose(call.operand(0) / 6.0, 0.0),
    "hardswish_backward" => |call| chained(call, |x| x.lt(3.0).choose(&x / 3.0 + 0.5, 1.0)).unless(call.operand(1).le(-3.0), 0.0),
    "softplus_backward" => |call| chained(call, |x| {
        let scaled = x * call.float("beta");
        sigmoid(&scaled).unless(scaled.gt(call.float("threshold")), 1.0)
    }),
    "gelu_backward" => |call| chained(call, |x| gelu_slope(call, &x)),
    "elu_backward" => elu_backward,
    "logit_backward" => logit_backward,
    "glu_backward" => |call| halves(call, |first, second| {
        let (gradient, gate) = (call.operand(0), sigmoid(&second));
        Array::concat(&[&gradient * &gate, gate.taken_from(1.0) * gate * first * gradient], call.axis("dim", &second))
    }),
}

pub(crate) fn sigmoid(x: &Array) -> Array {
    (x.negated().exp() + 1.0).reciprocal()
}

pub(crate) fn log_sigmoid(x: &Array) -> Array {
    x.minimum(0.0) - x.abs().negated().exp().map(f64::ln_1p)
}

/// The gradient, times a slope that is a function of the second argument.
fn chained(call: &Call<'_>, slope: impl Fn(Array) -> Array) -> Array {
    call.operand(0) * slope(call.operand(1))
}

fn hard_gate(x: &Array) -> Array {
    (x + 3.0).maximum(0.0).minimum(6.0)
}

fn leak(x: &Array, value: &Array, slope: &Array) -> Array {
    x.gt(0.0).choose(value, value * slope)
}

fn prelu(call: &Call<'_>) -> Array {
    let (x, weight) = (call.operand(0), call.operand(1));
    leak(&x, &x, &weight.along(1, x.rank()))
}

fn shrinks(call: &Call<'_>) -> Array {
    call.operand("self").abs().le(call.operand("lambd"))
}

fn elu(call: &Call<'_>, alpha: f64, scale: f64, input_scale: f64) -> Array {
    let x = call.operand(0);
    x.gt(0.0).choose(
        &x * scale,
        (&x * input_scale).map(f64::exp_m1) * (alpha * scale),
    )
}

fn elu_backward(call: &Call<'_>) -> Array {
    let (x, scale, input_scale) = (
        call.operand("self_or_result"),
        call.float("scale"),
        call.float("input_scale"),
    );
    let reach = call.float("alpha") * scale;
    let below = if call.flag("is_result") {
        &x + reach
    } else {
        (&x * input_scale).exp() * reach
    };
    call.operand(0) * x.le(0.0).choose(below * input_scale, scale)
}

fn softplus(call: &Call<'_>) -> Array {
    let (x, beta) = (call.operand(0), call.float("beta"));
    (&x * beta)
        .gt(call.float("threshold"))
        .choose(&x, (&x * beta).exp().map(f64::ln_1p) / beta)
}

fn gelu_gate(call: &Call<'_>, x: &Array) -> Array {
    let curve = match call.text("approximate") {
        "tanh" => ((x.square() * x * GELU_CUBIC + x) * SQRT_2_OVER_PI).tanh(),
        _ => (x * FRAC_1_SQRT_2).erf(),
    };
    (curve + 1.0) * 0.5
}

fn gelu_slope(call: &Call<'_>, x: &Array) -> Array {
    let gate = gelu_gate(call, x);
    let density = match call.text("approximate") {
        "tanh" => {
            gate.taken_from(1.0)
                * &gate
                * (x.square() * (3.0 * GELU_CUBIC) + 1.0)
                * (2.0 * SQRT_2_OVER_PI)
        }
        _ => (x.square() * -0.5).exp() * (SQRT_2_OVER_PI / 2.0),
    };
    density * x + gate
}

fn logit_backward(call: &Call<'_>) -> Array {
    let (x, eps) = (call.operand(1), call.float_or("eps", -1.0));
    let (low, outside) = if eps < 0.0 {
        (0.0, f64::NAN)
    } else {
        (eps, 0.0)
    };
    (call.operand(0) / (x.taken_from(1.0) * &x)).unless(x.lt(low) | x.gt(1.0 - low), outside)
}

fn halves(call: &Call<'_>, combine: impl Fn(Array, Array) -> Array) -> Array {
    let x = call.operand("self");
    let axis = call.axis("dim", &x);
    let half = x.shape[axis] / 2;
    combine(x.narrow(axis, 0, half), x.narrow(axis, half, half))
}
