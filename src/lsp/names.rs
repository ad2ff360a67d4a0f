//! Where each name is written. The IR keeps no releases and no broken lines, so this reads the text.

use std::ops::Range;

use super::document::Analysis;
use crate::base::diag::Span;
use crate::infer::Site;
use crate::ir::{NodeId, Target};
use crate::load::positions::Places;
use crate::source::Source;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token {
    Word,
    Open,
    Close,
    Comma,
    /// A string or a comment.
    Prose,
}

pub(super) fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The tokens that matter in a part of `text`. A string that is not closed ends with its line.
pub(super) fn tokens(
    text: &str,
    part: Range<usize>,
) -> impl Iterator<Item = (Token, Range<usize>)> {
    let mut position = part.start;
    std::iter::from_fn(move || {
        loop {
            let (start, rest) = (position, &text[position..part.end]);
            let first = rest.chars().next()?;
            let until = |stop: &dyn Fn(char) -> bool| rest.find(stop).unwrap_or(rest.len());
            let (token, length) = match first {
                '(' | '[' | '{' => (Some(Token::Open), 1),
                ')' | ']' | '}' => (Some(Token::Close), 1),
                ',' => (Some(Token::Comma), 1),
                '#' => (Some(Token::Prose), until(&|c| c == '\n')),
                '"' | '\'' => (Some(Token::Prose), string_length(rest, first)),
                _ if is_word(first) => (Some(Token::Word), until(&|c| !is_word(c))),
                _ => (None, first.len_utf8()),
            };
            position += length;
            if let Some(token) = token {
                return Some((token, start..position));
            }
        }
    })
}

fn string_length(text: &str, quote: char) -> usize {
    let mut characters = text.char_indices().skip(1);
    while let Some((offset, c)) = characters.next() {
        match c {
            '\\' => _ = characters.next(),
            '\n' => return offset,
            _ if c == quote => return offset + 1,
            _ => {}
        }
    }
    text.len()
}

/// The run of such characters around an offset.
pub(super) fn run_around(
    text: &str,
    offset: usize,
    belongs: impl Fn(char) -> bool,
) -> Range<usize> {
    text[..offset].trim_end_matches(&belongs).len()
        ..text.len() - text[offset..].trim_start_matches(&belongs).len()
}

/// A node, and every place where its name stands for it.
pub(super) struct Mentions<'a> {
    pub(super) of: Site<'a>,
    /// The one that was asked about.
    pub(super) here: Span,
    pub(super) all: Vec<Span>,
}

/// The node whose name is written at `offset`.
pub(super) fn mentions<'a>(analysis: &Analysis<'a>, offset: usize) -> Option<Mentions<'a>> {
    let here = Span::new(run_around(analysis.source.text(), offset, is_word));
    let places = Places::new(analysis.checked);
    let within = places.at(offset)?;
    let found = resolve(
        analysis.source,
        &places,
        within,
        &analysis.source.text()[here.range()],
    );
    let &(_, id) = found.iter().find(|&&(span, _)| span == here)?;
    let all = found
        .into_iter()
        .filter(|&(_, other)| other == id)
        .map(|(span, _)| span)
        .collect();
    Some(Mentions {
        of: within.with(id),
        here,
        all,
    })
}

/// Each place in a graph where `name` stands for a node, with that node. Edited text may define a name twice.
fn resolve(
    source: &Source,
    places: &Places<'_>,
    within: Site<'_>,
    name: &str,
) -> Vec<(Span, NodeId)> {
    let text = source.text();
    let nodes = || {
        within
            .graph
            .nodes()
            .filter(|(_, node)| node.span() != Span::NONE)
    };
    let mut definitions: Vec<(Span, Span, NodeId)> = nodes()
        .filter(|(_, node)| node.name() == name && node.target != Target::Output)
        .map(|(id, node)| (node.span(), node.extent(), id))
        .collect();
    definitions.sort();
    let whole = Span::around(nodes().map(|(_, node)| node.extent()));
    let (Some(whole), Some(&(.., first))) = (whole.map(Span::range), definitions.first()) else {
        return Vec::new();
    };
    let whole = whole.start..source.line_range(source.line_of(whole.end)).end;
    let mut found = Vec::new();
    let words = tokens(text, whole)
        .filter(|(token, range)| *token == Token::Word && text[range.clone()] == *name);
    for (_, range) in words {
        let (span, start) = (Span::new(range.clone()), range.start);
        if let Ok(index) = definitions.binary_search_by_key(&span, |&(name, ..)| name) {
            found.push((span, definitions[index].2));
            continue;
        }
        let Some(holder) = places.at(start).map(|at| at.node()) else {
            continue;
        };
        let (before, after) = (
            text[..start].trim_end_matches(' '),
            text[range.end..].trim_start_matches(' '),
        );
        let is_in_call =
            holder.extent().range().contains(&start) || matches!(holder.target, Target::Broken(_));
        let is_keyword =
            is_in_call && before.trim_end().ends_with(['(', ',']) && is_assignment(after);
        let is_callee = matches!(holder.target, Target::Function(_))
            && holder.target_span.range().contains(&start);
        if !(is_keyword
            || is_callee
            || before.ends_with('.')
            || holder.annotation_span.range().contains(&start))
        {
            // A definition takes effect after its own arguments.
            let earlier = definitions.partition_point(|(_, extent, _)| extent.range().end <= start);
            found.push((
                span,
                definitions[..earlier].last().map_or(first, |&(.., id)| id),
            ));
        }
    }
    found
}

/// Whether `text` begins with `=`, and not with `==`.
pub(super) fn is_assignment(text: &str) -> bool {
    text.starts_with('=') && !text.starts_with("==")
}
