//! Linear maps along one axis, of which average pooling and interpolation are made.

use crate::engines::eval::array::{fastest_first, packed, vectorised};
use crate::engines::eval::kernels::prelude::*;

/// For each output position, the input positions that it sums, with their weights.
pub(super) struct Taps(pub(super) Vec<Vec<(usize, f64)>>);

impl Taps {
    /// The map that takes a gradient back to `size` input positions.
    pub(super) fn transposed(&self, size: usize) -> Taps {
        let mut sources = vec![Vec::new(); size];
        for (output, taps) in self.0.iter().enumerate() {
            taps.iter()
                .for_each(|&(input, weight)| sources[input].push((output, weight)));
        }
        Taps(sources)
    }

    /// The axes keep their order in memory.
    pub(super) fn apply(&self, x: &Array, axis: usize) -> Array {
        if x.is_on_device() {
            return self.gathered(x, axis);
        }
        let (shape, mut order) = (x.shape_with(axis, self.0.len()), fastest_first(&x.strides));
        let strides = packed(&shape, order.iter().copied());
        order.reverse();
        let stored = x.permute(&order);
        by_lane!(x.dtype, T => {
            let (values, mut result) = (stored.values::<T>(), memory::zeros::<T>(shape.iter().product()));
            let (inner, planes) = (strides[axis], self.0.len() * strides[axis]);
            each_chunk(&mut result, planes, 8192 / planes.max(1), |plane, result| {
                self.sum(&values[plane * x.shape[axis] * inner..], result, inner);
            });
            Array::owning(result).view(&shape, &strides, 0)
        })
    }

    /// The same by array operations. Every output gets as many taps as the one with the most.
    fn gathered(&self, x: &Array, axis: usize) -> Array {
        let most = self.0.iter().map(Vec::len).max().unwrap_or(0).max(1);
        let taps = || {
            self.0
                .iter()
                .flat_map(|taps| (0..most).map(|tap| taps.get(tap)))
        };
        let beside = |table: Array| table.along(axis, x.rank());
        let inputs = x.take(
            axis,
            &Array::vector(taps().map(|tap| tap.map_or(0, |tap| tap.0 as i64))),
        );
        let weights = beside(Array::vector(
            taps().map(|tap| tap.map_or(0.0, |tap| tap.1)),
        ))
        .to(x.dtype.wide());
        let is_tap = beside(Array::vector(taps().map(|tap| f32::from(tap.is_some()))));
        let terms = is_tap
            .choose(inputs * weights, 0.0)
            .split_axis(axis, self.0.len(), most);
        terms.sum(&[axis + 1]).select(axis + 1, 0)
    }

    fn sum<T: Native>(&self, values: &[T], result: &mut [T], inner: usize) {
        if inner == 1 {
            for (total, taps) in result.iter_mut().zip(&self.0) {
                *total = taps.iter().fold(*total, |total, &(input, weight)| {
                    total.plus(values[input].times(T::from_f64(weight)))
                });
            }
            return;
        }
        vectorised!(
            for (row, taps) in result.chunks_exact_mut(inner).zip(&self.0) {
                for &(input, weight) in taps {
                    let weight = T::from_f64(weight);
                    for (total, &value) in row.iter_mut().zip(&values[input * inner..]) {
                        *total = total.plus(value.times(weight));
                    }
                }
            }
        )
    }
}

/// Applies a map to each of the last axes of `x`.
pub(super) fn resampled(x: Array, maps: &[Taps]) -> Array {
    (x.rank() - maps.len()..)
        .zip(maps)
        .fold(x, |x, (axis, taps)| taps.apply(&x, axis))
}

/// The gradient of [`resampled`], for an input of `shape`.
pub(super) fn resampled_back(gradient: Array, maps: &[Taps], shape: &[usize]) -> Array {
    let sizes = &shape[shape.len() - maps.len()..];
    resampled(
        gradient,
        &Vec::from_iter(
            maps.iter()
                .zip(sizes)
                .map(|(taps, &size)| taps.transposed(size)),
        ),
    )
}
