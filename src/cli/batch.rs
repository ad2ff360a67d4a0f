//! Runs a command over many files: in parallel, with the output in the order of the files.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::num::NonZeroUsize;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use rayon::iter::{ParallelBridge, ParallelIterator};

use super::args::Inputs;
use super::inputs::{self, Input};
use super::{Exit, complain};
use crate::check::Counts;
use crate::report::summary::summary;
use crate::report::{File, Format};

/// A run shorter than this never shows its progress bar.
const PATIENCE: Duration = Duration::from_millis(300);

/// What is kept of a file once it has been rendered.
struct Rendered {
    output: String,
    remarks: String,
    counts: Counts,
}

/// Prints each file in `format`, and in `remarks` to standard error.
pub(super) fn run(arguments: &Inputs, format: &dyn Format, remarks: Option<&dyn Format>) -> io::Result<Exit> {
    let inputs = inputs::discover(&arguments.paths);
    let render = |input: &Input| {
        let (source, checked) = input.check()?;
        let file = File { path: &input.path().to_string_lossy(), source: &source, checked: &checked };
        let remarks = remarks.map(|format| format.file(&file)).unwrap_or_default();
        Some(Rendered { output: format.file(&file), remarks, counts: checked.counts() })
    };

    let (frame, progress) = (format.frame(), Progress::new(inputs.len(), arguments.quiet));
    let mut stdout = BufWriter::new(io::stdout().lock());
    let (mut totals, mut files, mut unchecked, mut separator) = (Counts::default(), 0, 0, "");
    let written = stdout.write_all(frame.opening.as_bytes()).and_then(|()| {
        in_order(&inputs, arguments.jobs, render, |rendered| {
            progress.advance();
            let Some(Rendered { output, remarks, counts }) = rendered else { return Ok(()) };
            if counts.graphs == 0 {
                unchecked += 1;
            } else {
                totals += counts;
                files += 1;
            }
            if output.is_empty() && remarks.is_empty() {
                return Ok(());
            }
            progress.bar.suspend(|| {
                if !output.is_empty() {
                    write!(stdout, "{}{output}", std::mem::replace(&mut separator, frame.separator))?;
                }
                stdout.flush()?;
                remarks.lines().for_each(complain);
                Ok(())
            })
        })
    });
    progress.bar.finish_and_clear();

    let exit = match (files, unchecked, totals.errors) {
        (0, ..) | (_, 1.., _) => Exit::Failed,
        (.., 1..) => Exit::Faults,
        _ => Exit::Clean,
    };
    match written.and_then(|()| stdout.write_all(frame.closing.as_bytes())).and_then(|()| stdout.flush()) {
        // The reader has seen enough. What was found so far still decides the status.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
            return Ok(if files + unchecked == 0 { Exit::Clean } else { exit });
        }
        Err(error) => return Err(io::Error::new(error.kind(), format!("cannot write the output: {error}"))),
        Ok(()) if files + unchecked == 0 => {
            complain("error: no file holds an FX graph (hidden and git-ignored files are passed over)")
        }
        Ok(()) if !arguments.quiet => complain(&summary(files, unchecked, totals)),
        Ok(()) => {}
    }
    Ok(exit)
}

/// Maps `items` on up to `jobs` threads, and consumes the results in order. Stops at the first error.
fn in_order<T: Sync, R: Send>(
    items: &[T],
    jobs: Option<NonZeroUsize>,
    map: impl Fn(&T) -> R + Sync,
    mut consume: impl FnMut(R) -> io::Result<()>,
) -> io::Result<()> {
    const MOST_THREADS: usize = 256;
    let jobs = jobs.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    let threads = jobs.min(items.len()).min(MOST_THREADS);
    if threads <= 1 {
        return items.iter().try_for_each(|item| consume(map(item)));
    }
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(8 << 20).build().map_err(io::Error::other)?;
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
    fn new(files: usize, quiet: bool) -> Progress {
        let bar = ProgressBar::with_draw_target(Some(files as u64), ProgressDrawTarget::hidden());
        Progress { bar, due: (!quiet && io::stderr().is_terminal()).then(|| Instant::now() + PATIENCE) }
    }

    fn advance(&self) {
        if self.due.is_some_and(|due| Instant::now() >= due) && self.bar.is_hidden() {
            let style = ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} files, {eta} left");
            self.bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.bar.inc(1);
    }
}
