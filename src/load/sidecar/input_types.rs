//! Gives a graph's untyped inputs the types that a corpus's files have for them.

use std::path::Path;

use super::points::{self, REPRO};
use super::{Sidecar, attribute_name};
use crate::base::diag::Severity;
use crate::infer::infer;
use crate::ir::Graph;
use crate::ir::meta::Value;
use crate::source::Source;

/// A sidecar that is broken or does not fit gives nothing, and `check` says why.
pub(crate) fn from_sidecar(graph: &mut Graph, path: &Path) {
    let Ok(Some(sidecar)) = Sidecar::beside(path) else {
        return;
    };
    graph.complete_inputs(
        sidecar
            .inputs
            .iter()
            .map(|spec| spec.value.clone())
            .collect(),
    );
    let attributes = graph.nodes().filter_map(|(id, node)| {
        Some((id, sidecar.attributes.get(attribute_name(&node.target)?)?))
    });
    for (id, spec) in attributes.collect::<Vec<_>>() {
        graph.node_mut(id).complete_claim(spec.value.clone());
    }
}

/// A stored pattern takes its lists of sizes as inputs. They come from the point that its annotations were printed for.
pub(crate) fn from_stored_points(graph: &mut Graph, source: &Source, path: &Path) {
    /// Points that differ only in those lists are few, and each trial costs an inference.
    const TRIALS: usize = 8;
    if path.file_name().is_none_or(|name| name != REPRO) {
        return;
    }
    let inputs = graph.inputs();
    let fits = |values: &Vec<Value>| {
        let agrees = |(&id, value): (_, &Value)| match (graph[id].claim(), value) {
            (Value::Tensor(claimed), Value::Tensor(given)) => {
                claimed.dtype == given.dtype && claimed.could_have_shape(given.shape())
            }
            (claimed, _) => claimed.as_tensor().is_none(),
        };
        values.len() == inputs.len() && inputs.iter().zip(values).all(agrees)
    };
    let trials: Vec<Graph> = (points::stored_inputs(path, source)
        .into_iter()
        .filter(fits)
        .take(TRIALS))
    .map(|values| {
        let mut trial = graph.clone();
        trial.complete_inputs(values);
        trial
    })
    .collect();
    let errors = |trial: &Graph| {
        infer(trial)
            .diagnostics()
            .iter()
            .filter(|finding| finding.severity() == Severity::Error)
            .count()
    };
    if let Some(best) = trials.into_iter().min_by_key(errors) {
        *graph = best;
    }
}
