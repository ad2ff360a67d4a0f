//! The kinds of machine that cases are made for.

use std::fmt;

use super::enum_names::Named;
use crate::ir::meta::Device;

/// What the cases are to run on. It is displayed as `--device` names it: `cuda`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Platform {
    /// The CPU.
    Cpu,
    /// An NVIDIA GPU.
    Cuda,
    /// An AMD GPU, which PyTorch also calls `cuda`.
    Rocm,
}

impl Named for Platform {
    const NOUN: &str = "device";
    const ALL: &[(Platform, &str)] = &[
        (Platform::Cpu, "cpu"),
        (Platform::Cuda, "cuda"),
        (Platform::Rocm, "rocm"),
    ];
}

impl Platform {
    pub(crate) fn device(self) -> Device {
        Device::new("cuda", Some(0))
            .filter(|_| self != Platform::Cpu)
            .unwrap_or(Device::CPU)
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
