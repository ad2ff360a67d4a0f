//! Reads a log's graphs one at a time, without their types.

use std::io;
use std::path::Path;

use serde::Serialize;

use super::inputs::{Input, discover};
use super::{complain, short_findings};
use crate::config::Config;
use crate::ir::Graph;
use crate::load::check::{Checked, check_parsed, is_about_reading};
use crate::load::compilations::{Reader, Run};
use crate::load::no_such_graph;
use crate::output::{File, Format};
use crate::source::Source;
use crate::syntax::Parsed;

/// A file of which some graph, or every graph, could not be read.
#[derive(Serialize)]
pub(crate) struct ReadFailure {
    path: String,
    /// The first reason.
    error: String,
}

/// The compilations behind a path, ready to be loaded. If any graph is missed, says why.
pub(crate) fn read_run(path: &Path) -> (Run, Vec<ReadFailure>) {
    let mut reader = Reader::keeping_text();
    let inputs = discover(&[path.into()]);
    let read = |input| for_each_graph(input, Some(&mut reader), |_, _, _| {});
    let failures = inputs.iter().filter_map(read).collect();
    (reader.finish(path), failures)
}

/// Visits each graph with its number, holding one at a time. If any is missed, says why.
///
/// With a `reader`, it is no failure that a log tells of compilations and has none of their graphs.
pub(crate) fn for_each_graph(
    input: &Input,
    mut reader: Option<&mut Reader>,
    mut visit: impl FnMut(&Source, &Graph, usize),
) -> Option<ReadFailure> {
    let (path, mut failure) = (input.path().to_string_lossy(), None);
    let mut report = |source: &Source, checked: Checked| {
        if let Some(first) = checked
            .diagnostics()
            .first()
            .filter(|_| !input.passes_over(&checked))
        {
            let file = File {
                path: &path,
                source,
                checked: &checked,
            };
            short_findings().file(&file).lines().for_each(complain);
            failure.get_or_insert_with(|| ReadFailure {
                path: path.to_string(),
                error: first.message().into(),
            });
        }
    };
    // Why the file as a whole gives nothing.
    let mut nothing = None;
    let read: io::Result<()> = input.open()?.and_then(|dump| {
        let (selected, mut is_visited) = (dump.selected, false);
        let visit = |source: Source, parsed: Parsed, first: usize| {
            is_visited = true;
            (first..)
                .zip(&parsed.graphs)
                .for_each(|(number, graph)| visit(&source, graph, number));
            let mut checked = Checked::default();
            match parsed.graphs.is_empty() {
                true => checked = check_parsed(&source, parsed, &Config::default()),
                false => checked.add(
                    parsed
                        .diagnostics
                        .into_iter()
                        .filter(is_about_reading)
                        .collect(),
                ),
            }
            match checked.found_nothing() {
                true => nothing = Some(checked),
                false => report(&source, checked),
            }
        };
        let total = match &mut reader {
            Some(reader) => reader.add(dump, visit)?,
            None => dump.for_each(visit)?,
        };
        if let Some(number) = selected.filter(|_| !is_visited) {
            nothing = Some(no_such_graph(number, total));
        }
        Ok(())
    });
    let is_heard = reader.is_some_and(|reader| reader.has_heard(input.path()));
    let unread = read.err().map(|error| Checked::unreadable(&error));
    if let Some(checked) = unread.or(nothing.filter(|_| !is_heard)) {
        report(&Source::default(), checked);
    }
    failure
}
