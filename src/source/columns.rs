//! Takes text out of a CSV file that has a record for each line of a log.

use std::hash::Hasher;
use std::ops::Range;

use rustc_hash::FxHasher;

use super::line::Line;
use super::quoted::Envelope;
use super::{label, landmarks, prefix};

#[derive(Default)]
pub(super) struct Columns {
    /// The separator, and how many columns stand before the text and after it, once a record has shown that.
    layout: Option<(u8, (usize, usize))>,
}

impl Columns {
    /// `None` if the line is no such record.
    pub(super) fn line(&mut self, line: &Line<'_>) -> Option<(Envelope, Line<'static>)> {
        let text = &*line.text;
        let shown =
            |separator: u8| Some((separator, text_column(text, &fields(text, separator)?)?));
        self.layout = self.layout.or_else(|| shown(b',')).or_else(|| shown(b';'));
        let (separator, (before, after)) = self.layout?;
        let fields = fields(text, separator)?;
        let own = fields
            .get(before)
            .filter(|_| fields.len() == before + 1 + after);
        let own = match own {
            Some(own) => own.clone(),
            // A label may end in a comma, with no quoting after it.
            None if after == 0 => fields.get(before)?.start..text.len(),
            None => return None,
        };
        let mut others = FxHasher::default();
        label::hash(&text[..own.start], &mut others);
        label::hash(&text[own.end..], &mut others);
        let envelope = Envelope {
            field: 1,
            others: others.finish(),
        };

        let is_quoted = own == fields[before] && text[own.clone()].starts_with('"');
        let Range { mut start, end } = if is_quoted {
            own.start + 1..own.end - 1
        } else {
            own
        };
        let mut walk = line.walk();
        let mut inner = Line::new("", walk.place_of(start));
        while is_quoted && let Some(found) = text[start..end].find("\"\"") {
            walk.copy(start..start + found + 1, |run, place| {
                inner.push(run, place)
            });
            start += found + 2;
        }
        walk.copy(start..end, |run, place| inner.push(run, place));
        Some((envelope, inner))
    }
}

/// Each field, with its quotes. `None` if a quoted one is not closed where it should be.
fn fields(text: &str, separator: u8) -> Option<Vec<Range<usize>>> {
    let (bytes, mut fields, mut start) = (text.as_bytes(), Vec::new(), 0);
    loop {
        let mut end = start;
        while bytes.get(end) == Some(&b'"') {
            end += 2 + memchr::memchr(b'"', &bytes[end + 1..])?;
        }
        if end == start {
            end += memchr::memchr(separator, &bytes[start..]).unwrap_or(bytes.len() - start);
        }
        fields.push(start..end);
        match bytes.get(end) {
            None => return Some(fields),
            Some(&byte) if byte == separator => start = end + 1,
            Some(_) => return None,
        }
    }
}

/// The column that begins with something PyTorch prints. In such text, and unlike in CSV, a space follows each separator.
fn text_column(text: &str, fields: &[Range<usize>]) -> Option<(usize, usize)> {
    let each = || fields.iter().map(|field| &text[field.clone()]);
    let place = each().position(begins_as_printed)?;
    let is_loose = |(index, field): (usize, &str)| {
        !field.starts_with('"')
            && (field.contains('"') || (index != place && field.starts_with(' ')))
    };
    let is_record = (place > 0 || text.starts_with('"'))
        && each().filter(|field| !field.is_empty()).count() > 1
        && !each().enumerate().any(is_loose)
        && !text.contains("\\n\"");
    is_record.then(|| (place, fields.len() - 1 - place))
}

fn begins_as_printed(field: &str) -> bool {
    let field = field.trim_matches('"').trim_start();
    let record = prefix::split(field);
    let is_rank = record.label.starts_with("[rank") && record.label.ends_with("]:");
    (record.is_logged() && (record.label.is_empty() || is_rank))
        || landmarks::heading(field).is_some_and(|(_, at)| at == 0)
        || field.starts_with(landmarks::FORWARD)
}
