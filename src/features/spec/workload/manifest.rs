//! `manifest.json`: what a workload runs, and what was left out of it.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::features::spec::Case;
use crate::features::spec::sample::{Draw, Sample, Skipped};
use crate::load::sidecar::document::{self, Malformed};

const VERSION: u64 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Manifest {
    #[serde(skip_serializing)]
    pub(crate) schema: u64,
    /// A hash of the cases, which ties saved results to their workload.
    pub(crate) workload: String,
    pub(crate) sample: Draw,
    pub(crate) cases: Vec<Entry>,
    pub(crate) skips: Vec<Skipped>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub(crate) id: String,
    /// For a structural entry, its name.
    pub(crate) overload: String,
    pub(crate) source: String,
    #[serde(default)]
    pub(crate) call: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) variant: Option<String>,
    #[serde(default)]
    pub(crate) verified: bool,
    #[serde(default)]
    pub(crate) view: bool,
    #[serde(default)]
    pub(crate) results: Json,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) rejected: Option<Rejection>,
}

/// What fxi finds wrong with a case that must raise.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Rejection {
    pub(crate) code: String,
    pub(crate) message: String,
}

impl Entry {
    const STRUCTURAL: &str = "structural";

    pub(crate) fn of(case: &Case) -> Entry {
        let rejection = |finding: &crate::Diagnostic| Rejection {
            code: finding.code().name().into(),
            message: finding.message().into(),
        };
        Entry {
            id: case.id().into(),
            overload: case.overload().into(),
            source: case.source.name().into(),
            call: case.to_string(),
            variant: case.variant.map(String::from),
            verified: case.is_verified(),
            view: case.is_view(),
            results: case.expected(),
            rejected: case.rejection.as_ref().map(rejection),
        }
    }

    pub(crate) fn is_structural(&self) -> bool {
        self.source == Entry::STRUCTURAL
    }
}

impl Manifest {
    pub(crate) fn of(sample: &Sample) -> Manifest {
        let structural = |&name: &&str| Entry {
            id: name.into(),
            overload: name.into(),
            source: Entry::STRUCTURAL.into(),
            ..Entry::default()
        };
        let cases: Vec<Entry> = sample
            .cases
            .iter()
            .map(Entry::of)
            .chain(sample.structural.iter().map(structural))
            .collect();
        let workload = crate::engines::partition::digest(
            &cases
                .iter()
                .flat_map(|entry| [&*entry.id, " "])
                .collect::<String>(),
            12,
        );
        Manifest {
            schema: VERSION,
            workload,
            sample: sample.draw.clone(),
            cases,
            skips: sample.skips.clone(),
        }
    }

    pub(crate) fn read(path: &Path) -> Result<Manifest, Malformed> {
        #[derive(Deserialize)]
        struct Head {
            schema: Option<u64>,
            workload: Option<String>,
        }
        let problem = match document::require(path)? {
            Head {
                schema: Some(VERSION),
                workload: Some(_),
            } => return document::require(path),
            Head {
                schema: Some(other),
                workload: Some(_),
            } => format!("fxi reads version {VERSION}, not {other}"),
            _ => "it is not a manifest that `fxi spec workload` wrote".into(),
        };
        Err(Malformed::new(path, "", problem))
    }
}
