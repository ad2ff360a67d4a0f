//! The two streams: results go to standard output, and all else to standard error.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};

use super::flags::Color;
use crate::output;

static QUIET: AtomicBool = AtomicBool::new(false);

/// Applies the flags that every command takes.
pub(crate) fn configure(color: Color, is_quiet: bool) {
    QUIET.store(is_quiet, Ordering::Relaxed);
    match color {
        Color::Auto => ColorChoice::Auto,
        Color::Always => ColorChoice::Always,
        Color::Never => ColorChoice::Never,
    }
    .write_global();
}

pub(crate) fn is_quiet() -> bool {
    QUIET.load(Ordering::Relaxed)
}

pub(crate) fn has_color(stream: impl RawStream) -> bool {
    AutoStream::choice(&stream) != ColorChoice::Never
}

/// Writes to standard output at once.
pub(crate) fn write(text: &str) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    delivered(
        stdout
            .write_all(text.as_bytes())
            .and_then(|()| stdout.flush()),
    )
    .map(drop)
}

/// Whether output reached its reader. One that has closed the pipe has seen enough, which is no error.
pub(crate) fn delivered(written: io::Result<()>) -> io::Result<bool> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        Err(error) => Err(io::Error::other(format!(
            "cannot write the output: {}",
            crate::base::wording::cause(&error)
        ))),
        Ok(()) => Ok(true),
    }
}

/// The format for findings that go to standard error.
pub(crate) fn short_findings() -> output::Short {
    output::Short {
        color: has_color(io::stderr()),
    }
}

/// Writes a line to standard error. If that fails, there is nobody left to tell.
pub(crate) fn complain(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// Says what was done, unless `--quiet` is given.
pub(crate) fn summarize(summary: &str) {
    if !is_quiet() {
        complain(summary.trim_end());
    }
}
