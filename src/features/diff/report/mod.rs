//! The differences between two files, as text or as JSON.

mod json;
mod text;

pub(crate) use text::Options;

use super::runs::Placed;
use super::spelling::mark_respellings;
use super::{Change, Totals, compare};
use crate::infer::{Site, Typed};
use crate::output::File;
use crate::output::nodes::line_of;

/// Two files. Either may be missing, if they are from folders.
pub(crate) struct Compared<'a> {
    pub(crate) files: [Option<&'a File<'a>>; 2],
    /// Their top-level graphs, in order.
    pub(crate) graphs: Vec<Graphs<'a>>,
    /// Whether a graph needs its number beside each path.
    pub(crate) is_numbered: [bool; 2],
    /// Whether lines of either are missing.
    pub(crate) is_partial: bool,
    /// Whether they are logs whose frames, breaks or recompiles differ.
    pub(crate) has_events: bool,
}

pub(crate) struct Graphs<'a> {
    pub(crate) graphs: [Option<Typed<'a>>; 2],
    pub(crate) places: [Option<Placed>; 2],
    /// Whether one is in PyTorch's Python API and the other is not, so that their ATen calls are compared.
    pub(crate) is_lowered: bool,
    pub(crate) changes: Vec<Change<'a>>,
    /// The nodes that correspond, changed or not.
    pub(crate) pairs: Vec<[Site<'a>; 2]>,
    pub(crate) totals: [Totals; 2],
}

impl<'a> Graphs<'a> {
    /// Each graph comes as it is written, and in ATen calls.
    pub(super) fn of(
        both: [Option<(Typed<'a>, Typed<'a>)>; 2],
        places: [Option<Placed>; 2],
        may_lower: bool,
        needs_totals: bool,
    ) -> Self {
        let is_aten =
            both.map(|own| own.map(|(written, aten)| std::ptr::eq(written.graph, aten.graph)));
        let is_lowered = may_lower && matches!(is_aten, [Some(old), Some(new)] if old != new);
        let graphs =
            both.map(|own| own.map(|(written, aten)| if is_lowered { aten } else { written }));
        let mut pairs = Vec::new();
        let mut changes = compare(graphs[0], graphs[1], &mut pairs);
        if let ([Some(old), Some(new)], [Some(ours), Some(theirs)], false) =
            (graphs, both, changes.is_empty())
        {
            mark_respellings(&mut changes, &pairs, [old, new], [ours.1, theirs.1]);
        }
        let totals = [0, 1].map(|side| match graphs[side].zip(both[side]) {
            Some((own, (_, aten))) if needs_totals || !changes.is_empty() => Totals::of(own, aten),
            _ => Totals::EMPTY,
        });
        Graphs {
            graphs,
            places,
            is_lowered,
            changes,
            pairs,
            totals,
        }
    }

    /// Whether it is a graph of a compilation that came or went.
    pub(super) fn is_told(&self) -> bool {
        self.places.iter().flatten().any(|own| own.is_told)
    }
}

impl Compared<'_> {
    fn line(&self, side: usize, site: Option<Site<'_>>) -> Option<usize> {
        Some(line_of(self.files[side]?, site?.node().span()))
    }
}

/// The name of the subgraph that a node is in, if it is in one.
fn subgraph<'a>(graphs: &Graphs<'_>, site: Site<'a>) -> Option<&'a str> {
    graphs
        .graphs
        .iter()
        .flatten()
        .all(|top| !std::ptr::eq(top.graph, site.graph))
        .then(|| site.graph.name())
}
