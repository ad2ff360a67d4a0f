//! One application as two graphs with the same inputs. Its names are the rule's, so repeated layers give the same text.

use rustc_hash::FxHashMap;

use super::plan::Replaced;
use crate::engines::rules::sketch::name_for;
use crate::engines::rules::{Instance, Match};
use crate::infer::Typed;
use crate::ir::names::Names;
use crate::ir::{Arg, ArgKind, Graph, Node, NodeId, OrderedMap, Target};

struct Side {
    graph: Graph,
    names: Names,
    /// By the nodes that they are copies of.
    ids: FxHashMap<NodeId, NodeId>,
}

impl Side {
    fn add(&mut self, mut node: Node) -> NodeId {
        node.name = self.names.unique(if node.target.is_input() {
            &node.name
        } else {
            name_for(&node.target)
        });
        self.graph.insert(node, None)
    }

    fn call(&mut self, id: NodeId, node: &Node) {
        let mut node = Node {
            comment: None,
            ..node.clone()
        };
        node.map_operands(|operand| self.ids[&operand]);
        let own = self.add(node);
        self.ids.insert(id, own);
    }

    fn finish(mut self, results: Vec<Arg>) -> Graph {
        self.graph.insert(
            Node::new(
                "output",
                Target::Output,
                [ArgKind::Tuple(results.into()).into()],
            ),
            None,
        );
        self.graph
    }
}

pub(super) fn graphs(
    typed: Typed<'_>,
    found: &Match,
    instance: &Instance,
    replaced: &[Replaced],
) -> [Graph; 2] {
    let meant = |id: NodeId| {
        let named = |&id: &NodeId| {
            Some(&typed.graph[id])
                .filter(|node| node.target == Target::Alias)?
                .args[0]
                .as_node()
        };
        std::iter::successors(Some(id), named).last().unwrap_or(id)
    };
    let read = found
        .nodes()
        .iter()
        .flat_map(|&id| typed.graph[id].operands());
    let read = Vec::from_iter(
        read.filter(|id| !found.nodes().contains(id))
            .chain(instance.operands.iter().copied()),
    );
    let mut inputs = OrderedMap::<NodeId, &str>::default();
    for (name, arg) in found.bindings() {
        arg.for_each_leaf(&mut |leaf| inputs.extend(leaf.as_node().map(|id| (meant(id), name))));
    }
    read.iter()
        .for_each(|&id| _ = inputs.entry(meant(id)).or_insert("size"));
    let begin = || {
        let mut copy = Side {
            graph: Graph::with_capacity("Window", 8),
            names: Names::default(),
            ids: FxHashMap::default(),
        };
        for (&id, &name) in &inputs {
            let mut input = Node::new(name, Target::Input, []);
            input.set_claim(typed.inference.value(id).clone());
            let own = copy.add(input);
            copy.ids.insert(id, own);
        }
        copy
    };

    let mut before = begin();
    for &id in &read {
        before.ids.insert(id, before.ids[&meant(id)]);
    }
    found
        .nodes()
        .iter()
        .for_each(|&id| before.call(id, &typed.graph[id]));
    let result = |own: &Replaced| match (before.ids[&own.source.0], own.source.1) {
        (id, None) => id.into(),
        (id, Some(place)) => before
            .add(Node::new(
                "",
                Target::GetItem,
                [id.into(), (place as i64).into()],
            ))
            .into(),
    };
    let results = replaced.iter().map(result).collect();

    let mut after = begin();
    let operands = instance.operands.iter().map(|&id| after.ids[&meant(id)]);
    after.ids = instance.graph.inputs().into_iter().zip(operands).collect();
    instance.calls().for_each(|(id, node)| after.call(id, node));
    let new = replaced
        .iter()
        .map(|own| after.ids[&own.new].into())
        .collect();
    [before.finish(results), after.finish(new)]
}
