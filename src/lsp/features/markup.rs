//! Writes Markdown or plain text, in which whatever comes from the graph stays text.

use gen_lsp_types as lsp;

use crate::base::wording::{clip, inert};
use crate::ir::sym::Dim;

const LONGEST_CODE: usize = 1000;

pub(super) struct Markup {
    is_markdown: bool,
    text: String,
}

impl Markup {
    pub(super) fn new(is_markdown: bool) -> Markup {
        Markup {
            is_markdown,
            text: String::new(),
        }
    }

    /// Inline code, between more backquotes than it holds.
    pub(super) fn code(&self, text: &str) -> String {
        let text = inert(&clip(text, LONGEST_CODE)).into_owned();
        match (self.is_markdown, text.matches('`').count()) {
            (false, _) => text,
            (true, 0) => format!("`{text}`"),
            (true, held) => format!("{0} {text} {0}", "`".repeat(held + 1)),
        }
    }

    /// A formula is set as code, because its `*` would be emphasis.
    pub(super) fn amount(&self, unit: fn(Dim) -> String, figure: Dim) -> String {
        if figure.as_int().is_some() || !figure.is_known() {
            unit(figure)
        } else {
            self.code(&unit(figure))
        }
    }

    pub(super) fn block(&mut self, text: &str) {
        let text = inert(&clip(text, LONGEST_CODE)).into_owned();
        let fence = "`".repeat(text.matches('`').count() + 3);
        self.paragraph(&if self.is_markdown {
            format!("{fence}python\n{text}\n{fence}")
        } else {
            text
        });
    }

    /// The text must be fxi's own, or have been through [`Markup::code`].
    pub(super) fn paragraph(&mut self, text: &str) {
        if !text.is_empty() {
            self.text += if self.text.is_empty() { "" } else { "\n\n" };
            self.text += text;
        }
    }

    pub(super) fn finish(self) -> lsp::MarkupContent {
        let kind = if self.is_markdown {
            lsp::MarkupKind::Markdown
        } else {
            lsp::MarkupKind::PlainText
        };
        lsp::MarkupContent {
            kind,
            value: self.text,
        }
    }
}
