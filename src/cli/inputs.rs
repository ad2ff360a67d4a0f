//! Turns the paths on the command line into files, and reads each.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

use crate::check::{Checked, check_with};
use crate::config::Config;
use crate::corpus;
use crate::diag::Code;
use crate::source::{Source, cause};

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
        if path.is_dir() {
            let entries = WalkBuilder::new(path).require_git(false).sort_by_file_name(Ord::cmp).build();
            inputs.extend(entries.filter_map(|entry| match entry {
                Ok(entry) => entry.path().is_file().then(|| Input::Found(entry.into_path())),
                Err(ignore::Error::WithPath { path, err }) => Some(Input::Unreadable(path, cause(&err))),
                Err(error) => Some(Input::Unreadable(path.clone(), cause(&error))),
            }));
        } else {
            inputs.push(Input::named(path));
        }
    }
    inputs
}

impl Input {
    pub(super) fn named(path: &Path) -> Input {
        if path == Path::new("-") { Input::Stdin } else { Input::Named(path.into()) }
    }

    pub(super) fn path(&self) -> &Path {
        match self {
            Input::Stdin => Path::new("-"),
            Input::Named(path) | Input::Found(path) | Input::Unreadable(path, _) => path,
        }
    }

    /// `None` if the file is passed over. With `sidecars`, the graph is also held against the one beside it.
    pub(super) fn check(&self, config: &Config, sidecars: bool) -> Option<(Source, Checked)> {
        let read = match self {
            Input::Stdin => Source::from_reader(io::stdin().lock()).map_err(|error| cause(&error)),
            Input::Found(path) if path.extension().is_some_and(|extension| extension == "json") || is_binary(path) => {
                return None;
            }
            Input::Named(path) | Input::Found(path) => Source::read(path).map_err(|error| cause(&error)),
            Input::Unreadable(_, reason) => Err(reason.clone()),
        };
        match read {
            Ok(source) => {
                let mut checked = check_with(&source, config);
                if sidecars && !matches!(self, Input::Stdin) {
                    corpus::inputs::check_beside(self.path(), config, &mut checked);
                }
                let has_no_graph = checked.diagnostics().first().is_some_and(|finding| finding.code() == Code::NoGraph);
                (!(has_no_graph && matches!(self, Input::Found(_)))).then_some((source, checked))
            }
            Err(reason) => Some((Source::default(), Checked::unreadable(&reason))),
        }
    }
}

/// Looks at the start only, so that a folder's checkpoints are not read.
fn is_binary(path: &Path) -> bool {
    let start = File::open(path).and_then(|file| Source::from_reader(file.take(1024)));
    start.is_ok_and(|start| start.text().contains('\0'))
}
