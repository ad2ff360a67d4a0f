//! What can tell apart two tensors with equal values: a write, a call that reads memory in its order, or the caller.

use rustc_hash::{FxHashMap, FxHashSet};

use super::plan::Splice;
use crate::infer::typed::ordering::{Block, Memory};
use crate::infer::{Site, Typed};
use crate::ir::meta::{StorageId, TensorType};
use crate::ir::sym::Dim;
use crate::ir::{NodeId, Target};

/// `None` for all of the memory.
type Blocks = Option<FxHashSet<Block>>;

pub(super) struct Exposure {
    memory: Memory,
    written: Blocks,
    /// By a call that [`reads_layout`].
    addressed: Blocks,
    returned: Blocks,
}

/// For each input and result: its strides, and for each block that it lies in, the first of them that does.
#[derive(PartialEq)]
pub(super) struct Outline(Vec<Exposed>);

type Exposed = (Option<Vec<Dim>>, Option<Vec<usize>>);

/// The stride of an axis with one element says nothing.
fn steps(site: Site<'_>) -> Option<Vec<Dim>> {
    let tensor = site.value().as_tensor()?;
    let pairs = tensor.shape().iter().zip(tensor.strides()?);
    Some(
        pairs
            .filter(|(size, _)| !size.is(1))
            .map(|(_, &stride)| stride)
            .collect(),
    )
}

fn storage(site: Site<'_>) -> Option<StorageId> {
    site.value().as_tensor().and_then(TensorType::storage)
}

pub(super) fn is_returned(site: Site<'_>) -> bool {
    site.users()
        .any(|reader| reader.node().target == Target::Output)
}

pub(super) fn is_view(site: Site<'_>) -> bool {
    storage(site).is_some()
        && site
            .operands()
            .any(|operand| storage(operand) == storage(site))
}

/// Such as `as_strided` and `sym_stride`. It goes by the name, which a method and an ATen call share.
fn reads_layout(site: Site<'_>) -> bool {
    let name = site.callee().to_string();
    let words = ["stride", "storage", "is_contiguous", "reshape_alias"];
    words.iter().any(|word| name.contains(word))
}

fn returned(typed: Typed<'_>) -> Vec<NodeId> {
    typed
        .graph
        .output()
        .map_or(Vec::new(), |id| typed.graph[id].operands())
}

impl Outline {
    /// `None` if something within the graph or a subgraph can see strides or sharing too.
    pub(super) fn of(top: Typed<'_>) -> Option<Outline> {
        let mut outline = Vec::new();
        for typed in top.with_subgraphs() {
            let (exposure, mut firsts) = (Exposure::of(typed), FxHashMap::default());
            (exposure.written?.is_empty() && exposure.addressed?.is_empty()).then_some(())?;
            for (place, id) in typed
                .graph
                .inputs()
                .into_iter()
                .chain(returned(typed))
                .enumerate()
            {
                let first = |&block| *firsts.entry(block).or_insert(place);
                let sharing = exposure
                    .memory
                    .blocks(id)
                    .map(|blocks| blocks.iter().map(first).collect());
                outline.push((steps(typed.site(id)), sharing));
            }
        }
        Some(Outline(outline))
    }
}

impl Exposure {
    pub(super) fn of(typed: Typed<'_>) -> Exposure {
        let memory = Memory::of(typed);
        let blocks = |ids: Vec<NodeId>| {
            let is_known = ids.iter().all(|&id| memory.blocks(id).is_some());
            is_known.then(|| memory.set_of(ids.into_iter()))
        };
        let addressing = typed.sites().filter(|&site| reads_layout(site));
        Exposure {
            written: blocks(
                typed
                    .sites()
                    .flat_map(|site| site.effects().writes)
                    .collect(),
            ),
            addressed: blocks(
                addressing
                    .filter_map(|site| site.node().args.first()?.as_node())
                    .collect(),
            ),
            returned: blocks(returned(typed)),
            memory,
        }
    }

    fn lies_in(&self, id: NodeId, blocks: &Blocks) -> bool {
        blocks
            .as_ref()
            .is_none_or(|set| !set.is_empty() && self.memory.overlaps(id, set))
    }

    pub(super) fn is_written(&self, id: NodeId) -> bool {
        self.lies_in(id, &self.written)
    }

    pub(super) fn is_given_away(&self, id: NodeId) -> bool {
        self.lies_in(id, &self.returned)
    }

    /// Whether nothing can tell the results of a splice from the old ones, given that their values are equal.
    pub(super) fn hides(&self, typed: Typed<'_>, splice: &Splice) -> bool {
        let (inner, region) = (splice.instance.typed(), &splice.region.nodes);
        let olds = Vec::from_iter(splice.replaced.iter().map(|own| typed.site(own.old[0])));
        let news = Vec::from_iter(splice.replaced.iter().map(|own| inner.site(own.new)));
        let read = region.iter().flat_map(|&id| typed.site(id).operands());
        let operands = Vec::from_iter(read.filter(|own| !region.contains(&own.id)));
        let inputs = Vec::from_iter(
            inner
                .graph
                .inputs()
                .into_iter()
                .zip(&splice.instance.operands),
        );
        let shares_alike = |(old, new): (&Site<'_>, &Site<'_>)| {
            let (ours, theirs) = (storage(*old), storage(*new));
            let old_base = operands
                .iter()
                .any(|&own| storage(own) == ours)
                .then_some(ours);
            let input = inputs
                .iter()
                .find(|(own, _)| storage(inner.site(*own)) == theirs);
            let first =
                |all: &[Site<'_>], wanted| all.iter().position(|&own| storage(own) == wanted);
            ours.is_some()
                && theirs.is_some()
                && old_base == input.map(|(_, outer)| storage(typed.site(**outer)))
                && first(&olds, ours) == first(&news, theirs)
        };
        let is_unseen = || {
            !olds.iter().any(|old| self.is_given_away(old.id))
                && !olds
                    .iter()
                    .chain(&operands)
                    .any(|own| self.is_written(own.id))
        };
        let mut calls = region.iter().map(|&id| typed.site(id)).chain(inner.sites());
        let is_kept = |(old, new): (&Site<'_>, &Site<'_>)| {
            steps(*old) == steps(*new) && !self.lies_in(old.id, &self.addressed)
        };
        calls.all(|site| site.effects().writes.is_empty())
            && olds.iter().zip(&news).all(is_kept)
            && (olds.iter().zip(&news).all(shares_alike) || is_unseen())
    }
}
