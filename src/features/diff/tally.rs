//! How the comparisons went, as a summary and an exit status.

use super::report::Graphs;
use super::runs::History;
use super::{not_compared, unprinted};
use crate::base::wording::{grouped, many};
use crate::command::Exit;
use crate::ir::Store;

#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub(super) graphs: usize,
    pub(super) differing: usize,
    pub(super) unreadable: usize,
    /// Pairs of files in which no difference was found, but of which a part is missing or was not read.
    pub(super) undecided: usize,
    /// Pairs of logs.
    pub(super) runs: usize,
    /// Frames, breaks, failed guards and limits that the runs do not have equally often.
    events: usize,
    /// Constants and submodules of graphs that are otherwise the same.
    unprinted: usize,
    /// Programs of archives, whose weights are not compared.
    archived: usize,
    /// Nodes that were added, removed and changed.
    nodes: [usize; 3],
    respelled: usize,
}

impl Tally {
    pub(super) fn add(&mut self, other: Tally) {
        self.graphs += other.graphs;
        self.differing += other.differing;
        self.unreadable += other.unreadable;
        self.undecided += other.undecided;
        self.runs += other.runs;
        self.events += other.events;
        self.unprinted += other.unprinted;
        self.archived += other.archived;
        self.nodes = std::array::from_fn(|kind| self.nodes[kind] + other.nodes[kind]);
        self.respelled += other.respelled;
    }

    pub(super) fn count_graphs(&mut self, own: &Graphs<'_>) {
        if own.is_told() {
            return;
        }
        self.graphs += 1;
        self.differing += usize::from(!own.changes.is_empty());
        self.unprinted += own.graphs[0]
            .filter(|_| own.changes.is_empty())
            .map_or(0, unprinted);
        let stores = own
            .graphs
            .map(|typed| typed.map(|typed| &typed.graph.printing.store));
        self.archived += usize::from(matches!(
            stores,
            [Some(Store::Archive(_)), Some(Store::Archive(_))]
        ));
        for change in &own.changes {
            match change.is_respelling {
                true => self.respelled += 1,
                false => self.nodes[change.kind() as usize] += 1,
            }
        }
    }

    pub(super) fn count_history(&mut self, history: &History) {
        self.runs += 1;
        self.events += history.events.len();
    }

    pub(super) fn exit(&self) -> Exit {
        match self {
            Tally {
                unreadable: 1.., ..
            } => Exit::Failed,
            _ if self.differing + self.events > 0 => Exit::Faults,
            Tally { undecided: 1.., .. } => Exit::Failed,
            _ => Exit::Clean,
        }
    }

    pub(super) fn summary(&self) -> String {
        let [added, removed, changed] = self.nodes;
        let nodes = format!(
            "{} added, {} removed, {} changed",
            many(added, "node"),
            grouped(removed),
            grouped(changed)
        );
        let nodes = match self.respelled {
            0 => nodes,
            some if self.nodes == [0; 3] => format!("only the spelling of {}", many(some, "node")),
            some => format!("{nodes}, {} respelled", grouped(some)),
        };
        let compared = match (self.graphs, self.differing) {
            (0, _) if self.runs > 0 => "No graph is in both logs.".into(),
            (0, _) => String::new(),
            (_, 0) if self.undecided > 0 => "No difference was found.".into(),
            (1, 0) => "The graphs are the same.".into(),
            (1, _) => format!("The graphs differ: {nodes}."),
            (all, 0) => format!("All {} graphs are the same.", grouped(all)),
            (all, 1) => format!("1 of {} graphs differs: {nodes}.", grouped(all)),
            (all, some) => format!(
                "{} of {} graphs differ: {nodes}.",
                grouped(some),
                grouped(all)
            ),
        };
        let sentences = [
            (compared.len(), compared),
            (
                self.events,
                format!(
                    "Frames, breaks and recompiles have {}.",
                    many(self.events, "difference")
                ),
            ),
            (
                self.undecided,
                format!(
                    "Lines are missing from {} of files, which may differ there.",
                    many(self.undecided, "pair")
                ),
            ),
            (self.unprinted, not_compared(self.unprinted)),
            (
                self.archived,
                "The archives' weights are not compared.".into(),
            ),
            (
                self.unreadable,
                format!("Could not read {}.", many(self.unreadable, "path")),
            ),
        ];
        let said = sentences.into_iter().filter(|(count, _)| *count > 0);
        Vec::from_iter(said.map(|(_, sentence)| sentence)).join(" ")
    }
}
