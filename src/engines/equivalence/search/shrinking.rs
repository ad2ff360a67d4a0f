//! Makes two graphs small enough to search, without losing what tells them apart.

use std::collections::BTreeSet;

use super::subjects::numbers;
use super::{Goal, Search, Searched, Subjects};
use crate::base::limits;
use crate::engines::equivalence::Witness;
use crate::engines::eval::Data;
use crate::engines::sizes::{self, Shrink};
use crate::infer::Site;
use crate::infer::typed::site::{each_tensor, spread};
use crate::ir::Graph;
use crate::ir::meta::TensorType;
use crate::ops::Base;

/// A window is shrunk until one run computes no more elements than this, with so many tries.
const SMALL: u64 = 1 << 11;
const SHRINKS: usize = 120;

/// A table stays longer than any sequence whose positions index it. No other size is a multiple of this.
const TABLE_ROWS: i64 = 23;

impl Search<'_> {
    /// Searches a small likeness. The real sizes get the last word, if they can be run.
    pub(in crate::engines::equivalence) fn at_any_size(
        &self,
        subjects: &Subjects,
        goal: Goal,
    ) -> Searched {
        let small = Some(subjects)
            .filter(|it| it.work > SMALL)
            .and_then(|it| it.shrunk(SMALL, SHRINKS));
        let mut searched = self.run(small.as_ref().unwrap_or(subjects), goal);
        let is_affordable =
            subjects.work <= limits::RUN_WORK / if goal == Goal::Edges { 64 } else { 4 };
        if small.is_some() && is_affordable {
            let is_clean = searched.difference.is_none() && searched.obstacle.is_none();
            let real = (!is_clean || goal != Goal::Edges)
                .then(|| self.run(subjects, if is_clean { Goal::Ordinary } else { goal }));
            match real {
                Some(real)
                    if real.difference.is_some() == is_clean || searched.obstacle.is_some() =>
                {
                    return real;
                }
                _ => {}
            }
        }
        // The witness is smallest at the smallest sizes at which the same still shows.
        let shows = searched.difference.is_some() || !searched.edges.is_empty();
        let smallest = Some(small.as_ref().unwrap_or(subjects))
            .filter(|_| shows)
            .and_then(|it| it.shrunk(0, SHRINKS));
        if let Some(mut least) = smallest.map(|it| self.run(&it, goal)) {
            if let Some((own, mut smaller)) = searched.difference.as_mut().zip(least.difference) {
                smaller.is_shrunk = true;
                *own = Witness {
                    is_shrunk: own.is_shrunk && !is_affordable,
                    ..smaller
                };
            }
            for (kind, witness) in &mut searched.edges {
                if let Some(place) = least.edges.iter().position(|(own, _)| own == kind) {
                    *witness = least.edges.swap_remove(place).1;
                }
            }
        }
        searched
    }
}

impl Subjects {
    /// With smaller sizes, until a run is no more than `work` or `tries` have failed. `None` if no size could shrink.
    ///
    /// Numbers that stand for sizes stay as they are, so the result is another pair of graphs, and only a likeness.
    pub(crate) fn shrunk(&self, work: u64, mut tries: usize) -> Option<Subjects> {
        let reads_memory = |site: Site<'_>| {
            site.operator
                .is_some_and(crate::ops::Operator::reads_memory_order)
        };
        if self.has_bodies() || self.sites().any(reads_memory) {
            return None;
        }
        let (mut best, mut below, mut turn) = (None::<Subjects>, i64::MAX, 0);
        let positions = self.positions();
        loop {
            let own = best.as_ref().unwrap_or(self);
            let sizes = own.graphs.iter().flat_map(sizes::of);
            let Some(from) = sizes
                .filter(|&size| size < below)
                .max()
                .filter(|_| own.work > work && tries > 0)
            else {
                return best;
            };
            // Sizes that differed should still differ.
            let wanted = match work {
                0 => [2, 3, 4, 8],
                _ if own.tables().any(|rows| rows == from) => [TABLE_ROWS; 4],
                _ => [[5, 3, 7, 6][turn % 4], 4, 2, 8],
            };
            let inner = own
                .of_one_side(places)
                .chain(positions.iter().map(|&it| it as f64))
                .map(|it| it as i64);
            let beyond = inner.filter(|&it| it < from).max().map(|it| it + 2);
            // Without the number that is written for it, a mean or a scale would be another.
            let is_written = own.of_one_side(numbers).any(|number| {
                let sizes = [number, number.recip(), number.powi(2), number.powi(-2)]
                    .map(|it| it.abs() / from as f64);
                sizes
                    .iter()
                    .any(|it| (0.9..1e6).contains(it) && (it - it.round()).abs() < 1e-4)
            });
            let keeps_positions = |to: &i64| {
                *to < from
                    && !(is_written && work > 0)
                    && !positions.iter().any(|it| (*to..from).contains(it))
            };
            let shrinks = wanted
                .into_iter()
                .chain(beyond)
                .filter(keeps_positions)
                .flat_map(|to| Shrink::everywhere(from, to).map(|shrink| (shrink, to)));
            let smaller = shrinks
                .take(tries)
                .inspect(|_| tries -= 1)
                .find_map(|(shrink, to)| {
                    own.after(shrink)
                        .filter(|it| it.keeps_places(own, to..from))
                });
            (best, below, turn) = (smaller.or(best), from, turn + 1);
        }
    }

    /// What only one side has.
    fn of_one_side(&self, literals: fn(Site<'_>) -> Vec<f64>) -> impl Iterator<Item = f64> {
        let [ours, theirs] = [0, 1].map(|side| {
            BTreeSet::from_iter(self.sites_of(side).flat_map(literals).map(f64::to_bits))
        });
        (&ours ^ &theirs).into_iter().map(f64::from_bits)
    }

    /// Whether no place that tells the sides apart has stayed in the range that was cut off.
    fn keeps_places(&self, before: &Subjects, cut: std::ops::Range<i64>) -> bool {
        let earlier = Vec::from_iter(before.of_one_side(places));
        !self
            .of_one_side(places)
            .any(|place| cut.contains(&(place as i64)) && earlier.contains(&place))
    }

    /// The numbers of rows that indices are looked up in.
    fn tables(&self) -> impl Iterator<Item = i64> {
        let lookups = self.sites().filter(|site| {
            site.operator
                .is_some_and(|it| it.packet() == "aten.embedding")
        });
        lookups.filter_map(|site| site.tensor_at(0)?.shape().first()?.as_int())
    }

    /// The integers that may be compared with a position, where the graphs count positions.
    fn positions(&self) -> Vec<i64> {
        let counts = |site: Site<'_>| {
            site.operator
                .is_some_and(|it| matches!(it.packet(), "prims.iota" | "aten.arange"))
        };
        let whole = self
            .constants
            .iter()
            .filter(|it| it.fract() == 0.0)
            .map(|it| it.abs() as i64);
        if self.sites().any(counts) {
            whole.collect()
        } else {
            Vec::new()
        }
    }

    fn after(&self, shrink: Shrink) -> Option<Subjects> {
        let mut graphs = <[Graph; 2]>::clone(&self.graphs);
        graphs.iter_mut().for_each(|graph| shrink.apply(graph));
        let is_resized = |(name, _): (&str, &Data)| {
            graphs[0]
                .find(name)
                .is_some_and(|id| graphs[0][id].claim() != self.graphs[0][id].claim())
        };
        if self.given.iter().any(is_resized) {
            return None;
        }
        let smaller = Subjects {
            is_shrunk: true,
            ..Subjects::new(
                graphs,
                self.sources.clone(),
                self.given.clone(),
                self.has_functions,
            )
        };
        // A size that falls to 1 or 0 would broadcast, or hide what lay there.
        let kinds = |site: Site<'_>| {
            let mut kinds = Vec::new();
            each_tensor(site.value(), &mut |ty| {
                kinds.extend(ty.shape().iter().map(|it| it.as_int().map(|it| it.min(2))))
            });
            kinds
        };
        let is_alike = self
            .sites()
            .zip(smaller.sites())
            .all(|(before, after)| kinds(before) == kinds(after));
        (smaller.is_well_typed()
            && is_alike
            && smaller.result_shapes_agree()
            && smaller.work < self.work)
            .then_some(smaller)
    }

    fn result_shapes_agree(&self) -> bool {
        let shapes = |side: usize| {
            let results = crate::engines::eval::returned(&self.graphs[side]).into_iter();
            results.map(move |id| {
                self.inferences[side]
                    .value(id?)
                    .as_tensor()
                    .map(TensorType::shape)
            })
        };
        shapes(0).eq(shapes(1))
    }
}

/// The integers of a call that may stand for a place along a dimension, such as the diagonal of a `tril`.
fn places(site: Site<'_>) -> Vec<f64> {
    let parameters = site
        .operator
        .map_or(&[][..], |operator| &operator.schema.parameters)
        .iter()
        .enumerate();
    let whole = parameters.filter(|(_, it)| {
        matches!(it.ty.base, Base::Int | Base::SymInt)
            && !it.name.contains("dim")
            && !["size", "shape"].contains(&it.name)
    });
    let given = whole
        .filter_map(|(index, _)| site.at(index))
        .flat_map(spread);
    given
        .filter_map(|arg| Some(arg.as_int()?.unsigned_abs() as f64))
        .collect()
}
