//! Draws a file's graphs, as one HTML page or as DOT. Start at [`View`].
//!
//! `fold` groups the nodes and `data` gathers what the page shows, which `html` and `dot` then write. The scripts in
//! `page/` lay the graph out in the browser, because the layout changes whenever a group is opened.

pub(crate) mod command;
mod data;
mod dot;
mod fold;
mod html;
mod sizes;

use rustc_hash::FxHashMap;

use self::fold::{Fold, Nodes};
use crate::base::diag::Diagnostic;
use crate::base::redact::Redaction;
use crate::config::Config;
use crate::engines::binding::Symbols;
use crate::infer::Inference;
use crate::infer::typed::Typed;
use crate::ir::Graph;
use crate::load::check::Checked;
use crate::load::positions::Places;
use crate::output::File;

/// What is drawn, and how.
struct View<'a> {
    file: &'a File<'a>,
    config: &'a Config,
    /// `None` takes the first that the graph has the comments for.
    fold: Option<Fold>,
    /// The sizes at which memory is drawn.
    symbols: &'a Symbols,
    redaction: &'a Redaction,
}

/// A file's graphs as they may be shared. All that is drawn of a node is read from these.
struct SharedGraphs<'a> {
    checked: &'a Checked,
    copies: Vec<(Graph, &'a Inference)>,
}

/// A finding, with the number of its graph and the place of its node.
type Placed<'a> = (&'a Diagnostic, Option<(usize, usize)>);

impl View<'_> {
    fn shared_graphs(&self) -> SharedGraphs<'_> {
        let checked = self.file.checked;
        let copies = checked
            .graphs()
            .map(|(graph, inference)| (graph.redacted(self.redaction), inference));
        SharedGraphs {
            checked,
            copies: copies.collect(),
        }
    }

    fn shared_path(&self) -> String {
        self.redaction.path(self.file.path).into()
    }
}

impl SharedGraphs<'_> {
    /// The nodes of each graph, followed by those of its subgraphs. A graph is known by its number in this list.
    fn nodes(&self) -> Vec<Nodes<'_>> {
        let all = self
            .copies
            .iter()
            .flat_map(|(graph, inference)| Typed::new(graph, inference).with_subgraphs());
        all.map(Nodes::new).collect()
    }

    fn findings(&self, graphs: &[Nodes<'_>]) -> Vec<Placed<'_>> {
        // A copy shares its inference with the graph that the finding is on.
        let numbers: FxHashMap<*const Inference, usize> = (0..)
            .zip(graphs)
            .map(|(number, nodes)| (std::ptr::from_ref(nodes.typed.inference), number))
            .collect();
        let places = Places::new(self.checked);
        let place = |finding: &Diagnostic| {
            let site = places.at(finding.span().range().start)?;
            let number = *numbers.get(&std::ptr::from_ref(site.inference))?;
            Some((number, graphs[number].place(site.id)))
        };
        self.checked
            .diagnostics()
            .iter()
            .map(|finding| (finding, place(finding)))
            .collect()
    }
}
