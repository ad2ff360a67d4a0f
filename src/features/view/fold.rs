//! Groups a graph's nodes into a tree, whose leaves are in an order in which they could run.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::base::wording::clip;
use crate::engines::partition::{Partitioning, partition};
use crate::engines::scope::Scopes;
use crate::infer::Site;
use crate::infer::typed::Typed;
use crate::ir::{NodeId, Target};

/// How deep modules are nested in one another. Deeper ones are drawn as their parent.
const DEPTH: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Fold {
    Scope,
    Line,
    Region,
    None,
}

impl Fold {
    pub(super) const ALL: [Fold; 4] = [Fold::Scope, Fold::Line, Fold::Region, Fold::None];
}

/// A node, by its place in the graph, or a group.
#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Member {
    Node(usize),
    Group { label: String, members: Vec<Member> },
}

/// One graph's nodes, known by their places in its order.
pub(super) struct Nodes<'a> {
    pub(super) typed: Typed<'a>,
    pub(super) sites: Vec<Site<'a>>,
    /// By node id.
    places: Vec<usize>,
    /// What each reads, without repeats.
    pub(super) operands: Vec<Vec<usize>>,
    pub(super) scopes: Scopes,
    pub(super) partitioning: Partitioning,
}

/// The groups around a node, outermost first. Neighbours with the same beginning share those groups.
type Groups = Vec<String>;

impl<'a> Nodes<'a> {
    pub(super) fn new(typed: Typed<'a>) -> Nodes<'a> {
        let Typed { graph, inference } = typed;
        let (sites, mut places) = (Vec::from_iter(typed.sites()), vec![0; graph.id_bound()]);
        sites
            .iter()
            .enumerate()
            .for_each(|(place, site)| places[site.id.index()] = place);
        let distinct = |site: &Site<'_>| {
            let operands = site
                .node()
                .operands()
                .into_iter()
                .map(|id| places[id.index()]);
            indexmap::IndexSet::<usize>::from_iter(operands)
                .into_iter()
                .collect()
        };
        let (operands, partitioning) = (
            sites.iter().map(distinct).collect(),
            partition(graph, inference),
        );
        Nodes {
            typed,
            sites,
            places,
            operands,
            scopes: Scopes::new(graph, inference),
            partitioning,
        }
    }

    pub(super) fn place(&self, id: NodeId) -> usize {
        self.places[id.index()]
    }

    /// By modules if the dump names them, else by lines if it names those, else by regions.
    pub(super) fn best_fold(&self) -> Fold {
        let is_stated = |site: &Site<'_>| {
            let scope = self.scopes.of(site.id);
            scope.path().contains('.') || (!scope.is_derived() && !scope.path().is_empty())
        };
        match (
            self.sites.iter().any(is_stated),
            self.sites.iter().any(|site| site.node().origin().is_some()),
        ) {
            (true, _) => Fold::Scope,
            (_, true) => Fold::Line,
            _ => Fold::Region,
        }
    }

    /// By place, the index of each node's region.
    pub(super) fn regions(&self) -> Vec<Option<usize>> {
        let mut regions = vec![None; self.sites.len()];
        for (index, region) in self.partitioning.regions().iter().enumerate() {
            region
                .nodes()
                .iter()
                .for_each(|&id| regions[self.place(id)] = Some(index));
        }
        regions
    }

    pub(super) fn region_labels(&self) -> Vec<String> {
        (1..)
            .zip(self.partitioning.regions())
            .map(|(number, region)| format!("region {number}: {}", region.label()))
            .collect()
    }

    pub(super) fn fold(&self, fold: Fold) -> Vec<Member> {
        let regions = if fold == Fold::Region {
            self.regions()
        } else {
            vec![None; self.sites.len()]
        };
        let labels = if fold == Fold::Region {
            self.region_labels()
        } else {
            Vec::new()
        };
        let path = |place: usize| -> Groups {
            let site = self.sites[place];
            match fold {
                _ if site.node().target == Target::Output => Groups::new(),
                Fold::Scope => {
                    let path = self.scopes.of(site.id).path();
                    let ends = path
                        .match_indices('.')
                        .map(|(end, _)| end)
                        .chain([path.len()])
                        .filter(|&end| end > 0);
                    ends.take(DEPTH)
                        .map(|end| clip(&path[..end], 200).into())
                        .collect()
                }
                Fold::Line => Groups::from_iter(site.node().origin().map(|origin| {
                    let file = origin.file.rsplit(['/', '\\']).next().unwrap_or_default();
                    clip(
                        &format!(
                            "{file}:{}  {}",
                            origin.line,
                            origin.code.unwrap_or_default()
                        ),
                        200,
                    )
                    .trim()
                    .into()
                })),
                Fold::Region => {
                    Groups::from_iter(regions[place].map(|index| labels[index].clone()))
                }
                Fold::None => Groups::new(),
            }
        };
        let is_call = |place: &usize| !self.sites[*place].node().target.is_input();
        let calls: Vec<(usize, Groups)> = self
            .order(&regions)
            .into_iter()
            .filter(is_call)
            .map(|place| (place, path(place)))
            .collect();
        nest(&self.with_inputs(calls), 0)
    }

    /// An order in which each region's nodes are together, and that is otherwise as near to the graph's as can be.
    fn order(&self, regions: &[Option<usize>]) -> Vec<usize> {
        let members = |index: usize| {
            self.partitioning.regions()[index]
                .nodes()
                .iter()
                .map(|&id| self.place(id))
        };
        let leader = |place: usize| {
            regions[place]
                .and_then(|index| members(index).next())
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
            .flat_map(|place| regions[place].map_or(vec![place], |index| members(index).collect()))
            .collect()
    }

    /// Puts each input just before its first reader, in the innermost group that holds all of its readers.
    fn with_inputs(&self, calls: Vec<(usize, Groups)>) -> Vec<(usize, Groups)> {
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
                .filter(|&&operand| self.sites[operand].node().target.is_input())
            {
                let (first, depth) = wanted.entry(input).or_insert((index, path.len()));
                if self.sites[*place].node().target != Target::Output {
                    *depth = common(&starts[*first], &starts[index]).min(*depth);
                }
            }
        }
        let inputs =
            (0..self.sites.len()).filter(|&place| self.sites[place].node().target.is_input());
        let mut all: Vec<(usize, usize, usize, Groups)> = inputs
            .map(|input| match wanted.get(&input) {
                Some(&(first, depth)) => (
                    *starts[first].get(depth).unwrap_or(&first),
                    depth,
                    input,
                    calls[first].1[..depth].into(),
                ),
                None => (0, 0, input, Groups::new()),
            })
            .collect();
        all.extend(
            calls
                .into_iter()
                .enumerate()
                .map(|(index, (place, path))| (index, usize::MAX, place, path)),
        );
        all.sort_unstable();
        all.into_iter()
            .map(|(_, _, place, path)| (place, path))
            .collect()
    }
}

fn common<T: PartialEq>(a: &[T], b: &[T]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

/// A group of one member is just that member.
fn nest(nodes: &[(usize, Groups)], depth: usize) -> Vec<Member> {
    let together = |a: &(usize, Groups), b: &(usize, Groups)| {
        a.1.len() > depth && a.1.get(depth) == b.1.get(depth)
    };
    let member = |run: &[(usize, Groups)]| match run {
        [(place, _)] => Member::Node(*place),
        _ => match <[Member; 1]>::try_from(nest(run, depth + 1)) {
            Ok([only]) => only,
            Err(members) => Member::Group {
                label: run[0].1[depth].clone(),
                members,
            },
        },
    };
    nodes.chunk_by(together).map(member).collect()
}
