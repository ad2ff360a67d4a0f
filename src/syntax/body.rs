//! Lowers one `forward` into a graph, a line at a time.

use std::sync::Arc;

use super::grammar::Rule;
use super::lines::Line;
use super::lowering::Lowering;
use super::recover;
use super::shared::Shared;
use crate::base::diag::{Code, Diagnostic, Span};
use crate::ir::{Comment, Graph};

pub(super) fn parse(shared: &mut Shared<'_>, name: &str, header: &Line, body: &[Line]) -> Graph {
    let typed_inputs =
        memchr::memchr_iter(b'"', shared.text[header.range.clone()].as_bytes()).count() / 2;
    let mut lowering = Lowering::new(
        shared,
        name,
        header.range.clone(),
        typed_inputs + body.len(),
    );
    lowering.read(header, Rule::header);
    let (text, margin) = (lowering.shared.text, usual_indent(body));
    for line in body {
        let is_elision = recover::is_elision(&text[line.range.clone()]);
        if lowering.graph.output().is_some() {
            // Other output may follow a graph that was printed to a terminal.
            if line.indent == margin && !is_elision {
                let finding =
                    Diagnostic::new(Code::SyntaxError, "the graph goes on after its `return`");
                lowering.report(
                    finding.label(Span::new(line.range.clone()), "this never runs"),
                    None,
                );
            }
            break;
        }
        if let Some(offset) = recover::eliding_comment(&text[line.comments.clone()]) {
            lowering.elide(Span::new(
                line.comments.start + offset..line.comments.start + offset + 1,
            ));
        }
        if let Some(comment) = Comment::new(&lowering.shared.text[line.comments.clone()]) {
            lowering.comment = Some(Arc::new(comment));
        }
        if line.indent != margin && line.defect.is_none() && !is_elision {
            let finding = Diagnostic::new(
                Code::SyntaxError,
                "this line is not indented like the rest of the graph",
            );
            let label = format!("indented by {}, not {margin}", line.indent);
            lowering.report(
                finding
                    .label(Span::new(line.range.clone()), label)
                    .with_help("a graph has no nested blocks"),
                None,
            );
        }
        lowering.read(line, Rule::line);
    }
    lowering.finish()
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
