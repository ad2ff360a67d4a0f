//! `fxi explain`

use std::io;

use crate::diag::{Code, wording};

/// The explanation of one code or of all, or else the list of codes.
pub(super) fn explain(code: Option<&str>, all: bool) -> io::Result<String> {
    match code {
        Some(name) => Code::from_name(name).map(section).ok_or_else(|| unknown(name)),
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

fn unknown(name: &str) -> io::Error {
    let names = || Code::ALL.iter().map(|code| code.name());
    let near = wording::nearest(name, names()).or_else(|| names().find(|known| known.starts_with(name)));
    let hint = near.map_or("`fxi explain` lists them".into(), |near| format!("did you mean `{near}`?"));
    io::Error::other(format!("there is no code called `{}`: {hint}", name))
}
