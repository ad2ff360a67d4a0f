//! An estimate of the time: each step takes as long as its FLOPs or its bytes need, whichever is longer.

use std::str::FromStr;

use super::{Cost, Step};
use crate::base::wording::{either, nearest};
use crate::ir::meta::DType;
use crate::ir::units;
use crate::ops::Operator;
use crate::ops::facts::cost::Flops;

/// The peak rates of a device.
#[derive(Clone, Debug)]
pub(crate) struct Hardware {
    pub(crate) name: String,
    /// FLOPs a second for operands of 1, 2, 4 and 8 bytes.
    flops: [f64; 4],
    /// FLOPs a second for convolutions of `f32`, which cuDNN computes in TF32 by default.
    f32_convolutions: f64,
    /// Bytes a second.
    bandwidth: f64,
}

/// Nominal dense rates in TFLOP/s by item size, the rate for convolutions of `f32`, and bandwidth in TB/s.
const NAMED: [(&str, [f64; 4], f64, f64); 5] = [
    ("v100", [125.0, 125.0, 15.7, 7.8], 15.7, 0.9),
    // The part with 80 GB.
    ("a100", [624.0, 312.0, 19.5, 19.5], 156.0, 2.039),
    ("h100", [1979.0, 989.0, 67.0, 67.0], 495.0, 3.35),
    ("h200", [1979.0, 989.0, 67.0, 67.0], 495.0, 4.8),
    ("mi300x", [2615.0, 1307.0, 163.4, 163.4], 163.4, 5.3),
];

#[derive(Debug, thiserror::Error)]
pub(crate) enum UnknownHardware {
    #[error("did you mean `{0}`?")]
    Near(&'static str),
    #[error("a device is {}, or two rates: flops=100T,bandwidth=2TB", either(NAMED.map(|named| named.0)))]
    Other,
}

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

impl FromStr for Hardware {
    type Err = UnknownHardware;

    /// A name, or `flops=100T,bandwidth=2TB`.
    fn from_str(text: &str) -> Result<Hardware, UnknownHardware> {
        let lower = text.to_lowercase();
        if let Some(&(name, flops, f32_convolutions, bandwidth)) =
            NAMED.iter().find(|named| named.0 == lower)
        {
            return Ok(Hardware {
                name: name.into(),
                flops: flops.map(|rate| rate * 1e12),
                f32_convolutions: f32_convolutions * 1e12,
                bandwidth: bandwidth * 1e12,
            });
        }
        let rate = |key: &str| {
            let given = text
                .split(',')
                .find_map(|part| part.trim().strip_prefix(key)?.strip_prefix('='))?;
            units::quantity(given.trim_end_matches("/s")).filter(|&rate| rate > 0.0)
        };
        match (rate("flops"), rate("bandwidth"), text.split(',').count()) {
            (Some(flops), Some(bandwidth), 2) => Ok(Hardware {
                name: text.into(),
                flops: [flops; 4],
                f32_convolutions: flops,
                bandwidth,
            }),
            _ => Err(nearest(&lower, NAMED.map(|named| named.0))
                .map_or(UnknownHardware::Other, UnknownHardware::Near)),
        }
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
        let rate = match (dtype, step.site.operator.and_then(Operator::flops)) {
            (DType::F32, Some(Flops::Convolution { .. } | Flops::ConvolutionBackward)) => {
                self.f32_convolutions
            }
            _ => self.flops[dtype.real().item_size().ilog2().min(3) as usize],
        };
        let compute = flops as f64 / rate;
        let memory = step.bytes_moved.as_int()? as f64 / self.bandwidth;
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
