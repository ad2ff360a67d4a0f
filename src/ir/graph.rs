//! The arena of nodes, and their order.

use std::ops::Index;

use smallvec::SmallVec;

use super::meta::Value;
use super::{Name, Node, NodeId, OrderedMap, Printing, Target};

/// One FX graph, with the subgraphs that are nested in its class.
///
/// It is displayed as `print_readable` would print it. `==` compares what the nodes say, in
/// order, and ignores ids and places in the text.
#[derive(Clone, Debug)]
pub struct Graph {
    pub(crate) name: Name,
    /// Erased nodes keep their slots, so that ids stay valid.
    slots: Vec<Slot>,
    first: Option<NodeId>,
    last: Option<NodeId>,
    len: usize,
    pub(crate) subgraphs: OrderedMap<Name, Graph>,
    pub(crate) printing: Printing,
}

/// The order is a linked list, so that a pass inserts and erases in constant time.
#[derive(Clone, Debug)]
struct Slot {
    node: Node,
    previous: Option<NodeId>,
    next: Option<NodeId>,
    erased: bool,
}

impl Graph {
    pub(crate) fn with_capacity(name: &str, nodes: usize) -> Graph {
        let slots = Vec::with_capacity(nodes);
        Graph {
            name: name.into(),
            slots,
            first: None,
            last: None,
            len: 0,
            subgraphs: OrderedMap::default(),
            printing: Printing::default(),
        }
    }

    /// The name of the graph's class, such as `GraphModule`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The step of compilation that printed the graph, if a log says: `aot_forward_graph`.
    pub fn stage(&self) -> Option<&str> {
        self.printing.provenance.stage.as_deref()
    }

    /// The frame and how often it had been compiled before, if a log says: `0/1`.
    pub fn compile_id(&self) -> Option<&str> {
        self.printing.provenance.compile_id.as_deref()
    }

    /// The rank of the process that printed the graph, if a log says.
    pub fn rank(&self) -> Option<u32> {
        self.printing.provenance.rank
    }

    /// The parameters of `forward`, in order.
    pub(crate) fn inputs(&self) -> Vec<NodeId> {
        self.nodes()
            .filter(|(_, node)| node.target.is_input())
            .map(|(id, _)| id)
            .collect()
    }

    /// Gives the inputs that have no type those of a list, if it has one for each input.
    pub(crate) fn complete_inputs(&mut self, values: Vec<Value>) {
        let inputs = self.inputs();
        if inputs.len() == values.len() {
            inputs
                .into_iter()
                .zip(values)
                .for_each(|(id, value)| self.node_mut(id).complete_claim(value));
        }
    }

    /// The number of nodes, inputs and output included, subgraphs not.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there is no node at all.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The nodes, in the order in which they run.
    pub fn nodes(&self) -> impl Iterator<Item = (NodeId, &Node)> + Clone {
        std::iter::successors(self.first, |id| self.slots[id.index()].next)
            .map(|id| (id, &self[id]))
    }

    /// The first node with this name.
    pub fn find(&self, name: &str) -> Option<NodeId> {
        self.nodes()
            .find(|(_, node)| node.name() == name)
            .map(|(id, _)| id)
    }

    /// The `return`, unless the graph is incomplete.
    pub fn output(&self) -> Option<NodeId> {
        self.last.filter(|&id| self[id].target == Target::Output)
    }

    /// The graphs of the classes nested in this one, such as the branches of a `cond`.
    pub fn subgraphs(&self) -> impl Iterator<Item = &Graph> {
        self.subgraphs.values()
    }

    /// The subgraph that one of this graph's nodes reads or calls, if the dump prints it.
    pub(crate) fn subgraph_of(&self, node: &Node) -> Option<&Graph> {
        self.subgraphs.get(node.target.member()?)
    }

    /// By node id: the nodes that read it, in order, each once.
    pub(crate) fn users(&self) -> Vec<SmallVec<[NodeId; 4]>> {
        let mut users = vec![SmallVec::new(); self.id_bound()];
        for (id, node) in self.nodes() {
            node.for_each_leaf(|arg| {
                if let Some(known) = arg.as_node().map(|operand| &mut users[operand.index()])
                    && known.last() != Some(&id)
                {
                    known.push(id);
                }
            });
        }
        users
    }

    /// The length that a side table needs.
    pub(crate) fn id_bound(&self) -> usize {
        self.slots.len()
    }

    pub(crate) fn contains(&self, id: NodeId) -> bool {
        self.slots.get(id.index()).is_some_and(|slot| !slot.erased)
    }

    pub(crate) fn node_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.slots[id.index()].node
    }

    /// The node that runs after this one.
    pub(crate) fn next(&self, id: NodeId) -> Option<NodeId> {
        self.slots[id.index()].next
    }

    /// The node that runs before this one.
    pub(crate) fn previous(&self, id: NodeId) -> Option<NodeId> {
        self.slots[id.index()].previous
    }

    /// Adds a node before `next`, or else at the end.
    pub(crate) fn insert(&mut self, node: Node, next: Option<NodeId>) -> NodeId {
        let id = NodeId(self.slots.len() as u32);
        let previous = self.link_before(next).replace(id);
        *self.link_after(previous) = Some(id);
        self.slots.push(Slot {
            node,
            previous,
            next,
            erased: false,
        });
        self.len += 1;
        id
    }

    /// Makes a node run just before `next`. It keeps its id.
    pub(crate) fn move_before(&mut self, id: NodeId, next: NodeId) {
        self.erase(id);
        let previous = self.link_before(Some(next)).replace(id);
        *self.link_after(previous) = Some(id);
        let slot = &mut self.slots[id.index()];
        (slot.previous, slot.next, slot.erased) = (previous, Some(next), false);
        self.len += 1;
    }

    pub(crate) fn erase(&mut self, id: NodeId) {
        let Slot { previous, next, .. } = self.slots[id.index()];
        *self.link_after(previous) = next;
        *self.link_before(next) = previous;
        self.slots[id.index()].erased = true;
        self.len -= 1;
    }

    fn link_after(&mut self, id: Option<NodeId>) -> &mut Option<NodeId> {
        id.map_or(&mut self.first, |id| &mut self.slots[id.index()].next)
    }

    fn link_before(&mut self, id: Option<NodeId>) -> &mut Option<NodeId> {
        id.map_or(&mut self.last, |id| &mut self.slots[id.index()].previous)
    }
}

impl Index<NodeId> for Graph {
    type Output = Node;

    /// # Panics
    /// If the id is from another graph and out of this one's range.
    fn index(&self, id: NodeId) -> &Node {
        &self.slots[id.index()].node
    }
}

impl PartialEq for Graph {
    fn eq(&self, other: &Graph) -> bool {
        let mut counterpart = vec![NodeId(u32::MAX); self.id_bound()];
        for ((ours, _), (theirs, _)) in self.nodes().zip(other.nodes()) {
            counterpart[ours.index()] = theirs;
        }
        let same = |ours: &Node, theirs: &Node| {
            let mut ours = ours.clone();
            ours.map_operands(|id| counterpart[id.index()]);
            (
                &ours.name,
                &ours.target,
                &ours.args,
                &ours.keywords,
                ours.origin(),
            ) == (
                &theirs.name,
                &theirs.target,
                &theirs.args,
                &theirs.keywords,
                theirs.origin(),
            ) && ours.annotation().map(|a| a.text()) == theirs.annotation().map(|a| a.text())
        };
        (&self.name, self.len, &self.subgraphs) == (&other.name, other.len, &other.subgraphs)
            && self
                .nodes()
                .zip(other.nodes())
                .all(|((_, ours), (_, theirs))| same(ours, theirs))
    }
}
