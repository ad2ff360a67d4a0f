//! A candidate or a result as the text of a file.

use rustc_hash::FxHashMap;

use crate::base::redact::Redaction;
use crate::base::wording::inert_lines;
use crate::engines::repro::{self, UntypedInput};
use crate::ir::names::is_identifier;
use crate::ir::{Graph, Node, Target};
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
    let mut graph = with_attributes_as_inputs(graph.clone());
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

/// A script has no module to read from.
fn with_attributes_as_inputs(mut graph: Graph) -> Graph {
    let first_call = graph
        .nodes()
        .find(|(_, node)| !node.target.is_input())
        .map(|(id, _)| id);
    let mut inputs = FxHashMap::default();
    for id in Vec::from_iter(graph.nodes().map(|(id, _)| id)) {
        if matches!(graph[id].target, Target::Attribute(_)) {
            inputs.insert(
                id,
                graph.insert(
                    Node {
                        target: Target::Input,
                        ..graph[id].clone()
                    },
                    first_call,
                ),
            );
        }
        graph
            .node_mut(id)
            .map_operands(|operand| inputs.get(&operand).copied().unwrap_or(operand));
    }
    inputs
        .into_keys()
        .for_each(|attribute| graph.erase(attribute));
    graph
}
