//! Random operators. They follow PyTorch's distributions, but do not draw its numbers.

use std::f64::consts::{FRAC_1_SQRT_2, PI};

use super::sorting::first_in_order;
use crate::engines::eval::kernels::prelude::*;
use crate::engines::eval::random::Key;

kernels! {
    "rand" | "rand_like" => |call| uniform(call, call.context.next_key()),
    "uniform" | "uniform_" | "prims.uniform" => |call| {
        let (low, high) = (call.float("from|low"), call.float("to|high"));
        uniform(call, call.context.next_key()).wide() * (high - low) + low
    },
    "randn" | "randn_like" => randn,
    "normal" | "normal_" | "normal_functional" | "prims.normal" => scaled_normal,
    "log_normal" | "log_normal_" => |call| scaled_normal(call).exp(),
    "exponential" | "exponential_" => |call| exponential(call, &call.shape()) / call.float("lambd"),
    "geometric" | "geometric_" => |call| (exponential(call, &call.shape()) / -(-call.float("p")).ln_1p()).floor() + 1.0,
    "cauchy" | "cauchy_" => |call| ((fine(call, &call.shape()) - 0.5) * PI).map(f64::tan) * call.float("sigma") + call.float("median"),
    "bernoulli" | "bernoulli_" => |call| fine(call, &call.shape()).lt(call.tensor("p|self")),
    "randint" | "randint_like" | "random" | "random_" => |call| integers(call, call.context.next_key()),
    "randperm" => |call| Array::vector(call.context.next_key().permutation(call.size("n"))),
    "multinomial" => multinomial,
    "native_dropout" => dropout,
    "dropout" => |call| dropout(call)[0].clone(),
    "feature_dropout" => |call| structured_dropout(call, Dropped::Channels, false),
    "alpha_dropout" => |call| structured_dropout(call, Dropped::Elements, true),
    "feature_alpha_dropout" => |call| structured_dropout(call, Dropped::Channels, true),
    "native_dropout_backward" => |call| call.operand(0) * call.operand(1) * call.float("scale"),

    "prims.inductor_seed" | "prims.inductor_seeds" =>
        |call| call.context.next_key().draw(DType::I64, count(call), &|stream| stream.between(0, i64::MAX)),
    "prims.inductor_lookup_seed" => |call| call.tensor(0).select(0, crate::engines::eval::kernels::call::wrapped(call.int("index"), call.tensor(0).shape[0])),
    "prims.inductor_random" => |call| if call.text("mode") == "rand" { uniform(call, seeded(call)) } else { normal(call, seeded(call)) },
    "prims.inductor_randint" => |call| integers(call, seeded(call)),
}

fn count(call: &Call<'_>) -> usize {
    call.shape().iter().product()
}

fn seeded(call: &Call<'_>) -> Key {
    Key::new(call.int("seed") as u64, "seeded")
}

/// The bits of a float's significand.
fn precision(dtype: DType) -> u32 {
    match dtype {
        DType::BF16 => 8,
        DType::F16 => 11,
        DType::F64 => 53,
        _ => 24,
    }
}

/// An `f64` run draws the same numbers as an `f32` one, so that it can serve as its reference.
fn uniform(call: &Call<'_>, key: Key) -> Array {
    let bits = precision(call.dtype()).min(24);
    key.draw(call.dtype(), count(call), &|stream| {
        stream.uniform(bits) as f32
    })
    .reshape(&call.shape())
}

fn normal(call: &Call<'_>, key: Key) -> Array {
    key.draw(call.dtype().real().wide(), count(call), &|stream| {
        stream.normal()
    })
    .reshape(&call.shape())
}

fn randn(call: &Call<'_>) -> Array {
    let draw = || normal(call, call.context.next_key());
    if call.dtype().is_complex() {
        Array::complex(call.dtype(), [(); 2].map(|()| draw() * FRAC_1_SQRT_2))
    } else {
        draw()
    }
}

fn scaled_normal(call: &Call<'_>) -> Array {
    normal(call, call.context.next_key()) * call.unrounded("std") + call.unrounded("mean")
}

/// Uniform `f64`s.
fn fine(call: &Call<'_>, shape: &[usize]) -> Array {
    call.context
        .next_key()
        .draw(DType::F64, shape.iter().product(), &|stream| {
            stream.uniform(53)
        })
        .reshape(shape)
}

fn exponential(call: &Call<'_>, shape: &[usize]) -> Array {
    fine(call, shape).map(|uniform| -(-uniform).ln_1p())
}

fn integers(call: &Call<'_>, key: Key) -> Array {
    let largest = match call.dtype() {
        DType::Bool => 1,
        DType::U8 => 255,
        dtype if dtype.is_float() => 1 << precision(dtype),
        dtype => i64::MAX >> (64 - 8 * dtype.item_size().min(8)),
    };
    let (low, high) = (
        call.int("low|from"),
        call.int_or("high|to", largest.saturating_add(1)),
    );
    key.draw(call.dtype(), count(call), &|stream| {
        stream.between(low, high)
    })
}

/// True with probability `1 - rate`.
pub(crate) fn keep_mask(key: Key, shape: &[usize], rate: f64) -> Array {
    key.draw(DType::Bool, shape.iter().product(), &|stream| {
        f32::from(stream.uniform(24) >= rate)
    })
    .reshape(shape)
}

fn dropout(call: &Call<'_>) -> [Array; 2] {
    let (x, rate) = (
        call.operand(0),
        if call.int_or("train", 1) == 0 {
            0.0
        } else {
            call.float("p")
        },
    );
    let mask = if rate == 0.0 {
        Array::integer(1)
    } else {
        keep_mask(call.context.next_key(), &x.shape, rate)
    };
    let dropped = if rate == 0.0 {
        x
    } else {
        x * &mask * if rate < 1.0 { 1.0 / (1.0 - rate) } else { 0.0 }
    };
    [dropped, mask]
}

#[derive(Clone, Copy, PartialEq)]
enum Dropped {
    Elements,
    Channels,
}

/// With `is_for_selu`, the result keeps the mean and the variance that SELU gives.
fn structured_dropout(call: &Call<'_>, dropped: Dropped, is_for_selu: bool) -> Array {
    /// What SELU tends to for large negative numbers.
    const SATURATION: f64 = -1.758_099_340_847_376_6;
    let (x, rate) = (
        call.operand(0),
        if call.flag("train") {
            call.float("p")
        } else {
            0.0
        },
    );
    if rate == 0.0 || rate == 1.0 {
        return x * (1.0 - rate);
    }
    let mut shape = x.shape.clone();
    shape
        .iter_mut()
        .skip(2)
        .filter(|_| dropped == Dropped::Channels)
        .for_each(|size| *size = 1);
    let kept = keep_mask(call.context.next_key(), &shape, rate);
    if !is_for_selu {
        return x * kept / (1.0 - rate);
    }
    (kept.choose(x, SATURATION) - SATURATION * rate)
        / ((SATURATION * SATURATION * rate + 1.0) * (1.0 - rate)).sqrt()
}

/// Each category runs a race at a speed that is its weight, and the first to finish are drawn.
fn multinomial(call: &Call<'_>) -> Fallible<Array> {
    let (weights, samples) = (call.tensor(0).to(DType::F64), call.size("num_samples"));
    let last = weights.rank() - 1;
    if (weights.ge(0.0) & weights.lt(f64::INFINITY)).not().any()
        || weights.sum(&[last]).eq(0.0).any()
    {
        return Fault::raise("the weights must be finite, not negative, and not all zero");
    }
    let (races, winners) = if call.flag("replacement") {
        (samples, 1)
    } else {
        (1, samples)
    };
    let weights = weights
        .unsqueeze(last)
        .expand(&weights.unsqueeze(last).shape_with(last, races));
    call.context.room_for(DType::F64, weights.numel())?;
    Ok(first_in_order(
        &(&weights / exponential(call, &weights.shape)),
        last + 1,
        true,
        winners,
    )[1]
    .clone())
}
