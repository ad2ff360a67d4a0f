//! The flags that the `spec` commands share.

use std::io;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use crate::command::configs::Configs;
use crate::command::flags::Settings;
use crate::features::spec::build::{Extras, Variant};
use crate::features::spec::enum_names::Named;
use crate::features::spec::mine::Order;
use crate::features::spec::sample::{Draw, Sample};
use crate::features::spec::select::GlobError;
use crate::features::spec::{Case, Catalog, Platform, Skip, select};
use crate::ir::units;
use crate::ops::Operator;

pub(crate) fn platform() -> impl TypedValueParser<Value = Platform> {
    PossibleValuesParser::new(Platform::ALL.iter().map(|&(_, name)| name))
        .try_map(|name| Platform::named(&name))
}

/// Where cases come from.
#[derive(Debug, clap::Args)]
pub(crate) struct Sources {
    /// What the cases are to run on
    #[arg(long, default_value = "cpu", value_parser = platform())]
    pub(crate) device: Platform,

    /// A TOML file of your own cases and skips; a later one overrides an earlier one
    #[arg(long, value_name = "FILE")]
    pub(crate) cases: Vec<PathBuf>,
}

/// Which cases are wanted.
#[derive(Debug, clap::Args)]
pub(crate) struct Choice {
    /// Which overloads, such as mm, aten.add.Tensor or 'prims.*' [default: all]
    #[arg(value_name = "GLOB")]
    pub(crate) globs: Vec<String>,

    #[command(flatten)]
    pub(crate) sources: Sources,

    /// Take only this many overloads
    #[arg(long, value_name = "N")]
    budget: Option<NonZeroUsize>,

    /// Which overloads a budget takes
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// Add the same calls on other kinds of tensor
    #[arg(long, value_name = "KINDS", value_delimiter = ',',
        value_parser = PossibleValuesParser::new(["all"].into_iter().chain(Variant::ALL.map(Variant::name))))]
    variants: Vec<String>,

    /// Add calls that each break one precondition, and so must raise
    #[arg(long)]
    rejected: bool,

    /// Add modules, optimizers, autograd, compilers, collectives and CUDA utilities
    #[arg(long)]
    structural: bool,
}

/// Which mined cases are wanted.
#[derive(Debug, clap::Args)]
pub(crate) struct Limits {
    /// Put first the most frequent cases, or the dearest over all their calls [default: calls]
    #[arg(long, value_name = "BY")]
    pub(crate) sort: Option<Order>,

    /// Keep only the first N cases
    #[arg(long, value_name = "N")]
    pub(crate) top: Option<NonZeroUsize>,

    /// Drop cases whose inputs and results take more memory than this, such as 64MiB
    #[arg(long, value_name = "SIZE", value_parser = units::memory)]
    pub(crate) max_bytes: Option<i64>,
}

impl clap::ValueEnum for Order {
    fn value_variants<'a>() -> &'a [Order] {
        &[Order::Calls, Order::Flops, Order::Bytes]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(match self {
            Order::Calls => "calls",
            Order::Flops => "flops",
            Order::Bytes => "bytes",
        }))
    }
}

/// A command line that leaves out what does not change the sample, such as `--out`.
pub(crate) struct CommandLine(String);

impl CommandLine {
    pub(crate) fn new(command: &str, settings: &Settings) -> CommandLine {
        let line = CommandLine(format!("fxi spec {command}"));
        line.flags(
            "--config",
            settings.file.config.iter().map(|path| path.display()),
        )
        .switch("--isolated", settings.file.isolated)
    }

    pub(crate) fn words(mut self, words: impl IntoIterator<Item = impl ToString>) -> CommandLine {
        for word in words.into_iter().map(|word| word.to_string()) {
            let is_plain = !word.is_empty()
                && word
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || "_-./,:".contains(c));
            self.0 += &if is_plain {
                format!(" {word}")
            } else {
                format!(" '{}'", word.replace('\'', r"'\''"))
            };
        }
        self
    }

    pub(crate) fn flags(
        self,
        flag: &str,
        values: impl IntoIterator<Item = impl ToString>,
    ) -> CommandLine {
        self.words(
            values
                .into_iter()
                .flat_map(|value| [flag.to_owned(), value.to_string()]),
        )
    }

    fn switch(self, flag: &str, is_on: bool) -> CommandLine {
        self.words(is_on.then_some(flag))
    }
}

impl Sources {
    pub(crate) fn catalog(&self, settings: &Settings) -> io::Result<Catalog> {
        let mut catalog = Catalog::with_config(
            self.device,
            &Configs::new(settings)?.of_folder(".".as_ref())?,
        );
        self.cases.iter().try_for_each(|path| catalog.read(path))?;
        Ok(catalog)
    }

    pub(crate) fn draw(&self, line: CommandLine) -> Draw {
        let line = line
            .flags("--device", [self.device])
            .flags("--cases", self.cases.iter().map(|path| path.display()));
        Draw {
            command: Some(line.0),
            ..Draw::default()
        }
    }
}

impl Choice {
    pub(crate) fn selected(&self, catalog: &Catalog) -> Result<Vec<&'static Operator>, GlobError> {
        select::select(&self.globs, &select::overloads(&catalog.config))
    }

    pub(crate) fn built(&self, line: CommandLine, catalog: &Catalog) -> Result<Sample, GlobError> {
        let is_wanted = |kind: &Variant| {
            self.variants
                .iter()
                .any(|name| name == "all" || name == kind.name())
        };
        let extras = Extras {
            variants: Variant::ALL.into_iter().filter(is_wanted).collect(),
            rejected: self.rejected,
        };
        Ok(
            self.sample(line, catalog, &self.selected(catalog)?, |operator| {
                catalog.build(operator, &extras)
            }),
        )
    }

    pub(crate) fn sample(
        &self,
        line: CommandLine,
        catalog: &Catalog,
        selected: &[&'static Operator],
        cases: impl FnMut(&'static Operator) -> Result<Vec<Case>, Skip>,
    ) -> Sample {
        let line = line
            .words(&self.globs)
            .flags("--budget", self.budget)
            .flags("--seed", self.budget.map(|_| self.seed))
            .flags(
                "--variants",
                (!self.variants.is_empty()).then(|| self.variants.join(",")),
            )
            .switch("--rejected", self.rejected)
            .switch("--structural", self.structural);
        let draw = Draw {
            seed: self.seed,
            budget: self.budget.map(NonZeroUsize::get),
            ..self.sources.draw(line)
        };
        let mut sample = Sample::draw(draw, catalog, selected, cases);
        if self.structural {
            sample.add_structural();
        }
        sample
    }
}

impl Limits {
    pub(crate) fn repeat(&self, line: CommandLine) -> CommandLine {
        let sort = self
            .sort
            .and_then(|order| clap::ValueEnum::to_possible_value(&order));
        line.flags("--sort", sort.as_ref().map(PossibleValue::get_name))
            .flags("--top", self.top)
            .flags("--max-bytes", self.max_bytes)
    }
}
