//! Interpolation to another size.

use super::resample::{Taps, resampled, resampled_back};
use super::window::named_axes;
use crate::engines::eval::kernels::prelude::*;

kernels! {
    "upsample_nearest1d" | "upsample_nearest2d" | "upsample_nearest3d" => |call| forward(call, Filter::Nearest),
    "_upsample_nearest_exact1d" | "_upsample_nearest_exact2d" | "_upsample_nearest_exact3d" =>
        |call| forward(call, Filter::NearestToCentre),
    "upsample_linear1d" | "upsample_bilinear2d" | "upsample_trilinear3d" => |call| forward(call, Filter::Linear),
    "upsample_bicubic2d" => |call| forward(call, Filter::Cubic),
    "_upsample_bilinear2d_aa" => |call| forward(call, Filter::AntialiasedLinear),
    "_upsample_bicubic2d_aa" => |call| forward(call, Filter::AntialiasedCubic),

    "upsample_nearest1d_backward" | "upsample_nearest2d_backward" | "upsample_nearest3d_backward" =>
        |call| backward(call, Filter::Nearest),
    "_upsample_nearest_exact1d_backward" | "_upsample_nearest_exact2d_backward" | "_upsample_nearest_exact3d_backward" =>
        |call| backward(call, Filter::NearestToCentre),
    "upsample_linear1d_backward" | "upsample_bilinear2d_backward" | "upsample_trilinear3d_backward" =>
        |call| backward(call, Filter::Linear),
    "upsample_bicubic2d_backward" => |call| backward(call, Filter::Cubic),
    "_upsample_bilinear2d_aa_backward" => |call| backward(call, Filter::AntialiasedLinear),
    "_upsample_bicubic2d_aa_backward" => |call| backward(call, Filter::AntialiasedCubic),
}

#[derive(Clone, Copy, PartialEq)]
enum Filter {
    Nearest,
    NearestToCentre,
    Linear,
    Cubic,
    AntialiasedLinear,
    AntialiasedCubic,
}

fn forward(call: &Call<'_>, filter: Filter) -> Array {
    let x = call.tensor(0);
    let maps = maps(call, filter, &x.shape, &call.shape());
    let result = resampled(x.to(x.dtype.floating().wide()), &maps);
    if x.dtype == DType::U8 {
        (result + 0.5).maximum(0.0).minimum(255.0)
    } else {
        result
    }
}

fn backward(call: &Call<'_>, filter: Filter) -> Array {
    let maps = maps(call, filter, &call.shape(), &call.tensor(0).shape);
    resampled_back(call.operand(0), &maps, &call.shape())
}

/// Keys's cubic kernel at a distance.
pub(super) fn cubic(distance: f64, a: f64) -> f64 {
    match distance.abs() {
        x @ ..=1.0 => ((a + 2.0) * x - (a + 3.0)) * x * x + 1.0,
        x @ ..2.0 => (((x - 5.0) * x + 8.0) * x - 4.0) * a,
        _ => 0.0,
    }
}

fn maps(call: &Call<'_>, filter: Filter, input: &[usize], output: &[usize]) -> Vec<Taps> {
    let axes = named_axes(call);
    let factor = |axis: usize| match call.get("scale_factors") {
        Datum::List(factors) => factors.get(axis)?.as_float(),
        _ => call
            .get(["scales_d", "scales_h", "scales_w|scales"][3 - axes + axis])
            .as_float(),
    };
    (0..axes)
        .map(|axis| {
            taps(
                call,
                filter,
                input[2 + axis],
                output[2 + axis],
                factor(axis).filter(|&factor| factor > 0.0),
            )
        })
        .collect()
}

fn taps(call: &Call<'_>, filter: Filter, input: usize, output: usize, factor: Option<f64>) -> Taps {
    // PyTorch finds positions in `f32`, and which side of a pixel they fall on depends on that.
    let is_narrow =
        call.dtype() != DType::F64 || matches!(filter, Filter::Nearest | Filter::NearestToCentre);
    let round = |value: f64| {
        if is_narrow {
            f64::from(value as f32)
        } else {
            value
        }
    };
    let aligns = call.flag("align_corners");
    let scale = round(match factor {
        _ if aligns => (input as f64 - 1.0) / (output.max(2) - 1) as f64,
        Some(factor) => 1.0 / factor,
        None => input as f64 / output as f64,
    });
    let within = |position: f64| (position.max(0.0) as usize).min(input.max(1) - 1);
    let at = |place: f64| {
        let source = round(if aligns {
            scale * place
        } else {
            scale * (place + 0.5) - 0.5
        });
        match filter {
            Filter::Nearest => vec![(within(round(place * scale)), 1.0)],
            Filter::NearestToCentre => vec![(within(round((place + 0.5) * scale)), 1.0)],
            Filter::Linear => {
                let source = if input == output { place } else { source };
                let first = within(source);
                let rest = (source - first as f64).clamp(0.0, 1.0);
                vec![(first, 1.0 - rest), (within(first as f64 + 1.0), rest)]
            }
            Filter::Cubic => {
                let first = source.floor().min(input as f64 - 1.0);
                let rest = (source - first).min(1.0);
                [-1.0, 0.0, 1.0, 2.0]
                    .map(|step| (within(first + step), cubic(rest - step, -0.75)))
                    .into()
            }
            Filter::AntialiasedLinear => antialiased(input, scale, place, 1.0, |distance| {
                (1.0 - distance.abs()).max(0.0)
            }),
            Filter::AntialiasedCubic => {
                antialiased(input, scale, place, 2.0, |distance| cubic(distance, -0.5))
            }
        }
    };
    Taps((0..output).map(|place| at(place as f64)).collect())
}

/// When shrinking, the filter is stretched to cover each input. It is zero past `radius`.
fn antialiased(
    input: usize,
    scale: f64,
    place: f64,
    radius: f64,
    filter: fn(f64) -> f64,
) -> Vec<(usize, f64)> {
    let (centre, width) = (scale * (place + 0.5), scale.max(1.0));
    let first = ((centre - radius * width + 0.5) as usize).min(input.max(1) - 1);
    let end = ((centre + radius * width + 0.5) as usize).min(input);
    let weight = |position| (position, filter((position as f64 + 0.5 - centre) / width));
    let mut taps = Vec::from_iter((first..end).map(weight));
    let total: f64 = taps.iter().map(|tap| tap.1).sum();
    if total != 0.0 {
        taps.iter_mut().for_each(|tap| tap.1 /= total);
    }
    taps
}
