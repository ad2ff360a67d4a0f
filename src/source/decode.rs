//! Bytes to text, as editors and shells really save it.

use std::borrow::Cow;
use std::io::{self, Cursor, Read};

use flate2::read::MultiGzDecoder;

use crate::base::limits;

/// The stream as UTF-8 with no byte order mark: unpacked if it is gzip, and converted if it is UTF-16 or UTF-32.
pub(super) fn utf8<'a>(reader: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    convert(reader, true)
}

/// The whole stream as UTF-8, with its line endings and whatever is not valid in it. Only a mark tells the encoding.
pub(crate) fn exact_bytes(reader: impl Read) -> io::Result<Vec<u8>> {
    super::read_within_limit(convert(reader, false)?, 0)
}

fn convert<'a>(reader: impl Read + 'a, guesses: bool) -> io::Result<Box<dyn Read + 'a>> {
    let (mut start, mut rest) = peek(Box::new(reader))?;
    if start.starts_with(&[0x1F, 0x8B]) {
        let packed = Counted { reader: Cursor::new(start).chain(rest), bytes: 0 };
        (start, rest) = peek(Box::new(Unpacked { decoder: MultiGzDecoder::new(packed), bytes: 0 }))?;
    }
    // Without a mark, the zero bytes around a first ASCII character tell the encoding.
    let (mark, width, big_endian) = match start[..] {
        [0xFF, 0xFE, 0, 0] => (4, 4, false),
        [0, 0, 0xFE, 0xFF] => (4, 4, true),
        [1..=0x7F, 0, 0, 0] if guesses => (0, 4, false),
        [0, 0, 0, 1..=0x7F] if guesses => (0, 4, true),
        [0xFF, 0xFE, ..] => (2, 2, false),
        [0xFE, 0xFF, ..] => (2, 2, true),
        [1..=0x7F, 0, ..] if guesses => (0, 2, false),
        [0, 1..=0x7F, ..] if guesses => (0, 2, true),
        [0xEF, 0xBB, 0xBF, ..] => (3, 1, false),
        _ => (0, 1, false),
    };
    let reader = Cursor::new(start.split_off(mark)).chain(rest);
    Ok(match width {
        1 => Box::new(reader),
        _ => Box::new(Wide { reader, width, big_endian, high_surrogate: None, ready: Cursor::default() }),
    })
}

fn peek<'a>(mut reader: Box<dyn Read + 'a>) -> io::Result<(Vec<u8>, Box<dyn Read + 'a>)> {
    let mut start = Vec::new();
    reader.by_ref().take(4).read_to_end(&mut start)?;
    Ok((start, reader))
}

/// Bytes that are not valid become U+FFFD, so a Latin-1 comment does not spoil a graph.
pub(super) fn lossy(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}

/// A web page or a chat gives no-break spaces for those that were typed.
pub(super) fn with_plain_spaces(text: &str) -> Cow<'_, str> {
    if memchr::memmem::find(text.as_bytes(), "\u{a0}".as_bytes()).is_some() {
        text.replace('\u{a0}', " ").into()
    } else {
        text.into()
    }
}

pub(super) fn with_plain_newlines(text: String) -> String {
    if memchr::memchr(b'\r', text.as_bytes()).is_some() { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}

struct Counted<R> {
    reader: R,
    bytes: usize,
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.reader.read(buffer).inspect(|read| self.bytes += read)
    }
}

struct Unpacked<R> {
    decoder: MultiGzDecoder<Counted<R>>,
    bytes: usize,
}

impl<R: Read> Read for Unpacked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.decoder.read(buffer).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => io::Error::other("its gzip stream is cut off"),
            io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData => io::Error::other("its gzip stream is damaged"),
            _ => error,
        })?;
        self.bytes += read;
        if self.bytes > limits::WHOLE_BYTES && self.bytes / limits::GZIP_RATIO > self.decoder.get_ref().bytes {
            let message = format!("it unpacks to more than {} times its size, which is the limit", limits::GZIP_RATIO);
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
        }
        Ok(read)
    }
}

/// Converts UTF-16 or UTF-32.
struct Wide<R> {
    reader: R,
    width: usize,
    big_endian: bool,
    high_surrogate: Option<u32>,
    ready: Cursor<Vec<u8>>,
}

impl<R: Read> Read for Wide<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        const CHUNK_BYTES: u64 = 1 << 16;
        if self.ready.position() == self.ready.get_ref().len() as u64 {
            let (mut raw, mut text) = (Vec::new(), String::new());
            self.reader.by_ref().take(CHUNK_BYTES).read_to_end(&mut raw)?;
            for bytes in raw.chunks_exact(self.width) {
                let push = |unit: u32, &byte: &u8| unit << 8 | u32::from(byte);
                let unit = if self.big_endian { bytes.iter().fold(0, push) } else { bytes.iter().rfold(0, push) };
                let point = match (self.high_surrogate.take(), unit) {
                    (_, 0xD800..0xDC00) => {
                        self.high_surrogate = Some(unit);
                        continue;
                    }
                    (Some(high), 0xDC00..0xE000) => 0x10000 + ((high - 0xD800) << 10) + (unit - 0xDC00),
                    _ => unit,
                };
                text.push(char::from_u32(point).unwrap_or(char::REPLACEMENT_CHARACTER));
            }
            self.ready = Cursor::new(text.into_bytes());
        }
        self.ready.read(buffer)
    }
}
