//! Reading and writing at addresses that are themselves an array. Callers have checked their range.

use super::buffer::items;
use super::machine::Pass;
use super::program::{Source, Work};
use super::{Array, Fold, Native, Sizes, by_lane};

/// How a scattered value meets the one that is there. `None` replaces it.
pub(crate) type Combine = Option<Fold>;

impl Array {
    /// The elements of this array's storage at `addresses`.
    pub(crate) fn fetch(&self, addresses: &Array) -> Array {
        let mut program = addresses.program();
        program.then(
            Work::Gather(Source {
                buffer: self.buffer(),
                dtype: self.dtype,
            }),
            self.dtype.lane(),
        );
        Array::like(program, self.dtype, &addresses.shape, &[addresses])
    }

    /// The addresses of a tensor of `shape` that follows this one on every axis but `axis`, where `index` decides.
    pub(crate) fn addresses_along(&self, axis: usize, index: &Array, shape: &[usize]) -> Array {
        let mut strides = self.strides.clone();
        let stride = std::mem::take(&mut strides[axis]);
        Array::addresses(shape, &strides, self.offset) + index * stride as f64
    }

    /// The slices along `axis` that a vector names.
    pub(crate) fn take(&self, axis: usize, index: &Array) -> Array {
        let shape = self.shape_with(axis, index.numel());
        self.fetch(&self.addresses_along(axis, &index.along(axis, self.rank()), &shape))
    }

    /// A copy of this contiguous array, with `values` put at `addresses` in row-major order.
    pub(crate) fn scattered(&self, addresses: &Array, values: &Array, combine: Combine) -> Array {
        let (program, order) = (
            addresses.program(),
            (0..addresses.rank()).rev().collect::<Sizes>(),
        );
        let values = values.to(self.dtype).expand(&addresses.shape);
        let accelerator = [self, addresses, &values]
            .into_iter()
            .find_map(Array::accelerator);
        if let Some(result) =
            accelerator.and_then(|device| device.scatter(self, addresses, &values, combine))
        {
            return result;
        }
        by_lane!(self.dtype, T => {
            let (mut result, values) = (self.values::<T>().copied(), values.values::<T>());
            Pass::new(&program, &addresses.shape, &order).run(0..addresses.numel(), &mut |start, block| {
                put(&mut result, self.offset, items(block), &values[start..], combine);
            });
            Array::from_vec(result, &self.shape).to(self.dtype)
        })
    }

    /// The reverse of [`Array::take`]: adds each slice to the one that `index` names, among `size`.
    pub(crate) fn summed_into(&self, axis: usize, index: &Array, size: usize) -> Array {
        let zeros = Array::full(0.0, self.dtype, &self.shape_with(axis, size)).contiguous();
        let addresses = zeros.addresses_along(axis, &index.along(axis, self.rank()), &self.shape);
        zeros.scattered(&addresses, self, Some(Fold::Sum))
    }
}

fn put<T: Native>(
    memory: &mut [T],
    base: usize,
    addresses: &[i64],
    values: &[T],
    combine: Combine,
) {
    for (&address, &value) in addresses.iter().zip(values) {
        let place = &mut memory[address as usize - base];
        *place = combine.map_or(value, |fold| fold.apply(*place, value));
    }
}
