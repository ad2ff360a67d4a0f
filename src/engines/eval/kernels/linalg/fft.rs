//! Fourier transforms, in `f64`.

use rayon::prelude::*;
use rustfft::num_complex::Complex;
use rustfft::{FftDirection, FftPlannerScalar};

use crate::engines::eval::kernels::call::wrapped;
use crate::engines::eval::kernels::prelude::*;
use crate::engines::eval::kernels::tensor::padded;

kernels! {
    "_fft_c2c" | "prims.fft_c2c" => |call| primitive(call, call.flag("forward")),
    "_fft_r2c" | "prims.fft_r2c" => |call| primitive(call, true),
    "_fft_c2r" | "prims.fft_c2r" => |call| primitive(call, false),
    "fft_fft" | "fft_fft2" | "fft_fftn" | "fft_rfft" | "fft_rfft2" | "fft_rfftn" => |call| public(call, true),
    "fft_ifft" | "fft_ifft2" | "fft_ifftn" | "fft_irfft" | "fft_irfft2" | "fft_irfftn" => |call| public(call, false),
}

fn primitive(call: &Call<'_>, forward: bool) -> Fallible<Array> {
    let x = call.tensor(0);
    let axes = Vec::from_iter(
        call.ints("dim")
            .into_iter()
            .map(|axis| wrapped(axis, x.rank())),
    );
    let signal = if forward { x.shape } else { call.shape() };
    let lengths = Vec::from_iter(axes.iter().map(|&axis| signal[axis]));
    let exponent = call.int("normalization").unsigned_abs().min(2) as f64 / 2.0;
    transform(call, &axes, &lengths, forward, exponent)
}

fn public(call: &Call<'_>, forward: bool) -> Fallible<Array> {
    let (x, sizes) = (call.tensor(0), call.ints("n|s"));
    let named = call.axes("dim", &x);
    let axes = &named[if call.ints("dim").is_empty() && !sizes.is_empty() {
        named.len() - sizes.len()
    } else {
        0
    }..];
    let length = |(place, &axis): (usize, &usize)| match sizes.get(place) {
        _ if !forward => call.shape()[axis],
        Some(&size @ 0..) => size as usize,
        _ => x.shape[axis],
    };
    let exponent = match call.text("norm") {
        "ortho" => 0.5,
        "forward" => forward.into(),
        _ => (!forward).into(),
    };
    transform(
        call,
        axes,
        &Vec::from_iter(axes.iter().enumerate().map(length)),
        forward,
        exponent,
    )
}

/// The result is divided by the number of points to the power `exponent`.
fn transform(
    call: &Call<'_>,
    axes: &[usize],
    lengths: &[usize],
    forward: bool,
    exponent: f64,
) -> Fallible<Array> {
    if lengths.contains(&0) {
        return Fault::raise("a transform needs at least one point");
    }
    let (mut x, shape) = (call.tensor(0).to(DType::C128), call.shape());
    for (place, (&axis, &length)) in axes.iter().zip(lengths).enumerate() {
        let is_half = !call.dtype().is_complex() && place + 1 == axes.len();
        let kept = x.shape[axis].min(if is_half { length / 2 + 1 } else { length });
        let rows = padded(
            &x.narrow(axis, 0, kept).move_axis(axis, x.rank() - 1),
            &[[0, length - kept]],
            &Array::integer(0),
        );
        let mut points: Vec<Complex<f64>> = memory::collected(
            rows.pairs()
                .values()
                .chunks_exact(2)
                .map(|pair| Complex::new(pair[0], pair[1])),
        );
        let plan = FftPlannerScalar::new().plan_fft(
            length,
            if forward {
                FftDirection::Forward
            } else {
                FftDirection::Inverse
            },
        );
        points.par_chunks_mut(length.max(1) * 16).for_each(|rows| {
            // The spectrum of a real signal mirrors its first half.
            for row in rows.chunks_exact_mut(length).filter(|_| is_half) {
                (length / 2 + 1..length).for_each(|index| row[index] = row[length - index].conj());
            }
            plan.process(rows);
        });
        let scale = (length as f64).powf(-exponent);
        let parts = Array::vector(
            points
                .iter()
                .flat_map(|point| [point.re * scale, point.im * scale]),
        );
        let whole = parts
            .view(
                &rows.shape,
                &crate::engines::eval::array::row_major(&rows.shape),
                0,
            )
            .reinterpreted(DType::C128);
        x = whole
            .move_axis(x.rank() - 1, axis)
            .narrow(axis, 0, shape[axis]);
    }
    Ok(x)
}
