//! The timeline for other programs: CSV, and a Chrome trace.

use serde_json::{Map, Value as Json, json};

use super::chart::layers;
use super::memory::plural;
use super::{Costed, source_line};
use crate::base::wording::inert;
use crate::engines::cost::Hardware;
use crate::ir::sym::Dim;

fn figure(figure: Dim) -> String {
    if figure.is_known() { figure.to_string() } else { "unknown".into() }
}

/// A spreadsheet would run a cell that begins like a formula. In many languages it also begins one after a semicolon.
fn as_text(cell: String) -> String {
    let guarded = |part: &str| {
        let is_formula = part.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@']);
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
pub(crate) fn timeline(costed: Costed<'_>) -> String {
    let rows = costed.cost.steps().iter().zip(costed.cost.timeline()).enumerate().map(|(index, (step, live))| {
        [
            index.to_string(),
            step.phase.to_string(),
            step.site.node().name().into(),
            step.site.callee().to_string(),
            step.scope.path().into(),
            costed.line(step.site, step.phase).to_string(),
            source_line(step.site).unwrap_or_default(),
            figure(step.flops.unwrap_or(Dim::UNKNOWN)),
            figure(step.bytes_moved),
            figure(live),
        ]
    });
    csv(["step", "phase", "node", "operator", "scope", "line", "origin", "flops", "bytes_moved", "live_bytes"], rows)
}

/// A row for each storage.
pub(crate) fn storages(costed: Costed<'_>) -> String {
    let rows = costed.cost.storages().iter().map(|storage| {
        [
            storage.maker.node().name().into(),
            storage.phase.to_string(),
            figure(storage.bytes),
            storage.role.to_string(),
            storage.device().map_or(String::new(), |device| device.to_string()),
            storage.tensor.map_or(String::new(), super::shape_of),
            storage.last_reader.map_or("", |step| costed.cost.steps()[step].site.node().name()).into(),
            storage.live.start.to_string(),
            storage.live.end.saturating_sub(1).to_string(),
        ]
    });
    csv(["maker", "phase", "bytes", "role", "device", "type", "last_reader", "first_step", "last_step"], rows)
}

/// A slice for each call, under a counter of the live bytes. A call lasts a microsecond, or its time on `hardware`.
pub(crate) fn trace(costed: Costed<'_>, title: &str, hardware: Option<&Hardware>) -> Option<String> {
    let layers = layers(costed.cost)?;
    let clock =
        hardware.map_or("one microsecond a call".into(), |hardware| format!("roofline estimate on {}", hardware.name));
    let process = json!({"ph": "M", "pid": 1, "name": "process_name", "args": {"name": title}});
    let thread =
        json!({"ph": "M", "pid": 1, "tid": 1, "name": "thread_name", "args": {"name": format!("calls ({clock})")}});
    let mut text = format!("{{\"traceEvents\":[\n{process},\n{thread}");
    let mut now = 0_u64;
    for (index, step) in costed.cost.steps().iter().enumerate() {
        // Whole nanoseconds, so that rounding cannot make slices overlap.
        let length =
            hardware.map_or(Some(1000), |hardware| Some((hardware.time(step)?.seconds() * 1e9) as u64))?.max(1);
        let [start, duration] = [now, length].map(|nanoseconds| nanoseconds as f64 / 1e3);
        let mut details = costed.node_json(step.site, step.phase);
        details.insert("scope".into(), step.scope.path().into());
        super::put(&mut details, "flops", step.flops.unwrap_or(Dim::UNKNOWN));
        super::put(&mut details, "bytes_moved", step.bytes_moved);
        let live: Map<String, Json> =
            layers.iter().map(|(role, own)| (plural(*role).into(), own[index].into())).collect();
        let name = step.site.node().name();
        let slice = json!({"ph": "X", "pid": 1, "tid": 1, "ts": start, "dur": duration, "name": name, "args": details});
        let counter = json!({"ph": "C", "pid": 1, "ts": start, "name": "live bytes", "args": live});
        text += &format!(",\n{slice},\n{counter}");
        now = now.saturating_add(length);
    }
    Some(text + "\n]}\n")
}
