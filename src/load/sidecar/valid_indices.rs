//! The generators that a sidecar names, so that a graph that indexes with its inputs runs on made-up data.

use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use crate::infer::Inference;
use crate::infer::domains::indices::positions;
use crate::ir::{Graph, NodeId};

/// The `gen` option of each input or attribute that ends up as an index.
pub(crate) fn generators(graph: &Graph, inference: &Inference) -> FxHashMap<NodeId, Json> {
    positions(graph, inference)
        .own
        .into_iter()
        .map(|(id, needed)| (id, needed.values().option().1.into()))
        .collect()
}
