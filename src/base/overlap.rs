//! Lets one file's work use a core that no other file needs.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

/// The stack of each thread that reads graphs, which the limits on nesting keep from overflowing.
pub(crate) const STACK_BYTES: usize = 8 << 20;

/// The library starts no thread unless a command says that it may.
static SPARE_CORES: AtomicUsize = AtomicUsize::new(0);

/// How many items may wait for their consumer.
const WAITING: usize = 4;

pub(crate) fn set_spare_cores(count: usize) {
    SPARE_CORES.store(count, Ordering::Relaxed);
}

/// Gives `items` to `consume`. If that is worth it and a core is spare, the next ones are made meanwhile.
pub(crate) fn overlapped<T: Send, R: Send>(
    is_worth_it: bool,
    items: &mut dyn Iterator<Item = T>,
    consume: impl FnOnce(&mut dyn Iterator<Item = T>) -> R + Send,
) -> R {
    let take = |spare: usize| spare.checked_sub(1).filter(|_| is_worth_it);
    if SPARE_CORES
        .fetch_update(Ordering::Relaxed, Ordering::Relaxed, take)
        .is_err()
    {
        return consume(items);
    }
    let (sender, receiver) = mpsc::sync_channel(WAITING);
    let mut consume = Some(consume);
    let outcome = std::thread::scope(|scope| {
        let consumer = std::thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, || Some(consume.take()?(&mut receiver.into_iter())))
            .ok()?;
        // Sending fails once the consumer has stopped.
        while items.next().is_some_and(|item| sender.send(item).is_ok()) {}
        drop(sender);
        consumer
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    });
    SPARE_CORES.fetch_add(1, Ordering::Relaxed);
    // The system may have had no thread to give.
    outcome
        .or_else(|| Some(consume?(items)))
        .expect("one of the two has run it")
}
