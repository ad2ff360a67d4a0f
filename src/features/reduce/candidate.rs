//! A graph as a reader of the reduced file would get it: printed, parsed again and checked.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::base::diag::{Code, Diagnostic, Severity};
use crate::config::Config;
use crate::infer::{Inference, Status, infer_with};
use crate::ir::meta::Value;
use crate::ir::sym::Dim;
use crate::ir::{Annotation, Graph, NodeId};
use crate::load::Dump;
use crate::load::check::Checked;

pub(super) struct Candidate(Checked);

impl Candidate {
    /// `None` if the text is not one graph.
    pub(super) fn read(text: &str, config: &Config) -> Option<Candidate> {
        let (_, checked) = Dump {
            reader: Box::new(text.as_bytes()),
            path: None,
            selected: None,
        }
        .check(config)
        .ok()?;
        (checked.counts().graphs == 1).then_some(Candidate(checked))
    }

    pub(super) fn typed(&self) -> (&Graph, &Inference) {
        self.0.graphs().next().expect("a candidate has one graph")
    }

    pub(super) fn graph(&self) -> &Graph {
        self.typed().0
    }

    pub(super) fn findings(&self) -> &[Diagnostic] {
        self.0.diagnostics()
    }

    /// Each error's code and node.
    pub(super) fn errors(&self) -> impl Iterator<Item = (Code, Option<String>)> {
        let errors = self
            .findings()
            .iter()
            .filter(|finding| finding.severity() == Severity::Error);
        errors.map(|finding| (finding.code(), finding.node().map(String::from)))
    }

    /// The type that a node has as an input. What was only claimed stands in for what was not inferred.
    pub(super) fn input_type(&self, id: NodeId) -> Option<&Value> {
        let (graph, inference) = self.typed();
        let is_whole = |value: &&Value| match value {
            Value::Tensor(tensor) => tensor.shape().iter().all(|size| size.is_known()),
            Value::Int(size) => size.is_known(),
            other => other.is_scalar(),
        };
        [inference.value(id), graph[id].claim()]
            .into_iter()
            .find(is_whole)
    }

    /// Renews the annotations of `edited`, which is a copy of this graph with the same node ids.
    /// Those stay that a finding is about, that are only trusted, or that name a size which depends on data.
    pub(super) fn reannotated(&self, mut edited: Graph, config: &Config) -> Graph {
        let blamed: FxHashSet<&str> = self
            .findings()
            .iter()
            .filter_map(Diagnostic::node)
            .collect();
        let is_unbacked = |size: &Dim| size.symbols().iter().any(|name| !Dim::is_backed(name));
        let derived = edited.nodes().filter(|&(id, node)| {
            node.annotation.is_some()
                && self.typed().1.status(id) == Status::Inferred
                && !blamed.contains(node.name())
                && !node.claim().dims().iter().any(is_unbacked)
        });
        let derived = Vec::from_iter(derived.map(|(id, _)| id));
        derived
            .iter()
            .for_each(|&id| edited.node_mut(id).annotation = None);
        let inference = infer_with(&edited, config);
        derived.iter().for_each(|&id| {
            edited.node_mut(id).annotation = Annotation::of(inference.value(id)).map(Arc::new)
        });
        edited
    }
}

/// Whether two findings are the same but for the sizes and the operands that they mention.
pub(super) fn is_alike(ours: &Diagnostic, theirs: &Diagnostic) -> bool {
    let wording = |finding: &Diagnostic| {
        let unquoted = finding
            .message()
            .split('`')
            .step_by(2)
            .flat_map(str::split_whitespace);
        let words = unquoted.filter(|word| !word.contains(|c: char| c.is_ascii_digit()));
        Vec::from_iter(words.map(|word| word.trim_end_matches('s').to_owned()))
    };
    (ours.code(), ours.node()) == (theirs.code(), theirs.node()) && wording(ours) == wording(theirs)
}
