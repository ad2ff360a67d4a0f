//! The input of a convolution, a band of rows at a time, padded and with the channels last.
//!
//! What is deferred of the input, such as a normalisation and an activation, is computed for one band just before its
//! taps are read. So it stays in the cache, and is never stored as a whole.

use super::convolution::Convolution;
use super::window::{Window, steps};
use crate::engines::eval::array::row_major;
use crate::engines::eval::kernels::prelude::*;

/// About how many inputs a band has.
const INPUTS: usize = 1 << 16;
/// The fewest pixels of a band, over which the loading of the weights is spread.
const PIXELS: usize = 192;

/// Where the inputs of each output pixel lie.
pub(super) struct Reads<'a> {
    pub(super) input: &'a [f32],
    /// By output pixel, its first input.
    pub(super) origins: Vec<usize>,
    /// From there, the start of each run of `length` inputs that the first group reads.
    pub(super) runs: &'a [usize],
    pub(super) length: usize,
}

/// A row is one place along the first spatial axis. The result's rows are numbered through all images.
pub(super) struct Bands<'a> {
    window: &'a Window,
    /// `[batch, positions…, channels]`
    input: Array,
    places: &'a [usize],
    /// The shape of a padded row.
    row: Vec<usize>,
    /// Within a padded row, the first input of each pixel.
    origins: Vec<usize>,
    runs: Vec<usize>,
    length: usize,
}

fn offsets(sizes: &[usize], steps: &[usize]) -> Vec<usize> {
    let offsets = Array::addresses(sizes, steps, 0).values::<i64>();
    offsets.iter().map(|&offset| offset as usize).collect()
}

impl<'a> Bands<'a> {
    pub(super) fn new(
        Convolution {
            window,
            groups,
            weight,
        }: &'a Convolution,
        x: &Array,
        places: &'a [usize],
    ) -> Bands<'a> {
        let axes = places.len();
        let margins = window.margins(&x.shape[2..], places);
        let padded = (1..axes).map(|axis| margins[axis][0] + x.shape[2 + axis] + margins[axis][1]);
        let row = Vec::from_iter(padded.chain([x.shape[1]]));
        let strides = row_major(&[&[1], &row[..]].concat());
        // Neighbouring taps are one run if no other group's channels lie between them.
        let joined = if *groups == 1 && window.dilation[axes - 1] == 1 {
            window.size[axes - 1]
        } else {
            1
        };
        let taps = offsets(&window.size, &steps(&strides, &window.dilation));
        Bands {
            window,
            input: x.move_axis(1, axes + 1).contiguous(),
            places,
            row,
            origins: offsets(&places[1..], &steps(&strides[1..], &window.stride[1..])),
            runs: taps.into_iter().step_by(joined).collect(),
            length: weight.shape[1] * joined,
        }
    }

    /// Gives `work` each band with its part of the result, on all threads.
    pub(super) fn each(&self, result: &mut [f32], work: &(dyn Fn(&Reads<'_>, &mut [f32]) + Sync)) {
        let (all_rows, inputs) = (
            self.input.shape[0] * self.places[0],
            self.row.iter().product::<usize>(),
        );
        // Neighbouring bands both compute the rows that their windows share.
        let wanted = (INPUTS / inputs.saturating_mul(self.window.stride[0]).max(1))
            .max(PIXELS.div_ceil(self.origins.len()))
            .max(4 * (self.input_rows(1) - 1) / self.window.stride[0]);
        let rows = all_rows.div_ceil(
            all_rows
                .div_ceil(wanted)
                .next_multiple_of(rayon::current_num_threads()),
        );
        let (row_length, budget) = (result.len() / all_rows, memory::Budget::current());
        each_chunk(result, rows * row_length, 1, |band, result| {
            let (input, origins) =
                budget.enter(|| self.band(band * rows, result.len() / row_length));
            work(
                &Reads {
                    input: &input.values(),
                    origins,
                    runs: &self.runs,
                    length: self.length,
                },
                result,
            );
        });
    }

    /// How many padded rows so many rows of one image's result read.
    fn input_rows(&self, rows: usize) -> usize {
        (rows - 1) * self.window.stride[0] + (self.window.size[0] - 1) * self.window.dilation[0] + 1
    }

    /// The inputs of `count` rows of the result from `start` on, and the first input of each of their pixels.
    fn band(&self, start: usize, count: usize) -> (Array, Vec<usize>) {
        let (
            height,
            end,
            Window {
                stride, padding, ..
            },
        ) = (self.places[0], start + count, self.window);
        let pieces = (start / height..end.div_ceil(height)).map(|image| {
            let first = start.max(image * height);
            (
                image,
                first - image * height,
                end.min((image + 1) * height) - first,
            )
        });
        let shape = [
            &[pieces.clone().map(|piece| self.input_rows(piece.2)).sum()],
            &self.row[..],
        ]
        .concat();
        let band = Array::blank(DType::F32, &shape, &row_major(&shape), 0);
        let inner = (1..self.places.len()).fold(band.clone(), |inner, axis| {
            inner.narrow(axis, padding[axis], self.input.shape[axis + 1])
        });
        let (mut origins, mut top) = (Vec::new(), 0);
        for (image, first, rows) in pieces {
            // These count the image's rows with its padding.
            let (from, reach) = (first * stride[0], self.input_rows(rows));
            let (low, high) = (
                from.max(padding[0]),
                (from + reach).min(padding[0] + self.input.shape[1]),
            );
            if low < high {
                let values = self
                    .input
                    .select(0, image)
                    .narrow(0, low - padding[0], high - low);
                inner.narrow(0, top + low - from, high - low).write(&values);
            }
            for row in 0..rows {
                let left = (top + row * stride[0]) * band.strides[0];
                origins.extend(self.origins.iter().map(|origin| left + origin));
            }
            top += reach;
        }
        (band, origins)
    }
}
