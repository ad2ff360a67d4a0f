//! What a set of nodes reads from the rest of the graph, and what it gives back.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::infer::Typed;
use crate::ir::NodeId;
use crate::ir::meta::{TensorType, Value};

pub(crate) struct Border {
    /// In order of first use.
    pub(crate) inputs: IndexSet<NodeId, FxBuildHasher>,
    /// The nodes that are read outside or that mutate, or else all of them.
    pub(crate) outputs: Vec<NodeId>,
}

impl Typed<'_> {
    /// A node's value, with the strides that the dump prints if it does: stored hashes come from those.
    pub(super) fn printed_value(&self, id: NodeId) -> Value {
        match (self.inference.value(id), self.graph[id].claim()) {
            (Value::Tensor(inferred), Value::Tensor(claimed))
                if claimed.strides.is_some() && claimed.shape == inferred.shape =>
            {
                TensorType {
                    strides: claimed.strides.clone(),
                    ..inferred.clone()
                }
                .into()
            }
            (value, _) => value.clone(),
        }
    }

    pub(crate) fn border(&self, nodes: &[NodeId]) -> Border {
        let inside: FxHashSet<NodeId> = nodes.iter().copied().collect();
        let mut inputs = IndexSet::default();
        for &id in nodes {
            self.graph[id].for_each_leaf(|arg| {
                inputs.extend(arg.as_node().filter(|operand| !inside.contains(operand)))
            });
        }
        let escapes = |id: &NodeId| {
            self.users()[id.index()]
                .iter()
                .any(|user| !inside.contains(user))
                || self.site(*id).writes()
        };
        let outputs: Vec<NodeId> = nodes.iter().copied().filter(escapes).collect();
        Border {
            inputs,
            outputs: if outputs.is_empty() {
                nodes.to_vec()
            } else {
                outputs
            },
        }
    }
}
