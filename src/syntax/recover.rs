//! Broken lines: what to say about them, and which names they were meant to define.

use std::ops::Range;

use logos::Logos;
use pest::error::{Error, InputLocation};

use super::grammar::Rule;
use super::lines::Defect;
use crate::base::diag::{Code, Diagnostic, Span};
use crate::base::{limits, wording};

pub(super) fn describe_defect(defect: Defect, text: &str, line: &Range<usize>) -> Diagnostic {
    let (at, character) = (
        |offset: usize| Span::new(offset..offset + 1),
        |offset: usize| &text[offset..=offset],
    );
    let syntax = |message: String| Diagnostic::new(Code::SyntaxError, message);
    match defect {
        Defect::Unclosed(open) => syntax(format!("this `{}` is never closed", character(open)))
            .label(at(open), "opened here")
            .with_help("close it before the statement ends"),
        Defect::Unopened(close) => syntax(format!("this `{}` closes nothing", character(close)))
            .label(at(close), "nothing is open here"),
        Defect::Mismatched { open, close } => syntax(format!(
            "`{}` is closed by `{}`",
            character(open),
            character(close)
        ))
        .label(at(close), "this does not match")
        .label(at(open), "opened here")
        .with_help("a bracket is missing between the two"),
        Defect::UnterminatedString(quote) => syntax("a string is never closed".into())
            .label(at(quote), "the line ends within this string")
            .with_help("a quote is missing on this line"),
        Defect::TooDeep(open) => too_deep().label(at(open), "the limit is passed here"),
        Defect::TooLong => {
            let message = format!(
                "a statement is longer than {} MiB",
                limits::STATEMENT_BYTES >> 20
            );
            Diagnostic::new(Code::LimitExceeded, message)
                .label(Span::new(line.clone()), "this is not read")
        }
    }
}

pub(super) fn too_deep() -> Diagnostic {
    Diagnostic::new(
        Code::LimitExceeded,
        format!(
            "brackets are nested more than {} deep",
            limits::BRACKET_DEPTH
        ),
    )
    .with_help("Python has the same limit, so it could not run this either")
}

/// Names the word at which the grammar stopped. pest's own message lists rules, which mean nothing to a user.
pub(super) fn describe_error(error: &Error<Rule>, code: &str, start: usize) -> Diagnostic {
    let first_word = &code[..word_length(code)];
    if [
        "if", "for", "while", "with", "try", "else", "elif", "assert", "import", "from", "del",
        "pass", "raise",
    ]
    .contains(&first_word)
    {
        return Diagnostic::new(
            Code::SyntaxError,
            format!("a graph has no `{first_word}` statements"),
        )
        .label(
            Span::new(start..start + first_word.len()),
            "FX does not print this",
        );
    }
    describe_stop(&error.location, code, start)
}

pub(super) fn describe_stop(location: &InputLocation, code: &str, start: usize) -> Diagnostic {
    let (&InputLocation::Pos(offset) | &InputLocation::Span((offset, _))) = location;
    match &code[offset..offset + word_length(&code[offset..])] {
        "" => {
            let last = code.floor_char_boundary(code.len().saturating_sub(1));
            Diagnostic::new(Code::SyntaxError, "the line ends too soon").label(
                Span::new(start + last..start + code.len()),
                "something must follow this",
            )
        }
        word => Diagnostic::new(
            Code::SyntaxError,
            format!("unexpected `{}`", wording::clip(word, 40).escape_debug()),
        )
        .label(
            Span::new(start + offset..start + offset + word.len()),
            "the line cannot be read from here on",
        ),
    }
}

/// The length of the name, or else of the one character, that `text` begins with.
fn word_length(text: &str) -> usize {
    let word = text
        .find(|c: char| !c.is_alphanumeric() && c != '_')
        .unwrap_or(text.len());
    word.max(text.chars().next().map_or(0, char::len_utf8))
}

#[derive(Logos, Clone, Copy, PartialEq, Eq)]
#[logos(utf8 = false, skip br"[ \t\n]+")]
enum Piece {
    #[regex(br"[A-Za-z_][A-Za-z0-9_]*")]
    Name,
    #[regex(br#": *"[^"\n=]*""#)]
    Annotation,
    #[regex(br"[=,]")]
    Binder,
}

/// A name in a broken line.
pub(super) struct Found {
    pub(super) name: Range<usize>,
    pub(super) annotation: Option<Range<usize>>,
    /// Whether what follows it could make it a definition.
    pub(super) is_assigned: bool,
}

/// The names in a broken line, without regard to its structure.
pub(super) fn names(code: &str) -> impl Iterator<Item = Found> {
    let mut pieces = Piece::lexer(code.as_bytes()).spanned().peekable();
    let mut after_equals = false;
    std::iter::from_fn(move || {
        let (_, name) = pieces.find(|(piece, _)| *piece == Ok(Piece::Name))?;
        let next = pieces
            .next_if(|(piece, _)| matches!(piece, Ok(Piece::Annotation | Piece::Binder)))
            .map(|(_, span)| span);
        let annotation = next
            .clone()
            .and_then(|span| Some(span.start + code[span.clone()].find('"')?..span.end));
        let is_assigned = next.is_some() && !after_equals;
        after_equals |= next.is_some_and(|span| &code[span] != ",");
        Some(Found {
            name,
            annotation,
            is_assigned,
        })
    })
}

/// Whether a line stands for lines that someone left out: `...`, `[...]` or `... (200 lines)`.
pub(super) fn is_elision(code: &str) -> bool {
    let code = code.strip_prefix(['[', '(', '<']).unwrap_or(code);
    code.starts_with("...") || code.starts_with('…')
}

/// The offset of a comment line that does so.
pub(super) fn eliding_comment(comments: &str) -> Option<usize> {
    let mut start = 0;
    comments.split_inclusive('\n').find_map(|line| {
        let (offset, comment) = (
            start + line.len() - line.trim_start().len(),
            line.trim_start().strip_prefix('#'),
        );
        start += line.len();
        comment
            .filter(|comment| is_elision(comment.trim_start()))
            .map(|_| offset)
    })
}

/// Where a broken line has been shortened.
pub(super) fn gap_within(code: &str) -> Option<Range<usize>> {
    ["...", "…"]
        .iter()
        .find_map(|dots| code.find(dots).map(|start| start..start + dots.len()))
}

/// Why the grammar may not be given a row that the line splitter has not seen.
pub(super) fn refusal(text: &str, row: &Range<usize>) -> Option<Diagnostic> {
    let mut depth = 0usize;
    let too_deep = text[row.clone()].bytes().position(|byte| {
        depth = (depth + usize::from(b"([{".contains(&byte)))
            .saturating_sub(usize::from(b")]}".contains(&byte)));
        depth > limits::BRACKET_DEPTH
    });
    let too_long = (row.len() > limits::STATEMENT_BYTES).then_some(Defect::TooLong);
    too_long
        .or(too_deep.map(|at| Defect::TooDeep(row.start + at)))
        .map(|defect| describe_defect(defect, text, row))
}
