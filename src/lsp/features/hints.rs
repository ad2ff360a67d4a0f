//! The inferred type after each name that has no annotation.

use gen_lsp_types as lsp;

use super::{Answer, Client};
use crate::base::diag::Span;
use crate::base::wording::clip;
use crate::infer::Site;
use crate::ir::Annotation;
use crate::load::positions::Places;
use crate::lsp::document::Analysis;

const LONGEST_HINT: usize = 120;

pub(in crate::lsp) fn inlay_hints(
    analysis: &Analysis<'_>,
    _: &Client,
    params: lsp::InlayHintParams,
) -> Answer<Vec<lsp::InlayHint>> {
    let shown = analysis.offset(params.range.start)..=analysis.offset(params.range.end);
    let hint = |at: Site<'_>| {
        let (end, value) = (at.node().span().range().end, at.value());
        let can_be_written =
            Annotation::fits(value) && value.dims().iter().all(|size| size.is_known());
        let is_assigned = analysis.source.text()[end..]
            .trim_start_matches(' ')
            .starts_with('=');
        let insertion = || analysis.edit(Span::new(end..end), &format!(": \"{value}\""));
        lsp::InlayHint {
            position: analysis.position(end),
            label: lsp::Label::String(format!(": {}", clip(&value.to_string(), LONGEST_HINT))),
            kind: Some(lsp::InlayHintKind::Type),
            text_edits: (can_be_written && is_assigned)
                .then(insertion)
                .flatten()
                .map(|edit| vec![edit]),
            tooltip: None,
            padding_left: None,
            padding_right: None,
            data: None,
        }
    };
    let is_wanted = |at: &Site<'_>| {
        shown.contains(&at.node().span().range().end)
            && !at.node().claim().is_known()
            && at.value().is_known()
    };
    Ok(Places::new(analysis.checked)
        .all()
        .filter(is_wanted)
        .map(hint)
        .collect())
}
