//! Reads the JSON that torch.profiler writes, gzipped or not.

use std::io;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Deserializer};
use serde_json::Value as Json;

use super::evidence::{Evidence, RANGE, Ranges};
use super::malformed;
use crate::base::limits;
use crate::source::Source;

#[derive(Deserialize)]
struct Trace {
    #[serde(rename = "traceEvents")]
    events: Option<Vec<Event>>,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "an event")]
struct Event {
    ph: String,
    #[serde(deserialize_with = "category")]
    cat: String,
    name: String,
    // Writers differ in whether these four and a correlation are numbers or strings.
    pid: Json,
    tid: Json,
    ts: Json,
    dur: Json,
    args: Option<Details>,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "an event's args")]
struct Details {
    correlation: Json,
}

/// A complete event on the host, with its times in nanoseconds.
struct Span<'a> {
    event: &'a Event,
    process: usize,
    thread: usize,
    start: i64,
    end: i64,
}

impl Event {
    fn correlation(&self) -> Option<i64> {
        let id = &self.args.as_ref()?.correlation;
        id.as_i64().or_else(|| number(id).map(|id| id as i64))
    }
}

impl Evidence {
    /// Adds a trace. Its operators and its annotations are the markers.
    pub(crate) fn read_trace(&mut self, path: &Path) -> io::Result<()> {
        let events = events(path)?;
        let mut kernels: FxHashMap<i64, Vec<Arc<str>>> = FxHashMap::default();
        let mut owners = FxHashMap::<String, usize>::default();
        let mut spans = Vec::new();
        for event in events.iter().filter(|event| event.ph == "X") {
            match &*event.cat {
                "kernel" => {
                    let launched = event.correlation().map(|id| kernels.entry(id).or_default());
                    launched.into_iter().for_each(|launched| launched.push(event.name.as_str().into()));
                }
                "cpu_op" | "user_annotation" | "cuda_runtime" | "cuda_driver" => {
                    let mut number = |owner: &Json| {
                        let next = owners.len();
                        *owners.entry(owner.to_string()).or_insert(next)
                    };
                    let times = nanoseconds(&event.ts).zip(nanoseconds(&event.dur));
                    let untimed =
                        || malformed(path, format_args!("the event `{}` has no `ts` or no `dur`", event.name));
                    let (start, length) = times.ok_or_else(untimed)?;
                    let (process, thread) = (number(&event.pid), number(&event.tid));
                    spans.push(Span { event, process, thread, start, end: start.saturating_add(length) });
                }
                _ => {}
            }
        }
        // What encloses comes before what it encloses.
        spans.sort_by_key(|span| {
            (span.process, span.thread, span.start, std::cmp::Reverse(span.end), span.event.cat.starts_with("cuda"))
        });
        let annotations = spans.iter().filter(|span| span.event.cat == "user_annotation");
        let ranges = annotations
            .filter_map(|span| Some((span.process, span.start, span.end, span.event.name.strip_prefix(RANGE)?)));
        let ranges = Ranges::new(ranges, self);

        let mut open: Vec<&Span> = Vec::new();
        for span in spans.iter().filter(|span| !span.event.name.starts_with(RANGE)) {
            while open
                .pop_if(|outer| (outer.process, outer.thread) != (span.process, span.thread) || outer.end <= span.start)
                .is_some()
            {}
            let seen = self.within(ranges.around(span.process, span.start));
            if !span.event.cat.starts_with("cuda") {
                seen.mark(&span.event.name, []);
                open.push(span);
            } else if let Some(launched) = span.event.correlation().and_then(|id| kernels.get(&id)) {
                seen.kernels.extend(launched.iter().cloned());
                for outer in open.iter().take(limits::TRACE_DEPTH) {
                    self.within(ranges.around(outer.process, outer.start)).mark(&outer.event.name, launched);
                }
            }
        }
        Ok(())
    }
}

/// Older profilers write `Kernel`.
fn category<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    String::deserialize(deserializer).map(|name| name.trim().to_lowercase())
}

fn number(value: &Json) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())
}

fn nanoseconds(microseconds: &Json) -> Option<i64> {
    Some((number(microseconds)? * 1000.0).round() as i64)
}

fn events(path: &Path) -> io::Result<Vec<Event>> {
    let source = Source::read_pasted(path)?;
    let parsed = match source.text().trim_start().chars().next() {
        Some('{') => serde_json::from_str::<Trace>(source.text()).map(|trace| trace.events),
        Some('[') => serde_json::from_str(source.text()).map(Some),
        _ => return Err(malformed(path, format_args!("it is not a torch.profiler trace: it {}", source.appearance()))),
    };
    match parsed {
        Ok(Some(events)) => Ok(events),
        Ok(None) => Err(malformed(path, "it is not a torch.profiler trace: it has no `traceEvents`")),
        Err(error) if error.is_eof() => {
            Err(malformed(path, format_args!("the trace is cut off at line {}", error.line())))
        }
        Err(error) => Err(malformed(path, error)),
    }
}
