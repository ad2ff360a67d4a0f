//! Reads the marker and counter CSVs of a ROCTX run.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::WalkBuilder;
use rustc_hash::FxHashMap;

use super::evidence::{Evidence, RANGE, Ranges};
use super::{malformed, sheet};
use crate::source::cause;

const MARKER_FILES: &str = "marker_api_trace.csv";
const COUNTER_FILES: &str = "counter_collection.csv";
const MARKER_COLUMNS: [&str; 7] =
    ["Domain", "Function", "Process_Id", "Thread_Id", "Correlation_Id", "Start_Timestamp", "End_Timestamp"];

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
        let has =
            |names: [&str; 2]| contexts.split('/').any(|context| names.iter().any(|name| context.ends_with(name)));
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

impl Evidence {
    /// Adds every marker file below `folder`, with the kernels that the counter files give them.
    pub(crate) fn read_roctx(&mut self, folder: &Path) -> io::Result<Hook> {
        let (mut hook, mut markers) = (Hook::default(), Vec::new());
        let marker_files = files(folder, MARKER_FILES)?;
        if marker_files.is_empty() {
            return Err(malformed(folder, format_args!("no file in it is named `*{MARKER_FILES}`")));
        }
        for path in marker_files {
            sheet::read(&path, MARKER_COLUMNS, |[_, function, process, _, correlation, start, end]| {
                let (chain, contexts) = function.text.split_once(":#").unwrap_or((function.text, ""));
                hook.count(contexts);
                let (process, correlation) = (process.number()?, correlation.number()?);
                let (start, end) = (start.number()?, end.number()?);
                if end < start {
                    return Err(format!("the marker ends at {end}, before it starts, so the row may be cut off"));
                }
                markers.push(Marker { chain: chain.into(), process, correlation, start, end });
                Ok(())
            })?;
        }
        let mut kernels: FxHashMap<(i64, i64), Vec<Arc<str>>> = FxHashMap::default();
        for path in files(folder, COUNTER_FILES)? {
            sheet::read(&path, ["Process_Id", "Correlation_Id", "Kernel_Name"], |[process, correlation, name]| {
                // A kernel has a row for each counter.
                let launched = kernels.entry((process.number()?, correlation.number()?)).or_default();
                if !name.text.is_empty() && launched.last().is_none_or(|last| **last != *name.text) {
                    launched.push(name.text.into());
                }
                Ok(())
            })?;
        }

        let ranges = markers.iter().filter_map(|marker| {
            Some((marker.process, marker.start, marker.end, marker.chain.rsplit('/').next()?.strip_prefix(RANGE)?))
        });
        let ranges = Ranges::new(ranges, self);
        for marker in &markers {
            let named = marker.chain.split('/').find_map(|link| link.strip_prefix(RANGE));
            let seen = self.within(named.or_else(|| ranges.around(marker.process, marker.start)));
            let launched = kernels.get(&(marker.process, marker.correlation));
            marker.chain.split('/').for_each(|link| seen.mark(link, launched.into_iter().flatten()));
        }
        Ok(hook)
    }
}

/// Profilers' output is often hidden or ignored by git, so nothing is passed over.
fn files(folder: &Path, ending: &str) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in WalkBuilder::new(folder).standard_filters(false).sort_by_file_name(Ord::cmp).build() {
        let entry =
            entry.map_err(|error| io::Error::other(format!("cannot read {}: {}", folder.display(), cause(&error))))?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        // macOS keeps a file's attributes in a second one, whose name begins with `._`.
        if name.ends_with(ending) && !name.starts_with("._") && entry.path().is_file() {
            paths.push(entry.into_path());
        }
    }
    Ok(paths)
}
