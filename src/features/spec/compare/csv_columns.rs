//! Reads columns of a CSV file by name, however a spreadsheet has saved it.

use std::path::Path;

use super::error::{Damage, EvidenceError};
use crate::base::limits;
use crate::source::Source;

/// A column that is wanted.
#[derive(Clone, Copy)]
pub(super) struct Column {
    /// What it may be called. Messages use the first.
    names: &'static [&'static str],
    /// If the file lacks such a column, its cells are empty.
    is_optional: bool,
}

impl Column {
    pub(super) const fn named(names: &'static [&'static str]) -> Column {
        Column {
            names,
            is_optional: false,
        }
    }

    pub(super) const fn optional(self) -> Column {
        Column {
            is_optional: true,
            ..self
        }
    }

    fn place(self, header: &csv::StringRecord) -> Option<usize> {
        self.names
            .iter()
            .find_map(|name| header.iter().position(|cell| same_name(cell, name)))
    }
}

/// One value of a row.
#[derive(Clone, Copy)]
pub(super) struct Cell<'a> {
    column: &'static str,
    pub(super) text: &'a str,
}

impl Cell<'_> {
    /// A whole number, which may have gained separators between its thousands, or a fraction of zeros.
    pub(super) fn number(self) -> Result<i64, Damage> {
        let Cell { column, text } = self;
        let digits = text.trim_start_matches(['=', '\'']).trim_matches('"');
        if let Some(exact) = with_every_digit(digits) {
            return Ok(exact);
        }
        let groups: Vec<&str> = digits
            .split([',', '.', ' ', '\'', '\u{a0}', '\u{202f}', '\u{2019}'])
            .collect();
        let groups = match &groups[..] {
            [whole @ .., "0" | "00"] if !whole.is_empty() => whole,
            all => all,
        };
        let is_grouped = groups.len() == 1
            || (groups[0].len() <= 3 && groups[1..].iter().all(|group| group.len() == 3));
        groups
            .concat()
            .parse()
            .ok()
            .filter(|_| is_grouped)
            .ok_or_else(|| {
                let is_rounded =
                    digits.contains(['e', 'E']) && digits.replace(',', ".").parse::<f64>().is_ok();
                let text = text.to_owned();
                if is_rounded {
                    Damage::Rounded { column, text }
                } else {
                    Damage::NoNumber { column, text }
                }
            })
    }
}

/// Reads `4.1234E+4`, but not `4.12E+4`, which may have been rounded.
fn with_every_digit(text: &str) -> Option<i64> {
    let (mantissa, exponent) = text.split_once(['e', 'E'])?;
    let (whole, fraction) = mantissa.split_once(['.', ','])?;
    let (kept, rest) = fraction.split_at_checked(exponent.parse().ok()?)?;
    format!("{whole}{kept}")
        .parse()
        .ok()
        .filter(|_| rest.bytes().all(|digit| digit == b'0'))
}

/// `Correlation_ID`, `correlation id` and `Correlation_Id` are one name.
fn same_name(a: &str, b: &str) -> bool {
    let letters = |name: &str| {
        name.chars()
            .filter(|c| c.is_alphanumeric())
            .flat_map(char::to_lowercase)
            .collect::<String>()
    };
    letters(a) == letters(b)
}

/// Calls `visit` with these columns of each row.
pub(super) fn read<const N: usize>(
    path: &Path,
    columns: [Column; N],
    mut visit: impl FnMut([Cell<'_>; N]) -> Result<(), Damage>,
) -> Result<(), EvidenceError> {
    let source = Source::read_pasted(path)?;
    let rows = |delimiter: u8| {
        let mut builder = csv::ReaderBuilder::new();
        builder
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .trim(csv::Trim::All);
        builder.from_reader(source.text().as_bytes()).into_records()
    };
    // The header is the early row, under any delimiter, that has the most of the names.
    let headers = b",;\t|".iter().flat_map(|&delimiter| {
        rows(delimiter)
            .take(limits::CSV_PREAMBLE)
            .flatten()
            .enumerate()
            .map(move |(index, row)| {
                (
                    columns.map(|column| column.place(&row)),
                    delimiter,
                    index,
                    row,
                )
            })
    });
    let Some((places, delimiter, index, header)) =
        headers.min_by_key(|(places, ..)| places.iter().filter(|at| at.is_none()).count())
    else {
        return Err(Damage::Empty.in_file(path));
    };
    if let Some((missing, _)) = columns
        .iter()
        .zip(places)
        .find(|(column, at)| at.is_none() && !column.is_optional)
    {
        return Err(Damage::NoColumn(missing.names[0]).in_file(path));
    }
    for row in rows(delimiter).skip(index + 1) {
        let row = row.map_err(|error| Damage::Csv(error).in_file(path))?;
        if row.iter().all(str::is_empty) || row == header {
            continue;
        }
        let cell = |at: usize| Cell {
            column: columns[at].names[0],
            text: places[at].map_or("", |place| &row[place]),
        };
        let visited = match places.iter().flatten().all(|&place| place < row.len()) {
            true => visit(std::array::from_fn(cell)),
            false => Err(Damage::RowCutOff {
                values: row.len(),
                columns: header.len(),
            }),
        };
        visited.map_err(|damage| {
            damage.at_line(path, row.position().map_or(0, csv::Position::line))
        })?;
    }
    Ok(())
}
