//! `fxi check --fix` and `fxi check --diff`

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::bail;

use super::report::{self, Tally};
use super::{as_written, count_safe, may_mend, may_rewrite, mend};
use crate::base::wording::cause;
use crate::base::wording::inert;
use crate::base::{atomic, limits};
use crate::command::configs::Configs;
use crate::command::flags::Inputs;
use crate::command::inputs::{Input, discover};
use crate::command::{
    Exit, Sink, complain, delivered, has_color, parallel, short_findings, summarize,
};
use crate::config::Config;
use crate::load::Dump;
use crate::output::{File, Format};
use crate::source::read_within_limit;

/// Why a file is left as it is.
#[derive(Debug, thiserror::Error)]
enum Unfixed {
    #[error(
        "{0} is left as it is: --fix rewrites only plain .py files, never a log; `fxi split` writes its graphs as such"
    )]
    NoPythonFile(PathBuf),
    #[error("cannot fix {0}: it is not a regular file")]
    Irregular(PathBuf),
    #[error("cannot fix {0}: it is too large")]
    TooLarge(PathBuf),
    #[error("cannot fix {0}: its graphs are not in it as plain text")]
    NotPlain(PathBuf),
    #[error("cannot fix {path}: {reason}")]
    Unreadable { path: PathBuf, reason: String },
    #[error(transparent)]
    Unwritable(#[from] io::Error),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Rewrite,
    Preview { color: bool },
}

/// Rewrites the files. What cannot be read is left to the check that follows to report.
pub(crate) fn apply(inputs: &Inputs, sink: &Sink) -> anyhow::Result<Exit> {
    let (tally, exit) = fix_all(sink, inputs, Mode::Rewrite)?;
    if tally.fixed + tally.withheld > 0 {
        summarize(&tally.summary("Fixed"));
    }
    Ok(exit)
}

pub(crate) fn preview(inputs: &Inputs, sink: &Sink) -> anyhow::Result<Exit> {
    let (tally, exit) = fix_all(
        sink,
        inputs,
        Mode::Preview {
            color: has_color(io::stdout()),
        },
    )?;
    summarize(&tally.summary("Would fix"));
    Ok(exit.max(if tally.fixed > 0 {
        Exit::Faults
    } else {
        Exit::Clean
    }))
}

/// Copies standard input to standard output, fixed. The findings that remain go to standard error.
pub(crate) fn filter(inputs: &Inputs) -> anyhow::Result<Exit> {
    let (config, mut bytes) = (
        Configs::new(&inputs.settings)?.of_input(&Input::Stdin)?,
        read_stdin()?,
    );
    if let Some(mended) = mend(&bytes, None, &config).filter(|mended| mended.fixed > 0) {
        summarize(&report::changes(Path::new("-"), &mended));
        bytes = mended.bytes;
    }
    delivered(
        io::stdout()
            .write_all(&bytes)
            .and_then(|()| io::stdout().flush()),
    )?;
    let (source, checked) = Dump {
        reader: Box::new(&bytes[..]),
        path: None,
        selected: None,
    }
    .check(&config)?;
    short_findings()
        .file(&File {
            path: "-",
            source: &source,
            checked: &checked,
        })
        .lines()
        .for_each(complain);
    Ok(match (checked.counts().graphs, checked.counts().errors) {
        (0, _) => Exit::Failed,
        (_, 0) => Exit::Clean,
        _ => Exit::Faults,
    })
}

fn read_stdin() -> Result<Vec<u8>, Unfixed> {
    read_within_limit(io::stdin().lock(), 0).map_err(|error| Unfixed::Unreadable {
        path: "standard input".into(),
        reason: cause(&error),
    })
}

fn fix_all(sink: &Sink, inputs: &Inputs, mode: Mode) -> anyhow::Result<(Tally, Exit)> {
    let files = Configs::attach(&inputs.settings, discover(&inputs.paths))?;
    if let Some((_, input)) = files
        .iter()
        .find(|(_, input)| matches!(input, Input::Selected(..)))
    {
        bail!(
            "a file is fixed whole: name {} without a `#`",
            input.path().display()
        );
    }
    let work = |(config, input): &(Config, Input)| {
        (
            fix_one(input, config, mode),
            matches!(input, Input::Found(_)),
        )
    };
    let (mut total, mut exit) = (Tally::default(), Exit::Clean);
    parallel::in_order(&files, &inputs.work, work, |(outcome, was_found), bar| {
        bar.suspend(|| {
            match outcome {
                Ok((text, tally)) => {
                    total.add(&tally);
                    match mode {
                        _ if text.is_empty() => {}
                        Mode::Rewrite => summarize(&text),
                        Mode::Preview { .. } => _ = sink.text(&text)?,
                    }
                }
                // Nobody asked for a log that merely lies in a folder to be fixed.
                Err(reason @ Unfixed::NoPythonFile(_)) if was_found => {
                    complain(&inert(&format!("warning: {reason}")))
                }
                Err(reason) => {
                    exit = Exit::Failed;
                    complain(&inert(&format!("error: {reason}")));
                }
            }
            Ok(())
        })
    })?;
    Ok((total, exit))
}

/// The changes that were made, or the patch.
fn fix_one(input: &Input, config: &Config, mode: Mode) -> Result<(String, Tally), Unfixed> {
    let (path, is_file) = (input.path(), !matches!(input, Input::Stdin));
    let old = if is_file {
        read_if_fixable(input, config, mode)?
    } else {
        Some(read_stdin()?)
    };
    let Some(old) = old else {
        return Ok(Default::default());
    };
    let mended = mend(&old, is_file.then_some(path), config)
        .ok_or_else(|| Unfixed::NotPlain(path.into()))?;
    let text = match mode {
        _ if mended.fixed == 0 => String::new(),
        Mode::Rewrite => {
            atomic::update(path, &old, &mended.bytes).map(|()| report::changes(path, &mended))?
        }
        Mode::Preview { color } => report::patch(path, &old, &mended.bytes, color),
    };
    Ok((text, Tally::of(&mended)))
}

/// The file's bytes. `None` if it has nothing to fix.
fn read_if_fixable(input: &Input, config: &Config, mode: Mode) -> Result<Option<Vec<u8>>, Unfixed> {
    let path = input.path();
    let unreadable = |reason: String| Unfixed::Unreadable {
        path: path.into(),
        reason,
    };
    if path.exists() && !path.is_file() {
        return Err(Unfixed::Irregular(path.into()));
    }
    let Some((source, checked)) = input.check(&as_written(config), true) else {
        return Ok(None);
    };
    match checked.diagnostics() {
        [problem, ..] if checked.counts().graphs == 0 && mode != Mode::Rewrite => {
            Err(unreadable(problem.message().into()))
        }
        findings if !findings.iter().any(may_mend) => Ok(None),
        _ if !may_rewrite(path, &source) => match count_safe(&source, &checked) {
            0 => Ok(None),
            _ => Err(Unfixed::NoPythonFile(path.into())),
        },
        _ if path.metadata()?.len() > limits::FILE_BYTES as u64 => {
            Err(Unfixed::TooLarge(path.into()))
        }
        _ => fs::read(path)
            .map(Some)
            .map_err(|error| unreadable(cause(&error))),
    }
}
