//! Turns a file into text, and offsets in that text into lines and columns. Start at [`Source`].
//!
//! A file whose graphs stand in it as plain Python is kept whole. Of any other, such as a log, only
//! the graphs are kept, without line prefixes and colours, and with a map back to their places.

mod decode;
mod extract;
mod landmarks;
mod pieces;
mod prefix;
mod provenance;
mod ruler;
mod sniff;

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;
use std::sync::OnceLock;

pub(crate) use decode::exact_bytes;
pub(crate) use landmarks::Form;
pub(crate) use pieces::{is_binary, pieces};
pub(crate) use provenance::Provenance;
pub(crate) use ruler::{Ruler, Unit};

use self::extract::Extractor;
use crate::base::limits;

/// The decoded text of one file, or of the graphs in a log.
#[derive(Clone, Debug, Default)]
pub struct Source {
    text: String,
    /// Built on first use: a clean file never needs it.
    line_starts: OnceLock<Vec<u32>>,
    columns: Ruler,
    /// Where each run of `text` starts, and its place in the file. Empty if the text is the file's.
    places: Vec<(usize, Position)>,
    /// Empty if the text is the file's.
    sections: Vec<Section>,
    /// What the file looked like, if the text is not all of it.
    appearance: Option<&'static str>,
}

/// One graph's part of the text that was taken out of a log. It ends where the next begins.
#[derive(Clone, Debug, Default)]
pub(crate) struct Section {
    start: usize,
    pub(crate) form: Form,
    pub(crate) provenance: Provenance,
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
    /// If the file cannot be read, or is larger than 256 MiB.
    pub fn read(path: impl AsRef<Path>) -> io::Result<Source> {
        Source::from_utf8(read_utf8(path.as_ref())?)
    }

    /// Reads a file that is no dump, such as a sidecar, so that nothing in it is taken for a graph.
    pub(crate) fn read_document(path: &Path) -> io::Result<Source> {
        Ok(Source::verbatim(decode::lossy(read_utf8(path)?)))
    }

    /// Reads a document that people edit, in which no-break spaces from a web page stand for plain ones.
    /// The error names the file.
    pub(crate) fn read_pasted(path: &Path) -> io::Result<Source> {
        let mut source = Source::read_document(path).map_err(|error| unreadable(path, &error))?;
        if let Cow::Owned(spaced) = decode::with_plain_spaces(&source.text) {
            source.text = spaced;
        }
        Ok(source)
    }

    /// Reads and decodes a stream, such as standard input or a slice of bytes.
    ///
    /// gzip, UTF-8, UTF-16 and UTF-32 are recognised, and every kind of line ending becomes `\n`.
    ///
    /// # Errors
    /// If the stream fails, or is longer than 256 MiB.
    pub fn from_reader(reader: impl Read) -> io::Result<Source> {
        Source::from_utf8(to_utf8(reader, 0)?)
    }

    /// Takes text that is already in memory.
    ///
    /// # Errors
    /// If it is longer than 256 MiB.
    pub fn from_text(text: &str) -> io::Result<Source> {
        Source::from_utf8(to_utf8(text.as_bytes(), text.len())?)
    }

    fn from_utf8(bytes: Vec<u8>) -> io::Result<Source> {
        let mut text = decode::lossy(bytes);
        if let Cow::Owned(spaced) = decode::with_plain_spaces(&text)
            && landmarks::has_forward(&spaced)
        {
            text = spaced;
        }
        if !landmarks::is_plain(&text) {
            let mut graphs = Source { appearance: Some(sniff::appearance(&text)), ..Source::default() };
            Extractor::new(text.as_bytes(), !text.contains('\n')).try_for_each(|graph| graphs.append(graph?))?;
            if !graphs.sections.is_empty() {
                return Ok(graphs);
            }
        }
        Ok(Source::verbatim(text))
    }

    fn verbatim(text: String) -> Source {
        Source { text: decode::with_plain_newlines(text), ..Source::default() }
    }

    /// The text that [`Span`](crate::Span)s index.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether the text is all of the file, and not only the graphs that were taken out of it.
    pub fn is_verbatim(&self) -> bool {
        self.places.is_empty()
    }

    /// Where the byte at `offset` of the text is in the file.
    pub fn position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let (start, place) = match self.places[..self.places.partition_point(|run| run.0 <= offset)].last() {
            Some(&run) => run,
            None => (self.line_range(self.line_of(offset)).start, Position { line: self.line_of(offset), column: 1 }),
        };
        Position { column: place.column + self.columns.length(&self.text, start..offset), ..place }
    }

    /// The parts of the text that are read apart.
    pub(crate) fn sections(&self) -> impl Iterator<Item = (Range<usize>, Section)> {
        let whole = self.sections.is_empty().then(Section::default);
        let ends = self.sections.iter().skip(1).map(|next| next.start).chain([self.text.len()]);
        self.sections.iter().cloned().chain(whole).zip(ends).map(|(section, end)| (section.start..end, section))
    }

    /// Adds more graphs of the same log.
    pub(crate) fn append(&mut self, other: Source) -> io::Result<()> {
        let shift = self.text.len();
        within_limit(shift + other.text.len())?;
        self.text.push_str(&other.text);
        self.places.extend(other.places.into_iter().map(|(start, place)| (start + shift, place)));
        self.sections
            .extend(other.sections.into_iter().map(|section| Section { start: section.start + shift, ..section }));
        self.forget_measures();
        Ok(())
    }

    /// Adds one line of another piece of the same log, and gives the offset at which it now starts.
    pub(crate) fn quote(&mut self, other: &Source, line: usize) -> usize {
        let (range, shift) = (other.line_range(line), self.text.len());
        self.push(&other.text[range.clone()], other.position(range.start));
        let later = other.places[other.places.partition_point(|run| run.0 <= range.start)..].iter();
        let within = later.take_while(|run| run.0 <= range.end);
        self.places.extend(within.map(|&(start, place)| (start - range.start + shift, place)));
        self.text.push('\n');
        self.forget_measures();
        shift
    }

    fn forget_measures(&mut self) {
        self.line_starts.take();
        self.columns.reset();
    }

    fn push(&mut self, run: &str, place: Position) {
        self.places.pop_if(|last| last.0 == self.text.len());
        self.places.push((self.text.len(), place));
        self.text.push_str(run);
    }

    /// The line of the text, which for a log is not that of the file.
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
        self.appearance.unwrap_or_else(|| sniff::appearance(&self.text))
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let later = memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|newline| newline as u32 + 1);
            std::iter::once(0).chain(later).collect()
        })
    }
}

fn read_utf8(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let size = usize::try_from(file.metadata()?.len()).unwrap_or(usize::MAX);
    to_utf8(file, size)
}

fn to_utf8(reader: impl Read, least_bytes: usize) -> io::Result<Vec<u8>> {
    within_limit(least_bytes)?;
    read_within_limit(decode::utf8(reader)?, least_bytes)
}

/// All of a stream, as it is.
pub(crate) fn read_within_limit(reader: impl Read, likely_bytes: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(likely_bytes + 1);
    reader.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    within_limit(bytes.len()).map(|()| bytes)
}

fn within_limit(bytes: usize) -> io::Result<()> {
    if bytes > limits::FILE_BYTES {
        let message = format!("it is larger than the limit of {} MiB", limits::FILE_BYTES >> 20);
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
    }
    Ok(())
}

/// The same error, in words that name the path.
pub(crate) fn unreadable(path: &Path, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot read {}: {}", path.display(), cause(error)))
}

/// The reason for an I/O error alone, without the path and error number that libraries add.
pub(crate) fn cause(error: &dyn std::fmt::Display) -> String {
    let text = error.to_string();
    let reason = text.split(" (os error").next().and_then(|reason| reason.rsplit(": ").next()).unwrap_or_default();
    let (first, rest) = reason.split_at_checked(1).unwrap_or_default();
    first.to_lowercase() + rest
}
