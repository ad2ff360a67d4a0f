//! Completes operators and their overloads, keywords, and the names that are defined above.

use gen_lsp_types::{self as lsp, CompletionItemKind as Kind};

use super::signature::{OpenCall, keyword, operators};
use super::{Answer, Client};
use crate::base::arrange::Arrange;
use crate::base::diag::Span;
use crate::base::wording::{clip, count};
use crate::config::Config;
use crate::ir::Target;
use crate::load::positions::Places;
use crate::lsp::document::Analysis;
use crate::lsp::names::{Token, is_word, run_around, tokens};
use crate::ops::Operator;

/// How many names are offered, the nearest first. The client asks again as more is typed.
const NAMES: usize = 200;

struct Choice {
    label: String,
    kind: Kind,
    detail: String,
    /// What follows the label when it is inserted.
    ending: &'static str,
}

pub(in crate::lsp) fn complete(
    analysis: &Analysis<'_>,
    _: &Client,
    at: lsp::TextDocumentPositionParams,
) -> Answer<Option<lsp::CompletionList>> {
    let (source, offset) = (analysis.source, analysis.offset(at.position));
    let line = source.line_range(source.line_of(offset));
    let is_in_prose = tokens(source.text(), line).any(|(token, range)| {
        let is_open =
            |text: &str| text.starts_with('#') || text.len() == 1 || !text.ends_with(['"', '\'']);
        let is_at_open_end =
            offset == range.end && token == Token::Prose && is_open(&source.text()[range.clone()]);
        token == Token::Prose && range.start < offset && (offset < range.end || is_at_open_end)
    });
    if is_in_prose {
        return Ok(None);
    }
    let before = &source.text()[..offset];
    let path = &before[run_around(before, offset, |c| is_word(c) || c == '.')];
    let (parent, typed) = path.split_at(path.rfind('.').map_or(0, |dot| dot + 1));
    let (choices, is_incomplete) = match parent.strip_prefix("torch.ops.") {
        Some(prefix) => (members(analysis.config, prefix), false),
        None if parent.is_empty() => {
            let mut names = names(analysis, offset, typed);
            let is_cut = names.len() > NAMES;
            names.truncate(NAMES);
            (
                keywords(analysis, offset)
                    .into_iter()
                    .chain(names)
                    .collect(),
                is_cut || !typed.is_empty(),
            )
        }
        None => return Ok(None),
    };
    let range = analysis.range(Span::new(offset - typed.len()..offset));
    let item = |(rank, choice): (usize, Choice)| lsp::CompletionItem {
        text_edit: Some(
            lsp::TextEdit {
                range,
                new_text: format!("{}{}", choice.label, choice.ending),
            }
            .into(),
        ),
        label: choice.label,
        kind: Some(choice.kind),
        detail: Some(choice.detail),
        sort_text: Some(format!("{rank:05}")),
        ..Default::default()
    };
    let items = choices.into_iter().enumerate().map(item).collect();
    Ok(Some(lsp::CompletionList {
        is_incomplete,
        items,
        ..Default::default()
    }))
}

/// The namespaces, a namespace's operators, or an operator's overloads. Private ones come last.
fn members(config: &Config, prefix: &str) -> Vec<Choice> {
    let next = |operator: &Operator| {
        operator.name[prefix.len()..]
            .split('.')
            .next()
            .unwrap_or_default()
    };
    let choice = |group: &[&Operator]| {
        let (kind, detail) = match group {
            _ if prefix.is_empty() => (Kind::Module, count(group.len(), "overload")),
            [only] => (Kind::Function, only.schema.text.into()),
            _ => (Kind::Function, count(group.len(), "overload")),
        };
        Choice {
            label: next(group[0]).into(),
            kind,
            detail,
            ending: "",
        }
    };
    let mut choices: Vec<Choice> = operators(config, prefix)
        .chunk_by(|a, b| next(a) == next(b))
        .map(choice)
        .collect();
    choices.arrange_by(|choice| choice.label.starts_with('_'));
    choices
}

/// The parameters of the enclosing call that have no argument yet, if an argument is just beginning.
fn keywords(analysis: &Analysis<'_>, offset: usize) -> Vec<Choice> {
    let Some(call) = OpenCall::at(analysis, offset) else {
        return Vec::new();
    };
    let (Some((current, given)), &[operator]) = (
        call.arguments.split_last(),
        &call.overloads(analysis.config)[..],
    ) else {
        return Vec::new();
    };
    let keywords: Vec<&str> = given
        .iter()
        .filter_map(|argument| keyword(argument))
        .collect();
    let open = operator
        .schema
        .parameters
        .iter()
        .skip(given.len() - keywords.len());
    open.filter(|parameter| current.chars().all(is_word) && !keywords.contains(&parameter.name))
        .filter(|parameter| {
            parameter.default.is_some() || parameter.keyword_only || !keywords.is_empty()
        })
        .map(|parameter| Choice {
            label: parameter.name.into(),
            kind: Kind::Property,
            detail: format!("parameter of {}", operator.name),
            ending: " = ",
        })
        .collect()
}

/// The names above the cursor that begin with what is typed, the nearest first, and one past the limit.
fn names(analysis: &Analysis<'_>, offset: usize, typed: &str) -> Vec<Choice> {
    let Some(at) = Places::new(analysis.checked).at(offset) else {
        return Vec::new();
    };
    let line = analysis.source.line_range(analysis.source.line_of(offset));
    let above =
        std::iter::successors(Some(at.id), |&id| at.graph.previous(id)).map(|id| at.with(id));
    above
        .filter(|at| {
            at.node().span().range().end < line.start && at.node().target != Target::Output
        })
        .filter(|at| at.node().name().starts_with(typed))
        .take(NAMES + 1)
        .map(|at| Choice {
            label: at.node().name().into(),
            kind: Kind::Variable,
            detail: clip(&at.value().to_string(), 200).into(),
            ending: "",
        })
        .collect()
}
