//! A document's text as the client has it, and the protocol's positions in it.

use std::ops::Range;

use gen_lsp_types as lsp;

/// What the `character` of a position counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Encoding {
    Utf8,
    #[default]
    Utf16,
    Utf32,
}

impl Encoding {
    /// The first that the client offers and that is known, as it lists them by preference.
    pub(super) fn negotiate<'a>(mut offered: impl Iterator<Item = &'a str>) -> Encoding {
        let known = [Encoding::Utf8, Encoding::Utf16, Encoding::Utf32];
        offered.find_map(|name| known.into_iter().find(|encoding| encoding.name() == name)).unwrap_or_default()
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Encoding::Utf8 => "utf-8",
            Encoding::Utf16 => "utf-16",
            Encoding::Utf32 => "utf-32",
        }
    }

    fn units(self, c: char) -> u32 {
        match self {
            Encoding::Utf8 => c.len_utf8() as u32,
            Encoding::Utf16 => c.len_utf16() as u32,
            Encoding::Utf32 => 1,
        }
    }
}

pub(super) struct Text {
    text: String,
    lines: Vec<Line>,
    encoding: Encoding,
}

struct Line {
    start: usize,
    /// Then its columns need no counting, which matters where one line holds all the inputs.
    is_ascii: bool,
}

/// The lines of a part of `text`. After a final line ending comes an empty one.
fn lines_of(text: &str, part: Range<usize>) -> Vec<Line> {
    let bytes = &text.as_bytes()[part.clone()];
    let ends = memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&end| !bytes[end..].starts_with(b"\r\n"));
    let mut next = 0;
    let line = |end: usize| {
        let start = std::mem::replace(&mut next, end + 1);
        Line { start: part.start + start, is_ascii: bytes[start..end].is_ascii() }
    };
    ends.chain([bytes.len()]).map(line).collect()
}

impl Text {
    pub(super) fn new(text: String, encoding: Encoding) -> Text {
        Text { lines: lines_of(&text, 0..text.len()), text, encoding }
    }

    pub(super) fn as_str(&self) -> &str {
        &self.text
    }

    /// Replaces a range, or else everything.
    pub(super) fn replace(&mut self, range: Option<lsp::Range>, new: &str) {
        let bytes = range.map_or(0..self.text.len(), |range| self.bytes(range));
        let line_after = |offset: usize| self.lines.partition_point(|line| line.start <= offset);
        // The line before is read again too, since its `\r` may now have a `\n` after it.
        let touched = line_after(bytes.start).saturating_sub(2)..line_after(bytes.end);
        self.text.replace_range(bytes.clone(), new);
        self.lines[touched.end..].iter_mut().for_each(|line| line.start = line.start + new.len() - bytes.len());
        let mut lines = lines_of(&self.text, self.start(touched.start)..self.start(touched.end));
        lines.pop_if(|_| touched.end < self.lines.len());
        self.lines.splice(touched, lines);
    }

    pub(super) fn slice(&self, range: lsp::Range) -> &str {
        &self.text[self.bytes(range)]
    }

    /// Every line, without its ending.
    pub(super) fn lines(&self) -> impl Iterator<Item = &str> {
        (0..self.lines.len()).map(|line| &self.text[self.line(line)])
    }

    /// The position after so many characters of a line.
    pub(super) fn position(&self, line: usize, characters: usize) -> lsp::Position {
        let text = &self.text[self.line(line)];
        let units = match self.is_ascii(line) {
            true => characters.min(text.len()) as u32,
            false => text.chars().take(characters).map(|c| self.encoding.units(c)).sum(),
        };
        lsp::Position::new(line as u32, units)
    }

    pub(super) fn is_ascii(&self, line: usize) -> bool {
        self.lines.get(line).is_none_or(|line| line.is_ascii)
    }

    /// How many characters of its line stand before a position.
    pub(super) fn characters_before(&self, position: lsp::Position) -> usize {
        self.text[self.line(position.line as usize).start..self.offset(position)].chars().count()
    }

    fn start(&self, line: usize) -> usize {
        self.lines.get(line).map_or(self.text.len(), |line| line.start)
    }

    fn line(&self, line: usize) -> Range<usize> {
        let (start, next) = (self.start(line), self.start(line.saturating_add(1)));
        start..start + self.text[start..next].trim_end_matches(['\n', '\r']).len()
    }

    /// A position past the end of its line is that end, and one within a character is its start.
    fn offset(&self, position: lsp::Position) -> usize {
        let (line, mut units) = (self.line(position.line as usize), 0);
        if self.is_ascii(position.line as usize) {
            return line.start + line.len().min(position.character as usize);
        }
        let reaches = |&(_, c): &(usize, char)| {
            units += self.encoding.units(c);
            units > position.character
        };
        self.text[line.clone()].char_indices().find(reaches).map_or(line.end, |(offset, _)| line.start + offset)
    }

    fn bytes(&self, range: lsp::Range) -> Range<usize> {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        start.min(end)..start.max(end)
    }
}
