//! Gathers the findings of a log's pieces into those of one file.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::check::{Checked, Counts, is_reported_once};
use crate::base::diag::{Diagnostic, Severity, Span};
use crate::base::limits;
use crate::source::Source;

#[derive(Default)]
pub(super) struct Digest {
    /// The lines that the findings point at.
    lines: Source,
    checked: Checked,
    errors: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
    reported: FxHashSet<String>,
}

impl Digest {
    pub(super) fn is_empty(&self) -> bool {
        self.checked.counts == Counts::default()
    }

    pub(super) fn add(&mut self, source: &Source, piece: Checked) {
        if piece.found_nothing() {
            return;
        }
        self.checked.counts += piece.counts;
        let (mut kept, mut room) = (
            Vec::new(),
            [&self.errors, &self.warnings].map(|list| limits::FINDINGS - list.len()),
        );
        for finding in piece.diagnostics() {
            let room = &mut room[usize::from(finding.severity() != Severity::Error)];
            if is_reported_once(finding) && !self.reported.insert(finding.message().into()) {
                self.checked.counts.warnings -= 1;
            } else if *room > 0
                && self.lines.text().len() + source.text().len() < limits::FILE_BYTES
            {
                *room -= 1;
                kept.push(finding);
            }
        }
        let line_of = |span: Span| source.line_of(span.range().start);
        let labels = kept.iter().flat_map(|finding| finding.labels());
        let mut starts: BTreeMap<usize, usize> =
            labels.map(|label| (line_of(label.span), 0)).collect();
        starts
            .iter_mut()
            .for_each(|(&line, start)| *start = self.lines.quote(source, line));

        let moved = |span: Span| {
            let (line, start) = (source.line_range(line_of(span)), starts[&line_of(span)]);
            Span::new(
                span.range().start - line.start + start
                    ..span.range().end.min(line.end) - line.start + start,
            )
        };
        for finding in kept {
            let copy = Diagnostic::new(finding.code(), finding.message()).with_help(finding.help());
            let copy = finding.labels().iter().fold(copy, |copy, label| {
                copy.label(moved(label.span), &label.message)
            });
            let list = if finding.severity() == Severity::Error {
                &mut self.errors
            } else {
                &mut self.warnings
            };
            list.push(copy.with_node(finding.node(), finding.origin().cloned()));
        }
    }

    pub(super) fn finish(mut self) -> (Source, Checked) {
        self.errors.append(&mut self.warnings);
        self.checked.list(self.errors);
        (self.lines, self.checked)
    }
}
