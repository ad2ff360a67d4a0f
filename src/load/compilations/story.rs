//! What Dynamo did on one rank: its frames, where they broke, and why they were compiled again.

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use super::guards::{Cause, cause_of};
use super::{Compilation, Log};
use crate::source::remarks::{Function, GraphBreak, Guard, Remark, Said, SourceLine};
use crate::source::without_attempt;

#[derive(Default)]
pub(crate) struct Story<'a> {
    pub(crate) rank: Option<u32>,
    pub(crate) compilations: Vec<&'a Compilation>,
    /// By their numbers.
    pub(crate) frames: IndexMap<&'a str, Frame<'a>>,
    /// By their line and reason.
    pub(crate) breaks: IndexMap<(Option<&'a SourceLine>, &'a str), Tally<'a, GraphBreak>>,
    /// By their line, which is the function's first if the guard has none.
    pub(crate) guards: IndexMap<(Option<&'a SourceLine>, Cause<'a>), Tally<'a, Guard>>,
    pub(crate) limits: Vec<Limit<'a>>,
}

/// A function, or the rest of one after a graph break.
#[derive(Default)]
pub(crate) struct Frame<'a> {
    pub(crate) function: Option<&'a Function>,
    /// Its compile ids without their attempts, but for those that hit the limit.
    pub(crate) ids: IndexSet<&'a str>,
    /// Those of which the log names the failed guards.
    pub(crate) explained: IndexSet<&'a str>,
    pub(crate) compilations: Vec<&'a Compilation>,
    pub(crate) breaks: usize,
    pub(crate) seconds: Option<f64>,
}

/// How often one thing happened.
pub(crate) struct Tally<'a, T> {
    pub(crate) first: &'a T,
    pub(crate) count: usize,
    pub(crate) frames: IndexSet<&'a str>,
}

/// A frame that Dynamo compiles no more.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
pub(crate) struct Limit<'a> {
    pub(crate) frame: Option<&'a str>,
    pub(crate) function: Option<&'a Function>,
    pub(crate) setting: &'a str,
    pub(crate) value: u64,
}

impl Log {
    /// One for each rank, in their order.
    pub(crate) fn stories(&self) -> Vec<Story<'_>> {
        let mut stories: IndexMap<Option<u32>, Story<'_>> = IndexMap::new();
        for compilation in &self.compilations {
            let story = stories.entry(compilation.rank).or_default();
            story.compilations.push(compilation);
            if let Some(frame) = story.frame(compilation.compile_id.as_deref()) {
                frame.compilations.push(compilation);
            }
        }
        // Early versions give no compile id, and name the function in the same message.
        let mut named = None;
        let warns = |remark: &Remark| match &remark.said {
            Said::Break(own) => Some(own.is_warning),
            _ => None,
        };
        // A log that has the breaks has that of the warning once more.
        let has_breaks = self
            .remarks
            .iter()
            .any(|remark| warns(remark) == Some(false));
        for remark in self
            .remarks
            .iter()
            .filter(|remark| !has_breaks || warns(remark) != Some(true))
        {
            stories
                .entry(remark.rank)
                .or_default()
                .hear(remark, &mut named);
        }
        stories.sort_keys();
        for (&rank, story) in &mut stories {
            story.rank = rank;
            story
                .frames
                .sort_by_cached_key(|number, _| (number.len(), *number));
        }
        stories.into_values().collect()
    }
}

/// `3` of `3/1_2`.
fn frame_number(compile_id: &str) -> Option<&str> {
    Some(compile_id.rsplit_once('/')?.0)
}

impl<'a> Story<'a> {
    /// Whether frames broke and the log does not name the breaks. What follows a break is a frame that resumes.
    pub(crate) fn hides_breaks(&self) -> bool {
        let mut functions = self.frames.values().filter_map(|frame| frame.function);
        let mut calls = self.frames.values().filter_map(Frame::first_call);
        let is_resumed = |own: &Function| own.own_name().1;
        self.breaks.values().all(|tally| tally.first.is_warning)
            && (!self.breaks.is_empty() || functions.any(is_resumed) || calls.any(is_resumed))
    }

    fn frame(&mut self, compile_id: Option<&'a str>) -> Option<&mut Frame<'a>> {
        let frame = self.frames.entry(frame_number(compile_id?)?).or_default();
        frame.ids.insert(without_attempt(compile_id?));
        Some(frame)
    }

    fn hear(&mut self, remark: &'a Remark, named: &mut Option<&'a Function>) {
        let id = remark.compile_id.as_deref();
        let (number, mut unnumbered) = (
            id.and_then(frame_number),
            Frame {
                function: *named,
                ..Frame::default()
            },
        );
        let frame = self.frame(id).unwrap_or(&mut unnumbered);
        let function = frame.function;
        match &remark.said {
            Said::Frame(own) => (*named, frame.function) = (Some(own), Some(own)),
            Said::Seconds(seconds) => *frame.seconds.get_or_insert(0.0) += seconds,
            Said::Break(own) => {
                frame.breaks += 1;
                let tally = self.breaks.entry((own.at.as_ref(), &own.reason));
                tally.or_insert_with(|| Tally::of(own)).add(number);
            }
            Said::Recompile(guards) => {
                frame.explained.extend(id.map(without_attempt));
                let at = |guard: &'a Guard| guard.at.as_ref().or(function.map(|own| &own.at));
                let key = |guard: &'a Guard| (at(guard), cause_of(&guard.condition));
                // One guard fails for each earlier compilation, and most often the same one.
                let distinct =
                    IndexMap::<_, _>::from_iter(guards.iter().map(|guard| (key(guard), guard)));
                for (key, guard) in distinct {
                    self.guards
                        .entry(key)
                        .or_insert_with(|| Tally::of(guard))
                        .add(number);
                }
            }
            Said::Limit(setting, value) => {
                frame.ids.shift_remove(id.map_or("", without_attempt));
                self.limits.push(Limit {
                    frame: number,
                    function,
                    setting,
                    value: *value,
                });
            }
            Said::Metadata(..) | Said::CacheHit | Said::GeneratedCode => {}
        }
    }
}

impl<'a, T> Tally<'a, T> {
    fn of(first: &'a T) -> Self {
        Tally {
            first,
            count: 0,
            frames: IndexSet::new(),
        }
    }

    fn add(&mut self, frame: Option<&'a str>) {
        self.count += 1;
        self.frames.extend(frame);
    }
}

impl Frame<'_> {
    /// The line that its first graph begins with. That may lie in a function which this one calls.
    pub(crate) fn first_call(&self) -> Option<&Function> {
        self.compilations.iter().find_map(|own| own.first_call())
    }
}
