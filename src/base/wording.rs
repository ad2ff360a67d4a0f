//! Small pieces that messages share.

use std::borrow::Cow;
use std::fmt::{self, Display};

use indicatif::HumanCount;

/// "1 row", "3 rows". The count may be symbolic.
pub(crate) fn count(number: impl Display, noun: &str) -> String {
    let number = number.to_string();
    let ending = if number == "1" { "" } else { "s" };
    format!("{number} {noun}{ending}")
}

/// "a", "a or b", "a, b or c".
pub(crate) fn either(choices: impl IntoIterator<Item = impl Display>) -> String {
    let choices: Vec<String> = choices
        .into_iter()
        .map(|choice| choice.to_string())
        .collect();
    match choices.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        _ => choices.concat(),
    }
}

/// Writes items with a comma and a space between them.
pub(crate) fn commas<I>(items: I) -> impl Display
where
    I: IntoIterator<Item: Display> + Clone,
{
    fmt::from_fn(move |f| {
        for (index, item) in items.clone().into_iter().enumerate() {
            if index > 0 {
                f.write_str(", ")?;
            }
            item.fmt(f)?;
        }
        Ok(())
    })
}

/// Writes items as a Python list: `[2, 3]`.
pub(crate) fn list<T: Display>(items: &[T]) -> impl Display {
    fmt::from_fn(move |f| write!(f, "[{}]", commas(items)))
}

/// At most `limit` characters of `text`, with an ellipsis if there were more.
pub(crate) fn clip(text: &str, limit: usize) -> Cow<'_, str> {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

/// The candidate that `word` is most likely a misspelling of, if any is close.
pub(crate) fn nearest<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let near = candidates
        .into_iter()
        .filter_map(|candidate| Some((distance_if_near(word, candidate)?, candidate)));
    near.min().map(|(_, candidate)| candidate)
}

/// The number of slips that turn `meant` into `word`, if they are few enough for a misspelling.
pub(crate) fn distance_if_near(word: &str, meant: &str) -> Option<usize> {
    const LONGEST_WORD: usize = 100;
    let allowed = (word.len() / 4).clamp(1, 3);
    (word.len() <= LONGEST_WORD && meant.len().abs_diff(word.len()) <= allowed)
        .then(|| strsim::osa_distance(word, meant))
        .filter(|&distance| distance <= allowed && distance < word.len())
}

/// "12,345"
pub(crate) fn grouped(number: usize) -> String {
    HumanCount(number as u64).to_string()
}

/// "12,345 nodes"
pub(crate) fn many(number: usize, noun: &str) -> String {
    count(grouped(number), noun)
}

/// Whether a character would act on a terminal, break a line or reorder the text around it.
fn is_active(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Text from the input, made safe to show on one line of a terminal.
pub(crate) fn inert(text: &str) -> Cow<'_, str> {
    if !text.contains(is_active) {
        return text.into();
    }
    text.chars()
        .map(|c| {
            if c == '\t' || c == '\n' {
                ' '
            } else if is_active(c) {
                char::REPLACEMENT_CHARACTER
            } else {
                c
            }
        })
        .collect()
}

/// Like [`inert`], for text whose line breaks are fxi's own.
pub(crate) fn inert_lines(text: &str) -> String {
    text.lines()
        .flat_map(|line| [inert(line), "\n".into()])
        .collect()
}

/// The reason for an I/O error alone, without the path and error number that libraries add.
pub(crate) fn cause(error: &dyn Display) -> String {
    let text = error.to_string();
    let reason = text
        .split(" (os error")
        .next()
        .and_then(|reason| reason.rsplit(": ").next())
        .unwrap_or_default();
    let (first, rest) = reason.split_at_checked(1).unwrap_or_default();
    first.to_lowercase() + rest
}
