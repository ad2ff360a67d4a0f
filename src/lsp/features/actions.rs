//! Quick fixes, and the action that applies every safe one.

use gen_lsp_types as lsp;

use super::{Answer, Client, diagnostics};
use crate::base::diag::Diagnostic;
use crate::features::fix::{self, Fix, Fixer};
use crate::lsp::document::Analysis;
use crate::lsp::text::{Encoding, Text};
use crate::lsp::uri;

pub(super) const FIX_ALL: &str = "source.fixAll.fxi";

/// How many of the findings in a selection get their quick fixes.
const FINDINGS: usize = 20;

/// The client's copies of the diagnostics are not needed, and clients differ in how they spell them.
#[derive(serde::Deserialize)]
pub(in crate::lsp) struct Params {
    range: lsp::Range,
    #[serde(default)]
    context: Context,
}

#[derive(Default, serde::Deserialize)]
struct Context {
    only: Option<Vec<String>>,
}

pub(in crate::lsp) fn actions(
    analysis: &Analysis<'_>,
    _: &Client,
    params: Params,
) -> Answer<Vec<lsp::CodeAction>> {
    let only = params.context.only.as_deref();
    let wants = |kind: &str| {
        only.is_none_or(|only| {
            only.iter()
                .any(|k| format!("{kind}.").starts_with(&format!("{k}.")))
        })
    };
    // Whole lines count, so that the cursor need not be on the very span.
    let selected = analysis.checked.diagnostics().iter().filter(|finding| {
        let range = analysis.range(finding.span());
        range.start.line <= params.range.end.line && params.range.start.line <= range.end.line
    });
    let mut actions = Vec::new();
    let mut fixer = None;
    for finding in selected.take(FINDINGS).filter(|_| wants("quickfix")) {
        let fixer = fixer
            .get_or_insert_with(|| Fixer::new(analysis.source, analysis.checked, analysis.config));
        actions.extend(
            fixer
                .fixes(finding)
                .into_iter()
                .filter_map(|fix| quick_fix(analysis, finding, fix)),
        );
    }
    // Editors ask at every move of the cursor, and this one costs several checks.
    if wants(FIX_ALL)
        && (only.is_some()
            || actions
                .iter()
                .any(|action| action.is_preferred == Some(true)))
    {
        actions.extend(fix_all(analysis));
    }
    #[cfg(feature = "eval")]
    actions
        .extend(super::verification::action(analysis).filter(|_| wants(super::verification::KIND)));
    Ok(actions)
}

fn quick_fix(analysis: &Analysis<'_>, finding: &Diagnostic, fix: Fix) -> Option<lsp::CodeAction> {
    let edits = fix
        .edits
        .iter()
        .map(|edit| analysis.edit(edit.span, &edit.text))
        .collect::<Option<_>>()?;
    Some(lsp::CodeAction {
        title: fix.title,
        kind: Some(lsp::CodeActionKind::QuickFix),
        diagnostics: Some(vec![diagnostics::convert(analysis, finding)]),
        is_preferred: Some(fix.is_safe),
        edit: Some(analysis.workspace_edit(edits)),
        ..Default::default()
    })
}

fn fix_all(analysis: &Analysis<'_>) -> Option<lsp::CodeAction> {
    analysis
        .checked
        .diagnostics()
        .iter()
        .find(|finding| fix::may_mend(finding))?;
    let mended = fix::mend(
        analysis.text.as_str().as_bytes(),
        uri::to_path(analysis.uri).as_deref(),
        analysis.config,
    )
    .filter(|mended| mended.fixed > 0)?;
    let mended = Text::new(String::from_utf8(mended.bytes).ok()?, Encoding::default());
    let lines = analysis
        .text
        .lines()
        .zip(mended.lines())
        .enumerate()
        .filter(|(_, (old, new))| old != new);
    let edits = lines.map(|(line, (_, new))| lsp::TextEdit {
        range: lsp::Range::new(
            analysis.text.position(line, 0),
            analysis.text.position(line, usize::MAX),
        ),
        new_text: new.into(),
    });
    Some(lsp::CodeAction {
        title: "Apply all of fxi's safe fixes".into(),
        kind: Some(lsp::CodeActionKind::new(FIX_ALL)),
        edit: Some(analysis.workspace_edit(edits.collect())),
        ..Default::default()
    })
}
