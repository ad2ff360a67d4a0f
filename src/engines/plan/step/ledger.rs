//! The requests for memory of a whole step, one tick for each call.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::engines::cost::Phase;
use crate::engines::cost::footprint::{Lease, saturated};

/// What memory is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Purpose {
    Parameter,
    OptimizerState,
    Gradient,
    GatheredWeight,
    Buffer,
    Input,
    Activation,
    Temporary,
}

/// Where a step is at one tick.
#[derive(Clone, Default)]
pub(crate) struct Moment {
    /// `None` in the optimizer.
    pub(crate) place: Option<Place>,
    /// `None` between the graphs.
    pub(crate) call: Option<Arc<str>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub(crate) piece: usize,
    pub(crate) repetition: usize,
    pub(crate) micro_batch: usize,
    pub(crate) phase: Phase,
}

struct Entry {
    lease: Lease,
    purpose: Purpose,
    is_sure: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Id(usize);

#[derive(Default)]
pub(super) struct Ledger {
    entries: Vec<Entry>,
    /// By tick. The current one is not among them yet.
    pub(super) past: Vec<Moment>,
    pub(super) now: Moment,
}

impl Ledger {
    /// It lives for this tick, and then until the last one at which it is held.
    pub(super) fn open(&mut self, bytes: i64, purpose: Purpose) -> Id {
        self.open_on(0, bytes, purpose)
    }

    pub(super) fn open_on(&mut self, stream: u64, bytes: i64, purpose: Purpose) -> Id {
        let live = self.past.len()..self.past.len() + 1;
        self.entries.push(Entry {
            lease: Lease {
                bytes,
                live,
                stream,
            },
            purpose,
            is_sure: true,
        });
        Id(self.entries.len() - 1)
    }

    /// For memory that only some libraries or settings take.
    pub(super) fn open_unsure(&mut self, bytes: i64) -> Id {
        let id = self.open(bytes, Purpose::Temporary);
        self.entries[id.0].is_sure = false;
        id
    }

    /// For memory that is there before the step, and after it.
    pub(super) fn open_resident(&mut self, bytes: i64, purpose: Purpose) -> Id {
        let id = self.open(bytes, purpose);
        self.entries[id.0].lease.live = 0..usize::MAX;
        id
    }

    pub(super) fn hold(&mut self, id: Id) {
        let live = &mut self.entries[id.0].lease.live;
        live.end = live.end.max(self.past.len() + 1);
    }

    pub(super) fn hold_all(&mut self, ids: impl IntoIterator<Item = Id>) {
        ids.into_iter().for_each(|id| self.hold(id));
    }

    pub(super) fn advance(&mut self) {
        let call = self.now.call.take();
        self.past.push(Moment {
            place: self.now.place,
            call,
        });
    }

    pub(super) fn leases(&self, with_unsure: bool) -> Vec<Lease> {
        let counted = self
            .entries
            .iter()
            .filter(|entry| entry.is_sure || with_unsure);
        counted.map(|entry| entry.lease.clone()).collect()
    }

    /// The bytes that are sure to be live at a tick.
    pub(super) fn split_at(&self, tick: usize) -> BTreeMap<Purpose, i64> {
        let mut split = BTreeMap::new();
        for Entry {
            lease,
            purpose,
            is_sure,
        } in &self.entries
        {
            if *is_sure && lease.bytes > 0 && lease.live.contains(&tick) {
                let total: &mut i64 = split.entry(*purpose).or_default();
                *total = total.saturating_add(lease.bytes);
            }
        }
        split
    }
}

/// The live bytes at each of `ticks`.
pub(super) fn timeline(leases: &[Lease], ticks: usize) -> Vec<i64> {
    let mut changes = vec![0_i128; ticks + 1];
    for lease in leases {
        changes[lease.live.start] += i128::from(lease.bytes);
        changes[lease.live.end.min(ticks)] -= i128::from(lease.bytes);
    }
    let level = |level: &mut i128, change| {
        *level += change;
        Some(saturated(*level))
    };
    changes.into_iter().take(ticks).scan(0, level).collect()
}
