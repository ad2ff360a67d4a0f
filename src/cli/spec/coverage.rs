//! `fxi spec coverage`

use std::io;

use super::flags::{CommandLine, Sources};
use super::{mine, summarize};
use crate::cli::args::{Inputs, TextOrJson};
use crate::cli::{Exit, print};
use crate::report::spec::coverage::Coverage;
use crate::spec::build::Extras;
use crate::spec::sample::Sample;
use crate::spec::{coverage, select};

#[derive(Debug, clap::Args)]
#[command(mut_arg("paths", |paths| paths.required(false).help("Graphs whose calls are counted too: files, folders or -")))]
pub(in crate::cli) struct Arguments {
    #[command(flatten)]
    inputs: Inputs,

    #[command(flatten)]
    sources: Sources,

    /// How to show the counts
    #[arg(long, default_value = "text")]
    format: TextOrJson,
}

pub(super) fn run(Arguments { inputs, sources, format }: &Arguments) -> io::Result<Exit> {
    let catalog = sources.catalog(&inputs.settings)?;
    let line = CommandLine::new("coverage", &inputs.settings).words(inputs.paths.iter().map(|path| path.display()));
    let all = select::overloads(&catalog.config);
    let sample =
        Sample::draw(sources.draw(line), &catalog, &all, |operator| catalog.build(operator, &Extras::default()));
    let mined = (!inputs.paths.is_empty()).then(|| mine::mine(inputs, &[], &catalog, None)).transpose()?;
    let called = mined.as_ref().map(|(mining, _)| coverage::by_call(mining, &catalog));
    let coverage = Coverage { sample: &sample, called };
    print(&if *format == TextOrJson::Json { coverage.json() } else { coverage.text() })?;
    summarize(&coverage.summary());
    Ok(mined.as_ref().map_or(Exit::Clean, |&(_, exit)| exit))
}
