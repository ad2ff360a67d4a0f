//! Shows findings and values, for people and for programs. Nothing here computes a result.

pub(crate) mod analysis;
pub(crate) mod catalog;
pub(crate) mod explore;
pub(crate) mod found;
mod github;
mod human;
pub(crate) mod json;
#[cfg(feature = "eval")]
pub(crate) mod numeric;
pub(crate) mod operators;
pub(crate) mod regions;
mod sarif;
mod snippet;
pub(crate) mod spec;
pub(crate) mod stats;
pub(crate) mod summary;
pub(crate) mod sweep;
pub(crate) mod table;
pub(crate) mod testing;
pub(crate) mod values;

use std::borrow::Cow;

pub(crate) use github::Github;
pub(crate) use human::{Full, Short};
pub(crate) use json::Json;
pub(crate) use sarif::Sarif;

use crate::check::Checked;
use crate::diag::Span;
use crate::source::{Position, Source};

/// One checked file.
pub(crate) struct File<'a> {
    pub(crate) path: &'a str,
    pub(crate) source: &'a Source,
    pub(crate) checked: &'a Checked,
}

impl File<'_> {
    /// With its selector, if it had one.
    pub(crate) fn path_as_given(&self) -> String {
        self.checked.selected.map_or(self.path.into(), |number| format!("{}#{number}", self.path))
    }

    /// Where a span starts, and where it ends: just past its last character.
    fn positions(&self, span: Span) -> (Position, Position) {
        (self.source.position(span.range().start), self.source.position(span.range().end))
    }
}

/// An output format. Files are rendered apart, on any thread, and then joined in order.
pub(crate) trait Format: Sync {
    /// A file's part of the output. Empty parts are left out.
    fn file(&self, file: &File<'_>) -> String;

    fn frame(&self) -> Frame {
        Frame::default()
    }
}

/// What stands before, between and after the files' parts.
#[derive(Default)]
pub(crate) struct Frame {
    /// The field of the command's JSON that the parts are the items of, if they are.
    pub(crate) list: Option<&'static str>,
    pub(crate) opening: String,
    pub(crate) separator: &'static str,
    pub(crate) closing: &'static str,
}

/// Whether a character would act on a terminal, break a line or reorder the text around it.
fn is_active(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Text from the input, made safe to show on one line of a terminal.
pub(crate) fn inert(text: &str) -> Cow<'_, str> {
    if !text.contains(is_active) {
        return text.into();
    }
    text.chars()
        .map(|c| {
            if c == '\t' || c == '\n' {
                ' '
            } else if is_active(c) {
                char::REPLACEMENT_CHARACTER
            } else {
                c
            }
        })
        .collect()
}

/// Like [`inert`], for text whose line breaks are fxi's own.
pub(crate) fn inert_lines(text: &str) -> String {
    text.lines().flat_map(|line| [inert(line), "\n".into()]).collect()
}
