//! The border of a set of nodes, and those nodes as a graph of their own.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

pub(crate) use crate::infer::Typed;
use crate::ir::meta::{TensorType, Value};
use crate::ir::names::Names;
use crate::ir::{Annotation, Arg, ArgKind, Graph, Node, NodeId, Target};

/// What a set of nodes reads from the rest of the graph, and what it gives back.
pub(super) struct Border {
    /// In order of first use.
    pub(super) inputs: IndexSet<NodeId, FxBuildHasher>,
    /// The nodes that are read outside or that mutate, or else all of them.
    pub(super) outputs: Vec<NodeId>,
}

impl Typed<'_> {
    /// A node's value, with the strides that the dump prints if it does: stored hashes come from those.
    pub(super) fn printed_value(&self, id: NodeId) -> Value {
        match (self.inference.value(id), self.graph[id].claim()) {
            (Value::Tensor(inferred), Value::Tensor(claimed))
                if claimed.strides.is_some() && claimed.shape == inferred.shape =>
            {
                TensorType { strides: claimed.strides.clone(), ..inferred.clone() }.into()
            }
            (value, _) => value.clone(),
        }
    }

    pub(super) fn border(&self, nodes: &[NodeId]) -> Border {
        let inside: FxHashSet<NodeId> = nodes.iter().copied().collect();
        let mut inputs = IndexSet::default();
        for &id in nodes {
            self.graph[id]
                .for_each_leaf(|arg| inputs.extend(arg.as_node().filter(|operand| !inside.contains(operand))));
        }
        let escapes = |id: &NodeId| {
            self.users()[id.index()].iter().any(|user| !inside.contains(user))
                || !self.site(*id).effects().writes.is_empty()
        };
        let outputs: Vec<NodeId> = nodes.iter().copied().filter(escapes).collect();
        Border { inputs, outputs: if outputs.is_empty() { nodes.to_vec() } else { outputs } }
    }

    /// The calls among `nodes` as they are written, in a graph that takes what they read as its
    /// inputs, and those inputs' values.
    pub(crate) fn excerpt(&self, nodes: &[NodeId]) -> (Graph, Vec<Value>) {
        // An item of a tuple that is made outside comes in as an input, because a tuple has no annotation.
        let (mut calls, mut inside) = (Vec::new(), FxHashSet::default());
        for &id in nodes {
            let node = &self.graph[id];
            let tuple = node.args.first().and_then(Arg::as_node).filter(|_| node.target == Target::GetItem);
            let is_foreign_item = tuple
                .is_some_and(|tuple| !inside.contains(&tuple) && self.inference.value(tuple).as_tensor().is_none());
            if (node.target.is_call() || node.target == Target::Alias) && !is_foreign_item {
                calls.push(id);
                inside.insert(id);
            }
        }
        let Border { inputs, outputs } = self.border(&calls);

        let mut graph = Graph::with_capacity("Repro", inputs.len() + calls.len() + 1);
        let (mut names, mut copies) = (Names::default(), FxHashMap::default());
        for &id in inputs.iter().chain(&calls) {
            let mut node = if inputs.contains(&id) { Node::new("", Target::Input, []) } else { self.graph[id].clone() };
            node.name = names.unique(self.graph[id].name());
            node.annotation = Annotation::of(self.inference.value(id)).map(Arc::new);
            node.map_operands(|operand| copies[&operand]);
            copies.insert(id, graph.insert(node, None));
        }
        let results = ArgKind::Tuple(outputs.iter().map(|id| copies[id].into()).collect());
        graph.insert(Node::new("output", Target::Output, [results.into()]), None);
        (graph, inputs.iter().map(|&id| self.inference.value(id).clone()).collect())
    }
}
