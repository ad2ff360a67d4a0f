//! Gathers the messages of a log as its bytes go by, without a second reading.

use std::io::{self, Read};

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::messages::{self, Topic};
use super::{AotMetadata, Function, Remark, Said, SourceLine};
use crate::base::arrange::Arrange;
use crate::base::limits;
use crate::source::line::Line;
use crate::source::prefix::{self, Record};
use crate::source::quoted::{Envelope, QUOTING_DEPTH, Unquoter};
use crate::source::writer::Writer;
use crate::source::{Position, Provenance};

/// The most messages that may be in the making at once.
const OPEN: usize = 1024;

#[derive(Default)]
pub(crate) struct Listener {
    line: Vec<u8>,
    unquoter: Unquoter,
    /// By their writer's id.
    open: IndexMap<u64, Message>,
    /// The record of a `TORCH_TRACE` log whose payload is being read.
    payload: Option<Message>,
    /// A trace writes each file's name once, and then its number.
    file_names: FxHashMap<u64, String>,
    begun: usize,
    /// Each with the number of its message.
    remarks: Vec<(usize, Remark)>,
}

struct Message {
    number: usize,
    topic: Topic,
    header: u64,
    provenance: Provenance,
    text: String,
}

/// A stream that a listener hears as it is read.
struct Overheard<'a, R> {
    reader: R,
    listener: Option<&'a mut Listener>,
}

impl<R: Read> Read for Overheard<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.reader.read(buffer)?;
        if let Some(listener) = &mut self.listener {
            listener.hear(&buffer[..read]);
        }
        Ok(read)
    }
}

impl Listener {
    pub(in crate::source) fn overhear<'a>(
        listener: Option<&'a mut Listener>,
        reader: impl Read + 'a,
    ) -> impl Read + 'a {
        Overheard { reader, listener }
    }

    /// The remarks of a stream whose graphs are not wanted.
    pub(crate) fn read(reader: impl Read) -> io::Result<Vec<Remark>> {
        let mut listener = Listener::default();
        let text = crate::source::decode::utf8(reader)?;
        io::copy(
            &mut Listener::overhear(Some(&mut listener), text),
            &mut io::sink(),
        )?;
        Ok(listener.finish())
    }

    /// In the order in which their messages began.
    pub(crate) fn finish(mut self) -> Vec<Remark> {
        self.hear(b"\n");
        let open = std::mem::take(&mut self.open).into_values();
        open.chain(self.payload.take())
            .for_each(|message| self.close(message));
        self.remarks.arrange_by(|(number, _)| *number);
        self.remarks.into_iter().map(|(_, remark)| remark).collect()
    }

    fn hear(&mut self, bytes: &[u8]) {
        let (mut line, mut start) = (std::mem::take(&mut self.line), 0);
        for end in memchr::memchr2_iter(b'\n', b'\r', bytes) {
            line.extend_from_slice(&bytes[start..end]);
            if !line.is_empty() {
                let text = String::from_utf8_lossy(&line);
                let whole = Line::new(&text, Position { line: 1, column: 1 });
                self.take(&whole.uncoloured(), Envelope::default(), 0);
            }
            line.clear();
            start = end + 1;
        }
        if line.len() < limits::STATEMENT_BYTES {
            line.extend_from_slice(&bytes[start..]);
        }
        self.line = line;
    }

    fn take(&mut self, line: &Line<'_>, envelope: Envelope, depth: usize) {
        if let Some(rest) = line.text.strip_prefix('\t') {
            return self.payload.iter_mut().for_each(|open| open.push(rest));
        }
        if depth < QUOTING_DEPTH
            && let Some(lines) = self.unquoter.lines(line, envelope)
        {
            return lines
                .into_iter()
                .for_each(|(envelope, line)| self.take(&line.uncoloured(), envelope, depth + 1));
        }
        let record = prefix::split(&line.text);
        if !record.is_logged() {
            return;
        }
        if let Some(message) = self.payload.take() {
            self.close(message);
        }
        if record.content.starts_with("{\"") {
            self.take_trace_record(record.content);
        } else {
            self.take_logged(&record, Writer::of(&record, envelope));
        }
    }

    fn take_logged(&mut self, record: &Record<'_>, writer: Writer) {
        let topic = Topic::of_first_line(record.content);
        if let Some(open) = self.open.get_mut(&writer.id)
            && open.header == writer.message
            && topic.is_none()
        {
            return open.push(record.content);
        }
        let surplus = (self.open.len() >= OPEN).then_some(0);
        let ended = self.open.get_index_of(&writer.id).or(surplus);
        if let Some((_, message)) = ended.and_then(|index| self.open.swap_remove_index(index)) {
            self.close(message);
        }
        if let Some(topic) = topic {
            let mut provenance = Provenance::of_message(None, None, record.compile_id);
            provenance.complete_from_label(record.label, 0, record.process);
            let mut message = self.begin(topic, provenance);
            message.header = writer.message;
            message.push(record.content);
            self.open.insert(writer.id, message);
        }
    }

    fn take_trace_record(&mut self, text: &str) {
        let mut words = text.split('"').skip(1).step_by(2);
        let kind = match words.next().unwrap_or_default() {
            "artifact" => words.nth(1).unwrap_or_default(),
            kind => kind,
        };
        if let Some(topic) = Topic::of_artifact(kind) {
            self.payload = Some(self.begin(topic, Provenance::of_trace_record(text)));
        } else if matches!(
            kind,
            "str" | "dynamo_start" | "compilation_metrics" | "bwd_compilation_metrics"
        ) && let Ok(record) = serde_json::from_str::<Json>(text)
        {
            let said = self.read_trace_record(kind, &record[kind]);
            self.begun += 1;
            self.note(self.begun, &Provenance::of_trace_record(text), said);
        }
    }

    fn read_trace_record(&mut self, kind: &str, details: &Json) -> Vec<Said> {
        let function = |name: &Json, file: Option<&str>, line: &Json| {
            Some(Said::Frame(Function {
                name: name.as_str()?.into(),
                at: SourceLine {
                    file: file?.into(),
                    line: line.as_u64()?.try_into().ok()?,
                },
            }))
        };
        match kind {
            "str" => {
                let entry = details[1].as_u64().zip(details[0].as_str().map(Into::into));
                self.file_names.extend(entry);
                Vec::new()
            }
            "dynamo_start" => {
                let innermost = details["stack"].as_array().and_then(|stack| stack.last());
                Vec::from_iter(innermost.and_then(|frame| {
                    let file = self.file_names.get(&frame["filename"].as_u64()?);
                    function(&frame["name"], file.map(String::as_str), &frame["line"])
                }))
            }
            _ => {
                let (name, file) = (&details["co_name"], details["co_filename"].as_str());
                let seconds = ["entire_frame_compile_time_s", "inductor_compile_time_s"]
                    .iter()
                    .find_map(|field| details[field].as_f64());
                let failure = details["fail_reason"].as_str();
                (function(name, file, &details["co_firstlineno"]).into_iter())
                    .chain(seconds.map(Said::Seconds))
                    .chain(failure.and_then(messages::exceeded_limit))
                    .collect()
            }
        }
    }

    fn begin(&mut self, topic: Topic, provenance: Provenance) -> Message {
        self.begun += 1;
        Message {
            number: self.begun,
            topic,
            header: 0,
            provenance,
            text: String::new(),
        }
    }

    fn close(&mut self, message: Message) {
        // A trace has this in a record of its own, just after the metadata that it completes.
        if message.topic == Topic::SubclassMetadata
            && let Some((_, last)) = self.remarks.last_mut()
            && let Said::Metadata(_, outer) = &mut last.said
        {
            outer.inner = AotMetadata::read(&message.text).map(Box::new);
        }
        let said = message.topic.read(&message.text);
        self.note(message.number, &message.provenance, said);
    }

    fn note(&mut self, number: usize, provenance: &Provenance, said: Vec<Said>) {
        self.remarks.extend(said.into_iter().map(|said| {
            let remark = Remark {
                rank: provenance.rank,
                process: provenance.process.1,
                compile_id: provenance.compile_id.clone(),
                said,
            };
            (number, remark)
        }));
    }
}

impl Message {
    fn push(&mut self, line: &str) {
        if self.topic.has_body() && self.text.len() < limits::STATEMENT_BYTES {
            self.text.extend([line, "\n"]);
        }
    }
}
