//! Integers and masks that are piecewise linear in one tensor of indices, as a shard of a vocabulary makes them.

use std::ops::Range;

use super::Lifter;
use crate::engines::equivalence::sharding::joined::number;
use crate::ir::meta::DType;
use crate::ir::{Arg, ArgKind, NodeId};

/// `slope * index + offset`
type Line = (i128, i128);

/// Element by element, in row-major order.
#[derive(Clone, Debug)]
pub(super) struct Ladder {
    /// `None` for a constant.
    pub(super) base: Option<NodeId>,
    /// Each line holds from its index up to the next one's.
    rungs: Vec<(i128, Line)>,
}

const LOWEST: i128 = i64::MIN as i128;
const PAST_HIGHEST: i128 = i64::MAX as i128 + 1;
const MOST_RUNGS: usize = 32;
const DEEPEST: usize = 24;

impl Ladder {
    fn line(base: Option<NodeId>, line: Line) -> Ladder {
        Ladder {
            base,
            rungs: vec![(LOWEST, line)],
        }
    }

    fn at(&self, index: i128) -> Line {
        self.rungs[self.rungs.partition_point(|rung| rung.0 <= index) - 1].1
    }

    /// `each` is handed the operands' lines over a stretch in which none changes, and in which none passes another.
    fn of(operands: &[Ladder], each: impl Fn(&[Line], i128) -> Option<Line>) -> Option<Ladder> {
        let base = operands.iter().find_map(|it| it.base);
        operands
            .iter()
            .all(|it| it.base.is_none() || it.base == base)
            .then_some(())?;
        let mut starts = Vec::from_iter(
            operands
                .iter()
                .flat_map(|it| it.rungs.iter().map(|rung| rung.0)),
        );
        for start in starts.clone() {
            if let [a, b] = operands {
                let ((a, b), (c, d)) = (a.at(start), b.at(start));
                let crossing = (d - b)
                    .checked_div(a - c)
                    .into_iter()
                    .flat_map(|at| at - 1..=at + 1);
                starts.extend(crossing.filter(|at| (LOWEST..PAST_HIGHEST).contains(at)));
            }
        }
        starts.sort_unstable();
        let mut rungs = Vec::<(i128, Line)>::new();
        for start in starts {
            let line = each(
                &Vec::from_iter(operands.iter().map(|it| it.at(start))),
                start,
            )?;
            (line.0.abs() < 1 << 20 && line.1.abs() < 1 << 40).then_some(())?;
            rungs.extend((rungs.last().map(|rung| rung.1) != Some(line)).then_some((start, line)));
        }
        (rungs.len() <= MOST_RUNGS).then_some(Ladder { base, rungs })
    }

    fn stretches(&self) -> impl Iterator<Item = (Range<i128>, Line)> {
        let end = |place: usize| {
            self.rungs
                .get(place + 1)
                .map_or(PAST_HIGHEST, |rung| rung.0)
        };
        self.rungs
            .iter()
            .enumerate()
            .map(move |(place, &(start, line))| (start..end(place), line))
    }

    /// Whether no index makes it overflow. Sums and products wrap around alike, but a comparison would notice.
    fn stays_in_range(&self) -> bool {
        let fits = |(range, (slope, offset)): (Range<i128>, Line)| {
            [range.start, range.end - 1]
                .iter()
                .all(|at| (LOWEST..PAST_HIGHEST).contains(&(slope * at + offset)))
        };
        self.stretches().all(fits)
    }

    /// The one stretch in which a mask has this value.
    pub(super) fn stretch(&self, value: bool) -> Option<Range<i64>> {
        let mut all = self.stretches().filter(|it| it.1 == (0, value.into()));
        let (Some((range, _)), None) = (all.next(), all.next()) else {
            return None;
        };
        Some(range.start.try_into().ok()?..range.end.try_into().ok()?)
    }

    /// Whether it counts the indices of `range` from 0.
    pub(super) fn counts(&self, range: &Range<i64>) -> bool {
        let (start, end) = (i128::from(range.start), i128::from(range.end));
        self.stretches()
            .all(|(own, line)| own.end <= start || end <= own.start || line == (1, -start))
    }

    pub(super) fn is_identity(&self) -> bool {
        self.rungs == [(LOWEST, (1, 0))]
    }
}

impl Lifter<'_> {
    pub(super) fn ladder(&mut self, id: NodeId, depth: usize) -> Option<Ladder> {
        if let Some(known) = self.ladders.get(&id) {
            return known.clone();
        }
        let dtype = self.joined.tape.value(id).as_tensor()?.dtype;
        let derived = (matches!(dtype, DType::I64 | DType::Bool) && depth < DEEPEST)
            .then(|| self.derived(id, depth + 1))
            .flatten();
        let ladder =
            derived.or_else(|| (dtype == DType::I64).then(|| Ladder::line(Some(id), (1, 0))));
        self.ladders.insert(id, ladder.clone());
        ladder
    }

    fn operand_ladder(&mut self, id: NodeId, arg: &Arg, depth: usize) -> Option<Ladder> {
        let tape = &self.joined.tape;
        let constant =
            |value: f64| (value.abs() < 1e12).then(|| Ladder::line(None, (0, value as i128)));
        match arg.kind {
            ArgKind::Int(_) | ArgKind::Bool(_) => constant(number(arg)?),
            ArgKind::Node(own)
                if matches!(tape.value(own).as_tensor()?.dtype, DType::I64 | DType::Bool) =>
            {
                match self.joined.fill(own) {
                    Some(value) => constant(value),
                    None => (tape.ty(own).numel() == tape.ty(id).numel())
                        .then(|| self.ladder(own, depth))?,
                }
            }
            _ => None,
        }
    }

    fn derived(&mut self, id: NodeId, depth: usize) -> Option<Ladder> {
        let (site, is_mask) = (
            self.joined.tape.site(id),
            self.joined.tape.ty(id).dtype == DType::Bool,
        );
        let name = self.joined.tape.packet(id).strip_prefix("aten.")?;
        let count = match name {
            "reshape" | "unsqueeze" | "_to_copy" | "bitwise_not" | "logical_not" => 1,
            "add" | "sub" | "mul" | "lt" | "le" | "gt" | "ge" | "eq" | "ne" => 2,
            "bitwise_and" | "logical_and" | "__and__" | "bitwise_or" | "logical_or" | "__or__" => 2,
            // An index that is put in place of an ignored one is looked up like any other.
            "where" if self.joined.tape.packet(self.joined.tape.operand(id, 0)?) != "aten.ne" => 3,
            _ => return None,
        };
        site.arg("alpha")
            .is_none_or(|alpha| alpha.as_int() == Some(1))
            .then_some(())?;
        let args: Vec<Arg> = (0..count)
            .map(|index| site.at(index).cloned())
            .collect::<Option<_>>()?;
        let operands: Vec<Ladder> = args
            .iter()
            .map(|arg| self.operand_ladder(id, arg, depth))
            .collect::<Option<_>>()?;
        (!is_mask || operands.iter().all(Ladder::stays_in_range)).then_some(())?;
        Ladder::of(&operands, |lines, at| {
            let truth = |place: usize| Some(lines[place].1 != 0).filter(|_| lines[place].0 == 0);
            let order = || (lines[0].0 * at + lines[0].1).cmp(&(lines[1].0 * at + lines[1].1));
            let mask = |value: bool| Some((0, value.into()));
            match (name, is_mask, lines) {
                ("reshape" | "unsqueeze", ..) | ("_to_copy", false, _) => Some(lines[0]),
                ("where", ..) => Some(lines[if truth(0)? { 1 } else { 2 }]),
                ("add", false, [a, b]) => Some((a.0 + b.0, a.1 + b.1)),
                ("sub", false, [a, b]) => Some((a.0 - b.0, a.1 - b.1)),
                ("mul", false, [(0, factor), other] | [other, (0, factor)]) => {
                    Some((other.0 * factor, other.1 * factor))
                }
                (_, false, _) => None,
                ("bitwise_not" | "logical_not", ..) => mask(!truth(0)?),
                ("bitwise_and" | "logical_and" | "__and__" | "mul", ..) => {
                    mask(truth(0)? && truth(1)?)
                }
                ("bitwise_or" | "logical_or" | "__or__", ..) => mask(truth(0)? || truth(1)?),
                ("lt", ..) => mask(order().is_lt()),
                ("le", ..) => mask(order().is_le()),
                ("gt", ..) => mask(order().is_gt()),
                ("ge", ..) => mask(order().is_ge()),
                ("eq", ..) => mask(order().is_eq()),
                ("ne", ..) => mask(order().is_ne()),
                _ => None,
            }
        })
    }
}
