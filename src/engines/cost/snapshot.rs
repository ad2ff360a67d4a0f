//! Replays the requests of a `torch.cuda.memory._snapshot()`, to hold the model of the allocator against a device.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::allocator::Allocator;
use super::footprint::saturated;
use crate::base::wording::cause;
use crate::source::Source;

#[derive(Deserialize)]
struct Snapshot {
    #[serde(default)]
    segments: Vec<Segment>,
    device_traces: Vec<Vec<Event>>,
}

/// As it was when the snapshot was taken.
#[derive(Deserialize)]
struct Segment {
    #[serde(default)]
    device: usize,
    address: u64,
    total_size: u64,
    #[serde(default)]
    stream: u64,
    #[serde(default)]
    is_expandable: bool,
    blocks: Vec<Block>,
}

#[derive(Deserialize)]
struct Block {
    size: u64,
    requested_size: u64,
    state: String,
}

#[derive(Deserialize)]
struct Event {
    action: Action,
    #[serde(default)]
    addr: u64,
    #[serde(default)]
    size: u64,
    #[serde(default)]
    stream: u64,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Action {
    Alloc,
    FreeCompleted,
    SegmentAlloc,
    SegmentMap,
    SegmentFree,
    SegmentUnmap,
    #[serde(other)]
    Other,
}

/// One device's peaks.
#[derive(Serialize)]
pub(crate) struct Replay {
    pub(crate) device: usize,
    pub(crate) requests: usize,
    /// The blocks that were in use when the trace began. The model has to guess their order.
    pub(crate) earlier_blocks: usize,
    pub(crate) expandable_segments: bool,
    pub(crate) peak_live_bytes: i64,
    pub(crate) recorded_reserved_bytes: i64,
    pub(crate) peak_allocated_bytes: i64,
    pub(crate) peak_reserved_bytes: i64,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum SnapshotError {
    #[error("{0}")]
    Unreadable(String),
    #[error(
        "it is not the JSON of a snapshot ({0}): write one with `json.dump(torch.cuda.memory._snapshot(), file)`"
    )]
    Malformed(#[from] serde_json::Error),
    #[error("it records no allocation: call `torch.cuda.memory._record_memory_history()` first")]
    Empty,
}

/// One for each device that has allocated anything.
pub(crate) fn replay(path: &Path) -> Result<Vec<Replay>, SnapshotError> {
    let source =
        Source::read_document(path).map_err(|error| SnapshotError::Unreadable(cause(&error)))?;
    let snapshot: Snapshot = serde_json::from_str(source.text())?;
    let traces = snapshot.device_traces.iter().enumerate();
    let used =
        traces.filter(|(_, events)| events.iter().any(|event| event.action == Action::Alloc));
    let mut segments: FxHashMap<usize, Vec<&Segment>> = FxHashMap::default();
    snapshot
        .segments
        .iter()
        .for_each(|own| segments.entry(own.device).or_default().push(own));
    let replays = Vec::from_iter(used.map(|(device, events)| {
        replay_device(
            device,
            events,
            &segments.remove(&device).unwrap_or_default(),
        )
    }));
    Some(replays)
        .filter(|all| !all.is_empty())
        .ok_or(SnapshotError::Empty)
}

fn replay_device(device: usize, events: &[Event], segments: &[&Segment]) -> Replay {
    let expandable_segments = segments.iter().any(|own| own.is_expandable)
        || events
            .iter()
            .any(|event| event.action == Action::SegmentMap);
    let (mut allocator, earlier) = (
        Allocator::new(expandable_segments),
        earlier_blocks(events, segments),
    );
    let mut held: FxHashMap<u64, (Option<i128>, i128)> = FxHashMap::default();
    let [mut live, mut most_live, mut grown, mut most_grown] = [0_i128; 4];
    let mut is_emptied = false;
    for event in earlier.iter().chain(events) {
        let size = i128::from(event.size);
        match event.action {
            Action::Alloc => {
                // One emptying gives back many segments, each with an event.
                if std::mem::take(&mut is_emptied) {
                    allocator.empty_cache();
                }
                held.insert(
                    event.addr,
                    (allocator.allocate(saturated(size), event.stream), size),
                );
                live += size;
            }
            Action::FreeCompleted => {
                let (address, size) = held.remove(&event.addr).unwrap_or_default();
                address
                    .into_iter()
                    .for_each(|address| allocator.free(address));
                live -= size;
            }
            Action::SegmentAlloc | Action::SegmentMap => grown += size,
            Action::SegmentFree | Action::SegmentUnmap => {
                (grown, is_emptied) = (grown - size, true)
            }
            Action::Other => {}
        }
        (most_live, most_grown) = (most_live.max(live), most_grown.max(grown));
    }
    let at_end: i128 = segments.iter().map(|own| i128::from(own.total_size)).sum();
    Replay {
        device,
        requests: events
            .iter()
            .filter(|event| event.action == Action::Alloc)
            .count(),
        earlier_blocks: earlier.len(),
        expandable_segments,
        peak_live_bytes: saturated(most_live),
        recorded_reserved_bytes: saturated((at_end - grown).max(0) + most_grown),
        peak_allocated_bytes: saturated(allocator.peak.allocated),
        peak_reserved_bytes: saturated(allocator.peak.reserved),
    }
}

/// A request for each block that the trace frees or leaves in use, and does not allocate.
fn earlier_blocks(events: &[Event], segments: &[&Segment]) -> Vec<Event> {
    let (mut earlier, mut seen) = (Vec::new(), FxHashSet::default());
    let request = |addr, size, stream| Event {
        action: Action::Alloc,
        addr,
        size,
        stream,
    };
    for event in events {
        if matches!(event.action, Action::Alloc | Action::FreeCompleted)
            && seen.insert(event.addr)
            && event.action == Action::FreeCompleted
        {
            earlier.push(request(event.addr, event.size, event.stream));
        }
    }
    for segment in segments {
        let mut address = segment.address;
        for block in &segment.blocks {
            if block.state != "inactive" && !seen.contains(&address) {
                earlier.push(request(address, block.requested_size, segment.stream));
            }
            address = address.saturating_add(block.size);
        }
    }
    earlier
}
