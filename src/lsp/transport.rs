//! JSON-RPC over a pair of streams. Unlike the `lsp-server` crate, it reads on after a malformed message.

use std::io::{self, BufRead, Read, Write};

use serde::Serialize;
use serde_json::Value;

use crate::base::limits;

/// The longest message that is read. It leaves room to escape the largest file.
const MESSAGE_BYTES: u64 = 2 * limits::FILE_BYTES as u64;
/// A longer line of a header is taken in pieces.
const HEADER_BYTES: u64 = 1 << 16;

#[derive(Debug)]
pub(super) enum Message {
    Request {
        id: Value,
        method: String,
        params: Value,
    },
    Notification {
        method: String,
        params: Value,
    },
    /// The client's answer to a request of ours. None of them matters.
    Response,
    Malformed {
        id: Value,
        error: Error,
    },
}

#[derive(Debug, Serialize)]
pub(super) struct Error {
    code: i32,
    message: String,
}

/// The protocol's numbers for errors.
#[derive(Clone, Copy)]
pub(super) enum Fault {
    Parse = -32700,
    InvalidRequest = -32600,
    MethodNotFound = -32601,
    InvalidParams = -32602,
    Internal = -32603,
    NotInitialized = -32002,
    Refused = -32803,
}

impl Fault {
    pub(super) fn because(self, message: impl ToString) -> Error {
        Error { code: self as i32, message: message.to_string() }
    }
}

impl Message {
    pub(super) fn is_exit(&self) -> bool {
        matches!(self, Message::Notification { method, .. } if method == "exit")
    }

    fn unreadable(why: impl ToString) -> Message {
        Message::Malformed { id: Value::Null, error: Fault::Parse.because(why) }
    }

    fn parse(body: &[u8]) -> Message {
        let mut fields = match serde_json::from_slice(body) {
            Ok(Value::Object(fields)) => fields,
            Ok(_) => Default::default(),
            Err(error) => return Message::unreadable(format_args!("the message is not JSON: {error}")),
        };
        let params = fields.remove("params").unwrap_or_default();
        match (fields.remove("id"), fields.remove("method")) {
            (None, Some(Value::String(method))) => Message::Notification { method, params },
            (Some(id @ (Value::Number(_) | Value::String(_))), Some(Value::String(method))) => {
                Message::Request { id, method, params }
            }
            (Some(_), None) if fields.contains_key("result") || fields.contains_key("error") => Message::Response,
            (id, _) => Message::Malformed {
                id: id.filter(|id| id.is_number() || id.is_string()).unwrap_or_default(),
                error: Fault::InvalidRequest.because("a request is an object with an `id` and a `method`"),
            },
        }
    }
}

/// The next message, or `None` at the end of the stream.
pub(super) fn read(input: &mut impl BufRead) -> Option<Message> {
    const FIELD: &str = "content-length:";
    let (mut length, mut line) = (None, Vec::new());
    loop {
        line.clear();
        input.take(HEADER_BYTES).read_until(b'\n', &mut line).ok().filter(|&bytes| bytes > 0)?;
        let text = String::from_utf8_lossy(&line).to_ascii_lowercase();
        // The rest of a body that was longer than it said may stand before the field.
        match (text.rsplit_once(FIELD), length) {
            (Some((_, value)), _) => match value.trim().parse::<u64>() {
                Ok(bytes @ ..=MESSAGE_BYTES) => length = Some(bytes),
                _ => return Some(Message::unreadable(format_args!("Content-Length must be 0 to {MESSAGE_BYTES}"))),
            },
            (None, Some(length)) if text.trim().is_empty() => {
                let mut body = Vec::new();
                input.take(length).read_to_end(&mut body).ok().filter(|&bytes| bytes as u64 == length)?;
                return Some(Message::parse(&body));
            }
            _ => {}
        }
    }
}

pub(super) fn write(output: &mut impl Write, mut message: Value) -> io::Result<()> {
    message["jsonrpc"] = "2.0".into();
    let body = serde_json::to_vec(&message)?;
    output.write_all(format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes())?;
    output.write_all(&body)?;
    output.flush()
}
