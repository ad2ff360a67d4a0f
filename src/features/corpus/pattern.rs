//! What must hold of a stored pattern. Start at [`verify`].

use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;

use super::graph_file::GraphFile;
use super::layout::{hash_in_name, name_of};
use super::verdict::{CorpusReport, Problem};
use crate::base::diag::Severity;
use crate::base::wording::count;
use crate::config::Config;
use crate::engines::partition::hash_of_stored;
use crate::infer::infer_with;
use crate::ir::meta::Value;
use crate::ir::{Annotation, Graph, NodeId};
use crate::load::sidecar::document;
use crate::load::sidecar::points::{REPRO, SHAPES, Shapes};

pub(super) const META: &str = "meta.json";

/// A pattern that more models use is worth a warning if it has no shapes.
const FEW_MODELS: usize = 3;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Meta {
    n_models: usize,
    models: Vec<String>,
}

/// What is found in one folder of `canonical/`.
struct Inspection<'a> {
    folder: &'a Path,
    config: &'a Config,
    report: CorpusReport,
}

pub(super) fn verify(folder: &Path, config: &Config) -> CorpusReport {
    let (patterns, shape_files) = (
        folder.join(REPRO).is_file().into(),
        folder.join(SHAPES).is_file().into(),
    );
    let mut inspection = Inspection {
        folder,
        config,
        report: CorpusReport {
            patterns,
            shape_files,
            ..CorpusReport::default()
        },
    };
    let (shapes, meta) = (
        inspection.document::<Shapes>(SHAPES),
        inspection.document::<Meta>(META),
    );
    if let (Some(repro), Some(shapes)) = (inspection.repro(), shapes) {
        let users = meta.map_or(0, |meta| meta.n_models.max(meta.models.len()));
        if users > FEW_MODELS && shapes.points.is_empty() {
            inspection.warn(format!("{users} models use it, and it has no shapes"));
        }
        inspection.try_points(&repro, shapes);
    }
    inspection.report
}

impl Inspection<'_> {
    fn problem(&self, message: String) -> Problem {
        Problem {
            subject: format!("canonical/{}", name_of(self.folder)),
            message,
        }
    }

    fn fail(&mut self, message: String) {
        self.report.failures.insert(self.problem(message));
    }

    fn warn(&mut self, message: String) {
        self.report.warnings.insert(self.problem(message));
    }

    /// Empty if there is no such file, and `None` if it is malformed.
    fn document<T: Default + serde::de::DeserializeOwned>(&mut self, name: &str) -> Option<T> {
        let read = document::read::<T>(&self.folder.join(name));
        read.map_err(|malformed| self.fail(malformed.within(self.folder).to_string()))
            .ok()
            .map(Option::unwrap_or_default)
    }

    /// `None` if `fxi check` would find an error in it.
    fn repro(&mut self) -> Option<GraphFile> {
        let repro = GraphFile::read(&self.folder.join(REPRO), self.config);
        if let Some(fault) = repro.fault() {
            self.fail(format!("{REPRO}: {fault}"));
            return None;
        }
        let hash = hash_of_stored(repro.graph()?.0);
        if hash != hash_in_name(&name_of(self.folder)) {
            self.warn(format!(
                "{REPRO} hashes to {hash}, which is not the folder's name"
            ));
        }
        if let unverified @ 1.. = repro.checked.counts().no_rule {
            self.warn(format!(
                "{REPRO} has {}, for want of a rule",
                count(unverified, "unverified node")
            ));
        }
        Some(repro)
    }

    fn try_points(&mut self, repro: &GraphFile, shapes: Shapes) {
        let Some(mut graph) = repro.graph().map(|(graph, _)| graph.clone()) else {
            return;
        };
        // The annotations are those of one point, and say nothing of the others.
        let ids: Vec<NodeId> = graph.nodes().map(|(id, _)| id).collect();
        ids.iter()
            .for_each(|&id| graph.node_mut(id).annotation = None);

        let points = shapes.into_inputs(&repro.source);
        if points.is_empty() {
            self.fail("it has no point that can be loaded".into());
        }
        for (index, (hash, inputs)) in points.into_iter().enumerate() {
            self.report.points += usize::from(inputs.is_ok());
            match inputs.map(|values| rejection(&mut graph, values, self.config)) {
                Ok(None) => {}
                Ok(Some(why)) => self.fail(format!(
                    "the pattern rejects the inputs of point {index} ({hash}): {why}"
                )),
                Err(why) => self.fail(format!("{SHAPES}, at points[{index}].{why}")),
            }
        }
    }
}

/// The first error that `graph` has when its inputs are `values`.
fn rejection(graph: &mut Graph, values: Vec<Value>, config: &Config) -> Option<String> {
    let inputs: Vec<NodeId> = graph
        .nodes()
        .take_while(|(_, node)| node.target.is_input())
        .map(|(id, _)| id)
        .collect();
    if inputs.len() != values.len() {
        return Some(format!(
            "it takes {}, not {}",
            count(inputs.len(), "input"),
            values.len()
        ));
    }
    for (id, claim) in inputs.into_iter().zip(values) {
        graph.node_mut(id).annotation = Some(Arc::new(Annotation {
            source: "".into(),
            claim,
        }));
    }
    let inference = infer_with(graph, config);
    let mut findings = inference
        .diagnostics()
        .iter()
        .filter(|finding| config.reports(finding.code()));
    findings
        .find(|finding| finding.severity() == Severity::Error)
        .map(|error| error.message().into())
}
