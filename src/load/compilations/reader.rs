//! Reads the files of a run, and keeps of each graph only what is needed to find it again.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;

use super::assembly::{Entry, Gathered};
use super::{Printed, Run, Sighting, Stage};
use crate::config::Config;
use crate::ir::Graph;
use crate::load::Dump;
use crate::load::check::{Checked, check_parsed};
use crate::source::remarks::{Function, Listener, SourceLine};
use crate::source::{Shelf, Source};
use crate::syntax::Parsed;

/// The default keeps no text, which is enough to name the graphs.
#[derive(Default)]
pub(crate) struct Reader {
    shelf: Option<Shelf>,
    logs: IndexMap<Arc<Path>, Gathered>,
}

impl Reader {
    /// For a run whose graphs are to be loaded.
    pub(crate) fn keeping_text() -> Reader {
        Reader {
            shelf: Some(Shelf::default()),
            ..Reader::default()
        }
    }

    /// Reads a file, and visits it as [`Dump::for_each`] does.
    pub(crate) fn add(
        &mut self,
        dump: Dump<'_>,
        mut visit: impl FnMut(Source, Parsed, usize),
    ) -> io::Result<usize> {
        let path: Arc<Path> = dump.path.unwrap_or(Path::new("-")).into();
        let (mut listener, mut kept) = (Listener::default(), Ok(()));
        // What the rest of a log says is not about the one graph that is wanted.
        let wanted = dump.selected.is_none().then_some(&mut listener);
        let total = dump.for_each_overheard(wanted, |source, parsed, first| {
            if source.is_thinned() {
                self.logs.shift_remove(&path);
            }
            if kept.is_ok() {
                kept = self.keep(&path, &source, &parsed.graphs, first);
            }
            visit(source, parsed, first);
        })?;
        self.hear(path, listener);
        kept.map(|()| total)
    }

    /// Reads a file as [`Dump::check`] does.
    pub(crate) fn add_whole(
        &mut self,
        dump: Dump<'_>,
        config: &Config,
    ) -> io::Result<(Source, Checked)> {
        let (path, mut listener): (Arc<Path>, _) = (
            dump.path.unwrap_or(Path::new("-")).into(),
            Listener::default(),
        );
        let (source, parsed) = dump.whole(Some(&mut listener))?;
        self.keep(&path, &source, &parsed.graphs, 1)?;
        self.hear(path, listener);
        let checked = check_parsed(&source, parsed, config);
        Ok((source, checked))
    }

    fn hear(&mut self, path: Arc<Path>, listener: Listener) {
        let remarks = listener.finish();
        if !remarks.is_empty() {
            self.logs.entry(path).or_default().remarks = remarks;
        }
    }

    /// Whether a file that has been read tells of compilations, with or without their graphs.
    pub(crate) fn has_heard(&self, path: &Path) -> bool {
        self.logs
            .get(path)
            .is_some_and(|log| !log.remarks.is_empty())
    }

    fn keep(
        &mut self,
        path: &Arc<Path>,
        source: &Source,
        graphs: &[Graph],
        first: usize,
    ) -> io::Result<()> {
        let extents = Vec::from_iter(graphs.iter().map(|graph| graph.printing.extent.clone()));
        let mut parts = source.parts(&extents);
        for (number, graph) in (first..).zip(graphs) {
            let text = self
                .shelf
                .as_mut()
                .and_then(|shelf| Some(shelf.put(parts.next()?)));
            let printed = Printed {
                stage: Stage::Other,
                name: String::new(),
                path: Arc::clone(path),
                number,
                is_complete: graph.output().is_some() && !graph.printing.is_elided,
                first_call: first_call(graph),
                text: text.transpose()?,
            };
            let folder = path
                .ancestors()
                .nth(2)
                .filter(|_| graph.printing.provenance.file_order.is_some());
            let log = self
                .logs
                .entry(folder.map_or_else(|| Arc::clone(path), Into::into))
                .or_default();
            log.is_folder = folder.is_some();
            match Sighting::of(source, graph) {
                Some(sighting) => log.entries.push(Entry { sighting, printed }),
                None => log.unstaged.push(printed),
            }
        }
        Ok(())
    }

    /// `path` is the one that the user gave. Nothing outside it is read.
    pub(crate) fn finish(self, path: &Path) -> Run {
        let assemble = |(own, mut log): (Arc<Path>, Gathered)| {
            // tlparse keeps the log that it has read, whose messages say more than its pages.
            if log.is_folder && own.starts_with(path) {
                let copy = File::open(own.join("raw.log")).and_then(Listener::read);
                log.remarks = copy.unwrap_or_default();
            }
            log.assemble(own)
        };
        Run {
            logs: self.logs.into_iter().map(assemble).collect(),
            shelf: self.shelf.unwrap_or_default(),
        }
    }
}

fn first_call(graph: &Graph) -> Option<Function> {
    let origin = graph.nodes().find_map(|(_, node)| node.origin())?;
    Some(Function {
        name: origin.function?,
        at: SourceLine {
            file: origin.file,
            line: origin.line,
        },
    })
}
