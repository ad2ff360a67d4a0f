//! The part of `fxi list` that says why a run took long to compile: frames, breaks, failed guards and gaps.

use std::cmp::Reverse;
use std::fmt::{self, Display};

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use super::advice;
use crate::base::arrange::Arrange;
use crate::base::wording::{commas, count, either, grouped, inert, many};
use crate::load::compilations::{Absence, Cause, Compilation, Gap, Limit, Log, Stage, Story};
use crate::output::table::table;
use crate::source::remarks::{Function, SourceLine};

/// How many compile ids, frames or ranks a sentence names.
const NAMED: usize = 6;

/// One rank's part of one log.
#[derive(Serialize)]
pub(super) struct ListedRun<'a> {
    pub(super) path: String,
    pub(super) rank: Option<u32>,
    frames: Vec<ListedFrame<'a>>,
    breaks: Vec<ListedBreak<'a>>,
    failed_guards: Vec<ListedGuard<'a>>,
    limits: Vec<ListedLimit<'a>>,
    compilations: Vec<ListedCompilation<'a>>,
    #[serde(skip)]
    hides_breaks: bool,
}

#[derive(Serialize)]
struct ListedFrame<'a> {
    frame: &'a str,
    function: Option<&'a Function>,
    first_call: Option<Function>,
    compiles: usize,
    breaks: usize,
    seconds: Option<f64>,
}

#[derive(PartialEq, Serialize)]
struct ListedBreak<'a> {
    at: Option<&'a SourceLine>,
    code: Option<&'a str>,
    reason: &'a str,
    explanation: Option<&'a str>,
    count: usize,
    frames: IndexSet<&'a str>,
    help: Vec<String>,
}

#[derive(PartialEq, Serialize)]
struct ListedGuard<'a> {
    at: Option<&'a SourceLine>,
    #[serde(flatten)]
    cause: Cause<'a>,
    /// As it first failed.
    guard: &'a str,
    count: usize,
    frames: IndexSet<&'a str>,
    help: Vec<String>,
}

#[derive(PartialEq, Serialize)]
struct ListedLimit<'a> {
    #[serde(flatten)]
    limit: Limit<'a>,
    help: Vec<String>,
}

#[derive(Serialize)]
struct ListedCompilation<'a> {
    compile_id: Option<&'a str>,
    graphs: Vec<ListedStage<'a>>,
    gaps: Vec<ListedGap>,
    generated_code: bool,
}

#[derive(Serialize)]
struct ListedStage<'a> {
    name: &'a str,
    path: String,
    number: usize,
}

#[derive(Serialize)]
struct ListedGap {
    #[serde(flatten)]
    gap: Gap,
    setting: Option<String>,
}

impl<'a> ListedRun<'a> {
    pub(super) fn new(log: &Log, story: &Story<'a>) -> Self {
        let frames = story.frames.iter().map(|(&number, frame)| ListedFrame {
            frame: number,
            function: frame.function,
            first_call: frame.first_call().cloned(),
            compiles: frame.ids.len(),
            breaks: frame.breaks,
            seconds: frame.seconds,
        });
        let mut breaks =
            Vec::from_iter(
                story
                    .breaks
                    .iter()
                    .map(|(&(at, reason), tally)| ListedBreak {
                        at,
                        code: tally.first.code.as_deref(),
                        reason,
                        explanation: tally.first.explanation.as_deref(),
                        count: tally.count,
                        frames: tally.frames.clone(),
                        help: advice::for_break(tally.first),
                    }),
            );
        let mut failed_guards =
            Vec::from_iter(
                story
                    .guards
                    .iter()
                    .map(|(&(at, cause), tally)| ListedGuard {
                        at,
                        cause,
                        guard: &tally.first.condition,
                        count: tally.count,
                        frames: tally.frames.clone(),
                        help: advice::for_guard(cause, tally.first),
                    }),
            );
        breaks.arrange_by(|own| Reverse(own.count));
        failed_guards.arrange_by(|own| Reverse(own.count));
        let limits = story.limits.iter().map(|&limit| ListedLimit {
            limit,
            help: advice::for_limit(&limit),
        });
        ListedRun {
            path: log.path.to_string_lossy().into(),
            rank: story.rank,
            frames: frames.collect(),
            breaks,
            failed_guards,
            limits: limits.collect(),
            hides_breaks: story.hides_breaks(),
            compilations: story
                .compilations
                .iter()
                .map(|own| ListedCompilation::new(own))
                .collect(),
        }
    }

    /// Whether two ranks went through the same, apart from how long it took.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        let frame = |own: &ListedFrame<'a>| (own.frame, own.function, own.compiles);
        self.frames
            .iter()
            .map(frame)
            .eq(other.frames.iter().map(frame))
            && (&self.breaks, &self.failed_guards, &self.limits)
                == (&other.breaks, &other.failed_guards, &other.limits)
            && self.gaps() == other.gaps()
    }

    /// With the compile ids that have each.
    fn gaps(&self) -> IndexMap<Gap, IndexSet<&'a str>> {
        let mut all: IndexMap<Gap, IndexSet<&str>> = IndexMap::new();
        for compilation in &self.compilations {
            for listed in &compilation.gaps {
                all.entry(listed.gap)
                    .or_default()
                    .extend(compilation.compile_id);
            }
        }
        all.sort_by_key(|gap, _| gap.stage);
        all
    }

    /// A sentence for each reason why the log lacks something.
    fn what_is_missing(&self) -> String {
        let mut stages: IndexMap<(String, String), Vec<Stage>> = IndexMap::new();
        for (gap, ids) in self.gaps() {
            let of = match ids.is_empty() || gap.cause == Absence::NotLogged {
                true => String::new(),
                false => format!(" of {}", inert(&some_of(&ids))),
            };
            stages
                .entry((of, gap.explanation()))
                .or_default()
                .push(gap.stage);
        }
        let breaks = "Frames broke, and the log does not name each break; TORCH_LOGS=graph_breaks prints them.\n";
        let graphs = (stages.into_iter())
            .map(|((of, why), stages)| format!("The {} graph{of} {why}.\n", either(stages)));
        self.hides_breaks
            .then(|| breaks.into())
            .into_iter()
            .chain(graphs)
            .collect()
    }

    /// Paragraphs, each of which ends in a line break.
    pub(super) fn paragraphs(&self) -> Vec<String> {
        let headings = [
            "frame",
            "function",
            "where",
            ">compiles",
            ">breaks",
            ">seconds",
        ];
        let frames = (!self.frames.is_empty())
            .then(|| table(headings, self.frames.iter().map(ListedFrame::row)));
        let gaps = self.what_is_missing();
        (frames.into_iter())
            .chain(self.limits.iter().map(ToString::to_string))
            .chain(self.breaks.iter().map(ToString::to_string))
            .chain(self.failed_guards.iter().map(ToString::to_string))
            .chain((!gaps.is_empty()).then_some(gaps))
            .collect()
    }
}

impl<'a> ListedCompilation<'a> {
    fn new(compilation: &'a Compilation) -> Self {
        let graphs = compilation.graphs.iter().map(|graph| ListedStage {
            name: &graph.name,
            path: graph.path.to_string_lossy().into(),
            number: graph.number,
        });
        let gaps = compilation.gaps.iter().map(|&gap| ListedGap {
            gap,
            setting: gap.setting(),
        });
        ListedCompilation {
            compile_id: compilation.compile_id.as_deref(),
            graphs: graphs.collect(),
            gaps: gaps.collect(),
            generated_code: compilation.has_generated_code,
        }
    }
}

impl ListedFrame<'_> {
    fn row(&self) -> [String; 6] {
        let (function, at) = match (self.function, &self.first_call) {
            (Some(own), _) => (own.to_string(), own.at.to_string()),
            (_, Some(call)) => ("-".into(), format!("first call at {} in {call}", call.at)),
            _ => ("-".into(), "-".into()),
        };
        [
            self.frame.into(),
            function,
            at,
            grouped(self.compiles),
            if self.breaks == 0 {
                "-".into()
            } else {
                grouped(self.breaks)
            },
            self.seconds
                .map_or("-".into(), |seconds| format!("{seconds:.1}")),
        ]
    }
}

/// "0, 1, 2, 3, 4, 5 and 9 more"
pub(super) fn some_of<T: Display>(all: &IndexSet<T>) -> String {
    let named = commas(all.iter().take(NAMED));
    match all.len().saturating_sub(NAMED) {
        0 => named.to_string(),
        more => format!("{named} and {} more", grouped(more)),
    }
}

/// "3 recompiles at model.py:12, in frames 4, 5"
fn happened(times: usize, noun: &str, at: Option<&SourceLine>, frames: &IndexSet<&str>) -> String {
    let at = at.map(|at| format!(" at {at}")).unwrap_or_default();
    let within = match frames.len() {
        0 => String::new(),
        1 => format!(", in frame {}", frames[0]),
        _ => format!(", in frames {}", some_of(frames)),
    };
    format!("{}{at}{within}", many(times, noun))
}

fn paragraph(
    f: &mut fmt::Formatter<'_>,
    heading: &str,
    details: &[Option<&str>],
    help: &[String],
) -> fmt::Result {
    writeln!(f, "{}", inert(heading))?;
    details
        .iter()
        .flatten()
        .try_for_each(|detail| writeln!(f, "  {}", inert(detail)))?;
    help.iter()
        .try_for_each(|advice| writeln!(f, "  help: {}", inert(advice)))
}

impl Display for ListedBreak<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let heading = format!(
            "{}: {}",
            happened(self.count, "graph break", self.at, &self.frames),
            self.reason
        );
        paragraph(f, &heading, &[self.code.or(self.explanation)], &self.help)
    }
}

impl Display for ListedGuard<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let heading = format!(
            "{}: {}",
            happened(self.count, "recompile", self.at, &self.frames),
            self.cause
        );
        let guard = Some(self.guard).filter(|&guard| guard != self.cause.subject);
        paragraph(f, &heading, &[guard], &self.help)
    }
}

impl Display for ListedLimit<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Limit {
            frame,
            function,
            value,
            ..
        } = self.limit;
        let frame = frame.map_or("A frame".into(), |number| format!("Frame {number}"));
        let function = function
            .map(|own| format!(", {own} at {},", own.at))
            .unwrap_or_default();
        let heading = format!(
            "{frame}{function} hit the limit of {}, so its new variants run uncompiled",
            count(value, "compilation")
        );
        paragraph(f, &heading, &[], &self.help)
    }
}
