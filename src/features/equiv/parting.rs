//! Finds the first node at which two subjects part.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::pairing::Pairing;
use super::{RunError, Side, Subject, subject};
use crate::engines::eval::{Data, NamedData, returned};
use crate::features::same::{Same, Verdict};
use crate::infer::{Typed, infer};
use crate::ir::{Graph, NodeId, Target};

/// The most bytes of A's values that are kept at once. Past that, both graphs run again for the rest.
const KEPT_BYTES: usize = 1 << 30;

/// How many runs of one subgraph are compared.
const ROUNDS: usize = 1000;

/// The first pair of nodes whose values differ, and do not come together again before the results.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Parting {
    /// The node of A.
    pub a: NodeId,
    /// The node of B.
    pub b: NodeId,
    /// The names of the graphs or subgraphs that they are in, A's first.
    pub graphs: [String; 2],
    /// Whether they are in the backward graphs.
    pub in_backward: bool,
    /// How their values differ.
    pub verdict: Verdict,
    /// If the nodes call subgraphs, as a `cond` does: where those part.
    pub inner: Option<Box<Parting>>,
}

/// One graph of each subject, with what it runs on.
struct Stage<'a> {
    subjects: [&'a Subject<'a>; 2],
    graphs: [&'a Graph; 2],
    inputs: [&'a NamedData; 2],
    in_backward: bool,
    same: &'a Same,
}

/// The graph or subgraph of one side whose nodes are compared.
struct Scope<'a> {
    graph: &'a Graph,
    /// The names of the subgraphs that lead to it, with a dot after each.
    path: String,
}

/// For each run of a scope, how the nodes of B differ from their partners.
type Differences = BTreeMap<usize, FxHashMap<NodeId, Verdict>>;

pub(super) fn find(
    [a, b]: [&Subject<'_>; 2],
    inputs: [&NamedData; 2],
    same: &Same,
) -> Result<Option<Parting>, RunError> {
    let same = same.clone().equal_nan(true);
    let parameters = a
        .forward
        .inputs()
        .into_iter()
        .zip(b.forward.inputs())
        .collect();
    let results = [a, b]
        .iter()
        .filter_map(|side| side.own_outputs())
        .min()
        .unwrap_or(usize::MAX);
    let forward = Pairing::new(a.forward, b.forward, parameters, results);
    let stage = Stage {
        subjects: [a, b],
        graphs: [a.forward, b.forward],
        inputs,
        in_backward: false,
        same: &same,
    };
    let found = stage.parting(&stage.whole(), &forward)?;
    let Some((ours, theirs)) = a.backward.zip(b.backward).filter(|_| found.is_none()) else {
        return Ok(found);
    };

    let by_name = |graph: &'_ Graph, ids: Vec<NodeId>| -> FxHashMap<_, NodeId> {
        ids.into_iter()
            .map(|id| (graph[id].name.clone(), id))
            .collect()
    };
    let (taken, made) = (
        by_name(ours, ours.inputs()),
        by_name(b.forward, b.forward.nodes().map(|(id, _)| id).collect()),
    );
    let saved = theirs.inputs().into_iter().filter_map(|id| {
        let partner = forward.partner(*made.get(&theirs[id].name)?)?;
        Some((*taken.get(&a.forward[partner].name)?, id))
    });
    let parameters = saved
        .chain(
            subject::tangents(ours)
                .into_iter()
                .zip(subject::tangents(theirs)),
        )
        .collect();
    let saved = [
        a.saved(inputs[0]).map_err(Side::A.blamed())?,
        b.saved(inputs[1]).map_err(Side::B.blamed())?,
    ];
    let stage = Stage {
        graphs: [ours, theirs],
        inputs: saved.each_ref(),
        in_backward: true,
        ..stage
    };
    stage.parting(
        &stage.whole(),
        &Pairing::new(ours, theirs, parameters, usize::MAX),
    )
}

impl<'a> Stage<'a> {
    fn whole(&self) -> [Scope<'a>; 2] {
        self.graphs.map(|graph| Scope {
            graph,
            path: String::new(),
        })
    }

    fn parting(
        &self,
        scopes: &[Scope<'_>; 2],
        pairing: &Pairing<'_>,
    ) -> Result<Option<Parting>, RunError> {
        let graph = scopes[1].graph;
        let pairs = Vec::from_iter(
            graph
                .nodes()
                .filter_map(|(id, _)| Some((pairing.partner(id)?, id))),
        );
        let mut rounds = self.differences(scopes, &pairs)?.into_values();
        let inference = infer(graph);
        let Some((a, b, verdict)) = rounds.find_map(|differences| {
            first_that_matters(Typed::new(graph, &inference), pairing, differences)
        }) else {
            return Ok(None);
        };
        let (graphs, inner) = (
            scopes.each_ref().map(|scope| scope.graph.name().into()),
            self.inner(scopes, a, b)?,
        );
        Ok(Some(Parting {
            a,
            b,
            graphs,
            in_backward: self.in_backward,
            verdict,
            inner,
        }))
    }

    /// Subgraphs pair by their places in the two calls, and their inputs by position.
    fn inner(
        &self,
        scopes: &[Scope<'_>; 2],
        a: NodeId,
        b: NodeId,
    ) -> Result<Option<Box<Parting>>, RunError> {
        for (ours, theirs) in scopes[0]
            .called_by(a)
            .into_iter()
            .zip(scopes[1].called_by(b))
        {
            let inputs = [&ours, &theirs].map(|scope| scope.graph.inputs());
            if inputs[0].len() != inputs[1].len() {
                continue;
            }
            let inputs = inputs[0]
                .iter()
                .copied()
                .zip(inputs[1].iter().copied())
                .collect();
            let (pairing, graph) = (
                Pairing::new(ours.graph, theirs.graph, inputs, usize::MAX),
                theirs.graph,
            );
            // An input that differs was made elsewhere, as when a loop's test gets what its body has carried.
            let found = self
                .parting(&[ours, theirs], &pairing)?
                .filter(|found| !graph[found.b].target.is_input());
            if found.is_some() {
                return Ok(found.map(Box::new));
            }
        }
        Ok(None)
    }

    fn differences(
        &self,
        scopes: &[Scope<'_>; 2],
        pairs: &[(NodeId, NodeId)],
    ) -> Result<Differences, RunError> {
        const LAST: (usize, usize) = (ROUNDS, 0);
        let mut places = FxHashMap::<NodeId, Vec<usize>>::default();
        pairs
            .iter()
            .enumerate()
            .for_each(|(place, pair)| places.entry(pair.0).or_default().push(place));
        // Each pass takes as many values as fit, in the order of their rounds and places.
        let (mut differences, mut start) = (Differences::new(), (0, 0));
        while start < LAST {
            let (mut kept, mut bytes, mut end) = (BTreeMap::new(), 0, LAST);
            self.observe(Side::A, scopes, |round, id, value| {
                let keys = places
                    .get(&id)
                    .into_iter()
                    .flatten()
                    .map(|&place| (round, place));
                for key in keys.filter(|key| (start..end).contains(key)) {
                    bytes += value.buffer_bytes();
                    kept.insert(key, value.clone());
                }
                while let Some(last) = (bytes > KEPT_BYTES && kept.len() > 1)
                    .then(|| kept.pop_last())
                    .flatten()
                {
                    (bytes, end) = (bytes - last.1.buffer_bytes(), last.0);
                }
            })?;
            let mut kept: FxHashMap<(usize, NodeId), Data> = kept
                .into_iter()
                .map(|((round, place), value)| ((round, pairs[place].1), value))
                .collect();
            self.observe(Side::B, scopes, |round, id, value| {
                let Some(ours) = kept.remove(&(round, id)) else {
                    return;
                };
                if let Some(verdict) = self.same.compare(&ours, value).differences().next() {
                    differences
                        .entry(round)
                        .or_default()
                        .insert(id, verdict.clone());
                }
            })?;
            start = end;
        }
        Ok(differences)
    }

    /// `show` also gets how often the node has run before.
    fn observe(
        &self,
        side: Side,
        scopes: &[Scope<'_>; 2],
        mut show: impl FnMut(usize, NodeId, &Data),
    ) -> Result<(), RunError> {
        let (index, mut rounds) = (side as usize, FxHashMap::<NodeId, usize>::default());
        let mut counted = |id, value: &Data| {
            show(
                *rounds
                    .entry(id)
                    .and_modify(|round| *round += 1)
                    .or_default(),
                id,
                value,
            )
        };
        let runner = &self.subjects[index].runner;
        let outcome = runner.observe_within(
            &scopes[index].path,
            self.graphs[index],
            self.inputs[index],
            &mut counted,
        );
        outcome.map(drop).map_err(side.blamed())
    }
}

impl<'a> Scope<'a> {
    /// The subgraphs among a node's operands.
    fn called_by(&self, id: NodeId) -> Vec<Scope<'a>> {
        let subgraph = |operand: NodeId| {
            let Target::Attribute(path) = &self.graph[operand].target else {
                return None;
            };
            let graph = self.graph.subgraphs.get(path.trim_start_matches("self."))?;
            Some(Scope {
                graph,
                path: format!("{}{}.", self.path, graph.name()),
            })
        };
        self.graph[id]
            .operands()
            .into_iter()
            .filter_map(subgraph)
            .collect()
    }
}

/// A difference matters if it reaches a result or a write without passing a pair that agrees.
fn first_that_matters(
    typed: Typed<'_>,
    pairing: &Pairing<'_>,
    mut differences: FxHashMap<NodeId, Verdict>,
) -> Option<(NodeId, NodeId, Verdict)> {
    let graph = typed.graph;
    let (mut matters, mut first) = (vec![false; graph.id_bound()], None);
    returned(graph)
        .into_iter()
        .flatten()
        .for_each(|id| matters[id.index()] = true);
    for (id, node) in Vec::from_iter(graph.nodes()).into_iter().rev() {
        let difference = differences.remove(&id);
        if (matters[id.index()] || !typed.site(id).effects().writes.is_empty())
            && (difference.is_some() || pairing.partner(id).is_none())
        {
            node.operands()
                .into_iter()
                .for_each(|operand| matters[operand.index()] = true);
            first = pairing
                .partner(id)
                .zip(difference)
                .map(|(a, verdict)| (a, id, verdict))
                .or(first);
        }
    }
    first
}
