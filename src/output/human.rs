//! Findings for a person: with the source drawn, or a line each.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};

use super::{File, Format, snippet};
use crate::base::diag::{Diagnostic, Origin, Severity, Span};
use crate::base::wording::{clip, count, inert};

/// How many findings of one file are drawn. The rest take a line each.
const DRAWN: usize = 50;

pub(crate) struct Full {
    pub(crate) color: bool,
}

pub(crate) struct Short {
    pub(crate) color: bool,
}

impl Format for Full {
    fn file(&self, file: &File<'_>) -> String {
        render(file, self.color, DRAWN)
    }
}

impl Format for Short {
    fn file(&self, file: &File<'_>) -> String {
        render(file, self.color, 0)
    }
}

fn render(file: &File<'_>, color: bool, drawn: usize) -> String {
    let (mut text, path) = (String::new(), inert(file.path));
    for (index, finding) in file.checked.diagnostics().iter().enumerate() {
        let (start, _) = file.positions(finding.span());
        let (place, heading) = (
            format!("{path}:{}:{}", start.line, start.column),
            heading(finding, color),
        );
        // Writing to a string cannot fail.
        let _ = if index >= drawn {
            let origin = finding.origin().map_or(String::new(), |origin| {
                format!(" (from {}:{})", origin.file, origin.line)
            });
            writeln!(text, "{place}: {heading}{}", inert(&origin))
        } else if finding.span() == Span::NONE {
            writeln!(
                text,
                "{path}: {heading}\n  help: {}\n",
                inert(finding.help())
            )
        } else {
            let note = finding.origin().map(traced_from);
            writeln!(
                text,
                "{heading}\n{}",
                snippet::draw(file.source, finding, &place, note.as_deref(), color)
            )
        };
    }
    if let omitted @ 1.. = file.checked.omitted() {
        let _ = writeln!(text, "{path}: and {}", count(omitted, "more finding"));
    }
    text
}

fn heading(finding: &Diagnostic, color: bool) -> String {
    let hue = if finding.severity() == Severity::Error {
        AnsiColor::Red
    } else {
        AnsiColor::Yellow
    };
    let [kind, bold] = if color {
        [hue.on_default().bold(), Style::new().bold()]
    } else {
        [Style::new(); 2]
    };
    format!(
        "{kind}{}[{}]{kind:#}: {bold}{}{bold:#}",
        finding.severity(),
        finding.code(),
        inert(finding.message())
    )
}

/// "traced from model.py:9 in forward: y = x @ w"
pub(crate) fn traced_from(origin: &Origin) -> String {
    let function = origin
        .function
        .as_ref()
        .map_or(String::new(), |function| format!(" in {function}"));
    let code = origin
        .code
        .as_ref()
        .map_or(String::new(), |code| format!(": {code}"));
    clip(
        &format!(
            "traced from {}:{}{function}{code}",
            origin.file, origin.line
        ),
        300,
    )
    .into_owned()
}
