//! The memory that is live at each of a graph's calls, and the storages that it consists of.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::nodes::Nodes;
use super::{Address, View};
use crate::engines::cost::Cost;
use crate::infer::{Site, Typed};
use crate::ir::Graph;
use crate::ir::sym::Dim;

/// A call that runs a subgraph, or that stands for several ATen calls, has several steps. It is shown at the one at
/// which the most is live, so the storages that are listed for a call add up to its bytes.
#[derive(Serialize)]
pub(super) struct Memory {
    calls: Vec<usize>,
    bytes: Vec<i64>,
    storages: Vec<Storage>,
}

#[derive(Serialize)]
struct Storage {
    /// The node of this graph that makes it, or that runs the subgraph in which it is made.
    maker: usize,
    /// The node that makes it, if that is in a subgraph.
    #[serde(skip_serializing_if = "Option::is_none")]
    inner: Option<Address>,
    /// Whether its maker holds it only while it runs.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    working: bool,
    bytes: i64,
    first: usize,
    last: usize,
}

/// `cost` is that of `costed`, which is the graph of `nodes` in ATen calls and with values for its symbols.
/// `None` unless there is a call, and a number for every size.
pub(super) fn memory(
    view: &View<'_>,
    nodes: &Nodes<'_>,
    costed: Typed<'_>,
    cost: &Cost<'_>,
) -> Option<Memory> {
    let levels = cost.timeline().into_iter().map(Dim::as_int);
    let levels: Vec<i64> = levels.collect::<Option<_>>()?;
    let (mut calls, mut fullest, mut ends) = (Vec::new(), Vec::new(), Vec::new());
    for (place, &site) in nodes.sites.iter().enumerate() {
        let steps = nodes.aten.steps(cost, site);
        if let Some(step) = steps.clone().rev().max_by_key(|&step| levels[step]) {
            calls.push(place);
            fullest.push(step);
            ends.push(steps.end);
        }
    }
    let graphs = costed
        .with_subgraphs()
        .map(|own| std::ptr::from_ref(own.graph));
    let written: FxHashMap<*const Graph, Typed<'_>> =
        graphs.zip(nodes.typed.with_subgraphs()).collect();
    let as_written = |maker: Site<'_>| {
        let typed = *written.get(&std::ptr::from_ref(maker.graph))?;
        let mut ids = std::iter::successors(Some(maker.id), |&id| maker.graph.next(id));
        Some(typed.site(ids.find(|&id| typed.graph.contains(id))?))
    };

    let mut storages = Vec::new();
    for storage in cost.storages().iter().filter(|own| !own.bytes.is(0)) {
        let [first, end] = [storage.live.start, storage.live.end]
            .map(|at| fullest.partition_point(|&step| step < at));
        if first >= end {
            continue;
        }
        let site = as_written(storage.maker)?;
        let is_own = std::ptr::eq(site.graph, nodes.typed.graph);
        let caller = ends.partition_point(|&end| end <= storage.live.start);
        let is_passing = storage.tensor.is_none() || site.id != storage.maker.id;
        storages.push(Storage {
            maker: match is_own {
                true => nodes.place(site.id),
                false => *calls.get(caller)?,
            },
            inner: view.address(site).filter(|_| !is_own),
            working: is_passing && storage.live.end <= *ends.get(caller)?,
            bytes: storage.bytes.as_int()?,
            first,
            last: end - 1,
        });
    }
    (!calls.is_empty()).then(|| Memory {
        bytes: fullest.iter().map(|&step| levels[step]).collect(),
        calls,
        storages,
    })
}
