//! `fxi count`

use std::io;

use super::spelling::Spelling;
use super::{Count, Expected, count, report};
use crate::base::wording::inert;
use crate::command::batch::Batch;
use crate::command::flags::{Inputs, TextOrJson};
use crate::command::{Exit, Sink, complain, short_findings};
use crate::output::{File, Format, Frame, json};

/// Count graphs and calls, and hold them to expected numbers
#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    inputs: Inputs,

    /// How to show the counts
    #[arg(long, default_value = "text")]
    format: TextOrJson,

    #[command(flatten)]
    expectations: Expectations,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Expected counts")]
pub(crate) struct Expectations {
    /// Fail unless there are this many top-level graphs
    #[arg(long, value_name = "N")]
    expect_frames: Option<usize>,

    /// Fail unless there are this many calls
    #[arg(long, value_name = "N")]
    expect_ops: Option<usize>,

    /// Fail unless a target is called this often, as in aten.mm.default=2 or mm=0
    #[arg(long, value_name = "TARGET=N", value_parser = calls)]
    expect: Vec<(String, usize)>,
}

fn calls(text: &str) -> Result<(String, usize), &'static str> {
    let pair = text
        .split_once('=')
        .and_then(|(target, calls)| Some((target.trim(), calls.trim().parse().ok()?)));
    let (target, calls) = pair.ok_or("write it like aten.mm.default=2")?;
    Ok((
        target.strip_prefix("torch.ops.").unwrap_or(target).into(),
        calls,
    ))
}

impl Expectations {
    pub(crate) fn expected(&self) -> Expected {
        let totals = Expected::new()
            .frames(self.expect_frames)
            .ops(self.expect_ops);
        self.expect
            .iter()
            .fold(totals, |expected, (target, calls)| {
                expected.calls_of(target, *calls)
            })
    }

    /// A misspelt operator is never called, and so would meet an expectation of 0 for ever.
    pub(crate) fn refuse_unknown(&self, count: &Count) -> io::Result<()> {
        let never_called = self
            .expect
            .iter()
            .filter(|(target, _)| count.traces_of(target) == 0);
        let fault = |(target, _): &(String, usize)| {
            Some(format!(
                "--expect names `{target}`, {}",
                Spelling::new(target).fault()?
            ))
        };
        never_called
            .filter_map(fault)
            .next()
            .map_or(Ok(()), |fault| {
                Err(io::Error::new(io::ErrorKind::InvalidInput, fault))
            })
    }
}

pub(crate) fn run(arguments: &Arguments, sink: &Sink) -> io::Result<Exit> {
    let is_json = arguments.format == TextOrJson::Json;
    let frame = if is_json {
        json::files_frame()
    } else {
        Frame::default()
    };
    let batch = Batch {
        sink,
        inputs: &arguments.inputs,
        frame,
        findings_aside: false,
        findings_only: false,
    };
    let render = |file: &File<'_>, _: &_| {
        let own = count(file.checked.graphs().map(|(graph, _)| graph));
        // Warnings have no bearing on a count.
        match (is_json, file.checked.counts().errors) {
            (true, _) => (report::file_json(file, &own), (own, String::new())),
            (false, 0) => (String::new(), (own, String::new())),
            (false, _) => (String::new(), (own, short_findings().file(file))),
        }
    };
    let mut total = Count::default();
    let tally = batch.run(render, |(own, remarks)| {
        total += own;
        remarks.lines().for_each(complain);
    })?;
    arguments.expectations.refuse_unknown(&total)?;
    let unmet = arguments.expectations.expected().check(&total);
    if is_json {
        sink.json(&report::total_json(&total, &unmet))?;
    } else if total.frames() > 0 {
        sink.text(&report::text(&total))?;
    }
    let exit = batch.conclude(&tally, &report::summary(tally.files, &total));
    unmet
        .iter()
        .for_each(|unmet| complain(&inert(&format!("error: {unmet}"))));
    Ok(exit.max(if unmet.is_empty() {
        Exit::Clean
    } else {
        Exit::Faults
    }))
}
