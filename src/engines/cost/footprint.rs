//! Memory as an accelerator sees it: the allocator's blocks and segments, and what lies outside them.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::allocator::{Allocator, Usage};
use super::{Cost, Hardware, Storage};
use crate::engines::distributed::collective::Collective;
use crate::ir::meta::Device;

/// The largest that PyTorch chooses by default.
const BLAS_WORKSPACE: i64 = 32 << 20;
/// One part in this many is added to what is reserved, since a real run orders its requests a little differently.
const MARGIN: i64 = 50;

/// What is known of where a timeline runs.
#[derive(Clone, Copy, Default)]
pub(crate) struct Machine<'a> {
    pub(crate) hardware: Option<&'a Hardware>,
    pub(crate) has_expandable_segments: bool,
}

/// One request to the allocator.
#[derive(Clone, Debug)]
pub(crate) struct Lease {
    pub(crate) bytes: i64,
    pub(crate) live: Range<usize>,
    pub(crate) stream: u64,
}

/// What keeps memory of its own, besides tensors.
#[derive(Clone, Debug, Default)]
pub(crate) struct Libraries {
    /// The threads that multiply matrices. A backward has its own.
    pub(crate) multiplying_threads: usize,
    pub(crate) groups: FxHashSet<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Footprint {
    pub(crate) allocated: i64,
    pub(crate) reserved: i64,
    /// The context and the communicators, on a named device.
    pub(crate) overhead: Option<i64>,
}

impl Footprint {
    /// The least memory in which it is said to fit.
    pub(crate) fn need(self) -> i64 {
        let extra = self.reserved / MARGIN;
        (self.reserved.saturating_add(extra)).saturating_add(self.overhead.unwrap_or(0))
    }
}

pub(crate) fn saturated(bytes: i128) -> i64 {
    i64::try_from(bytes).unwrap_or(i64::MAX)
}

impl Machine<'_> {
    /// Runs the timeline twice, since the second run must do with the segments that the first has left.
    /// What is live from step 0 to `end` is allocated once.
    pub(crate) fn footprint(
        &self,
        leases: &[Lease],
        end: usize,
        libraries: &Libraries,
    ) -> Footprint {
        let mut allocator = Allocator::new(self.has_expandable_segments);
        let mut events: Vec<(usize, usize)> = Vec::with_capacity(2 * leases.len());
        for (index, lease) in leases.iter().enumerate() {
            if lease.live.start == 0 && lease.live.end >= end {
                allocator.allocate(lease.bytes, lease.stream);
            } else if !lease.live.is_empty() {
                events.extend([
                    (2 * lease.live.start + 1, index),
                    (2 * lease.live.end, index),
                ]);
            }
        }
        let overheads = self.hardware.map(|hardware| &hardware.memory);
        for _ in 0..libraries.multiplying_threads {
            allocator.allocate(
                overheads.map_or(BLAS_WORKSPACE, |own| own.blas_workspace as i64),
                0,
            );
        }
        events.sort_unstable();
        let mut addresses = vec![None; leases.len()];
        for &(time, index) in events.iter().chain(&events) {
            if time % 2 == 1 {
                addresses[index] = allocator.allocate(leases[index].bytes, leases[index].stream);
            } else if let Some(address) = addresses[index] {
                allocator.free(address);
            }
        }
        let Usage {
            allocated,
            reserved,
        } = allocator.peak;
        Footprint {
            allocated: saturated(allocated),
            reserved: saturated(reserved),
            overhead: overheads
                .map(|own| (own.context + own.communicator * libraries.groups.len() as f64) as i64),
        }
    }
}

impl Cost<'_> {
    /// That of the storages which are sure to exist. `None` on the host, and unless every size is a number.
    pub(crate) fn footprint(&self, machine: Machine<'_>) -> Option<Footprint> {
        let is_mixed = self.storages.iter().any(|own| !own.is_on_host());
        let counted = self
            .storages
            .iter()
            .filter(|own| !(is_mixed && own.is_on_host()));
        self.footprint_of(counted, |storage| storage.bytes.as_int(), machine)
    }

    /// A graph that was traced on the CPU is taken to run on the device that is named.
    pub(super) fn footprint_of<'s, 'g: 's>(
        &self,
        storages: impl Iterator<Item = &'s Storage<'g>>,
        mut bytes: impl FnMut(&Storage<'_>) -> Option<i64>,
        machine: Machine<'_>,
    ) -> Option<Footprint> {
        let storages = Vec::from_iter(storages.filter(|own| !own.bytes.is(0)));
        if machine.hardware.is_none() && storages.iter().all(|own| own.is_on_host()) {
            return None;
        }
        let lease = |storage: &&Storage<'_>| {
            Some(Lease {
                bytes: bytes(storage)?,
                live: storage.live.clone(),
                stream: 0,
            })
        };
        let leases: Vec<Lease> = storages.iter().map(lease).collect::<Option<_>>()?;
        Some(machine.footprint(&leases, self.steps.len(), &self.libraries()))
    }

    pub(crate) fn libraries(&self) -> Libraries {
        let multiplying = self
            .steps
            .iter()
            .filter(|step| step.flops.is_some_and(|flops| !flops.is(0)));
        let sites = self.steps.iter().map(|step| step.site);
        Libraries {
            multiplying_threads: FxHashSet::from_iter(multiplying.map(|step| step.phase)).len(),
            groups: sites
                .filter_map(Collective::of)
                .map(|own| own.group_label())
                .collect(),
        }
    }
}

impl Storage<'_> {
    pub(super) fn is_on_host(&self) -> bool {
        self.device.is_some_and(Device::is_cpu)
    }
}
