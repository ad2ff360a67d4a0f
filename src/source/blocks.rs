//! Sorts a log's lines into graphs, of which many may be in the making at once.
//!
//! A graph begins at the first line below its heading, because that line shows the label that all the others have.

use std::collections::{BTreeMap, VecDeque};
use std::hash::{Hash, Hasher};
use std::io;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHasher};

use super::flaw::Flaw;
use super::label::{self, Likeness};
use super::landmarks::{self, FORWARD, Form};
use super::line::Line;
use super::prefix::{self, Record};
use super::writer::Writer;
use super::{Provenance, Section, Source, within_limit};
use crate::base::limits;

/// The most titles, headings and labels of one writer that are remembered at once.
const REMEMBERED: usize = 1024;

#[derive(Default)]
pub(super) struct Blocks {
    /// The number of the file's line that is being read.
    pub(super) line: usize,
    /// What has begun and is not yet yielded, by the order of its beginning.
    queue: BTreeMap<usize, Entry>,
    begun: usize,
    /// The graphs that may go on, by their writer's id. Their labels tell those of one writer apart.
    open: FxHashMap<u64, Vec<usize>>,
    /// The latest graph of each message, for lines whose labels are only similar.
    latest: FxHashMap<u64, usize>,
    /// The graph that took the last line, if that had a header.
    just_logged: Option<usize>,
    titles: VecDeque<Waiting>,
    headings: VecDeque<Waiting>,
}

struct Entry {
    source: Source,
    /// `None` once nothing more can be added.
    block: Option<Block>,
}

struct Block {
    writer: Writer,
    /// What each line has between PyTorch's header, if it has one, and the graph's own text.
    label: String,
    /// The closest likeness that two of its lines have shown.
    likeness: Option<Likeness>,
    form: Form,
    margin: usize,
    last_line: usize,
    /// A runnable file defines its subgraphs' classes before `Repro`.
    awaits_repro: bool,
    is_repro: bool,
}

/// A title or a heading, whose graph is yet to come.
struct Waiting {
    line: Line<'static>,
    number: usize,
    writer: Writer,
    /// Where the record's content begins in the line, and where the title or heading does.
    content: usize,
    at: usize,
    /// `None` for a title.
    form: Option<Form>,
}

/// A line that may be the first below a heading.
struct FirstLine<'a> {
    line: &'a Line<'a>,
    writer: Writer,
    form: Form,
    label: &'a str,
    /// The white space between the label and the graph's own text.
    margin: Range<usize>,
    trace_record: Option<&'a str>,
}

impl Blocks {
    pub(super) fn is_idle(&self) -> bool {
        self.open.is_empty() && self.headings.is_empty()
    }

    /// Queues something that is complete.
    pub(super) fn add(&mut self, source: Source) {
        self.queue.insert(
            self.begun,
            Entry {
                source,
                block: None,
            },
        );
        self.begun += 1;
    }

    /// Whether the line has become part of a graph.
    pub(super) fn take(
        &mut self,
        line: &Line<'_>,
        record: &Record<'_>,
        writer: Writer,
        trace_record: Option<&str>,
    ) -> io::Result<bool> {
        let content = line.text.len() - record.content.len();
        if let Some(index) = self.just_logged.take().filter(|_| !writer.is_logged) {
            self.refuse_if_wrapped(index);
        }
        if let Some((index, label)) = self.own_block(writer, record.content) {
            if self.extend(index, line, content + label, Likeness::Same)? {
                return Ok(true);
            }
            self.close(index);
        }
        let first = landmarks::first_line(record.content).map(|(form, at)| {
            let label = record.content[..at].trim_end();
            FirstLine {
                line,
                writer,
                form,
                label,
                margin: content + label.len()..content + at,
                trace_record,
            }
        });
        let is_taken = first
            .as_ref()
            .is_some_and(|first| self.begin_below_heading(first, Likeness::Same))
            || self.extend_similar(writer, line, content)?
            || first.is_some_and(|first| {
                self.begin_below_heading(&first, Likeness::Similar) || self.begin_bare(&first)
            });
        if !is_taken {
            self.remember(line, writer, content);
        }
        Ok(is_taken)
    }

    pub(super) fn close_all(&mut self, writer: Writer) {
        self.open
            .remove(&writer.id)
            .into_iter()
            .flatten()
            .for_each(|index| self.close(index));
    }

    /// The earliest entry, once nothing more can be added to it.
    pub(super) fn finished(&mut self, at_end: bool) -> Option<Source> {
        let is_stale = |number: usize| at_end || self.line - number > limits::GAP_LINES;
        while self
            .headings
            .pop_back_if(|heading| is_stale(heading.number))
            .is_some()
        {}
        let (&index, entry) = self.queue.first_key_value()?;
        if entry
            .block
            .as_ref()
            .is_some_and(|block| !is_stale(block.last_line))
        {
            return None;
        }
        self.close(index);
        self.queue.remove(&index).map(|entry| entry.source)
    }

    fn block(&self, index: usize) -> Option<&Block> {
        self.queue.get(&index)?.block.as_ref()
    }

    /// The open graph with this writer and label, and where the label ends. Any line has the empty label.
    fn own_block(&self, writer: Writer, content: &str) -> Option<(usize, usize)> {
        let mut unlabelled = None;
        for &index in self.open.get(&writer.id)?.iter().rev() {
            match label::end_in(&self.block(index)?.label, content, Likeness::Same) {
                Some(0) => unlabelled = unlabelled.or(Some((index, 0))),
                Some(end) => return Some((index, end)),
                None => {}
            }
        }
        unlabelled
    }

    /// Adds the line from `start` on, if it belongs.
    fn extend(
        &mut self,
        index: usize,
        line: &Line<'_>,
        start: usize,
        likeness: Likeness,
    ) -> io::Result<bool> {
        let Some(Entry {
            source,
            block: Some(block),
        }) = self.queue.get_mut(&index)
        else {
            return Ok(false);
        };
        let code = line.text[start..].trim_start();
        if !block.takes(code, line.text.len() - start - code.len()) {
            return Ok(false);
        }
        block.last_line = self.line;
        if block.likeness != Some(Likeness::Same) {
            block.likeness = Some(likeness);
        }
        if source.sections[0].flaw.is_none() {
            source.push_line(line, [start..start, start..line.text.len()]);
            self.just_logged = block.writer.is_logged.then_some(index);
        }
        within_limit(source.text.len()).map(|()| true)
    }

    /// Where there is no header to say that two lines are of one message, a label that has stood still must go on so.
    fn extend_similar(
        &mut self,
        writer: Writer,
        line: &Line<'_>,
        content: usize,
    ) -> io::Result<bool> {
        let found = self.latest.get(&writer.message).and_then(|&index| {
            let block = self
                .block(index)
                .filter(|block| writer.is_logged || block.likeness != Some(Likeness::Same))?;
            Some((
                index,
                label::end_in(&block.label, &line.text[content..], Likeness::Similar)?,
            ))
        });
        let Some((index, label)) = found else {
            return Ok(false);
        };
        let is_taken = self.extend(index, line, content + label, Likeness::Similar)?;
        if !is_taken {
            self.latest.remove(&writer.message);
        }
        Ok(is_taken)
    }

    /// Each wrapped line would be a syntax error, and none of those would name the cause.
    fn refuse_if_wrapped(&mut self, index: usize) {
        let Some(Entry { source, .. }) = self.queue.get_mut(&index) else {
            return;
        };
        let end = source.text.len() - 1;
        let last = &source.text[source.text[..end]
            .rfind('\n')
            .map_or(0, |newline| newline + 1)..end];
        if source.sections[0].form == Form::Python && landmarks::is_unfinished(last) {
            let code = last.trim_start();
            *source = Source::quoting(
                &Line::new(code, source.position(end - code.len())),
                0,
                Flaw::Wrapped,
            );
        }
    }

    fn close(&mut self, index: usize) {
        let Some(entry) = self.queue.get_mut(&index) else {
            return;
        };
        let Some(block) = entry.block.take() else {
            return;
        };
        if block.likeness == Some(Likeness::Similar) {
            entry
                .source
                .sections
                .iter_mut()
                .for_each(|section| section.provenance.distrust_label());
        }
        if let Some(others) = self.open.get_mut(&block.writer.id) {
            others.retain(|&other| other != index);
            if others.is_empty() {
                self.open.remove(&block.writer.id);
            }
        }
        if self.latest.get(&block.writer.message) == Some(&index) {
            self.latest.remove(&block.writer.message);
        }
    }

    fn remember(&mut self, line: &Line<'_>, writer: Writer, content: usize) {
        const LONGEST: usize = 1 << 16;
        let text = &line.text[content..];
        let (list, at, form) = match (landmarks::heading(text), landmarks::title(text)) {
            (Some((form, at)), _) => (&mut self.headings, at, Some(form)),
            (_, Some((at, _))) => (&mut self.titles, at, None),
            _ => return,
        };
        if line.text.len() <= LONGEST || form == Some(Form::Table) {
            list.push_front(Waiting {
                line: line.to_static(),
                number: self.line,
                writer,
                content,
                at: content + at,
                form,
            });
            list.truncate(if line.text.len() <= LONGEST {
                REMEMBERED
            } else {
                1
            });
        }
    }

    fn begin_below_heading(&mut self, first: &FirstLine<'_>, likeness: Likeness) -> bool {
        let found = self
            .headings
            .iter()
            .enumerate()
            .find_map(|(index, heading)| {
                let start = heading
                    .label_end(first, likeness, true)
                    .filter(|_| heading.form == Some(first.form))?;
                let margin =
                    start..heading.line.text.len() - heading.line.text[start..].trim_start().len();
                (margin.len() < first.margin.len() || first.form == Form::Table)
                    .then_some((index, margin))
            });
        let Some((heading, margin)) =
            found.and_then(|(index, margin)| Some((self.headings.remove(index)?, margin)))
        else {
            return false;
        };
        let mut source = self.empty_graph(first, &heading.line.text, likeness);
        let mut block = Block::new(first, margin.len(), self.line);
        block.likeness = Some(likeness);
        block.is_repro = heading.line.text[heading.at..].starts_with("class Repro(");
        block.awaits_repro = !block.is_repro && first.code().starts_with("def __init__(");
        source.push_line(&heading.line, [margin, heading.at..heading.line.text.len()]);
        self.begin(source, block, first);
        true
    }

    /// `gm.code` has no heading.
    fn begin_bare(&mut self, first: &FirstLine<'_>) -> bool {
        let is_forward = first.code().starts_with(FORWARD);
        if is_forward {
            let source = self.empty_graph(first, &first.line.text, Likeness::Same);
            self.begin(
                source,
                Block::new(first, first.margin.len(), self.line),
                first,
            );
        }
        is_forward
    }

    fn begin(&mut self, mut source: Source, block: Block, first: &FirstLine<'_>) {
        source.push_line(
            first.line,
            [
                first.margin.clone(),
                first.margin.end..first.line.text.len(),
            ],
        );
        let own = self.open.entry(first.writer.id).or_default();
        own.push(self.begun);
        let surplus = (own.len() > REMEMBERED).then(|| own[0]);
        self.latest.insert(first.writer.message, self.begun);
        self.just_logged = first.writer.is_logged.then_some(self.begun);
        self.queue.insert(
            self.begun,
            Entry {
                source,
                block: Some(block),
            },
        );
        self.begun += 1;
        surplus.into_iter().for_each(|index| self.close(index));
    }

    /// With what its title and its `top` line say of it.
    fn empty_graph(&mut self, first: &FirstLine<'_>, top: &str, likeness: Likeness) -> Source {
        let record = prefix::split(top);
        let title = self.titles.iter().position(|title| {
            title
                .label_end(first, likeness, record.is_logged())
                .is_some()
        });
        let title = title.and_then(|index| self.titles.remove(index));
        let title = title
            .as_ref()
            .and_then(|title| landmarks::title(&title.line.text))
            .map(|(_, title)| title);
        let mut provenance = match first.trace_record {
            Some(trace_record) => Provenance::of_trace_record(trace_record),
            None => Provenance::of_message(title, record.artifact, record.compile_id),
        };
        let mut writer = FxHasher::default();
        first.writer.id.hash(&mut writer);
        label::hash(first.label, &mut writer);
        provenance.complete_from_label(
            &format!("{} {}", record.label, first.label),
            writer.finish(),
            record.process,
        );
        Source {
            sections: vec![Section {
                weights: None,
                start: 0,
                form: first.form,
                provenance,
                flaw: None,
            }],
            ..Source::default()
        }
    }
}

impl FirstLine<'_> {
    fn code(&self) -> &str {
        &self.line.text[self.margin.end..]
    }
}

impl Waiting {
    /// Where the label of `first` ends in this line, if both are of one writer. Early versions of PyTorch give only
    /// the first line of a message a header, which `may_lose_header` allows for.
    fn label_end(
        &self,
        first: &FirstLine<'_>,
        likeness: Likeness,
        may_lose_header: bool,
    ) -> Option<usize> {
        let has_lost_header = self.writer.is_logged && !first.writer.is_logged;
        let start = if self.writer.is_like(first.writer, likeness) {
            self.content
        } else if may_lose_header
            && has_lost_header
            && self.writer.envelope == first.writer.envelope
        {
            0
        } else {
            return None;
        };
        Some(start + label::end_in(first.label, &self.line.text[start..self.at], likeness)?)
    }
}

impl Block {
    fn new(first: &FirstLine<'_>, margin: usize, last_line: usize) -> Block {
        let (writer, label, form) = (first.writer, first.label.into(), first.form);
        Block {
            writer,
            label,
            likeness: None,
            form,
            margin,
            last_line,
            awaits_repro: false,
            is_repro: false,
        }
    }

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
