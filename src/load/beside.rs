//! The types of inputs that a graph does not annotate, from the files beside it.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::sidecar::input_types;
use crate::ir::meta::Value;
use crate::ir::sym::Dim;
use crate::ir::{Graph, Target};
use crate::source::Source;
use crate::syntax::parse_tensor_classes;

pub(super) fn complete_inputs(graph: &mut Graph, source: &Source, path: &Path) {
    let is_untyped = |graph: &Graph| {
        let mut inputs = graph.nodes().take_while(|(_, node)| node.target.is_input());
        inputs.any(|(_, node)| node.target == Target::Input && !node.claim().is_known())
    };
    if is_untyped(graph) {
        input_types::from_sidecar(graph, path);
    }
    if is_untyped(graph) {
        input_types::from_stored_points(graph, source, path);
    }
    if is_untyped(graph) {
        from_graphnet(graph, path);
    }
}

/// GraphNet keeps each `model.py` with a `weight_meta.py` and an `input_meta.py`.
fn from_graphnet(graph: &mut Graph, path: &Path) {
    let files =
        ["weight_meta.py", "input_meta.py"].map(|name| Source::read(path.with_file_name(name)));
    let types: FxHashMap<String, Value> = files
        .iter()
        .flatten()
        .flat_map(|file| parse_tensor_classes(file.text()))
        .collect();
    if types.is_empty() {
        return;
    }
    for id in graph.inputs() {
        let node = graph.node_mut(id);
        // It describes an integer as a tensor, with a value that is only a placeholder.
        let value = match node
            .annotation()
            .is_some_and(|written| written.text().ends_with("SymInt"))
        {
            true => Value::Int(Dim::symbol(node.name())),
            false => types.get(node.name()).cloned().unwrap_or_default(),
        };
        node.complete_claim(value);
    }
}
