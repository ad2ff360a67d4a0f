//! Runs `fxi verify` on a log that is open. It may take seconds, so it runs on request and not on every edit.

use gen_lsp_types as lsp;

use super::diagnostics;
use crate::engines::eval::DEFAULT_SEED;
use crate::features::verify::report::Totals;
use crate::features::verify::{Known, Verifier};
use crate::load::Dump;
use crate::load::compilations::Reader;
use crate::lsp::document::Analysis;
use crate::lsp::uri;
use crate::source::Position;

pub(in crate::lsp) const COMMAND: &str = "fxi.verify";
pub(super) const KIND: &str = "source.verify.fxi";

/// `None` unless the document has several stages.
pub(super) fn action(analysis: &Analysis<'_>) -> Option<lsp::CodeAction> {
    analysis
        .checked
        .graphs()
        .filter(|(graph, _)| graph.stage().is_some())
        .nth(1)?;
    let title = "Verify the steps of each compilation";
    let command = lsp::Command {
        title: title.into(),
        tooltip: None,
        command: COMMAND.into(),
        arguments: Some(vec![analysis.uri.0.as_str().into()]),
    };
    Some(lsp::CodeAction {
        title: title.into(),
        kind: Some(lsp::CodeActionKind::new(KIND)),
        command: Some(command),
        ..Default::default()
    })
}

/// The findings and the summary.
pub(in crate::lsp) fn run(
    analysis: &Analysis<'_>,
) -> std::io::Result<(Vec<lsp::Diagnostic>, String)> {
    let (path, mut reader) = (
        uri::to_path(analysis.uri).unwrap_or("-".into()),
        Reader::keeping_text(),
    );
    let dump = Dump {
        reader: Box::new(analysis.text.as_str().as_bytes()),
        path: Some(&path),
        selected: None,
    };
    reader.add(dump, |_, _, _| {})?;
    let verifier = Verifier {
        config: analysis.config,
        seed: DEFAULT_SEED,
        is_strict: false,
        explains: false,
        known: &Known::default(),
    };
    let (run, mut totals, mut shown) = (reader.finish(&path), Totals::default(), Vec::new());
    let position = |at: Position| analysis.text.position(at.line - 1, at.column - 1);
    for compilation in run.compilations().filter(|it| it.is_current()) {
        let verified = verifier.compilation(&run, compilation)?;
        totals.add(&verified);
        for file in verified
            .steps
            .iter()
            .flat_map(|step| &step.findings)
            .map(|found| found.file())
        {
            shown.extend(file.checked.diagnostics().iter().map(|finding| {
                let (start, end) = file.positions(finding.span());
                diagnostics::placed(finding, lsp::Range::new(position(start), position(end)))
            }));
        }
    }
    Ok((shown, totals.summary()))
}
