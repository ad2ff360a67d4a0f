//! Amounts as people write and read them: `80GiB`, `1.5 G`.

use serde::Serialize;

use crate::ir::sym::Dim;

const PREFIXES: [char; 6] = ['K', 'M', 'G', 'T', 'P', 'E'];

/// A size as a number, or else as the text of its formula.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub(crate) enum Size {
    Number(i64),
    Text(String),
}

impl From<Dim> for Size {
    fn from(size: Dim) -> Size {
        size.as_int()
            .map_or_else(|| Size::Text(size.to_string()), Size::Number)
    }
}

/// Reads `312T`, `2 TB` or `80GiB`. A prefix is a power of 1,000, or with an `i` of 1,024.
pub(crate) fn quantity(text: &str) -> Option<f64> {
    let text = text.trim().replace('_', "").to_uppercase();
    let (number, unit) = text.split_at(
        text.trim_end_matches(|c: char| c.is_ascii_alphabetic())
            .len(),
    );
    let unit = unit.strip_suffix('B').unwrap_or(unit);
    let power = |prefix| {
        PREFIXES
            .iter()
            .position(|&known| known == prefix)
            .map(|index| index as i32 + 1)
    };
    let factor = match unit.chars().collect::<Vec<_>>()[..] {
        [] => 1.0,
        [prefix] => 1000_f64.powi(power(prefix)?),
        [prefix, 'I'] => 1024_f64.powi(power(prefix)?),
        _ => return None,
    };
    Some(number.trim().parse::<f64>().ok()? * factor)
        .filter(|amount| amount.is_finite() && *amount >= 0.0)
}

#[derive(Debug, thiserror::Error)]
#[error("`{0}` is not an amount of memory, such as 80GiB or 512MB")]
pub(crate) struct NoAmount(String);

/// Reads an amount of memory.
pub(crate) fn memory(text: &str) -> Result<i64, NoAmount> {
    let bytes = quantity(text).filter(|&bytes| (1.0..i64::MAX as f64).contains(&bytes));
    bytes
        .map(|bytes| bytes as i64)
        .ok_or_else(|| NoAmount(text.into()))
}

/// "320 B", "1.50 GiB", a formula or "unknown".
pub(crate) fn bytes(figure: Dim) -> String {
    scaled(figure, 1024.0, "iB", " B")
}

/// "384", "29.0 G", a formula or "unknown".
pub(crate) fn flops(figure: Dim) -> String {
    scaled(figure, 1000.0, "", "")
}

fn scaled(figure: Dim, base: f64, unit: &str, plain_unit: &str) -> String {
    match figure.as_int().map(|number| number as f64) {
        Some(number) if number >= base => {
            let power = (1..=PREFIXES.len() as i32)
                .rev()
                .find(|&power| number >= base.powi(power))
                .unwrap_or(1);
            format!(
                "{} {}{unit}",
                three_digits(number / base.powi(power)),
                PREFIXES[power as usize - 1]
            )
        }
        _ if figure.is_known() => format!("{figure}{plain_unit}"),
        _ => "unknown".into(),
    }
}

/// "1.25 ms"
pub(crate) fn seconds(time: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let (size, unit) = units
        .into_iter()
        .find(|&(size, _)| time >= size)
        .unwrap_or((1e-9, "ns"));
    format!("{} {unit}", three_digits(time / size))
}

fn three_digits(number: f64) -> String {
    let decimals = usize::from(number < 99.95) + usize::from(number < 9.995);
    format!("{number:.decimals$}")
}
