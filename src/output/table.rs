//! Plain tables for a terminal.

use unicode_width::UnicodeWidthStr;

use crate::base::wording::inert;

/// Lines up `rows` under `headings`. A heading that begins with `>` has its column on the right.
pub(crate) fn table<const N: usize>(
    headings: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let top = headings.map(|heading| heading.trim_start_matches('>').to_owned());
    let rows: Vec<[String; N]> = std::iter::once(top)
        .chain(rows)
        .map(|row| row.map(|cell| inert(&cell).into_owned()))
        .collect();
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter()
            .map(|row| row[column].width())
            .max()
            .unwrap_or(0)
            .min(200)
    });
    let line = |row: &[String; N]| {
        let cell = |column: usize| {
            let text = &row[column];
            let padding = " ".repeat(widths[column].saturating_sub(text.width()));
            if headings[column].starts_with('>') {
                padding + text
            } else {
                format!("{text}{padding}")
            }
        };
        (0..N)
            .map(cell)
            .collect::<Vec<_>>()
            .join("  ")
            .trim_end()
            .to_owned()
            + "\n"
    };
    rows.iter().map(line).collect()
}
