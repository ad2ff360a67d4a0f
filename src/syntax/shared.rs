//! What the graphs of one text have in common, and what is remembered from one text to the next.

use std::cell::Cell;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::grammar::LineParser;
use super::parse_annotation;
use crate::base::diag::{Diagnostic, Span};
use crate::ir::Annotation;

/// Past this much text of names and annotations, a thread forgets them when it has finished a file.
const REMEMBERED_BYTES: usize = 1 << 19;

/// What has been parsed before. The files of a model, and the graphs of a log, repeat each other.
#[derive(Default)]
struct Seen {
    lines: LineParser,
    names: FxHashSet<Arc<str>>,
    annotations: FxHashMap<Box<str>, Arc<Annotation>>,
    bytes: usize,
}

thread_local!(static SEEN: Cell<Option<Box<Seen>>> = const { Cell::new(None) });

pub(super) struct Shared<'a> {
    /// Up to the end of the section that is being read.
    pub(super) text: &'a str,
    pub(super) diagnostics: Vec<Diagnostic>,
    seen: Box<Seen>,
}

impl<'a> Shared<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Shared {
            text,
            diagnostics: Vec::new(),
            seen: SEEN.take().unwrap_or_default(),
        }
    }

    pub(super) fn finish(self) -> Vec<Diagnostic> {
        SEEN.set(Some(self.seen).filter(|seen| seen.bytes <= REMEMBERED_BYTES));
        self.diagnostics
    }

    pub(super) fn parser(&mut self) -> &mut LineParser {
        &mut self.seen.lines
    }

    /// The one copy of a function's name.
    pub(super) fn name(&mut self, text: &str) -> Arc<str> {
        self.seen.names.get(text).cloned().unwrap_or_else(|| {
            let name = Arc::<str>::from(text);
            self.seen.bytes += text.len();
            self.seen.names.insert(name.clone());
            name
        })
    }

    /// The one copy of the annotation that is written at `span`.
    pub(super) fn annotation(&mut self, span: Span) -> Result<Arc<Annotation>, Diagnostic> {
        let source = &self.text[span.range()];
        if let Some(known) = self.seen.annotations.get(source) {
            return Ok(known.clone());
        }
        let annotation = Arc::new(parse_annotation(source, span)?);
        self.seen.bytes += source.len();
        self.seen
            .annotations
            .insert(source.into(), annotation.clone());
        Ok(annotation)
    }
}
