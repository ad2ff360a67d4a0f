//! What a command that compares two graphs hands to the page. Start at [`Comparison`].

use serde::Serialize;

use super::{Address, View};
use crate::infer::{Site, Typed};

/// Two graphs that are shown side by side. Their nodes may be those of subgraphs, or of any other graph of the page.
pub(crate) struct Comparison<'a> {
    /// One is missing if the other has no counterpart.
    pub(crate) graphs: [Option<Typed<'a>>; 2],
    pub(crate) verdict: Verdict,
    /// What the command has to say of the whole, a sentence each.
    pub(crate) notes: Vec<String>,
    /// The nodes that correspond. They are folded away unless they are in a window.
    pub(crate) pairs: Vec<[Site<'a>; 2]>,
    pub(crate) windows: Vec<Window<'a>>,
    /// Where the graphs part, at which the page opens.
    pub(crate) parting: [Option<Site<'a>>; 2],
}

/// A stretch in which the graphs are not written alike.
pub(crate) struct Window<'a> {
    pub(crate) nodes: [Vec<Site<'a>>; 2],
    pub(crate) verdict: Verdict,
    /// What the command has to say of it, a sentence each.
    pub(crate) notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Verdict {
    Same,
    Added,
    Removed,
    Changed,
    Unknown,
    #[cfg(feature = "eval")]
    Proved,
    #[cfg(feature = "eval")]
    Tested,
    /// The same for ordinary values, but not in every respect.
    #[cfg(feature = "eval")]
    Edge,
    #[cfg(feature = "eval")]
    Differs,
}

#[derive(Serialize)]
pub(super) struct ComparisonData {
    graphs: [Option<usize>; 2],
    verdict: Verdict,
    notes: Vec<String>,
    pairs: Vec<[Address; 2]>,
    windows: Vec<WindowData>,
    parting: [Option<Address>; 2],
}

#[derive(Serialize)]
struct WindowData {
    nodes: [Vec<Address>; 2],
    verdict: Verdict,
    notes: Vec<String>,
}

impl Comparison<'_> {
    pub(super) fn data(&self, view: &View<'_>) -> ComparisonData {
        let addresses =
            |sites: &Vec<Site<'_>>| sites.iter().filter_map(|&at| view.address(at)).collect();
        let shared =
            |notes: &[String]| Vec::from_iter(notes.iter().map(|note| view.redaction.text(note)));
        let window = |window: &Window<'_>| WindowData {
            nodes: window.nodes.each_ref().map(addresses),
            verdict: window.verdict,
            notes: shared(&window.notes),
        };
        let pair = |&[a, b]: &[Site<'_>; 2]| Some([view.address(a)?, view.address(b)?]);
        ComparisonData {
            graphs: self.graphs.map(|typed| view.number(typed?)),
            verdict: self.verdict,
            notes: shared(&self.notes),
            pairs: self.pairs.iter().filter_map(pair).collect(),
            windows: self.windows.iter().map(window).collect(),
            parting: self.parting.map(|site| view.address(site?)),
        }
    }
}
