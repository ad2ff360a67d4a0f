//! A graph with the ATen calls in place of its Python-level ones.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Steps, batching};
use crate::infer::Inference;
use crate::infer::higher_order::HigherOrder;
use crate::ir::names::Names;
use crate::ir::{Arg, Graph, Node, NodeId, Target};

impl Inference {
    /// `graph` with each call of PyTorch's Python API replaced by the ATen calls that it makes.
    ///
    /// Each node keeps its name, and the steps before it get new ones. A call that was not inferred stays as it is.
    /// `None` if there is nothing to replace.
    ///
    /// ```
    /// let source = fxi::Source::from_text("def forward(self, x: 'f32[4, 6]'):\n y = x[(0, None)]\n return y")?;
    /// let graph = &fxi::parse(&source).graphs[0];
    /// let lowered = fxi::infer(graph).lowered(graph).unwrap();
    /// let calls: Vec<_> = lowered.nodes().filter_map(|(_, node)| node.target().overload()).collect();
    /// assert_eq!(calls, ["aten.select.int", "aten.unsqueeze.default"]);
    /// # Ok::<(), std::io::Error>(())
    /// ```
    pub fn lowered(&self, graph: &Graph) -> Option<Graph> {
        if !self.has_expansions() {
            return None;
        }
        let (mut lowered, mut names) = (graph.clone(), Names::default());
        graph
            .nodes()
            .for_each(|(_, node)| names.reserve(node.name.clone()));
        for (id, steps) in graph
            .nodes()
            .filter_map(|(id, _)| Some((id, self.expansions.get(&id)?)))
        {
            inline(&mut lowered, id, steps, &mut names);
        }
        lowered = batching::without_vmap(&lowered, &mut names).unwrap_or(lowered);
        let attentions = graph.nodes().map(|(_, node)| node);
        let attentions = attentions
            .filter(|node| HigherOrder::of(&node.target) == Some(HigherOrder::FlexAttention));
        let of_scores = FxHashSet::from_iter(
            attentions
                .flat_map(Node::operands)
                .filter_map(|id| graph[id].target.member()),
        );
        for (name, subgraph) in &mut lowered.subgraphs {
            if let Some(own) = self
                .subgraph(name)
                .and_then(|inference| inference.lowered(subgraph))
            {
                *subgraph = own;
                if of_scores.contains(&**name) {
                    batching::select_by_lookup(subgraph);
                }
            }
        }
        Some(lowered)
    }

    fn has_expansions(&self) -> bool {
        !self.expansions.is_empty() || self.subgraphs.values().any(Inference::has_expansions)
    }
}

/// The node keeps its id, so that its users need no change.
fn inline(graph: &mut Graph, id: NodeId, steps: &Steps, names: &mut Names) {
    let original = graph[id].clone();
    let mut ids: FxHashMap<NodeId, NodeId> = steps
        .graph
        .nodes()
        .map(|(own, _)| own)
        .zip(steps.operands.iter().copied())
        .collect();
    let mut calls: Vec<(NodeId, &Node)> = steps.graph.nodes().skip(steps.operands.len()).collect();
    let last = calls
        .pop_if(|(last, _)| Some(*last) == steps.result.as_node())
        .map(|(_, node)| node.clone());
    for (own, step) in calls {
        let name = names.unique(&format!("{}_step", original.name));
        let mut node = Node {
            name,
            comment: original.comment.clone(),
            ..step.clone()
        };
        node.map_operands(|operand| ids[&operand]);
        ids.insert(own, graph.insert(node, Some(id)));
    }
    let mut node =
        last.unwrap_or_else(|| Node::new("", Target::Alias, [Arg::clone(&steps.result)]));
    node.map_operands(|operand| ids[&operand]);
    *graph.node_mut(id) = Node {
        target: node.target,
        args: node.args,
        keywords: node.keywords,
        ..original
    };
}
