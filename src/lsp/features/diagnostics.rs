//! Findings, as the protocol's diagnostics.

use gen_lsp_types as lsp;

use crate::base::diag::{Diagnostic, Severity};
use crate::base::wording::count;
use crate::lsp::document::Analysis;

pub(in crate::lsp) fn all(analysis: &Analysis<'_>) -> Vec<lsp::Diagnostic> {
    let mut found: Vec<_> = analysis
        .checked
        .diagnostics()
        .iter()
        .map(|finding| convert(analysis, finding))
        .collect();
    found.extend_from_slice(analysis.verified);
    if let omitted @ 1.. = analysis.checked.omitted() {
        let message = format!("{} not shown", count(omitted, "more finding"));
        found.push(diagnostic(
            lsp::Range::default(),
            lsp::DiagnosticSeverity::Information,
            message,
        ));
    }
    found
}

pub(super) fn convert(analysis: &Analysis<'_>, finding: &Diagnostic) -> lsp::Diagnostic {
    let related = finding
        .labels()
        .iter()
        .map(|label| lsp::DiagnosticRelatedInformation {
            location: analysis.location(label.span),
            message: label.message.clone(),
        });
    lsp::Diagnostic {
        related_information: Some(related.collect()),
        ..placed(finding, analysis.range(finding.span()))
    }
}

pub(super) fn placed(finding: &Diagnostic, range: lsp::Range) -> lsp::Diagnostic {
    let severity = match finding.severity() {
        Severity::Error => lsp::DiagnosticSeverity::Error,
        Severity::Warning => lsp::DiagnosticSeverity::Warning,
    };
    let message = format!("{}\nhelp: {}", finding.message(), finding.help());
    lsp::Diagnostic {
        code: Some(lsp::Code::String(finding.code().name().into())),
        ..diagnostic(range, severity, message)
    }
}

fn diagnostic(
    range: lsp::Range,
    severity: lsp::DiagnosticSeverity,
    message: String,
) -> lsp::Diagnostic {
    lsp::Diagnostic {
        range,
        severity: Some(severity),
        code: None,
        code_description: None,
        source: Some("fxi".into()),
        message: lsp::Message::String(message),
        tags: None,
        related_information: None,
        data: None,
    }
}
