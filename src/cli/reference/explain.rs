//! `fxi explain`

use std::io;

use crate::config::code_named;
use crate::diag::Code;

/// The explanation of one code or of all, or else the list of codes.
pub(super) fn explain(code: Option<&str>, all: bool) -> io::Result<String> {
    match code {
        Some(name) => code_named(name).map(section).map_err(io::Error::other),
        None if all => Ok(Code::ALL.iter().copied().map(section).collect::<Vec<_>>().join("\n")),
        None => Ok(Code::ALL
            .iter()
            .map(|c| format!("{:<21}{:<9}{}\n", c.name(), c.severity().to_string(), c.summary()))
            .collect()),
    }
}

fn section(code: Code) -> String {
    format!("## {code} ({})\n\n{}", code.severity(), code.explanation())
}
