//! Guesses at slips of the hand. They change what a graph computes, so a person has to choose them.

use super::Fix;
use crate::base::diag::{Diagnostic, Span};
use crate::base::wording::nearest;
use crate::infer::Site;
use crate::source::Source;

/// An undefined name that is near one defined above it.
pub(super) fn name(at: Site<'_>, span: Span, source: &Source) -> Option<Fix> {
    let written = &source.text()[span.range()];
    let earlier = at
        .graph
        .nodes()
        .take_while(|&(id, _)| id != at.id)
        .map(|(_, node)| node.name());
    let meant = nearest(written, earlier).filter(|_| at.graph.find(written).is_none())?;
    Some(Fix::guess(format!("Change to `{meant}`"), span, meant))
}

/// A keyword that is near one of the schema's.
pub(super) fn keyword(at: Site<'_>, span: Span) -> Option<Fix> {
    let (written, _) = at
        .node()
        .keywords
        .iter()
        .find(|(_, keyword)| keyword.name_span == span)?;
    let parameters = &at.operator?.schema.parameters;
    let meant = nearest(written, parameters.iter().map(|parameter| parameter.name))?;
    (meant != &**written).then(|| Fix::guess(format!("Change to `{meant}`"), span, meant))
}

/// Takes a name out of the `;  a = b = None` that releases it too soon.
pub(super) fn release(finding: &Diagnostic, source: &Source) -> Option<Fix> {
    let (text, name) = (source.text(), finding.labels().get(1)?.span.range());
    let after = text[name.end..]
        .trim_start_matches(' ')
        .strip_prefix('=')?
        .trim_start_matches(' ');
    let before = text[..name.start].trim_end_matches(' ');
    let next = text.len() - after.len();
    let is_last = after
        .strip_prefix("None")
        .is_some_and(|rest| !rest.starts_with(|c: char| c.is_alphanumeric()));
    let removed = match before.strip_suffix(';') {
        Some(statement) if is_last => statement.len()..next + "None".len(),
        _ if is_last && !before.ends_with('=') => name.start..next + "None".len(),
        _ => name.start..next,
    };
    Some(Fix::guess(
        format!("Do not release `{}` so soon", &text[name]),
        Span::new(removed),
        "",
    ))
}
