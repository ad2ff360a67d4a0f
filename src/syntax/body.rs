//! Lowers one `forward` into a graph, a line at a time.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::grammar::{Forest, Rule};
use super::lines::Line;
use super::lowering::Lowering;
use super::recover;
use super::shared::Shared;
use crate::base::diag::{Code, Diagnostic, Span};
use crate::base::overlap::overlapped;
use crate::ir::{Comment, Graph};

/// So many lines are parsed before any is lowered. Of a long graph, the next ones are parsed on another core meanwhile.
const BATCH: usize = 256;
const LONG: usize = 16 * BATCH;

pub(super) fn parse(shared: &mut Shared<'_>, name: &str, header: &Line, body: &[Line]) -> Graph {
    let (text, mut parser) = (shared.text, std::mem::take(shared.parser()));
    let typed_inputs = memchr::memchr_iter(b'"', text[header.range.clone()].as_bytes()).count() / 2;
    let mut reader = Reader {
        lowering: Lowering::new(
            shared,
            name,
            header.range.clone(),
            typed_inputs + body.len(),
        ),
        margin: usual_indent(body),
        comments: FxHashMap::default(),
    };
    let parameters = parser.header(&header.code(text));
    reader.lowering.read(header, Rule::header, (&parameters, 0));
    let mut forests = body
        .chunks(BATCH)
        .map(|lines| parser.lines(lines.iter().map(|line| line.code(text))));
    overlapped(body.len() >= LONG, &mut forests, |forests| {
        body.chunks(BATCH).zip(forests).all(|(lines, forest)| {
            (lines.iter().enumerate()).all(|(place, line)| reader.read(line, (&forest, place)))
        })
    });
    *reader.lowering.shared.parser() = parser;
    reader.lowering.finish()
}

struct Reader<'s, 'a> {
    lowering: Lowering<'s, 'a>,
    margin: usize,
    /// Each layer of a model repeats them.
    comments: FxHashMap<&'a str, Arc<Comment>>,
}

impl Reader<'_, '_> {
    /// Says whether the graph may go on.
    fn read(&mut self, line: &Line, parsed: (&Forest, usize)) -> bool {
        let (span, margin) = (Span::new(line.range.clone()), self.margin);
        let is_elision = recover::is_elision(self.lowering.source(span));
        if self.lowering.graph.output().is_some() {
            // Other output may follow a graph that was printed to a terminal.
            if line.indent == margin && !is_elision {
                let finding =
                    Diagnostic::new(Code::SyntaxError, "the graph goes on after its `return`");
                self.lowering
                    .report(finding.label(span, "this never runs"), None);
            }
            return false;
        }
        if !line.comments.is_empty() {
            self.read_comments(line.comments.clone());
        }
        if line.indent != margin && line.defect.is_none() && !is_elision {
            let finding = Diagnostic::new(
                Code::SyntaxError,
                "this line is not indented like the rest of the graph",
            )
            .label(span, format!("indented by {}, not {margin}", line.indent))
            .with_help("a graph has no nested blocks");
            self.lowering.report(finding, None);
        }
        self.lowering.read(line, Rule::line, parsed);
        true
    }

    fn read_comments(&mut self, place: Range<usize>) {
        let (block, current) = (
            &self.lowering.shared.text[place.clone()],
            &mut self.lowering.comment,
        );
        // A run of nodes ends where their comment is another object.
        let is_other =
            |known: &&Arc<Comment>| !current.as_ref().is_some_and(|own| Arc::ptr_eq(own, known));
        if let Some(known) = self.comments.get(block).filter(is_other) {
            *current = Some(known.clone());
            return;
        }
        if let Some(offset) = recover::eliding_comment(block) {
            self.lowering
                .elide(Span::new(place.start + offset..place.start + offset + 1));
        }
        if let Some(comment) = Comment::new(block).map(Arc::new) {
            self.comments.insert(block, comment.clone());
            self.lowering.comment = Some(comment);
        }
    }
}

/// The indentation of most lines, so that the odd one is blamed even if it comes first.
fn usual_indent(body: &[Line]) -> usize {
    let mut indents: Vec<usize> = body.iter().map(|line| line.indent).collect();
    if indents.is_empty() {
        0
    } else {
        *indents.select_nth_unstable((body.len() - 1) / 2).1
    }
}
