//! Reads the client's messages with the `lsp-server` crate, within a limit on their size.

use std::io::{self, BufRead, Read};

use lsp_server::{ErrorCode, Message, ResponseError};

use crate::base::limits;
use crate::base::wording::clip;

/// The longest message that is read. It leaves room to escape the largest file.
const MESSAGE_BYTES: usize = 2 * limits::FILE_BYTES;
const HEADER_BYTES: u64 = 1 << 16;
/// How much of a malformed message is quoted.
const QUOTED: usize = 300;

#[derive(Debug, thiserror::Error)]
pub(super) enum ReadError {
    /// Nothing says where the next message begins, so the session cannot go on.
    #[error("the client sent a header without a Content-Length of 0 to {MESSAGE_BYTES}: {:?}", clip(.0, QUOTED))]
    Header(String),
    #[error("a message was passed over: {}", clip(&.0.to_string(), QUOTED))]
    Body(io::Error),
    #[error("cannot read the client's message: {0}")]
    Stream(#[from] io::Error),
}

/// The next message, or `None` at the end of the stream.
pub(super) fn read(input: &mut impl BufRead) -> Result<Option<Message>, ReadError> {
    // The crate sets aside as much memory as a header asks for, so the header is looked at first.
    let (mut header, mut bounded) = (Vec::new(), input.by_ref().take(HEADER_BYTES));
    while bounded.read_until(b'\n', &mut header)? > "\r\n".len() && header.ends_with(b"\r\n") {}
    if header.is_empty() {
        return Ok(None);
    }
    let text = String::from_utf8_lossy(&header);
    if !text.ends_with("\r\n\r\n")
        || announced_bytes(&text).is_none_or(|bytes| bytes > MESSAGE_BYTES)
    {
        return Err(ReadError::Header(text.into()));
    }
    Message::read(&mut header.as_slice().chain(input)).map_err(|error| match error.kind() {
        io::ErrorKind::InvalidData => ReadError::Body(error),
        _ => ReadError::Stream(error),
    })
}

fn announced_bytes(header: &str) -> Option<usize> {
    let mut fields = header.lines().filter_map(|line| line.split_once(": "));
    fields
        .rfind(|(name, _)| name.eq_ignore_ascii_case("Content-Length"))?
        .1
        .parse()
        .ok()
}

/// The answer to a request that cannot be met.
pub(super) fn refusal(code: ErrorCode, message: impl ToString) -> ResponseError {
    ResponseError {
        code: code as i32,
        message: message.to_string(),
        data: None,
    }
}
