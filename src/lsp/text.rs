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
    line_starts: Vec<usize>,
    encoding: Encoding,
}

impl Text {
    pub(super) fn new(text: String, encoding: Encoding) -> Text {
        let bytes = text.as_bytes();
        let ends = memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&end| !bytes[end..].starts_with(b"\r\n"));
        Text { line_starts: std::iter::once(0).chain(ends.map(|end| end + 1)).collect(), text, encoding }
    }

    pub(super) fn as_str(&self) -> &str {
        &self.text
    }

    /// Replaces a range, or else everything.
    pub(super) fn replace(&mut self, range: Option<lsp::Range>, new: &str) {
        let bytes = range.map_or(0..self.text.len(), |range| self.bytes(range));
        let mut text = std::mem::take(&mut self.text);
        text.replace_range(bytes, new);
        *self = Text::new(text, self.encoding);
    }

    pub(super) fn slice(&self, range: lsp::Range) -> &str {
        &self.text[self.bytes(range)]
    }

    /// Every line, without its ending.
    pub(super) fn lines(&self) -> impl Iterator<Item = &str> {
        (0..self.line_starts.len()).map(|line| &self.text[self.line(line)])
    }

    /// The position after so many characters of a line.
    pub(super) fn position(&self, line: usize, characters: usize) -> lsp::Position {
        let before = self.text[self.line(line)].chars().take(characters);
        lsp::Position::new(line as u32, before.map(|c| self.encoding.units(c)).sum())
    }

    /// How many characters of its line stand before a position.
    pub(super) fn characters_before(&self, position: lsp::Position) -> usize {
        self.text[self.line(position.line as usize).start..self.offset(position)].chars().count()
    }

    fn line(&self, line: usize) -> Range<usize> {
        let start = |line: usize| self.line_starts.get(line).copied().unwrap_or(self.text.len());
        start(line)..start(line) + self.text[start(line)..start(line + 1)].trim_end_matches(['\n', '\r']).len()
    }

    /// A position past the end of its line is that end, and one within a character is its start.
    fn offset(&self, position: lsp::Position) -> usize {
        let (line, mut units) = (self.line(position.line as usize), 0);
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
