//! Reads columns of a CSV file by name, however a spreadsheet has saved it.

use std::io;
use std::path::Path;

use super::malformed;
use crate::base::limits;
use crate::base::wording::{clip, count};
use crate::source::Source;

/// One value of a row.
#[derive(Clone, Copy)]
pub(super) struct Cell<'a> {
    column: &'a str,
    pub(super) text: &'a str,
}

impl Cell<'_> {
    /// A whole number, which may have gained separators between its thousands, or a fraction of zeros.
    pub(super) fn number(self) -> Result<i64, String> {
        let Cell { column, text } = self;
        let digits = text.trim_start_matches(['=', '\'']).trim_matches('"');
        if let Some(exact) = with_every_digit(digits) {
            return Ok(exact);
        }
        let groups: Vec<&str> = digits.split([',', '.', ' ', '\'', '\u{a0}', '\u{202f}', '\u{2019}']).collect();
        let groups = match &groups[..] {
            [whole @ .., "0" | "00"] if !whole.is_empty() => whole,
            all => all,
        };
        let is_grouped =
            groups.len() == 1 || (groups[0].len() <= 3 && groups[1..].iter().all(|group| group.len() == 3));
        groups.concat().parse().ok().filter(|_| is_grouped).ok_or_else(|| {
            let is_rounded = digits.contains(['e', 'E']) && digits.replace(',', ".").parse::<f64>().is_ok();
            let cause = if is_rounded {
                "a spreadsheet has rounded it, so use the original file"
            } else {
                "that is not a whole number"
            };
            format!("`{column}` is `{}`: {cause}", clip(text, 40))
        })
    }
}

/// Reads `4.1234E+4`, but not `4.12E+4`, which may have been rounded.
fn with_every_digit(text: &str) -> Option<i64> {
    let (mantissa, exponent) = text.split_once(['e', 'E'])?;
    let (whole, fraction) = mantissa.split_once(['.', ','])?;
    let (kept, rest) = fraction.split_at_checked(exponent.parse().ok()?)?;
    format!("{whole}{kept}").parse().ok().filter(|_| rest.bytes().all(|digit| digit == b'0'))
}

/// `Correlation_ID`, `correlation id` and `Correlation_Id` are one name.
fn same_name(a: &str, b: &str) -> bool {
    let letters =
        |name: &str| name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect::<String>();
    letters(a) == letters(b)
}

/// Calls `visit` with these columns of each row.
pub(super) fn read<const N: usize>(
    path: &Path,
    columns: [&str; N],
    mut visit: impl FnMut([Cell<'_>; N]) -> Result<(), String>,
) -> io::Result<()> {
    let source = Source::read_pasted(path)?;
    let rows = |delimiter: u8| {
        let mut builder = csv::ReaderBuilder::new();
        builder.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
        builder.from_reader(source.text().as_bytes()).into_records()
    };
    // The header is the early row, under any delimiter, that has the most of the names.
    let headers = b",;\t|".iter().flat_map(|&delimiter| {
        rows(delimiter).take(limits::CSV_PREAMBLE).flatten().enumerate().map(move |(index, row)| {
            (columns.map(|name| row.iter().position(|cell| same_name(cell, name))), delimiter, index, row)
        })
    });
    let Some((places, delimiter, index, header)) =
        headers.min_by_key(|(places, ..)| places.iter().filter(|at| at.is_none()).count())
    else {
        return Err(malformed(path, "the file is empty"));
    };
    if let Some(missing) = places.iter().position(Option::is_none) {
        return Err(malformed(path, format_args!("there is no column `{}`", columns[missing])));
    }
    for row in rows(delimiter).skip(index + 1) {
        let row = row.map_err(|error| malformed(path, error))?;
        let line = row.position().map_or(0, csv::Position::line);
        if row.iter().all(str::is_empty) || row == header {
            continue;
        }
        let visited = match places.iter().flatten().all(|&place| place < row.len()) {
            true => visit(std::array::from_fn(|at| Cell { column: columns[at], text: &row[places[at].unwrap_or(0)] })),
            false => Err(format!(
                "the row is cut off: it has {}, and the header {}",
                count(row.len(), "value"),
                header.len()
            )),
        };
        visited.map_err(|problem| malformed(path, format_args!("line {line}: {problem}")))?;
    }
    Ok(())
}
