//! Says what the ranks did wrong, in the words of someone who shards a model.

use std::cell::OnceCell;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::At;
use super::joined::{Joined, number};
use super::lift::{Lifter, Remark};
use super::verdict::Pair;
use crate::base::wording::many;
use crate::engines::equivalence::Witness;
use crate::ir::meta::DType;
use crate::ir::{Name, NodeId, Target};

#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub(crate) message: String,
    /// The node at fault, and then those that the message names besides.
    pub(crate) places: Vec<At>,
    /// Whether right programs often do the same, and make up for it.
    pub(super) is_doubtful: bool,
}

/// The first remark on the way to a result that differs. A repeated sum is harmless if a division makes up for it, so those come last.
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
                | Remark::Repeats { .. }
                | Remark::Miscounts { .. }
                | Remark::Misaligned { .. }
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
        .or_else(|| witness.and_then(|_| misscaled(lifter, differing)))
}

/// For the first mask on the way that has the wrong length: the inputs that its indices come from, and the values at its ends.
pub(super) fn borders(lifter: &Lifter<'_>, pairs: &[Pair<'_>]) -> Option<(Vec<Name>, [i64; 4])> {
    let (tape, before) = (&lifter.joined.tape, OnceCell::new());
    lifter.remarks.iter().find_map(|remark| {
        let Remark::Miscounts {
            reader,
            indices,
            range,
            ..
        } = remark
        else {
            return None;
        };
        lifter.joined.origin(*reader)?.rank?;
        let before = before.get_or_init(|| tape.needed(pairs.iter().map(|it| it.copy)));
        before.binary_search(reader).ok()?;
        let is_index = |&id: &NodeId| {
            tape.graph[id].target == Target::Input
                && tape
                    .value(id)
                    .as_tensor()
                    .is_some_and(|ty| ty.dtype == DType::I64)
        };
        let inputs = tape.needed([*indices]).into_iter().filter(is_index);
        let ends = [
            range.start.saturating_sub(1),
            range.start,
            range.end - 1,
            range.end,
        ];
        Some((inputs.map(|id| tape.graph[id].name.clone()).collect(), ends))
    })
}

impl Remark {
    pub(super) fn node(&self) -> NodeId {
        match *self {
            Remark::ReadsPartial { reader, value, .. } => reader.unwrap_or(value),
            Remark::AddsWhole { adder: node, .. }
            | Remark::Repeats { cat: node, .. }
            | Remark::Miscounts { reader: node, .. }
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
    let (joined, teller) = (&*lifter.joined, Teller(lifter.joined));
    let (message, nodes) = match *remark {
        Remark::ReadsPartial {
            reader: Some(reader),
            source,
            ..
        } if joined.reductions.contains_key(&reader) => teller.wrong_reduction(reader, source),
        Remark::ReadsPartial {
            reader: Some(node),
            source,
            ..
        }
        | Remark::AddsWhole {
            adder: node,
            source,
            ..
        } if joined.origin(node) == joined.origin(source) => teller.along_shards(node),
        Remark::ReadsPartial {
            reader,
            value,
            source,
        } => teller.reads_partial(reader, (value, result(value)), source),
        Remark::AddsWhole {
            adder,
            addend,
            source,
            collective,
        } => teller.adds_whole([adder, addend], source, collective),
        Remark::SumsWhole { collective, value } => teller.sums_whole(collective, value),
        Remark::Miscounts {
            reader,
            indices,
            ref range,
            rows,
        } => teller.miscounts([reader, indices], range, rows as usize),
        Remark::Repeats { cat, value } => teller.repeats(cat, value),
        Remark::Misaligned {
            reader, operands, ..
        } if joined.reductions.contains_key(&reader) => teller.reduces_shards(reader, operands[0]),
        Remark::Misaligned {
            reader,
            operands,
            ref ranges,
            dim,
        } => teller.misaligned(reader, operands, ranges, dim),
    };
    let mut places = Vec::from_iter(
        nodes
            .into_iter()
            .filter_map(|id| joined.origin(id).cloned()),
    );
    places.dedup();
    let is_doubtful = matches!(
        remark,
        Remark::Misaligned { .. } | Remark::Repeats { .. } | Remark::Miscounts { .. }
    );
    Fault {
        message,
        places,
        is_doubtful,
    }
}

/// A sentence, and the nodes that it is about.
type Told = (String, Vec<NodeId>);

struct Teller<'a>(&'a Joined);

impl Teller<'_> {
    fn name(&self, id: NodeId) -> String {
        format!("`{}`", self.0.tape.graph[id].name())
    }

    fn members(&self, collective: NodeId) -> usize {
        self.0
            .reductions
            .get(&collective)
            .copied()
            .unwrap_or(self.0.ranks)
    }

    fn rank(&self, id: NodeId) -> usize {
        self.0.origin(id).and_then(|at| at.rank).unwrap_or(0)
    }

    fn wrong_reduction(&self, reader: NodeId, source: NodeId) -> Told {
        let [own, other] = [reader, source].map(|id| self.name(id));
        let message = format!(
            "{own} does not complete the partial result that {other} leaves; does it have the wrong reduction, or the wrong group?"
        );
        (message, vec![reader, source])
    }

    fn along_shards(&self, node: NodeId) -> Told {
        let message = format!(
            "{} runs along a dimension of which each rank has only a part; is an `all_gather` missing before it?",
            self.name(node)
        );
        (message, vec![node])
    }

    /// A value with no reader is a result, and may have a name as such.
    fn reads_partial(
        &self,
        reader: Option<NodeId>,
        (value, result): (NodeId, Option<&str>),
        source: NodeId,
    ) -> Told {
        let is_result = |id: NodeId| self.0.assembling.iter().any(|it| it.contains(&id.index()));
        let start = match reader {
            Some(reader) if is_result(reader) => {
                format!("{} is only each rank's partial result", self.name(reader))
            }
            Some(reader) => format!(
                "{} reads {}, which is only this rank's partial result",
                self.name(reader),
                self.name(value)
            ),
            None => format!(
                "`{}` is only each rank's partial result",
                result.unwrap_or(self.0.tape.graph[value].name())
            ),
        };
        let message = format!(
            "{start}; is an `all_reduce` missing after {}?",
            self.name(source)
        );
        (message, vec![reader.unwrap_or(value), source])
    }

    fn adds_whole(
        &self,
        [adder, addend]: [NodeId; 2],
        source: NodeId,
        collective: Option<NodeId>,
    ) -> Told {
        let count = collective.map_or(self.0.ranks, |id| self.members(id));
        let [own, whole, partial] = [adder, addend, source].map(|id| self.name(id));
        let start = format!(
            "{own} adds the whole of {whole} to a partial sum on each of {}",
            many(count, "rank")
        );
        let message = match collective.map(|id| self.name(id)) {
            Some(later) => format!(
                "{start}, so {later} counts it {count} times; should that come straight after {partial}?"
            ),
            None => format!("{start}; is an `all_reduce` missing after {partial}?"),
        };
        (
            message,
            [adder, source].into_iter().chain(collective).collect(),
        )
    }

    fn sums_whole(&self, collective: NodeId, value: NodeId) -> Told {
        let ([own, whole], count) = (
            [collective, value].map(|id| self.name(id)),
            self.members(collective),
        );
        let message = format!(
            "{own} sums {whole}, which is already the same on each of {count} ranks, and so multiplies it by {count}; is it one too many?"
        );
        (message, vec![collective, value])
    }

    fn miscounts(&self, [reader, indices]: [NodeId; 2], range: &Range<i64>, rows: usize) -> Told {
        let ([own, indices], rank) = ([reader, indices].map(|id| self.name(id)), self.rank(reader));
        let (first, last, rows) = (range.start, range.end - 1, many(rows, "row"));
        let message = format!(
            "on rank {rank}, {own} keeps the values {first} to {last} of {indices}, but the rank has {rows}; is a bound of its mask off?"
        );
        (message, vec![reader])
    }

    fn repeats(&self, cat: NodeId, value: NodeId) -> Told {
        let [own, shard] = [cat, value].map(|id| self.name(id));
        let message = format!(
            "{own} puts the rank's shard of {shard} beside itself; is an `all_gather` missing?"
        );
        (message, vec![cat, value])
    }

    fn reduces_shards(&self, reader: NodeId, operand: NodeId) -> Told {
        let [own, shard] = [reader, operand].map(|id| self.name(id));
        let message = format!(
            "{own} reduces {shard}, of which each rank has another shard; is it one too many, or should it be an `all_gather`?"
        );
        (message, vec![reader, operand])
    }

    fn misaligned(
        &self,
        reader: NodeId,
        operands: [NodeId; 2],
        ranges: &[Range<i64>; 2],
        dim: usize,
    ) -> Told {
        let [ours, theirs] = [0, 1].map(|side| {
            let Range { start, end } = ranges[side];
            format!("{start} to {} of {}", end - 1, self.name(operands[side]))
        });
        let (own, rank) = (self.name(reader), self.rank(reader));
        let message = format!(
            "on rank {rank}, {own} pairs indices {ours} with {theirs} in dimension {dim}; is the rank's offset missing, or is a weight fused from segments?"
        );
        let behind = operands[usize::from(ranges[1].start < ranges[0].start)];
        (message, vec![behind, reader])
    }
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
        Some(Fault { message, places: joined.origin(id).cloned().into_iter().collect(), is_doubtful: false })
    })
}

/// The first value that both sides have, and that the ranks multiply by another number.
fn misscaled(lifter: &Lifter<'_>, differing: &[&Pair<'_>]) -> Option<Fault> {
    let (whole, joined) = (&lifter.whole, &*lifter.joined);
    let [ours, theirs] = [0, 1].map(|side| whole.needed(differing.iter().map(|it| it.nodes[side])));
    let scaling = |&id: &NodeId| {
        let power = ["aten.div", "aten.mul"]
            .iter()
            .position(|&it| it == whole.packet(id))?;
        let factor = number(whole.site(id).at(1)?)?.powi(2 * power as i32 - 1);
        Some((whole.operand(id, 0)?, factor))
    };
    let factors = FxHashMap::from_iter(ours.iter().filter_map(scaling));
    let is_shared = |id: &NodeId| ours.binary_search(id).is_ok();
    theirs.iter().filter(|id| !is_shared(id)).find_map(|id| {
        let ((value, factor), &source) = (scaling(id).filter(|it| is_shared(&it.0))?, lifter.sources[1].get(id)?);
        let (name, at) = (joined.tape.graph[source].name(), joined.origin(source)?);
        let message = match (factors.get(&value), joined.reductions.get(&source)) {
            (Some(own), _) if (factor / own - 1.0).abs() > 0.01 => format!(
                "at `{name}`, the ranks have {factor} times `{}` where the single graph has {own} times it; \
                 are the means of parts added up, or is a division made twice?",
                whole.graph[value].name()
            ),
            (None, Some(count)) => format!("`{name}` averages over {count} ranks, and so gives 1/{count} of the single graph's value; should it sum?"),
            _ => return None,
        };
        Some(Fault { message, places: vec![at.clone()], is_doubtful: true })
    })
}
