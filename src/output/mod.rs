//! Shows findings and values, for people and for programs. Nothing here computes a result.

pub(crate) mod across_files;
pub(crate) mod costed;
pub(crate) mod figures;
mod github;
pub(crate) mod human;
pub(crate) mod json;
pub(crate) mod nodes;
mod sarif;
#[cfg(feature = "eval")]
pub(crate) mod shell;
mod snippet;
pub(crate) mod summary;
pub(crate) mod table;
pub(crate) mod traffic;

pub(crate) use github::Github;
pub(crate) use human::{Full, Short};
pub(crate) use json::Json;
pub(crate) use sarif::Sarif;

use crate::base::diag::Span;
use crate::load::check::Checked;
use crate::source::{Position, Source};

/// One checked file.
#[derive(Clone, Copy)]
pub(crate) struct File<'a> {
    pub(crate) path: &'a str,
    pub(crate) source: &'a Source,
    pub(crate) checked: &'a Checked,
}

impl File<'_> {
    /// With its selector, if it had one.
    pub(crate) fn path_as_given(&self) -> String {
        self.checked
            .selected
            .map_or(self.path.into(), |number| format!("{}#{number}", self.path))
    }

    /// Where a span starts, and where it ends: just past its last character.
    pub(crate) fn positions(&self, span: Span) -> (Position, Position) {
        if span == Span::NONE {
            // In a log, the text at offset 0 is the first graph, and not the start of the file.
            return (
                Position { line: 1, column: 1 },
                Position { line: 1, column: 1 },
            );
        }
        (
            self.source.position(span.range().start),
            self.source.position(span.range().end),
        )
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

/// What stands between and after the files' parts.
#[derive(Default)]
pub(crate) struct Frame {
    /// The field of the command's JSON that the parts are the items of, if they are.
    pub(crate) list: Option<&'static str>,
    pub(crate) separator: &'static str,
    pub(crate) closing: &'static str,
}
