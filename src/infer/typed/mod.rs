//! The typed graph: what each call means, once inference has resolved it. Start at [`Typed`] and [`Site`].
//!
//! A [`Graph`] is what was written. Above `infer`, a call is read only through a [`Site`], which has
//! its operator, its arguments by name, its type, its readers and its effects.

#[cfg(feature = "eval")]
mod adoption;
pub(crate) mod arguments;
mod callee;
pub(crate) mod effects;
pub(crate) mod lowering;
pub(crate) mod ordering;
pub(crate) mod site;

use std::sync::OnceLock;

use smallvec::SmallVec;

#[cfg(feature = "eval")]
pub(crate) use self::adoption::result_of;
pub(super) use self::callee::Callee;
use self::effects::GraphEffects;
use super::{Inference, Site};
use crate::ir::{Graph, NodeId};

/// A graph with what has been inferred of it.
#[derive(Clone, Copy)]
pub(crate) struct Typed<'a> {
    pub(crate) graph: &'a Graph,
    pub(crate) inference: &'a Inference,
}

/// What is worked out from a whole typed graph, when it is first asked for.
#[derive(Clone, Debug, Default)]
pub(super) struct Derived {
    users: OnceLock<Vec<SmallVec<[NodeId; 4]>>>,
    effects: OnceLock<GraphEffects>,
}

impl<'a> From<(&'a Graph, &'a Inference)> for Typed<'a> {
    fn from((graph, inference): (&'a Graph, &'a Inference)) -> Self {
        Typed { graph, inference }
    }
}

impl<'a> Typed<'a> {
    pub(crate) fn new(graph: &'a Graph, inference: &'a Inference) -> Self {
        Typed { graph, inference }
    }

    pub(crate) fn site(self, id: NodeId) -> Site<'a> {
        Site::new(self.graph, self.inference, id)
    }

    /// The nodes, in order. Those of subgraphs are not among them.
    pub(crate) fn sites(self) -> impl Iterator<Item = Site<'a>> {
        Site::all(self.graph, self.inference)
    }

    /// By node id: the nodes that read it, in order, each once.
    pub(crate) fn users(self) -> &'a [SmallVec<[NodeId; 4]>] {
        self.inference
            .derived
            .users
            .get_or_init(|| self.graph.users())
    }

    pub(crate) fn subgraph(self, name: &str) -> Option<Typed<'a>> {
        Some(Typed::new(
            self.graph.subgraphs.get(name)?,
            self.inference.subgraph(name)?,
        ))
    }

    /// This graph, and then its subgraphs at every depth, each followed by its own.
    pub(crate) fn with_subgraphs(self) -> impl Iterator<Item = Typed<'a>> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(
                next.graph
                    .subgraphs
                    .keys()
                    .rev()
                    .filter_map(|name| next.subgraph(name)),
            );
            Some(next)
        })
    }
}
