//! Takes the graphs out of a log, a line at a time, and holds no more than those that are still being written.

use std::borrow::Cow;
use std::collections::{BTreeMap, VecDeque};
use std::io::{self, BufRead, Read};

use rustc_hash::FxHashMap;

use super::landmarks::{self, Form};
use super::prefix::{self, Record, Writer};
use super::{Position, Provenance, Section, Source, within_limit};
use crate::base::limits;

/// Yields one [`Source`] for each graph, in the order in which they begin.
pub(super) struct Extractor<R> {
    reader: R,
    /// Whether a lone CR ends a line. Beside LFs it only redraws one, as a progress bar does.
    counts_returns: bool,
    line: usize,
    /// The graphs that have begun and are not yet yielded, by the order of their beginning.
    blocks: BTreeMap<usize, Block>,
    begun: usize,
    open: FxHashMap<Writer, usize>,
    /// The latest titles, each with its writer.
    titles: VecDeque<(Writer, String)>,
    sequel: Option<Sequel>,
    at_end: bool,
}

struct Block {
    source: Source,
    writer: Writer,
    form: Form,
    margin: usize,
    last_line: usize,
    /// A runnable file defines its subgraphs' classes before `Repro`.
    awaits_repro: bool,
    is_repro: bool,
}

/// A logger's message that goes on in lines without its prefix.
struct Sequel {
    writer: Writer,
    /// The record, if this is the payload of one in a `TORCH_TRACE` log, whose lines begin with a tab.
    trace_record: Option<String>,
}

impl<R: BufRead> Extractor<R> {
    pub(super) fn new(reader: R, counts_returns: bool) -> Self {
        Extractor {
            reader,
            counts_returns,
            line: 0,
            blocks: BTreeMap::new(),
            begun: 0,
            open: FxHashMap::default(),
            titles: VecDeque::new(),
            sequel: None,
            at_end: false,
        }
    }

    fn read_line(&mut self, bytes: &mut Vec<u8>) -> io::Result<()> {
        let ending = if self.counts_returns { b'\r' } else { b'\n' };
        // One byte past the limit is enough for the parser to refuse the line.
        let longest = limits::STATEMENT_BYTES as u64 + 1024;
        bytes.clear();
        self.at_end = self.reader.by_ref().take(longest).read_until(ending, bytes)? == 0;
        if self.at_end {
            return Ok(());
        }
        if bytes.last() != Some(&ending) {
            self.reader.skip_until(ending)?;
        }
        self.line += 1;
        let text = String::from_utf8_lossy(bytes);
        let text = super::decode::with_plain_spaces(&text);
        let mut column = 1;
        let mut pieces = text.trim_end_matches(['\n', '\r']).split('\r').peekable();
        while let Some(piece) = pieces.next() {
            self.take(&Uncoloured::new(piece, column))?;
            column += pieces.peek().map_or(0, |_| piece.chars().count() + 1);
        }
        Ok(())
    }

    fn take(&mut self, line: &Uncoloured<'_>) -> io::Result<()> {
        let mut record = prefix::split(&line.text);
        let is_logged = record.writer.logger.is_some();
        self.sequel.take_if(|_| is_logged);
        if let Some(sequel) = self.sequel.as_ref().filter(|sequel| sequel.writer.rank == record.writer.rank) {
            record.writer = sequel.writer;
            if sequel.trace_record.is_some() {
                record.content = record.content.strip_prefix('\t').unwrap_or(record.content);
            }
        }
        let code = record.content.trim_start();
        let (start, margin) = (line.text.len() - record.content.len(), record.content.len() - code.len());

        if let Some(block) = self.open.get(&record.writer).and_then(|index| self.blocks.get_mut(index)) {
            if block.takes(code, margin) {
                block.last_line = self.line;
                line.copy(start..line.text.len(), self.line, &mut block.source);
                block.source.text.push('\n');
                return within_limit(block.source.text.len());
            }
            self.open.remove(&record.writer);
        }
        if is_logged && code.starts_with("{\"") {
            let trace_record = code.contains("\"has_payload\"").then(|| code.into());
            self.sequel = trace_record.is_some().then_some(Sequel { writer: record.writer, trace_record });
        } else if let Some((form, at)) = landmarks::opening(code) {
            let mut source = self.begin(&record, form);
            line.copy(start..start + margin, self.line, &mut source);
            line.copy(start + margin + at..line.text.len(), self.line, &mut source);
            source.text.push('\n');
            let (writer, is_repro) = (record.writer, code[at..].starts_with("class Repro("));
            let block = Block { source, writer, form, margin, last_line: self.line, awaits_repro: false, is_repro };
            self.blocks.insert(self.begun, block);
            self.open.insert(writer, self.begun);
            self.begun += 1;
            if is_logged {
                self.sequel = Some(Sequel { writer, trace_record: None });
            }
        } else if let Some(title) = code.strip_prefix("===== ").and_then(|rest| rest.trim_end().strip_suffix(" ====="))
        {
            const WRITERS: usize = 1024;
            self.titles.push_front((record.writer, title[..title.floor_char_boundary(80)].into()));
            self.titles.truncate(WRITERS);
        }
        Ok(())
    }

    fn begin(&mut self, record: &Record<'_>, form: Form) -> Source {
        let title = self.titles.iter().position(|(writer, _)| *writer == record.writer);
        let title = title.and_then(|index| self.titles.remove(index)).map(|(_, title)| title);
        let mut provenance = match self.sequel.as_ref().and_then(|sequel| sequel.trace_record.as_deref()) {
            Some(trace_record) => Provenance::of_trace_record(trace_record),
            None => Provenance {
                stage: Provenance::stage_of(title.as_deref(), record.artifact),
                compile_id: record.compile_id.map(Into::into),
                rank: None,
            },
        };
        provenance.rank = provenance.rank.or(record.writer.rank);
        Source { sections: vec![Section { start: 0, form, provenance }], ..Source::default() }
    }

    /// The earliest graph, once nothing more can be added to it.
    fn finished(&mut self) -> Option<Source> {
        let earliest = self.blocks.first_entry()?;
        let (index, block) = (*earliest.key(), earliest.get());
        if self.open.get(&block.writer) == Some(&index) {
            if !self.at_end && self.line - block.last_line <= limits::GAP_LINES {
                return None;
            }
            self.open.remove(&block.writer);
        }
        Some(earliest.remove().source)
    }
}

impl<R: BufRead> Iterator for Extractor<R> {
    type Item = io::Result<Source>;

    fn next(&mut self) -> Option<io::Result<Source>> {
        let mut bytes = Vec::new();
        loop {
            match self.finished() {
                None if !self.at_end => {}
                source => return source.map(Ok),
            }
            if let Err(error) = self.read_line(&mut bytes) {
                (self.at_end, self.blocks) = (true, BTreeMap::new());
                return Some(Err(error));
            }
        }
    }
}

impl Block {
    fn takes(&mut self, code: &str, margin: usize) -> bool {
        if code.is_empty() || (margin > self.margin && self.form != Form::Table) {
            self.awaits_repro |= !self.is_repro && code.starts_with("def __init__(");
            return true;
        }
        if self.awaits_repro && code.starts_with("class ") {
            (self.awaits_repro, self.is_repro) = (false, code.starts_with("class Repro("));
            return true;
        }
        if code.starts_with("Graph signature:") {
            self.margin = margin;
        }
        landmarks::belongs(self.form, code)
    }
}

/// A line without its terminal escape sequences.
struct Uncoloured<'a> {
    text: Cow<'a, str>,
    /// Where each run of text starts in `text`, and its column in the file.
    runs: smallvec::SmallVec<[(usize, usize); 1]>,
}

impl<'a> Uncoloured<'a> {
    fn new(line: &'a str, mut column: usize) -> Self {
        let mut pieces = line.split('\u{1b}');
        let mut last = pieces.next().unwrap_or_default();
        let mut plain = Uncoloured { text: last.into(), runs: smallvec::smallvec![(0, column)] };
        for piece in pieces {
            let sequence = piece.strip_prefix('[').and_then(|rest| rest.find(|c: char| c.is_ascii_alphabetic()));
            let (escape, run) = piece.split_at(sequence.map_or(0, |end| end + 2));
            column += last.chars().count() + 1 + escape.chars().count();
            plain.runs.push((plain.text.len(), column));
            plain.text.to_mut().push_str(run);
            last = run;
        }
        plain
    }

    fn copy(&self, part: std::ops::Range<usize>, line: usize, source: &mut Source) {
        let ends = self.runs.iter().skip(1).map(|run| run.0).chain([self.text.len()]);
        for (&(start, column), end) in self.runs.iter().zip(ends) {
            let (from, to) = (start.max(part.start), end.min(part.end));
            if from <= to {
                let column = column + self.text[start..from].chars().count();
                source.push(&self.text[from..to], Position { line, column });
            }
        }
    }
}
