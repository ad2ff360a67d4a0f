//! Each device's peak against a memory limit.

use super::{Cost, Phase};
use crate::base::diag::{Code, Diagnostic};
use crate::base::units;
use crate::ir::OrderedMap;
use crate::ir::meta::Device;

impl Cost<'_> {
    /// The devices that hold anything, in order of appearance. `None` stands for those that are not known.
    pub(crate) fn devices(&self) -> Vec<Option<Device>> {
        let devices: OrderedMap<Option<Device>, ()> =
            self.storages.iter().filter(|storage| !storage.bytes.is(0)).map(|storage| (storage.device(), ())).collect();
        devices.into_keys().collect()
    }

    /// The devices that a limit is for. Beside an accelerator, that is not the host.
    pub(crate) fn limited_devices(&self) -> Vec<Option<Device>> {
        let mut devices = self.devices();
        if devices.iter().flatten().any(|device| !device.is_cpu()) {
            devices.retain(|device| !device.is_some_and(Device::is_cpu));
        }
        devices
    }

    /// A finding for each device that needs more than `limit`, at its peak.
    pub(crate) fn excesses(&self, rank: usize, limit: i64) -> Vec<(Phase, Diagnostic)> {
        let excess = |device: Option<Device>| {
            let peak = self.peak_of(|storage| storage.device() == device);
            let over = peak.bytes.as_int()?.checked_sub(limit).filter(|&over| over > 0)?;
            let [needed, over, limit] = [peak.bytes, over.into(), limit.into()].map(units::bytes);
            let on = device.map_or(String::new(), |device| format!(" on {device}"));
            let finding = Diagnostic::new(
                Code::OverMemoryLimit,
                format!("rank {rank} needs {needed}{on}, which is {over} over the limit of {limit}"),
            );
            Some(match peak.step.map(|step| &self.steps[step]) {
                Some(step) => (step.phase, step.site.own(finding.label(step.site.node().span(), "the peak is here"))),
                None => (Phase::Forward, finding),
            })
        };
        self.limited_devices().into_iter().filter_map(excess).collect()
    }
}
