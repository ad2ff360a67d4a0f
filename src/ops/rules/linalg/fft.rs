//! Fourier transforms.

use crate::meta::dense_strides;
use crate::ops::rules::prelude::*;

rules! {
    "aten._fft_c2c.default" => complex_to_complex,
}

/// cuFFT transforms at most this many dimensions in one pass.
const CUFFT_RANK: usize = 3;

fn complex_to_complex(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?.typed(Dtypes::COMPLEX)?;
    let mut pending = input.axes(&call.ints("dim")?)?;
    if pending.is_empty() || input.rank() == 0 {
        return Ok(input.new_like());
    }
    let at_once = if input.is_on_cuda() { CUFFT_RANK } else { pending.len() };
    let mut result = TensorType::new(input.dtype, input.shape.clone(), input.strides.clone(), input.device);
    while !pending.is_empty() {
        let Some(sorted) = result.axes_by_stride(pending.iter().copied()) else {
            return Ok(input.new_in(input.shape(), None));
        };
        let (later, now) = sorted.split_at(sorted.len().saturating_sub(at_once));
        result.strides = pass_strides(&result, now);
        pending = later.into();
    }
    Ok(result)
}

/// One pass puts the transformed dimensions innermost, and keeps the order of the others.
fn pass_strides(input: &TensorType, transformed: &[usize]) -> Option<Dims> {
    let batch = input.axes_by_stride((0..input.rank()).filter(|axis| !transformed.contains(axis)))?;
    Some(dense_strides(input.shape(), batch.iter().chain(transformed).rev().copied()))
}
