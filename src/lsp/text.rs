//! A document's text as the client has it, and the protocol's positions in it.

use std::ops::Range;

use gen_lsp_types as lsp;

use crate::source::{Ruler, Unit};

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
        offered
            .find_map(|name| known.into_iter().find(|encoding| encoding.name() == name))
            .unwrap_or_default()
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Encoding::Utf8 => "utf-8",
            Encoding::Utf16 => "utf-16",
            Encoding::Utf32 => "utf-32",
        }
    }

    fn unit(self) -> Unit {
        match self {
            Encoding::Utf8 => Unit::Byte,
            Encoding::Utf16 => Unit::Utf16,
            Encoding::Utf32 => Unit::Character,
        }
    }
}

pub(super) struct Text {
    text: String,
    line_starts: Vec<usize>,
    characters: Ruler,
    /// In the client's encoding.
    units: Ruler,
}

/// Where the lines of a part of `text` start. After a final line ending comes an empty one.
fn line_starts(text: &str, part: Range<usize>) -> Vec<usize> {
    let bytes = &text.as_bytes()[part.clone()];
    let ends =
        memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&end| !bytes[end..].starts_with(b"\r\n"));
    std::iter::once(part.start)
        .chain(ends.map(|end| part.start + end + 1))
        .collect()
}

impl Text {
    pub(super) fn new(text: String, encoding: Encoding) -> Text {
        let (characters, units) = (Ruler::new(Unit::Character), Ruler::new(encoding.unit()));
        Text {
            line_starts: line_starts(&text, 0..text.len()),
            text,
            characters,
            units,
        }
    }

    pub(super) fn as_str(&self) -> &str {
        &self.text
    }

    /// Replaces a range, or else everything.
    pub(super) fn replace(&mut self, range: Option<lsp::Range>, new: &str) {
        let bytes = range.map_or(0..self.text.len(), |range| self.bytes(range));
        let line_after = |offset: usize| self.line_starts.partition_point(|&start| start <= offset);
        // The line before is read again too, since its `\r` may now have a `\n` after it.
        let touched = line_after(bytes.start).saturating_sub(2)..line_after(bytes.end);
        self.text.replace_range(bytes.clone(), new);
        self.line_starts[touched.end..]
            .iter_mut()
            .for_each(|start| *start = *start + new.len() - bytes.len());
        let mut starts = line_starts(
            &self.text,
            self.start(touched.start)..self.start(touched.end),
        );
        starts.pop_if(|_| touched.end < self.line_starts.len());
        self.line_starts.splice(touched, starts);
        self.characters.reset();
        self.units.reset();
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
        let end = self
            .characters
            .advance(&self.text, self.line(line), characters);
        lsp::Position::new(
            line as u32,
            self.units.length(&self.text, self.start(line)..end) as u32,
        )
    }

    /// How many characters of its line stand before a position.
    pub(super) fn characters_before(&self, position: lsp::Position) -> usize {
        self.characters.length(
            &self.text,
            self.start(position.line as usize)..self.offset(position),
        )
    }

    fn start(&self, line: usize) -> usize {
        self.line_starts
            .get(line)
            .copied()
            .unwrap_or(self.text.len())
    }

    fn line(&self, line: usize) -> Range<usize> {
        let (start, next) = (self.start(line), self.start(line.saturating_add(1)));
        start..start + self.text[start..next].trim_end_matches(['\n', '\r']).len()
    }

    /// A position past the end of its line is that end, and one within a character is its start.
    fn offset(&self, position: lsp::Position) -> usize {
        self.units.advance(
            &self.text,
            self.line(position.line as usize),
            position.character as usize,
        )
    }

    fn bytes(&self, range: lsp::Range) -> Range<usize> {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        start.min(end)..start.max(end)
    }
}
