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
