//! Draws graphs, as one HTML page or as DOT. Start at [`View`].
//!
//! `fold` groups the nodes, by the model's `blocks` among other ways, and `data` gathers what the page shows, which
//! `html` and `dot` then write. Other commands hand in a `comparison` to have two graphs shown side by side. The
//! scripts in `page/` lay the graphs out in the browser, because the layout changes whenever a group is opened.

mod blocks;
pub(crate) mod command;
pub(crate) mod comparison;
mod data;
mod dot;
mod drawing;
mod fold;
mod html;
mod memory;
mod modules;
mod nodes;
mod sizes;
mod tree;

use rustc_hash::FxHashMap;

use self::fold::Fold;
use self::nodes::Nodes;
use crate::base::diag::Diagnostic;
use crate::base::limits;
use crate::base::redact::Redaction;
use crate::base::wording::{grouped, many};
use crate::config::Config;
use crate::engines::binding::Symbols;
use crate::infer::typed::Typed;
use crate::infer::{Inference, Site};
use crate::ir::Graph;
use crate::load::positions::Places;
use crate::output::File;

/// A file whose graphs are to be drawn.
pub(crate) struct Drawn<'a> {
    pub(crate) file: File<'a>,
    pub(crate) config: &'a Config,
    /// Its part in a comparison of files, such as `A`, or else nothing.
    pub(crate) side: &'static str,
}

/// Such a file, made ready.
struct Subject<'a> {
    file: &'a File<'a>,
    config: &'a Config,
    side: &'static str,
    /// The sizes at which memory is drawn.
    symbols: Symbols,
    /// The file's graphs as they may be shared. All that is drawn of a node is read from these.
    copies: Vec<(Graph, &'a Inference)>,
}

/// What is drawn, and how.
struct View<'a> {
    subjects: &'a [Subject<'a>],
    /// Each graph, followed by its subgraphs. A graph is known by its number in this list.
    graphs: Vec<(Nodes<'a>, &'a Subject<'a>)>,
    /// By its inference, which a copy shares with the graph that was read.
    numbers: FxHashMap<*const Inference, usize>,
    /// `None` takes the one that suits each graph.
    fold: Option<Fold>,
    redaction: &'a Redaction,
}

/// The number of a graph, and the place of a node in it.
type Address = (usize, usize);

#[derive(Debug, thiserror::Error)]
#[error("it has {}, and at most {} are drawn", many(*.0, "node"), grouped(limits::DRAWN_NODES))]
struct TooLarge(usize);

impl TooLarge {
    fn refuse<'a>(files: impl IntoIterator<Item = &'a File<'a>>) -> Result<(), TooLarge> {
        let counts = files.into_iter().map(|file| file.checked.counts().nodes);
        match counts.sum() {
            ..=limits::DRAWN_NODES => Ok(()),
            nodes => Err(TooLarge(nodes)),
        }
    }
}

impl<'a> Subject<'a> {
    fn new(drawn: &'a Drawn<'a>, symbols: Symbols, redaction: &Redaction) -> Subject<'a> {
        let copy = |(graph, inference): (&Graph, _)| (graph.redacted(redaction), inference);
        Subject {
            file: &drawn.file,
            config: drawn.config,
            side: drawn.side,
            symbols,
            copies: drawn.file.checked.graphs().map(copy).collect(),
        }
    }
}

impl<'a> View<'a> {
    fn new(subjects: &'a [Subject<'a>], fold: Option<Fold>, redaction: &'a Redaction) -> View<'a> {
        let mut graphs = Vec::new();
        for subject in subjects {
            for (graph, inference) in &subject.copies {
                let all = Typed::new(graph, inference).with_subgraphs();
                graphs.extend(all.map(|typed| (Nodes::new(typed, subject.config), subject)));
            }
        }
        let inferences = graphs.iter().map(|(nodes, _)| nodes.typed.inference);
        View {
            subjects,
            numbers: inferences.map(std::ptr::from_ref).zip(0..).collect(),
            graphs,
            fold,
            redaction,
        }
    }

    fn number(&self, typed: Typed<'_>) -> Option<usize> {
        let number = self.numbers.get(&std::ptr::from_ref(typed.inference));
        number.copied()
    }

    fn address(&self, site: Site<'_>) -> Option<Address> {
        let number = self.number(site.typed())?;
        Some((number, self.graphs[number].0.place(site.id)))
    }

    fn findings(&self, subject: &Subject<'a>) -> Vec<(&'a Diagnostic, Option<Address>)> {
        let checked = subject.file.checked;
        let places = Places::new(checked);
        let address = |finding: &Diagnostic| self.address(places.at(finding.span().range().start)?);
        let findings = checked.diagnostics().iter();
        findings.map(|found| (found, address(found))).collect()
    }

    fn path(&self, subject: &Subject<'_>) -> String {
        self.redaction.path(subject.file.path).into()
    }
}
