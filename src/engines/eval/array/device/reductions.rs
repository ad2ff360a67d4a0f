//! Totals, extremes and running totals on a device.

use std::sync::Arc;

use candle_core::Tensor;

use super::{Accelerator, Stop, unless_declined};
use crate::engines::eval::array::{Array, Fold};
use crate::ir::meta::DType;

impl Accelerator {
    pub(in crate::engines::eval::array) fn reduce(
        self: &Arc<Self>,
        array: &Array,
        fold: Fold,
        axes: &[usize],
        dtype: DType,
    ) -> Option<Array> {
        let extreme = |values: Tensor, &axis: &usize| {
            let best = if fold == Fold::Max {
                values.max_keepdim(axis)
            } else {
                values.min_keepdim(axis)
            }?;
            // candle's extremes drop a NaN, and a sum of the NaNs alone brings it back.
            best + values
                .ne(&values)?
                .where_cond(&values, &values.zeros_like()?)?
                .sum_keepdim(axis)?
        };
        unless_declined(|| {
            let totals = match fold {
                _ if axes.is_empty() => self.values(array)?,
                // An `f32` stops counting at 2^24.
                Fold::Sum if array.dtype == DType::Bool => {
                    self.values(&array.to(dtype))?.sum_keepdim(axes)?
                }
                Fold::Sum => self.values(array)?.sum_keepdim(axes)?,
                Fold::Max | Fold::Min => axes.iter().try_fold(self.values(array)?, extreme)?,
                Fold::Product => return Err(Stop::Declined),
            };
            self.array(&totals, dtype)
        })
    }
}

impl Array {
    /// The running sums or products along `axis`, if this is on a device. Each round doubles how far back they reach.
    pub(crate) fn running_on_device(&self, fold: Fold, axis: usize) -> Option<Array> {
        let (accelerator, size) = (self.accelerator()?, self.shape[axis]);
        let wide = self.to(if self.dtype.is_integral() {
            DType::I64
        } else {
            DType::F64
        });
        unless_declined(|| {
            let mut totals = accelerator.values(&wide)?;
            for reach in (0..)
                .map(|round| 1 << round)
                .take_while(|&reach| reach < size)
            {
                let (earlier, later) = (
                    totals.narrow(axis, 0, size - reach)?,
                    totals.narrow(axis, reach, size - reach)?,
                );
                let joined = match fold {
                    Fold::Sum => earlier + later,
                    Fold::Product => earlier * later,
                    Fold::Max | Fold::Min => return Err(Stop::Declined),
                }?;
                totals = Tensor::cat(
                    &[totals.narrow(axis, 0, reach)?.contiguous()?, joined],
                    axis,
                )?;
            }
            accelerator.array(&totals, wide.dtype)
        })
    }
}
