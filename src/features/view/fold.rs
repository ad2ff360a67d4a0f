//! The ways to group a graph's nodes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::blocks::blocks;
use super::nodes::Nodes;
use super::tree::{Label, Member, Path, nest};
use crate::base::arrange::Arrange;
use crate::engines::scope::outward;
use crate::ir::OrderedMap;

/// How deep modules are nested in one another. Deeper ones are drawn as their parent.
const DEPTH: usize = 12;
/// A graph of at most this many nodes needs no overview.
const SMALL_GRAPH: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Fold {
    Block,
    Scope,
    Line,
    Region,
    None,
}

#[derive(Serialize)]
pub(super) struct Folds {
    #[serde(rename = "fold")]
    pub(super) chosen: Fold,
    #[serde(rename = "folds")]
    pub(super) trees: OrderedMap<Fold, Vec<Member>>,
}

impl Nodes<'_> {
    /// Unless one is `asked` for, a model is folded by its blocks. Another graph goes by modules if the dump names
    /// them, else by lines if it names those, else by regions.
    pub(super) fn folds(&self, asked: Option<Fold>) -> Folds {
        let blocks = blocks(self);
        let best = if blocks.is_model && self.sites.len() > SMALL_GRAPH {
            Fold::Block
        } else if self.has_modules() {
            Fold::Scope
        } else if self.sites.iter().any(|site| site.traced_from().is_some()) {
            Fold::Line
        } else {
            Fold::Region
        };
        let (modules, regions, labels) = (self.modules(), self.regions(), self.region_labels());
        let apart = vec![None; self.sites.len()];
        let by_scope = |place: usize| {
            let paths = Vec::from_iter(outward(modules[place]).filter(|path| !path.is_empty()));
            let outermost = paths.into_iter().rev().take(DEPTH);
            outermost.map(|path| Label::new(path, "")).collect()
        };
        let by_line = |place: usize| Path::from_iter(Label::of_line(self.sites[place]));
        let by_region =
            |place: usize| Path::from_iter(regions[place].map(|at| Label::new(&labels[at], "")));
        Folds {
            chosen: asked.unwrap_or(best),
            trees: OrderedMap::from_iter([
                (Fold::Block, blocks.members),
                (Fold::Scope, self.tree(&apart, &by_scope)),
                (Fold::Line, self.tree(&apart, &by_line)),
                (Fold::Region, self.tree(&regions, &by_region)),
                (Fold::None, self.tree(&apart, &|_| Path::new())),
            ]),
        }
    }

    fn tree(&self, regions: &[Option<usize>], path: &dyn Fn(usize) -> Path) -> Vec<Member> {
        let with_path = |place: usize| match self.is_output(place) {
            true => (place, Path::new()),
            false => (place, path(place)),
        };
        let order = self.order(regions).into_iter();
        let calls = order.filter(|&place| !self.is_given(place)).map(with_path);
        nest(&self.with_inputs(calls.collect()), 0)
    }

    /// An order in which each region's nodes are together, and that is otherwise as near to the graph's as can be.
    fn order(&self, regions: &[Option<usize>]) -> Vec<usize> {
        let leader = |place: usize| {
            regions[place]
                .and_then(|index| self.region(index).next())
                .unwrap_or(place)
        };
        let (mut waiting, mut readers) = (vec![0; regions.len()], vec![Vec::new(); regions.len()]);
        for (place, operands) in self.operands.iter().enumerate() {
            for &operand in operands
                .iter()
                .filter(|&&operand| leader(operand) != leader(place))
            {
                waiting[leader(place)] += 1;
                readers[leader(operand)].push(leader(place));
            }
        }
        let leaders = (0..regions.len()).filter(|&place| leader(place) == place);
        let mut ready: BinaryHeap<_> = leaders
            .clone()
            .filter(|&place| waiting[place] == 0)
            .map(Reverse)
            .collect();
        let mut order = Vec::new();
        while let Some(Reverse(next)) = ready.pop() {
            order.push(next);
            for &reader in &readers[next] {
                waiting[reader] -= 1;
                ready.extend((waiting[reader] == 0).then_some(Reverse(reader)));
            }
        }
        // Regions that wait for each other are drawn all the same.
        order.extend(leaders.filter(|&place| waiting[place] > 0));
        order
            .into_iter()
            .flat_map(|place| {
                regions[place].map_or(vec![place], |index| self.region(index).collect())
            })
            .collect()
    }

    /// Puts each input just before its first reader, in the innermost group that holds all of its readers.
    fn with_inputs(&self, calls: Vec<(usize, Path)>) -> Vec<(usize, Path)> {
        // For each call, where each of its groups starts.
        let mut starts: Vec<Vec<usize>> = Vec::new();
        let mut wanted: FxHashMap<usize, (usize, usize)> = FxHashMap::default();
        for (index, (place, path)) in calls.iter().enumerate() {
            let shared = index
                .checked_sub(1)
                .map_or(0, |previous| common(&calls[previous].1, path));
            starts.push(
                (0..path.len())
                    .map(|depth| {
                        if depth < shared {
                            starts[index - 1][depth]
                        } else {
                            index
                        }
                    })
                    .collect(),
            );
            for &input in self.operands[*place]
                .iter()
                .filter(|&&operand| self.is_given(operand))
            {
                let (first, depth) = wanted.entry(input).or_insert((index, path.len()));
                if !self.is_output(*place) {
                    *depth = common(&starts[*first], &starts[index]).min(*depth);
                }
            }
        }
        let inputs = (0..self.sites.len()).filter(|&place| self.is_given(place));
        let mut all: Vec<(usize, usize, usize, Path)> = inputs
            .map(|input| match wanted.get(&input) {
                Some(&(first, depth)) => (
                    *starts[first].get(depth).unwrap_or(&first),
                    depth,
                    input,
                    calls[first].1[..depth].into(),
                ),
                None => (0, 0, input, Path::new()),
            })
            .collect();
        all.extend(
            calls
                .into_iter()
                .enumerate()
                .map(|(index, (place, path))| (index, usize::MAX, place, path)),
        );
        all.arrange_by(|&(index, depth, place, _)| (index, depth, place));
        all.into_iter()
            .map(|(_, _, place, path)| (place, path))
            .collect()
    }
}

fn common<T: PartialEq>(a: &[T], b: &[T]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}
