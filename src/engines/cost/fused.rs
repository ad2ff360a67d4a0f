//! An estimate of the cost with each of the partitioner's regions as one kernel.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::timeline::magnitude;
use super::{Access, Cost, Role};
use crate::engines::partition::partition;
use crate::infer::typed::site::SiteKey;
use crate::ir::sym::Dim;

/// Bytes, by the last step of a region, the storage, and whether they are written.
type Traffic = BTreeMap<(usize, usize, bool), Dim>;

impl<'a> Cost<'a> {
    /// A storage that never leaves its region does not exist, and what it is computed from lives on in its place.
    /// A region reads and writes each other storage once, and its last step carries those bytes.
    pub(crate) fn fused(&self) -> Cost<'a> {
        let regions = self.regions();
        let mut fused = self.clone();
        let is_inner = |role| matches!(role, Role::Temporary | Role::Activation);
        // The region that a storage stays within.
        let mut homes: Vec<Option<usize>> = (self.storages.iter())
            .map(|storage| {
                let is_kept =
                    storage.live.end != storage.last_reader.unwrap_or(storage.live.start) + 1;
                regions
                    .get(storage.live.start)
                    .copied()
                    .flatten()
                    .filter(|_| is_inner(storage.role) && !is_kept)
            })
            .collect();
        for (step, region) in self.steps.iter().zip(&regions) {
            for access in &self.accesses[step.accesses.clone()] {
                homes[access.storage].take_if(|home| Some(*home) != *region);
            }
        }

        let mut kernels: FxHashMap<usize, usize> = FxHashMap::default();
        let mut traffic: Traffic = Traffic::new();
        for (index, step) in self.steps.iter().enumerate().rev() {
            let Some(region) = regions[index] else {
                continue;
            };
            let (accesses, kernel) = (
                &self.accesses[step.accesses.clone()],
                *kernels.entry(region).or_insert(index),
            );
            let unmade = accesses
                .iter()
                .filter(|access| access.writes && homes[access.storage].is_some());
            let needed_until = unmade
                .map(|access| fused.storages[access.storage].live.end)
                .max()
                .unwrap_or(0);
            for access in accesses {
                let storage = &mut fused.storages[access.storage];
                storage.live.end =
                    storage
                        .live
                        .end
                        .max(if access.writes { 0 } else { needed_until });
                let is_made_here = storage.role != Role::Input
                    && regions.get(storage.live.start) == Some(&Some(region));
                if homes[access.storage].is_none() && (access.writes || !is_made_here) {
                    let bytes = traffic
                        .entry((kernel, access.storage, access.writes))
                        .or_insert(access.bytes);
                    *bytes = std::cmp::max_by_key(*bytes, access.bytes, |&bytes| magnitude(bytes));
                }
            }
            let step = &mut fused.steps[index];
            (step.bytes_moved, step.kernel, step.accesses) = (Dim::ZERO, Some(kernel), 0..0);
        }
        fused.give_to_kernels(traffic);
        for (storage, _) in fused
            .storages
            .iter_mut()
            .zip(homes)
            .filter(|(_, home)| home.is_some())
        {
            storage.bytes = Dim::ZERO;
        }
        fused.estimated = true;
        fused
    }

    fn give_to_kernels(&mut self, traffic: Traffic) {
        for ((kernel, storage, writes), bytes) in traffic {
            let (step, next) = (&mut self.steps[kernel], self.accesses.len());
            step.bytes_moved = step.bytes_moved + bytes * step.rounds;
            step.accesses = next - step.accesses.len()..next + 1;
            self.accesses.push(Access {
                storage,
                bytes,
                writes,
            });
        }
    }

    /// By step, a number for the region that it is in.
    fn regions(&self) -> Vec<Option<usize>> {
        let mut members: FxHashMap<SiteKey, usize> = FxHashMap::default();
        // By graph: where its current run began, and its first call. A subgraph may run many times.
        let mut runs = FxHashMap::default();
        let mut numbers: FxHashMap<(usize, usize), usize> = FxHashMap::default();
        let region = |(index, step): (usize, &super::Step<'_>)| {
            let (site, (address, id)) = (step.site, step.site.key());
            let run = runs.entry(address).or_insert_with(|| {
                for (number, region) in partition(site.graph, site.inference)
                    .regions()
                    .iter()
                    .enumerate()
                {
                    members.extend(region.nodes().iter().map(|&id| ((address, id), number)));
                }
                (index, id)
            });
            run.0 = if run.1 == id { index } else { run.0 };
            let next = numbers.len();
            Some(
                *numbers
                    .entry((run.0, *members.get(&site.key())?))
                    .or_insert(next),
            )
        };
        self.steps.iter().enumerate().map(region).collect()
    }
}
