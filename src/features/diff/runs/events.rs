//! The frames, graph breaks and recompilations that only one of two runs has, or that it has more often.

use std::hash::Hash;

use indexmap::IndexMap;
use serde::Serialize;

use super::{History, Unit, file_name};
use crate::base::wording::{grouped, many};
use crate::features::diff::Kind;
use crate::load::compilations::Story;
use crate::source::remarks::SourceLine;

#[derive(Serialize)]
pub(crate) struct Event {
    pub(crate) kind: Kind,
    what: Subject,
    /// Where the runs have several.
    rank: Option<u32>,
    /// A frame's number and function, a break's reason, or what a guard saw change.
    name: String,
    at: Option<SourceLine>,
    /// How often it happened in each run. Of a frame, how often it was compiled.
    old: usize,
    new: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Subject {
    Frame,
    Break,
    Recompile,
    Limit,
}

/// What one run says of one thing: what it is known by in both, its name, its line and its count.
type Told<'a, K> = (K, String, Option<&'a SourceLine>, usize);

impl Event {
    fn new(
        what: Subject,
        rank: Option<u32>,
        name: String,
        at: Option<&SourceLine>,
        [old, new]: [usize; 2],
    ) -> Option<Event> {
        let kind = match (old, new) {
            _ if old == new => return None,
            (0, _) => Kind::Added,
            (_, 0) => Kind::Removed,
            _ => Kind::Changed,
        };
        Some(Event {
            kind,
            what,
            rank,
            name,
            at: at.cloned(),
            old,
            new,
        })
    }

    pub(crate) fn sentence(&self) -> String {
        let at = self
            .at
            .as_ref()
            .map(|at| format!(" at {at}"))
            .unwrap_or_default();
        let rank = self
            .rank
            .map(|rank| format!(", on rank {rank}"))
            .unwrap_or_default();
        let times = |noun: &str| match self.kind {
            Kind::Changed => format!("{} → {} {noun}s", grouped(self.old), grouped(self.new)),
            _ => many(self.old + self.new, noun),
        };
        let name = &self.name;
        match self.what {
            Subject::Frame => format!("{name}{at}{rank}: {}", times("compilation")),
            Subject::Break => format!("{}{at}{rank}: {name}", times("graph break")),
            Subject::Recompile => format!("{}{at}{rank}: {name}", times("recompile")),
            Subject::Limit => format!("{name}{at}{rank} hits the limit of recompilations"),
        }
    }
}

pub(super) fn of_frames(frames: [Option<&Unit<'_>>; 2], rank: Option<u32>) -> Option<Event> {
    let own = frames[1].or(frames[0])?;
    let name = match (own.number, own.function) {
        (Some(number), Some(function)) => format!("frame {number}, {function}"),
        (Some(number), None) => format!("frame {number}"),
        (None, _) => "a frame".into(),
    };
    let (name, at) = match (own.function, own.first_call()) {
        (None, Some(call)) => (format!("{name}, starting in {call}"), Some(&call.at)),
        (function, _) => (name, function.map(|own| &own.at)),
    };
    Event::new(
        Subject::Frame,
        rank,
        name,
        at,
        frames.map(|frame| frame.map_or(0, |own| own.compiles)),
    )
}

impl History {
    /// A cause is known by its file and its words, since its line moves with every edit above it.
    pub(super) fn add_causes(&mut self, stories: [&Story<'_>; 2], rank: Option<u32>) {
        fn file(at: Option<&SourceLine>) -> Option<&str> {
            at.map(|at| file_name(&at.file))
        }
        let breaks = stories.map(|story| {
            let each = story.breaks.iter().map(|(&(at, reason), tally)| {
                let code = tally.first.code.as_deref().map(str::trim);
                ((file(at), code, reason), reason.into(), at, tally.count)
            });
            (!story.hides_breaks()).then(|| Vec::from_iter(each))
        });
        let guards = stories.map(|story| {
            let each = (story.guards.iter()).map(|(&(at, cause), tally)| {
                ((file(at), cause), cause.to_string(), at, tally.count)
            });
            let is_recompiled = story.frames.values().any(|frame| frame.ids.len() > 1);
            Some(Vec::from_iter(each)).filter(|all| !all.is_empty() || !is_recompiled)
        });
        let limits = stories.map(|story| {
            let each = story.limits.iter().map(|limit| {
                let (name, at) = (
                    limit.function.map(ToString::to_string),
                    limit.function.map(|own| &own.at),
                );
                (
                    (file(at), name.clone()),
                    name.unwrap_or("a frame".into()),
                    at,
                    1,
                )
            });
            Some(Vec::from_iter(each))
        });
        if let Some(side) = self.add_counts(Subject::Break, breaks, rank) {
            self.lacks(
                side,
                "the graph breaks are not logged; TORCH_LOGS=graph_breaks prints them",
            );
        }
        if let Some(side) = self.add_counts(Subject::Recompile, guards, rank) {
            self.lacks(
                side,
                "the failed guards are not logged; TORCH_LOGS=recompiles prints them",
            );
        }
        self.add_counts(Subject::Limit, limits, rank);
    }

    /// A run has `None` if it had such things and its log does not name them. If only one is so, gives its side.
    fn add_counts<K: Hash + Eq>(
        &mut self,
        what: Subject,
        told: [Option<Vec<Told<'_, K>>>; 2],
        rank: Option<u32>,
    ) -> Option<usize> {
        let both = match told {
            [Some(old), Some(new)] => [old, new],
            [None, None] => return None,
            [old, _] => return Some(usize::from(old.is_some())),
        };
        let mut counted = IndexMap::new();
        for (side, all) in both.into_iter().enumerate() {
            for (key, name, at, count) in all {
                let entry = counted.entry(key).or_insert((name, at, [0; 2]));
                (entry.1, entry.2[side]) = (at, entry.2[side] + count);
            }
        }
        let events = counted
            .into_values()
            .filter_map(|(name, at, counts)| Event::new(what, rank, name, at, counts));
        self.events.extend(events);
        None
    }
}
