//! How much memory is live at each step, and where that is greatest.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::{Cost, Role, Storage};
use crate::base::arrange::Arrange;
use crate::ir::OrderedMap;
use crate::ir::sym::Dim;

/// A symbolic peak is the greatest of at most this many formulas. With more it is unknown.
const RIVALS: usize = 8;

/// The most memory that is live at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Peak {
    /// How much.
    pub bytes: Dim,
    /// The first step at which that much is live. `None` if there is no step, or if it depends on unknown sizes.
    pub step: Option<usize>,
}

/// A sum of sizes that can lose a term again. Numbers stay apart from formulas, of which there are then few.
#[derive(Clone, Copy)]
pub(super) struct Level {
    pub(super) number: i128,
    pub(super) formula: Dim,
    unknown: isize,
}

impl Level {
    const EMPTY: Level = Level {
        number: 0,
        formula: Dim::ZERO,
        unknown: 0,
    };

    fn add(&mut self, bytes: Dim, sign: i8) {
        match bytes.as_int() {
            Some(bytes) => self.number += i128::from(bytes) * i128::from(sign),
            None if bytes.is_known() => self.formula = self.formula + bytes * i64::from(sign),
            None => self.unknown += isize::from(sign),
        }
    }

    fn bytes(self) -> Dim {
        i64::try_from(self.number)
            .ok()
            .filter(|_| self.unknown == 0)
            .map_or(Dim::UNKNOWN, |number| self.formula + number)
    }
}

impl<'a> Cost<'a> {
    /// For each step, the bytes that are live during it, on all devices together.
    pub fn timeline(&self) -> Vec<Dim> {
        self.timeline_of(|_| true)
    }

    /// The peak on all devices together.
    pub fn peak(&self) -> Peak {
        self.peak_of(|_| true)
    }

    /// The storages that are live during a step, largest first.
    pub fn live_at(&self, step: usize) -> Vec<&Storage<'a>> {
        let mut live: Vec<&Storage> = self
            .storages
            .iter()
            .filter(|storage| storage.live.contains(&step) && !storage.bytes.is(0))
            .collect();
        live.arrange_by(|storage| Reverse(magnitude(storage.bytes)));
        live
    }

    pub(crate) fn timeline_of(&self, counts: impl Fn(&Storage<'_>) -> bool) -> Vec<Dim> {
        let levels = self.levels(self.storages.iter().filter(|storage| counts(storage)));
        levels.take(self.steps.len()).map(Level::bytes).collect()
    }

    pub(crate) fn peak_of(&self, counts: impl Fn(&Storage<'_>) -> bool) -> Peak {
        if self.steps.is_empty() {
            return Peak {
                bytes: self
                    .storages
                    .iter()
                    .filter(|storage| counts(storage))
                    .map(|storage| storage.bytes)
                    .sum(),
                step: None,
            };
        }
        let unknown = Peak {
            bytes: Dim::UNKNOWN,
            step: None,
        };
        let mut highest: OrderedMap<Dim, (Level, usize)> = OrderedMap::default();
        for (step, level) in self
            .levels(self.storages.iter().filter(|storage| counts(storage)))
            .enumerate()
        {
            if level.unknown > 0 {
                return unknown;
            }
            let best = highest.entry(level.formula).or_insert((level, step));
            if level.number > best.0.number {
                *best = (level, step);
            }
        }
        // Taking the largest first leaves the fewest comparisons.
        let mut candidates: Vec<(Dim, usize)> = highest
            .values()
            .map(|&(level, step)| (level.bytes(), step))
            .collect();
        candidates.arrange_by(|&(bytes, step)| (Reverse(magnitude(bytes)), step));
        let mut rivals: Vec<(Dim, usize)> = Vec::new();
        for (bytes, step) in candidates {
            if !rivals.iter().any(|rival| rival.0.at_least(bytes).is_yes()) {
                rivals.push((bytes, step));
            }
            if rivals.len() > RIVALS {
                return unknown;
            }
        }
        match rivals[..] {
            [(bytes, step)] => Peak {
                bytes,
                step: Some(step).filter(|_| bytes.is_known()),
            },
            _ => Peak {
                bytes: rivals
                    .iter()
                    .map(|rival| rival.0)
                    .reduce(Dim::max)
                    .unwrap_or(Dim::UNKNOWN),
                step: None,
            },
        }
    }

    /// The sum of some storages at each step. With no step, there is one sum of them all.
    pub(super) fn levels<'s>(
        &'s self,
        storages: impl Iterator<Item = &'s Storage<'a>>,
    ) -> impl Iterator<Item = Level> {
        let mut changes = vec![Level::EMPTY; self.steps.len().max(1) + 1];
        for storage in storages {
            let live = if self.steps.is_empty() {
                0..1
            } else {
                storage.live.clone()
            };
            if !live.is_empty() {
                changes[live.start].add(storage.bytes, 1);
                changes[live.end].add(storage.bytes, -1);
            }
        }
        changes.pop();
        changes.into_iter().scan(Level::EMPTY, |level, change| {
            level.number += change.number;
            level.unknown += change.unknown;
            if !change.formula.is(0) {
                level.formula = level.formula + change.formula;
            }
            Some(*level)
        })
    }
}

/// The bytes of some storages, by what they are for.
pub(crate) fn split(storages: &[&Storage<'_>]) -> BTreeMap<Role, Dim> {
    let mut split = BTreeMap::new();
    for storage in storages {
        let total = split.entry(storage.role).or_insert(Dim::ZERO);
        *total = *total + storage.bytes;
    }
    split
}

/// Ranks figures for display: a formula as if its symbols were large, and an unknown figure above all.
pub(crate) fn magnitude(figure: Dim) -> i64 {
    const LARGE: i64 = 1024;
    figure
        .as_int()
        .or_else(|| figure.substitute(&|_| Some(LARGE.into())).as_int())
        .unwrap_or(i64::MAX)
}
