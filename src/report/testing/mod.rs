//! Counts, comparisons and reductions, as text and as JSON.

#[cfg(feature = "eval")]
pub(crate) mod comparison;
pub(crate) mod count;
#[cfg(feature = "eval")]
pub(crate) mod equivalence;
pub(crate) mod reduction;

/// One word for a POSIX shell.
#[cfg(feature = "eval")]
pub(crate) fn quoted(word: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-+=.,/:@%".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.into()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
