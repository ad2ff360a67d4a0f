//! Matrix products and convolutions on a device.

use std::sync::Arc;

use super::{Accelerator, decline_unless, unless_declined, within_reach};
use crate::engines::eval::array::Array;

impl Accelerator {
    pub(in crate::engines::eval::array) fn matmul(
        self: &Arc<Self>,
        left: &Array,
        right: &Array,
    ) -> Option<Array> {
        unless_declined(|| {
            within_reach(&[left.shape[0], left.shape[1], right.shape[2]])?;
            self.array(
                &self.values(left)?.matmul(&self.values(right)?)?,
                left.dtype,
            )
        })
    }
}

impl Array {
    /// A 2-D convolution with `places` results, if the input is on a device. Padding, stride and dilation are the same along both axes.
    pub(crate) fn convolved_on_device(
        &self,
        weight: &Array,
        [padding, stride, dilation, groups]: [usize; 4],
        places: &[usize],
    ) -> Option<Array> {
        let accelerator = self.accelerator()?;
        let fitting = |axis: usize| {
            let reach = dilation * weight.shape[axis].checked_sub(1)? + 1;
            Some((self.shape[axis] + 2 * padding).checked_sub(reach)? / stride + 1)
        };
        let fits = [fitting(2)?, fitting(3)?] == places;
        unless_declined(|| {
            decline_unless(fits && self.dtype.is_float())?;
            // candle first writes out the patch that each place of the result reads.
            let per_place =
                (self.shape[1] * weight.shape[2] * weight.shape[3]).max(weight.shape[0]);
            within_reach(&[self.shape[0], places[0], places[1], per_place])?;
            let (x, weight) = (accelerator.values(self)?, accelerator.values(weight)?);
            accelerator.array(
                &x.conv2d(&weight, padding, stride, dilation, groups)?,
                self.dtype,
            )
        })
    }
}
