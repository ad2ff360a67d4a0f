//! The timeline for other programs: CSV, and a Chrome trace.

use std::borrow::Cow;

use serde::Serialize;

use super::Costed;
use super::chart::layers;
use super::memory::plural;
use crate::base::redact::Redaction;
use crate::base::wording::inert;
use crate::engines::cost::Hardware;
use crate::infer::Site;
use crate::ir::OrderedMap;
use crate::ir::sym::Dim;
use crate::output::json::to_text;

fn figure(figure: Dim) -> String {
    if figure.is_known() {
        figure.to_string()
    } else {
        "unknown".into()
    }
}

/// A spreadsheet would run a cell that begins like a formula. In many languages it also begins one after a semicolon.
fn as_text(cell: String) -> String {
    let guarded = |part: &str| {
        let is_formula = part
            .trim_start_matches([' ', '"'])
            .starts_with(['=', '+', '-', '@']);
        format!("{}{part}", if is_formula { "'" } else { "" })
    };
    inert(&cell).split_inclusive(';').map(guarded).collect()
}

fn csv<const N: usize>(headings: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in std::iter::once(headings.map(String::from)).chain(rows) {
        // Writing to memory cannot fail.
        let _ = writer.write_record(row.map(as_text));
    }
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
}

/// A row for each call.
pub(crate) fn timeline(costed: Costed<'_>, redaction: &Redaction) -> String {
    let rows = costed
        .cost
        .steps()
        .iter()
        .zip(costed.cost.timeline())
        .enumerate()
        .map(|(index, (step, live))| {
            [
                index.to_string(),
                step.phase.to_string(),
                step.site.node().name().into(),
                step.site.callee().to_string(),
                step.scope.path().into(),
                costed.line(step.site, step.phase).to_string(),
                source_line(step.site, redaction)
                    .map_or(String::new(), |at| format!("{}:{}", at.file, at.line)),
                figure(step.flops.unwrap_or(Dim::UNKNOWN)),
                figure(step.bytes_moved),
                figure(live),
            ]
        });
    csv(
        [
            "step",
            "phase",
            "node",
            "operator",
            "scope",
            "line",
            "origin",
            "flops",
            "bytes_moved",
            "live_bytes",
        ],
        rows,
    )
}

/// A row for each storage.
pub(crate) fn storages(costed: Costed<'_>) -> String {
    let rows = costed.cost.storages().iter().map(|storage| {
        [
            storage.maker.node().name().into(),
            storage.phase.to_string(),
            figure(storage.bytes),
            storage.role.to_string(),
            storage
                .device()
                .map_or(String::new(), |device| device.to_string()),
            storage.tensor.map_or(String::new(), super::shape_of),
            storage
                .last_reader
                .map_or("", |step| costed.cost.steps()[step].site.node().name())
                .into(),
            storage.live.start.to_string(),
            storage.live.end.saturating_sub(1).to_string(),
        ]
    });
    csv(
        [
            "maker",
            "phase",
            "bytes",
            "role",
            "device",
            "type",
            "last_reader",
            "first_step",
            "last_step",
        ],
        rows,
    )
}

/// One event of Chrome's trace format, in the only process.
#[derive(Serialize)]
struct Event<'a, Details> {
    ph: &'static str,
    pid: u8,
    #[serde(skip_serializing_if = "Option::is_none")]
    tid: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ts: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    dur: Option<f64>,
    name: &'a str,
    args: Details,
}

impl<'a, Details> Event<'a, Details> {
    fn new(phase: &'static str, name: &'a str, args: Details) -> Self {
        Event {
            ph: phase,
            pid: 1,
            tid: None,
            ts: None,
            dur: None,
            name,
            args,
        }
    }
}

#[derive(Serialize)]
struct Label<'a> {
    name: &'a str,
}

#[derive(Serialize)]
struct CallDetails<'a> {
    node: &'a str,
    operator: String,
    phase: String,
    line: usize,
    origin: Option<SourceLine<'a>>,
    scope: &'a str,
    flops: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    flops_formula: Option<String>,
    bytes_moved: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bytes_moved_formula: Option<String>,
}

#[derive(Serialize)]
struct SourceLine<'a> {
    file: Cow<'a, str>,
    line: u32,
}

/// The line of the model that a call was traced from, as it may be shared.
fn source_line<'a>(site: Site<'a>, redaction: &Redaction) -> Option<SourceLine<'a>> {
    let (file, line) = site.traced_from().filter(|_| redaction.keeps_source())?;
    Some(SourceLine {
        file: redaction.path(file),
        line,
    })
}

fn formula(figure: Dim) -> Option<String> {
    (figure.is_known() && figure.as_int().is_none()).then(|| figure.to_string())
}

/// A slice for each call, under a counter of the live bytes. A call lasts a microsecond, or its time on `hardware`.
pub(crate) fn trace(
    costed: Costed<'_>,
    title: &str,
    hardware: Option<&Hardware>,
    redaction: &Redaction,
) -> Option<String> {
    let layers = layers(costed.cost)?;
    let clock = hardware.map_or("one microsecond a call".into(), |hardware| {
        format!("roofline estimate on {}", hardware.name)
    });
    let mut events = vec![
        to_text(&Event::new("M", "process_name", Label { name: title })),
        to_text(&Event {
            tid: Some(1),
            ..Event::new(
                "M",
                "thread_name",
                Label {
                    name: &format!("calls ({clock})"),
                },
            )
        }),
    ];
    let mut now = 0_u64;
    for (index, step) in costed.cost.steps().iter().enumerate() {
        // Whole nanoseconds, so that rounding cannot make slices overlap.
        let length = hardware
            .map_or(Some(1000), |hardware| {
                Some((hardware.time(step)?.seconds() * 1e9) as u64)
            })?
            .max(1);
        let [ts, dur] = [now, length].map(|nanoseconds| Some(nanoseconds as f64 / 1e3));
        let (node, flops) = (step.site.node().name(), step.flops.unwrap_or(Dim::UNKNOWN));
        let details = CallDetails {
            node,
            operator: step.site.callee().to_string(),
            phase: step.phase.to_string(),
            line: costed.line(step.site, step.phase),
            origin: source_line(step.site, redaction),
            scope: step.scope.path(),
            flops: flops.as_int(),
            flops_formula: formula(flops),
            bytes_moved: step.bytes_moved.as_int(),
            bytes_moved_formula: formula(step.bytes_moved),
        };
        let live: OrderedMap<&str, i64> = layers
            .iter()
            .map(|(role, own)| (plural(*role), own[index]))
            .collect();
        events.push(to_text(&Event {
            tid: Some(1),
            ts,
            dur,
            ..Event::new("X", node, details)
        }));
        events.push(to_text(&Event {
            ts,
            ..Event::new("C", "live bytes", live)
        }));
        now = now.saturating_add(length);
    }
    Some(format!(
        "{{\"traceEvents\":[\n{}\n]}}\n",
        events.join(",\n")
    ))
}
