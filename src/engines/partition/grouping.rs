//! Joins fusible nodes with their users, from the last node to the first, wherever that makes no cycle.
//!
//! A join is refused if one group reaches the other through a third. That is decided by searching
//! from both ends in turn, so it costs about as much as the smaller side. The search backwards is
//! short by nature: only nodes that have been visited have edges, and those lie after the current one.

use std::collections::VecDeque;

use smallvec::SmallVec;

use super::fusible::Fusibility;
use crate::ir::{Graph, NodeId, OrderedMap, Target};

/// The regions' nodes, in graph order.
pub(super) fn groups(
    graph: &Graph,
    users: &[SmallVec<[NodeId; 4]>],
    fusibility: &[Fusibility],
) -> Vec<Vec<NodeId>> {
    let order: Vec<NodeId> = graph.nodes().map(|(id, _)| id).collect();
    let is_fusible = |id: NodeId| fusibility[id.index()] != Fusibility::Barrier;
    let mut dag = Condensation::new(graph.id_bound());
    for &id in order.iter().rev() {
        users[id.index()]
            .iter()
            .for_each(|user| dag.add_edge(id.index(), user.index()));
        if is_fusible(id) {
            let candidates = users[id.index()].iter().filter(|&&user| is_fusible(user));
            dag.join_each(
                id.index(),
                &candidates
                    .map(|user| user.index())
                    .collect::<SmallVec<[usize; 4]>>(),
            );
        }
    }

    let mut group = vec![None; graph.id_bound()];
    order
        .iter()
        .filter(|&&id| is_fusible(id))
        .for_each(|id| group[id.index()] = Some(dag.find(id.index())));
    // The results of a call stay with the call.
    for id in &order {
        if users[id.index()]
            .iter()
            .all(|&user| graph[user].target == Target::GetItem)
        {
            users[id.index()]
                .iter()
                .for_each(|user| group[user.index()] = group[id.index()]);
        }
    }
    let mut members: OrderedMap<usize, Vec<NodeId>> = OrderedMap::default();
    for (id, group) in order
        .iter()
        .filter_map(|&id| Some((id, group[id.index()]?)))
    {
        members.entry(group).or_default().push(id);
    }
    members
        .into_values()
        .filter(|nodes| {
            nodes
                .iter()
                .any(|id| fusibility[id.index()] == Fusibility::Compute)
        })
        .collect()
}

const FORWARD: usize = 0;
const BACKWARD: usize = 1;

/// The graph whose vertices are the groups and the ungrouped nodes, as a union-find forest.
struct Condensation {
    vertices: Vec<Vertex>,
    /// Counts searches and visits, so that marks never need clearing.
    clock: u64,
    /// Reused by every search: the vertices to expand, each with its next edge.
    frontiers: [VecDeque<(usize, usize)>; 2],
}

#[derive(Clone, Default)]
struct Vertex {
    parent: Option<usize>,
    /// Successors and predecessors. Ends may since have been merged into other vertices.
    edges: [SmallVec<[usize; 2]>; 2],
    /// The last search that reached this from each end.
    reached: [u64; 2],
    /// The last visit whose group was offered this one, and the last that was found to reach it.
    offered: u64,
    downstream: u64,
}

impl Condensation {
    fn new(size: usize) -> Self {
        Condensation {
            vertices: vec![Vertex::default(); size],
            clock: 0,
            frontiers: Default::default(),
        }
    }

    fn find(&mut self, mut vertex: usize) -> usize {
        while let Some(parent) = self.vertices[vertex].parent {
            self.vertices[vertex].parent = self.vertices[parent].parent.or(Some(parent));
            vertex = parent;
        }
        vertex
    }

    fn add_edge(&mut self, from: usize, to: usize) {
        let to = self.find(to);
        self.vertices[from].edges[FORWARD].push(to);
        self.vertices[to].edges[BACKWARD].push(from);
    }

    /// Offers the group of `node` each candidate's group, once.
    fn join_each(&mut self, node: usize, candidates: &[usize]) {
        self.clock += 1;
        let visit = self.clock;
        for &candidate in candidates {
            let (ours, theirs) = (self.find(node), self.find(candidate));
            if ours == theirs
                || std::mem::replace(&mut self.vertices[theirs].offered, visit) == visit
            {
                continue;
            }
            if self.has_detour(ours, theirs, Some(visit)) {
                self.vertices[theirs].downstream = visit;
            } else if !self.has_detour(theirs, ours, None) {
                self.merge(ours, theirs);
            }
        }
    }

    /// Whether `from` reaches `to` through another vertex. One that `from` was found to reach during
    /// `visit` ends the search early, which keeps a mask that every layer reads from costing layers².
    fn has_detour(&mut self, from: usize, to: usize, visit: Option<u64>) -> bool {
        self.clock += 1;
        let ends = [from, to];
        for side in [FORWARD, BACKWARD] {
            self.frontiers[side].clear();
            self.frontiers[side].push_back((ends[side], 0));
        }
        for side in [FORWARD, BACKWARD].into_iter().cycle() {
            let Some((at, next)) = self.next_edge(side) else {
                break;
            };
            if next == ends[1 - side] {
                if at != ends[side] {
                    return true;
                }
                continue;
            }
            let vertex = &mut self.vertices[next];
            if vertex.reached[1 - side] == self.clock
                || (side == BACKWARD && Some(vertex.downstream) == visit)
            {
                return true;
            }
            if std::mem::replace(&mut vertex.reached[side], self.clock) != self.clock {
                self.frontiers[side].push_back((next, 0));
            }
        }
        false
    }

    /// The next edge that one side of the search has not followed. Edges within a group are dropped on the way.
    fn next_edge(&mut self, side: usize) -> Option<(usize, usize)> {
        loop {
            let &(at, cursor) = self.frontiers[side].front()?;
            match self.vertices[at].edges[side]
                .get(cursor)
                .copied()
                .map(|end| self.find(end))
            {
                None => drop(self.frontiers[side].pop_front()),
                Some(next) if next == at => drop(self.vertices[at].edges[side].swap_remove(cursor)),
                Some(next) => {
                    self.frontiers[side][0].1 += 1;
                    return Some((at, next));
                }
            }
        }
    }

    fn merge(&mut self, a: usize, b: usize) {
        let weight = |vertex: usize| {
            self.vertices[vertex]
                .edges
                .iter()
                .map(SmallVec::len)
                .sum::<usize>()
        };
        let (small, large) = if weight(a) < weight(b) {
            (a, b)
        } else {
            (b, a)
        };
        self.vertices[small].parent = Some(large);
        for (side, edges) in std::mem::take(&mut self.vertices[small].edges)
            .into_iter()
            .enumerate()
        {
            self.vertices[large].edges[side].extend(edges);
        }
    }
}
