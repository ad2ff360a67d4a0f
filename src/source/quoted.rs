//! Takes text out of the strings that hold it in a JSON or logfmt log, or in a notebook.
//!
//! No format is known by name. A field holds text once a value of it has shown something that PyTorch prints.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use rustc_hash::FxHasher;

use super::columns::Columns;
use super::line::{Line, Walk};
use super::{label, landmarks, prefix};
use crate::base::limits;

/// A notebook's output may be the `repr` of a string, and a JSON log may be kept in another.
pub(super) const QUOTING_DEPTH: usize = 2;
/// Docker parts a longer line among several records.
const DOCKER_RECORD_BYTES: usize = 16_000;
const MOST_FIELDS: usize = 16;

/// What stood around a line. The default is nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Envelope {
    /// A hash of the field's name.
    pub(super) field: u64,
    /// A hash of the record's other fields, which may say who wrote it.
    pub(super) others: u64,
}

#[derive(Default)]
pub(super) struct Unquoter {
    /// The fields that hold text. The items of a list have the empty name.
    fields: Vec<String>,
    /// Whether the last value ended with its line break, so that one without may go on.
    keeps_line_breaks: bool,
    unfinished: Option<(Envelope, Line<'static>)>,
    columns: Columns,
}

impl Unquoter {
    /// The lines within `line`. `None` if it is not a record, or holds no text.
    pub(super) fn lines(
        &mut self,
        line: &Line<'_>,
        outer: Envelope,
    ) -> Option<Vec<(Envelope, Line<'static>)>> {
        if outer == Envelope::default()
            && let Some(only) = self.columns.line(line)
        {
            return Some(vec![only]);
        }
        let text = &*line.text;
        let values: Vec<(&str, Range<usize>)> = strings(text, first_quote(text)?)
            .filter(|(field, value)| self.holds_text(field, &text[value.clone()]))
            .collect();
        let (mut others, mut start) = (FxHasher::default(), 0);
        for (_, value) in &values {
            label::hash(
                &text[std::mem::replace(&mut start, value.end)..value.start],
                &mut others,
            );
        }
        label::hash(text[start..].trim_end_matches([',', ' ']), &mut others);

        let (mut lines, mut walk) = (Vec::new(), line.walk());
        for (field, value) in &values {
            let mut name = FxHasher::default();
            (outer.field, field, "field").hash(&mut name);
            let others = if field.is_empty() { 0 } else { others.finish() };
            let envelope = Envelope {
                field: name.finish(),
                others: others ^ outer.others,
            };
            self.unescape(text, value.clone(), &mut walk, envelope, &mut lines);
        }
        (!values.is_empty()).then_some(lines)
    }

    fn holds_text(&mut self, field: &str, value: &str) -> bool {
        if self.fields.iter().any(|known| known == field) {
            return true;
        }
        let is_text = landmarks::is_in(value) || prefix::split(value).is_logged();
        if is_text && self.fields.len() < MOST_FIELDS {
            self.fields.push(field.into());
        }
        is_text
    }

    fn unescape(
        &mut self,
        text: &str,
        value: Range<usize>,
        walk: &mut Walk<'_>,
        envelope: Envelope,
        lines: &mut Vec<(Envelope, Line<'static>)>,
    ) {
        let begun = self
            .unfinished
            .take_if(|(owner, _)| *owner == envelope)
            .map(|(_, line)| line);
        let (mut line, mut at) = (
            begun.unwrap_or_else(|| Line::new("", walk.place_of(value.start))),
            value.start,
        );
        loop {
            let backslash = text[at..value.end]
                .find('\\')
                .map_or(value.end, |found| at + found);
            walk.copy(at..backslash, |run, place| line.push(run, place));
            let Some((character, length)) = escape(&text[backslash..value.end]) else {
                break;
            };
            at = backslash + length;
            match character {
                '\r' if text[at..value.end].starts_with("\\n") => {}
                '\n' | '\r' => lines.push((
                    envelope,
                    std::mem::replace(&mut line, Line::new("", walk.place_of(at))),
                )),
                _ => line.push(character.encode_utf8(&mut [0; 4]), walk.place_of(backslash)),
            }
        }
        if line.text.is_empty() && !value.is_empty() {
            self.keeps_line_breaks = true;
        } else if self.keeps_line_breaks
            && value.len() >= DOCKER_RECORD_BYTES
            && line.text.len() <= limits::STATEMENT_BYTES
            && text[value.end..].trim_end().ends_with('}')
            && text.len() - value.len() < DOCKER_RECORD_BYTES
        {
            lines.extend(self.unfinished.replace((envelope, line)));
        } else {
            lines.push((envelope, line));
        }
    }
}

/// Where the first string begins, if the line is a record, a part of one, or the `repr` of a string.
fn first_quote(text: &str) -> Option<usize> {
    let rest = text.trim_start_matches([' ', '\t', '{', '[', ',']);
    if rest.starts_with(['"', '\'']) {
        return (!rest.starts_with("\"\"\"") && !rest.starts_with("'''"))
            .then_some(text.len() - rest.len());
    }
    let is_key = |word: &str| {
        !word.is_empty()
            && word
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "_.@-".contains(c))
    };
    if text.split_once('=').is_some_and(|(key, _)| is_key(key))
        && let Some(quote) = text.find('"').filter(|&quote| text[..quote].ends_with('='))
        && !prefix::split(&text[..quote]).is_logged()
    {
        return Some(quote);
    }
    // A record may have a label. What follows PyTorch's own header is its content.
    let brace = text.ends_with('}').then(|| text.find("{\"")).flatten()?;
    (!prefix::split(&text[..brace]).is_logged()).then_some(brace + 1)
}

/// The string values from `at` on, each with the name of its field and without its quotes.
fn strings(text: &str, mut at: usize) -> impl Iterator<Item = (&str, Range<usize>)> {
    let (bytes, quote) = (text.as_bytes(), text.as_bytes()[at]);
    let mut field = "";
    std::iter::from_fn(move || {
        loop {
            let start = at + memchr::memchr(quote, &bytes[at..])? + 1;
            field = match text[at..start - 1].trim() {
                ":" => field,
                pairs if let Some(keys) = pairs.strip_suffix('=') => {
                    keys.rsplit(' ').next().unwrap_or(keys)
                }
                _ => "",
            };
            let mut end = start;
            loop {
                end += memchr::memchr2(quote, b'\\', bytes.get(end..)?)?;
                if bytes[end] == quote {
                    break;
                }
                end += 2;
            }
            at = end + 1;
            if !text[at..].trim_start().starts_with(':') {
                return Some((field, start..end));
            }
            field = &text[start..end];
        }
    })
}

/// The character that the escape at the start of `text` stands for, and the escape's length.
fn escape(text: &str) -> Option<(char, usize)> {
    let letter = text.strip_prefix('\\')?.chars().next()?;
    let numbered = |digits: usize| {
        let number = u32::from_str_radix(text.get(2..2 + digits)?, 16).ok()?;
        Some((
            char::from_u32(number).unwrap_or(char::REPLACEMENT_CHARACTER),
            2 + digits,
        ))
    };
    let known = match letter {
        'n' => Some(('\n', 2)),
        'r' => Some(('\r', 2)),
        't' => Some(('\t', 2)),
        'x' => numbered(2),
        'u' => numbered(4),
        _ => None,
    };
    known.or(Some((letter, 1 + letter.len_utf8())))
}
