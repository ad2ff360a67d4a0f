//! Does many pieces of work at once, and hands over their results in order.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use rayon::iter::{ParallelBridge, ParallelIterator};

use super::flags::Work;
use super::is_quiet;
use crate::base::limits;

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
    let progress = Progress::new(items.len());
    let mut consume = |result| {
        progress.advance();
        consume(result, &progress.bar)
    };
    let jobs = work
        .jobs
        .or_else(|| std::thread::available_parallelism().ok())
        .map_or(1, NonZeroUsize::get);
    let threads = jobs.min(items.len()).min(limits::THREADS);
    if threads <= 1 {
        return items.iter().try_for_each(|item| consume(map(item)));
    }
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .stack_size(8 << 20)
        .build()
        .map_err(io::Error::other)?;
    pool.in_place_scope(|scope| {
        // Bounded, so that a slow reader holds the workers back.
        let (sender, receiver) = mpsc::sync_channel(threads * 4);
        let map = &map;
        scope.spawn(move |_| {
            // Sending fails once the consumer has stopped, and that ends the work.
            let _ = items
                .iter()
                .enumerate()
                .par_bridge()
                .try_for_each(|(index, item)| sender.send((index, map(item))).ok());
        });
        let (mut early, mut next) = (BTreeMap::new(), 0);
        for (index, result) in receiver {
            early.insert(index, result);
            while let Some(result) = early.remove(&next) {
                consume(result)?;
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
