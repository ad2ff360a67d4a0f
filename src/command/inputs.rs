//! Turns the paths on the command line into files, and reads each.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use ignore::{DirEntry, WalkBuilder};

use super::unsearched;
use crate::base::wording::cause;
use crate::config::Config;
use crate::load::Dump;
use crate::load::check::Checked;
use crate::load::compilations::{NotSelected, Reader, StageSelector};
use crate::load::sidecar::agreement;
use crate::source::{Source, is_binary, read_within_limit};

pub(crate) const NOTHING_FOUND: &str =
    "no file holds an FX graph (hidden folders and virtual environments are passed over)";

pub(crate) enum Input {
    Stdin,
    Named(PathBuf),
    /// Found in a folder, and passed over if it holds no graph.
    Found(PathBuf),
    /// `run.log#3`: one graph of a file, or of standard input.
    Selected(PathBuf, Selector),
    Unreadable(PathBuf, String),
}

pub(crate) enum Selector {
    Number(usize),
    Stage(StageSelector),
    /// One that has been tried on a folder, in vain.
    Failed(NotSelected),
}

/// The files behind `paths`: in their order, and by name within a folder. Says which it cannot look into.
pub(crate) fn discover(paths: &[PathBuf]) -> Vec<Input> {
    let (inputs, skipped) = search(paths);
    unsearched::tell(&skipped);
    inputs
}

/// Like [`discover`], but it gives those files and says nothing.
pub(crate) fn search(paths: &[PathBuf]) -> (Vec<Input>, Vec<PathBuf>) {
    let (mut inputs, mut skipped) = (Vec::new(), Vec::new());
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
                Ok(entry) if is_unsearched(entry.path()) => {
                    skipped.push(entry.into_path());
                    None
                }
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
    (inputs, skipped)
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
    let is_copy = || match &*name {
        "raw.log" | "raw.jsonl" => path.parent().is_some_and(has_page),
        _ => name.ends_with(".json") && is_of_tlparse(path),
    };
    !name.ends_with(".html") && !name.ends_with(".meta.json") && !is_copy() && path.is_file()
}

fn is_unsearched(path: &Path) -> bool {
    path.is_file() && unsearched::is_worth_naming(path) && !is_of_tlparse(path)
}

fn has_page(folder: &Path) -> bool {
    folder.join("index.html").exists()
}

fn is_of_tlparse(file: &Path) -> bool {
    let has_log = |folder: &Path| {
        ["raw.log", "raw.jsonl"]
            .iter()
            .any(|raw| folder.join(raw).exists())
    };
    (file.ancestors().skip(1).take(2)).any(|folder| has_page(folder) && has_log(folder))
}

impl Input {
    pub(crate) fn named(path: &Path) -> Input {
        let selection = path
            .to_str()
            .and_then(|text| text.rsplit_once('#'))
            .filter(|_| !path.exists());
        let selected = selection.and_then(|(file, text)| {
            let file = PathBuf::from(file);
            if let Ok(number) = text.parse() {
                return Some(Input::Selected(file, Selector::Number(number)));
            }
            let stage = StageSelector::parse(text)?;
            if file.is_dir() {
                return Some(Input::within(file, &stage));
            }
            (file.exists() || file == Path::new("-"))
                .then_some(Input::Selected(file, Selector::Stage(stage)))
        });
        match selected {
            Some(selected) => selected,
            None if path == Path::new("-") => Input::Stdin,
            None => Input::Named(path.into()),
        }
    }

    /// The graph that a selector picks among all the files of a folder.
    fn within(folder: PathBuf, stage: &StageSelector) -> Input {
        let mut reader = Reader::default();
        for input in discover(std::slice::from_ref(&folder)) {
            if let Some(Err(error)) = input.open().map(|dump| reader.add(dump?, |_, _, _| {})) {
                return Input::Unreadable(input.path().into(), cause(&error));
            }
        }
        match stage.pick(&reader.finish(&folder)) {
            Ok(graph) => Input::Selected(graph.path.to_path_buf(), Selector::Number(graph.number)),
            Err(reason) => Input::Selected(folder, Selector::Failed(reason)),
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
        Some(match self {
            Input::Unreadable(_, reason) => Err(io::Error::other(reason.clone())),
            Input::Found(path) if is_binary(path) => return None,
            Input::Selected(_, Selector::Number(number)) => self.dump(Some(*number)),
            Input::Selected(_, Selector::Stage(stage)) => self.dump_of_stage(stage),
            Input::Selected(_, Selector::Failed(reason)) => Err(io::Error::other(reason.clone())),
            _ => self.dump(None),
        })
    }

    fn dump(&self, selected: Option<usize>) -> io::Result<Dump<'_>> {
        let path = Some(self.path()).filter(|&path| path != Path::new("-"));
        let reader: Box<dyn Read> = match path {
            Some(path) => Box::new(File::open(path)?),
            None => Box::new(io::stdin().lock()),
        };
        Ok(Dump {
            reader,
            path,
            selected,
        })
    }

    /// A stage is known only once the whole log has been read, so the log is read twice, and a pipe is held.
    fn dump_of_stage(&self, stage: &StageSelector) -> io::Result<Dump<'_>> {
        let (mut first, mut reader) = (self.dump(None)?, Reader::default());
        let is_file = first.path.is_some_and(Path::is_file);
        let held = if is_file {
            Vec::new()
        } else {
            read_within_limit(&mut first.reader, 0)?
        };
        let (path, whole) = (first.path, Box::new(held.as_slice().chain(first.reader)));
        reader.add(
            Dump {
                reader: whole,
                path,
                selected: None,
            },
            |_, _, _| {},
        )?;
        let run = reader.finish(self.path());
        let selected = Some(stage.pick(&run).map_err(io::Error::other)?.number);
        match is_file {
            true => self.dump(selected),
            false => Ok(Dump {
                reader: Box::new(Cursor::new(held)),
                path,
                selected,
            }),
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
