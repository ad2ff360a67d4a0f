//! Which storages the nodes of one graph hold.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Part;
use crate::infer::Site;
use crate::infer::typed::site::spread;
use crate::ir::meta::StorageId;
use crate::ir::{Arg, NodeId, Target};
use crate::ops::Base;

/// The storage of each tensor in a node's value, in order.
pub(super) type Held = SmallVec<[usize; 2]>;

/// Past this many tensors, taking an item out of a tuple does not look at the others.
pub(super) const LONG_TUPLE: usize = 16;

/// The state of one run of one graph.
pub(super) struct Frame<'a, 's> {
    pub(super) part: Part<'a, 's>,
    /// By node id.
    pub(super) held: Vec<Held>,
    /// By the id that inference gives it.
    pub(super) by_id: FxHashMap<StorageId, usize>,
    pub(super) attributes: FxHashMap<&'a str, Held>,
    /// For a call whose results are not known: its step, at which those that are taken out of it appear.
    pub(super) untyped_calls: FxHashMap<NodeId, usize>,
    /// Whether PyTorch printed the types, in which case a line without one makes no tensor.
    annotated: OnceCell<bool>,
}

impl<'a, 's> Frame<'a, 's> {
    pub(super) fn new(part: Part<'a, 's>) -> Frame<'a, 's> {
        Frame {
            part,
            held: vec![Held::new(); part.graph.id_bound()],
            by_id: FxHashMap::default(),
            attributes: FxHashMap::default(),
            untyped_calls: FxHashMap::default(),
            annotated: OnceCell::new(),
        }
    }

    /// The storages of the nodes in an argument.
    pub(super) fn held_by(&self, arg: Option<&Arg>) -> Held {
        let mut held = Held::new();
        let mut add = |leaf: &Arg| {
            held.extend(
                leaf.as_node()
                    .into_iter()
                    .flat_map(|id| self.held[id.index()].iter().copied()),
            )
        };
        arg.into_iter().for_each(|arg| arg.for_each_leaf(&mut add));
        held
    }

    pub(super) fn returned(&self) -> Held {
        let graph = self.part.graph;
        self.held_by(graph.output().and_then(|output| graph[output].args.first()))
    }

    /// Whether a node of which nothing is known may well be a tensor.
    pub(super) fn hides_tensor(&self, site: Site<'_>) -> bool {
        let (graph, node) = (self.part.graph, site.node());
        let is_annotated = || {
            graph
                .nodes()
                .any(|(_, node)| node.target.is_call() && node.claim().is_known())
        };
        let users = || site.users().map(|user| &user.node().target);
        match (
            node.annotation(),
            site.operator.filter(|_| site.higher_order().is_none()),
        ) {
            _ if site.value().is_known() => false,
            (Some(annotation), _) => annotation.text().contains("Tensor"),
            (_, Some(operator)) => {
                matches!(operator.schema.results[..], [only] if only.base == Base::Tensor && only.list.is_none())
            }
            _ if matches!(node.target, Target::Attribute(_)) => {
                // Subgraphs, and objects such as a process group, are attributes too.
                let may_take_tensor =
                    |user: Site<'_>| user.operator.is_none() && user.higher_order().is_none();
                is_taken_as_tensor(site) || site.users().any(may_take_tensor)
            }
            _ if node.target.is_input() && is_taken_as_tensor(site) => true,
            _ if *self.annotated.get_or_init(is_annotated) => false,
            _ => node.target.is_input() || users().any(|user| *user != Target::GetItem),
        }
    }
}

/// Whether some call passes a node for a parameter that its schema has as a tensor.
fn is_taken_as_tensor(site: Site<'_>) -> bool {
    let takes = |user: Site<'_>| {
        let parameters = user
            .operator
            .map_or(&[][..], |operator| &operator.schema.parameters)
            .iter()
            .enumerate();
        let tensors = parameters.filter(|(_, parameter)| parameter.ty.base == Base::Tensor);
        tensors
            .filter_map(|(index, _)| user.at(index))
            .flat_map(spread)
            .any(|arg| arg.as_node() == Some(site.id))
    };
    site.users().any(takes)
}
