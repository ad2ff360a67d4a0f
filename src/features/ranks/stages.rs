//! A log holds each graph at several stages, so like is compared with like.

use std::collections::BTreeSet;

use super::{Mismatch, Place, Schedule, compare};
use crate::base::diag::{Code, Diagnostic, Severity, Span};
use crate::engines::distributed::groups::Groups;
use crate::ir::{Graph, OrderedMap};

/// One graph's collectives, and what its log says of it.
pub(crate) struct Printed {
    pub(crate) schedule: Schedule,
    pub(crate) rank: Option<usize>,
    /// Where a rank has several files: what the names of those that belong together have in common.
    pub(crate) series: Option<String>,
    stage: Option<String>,
    compile_id: Option<String>,
}

impl Printed {
    pub(crate) fn new(graph: &Graph, schedule: Schedule) -> Printed {
        let (stage, compile_id) = (
            graph.stage().map(Into::into),
            graph.compile_id().map(Into::into),
        );
        Printed {
            schedule,
            rank: graph.rank().map(|rank| rank as usize),
            series: None,
            stage,
            compile_id,
        }
    }

    /// The function that was compiled, which is the same for each of its recompilations.
    fn frame(&self) -> Option<&str> {
        Some(self.compile_id.as_ref()?.rsplit_once('/')?.0)
    }

    /// Such graphs, as a forward and its backward, are parts of a step and not stages of one graph.
    fn is_known_by_file(&self) -> bool {
        self.stage.is_none() && self.series.is_some()
    }

    /// Whether it takes the place of an earlier graph, and does not run after it.
    fn is_recompiled(&self) -> bool {
        self.compile_id
            .as_ref()
            .and_then(|id| id.rsplit_once('/'))
            .is_some_and(|(_, count)| !count.starts_with('0'))
    }
}

#[derive(Default)]
pub(crate) struct Comparison {
    /// Those of the first stage that has errors. Later stages would repeat them.
    pub(crate) mismatches: Vec<Mismatch>,
    /// How many stages all ranks have.
    pub(crate) stages: usize,
    /// On all ranks together, in the stage that has most.
    pub(crate) collectives: usize,
    /// How many ranks have collectives that cannot be compared.
    pub(crate) partial: usize,
}

/// Some graphs of each rank.
type ByRank<'a> = Vec<Vec<&'a Printed>>;

/// `ranks` has each rank's graphs, in the order in which they were printed.
pub(crate) fn compare_stages(ranks: &[Vec<Printed>], groups: &Groups) -> Comparison {
    let all: ByRank<'_> = ranks.iter().map(|graphs| graphs.iter().collect()).collect();
    let is_single = ranks.iter().all(|graphs| graphs.len() == 1);
    let stages = split(&all, |graph| {
        graph
            .stage
            .as_deref()
            .or(graph.series.as_deref())
            .filter(|_| !is_single)
    });
    let frames: Vec<_> = ranks
        .iter()
        .map(|graphs| first_compiles(graphs.iter()))
        .collect();
    let (mut comparison, mut uncompared) = (Comparison::default(), OrderedMap::default());
    for stage in stages {
        // Ranks may break their graphs at different places, so a stage's graphs are joined. But where a cache has
        // spared a rank some of them, only those of one compile id are alike.
        let printed: Vec<_> = stage
            .iter()
            .map(|own| first_compiles(own.iter().copied()))
            .collect();
        let is_joined = printed == frames || printed.windows(2).all(|pair| pair[0] == pair[1]);
        let runs = split(&stage, |graph| {
            graph
                .compile_id
                .as_deref()
                .filter(|_| !is_single && (graph.is_recompiled() || !is_joined))
        });
        let (whole, lacking): (Vec<_>, Vec<_>) = runs
            .into_iter()
            .partition(|run| run.iter().all(|own| !own.is_empty()));
        for (graph, mismatch) in lacking.iter().filter_map(|run| not_compared(run, &stage)) {
            uncompared
                .entry((graph.is_recompiled(), mismatch.finding.code()))
                .or_insert(mismatch);
        }
        comparison.add_stage(&whole, groups);
    }
    comparison.mismatches.extend(uncompared.into_values());
    comparison
}

impl Comparison {
    fn add_stage(&mut self, runs: &[ByRank<'_>], groups: &Groups) {
        let has_errors = |found: &[Mismatch]| {
            found
                .iter()
                .any(|mismatch| mismatch.finding.severity() == Severity::Error)
        };
        let joined = |graphs: &Vec<&Printed>| {
            let mut schedule = Schedule::default();
            graphs
                .iter()
                .for_each(|graph| schedule.append(&graph.schedule));
            schedule
        };
        let (mut collectives, is_series) = (
            0,
            runs.iter()
                .flatten()
                .flatten()
                .any(|graph| graph.is_known_by_file()),
        );
        for run in runs {
            let schedules: Vec<Schedule> = run.iter().map(joined).collect();
            collectives += schedules
                .iter()
                .map(|schedule| schedule.events.len())
                .sum::<usize>();
            self.partial = self.partial.max(
                schedules
                    .iter()
                    .filter(|schedule| schedule.is_partial())
                    .count(),
            );
            let found = compare(&schedules.iter().collect::<Vec<_>>(), groups);
            if is_series {
                self.mismatches.extend(found);
            } else if self.mismatches.is_empty()
                || (has_errors(&found) && !has_errors(&self.mismatches))
            {
                self.mismatches = found;
            }
        }
        self.stages += usize::from(!runs.is_empty());
        self.collectives = if is_series {
            self.collectives + collectives
        } else {
            self.collectives.max(collectives)
        };
    }
}

/// The graphs with each key, in order of appearance.
fn split<'a>(graphs: &ByRank<'a>, key: impl Fn(&'a Printed) -> Option<&'a str>) -> Vec<ByRank<'a>> {
    let mut parts: OrderedMap<Option<&str>, ByRank<'a>> = OrderedMap::default();
    for (rank, &graph) in graphs
        .iter()
        .enumerate()
        .flat_map(|(rank, own)| own.iter().map(move |graph| (rank, graph)))
    {
        parts
            .entry(key(graph))
            .or_insert_with(|| vec![Vec::new(); graphs.len()])[rank]
            .push(graph);
    }
    parts.into_values().collect()
}

/// What to say of graphs that some rank has no counterpart of, unless they change nothing for the others.
fn not_compared<'a>(run: &ByRank<'a>, stage: &ByRank<'a>) -> Option<(&'a Printed, Mismatch)> {
    let absent = run.iter().position(Vec::is_empty)?;
    let differs = |&(rank, graph): &(usize, &Printed)| {
        let is_replaced = |earlier: &&&Printed| {
            graph.is_recompiled() && !earlier.is_recompiled() && earlier.frame() == graph.frame()
        };
        let earlier = stage[rank]
            .iter()
            .filter(is_replaced)
            .flat_map(|earlier| earlier.schedule.collectives());
        !graph.schedule.collectives().eq(earlier)
    };
    let (rank, graph) = run
        .iter()
        .enumerate()
        .flat_map(|(rank, own)| own.iter().map(move |&graph| (rank, graph)))
        .find(differs)?;
    let (code, message, help) = if graph.is_known_by_file() {
        let message = format!("rank {absent} has no graph like this one of rank {rank}");
        (
            Code::MissingRank,
            message,
            "give the same graphs for every rank",
        )
    } else if graph.is_recompiled() {
        let message = format!(
            "rank {rank} recompiles to a graph with other collectives, and rank {absent} does not"
        );
        (
            Code::UnjudgedCall,
            message,
            "the ranks hang or go wrong if one runs this graph while another runs the earlier one",
        )
    } else {
        let message = format!(
            "rank {absent} has printed no graph like this one of rank {rank}, so it was not compared"
        );
        (
            Code::UnjudgedCall,
            message,
            "the rank may have crashed, or a cache may have spared it the compilation",
        )
    };
    let finding = Diagnostic::new(code, message).with_help(help);
    let mismatch = match (graph.schedule.events.first(), graph.schedule.end) {
        (Some(event), _) => Mismatch::new(
            rank,
            event,
            finding.label(event.span, format!("rank {rank}: {}", event.collective)),
        ),
        (None, end) => {
            let (file, span): (usize, Span) = end?;
            Mismatch::at(
                Place { rank, file },
                finding.label(span, "it returns with no collective"),
            )
        }
    };
    Some((graph, mismatch))
}

fn first_compiles<'a>(graphs: impl Iterator<Item = &'a Printed>) -> BTreeSet<&'a str> {
    graphs
        .filter(|graph| !graph.is_recompiled())
        .filter_map(|graph| graph.compile_id.as_deref())
        .collect()
}
