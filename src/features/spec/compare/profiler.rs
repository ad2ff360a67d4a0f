//! Reads the JSON that torch.profiler writes, gzipped or not.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Deserializer};
use serde_json::Value as Json;

use super::error::{Damage, EvidenceError};
use super::evidence::{Evidence, RANGE, Ranges};
use crate::base::arrange::Arrange;
use crate::base::limits;
use crate::source::Source;

/// The profiler's categories that say nothing of operators and kernels.
const OTHER_CATEGORIES: [&str; 14] = [
    "trace",
    "overhead",
    "python_function",
    "cpu_instant_event",
    "external_correlation",
    "gpu_user_annotation",
    "gpu_memcpy",
    "gpu_memset",
    "cuda_sync",
    "cuda_event",
    "cuda_profiler_range",
    "xpu_sync",
    "xpu_scope_profiler",
    "collective_comm",
];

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

/// What an event is, by its category.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Operator,
    Annotation,
    /// A call of the device's runtime or driver.
    DeviceCall,
    Kernel,
    Other,
    Unknown,
}

/// A complete event on the host, with its times in nanoseconds.
struct HostEvent<'a> {
    event: &'a Event,
    role: Role,
    /// The process and the thread.
    thread: (usize, usize),
    start: i64,
    end: i64,
}

/// The names of the kernels of each correlation id.
type Launches = FxHashMap<i64, Vec<Arc<str>>>;

impl Event {
    fn correlation(&self) -> Option<i64> {
        let id = &self.args.as_ref()?.correlation;
        id.as_i64().or_else(|| number(id).map(|id| id as i64))
    }

    fn role(&self) -> Role {
        match &*self.cat {
            "cpu_op" => Role::Operator,
            "user_annotation" => Role::Annotation,
            "cuda_runtime" | "cuda_driver" | "xpu_runtime" | "xpu_driver" => Role::DeviceCall,
            "privateuse1_runtime" | "privateuse1_driver" => Role::DeviceCall,
            "kernel" => Role::Kernel,
            other if OTHER_CATEGORIES.contains(&other) => Role::Other,
            _ => Role::Unknown,
        }
    }

    /// Whether it is `cudaLaunchKernel`, `hipExtModuleLaunchKernel` or their like.
    fn launches_kernel(&self) -> bool {
        self.name.contains("Launch") && self.name.contains("Kernel")
    }
}

impl Evidence {
    /// Adds a trace. Its operators and its annotations are the markers.
    pub(crate) fn read_trace(&mut self, path: &Path) -> Result<(), EvidenceError> {
        let mut events = events(path)?;
        events.retain(|event| event.ph == "X");
        let launches = self
            .launches(&events)
            .map_err(|damage| damage.in_file(path))?;
        self.attribute(
            &host_events(&events).map_err(|damage| damage.in_file(path))?,
            &launches,
        );
        Ok(())
    }

    /// Also counts the events that will belong to no case.
    fn launches(&mut self, events: &[Event]) -> Result<Launches, Damage> {
        let with = |role| events.iter().filter(move |event| event.role() == role);
        let called: FxHashSet<i64> = with(Role::DeviceCall)
            .filter_map(Event::correlation)
            .collect();
        let launched: FxHashSet<i64> = with(Role::DeviceCall)
            .filter(|call| call.launches_kernel())
            .filter_map(Event::correlation)
            .collect();
        let mut launches = Launches::default();
        for kernel in with(Role::Kernel) {
            self.unlaunched_kernels +=
                usize::from(kernel.correlation().is_none_or(|id| !called.contains(&id)));
            if let Some(id) = kernel.correlation() {
                launches
                    .entry(id)
                    .or_default()
                    .push(kernel.name.as_str().into());
            }
        }
        for event in with(Role::Unknown) {
            // A newer profiler may have more categories, but not for the missing half of a launch.
            let is_missing_half = |id| {
                if launches.contains_key(&id) {
                    !called.contains(&id)
                } else {
                    launched.contains(&id)
                }
            };
            if event.correlation().is_some_and(is_missing_half) {
                return Err(Damage::UnknownCategory {
                    event: event.name.clone(),
                    category: event.cat.clone(),
                });
            }
            *self
                .unknown_categories
                .entry(event.cat.clone())
                .or_default() += 1;
        }
        Ok(launches)
    }

    /// Gives each marker to the case around it, and each kernel to the markers around its launch.
    fn attribute(&mut self, events: &[HostEvent<'_>], launches: &Launches) {
        let annotations = events.iter().filter(|host| host.role == Role::Annotation);
        let ranges = annotations.filter_map(|host| {
            Some((
                host.thread.0,
                host.start,
                host.end,
                host.event.name.strip_prefix(RANGE)?,
            ))
        });
        let ranges = Ranges::new(ranges, self);
        let case_of = |host: &HostEvent<'_>| ranges.around(host.thread.0, host.start);

        let mut open: Vec<&HostEvent> = Vec::new();
        for host in events
            .iter()
            .filter(|host| !host.event.name.starts_with(RANGE))
        {
            while open
                .pop_if(|outer| outer.thread != host.thread || outer.end <= host.start)
                .is_some()
            {}
            let seen = self.within(case_of(host));
            if host.role != Role::DeviceCall {
                seen.mark(&host.event.name, []);
                open.push(host);
            } else if let Some(launched) = host.event.correlation().and_then(|id| launches.get(&id))
            {
                seen.kernels.extend(launched.iter().cloned());
                for outer in open.iter().take(limits::TRACE_DEPTH) {
                    self.within(case_of(outer))
                        .mark(&outer.event.name, launched);
                }
            } else {
                seen.lost_kernels += usize::from(host.event.launches_kernel());
            }
        }
    }
}

/// By thread and time. What encloses comes before what it encloses.
fn host_events(events: &[Event]) -> Result<Vec<HostEvent<'_>>, Damage> {
    let mut owners = FxHashMap::<String, usize>::default();
    let mut number = |owner: &Json| {
        let next = owners.len();
        *owners.entry(owner.to_string()).or_insert(next)
    };
    let mut found = Vec::new();
    for event in events {
        let role @ (Role::Operator | Role::Annotation | Role::DeviceCall) = event.role() else {
            continue;
        };
        let times = nanoseconds(&event.ts).zip(nanoseconds(&event.dur));
        let (start, length) = times.ok_or_else(|| Damage::Untimed(event.name.clone()))?;
        let thread = (number(&event.pid), number(&event.tid));
        found.push(HostEvent {
            event,
            role,
            thread,
            start,
            end: start.saturating_add(length),
        });
    }
    found.arrange_by(|host| {
        (
            host.thread,
            host.start,
            std::cmp::Reverse(host.end),
            host.role == Role::DeviceCall,
        )
    });
    Ok(found)
}

/// Older profilers write `Kernel`.
fn category<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    String::deserialize(deserializer).map(|name| name.trim().to_lowercase())
}

fn number(value: &Json) -> Option<f64> {
    value
        .as_f64()
        .or_else(|| value.as_str()?.trim().parse().ok())
}

fn nanoseconds(microseconds: &Json) -> Option<i64> {
    Some((number(microseconds)? * 1000.0).round() as i64)
}

fn events(path: &Path) -> Result<Vec<Event>, EvidenceError> {
    let source = Source::read_pasted(path)?;
    let parsed = match source.text().trim_start().chars().next() {
        Some('{') => serde_json::from_str::<Trace>(source.text()).map(|trace| trace.events),
        Some('[') => serde_json::from_str(source.text()).map(Some),
        _ => return Err(Damage::NoTrace(source.appearance()).in_file(path)),
    };
    let damage = match parsed {
        Ok(Some(events)) => return Ok(events),
        Ok(None) => Damage::NoTrace("has no `traceEvents`"),
        Err(error) if error.is_eof() => Damage::TraceCutOff(error.line()),
        Err(error) => Damage::Json(error),
    };
    Err(damage.in_file(path))
}
