//! A lower bound on the time: each step takes as long as its FLOPs or its bytes need, whichever is longer.

use super::{Cost, Hardware, Step};
use crate::ir::meta::DType;
use crate::ops::Operator;
use crate::ops::facts::cost::Flops;

/// Seconds, by what limits the steps that take them.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Roofline {
    pub(crate) compute: f64,
    pub(crate) memory: f64,
}

impl Roofline {
    pub(crate) fn seconds(self) -> f64 {
        self.compute + self.memory
    }
}

impl Hardware {
    /// `None` unless the step's figures are numbers.
    pub(crate) fn time(&self, step: &Step<'_>) -> Option<Roofline> {
        let flops = step.flops.map_or(Some(0), |flops| flops.as_int())?;
        // The first operand may be a bias or a gradient, but the second is always multiplied.
        let dtype = step
            .site
            .tensor_at(1)
            .or(step.site.value().as_tensor())
            .map_or(DType::F32, |operand| operand.dtype);
        let is_convolution = matches!(
            step.site.operator.and_then(Operator::flops),
            Some(Flops::Convolution { .. } | Flops::ConvolutionBackward)
        );
        let rate = self.rates.of(dtype, is_convolution);
        let compute = flops as f64 / rate;
        let memory = step.bytes_moved.as_int()? as f64 / self.rates.bandwidth;
        Some(if compute > memory {
            Roofline {
                compute,
                memory: 0.0,
            }
        } else {
            Roofline {
                compute: 0.0,
                memory,
            }
        })
    }
}

impl Cost<'_> {
    pub(crate) fn roofline(&self, hardware: &Hardware) -> Option<Roofline> {
        self.steps
            .iter()
            .try_fold(Roofline::default(), |total, step| {
                let time = hardware.time(step)?;
                Some(Roofline {
                    compute: total.compute + time.compute,
                    memory: total.memory + time.memory,
                })
            })
    }
}
