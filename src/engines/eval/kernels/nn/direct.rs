//! The fast path of convolution: `f32` with the channels last, and no patches in memory.
//!
//! A tile of a few pixels by a few vectors of output channels stays in registers while all taps are added to it.

use pulp::{Arch, Simd, WithSimd};

use super::band::{Bands, Reads};
use super::convolution::Convolution;
use crate::engines::eval::kernels::prelude::*;

/// The pixels of a tile.
const PIXELS: usize = 6;

/// So many pixels' inputs stay in the cache while each block of weights passes over them.
const BATCH: usize = 32 * PIXELS;

impl Convolution {
    pub(super) fn direct(&self, x: &Array, places: &[usize]) -> Array {
        let (axes, outputs, inputs) = (places.len(), self.weight.shape[0], self.weight.shape[1]);
        let (bands, weight) = (
            Bands::new(self, x, places),
            self.weight.move_axis(1, axes + 1),
        );
        let shape = [&[x.shape[0]], places, &[outputs]].concat();
        let mut result = memory::zeros::<f32>(shape.iter().product());
        if self.groups == outputs && inputs == 1 && outputs > 1 {
            let weights = &*weight.move_axis(0, axes + 1).values();
            bands.each(&mut result, &|reads, result| {
                Arch::new().dispatch(Depthwise {
                    reads,
                    weights,
                    result,
                })
            });
        } else {
            let blocks = &Blocks::new(&weight, self.groups);
            bands.each(&mut result, &|reads, result| {
                for (origins, result) in reads
                    .origins
                    .chunks(BATCH)
                    .zip(result.chunks_mut(BATCH * outputs))
                {
                    Arch::new().dispatch(Task {
                        reads,
                        blocks,
                        origins,
                        result,
                    });
                }
            });
        }
        Array::from_vec(result, &shape).move_axis(axes + 1, 1)
    }
}

/// Each channel has a filter of its own. The weights are `[tap, channel]`.
struct Depthwise<'a> {
    reads: &'a Reads<'a>,
    weights: &'a [f32],
    result: &'a mut [f32],
}

impl WithSimd for Depthwise<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Depthwise {
            reads,
            weights,
            result,
        } = self;
        let channels = result.len() / reads.origins.len();
        let whole = channels - channels % S::F32_LANES;
        for (origins, pixels) in reads
            .origins
            .chunks(PIXELS)
            .zip(result.chunks_mut(PIXELS * channels))
        {
            let origins: [usize; PIXELS] =
                std::array::from_fn(|pixel| origins[pixel.min(origins.len() - 1)]);
            for first in (0..whole).step_by(S::F32_LANES) {
                let mut sums = [simd.splat_f32s(0.0); PIXELS];
                for (tap, run) in reads.runs.iter().enumerate() {
                    let weight = vector::<S>(weights, tap * channels + first);
                    for pixel in 0..PIXELS {
                        sums[pixel] = simd.mul_add_e_f32s(
                            vector::<S>(reads.input, origins[pixel] + run + first),
                            weight,
                            sums[pixel],
                        );
                    }
                }
                for (pixel, sum) in pixels.chunks_exact_mut(channels).zip(sums) {
                    S::as_mut_simd_f32s(&mut pixel[first..first + S::F32_LANES]).0[0] = sum;
                }
            }
            for channel in whole..channels {
                for (pixel, origin) in pixels.chunks_exact_mut(channels).zip(origins) {
                    for (tap, run) in reads.runs.iter().enumerate() {
                        pixel[channel] +=
                            reads.input[origin + run + channel] * weights[tap * channels + channel];
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn vector<S: Simd>(values: &[f32], first: usize) -> S::f32s {
    S::as_simd_f32s(&values[first..first + S::F32_LANES]).0[0]
}

/// The weights as `[group, block of outputs, tap, input, output within the block]`, padded with zeros.
struct Blocks {
    values: Vec<f32>,
    /// The outputs of a block, the outputs and inputs of a group, and the number of groups.
    width: usize,
    outputs: usize,
    inputs: usize,
    groups: usize,
}

/// The most vectors that a tile is wide, so that it fits in the registers.
const fn vectors<S: Simd>() -> usize {
    if S::REGISTER_COUNT >= 32 { 4 } else { 2 }
}

impl Blocks {
    /// `weight` is `[outputs, taps…, inputs]`.
    fn new(weight: &Array, groups: usize) -> Blocks {
        /// The widest tile among those that waste the least on so many outputs.
        struct Width(usize);
        impl WithSimd for Width {
            type Output = usize;
            fn with_simd<S: Simd>(self, _: S) -> usize {
                let widths = (1..=vectors::<S>())
                    .rev()
                    .map(|vectors| vectors * S::F32_LANES);
                // A tile of one vector waits for its own sums.
                let cost =
                    |&width: &usize| self.0.div_ceil(width) * width.max(S::F32_LANES * 3 / 2);
                widths.min_by_key(cost).unwrap_or(S::F32_LANES)
            }
        }
        let (outputs, inputs) = (weight.shape[0] / groups, weight.shape[weight.rank() - 1]);
        let width = Arch::new().dispatch(Width(outputs));
        let (per_group, stored) = (
            outputs.div_ceil(width),
            weight.compute().storage_values::<f32>(),
        );
        let places = Array::addresses(&weight.shape[1..], &weight.strides[1..], weight.offset)
            .values::<i64>();
        let (stored, places): (&[f32], &[i64]) = (&stored, &places);
        let mut values = memory::zeros::<f32>(groups * per_group * places.len() * width);
        each_chunk(&mut values, places.len() * width, 1, |number, block| {
            let (group, first) = (number / per_group, number % per_group * width);
            // Sixteen rows at a time, because a power of two between them maps them all to one set of the cache.
            for start in (0..width.min(outputs - first)).step_by(16) {
                for (row, &place) in block.chunks_exact_mut(width).zip(places.iter()) {
                    for output in start..(start + 16).min(width).min(outputs - first) {
                        row[output] = stored[(group * outputs + first + output)
                            * weight.strides[0]
                            + place as usize];
                    }
                }
            }
        });
        Blocks {
            values,
            width,
            outputs,
            inputs,
            groups,
        }
    }
}

struct Task<'a> {
    reads: &'a Reads<'a>,
    blocks: &'a Blocks,
    origins: &'a [usize],
    result: &'a mut [f32],
}

impl WithSimd for Task<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        match self.blocks.width / S::F32_LANES {
            4 if const { vectors::<S>() == 4 } => self.run::<S, 4>(simd),
            3 if const { vectors::<S>() == 4 } => self.run::<S, 3>(simd),
            2 => self.run::<S, 2>(simd),
            _ => self.run::<S, 1>(simd),
        }
    }
}

impl Task<'_> {
    #[inline(always)]
    fn run<S: Simd, const VECTORS: usize>(self, simd: S) {
        let Task {
            reads,
            blocks:
                &Blocks {
                    ref values,
                    width,
                    outputs,
                    inputs,
                    groups,
                },
            origins,
            result,
        } = self;
        let (per_group, mut sums) = (
            outputs.div_ceil(width),
            [[simd.splat_f32s(0.0); VECTORS]; PIXELS],
        );
        for (number, block) in values
            .chunks_exact(reads.runs.len() * reads.length * width)
            .enumerate()
        {
            let (group, first) = (number / per_group, number % per_group * width);
            let (weights, count) = (
                S::as_simd_f32s(block).0.as_chunks::<VECTORS>().0,
                width.min(outputs - first),
            );
            for (origins, pixels) in origins
                .chunks(PIXELS)
                .zip(result.chunks_mut(PIXELS * groups * outputs))
            {
                let origins = std::array::from_fn(|pixel| {
                    origins[pixel.min(origins.len() - 1)] + group * inputs
                });
                tile(simd, reads, origins, weights, &mut sums);
                for (pixel, sums) in pixels.chunks_exact_mut(groups * outputs).zip(&sums) {
                    let (places, sums) = (
                        &mut pixel[group * outputs + first..],
                        bytemuck::cast_slice(sums),
                    );
                    // A copy of a constant length needs no call.
                    if count == sums.len() {
                        places[..sums.len()].copy_from_slice(sums);
                    } else {
                        places[..count].copy_from_slice(&sums[..count]);
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn tile<S: Simd, const VECTORS: usize>(
    simd: S,
    reads: &Reads<'_>,
    origins: [usize; PIXELS],
    weights: &[[S::f32s; VECTORS]],
    result: &mut [[S::f32s; VECTORS]; PIXELS],
) {
    let (mut sums, length) = ([[simd.splat_f32s(0.0); VECTORS]; PIXELS], reads.length);
    for (run, weights) in reads.runs.iter().zip(weights.chunks_exact(length)) {
        let mut rows: [&[f32]; PIXELS] = [&[]; PIXELS];
        for pixel in 0..PIXELS {
            rows[pixel] = &reads.input[origins[pixel] + run..][..length];
        }
        for (index, &weights) in (0..length).zip(weights) {
            for pixel in 0..PIXELS {
                let value = simd.splat_f32s(rows[pixel][index]);
                for vector in 0..VECTORS {
                    sums[pixel][vector] =
                        simd.mul_add_e_f32s(value, weights[vector], sums[pixel][vector]);
                }
            }
        }
    }
    // Copied one by one: if the sums were the result itself, each would be stored on every step.
    for pixel in 0..PIXELS {
        for vector in 0..VECTORS {
            result[pixel][vector] = sums[pixel][vector];
        }
    }
}
