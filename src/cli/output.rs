//! The two streams: results go to standard output, and all else to standard error.

use std::io::{self, Write};

use anstream::{AutoStream, ColorChoice};

use super::Exit;
use super::args::Color;
use crate::report;

pub(super) fn print(text: &str) -> io::Result<Exit> {
    let mut stdout = io::stdout().lock();
    delivered(stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush())).map(|_| Exit::Clean)
}

/// Whether output reached its reader. One that has closed the pipe has seen enough, which is no error.
pub(super) fn delivered(written: io::Result<()>) -> io::Result<bool> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        Err(error) => Err(io::Error::other(format!("cannot write the output: {}", crate::source::cause(&error)))),
        Ok(()) => Ok(true),
    }
}

/// The format for findings that go to standard error.
pub(super) fn short_findings() -> report::Short {
    report::Short { color: AutoStream::choice(&io::stderr()) != ColorChoice::Never }
}

/// Writes a line to standard error. If that fails, there is nobody left to tell.
pub(super) fn complain(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}

impl Color {
    pub(super) fn apply(self) {
        match self {
            Color::Auto => ColorChoice::Auto,
            Color::Always => ColorChoice::Always,
            Color::Never => ColorChoice::Never,
        }
        .write_global();
    }
}
