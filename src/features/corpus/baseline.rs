//! `.corpus_baseline.json`: the least that a corpus is expected to hold.

use serde::{Deserialize, Serialize};

use super::verdict::{CorpusReport, ModelReport, Problem};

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
    pub(super) fn apply(&self, models: &[ModelReport], corpus: &mut CorpusReport) {
        let problem = |message| Problem { subject: FILE.into(), message };
        let floors = [
            ("patterns", corpus.patterns, self.min_repro_count),
            ("shape files", corpus.shape_files, self.min_shapes_files),
            ("points", corpus.points, self.min_shape_entries),
        ];
        for (what, found, least) in floors.into_iter().filter(|(_, found, least)| found < least) {
            corpus.failures.insert(problem(format!("it demands at least {least} {what}, and the corpus has {found}")));
        }
        let is_present = |suite: &&String| {
            models.iter().any(|report| format!("{}/", report.model).starts_with(&format!("{suite}/")))
        };
        let absent = self.expected_suites.iter().filter(|suite| !is_present(suite));
        corpus.warnings.extend(absent.map(|suite| problem(format!("the suite `{suite}` has no model"))));
    }
}
