//! A window that slides over the last axes of a tensor.

use crate::engines::eval::array::row_major;
use crate::engines::eval::kernels::prelude::*;
use crate::engines::eval::kernels::tensor::padded;

pub(super) struct Window {
    pub(super) size: Sizes,
    pub(super) stride: Sizes,
    /// Before the first element. After the last there is as much as the windows need.
    pub(super) padding: Sizes,
    pub(super) dilation: Sizes,
}

impl Window {
    pub(super) fn of_kernel(call: &Call<'_>, size: &[usize]) -> Window {
        let per_axis = |name, default| call.per_axis(name, size.len(), default);
        let stride = if call.ints("stride").is_empty() {
            size.into()
        } else {
            per_axis("stride", 1)
        };
        Window {
            size: size.into(),
            stride,
            padding: per_axis("padding", 0),
            dilation: per_axis("dilation", 1),
        }
    }

    pub(super) fn new(call: &Call<'_>, axes: usize) -> Window {
        Window::of_kernel(call, &call.per_axis("kernel_size", axes, 1))
    }

    pub(super) fn axes(&self) -> usize {
        self.size.len()
    }

    /// Where element `tap` of window `place` is along an axis of `size` elements, unless it is padding.
    pub(super) fn position(
        &self,
        axis: usize,
        place: usize,
        tap: usize,
        size: usize,
    ) -> Option<usize> {
        (place * self.stride[axis] + tap * self.dilation[axis])
            .checked_sub(self.padding[axis])
            .filter(|&position| position < size)
    }

    /// How many whole windows fit along an axis.
    pub(super) fn count(&self, axis: usize, size: usize) -> usize {
        (size + 2 * self.padding[axis] - self.dilation[axis] * (self.size[axis] - 1) - 1)
            / self.stride[axis]
            + 1
    }

    pub(super) fn margins(&self, sizes: &[usize], places: &[usize]) -> Vec<[usize; 2]> {
        let margin = |axis: usize| {
            let reach = (places[axis].max(1) - 1) * self.stride[axis]
                + (self.size[axis].max(1) - 1) * self.dilation[axis]
                + 1;
            [
                self.padding[axis],
                reach.saturating_sub(self.padding[axis] + sizes[axis]),
            ]
        };
        (0..self.axes()).map(margin).collect()
    }

    fn over(&self, padded: &Array, places: &[usize]) -> Array {
        let first = padded.rank() - self.axes();
        let [taps, places_apart] =
            [&self.dilation, &self.stride].map(|factors| steps(&padded.strides[first..], factors));
        let strides = [&padded.strides[..first], &taps, &places_apart].concat();
        padded.view(
            &[&padded.shape[..first], &self.size, places].concat(),
            &strides,
            padded.offset,
        )
    }

    /// `x` as `[…, taps…, places…]`, with zeros for padding.
    pub(super) fn unfold(&self, x: &Array, places: &[usize]) -> Array {
        self.over(
            &padded(
                x,
                &self.margins(&x.shape[x.rank() - self.axes()..], places),
                &Array::integer(0),
            ),
            places,
        )
    }

    /// The reverse of [`Window::unfold`]: adds each of `patches` to its place in a tensor of `shape`.
    pub(super) fn fold(&self, patches: &Array, shape: &[usize], places: &[usize]) -> Array {
        let (mut whole, first) = (Sizes::from_slice(shape), shape.len() - self.axes());
        whole[first..]
            .iter_mut()
            .zip(self.margins(&shape[first..], places))
            .for_each(|(size, [a, b])| *size += a + b);
        let zeros = Array::blank(patches.dtype, &whole, &row_major(&whole), 0);
        let windows = self.over(&zeros, places);
        let addresses = Array::addresses(&windows.shape, &windows.strides, 0);
        let sums = zeros.scattered(
            &addresses,
            &patches.reshape(&windows.shape),
            Some(Fold::Sum),
        );
        (0..self.axes()).fold(sums, |sums, axis| {
            sums.narrow(first + axis, self.padding[axis], shape[first + axis])
        })
    }
}

/// The number of spatial axes that the operator's name states.
pub(super) fn named_axes(call: &Call<'_>) -> usize {
    let mut words = call.operator.packet().split('_');
    let stated = words.find_map(|word| word.strip_suffix('d')?.chars().last()?.to_digit(10));
    stated.map_or(2, |axes| axes as usize)
}

/// The strides of a walk that moves `factors` elements at a time. A step that overflows is never taken.
pub(super) fn steps(strides: &[usize], factors: &[usize]) -> Vec<usize> {
    strides
        .iter()
        .zip(factors)
        .map(|(stride, &factor)| stride.wrapping_mul(factor))
        .collect()
}
