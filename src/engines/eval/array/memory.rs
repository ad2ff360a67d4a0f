//! Counts the bytes that buffers hold against a run's limit, and stops the work that would pass it.
//!
//! Arrays compute lazily and their methods cannot fail, so an [`Interruption`] unwinds to the nearest
//! [`attempt`]. That is no panic: it prints nothing, and every buffer is freed on the way.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::engines::eval::error::in_units;

/// Smaller blocks are not worth asking the system for in advance.
const LARGE: usize = 1 << 24;

/// Why work on arrays could not go on.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Interruption {
    #[error("it would take {} beside the {} in use, and the memory limit is {}",
        in_units((*wanted).into()), in_units((*held).into()), in_units((*limit).into()))]
    OverLimit { wanted: u64, held: u64, limit: u64 },
    #[error("the system has no {} of memory to give", in_units((*.0).into()))]
    OutOfMemory(u64),
    #[error("the GPU has failed: {0}")]
    Device(String),
}

impl Interruption {
    pub(super) fn raise(self) -> ! {
        // Outside of a budget nothing is there to report it.
        assert!(Budget::current().0.is_some(), "{self}");
        resume_unwind(Box::new(self))
    }
}

/// Does `work`, unless it is interrupted.
pub(crate) fn attempt<T>(work: impl FnOnce() -> T) -> Result<T, Interruption> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|cause| {
        *cause
            .downcast()
            .unwrap_or_else(|panic| resume_unwind(panic))
    })
}

/// The memory of one run.
#[derive(Clone, Debug, Default)]
pub(crate) struct Budget(Option<Arc<Account>>);

#[derive(Debug)]
struct Account {
    limit: u64,
    held: AtomicU64,
}

thread_local!(static CURRENT: RefCell<Budget> = RefCell::default());

/// Bytes that count against a budget until this is dropped.
#[derive(Debug, Default)]
pub(crate) struct Charge(Budget, u64);

impl Budget {
    pub(crate) fn new(limit: u64) -> Budget {
        Budget(Some(Arc::new(Account {
            limit,
            held: AtomicU64::new(0),
        })))
    }

    /// The budget of this thread. A task that makes arrays on another thread must [enter](Budget::enter) it there.
    pub(crate) fn current() -> Budget {
        CURRENT.with_borrow(Budget::clone)
    }

    pub(crate) fn enter<T>(&self, work: impl FnOnce() -> T) -> T {
        struct Restore(Budget);
        impl Drop for Restore {
            fn drop(&mut self) {
                CURRENT.set(std::mem::take(&mut self.0));
            }
        }
        let _outer = Restore(CURRENT.replace(self.clone()));
        work()
    }
}

impl Charge {
    pub(crate) fn new(bytes: usize) -> Charge {
        let (budget, wanted) = (Budget::current(), bytes as u64);
        if let Some(Account { limit, held }) = budget.0.as_deref() {
            let add = |held: u64| held.checked_add(wanted).filter(|total| total <= limit);
            if let Err(held) = held.fetch_update(Ordering::Relaxed, Ordering::Relaxed, add) {
                Interruption::OverLimit {
                    wanted,
                    held,
                    limit: *limit,
                }
                .raise()
            }
        }
        Charge(budget, wanted)
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.0
            .0
            .iter()
            .for_each(|account| _ = account.held.fetch_sub(self.1, Ordering::Relaxed));
    }
}

/// Counts memory for `count` items that other code is about to allocate, once the system is known to have it.
pub(crate) fn reserve<T>(count: usize) -> Charge {
    let bytes = count.saturating_mul(size_of::<T>());
    let charge = Charge::new(bytes);
    if bytes >= LARGE
        && std::hint::black_box(&mut Vec::<u8>::new())
            .try_reserve_exact(bytes)
            .is_err()
    {
        Interruption::OutOfMemory(bytes as u64).raise()
    }
    charge
}

/// Zeros, if there is room for them. They count for good once they are an array.
pub(crate) fn zeros<T: bytemuck::Zeroable>(count: usize) -> Vec<T> {
    let bytes = count.saturating_mul(size_of::<T>());
    let _room = Charge::new(bytes);
    bytemuck::allocation::try_zeroed_vec(count)
        .unwrap_or_else(|()| Interruption::OutOfMemory(bytes as u64).raise())
}

/// As `collect`, if there is room for the items.
pub(crate) fn collected<T>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let (mut items, mut all) = (items.into_iter(), Vec::new());
    while let Some(next) = items.next() {
        // A list of unknown length doubles.
        let more = items.size_hint().0.saturating_add(1).max(all.len());
        let bytes = more
            .saturating_add(all.len())
            .saturating_mul(size_of::<T>());
        let _room = Charge::new(bytes);
        if all.try_reserve_exact(more).is_err() {
            Interruption::OutOfMemory(bytes as u64).raise()
        }
        all.push(next);
        all.extend(items.by_ref().take(more - 1));
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_charge_counts_until_it_is_dropped() {
        Budget::new(100).enter(|| {
            let first = Charge::new(60);
            assert!(matches!(
                attempt(|| Charge::new(60)),
                Err(Interruption::OverLimit { held: 60, .. })
            ));
            drop(first);
            assert_eq!(
                attempt(|| collected((0..9u8).filter(|n| n % 2 == 0))).unwrap(),
                [0, 2, 4, 6, 8]
            );
            assert!(
                attempt(|| collected(0..101u8)).is_err() && attempt(|| Charge::new(100)).is_ok()
            );
        });
    }

    #[test]
    fn memory_that_the_system_refuses_is_an_interruption() {
        Budget::new(u64::MAX).enter(|| {
            assert!(matches!(
                attempt(|| zeros::<u8>(1 << 60)),
                Err(Interruption::OutOfMemory(_))
            ));
            assert!(matches!(
                attempt(|| reserve::<u8>(1 << 60)),
                Err(Interruption::OutOfMemory(_))
            ));
        });
    }
}
