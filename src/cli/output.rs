//! The two streams: results go to standard output, and all else to standard error.

use std::cell::RefCell;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};

use super::Exit;
use super::args::Color;
use crate::report::{self, json};

static QUIET: AtomicBool = AtomicBool::new(false);

// Results are printed by the main thread alone.
thread_local!(static OBJECT: RefCell<Option<Object>> = const { RefCell::new(None) });

/// The one object of `--format json`. Its `ok` goes with the exit status, so it is closed when the run ends.
#[derive(Default)]
struct Object {
    /// Each with a comma before it.
    fields: String,
    has_open_list: bool,
}

/// Applies the flags that every command takes.
pub(super) fn configure(color: Color, is_quiet: bool) {
    QUIET.store(is_quiet, Ordering::Relaxed);
    match color {
        Color::Auto => ColorChoice::Auto,
        Color::Always => ColorChoice::Always,
        Color::Never => ColorChoice::Never,
    }
    .write_global();
}

pub(super) fn is_quiet() -> bool {
    QUIET.load(Ordering::Relaxed)
}

pub(super) fn has_color(stream: impl RawStream) -> bool {
    AutoStream::choice(&stream) != ColorChoice::Never
}

/// Runs `command` so that what it prints is one JSON object, which also has its error if it fails.
pub(super) fn as_json(command: impl FnOnce() -> Result<Exit, String>) -> io::Result<Exit> {
    OBJECT.set(Some(Object::default()));
    let outcome = command();
    let Object { fields, has_open_list } = OBJECT.take().unwrap_or_default();
    let error = outcome.as_ref().err().map_or(String::new(), |reason| format!(",\"error\":{}", json::to_text(reason)));
    let (opening, exit) = (if has_open_list { "]" } else { "{\"schema\":1" }, outcome.unwrap_or(Exit::Failed));
    write(&format!("{opening},\"ok\":{}{error}{fields}}}\n", exit == Exit::Clean)).map(|()| exit)
}

/// Gives a result. Within [`as_json`], it is the text of an object, whose fields join those of the run.
pub(super) fn print(result: &str) -> io::Result<Exit> {
    OBJECT.with_borrow_mut(|object| match object {
        Some(object) => {
            let fields = result.trim_end().strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
            object.fields.extend(fields.into_iter().flat_map(|fields| [",", fields]));
            Ok(())
        }
        None => write(result),
    })?;
    Ok(Exit::Clean)
}

/// Begins a field that is too long to hold. The caller writes its items, and a line break after them.
pub(super) fn open_list(name: &str) -> io::Result<()> {
    OBJECT.with_borrow_mut(|object| object.iter_mut().for_each(|object| object.has_open_list = true));
    write(&format!("{{\"schema\":1,\"{name}\":[\n"))
}

/// Writes to standard output at once.
pub(super) fn write(text: &str) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    delivered(stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush())).map(drop)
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
    report::Short { color: has_color(io::stderr()) }
}

/// Writes a line to standard error. If that fails, there is nobody left to tell.
pub(super) fn complain(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// Says what was done, unless `--quiet` is given.
pub(super) fn summarize(summary: &str) {
    if !is_quiet() {
        complain(summary.trim_end());
    }
}
