//! The script that runs cases in PyTorch, and its manifest. Start at [`Workload`].
//!
//! The script is `runner.py`, perhaps `structural.py`, and the cases as JSON in one string. So the code in it is
//! always the same, whatever the graphs said.

pub(crate) mod manifest;

use std::fmt::Write;
use std::io;
use std::path::{Path, PathBuf};

use serde::Serialize;

use self::manifest::Manifest;
use super::Case;
use super::sample::{Draw, Sample};
use crate::base::atomic;
use crate::base::redact::Redaction;
use crate::command::outputs::{Kind, Overwrite};
use crate::ir::OrderedMap;
use crate::output::json::to_text;

const RUNNER: &str = include_str!("runner.py");
const STRUCTURAL: &str = include_str!("structural.py");

/// One Python file that runs cases under a profiler, and the manifest that `fxi spec compare` judges the run by.
/// The same cases always give the same bytes.
#[derive(Clone, Debug)]
pub struct Workload {
    sample: Sample,
    manifest: Manifest,
}

/// The first line of the script's data.
#[derive(Serialize)]
struct Head<'a> {
    workload: &'a str,
    device: &'a str,
}

#[derive(Serialize)]
struct StructuralEntry<'a> {
    id: &'a str,
}

/// The names of the structural entries: the keys of the table in `structural.py`.
pub(crate) fn structural() -> impl Iterator<Item = &'static str> {
    let table = STRUCTURAL
        .lines()
        .skip_while(|line| !line.starts_with("STRUCTURAL"));
    table.filter_map(|line| Some(line.strip_prefix("    \"")?.split_once("\":")?.0))
}

impl Workload {
    /// A workload of these cases, in order. A case that is given twice runs once.
    pub fn new(cases: impl IntoIterator<Item = Case>) -> Workload {
        let distinct: OrderedMap<String, Case> = cases
            .into_iter()
            .map(|case| (case.id().into(), case))
            .collect();
        let cases: Vec<Case> = distinct.into_values().collect();
        let population = cases
            .iter()
            .map(Case::overload)
            .collect::<std::collections::BTreeSet<_>>()
            .len();
        Workload::of(Sample {
            draw: Draw {
                population,
                ..Draw::default()
            },
            cases,
            ..Sample::default()
        })
    }

    pub(crate) fn of(sample: Sample) -> Workload {
        let mut manifest = Manifest::of(&sample);
        // A workload is made to be shared.
        manifest.sample.command = manifest
            .sample
            .command
            .map(|line| Redaction::default().text(&line));
        Workload { manifest, sample }
    }

    /// The text of `workload.py`.
    pub fn script(&self) -> String {
        let mut devices = self
            .sample
            .cases
            .iter()
            .map(|case| case.draft.device)
            .filter(|device| !device.is_cpu());
        let device = devices
            .next()
            .or(self.sample.draw.device.map(|named| named.0.device()));
        let head = Head {
            workload: &self.manifest.workload,
            device: device.map_or("cpu", |device| device.kind()),
        };
        let cases = self
            .sample
            .cases
            .iter()
            .map(|case| to_text(&case.program()));
        let structural = self
            .sample
            .structural
            .iter()
            .map(|id| to_text(&StructuralEntry { id }));
        let mut data = String::new();
        for line in [to_text(&head)].into_iter().chain(cases).chain(structural) {
            // With no quote and only printable ASCII in it, nothing can end the Python string around it.
            for unit in line.encode_utf16() {
                let _ = match char::from_u32(unit.into()) {
                    Some(plain @ ' '..='~') if plain != '\'' => data.write_char(plain),
                    _ => write!(data, "\\u{unit:04x}"),
                };
            }
            data.push('\n');
        }
        let (snippets, table) = match STRUCTURAL.split_once("\nimport torch\n") {
            Some((_, body)) if !self.sample.structural.is_empty() => (body, "STRUCTURAL"),
            _ => ("", "{}"),
        };
        format!(
            "{RUNNER}\n{snippets}\nCASES = r'''\n{data}'''\n\nif __name__ == \"__main__\":\n    sys.exit(main(CASES, {table}))\n"
        )
    }

    /// The text of `manifest.json`.
    pub fn manifest(&self) -> String {
        // A line for each case keeps the file short, and a change to it easy to read.
        fn lines(items: &[impl Serialize]) -> String {
            items
                .iter()
                .map(|item| format!("\n    {}", to_text(item)))
                .collect::<Vec<_>>()
                .join(",")
        }
        let Manifest {
            schema,
            workload,
            sample,
            cases,
            skips,
        } = &self.manifest;
        format!(
            "{{\n  \"schema\": {schema},\n  \"workload\": \"{workload}\",\n  \"sample\": {},\n  \"cases\": [{}\n  ],\n  \"skips\": [{}\n  ]\n}}\n",
            to_text(sample),
            lines(cases),
            lines(skips)
        )
    }

    /// Writes `workload.py` and `manifest.json` into `folder`, which is made if need be.
    ///
    /// # Errors
    /// If a file cannot be written, or if one with such a name is not from an earlier workload. That one is kept.
    pub fn write(&self, folder: impl AsRef<Path>) -> io::Result<()> {
        Overwrite::default().permit(Workload::files(folder.as_ref()), None::<&Path>)?;
        self.replace_files(folder.as_ref())
    }

    /// The script and the manifest.
    pub(crate) fn files(folder: &Path) -> [(PathBuf, Kind<'static>); 2] {
        [
            (folder.join("workload.py"), Kind::Workload),
            (folder.join("manifest.json"), Kind::Manifest),
        ]
    }

    /// The caller has made sure that [`Workload::files`] may be written.
    pub(crate) fn replace_files(&self, folder: &Path) -> io::Result<()> {
        let [(script, _), (manifest, _)] = Workload::files(folder);
        atomic::write(&script, &self.script())?;
        atomic::write(&manifest, &self.manifest())
    }

    pub(crate) fn sample(&self) -> &Sample {
        &self.sample
    }
}
