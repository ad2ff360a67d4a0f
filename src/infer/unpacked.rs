//! Inputs that arrive in a list, as all the tensors of compiled autograd do.

use crate::ir::{Graph, Node, Target};

impl Graph {
    /// Whether `node` is an item of an input that has no type of its own, or another name for that input.
    /// Such a node computes nothing, and its annotation is given as an input's is.
    pub(crate) fn unpacks_input(&self, node: &Node) -> bool {
        let operand = |node: &Node| node.args.first()?.as_node().map(|id| &self[id]);
        let is_list = |input: &Node| {
            input.target == Target::Input
                && input.annotation().is_some_and(|it| is_list_type(it.text()))
        };
        let names_list =
            |name: &Node| name.target == Target::Alias && operand(name).is_some_and(is_list);
        let is_item = node.target == Target::GetItem
            && node
                .args
                .get(1)
                .is_some_and(|index| index.as_int().is_some());
        names_list(node)
            || (is_item && operand(node).is_some_and(|list| is_list(list) || names_list(list)))
    }
}

fn is_list_type(text: &str) -> bool {
    matches!(text.trim(), "list" | "builtins_list" | "builtins.list")
}
