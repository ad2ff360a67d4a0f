//! The flags that commands share. Their doc comments are the help text.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, ValueEnum};

use crate::base::diag::Diagnostic;
use crate::base::diag::{Code, Span};
use crate::config::code_named;
use crate::ir::meta::Value;
use crate::syntax::parse_annotation;

#[derive(Debug, Default, Args)]
pub(crate) struct Settings {
    #[command(flatten)]
    pub(crate) file: ConfigFile,

    /// Report only these codes
    #[arg(long, value_name = "CODES", value_delimiter = ',', value_parser = code_named)]
    pub(crate) select: Vec<Code>,

    /// Do not report these codes
    #[arg(long, value_name = "CODES", value_delimiter = ',', value_parser = code_named)]
    pub(crate) ignore: Vec<Code>,

    /// Also give advice on valid graphs, with the most at stake first
    #[arg(long)]
    pub(crate) advice: bool,

    /// Give an input a type, as in 'x=f32[8, 3, 224, 224]', or a symbol a value, as in s0=64
    #[arg(long = "input", value_name = "NAME=TYPE", value_parser = typed_name)]
    pub(crate) input_types: Vec<(String, Value)>,
}

/// Which configuration applies. A command that reads no graph takes only these of the settings.
#[derive(Clone, Debug, Default, Args)]
pub(crate) struct ConfigFile {
    /// Use this file [default: the nearest fxi.toml above each graph]
    #[arg(long, value_name = "FILE")]
    pub(crate) config: Option<PathBuf>,

    /// Use no configuration file
    #[arg(long, conflicts_with = "config")]
    pub(crate) isolated: bool,
}

impl ConfigFile {
    pub(crate) fn settings(&self) -> Settings {
        Settings {
            file: self.clone(),
            ..Settings::default()
        }
    }
}

#[derive(Debug, thiserror::Error)]
enum BadInput {
    #[error("write it like 'x=f32[8, 3, 224, 224]' or s0=64")]
    Form,
    #[error("{}: {}", .0.message(), .0.help())]
    Type(Diagnostic),
}

fn typed_name(text: &str) -> Result<(String, Value), BadInput> {
    let (name, ty) = text.split_once('=').ok_or(BadInput::Form)?;
    let value = match (
        ty.trim().parse::<i64>(),
        parse_annotation(ty.trim(), Span::NONE),
    ) {
        (Ok(number), _) => Value::Int(number.into()),
        (_, Ok(annotation)) => annotation.claim,
        (_, Err(finding)) => return Err(BadInput::Type(finding)),
    };
    value
        .is_known()
        .then(|| (name.trim().into(), value))
        .ok_or(BadInput::Form)
}

/// The flags of every command that reads graphs.
#[derive(Debug, Args)]
pub(crate) struct Inputs {
    /// Files, folders to search, or - for standard input; FILE#3 picks a file's third graph
    #[arg(required = true, value_name = "PATH")]
    pub(crate) paths: Vec<PathBuf>,

    #[command(flatten)]
    pub(crate) settings: Settings,

    #[command(flatten)]
    pub(crate) work: Work,
}

#[derive(Clone, Copy, Debug, Args)]
pub(crate) struct Work {
    /// How many files to work on at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    pub(crate) jobs: Option<NonZeroUsize>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub(crate) enum CheckFormat {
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
pub(crate) enum TextOrJson {
    Text,
    Json,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub(crate) enum Color {
    Auto,
    Always,
    Never,
}
