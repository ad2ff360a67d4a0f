//! Tensors that are made from numbers. What PyTorch leaves uninitialised is zero.

use std::f64::consts::TAU;

use crate::engines::eval::kernels::elementwise::largest;
use crate::engines::eval::kernels::prelude::*;
use crate::ir::ArgKind;

kernels! {
    "empty" | "empty_like" | "empty_strided" | "empty_permuted" | "new_empty" | "new_empty_strided" | "prims.empty"
        | "prims.empty_strided" | "prims.empty_permuted" | "zeros" | "zeros_like" | "new_zeros" | "zero" | "zero_"
        | "_efficientzerotensor" => |call| Array::number(0.0, call.dtype()),
    "ones" | "ones_like" | "new_ones" => |call| Array::number(1.0, call.dtype()),
    "full" | "full_like" | "new_full" | "fill" | "fill_" | "scalar_tensor" | "prims.full" | "prims.full_like"
        | "prims.fill" | "prims.scalar_tensor" => |call| call.tensor("fill_value|value|s").to(call.dtype()),
    "arange" | "prims.iota" => range,
    "linspace" => evenly_spaced,
    "logspace" => |call| Array::number(call.float("base"), DType::F64).zip(evenly_spaced(call), f64::powf),
    "eye" => |call| Array::iota(call.shape()[0]).unsqueeze(1).eq(Array::iota(call.shape()[1])),
    "tril_indices" => |call| triangle_indices(call, true),
    "triu_indices" => |call| triangle_indices(call, false),
    "hann_window" => |call| window(call, |phase| cosine(phase, 1.0) * -0.5 + 0.5),
    "hamming_window" => |call| window(call, |phase| cosine(phase, 1.0) * -call.float_or("beta", 0.46) + call.float_or("alpha", 0.54)),
    "blackman_window" => |call| window(call, |phase| cosine(phase, 2.0) * 0.08 - cosine(phase, 1.0) * 0.5 + 0.42),
    "bartlett_window" => |call| window(call, |phase| (phase * 2.0 - 1.0).abs().taken_from(1.0)),
    "fft_fftfreq" => |call| frequencies(call, false),
    "fft_rfftfreq" => |call| frequencies(call, true),
    "prims._make_token.default" => |_| Array::from_vec::<f32>(Vec::new(), &[0]),
    "prims.maximum_value.default" => |call| extreme_value(call, true),
    "prims.minimum_value.default" => |call| extreme_value(call, false),
}

fn range(call: &Call<'_>) -> Array {
    let dtype = if call.dtype().is_integral() {
        DType::I64
    } else {
        DType::F64
    };
    let number = |name, default| {
        call.maybe(name)
            .unwrap_or(Array::integer(default))
            .to(dtype)
    };
    Array::iota(call.shape()[0]).to(dtype) * number("step", 1) + number("start", 0)
}

/// Each half counts from its own end, so that both ends are exact.
fn evenly_spaced(call: &Call<'_>) -> Array {
    let end = |name| {
        if call.dtype().is_integral() {
            call.float(name).trunc()
        } else {
            call.float(name)
        }
    };
    let (start, end, steps) = (end("start"), end("end"), call.size("steps"));
    let (step, index) = (
        (end - start) / (steps.max(2) - 1) as f64,
        Array::iota(steps).to(DType::F64),
    );
    index.lt((steps / 2).max(1) as f64).choose(
        &index * step + start,
        (&index - (steps as f64 - 1.0)) * step + end,
    )
}

fn triangle_indices(call: &Call<'_>, is_lower: bool) -> Array {
    let (rows, columns, offset) = (call.int("row"), call.int("col"), call.int("offset"));
    let _pairs = memory::reserve::<[i64; 2]>(call.shape()[1]);
    let (mut first, mut second) = (Vec::new(), Vec::new());
    let start = if is_lower {
        offset.saturating_neg().max(0)
    } else {
        0
    };
    for row in start..rows {
        if first.len() == call.shape()[1] {
            break;
        }
        let edge = row.saturating_add(offset);
        let kept = if is_lower {
            0..edge.saturating_add(1).min(columns)
        } else {
            edge.max(0)..columns
        };
        first.extend(kept.clone().map(|_| row));
        second.extend(kept);
    }
    Array::vector([first, second].concat())
}

fn cosine(phase: &Array, turns: f64) -> Array {
    (phase * (TAU * turns)).cos()
}

fn window(call: &Call<'_>, shape: impl Fn(&Array) -> Array) -> Array {
    match call.size("window_length") {
        ..=1 => Array::integer(1),
        length => shape(
            &(Array::iota(length).to(DType::F64)
                / (length as f64 - 1.0 + call.float_or("periodic", 1.0))),
        ),
    }
}

fn frequencies(call: &Call<'_>, is_one_sided: bool) -> Array {
    let (count, index) = (call.float("n"), Array::iota(call.shape()[0]).to(DType::F64));
    let signed = if is_one_sided {
        index
    } else {
        index.unless(index.ge(count / 2.0), &index - count)
    };
    signed / (count * call.float("d"))
}

fn extreme_value(call: &Call<'_>, is_maximum: bool) -> Datum {
    let dtype = match call.get(0) {
        &Datum::Literal(ArgKind::DType(dtype)) => dtype,
        _ => DType::F32,
    };
    let greatest = i64::MAX >> (64 - 8 * dtype.item_size().min(8));
    match dtype {
        DType::Bool => Datum::Bool(is_maximum),
        DType::U8 => Datum::Int(if is_maximum { 255 } else { 0 }),
        _ if dtype.is_integral() => Datum::Int(if is_maximum { greatest } else { !greatest }),
        _ => Datum::Float(largest(dtype.real()) * if is_maximum { 1.0 } else { -1.0 }),
    }
}
