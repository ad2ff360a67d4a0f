//! A log holds each graph at several stages, so like is compared with like.

use std::collections::BTreeSet;

use super::{Groups, Mismatch, Schedule, compare};
use crate::base::diag::Severity;
use crate::ir::{Graph, OrderedMap};

/// One graph's collectives, and what its log says of it.
pub(crate) struct Printed {
    pub(crate) schedule: Schedule,
    pub(crate) rank: Option<usize>,
    stage: Option<String>,
    compile_id: Option<String>,
}

impl Printed {
    pub(crate) fn new(graph: &Graph, schedule: Schedule) -> Printed {
        let (stage, compile_id) = (graph.stage().map(Into::into), graph.compile_id().map(Into::into));
        Printed { schedule, rank: graph.rank().map(|rank| rank as usize), stage, compile_id }
    }

    /// Whether it takes the place of an earlier graph, and does not run after it.
    fn is_recompiled(&self) -> bool {
        self.compile_id.as_ref().and_then(|id| id.rsplit_once('/')).is_some_and(|(_, count)| !count.starts_with('0'))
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

/// `ranks` has each rank's graphs, in the order in which they were printed.
pub(crate) fn compare_stages(ranks: &[Vec<Printed>], groups: &Groups) -> Comparison {
    let is_single = ranks.iter().all(|graphs| graphs.len() == 1);
    let mut stages: OrderedMap<Option<&str>, Vec<Vec<&Printed>>> = OrderedMap::default();
    for (rank, graph) in
        ranks.iter().enumerate().flat_map(|(rank, graphs)| graphs.iter().map(move |graph| (rank, graph)))
    {
        stages.entry(graph.stage.as_deref().filter(|_| !is_single)).or_insert_with(|| vec![Vec::new(); ranks.len()])
            [rank]
            .push(graph);
    }
    let frames: Vec<_> = ranks.iter().map(|graphs| first_compiles(graphs.iter())).collect();
    let has_errors = |found: &[Mismatch]| found.iter().any(|mismatch| mismatch.finding.severity() == Severity::Error);
    let mut comparison = Comparison::default();
    for graphs in stages.values().filter(|graphs| graphs.iter().all(|own| !own.is_empty())) {
        // Ranks may break their graphs at different places, so a stage's graphs are joined. But where a cache has
        // spared a rank some of them, only those of one compile id are alike.
        let printed: Vec<_> = graphs.iter().map(|own| first_compiles(own.iter().copied())).collect();
        let is_joined = printed == frames || printed.windows(2).all(|pair| pair[0] == pair[1]);
        let mut runs: OrderedMap<Option<&str>, Vec<Option<Schedule>>> = OrderedMap::default();
        for (rank, graph) in
            graphs.iter().enumerate().flat_map(|(rank, own)| own.iter().map(move |graph| (rank, graph)))
        {
            let run = graph.compile_id.as_deref().filter(|_| !is_single && (graph.is_recompiled() || !is_joined));
            runs.entry(run).or_insert_with(|| vec![None; ranks.len()])[rank]
                .get_or_insert_default()
                .append(&graph.schedule);
        }
        let runs: Vec<Vec<&Schedule>> =
            runs.values().filter_map(|run| run.iter().map(Option::as_ref).collect()).collect();
        comparison.stages += usize::from(!runs.is_empty());
        comparison.collectives =
            comparison.collectives.max(runs.iter().flatten().map(|schedule| schedule.events.len()).sum());
        for run in runs {
            comparison.partial = comparison.partial.max(run.iter().filter(|schedule| schedule.is_partial()).count());
            let found = compare(&run, groups);
            if comparison.mismatches.is_empty() || (has_errors(&found) && !has_errors(&comparison.mismatches)) {
                comparison.mismatches = found;
            }
        }
    }
    comparison
}

fn first_compiles<'a>(graphs: impl Iterator<Item = &'a Printed>) -> BTreeSet<&'a str> {
    graphs.filter(|graph| !graph.is_recompiled()).filter_map(|graph| graph.compile_id.as_deref()).collect()
}
