//! The values of one graph's nodes, for as long as they are read.

use rustc_hash::FxHashMap;

use super::Datum;
use crate::ir::{Arg, ArgKind, Graph, Node, NodeId, Target};

pub(super) struct Frame {
    values: Vec<Datum>,
    /// By node id, how many reads are still to come.
    reads: Vec<usize>,
    /// For a node that is another name of an earlier tensor, the first name.
    first_names: FxHashMap<NodeId, NodeId>,
    /// By first name, the tensors whose shape or storage an in-place call has changed.
    reshaped: FxHashMap<NodeId, Datum>,
}

impl Frame {
    pub(super) fn new(graph: &Graph) -> Frame {
        let mut reads = vec![0; graph.id_bound()];
        graph.nodes().for_each(|(_, node)| {
            node.for_each_leaf(|arg| {
                arg.as_node()
                    .into_iter()
                    .for_each(|id| reads[id.index()] += 1)
            })
        });
        let values = vec![Datum::None; graph.id_bound()];
        Frame {
            values,
            reads,
            first_names: FxHashMap::default(),
            reshaped: FxHashMap::default(),
        }
    }

    fn first_name(&self, id: NodeId) -> NodeId {
        self.first_names.get(&id).copied().unwrap_or(id)
    }

    pub(super) fn datum(&self, arg: &Arg) -> Datum {
        Datum::of(arg, &|id| {
            self.reshaped
                .get(&self.first_name(id))
                .unwrap_or(&self.values[id.index()])
                .clone()
        })
    }

    /// The value of `tuple[3]`, if `node` is that. The tuple is not copied, as it may have as many readers as items.
    pub(super) fn item(&self, node: &Node) -> Option<Datum> {
        let (
            Target::GetItem,
            [
                tuple,
                Arg {
                    kind: ArgKind::Int(index),
                    ..
                },
            ],
        ) = (&node.target, &node.args[..])
        else {
            return None;
        };
        let Datum::List(items) = &self.values[tuple.as_node()?.index()] else {
            return None;
        };
        items.get(usize::try_from(*index).ok()?).cloned()
    }

    /// Keeps a node's value for its readers, and frees the operands that nothing after it reads.
    pub(super) fn store(&mut self, id: NodeId, node: &Node, value: Datum) {
        node.for_each_leaf(|arg| {
            if let Some(index) = arg.as_node().map(NodeId::index) {
                self.reads[index] -= 1;
                if self.reads[index] == 0 {
                    self.values[index] = Datum::None;
                }
            }
        });
        self.values[id.index()] = match (self.reads[id.index()], value) {
            (0, _) => Datum::None,
            (2.., Datum::Tensor(array)) => array.shared().into(),
            (_, value) => value,
        };
    }

    /// An in-place call returns its very operand, so every name of that tensor sees a new shape.
    pub(super) fn note_alias(&mut self, id: NodeId, operand: Option<&Arg>, result: &Datum) {
        let Some((arg, first)) =
            operand.and_then(|arg| Some((arg, self.first_name(arg.as_node()?))))
        else {
            return;
        };
        if let (Datum::Tensor(before), Datum::Tensor(after)) = (self.datum(arg), result) {
            self.first_names.insert(id, first);
            if before.ty() != after.ty() || !before.shares_storage(after) {
                self.reshaped.insert(first, result.clone());
            }
        }
    }
}
