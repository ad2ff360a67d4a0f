//! A window that slides over the spatial dimensions, as in convolution and pooling.

use crate::ops::rules::prelude::*;

/// Each list has one item for each spatial dimension.
pub(super) struct Window<'a> {
    pub(super) kernel: Given<'a, Dims>,
    pub(super) stride: Dims,
    pub(super) padding: Given<'a, Dims>,
    pub(super) dilation: Dims,
}

impl Window<'_> {
    /// How many elements of the input one placement reaches across.
    pub(super) fn reach(&self, axis: usize) -> Dim {
        self.dilation[axis] * (self.kernel[axis] - 1) + 1
    }

    /// The shape of `input` with, in each spatial dimension, the number of placements. With
    /// `round_up`, the last one may hang over the end, if it starts before the trailing padding.
    pub(super) fn placements(&self, input: Tensor<'_>, round_up: bool) -> Outcome<Dims> {
        let mut shape = input.shape.clone();
        let leading = shape.len() - self.kernel.len();
        for (axis, size) in shape[leading..].iter_mut().enumerate() {
            let (stride, padding, reach) =
                (self.stride[axis], self.padding[axis], self.reach(axis));
            let padded = *size + padding * 2;
            let steps = if round_up {
                (padded - reach)
                    .ceil_div(stride)
                    .min((*size + padding - 1).floor_div(stride))
            } else {
                (padded - reach).floor_div(stride)
            };
            if steps.less_than(0).is_yes() {
                let message = format!(
                    "a window of {reach} does not fit dimension {} of {input} {}",
                    leading + axis,
                    list(input.shape())
                );
                return Diagnostic::new(Code::ShapeMismatch, message)
                    .blame(
                        &input,
                        format!("with its padding, that dimension has size {padded}"),
                    )
                    .blame(
                        &self.kernel,
                        format!("with its dilation, the kernel spans {reach}"),
                    )
                    .with_help(
                        "the result would have no elements: pad more, or use a smaller kernel",
                    )
                    .fail();
            }
            *size = steps + 1;
        }
        Ok(shape)
    }
}
