//! Some nodes of a graph as a graph of their own. Start at [`Typed::excerpt`].

mod context;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::engines::partition::border::Border;
use crate::infer::Typed;
use crate::ir::meta::Value;
use crate::ir::names::Names;
use crate::ir::{Annotation, Arg, ArgKind, Graph, Node, NodeId, Target};

impl Typed<'_> {
    /// The calls among `nodes` as they are written, in a graph that takes what they read as its
    /// inputs, and those inputs' values. The writes and modes that act on those calls come along.
    pub(crate) fn excerpt(&self, nodes: &[NodeId]) -> (Graph, Vec<Value>) {
        // An item of a tuple that is made outside comes in as an input, because a tuple has no annotation.
        let (mut calls, mut inside) = (Vec::new(), FxHashSet::default());
        for id in context::completed(*self, nodes) {
            let node = &self.graph[id];
            let tuple = node
                .args
                .first()
                .and_then(Arg::as_node)
                .filter(|_| node.target == Target::GetItem);
            let is_foreign_item = tuple.is_some_and(|tuple| {
                !inside.contains(&tuple) && self.inference.value(tuple).as_tensor().is_none()
            });
            if (node.target.is_call() || node.target == Target::Alias) && !is_foreign_item {
                calls.push(id);
                inside.insert(id);
            }
        }
        let Border {
            inputs,
            mut outputs,
        } = self.border(&calls);
        outputs.retain(|&id| !self.site(id).effects().switches_mode);

        let mut graph = Graph::with_capacity("Repro", inputs.len() + calls.len() + 1);
        let (mut names, mut copies) = (Names::default(), FxHashMap::default());
        for &id in inputs.iter().chain(&calls) {
            let mut node = if inputs.contains(&id) {
                Node::new("", Target::Input, [])
            } else {
                self.graph[id].clone()
            };
            node.name = names.unique(self.graph[id].name());
            node.annotation = Annotation::of(self.inference.value(id)).map(Arc::new);
            node.map_operands(|operand| copies[&operand]);
            copies.insert(id, graph.insert(node, None));
        }
        let results = ArgKind::Tuple(outputs.iter().map(|id| copies[id].into()).collect());
        graph.insert(Node::new("output", Target::Output, [results.into()]), None);
        (
            graph,
            inputs
                .iter()
                .map(|&id| self.inference.value(id).clone())
                .collect(),
        )
    }
}
