//! Finds the first node at which one graph gives two values on two devices.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{RunError, Subject, blamed};
use crate::engines::equivalence::{Place, Side};
use crate::engines::eval::{Data, NamedData};
use crate::features::same::{Same, Verdict};
use crate::ir::{Graph, NodeId};

/// The most bytes of A's values that are kept at once. Past that, both run again for the rest.
const KEPT_BYTES: usize = 1 << 30;

pub(super) fn parting(
    subjects: [&Subject<'_>; 2],
    inputs: &NamedData,
    same: &Same,
) -> Result<Option<(Place, Verdict)>, RunError> {
    for (stage, graph) in subjects[0].graphs().enumerate() {
        let inputs = match stage {
            0 => inputs.clone(),
            _ => subjects[0].saved(inputs).map_err(blamed(Side::A))?,
        };
        if let Some((node, verdict)) = first_difference(subjects, graph, &inputs, same)? {
            let calls = [].into();
            return Ok(Some((Place { stage, calls, node }, verdict)));
        }
    }
    Ok(None)
}

fn first_difference(
    [a, b]: [&Subject<'_>; 2],
    graph: &Graph,
    inputs: &NamedData,
    same: &Same,
) -> Result<Option<(NodeId, Verdict)>, RunError> {
    let (mut first, mut wanted): (_, Range<usize>) = (None, 0..usize::MAX);
    while first.is_none() && !wanted.is_empty() {
        let (mut kept, mut bytes, mut place) = (FxHashMap::<NodeId, Data>::default(), 0, 0);
        let keep = |id, value: &Data| {
            if wanted.contains(&place) {
                bytes += value.buffer_bytes();
                kept.insert(id, value.clone());
                wanted.end = if bytes > KEPT_BYTES {
                    place + 1
                } else {
                    wanted.end
                };
            }
            place += 1;
        };
        a.runner
            .observe(graph, inputs, keep)
            .map_err(blamed(Side::A))?;
        let compare = |id, value: &Data| {
            if let Some(ours) = kept.remove(&id).filter(|_| first.is_none()) {
                first = same
                    .compare(&ours, value)
                    .differences()
                    .next()
                    .map(|verdict| (id, verdict.clone()));
            }
        };
        b.runner
            .observe(graph, inputs, compare)
            .map_err(blamed(Side::B))?;
        wanted = wanted.end..usize::MAX;
    }
    Ok(first)
}
