//! The allocator's model, beside what a device has recorded.

use std::path::Path;

use anyhow::anyhow;
use serde::Serialize;

use crate::base::wording::{grouped, many};
use crate::command::flags::TextOrJson;
use crate::command::{Sink, summarize};
use crate::engines::cost::snapshot::{Replay, replay};
use crate::ir::units;
use crate::output::table::table;

#[derive(Serialize)]
struct ReplayReport<'a> {
    replays: &'a [Replay],
}

pub(super) fn run(path: &Path, format: TextOrJson, sink: &Sink) -> anyhow::Result<()> {
    let replays =
        replay(path).map_err(|error| anyhow!("cannot replay {}: {error}", path.display()))?;
    let row = |own: &Replay| {
        let figures = [
            own.peak_live_bytes,
            own.peak_allocated_bytes,
            own.peak_reserved_bytes,
            own.recorded_reserved_bytes,
        ];
        let [live, allocated, modelled, recorded] = figures.map(|bytes| units::bytes(bytes.into()));
        let error = match own.recorded_reserved_bytes {
            0 => String::new(),
            recorded => format!(
                "{:+.1}%",
                100.0 * (own.peak_reserved_bytes as f64 / recorded as f64 - 1.0)
            ),
        };
        let remarks = [
            own.expandable_segments
                .then(|| "expandable segments".into()),
            (own.earlier_blocks > 0).then(|| {
                format!(
                    "{} from before the trace",
                    many(own.earlier_blocks, "block")
                )
            }),
        ];
        let remarks = Vec::from_iter(remarks.into_iter().flatten()).join(", ");
        [
            own.device.to_string(),
            grouped(own.requests),
            live,
            allocated,
            modelled,
            recorded,
            error,
            remarks,
        ]
    };
    let headings = [
        "device",
        ">requests",
        ">peak",
        ">allocated (model)",
        ">reserved (model)",
        ">reserved (recorded)",
        ">error",
        "",
    ];
    match format {
        TextOrJson::Json => sink.json(&ReplayReport { replays: &replays })?,
        TextOrJson::Text => sink.text(&table(headings, replays.iter().map(row)))?,
    };
    summarize(&format!("Replayed {}.", many(replays.len(), "device")));
    Ok(())
}
