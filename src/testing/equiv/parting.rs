//! Finds the first node at which two subjects part.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::pairing::{Pairing, outputs};
use super::{RunError, Side, Subject, subject};
use crate::eval::{Data, Inputs};
use crate::ir::{Graph, Node, NodeId};
use crate::ops::Operator;
use crate::testing::{Same, Verdict};

/// The most bytes of A's values that are kept at once. Past that, both graphs run again for the rest.
const KEPT_BYTES: usize = 1 << 30;

/// The first pair of nodes whose values differ, and do not come together again before the results.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Parting {
    /// The node of A.
    pub a: NodeId,
    /// The node of B.
    pub b: NodeId,
    /// Whether they are in the backward graphs.
    pub in_backward: bool,
    /// How their values differ.
    pub verdict: Verdict,
}

/// One graph of each subject, with what it runs on.
struct Stage<'a> {
    subjects: [&'a Subject<'a>; 2],
    graphs: [&'a Graph; 2],
    inputs: [&'a Inputs; 2],
    in_backward: bool,
}

pub(super) fn find([a, b]: [&Subject<'_>; 2], inputs: [&Inputs; 2], same: &Same) -> Result<Option<Parting>, RunError> {
    let same = same.clone().equal_nan(true);
    let parameters = a.forward.inputs().into_iter().zip(b.forward.inputs()).collect();
    let results = [a, b].iter().filter_map(|side| side.own_outputs()).min().unwrap_or(usize::MAX);
    let forward = Pairing::new(a.forward, b.forward, parameters, results);
    let stage = Stage { subjects: [a, b], graphs: [a.forward, b.forward], inputs, in_backward: false };
    let found = stage.parting(&forward, &same)?;
    let Some((ours, theirs)) = a.backward.zip(b.backward).filter(|_| found.is_none()) else { return Ok(found) };

    let by_name = |graph: &'_ Graph, ids: Vec<NodeId>| -> FxHashMap<_, NodeId> {
        ids.into_iter().map(|id| (graph[id].name.clone(), id)).collect()
    };
    let (taken, made) =
        (by_name(ours, ours.inputs()), by_name(b.forward, b.forward.nodes().map(|(id, _)| id).collect()));
    let saved = theirs.inputs().into_iter().filter_map(|id| {
        let partner = forward.partner(*made.get(&theirs[id].name)?)?;
        Some((*taken.get(&a.forward[partner].name)?, id))
    });
    let parameters = saved.chain(subject::tangents(ours).into_iter().zip(subject::tangents(theirs))).collect();
    let saved = [a.saved(inputs[0]).map_err(Side::A.blamed())?, b.saved(inputs[1]).map_err(Side::B.blamed())?];
    let stage = Stage { graphs: [ours, theirs], inputs: saved.each_ref(), in_backward: true, ..stage };
    stage.parting(&Pairing::new(ours, theirs, parameters, usize::MAX), &same)
}

impl Stage<'_> {
    fn parting(&self, pairing: &Pairing<'_>, same: &Same) -> Result<Option<Parting>, RunError> {
        let graph = self.graphs[1];
        let pairs = Vec::from_iter(graph.nodes().filter_map(|(id, _)| Some((pairing.partner(id)?, id))));
        let mut differences = self.differences(&pairs, same)?;

        // A difference matters if it reaches a result or a write without passing a pair that agrees.
        let mut matters = vec![false; graph.id_bound()];
        outputs(graph).into_iter().flatten().for_each(|id| matters[id.index()] = true);
        let mut first = None;
        for (id, node) in Vec::from_iter(graph.nodes()).into_iter().rev() {
            let difference = differences.remove(&id);
            if (matters[id.index()] || may_write(node)) && (difference.is_some() || pairing.partner(id).is_none()) {
                node.operands().into_iter().for_each(|operand| matters[operand.index()] = true);
                first = pairing.partner(id).zip(difference).map(|(a, verdict)| (a, id, verdict)).or(first);
            }
        }
        Ok(first.map(|(a, b, verdict)| Parting { a, b, in_backward: self.in_backward, verdict }))
    }

    /// By node of B.
    fn differences(&self, mut pairs: &[(NodeId, NodeId)], same: &Same) -> Result<FxHashMap<NodeId, Verdict>, RunError> {
        let mut differences = FxHashMap::default();
        while !pairs.is_empty() {
            let mut places = FxHashMap::<NodeId, Vec<usize>>::default();
            pairs.iter().enumerate().for_each(|(place, pair)| places.entry(pair.0).or_default().push(place));
            let (mut kept, mut bytes, mut end) = (BTreeMap::new(), 0, pairs.len());
            self.observe(Side::A, |id, value| {
                for &place in places.get(&id).into_iter().flatten().filter(|&&place| place < end) {
                    bytes += size(value);
                    kept.insert(place, value.clone());
                }
                while let Some(last) = (bytes > KEPT_BYTES && kept.len() > 1).then(|| kept.pop_last()).flatten() {
                    (bytes, end) = (bytes - size(&last.1), last.0);
                }
            })?;
            let mut kept: FxHashMap<NodeId, Data> =
                kept.into_iter().map(|(place, value)| (pairs[place].1, value)).collect();
            self.observe(Side::B, |id, value| {
                let difference =
                    kept.remove(&id).and_then(|ours| same.compare(&ours, value).differences().next().cloned());
                differences.extend(difference.map(|verdict| (id, verdict)));
            })?;
            pairs = &pairs[end..];
        }
        Ok(differences)
    }

    fn observe(&self, side: Side, observer: impl FnMut(NodeId, &Data)) -> Result<(), RunError> {
        let (runner, index) = (&self.subjects[side as usize].runner, side as usize);
        runner.observe(self.graphs[index], self.inputs[index], observer).map(drop).map_err(side.blamed())
    }
}

fn size(value: &Data) -> usize {
    match value {
        Data::Tensor(tensor) => tensor.buffer_bytes(),
        Data::List(items) => items.iter().map(size).sum(),
        _ => 0,
    }
}

fn may_write(node: &Node) -> bool {
    use crate::ir::Target::{InPlaceOperator, Method, SetItem};
    match node.target.overload().and_then(Operator::find) {
        Some(operator) => operator.schema.parameters.iter().any(|parameter| parameter.ty.written),
        None => {
            matches!(&node.target, Method(name) if name.ends_with('_'))
                || matches!(node.target, InPlaceOperator(_) | SetItem)
        }
    }
}
