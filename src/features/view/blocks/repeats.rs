//! Finds what recurs in a sequence of landmarks, in time linear in its length.

use std::cmp::Reverse;
use std::ops::Range;

use crate::base::arrange::Arrange;

/// The most landmarks in one round.
const LONGEST_ROUND: usize = 256;
/// A round this short recurs by chance, as the three projections of an attention do.
const SHORT_ROUND: usize = 2;

/// `count` rounds of `period` landmarks each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Repeat {
    pub(super) start: usize,
    pub(super) period: usize,
    pub(super) count: usize,
}

impl Repeat {
    pub(super) fn landmarks(self) -> Range<usize> {
        self.start..self.start + self.period * self.count
    }

    /// Where each round starts, and where the last one ends.
    pub(super) fn borders(self) -> impl Iterator<Item = usize> {
        (0..=self.count).map(move |round| self.start + round * self.period)
    }

    fn inner_borders(self) -> impl Iterator<Item = usize> {
        self.borders().take(self.count).skip(1)
    }
}

/// Repeats that do not overlap, in order. Where they would, the one that covers more wins.
/// `widths` has the number of values that pass before each landmark, and after the last.
pub(super) fn repeats(digests: &[u64], widths: &[usize], within: Range<usize>) -> Vec<Repeat> {
    let runs = runs(digests, &within);
    // By landmark, the outer ends of the repeats that could hold it.
    let mut claims = Vec::from_iter(within.clone().map(|at| at..at));
    for repeat in runs.iter().filter_map(|run| run.aligned(widths, |_| 0)) {
        let Range { start, end } = repeat.landmarks();
        for claim in &mut claims[start - within.start..end - within.start] {
            *claim = claim.start.min(start)..claim.end.max(end);
        }
    }
    // A decoder's run begins in the encoder's last layer, which looks like the end of one of its own.
    let realigned = |run: &Run| {
        run.aligned(widths, |Range { start, end }| {
            let [first, last] = [start, end - 1].map(|at| &claims[at - within.start]);
            usize::from(first.start < run.landmarks.start)
                + usize::from(last.end > run.landmarks.end)
        })
    };
    let mut candidates = Vec::from_iter(runs.iter().filter_map(realigned));
    candidates.arrange_by(|repeat| (Reverse(repeat.landmarks().len()), repeat.period));

    let (mut is_taken, mut chosen) = (vec![false; within.len()], Vec::new());
    for mut repeat in candidates {
        let is_free =
            |&start: &usize| !is_taken[start - within.start..][..repeat.period].contains(&true);
        let rounds = repeat.borders().take(repeat.count);
        let free = Vec::from_iter(rounds.skip_while(|at| !is_free(at)).take_while(is_free));
        if let [start, _, ..] = free[..] {
            (repeat.start, repeat.count) = (start, free.len());
            is_taken[start - within.start..][..repeat.landmarks().len()].fill(true);
            chosen.push(repeat);
        }
    }
    chosen.arrange_by(|repeat| repeat.start);
    chosen
}

/// Landmarks that recur with a period, for two rounds or more.
struct Run {
    landmarks: Range<usize>,
    period: usize,
}

fn runs(digests: &[u64], within: &Range<usize>) -> Vec<Run> {
    let mut runs = Vec::new();
    for period in 1..=LONGEST_ROUND.min(within.len() / 2) {
        let mut start = within.start;
        while start + period < within.end {
            let recurring = (start..within.end - period)
                .take_while(|&at| digests[at] == digests[at + period])
                .count();
            let landmarks = start..start + recurring + period;
            runs.extend((recurring >= period).then_some(Run { landmarks, period }));
            start += recurring + 1;
        }
    }
    runs
}

impl Run {
    /// A run can be cut into rounds at any phase. This takes the one at which the fewest values pass, and of those
    /// the one that makes the fewest `intrusions` into its neighbours.
    fn aligned(
        &self,
        widths: &[usize],
        intrusions: impl Fn(Range<usize>) -> usize,
    ) -> Option<Repeat> {
        let (run, period) = (&self.landmarks, self.period);
        let phases = (run.start..run.start + period).map(|start| Repeat {
            start,
            period,
            count: (run.end - start) / period,
        });
        let is_chain = |repeat: &Repeat| repeat.borders().all(|border| widths[border] <= 1);
        let best = phases
            .filter(|repeat| repeat.count > 1 && (period > SHORT_ROUND || is_chain(repeat)))
            .min_by_key(|repeat| {
                let mut inner = Vec::from_iter(repeat.inner_borders().map(|border| widths[border]));
                let median = *inner.select_nth_unstable((repeat.count - 1) / 2).1;
                let outer = widths[repeat.start] + widths[repeat.landmarks().end];
                (
                    median,
                    Reverse(repeat.count),
                    intrusions(repeat.landmarks()),
                    outer,
                )
            })?;
        let is_narrowest = |&border: &usize| {
            let round = &widths[border + 1 - period..border];
            round.iter().all(|&width| width >= widths[border])
        };
        (2 * best.inner_borders().filter(is_narrowest).count() + 1 >= best.count).then_some(best)
    }
}
