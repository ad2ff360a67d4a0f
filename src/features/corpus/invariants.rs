//! What must hold of one model: `check`, and the round-trip invariants A, B and C. Start at [`verify`].

use std::collections::BTreeMap;
use std::path::Path;

use super::Corpus;
use super::compute_key::ComputeKey;
use super::graph_file::GraphFile;
use super::layout::PatternFolders;
use super::model::{Manifest, Model, Partitioned};
use super::verdict::{Check, ModelReport, Reason, Verdict};
use crate::base::diag::Code;
use crate::base::wording::commas;
use crate::config::Config;
use crate::engines::partition::Region;
use crate::load::sidecar::points::REPRO;
use crate::load::sidecar::{Sidecar, agreement};

/// How many hashes a message lists.
const LISTED: usize = 8;

pub(super) fn verify(model: &Model, corpus: &Corpus, folders: &PatternFolders) -> ModelReport {
    let mut reasons = Vec::new();
    let mut each_graph = |check: Check, failure: &dyn Fn(&Partitioned) -> Option<String>| {
        let before = reasons.len();
        reasons.extend(model.graphs.iter().filter_map(|graph| {
            Some(Reason {
                message: failure(graph)?,
                check,
                verdict: Verdict::Failed,
                graph: Some(graph.file.name()),
            })
        }));
        match (model.graphs.len(), reasons.len() - before) {
            (0, _) => Verdict::Skipped,
            (_, 0) => Verdict::Ok,
            _ => Verdict::Failed,
        }
    };
    let check = each_graph(Check::Types, &|graph| graph.file.fault());
    let a = each_graph(Check::Inputs, &|graph| {
        input_failure(&graph.file, &corpus.root)
    });
    let b = each_graph(Check::Determinism, &|graph| {
        determinism_failure(graph, &model.config)
    });

    let notes = match Manifest::read(corpus, &model.key) {
        Err(malformed) => vec![(Verdict::Failed, malformed.to_string())],
        Ok(None) => vec![(Verdict::Skipped, "there is no manifest".into())],
        Ok(_) if a == Verdict::Skipped => vec![(Verdict::Skipped, "there is no graph".into())],
        Ok(_) if a == Verdict::Failed => vec![(Verdict::Skipped, "A failed".into())],
        Ok(Some(manifest)) => compare_patterns(model, &manifest, folders),
    };
    let c = notes
        .iter()
        .map(|note| note.0)
        .find(|&verdict| verdict != Verdict::Ok)
        .unwrap_or(Verdict::Ok);
    let reason = |(verdict, message)| Reason {
        check: Check::Patterns,
        verdict,
        graph: None,
        message,
    };
    reasons.extend(notes.into_iter().map(reason));
    let counts = model.counts();
    ModelReport {
        model: model.key.to_string(),
        check,
        a,
        b,
        c,
        d: None,
        graphs: model.graphs.len(),
        regions: model.regions().count(),
        unhashed_regions: model
            .regions()
            .filter(|region| region.unhashed().is_some())
            .count(),
        warnings: counts.warnings,
        unverified: counts.unverified(),
        reasons,
    }
}

/// Invariant A.
fn input_failure(file: &GraphFile, root: &Path) -> Option<String> {
    let Some((graph, _)) = file.graph() else {
        return Some("there is no graph to take inputs".into());
    };
    match Sidecar::beside(&file.path) {
        Ok(sidecar) => agreement::check(graph, sidecar.as_ref())
            .first()
            .map(|finding| finding.message().into()),
        Err(malformed) => Some(malformed.within(root).to_string()),
    }
}

/// Invariant B. The second derivation shares only printed text with the first.
fn determinism_failure(first: &Partitioned, config: &Config) -> Option<String> {
    let printed = first.file.graph()?.0.to_string();
    let second = Partitioned::new(GraphFile::with_text(&printed, &first.file.path, config));
    let mut balance: BTreeMap<&str, isize> = BTreeMap::new();
    for (run, weight) in [(first, 1), (&second, -1)] {
        for region in run.regions() {
            *balance
                .entry(
                    region
                        .pattern_hash()
                        .unwrap_or_else(|| region.strict_hash()),
                )
                .or_default() += weight;
        }
    }
    let only = |sign: isize| {
        commas(
            balance
                .iter()
                .filter(move |(_, excess)| excess.signum() == sign)
                .map(|(hash, _)| hash)
                .take(LISTED),
        )
    };
    let differs = balance.values().any(|&excess| excess != 0);
    differs.then(|| {
        format!(
            "only the first run has [{}], and only the second has [{}]",
            only(1),
            only(-1)
        )
    })
}

/// Invariant C: a failure for each hard mismatch, and a remark for each that is only spelling.
fn compare_patterns(
    model: &Model,
    manifest: &Manifest,
    folders: &PatternFolders,
) -> Vec<(Verdict, String)> {
    let found: BTreeMap<&str, &Region> = model
        .regions()
        .filter_map(|region| Some((region.pattern_hash()?, region)))
        .collect();
    let missing = manifest
        .patterns
        .iter()
        .filter(|hash| !found.contains_key(hash.as_str()));
    let missing: Vec<(&str, Option<ComputeKey>)> = missing
        .map(|hash| {
            (
                &**hash,
                folders.get(hash).and_then(|folder| stored_key(folder)),
            )
        })
        .collect();
    let extra = found
        .iter()
        .filter(|(hash, _)| !manifest.patterns.contains(**hash));
    let extra: Vec<_> = extra
        .map(|(&hash, region)| (hash, Some(ComputeKey::of(&region.canonical().graph))))
        .collect();

    let mut notes = Vec::new();
    for (own, others, side) in [
        (
            &missing,
            &extra,
            "missing: the manifest has it, and no graph does",
        ),
        (
            &extra,
            &missing,
            "extra: a graph has it, and the manifest does not",
        ),
    ] {
        notes.extend(own.iter().map(|(hash, key)| match key {
            Some(key) if key.is_respelling(others.iter().filter_map(|other| other.1.as_ref())) => {
                (Verdict::Ok, format!("{hash} is {side} (spelling)"))
            }
            Some(_) => (Verdict::Failed, format!("{hash} is {side} (hard)")),
            None => (
                Verdict::Failed,
                format!("{hash} is {side} (hard: its operators are unknown)"),
            ),
        }));
    }
    notes
}

/// `None` unless every line of the pattern's repro can be read.
fn stored_key(folder: &Path) -> Option<ComputeKey> {
    let repro = GraphFile::read(&folder.join(REPRO), &Config::default());
    let mut codes = repro
        .checked
        .diagnostics()
        .iter()
        .map(|finding| finding.code());
    let is_whole = !codes.any(|code| matches!(code, Code::SyntaxError | Code::IncompleteGraph));
    repro
        .graph()
        .filter(|_| is_whole)
        .map(|(graph, _)| ComputeKey::of(graph))
}
