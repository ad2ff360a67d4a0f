//! `fxi spec workload`

use std::path::PathBuf;

use super::flags::{Choice, CommandLine, Limits};
use super::mine;
use crate::base::wording::inert;
use crate::command::flags::Inputs;
use crate::command::outputs::Overwrite;
use crate::command::{Exit, Sink, summarize};
use crate::features::spec::report::cases;
use crate::features::spec::sample::Sample;
use crate::features::spec::{Case, Catalog, Workload};
use crate::ir::OrderedMap;
use crate::ops::Operator;

#[derive(Debug, clap::Args)]
#[command(
    mut_arg("paths", |paths| {
        let paths = paths.required(false).long("mine").num_args(1).conflicts_with_all(["variants", "rejected"]);
        paths.help("Take the cases from these graphs, as `fxi spec mine` does; may be repeated")
    }),
    mut_arg("sort", |flag| flag.requires("paths")),
    mut_arg("top", |flag| flag.requires("paths")),
    mut_arg("max_bytes", |flag| flag.requires("paths"))
)]
pub(crate) struct Arguments {
    #[command(flatten)]
    choice: Choice,

    /// The folder for workload.py and manifest.json
    #[arg(long, value_name = "DIR")]
    out: PathBuf,

    #[command(flatten)]
    overwrite: Overwrite,

    #[command(flatten)]
    limits: Limits,

    #[command(flatten)]
    inputs: Inputs,
}

pub(crate) fn run(arguments: &Arguments, sink: &Sink) -> anyhow::Result<Exit> {
    let Arguments {
        choice,
        inputs,
        out,
        overwrite,
        ..
    } = arguments;
    overwrite.permit(
        Workload::files(out),
        inputs.paths.iter().chain(&choice.sources.cases),
    )?;
    let (catalog, line) = (
        choice.sources.catalog(&inputs.settings)?,
        CommandLine::new("workload", &inputs.settings),
    );
    let (sample, exit) = match inputs.paths.is_empty() {
        true => (choice.built(line, &catalog)?, Exit::Clean),
        false => mined(sink, arguments, line, &catalog)?,
    };
    if sample.cases.is_empty() && sample.structural.is_empty() {
        let first = sample.skips.iter().chain(&sample.draw.excluded).next();
        let why = first.map_or(String::new(), |first| {
            format!(": `{}` is skipped as {}", first.overload, first.skip())
        });
        anyhow::bail!("there is no case to run on {}{why}", choice.sources.device);
    }
    let workload = Workload::of(sample);
    workload.replace_files(out)?;
    let place = format!(
        "The workload is {}, with its manifest beside it.",
        inert(&out.join("workload.py").to_string_lossy())
    );
    summarize(&(cases::built_summary("Wrote", workload.sample()) + &place));
    Ok(exit)
}

fn mined(
    sink: &Sink,
    Arguments {
        choice,
        inputs,
        limits,
        ..
    }: &Arguments,
    line: CommandLine,
    catalog: &Catalog,
) -> anyhow::Result<(Sample, Exit)> {
    let (mut mining, exit) = mine::mine(
        sink,
        inputs,
        &choice.globs,
        catalog,
        Some(catalog.platform.device()),
    )?;
    let wanted = limits.apply(&mut mining);
    summarize(&cases::mined_summary(&mining));
    let mut by_overload: OrderedMap<&str, (&'static Operator, Vec<Case>)> = OrderedMap::default();
    for case in mining
        .cases
        .into_iter()
        .take(wanted)
        .map(|mined| mined.case)
    {
        let operator = case.draft.call().operator;
        by_overload
            .entry(operator.name)
            .or_insert((operator, Vec::new()))
            .1
            .push(case);
    }
    let selected: Vec<_> = by_overload
        .values()
        .map(|&(operator, _)| operator)
        .collect();
    let line = limits.repeat(line.flags("--mine", inputs.paths.iter().map(|path| path.display())));
    Ok((
        choice.sample(line, catalog, &selected, |operator| {
            Ok(std::mem::take(&mut by_overload[operator.name].1))
        }),
        exit,
    ))
}
