//! Refuses a run whose tensors alone would pass the memory limit, before it starts.

use rustc_hash::FxHashMap;

use crate::base::diag::Code;
use crate::engines::eval::error::{LOWER_MEMORY, finding_on, in_units};
use crate::engines::eval::{Error, Runner};
use crate::infer::typed::site::each_tensor;
use crate::infer::{Inference, Site};
use crate::ir::meta::{StorageId, TensorType, Value};
use crate::ir::{Graph, Node};

pub(super) fn require_room(
    graph: &Graph,
    inference: &Inference,
    runner: &Runner,
) -> Result<(), Error> {
    match peak(graph, inference, runner.widened) {
        Some((bytes, node)) if bytes > runner.memory_limit.into() => {
            let (needed, limit) = (in_units(bytes), in_units(runner.memory_limit.into()));
            let message = format!(
                "the run would need {needed} at `{}`, and the memory limit is {limit}",
                node.name()
            );
            Err(
                finding_on(node, Code::CannotRun, message, "the peak is here")
                    .with_help(LOWER_MEMORY)
                    .into(),
            )
        }
        _ => Ok(()),
    }
}

fn tensors(value: &Value) -> Vec<&TensorType> {
    let mut found = Vec::new();
    each_tensor(value, &mut |tensor| found.push(tensor));
    found
}

/// The most bytes that are live at once if every value is stored, and the node where that is.
/// Sizes that depend on data count as nothing here, and are checked when they are known.
fn peak<'a>(graph: &'a Graph, inference: &Inference, widened: bool) -> Option<(u128, &'a Node)> {
    let mut positions = vec![0; graph.id_bound()];
    graph
        .nodes()
        .enumerate()
        .for_each(|(position, (id, _))| positions[id.index()] = position);
    // The caller keeps the inputs and the results.
    let end = |site: Site<'_>| {
        if site.node().target.is_call() {
            positions[site.id.index()]
        } else {
            usize::MAX
        }
    };
    let mut last_use = FxHashMap::<StorageId, usize>::default();
    for site in Site::all(graph, inference) {
        let own = site.users().next_back().map_or(0, end).max(end(site));
        for storage in tensors(site.value())
            .into_iter()
            .filter_map(TensorType::storage)
        {
            last_use
                .entry(storage)
                .and_modify(|last| *last = own.max(*last))
                .or_insert(own);
        }
    }
    let (mut live, mut freed, mut peaks) = (0u128, vec![0u128; graph.len()], Vec::new());
    for (position, (id, node)) in graph.nodes().enumerate() {
        for ty in tensors(inference.value(id)) {
            if let Some(last) = ty.storage().and_then(|id| last_use.remove(&id)) {
                let elements = ty
                    .extent()
                    .as_int()
                    .or(ty.numel().as_int())
                    .unwrap_or(0)
                    .max(0);
                let dtype = if widened {
                    super::widened(ty.dtype)
                } else {
                    ty.dtype
                };
                let bytes = elements as u128 * dtype.item_size() as u128;
                live += bytes;
                freed
                    .get_mut(last)
                    .into_iter()
                    .for_each(|freed| *freed += bytes);
            }
        }
        peaks.push((live, node));
        live -= freed[position];
    }
    let inner = graph
        .subgraphs()
        .filter_map(|inner| peak(inner, inference.subgraph(inner.name())?, widened));
    inner
        .chain(peaks.into_iter().rev())
        .max_by_key(|peak| peak.0)
}
