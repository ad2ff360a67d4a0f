//! The values and times of a run, as tables and as JSON.

mod ran;
pub(crate) mod stored;
mod values;

use std::path::Path;

use serde::Serialize;

pub(crate) use self::ran::Ran;
pub(crate) use self::values::{rows, values_table};
use crate::base::wording::{inert, many};
use crate::engines::eval::{Data, NamedData};
use crate::output::File;
use crate::output::json::Findings;

/// The findings that kept a graph from running, or that stopped it.
#[derive(Serialize)]
pub(crate) struct Failure<'a> {
    path: String,
    #[serde(flatten)]
    findings: Findings<'a>,
}

impl<'a> Failure<'a> {
    pub(crate) fn new(file: &File<'a>) -> Failure<'a> {
        Failure {
            path: file.path_as_given(),
            findings: Findings::new(file),
        }
    }
}

#[derive(Serialize)]
pub(crate) struct GeneratedInputs {
    pub(crate) inputs: Vec<values::Row>,
}

pub(crate) fn saved(values: &NamedData, noun: &str, path: &Path) -> String {
    let count = values
        .iter()
        .filter(|(_, data)| !matches!(data, Data::None))
        .count();
    format!(
        "Saved {} to {}.",
        many(count, noun),
        inert(&path.to_string_lossy())
    )
}
