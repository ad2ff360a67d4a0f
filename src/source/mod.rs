//! Turns a file into text, and offsets in that text into lines and columns. Start at [`Source`].
//!
//! A file whose graphs stand in it as plain Python is kept whole. Of any other, such as a log, only
//! the graphs are kept, without line prefixes and colours, and with a map back to their places.
//! What may have been a graph and was not kept is a flaw, which becomes a finding.

mod blocks;
mod columns;
mod decode;
mod extract;
mod flaw;
mod label;
mod landmarks;
mod line;
mod pieces;
mod prefix;
mod provenance;
mod pt2;
mod quoted;
pub(crate) mod remarks;
mod ruler;
mod shelf;
mod sniff;
mod strays;
mod unpack;
mod writer;

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

pub(crate) use decode::exact_bytes;
pub(crate) use landmarks::{Form, begins_like_a_type};
pub(crate) use pieces::{is_binary, pieces};
pub(crate) use provenance::{Provenance, without_attempt};
pub(crate) use pt2::Weights;
pub(crate) use ruler::{Ruler, Unit};
pub(crate) use shelf::{Shelf, Shelved};
pub(crate) use strays::unread_graphs;

use self::extract::Extractor;
use self::flaw::Flaw;
use self::line::Line;
use self::pt2::Opened;
use self::unpack::Damage;
use crate::base::diag::{Diagnostic, Span};
use crate::base::limits;
use crate::base::wording::cause;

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
    /// One that has no place in the text.
    flaw: Option<Flaw>,
}

/// One graph's part of the text that was taken out of a log or an archive. It ends where the next begins.
#[derive(Clone, Debug, Default)]
pub(crate) struct Section {
    start: usize,
    pub(crate) form: Form,
    pub(crate) provenance: Provenance,
    /// If the graph is a program of a `.pt2` archive.
    pub(crate) weights: Option<Arc<Weights>>,
    /// If the part is no graph, but the line that shows this flaw.
    flaw: Option<Flaw>,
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
    /// Reads and decodes a file. A `.pt2` archive gives the text that `print(program)` would.
    ///
    /// # Errors
    /// If the file cannot be read, or is larger than 256 MiB.
    pub fn read(path: impl AsRef<Path>) -> io::Result<Source> {
        let file = File::open(&path)?;
        let size = usize::try_from(file.metadata()?.len()).unwrap_or(usize::MAX);
        Source::from_stream(file, size, Some(path.as_ref()))
    }

    /// Reads a file that is no dump, such as a sidecar, so that nothing in it is taken for a graph.
    pub(crate) fn read_document(path: &Path) -> io::Result<Source> {
        let (file, size) = open(path)?;
        let bytes = read_within_limit(decode::utf8(file)?, size)?;
        if sniff::is_wide(&bytes) {
            return Err(io::Error::new(
                io::ErrorKind::InvalidData,
                format!("it {}; {}", flaw::WIDE, flaw::WIDE_HELP),
            ));
        }
        Ok(Source::verbatim(decode::lossy(bytes)))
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
    /// It may be packed with gzip or zstd. It is UTF-8, unless a byte order mark says that it is UTF-16. Every kind
    /// of line ending becomes `\n`. A damaged archive is read as far as it goes, and gets a finding when it is parsed.
    ///
    /// # Errors
    /// If the stream fails, or is longer than 256 MiB.
    pub fn from_reader(reader: impl Read) -> io::Result<Source> {
        Source::from_stream(reader, 0, None)
    }

    /// Takes text that is already in memory.
    ///
    /// # Errors
    /// If it is longer than 256 MiB.
    pub fn from_text(text: &str) -> io::Result<Source> {
        within_limit(text.len())?;
        Source::from_stream(text.as_bytes(), text.len(), None)
    }

    fn from_stream(
        reader: impl Read,
        likely_bytes: usize,
        path: Option<&Path>,
    ) -> io::Result<Source> {
        let reader = match pt2::open(reader, path)? {
            Opened::Stream(reader) => reader,
            Opened::Archive(programs) => return Ok(programs),
        };
        within_limit(likely_bytes)?;
        let mut bytes = Vec::with_capacity(likely_bytes + 1);
        let damage = Damage::behind(
            decode::utf8(reader)?
                .take(limits::FILE_BYTES as u64 + 1)
                .read_to_end(&mut bytes),
        )?;
        within_limit(bytes.len())?;
        Source::from_utf8(bytes, damage)
    }

    fn from_utf8(bytes: Vec<u8>, damage: Option<Damage>) -> io::Result<Source> {
        let text = decode::lossy(bytes);
        if sniff::is_wide(text.as_bytes()) && landmarks::is_in(&text.replace('\0', "")) {
            return Ok(Source {
                flaw: Some(Flaw::Wide),
                ..Source::default()
            });
        }
        Ok(Source {
            flaw: damage.map(Flaw::Damaged),
            ..Source::from_string(text)?
        })
    }

    fn from_string(mut text: String) -> io::Result<Source> {
        if let Cow::Owned(spaced) = decode::with_plain_spaces(&text)
            && spaced.contains(landmarks::FORWARD)
        {
            text = spaced;
        }
        if !landmarks::is_plain(&text) {
            let mut graphs = Source {
                appearance: Some(sniff::appearance(&text)),
                ..Source::default()
            };
            Extractor::new(text.as_bytes(), !text.contains('\n'))
                .try_for_each(|graph| graphs.append(graph?))?;
            if !graphs.sections.is_empty() {
                return Ok(graphs);
            }
        }
        Ok(Source::verbatim(text))
    }

    fn verbatim(text: String) -> Source {
        Source {
            text: decode::with_plain_newlines(text),
            ..Source::default()
        }
    }

    /// The start of a line's rest, as the sign of a flaw.
    fn quoting(line: &Line<'_>, start: usize, flaw: Flaw) -> Source {
        const LONGEST: usize = 200;
        let mut source = Source {
            sections: vec![Section {
                flaw: Some(flaw),
                ..Section::default()
            }],
            ..Source::default()
        };
        source.push_line(
            line,
            [
                start..start,
                start..line.text.floor_char_boundary(start + LONGEST),
            ],
        );
        source
    }

    /// The text that [`Span`]s index.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether the text is all of the file, and not only the graphs that were taken out of it.
    pub fn is_verbatim(&self) -> bool {
        self.places.is_empty() && self.sections.is_empty()
    }

    /// Where the byte at `offset` of the text is in the file.
    pub fn position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let (start, place) =
            match self.places[..self.places.partition_point(|run| run.0 <= offset)].last() {
                Some(&run) => run,
                None => (
                    self.line_range(self.line_of(offset)).start,
                    Position {
                        line: self.line_of(offset),
                        column: 1,
                    },
                ),
            };
        Position {
            column: place.column + self.columns.length(&self.text, start..offset),
            ..place
        }
    }

    /// The parts of the text that are read apart.
    pub(crate) fn sections(&self) -> impl Iterator<Item = (Range<usize>, Section)> {
        self.all_sections()
            .filter(|(_, section)| section.flaw.is_none())
    }

    /// The findings about what the file may hold besides this text.
    pub(crate) fn flaws(&self) -> impl Iterator<Item = Diagnostic> {
        let quoted = self.all_sections().filter_map(|(part, section)| {
            Some(section.flaw?.finding(Span::new(part.start..part.end - 1)))
        });
        quoted.chain(self.flaw.map(|flaw| flaw.finding(Span::NONE)))
    }

    /// Whether this piece of a log shows that the earlier pieces have holes.
    pub(crate) fn is_thinned(&self) -> bool {
        self.sections
            .first()
            .is_some_and(|section| section.flaw == Some(Flaw::Thinned))
    }

    fn all_sections(&self) -> impl Iterator<Item = (Range<usize>, Section)> {
        let whole = self.sections.is_empty().then(Section::default);
        let ends = self
            .sections
            .iter()
            .skip(1)
            .map(|next| next.start)
            .chain([self.text.len()]);
        self.sections
            .iter()
            .cloned()
            .chain(whole)
            .zip(ends)
            .map(|(section, end)| (section.start..end, section))
    }

    /// Adds more graphs of the same log.
    pub(crate) fn append(&mut self, other: Source) -> io::Result<()> {
        if other.is_thinned() {
            *self = other;
            return Ok(());
        }
        self.flaw = self.flaw.or(other.flaw);
        let shift = self.text.len();
        within_limit(shift + other.text.len())?;
        self.text.push_str(&other.text);
        self.places.extend(
            other
                .places
                .into_iter()
                .map(|(start, place)| (start + shift, place)),
        );
        self.sections
            .extend(other.sections.into_iter().map(|section| Section {
                start: section.start + shift,
                ..section
            }));
        self.forget_measures();
        Ok(())
    }

    /// Adds one line of another piece of the same log, and gives the offset at which it now starts.
    pub(crate) fn quote(&mut self, other: &Source, line: usize) -> usize {
        let (range, shift) = (other.line_range(line), self.text.len());
        self.push(&other.text[range.clone()], other.position(range.start));
        let later = other.places[other.places.partition_point(|run| run.0 <= range.start)..].iter();
        let within = later.take_while(|run| run.0 <= range.end);
        self.places
            .extend(within.map(|&(start, place)| (start - range.start + shift, place)));
        self.text.push('\n');
        self.forget_measures();
        shift
    }

    fn forget_measures(&mut self) {
        self.line_starts.take();
        self.columns.reset();
    }

    /// Adds a line that is made of two parts of another: its margin and its code.
    fn push_line(&mut self, line: &Line<'_>, parts: [Range<usize>; 2]) {
        let mut walk = line.walk();
        parts
            .into_iter()
            .for_each(|part| walk.copy(part, |run, place| self.push(run, place)));
        self.text.push('\n');
    }

    fn push(&mut self, run: &str, place: Position) {
        self.places.pop_if(|last| last.0 == self.text.len());
        self.places.push((self.text.len(), place));
        self.text.push_str(run);
    }

    /// The line of the text, which for a log is not that of the file.
    pub(crate) fn line_of(&self, offset: usize) -> usize {
        self.line_starts()
            .partition_point(|&start| start as usize <= offset)
    }

    /// The bytes of a line, without its ending.
    pub(crate) fn line_range(&self, line: usize) -> Range<usize> {
        let starts = self.line_starts();
        starts[line - 1] as usize
            ..starts
                .get(line)
                .map_or(self.text.len(), |&next| next as usize - 1)
    }

    /// What a file with no graph seems to be, as the end of a sentence: "is empty".
    pub(crate) fn appearance(&self) -> &'static str {
        self.appearance
            .unwrap_or_else(|| sniff::appearance(&self.text))
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let later =
                memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|newline| newline as u32 + 1);
            std::iter::once(0).chain(later).collect()
        })
    }
}

/// A file that is within the limit, and its size.
fn open(path: &Path) -> io::Result<(File, usize)> {
    let file = File::open(path)?;
    let size = usize::try_from(file.metadata()?.len()).unwrap_or(usize::MAX);
    within_limit(size).map(|()| (file, size))
}

/// All of a stream, as it is.
pub(crate) fn read_within_limit(reader: impl Read, likely_bytes: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(likely_bytes + 1);
    reader
        .take(limits::FILE_BYTES as u64 + 1)
        .read_to_end(&mut bytes)?;
    within_limit(bytes.len()).map(|()| bytes)
}

fn within_limit(bytes: usize) -> io::Result<()> {
    if bytes > limits::FILE_BYTES {
        let message = format!(
            "it is larger than the limit of {} MiB",
            limits::FILE_BYTES >> 20
        );
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
    }
    Ok(())
}

/// The same error, in words that name the path.
pub(crate) fn unreadable(path: &Path, error: &io::Error) -> io::Error {
    io::Error::new(
        error.kind(),
        format!("cannot read {}: {}", path.display(), cause(error)),
    )
}
