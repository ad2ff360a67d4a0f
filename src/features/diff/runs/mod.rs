//! Pairs the graphs of two runs by rank, frame, compilation and stage. Start at [`Alignment::of`].
//!
//! Frames are numbered as Dynamo meets them, so one more shifts all the later numbers. A frame is therefore known by its
//! function, and by what its graphs hold.

mod events;
mod likeness;

use std::ffi::OsStr;
use std::path::Path;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

use self::events::Event;
use self::likeness::{Sketch, pair_up};
use crate::ir::Graph;
use crate::load::compilations::{Compilation, Printed, Run, Stage, Story};
use crate::source::remarks::Function;

/// The overlap, in percent, from which frames are the same where nothing names their functions.
const ALIKE: u32 = 30;
/// The same for frames whose functions have different names.
const RENAMED: u32 = 70;

/// A run, with what its graphs hold.
#[derive(Default)]
pub(super) struct Side {
    pub(super) run: Run,
    sketches: FxHashMap<(Arc<Path>, usize), Sketch>,
}

pub(super) struct Alignment {
    pub(super) pairs: Vec<[Option<Placed>; 2]>,
    pub(super) history: History,
}

/// How two runs differ besides their graphs.
#[derive(Default, serde::Serialize)]
pub(super) struct History {
    pub(super) old: String,
    pub(super) new: String,
    pub(super) events: Vec<Event>,
    /// What only one of the logs tells.
    pub(super) not_compared: IndexSet<String>,
}

impl History {
    fn lacks(&mut self, side: usize, what: &str) {
        self.not_compared
            .insert(format!("in {}, {what}", [&self.old, &self.new][side]));
    }
}

/// A graph in its run.
#[derive(Clone)]
pub(crate) struct Placed {
    pub(crate) path: Arc<Path>,
    pub(crate) number: usize,
    /// As a selector has it: `0/1:backward@2`.
    pub(crate) name: Option<String>,
    /// Whether an event already says that its compilation came or went.
    pub(crate) is_told: bool,
}

/// A frame, or a compilation of which the log does not name the frame.
struct Unit<'a> {
    number: Option<&'a str>,
    function: Option<&'a Function>,
    compiles: usize,
    compilations: Vec<(&'a Compilation, Sketch)>,
    sketch: Sketch,
}

impl Side {
    pub(super) fn note(&mut self, path: &Path, number: usize, graph: &Graph) {
        self.sketches
            .insert((path.into(), number), Sketch::of(graph));
    }

    fn has_remarks(&self) -> bool {
        self.run.logs.iter().any(|log| !log.remarks.is_empty())
    }

    /// Each with the last part of its log's path.
    fn stories(&self) -> Vec<(Story<'_>, Option<&OsStr>)> {
        let logs = self.run.logs.iter();
        logs.flat_map(|log| {
            log.stories()
                .into_iter()
                .map(|story| (story, log.path.file_name()))
        })
        .collect()
    }

    /// Unless both logs have messages, only a compilation with a graph can be seen in both.
    fn units<'a>(&self, story: &Story<'a>, both_have_remarks: bool) -> Vec<Unit<'a>> {
        let unit = |compilations: &[&'a Compilation]| {
            let kept = compilations.iter().filter(|own| !own.is_abandoned());
            let compilations = Vec::from_iter(kept.map(|&own| (own, self.sketch(own))));
            let ids = IndexSet::<_>::from_iter(compilations.iter().map(|(own, _)| own.frame_id()));
            Unit {
                number: None,
                function: None,
                compiles: ids.len(),
                sketch: (compilations.iter()).fold(Sketch::default(), |all, own| all.union(own.1)),
                compilations,
            }
        };
        let frames = story.frames.iter().map(|(&number, frame)| {
            let own = unit(&frame.compilations);
            Unit {
                number: Some(number),
                function: frame.function,
                compiles: if both_have_remarks {
                    frame.ids.len()
                } else {
                    own.compiles
                },
                ..own
            }
        });
        let frameless = story
            .compilations
            .iter()
            .filter(|own| own.compile_id.is_none());
        let all = frames.chain(frameless.map(|&own| unit(&[own])));
        all.filter(|own| own.compiles > 0).collect()
    }

    fn sketch(&self, compilation: &Compilation) -> Sketch {
        let key = |graph: &Printed| (Arc::clone(&graph.path), graph.number);
        let each = compilation
            .graphs
            .iter()
            .filter_map(|graph| self.sketches.get(&key(graph)));
        each.fold(Sketch::default(), |all, &own| all.union(own))
    }
}

impl Alignment {
    /// `None` unless both runs tell of compilations.
    pub(super) fn of(sides: [&Side; 2], [old, new]: [String; 2]) -> Option<Alignment> {
        let stories = sides.map(Side::stories);
        if stories.iter().any(Vec::is_empty) {
            return None;
        }
        let history = History {
            old,
            new,
            ..History::default()
        };
        let mut alignment = Alignment {
            pairs: Vec::new(),
            history,
        };
        let have_remarks = sides.iter().all(|side| side.has_remarks());
        let is_one_each = stories.iter().all(|all| all.len() == 1);
        let same_rank = |a: &(Story<'_>, _), b: &(Story<'_>, _)| {
            (is_one_each || a.0.rank == b.0.rank).then_some(u32::from(a.1 == b.1))
        };
        for pair in pair_up([&stories[0], &stories[1]], same_rank) {
            let pair = pair.map(|own| Some(&own?.0));
            let units = [0, 1].map(|side| {
                pair[side].map_or(Vec::new(), |own| sides[side].units(own, have_remarks))
            });
            let rank = pair[1]
                .or(pair[0])
                .and_then(|story| story.rank)
                .filter(|_| !is_one_each);
            let is_one_each = units.iter().all(|all| all.len() == 1);
            for frames in pair_up([&units[0], &units[1]], |a, b| {
                a.likeness(b).or(is_one_each.then_some(0))
            }) {
                alignment.add_frames(frames, rank);
            }
            if let [Some(old), Some(new)] = pair {
                alignment.history.add_causes([old, new], rank);
            }
        }
        let [old, new] =
            sides.map(|side| Vec::from_iter(side.run.logs.iter().flat_map(|log| &log.unstaged)));
        let in_order = (0..old.len().max(new.len())).map(|place| [old.get(place), new.get(place)]);
        alignment
            .pairs
            .extend(in_order.map(|pair| pair.map(|graph| Some(placed(graph?, None)))));
        Some(alignment)
    }

    fn add_frames(&mut self, frames: [Option<&Unit<'_>>; 2], rank: Option<u32>) {
        let event = events::of_frames(frames, rank);
        let [old, new] = frames.map(|frame| frame.map_or(&[][..], |own| &own.compilations));
        for compilations in pair_up([old, new], |a, b| Some(a.1.overlap(&b.1))) {
            let (earlier, is_lone) = (self.pairs.len(), compilations.iter().any(Option::is_none));
            self.add_stages(compilations.map(|own| Some(own?.0)));
            let added = self.pairs[earlier..].iter_mut().flatten().flatten();
            added.for_each(|graph| graph.is_told = is_lone && event.is_some());
        }
        self.history.events.extend(event);
    }

    fn add_stages(&mut self, compilations: [Option<&Compilation>; 2]) {
        let mut stages: IndexMap<_, [Option<&Printed>; 2]> = IndexMap::new();
        for (side, compilation) in compilations.iter().enumerate() {
            let mut seen = FxHashMap::<String, usize>::default();
            for graph in compilation.iter().flat_map(|own| &own.graphs) {
                // An inference graph is a forward.
                let name = graph.name.replace("inference", "forward");
                let earlier = *seen
                    .entry(name.clone())
                    .and_modify(|times| *times += 1)
                    .or_default();
                stages.entry((name, earlier)).or_default()[side] = Some(graph);
            }
        }
        let mut stages = Vec::from_iter(stages.into_values());
        if let [Some(_), Some(_)] = compilations {
            pair_across_levels(&mut stages);
        }
        for graphs in stages {
            let lone = (0..2).find_map(|side| {
                Some((side, compilations[side].filter(|_| graphs[side].is_none())?))
            });
            let reason = lone.and_then(|(side, lacking)| {
                Some((side, why_unprinted(graphs[1 - side]?, lacking)?))
            });
            match reason {
                Some((side, reason)) => self.history.lacks(side, &reason),
                None => self
                    .pairs
                    .push([0, 1].map(|side| Some(placed(graphs[side]?, compilations[side])))),
            }
        }
    }
}

/// Where two logs have no stage in common, their earliest forward graphs are compared.
fn pair_across_levels(stages: &mut Vec<[Option<&Printed>; 2]>) {
    let is_forward = |graph: &Printed| {
        !matches!(
            graph.stage,
            Stage::Joint | Stage::Backward | Stage::PostGradBackward | Stage::Other
        )
    };
    let first = |side: usize| {
        stages
            .iter()
            .position(|pair| pair[side].is_some_and(is_forward))
    };
    if !stages.iter().any(|pair| pair.iter().all(Option::is_some))
        && let (Some(old), Some(new)) = (first(0), first(1))
    {
        stages[old][1] = stages[new][1];
        stages.remove(new);
    }
}

/// Why a compilation's log lacks the counterpart of `graph`. `None` if it has none, as inference has no backward.
fn why_unprinted(graph: &Printed, lacking: &Compilation) -> Option<String> {
    if graph.stage == Stage::Other {
        return Some(format!("the {} graph is not logged", graph.name));
    }
    let [stage, forward] = [
        graph.stage.to_string(),
        graph.name.replace("inference", "forward"),
    ];
    let is_its = |own: String| own == stage || own.replace("inference", "forward") == forward;
    let gap = lacking
        .gaps
        .iter()
        .find(|gap| is_its(gap.stage.to_string()));
    // With only Dynamo's graphs, a log does not show whether it trains.
    let unknown = || {
        lacking
            .gaps
            .iter()
            .find(|gap| gap.stage == Stage::Inference)
    };
    gap.or_else(unknown).map(ToString::to_string)
}

fn placed(graph: &Printed, compilation: Option<&Compilation>) -> Placed {
    let name = compilation.map(|own| {
        let frame = own.frame_id().map(|id| format!("{id}:"));
        let rank = own.rank.map(|rank| format!("@{rank}"));
        format!(
            "{}{}{}",
            frame.unwrap_or_default(),
            graph.name,
            rank.unwrap_or_default()
        )
    });
    Placed {
        path: Arc::clone(&graph.path),
        number: graph.number,
        name,
        is_told: false,
    }
}

impl Unit<'_> {
    fn first_call(&self) -> Option<&Function> {
        self.compilations
            .iter()
            .find_map(|(own, _)| own.first_call())
    }

    /// A log names a frame's function only on request. Without that, the function of its first call stands in.
    fn likeness(&self, other: &Unit<'_>) -> Option<u32> {
        let overlap = self.sketch.overlap(&other.sketch);
        let named = self.function.zip(other.function);
        let guessed = || {
            self.first_call()
                .or(self.function)
                .zip(other.first_call().or(other.function))
        };
        match named.or_else(guessed) {
            Some((ours, theirs))
                if ours.own_name() == theirs.own_name()
                    && file_name(&ours.at.file) == file_name(&theirs.at.file) =>
            {
                Some(200 + 2 * overlap + u32::from(ours.at.line == theirs.at.line))
            }
            Some(_) => (overlap >= RENAMED).then_some(overlap),
            None if self.compilations.is_empty() && other.compilations.is_empty() => Some(0),
            None => (overlap >= ALIKE).then_some(overlap),
        }
    }
}

/// Two checkouts, or two machines, keep one file in different folders.
fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}
