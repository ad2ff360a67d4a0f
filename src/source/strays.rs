//! Notices lines of a graph among text that has not been read as one.
//!
//! Tracebacks and debug messages quote single nodes, so one line is not enough unless it is a `forward` with types.

use std::ops::Range;

use super::flaw::Flaw;
use super::landmarks::{self, FORWARD, begins_like_a_type};
use crate::base::diag::{Diagnostic, Span};

/// Lines that are further apart are not of one graph.
const GAP_LINES: usize = 16;
/// So many nodes are a graph, even with no `forward` above them.
const NODES: usize = 3;
/// After an exception, FX prints this line and a few of the graph's.
const EXCERPT: &str = "generated forward function:";
const EXCERPT_LINES: usize = 10;

enum Evidence<'a> {
    Forward,
    TypedForward,
    /// With its name.
    Node(&'a str),
}

/// Follows one run of such lines at a time, and holds a `T` for its first.
pub(super) struct Strays<T> {
    /// `None` once the run has been reported.
    first: Option<T>,
    last_line: Option<usize>,
    has_forward: bool,
    nodes: Vec<String>,
    quiet_until: usize,
}

impl<T> Default for Strays<T> {
    fn default() -> Self {
        Strays {
            first: None,
            last_line: None,
            has_forward: false,
            nodes: Vec::new(),
            quiet_until: 0,
        }
    }
}

impl<T> Strays<T> {
    /// Gives what `mark` made of an offset in a run's first line, as soon as the run is known to be a graph.
    pub(super) fn see(
        &mut self,
        number: usize,
        line: &str,
        mark: impl FnOnce(usize) -> T,
    ) -> Option<T> {
        if line.ends_with(EXCERPT) {
            self.quiet_until = number + EXCERPT_LINES;
        }
        let (at, evidence) = evidence(line).filter(|_| number >= self.quiet_until)?;
        // A model's own `forward` may stand just above, and is no part of the run.
        let follows_model =
            self.nodes.is_empty() && self.first.is_some() && !matches!(evidence, Evidence::Node(_));
        if follows_model || self.last_line.is_none_or(|last| number - last > GAP_LINES) {
            *self = Strays {
                first: Some(mark(at)),
                ..Strays::default()
            };
        }
        self.last_line = Some(number);
        match evidence {
            Evidence::TypedForward => return self.first.take(),
            Evidence::Forward => self.has_forward = true,
            // Each rank may quote the same node.
            Evidence::Node(name)
                if self.nodes.len() < NODES && self.nodes.iter().all(|seen| seen != name) =>
            {
                self.nodes.push(name.into());
            }
            Evidence::Node(_) => {}
        }
        self.first
            .take_if(|_| self.nodes.len() >= if self.has_forward { 1 } else { NODES })
    }
}

/// A finding for each graph that seems to stand in this part of a text.
pub(crate) fn unread_graphs(text: &str, part: Range<usize>) -> impl Iterator<Item = Diagnostic> {
    let (mut strays, mut end) = (Strays::default(), part.start);
    text[part]
        .split_inclusive('\n')
        .enumerate()
        .filter_map(move |(number, line)| {
            let start = end;
            end += line.len();
            let line = line.trim_end();
            strays
                .see(number, line, |at| Span::new(start + at..start + line.len()))
                .map(|span| Flaw::Stray.finding(span))
        })
}

/// Whether a line could be one of a graph's.
pub(super) fn is_of_a_graph(line: &str) -> bool {
    evidence(line).is_some()
}

fn evidence(line: &str) -> Option<(usize, Evidence<'_>)> {
    memchr::memchr2(b':', b';', line.as_bytes())?;
    let (at, evidence) = forward(line)
        .or_else(|| statement(line))
        .or_else(|| row(line))?;
    (!landmarks::is_in_comment(&line[..at]) && !line[..at].ends_with('`')).then_some((at, evidence))
}

fn forward(line: &str) -> Option<(usize, Evidence<'_>)> {
    let at = line.find(FORWARD)?;
    // Where the line breaks are lost or escaped, the nodes follow on the same line.
    let is_typed = line[at..].split(':').skip(1).any(is_quoted_type) || line[at..].contains(");  ");
    Some((
        at,
        if is_typed {
            Evidence::TypedForward
        } else {
            Evidence::Forward
        },
    ))
}

/// In whatever has become of its quotes.
fn is_quoted_type(text: &str) -> bool {
    let text = text.trim_start_matches(|c: char| !c.is_ascii_alphanumeric());
    begins_like_a_type(text.strip_prefix("quot;").unwrap_or(text))
}

/// `name: "f32[4]" = ...` or `name = ...;  x = None`
fn statement(line: &str) -> Option<(usize, Evidence<'_>)> {
    let (left, right) = line.split_once(" = ")?;
    let typed = left
        .rsplit_once(": ")
        .filter(|(_, ty)| is_quoted_type(ty) && !ty.starts_with('\\'));
    let releases = || right.ends_with(" = None") && right.contains(";  ");
    let up_to_name = typed
        .map(|(name, _)| name)
        .or_else(|| releases().then_some(left))?;
    let before = up_to_name.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_');
    let stands_alone =
        before.len() < up_to_name.len() && (before.is_empty() || before.ends_with([' ', '\t']));
    stands_alone.then(|| (before.len(), Evidence::Node(&up_to_name[before.len()..])))
}

/// A message about a node has words just before it, where a graph has its indentation.
fn row(line: &str) -> Option<(usize, Evidence<'_>)> {
    let (at, name) = landmarks::row(line)?;
    (at == 0 || line[..at].ends_with("  ")).then_some((at, Evidence::Node(name)))
}
