//! A graph put together again from the canonical forms of its regions, so that running it tests them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::border::Border;
use super::{Region, partition};
use crate::infer::Inference;
use crate::infer::Typed;
use crate::ir::meta::Value;
use crate::ir::{Arg, ArgKind, Graph, Node, NodeId, Target};

/// `graph` with each region replaced by a call of its canonical form. Fails with a node of a region
/// that must come both before and after something else.
pub(crate) fn stitched(graph: &Graph, inference: &Inference) -> Result<Graph, NodeId> {
    let (typed, partitioning) = (Typed::new(graph, inference), partition(graph, inference));
    // A region is one unit, named by its first node, and so is each other node.
    let regions: FxHashMap<NodeId, &Region> = partitioning
        .regions()
        .iter()
        .map(|region| (region.nodes[0], region))
        .collect();
    let firsts: FxHashMap<NodeId, NodeId> = regions
        .iter()
        .flat_map(|(&first, region)| region.nodes.iter().map(move |&id| (id, first)))
        .collect();
    let mut whole = Graph::with_capacity(graph.name(), graph.len());
    whole.subgraphs = graph.subgraphs.clone();
    let mut copies = FxHashMap::default();
    for unit in schedule(graph, inference, &|id| {
        firsts.get(&id).copied().unwrap_or(id)
    })? {
        match regions.get(&unit) {
            Some(region) => call(&mut whole, &typed, region, &mut copies),
            None => {
                let mut node = graph[unit].clone();
                node.map_operands(|operand| copies[&operand]);
                copies.insert(unit, whole.insert(node, None));
            }
        }
    }
    Ok(whole)
}

fn call(
    whole: &mut Graph,
    typed: &Typed<'_>,
    region: &Region,
    copies: &mut FxHashMap<NodeId, NodeId>,
) {
    let (Border { inputs, outputs }, mut body) =
        (typed.border(&region.nodes), region.canonical_form());
    body.name = format!("region of {}", typed.graph[region.nodes[0]].name()).into();
    let lifted = |shape: &Value| {
        Arg::from(Vec::from_iter(
            shape.dims().iter().filter_map(|size| size.as_int()),
        ))
    };
    let operands = inputs
        .iter()
        .map(|id| copies[id].into())
        .chain(region.canonical().inputs().skip(inputs.len()).map(lifted));
    let operands = ArgKind::Tuple(operands.collect()).into();

    let attribute = whole.insert(
        Node::new(
            body.name.clone(),
            Target::Attribute(body.name.clone().into()),
            [],
        ),
        None,
    );
    let target = Target::Function("torch.ops.higher_order.hints_wrapper".into());
    let results = whole.insert(
        Node::new(body.name.clone(), target, [attribute.into(), operands]),
        None,
    );
    whole.subgraphs.insert(body.name.clone(), body);
    for (index, &id) in (0i64..).zip(&outputs) {
        let item = || {
            Node::new(
                typed.graph[id].name(),
                Target::GetItem,
                [results.into(), index.into()],
            )
        };
        copies.insert(
            id,
            if outputs.len() == 1 {
                results
            } else {
                whole.insert(item(), None)
            },
        );
    }
}

/// The units, each after all that it must follow, and otherwise in the order of the graph.
fn schedule(
    graph: &Graph,
    inference: &Inference,
    unit: &dyn Fn(NodeId) -> NodeId,
) -> Result<Vec<NodeId>, NodeId> {
    let (mut waits, mut followers) = (
        vec![0; graph.id_bound()],
        vec![Vec::new(); graph.id_bound()],
    );
    for (before, after) in orderings(Typed::new(graph, inference))
        .map(|(a, b)| (unit(a), unit(b)))
        .filter(|(a, b)| a != b)
    {
        waits[after.index()] += 1;
        followers[before.index()].push(after);
    }
    let units = || graph.nodes().map(|(id, _)| id).filter(|&id| unit(id) == id);
    let places: FxHashMap<NodeId, usize> = units().zip(0..).collect();
    let entry = |id: NodeId| Reverse((places[&id], id));
    let (mut ready, mut order) = (
        BinaryHeap::from_iter(units().filter(|id| waits[id.index()] == 0).map(entry)),
        Vec::new(),
    );
    while let Some(Reverse((_, id))) = ready.pop() {
        order.push(id);
        for &follower in &followers[id.index()] {
            waits[follower.index()] -= 1;
            ready.extend((waits[follower.index()] == 0).then(|| entry(follower)));
        }
    }
    units()
        .find(|id| waits[id.index()] > 0)
        .map_or(Ok(order), Err)
}

/// Pairs of nodes that keep their order: an operand and its user, and two calls of which one has an effect on the other.
fn orderings(typed: Typed<'_>) -> impl Iterator<Item = (NodeId, NodeId)> {
    let reads = typed
        .sites()
        .flat_map(|site| site.operands().map(move |operand| (operand.id, site.id)));
    reads.chain(
        typed
            .orderings()
            .into_iter()
            .map(|pair| (pair.earlier, pair.later)),
    )
}
