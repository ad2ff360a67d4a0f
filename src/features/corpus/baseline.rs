//! `.corpus_baseline.json`: the least that a corpus is expected to hold.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::verdict::{CorpusReport, ModelReport, Problem};
use crate::load::sidecar::document::{self, Malformed};

pub(super) const FILE: &str = ".corpus_baseline.json";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Baseline {
    min_repro_count: usize,
    min_shapes_files: usize,
    min_shape_entries: usize,
    expected_suites: Vec<String>,
}

impl Baseline {
    /// The one in the corpus's root, or else the one beside a root called `repros`, where better-benchmark keeps it.
    pub(super) fn of(root: &Path) -> Result<Option<Baseline>, Malformed> {
        // The root may be a link, or be given as `.`.
        let names = [std::path::absolute(root), root.canonicalize()];
        let above = names
            .iter()
            .flatten()
            .filter(|root| root.ends_with("repros"))
            .filter_map(|root| root.parent());
        let read = |folder: &Path| {
            document::read(&folder.join(FILE)).map_err(|malformed| malformed.within(folder))
        };
        [root]
            .into_iter()
            .chain(above)
            .find_map(|folder| read(folder).transpose())
            .transpose()
    }

    pub(super) fn apply(&self, models: &[ModelReport], corpus: &mut CorpusReport) {
        let problem = |message| Problem {
            subject: FILE.into(),
            message,
        };
        let floors = [
            ("patterns", corpus.patterns, self.min_repro_count),
            ("shape files", corpus.shape_files, self.min_shapes_files),
            ("points", corpus.points, self.min_shape_entries),
        ];
        for (what, found, least) in floors.into_iter().filter(|(_, found, least)| found < least) {
            corpus.failures.insert(problem(format!(
                "it demands at least {least} {what}, and the corpus has {found}"
            )));
        }
        let is_present = |suite: &&String| {
            models
                .iter()
                .any(|report| format!("{}/", report.model).starts_with(&format!("{suite}/")))
        };
        let absent = self
            .expected_suites
            .iter()
            .filter(|suite| !is_present(suite));
        corpus
            .warnings
            .extend(absent.map(|suite| problem(format!("the suite `{suite}` has no model"))));
    }
}
