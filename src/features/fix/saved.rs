//! Applies edits to a file's own bytes, so that its encoding and line endings are kept.

use super::Edit;
use crate::base::arrange::Arrange;
use crate::source::{Position, Source};

/// `None` unless what each edit replaces is found at its line and column.
pub(super) fn splice<'a>(
    bytes: &[u8],
    source: &Source,
    edits: impl Iterator<Item = &'a Edit>,
) -> Option<Vec<u8>> {
    type ByteOrder = (fn([u8; 2]) -> u16, fn(u16) -> [u8; 2]);
    let (read, write): ByteOrder = match bytes {
        [0xFF, 0xFE, ..] => (u16::from_le_bytes, u16::to_le_bytes),
        [0xFE, 0xFF, ..] => (u16::from_be_bytes, u16::to_be_bytes),
        _ => return splice_utf8(bytes, source, edits),
    };
    // Only valid UTF-16 comes back from UTF-8 as it was.
    let (units, []) = bytes.as_chunks() else {
        return None;
    };
    let text = String::from_utf16(&Vec::from_iter(units.iter().copied().map(read))).ok()?;
    let edited = String::from_utf8(splice_utf8(text.as_bytes(), source, edits)?).ok()?;
    Some(edited.encode_utf16().flat_map(write).collect())
}

fn splice_utf8<'a>(
    bytes: &[u8],
    source: &Source,
    edits: impl Iterator<Item = &'a Edit>,
) -> Option<Vec<u8>> {
    let mut edits = Vec::from_iter(edits);
    edits.arrange_by(|edit| edit.span);
    let (mut edited, mut done, mut places) = (Vec::with_capacity(bytes.len()), 0, places(bytes));
    for edit in edits {
        let start = source.position(edit.span.range().start);
        let (offset, _) = places.find(|&(_, place)| place == start)?;
        let old = source.text()[edit.span.range()].as_bytes();
        edited.extend_from_slice(
            bytes
                .get(done..offset)
                .filter(|_| bytes[offset..].starts_with(old))?,
        );
        edited.extend_from_slice(edit.text.as_bytes());
        done = offset + old.len();
    }
    edited.extend_from_slice(&bytes[done..]);
    Some(edited)
}

/// Each character's offset and place. A run of bytes that is not valid counts as one, as it does in a [`Source`].
fn places(bytes: &[u8]) -> impl Iterator<Item = (usize, Position)> {
    let characters = bytes.utf8_chunks().flat_map(|chunk| {
        let invalid = (!chunk.invalid().is_empty())
            .then_some((char::REPLACEMENT_CHARACTER, chunk.invalid().len()));
        chunk
            .valid()
            .chars()
            .map(|c| (c, c.len_utf8()))
            .chain(invalid)
    });
    let (mut end, mut next, mut previous) = (0, Position { line: 1, column: 1 }, None);
    characters.filter_map(move |(c, length)| {
        let (offset, place) = (end, next);
        end += length;
        match (previous.replace(c), c) {
            (None, '\u{feff}') | (Some('\r'), '\n') => return None,
            (_, '\r' | '\n') => {
                next = Position {
                    line: place.line + 1,
                    column: 1,
                }
            }
            _ => next.column += 1,
        }
        Some((offset, place))
    })
}
