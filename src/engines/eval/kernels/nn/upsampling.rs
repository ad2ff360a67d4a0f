//! Interpolation to another size.

use super::resample::{Taps, resampled, resampled_back};
use super::window::named_axes;
use crate::engines::eval::kernels::prelude::*;

kernels! {
    "upsample_nearest1d" | "upsample_nearest2d" | "upsample_nearest3d" | "_upsample_nearest_exact1d"
        | "_upsample_nearest_exact2d" | "_upsample_nearest_exact3d" | "upsample_linear1d" | "upsample_bilinear2d"
        | "upsample_trilinear3d" | "upsample_bicubic2d" | "_upsample_bilinear2d_aa" | "_upsample_bicubic2d_aa" => |call| {
        let x = call.tensor(0);
        let result = resampled(x.to(x.dtype.floating().wide()), &maps(call, &x.shape, &call.shape()));
        if x.dtype == DType::U8 { (result + 0.5).maximum(0.0).minimum(255.0) } else { result }
    },
    "upsample_nearest1d_backward" | "upsample_nearest2d_backward" | "upsample_nearest3d_backward"
        | "_upsample_nearest_exact1d_backward" | "_upsample_nearest_exact2d_backward"
        | "_upsample_nearest_exact3d_backward" | "upsample_linear1d_backward" | "upsample_bilinear2d_backward"
        | "upsample_trilinear3d_backward" | "upsample_bicubic2d_backward" | "_upsample_bilinear2d_aa_backward"
        | "_upsample_bicubic2d_aa_backward" =>
        |call| resampled_back(call.operand(0), &maps(call, &call.shape(), &call.tensor(0).shape), &call.shape()),
}

/// Keys's cubic kernel at a distance.
pub(super) fn cubic(distance: f64, a: f64) -> f64 {
    match distance.abs() {
        x @ ..=1.0 => ((a + 2.0) * x - (a + 3.0)) * x * x + 1.0,
        x @ ..2.0 => (((x - 5.0) * x + 8.0) * x - 4.0) * a,
        _ => 0.0,
    }
}

fn maps(call: &Call<'_>, input: &[usize], output: &[usize]) -> Vec<Taps> {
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
                input[2 + axis],
                output[2 + axis],
                factor(axis).filter(|&factor| factor > 0.0),
            )
        })
        .collect()
}

fn taps(call: &Call<'_>, input: usize, output: usize, factor: Option<f64>) -> Taps {
    // PyTorch finds positions in `f32`, and which side of a pixel they fall on depends on that.
    let is_narrow = call.dtype() != DType::F64 || call.is("nearest");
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
        if call.is("nearest") {
            let position = if call.is("exact") {
                round((place + 0.5) * scale)
            } else {
                round(place * scale)
            };
            return vec![(within(position), 1.0)];
        }
        if call.is("_aa") {
            let (centre, width, is_cubic) =
                (scale * (place + 0.5), scale.max(1.0), call.is("cubic"));
            let reach = if is_cubic { 2.0 * width } else { width };
            let filter = |distance: f64| {
                if is_cubic {
                    cubic(distance, -0.5)
                } else {
                    (1.0 - distance.abs()).max(0.0)
                }
            };
            let positions =
                within(centre - reach + 0.5)..((centre + reach + 0.5) as usize).min(input);
            let weights = Vec::from_iter(
                positions
                    .map(|position| (position, filter((position as f64 + 0.5 - centre) / width))),
            );
            let total: f64 = weights.iter().map(|tap| tap.1).sum();
            return weights
                .into_iter()
                .map(|(position, weight)| {
                    (position, if total == 0.0 { weight } else { weight / total })
                })
                .collect();
        }
        if call.is("cubic") {
            let (first, rest) = (
                source.floor().min(input as f64 - 1.0),
                (source - source.floor().min(input as f64 - 1.0)).min(1.0),
            );
            return [-1.0, 0.0, 1.0, 2.0]
                .map(|step| (within(first + step), cubic(rest - step, -0.75)))
                .into();
        }
        let (first, source) = if input == output {
            (within(place), place)
        } else {
            (within(source), source)
        };
        let rest = (source - first as f64).clamp(0.0, 1.0);
        vec![(first, 1.0 - rest), (within(first as f64 + 1.0), rest)]
    };
    Taps((0..output).map(|place| at(place as f64)).collect())
}
