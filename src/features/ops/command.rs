//! `fxi ops`

use super::{list, report};
use crate::base::wording::{grouped, many};
use crate::command::configs::Configs;
use crate::command::flags::{ConfigFile, TextOrJson};
use crate::command::{Exit, Sink, summarize};

/// Show operators' schemas and tags, and what fxi can do with them
#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    /// Which operators, such as mm, aten.add.Tensor or 'prims.*' [default: all]
    glob: Option<String>,

    /// Count them by namespace and tag
    #[arg(long)]
    coverage: bool,

    /// How to show them
    #[arg(long, default_value = "text")]
    format: TextOrJson,

    #[command(flatten)]
    config: ConfigFile,
}

pub(crate) fn run(arguments: &Arguments, sink: &Sink) -> anyhow::Result<Exit> {
    let config = Configs::new(&arguments.config.settings())?.of_folder(".".as_ref())?;
    let listing = list(arguments.glob.as_deref().unwrap_or("*"), &config)?;
    match arguments.format {
        TextOrJson::Json => sink.json(&listing),
        TextOrJson::Text if arguments.coverage => sink.text(&report::coverage(&listing.ops)),
        TextOrJson::Text => sink.text(&report::text(&listing.ops)),
    }?;
    summarize(&format!(
        "{}, {} with a rule.",
        many(listing.ops.len(), "overload"),
        grouped(listing.ops.iter().filter(|entry| entry.rule).count())
    ));
    Ok(Exit::Clean)
}
