//! Turns the paths on the command line into files, and reads each.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use ignore::{DirEntry, WalkBuilder};

use crate::base::wording::cause;
use crate::config::Config;
use crate::load::Dump;
use crate::load::check::Checked;
use crate::load::sidecar::agreement;
use crate::source::{Source, is_binary};

pub(crate) const NOTHING_FOUND: &str =
    "no file holds an FX graph (hidden folders and virtual environments are passed over)";

pub(crate) enum Input {
    Stdin,
    Named(PathBuf),
    /// Found in a folder, and passed over if it holds no graph.
    Found(PathBuf),
    /// `run.log#3`: one graph of a file, or of standard input.
    Selected(PathBuf, usize),
    Unreadable(PathBuf, String),
}

/// The files behind `paths`: in their order, and by name within a folder.
pub(crate) fn discover(paths: &[PathBuf]) -> Vec<Input> {
    let mut inputs = Vec::new();
    for path in paths {
        if path.is_dir() {
            let mut walk = WalkBuilder::new(path);
            // Dumps and logs are usually in `.gitignore`.
            let entries = walk
                .standard_filters(false)
                .filter_entry(is_searched)
                .sort_by_file_name(Ord::cmp)
                .build();
            inputs.extend(entries.filter_map(|entry| match entry {
                Ok(entry) => may_hold_graphs(entry.path()).then(|| Input::Found(entry.into_path())),
                Err(ignore::Error::WithPath { path, err }) => {
                    Some(Input::Unreadable(path, cause(&err)))
                }
                Err(error) => Some(Input::Unreadable(path.clone(), cause(&error))),
            }));
        } else {
            inputs.push(Input::named(path));
        }
    }
    inputs
}

/// Hidden folders and the environments of Python and conda are not, unless they are named.
fn is_searched(entry: &DirEntry) -> bool {
    let is_hidden = || entry.file_name().as_encoded_bytes().starts_with(b".");
    let is_environment = || {
        ["pyvenv.cfg", "conda-meta"]
            .iter()
            .any(|mark| entry.path().join(mark).exists())
    };
    entry.depth() == 0
        || !entry.file_type().is_some_and(|kind| kind.is_dir())
        || !(is_hidden() || is_environment())
}

/// tlparse writes each graph to a file of its own, and again in its pages, its JSON and its copy of the log.
fn may_hold_graphs(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let has_page = |folder: &Path| folder.join("index.html").exists();
    let is_of_tlparse = |folder: &Path| {
        has_page(folder)
            && ["raw.log", "raw.jsonl"]
                .iter()
                .any(|raw| folder.join(raw).exists())
    };
    let is_copy = || match &*name {
        "raw.log" | "raw.jsonl" => path.parent().is_some_and(has_page),
        _ => name.ends_with(".json") && path.ancestors().skip(1).take(2).any(is_of_tlparse),
    };
    !name.ends_with(".html") && !name.ends_with(".meta.json") && !is_copy() && path.is_file()
}

impl Input {
    pub(crate) fn named(path: &Path) -> Input {
        let selection = path
            .to_str()
            .and_then(|text| text.rsplit_once('#'))
            .filter(|_| !path.exists());
        match selection.and_then(|(file, number)| Some((file, number.parse().ok()?))) {
            Some((file, number)) => Input::Selected(file.into(), number),
            None if path == Path::new("-") => Input::Stdin,
            None => Input::Named(path.into()),
        }
    }

    /// The file, without a selector.
    pub(crate) fn path(&self) -> &Path {
        match self {
            Input::Stdin => Path::new("-"),
            Input::Named(path)
            | Input::Found(path)
            | Input::Selected(path, _)
            | Input::Unreadable(path, _) => path,
        }
    }

    /// `None` if the file is passed over.
    pub(crate) fn open(&self) -> Option<io::Result<Dump<'_>>> {
        let selected = if let Input::Selected(_, number) = *self {
            Some(number)
        } else {
            None
        };
        match self {
            Input::Unreadable(_, reason) => Some(Err(io::Error::other(reason.clone()))),
            Input::Found(path) if File::open(path).is_ok_and(is_binary) => None,
            _ if self.path() == Path::new("-") => Some(Ok(Dump {
                reader: Box::new(io::stdin().lock()),
                path: None,
                selected,
            })),
            _ => Some(File::open(self.path()).map(|file| Dump {
                reader: Box::new(file),
                path: Some(self.path()),
                selected,
            })),
        }
    }

    /// `None` if the file is passed over. With `findings_only`, a graph is also held against the sidecar beside it,
    /// and the graphs of a long log are not kept.
    pub(crate) fn check(&self, config: &Config, findings_only: bool) -> Option<(Source, Checked)> {
        let read = self.open()?.and_then(|dump| {
            if findings_only {
                dump.findings(config)
            } else {
                dump.check(config)
            }
        });
        match read {
            Ok((source, mut checked)) => {
                if findings_only
                    && matches!(self, Input::Named(_) | Input::Found(_))
                    && config.input_types.is_empty()
                {
                    agreement::check_beside(self.path(), config, &mut checked);
                }
                (!self.passes_over(&checked)).then_some((source, checked))
            }
            Err(error) => Some((Source::default(), Checked::unreadable(&error))),
        }
    }

    pub(crate) fn passes_over(&self, checked: &Checked) -> bool {
        matches!(self, Input::Found(_)) && checked.found_nothing()
    }
}
