//! The edits that several passes make to a whole graph. Nodes keep their ids.

use super::{Graph, NodeId, Target};

impl Graph {
    /// The nodes that are no root and that no root reads, however indirectly. The last comes first.
    pub(crate) fn unneeded(&self, is_root: &dyn Fn(NodeId) -> bool) -> Vec<NodeId> {
        let mut is_read = vec![false; self.id_bound()];
        let mut ids = Vec::from_iter(self.nodes().map(|(id, _)| id));
        ids.reverse();
        ids.retain(|&id| {
            let is_needed = is_read[id.index()] || is_root(id);
            if is_needed {
                self[id].for_each_leaf(|leaf| {
                    if let Some(operand) = leaf.as_node() {
                        is_read[operand.index()] = true;
                    }
                });
            }
            !is_needed
        });
        ids
    }

    pub(crate) fn erase_unneeded(&mut self, is_root: &dyn Fn(NodeId) -> bool) {
        for id in self.unneeded(is_root) {
            self.erase(id);
        }
    }

    /// Erases `old`, whose readers get `new`.
    pub(crate) fn bypass(&mut self, old: NodeId, new: NodeId) {
        for id in Vec::from_iter(self.nodes().map(|(id, _)| id)) {
            self.node_mut(id)
                .map_operands(|operand| if operand == old { new } else { operand });
        }
        self.erase(old);
    }

    /// Makes parameters of these nodes, which read no others. They follow the leading inputs, in this order.
    pub(crate) fn take_as_inputs(&mut self, nodes: &[NodeId]) {
        let is_taken = rustc_hash::FxHashSet::from_iter(nodes);
        let first_other = self
            .nodes()
            .find(|(id, node)| !node.target.is_input() && !is_taken.contains(id))
            .map(|(id, _)| id);
        for &id in nodes {
            self.node_mut(id).target = Target::Input;
            if let Some(next) = first_other {
                self.move_before(id, next);
            }
        }
    }
}
