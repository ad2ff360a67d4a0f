//! `file:` URIs, to and from paths.

use std::path::{Path, PathBuf};

use gen_lsp_types::Uri;

/// `None` for a document that is not a local file.
pub(super) fn to_path(uri: &Uri) -> Option<PathBuf> {
    let rest = uri.0.strip_prefix("file:")?;
    let rest = rest.strip_prefix("//").map_or(rest, |rest| rest.trim_start_matches("localhost"));
    let mut pieces = rest.strip_prefix('/')?.split('%');
    let mut bytes = Vec::from(pieces.next()?);
    for piece in pieces {
        let (digits, plain) = piece.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend(plain.bytes());
    }
    let path = String::from_utf8(bytes).ok()?;
    Some(if cfg!(windows) { path.into() } else { format!("/{path}").into() })
}

/// The path must be absolute.
pub(super) fn from_path(path: &Path) -> Uri {
    let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let escape = |byte: u8| match byte.is_ascii_alphanumeric() || b"/-._~:".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    Uri(format!("file:///{}", path.trim_start_matches('/').bytes().map(escape).collect::<String>()))
}
