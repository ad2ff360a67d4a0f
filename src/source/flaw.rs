//! The reasons for which graphs of a file may not have been read.

use super::pt2::KNOWN_SCHEMAS;
use super::unpack::Damage;
use crate::base::diag::{Code, Diagnostic, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Flaw {
    /// Lines of a graph that belong to none.
    Stray,
    /// A logged line of a graph goes on in one that has no header.
    Wrapped,
    /// Ray has dropped lines of graphs.
    Thinned,
    Damaged(Damage),
    /// The file holds a graph in an encoding that is not read.
    Wide,
    /// The major and minor version of a `.pt2` archive's schema.
    Schema(u32, u32),
}

pub(super) const WIDE: &str = "is UTF-32, or UTF-16 with no byte order mark";
pub(super) const WIDE_HELP: &str = "save it as UTF-8";

impl Flaw {
    pub(super) fn finding(self, span: Span) -> Diagnostic {
        match self {
            Flaw::Stray => {
                Diagnostic::new(Code::UnreadGraph, "this looks like a graph, but it could not be read as one")
                    .label(span, "not checked from here on")
                    .with_help(
                        "a graph begins with `def forward(` or `graph():`, outside any string, and keeps its own line \
                     breaks, indentation and quotes",
                    )
            }
            Flaw::Wrapped => {
                Diagnostic::new(Code::UnreadGraph, "a line of this graph is broken in two, so it is not read")
                    .label(span, "this goes on in the next line")
                    .with_help("a terminal or a mail has wrapped the log: use the file that PyTorch wrote")
            }
            Flaw::Thinned => {
                let message = "Ray has dropped lines that several workers printed, so no graph of this log is checked";
                Diagnostic::new(Code::ThinnedLog, message).label(span, "this line stands for the dropped ones")
            }
            Flaw::Damaged(damage) => {
                Diagnostic::new(Code::DamagedArchive, format!("{damage}, so it has been read only as far as it goes"))
            }
            Flaw::Schema(major, minor) => Diagnostic::new(
                Code::UnfamiliarSchema,
                format!("the archive has the schema {major}.{minor}, and fxi knows {KNOWN_SCHEMAS}"),
            ),
            Flaw::Wide => Diagnostic::new(Code::UnreadGraph, format!("its graphs are not read: the file {WIDE}"))
                .with_help(WIDE_HELP),
        }
    }
}
