//! Turns the paths on the command line into files, and reads each.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

use crate::base::diag::Code;
use crate::config::Config;
use crate::load::Dump;
use crate::load::check::Checked;
use crate::load::sidecar::agreement;
use crate::source::{Source, cause, is_binary};

pub(crate) const NOTHING_FOUND: &str = "no file holds an FX graph (hidden and git-ignored files are passed over)";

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
            let entries = WalkBuilder::new(path).require_git(false).sort_by_file_name(Ord::cmp).build();
            inputs.extend(entries.filter_map(|entry| match entry {
                Ok(entry) => may_hold_graphs(entry.path()).then(|| Input::Found(entry.into_path())),
                Err(ignore::Error::WithPath { path, err }) => Some(Input::Unreadable(path, cause(&err))),
                Err(error) => Some(Input::Unreadable(path.clone(), cause(&error))),
            }));
        } else {
            inputs.push(Input::named(path));
        }
    }
    inputs
}

/// tlparse writes each graph to a file of its own, and again in its pages and in its copy of the log.
fn may_hold_graphs(path: &Path) -> bool {
    let is_copy = path.ends_with("raw.log") && path.with_file_name("index.html").exists();
    !is_copy
        && !path.extension().is_some_and(|end| ["json", "jsonl", "html"].iter().any(|other| end == *other))
        && path.is_file()
}

impl Input {
    pub(crate) fn named(path: &Path) -> Input {
        let selection = path.to_str().and_then(|text| text.rsplit_once('#')).filter(|_| !path.exists());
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
            Input::Named(path) | Input::Found(path) | Input::Selected(path, _) | Input::Unreadable(path, _) => path,
        }
    }

    /// `None` if the file is passed over.
    pub(crate) fn open(&self) -> Option<io::Result<Dump<'_>>> {
        let selected = if let Input::Selected(_, number) = *self { Some(number) } else { None };
        match self {
            Input::Unreadable(_, reason) => Some(Err(io::Error::other(reason.clone()))),
            Input::Found(path) if File::open(path).is_ok_and(is_binary) => None,
            _ if self.path() == Path::new("-") => {
                Some(Ok(Dump { reader: Box::new(io::stdin().lock()), path: None, selected }))
            }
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
        let read = self.open()?.and_then(|dump| if findings_only { dump.findings(config) } else { dump.check(config) });
        match read {
            Ok((source, mut checked)) => {
                if findings_only && matches!(self, Input::Named(_) | Input::Found(_)) && config.input_types.is_empty() {
                    agreement::check_beside(self.path(), config, &mut checked);
                }
                (!self.passes_over(&checked)).then_some((source, checked))
            }
            Err(error) => Some((Source::default(), Checked::unreadable(&error))),
        }
    }

    pub(crate) fn passes_over(&self, checked: &Checked) -> bool {
        matches!(self, Input::Found(_))
            && checked.diagnostics().first().is_some_and(|finding| finding.code() == Code::NoGraph)
    }
}

/// Refuses to write over a file that the command reads, or to write one file twice.
pub(crate) fn spare(
    written: impl IntoIterator<Item = impl AsRef<Path>>,
    read: impl IntoIterator<Item = impl AsRef<Path>>,
) -> io::Result<()> {
    let identity = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_default();
    let (read, mut taken) = (Vec::from_iter(read), Vec::new());
    for path in written {
        let (own, shown) = (identity(path.as_ref()), path.as_ref().display());
        if own.is_file() && read.iter().any(|input| identity(Input::named(input.as_ref()).path()) == own) {
            return Err(io::Error::other(format!("{shown} is an input: write to another file")));
        } else if taken.contains(&own) {
            return Err(io::Error::other(format!("two flags would write {shown}: give each its own file")));
        }
        taken.push(own);
    }
    Ok(())
}
