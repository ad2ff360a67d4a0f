//! Turns a file into text, and offsets in that text into lines and columns. Start at [`Source`].

mod decode;
mod sniff;

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;
use std::sync::OnceLock;

use crate::limits;

/// The decoded text of one file.
#[derive(Clone, Debug, Default)]
pub struct Source {
    text: String,
    /// Built on first use: a clean file never needs it.
    line_starts: OnceLock<Vec<u32>>,
}

/// A line and a column. Both start at 1, and columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Position {
    /// The line.
    pub line: usize,
    /// The column.
    pub column: usize,
}

impl Source {
    /// Reads and decodes a file.
    ///
    /// # Errors
    /// If the file cannot be read, or is larger than [`limits::FILE_BYTES`].
    pub fn read(path: impl AsRef<Path>) -> io::Result<Source> {
        let file = File::open(path)?;
        let size = usize::try_from(file.metadata()?.len()).unwrap_or(usize::MAX);
        within_limit(size)?;
        Source::read_into(file, Vec::with_capacity(size + 1))
    }

    /// Reads and decodes a stream, such as standard input or a slice of bytes.
    ///
    /// UTF-8, UTF-16 and UTF-32 are recognised, and every kind of line ending becomes `\n`.
    ///
    /// # Errors
    /// If the stream fails, or is longer than [`limits::FILE_BYTES`].
    pub fn from_reader(reader: impl Read) -> io::Result<Source> {
        Source::read_into(reader, Vec::new())
    }

    /// Takes text that is already in memory.
    ///
    /// # Errors
    /// If it is longer than [`limits::FILE_BYTES`].
    pub fn from_text(text: &str) -> io::Result<Source> {
        Source::read_into(text.as_bytes(), Vec::with_capacity(text.len().min(limits::FILE_BYTES)))
    }

    fn read_into(reader: impl Read, mut bytes: Vec<u8>) -> io::Result<Source> {
        reader.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        within_limit(bytes.len())?;
        Ok(Source { text: decode::decode(bytes), line_starts: OnceLock::new() })
    }

    /// The text that [`Span`](crate::Span)s index.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Where the byte at `offset` is.
    pub fn position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.line_of(offset);
        Position { line, column: self.text[self.line_range(line).start..offset].chars().count() + 1 }
    }

    pub(crate) fn line_of(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start as usize <= offset)
    }

    /// The bytes of a line, without its ending.
    pub(crate) fn line_range(&self, line: usize) -> Range<usize> {
        let starts = self.line_starts();
        starts[line - 1] as usize..starts.get(line).map_or(self.text.len(), |&next| next as usize - 1)
    }

    /// What a file with no graph seems to be, as the end of a sentence: "is empty".
    pub(crate) fn appearance(&self) -> &'static str {
        sniff::appearance(&self.text)
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let later = memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|newline| newline as u32 + 1);
            std::iter::once(0).chain(later).collect()
        })
    }
}

fn within_limit(bytes: usize) -> io::Result<()> {
    if bytes > limits::FILE_BYTES {
        let message = format!("it is larger than the limit of {} MiB", limits::FILE_BYTES >> 20);
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
    }
    Ok(())
}

/// The reason for an I/O error alone, without the path and error number that libraries add.
pub(crate) fn cause(error: &dyn std::fmt::Display) -> String {
    let text = error.to_string();
    let reason = text.split(" (os error").next().and_then(|reason| reason.rsplit(": ").next()).unwrap_or_default();
    let (first, rest) = reason.split_at_checked(1).unwrap_or_default();
    first.to_lowercase() + rest
}
