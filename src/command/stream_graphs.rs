//! Reads a log's graphs one at a time, without their types.

use serde::Serialize;

use super::inputs::Input;
use super::{complain, short_findings};
use crate::config::Config;
use crate::ir::Graph;
use crate::load::check::{Checked, check_parsed, is_about_reading};
use crate::load::no_such_graph;
use crate::output::{File, Format};
use crate::source::Source;

/// A file of which some graph, or every graph, could not be read.
#[derive(Serialize)]
pub(crate) struct ReadFailure {
    path: String,
    /// The first reason.
    error: String,
}

/// Visits each graph with its number, holding one at a time. If any is missed, says why.
pub(crate) fn for_each_graph(
    input: &Input,
    mut visit: impl FnMut(&Source, &Graph, usize),
) -> Option<ReadFailure> {
    let (path, mut failure) = (input.path().to_string_lossy(), None);
    let mut report = |source: &Source, checked: Checked| {
        if let Some(first) = checked
            .diagnostics()
            .first()
            .filter(|_| !input.passes_over(&checked))
        {
            short_findings()
                .file(&File {
                    path: &path,
                    source,
                    checked: &checked,
                })
                .lines()
                .for_each(complain);
            failure.get_or_insert_with(|| ReadFailure {
                path: path.to_string(),
                error: first.message().into(),
            });
        }
    };
    let read = input.open()?.and_then(|dump| {
        let (selected, mut is_visited) = (dump.selected, false);
        let total = dump.for_each(|source, parsed, first| {
            is_visited = true;
            (first..)
                .zip(&parsed.graphs)
                .for_each(|(number, graph)| visit(&source, graph, number));
            if parsed.graphs.is_empty() {
                return report(&source, check_parsed(&source, parsed, &Config::default()));
            }
            let mut flaws = Checked::default();
            flaws.add(
                parsed
                    .diagnostics
                    .into_iter()
                    .filter(is_about_reading)
                    .collect(),
            );
            report(&source, flaws);
        })?;
        Ok(selected
            .filter(|_| !is_visited)
            .map(|number| no_such_graph(number, total)))
    });
    if let Some(checked) = read.unwrap_or_else(|error| Some(Checked::unreadable(&error))) {
        report(&Source::default(), checked);
    }
    failure
}
