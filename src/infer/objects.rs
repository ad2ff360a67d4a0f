//! Tensors as Python objects. An in-place call returns its very operand, so when one changes a
//! tensor's shape or storage, every name of that tensor sees the change.

use rustc_hash::FxHashMap;

use crate::ir::meta::Value;
use crate::ir::{Arg, Node, NodeId, Target};
use crate::ops::Operator;

#[derive(Debug, Default)]
pub(super) struct Objects {
    /// For a node that is another name of an earlier one, the first name.
    first_names: FxHashMap<NodeId, NodeId>,
    /// By first name, for tensors whose metadata has changed.
    changed: FxHashMap<NodeId, Value>,
}

impl Objects {
    pub(super) fn is_unchanged(&self) -> bool {
        self.changed.is_empty()
    }

    /// What a node is by now, if that is not what it was.
    pub(super) fn current(&self, id: NodeId) -> Option<&Value> {
        self.changed.get(&self.first_name(id))
    }

    fn first_name(&self, id: NodeId) -> NodeId {
        self.first_names.get(&id).copied().unwrap_or(id)
    }

    /// Notes that `id` is the very object that `operand` is.
    pub(super) fn alias(&mut self, id: NodeId, operand: NodeId) {
        self.first_names.insert(id, self.first_name(operand));
    }

    /// Notes what `node`, with the result `value`, has done to its operands. `original` gives their first values.
    pub(super) fn record<'a>(
        &mut self,
        id: NodeId,
        node: &Node,
        operator: Option<&Operator>,
        value: &Value,
        original: impl Fn(NodeId) -> &'a Value,
    ) {
        if let (Target::Alias, [only]) = (&node.target, &node.args[..]) {
            only.as_node()
                .into_iter()
                .for_each(|operand| self.alias(id, operand));
        }
        let Some(schema) = operator
            .map(|operator| &operator.schema)
            .filter(|schema| schema.results.iter().any(|result| result.written))
        else {
            return;
        };
        let written = schema
            .parameters
            .iter()
            .enumerate()
            .filter(|(_, parameter)| parameter.ty.written);
        let operands: Vec<Option<NodeId>> = written
            .map(|(index, parameter)| {
                node.args
                    .get(index)
                    .or(node.keyword(parameter.name))
                    .and_then(Arg::as_node)
            })
            .collect();
        let results = match value {
            Value::Tuple(items) => items,
            single => std::slice::from_ref(single),
        };
        if operands.len() != results.len() {
            return;
        }
        for (operand, result) in operands.into_iter().zip(results) {
            let Some(first) = operand.map(|operand| self.first_name(operand)) else {
                continue;
            };
            if results.len() == 1 {
                self.first_names.insert(id, first);
            }
            if result != self.changed.get(&first).unwrap_or(original(first)) {
                self.changed.insert(first, result.clone());
            }
        }
    }
}
