//! The short-time Fourier transform, which transforms overlapping frames of a signal, and its inverse.

use super::fft::{complex_to_complex, half, real_to_complex};
use crate::ops::rules::elementwise::promoted;
use crate::ops::rules::prelude::*;

rules! {
    "aten.stft.default" | "aten.stft.center" => forward,
    "aten.istft.default" => inverse,

    facts {
        "aten.istft" | "aten.stft" => Fact::Cost(CostFact::Flops(Flops::Uncounted)),
    }
}

struct Frames<'a> {
    length: Given<'a, Dim>,
    hop: Given<'a, Dim>,
    window_length: Dim,
    window: Option<Tensor<'a>>,
}

impl<'a> Frames<'a> {
    fn new(call: &Call<'a>, signal: Tensor<'a>) -> Outcome<Self> {
        let length = call.size("n_fft")?;
        length.no_less_than(1)?;
        let hop = call
            .optional("hop_length")?
            .unwrap_or(length.with(length.floor_div(4)));
        if call.option::<Dim>("hop_length")?.is_none() {
            length.no_less_than(4)?;
        }
        hop.no_less_than(1)?;
        let window_length = call.optional::<Dim>("win_length")?.unwrap_or(length);
        if window_length
            .no_less_than(1)?
            .greater_than(*length)
            .is_yes()
        {
            return window_length.invalid(
                format_args!("be at most `n_fft`, which is {}", *length),
                *window_length,
            );
        }
        let window = call.optional::<&TensorType>("window")?;
        if let Some(window) = window {
            same_device([signal, window.shaped(&[*window_length], "`win_length`")?])?;
        }
        Ok(Frames {
            length,
            hop,
            window_length: *window_length,
            window,
        })
    }
}

/// `[batch, samples]` gives `[batch, frequencies, frames]`, with the frequencies adjacent in memory.
fn forward(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?.ranked(1..=2)?.typed(Dtypes::INEXACT)?;
    let (frames, last) = (Frames::new(call, input)?, input.rank() - 1);
    let (signal, span) = padded(call, input, &frames)?;
    let samples = signal.shape[last];
    within_size(input.with(&signal), last, frames.length, 1)?;
    let number = (samples - span).floor_div(*frames.hop) + 1;
    let twice = signal.picked((0..=last).chain([last]));
    let mut cut = twice.sliced(last, Dim::ZERO, number, *frames.hop).sliced(
        last + 1,
        Dim::ZERO,
        *frames.length,
        Dim::ONE,
    );
    if let Some(window) = frames.window {
        cut = promoted(&[
            input.with(&cut),
            window.with(&window.new_contiguous(&[*frames.length])),
        ])?;
    }
    input.with(&cut).typed_on_cpu(Dtypes::LAPACK)?;

    let (is_complex, onesided) = (cut.dtype.is_complex(), call.optional::<bool>("onesided")?);
    let spectrum = match onesided {
        Some(onesided) if *onesided && is_complex => {
            return onesided.invalid("be False for a complex signal", "True");
        }
        _ if is_complex => complex_to_complex(&cut, &[last + 1]),
        _ => real_to_complex(&cut, &[last + 1], onesided.is_none_or(|onesided| *onesided))?,
    };
    let spectrum = spectrum.transposed(last, last + 1);
    match call
        .option("return_complex")?
        .or(is_complex.then_some(true))
    {
        Some(true) => Ok(spectrum),
        Some(false) => Ok(as_pairs(&spectrum)),
        None => call
            .get::<bool>("return_complex")?
            .invalid("be given for a real signal", "None"),
    }
}

/// The signal as it is cut into frames, and how much of it the last frame needs.
fn padded(call: &Call<'_>, input: Tensor<'_>, frames: &Frames<'_>) -> Outcome<(TensorType, Dim)> {
    let (last, margin) = (input.rank() - 1, frames.length.floor_div(2));
    if !call.flag("center")? {
        let is_aligned = call.flag("align_to_window")? && frames.window_length != *frames.length;
        return Ok(if is_aligned {
            (copied(&input), frames.window_length)
        } else {
            (input.value.clone(), *frames.length)
        });
    }
    let mode =
        call.get::<&str>("pad_mode")?
            .one_of(&["constant", "reflect", "replicate", "circular"])?;
    if mode == "reflect" && margin.at_least(input.size(last)).is_yes() {
        let limit = format_args!(
            "be less than twice the {} of {input}",
            count(input.size(last), "sample")
        );
        return frames.length.invalid(limit, *frames.length);
    }
    Ok((
        input.new_contiguous(&input.shape_with(last, input.size(last) + margin * 2)),
        *frames.length,
    ))
}

fn inverse(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?.ranked(2..=3)?.typed(Dtypes::COMPLEX)?;
    let (frames, axis) = (Frames::new(call, input)?, input.rank() - 2);
    input.filled_along(0..input.rank(), "there is nothing to transform")?;
    if frames.hop.greater_than(frames.window_length).is_yes() {
        return frames.hop.invalid(
            format_args!("be at most the window's length, {}", frames.window_length),
            *frames.hop,
        );
    }
    let onesided = call
        .option("onesided")?
        .or((!input.size(axis).equals(*frames.length)).known());
    if let Some(onesided) = onesided {
        let frequencies = if onesided {
            half(*frames.length)
        } else {
            *frames.length
        };
        input.shaped(
            &input.shape_with(axis, frequencies),
            "the frequencies that `n_fft` gives",
        )?;
    }
    let complex = call.get::<bool>("return_complex")?;
    if *complex && onesided == Some(true) {
        return complex.invalid("be False for half a spectrum", "True");
    }
    if let Some(window) = frames.window.filter(|_| !*complex) {
        window.typed(Dtypes::REAL)?;
    }
    let margins = if call.flag("center")? {
        frames.length.floor_div(2) * 2
    } else {
        Dim::ZERO
    };
    let samples = match call.optional::<Dim>("length")? {
        Some(length) => length.no_less_than(0)?,
        None => *frames.length + *frames.hop * (input.size(axis + 1) - 1) - margins,
    };
    let shape = [&input.shape[..axis], &[samples]].concat();
    let result = input.new_contiguous(&shape).with_dtype(if *complex {
        input.dtype
    } else {
        input.dtype.real()
    });
    let dtype = common_dtype(&[
        input.with(&result),
        frames.window.unwrap_or(input.with(&result)),
    ])?;
    Ok(result.with_dtype(dtype))
}
