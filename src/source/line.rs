//! A line of text that knows where each of its characters stands in the file.

use std::borrow::Cow;
use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::Position;

pub(super) struct Line<'a> {
    pub(super) text: Cow<'a, str>,
    /// Where each run of text starts, and its place. The first starts at 0.
    runs: SmallVec<[(usize, Position); 1]>,
}

/// Finds places in a line from left to right, so that no character is counted twice.
pub(super) struct Walk<'a> {
    line: &'a Line<'a>,
    run: usize,
    offset: usize,
    place: Position,
}

impl<'a> Line<'a> {
    pub(super) fn new(text: &'a str, start: Position) -> Self {
        Line {
            text: text.into(),
            runs: smallvec![(0, start)],
        }
    }

    pub(super) fn to_static(&self) -> Line<'static> {
        Line {
            text: self.text.to_string().into(),
            runs: self.runs.clone(),
        }
    }

    pub(super) fn push(&mut self, run: &str, place: Position) {
        if self
            .runs
            .last()
            .is_some_and(|last| last.0 == self.text.len())
        {
            self.runs.pop();
        }
        self.runs.push((self.text.len(), place));
        self.text.to_mut().push_str(run);
    }

    pub(super) fn walk(&self) -> Walk<'_> {
        Walk {
            line: self,
            run: 0,
            offset: 0,
            place: self.runs[0].1,
        }
    }

    /// Without the terminal's escape sequences.
    pub(super) fn uncoloured(self) -> Self {
        if !self.text.contains('\u{1b}') {
            return self;
        }
        let (mut plain, mut walk, mut start) = (Line::new("", self.runs[0].1), self.walk(), 0);
        for piece in self.text.split('\u{1b}') {
            let sequence = piece.strip_prefix('[').filter(|_| start > 0);
            let escape = sequence
                .and_then(|rest| rest.find(|c: char| c.is_ascii_alphabetic()))
                .map_or(0, |at| at + 2);
            walk.copy(start + escape..start + piece.len(), |run, place| {
                plain.push(run, place)
            });
            start += piece.len() + 1;
        }
        plain
    }
}

impl Walk<'_> {
    pub(super) fn place_of(&mut self, offset: usize) -> Position {
        while let Some(&(start, place)) = self
            .line
            .runs
            .get(self.run + 1)
            .filter(|next| next.0 <= offset)
        {
            (self.run, self.offset, self.place) = (self.run + 1, start, place);
        }
        self.place.column += self.line.text[self.offset..offset].chars().count();
        self.offset = offset;
        self.place
    }

    /// Gives `push` each run of a part, with its place.
    pub(super) fn copy(&mut self, mut part: Range<usize>, mut push: impl FnMut(&str, Position)) {
        loop {
            let place = self.place_of(part.start);
            let end = self
                .line
                .runs
                .get(self.run + 1)
                .map_or(part.end, |next| next.0.min(part.end));
            push(&self.line.text[part.start..end], place);
            if end == part.end {
                return;
            }
            part.start = end;
        }
    }
}
