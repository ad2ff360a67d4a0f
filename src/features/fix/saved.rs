//! Applies edits to a file's own bytes, so that its encoding and line endings are kept.

use super::Edit;
use crate::source::{Position, Source};

#[derive(Clone, Copy)]
enum Encoding {
    Utf8,
    /// UTF-16 or UTF-32, by the bytes in a unit.
    Wide {
        unit: usize,
        big_endian: bool,
    },
}

const ENCODINGS: [Encoding; 5] = [
    Encoding::Utf8,
    Encoding::Wide { unit: 2, big_endian: false },
    Encoding::Wide { unit: 2, big_endian: true },
    Encoding::Wide { unit: 4, big_endian: false },
    Encoding::Wide { unit: 4, big_endian: true },
];

/// `None` unless what each edit replaces is found at its line and column, in one of the encodings.
pub(super) fn splice<'a>(bytes: &[u8], source: &Source, edits: impl Iterator<Item = &'a Edit>) -> Option<Vec<u8>> {
    let mut edits: Vec<&Edit> = edits.collect();
    edits.sort_by_key(|edit| edit.span);
    let starts: Vec<Position> = edits.iter().map(|edit| source.position(edit.span.range().start)).collect();
    ENCODINGS.into_iter().find_map(|encoding| {
        let (mut edited, mut done, mut places) = (Vec::with_capacity(bytes.len()), 0, encoding.places(bytes));
        for (edit, start) in edits.iter().zip(&starts) {
            let (offset, _) = places.find(|&(_, place)| place == (start.line, start.column))?;
            let old = encoding.encode(&source.text()[edit.span.range()]);
            edited.extend_from_slice(bytes.get(done..offset).filter(|_| bytes[offset..].starts_with(&old))?);
            edited.extend(encoding.encode(&edit.text));
            done = offset + old.len();
        }
        edited.extend_from_slice(&bytes[done..]);
        Some(edited)
    })
}

impl Encoding {
    fn encode(self, text: &str) -> Vec<u8> {
        let Encoding::Wide { unit, big_endian } = self else { return text.into() };
        let units: Vec<u32> = if unit == 2 {
            text.encode_utf16().map(u32::from).collect()
        } else {
            text.chars().map(u32::from).collect()
        };
        let byte =
            move |value: u32, index: usize| value.to_le_bytes()[if big_endian { unit - 1 - index } else { index }];
        units.into_iter().flat_map(|value| (0..unit).map(move |index| byte(value, index))).collect()
    }

    /// Each character's offset and first code unit. What is not valid counts as a [`Source`] counts it.
    fn characters(self, bytes: &[u8]) -> Box<dyn Iterator<Item = (usize, u32)> + '_> {
        let Encoding::Wide { unit, big_endian } = self else {
            return Box::new(
                bytes
                    .utf8_chunks()
                    .scan(0, |next, chunk| {
                        let (start, valid) = (*next, chunk.valid());
                        *next += valid.len() + chunk.invalid().len();
                        let invalid =
                            (!chunk.invalid().is_empty()).then_some((valid.len(), char::REPLACEMENT_CHARACTER));
                        Some(valid.char_indices().chain(invalid).map(move |(offset, c)| (start + offset, c.into())))
                    })
                    .flatten(),
            );
        };
        let push = |value: u32, &byte: &u8| value << 8 | u32::from(byte);
        let units = bytes.chunks_exact(unit).map(move |raw| match big_endian {
            true => raw.iter().fold(0, push),
            false => raw.iter().rfold(0, push),
        });
        let mut previous = 0;
        Box::new((0..).step_by(unit).zip(units).filter(move |&(_, value)| {
            let first = std::mem::replace(&mut previous, value);
            !(unit == 2 && (0xD800..0xDC00).contains(&first) && (0xDC00..0xE000).contains(&value))
        }))
    }

    /// Each character's offset, with its line and column.
    fn places(self, bytes: &[u8]) -> impl Iterator<Item = (usize, (usize, usize))> {
        let (mut line, mut column, mut previous) = (1, 1, None);
        self.characters(bytes).filter_map(move |(offset, value)| {
            let (place, c) = ((line, column), char::from_u32(value));
            match (std::mem::replace(&mut previous, c), c) {
                (_, Some('\u{feff}')) if offset == 0 => return None,
                (Some('\r'), Some('\n')) => return None,
                (_, Some('\r' | '\n')) => (line, column) = (line + 1, 1),
                _ => column += 1,
            }
            Some((offset, place))
        })
    }
}
