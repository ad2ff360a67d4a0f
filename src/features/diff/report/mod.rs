//! The differences between two files, as text or as JSON.

mod json;
mod text;

pub(crate) use text::Options;

use super::{Change, Totals};
use crate::infer::Site;
use crate::ir::Graph;
use crate::output::File;
use crate::output::nodes::line_of;

/// Two files. Either may be missing, if they are from folders.
pub(crate) struct Compared<'a> {
    pub(crate) files: [Option<&'a File<'a>>; 2],
    /// Their top-level graphs, in order.
    pub(crate) graphs: Vec<Graphs<'a>>,
    /// Whether lines of either are missing.
    pub(crate) is_partial: bool,
}

pub(crate) struct Graphs<'a> {
    pub(crate) graphs: [Option<&'a Graph>; 2],
    pub(crate) changes: Vec<Change<'a>>,
    /// The nodes that correspond, changed or not.
    pub(crate) pairs: Vec<[Site<'a>; 2]>,
    pub(crate) totals: [Totals; 2],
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
        .all(|&top| !std::ptr::eq(top, site.graph))
        .then(|| site.graph.name())
}
