//! `file:` URIs, to and from paths.

use std::path::{Path, PathBuf};

use gen_lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

/// The colon after a drive's letter stays.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~')
    .remove(b':');

/// `None` for a document that is not a local file.
pub(super) fn to_path(uri: &Uri) -> Option<PathBuf> {
    let rest = uri.0.strip_prefix("file:")?;
    let rest = rest
        .strip_prefix("//")
        .map_or(rest, |rest| rest.trim_start_matches("localhost"));
    let path = percent_decode_str(rest.strip_prefix('/')?)
        .decode_utf8()
        .ok()?;
    Some(if cfg!(windows) {
        path.as_ref().into()
    } else {
        format!("/{path}").into()
    })
}

/// The path must be absolute.
pub(super) fn from_path(path: &Path) -> Uri {
    let path = path
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/");
    Uri(format!(
        "file:///{}",
        utf8_percent_encode(path.trim_start_matches('/'), ESCAPED)
    ))
}
