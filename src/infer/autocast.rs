//! Autocast: within its region, some operators convert their operands first.

use crate::ir::meta::{DType, Device, Value};
use crate::ir::{Arg, ArgKind};
use crate::ops::Operator;

/// These run in the low precision on every device. Others with an autocast kernel run in `f32` or
/// the widest dtype, depending on the device.
const LOW_PRECISION: [&str; 23] = [
    "_convolution",
    "addbmm",
    "addmm",
    "baddbmm",
    "bmm",
    "conv1d",
    "conv2d",
    "conv3d",
    "conv_tbc",
    "conv_transpose1d",
    "conv_transpose2d",
    "conv_transpose3d",
    "linalg_vecdot",
    "linear",
    "matmul",
    "mm",
    "prelu",
    "scaled_dot_product_attention",
    "addmv",
    "addr",
    "convolution",
    "einsum",
    "mv",
];

/// The regions that are open, innermost last. A region that turns autocast off has no dtype.
#[derive(Clone, Debug, Default)]
pub(super) struct Autocast(Vec<(Device, Option<DType>)>);

impl Autocast {
    pub(super) fn is_off(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether autocast converts tensors of this dtype, or to it.
    pub(super) fn converts(dtype: DType) -> bool {
        matches!(dtype, DType::F16 | DType::BF16 | DType::F32)
    }

    /// Whether the operator has an autocast kernel on some device, or calls one that has.
    pub(super) fn may_act_on(operator: &Operator) -> bool {
        const COMPOSITES: [&str; 8] =
            ["upsample", "_loss", "norm", "softmax", "pool", "pad", "tensordot", "grid_sampler"];
        operator.tags().any(|tag| tag.starts_with("autocast"))
            || COMPOSITES.iter().any(|part| operator.name.contains(part))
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
            _ => device.map(|device| if device.is_cpu() { DType::BF16 } else { DType::F16 }),
        };
        self.0.push((device.unwrap_or(Device::CPU), dtype));
    }

    pub(super) fn exit(&mut self) {
        self.0.pop();
    }

    /// Makes `operand` what the operator's kernel gets, or unknown if fxi cannot tell.
    pub(super) fn convert(&self, operator: &Operator, operand: &mut Value) {
        let Value::Tensor(tensor) = operand else { return };
        let region =
            self.0.iter().rev().find(|(device, _)| tensor.device.is_none_or(|own| own.kind() == device.kind()));
        let Some(&(device, Some(dtype))) = region else { return };
        let has_kernel = operator.has_tag(if device.is_cpu() { "autocast_cpu" } else { "autocast_cuda" });
        if !has_kernel || !tensor.dtype.is_float() || tensor.dtype == DType::F64 {
            return;
        }
        let is_low = LOW_PRECISION.contains(&operator.packet().trim_start_matches("aten."));
        if tensor.dtype != if is_low { dtype } else { DType::F32 } {
            *operand = if is_low && tensor.device.is_some() {
                tensor.new_like().with_dtype(dtype).into()
            } else {
                Value::Unknown
            };
        }
    }
}
