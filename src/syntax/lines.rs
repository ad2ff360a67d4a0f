//! Splits text into logical lines: statements, which may run over several lines inside brackets.
//!
//! Python would let one missing bracket swallow the rest of the file. Here an open statement ends
//! as soon as the text shows that a new one has begun.

use std::borrow::Cow;
use std::ops::Range;

use logos::{Lexer, Logos};

use crate::base::limits;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(utf8 = false)]
pub(super) enum Lexeme {
    #[regex(br"[(\[{]")]
    Open,
    #[regex(br"[)\]}]")]
    Close,
    #[token(b";")]
    Semicolon,
    #[token(b"\n")]
    Newline,
    /// White space that the grammar does not take: tabs, form feeds and continued lines.
    #[regex(br"[\t\x0c]+|\\\n")]
    Blank,
    #[token(b"#", rest_of_line)]
    Comment,
    #[regex(br#"["']"#, string)]
    String,
    #[regex(br#"[^()\[\]{};\n\t\x0c\\#"']+|\\"#)]
    Other,
}

/// A line as FX prints it, which is a statement by itself: its strings are simple, and its brackets pair up, three deep.
#[derive(Logos)]
#[logos(utf8 = false)]
#[logos(subpattern flat = br#"[^()\[\]{};\n\t\x0c\\#"']|"[^"\\\n]+"|'[^'\\\n]+'"#)]
#[logos(subpattern one = br"(?&flat)|\((?&flat)*\)|\[(?&flat)*\]")]
#[logos(subpattern two = br"(?&flat)|\((?&one)*\)|\[(?&one)*\]")]
enum Usual {
    #[regex(br"((?&flat)|;|\((?&two)*\))+\n")]
    Line,
}

fn rest_of_line(lexer: &mut Lexer<'_, Lexeme>) {
    lexer.bump(memchr::memchr(b'\n', lexer.remainder()).unwrap_or(lexer.remainder().len()));
}

/// Takes the rest of a string. One that is not closed takes the rest of its line, and is an error.
fn string(lexer: &mut Lexer<'_, Lexeme>) -> bool {
    let (quote, rest) = (lexer.slice()[0], lexer.remainder());
    let length = if rest.starts_with(&[quote; 2]) {
        memchr::memmem::find(&rest[2..], &[quote; 3]).map(|inside| inside + 5)
    } else {
        let mut end = 0;
        loop {
            match rest
                .get(end..)
                .and_then(|tail| memchr::memchr3(quote, b'\\', b'\n', tail))
                .map(|found| end + found)
            {
                Some(stop) if rest[stop] == quote => break Some(stop + 1),
                Some(stop) if rest[stop] == b'\\' && rest.get(stop + 1) != Some(&b'\n') => {
                    end = stop + 2
                }
                _ => break None,
            }
        }
    };
    match length {
        Some(length) => lexer.bump(length),
        None => rest_of_line(lexer),
    }
    length.is_some()
}

/// Why a line cannot be a statement, with the offset of the character at fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Defect {
    Unclosed(usize),
    Unopened(usize),
    Mismatched { open: usize, close: usize },
    UnterminatedString(usize),
    TooDeep(usize),
    TooLong,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Line {
    /// From the first character of code to the last.
    pub(super) range: Range<usize>,
    pub(super) indent: usize,
    /// The comment lines just above. Empty if there are none.
    pub(super) comments: Range<usize>,
    pub(super) defect: Option<Defect>,
    /// Whether it holds white space other than spaces, or comments.
    has_blanks: bool,
}

impl Line {
    /// The statement with nothing but spaces between its tokens. Offsets are unchanged.
    pub(super) fn code<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let written = &text[self.range.clone()];
        if !self.has_blanks || self.defect.is_some() {
            return written.into();
        }
        let mut code = String::with_capacity(written.len());
        for (lexeme, span) in Lexeme::lexer(written.as_bytes()).spanned() {
            match lexeme {
                Ok(Lexeme::Newline | Lexeme::Blank | Lexeme::Comment) => {
                    code.extend(span.map(|_| ' '))
                }
                _ => code.push_str(&written[span]),
            }
        }
        code.into()
    }
}

/// Whether a statement is a long string that stands alone.
pub(super) fn is_docstring(code: &str) -> bool {
    let string = code.strip_prefix(['r', 'R']).unwrap_or(code);
    ["\"\"\"", "'''"]
        .iter()
        .any(|quotes| string.starts_with(quotes) && string.ends_with(quotes))
}

/// The logical lines of `text` that hold code.
pub(super) fn split(text: &str) -> impl Iterator<Item = Line> + Clone {
    split_from(text, 0)
}

pub(super) fn split_from(text: &str, mut position: usize) -> impl Iterator<Item = Line> + Clone {
    std::iter::from_fn(move || {
        let (start, indent, comments) = next_code(text, position)?;
        let mut line = Line {
            range: start..start,
            indent,
            comments,
            defect: None,
            has_blanks: false,
        };
        position = scan_usual(text, &mut line).unwrap_or_else(|| scan(text, &mut line));
        Some(line)
    })
}

/// From the start of a line, passes blank and comment lines. Gives the offset and indentation of
/// the next code, and the comments on the way.
fn next_code(text: &str, mut position: usize) -> Option<(usize, usize, Range<usize>)> {
    let (bytes, mut indent, mut comments) = (text.as_bytes(), 0, 0..0);
    loop {
        match bytes.get(position)? {
            b' ' => indent += 1,
            b'\t' => indent += 8 - indent % 8,
            b'\n' | b'\x0c' => indent = 0,
            b'#' => {
                let end = position + memchr::memchr(b'\n', &bytes[position..])?;
                comments = if comments.is_empty() {
                    position..end
                } else {
                    comments.start..end
                };
                position = end - 1;
            }
            _ => return Some((position, indent, comments)),
        }
        position += 1;
    }
}

/// As [`scan`], in one step.
fn scan_usual(text: &str, line: &mut Line) -> Option<usize> {
    // Unoptimised, the lexer takes stack for each turn within a token.
    const LONGEST: usize = 2048;
    let rest = &text.as_bytes()[line.range.start..];
    let mut lexer = Usual::lexer(&rest[..rest.len().min(LONGEST)]);
    lexer.next()?.ok()?;
    line.range.end += lexer.slice().trim_ascii_end().len();
    Some(line.range.start + lexer.slice().len())
}

/// Finds where `line` ends, and returns where the next physical line starts.
fn scan(text: &str, line: &mut Line) -> usize {
    let (bytes, start) = (text.as_bytes(), line.range.start);
    let mut open = smallvec::SmallVec::<[usize; 8]>::new();
    let (mut blanks, mut resume) = (false, text.len());
    // Up to here the lookahead has seen that the statement goes on.
    let mut continues_until = 0;
    for (lexeme, span) in Lexeme::lexer(&bytes[start..]).spanned() {
        let at = start + span.start;
        let defect = match lexeme {
            Ok(Lexeme::Newline) if at > continues_until => {
                let unfinished = !open.is_empty() && line.defect.is_none();
                match unfinished
                    .then(|| continuation(text, line, at + 1))
                    .flatten()
                {
                    Some(next) => (continues_until, blanks) = (next, true),
                    None => {
                        resume = at + 1;
                        break;
                    }
                }
                continue;
            }
            Ok(Lexeme::Newline | Lexeme::Blank | Lexeme::Comment) => {
                blanks = true;
                continue;
            }
            Ok(Lexeme::Open) if open.len() == limits::BRACKET_DEPTH => Some(Defect::TooDeep(at)),
            Ok(Lexeme::Open) => {
                open.push(at);
                None
            }
            Ok(Lexeme::Close) => match open.pop() {
                Some(open) if matches!(&[bytes[open], bytes[at]], b"()" | b"[]" | b"{}") => None,
                Some(open) => Some(Defect::Mismatched { open, close: at }),
                None => Some(Defect::Unopened(at)),
            },
            Ok(Lexeme::Semicolon) => open.last().copied().map(Defect::Unclosed),
            Ok(Lexeme::String | Lexeme::Other) => None,
            Err(()) => Some(Defect::UnterminatedString(at)),
        };
        line.defect = line.defect.or(defect);
        let code = bytes[at..start + span.end].trim_ascii_end();
        if !code.is_empty() {
            (line.range.end, line.has_blanks) = (at + code.len(), blanks);
        }
    }
    let too_long = (line.range.len() > limits::STATEMENT_BYTES).then_some(Defect::TooLong);
    line.defect = too_long
        .or(line.defect)
        .or(open.last().copied().map(Defect::Unclosed));
    resume
}

/// Where the open statement `line` goes on after `position`, unless a new statement begins there.
fn continuation(text: &str, line: &Line, position: usize) -> Option<usize> {
    let (start, indent, _) = next_code(text, position)?;
    let rest = &text[start..];
    let (word, after) = rest.split_at(
        rest.find(|c: char| !c.is_alphanumeric() && c != '_')
            .unwrap_or(rest.len()),
    );
    let defines_a_name = indent <= line.indent
        && !word.is_empty()
        && [": ", " = "].iter().any(|s| after.starts_with(s));
    let header_has_ended = text[line.range.clone()].ends_with(':');
    (!matches!(word, "return" | "def" | "class") && !defines_a_name && !header_has_ended)
        .then_some(start)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const PIECES: [&str; 20] = [
        "x",
        " ",
        "(",
        ")",
        "[",
        "]",
        "(a, [0])",
        "{",
        ";",
        "\"",
        "'",
        "\"f32[4]\"",
        "'(#'",
        "\\",
        "#",
        "\t",
        "\r",
        "\n",
        "é",
        "\"\"\"",
    ];

    proptest! {
        #![proptest_config(ProptestConfig { cases: 20_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_usual_line_ends_where_its_tokens_do(pieces in prop::collection::vec(prop::sample::select(&PIECES[..]), 0..6)) {
            let text = format!("y = f{}\nz = 1\n", pieces.concat());
            let mut quick = Line { range: 0..0, indent: 0, comments: 0..0, defect: None, has_blanks: false };
            let mut slow = quick.clone();
            if let Some(next) = scan_usual(&text, &mut quick) {
                prop_assert_eq!((next, quick), (scan(&text, &mut slow), slow), "{}", text);
            }
        }
    }
}
