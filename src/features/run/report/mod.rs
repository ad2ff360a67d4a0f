//! The values and times of a run, as tables and as JSON.

mod ran;
mod values;

use std::path::Path;

use serde::Serialize;
use serde_json::json;

pub(crate) use self::ran::Ran;
pub(crate) use self::values::{rows, values_table};
use crate::base::wording::{inert, many};
use crate::engines::eval::{Data, NamedData};
use crate::output::File;
use crate::output::json::{Findings, to_text};

/// The findings that kept a graph from running, or that stopped it.
pub(crate) fn failure_json(file: &File<'_>) -> String {
    #[derive(Serialize)]
    struct Failure<'a> {
        path: String,
        #[serde(flatten)]
        findings: Findings<'a>,
    }
    to_text(&Failure { path: file.path_as_given(), findings: Findings::new(file) }) + "\n"
}

pub(crate) fn inputs_json(inputs: &NamedData) -> String {
    to_text(&json!({"inputs": rows(inputs, &[])})) + "\n"
}

pub(crate) fn saved(values: &NamedData, noun: &str, path: &Path) -> String {
    let count = values.iter().filter(|(_, data)| !matches!(data, Data::None)).count();
    format!("Saved {} to {}.", many(count, noun), inert(&path.to_string_lossy()))
}
