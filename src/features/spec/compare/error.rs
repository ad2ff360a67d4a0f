//! Why the files of a run cannot be judged.

use std::io;
use std::path::{Path, PathBuf};

use crate::base::wording::{clip, count};

#[derive(Debug, thiserror::Error)]
pub(crate) enum EvidenceError {
    #[error("{path}: {damage}")]
    File { path: PathBuf, damage: Damage },
    #[error("{path}: line {line}: {damage}")]
    Line {
        path: PathBuf,
        line: u64,
        damage: Damage,
    },
    /// Its message names the file.
    #[error(transparent)]
    Unreadable(#[from] io::Error),
}

/// What is wrong with a trace, a CSV file or the saved results.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Damage {
    #[error("it is not a torch.profiler trace: it {0}")]
    NoTrace(&'static str),
    #[error("the trace is cut off at line {0}")]
    TraceCutOff(usize),
    #[error(transparent)]
    Json(serde_json::Error),
    #[error("the event `{}` has no `ts` or no `dur`", clip(.0, 100))]
    Untimed(String),
    #[error(
        "the event `{}` belongs to the launch of a kernel, but no profiler writes its category `{}`",
        clip(.event, 100),
        clip(.category, 40)
    )]
    UnknownCategory { event: String, category: String },

    #[error("these results are of another workload than the manifest's: run workload.py again")]
    OtherWorkload,
    #[error("the line is cut off")]
    LineCutOff,
    #[error("this is not a line that workload.py saves")]
    NoResult,

    #[error("no file in it is named `*{0}`")]
    NoMarkerFile(&'static str),
    #[error("the file is empty")]
    Empty,
    #[error(transparent)]
    Csv(csv::Error),
    #[error("there is no column `{0}`")]
    NoColumn(&'static str),
    #[error("the row is cut off: it has {}, and the header {columns}", count(.values, "value"))]
    RowCutOff { values: usize, columns: usize },
    #[error("`{column}` is `{}`: a spreadsheet has rounded it, so use the original file", clip(.text, 40))]
    Rounded { column: &'static str, text: String },
    #[error("`{column}` is `{}`: that is not a whole number", clip(.text, 40))]
    NoNumber { column: &'static str, text: String },
    #[error("the marker ends at {0}, before it starts, so the row may be cut off")]
    EndsTooSoon(i64),
    #[error(
        "the row names no process, and several processes have a marker with the correlation id {0}"
    )]
    AmbiguousProcess(i64),
}

impl Damage {
    pub(super) fn in_file(self, path: &Path) -> EvidenceError {
        EvidenceError::File {
            path: path.into(),
            damage: self,
        }
    }

    pub(super) fn at_line(self, path: &Path, line: u64) -> EvidenceError {
        EvidenceError::Line {
            path: path.into(),
            line,
            damage: self,
        }
    }
}
