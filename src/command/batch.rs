//! Runs a command over many graph files, and prints each one's part in the order of the files.

use std::io::{self, BufWriter, Write};

use super::configs::Configs;
use super::flags::Inputs;
use super::inputs::{self, Input};
use super::{Exit, Sink, complain, parallel, short_findings, summarize};
use crate::config::Config;
use crate::load::check::Counts;
use crate::output::summary::summary;
use crate::output::{File, Format, Frame, Sarif};

pub(crate) struct Batch<'a> {
    pub(crate) inputs: &'a Inputs,
    pub(crate) sink: &'a Sink,
    pub(crate) frame: Frame,
    /// Whether the findings go to standard error, because the output is about something else.
    pub(crate) findings_aside: bool,
    /// Whether only the findings are wanted: those about a sidecar too, and no graphs of a long log.
    pub(crate) findings_only: bool,
}

/// How a batch went.
#[derive(Default)]
pub(crate) struct Tally {
    pub(crate) files: usize,
    unchecked: usize,
    counts: Counts,
    /// Whether the reader closed the pipe, having seen enough.
    cut_short: bool,
}

impl<'a> Batch<'a> {
    /// For a command that reports on graphs: one JSON object for each file, or text with the findings aside.
    pub(crate) fn of_reports(inputs: &'a Inputs, sink: &'a Sink, is_json: bool) -> Batch<'a> {
        let text = Frame {
            separator: "\n",
            ..Frame::default()
        };
        Batch {
            inputs,
            sink,
            frame: if is_json {
                crate::output::json::files_frame()
            } else {
                text
            },
            findings_aside: !is_json,
            findings_only: false,
        }
    }

    /// Prints each file in `format`, then the summary.
    pub(crate) fn print(&self, format: &dyn Format) -> io::Result<Exit> {
        let tally = self.run(|file, _| (format.file(file), ()), |()| {})?;
        Ok(self.conclude(&tally, &summary(tally.files, tally.unchecked, tally.counts)))
    }

    /// Prints the findings as one SARIF run, whose limit is on all the files together, then the summary.
    pub(crate) fn print_sarif(&self) -> io::Result<Exit> {
        let mut sarif = Sarif::default();
        let tally = self.run(
            |file, _| (String::new(), Sarif::of_file(file)),
            |part| sarif.append(part),
        )?;
        let (document, omission) = sarif.finish();
        self.sink.text(&document)?;
        omission.iter().for_each(|omission| complain(omission));
        Ok(self.conclude(&tally, &summary(tally.files, tally.unchecked, tally.counts)))
    }

    /// Prints the text that `render` makes of each file, and passes what else it returns to `gather`.
    pub(crate) fn run<T: Send>(
        &self,
        render: impl Fn(&File<'_>, &Config) -> (String, T) + Sync,
        mut gather: impl FnMut(T),
    ) -> io::Result<Tally> {
        let (findings, findings_only, findings_aside) =
            (short_findings(), self.findings_only, self.findings_aside);
        let inputs = Configs::attach(&self.inputs.settings, inputs::discover(&self.inputs.paths))?;
        let work = |(config, input): &(Config, Input)| {
            let (source, checked) = input.check(config, findings_only)?;
            let file = File {
                path: &input.path().to_string_lossy(),
                source: &source,
                checked: &checked,
            };
            Some((
                render(&file, config),
                if findings_aside {
                    findings.file(&file)
                } else {
                    String::new()
                },
                checked.counts(),
            ))
        };
        self.frame
            .list
            .into_iter()
            .try_for_each(|name| self.sink.open_list(name))?;
        let (mut stdout, mut tally, mut separator) =
            (BufWriter::new(io::stdout().lock()), Tally::default(), "");
        let written = parallel::in_order(&inputs, &self.inputs.work, work, |done, bar| {
            let Some(((output, extra), remarks, counts)) = done else {
                return Ok(());
            };
            gather(extra);
            tally.add(counts);
            if output.is_empty() && remarks.is_empty() {
                return Ok(());
            }
            bar.suspend(|| {
                if !output.is_empty() {
                    write!(
                        stdout,
                        "{}{output}",
                        std::mem::replace(&mut separator, self.frame.separator)
                    )?;
                }
                stdout.flush().map(|()| remarks.lines().for_each(complain))
            })
        });
        tally.cut_short = !super::delivered(
            written
                .and_then(|()| stdout.write_all(self.frame.closing.as_bytes()))
                .and_then(|()| stdout.flush()),
        )?;
        Ok(tally)
    }

    /// Prints the summary, and gives the status.
    pub(crate) fn conclude(&self, tally: &Tally, summary: &str) -> Exit {
        match (tally.files + tally.unchecked, tally.cut_short) {
            (0, false) => {
                complain(&format!("error: {}", inputs::NOTHING_FOUND));
                return Exit::Failed;
            }
            (_, false) => summarize(summary),
            _ => {}
        }
        match (tally.unchecked, tally.counts.errors) {
            (1.., _) => Exit::Failed,
            (_, 1..) => Exit::Faults,
            _ => Exit::Clean,
        }
    }
}

impl Tally {
    fn add(&mut self, counts: Counts) {
        if counts.graphs == 0 {
            self.unchecked += 1;
        } else {
            self.counts += counts;
            self.files += 1;
        }
    }
}
