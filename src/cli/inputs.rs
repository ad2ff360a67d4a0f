//! Turns the paths on the command line into files, and reads each.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

use crate::check::{Checked, check};
use crate::diag::{Code, Diagnostic};
use crate::source::Source;

pub(super) enum Input {
    Stdin,
    Named(PathBuf),
    /// Found in a folder, and passed over if it holds no graph.
    Found(PathBuf),
    Unreadable(PathBuf, String),
}

/// The files behind `paths`: in their order, and by name within a folder.
pub(super) fn discover(paths: &[PathBuf]) -> Vec<Input> {
    let mut inputs = Vec::new();
    for path in paths {
        if path == Path::new("-") {
            inputs.push(Input::Stdin);
        } else if path.is_dir() {
            let entries = WalkBuilder::new(path).require_git(false).sort_by_file_name(Ord::cmp).build();
            inputs.extend(entries.filter_map(|entry| match entry {
                Ok(entry) => entry.path().is_file().then(|| Input::Found(entry.into_path())),
                Err(ignore::Error::WithPath { path, err }) => Some(Input::Unreadable(path, cause(&err))),
                Err(error) => Some(Input::Unreadable(path.clone(), cause(&error))),
            }));
        } else {
            inputs.push(Input::Named(path.clone()));
        }
    }
    inputs
}

/// The reason alone, without the path and error number that libraries add.
fn cause(error: &dyn std::fmt::Display) -> String {
    let text = error.to_string();
    let reason = text.rsplit(": ").next().unwrap_or_default();
    let (first, rest) = reason.split(" (os error").next().unwrap_or_default().split_at_checked(1).unwrap_or_default();
    first.to_lowercase() + rest
}

impl Input {
    pub(super) fn path(&self) -> &Path {
        match self {
            Input::Stdin => Path::new("-"),
            Input::Named(path) | Input::Found(path) | Input::Unreadable(path, _) => path,
        }
    }

    /// `None` if the file is passed over.
    pub(super) fn check(&self) -> Option<(Source, Checked)> {
        let read = match self {
            Input::Stdin => Source::from_reader(io::stdin().lock()).map_err(|error| cause(&error)),
            Input::Found(path) if is_binary(path) => return None,
            Input::Named(path) | Input::Found(path) => Source::read(path).map_err(|error| cause(&error)),
            Input::Unreadable(_, reason) => Err(reason.clone()),
        };
        match read {
            Ok(source) => {
                let checked = check(&source);
                let has_no_graph = checked.diagnostics().first().is_some_and(|finding| finding.code() == Code::NoGraph);
                (!(has_no_graph && matches!(self, Input::Found(_)))).then_some((source, checked))
            }
            Err(reason) => {
                let finding = Diagnostic::new(Code::UnreadableFile, format!("cannot read it: {reason}"));
                Some((Source::default(), Checked::failed(finding)))
            }
        }
    }
}

/// Looks at the start only, so that a folder's checkpoints are not read.
fn is_binary(path: &Path) -> bool {
    let start = File::open(path).and_then(|file| Source::from_reader(file.take(1024)));
    start.is_ok_and(|start| start.text().contains('\0'))
}
