//! The values of `--bind`.

use crate::ir::sym::Dim;

/// A symbol and its values.
pub(crate) type Choice = (String, Vec<i64>);

/// Reads `s0=8,16,32`.
pub(crate) fn choice(text: &str) -> Result<Choice, String> {
    let (name, values) = text
        .split_once('=')
        .filter(|(name, _)| !name.is_empty())
        .ok_or("write a symbol and its value: s0=16")?;
    let value = |value: &str| match value.trim().parse::<i64>() {
        Ok(..0) if Dim::is_backed(name.trim()) => {
            Err(format!("{name} is a size, and cannot be {value}"))
        }
        Ok(value) => Ok(value),
        Err(_) if value.contains('=') => Err("give each symbol a --bind of its own".into()),
        Err(_) => Err(format!("`{value}` is not an integer")),
    };
    Ok((
        name.trim().into(),
        values.split(',').map(value).collect::<Result<_, _>>()?,
    ))
}

/// Reads `u4=37`.
pub(crate) fn binding(text: &str) -> Result<(String, i64), String> {
    let (name, values) = choice(text)?;
    if let [value] = values[..] {
        Ok((name, value))
    } else {
        Err("give one value: only `fxi cost` makes a table".into())
    }
}
