//! Autocast: within its region, some operators convert their operands first.

use crate::ir::meta::{DType, Device, TensorType};
use crate::ir::{Arg, ArgKind};
use crate::ops::Operator;
use crate::ops::facts::autocast::{AutocastList, Precision};

/// Autocast that is on for one kind of device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Region {
    pub(super) device: Device,
    pub(super) dtype: DType,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Autocast {
    /// The region that was entered before the graph was called.
    outer: Option<Region>,
    /// The graph's own regions that are open, innermost last. One that turns autocast off has no dtype.
    open: Vec<(Device, Option<DType>)>,
}

/// What autocast does to one call.
#[derive(Clone, Copy, Debug)]
pub(super) struct Casts {
    region: Region,
    /// What the operands become, or with `of_result` the parameter `dtype`.
    pub(super) dtype: DType,
    pub(super) of_result: bool,
    /// Whether PyTorch is sure to do this. If not, only the annotation can tell.
    pub(super) is_sure: bool,
    pub(super) is_outer: bool,
}

impl Region {
    /// Whether autocast converts this tensor. One with no printed device is taken to be on the region's.
    fn covers(self, tensor: &TensorType) -> bool {
        tensor.dtype.is_float() && tensor.dtype != DType::F64 && is_on(tensor, self.device)
    }
}

fn is_on(tensor: &TensorType, device: Device) -> bool {
    tensor.device.is_none_or(|own| own.kind() == device.kind())
}

impl Casts {
    pub(super) fn change(self, tensor: &TensorType) -> bool {
        self.region.covers(tensor) && tensor.dtype != self.dtype
    }
}

impl Autocast {
    pub(super) fn within(outer: Region) -> Autocast {
        Autocast { outer: Some(outer), open: Vec::new() }
    }

    pub(super) fn is_off(&self) -> bool {
        self.open.is_empty() && self.outer.is_none()
    }

    /// Opens a region, from the arguments `device, dtype, enabled`.
    pub(super) fn enter(&mut self, args: &[Arg]) {
        let kinds: Vec<&ArgKind> = args.iter().map(Arg::kind).collect();
        let device = match kinds.first() {
            Some(ArgKind::Str(name)) => Device::parse(name),
            _ => None,
        };
        let dtype = match kinds[..] {
            [_, _, ArgKind::Bool(false), ..] => None,
            [_, &ArgKind::DType(dtype), ..] => Some(dtype),
            _ => device.map(|device| self.default_dtype(device)),
        };
        self.open.push((device.unwrap_or(Device::CPU), dtype));
    }

    pub(super) fn exit(&mut self) {
        self.open.pop();
    }

    /// Every region, innermost first, and whether it is the outer one.
    fn regions(&self) -> impl Iterator<Item = (Device, Option<DType>, bool)> {
        let own = self.open.iter().rev().map(|&(device, dtype)| (device, dtype, false));
        own.chain(self.outer.map(|outer| (outer.device, Some(outer.dtype), true)))
    }

    /// A region that names no dtype keeps that of the region around it.
    fn default_dtype(&self, device: Device) -> DType {
        let around = self.regions().find_map(|(own, dtype, _)| dtype.filter(|_| own.kind() == device.kind()));
        around.unwrap_or(if device.is_cpu() { DType::BF16 } else { DType::F16 })
    }

    /// What autocast does to a call on these tensors. `None` if it changes none of them.
    pub(super) fn casts(&self, operator: &Operator, tensors: &[&TensorType]) -> Option<Casts> {
        let (region, is_outer, first) = tensors.iter().find_map(|&tensor| {
            let (device, dtype, is_outer) = self.regions().find(|&(device, ..)| is_on(tensor, device))?;
            let region = Region { device, dtype: dtype? };
            region.covers(tensor).then_some((region, is_outer, tensor))
        })?;
        let list = if region.device.is_cpu() { AutocastList::Cpu } else { AutocastList::Gpu };
        let precision = operator.autocast(list)?;
        let dtype = match precision {
            Precision::Low => region.dtype,
            Precision::Widest if !tensors.iter().any(|own| region.covers(own) && own.dtype == DType::F32) => {
                region.dtype
            }
            Precision::Widest | Precision::Full | Precision::FullResult => DType::F32,
        };
        // Other devices have lists of their own, which agree on the products and convolutions.
        let is_listed = matches!(region.device.kind(), "cpu" | "cuda" | "xpu") || precision == Precision::Low;
        let is_sure = is_listed && operator.is_always_autocast(list) && (is_outer || first.device.is_some());
        let casts = Casts { region, dtype, of_result: precision == Precision::FullResult, is_sure, is_outer };
        tensors.iter().any(|tensor| casts.change(tensor)).then_some(casts)
    }
}
