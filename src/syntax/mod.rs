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
mod export;
mod grammar;
mod lines;
mod listing;
pub(crate) mod literal;
mod lowering;
mod module;
mod operation;
mod recover;
mod scope;
mod shared;
mod skeleton;
mod statement;
mod targets;

pub(crate) use annotation::{parse_annotation, parse_size};

pub(crate) use companions::parse_tensor_classes;

use self::shared::Shared;
use crate::base::diag::{Code, Diagnostic};
use crate::ir::{Arg, Graph};
use crate::source::{Form, Source};

/// The graphs of a text, and what was wrong with how they are written.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Parsed {
    /// The top-level graphs, in order. A subgraph belongs to its parent.
    pub graphs: Vec<Graph>,
    /// Broken lines, and names that are undefined or read after their release.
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
            form => Vec::from_iter(listing::parse(&mut shared, form, range)),
        };
        for mut graph in found {
            (graph.printing.form, graph.printing.provenance) = (section.form, section.provenance.clone());
            graphs.push(graph);
        }
    }
    Parsed { graphs, diagnostics: shared.finish() }
}

/// Reads a Python value that stands alone. Its names come back unresolved.
pub(crate) fn parse_literal(text: &str) -> Option<Arg> {
    let text = format!("class GraphModule:\n def forward(self):\n  return {text}\n");
    let mut shared = Shared::new(&text);
    let graph = module::parse(&mut shared, 0).pop();
    let is_sound = shared.finish().iter().all(|finding| finding.code() == Code::UndefinedName);
    let graph = graph.filter(|_| is_sound)?;
    graph[graph.output()?].args.first().cloned()
}
