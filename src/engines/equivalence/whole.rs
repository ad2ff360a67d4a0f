//! From the windows to the verdict. A window that differs alone may be fed only harmless values, or its result may
//! not matter, so the difference has to show on the whole graphs.

use rustc_hash::FxHashMap;

use super::examine::Examiner;
use super::excerpt::Excerpt;
use super::findings::{EdgeKind, Grade, Obstacle, Unconfirmed};
use super::matching::Window;
use super::program::{Kind, StepId};
use super::search::{Goal, Search, Searched};
use crate::base::limits;

/// Whole graphs are shrunk until one run computes no more elements than this.
const AFFORDABLE: u64 = limits::RUN_WORK / 64;

/// How many steps may be typed again while they are shrunk.
const SHRINK_STEPS: usize = 150_000;

impl Examiner<'_> {
    pub(super) fn conclude(&mut self) {
        let alone = self.findings.changes.iter().map(|change| change.grade);
        let is_unknown = alone.clone().any(|grade| grade == Grade::Unknown);
        self.findings.grade = alone
            .map(|grade| grade.min(Grade::Unknown))
            .max()
            .unwrap_or(Grade::Proved);
        if !self.findings.retyped.is_empty() {
            self.findings.grade = Grade::Differs;
        } else if !self.differing.is_empty() {
            let goal = if self.findings.grade == Grade::Proved {
                Goal::Ordinary
            } else {
                Goal::Everything
            };
            let searched = self.search_whole(&self.differing, goal);
            (self.findings.runs, self.findings.witness) = (searched.runs, searched.difference);
            match searched.obstacle {
                _ if self.findings.witness.is_some() => self.refute(),
                _ if self.findings.grade.passes() => {}
                None if self.study.tolerance.is_some() && !is_unknown => {
                    self.findings.grade = Grade::Tested
                }
                obstacle => {
                    self.findings.unconfirmed =
                        Some(obstacle.map_or(Unconfirmed::NotFound, Unconfirmed::Stopped))
                }
            }
        }
        if !self.doubtful.is_empty() {
            let searched = self.search_whole(&self.doubtful, Goal::Edges);
            if searched.obstacle.is_none()
                && searched.difference.is_none()
                && searched.edges.is_empty()
            {
                self.findings
                    .edges
                    .retain(|edge| edge.kind != EdgeKind::SignedZero);
            }
        }
    }

    /// A run outranks a proof, which holds over the reals alone.
    fn refute(&mut self) {
        self.findings.grade = Grade::Differs;
        if self
            .findings
            .changes
            .iter()
            .all(|change| change.grade != Grade::Differs)
        {
            let places = Vec::from_iter(
                self.differing_roots()
                    .filter_map(|[_, theirs]| self.program.place(theirs)),
            );
            let own = self
                .findings
                .changes
                .iter_mut()
                .filter(|it| it.nodes[1].iter().any(|node| places.contains(&node)));
            own.for_each(|change| change.grade = Grade::Differs);
        }
    }

    /// Searches the results that come after these windows.
    fn search_whole(&self, windows: &[&Window], goal: Goal) -> Searched {
        let is_after = self
            .matching
            .after(windows.iter().flat_map(|it| &it.roots).map(|root| root[1]));
        let results = Vec::from_iter(
            (0..self.interface.outputs.len())
                .filter(|&it| is_after[self.interface.outputs[it].steps[1].index()]),
        );
        let roots = Vec::from_iter(
            results
                .iter()
                .map(|&place| self.interface.outputs[place].steps),
        );
        let excerpt = Excerpt::of(self.matching, &self.matching.whole(roots.clone()));
        let stopped = |obstacle| Searched {
            obstacle: Some(obstacle),
            ..Searched::default()
        };
        if let Some(name) = self.unknown_constant(&excerpt, false) {
            return stopped(Obstacle::Constant(name));
        }
        if self
            .findings
            .changes
            .iter()
            .any(|change| matches!(change.obstacle, Some(Obstacle::Draws)))
        {
            return stopped(Obstacle::Draws);
        }
        if roots.is_empty() || !excerpt.is_in_step() {
            return stopped(Obstacle::Order);
        }
        let search = Search {
            seed: self.study.seed,
            runner: self.study.runner,
            tolerance: self.study.tolerance,
        };
        let mut searched = stopped(Obstacle::TooLarge);
        for (subjects, sizes) in self.subjects(&excerpt).take(2 + excerpt.bounded().len()) {
            let mut names = excerpt.named_inputs();
            let is_small =
                subjects.work <= limits::RUN_WORK / if goal == Goal::Edges { 256 } else { 8 };
            let spliced = (!is_small && goal != Goal::Edges)
                .then(|| self.spliced(&roots))
                .flatten();
            let small = spliced.as_ref().and_then(|spliced| {
                let tries = SHRINK_STEPS / spliced.all_steps().count().max(1);
                self.subjects(spliced).next()?.0.shrunk(AFFORDABLE, tries)
            });
            if let Some((spliced, small)) = spliced.zip(small) {
                (searched, names) = (search.run(&small, goal), spliced.named_inputs());
            }
            if is_small
                || (searched.obstacle.is_some()
                    && goal != Goal::Edges
                    && subjects.work <= limits::RUN_WORK)
            {
                (searched, names) = (search.run(&subjects, goal), excerpt.named_inputs());
            }
            if let Some(witness) = &mut searched.difference {
                witness.rename(&names);
                witness
                    .mismatches
                    .iter_mut()
                    .for_each(|mismatch| mismatch.result = results[mismatch.result]);
                let bound = |size: crate::ir::sym::Dim| {
                    size.substitute(&|name| Some((*sizes.get(name)?).into()))
                        .as_int()
                };
                for (name, size) in &self.interface.size_inputs {
                    bound(*size)
                        .into_iter()
                        .for_each(|value| witness.inputs.insert(&**name, value));
                }
            }
            if searched.difference.is_some() || searched.obstacle.is_some() {
                break;
            }
        }
        searched
    }

    /// A against itself with B's side of each unproved window put in. Unlike B, that equals A at other sizes too
    /// wherever the two were proved equal.
    fn spliced(&self, roots: &[[StepId; 2]]) -> Option<Excerpt<'_>> {
        let unproved = self
            .matching
            .windows
            .iter()
            .filter(|window| !window.is_proved);
        let guessed = unproved
            .flat_map(|it| &it.roots)
            .filter(|&&[ours, theirs]| self.matching.class(theirs) == ours);
        let guessed: FxHashMap<StepId, StepId> =
            guessed.map(|&[ours, theirs]| (ours, theirs)).collect();
        Excerpt::resolved(self.matching, roots, &|side, id| {
            let class = self.matching.class(id);
            let step = guessed
                .get(&class)
                .filter(|_| side == 1)
                .map_or(class, |&theirs| theirs);
            let kind = self.program.kind(step);
            (step, !kind.is_free() && !matches!(kind, Kind::Size(_)))
        })
    }
}
