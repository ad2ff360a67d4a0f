//! A graph's calls as one sequence, with its landmarks and the places where it is best cut.
//!
//! A *gap* is what lies before a landmark and after the one before it. The last gap follows the last landmark.

use std::cmp::Reverse;
use std::ops::Range;

use super::Stretch;
use super::calls::Work;
use super::order::running_order;
use super::repeats::Repeat;
use crate::base::arrange::Arrange;
use crate::features::view::nodes::Nodes;

/// A value that waits for more landmarks than this goes around the blocks, as one saved for the backward does.
const LONGEST_WAIT: usize = 16;
/// A value that is read in more gaps than this serves all blocks alike, as an encoder's result does.
const MOST_READS: usize = 5;
/// How far the edge of a first or last round is searched for each call that the other rounds have there.
const REACH: usize = 64;
/// More convolutions than this are no single block.
const LONG_UNIT: usize = 12;

#[derive(Default)]
pub(super) struct Sequence {
    /// The place of the call at each position. Every call comes after those that it reads.
    pub(super) order: Vec<usize>,
    /// Their positions. If fewer than two calls are products, every call that computes is a landmark.
    pub(super) landmarks: Vec<usize>,
    pub(super) has_products: bool,
    /// By place.
    pub(super) work: Vec<Work>,
    /// By place, the most landmarks on a path that ends with the node.
    pub(super) depths: Vec<usize>,
    /// By landmark, a digest of its kind and of the width after it.
    pub(super) kinds: Vec<u64>,
    /// By landmark, a digest of its kind and its sizes.
    pub(super) sized: Vec<u64>,
    /// By gap, the fewest values that pass any point of it.
    pub(super) widths: Vec<usize>,
    /// By gap, the position after the last such point.
    cuts: Vec<usize>,
    /// By place, a digest of each node's kind.
    operators: Vec<u64>,
}

impl Sequence {
    pub(super) fn new(nodes: &Nodes<'_>) -> Sequence {
        let places = 0..nodes.sites.len();
        let work = Vec::from_iter(places.clone().map(|place| nodes.work(place)));
        let has_products = work.iter().filter(|work| work.is_product()).count() > 1;
        let is_landmark = Vec::from_iter(work.iter().map(|work| match has_products {
            true => work.is_product(),
            false => *work != Work::None,
        }));
        let mut depths = Vec::new();
        for (operands, &is_landmark) in nodes.operands.iter().zip(&is_landmark) {
            let deepest = operands.iter().map(|&operand| depths[operand]).max();
            depths.push(deepest.unwrap_or(0) + usize::from(is_landmark));
        }
        let mut sequence = Sequence {
            order: running_order(nodes, &is_landmark, &depths),
            has_products,
            work,
            depths,
            operators: places.map(|place| nodes.kind_digest(place)).collect(),
            ..Sequence::default()
        };
        sequence.measure(nodes, &is_landmark);
        sequence.delay_branches(nodes);
        sequence.measure(nodes, &is_landmark);
        for (&position, width) in sequence.landmarks.iter().zip(&sequence.widths[1..]) {
            let place = sequence.order[position];
            sequence
                .kinds
                .push(sequence.operators[place] ^ *width.max(&1) as u64);
            sequence.sized.push(nodes.sized_digest(place));
        }
        sequence
    }

    /// Finds the landmarks, and the narrowest point of each gap.
    fn measure(&mut self, nodes: &Nodes<'_>, is_landmark: &[bool]) {
        let positions = 0..self.order.len();
        self.landmarks = Vec::from_iter(positions.filter(|&at| is_landmark[self.order[at]]));
        let passing = self.passing(nodes);
        let starts = [0]
            .into_iter()
            .chain(self.landmarks.iter().map(|at| at + 1));
        let ends = self.landmarks.iter().copied().chain([self.order.len()]);
        let narrowest = |(start, end): (usize, usize)| {
            // Whatever prepares a weight goes with the landmark that reads it.
            let follows_weight = |at: usize| at > start && self.depths[self.order[at - 1]] == 0;
            let cut = (start..=end)
                .rev()
                .min_by_key(|&at| (passing[at], follows_weight(at)));
            cut.map_or((0, start), |cut| (passing[cut], cut))
        };
        (self.widths, self.cuts) = starts.zip(ends).map(narrowest).unzip();
    }

    /// By position, how many activations are made before it and read from it on. Weights and masks are none.
    fn passing(&self, nodes: &Nodes<'_>) -> Vec<usize> {
        let mut readers = vec![Vec::new(); nodes.sites.len()];
        for (position, &place) in self.order.iter().enumerate() {
            let operands = nodes.operands[place].iter();
            operands.for_each(|&operand| readers[operand].push(position));
        }
        let gap = |position: usize| self.landmarks.partition_point(|&at| at < position);
        let shape = |place: usize| Some(nodes.sites[place].value().as_tensor()?.shape());
        let mut changes = vec![0_isize; self.order.len() + 1];
        for (position, &place) in self.order.iter().enumerate() {
            let readers = &readers[place];
            // An embedding follows no landmark, but it starts the residual stream, which has its shape.
            let joins = |&reader: &usize| {
                let reader = self.order[reader];
                self.depths[reader] > 0 && shape(reader) == shape(place)
            };
            let is_activation =
                self.depths[place] > 0 || (gap(position) == 0 && readers.iter().any(joins));
            if !is_activation || readers.chunk_by(|&a, &b| gap(a) == gap(b)).count() > MOST_READS {
                continue;
            }
            for (&from, &to) in [position].iter().chain(readers).zip(readers) {
                if gap(to) - gap(from) <= LONGEST_WAIT {
                    changes[from + 1] += 1;
                    changes[to + 1] -= 1;
                }
            }
        }
        let running = changes.into_iter().scan(0, |sum, change| {
            *sum += change;
            Some(sum.unsigned_abs())
        });
        running.collect()
    }

    /// A compiler may print the start of a decoder before the encoder. Such a branch moves to its first reader.
    fn delay_branches(&mut self, nodes: &Nodes<'_>) {
        let inner = 1..self.landmarks.len();
        let borders = Vec::from_iter(
            inner
                .filter(|&gap| self.widths[gap] == 0)
                .map(|gap| self.cuts[gap]),
        );
        let mut branches = vec![0; nodes.sites.len()];
        // For each branch, the first other one that reads it, and its length.
        let mut keys = vec![(None, 0); borders.len() + 1];
        for (position, &place) in self.order.iter().enumerate() {
            let branch = borders.partition_point(|&border| border <= position);
            branches[place] = branch;
            keys[branch].1 += 1;
            for &operand in &nodes.operands[place] {
                if self.depths[operand] > 0 && branches[operand] != branch {
                    keys[branches[operand]].0.get_or_insert(branch);
                }
            }
        }
        let key = |&branch: &usize| {
            let (reader, length) = keys[branch];
            (reader.unwrap_or(branch + 1), Reverse(length), branch)
        };
        let mut ranks = Vec::from_iter(branches.iter().map(key));
        for &place in self.order.iter().rev() {
            for &operand in &nodes.operands[place] {
                ranks[operand] = ranks[operand].min(ranks[place]);
            }
        }
        self.order.arrange_by(|&place| ranks[place]);
    }

    /// Cuts a repeat into its rounds, which stay among the positions `within`.
    pub(super) fn rounds(&mut self, repeat: Repeat, within: &Range<usize>) -> Vec<Stretch> {
        let borders = Vec::from_iter(repeat.borders());
        // The first and the last round have other neighbours, so all are cut up as the middle one is.
        let middle = borders[repeat.count / 2];
        for &border in &borders[..repeat.count] {
            self.widths
                .copy_within(middle + 1..middle + repeat.period, border + 1);
        }
        let mut cuts = Vec::from_iter(borders.iter().map(|&border| self.cuts[border]));
        let (first, last) = (borders[0], borders[repeat.count] - 1);
        let earliest = first.checked_sub(1).map_or(0, |at| self.landmarks[at] + 1);
        let latest = self.landmarks.get(last + 1).unwrap_or(&within.end);
        let (first, last) = (self.landmarks[first], self.landmarks[last]);
        let lead_in = (cuts[1]..self.landmarks[borders[1]]).rev();
        let lead_out = self.landmarks[borders[repeat.count - 1] - 1] + 1..cuts[repeat.count - 1];
        cuts[0] = self
            .echo(lead_in, (earliest.max(within.start)..first).rev())
            .unwrap_or(first);
        cuts[repeat.count] = 1 + self
            .echo(lead_out, last + 1..within.end.min(*latest))
            .unwrap_or(last);
        let round = |round: usize| Stretch {
            calls: cuts[round]..cuts[round + 1],
            landmarks: borders[round]..borders[round + 1],
        };
        (0..repeat.count).map(round).collect()
    }

    /// How far the calls at the positions `model` recur among `candidates`, in their order.
    fn echo(
        &self,
        model: impl Iterator<Item = usize>,
        mut candidates: impl Iterator<Item = usize> + Clone,
    ) -> Option<usize> {
        let (operator, mut reached) =
            (|position: usize| self.operators[self.order[position]], None);
        for wanted in model.map(operator) {
            let mut near = candidates.clone().take(REACH);
            if let Some(distance) = near.position(|at| operator(at) == wanted) {
                reached = candidates.nth(distance);
            }
        }
        reached
    }

    /// Cuts a stretch wherever it is as narrow as at its ends, which gives an attention, an MLP or a residual block.
    pub(super) fn units(&self, stretch: &Stretch) -> Vec<Stretch> {
        let Range { start, end } = stretch.landmarks;
        let narrowest = (start + 1..end).map(|gap| self.widths[gap]).min();
        let ends = self.widths[start].max(self.widths[end]);
        let limit = narrowest.unwrap_or(0).min(ends).max(1);
        let units = self.cut(stretch, |gap| self.widths[gap] <= limit);
        let levels = |unit: Stretch| {
            let is_convolution =
                |&at: &usize| matches!(self.work[self.order[at]], Work::Convolution { .. });
            let landmarks = &self.landmarks[unit.landmarks.clone()];
            // The skips of a U-Net span all of it, and each one begins or ends a level.
            let has_levels = landmarks.len() > LONG_UNIT && landmarks.iter().all(is_convolution);
            self.cut(&unit, |gap| {
                let [before, own, after] = [gap - 1, gap, gap + 1].map(|at| self.widths[at]);
                has_levels && (own < before || own < after)
            })
        };
        units.into_iter().flat_map(levels).collect()
    }

    fn cut(&self, stretch: &Stretch, is_cut: impl Fn(usize) -> bool) -> Vec<Stretch> {
        let (mut units, mut rest) = (Vec::new(), stretch.clone());
        for gap in stretch.landmarks.clone().skip(1).filter(|&gap| is_cut(gap)) {
            units.push(Stretch {
                calls: rest.calls.start..self.cuts[gap],
                landmarks: rest.landmarks.start..gap,
            });
            (rest.calls.start, rest.landmarks.start) = (self.cuts[gap], gap);
        }
        units.push(rest);
        units
    }
}
