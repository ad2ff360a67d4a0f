//! `fxi spec coverage`

use super::flags::{CommandLine, Sources};
use super::mine;
use crate::command::flags::{Inputs, TextOrJson};
use crate::command::{Exit, Sink, summarize};
use crate::features::spec::build::Extras;
use crate::features::spec::report::coverage::Coverage;
use crate::features::spec::sample::Sample;
use crate::features::spec::{coverage, select};

#[derive(Debug, clap::Args)]
#[command(mut_arg("paths", |paths| paths.required(false).help("Graphs whose calls are counted too: files, folders or -")))]
pub(crate) struct Arguments {
    #[command(flatten)]
    inputs: Inputs,

    #[command(flatten)]
    sources: Sources,

    /// How to show the counts
    #[arg(long, default_value = "text")]
    format: TextOrJson,
}

pub(crate) fn run(
    Arguments {
        inputs,
        sources,
        format,
    }: &Arguments,
    sink: &Sink,
) -> anyhow::Result<Exit> {
    let catalog = sources.catalog(&inputs.settings)?;
    let line = CommandLine::new("coverage", &inputs.settings)
        .words(inputs.paths.iter().map(|path| path.display()));
    let all = select::overloads(&catalog.config);
    let sample = Sample::draw(sources.draw(line), &catalog, &all, |operator| {
        catalog.build(operator, &Extras::default())
    });
    let mined = (!inputs.paths.is_empty())
        .then(|| mine::mine(sink, inputs, &[], &catalog, None))
        .transpose()?;
    let called = mined
        .as_ref()
        .map(|(mining, _)| coverage::by_call(mining, &catalog));
    let other_calls = mined.as_ref().map_or(0, |(mining, _)| mining.other_calls);
    let coverage = Coverage {
        sample: &sample,
        called,
        other_calls,
    };
    match format {
        TextOrJson::Text => sink.text(&coverage.text()),
        TextOrJson::Json => sink.json(&coverage.report()),
    }?;
    summarize(&coverage.summary());
    Ok(mined.as_ref().map_or(Exit::Clean, |&(_, exit)| exit))
}
