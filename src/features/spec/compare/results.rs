//! Reads `results.jsonl`, in which a workload saves how each case ended as it goes.

use std::path::Path;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::error::{Damage, EvidenceError};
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
    device: Option<String>,
    id: Option<String>,
    status: Option<Ending>,
    #[serde(default)]
    detail: String,
}

#[derive(Debug, Default)]
pub(crate) struct Results {
    /// By case, the last that was saved about it.
    pub(super) endings: FxHashMap<String, (Ending, String)>,
    /// The script's `--device` may differ from that of the manifest.
    pub(super) ran_on_accelerator: bool,
}

impl Results {
    pub(crate) fn read(path: &Path, workload: &str) -> Result<Results, EvidenceError> {
        let source = Source::read_pasted(path)?;
        let mut results = Results::default();
        for (number, text) in (1..)
            .zip(source.text().lines())
            .filter(|(_, text)| !text.trim().is_empty())
        {
            let damage = match serde_json::from_str(text) {
                Ok(Line {
                    workload: Some(other),
                    ..
                }) if other != workload => Damage::OtherWorkload,
                Ok(Line {
                    workload: Some(_),
                    device,
                    ..
                }) => {
                    results.ran_on_accelerator |=
                        device.is_some_and(|name| !name.starts_with("cpu") && name != "meta");
                    continue;
                }
                Ok(Line {
                    id: Some(id),
                    status: Some(ending),
                    detail,
                    ..
                }) => {
                    results.endings.insert(id, (ending, detail));
                    continue;
                }
                Err(error) if error.is_eof() => Damage::LineCutOff,
                _ => Damage::NoResult,
            };
            return Err(damage.at_line(path, number));
        }
        Ok(results)
    }
}
