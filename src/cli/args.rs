//! The flags. Their doc comments are the help text.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

use super::{analysis, check, corpus, dumps, explore, infer, reference, spec, testing};
use crate::config::code_named;
use crate::diag::{Code, Span};
use crate::meta::Value;
use crate::syntax::parse_annotation;

const EXIT_STATUS: &str = "Exit status: 0 if nothing is wrong (warnings allowed), 1 if faults were found, \
    2 if the job could not be done.";

/// Checks PyTorch FX graph dumps and infers their types, without Python or a GPU
#[derive(Debug, Parser)]
#[command(name = "fxi", version, after_help = EXIT_STATUS)]
pub(super) struct Arguments {
    #[command(subcommand)]
    pub(super) command: Command,

    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", display_order = 100)]
    pub(super) color: Color,

    /// Leave out summaries and progress bars
    #[arg(short, long, global = true, display_order = 100)]
    pub(super) quiet: bool,
}

#[derive(Debug, Subcommand)]
pub(super) enum Command {
    /// Check that graphs are sound, and say where and why if not
    #[command(after_help = EXIT_STATUS)]
    Check(check::Arguments),
    /// Print graphs with the inferred type of every node
    #[command(after_help = EXIT_STATUS)]
    Infer(infer::Arguments),
    #[command(flatten)]
    Dumps(dumps::Command),
    #[command(flatten)]
    Corpus(corpus::Command),
    #[command(flatten)]
    Analysis(analysis::Command),
    #[cfg(feature = "eval")]
    #[command(flatten)]
    Numeric(super::numeric::Command),
    #[command(flatten)]
    Testing(testing::Command),
    #[command(flatten)]
    Spec(spec::Command),
    #[command(flatten)]
    Explore(explore::Command),
    #[command(flatten)]
    Reference(reference::Command),
}

#[derive(Debug, Default, Args)]
pub(super) struct Settings {
    #[command(flatten)]
    pub(super) file: ConfigFile,

    /// Report only these codes
    #[arg(long, value_name = "CODES", value_delimiter = ',', value_parser = code_named)]
    pub(super) select: Vec<Code>,

    /// Do not report these codes
    #[arg(long, value_name = "CODES", value_delimiter = ',', value_parser = code_named)]
    pub(super) ignore: Vec<Code>,

    /// Also give advice on valid graphs, with the most at stake first
    #[arg(long)]
    pub(super) advice: bool,

    /// Give an input a type, as in 'x=f32[8, 3, 224, 224]', or a symbol a value, as in s0=64
    #[arg(long = "input", value_name = "NAME=TYPE", value_parser = typed_name)]
    pub(super) input_types: Vec<(String, Value)>,
}

/// Which configuration applies. A command that reads no graph takes only these of the settings.
#[derive(Clone, Debug, Default, Args)]
pub(super) struct ConfigFile {
    /// Use this file [default: the nearest fxi.toml above each graph]
    #[arg(long, value_name = "FILE")]
    pub(super) config: Option<PathBuf>,

    /// Use no configuration file
    #[arg(long, conflicts_with = "config")]
    pub(super) isolated: bool,
}

impl ConfigFile {
    pub(super) fn settings(&self) -> Settings {
        Settings { file: self.clone(), ..Settings::default() }
    }
}

fn typed_name(text: &str) -> Result<(String, Value), String> {
    const FORM: &str = "write it like 'x=f32[8, 3, 224, 224]' or s0=64";
    let (name, ty) = text.split_once('=').ok_or(FORM)?;
    let value = match (ty.trim().parse::<i64>(), parse_annotation(ty.trim(), Span::NONE)) {
        (Ok(number), _) => Value::Int(number.into()),
        (_, Ok(annotation)) => annotation.claim,
        (_, Err(finding)) => return Err(format!("{}: {}", finding.message(), finding.help())),
    };
    value.is_known().then(|| (name.trim().into(), value)).ok_or(FORM.into())
}

/// The flags of every command that reads graphs.
#[derive(Debug, Args)]
pub(super) struct Inputs {
    /// Files, folders to search, or - for standard input; FILE#3 picks a file's third graph
    #[arg(required = true, value_name = "PATH")]
    pub(super) paths: Vec<PathBuf>,

    #[command(flatten)]
    pub(super) settings: Settings,

    #[command(flatten)]
    pub(super) work: Work,
}

#[derive(Clone, Copy, Debug, Args)]
pub(super) struct Work {
    /// How many files to work on at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    pub(super) jobs: Option<NonZeroUsize>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub(super) enum CheckFormat {
    /// Each finding with the lines involved
    Full,
    /// A line for each finding
    Short,
    /// One JSON object
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(super) enum TextOrJson {
    Text,
    Json,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub(super) enum Color {
    Auto,
    Always,
    Never,
}
