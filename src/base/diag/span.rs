//! Places in a source text.

use std::ops::Range;

/// A range of bytes in the decoded text of a [`Source`](crate::Source).
///
/// Nodes that a program built have no text, and carry [`Span::NONE`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    /// No place in any text.
    pub const NONE: Span = Span { start: 0, end: 0 };

    /// Offsets fit, because [`FILE_BYTES`](crate::base::limits::FILE_BYTES) bounds every text.
    pub(crate) fn new(range: Range<usize>) -> Span {
        Span {
            start: range.start as u32,
            end: range.end as u32,
        }
    }

    /// The bytes that the span covers.
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// From the start of this span to the end of `last`.
    pub(crate) fn to(self, last: Span) -> Span {
        Span {
            start: self.start,
            end: last.end.max(self.end),
        }
    }

    /// The least span that covers all of these, if any has a place.
    pub(crate) fn around(spans: impl Iterator<Item = Span>) -> Option<Span> {
        spans
            .filter(|&span| span != Span::NONE)
            .reduce(|a, b| a.min(b).to(a).to(b))
    }
}
