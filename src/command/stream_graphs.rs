//! Reads a log's graphs one at a time, without their types.

use super::inputs::Input;
use super::{complain, short_findings};
use crate::config::Config;
use crate::ir::Graph;
use crate::load::check::{Checked, check_parsed};
use crate::load::no_such_graph;
use crate::output::{File, Format};
use crate::source::Source;

/// Visits each graph with its number, holding one at a time. If the file is at fault, says why and returns the reason.
pub(crate) fn for_each_graph(input: &Input, mut visit: impl FnMut(&Source, &Graph, usize)) -> Option<String> {
    let mut failure = None;
    let read = input.open()?.and_then(|dump| {
        let selected = dump.selected;
        let total = dump.for_each(|source, parsed, first| {
            (first..).zip(&parsed.graphs).for_each(|(number, graph)| visit(&source, graph, number));
            failure = parsed.graphs.is_empty().then(|| check_parsed(&source, parsed, &Config::default()));
        })?;
        Ok(selected.filter(|number| !(1..=total).contains(number)).map(|number| no_such_graph(number, total)))
    });
    let checked = read.unwrap_or_else(|error| Some(Checked::unreadable(&error))).or(failure)?;
    if input.passes_over(&checked) {
        return None;
    }
    let file = File { path: &input.path().to_string_lossy(), source: &Source::default(), checked: &checked };
    short_findings().file(&file).lines().for_each(complain);
    checked.diagnostics().first().map(|finding| finding.message().into())
}
