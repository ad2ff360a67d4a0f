//! Shrinks two graphs together. The comparison has already cut out the stretch that differs, at its smallest sizes;
//! this takes out what both sides of that stretch still share.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::engines::equivalence::Witness;
use crate::engines::eval::{NamedData, Runner, Tensor};
use crate::infer::{Site, Typed, infer};
use crate::ir::names::Names;
use crate::ir::{Annotation, ArgKind, Graph, Node, NodeId, Target};
use crate::ops::Operator;

/// Past this many nodes a side, nothing more is taken out.
const MOST_NODES: usize = 2000;

/// Two graphs that take the same inputs, and inputs on which their one result differs.
pub(super) struct Pair {
    pub(super) graphs: [Graph; 2],
    pub(super) inputs: NamedData,
}

impl Pair {
    pub(super) fn of(witness: &Witness, runner: &Runner) -> Pair {
        let (mut graphs, mut inputs) = (<[Graph; 2]>::clone(&witness.graphs), NamedData::new());
        let mut names = Names::default();
        for (place, (name, data)) in witness
            .inputs
            .iter()
            .enumerate()
            .take(graphs[0].inputs().len())
        {
            let name = names.unique(name);
            inputs.insert(&*name, data.clone());
            for graph in &mut graphs {
                graph.node_mut(graph.inputs()[place]).name = name.clone();
            }
        }
        // A side that raises may do so on the way to any result.
        let result = witness
            .mismatches
            .first()
            .filter(|it| it.values.iter().all(Result::is_ok))
            .map(|it| it.result);
        for (graph, name) in graphs.iter_mut().zip(["Before", "After"]) {
            graph.name = name.into();
            let mut names = names.clone();
            for id in Vec::from_iter(
                graph
                    .nodes()
                    .filter(|(_, node)| !node.target.is_input())
                    .map(|(id, _)| id),
            ) {
                graph.node_mut(id).name = names.unique(graph[id].name());
            }
            result
                .into_iter()
                .for_each(|result| keep_only(graph, result));
            drop_idle_calls(graph);
        }
        let mut pair = Pair { graphs, inputs };
        if pair.graphs[0].len() <= MOST_NODES {
            let mut values = FxHashMap::default();
            _ = runner.observe(&pair.graphs[0], &pair.inputs, |id, data| {
                values.extend(data.as_tensor().map(|tensor| (id, tensor.clone())))
            });
            while pair.take_out_shared_call(&values).is_some() {}
        }
        pair.drop_unused_inputs();
        pair.graphs.iter_mut().for_each(annotate);
        pair
    }

    /// Makes an input of a call that both sides make on inputs alone. `values` are those of the first side.
    fn take_out_shared_call(&mut self, values: &FxHashMap<NodeId, Tensor>) -> Option<()> {
        let [ours, theirs] = self
            .graphs
            .each_ref()
            .map(|graph| first_calls(graph, &self.graphs[0].inputs()));
        let is_plain =
            |id: NodeId| values.contains_key(&id) && !self.graphs[0][id].operands().is_empty();
        let twin = |(id, call): &(NodeId, Node)| {
            let is_same = |(_, own): &&(NodeId, Node)| {
                (&own.target, &own.args, &own.keywords)
                    == (&call.target, &call.args, &call.keywords)
            };
            Some([*id, theirs.iter().find(is_same)?.0])
        };
        let ids = ours.iter().filter(|(id, _)| is_plain(*id)).find_map(twin)?;
        let (value, mut names) = (&values[&ids[0]], Names::default());
        for (graph, shared) in self.graphs.iter().zip(ids) {
            graph
                .nodes()
                .filter(|&(id, _)| id != shared)
                .for_each(|(_, node)| names.reserve(node.name.clone()));
        }
        let mut input = Node::new(
            names.unique(self.graphs[0][ids[0]].name()),
            Target::Input,
            [],
        );
        let ty = value.ty();
        input.set_claim(ty.new_contiguous(ty.shape()).into());
        self.inputs.insert(input.name(), value.clone());
        for (graph, shared) in self.graphs.iter_mut().zip(ids) {
            let first_call = graph
                .nodes()
                .find(|(_, node)| !node.target.is_input())
                .map(|(id, _)| id);
            let added = graph.insert(input.clone(), first_call);
            graph.bypass(shared, added);
        }
        Some(())
    }

    fn drop_unused_inputs(&mut self) {
        let [ours, theirs] = self.graphs.each_ref().map(|graph| {
            let users = graph.users();
            Vec::from_iter(
                graph
                    .inputs()
                    .into_iter()
                    .map(|id| (id, users[id.index()].is_empty())),
            )
        });
        for ((a, _), (b, _)) in ours
            .into_iter()
            .zip(theirs)
            .filter(|((_, ours), (_, theirs))| *ours && *theirs)
        {
            self.graphs[0].erase(a);
            self.graphs[1].erase(b);
        }
        let kept = self
            .inputs
            .iter()
            .filter(|(name, _)| self.graphs[0].find(name).is_some());
        self.inputs = kept.map(|(name, data)| (name, data.clone())).collect();
    }
}

/// The calls that only read inputs and write to none, each as it would read the inputs `like`.
fn first_calls(graph: &Graph, like: &[NodeId]) -> Vec<(NodeId, Node)> {
    let (inputs, inference) = (graph.inputs(), infer(graph));
    let first = |(id, node): (NodeId, &Node)| {
        let is_first = node.target.is_call()
            && node
                .operands()
                .iter()
                .all(|operand| inputs.contains(operand));
        let site = Typed::new(graph, &inference).site(id);
        let mut call =
            (is_first && site.effects().is_none() && site.users().all(|user| !user.writes()))
                .then(|| node.clone())?;
        call.map_operands(|operand| {
            inputs
                .iter()
                .position(|&it| it == operand)
                .map_or(operand, |place| like[place])
        });
        Some((id, call))
    };
    graph.nodes().filter_map(first).collect()
}

fn keep_only(graph: &mut Graph, result: usize) {
    let Some((output, kept)) = graph
        .output()
        .and_then(|id| Some((id, graph[id].args.first()?.items()?.get(result)?.clone())))
    else {
        return;
    };
    graph.node_mut(output).args = [ArgKind::Tuple([kept].into()).into()].into();
    let inference = infer(graph);
    let sites = Typed::new(graph, &inference).sites();
    let stays = |site: &Site<'_>| {
        site.id == output || site.node().target.is_input() || !site.effects().is_none()
    };
    let roots = FxHashSet::from_iter(sites.filter(stays).map(|site| site.id));
    graph.erase_unneeded(&|id| roots.contains(&id));
}

/// Copies and views that change neither a value nor its type. Writes became such copies when the graphs were compared.
fn drop_idle_calls(graph: &mut Graph) {
    let inference = infer(graph);
    let form = |id: NodeId| {
        inference
            .value(id)
            .as_tensor()
            .map(|ty| (ty.dtype, ty.shape()))
    };
    let idle = |site: Site<'_>| {
        let operator = site.operator?;
        let passes_on = operator.copies().is_some()
            || ["aten.alias", "aten.reshape", "aten.expand"].contains(&operator.packet());
        let operand = site
            .at(0)?
            .as_node()
            .filter(|_| passes_on && site.operands().count() == 1)?;
        (form(operand)? == form(site.id)?
            && site.users().all(|user| {
                user.effects().is_none() && !user.operator.is_some_and(Operator::reads_memory_order)
            }))
        .then_some((site.id, operand))
    };
    for (id, operand) in Vec::from_iter(Typed::new(graph, &inference).sites().filter_map(idle))
        .into_iter()
        .rev()
    {
        graph.bypass(id, operand);
    }
}

fn annotate(graph: &mut Graph) {
    let inference = infer(graph);
    for id in Vec::from_iter(
        graph
            .nodes()
            .filter(|(_, node)| node.target.is_call())
            .map(|(id, _)| id),
    ) {
        graph.node_mut(id).annotation = Annotation::of(inference.value(id)).map(Arc::new);
    }
}
