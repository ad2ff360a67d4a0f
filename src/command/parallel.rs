//! Does many pieces of work at once, and hands over their results in order.

use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;
use std::sync::{Mutex, PoisonError, mpsc};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use rayon::iter::{ParallelBridge, ParallelIterator};

use super::flags::Work;
use super::is_quiet;
use crate::base::{limits, overlap};

/// A run shorter than this never shows its progress bar.
const PATIENCE: Duration = Duration::from_millis(300);

/// Maps `items` on several threads, and consumes the results in order. Stops at the first error.
/// Whatever `consume` prints goes through the bar's `suspend`.
pub(crate) fn in_order<T: Sync, R: Send>(
    items: &[T],
    work: &Work,
    map: impl Fn(&T) -> R + Sync,
    mut consume: impl FnMut(R, &ProgressBar) -> io::Result<()>,
) -> io::Result<()> {
    let results = Vec::from_iter(items.iter().map(|_| Mutex::new(None)));
    let slot = |index: usize| {
        results[index]
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    };
    by_number(
        items.len(),
        work,
        &|index| *slot(index) = Some(map(&items[index])),
        &mut |index, bar| {
            let result = slot(index).take();
            result.map_or(Ok(()), |result| consume(result, bar))
        },
    )
}

/// It knows no item's type, so that the threads and their channel are compiled once for all commands.
fn by_number(
    count: usize,
    work: &Work,
    make: &(dyn Fn(usize) + Sync),
    consume: &mut dyn FnMut(usize, &ProgressBar) -> io::Result<()>,
) -> io::Result<()> {
    let progress = Progress::new(count);
    let mut consume = |index| {
        progress.advance();
        consume(index, &progress.bar)
    };
    let jobs = work
        .jobs
        .or_else(|| std::thread::available_parallelism().ok())
        .map_or(1, NonZeroUsize::get);
    let threads = jobs.min(count).min(limits::THREADS);
    overlap::set_spare_cores(jobs - threads);
    if threads <= 1 {
        return (0..count).try_for_each(|index| {
            make(index);
            consume(index)
        });
    }
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .stack_size(overlap::STACK_BYTES)
        .build()
        .map_err(io::Error::other)?;
    pool.in_place_scope(|scope| {
        // Bounded, so that a slow reader holds the workers back.
        let (sender, receiver) = mpsc::sync_channel(threads * 4);
        scope.spawn(move |_| {
            // Sending fails once the consumer has stopped, and that ends the work.
            let _ = (0..count).par_bridge().try_for_each(|index| {
                make(index);
                sender.send(index).ok()
            });
        });
        let (mut is_made, mut next) = (vec![false; count], 0);
        for index in receiver {
            is_made[index] = true;
            while is_made.get(next) == Some(&true) {
                consume(next)?;
                next += 1;
            }
        }
        Ok(())
    })
}

struct Progress {
    bar: ProgressBar,
    /// When the bar may appear, if ever.
    due: Option<Instant>,
}

impl Progress {
    fn new(steps: usize) -> Progress {
        let bar = ProgressBar::with_draw_target(Some(steps as u64), ProgressDrawTarget::hidden());
        Progress {
            bar,
            due: (!is_quiet() && io::stderr().is_terminal()).then(|| Instant::now() + PATIENCE),
        }
    }

    fn advance(&self) {
        if self.due.is_some_and(|due| Instant::now() >= due) && self.bar.is_hidden() {
            let style =
                ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len}, {elapsed}");
            self.bar
                .set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.bar.inc(1);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
