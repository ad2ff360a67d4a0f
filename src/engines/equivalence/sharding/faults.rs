//! Says what the ranks did wrong, in the words of someone who shards a model.

use rustc_hash::FxHashSet;

use super::At;
use super::lift::{Lifter, Remark};
use super::verdict::Pair;
use crate::base::wording::many;
use crate::engines::equivalence::Witness;
use crate::ir::NodeId;
use crate::ir::meta::DType;

#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub(crate) message: String,
    /// The node at fault, and then those that the message names besides.
    pub(crate) places: Vec<At>,
}

/// The first remark on the way to a result that differs. Some are harmless where the graph makes up for them, so those come last.
pub(super) fn diagnose(
    lifter: &Lifter<'_>,
    differing: &[&Pair<'_>],
    witness: Option<&Witness>,
) -> Option<Fault> {
    let before = lifter
        .joined
        .tape
        .needed(differing.iter().map(|pair| pair.copy));
    let is_before = FxHashSet::from_iter(&before);
    let is_of_rank = |id: NodeId| {
        is_before.contains(&id) && lifter.joined.origin(id).is_some_and(|at| at.rank.is_some())
    };
    let remarks = lifter
        .remarks
        .iter()
        .filter(|remark| is_of_rank(remark.node()));
    let is_plain = |remark: &&Remark| {
        matches!(
            remark,
            Remark::ReadsPartial { .. }
                | Remark::AddsWhole {
                    collective: None,
                    ..
                }
        )
    };
    let result = |value: NodeId| {
        differing
            .iter()
            .find(|pair| pair.copy == value)
            .map(|pair| &*pair.result.name)
    };
    let described = |remark: &Remark| describe(lifter, remark, &result);
    (remarks.clone().find(is_plain).map(described))
        .or_else(|| remarks.clone().next().map(described))
        .or_else(|| scaled(lifter, &before, witness?))
}

impl Remark {
    pub(super) fn node(&self) -> NodeId {
        match *self {
            Remark::ReadsPartial { reader, value, .. } => reader.unwrap_or(value),
            Remark::AddsWhole { adder: node, .. }
            | Remark::SumsWhole {
                collective: node, ..
            }
            | Remark::Misaligned { reader: node, .. } => node,
        }
    }
}

/// `result` gives the name under which a value is returned.
pub(super) fn describe<'n>(
    lifter: &Lifter<'_>,
    remark: &Remark,
    result: &dyn Fn(NodeId) -> Option<&'n str>,
) -> Fault {
    let joined = &*lifter.joined;
    let name = |id: NodeId| format!("`{}`", joined.tape.graph[id].name());
    let members = |id: NodeId| joined.reductions.get(&id).copied().unwrap_or(joined.ranks);
    let (message, nodes) = match *remark {
        Remark::ReadsPartial {
            reader: Some(reader),
            source,
            ..
        } if joined.reductions.contains_key(&reader) => (
            format!(
                "{} does not complete the partial result that {} leaves; does it have the wrong reduction, or the wrong group?",
                name(reader),
                name(source)
            ),
            vec![reader, source],
        ),
        Remark::ReadsPartial {
            reader,
            value,
            source,
        } => {
            let start = match reader {
                Some(reader) => format!(
                    "{} reads {}, which is only this rank's partial result",
                    name(reader),
                    name(value)
                ),
                None => format!(
                    "`{}` is only each rank's partial result",
                    result(value).unwrap_or(joined.tape.graph[value].name())
                ),
            };
            (
                format!(
                    "{start}; is an `all_reduce` missing after {}?",
                    name(source)
                ),
                vec![reader.unwrap_or(value), source],
            )
        }
        Remark::AddsWhole {
            adder,
            addend,
            source,
            collective,
        } => {
            let ranks = many(collective.map_or(joined.ranks, members), "rank");
            let start = format!(
                "{} adds the whole of {} to a partial sum on each of {ranks}",
                name(adder),
                name(addend)
            );
            match collective {
                Some(collective) => (
                    format!(
                        "{start}, so {} counts it {} times; should that come straight after {}?",
                        name(collective),
                        members(collective),
                        name(source)
                    ),
                    vec![adder, source, collective],
                ),
                None => (
                    format!(
                        "{start}; is an `all_reduce` missing after {}?",
                        name(source)
                    ),
                    vec![adder, source],
                ),
            }
        }
        Remark::SumsWhole { collective, value } => {
            let count = members(collective);
            let message = format!(
                "{} sums {}, which is already the same on each of {count} ranks, and so multiplies it by {count}; is it one too many?",
                name(collective),
                name(value)
            );
            (message, vec![collective, value])
        }
        Remark::Misaligned {
            reader,
            operands,
            ref ranges,
            dim,
        } => {
            let rank = joined.origin(reader).and_then(|at| at.rank).unwrap_or(0);
            let [ours, theirs] = [0, 1].map(|side| {
                format!(
                    "{} to {} of {}",
                    ranges[side].start,
                    ranges[side].end - 1,
                    name(operands[side])
                )
            });
            let message = format!(
                "on rank {rank}, {} pairs indices {ours} with {theirs} in dimension {dim}; is the rank's offset missing, or is a weight fused from segments?",
                name(reader)
            );
            let behind = operands[usize::from(ranges[1].start < ranges[0].start)];
            (message, vec![behind, reader])
        }
    };
    let mut places = Vec::from_iter(
        nodes
            .into_iter()
            .filter_map(|id| joined.origin(id).cloned()),
    );
    places.dedup();
    Fault { message, places }
}

/// A result that is off by the size of a group has a sum for a mean, or the reverse.
fn scaled(lifter: &Lifter<'_>, before: &[NodeId], witness: &Witness) -> Option<Fault> {
    let [ours, theirs] = witness
        .mismatches
        .first()?
        .values
        .each_ref()
        .map(|it| Some(it.as_ref().ok()?.to_tensor()?.to_dtype(DType::F64).to_f64()));
    let (ours, theirs, joined) = (ours?, theirs?, &*lifter.joined);
    let scale = ours.iter().fold(0.0, |most: f64, it| it.abs().max(most));
    let is_ratio = |ratio: f64| {
        scale > 0.0
            && ours
                .iter()
                .zip(&theirs)
                .all(|(ours, theirs)| (ours - theirs / ratio).abs() <= 0.02 * scale)
    };
    before.iter().rev().find_map(|&id| {
        let (&count, name) = (joined.reductions.get(&id)?, joined.tape.graph[id].name());
        let message = match joined.tape.packet(id) {
            "aten.add" if is_ratio(count as f64) => format!("the ranks give {count} times the single graph's result, and `{name}` sums over {count} ranks; should it average?"),
            "aten.div" if is_ratio(1.0 / count as f64) => format!("the ranks give 1/{count} of the single graph's result, and `{name}` averages over {count} ranks; should it sum?"),
            _ => return None,
        };
        Some(Fault { message, places: joined.origin(id).cloned().into_iter().collect() })
    })
}
