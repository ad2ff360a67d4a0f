//! Reads the graphs of a file or stream, with what the files beside it say of their inputs. Start at [`Dump`].
//!
//! A long log comes in pieces, and each way of reading it holds no more of them than its job needs.

pub(crate) mod backward;
mod beside;
pub(crate) mod check;
pub(crate) mod clean;
pub(crate) mod compilations;
mod digest;
mod edge_dialect;
mod pairing;
pub(crate) mod positions;
pub(crate) mod sidecar;

use std::io::{self, Read};
use std::path::Path;

use self::check::{Checked, check_parsed, check_piece, is_about_reading};
use self::digest::Digest;
use self::pairing::Pairing;
use crate::base::diag::{Code, Diagnostic};
use crate::base::overlap::overlapped;
use crate::base::wording::count;
use crate::config::Config;
use crate::ir::Store;
use crate::source::remarks::Listener;
use crate::source::{Source, pieces};
use crate::syntax::{Parsed, parse};

pub(crate) struct Dump<'a> {
    pub(crate) reader: Box<dyn Read + 'a>,
    /// `None` for standard input.
    pub(crate) path: Option<&'a Path>,
    /// The number of the one graph that is wanted, from 1.
    pub(crate) selected: Option<usize>,
}

impl Dump<'_> {
    /// Every graph, with its values.
    pub(crate) fn check(self, config: &Config) -> io::Result<(Source, Checked)> {
        let selected = self.selected;
        let (source, parsed) = match selected {
            Some(number) => {
                let mut found = None;
                let total = self.for_each(|source, parsed, _| found = Some((source, parsed)))?;
                let Some(found) = found else {
                    return Ok((Source::default(), no_such_graph(number, total)));
                };
                found
            }
            None => self.whole(None)?,
        };
        let mut checked = check_parsed(&source, parsed, config);
        checked.selected = selected;
        Ok((source, checked))
    }

    fn whole(self, listener: Option<&mut Listener>) -> io::Result<(Source, Parsed)> {
        let mut pieces = pieces(self.reader, self.path, listener)?;
        let mut source = pieces.next().transpose()?.unwrap_or_default();
        pieces
            .try_for_each(|piece| source.append(piece?))
            .map_err(too_many_graphs)?;
        let parsed = parse_at(&source, self.path, 1);
        Ok((source, parsed))
    }

    /// The findings and counts. Of a long log, the graphs are not kept, and of its text only what the findings show.
    pub(crate) fn findings(self, config: &Config) -> io::Result<(Source, Checked)> {
        if self.selected.is_some() || !config.input_types.is_empty() {
            return self.check(config);
        }
        let (path, mut pairing) = (self.path, Pairing::default());
        let mut pieces = pieces(self.reader, path, None)?.peekable();
        let first = pieces.next().transpose()?.unwrap_or_default();
        let is_alone = pieces.peek().is_none();
        let (mut digest, mut seen) = (Digest::default(), 0);
        let mut pieces = std::iter::once(Ok(first)).chain(pieces);
        overlapped(!is_alone, &mut pieces, |pieces| {
            let mut pieces = pieces.peekable();
            while let Some(source) = pieces.next().transpose()? {
                let parsed = parse_at(&source, path, seen + 1);
                seen += parsed.graphs.len();
                let checked = check_piece(&source, parsed, config, &mut pairing);
                if source.is_thinned() || (digest.is_empty() && pieces.peek().is_none()) {
                    return Ok((source, checked));
                }
                digest.add(&source, checked);
            }
            Ok(digest.finish())
        })
    }

    /// Visits the pieces that hold wanted graphs, each with the number of its first. Returns how many graphs were seen.
    ///
    /// A piece with no graph is visited if it says why a wanted one may be missing, or if the file has no other.
    pub(crate) fn for_each(self, visit: impl FnMut(Source, Parsed, usize)) -> io::Result<usize> {
        self.for_each_overheard(None, visit)
    }

    fn for_each_overheard(
        self,
        listener: Option<&mut Listener>,
        mut visit: impl FnMut(Source, Parsed, usize),
    ) -> io::Result<usize> {
        let (mut seen, mut last, mut is_explained) = (0, Source::default(), false);
        for source in pieces(self.reader, self.path, listener)? {
            let source = source?;
            let (mut parsed, first) = (parse_at(&source, self.path, seen + 1), seen + 1);
            seen += parsed.graphs.len();
            let has_flaws = parsed.diagnostics.iter().any(is_about_reading);
            match self.selected {
                Some(number) if (first..=seen).contains(&number) => {
                    let graph = parsed.graphs.swap_remove(number - first);
                    parsed.diagnostics.retain(|finding| {
                        graph
                            .printing
                            .extent
                            .contains(&finding.span().range().start)
                    });
                    parsed.graphs = vec![graph];
                    visit(source, parsed, number);
                    break;
                }
                Some(_) if has_flaws && seen == 0 => visit(source, parsed, first),
                None if has_flaws || seen >= first => {
                    is_explained = true;
                    visit(source, parsed, first);
                }
                _ => last = source,
            }
        }
        if !is_explained && self.selected.is_none() {
            visit(last, Parsed::default(), 1);
        }
        Ok(seen)
    }
}

/// `first` is the number of the text's first graph within its file.
fn parse_at(source: &Source, path: Option<&Path>, first: usize) -> Parsed {
    let mut parsed = parse(source);
    if let Some(path) = path {
        for (number, graph) in (first..).zip(&mut parsed.graphs) {
            graph.printing.provenance.complete_from(path);
            if matches!(graph.printing.store, Store::None) {
                graph.printing.store = Store::Beside {
                    dump: path.into(),
                    number,
                };
            }
        }
        if let [only] = &mut parsed.graphs[..] {
            beside::complete_inputs(only, source, path);
        }
    }
    parsed
}

pub(crate) fn no_such_graph(number: usize, total: usize) -> Checked {
    let message = format!(
        "there is no graph #{number}: the file holds {}",
        count(total, "graph")
    );
    Checked::failed(
        Diagnostic::new(Code::NoGraph, message).with_help("`fxi list` shows them, numbered from 1"),
    )
}

fn too_many_graphs(error: io::Error) -> io::Error {
    match error.kind() {
        io::ErrorKind::FileTooLarge => io::Error::new(
            error.kind(),
            format!("{error}; pick one of its graphs with PATH#N, or use `fxi split`"),
        ),
        _ => error,
    }
}
