//! One model: its graphs as they are on disk, and its round-trip invariants.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::layout::{MANIFEST, PatternFolders, name_of};
use super::spelling::ComputeKey;
use super::verdict::{ModelReport, Reason, Verdict};
use super::{Corpus, ModelKey, pattern};
use crate::base::diag::Severity;
use crate::base::wording::{commas, count};
use crate::config::Config;
use crate::engines::partition::{Partitioning, Region, partition};
use crate::infer::Inference;
use crate::ir::Graph;
use crate::load::check::{Checked, check_with};
use crate::load::sidecar::document::{self, Malformed};
use crate::load::sidecar::{self, Sidecar, agreement};
use crate::source::Source;

/// How many hashes a message lists.
const LISTED: usize = 8;

/// Runs the graph of a file, and gives its verdict with the reason for any but a pass.
#[cfg(feature = "eval")]
pub(crate) type Numeric = dyn Fn(&Graph, &Path) -> (Verdict, Option<String>) + Sync;

pub(super) struct Model {
    pub(super) key: ModelKey,
    pub(super) files: Vec<GraphFile>,
}

/// A `full_graph_NNN.py`, checked and partitioned.
pub(super) struct GraphFile {
    pub(super) path: PathBuf,
    source: Source,
    checked: Checked,
    pub(super) partitioning: Option<Partitioning>,
}

#[derive(Deserialize)]
pub(super) struct Manifest {
    pub(super) patterns: BTreeSet<String>,
}

impl GraphFile {
    fn read(path: PathBuf, config: &Config) -> GraphFile {
        let (source, checked) = match Source::read(&path) {
            Ok(source) => {
                let checked = check_with(&source, config);
                (source, checked)
            }
            Err(error) => (Source::default(), Checked::unreadable(&error)),
        };
        let partitioning = checked.graphs().next().map(|(graph, inference)| partition(graph, inference));
        GraphFile { path, source, checked, partitioning }
    }

    pub(super) fn graph(&self) -> Option<(&Graph, &Inference)> {
        self.checked.graphs().next()
    }

    pub(super) fn regions(&self) -> &[Region] {
        self.partitioning.as_ref().map_or(&[], Partitioning::regions)
    }

    fn first_error(&self) -> Option<String> {
        let (counts, findings) = (self.checked.counts(), self.checked.diagnostics());
        let Some(error) = findings.iter().find(|finding| finding.severity() == Severity::Error) else {
            return (counts.graphs > 1).then(|| format!("the file holds {} graphs, and must hold one", counts.graphs));
        };
        let more = if counts.errors > 1 {
            format!(" (and {})", count(counts.errors - 1, "more error"))
        } else {
            String::new()
        };
        Some(format!("line {}: {}{more}", self.source.position(error.span().range().start).line, error.message()))
    }

    /// Invariant A.
    fn input_failure(&self, root: &Path) -> Option<String> {
        let Some((graph, _)) = self.graph() else { return Some("there is no graph to take inputs".into()) };
        match Sidecar::beside(&self.path) {
            Ok(sidecar) => agreement::check(graph, sidecar.as_ref()).first().map(|finding| finding.message().into()),
            Err(malformed) => Some(malformed.within(root).to_string()),
        }
    }

    /// Invariant B. The second derivation shares only printed text with the first.
    fn determinism_failure(&self, config: &Config) -> Option<String> {
        let (graph, _) = self.graph()?;
        let printed = Source::from_text(&graph.to_string()).unwrap_or_default();
        let again = check_with(&printed, config).graphs().next().map(|(graph, inference)| partition(graph, inference));
        let mut balance: BTreeMap<&str, isize> = BTreeMap::new();
        for (regions, weight) in [(self.regions(), 1), (again.as_ref().map_or(&[], Partitioning::regions), -1)] {
            regions.iter().for_each(|region| {
                *balance.entry(region.pattern_hash().unwrap_or(region.strict_hash())).or_default() += weight
            });
        }
        let only = |sign: isize| {
            balance.iter().filter(move |(_, excess)| excess.signum() == sign).map(|(hash, _)| hash).take(LISTED)
        };
        let differs = balance.values().any(|&excess| excess != 0);
        differs.then(|| {
            format!("only the first run has [{}], and only the second has [{}]", commas(only(1)), commas(only(-1)))
        })
    }
}

impl Model {
    pub(super) fn read(corpus: &Corpus, key: &ModelKey) -> io::Result<Model> {
        let folder = corpus.model_folder(key);
        let files = corpus
            .graph_names(key)?
            .into_iter()
            .map(|name| GraphFile::read(folder.join(name), &corpus.config))
            .collect();
        Ok(Model { key: key.clone(), files })
    }

    pub(super) fn regions(&self) -> impl Iterator<Item = &Region> {
        self.files.iter().flat_map(GraphFile::regions)
    }

    pub(super) fn manifest(corpus: &Corpus, key: &ModelKey) -> Result<Option<Manifest>, Malformed> {
        document::read(&corpus.model_folder(key).join(MANIFEST)).map_err(|malformed| malformed.within(&corpus.root))
    }

    /// Runs `check` and the three invariants.
    pub(super) fn verify(&self, corpus: &Corpus, folders: &PatternFolders) -> ModelReport {
        let mut reasons = Vec::new();
        let mut each_graph = |check: &str, failure: &dyn Fn(&GraphFile) -> Option<String>| {
            let before = reasons.len();
            for (file, message) in self.files.iter().filter_map(|file| Some((file, failure(file)?))) {
                reasons.push(Reason {
                    check: check.into(),
                    verdict: Verdict::Failed,
                    graph: Some(name_of(&file.path)),
                    message,
                });
            }
            match (self.files.len(), reasons.len() - before) {
                (0, _) => Verdict::Skipped,
                (_, 0) => Verdict::Ok,
                _ => Verdict::Failed,
            }
        };
        let check = each_graph("check", &GraphFile::first_error);
        let a = each_graph("a", &|file| file.input_failure(&corpus.root));
        let b = each_graph("b", &|file| file.determinism_failure(&corpus.config));

        let notes = match Model::manifest(corpus, &self.key) {
            Err(malformed) => vec![(Verdict::Failed, malformed.to_string())],
            Ok(None) => vec![(Verdict::Skipped, "there is no manifest".into())],
            Ok(_) if a == Verdict::Skipped => vec![(Verdict::Skipped, "there is no graph".into())],
            Ok(_) if a == Verdict::Failed => vec![(Verdict::Skipped, "A failed".into())],
            Ok(Some(manifest)) => self.compare_patterns(&manifest, folders),
        };
        let c = notes.iter().map(|note| note.0).find(|&verdict| verdict != Verdict::Ok).unwrap_or(Verdict::Ok);
        reasons.extend(notes.into_iter().map(|(verdict, message)| Reason {
            check: "c".into(),
            verdict,
            graph: None,
            message,
        }));
        let unhashed_regions = self.regions().filter(|region| region.unhashed().is_some()).count();
        ModelReport {
            model: self.key.to_string(),
            check,
            a,
            b,
            c,
            d: None,
            graphs: self.files.len(),
            regions: self.regions().count(),
            unhashed_regions,
            reasons,
        }
    }

    /// Invariant D.
    #[cfg(feature = "eval")]
    pub(super) fn verify_numerically(&self, judge: &Numeric, mut report: ModelReport) -> ModelReport {
        let mut verdicts = Vec::new();
        for file in &self.files {
            let unread = (Verdict::Skipped, Some("it holds no one graph".into()));
            let (verdict, message) = file.graph().map_or(unread, |(graph, _)| judge(graph, &file.path));
            let graph = Some(name_of(&file.path));
            report.reasons.extend(message.map(|message| Reason { check: "d".into(), verdict, graph, message }));
            verdicts.push(verdict);
        }
        // A model passes only if each of its graphs has run.
        let worst =
            [Verdict::Failed, Verdict::Skipped, Verdict::Ok].into_iter().find(|verdict| verdicts.contains(verdict));
        ModelReport { d: Some(worst.unwrap_or(Verdict::Skipped)), ..report }
    }

    /// Invariant C: a failure for each hard mismatch, and a remark for each that is only spelling.
    fn compare_patterns(&self, manifest: &Manifest, folders: &PatternFolders) -> Vec<(Verdict, String)> {
        let found: BTreeMap<&str, &Region> =
            self.regions().filter_map(|region| Some((region.pattern_hash()?, region))).collect();
        let stored = |hash: &str| Some(ComputeKey::of(&pattern::read_repro(folders.get(hash)?).ok()?.0));
        let missing: Vec<(&str, Option<ComputeKey>)> = manifest
            .patterns
            .iter()
            .filter(|hash| !found.contains_key(hash.as_str()))
            .map(|hash| (&**hash, stored(hash)))
            .collect();
        let extra = found.iter().filter(|(hash, _)| !manifest.patterns.contains(**hash));
        let extra: Vec<_> =
            extra.map(|(&hash, region)| (hash, Some(ComputeKey::of(&region.canonical.graph)))).collect();

        let mut notes = Vec::new();
        for (own, others, side) in [
            (&missing, &extra, "missing: the manifest has it, and no graph does"),
            (&extra, &missing, "extra: a graph has it, and the manifest does not"),
        ] {
            notes.extend(own.iter().map(|(hash, key)| match key {
                Some(key) if key.is_respelling(others.iter().filter_map(|other| other.1.as_ref())) => {
                    (Verdict::Ok, format!("{hash} is {side} (spelling)"))
                }
                Some(_) => (Verdict::Failed, format!("{hash} is {side} (hard)")),
                None => (Verdict::Failed, format!("{hash} is {side} (hard: its operators are unknown)")),
            }));
        }
        notes
    }

    /// Writes to each graph's sidecar the first failure that concerns it. The corpus must be locked.
    pub(super) fn stamp(&self, report: &ModelReport) -> io::Result<()> {
        let notes: Vec<String> = report
            .reasons
            .iter()
            .filter(|reason| reason.verdict == Verdict::Ok)
            .map(|reason| reason.message.clone())
            .collect();
        self.files.iter().try_for_each(|file| {
            let failures = report.reasons.iter().filter(|reason| reason.verdict == Verdict::Failed);
            let first = failures
                .filter(|reason| reason.graph.as_ref().is_none_or(|graph| *graph == name_of(&file.path)))
                .min_by_key(|reason| &reason.check);
            sidecar::stamp(
                &file.path,
                first.map(|reason| format!("{}: {}", reason.label(), reason.message)).as_deref(),
                &notes,
            )
        })
    }
}
