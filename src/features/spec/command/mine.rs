//! `fxi spec mine`

use super::CaseFormat;
use super::case_files::CaseFiles;
use super::flags::{Limits, platform};
use crate::base::wording::many;
use crate::command::batch::Batch;
use crate::command::configs::Configs;
use crate::command::flags::Inputs;
use crate::command::{Exit, Sink, summarize};
use crate::features::spec::mine::{Calls, Mined, Mining, Order};
use crate::features::spec::report::cases;
use crate::features::spec::select::{self, Patterns};
use crate::features::spec::{Catalog, Platform};
use crate::ir::meta::Device;
use crate::output::{File, Frame};

#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    inputs: Inputs,

    /// Only the calls of these overloads, such as mm or 'prims.*'
    #[arg(long, value_name = "GLOB")]
    only: Vec<String>,

    #[command(flatten)]
    limits: Limits,

    /// Move the cases to this device [default: each call's own]
    #[arg(long, value_parser = platform())]
    device: Option<Platform>,

    #[command(flatten)]
    files: CaseFiles,

    /// How to show the cases
    #[arg(long, default_value = "text")]
    format: CaseFormat,
}

pub(crate) fn run(arguments: &Arguments, sink: &Sink) -> anyhow::Result<Exit> {
    let Arguments { inputs, limits, .. } = arguments;
    let config = Configs::new(&inputs.settings)?.of_folder(".".as_ref())?;
    let catalog = Catalog::with_config(arguments.device.unwrap_or(Platform::Cpu), &config);
    let (mut mining, exit) = mine(
        sink,
        inputs,
        &arguments.only,
        &catalog,
        arguments.device.map(Platform::device),
    )?;
    let shown = limits.apply(&mut mining);
    let shown: &[Mined] = &mining.cases[..shown];
    let shown_cases = || shown.iter().map(|mined| &mined.case);
    arguments.files.write(shown_cases(), &inputs.paths)?;
    match arguments.format {
        CaseFormat::Text if shown.is_empty() => Ok(Exit::Clean),
        CaseFormat::Text => sink.text(&cases::mined(shown)),
        CaseFormat::Graph => sink.text(&cases::graphs(shown_cases())),
        CaseFormat::Json => sink.json(&cases::MinedReport::new(&mining, shown)),
    }?;
    if exit != Exit::Failed || mining.calls() > 0 {
        summarize(&cases::mined_summary(&mining));
    }
    Ok(exit)
}

/// The cases of the overloads that match `globs`, and how reading the files went. Their findings go to standard error.
pub(crate) fn mine(
    sink: &Sink,
    inputs: &Inputs,
    globs: &[String],
    catalog: &Catalog,
    device: Option<Device>,
) -> anyhow::Result<(Mining, Exit)> {
    if !globs.is_empty() {
        select::select(globs, &select::overloads(&catalog.config))?;
    }
    let patterns = Patterns::new(globs.iter().map(|glob| (0, &**glob)))?;
    let batch = Batch {
        sink,
        inputs,
        frame: Frame::default(),
        findings_aside: true,
        findings_only: false,
    };
    let read = |file: &File<'_>, _: &_| {
        (
            String::new(),
            Calls::of_file(
                file.path,
                file.source,
                file.checked,
                &catalog.config,
                device,
            ),
        )
    };
    let mut calls = Ok(Calls::default());
    let tally = batch.run(read, |more| match (&mut calls, more) {
        (Ok(calls), Ok(more)) => calls.merge(more),
        (Ok(_), error) => calls = error,
        (Err(_), _) => {}
    })?;
    let mining = calls?.into_cases(catalog, |overload| {
        globs.is_empty() || !patterns.matching(overload).is_empty()
    });
    Ok((
        mining,
        batch.conclude(&tally, &format!("Read {}.", many(tally.files, "file"))),
    ))
}

impl Limits {
    /// Drops and sorts. Returns how many of the cases are wanted.
    pub(crate) fn apply(&self, mining: &mut Mining) -> usize {
        self.max_bytes
            .into_iter()
            .for_each(|bytes| mining.drop_larger_than(bytes.unsigned_abs()));
        mining.sort(self.sort.unwrap_or(Order::Calls));
        self.top
            .map_or(usize::MAX, |top| top.get())
            .min(mining.cases.len())
    }
}
