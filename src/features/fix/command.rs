//! `fxi check --fix` and `fxi check --diff`

use std::fs;
use std::io;
use std::path::Path;

use anstyle::{AnsiColor, Style};

use super::{Mended, may_mend, mend};
use crate::base::wording::{inert, many};
use crate::base::{atomic, limits};
use crate::command::configs::Configs;
use crate::command::flags::Inputs;
use crate::command::inputs::{Input, discover};
use crate::command::{Exit, Sink, complain, delivered, has_color, is_quiet, parallel, short_findings, summarize};
use crate::config::Config;
use crate::load::check::check_with;
use crate::output::{File, Format};
use crate::source::{Source, cause, read_within_limit};

/// What the fixes came to.
#[derive(Default)]
struct Tally {
    files: usize,
    fixed: usize,
    withheld: usize,
    /// Whether a file could not be read, or could not be written.
    has_failed: bool,
}

/// Rewrites the files. What cannot be read is left to the check that follows to report.
pub(crate) fn apply(inputs: &Inputs, sink: &Sink) -> io::Result<Exit> {
    let write = |path: &Path, _: &[u8], new: &[u8]| atomic::write(path, new).map(|()| String::new());
    let tally = each(sink, inputs, false, write)?;
    if !is_quiet() && tally.fixed + tally.withheld > 0 {
        complain(&tally.summary("Fixed"));
    }
    Ok(if tally.has_failed { Exit::Failed } else { Exit::Clean })
}

pub(crate) fn preview(inputs: &Inputs, sink: &Sink) -> io::Result<Exit> {
    let color = has_color(io::stdout());
    let tally = each(sink, inputs, true, |path, old, new| Ok(patch(path, old, new, color)))?;
    summarize(&tally.summary("Would fix"));
    Ok(match tally {
        Tally { has_failed: true, .. } => Exit::Failed,
        Tally { fixed: 1.., .. } => Exit::Faults,
        _ => Exit::Clean,
    })
}

/// Copies standard input to standard output, fixed. The findings that remain go to standard error.
pub(crate) fn filter(inputs: &Inputs) -> io::Result<Exit> {
    let (config, bytes) = (Configs::new(&inputs.settings)?.of_input(&Input::Stdin)?, read_stdin()?);
    let bytes = mend(&bytes, None, &config).map_or(bytes, |mended| mended.bytes);
    delivered(io::Write::write_all(&mut io::stdout(), &bytes).and_then(|()| io::Write::flush(&mut io::stdout())))?;
    let source = Source::from_reader(&bytes[..])?;
    let checked = check_with(&source, &config);
    short_findings().file(&File { path: "-", source: &source, checked: &checked }).lines().for_each(complain);
    Ok(match (checked.counts().graphs, checked.counts().errors) {
        (0, _) => Exit::Failed,
        (_, 0) => Exit::Clean,
        _ => Exit::Faults,
    })
}

fn read_stdin() -> io::Result<Vec<u8>> {
    read_within_limit(io::stdin().lock(), 0)
        .map_err(|error| io::Error::other(format!("cannot read standard input: {}", cause(&error))))
}

/// Passes each file that has fixes to `deliver`, as it is and as it would be, and prints what that returns.
fn each(
    sink: &Sink,
    inputs: &Inputs,
    reports_unreadable: bool,
    deliver: impl Fn(&Path, &[u8], &[u8]) -> io::Result<String> + Sync,
) -> io::Result<Tally> {
    let files = Configs::attach(&inputs.settings, discover(&inputs.paths))?;
    if let Some((_, input)) = files.iter().find(|(_, input)| matches!(input, Input::Selected(..))) {
        return Err(io::Error::other(format!("a file is fixed whole: name {} without a `#`", input.path().display())));
    }
    let work = |(config, input): &(Config, Input)| {
        let Some((old, mended)) = fixes(input, config, reports_unreadable)? else { return Ok(None) };
        let text = if mended.fixed > 0 { deliver(input.path(), &old, &mended.bytes)? } else { String::new() };
        io::Result::Ok(Some((text, mended.fixed, mended.withheld)))
    };
    let mut tally = Tally::default();
    parallel::in_order(&files, &inputs.work, work, |outcome, bar| {
        bar.suspend(|| {
            match outcome {
                Ok(Some((text, fixed, withheld))) => {
                    tally.files += usize::from(fixed > 0);
                    (tally.fixed, tally.withheld) = (tally.fixed + fixed, tally.withheld + withheld);
                    sink.text(&text)?;
                }
                Ok(None) => {}
                Err(error) => {
                    tally.has_failed = true;
                    complain(&inert(&format!("error: {error}")));
                }
            }
            Ok(())
        })
    })?;
    Ok(tally)
}

/// The file's bytes, and what its fixes make of them. `None` if it has nothing to fix.
fn fixes(input: &Input, config: &Config, reports_unreadable: bool) -> io::Result<Option<(Vec<u8>, Mended)>> {
    let fail = |why: &str| io::Error::other(format!("cannot fix {}: {why}", input.path().display()));
    let bytes = if matches!(input, Input::Stdin) {
        read_stdin()?
    } else if input.path().exists() && !input.path().is_file() {
        return Err(fail("it is not a regular file"));
    } else {
        let Some((_, checked)) = input.check(config, true) else { return Ok(None) };
        match checked.diagnostics() {
            [problem, ..] if checked.counts().graphs == 0 && reports_unreadable => return Err(fail(problem.message())),
            findings if !findings.iter().any(may_mend) => return Ok(None),
            _ if input.path().metadata()?.len() > limits::FILE_BYTES as u64 => return Err(fail("it is too large")),
            _ => fs::read(input.path()).map_err(|error| fail(&cause(&error)))?,
        }
    };
    let path = Some(input.path()).filter(|_| !matches!(input, Input::Stdin));
    let mended = mend(&bytes, path, config).ok_or_else(|| fail("its graphs are not in it as plain text"))?;
    Ok(Some((bytes, mended)))
}

/// A unified diff. No fix adds or removes a line, so the lines are compared in step.
fn patch(path: &Path, old: &[u8], new: &[u8], color: bool) -> String {
    const CONTEXT: usize = 2;
    let [old, new] = [old, new].map(|bytes| match str::from_utf8(bytes) {
        Ok(text) if !text.contains('\0') => text.to_owned(),
        _ => Source::from_reader(bytes).unwrap_or_default().text().into(),
    });
    let lines: Vec<(&str, &str)> = old.split_inclusive('\n').zip(new.split_inclusive('\n')).collect();
    let changed: Vec<usize> = (0..lines.len()).filter(|&line| lines[line].0 != lines[line].1).collect();
    let style = |hue: AnsiColor| if color { hue.on_default() } else { Style::new() };
    let show = |sign: char, style: Style, line: &str| {
        let (text, ending) = line.split_at(line.trim_end_matches(['\r', '\n']).len());
        let text = text.split('\t').map(inert).collect::<Vec<_>>().join("\t");
        let ending = if line.ends_with('\n') { ending } else { "\n\\ No newline at end of file\n" };
        format!("{style}{sign}{text}{style:#}{ending}")
    };
    let mut patch = format!("--- {0}\n+++ {0}\n", inert(&path.to_string_lossy()));
    for hunk in changed.chunk_by(|a, b| b - a <= 2 * CONTEXT + 1) {
        let shown = hunk[0].saturating_sub(CONTEXT)..(hunk[hunk.len() - 1] + CONTEXT + 1).min(lines.len());
        patch += &format!("@@ -{0},{1} +{0},{1} @@\n", shown.start + 1, shown.len());
        for &(old, new) in &lines[shown] {
            patch += &match old == new {
                true => show(' ', Style::new(), old),
                false => show('-', style(AnsiColor::Red), old) + &show('+', style(AnsiColor::Green), new),
            };
        }
    }
    patch
}

impl Tally {
    fn summary(&self, verb: &str) -> String {
        let fixed = match self.fixed {
            0 => format!("{verb} nothing."),
            fixed => format!("{verb} {} in {}.", many(fixed, "finding"), many(self.files, "file")),
        };
        match self.withheld {
            0 => fixed,
            left => format!(
                "{fixed} Left {} alone: later lines fail on the inferred type, so look at the call.",
                many(left, "finding")
            ),
        }
    }
}
