//! Orders the nodes of a canonical form by their structure, and not by where they were written.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;
use std::fmt::{self, Display};

use smallvec::SmallVec;

use crate::base::wording::commas;
use crate::ir::{Arg, ArgKind, Graph, Node, NodeId, Target};

#[derive(Clone, Debug)]
pub(super) struct Order {
    /// The inputs, then repeatedly the least node whose operands are all placed.
    pub(super) nodes: Vec<NodeId>,
    /// By node id: its place among those.
    numbers: Vec<usize>,
}

impl Order {
    pub(super) fn number(&self, id: NodeId) -> usize {
        self.numbers[id.index()]
    }

    /// The numbers of the nodes that `node` reads, sorted, with repeats.
    pub(super) fn operands(&self, node: &Node) -> SmallVec<[usize; 4]> {
        let mut numbers = SmallVec::new();
        node.for_each_leaf(|arg| numbers.extend(arg.as_node().map(|id| self.number(id))));
        numbers.sort_unstable();
        numbers
    }
}

/// The name by which the hash knows a target.
pub(crate) fn target_name(target: &Target) -> &str {
    target.overload().unwrap_or(if *target == Target::GetItem {
        "<built-in function getitem>"
    } else {
        ""
    })
}

pub(super) fn order(graph: &Graph) -> Order {
    let users = graph.users();
    let mut waiting_for = vec![0; graph.id_bound()];
    users
        .iter()
        .flatten()
        .for_each(|user| waiting_for[user.index()] += 1);

    let mut order = Order {
        nodes: Vec::with_capacity(graph.len()),
        numbers: vec![0; graph.id_bound()],
    };
    let key = |order: &Order, id: NodeId| {
        let node = &graph[id];
        // An input sorts before every call, and by its position. Ids of calls rise in graph order.
        let call = (!node.target.is_input()).then(|| {
            (
                order.operands(node),
                node.target == Target::Output,
                target_name(&node.target),
            )
        });
        Reverse((call, Spelling(graph, node), id))
    };
    let mut ready: BinaryHeap<_> = graph
        .nodes()
        .filter(|(id, _)| waiting_for[id.index()] == 0)
        .map(|(id, _)| key(&order, id))
        .collect();
    while let Some(Reverse((.., id))) = ready.pop() {
        order.numbers[id.index()] = order.nodes.len();
        order.nodes.push(id);
        for &user in &users[id.index()] {
            waiting_for[user.index()] -= 1;
            if waiting_for[user.index()] == 0 {
                ready.push(key(&order, user));
            }
        }
    }
    order
}

/// Compares nodes by the text of their arguments. That is rarely needed, so the text is made only then.
struct Spelling<'a>(&'a Graph, &'a Node);

impl Spelling<'_> {
    fn texts(&self) -> [String; 2] {
        let Spelling(graph, node) = *self;
        let mut keywords: Vec<_> = node.keywords().collect();
        keywords.sort_by_key(|&(name, _)| name);
        let pairs = keywords
            .iter()
            .map(|(name, value)| format!("['{name}', {}]", masked(value, graph)));
        [
            format!(
                "[{}]",
                commas(node.args.iter().map(|arg| masked(arg, graph)))
            ),
            format!("[{}]", commas(pairs)),
        ]
    }
}

/// Python's `repr` of an argument in which operands are `'·'`, and other leaves are their own `repr`.
fn masked<'a>(arg: &'a Arg, graph: &'a Graph) -> Box<dyn Display + 'a> {
    Box::new(fmt::from_fn(move |f| match (&arg.kind, arg.items()) {
        (ArgKind::Node(_), _) => f.write_str("'·'"),
        (_, Some(items)) => write!(
            f,
            "[{}]",
            commas(items.iter().map(|item| masked(item, graph)))
        ),
        _ => Arg::from(&*arg.repr(graph).to_string()).repr(graph).fmt(f),
    }))
}

impl Ord for Spelling<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        if self.1.target.is_input() {
            Ordering::Equal
        } else {
            self.texts().cmp(&other.texts())
        }
    }
}

impl PartialOrd for Spelling<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Spelling<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Spelling<'_> {}
