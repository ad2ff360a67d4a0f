//! What launchers and log collectors put before each line. None is known by name: a label is whatever stands before
//! the text that PyTorch printed, and the lines of one writer have the same label but for its times.

use std::hash::{Hash, Hasher};

/// How far two labels must agree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Likeness {
    /// In all but their times and padding.
    Same,
    /// In all but their numbers and ids, as when they count the lines.
    Similar,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Token<'a> {
    /// `10:11:12.5`, `12.345` or seconds since 1970.
    Time,
    Text(&'a str),
}

/// Where `label` ends in `text`, if that begins with it.
pub(super) fn end_in(label: &str, text: &str, likeness: Likeness) -> Option<usize> {
    let mut others = tokens(text);
    let same = tokens(label).try_fold(0, |_, (own, _)| {
        others
            .next()
            .filter(|other| other.0 == own)
            .map(|other| other.1)
    });
    if same.is_some() || likeness == Likeness::Same {
        return same;
    }
    let is_id = |word: &str| {
        word.contains(|c: char| c.is_ascii_digit())
            || word.bytes().all(|byte| byte.is_ascii_hexdigit())
    };
    words(label).try_fold(0, |start, own| {
        let rest = text[start..].trim_start();
        let other = words(rest)
            .next()
            .filter(|&other| own == other || (is_id(own) && is_id(other)))?;
        Some(text.len() - rest.len() + other.len())
    })
}

/// Each run of letters and digits, and each other character but white space.
fn words(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        text = text.trim_start();
        let run = text
            .find(|c: char| !c.is_alphanumeric())
            .unwrap_or(text.len());
        let word;
        (word, text) = text.split_at(run.max(text.chars().next()?.len_utf8()));
        Some(word)
    })
}

/// Labels that are the [same](Likeness::Same) hash alike.
pub(super) fn hash(label: &str, hasher: &mut impl Hasher) {
    tokens(label).for_each(|(token, _)| token.hash(hasher));
}

/// The number after the word `rank`. An inner label has the global rank, and an outer one may have the local one.
pub(super) fn named_rank(label: &str) -> Option<u32> {
    label.rmatch_indices("rank").find_map(|(at, word)| {
        let rest = label[at + word.len()..].trim_start_matches(['=', '_', '-', ' ', '"', ':']);
        rest[..rest
            .find(|c: char| !c.is_ascii_digit())
            .unwrap_or(rest.len())]
            .parse()
            .ok()
    })
}

/// The number that a launcher gives its task: `3:`, `[3]`, `[default3]:` or `[1,3]<stdout>:`.
pub(super) fn task_number(label: &str) -> Option<u32> {
    label.split_ascii_whitespace().rev().find_map(|word| {
        let number = match word.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            Some((inside, "")) => inside,
            Some((inside, _)) => inside
                .rsplit(',')
                .next()?
                .trim_start_matches(|c: char| c.is_alphabetic() || c == '_'),
            None => word.strip_suffix(':')?,
        };
        number.parse().ok()
    })
}

/// Each with its end. White space only parts them.
fn tokens(text: &str) -> impl Iterator<Item = (Token<'_>, usize)> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let first = rest.chars().next()?;
        let run = |is_inside: fn(char) -> bool| {
            &rest[..rest.find(|c| !is_inside(c)).unwrap_or(rest.len())]
        };
        let (token, length) = if first.is_ascii_digit() {
            let number = run(|c| c.is_ascii_digit() || matches!(c, ':' | '.' | ','))
                .trim_end_matches([':', '.', ',']);
            (
                if is_time(number) {
                    Token::Time
                } else {
                    Token::Text(number)
                },
                number.len(),
            )
        } else {
            let word = if first.is_alphabetic() {
                run(char::is_alphabetic)
            } else {
                &rest[..first.len_utf8()]
            };
            (Token::Text(word), word.len())
        };
        rest = &rest[length..];
        Some((token, text.len() - rest.len()))
    })
}

fn is_time(number: &str) -> bool {
    match number.matches('.').count() {
        0 => number.contains(':') || number.len() >= 9,
        // An address has more.
        points => points == 1,
    }
}
