//! Sums, products, quotients, powers, rounding and bounds.

use crate::engines::eval::kernels::prelude::*;

kernels! {
    "add" | "prims.add" => |call| call.operand(0) + scaled(call, 1),
    "sub" | "subtract" | "prims.sub" => |call| call.operand(0) - scaled(call, 1),
    "rsub" => |call| call.operand(1) - scaled(call, 0),
    "mul" | "multiply" | "prims.mul" => |call| call.operand(0) * factor(call),
    "div" | "divide" | "true_divide" | "prims.div" => |call| divide(call, call.text("rounding_mode")),
    "floor_divide" => |call| divide(call, "floor"),
    "fmod" | "prims.fmod" => |call| modulo(call, |a, b| a % b, |a, b| a.truncated_remainder(b)),
    "remainder" | "prims.remainder" => |call| modulo(call, remainder, |a, b| a - floor_divide(a, b) * b),
    "neg" | "negative" | "prims.neg" => |call| call.operand(0).negated(),
    "abs" | "absolute" | "prims.abs" => |call| call.operand(0).abs(),
    "sign" | "sgn" | "prims.sign" => |call| sign(&call.operand(0)),
    "square" => |call| call.operand(0).square(),
    "pow" | "float_power" | "prims.pow" => pow,
    "floor" | "prims.floor" => |call| call.operand(0).floor(),
    "ceil" | "prims.ceil" => |call| call.operand(0).negated().floor().negated(),
    "trunc" | "fix" | "prims.trunc" => |call| rounded(&call.operand(0), f64::trunc),
    "round" | "prims.round" => round,
    "frac" => |call| call.operand(0).map(|x| x - x.trunc()),
    "maximum" | "max.other" | "prims.maximum" | "clamp_min" => |call| call.operand(0).maximum(call.operand(1)),
    "minimum" | "min.other" | "prims.minimum" | "clamp_max" => |call| call.operand(0).minimum(call.operand(1)),
    "fmax" | "prims.fmax" => |call| ignoring_nan(call, Array::maximum),
    "fmin" | "prims.fmin" => |call| ignoring_nan(call, Array::minimum),
    "clamp" | "clip" => clamp,
    "addcmul" => |call| call.operand(0) + call.unrounded("value") * call.operand(1) * call.operand(2),
    "addcdiv" => |call| call.operand(0) + call.unrounded("value") * call.operand(1) / call.operand(2),
    // Eager PyTorch runs this as a product and a sum, and rounds each.
    "prims.fma" => |call| (call.operand(0) * call.operand(1)).to(call.dtype()).wide() + call.operand(2),
    "lerp" => lerp,
    "ldexp" => |call| call.operand(0) * call.unrounded(1).map(f64::exp2),
    "heaviside" => |call| call.operand(0).gt(0.0).to(call.dtype()).unless(call.operand(0).eq(0.0), call.operand(1)),
    "gcd" | "prims.gcd" => |call| call.operand(0).zip_integers(call.operand(1), gcd),
    "lcm" => |call| call.operand(0).zip_integers(call.operand(1), |a, b| a.checked_div(gcd(a, b)).unwrap_or(0).wrapping_mul(b)).abs(),
    "nextafter" | "prims.nextafter" => next_after,
}

fn scaled(call: &Call<'_>, index: usize) -> Array {
    if call.float_or("alpha", 1.0) == 1.0 {
        call.operand(index)
    } else {
        call.operand(index) * call.operand("alpha")
    }
}

/// A single number is not rounded to the narrow dtype that it multiplies or divides.
fn factor(call: &Call<'_>) -> Array {
    if call.tensor(1).numel() == 1 {
        call.unrounded(1)
    } else {
        call.operand(1)
    }
}

fn divisor(call: &Call<'_>) -> Fallible<Array> {
    let divisor = call.operand(1);
    if call.dtype().is_integral() && !call.shape().contains(&0) && divisor.eq(0.0).any() {
        return Fault::raise("it divides an integer by zero");
    }
    Ok(divisor)
}

fn divide(call: &Call<'_>, rounding: &str) -> Fallible<Array> {
    let dividend = call.operand(0);
    Ok(match (rounding, call.dtype().is_integral()) {
        ("floor", true) => floor_divide(&dividend, &divisor(call)?),
        (_, true) => dividend / divisor(call)?,
        ("floor", _) => dividend.zip(factor(call), |a, b| {
            if b == 0.0 {
                a / b
            } else {
                ((a - remainder(a, b)) / b).round()
            }
        }),
        ("trunc", _) if call.tensor(1).numel() == 1 => (dividend / factor(call)).map(f64::trunc),
        ("trunc", _) => (dividend / factor(call)).to(call.dtype()).map(f64::trunc),
        _ => dividend / factor(call),
    })
}

fn floor_divide(a: &Array, b: &Array) -> Array {
    let was_raised = a.truncated_remainder(b).ne(0.0) & a.lt(0.0).ne(b.lt(0.0));
    a / b - was_raised.to(a.dtype)
}

/// It has the sign of `b`.
fn remainder(a: f64, b: f64) -> f64 {
    let rest = a % b;
    if rest != 0.0 && (rest < 0.0) != (b < 0.0) {
        rest + b
    } else {
        rest
    }
}

fn modulo(
    call: &Call<'_>,
    real: fn(f64, f64) -> f64,
    whole: fn(&Array, &Array) -> Array,
) -> Fallible<Array> {
    let (dividend, divisor) = (call.operand(0), divisor(call)?);
    Ok(if call.dtype().is_integral() {
        whole(&dividend, &divisor)
    } else {
        dividend.zip(divisor, real)
    })
}

fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 {
        a.wrapping_abs()
    } else {
        gcd(b, a.wrapping_rem(b))
    }
}

pub(crate) fn sign(x: &Array) -> Array {
    x.gt(0.0).to(x.dtype) - x.lt(0.0).to(x.dtype)
}

fn rounded(x: &Array, round: fn(f64) -> f64) -> Array {
    if x.dtype.is_integral() {
        x.clone()
    } else {
        x.map(round)
    }
}

fn round(call: &Call<'_>) -> Array {
    let (x, decimals) = (call.operand(0), call.int("decimals"));
    let scale = 10f64.powf(decimals.unsigned_abs() as f64);
    match decimals {
        0 => rounded(&x, f64::round_ties_even),
        1.. => rounded(&(x * scale), f64::round_ties_even) / scale,
        _ => rounded(&(x / scale), f64::round_ties_even) * scale,
    }
}

/// A float to a fixed power. The common ones stay vectorised.
pub(crate) fn power(x: &Array, exponent: f64) -> Array {
    match exponent {
        1.0 => x.clone(),
        2.0 => x.square(),
        3.0 => x.square() * x,
        0.5 => x.sqrt(),
        -0.5 => x.sqrt().reciprocal(),
        -1.0 => x.reciprocal(),
        -2.0 => x.square().reciprocal(),
        _ => x.zip(exponent, f64::powf),
    }
}

fn pow(call: &Call<'_>) -> Array {
    let whole = |base: i64, exponent: i64| match (base, exponent) {
        (-1, _) => 1 - 2 * (exponent & 1),
        (_, ..0) => i64::from(base == 1),
        _ => (0..63).rev().fold(1i64, |power, bit| {
            power
                .times(power)
                .times(if exponent >> bit & 1 == 1 { base } else { 1 })
        }),
    };
    match call.get(1) {
        _ if call.dtype().is_integral() => call.operand(0).zip_integers(call.operand(1), whole),
        Datum::Tensor(_) => call.operand(0).zip(call.operand(1), f64::powf),
        _ => power(&call.operand(0), call.operand(1).item()),
    }
}

fn ignoring_nan(call: &Call<'_>, choose: fn(&Array, Array) -> Array) -> Array {
    let (a, b) = (call.operand(0), call.operand(1));
    choose(&a.unless(a.is_nan(), &b), b.unless(b.is_nan(), &a))
}

fn clamp(call: &Call<'_>) -> Array {
    let bound = |name| call.maybe(name).map(|_| call.operand(name));
    let raised = bound("min")
        .into_iter()
        .fold(call.operand(0), |x, low| x.maximum(low));
    bound("max")
        .into_iter()
        .fold(raised, |x, high| x.minimum(high))
}

/// From the nearer end, so that both ends are exact.
fn lerp(call: &Call<'_>) -> Array {
    let (start, end, weight) = (call.operand(0), call.operand(1), call.unrounded(2));
    let distance = &end - &start;
    weight.abs().lt(0.5).choose(
        weight.fma(&distance, &start),
        (&weight - 1.0).fma(&distance, &end),
    )
}

/// One step in the bits of the float, which grow with its magnitude.
fn next_after(call: &Call<'_>) -> Array {
    let (from, to, dtype) = (call.operand(0), call.operand(1), call.dtype());
    let integer =
        [DType::I8, DType::I16, DType::I32, DType::I64][dtype.item_size().ilog2() as usize];
    let step =
        (from.lt(&to).eq(from.gt(0.0)) | from.eq(0.0)).choose(Array::number(1.0, integer), -1.0);
    let bits = from
        .unless(from.eq(0.0), sign(&to) * 0.0)
        .to(dtype)
        .reinterpreted(integer);
    (bits + step)
        .reinterpreted(dtype)
        .unless(from.eq(&to), &to)
        .unless(from.is_nan() | to.is_nan(), f64::NAN)
}
