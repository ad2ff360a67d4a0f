//! `fxi explain`

use crate::base::diag::Code;
use crate::command::{Exit, Sink};
use crate::config::{UnknownCode, code_named};

/// Explain the code of a finding, or list all codes
#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    /// A code, such as shape-mismatch
    code: Option<String>,

    /// Explain every code
    #[arg(long, conflicts_with = "code")]
    all: bool,
}

pub(crate) fn run(arguments: &Arguments, sink: &Sink) -> anyhow::Result<Exit> {
    Ok(sink.text(&explain(arguments.code.as_deref(), arguments.all)?)?)
}

/// The explanation of one code or of all, or else the list of codes.
fn explain(code: Option<&str>, all: bool) -> Result<String, UnknownCode> {
    match code {
        Some(name) => code_named(name).map(section),
        None if all => Ok(Code::ALL
            .iter()
            .copied()
            .map(section)
            .collect::<Vec<_>>()
            .join("\n")),
        None => Ok(Code::ALL
            .iter()
            .map(|c| {
                format!(
                    "{:<21}{:<9}{}\n",
                    c.name(),
                    c.severity().to_string(),
                    c.summary()
                )
            })
            .collect()),
    }
}

fn section(code: Code) -> String {
    format!("## {code} ({})\n\n{}", code.severity(), code.explanation())
}
