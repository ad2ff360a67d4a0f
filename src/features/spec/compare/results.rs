//! Reads `results.jsonl`, in which a workload saves how each case ended as it goes.

use std::io;
use std::path::Path;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::malformed;
use crate::source::Source;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Ending {
    /// It has none.
    Started,
    Ok,
    /// It raised, as it should.
    Rejected,
    Raised,
    /// Its results are not those of the manifest.
    Wrong,
    DeviceDead,
}

#[derive(Deserialize)]
struct Line {
    workload: Option<String>,
    id: Option<String>,
    status: Option<Ending>,
    #[serde(default)]
    detail: String,
}

/// By case, the last that was saved about it.
#[derive(Debug, Default)]
pub(crate) struct Results(pub(super) FxHashMap<String, (Ending, String)>);

impl Results {
    pub(crate) fn read(path: &Path, workload: &str) -> io::Result<Results> {
        let source = Source::read_pasted(path)?;
        let mut results = Results::default();
        for (number, text) in (1..).zip(source.text().lines()).filter(|(_, text)| !text.trim().is_empty()) {
            let problem = match serde_json::from_str(text) {
                Ok(Line { workload: Some(other), .. }) if other != workload => {
                    "these results are of another workload than the manifest's: run workload.py again"
                }
                Ok(Line { workload: Some(_), .. }) => continue,
                Ok(Line { id: Some(id), status: Some(ending), detail, .. }) => {
                    results.0.insert(id, (ending, detail));
                    continue;
                }
                Err(error) if error.is_eof() => "the line is cut off",
                _ => "this is not a line that workload.py saves",
            };
            return Err(malformed(path, format_args!("line {number}: {problem}")));
        }
        Ok(results)
    }
}
