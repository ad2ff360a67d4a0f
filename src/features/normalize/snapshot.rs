//! Holds a graph's text to a file.

use std::fmt::{self, Display};
use std::fs::File;
use std::io;
use std::path::PathBuf;

use similar::TextDiff;

use super::Normalizer;
use crate::base::atomic;
use crate::base::diag::Diagnostic;
use crate::base::wording::cause;
use crate::source::exact_bytes;

const UPDATE_VARIABLE: &str = "FXI_UPDATE_SNAPSHOTS";

/// Holds `actual`, such as a [`Graph`](crate::Graph), to the file at `path`, once both are normalised.
/// With `FXI_UPDATE_SNAPSHOTS=1` in the environment it writes the file instead.
///
/// ```
/// let dump = std::fs::read_to_string("corpus/compare/after.py")?;
/// fxi::testing::assert_snapshot("corpus/compare/after.py", dump.replace("/home/user", "/elsewhere"));
/// # Ok::<(), std::io::Error>(())
/// ```
///
/// # Panics
/// With a line diff if they differ, and if there is no such file.
#[track_caller]
pub fn assert_snapshot(path: impl Into<PathBuf>, actual: impl Display) {
    let is_asked = std::env::var_os(UPDATE_VARIABLE).is_some_and(|value| value == "1");
    if let Err(error) = Snapshot::at(path).update(is_asked).check(actual) {
        panic!("{error}\nTo accept the new text, run the test with {UPDATE_VARIABLE}=1.");
    }
}

/// A file that says what a text should be.
///
/// ```
/// use fxi::testing::Snapshot;
///
/// let folder = tempfile::tempdir()?;
/// let snapshot = Snapshot::at(folder.path().join("pass.py"));
/// snapshot.clone().update(true).check("a = relu(x)\n")?;
/// snapshot.check("# File: model.py:3\na = relu(x)  \n")?;
/// let error = snapshot.check("a = gelu(x)\n").unwrap_err();
/// assert!(error.to_string().ends_with("-a = relu(x)\n+a = gelu(x)\n"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Snapshot {
    path: PathBuf,
    normalizer: Normalizer,
    updates: bool,
}

/// Why a text does not match its snapshot.
#[derive(Debug)]
#[non_exhaustive]
pub enum SnapshotError {
    /// A unified diff, from the snapshot to the text.
    Differs(String),
    /// The snapshot is missing, or cannot be read or written.
    Io(io::Error),
    /// The normalizer has to parse both sides, and one of them does not parse.
    Unparsed(Diagnostic),
}

impl Snapshot {
    /// The snapshot in this file.
    pub fn at(path: impl Into<PathBuf>) -> Snapshot {
        Snapshot {
            path: path.into(),
            normalizer: Normalizer::new(),
            updates: false,
        }
    }

    /// What is done to both sides before they are compared.
    pub fn normalizer(self, normalizer: Normalizer) -> Snapshot {
        Snapshot { normalizer, ..self }
    }

    /// Writes the file where it is missing or differs, in place of failing.
    pub fn update(self, updates: bool) -> Snapshot {
        Snapshot { updates, ..self }
    }

    /// Compares `actual` with the file.
    ///
    /// # Errors
    /// If they differ, or cannot be compared.
    pub fn check(&self, actual: impl Display) -> Result<(), SnapshotError> {
        let actual = self
            .normalizer
            .apply(&actual.to_string())
            .map_err(SnapshotError::Unparsed)?;
        match self.read() {
            Ok(expected) if expected == actual => Ok(()),
            _ if self.updates => atomic::write(&self.path, &actual).map_err(SnapshotError::Io),
            Ok(expected) => {
                let (diff, name) = (
                    TextDiff::from_lines(&expected, &actual),
                    self.path.to_string_lossy(),
                );
                Err(SnapshotError::Differs(
                    diff.unified_diff().header(&name, "actual").to_string(),
                ))
            }
            Err(error) => Err(error),
        }
    }

    fn read(&self) -> Result<String, SnapshotError> {
        let bytes = File::open(&self.path)
            .and_then(exact_bytes)
            .map_err(|error| {
                let message = format!(
                    "cannot read the snapshot {}: {}",
                    self.path.display(),
                    cause(&error)
                );
                SnapshotError::Io(io::Error::new(error.kind(), message))
            })?;
        self.normalizer
            .apply(&String::from_utf8_lossy(&bytes))
            .map_err(SnapshotError::Unparsed)
    }
}

impl Display for SnapshotError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            SnapshotError::Differs(diff) => {
                write!(f, "the text differs from its snapshot:\n{diff}")
            }
            SnapshotError::Io(error) => error.fmt(f),
            SnapshotError::Unparsed(finding) => {
                write!(f, "the text or its snapshot does not parse: {finding}")
            }
        }
    }
}

impl std::error::Error for SnapshotError {}
