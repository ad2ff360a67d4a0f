//! Turns text into graphs. Start at [`parse`].
//!
//! logos splits the text into logical lines (`lines`), `module` finds each `forward` among them,
//! and the pest grammars in `grammar/` parse its lines one at a time, straight into the IR.
//! `listing` does the same for the forms that are not Python.
//!
//! Invariants:
//! - A broken line gives one finding and still defines its name, so the lines after it are read
//!   as if nothing had happened.
//! - The splitter bounds nesting before the grammar sees a line, which bounds all recursion here.
//! - Nothing here knows an operator.

mod annotation;
mod argument;
mod body;
mod companions;
mod constants;
mod export;
mod grammar;
mod lines;
mod listing;
pub(crate) mod literal;
mod lowering;
mod module;
mod operation;
mod recover;
pub(crate) mod rules;
mod scope;
mod shared;
mod skeleton;
mod statement;
mod targets;

use std::ops::Range;

pub(crate) use annotation::{parse_annotation, parse_size};

pub(crate) use companions::parse_tensor_classes;

use self::shared::Shared;
use crate::base::arrange::Arrange;
use crate::base::diag::{Code, Diagnostic};
use crate::ir::{Arg, Graph, Store};
use crate::source::{Form, Source, unread_graphs};

/// The graphs of a text, and what was wrong with how they are written.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Parsed {
    /// The top-level graphs, in order. A subgraph belongs to its parent.
    pub graphs: Vec<Graph>,
    /// Broken lines, names that are undefined or read after their release, and graphs that could not be read.
    pub diagnostics: Vec<Diagnostic>,
}

/// Finds and parses every graph in `source`. The Python around them is passed over, and never run.
///
/// ```
/// let source = fxi::Source::from_text(r#"
/// def forward(self, x: "f32[4]"):
///     relu = torch.ops.aten.relu.default(x);  x = None
///     return (relu,)
/// "#)?;
/// let parsed = fxi::parse(&source);
/// let names: Vec<&str> = parsed.graphs[0].nodes().map(|(_, node)| node.name()).collect();
/// assert_eq!(names, ["x", "relu", "output"]);
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn parse(source: &Source) -> Parsed {
    let (mut shared, mut graphs) = (Shared::new(""), Vec::new());
    for (range, section) in source.sections() {
        shared.text = &source.text()[..range.end];
        let found = match section.form {
            Form::Python => module::parse(&mut shared, range.start),
            form => Vec::from_iter(listing::parse(&mut shared, form, range.clone())),
        };
        shared
            .diagnostics
            .extend(unread_between(&found, source.text(), range));
        for mut graph in found {
            (graph.printing.form, graph.printing.provenance) =
                (section.form, section.provenance.clone());
            graph.printing.store = section.weights.clone().map_or(Store::None, Store::Archive);
            graphs.push(graph);
        }
    }
    shared.diagnostics.extend(source.flaws());
    Parsed {
        graphs,
        diagnostics: shared.finish(),
    }
}

/// What looks like a graph in the parts of a section that are not one.
fn unread_between(graphs: &[Graph], text: &str, section: Range<usize>) -> Vec<Diagnostic> {
    let mut extents: Vec<Range<usize>> = graphs
        .iter()
        .map(|graph| graph.printing.extent.clone())
        .collect();
    extents.arrange_by(|extent| extent.start);
    between(extents.into_iter(), section)
        .flat_map(|gap| unread_outside_docstrings(text, gap))
        .collect()
}

/// A docstring may show a graph, as a comment may.
fn unread_outside_docstrings(text: &str, part: Range<usize>) -> Vec<Diagnostic> {
    if unread_graphs(text, part.clone()).next().is_none() {
        return Vec::new();
    }
    let statements = lines::split_from(&text[..part.end], part.start).map(|line| line.range);
    let docstrings = statements.filter(|range| lines::is_docstring(&text[range.clone()]));
    between(docstrings, part)
        .flat_map(|rest| unread_graphs(text, rest))
        .collect()
}

/// What is left of `whole` without `parts`, which come in the order of their starts.
fn between(
    parts: impl Iterator<Item = Range<usize>>,
    whole: Range<usize>,
) -> impl Iterator<Item = Range<usize>> {
    parts
        .chain(std::iter::once(whole.end..whole.end))
        .scan(whole.start, |start, part| {
            let gap = *start..part.start.max(*start);
            *start = part.end.max(*start);
            Some(gap)
        })
}

/// Reads a Python value that stands alone. Its names come back unresolved.
pub(crate) fn parse_literal(text: &str) -> Option<Arg> {
    let text = format!("class GraphModule:\n def forward(self):\n  return {text}\n");
    let mut shared = Shared::new(&text);
    let graph = module::parse(&mut shared, 0).pop();
    let is_sound = shared
        .finish()
        .iter()
        .all(|finding| finding.code() == Code::UndefinedName);
    let graph = graph.filter(|_| is_sound)?;
    graph[graph.output()?].args.first().cloned()
}
