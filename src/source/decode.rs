//! Bytes to text.

use std::borrow::Cow;
use std::io::{self, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::pt2::{self, Opened};
use super::unpack::unpacked;

/// The unpacked stream as UTF-8 with no byte order mark. A mark may say that it is UTF-16.
pub(super) fn utf8<'a>(reader: impl Read + 'a) -> io::Result<impl Read + 'a> {
    Ok(DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(unpacked(reader)?))
}

/// The whole stream as UTF-8, with its line endings and whatever is not valid in it.
pub(crate) fn exact_bytes(reader: impl Read) -> io::Result<Vec<u8>> {
    match pt2::open(reader, None)? {
        Opened::Stream(reader) => super::read_within_limit(utf8(reader)?, 0),
        Opened::Archive(programs) if programs.text.is_empty() => {
            Err(io::Error::other(format!("it {}", programs.appearance())))
        }
        Opened::Archive(programs) => Ok(programs.text.into_bytes()),
    }
}

/// Bytes that are not valid become U+FFFD, so a Latin-1 comment does not spoil a graph.
pub(super) fn lossy(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}

/// A web page or a chat gives no-break spaces for those that were typed.
pub(super) fn with_plain_spaces(text: &str) -> Cow<'_, str> {
    if !text.is_ascii() && text.contains('\u{a0}') {
        text.replace('\u{a0}', " ").into()
    } else {
        text.into()
    }
}

pub(super) fn with_plain_newlines(text: String) -> String {
    if memchr::memchr(b'\r', text.as_bytes()).is_some() {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text
    }
}
