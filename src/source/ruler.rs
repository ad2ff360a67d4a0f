//! Columns in long lines. One line can hold every input of a graph, and counting from its start for each is quadratic.

use std::ops::Range;
use std::sync::OnceLock;

const BYTES_BETWEEN_MARKS: usize = 512;

/// What a column counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Unit {
    Byte,
    Utf16,
    #[default]
    Character,
}

impl Unit {
    /// A character's units all count at its first byte.
    fn count(self, bytes: &[u8]) -> usize {
        let characters = || bytes.iter().filter(|&&byte| byte & 0xC0 != 0x80).count();
        match self {
            Unit::Byte => bytes.len(),
            Unit::Utf16 => characters() + bytes.iter().filter(|&&byte| byte >= 0xF0).count(),
            Unit::Character => characters(),
        }
    }
}

/// Measures one text, which every call must be given.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ruler {
    unit: Unit,
    /// The units before each mark. Built when a long range is first measured.
    marks: OnceLock<Vec<usize>>,
}

impl Ruler {
    pub(crate) fn new(unit: Unit) -> Ruler {
        Ruler {
            unit,
            marks: OnceLock::new(),
        }
    }

    /// Must follow each change of the text.
    pub(crate) fn reset(&mut self) {
        self.marks.take();
    }

    pub(crate) fn length(&self, text: &str, range: Range<usize>) -> usize {
        match range.len() <= BYTES_BETWEEN_MARKS {
            true => self.unit.count(&text.as_bytes()[range]),
            false => self.before(text, range.end) - self.before(text, range.start),
        }
    }

    /// The offset after so many units of a range. Within a character it is its start, and past the end it is the end.
    pub(crate) fn advance(&self, text: &str, range: Range<usize>, units: usize) -> usize {
        // Where each byte is a character, it is a unit of every kind too.
        let guess = range.start.saturating_add(units).min(range.end);
        if guess - range.start <= BYTES_BETWEEN_MARKS
            && text.as_bytes()[range.start..guess].is_ascii()
        {
            return guess;
        }
        let (mut fits, mut past) = (guess, range.end + 1);
        while fits + 1 < past {
            let middle = fits.midpoint(past);
            if self.length(text, range.start..text.floor_char_boundary(middle)) <= units {
                fits = middle;
            } else {
                past = middle;
            }
        }
        text.floor_char_boundary(fits)
    }

    fn before(&self, text: &str, offset: usize) -> usize {
        let marks = self.marks.get_or_init(|| {
            let later = text
                .as_bytes()
                .chunks(BYTES_BETWEEN_MARKS)
                .scan(0, |total, chunk| {
                    *total += self.unit.count(chunk);
                    Some(*total)
                });
            std::iter::once(0).chain(later).collect()
        });
        let mark = offset / BYTES_BETWEEN_MARKS;
        marks[mark]
            + self
                .unit
                .count(&text.as_bytes()[mark * BYTES_BETWEEN_MARKS..offset])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_counting_from_the_start() {
        let text = format!("é\n{}{}\nrest", "a".repeat(700), "ab→é😀".repeat(150));
        let line = 3..text.len() - 5;
        for unit in [Unit::Byte, Unit::Utf16, Unit::Character] {
            let (ruler, mut units) = (Ruler::new(unit), 0);
            for (offset, c) in text[line.clone()]
                .char_indices()
                .map(|(offset, c)| (line.start + offset, c))
            {
                assert_eq!(ruler.length(&text, line.start..offset), units);
                let own = match unit {
                    Unit::Byte => c.len_utf8(),
                    Unit::Utf16 => c.len_utf16(),
                    Unit::Character => 1,
                };
                for within in units..units + own {
                    assert_eq!(
                        ruler.advance(&text, line.clone(), within),
                        offset,
                        "{unit:?}"
                    );
                }
                units += own;
            }
            for past in [units, units + 1, usize::MAX] {
                assert_eq!(ruler.advance(&text, line.clone(), past), line.end);
            }
        }
    }
}
