//! An open document, and what checking it has found.

use std::path::PathBuf;

use gen_lsp_types as lsp;

use super::configs::Configs;
use super::text::Text;
use super::uri;
use crate::base::diag::Span;
use crate::config::Config;
use crate::load::Dump;
use crate::load::check::Checked;
use crate::load::sidecar::agreement;
use crate::source::Source;

pub(super) struct Document {
    pub(super) text: Text,
    pub(super) version: i32,
    /// Whether the client has this version's diagnostics.
    pub(super) is_published: bool,
    /// What `verify` has found in this version, if it was asked.
    pub(super) verified: Vec<lsp::Diagnostic>,
    findings: Option<Findings>,
}

/// What one check of a document gives.
struct Findings {
    source: Source,
    checked: Checked,
    config: Config,
    /// Whether the source has the document's very lines, unlike that of a log.
    is_verbatim: bool,
}

/// A document that holds a graph, as the features see it.
pub(super) struct Analysis<'a> {
    pub(super) uri: &'a lsp::Uri,
    pub(super) text: &'a Text,
    pub(super) source: &'a Source,
    pub(super) checked: &'a Checked,
    pub(super) config: &'a Config,
    pub(super) verified: &'a [lsp::Diagnostic],
    is_verbatim: bool,
}

impl Document {
    pub(super) fn new(text: Text, version: i32) -> Document {
        Document {
            text,
            version,
            is_published: false,
            verified: Vec::new(),
            findings: None,
        }
    }

    pub(super) fn invalidate(&mut self) {
        (self.findings, self.is_published) = (None, false);
    }

    /// `None` if the document holds no graph. One that is not a file is governed by the first of `roots`.
    pub(super) fn analysis<'a>(
        &'a mut self,
        uri: &'a lsp::Uri,
        configs: &mut Configs,
        roots: &[PathBuf],
    ) -> Option<Analysis<'a>> {
        let text = &self.text;
        let Findings {
            source,
            checked,
            config,
            is_verbatim,
        } = self.findings.get_or_insert_with(|| {
            let path = uri::to_path(uri);
            let folder = path
                .as_ref()
                .and_then(|path| path.parent())
                .or(roots.first().map(PathBuf::as_path));
            let config = folder
                .map(|folder| configs.of_folder(folder))
                .unwrap_or_default();
            let dump = Dump {
                reader: Box::new(text.as_str().as_bytes()),
                path: path.as_deref(),
                selected: None,
            };
            let (source, mut checked) = dump.check(&config).unwrap_or_default();
            path.iter()
                .for_each(|path| agreement::check_beside(path, &config, &mut checked));
            Findings {
                is_verbatim: text.lines().eq(source.text().split('\n')),
                source,
                checked,
                config,
            }
        });
        let is_verbatim = *is_verbatim;
        (checked.counts().graphs > 0).then_some(Analysis {
            uri,
            text,
            source,
            checked,
            config,
            verified: &self.verified,
            is_verbatim,
        })
    }
}

impl Analysis<'_> {
    /// The client's position for an offset in the source.
    pub(super) fn position(&self, offset: usize) -> lsp::Position {
        let (line, characters) = self.place(offset);
        self.text.position(line, characters)
    }

    pub(super) fn range(&self, span: Span) -> lsp::Range {
        lsp::Range::new(
            self.position(span.range().start),
            self.position(span.range().end),
        )
    }

    pub(super) fn location(&self, span: Span) -> lsp::Location {
        lsp::Location {
            uri: self.uri.clone(),
            range: self.range(span),
        }
    }

    /// The first offset in the source that is not before a position.
    pub(super) fn offset(&self, position: lsp::Position) -> usize {
        let wanted = (
            position.line as usize,
            self.text.characters_before(position),
        );
        let (mut low, mut high) = (0, self.source.text().len());
        while low < high {
            let middle = low.midpoint(high);
            if self.place(middle) < wanted {
                low = middle + 1
            } else {
                high = middle
            }
        }
        self.source.text().floor_char_boundary(low)
    }

    /// `None` if the document does not have the span's text as it stands, as in a coloured log.
    pub(super) fn edit(&self, span: Span, new: &str) -> Option<lsp::TextEdit> {
        let range = self.range(span);
        (self.is_verbatim || self.text.slice(range) == &self.source.text()[span.range()]).then(
            || lsp::TextEdit {
                range,
                new_text: new.into(),
            },
        )
    }

    pub(super) fn workspace_edit(&self, edits: Vec<lsp::TextEdit>) -> lsp::WorkspaceEdit {
        lsp::WorkspaceEdit {
            changes: Some([(self.uri.clone(), edits)].into()),
            ..Default::default()
        }
    }

    /// The line and the characters before an offset, from 0. A source has dropped its byte order mark.
    fn place(&self, offset: usize) -> (usize, usize) {
        let at = self.source.position(offset);
        (
            at.line - 1,
            at.column - 1 + usize::from(at.line == 1 && self.text.as_str().starts_with('\u{feff}')),
        )
    }
}
