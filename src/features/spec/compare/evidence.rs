//! What a trace shows of each case: its markers, and the kernels under each.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::features::spec::select::plain;
use crate::features::spec::workload::manifest::Entry;

/// A range around a case is named this, and the case's id.
pub(super) const RANGE: &str = "fxi:";

pub(super) type Kernels = BTreeSet<Arc<str>>;

/// What happened within one range.
#[derive(Debug, Default)]
pub(super) struct Seen {
    /// By name, with `aten::add` as `aten.add`. Markers of one name are one.
    pub(super) markers: BTreeMap<String, Kernels>,
    pub(super) kernels: Kernels,
    /// Launches of a kernel that the trace does not have.
    pub(super) lost_kernels: usize,
}

#[derive(Debug, Default)]
pub(crate) struct Evidence {
    by_case: FxHashMap<String, Seen>,
    outside: Seen,
    /// Kernels whose launch the trace does not have, so that they belong to no case.
    pub(super) unlaunched_kernels: usize,
    /// The number of events of each category that fxi does not know.
    pub(super) unknown_categories: BTreeMap<String, usize>,
}

/// The ranges of a trace, in order of process and time.
pub(super) struct Ranges<'a, Process>(Vec<(Process, i64, i64, &'a str)>);

impl<'a, Process: Ord + Copy> Ranges<'a, Process> {
    /// Each is its process, start, end and case.
    pub(super) fn new(
        ranges: impl Iterator<Item = (Process, i64, i64, &'a str)>,
        evidence: &mut Evidence,
    ) -> Self {
        let mut ranges: Vec<_> = ranges.collect();
        ranges.sort_unstable();
        ranges
            .iter()
            .for_each(|&(.., case)| _ = evidence.within(Some(case)));
        Ranges(ranges)
    }

    /// The case that a process was running at `time`, on any thread: autograd has threads of its own.
    pub(super) fn around(&self, process: Process, time: i64) -> Option<&'a str> {
        let begun = self
            .0
            .partition_point(|&(own, start, ..)| (own, start) <= (process, time));
        self.0[..begun]
            .last()
            .filter(|&&(own, _, end, _)| own == process && time <= end)
            .map(|&(.., case)| case)
    }
}

impl Seen {
    pub(super) fn mark<'k>(&mut self, name: &str, kernels: impl IntoIterator<Item = &'k Arc<str>>) {
        self.markers
            .entry(plain(name))
            .or_default()
            .extend(kernels.into_iter().cloned());
    }
}

impl Evidence {
    pub(super) fn within(&mut self, case: Option<&str>) -> &mut Seen {
        case.map_or(&mut self.outside, |case| {
            self.by_case.entry(case.into()).or_default()
        })
    }

    /// Whether there are no ranges, so that every marker counts for every case.
    pub(super) fn is_pooled(&self) -> bool {
        self.by_case.is_empty()
    }

    pub(super) fn has_kernels(&self) -> bool {
        self.by_case
            .values()
            .chain([&self.outside])
            .any(|seen| !seen.kernels.is_empty())
    }

    pub(super) fn has_range(&self, entry: &Entry) -> bool {
        self.by_case.contains_key(&entry.id)
    }

    pub(super) fn lost_kernels(&self, entry: &Entry) -> usize {
        self.seen(entry).map_or(0, |seen| seen.lost_kernels)
    }

    fn seen(&self, entry: &Entry) -> Option<&Seen> {
        if self.is_pooled() {
            Some(&self.outside)
        } else {
            self.by_case.get(&entry.id)
        }
    }

    /// The kernels of the markers that match a case. `None` if no marker does.
    pub(super) fn matching(&self, entry: &Entry) -> Option<Kernels> {
        let (markers, name) = (&self.seen(entry)?.markers, &*entry.overload);
        let matching: Vec<&Kernels> = if entry.is_structural() {
            markers
                .iter()
                .filter(|(marker, _)| marks_structural(marker, name))
                .map(|(_, kernels)| kernels)
                .collect()
        } else {
            let packet = name.rsplit_once('.').map_or(name, |(packet, _)| packet);
            [packet, name]
                .into_iter()
                .filter_map(|marker| markers.get(marker))
                .collect()
        };
        (!matching.is_empty()).then(|| matching.into_iter().flatten().cloned().collect())
    }

    /// Every kernel that a case ran. Without ranges, those of its operator stand in.
    pub(super) fn kernels(&self, entry: &Entry) -> Kernels {
        let own = self.by_case.get(&entry.id).map(|seen| seen.kernels.clone());
        own.or_else(|| self.matching(entry)).unwrap_or_default()
    }
}

fn marks_structural(marker: &str, name: &str) -> bool {
    let class = |prefix: &str, suffix: &str| {
        Some(
            name.strip_prefix(prefix)?
                .strip_suffix(suffix)?
                .trim_matches('.'),
        )
    };
    let (class, method) = match (class("nn.Module", "__call__"), class("Optimizer", "step")) {
        (Some(class), _) => (class, ".forward"),
        (_, Some(class)) => (class, ".step"),
        _ => return marker == name,
    };
    // torch.profiler writes `Optimizer.step#SGD.step`.
    let owner = marker
        .strip_suffix(method)
        .and_then(|owner| owner.rsplit(['.', '#']).next());
    owner.is_some_and(|owner| class.is_empty() || owner == class)
}
