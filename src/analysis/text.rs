//! Reads a file that is no graph: a plan, a file of cases, a trace.

use std::io;
use std::path::Path;

use crate::source::{Source, cause};

/// The error names the file. No-break spaces, which come with text that is copied from a web page, become plain ones.
pub(crate) fn read(path: &Path) -> io::Result<Source> {
    let plain = |source: Source| match source.text().contains('\u{a0}') {
        true => Source::from_text(&source.text().replace('\u{a0}', " ")),
        false => Ok(source),
    };
    let named =
        |error: io::Error| io::Error::new(error.kind(), format!("cannot read {}: {}", path.display(), cause(&error)));
    Source::read(path).and_then(plain).map_err(named)
}
