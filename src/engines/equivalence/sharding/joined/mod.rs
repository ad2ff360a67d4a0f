//! The single graph and all the ranks as one graph with no collectives. Start at [`Joined::add_ranks`].
//!
//! Every way to split, pad or join a tensor is written with `slice` and `cat` here, and a slice of a `cat` is taken from
//! its pieces.

mod boundary;
mod exchange;
mod lockstep;
mod padding;
mod plain;

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use self::lockstep::{Member, Slot, users};
pub(super) use self::plain::number;
#[cfg(test)]
pub(super) use self::plain::{COPIES, SPELT_OUT};
use super::At;
use super::tape::Tape;
use crate::ir::meta::{DType, Device};
use crate::ir::{Arg, Name, NodeId, OrderedMap};

pub(super) struct Joined {
    pub(super) tape: Tape,
    /// By node, as far as they have been marked.
    origins: Vec<Option<At>>,
    at: Option<At>,
    /// For a slice that differs from rank to rank: what the ranks take together.
    pub(super) windows: FxHashMap<NodeId, Range<i64>>,
    /// The place of each draw among those of its graph.
    pub(super) draws: FxHashMap<NodeId, usize>,
    /// For the nodes that a reducing collective is made of: how many members it has.
    pub(super) reductions: FxHashMap<NodeId, usize>,
    /// The nodes that put the ranks' results together.
    pub(super) assembling: Vec<Range<usize>>,
    /// The slices that an `all_to_all` sends.
    pub(super) parcels: FxHashSet<NodeId>,
    /// The one that stands for all, if there is one.
    device: Option<Device>,
    pub(super) ranks: usize,
    /// Whether uninitialised memory holds zeros, as it may in a run. Otherwise it is an input.
    pub(super) zeroes_garbage: bool,
    /// The constants that no dump prints and no flag gives.
    pub(super) unprinted: FxHashMap<NodeId, Name>,
}

impl Joined {
    pub(super) fn new() -> Joined {
        Joined {
            tape: Tape::new(false),
            origins: Vec::new(),
            at: None,
            windows: FxHashMap::default(),
            draws: FxHashMap::default(),
            reductions: FxHashMap::default(),
            assembling: Vec::new(),
            parcels: FxHashSet::default(),
            device: None,
            ranks: 0,
            zeroes_garbage: false,
            unprinted: FxHashMap::default(),
        }
    }

    /// New nodes come from this one of the user's.
    pub(super) fn enter(&mut self, at: Option<At>, name: &Name) {
        let before = std::mem::replace(&mut self.at, at);
        self.origins.resize(self.tape.len(), before);
        self.tape.name = name.clone();
    }

    pub(super) fn origin(&self, id: NodeId) -> Option<&At> {
        self.origins.get(id.index()).unwrap_or(&self.at).as_ref()
    }

    pub(super) fn slice(&mut self, id: NodeId, dim: usize, range: Range<i64>) -> NodeId {
        if let Some(cut) = self.through_padding(id, dim, &range) {
            return cut;
        }
        if range.is_empty() {
            let (ty, mut shape) = (self.tape.ty(id).clone(), self.tape.shape(id));
            shape[dim] = 0;
            return self.tape.full(&ty, &shape, 0.into());
        }
        let Some(pieces) = self
            .pieces(id, dim)
            .filter(|_| range != (0..self.tape.shape(id)[dim]))
        else {
            return self.tape.slice(id, dim, range);
        };
        let (mut taken, mut start) = (Vec::new(), 0);
        for piece in pieces {
            let size = self.tape.ty(piece).shape()[dim].as_int().unwrap_or(0);
            let within = (range.start - start).max(0)..(range.end - start).min(size);
            if !within.is_empty() {
                taken.push(self.slice(piece, dim, within));
            }
            start += size;
        }
        self.tape.cat(&taken, dim)
    }

    /// One rank's share of `window`.
    pub(super) fn share(
        &mut self,
        id: NodeId,
        dim: usize,
        range: Range<i64>,
        window: Range<i64>,
    ) -> NodeId {
        let share = self.tape.slice(id, dim, range);
        self.windows
            .extend((share != id).then_some((share, window)));
        share
    }

    pub(super) fn cat(&mut self, pieces: &[NodeId], dim: usize) -> NodeId {
        let filled = pieces
            .iter()
            .filter(|&&piece| !self.tape.ty(piece).shape()[dim].is(0));
        let flat = Vec::from_iter(
            filled.flat_map(|&piece| self.pieces(piece, dim).unwrap_or(vec![piece])),
        );
        if flat.is_empty() {
            pieces[0]
        } else {
            self.tape.cat(&flat, dim)
        }
    }

    /// If the node is a `cat` of tensors of fixed sizes: its dimension and its pieces.
    pub(super) fn as_cat(&self, id: NodeId) -> Option<(usize, Vec<NodeId>)> {
        let site = Some(self.tape.site(id)).filter(|_| self.tape.packet(id) == "aten.cat")?;
        self.tape.sizes(id)?;
        let pieces = site.node().operands();
        let is_fixed = pieces.iter().all(|&piece| self.tape.sizes(piece).is_some());
        is_fixed.then_some((usize::try_from(site.at(1)?.as_int()?).ok()?, pieces))
    }

    fn pieces(&self, id: NodeId, dim: usize) -> Option<Vec<NodeId>> {
        self.as_cat(id).filter(|it| it.0 == dim).map(|it| it.1)
    }

    /// If the node is a plain slice: its operand, its dimension and its range.
    pub(super) fn as_slice(&self, id: NodeId) -> Option<(NodeId, usize, Range<i64>)> {
        let node = Some(&self.tape.graph[id]).filter(|_| self.tape.packet(id) == "aten.slice")?;
        // Any other has its step too.
        let [source, dim, start, end] = &node.args[..] else {
            return None;
        };
        let (source, dim) = (source.as_node()?, usize::try_from(dim.as_int()?).ok()?);
        let (range, size) = (
            start.as_int()?..end.as_int()?,
            *self.tape.sizes(source)?.get(dim)?,
        );
        (0 <= range.start && range.end <= size).then_some((source, dim, range))
    }

    /// If the node counts in steps of 1 from an integer that is not negative: its numbers.
    pub(super) fn as_range(&self, id: NodeId) -> Option<Range<i64>> {
        let site = self.tape.site(id);
        matches!(self.tape.packet(id), "aten.arange" | "prims.iota").then_some(())?;
        let [start, step] = [("start", 0), ("step", 1)]
            .map(|(name, usual)| site.arg(name).map_or(Some(usual), Arg::as_int));
        let (length, dtype) = (*self.tape.sizes(id)?.first()?, self.tape.ty(id).dtype);
        (start? >= 0 && step? == 1 && dtype == DType::I64).then_some(())?;
        Some(start?..start?.checked_add(length)?)
    }

    /// Where the ranks' corresponding slices or ranges of numbers differ, each is taken for a share of what they span together.
    ///
    /// This is a guess, on which only the chance of a proof depends.
    pub(super) fn find_shares(&mut self, needed: &[NodeId]) {
        let mut counts = FxHashMap::<(usize, [i64; 3]), usize>::default();
        let mut corresponding =
            OrderedMap::<([i64; 3], usize), Vec<(NodeId, Range<i64>)>>::default();
        for &id in needed.iter().filter(|id| !self.windows.contains_key(id)) {
            let sliced = self.as_slice(id).map(|(source, dim, range)| {
                let shape = self.tape.shape(source);
                ([shape.len() as i64, dim as i64, shape[dim]], range)
            });
            let taken = sliced.or_else(|| Some(([0; 3], self.as_range(id)?)));
            if let Some((rank, (kind, range))) = self.origin(id).and_then(|at| at.rank).zip(taken) {
                let count = counts.entry((rank, kind)).or_default();
                corresponding
                    .entry((kind, *count))
                    .or_default()
                    .push((id, range));
                *count += 1;
            }
        }
        for slices in corresponding.into_values() {
            let ranges = slices.iter().map(|(_, range)| range.clone());
            let hull = ranges.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
            self.windows.extend(
                slices
                    .into_iter()
                    .filter_map(|(id, _)| Some((id, hull.clone()?))),
            );
        }
    }
}
