//! Sampling an image at the points of a grid.

use super::upsampling::cubic;
use crate::engines::eval::kernels::prelude::*;

kernels! {
    "grid_sampler" | "grid_sampler_2d" | "grid_sampler_3d" => sample,
    "grid_sampler_2d_backward" | "grid_sampler_3d_backward" => backward,
    "affine_grid_generator" => affine_grid,
}

/// One pixel that a point reads: its position, its weight, and the weight's slope along each of the point's coordinates.
#[derive(Clone, Copy)]
struct Tap {
    position: usize,
    weight: f64,
    slopes: [f64; 3],
}

/// PyTorch numbers the modes: linear, nearest, cubic; and zeros, border, reflection.
struct Sampler {
    interpolation: i64,
    padding: i64,
    aligns: bool,
    sizes: Sizes,
}

impl Sampler {
    fn new(call: &Call<'_>) -> Sampler {
        let sizes = call.tensor("input").shape[2..].into();
        Sampler {
            interpolation: call.int("interpolation_mode"),
            padding: call.int("padding_mode"),
            aligns: call.flag("align_corners"),
            sizes,
        }
    }

    /// A position after padding, and the slope of that map.
    fn padded(&self, mut position: f64, size: f64) -> (f64, f64) {
        let mut slope = 1.0;
        if self.padding == 2 {
            let (low, span) = if self.aligns {
                (0.0, size - 1.0)
            } else {
                (-0.5, size)
            };
            let (distance, is_mirrored) = (
                (position - low).abs(),
                ((position - low).abs() / span).floor() % 2.0 == 1.0,
            );
            slope = if is_mirrored == (position < low) {
                1.0
            } else {
                -1.0
            };
            position = if span == 0.0 {
                0.0
            } else {
                low + if is_mirrored {
                    span - distance % span
                } else {
                    distance % span
                }
            };
        }
        match position {
            _ if self.padding == 0 || (position > 0.0 && position < size - 1.0) => {
                (position, slope)
            }
            _ => (position.max(0.0).min(size - 1.0), 0.0),
        }
    }

    /// Along one axis: positions, weights and slopes.
    fn along(&self, coordinate: f64, size: f64) -> Vec<(f64, f64, f64)> {
        let scale = if self.aligns { size - 1.0 } else { size } / 2.0;
        let source = (coordinate + 1.0) * scale - if self.aligns { 0.0 } else { 0.5 };
        let (position, slope) = self.padded(source, size);
        let (first, slope) = (position.floor(), slope * scale);
        let cubic_slope = |x: f64| {
            x.signum()
                * if x.abs() <= 1.0 {
                    (3.75 * x.abs() - 4.5) * x.abs()
                } else {
                    (7.5 - 2.25 * x.abs()) * x.abs() - 6.0
                }
        };
        match self.interpolation {
            0 => vec![
                (first, first + 1.0 - position, -slope),
                (first + 1.0, position - first, slope),
            ],
            1 => vec![(position.round_ties_even(), 1.0, 0.0)],
            _ => Vec::from_iter([-1.0, 0.0, 1.0, 2.0].map(|step| source.floor() + step).map(
                |pixel| {
                    (
                        self.padded(pixel, size).0,
                        cubic(source - pixel, -0.75),
                        cubic_slope(source - pixel) * scale,
                    )
                },
            )),
        }
    }

    /// A point's coordinates run from the last axis to the first.
    fn taps(&self, point: &[f64]) -> Vec<Tap> {
        let mut taps = vec![Tap {
            position: 0,
            weight: 1.0,
            slopes: [1.0; 3],
        }];
        for (&size, (index, &coordinate)) in self.sizes.iter().zip(point.iter().enumerate().rev()) {
            let inside = self
                .along(coordinate, size as f64)
                .into_iter()
                .filter(|tap| (0.0..size as f64).contains(&tap.0));
            let extend = |(position, weight, slope): (f64, f64, f64)| {
                taps.iter().map(move |tap| Tap {
                    position: tap.position * size + position as usize,
                    weight: tap.weight * weight,
                    slopes: std::array::from_fn(|other| {
                        tap.slopes[other] * if other == index { slope } else { weight }
                    }),
                })
            };
            taps = inside.flat_map(extend).collect();
        }
        taps
    }
}

/// Calls `visit` for each tap of each point in each channel, with the places of the point, the pixel and the result.
fn each_tap(call: &Call<'_>, mut visit: impl FnMut(usize, usize, usize, Tap)) {
    let (sampler, x, grid) = (
        Sampler::new(call),
        call.tensor("input"),
        call.tensor("grid"),
    );
    let (channels, pixels, points) = (
        x.shape[1],
        x.count(&x.axes()[2..]),
        grid.count(&grid.axes()[1..grid.rank() - 1]),
    );
    for (number, point) in grid.values::<f64>().chunks(sampler.sizes.len()).enumerate() {
        let (taps, first) = (sampler.taps(point), number / points * channels);
        for plane in first..first + channels {
            taps.iter().for_each(|&tap| {
                visit(
                    number * point.len(),
                    plane * pixels + tap.position,
                    plane * points + number % points,
                    tap,
                )
            });
        }
    }
}

fn sample(call: &Call<'_>) -> Array {
    let (values, mut result) = (
        &*call.tensor("input").values::<f64>(),
        memory::zeros::<f64>(call.shape().iter().product()),
    );
    each_tap(call, |_, pixel, place, tap| {
        result[place] += values[pixel] * tap.weight
    });
    Array::owning(result)
}

fn backward(call: &Call<'_>) -> [Array; 2] {
    let (values, gradient, grid) = (
        &*call.tensor("input").values::<f64>(),
        &*call.tensor(0).values::<f64>(),
        call.tensor("grid"),
    );
    let (mut of_input, mut of_grid) = (
        memory::zeros::<f64>(values.len()),
        memory::zeros::<f64>(grid.numel()),
    );
    each_tap(call, |point, pixel, place, tap| {
        of_input[pixel] += gradient[place] * tap.weight;
        (0..grid.rank() - 2).for_each(|index| {
            of_grid[point + index] += gradient[place] * values[pixel] * tap.slopes[index]
        });
    });
    [of_input, of_grid].map(Array::vector)
}

fn affine_grid(call: &Call<'_>) -> Array {
    let (theta, sizes) = (call.operand(0), call.sizes("size"));
    let axes = sizes.len() - 2;
    let column =
        |index: usize| (0..axes).fold(theta.select(2, index), |column, _| column.unsqueeze(1));
    (0..axes).fold(column(axes), |grid, axis| {
        let size = sizes[2 + axis] as f64;
        let span = if call.flag("align_corners") {
            (size - 1.0).max(1.0)
        } else {
            size
        };
        let coordinates =
            (Array::iota(sizes[2 + axis]).to(theta.dtype) * 2.0 - (size - 1.0)) / span;
        grid + coordinates.along(axis, axes + 1) * column(axes - 1 - axis)
    })
}
