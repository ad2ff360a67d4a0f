//! A graph reduced to what each node does and which nodes it reads.

use std::hash::{DefaultHasher, Hash, Hasher};

use smallvec::SmallVec;

use crate::infer::typed::arguments::{Argument, Meaning};
use crate::infer::{Site, Typed};
use crate::ir::meta::Value;
use crate::ir::{Arg, Graph, Node, NodeId, Target};

/// Attributes that tracing numbers in the order in which it meets them.
const NUMBERED: [&str; 3] = [
    "self._tensor_constant",
    "self._param_constant",
    "self._frozen_param",
];

#[derive(Default)]
pub(super) struct Outline<'a> {
    /// In the graph's order. Everything here refers to a node by its index in this list.
    pub(super) items: Vec<Item<'a>>,
    pub(super) inputs: Vec<usize>,
    pub(super) output: Option<usize>,
    /// By node id.
    indices: Vec<usize>,
}

pub(super) struct Item<'a> {
    pub(super) site: Site<'a>,
    pub(super) arguments: Vec<Argument<'a>>,
    pub(super) operands: SmallVec<[usize; 4]>,
    /// Each reader, and which of its operands this is.
    pub(super) users: SmallVec<[(usize, usize); 2]>,
    /// A digest of what is called.
    pub(super) target: u64,
    /// Of that and the literal arguments.
    pub(super) call: u64,
    /// Of those and the result's dtype and shape.
    pub(super) typed: u64,
}

/// Dynamo's aliases are only other names, and so are not nodes here.
pub(super) fn counts(node: &Node) -> bool {
    node.target != Target::Alias || node.args.first().and_then(Arg::as_node).is_none()
}

impl<'a> Outline<'a> {
    pub(super) fn new(Typed { graph, inference }: Typed<'a>) -> Outline<'a> {
        let mut outline = Outline {
            indices: vec![0; graph.id_bound()],
            ..Outline::default()
        };
        for site in Site::all(graph, inference) {
            let (node, index) = (site.node(), outline.items.len());
            if !counts(node) {
                outline.indices[site.id.index()] = outline.index(&node.args[0]).unwrap_or_default();
                continue;
            }
            let (mut arguments, mut operands) = (site.arguments(), SmallVec::<[usize; 4]>::new());
            // An assertion's message quotes the names of nodes and symbols.
            arguments.retain(|(name, _)| name != "assert_msg");
            arguments.iter().for_each(|(_, arg)| {
                arg.for_each_leaf(&mut |leaf| operands.extend(outline.index(leaf)))
            });
            for (slot, &operand) in operands.iter().enumerate() {
                outline.items[operand].users.push((index, slot));
            }
            let target = target(site);
            let call = arguments.iter().fold(target, |sum, (name, arg)| {
                digest((sum, name, Meaning::of(arg, &|_| ())))
            });
            let typed = digest((call, rough_type(site.value())));
            outline.items.push(Item {
                site,
                arguments,
                operands,
                users: SmallVec::new(),
                target,
                call,
                typed,
            });
            outline.indices[site.id.index()] = index;
            outline
                .inputs
                .extend(node.target.is_input().then_some(index));
            outline.output = (node.target == Target::Output)
                .then_some(index)
                .or(outline.output);
        }
        outline
    }

    /// The node that an argument names.
    pub(super) fn index(&self, arg: &Arg) -> Option<usize> {
        arg.as_node().map(|id| self.indices[id.index()])
    }

    pub(super) fn index_of(&self, id: NodeId) -> usize {
        self.indices[id.index()]
    }

    /// Each node, with the latest before it that has changed something that it uses.
    pub(super) fn dependencies(&self) -> impl Iterator<Item = (usize, usize)> {
        let pairs = self
            .items
            .first()
            .map(|item| item.site.typed().orderings())
            .into_iter()
            .flatten();
        let is_item = |id: NodeId| self.items[self.index_of(id)].site.id == id;
        let kept = pairs.filter(move |pair| pair.follows_change && is_item(pair.later));
        kept.map(|pair| (self.index_of(pair.later), self.index_of(pair.earlier)))
    }
}

impl<'a> Item<'a> {
    /// The name of the subgraph that the node reads or calls.
    pub(super) fn subgraph(&self) -> Option<&'a str> {
        self.site
            .graph
            .subgraph_of(self.site.node())
            .map(Graph::name)
    }
}

pub(super) fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn target(site: Site<'_>) -> u64 {
    let target = &site.node().target;
    match target {
        _ if site.graph.subgraph_of(site.node()).is_some() => {
            digest(std::mem::discriminant(target))
        }
        Target::Attribute(path) => {
            let stem = path.trim_end_matches(|c: char| c.is_ascii_digit());
            if NUMBERED.contains(&stem) {
                digest(stem)
            } else {
                digest(target)
            }
        }
        _ => digest(target),
    }
}

/// Symbols are all alike in it, since the two graphs may name them differently.
pub(super) fn rough_type(value: &Value) -> u64 {
    match value {
        Value::Tensor(tensor) => tensor.shape.iter().fold(digest(tensor.dtype), |sum, size| {
            digest((sum, size.as_int()))
        }),
        Value::Tuple(items) => items
            .iter()
            .fold(0, |sum, item| digest((sum, rough_type(item)))),
        other => digest(std::mem::discriminant(other)),
    }
}
