//! Autocast: within its region, some operators convert their operands first.

use crate::ir::meta::{DType, Device, TensorType};
use crate::ir::{Arg, ArgKind, Node, Target};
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
    /// The changes of state that are in force, the latest last.
    switches: Vec<Switch>,
}

#[derive(Clone, Copy, Debug)]
struct Switch {
    region: Region,
    is_on: bool,
    by: Switcher,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Switcher {
    /// A region that was entered before the graph was called.
    Caller,
    /// A region of the graph.
    Region,
    /// A function such as `torch.set_autocast_enabled`, whose change ends with the region around it.
    Setter,
}

/// What autocast does to one call.
#[derive(Clone, Copy, Debug)]
pub(super) struct Casts {
    region: Region,
    pub(super) precision: Precision,
    /// What that precision comes to in this call.
    pub(super) dtype: DType,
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
        Autocast {
            switches: vec![Switch {
                region: outer,
                is_on: true,
                by: Switcher::Caller,
            }],
        }
    }

    pub(super) fn is_off(&self) -> bool {
        self.switches.is_empty()
    }

    /// Takes in a call that changes the state of autocast. False for any other node.
    pub(super) fn follow(&mut self, node: &Node) -> bool {
        let Target::Function(path) = &node.target else {
            return false;
        };
        if node.target.overload().is_some() {
            return false;
        }
        let cuda = || Device::parse("cuda").unwrap_or(Device::CPU);
        match &**path {
            _ if path.ends_with("_enter_autocast") => self.enter(&node.args),
            _ if path.ends_with("_exit_autocast") => self.exit(),
            "torch.set_autocast_enabled"
            | "torch.set_autocast_dtype"
            | "torch.set_autocast_gpu_dtype" => self.switch(cuda(), &node.args, Switcher::Setter),
            "torch.set_autocast_cpu_enabled" | "torch.set_autocast_cpu_dtype" => {
                self.switch(Device::CPU, &node.args, Switcher::Setter)
            }
            _ => return false,
        }
        true
    }

    /// Opens a region, from the arguments `device, dtype, enabled`.
    pub(super) fn enter(&mut self, args: &[Arg]) {
        self.switch(Device::CPU, &args[..args.len().min(3)], Switcher::Region);
    }

    pub(super) fn exit(&mut self) {
        if let Some(start) = self
            .switches
            .iter()
            .rposition(|switch| switch.by == Switcher::Region)
        {
            self.switches.truncate(start);
        }
    }

    /// `args` may name a device, a dtype and whether autocast is on. What they leave out stays as it is.
    fn switch(&mut self, mut device: Device, args: &[Arg], by: Switcher) {
        let (mut dtype, mut is_on) = (None, (by == Switcher::Region).then_some(true));
        for arg in args {
            match &arg.kind {
                ArgKind::Str(name) => device = Device::parse(name).unwrap_or(device),
                &ArgKind::DType(given) => dtype = Some(given),
                &ArgKind::Bool(given) => is_on = Some(given),
                _ => {}
            }
        }
        let latest = self
            .switches
            .iter()
            .rfind(|switch| switch.region.device.kind() == device.kind());
        let default = if device.is_cpu() {
            DType::BF16
        } else {
            DType::F16
        };
        let dtype = dtype
            .or(latest.map(|switch| switch.region.dtype))
            .unwrap_or(default);
        let is_on = is_on.unwrap_or(latest.is_some_and(|switch| switch.is_on));
        self.switches.push(Switch {
            region: Region { device, dtype },
            is_on,
            by,
        });
    }

    /// What autocast does to a call on these tensors. `None` if it changes none of them.
    pub(super) fn casts(&self, operator: &Operator, tensors: &[&TensorType]) -> Option<Casts> {
        let (region, is_outer, first) = tensors.iter().find_map(|&tensor| {
            let switch = self
                .switches
                .iter()
                .rfind(|switch| is_on(tensor, switch.region.device))?;
            (switch.is_on && switch.region.covers(tensor)).then_some((
                switch.region,
                switch.by == Switcher::Caller,
                tensor,
            ))
        })?;
        let list = if region.device.is_cpu() {
            AutocastList::Cpu
        } else {
            AutocastList::Gpu
        };
        let precision = operator.autocast(list)?;
        let dtype = match precision {
            Precision::Low => region.dtype,
            Precision::Widest
                if !tensors
                    .iter()
                    .any(|own| region.covers(own) && own.dtype == DType::F32) =>
            {
                region.dtype
            }
            Precision::Widest | Precision::Full | Precision::FullResult | Precision::Mixed => {
                DType::F32
            }
        };
        // Other devices have lists of their own, which agree on the products and convolutions.
        let is_listed =
            matches!(region.device.kind(), "cpu" | "cuda" | "xpu") || precision == Precision::Low;
        let is_sure =
            is_listed && operator.is_always_autocast(list) && (is_outer || first.device.is_some());
        let casts = Casts {
            region,
            precision,
            dtype,
            is_sure,
            is_outer,
        };
        (precision == Precision::Mixed || tensors.iter().any(|tensor| casts.change(tensor)))
            .then_some(casts)
    }
}

/// Whether the call only changes the state of autocast, whose casts are steps of the calls that follow.
#[cfg(feature = "eval")]
pub(crate) fn switches_autocast(node: &Node) -> bool {
    Autocast::default().follow(node)
}
