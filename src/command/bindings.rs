//! The values of `--bind`.

use crate::ir::sym::Dim;

/// A symbol and its values.
pub(crate) type Choice = (String, Vec<i64>);

#[derive(Debug, thiserror::Error)]
pub(crate) enum BindingError {
    #[error("write a symbol and its value: s0=16")]
    NoSymbol,
    #[error("{symbol} is a size, and cannot be {value}")]
    NegativeSize { symbol: String, value: i64 },
    #[error("give each symbol a --bind of its own")]
    SeveralSymbols,
    #[error("`{0}` is not an integer")]
    NoInteger(String),
    #[error("give one value: only `fxi cost` makes a table")]
    SeveralValues,
}

/// Reads `s0=8,16,32`.
pub(crate) fn choice(text: &str) -> Result<Choice, BindingError> {
    let (name, values) = text
        .split_once('=')
        .filter(|(name, _)| !name.is_empty())
        .ok_or(BindingError::NoSymbol)?;
    let value = |value: &str| match value.trim().parse::<i64>() {
        Ok(value @ ..0) if Dim::is_backed(name.trim()) => Err(BindingError::NegativeSize {
            symbol: name.into(),
            value,
        }),
        Ok(value) => Ok(value),
        Err(_) if value.contains('=') => Err(BindingError::SeveralSymbols),
        Err(_) => Err(BindingError::NoInteger(value.into())),
    };
    Ok((
        name.trim().into(),
        values.split(',').map(value).collect::<Result<_, _>>()?,
    ))
}

/// Reads `u4=37`.
pub(crate) fn binding(text: &str) -> Result<(String, i64), BindingError> {
    let (name, values) = choice(text)?;
    if let [value] = values[..] {
        Ok((name, value))
    } else {
        Err(BindingError::SeveralValues)
    }
}
