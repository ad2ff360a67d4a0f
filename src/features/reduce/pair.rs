//! Shrinks two graphs together. The comparison has already cut out the stretch that differs, at its smallest sizes;
//! this takes out what both sides of that stretch still share.

use std::sync::Arc;

use crate::engines::equivalence::Witness;
use crate::engines::eval::{Data, NamedData, Runner};
use crate::infer::{Site, Typed, infer};
use crate::ir::names::Names;
use crate::ir::{Annotation, ArgKind, Graph, Node, NodeId, Target};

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
        while pair.graphs[0].len() <= MOST_NODES && pair.take_out_shared_call(runner).is_some() {}
        pair.drop_unused_inputs();
        pair.graphs.iter_mut().for_each(annotate);
        pair
    }

    /// Makes an input of a call that both sides make on inputs alone.
    fn take_out_shared_call(&mut self, runner: &Runner) -> Option<()> {
        let [ours, theirs] = self
            .graphs
            .each_ref()
            .map(|graph| first_calls(graph, &self.graphs[0].inputs()));
        let inference = infer(&self.graphs[0]);
        let is_plain = |id: NodeId| {
            inference.value(id).as_tensor().is_some() && !self.graphs[0][id].operands().is_empty()
        };
        let twin = |(id, call): &(NodeId, Node)| {
            let is_same = |(_, own): &&(NodeId, Node)| {
                (&own.target, &own.args, &own.keywords)
                    == (&call.target, &call.args, &call.keywords)
            };
            Some([*id, theirs.iter().find(is_same)?.0])
        };
        let ids = ours.iter().filter(|(id, _)| is_plain(*id)).find_map(twin)?;
        let mut value = None;
        _ = runner.observe(&self.graphs[0], &self.inputs, |id, data| {
            value = value.take().or((id == ids[0]).then(|| data.clone()))
        });
        let (value, mut names) = (value.as_ref().and_then(Data::as_tensor)?, Names::default());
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
            replace(graph, shared, added);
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
    let stays = Vec::from_iter(sites.map(|site| {
        (
            site.id,
            site.id == output || site.node().target.is_input() || !site.effects().is_none(),
        )
    }));
    let mut is_read = vec![false; graph.id_bound()];
    for (id, stays) in stays.into_iter().rev() {
        match stays || is_read[id.index()] {
            true => graph[id]
                .operands()
                .into_iter()
                .for_each(|operand| is_read[operand.index()] = true),
            false => graph.erase(id),
        }
    }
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
            && site
                .users()
                .all(|user| user.effects().is_none() && !reads_strides(user)))
        .then_some((site.id, operand))
    };
    for (id, operand) in Vec::from_iter(Typed::new(graph, &inference).sites().filter_map(idle))
        .into_iter()
        .rev()
    {
        replace(graph, id, operand);
    }
}

fn reads_strides(site: Site<'_>) -> bool {
    site.arg("storage_offset").is_some()
}

fn replace(graph: &mut Graph, old: NodeId, new: NodeId) {
    for id in Vec::from_iter(graph.nodes().map(|(id, _)| id)) {
        graph
            .node_mut(id)
            .map_operands(|operand| if operand == old { new } else { operand });
    }
    graph.erase(old);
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
