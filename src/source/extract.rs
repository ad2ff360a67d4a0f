//! Takes the graphs out of a log, a line at a time, and holds no more than those that are still being written.

use std::io::{self, BufRead, Read};

use super::blocks::Blocks;
use super::flaw::Flaw;
use super::line::Line;
use super::prefix::{self, Record};
use super::quoted::{Envelope, QUOTING_DEPTH, Unquoter};
use super::strays::{self, Strays};
use super::unpack::Damage;
use super::writer::Writer;
use super::{Position, Source, decode, landmarks};
use crate::base::limits;

/// Yields one [`Source`] for each graph, in the order in which they begin, and one for each flaw.
pub(super) struct Extractor<R> {
    reader: R,
    /// Whether a lone CR ends a line. Beside LFs it only redraws one, as a progress bar does.
    counts_returns: bool,
    line: usize,
    unquoter: Unquoter,
    blocks: Blocks,
    strays: Strays<Source>,
    /// The record of a `TORCH_TRACE` log whose payload is being read. Its lines have a tab and no header.
    trace_record: Option<String>,
    at_end: bool,
}

impl<R: BufRead> Extractor<R> {
    pub(super) fn new(reader: R, counts_returns: bool) -> Self {
        Extractor {
            reader,
            counts_returns,
            line: 0,
            unquoter: Unquoter::default(),
            blocks: Blocks::default(),
            strays: Strays::default(),
            trace_record: None,
            at_end: false,
        }
    }

    fn read_line(&mut self, bytes: &mut Vec<u8>) -> io::Result<()> {
        let ending = if self.counts_returns { b'\r' } else { b'\n' };
        // One byte past the limit is enough for the parser to refuse the line.
        let longest = limits::STATEMENT_BYTES as u64 + 1024;
        bytes.clear();
        let mut damage =
            Damage::behind(self.reader.by_ref().take(longest).read_until(ending, bytes))?;
        if damage.is_none() && bytes.last().is_some_and(|&last| last != ending) {
            damage = Damage::behind(self.reader.skip_until(ending))?;
        }
        self.line += 1;
        self.blocks.line = self.line;
        let may_end_payload = self.trace_record.is_some() && !bytes.starts_with(b"\t");
        if !bytes.is_empty()
            && (!self.blocks.is_idle() || may_end_payload || landmarks::may_matter(bytes))
        {
            self.take_bytes(bytes)?;
        }
        if let Some(damage) = damage {
            self.blocks.add(Source {
                flaw: Some(Flaw::Damaged(damage)),
                ..Source::default()
            });
        }
        self.at_end |= bytes.is_empty() || damage.is_some();
        Ok(())
    }

    fn take_bytes(&mut self, bytes: &[u8]) -> io::Result<()> {
        let text =
            str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Into::into);
        let text = decode::with_plain_spaces(&text);
        let mut start = Position {
            line: self.line,
            column: 1,
        };
        let mut pieces = text.trim_end_matches(['\n', '\r']).split('\r').peekable();
        while let Some(piece) = pieces.next() {
            self.take(
                &Line::new(piece, start).uncoloured(),
                Envelope::default(),
                0,
            )?;
            start.column += pieces.peek().map_or(0, |_| piece.chars().count() + 1);
        }
        Ok(())
    }

    fn take(&mut self, line: &Line<'_>, envelope: Envelope, depth: usize) -> io::Result<()> {
        // Payloads quote graphs that the trace has printed before, as in the key of a cache.
        let is_payload = self.trace_record.is_some() && line.text.starts_with(['\t', ' ']);
        if self.at_end {
            return Ok(());
        }
        if !is_payload
            && depth < QUOTING_DEPTH
            && let Some(lines) = self.unquoter.lines(line, envelope)
        {
            return lines.into_iter().try_for_each(|(envelope, line)| {
                self.take(&line.uncoloured(), envelope, depth + 1)
            });
        }
        let record = prefix::split(&line.text);
        let start = line.text.len() - record.content.len();
        if let Some(mark) = thinning_mark(&record) {
            (self.blocks, self.at_end) = (Blocks::default(), true);
            self.blocks
                .add(Source::quoting(line, start + mark, Flaw::Thinned));
            return Ok(());
        }
        if record.is_logged() {
            if self.trace_record.take().is_some() {
                self.blocks
                    .close_all(Writer::of(&Record::default(), envelope));
            }
            if record.content.starts_with("{\"") {
                self.trace_record = record
                    .content
                    .contains("\"has_payload\"")
                    .then(|| record.content.into());
                return Ok(());
            }
        }
        let is_taken = self.blocks.take(
            line,
            &record,
            Writer::of(&record, envelope),
            self.trace_record.as_deref(),
        )?;
        if !is_taken && self.trace_record.is_none() {
            let quote = |at| Source::quoting(line, start + at, Flaw::Stray);
            if let Some(stray) = self.strays.see(self.line, record.content.trim_end(), quote) {
                self.blocks.add(stray);
            }
        }
        Ok(())
    }
}

/// Where Ray's mark stands, if the line that it kept for several workers is one of a graph.
fn thinning_mark(record: &Record<'_>) -> Option<usize> {
    // The first mark of a log is followed by an explanation, in parentheses.
    let content = Some(record.content.trim_end())
        .filter(|text| text.ends_with("cluster]") || text.ends_with(".)"))?;
    let at = content
        .rfind("[repeated ")
        .filter(|&at| content[at..].contains("x across cluster]"))?;
    let kept = content[..at].trim_end();
    let prints_graphs = |artifact: &str| {
        ["graph_code", "graph", "graphs"]
            .iter()
            .any(|end| artifact.ends_with(end))
    };
    let is_of_a_graph = record.artifact.is_some_and(prints_graphs)
        || strays::is_of_a_graph(kept)
        || landmarks::heading(kept).is_some()
        || ["TRACED GRAPH", "# File: ", "# No stacktrace"]
            .iter()
            .any(|words| kept.contains(words));
    is_of_a_graph.then_some(at)
}

impl<R: BufRead> Iterator for Extractor<R> {
    type Item = io::Result<Source>;

    fn next(&mut self) -> Option<io::Result<Source>> {
        let mut bytes = Vec::new();
        loop {
            match self.blocks.finished(self.at_end) {
                None if !self.at_end => {}
                source => return source.map(Ok),
            }
            if let Err(error) = self.read_line(&mut bytes) {
                (self.at_end, self.blocks) = (true, Blocks::default());
                return Some(Err(error));
            }
        }
    }
}
