//! Reads the marker and counter CSVs of a ROCTX run.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::WalkBuilder;
use rustc_hash::FxHashMap;

use super::csv_columns::{self, Column};
use super::error::{Damage, EvidenceError};
use super::evidence::{Evidence, RANGE, Ranges};
use crate::source::unreadable;

const MARKER_FILES: &str = "marker_api_trace.csv";
const COUNTER_FILES: &str = "counter_collection.csv";

const PROCESS: Column = Column::named(&["Process_Id", "PID"]);
const CORRELATION: Column = Column::named(&["Correlation_Id"]);
const MARKER_COLUMNS: [Column; 7] = [
    Column::named(&["Domain"]),
    Column::named(&["Function"]),
    PROCESS,
    Column::named(&["Thread_Id", "TID"]),
    CORRELATION,
    Column::named(&["Start_Timestamp"]),
    Column::named(&["End_Timestamp"]),
];
const COUNTER_COLUMNS: [Column; 3] = [
    PROCESS.optional(),
    CORRELATION,
    Column::named(&["Kernel_Name"]),
];

/// How many markers show that the profiler's C++ hook saw a call.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Hook {
    pub(crate) forward: usize,
    pub(crate) backward: usize,
}

impl Hook {
    pub(crate) fn reach(self) -> &'static str {
        match (self.forward, self.backward) {
            (_, 1..) => "full",
            (1.., 0) => "forward-only",
            (0, 0) => "none",
        }
    }

    fn count(&mut self, contexts: &str) {
        let has = |names: [&str; 2]| {
            contexts
                .split('/')
                .any(|context| names.iter().any(|name| context.ends_with(name)))
        };
        self.forward += usize::from(has(["@aten:0", "@aten.nested:0"]));
        self.backward += usize::from(has(["@autograd.bwd:0", "@autograd.engine:0"]));
    }
}

struct Marker {
    /// The names from the outermost marker to this one, with `/` between them.
    chain: String,
    process: i64,
    correlation: i64,
    start: i64,
    end: i64,
}

/// The kernels of each process and correlation id.
type Launches = FxHashMap<(i64, i64), Vec<Arc<str>>>;

/// By correlation id, the process that has a marker with it. `None` if several have.
#[derive(Default)]
struct Owners(FxHashMap<i64, Option<i64>>);

impl Owners {
    fn add(&mut self, marker: &Marker) {
        let owner = self
            .0
            .entry(marker.correlation)
            .or_insert(Some(marker.process));
        owner.take_if(|process| *process != marker.process);
    }
}

/// The markers below a folder.
#[derive(Default)]
struct Markers {
    all: Vec<Marker>,
    hook: Hook,
    owners: Owners,
    owners_by_run: FxHashMap<PathBuf, Owners>,
}

impl Markers {
    fn read(&mut self, file: &RunFile) -> Result<(), EvidenceError> {
        let of_run = self.owners_by_run.entry(file.run.clone()).or_default();
        csv_columns::read(
            &file.path,
            MARKER_COLUMNS,
            |[_, function, process, _, correlation, start, end]| {
                let (chain, contexts) = function
                    .text
                    .split_once(":#")
                    .unwrap_or((function.text, ""));
                self.hook.count(contexts);
                let (process, correlation) = (process.number()?, correlation.number()?);
                let marker = Marker {
                    chain: chain.into(),
                    process,
                    correlation,
                    start: start.number()?,
                    end: end.number()?,
                };
                if marker.end < marker.start {
                    return Err(Damage::EndsTooSoon(marker.end));
                }
                of_run.add(&marker);
                self.owners.add(&marker);
                self.all.push(marker);
                Ok(())
            },
        )
    }

    /// A row that names no process belongs to the markers of its own run, or to any if that run has none.
    fn read_counters(&self, file: &RunFile, launches: &mut Launches) -> Result<(), EvidenceError> {
        let Owners(owners) = self.owners_by_run.get(&file.run).unwrap_or(&self.owners);
        csv_columns::read(
            &file.path,
            COUNTER_COLUMNS,
            |[process, correlation, name]| {
                let correlation = correlation.number()?;
                let process = match owners.get(&correlation) {
                    _ if !process.text.is_empty() => process.number()?,
                    Some(owner) => owner.ok_or(Damage::AmbiguousProcess(correlation))?,
                    None => return Ok(()),
                };
                // A kernel has a row for each counter.
                let launched = launches.entry((process, correlation)).or_default();
                if !name.text.is_empty() && launched.last().is_none_or(|last| **last != *name.text)
                {
                    launched.push(name.text.into());
                }
                Ok(())
            },
        )
    }
}

impl Evidence {
    /// Adds every marker file below `folder`, with the kernels that the counter files give them.
    pub(crate) fn read_roctx(&mut self, folder: &Path) -> Result<Hook, EvidenceError> {
        let (mut markers, mut launches) = (Markers::default(), Launches::default());
        let marker_files = files(folder, MARKER_FILES)?;
        if marker_files.is_empty() {
            return Err(Damage::NoMarkerFile(MARKER_FILES).in_file(folder));
        }
        marker_files
            .iter()
            .try_for_each(|file| markers.read(file))?;
        files(folder, COUNTER_FILES)?
            .iter()
            .try_for_each(|file| markers.read_counters(file, &mut launches))?;

        let ranges = markers.all.iter().filter_map(|marker| {
            Some((
                marker.process,
                marker.start,
                marker.end,
                marker.chain.rsplit('/').next()?.strip_prefix(RANGE)?,
            ))
        });
        let ranges = Ranges::new(ranges, self);
        for marker in &markers.all {
            let named = marker
                .chain
                .split('/')
                .find_map(|link| link.strip_prefix(RANGE));
            let seen = self.within(named.or_else(|| ranges.around(marker.process, marker.start)));
            let launched = launches
                .get(&(marker.process, marker.correlation))
                .map_or(&[][..], Vec::as_slice);
            seen.kernels.extend(launched.iter().cloned());
            marker
                .chain
                .split('/')
                .for_each(|link| seen.mark(link, launched));
        }
        Ok(markers.hook)
    }
}

/// One file of a profiler's run.
struct RunFile {
    path: PathBuf,
    /// Its path up to where the kind of file is named, which the run's other files share.
    run: PathBuf,
}

/// Profilers' output is often hidden or ignored by git, so nothing is passed over. It may be packed.
fn files(folder: &Path, ending: &str) -> io::Result<Vec<RunFile>> {
    let mut files = Vec::new();
    for entry in WalkBuilder::new(folder)
        .standard_filters(false)
        .follow_links(true)
        .sort_by_file_name(Ord::cmp)
        .build()
    {
        let entry = entry.map_err(|error| unreadable(folder, &io::Error::other(error)))?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        let run = name
            .trim_end_matches(".gz")
            .trim_end_matches(".zst")
            .strip_suffix(ending);
        // macOS keeps a file's attributes in a second one, whose name begins with `._`.
        if let Some(run) = run.filter(|_| !name.starts_with("._") && entry.path().is_file()) {
            files.push(RunFile {
                run: entry.path().with_file_name(run),
                path: entry.into_path(),
            });
        }
    }
    Ok(files)
}
