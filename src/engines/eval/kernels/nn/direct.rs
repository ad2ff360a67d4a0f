//! The fast path of convolution: `f32` with the channels last, and no patches in memory.
//!
//! A tile of a few pixels by a few vectors of output channels stays in registers while all taps are added to it.

use pulp::{Arch, Simd, WithSimd};

use super::convolution::Convolution;
use super::window::steps;
use crate::engines::eval::array::{each_chunk, row_major, vectorised};
use crate::engines::eval::kernels::prelude::*;
use crate::engines::eval::kernels::tensor::padded;

/// The pixels of a tile.
const PIXELS: usize = 6;

/// The most pixels of a task. Their inputs stay in the cache while each block of weights passes over them.
const TASK: usize = 32 * PIXELS;

/// Where the inputs of each output pixel lie.
struct Reads<'a> {
    input: &'a [f32],
    /// By output pixel, its first input.
    origins: Vec<usize>,
    /// From there, the start of each run of `length` inputs that the first group reads.
    runs: Vec<usize>,
    length: usize,
}

impl Convolution {
    pub(super) fn direct(&self, x: &Array, places: &[usize]) -> Array {
        let (axes, outputs, inputs) = (places.len(), self.weight.shape[0], self.weight.shape[1]);
        let mut margins = self.window.margins(&x.shape[2..], places);
        margins.push([0, 0]);
        let input = padded(
            &x.move_axis(1, axes + 1).contiguous(),
            &margins,
            &Array::integer(0),
        )
        .contiguous();
        let strides = row_major(&input.shape);
        let offsets = |sizes: &[usize], steps: &mut dyn Iterator<Item = usize>| {
            Vec::from_iter(
                Array::addresses(sizes, &Vec::from_iter(steps), 0)
                    .values::<i64>()
                    .iter()
                    .map(|&offset| offset as usize),
            )
        };
        let shape = [&[x.shape[0]], places].concat();
        let origins = offsets(
            &shape,
            &mut [strides[0]]
                .into_iter()
                .chain(steps(&strides[1..], &self.window.stride)),
        );
        // Neighbouring taps are one run if no other group's channels lie between them.
        let joined = if self.groups == 1 && self.window.dilation[axes - 1] == 1 {
            self.window.size[axes - 1]
        } else {
            1
        };
        let runs = offsets(
            &self.window.size,
            &mut steps(&strides[1..], &self.window.dilation).into_iter(),
        )
        .into_iter()
        .step_by(joined)
        .collect();
        let reads = Reads {
            input: &input.values(),
            origins,
            runs,
            length: inputs * joined,
        };

        let weight = self.weight.move_axis(1, axes + 1);
        let mut result = memory::zeros::<f32>(reads.origins.len() * outputs);
        let length = reads
            .origins
            .len()
            .div_ceil(4 * rayon::current_num_threads())
            .next_multiple_of(PIXELS)
            .min(TASK);
        let origins =
            |task: usize, result: &[f32]| &reads.origins[task * length..][..result.len() / outputs];
        if self.groups == outputs && inputs == 1 && outputs > 1 {
            let weights = weight.move_axis(0, axes + 1).values();
            each_chunk(&mut result, length * outputs, 1, |task, result| {
                depthwise(&reads, origins(task, result), &weights, result)
            });
        } else {
            let blocks = Blocks::new(&weight, self.groups);
            each_chunk(&mut result, length * outputs, 1, |task, result| {
                Arch::new().dispatch(Task {
                    reads: &reads,
                    blocks: &blocks,
                    origins: origins(task, result),
                    result,
                })
            });
        }
        Array::from_vec(result, &[&shape[..], &[outputs]].concat()).move_axis(axes + 1, 1)
    }
}

fn depthwise(reads: &Reads<'_>, origins: &[usize], weights: &[f32], result: &mut [f32]) {
    let channels = result.len() / origins.len();
    vectorised!(
        for (pixel, origin) in result.chunks_exact_mut(channels).zip(origins) {
            for (run, weights) in reads.runs.iter().zip(weights.chunks_exact(channels)) {
                for ((sum, value), weight) in pixel
                    .iter_mut()
                    .zip(&reads.input[origin + run..])
                    .zip(weights)
                {
                    *sum = value.mul_add(*weight, *sum);
                }
            }
        }
    )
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

/// How many vectors wide a tile is, so that it fits in the registers.
const fn vectors<S: Simd>() -> usize {
    if S::REGISTER_COUNT >= 32 { 4 } else { 2 }
}

impl Blocks {
    /// `weight` is `[outputs, taps…, inputs]`.
    fn new(weight: &Array, groups: usize) -> Blocks {
        struct Width;
        impl WithSimd for Width {
            type Output = usize;

            fn with_simd<S: Simd>(self, _: S) -> usize {
                vectors::<S>() * S::F32_LANES
            }
        }
        let (width, outputs, inputs) = (
            Arch::new().dispatch(Width),
            weight.shape[0] / groups,
            weight.shape[weight.rank() - 1],
        );
        let (per_group, stored) = (
            outputs.div_ceil(width),
            weight.compute().storage_values::<f32>(),
        );
        let places = Array::addresses(&weight.shape[1..], &weight.strides[1..], weight.offset)
            .values::<i64>();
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
        if const { vectors::<S>() == 4 } {
            self.run::<S, 4>(simd)
        } else {
            self.run::<S, 2>(simd)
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
                    pixel[group * outputs + first..][..count]
                        .copy_from_slice(&bytemuck::cast_slice(sums)[..count]);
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
