//! Whether the calls that a pattern fits can be taken out of their graph as one.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::obstacle::{Cause, Obstacle};
use super::sieve::Sieve;
use crate::base::arrange::Arrange;
use crate::base::diag::Span;
use crate::config::Config;
use crate::infer::typed::lowering::Lowered;
use crate::infer::{Site, Typed};
use crate::ir::{NodeId, Target};

/// Past this many nodes, the orderings of the whole graph are worked out once, rather than the effects for each match.
const SHORT: usize = 64;

/// A graph that is searched, without its subgraphs.
pub(crate) struct Subject<'a> {
    pub(crate) written: Typed<'a>,
    /// In ATen calls. It has each written node under the same id, and the steps that lead up to them.
    pub(super) typed: Typed<'a>,
    sieve: OnceCell<Sieve>,
    /// By node id.
    places: OnceCell<Vec<usize>>,
    /// The nodes that must stay after each one, although they do not read it.
    followers: OnceCell<FxHashMap<NodeId, Vec<NodeId>>>,
}

/// The nodes of a match, as they are written and in their order.
#[derive(Clone, Debug)]
pub(super) struct Region {
    pub(super) nodes: Vec<NodeId>,
    /// The others that depend on an early result, and stand before the last one.
    #[cfg_attr(
        not(feature = "eval"),
        expect(dead_code, reason = "only a rewrite moves them")
    )]
    pub(super) overtaken: Vec<NodeId>,
}

impl<'a> Subject<'a> {
    /// Shows `visit` the graph, and then each of its subgraphs at every depth.
    pub(crate) fn each(top: Typed<'_>, config: &Config, mut visit: impl FnMut(&Subject<'_>)) {
        let lowered = Lowered::new(top.graph, top.inference, config);
        for (written, typed) in top
            .with_subgraphs()
            .zip(Typed::from(lowered.get()).with_subgraphs())
        {
            // Taking `vmap` apart makes a new graph.
            let is_kept = |site: Site<'_>| {
                typed.graph.contains(site.id) && typed.graph[site.id].name == site.node().name
            };
            let is_same = std::ptr::eq(written.graph, typed.graph) || written.sites().all(is_kept);
            visit(&Subject {
                written,
                typed: if is_same { typed } else { written },
                sieve: OnceCell::new(),
                places: OnceCell::new(),
                followers: OnceCell::new(),
            });
        }
    }

    pub(super) fn sieve(&self) -> &Sieve {
        self.sieve
            .get_or_init(|| Sieve::new(self.typed, self.written.graph))
    }

    pub(super) fn place(&self, id: NodeId) -> usize {
        let number = || {
            let mut places = vec![0; self.typed.graph.id_bound()];
            (self.typed.graph.nodes().enumerate())
                .for_each(|(place, (id, _))| places[id.index()] = place);
            places
        };
        self.places.get_or_init(number)[id.index()]
    }

    fn followers(&self, id: NodeId) -> &[NodeId] {
        let gather = || {
            let mut followers = FxHashMap::<_, Vec<_>>::default();
            (self.typed.orderings().iter())
                .for_each(|pair| followers.entry(pair.earlier).or_default().push(pair.later));
            followers
        };
        self.followers
            .get_or_init(gather)
            .get(&id)
            .map_or(&[], Vec::as_slice)
    }

    /// The written call that a node is, or is a step of.
    pub(super) fn as_written(&self, id: NodeId) -> NodeId {
        let mut later = std::iter::successors(Some(id), |&step| self.typed.graph.next(step));
        later
            .find(|&own| self.written.graph.contains(own))
            .unwrap_or(id)
    }

    /// `operands` are the nodes that the parameters stand for.
    pub(super) fn region(
        &self,
        matched: &[NodeId],
        results: &[NodeId],
        operands: &[NodeId],
    ) -> Result<Region, Obstacle<'static>> {
        let stop = |node, cause| Obstacle {
            node,
            span: Span::NONE,
            cause,
        };
        let mut inside = FxHashSet::from_iter(matched.iter().copied());
        let is_step = |id: &&NodeId| !self.written.graph.contains(**id);
        if let Some(&step) = results.iter().chain(operands).find(is_step) {
            return Err(stop(step, Cause::Partial));
        }
        if let Some(&operand) = operands.iter().find(|id| inside.contains(id)) {
            return Err(stop(operand, Cause::Operand));
        }
        for site in matched
            .iter()
            .filter(|id| !results.contains(id))
            .map(|&id| self.typed.site(id))
        {
            for reader in site.users() {
                let is_idle = reader.users().len() == 0
                    && matches!(reader.node().target, Target::GetItem | Target::Alias);
                if inside.insert(reader.id) && !is_idle {
                    return Err(stop(site.id, Cause::Read(reader.id)));
                }
            }
        }
        let overtaken = self.overtaken(&inside, results)?;
        let mut nodes = Vec::from_iter(inside.into_iter().filter(|id| !is_step(&id)));
        nodes.arrange_by(|&id| self.place(id));
        Ok(Region { nodes, overtaken })
    }

    /// A match acts as a whole at its last result, so what reads an earlier one must be able to wait until then.
    fn overtaken(
        &self,
        inside: &FxHashSet<NodeId>,
        results: &[NodeId],
    ) -> Result<Vec<NodeId>, Obstacle<'static>> {
        let end = results.iter().map(|&id| self.place(id)).max().unwrap_or(0);
        let is_between = |id: &NodeId| !inside.contains(id) && self.place(*id) < end;
        let stop = |node, cause| {
            Err(Obstacle {
                node,
                span: Span::NONE,
                cause,
            })
        };
        let (mut late, mut pending) = (FxHashSet::default(), results.to_vec());
        while let Some(id) = pending.pop() {
            for reader in self.typed.site(id).users() {
                if late.contains(&id) && inside.contains(&reader.id) {
                    return stop(id, Cause::Between);
                }
                pending.extend(
                    (is_between(&reader.id) && late.insert(reader.id)).then_some(reader.id),
                );
            }
        }
        let mut moved = Vec::from_iter(inside.iter().chain(&late).copied());
        moved.arrange_by(|&id| self.place(id));
        // Only an effect orders two nodes that do not read each other, and most matches are short and have none among them.
        let stretch =
            std::iter::successors(moved.first().copied(), |&id| self.typed.graph.next(id));
        let mut stretch = stretch.take_while(|&id| self.place(id) <= end).enumerate();
        let may_be_ordered =
            stretch.any(|(count, id)| count == SHORT || !self.typed.site(id).effects().is_none());
        for &id in moved.iter().filter(|_| may_be_ordered) {
            let is_passed = |later: &&NodeId| {
                (is_between(later) && !late.contains(later))
                    || (late.contains(&id) && inside.contains(later))
            };
            if let Some(&later) = self.followers(id).iter().find(is_passed) {
                return stop(id, Cause::Effect(later));
            }
        }
        moved.retain(|id| late.contains(id) && self.written.graph.contains(*id));
        Ok(moved)
    }
}
