//! Whether a timeline fits in a memory limit. It does only if the most that it can need is known, and is within it.

use rustc_hash::FxHashMap;

use super::data_bounds::DataBounds;
use super::{Cost, Machine, Phase, Storage};
use crate::base::diag::{Code, Diagnostic};
use crate::base::wording::{clip, commas};
use crate::ir::OrderedMap;
use crate::ir::meta::Device;
use crate::ir::sym::Dim;
use crate::ir::units;

/// How a timeline stands to a memory limit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Fit {
    /// At most these bytes are live.
    Fits(i64),
    /// It needs at least these bytes.
    Over(i64),
    /// It can need these bytes, which are too many, with its allocator, or with some data, layout or library.
    MayExceed(i64),
    /// Data decides these sizes, and nothing bounds them.
    Unbounded(Vec<&'static str>),
    Unknown(Doubt),
}

/// Why the most that a timeline needs is not known.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Doubt {
    #[error("its peak is unknown")]
    UnknownSize,
    #[error("bind all of its symbols but one")]
    OpenSymbols(Vec<&'static str>),
    #[error("the working memory of {} is not known", clip(&commas(.0).to_string(), 200))]
    WorkingMemory(Vec<String>),
    #[error("a part of the graph is missing")]
    Incomplete,
    #[error("the plan covers only a part of the step")]
    Partial,
}

impl Fit {
    /// The answer in JSON.
    pub(crate) fn verdict(&self) -> &'static str {
        match self {
            Fit::Fits(_) => "fits",
            Fit::Over(_) => "over",
            Fit::MayExceed(_) | Fit::Unbounded(_) => "too-close",
            Fit::Unknown(_) => "unknown",
        }
    }

    /// `None` if that is not known. What can be over the limit does not fit.
    pub(crate) fn fits(&self) -> Option<bool> {
        match self {
            Fit::Fits(_) => Some(true),
            Fit::Over(_) | Fit::MayExceed(_) | Fit::Unbounded(_) => Some(false),
            Fit::Unknown(_) => None,
        }
    }
}

impl<'a> Cost<'a> {
    /// The devices that hold anything, in order of appearance. `None` stands for those that are not known.
    pub(crate) fn devices(&self) -> Vec<Option<Device>> {
        let devices: OrderedMap<Option<Device>, ()> = self
            .storages
            .iter()
            .filter(|storage| !storage.bytes.is(0))
            .map(|storage| (storage.device(), ()))
            .collect();
        devices.into_keys().collect()
    }

    /// On all devices together.
    pub(crate) fn fit(&self, limit: i64, machine: Machine<'_>) -> Fit {
        self.fit_of(&|_| true, limit, machine)
    }

    /// For each device that a limit is for. Beside an accelerator, that is not the host.
    pub(crate) fn fit_by_device(
        &self,
        limit: i64,
        machine: Machine<'_>,
    ) -> Vec<(Option<Device>, Fit)> {
        let mut devices = self.devices();
        if devices.iter().flatten().any(|device| !device.is_cpu()) {
            devices.retain(|device| !device.is_some_and(Device::is_cpu));
        }
        // What lies on no known device may lie on any.
        let fit = |device| {
            self.fit_of(
                &|storage| storage.device().is_none() || storage.device() == device,
                limit,
                machine,
            )
        };
        devices
            .into_iter()
            .map(|device| (device, fit(device)))
            .collect()
    }

    /// The most that can be live at once, if that is a number.
    pub(crate) fn most_bytes(&self) -> Option<i64> {
        Some(self.most_of(&|_| true, &[]).ok()?.0)
    }

    fn fit_of(
        &self,
        counts: &dyn Fn(&Storage<'_>) -> bool,
        limit: i64,
        machine: Machine<'_>,
    ) -> Fit {
        let sure = self
            .levels(self.storages.iter().filter(|storage| counts(storage)))
            .map(|level| level.number)
            .max();
        if let Some(least) = sure.filter(|&least| least > i128::from(limit)) {
            return Fit::Over(i64::try_from(least).unwrap_or(i64::MAX));
        }
        match self.need_of(counts, machine) {
            Err(fit) => fit,
            Ok((_, need)) if need > limit => Fit::MayExceed(need),
            Ok((most, _)) => self.doubt().map_or(Fit::Fits(most), Fit::Unknown),
        }
    }

    /// Why it may need more than its storages show.
    pub(super) fn doubt(&self) -> Option<Doubt> {
        let unmeasured = Vec::from_iter(self.unmeasured().into_iter().map(|group| group.name));
        match self.is_incomplete {
            true => Some(Doubt::Incomplete),
            false => (!unmeasured.is_empty()).then_some(Doubt::WorkingMemory(unmeasured)),
        }
    }

    /// The most that can be live with the kernels' workspaces, and the memory that the machine needs for that.
    fn need_of(
        &self,
        counts: &dyn Fn(&Storage<'_>) -> bool,
        machine: Machine<'_>,
    ) -> Result<(i64, i64), Fit> {
        let workspaces = self.workspaces(machine.hardware.is_none());
        let (most, bounds) = self.most_of(counts, &workspaces)?;
        let mut ceilings: FxHashMap<Dim, i64> = FxHashMap::default();
        let mut need = most;
        // Fewer requests can leave worse gaps, so both cases are run.
        let cases: [[&[Storage<'a>]; 2]; 2] = [[&self.possible, &workspaces], [&[], &[]]];
        for extra in cases {
            let storages = self.storages.iter().chain(extra.into_iter().flatten());
            let bytes = |own: &Storage<'_>| {
                Some(
                    *ceilings
                        .entry(own.bytes)
                        .or_insert_with(|| bounds.ceiling(own.bytes).unwrap_or(most)),
                )
            };
            let footprint = self.footprint_of(storages.filter(|own| counts(own)), bytes, machine);
            need = need.max(footprint.map_or(0, |own| own.need()));
        }
        Ok((most, need))
    }

    /// Fails with what can be said in place of a number.
    fn most_of(
        &self,
        counts: &dyn Fn(&Storage<'_>) -> bool,
        extra: &[Storage<'a>],
    ) -> Result<(i64, DataBounds), Fit> {
        let counted = || {
            self.storages
                .iter()
                .chain(&self.possible)
                .chain(extra)
                .filter(|storage| counts(storage))
        };
        if counted().any(|storage| !storage.bytes.is_known()) {
            return Err(Fit::Unknown(Doubt::UnknownSize));
        }
        let mut symbols: Vec<&str> = counted()
            .flat_map(|storage| storage.bytes.symbols())
            .collect();
        symbols.sort_unstable();
        symbols.dedup();
        let (backed, mut unbacked): (Vec<&str>, Vec<&str>) =
            symbols.into_iter().partition(|name| Dim::is_backed(name));
        if !backed.is_empty() {
            return Err(Fit::Unknown(Doubt::OpenSymbols(backed)));
        }
        let bounds = if unbacked.is_empty() {
            DataBounds::default()
        } else {
            DataBounds::of(self)
        };
        let mut ceilings: FxHashMap<Dim, Option<i64>> = FxHashMap::default();
        let most = self.levels(counted()).try_fold(0, |most: i64, level| {
            let formula = (*ceilings
                .entry(level.formula)
                .or_insert_with(|| bounds.ceiling(level.formula)))?;
            Some(most.max(i64::try_from(level.number + i128::from(formula)).unwrap_or(i64::MAX)))
        });
        if let Some(most) = most {
            return Ok((most, bounds));
        }
        unbacked.retain(|name| bounds.ceiling(Dim::symbol(name)).is_none());
        Err(if unbacked.is_empty() {
            Fit::Unknown(Doubt::UnknownSize)
        } else {
            Fit::Unbounded(unbacked)
        })
    }

    /// The finding for a device that can need more than `limit`, at its peak.
    pub(crate) fn excess(
        &self,
        rank: usize,
        device: Option<Device>,
        fit: &Fit,
        limit: i64,
    ) -> Option<(Phase, Diagnostic)> {
        let (verb, needed) = match *fit {
            Fit::Over(least) => ("needs", least),
            Fit::MayExceed(most) => ("is too close to call: it can need", most),
            _ => return None,
        };
        let [needed, over, limit] =
            [needed, needed - limit, limit].map(|bytes| units::bytes(bytes.into()));
        let on = device.map_or(String::new(), |device| format!(" on {device}"));
        let message =
            format!("rank {rank} {verb} {needed}{on}, which is {over} over the limit of {limit}");
        let finding = Diagnostic::new(Code::OverMemoryLimit, message);
        Some(
            match self
                .peak_of(|storage| storage.device() == device)
                .step
                .map(|step| &self.steps[step])
            {
                Some(step) => (
                    step.phase,
                    step.site
                        .own(finding.label(step.site.node().span(), "the peak is here")),
                ),
                None => (Phase::Forward, finding),
            },
        )
    }
}
