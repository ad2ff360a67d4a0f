//! A candidate or a result as the text of a file.

use crate::base::redact::Redaction;
use crate::base::wording::inert_lines;
use crate::engines::repro::{self, UntypedInput};
use crate::ir::names::is_identifier;
use crate::ir::{Graph, Target};
use crate::load::sidecar::agreement::Bindings;

/// Why a graph cannot be written as a script.
#[derive(Debug, thiserror::Error)]
pub(super) enum Unwritable {
    #[error("--repro cannot write a graph that has subgraphs")]
    Subgraphs,
    #[error(transparent)]
    Input(#[from] UntypedInput),
}

pub(super) fn plain(graph: &Graph, redaction: &Redaction) -> String {
    let mut graph = graph.redacted(redaction);
    if !is_identifier(graph.name()) {
        graph.name = "GraphModule".into();
    }
    inert_lines(&graph.to_string())
}

/// A script that PyTorch runs.
pub(super) fn script(graph: &Graph, redaction: &Redaction) -> Result<String, Unwritable> {
    if !graph.subgraphs.is_empty() {
        return Err(Unwritable::Subgraphs);
    }
    // A script has no module to read from.
    let attributes = graph
        .nodes()
        .filter(|(_, node)| matches!(node.target, Target::Attribute(_)));
    let mut graph = graph.clone();
    graph.take_as_inputs(&Vec::from_iter(attributes.map(|(id, _)| id)));
    graph.name = "Repro".into();
    let types = Vec::from_iter(
        graph
            .inputs()
            .into_iter()
            .map(|id| graph[id].claim().clone()),
    );
    Ok(inert_lines(&repro::standalone(
        &graph,
        &types,
        &Bindings::new(&graph, None),
        redaction,
    )?))
}
