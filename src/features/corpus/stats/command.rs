//! `fxi stats`

use std::io;
use std::path::PathBuf;

use super::{Counter, Timings, report};
use crate::base::wording::{inert, many};
use crate::command::flags::{TextOrJson, Work};
use crate::command::{Exit, Sink, complain, parallel, summarize};
use crate::features::corpus::Corpus;

/// Count the operators, dtypes and patterns of a corpus, or estimate its models' times
#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    /// The corpus: a folder that holds models/ and canonical/
    root: PathBuf,

    /// Count only the models that match, such as 'hf/train/*'
    #[arg(long, value_name = "GLOB")]
    model: Option<globset::Glob>,

    /// Give a row for each model
    #[arg(long, group = "view")]
    by_model: bool,

    /// List the models that use a pattern, given by its hash or any part of its folder's name
    #[arg(long, group = "view", value_name = "HASH")]
    pattern: Option<String>,

    /// Estimate each model's time from this timing file
    #[arg(long, group = "view", value_name = "FILE")]
    timings: Option<PathBuf>,

    /// How many rows each table of totals has
    #[arg(long, value_name = "N", default_value = "15")]
    top: usize,

    /// How to show the counts
    #[arg(long, default_value = "text")]
    format: TextOrJson,

    #[command(flatten)]
    work: Work,
}

pub(crate) fn run(arguments: &Arguments, sink: &Sink) -> io::Result<Exit> {
    let corpus = Corpus::open(&arguments.root)?;
    let counter = Counter::new(&corpus, arguments.timings.as_deref().map(Timings::read).transpose()?)?;
    let mut models = corpus.models()?;
    if let Some(glob) = arguments.model.as_ref().map(globset::Glob::compile_matcher) {
        models.retain(|key| glob.is_match(key.as_str()));
    }
    if models.is_empty() {
        let wanted = arguments.model.as_ref().map_or(String::new(), |glob| format!(" that matches `{glob}`"));
        return Err(io::Error::other(format!("the corpus has no model{wanted}")));
    }

    let (mut usages, mut exit) = (Vec::new(), Exit::Clean);
    parallel::in_order(
        &models,
        &arguments.work,
        |key| counter.usage(key),
        |usage, bar| {
            match usage {
                Ok(usage) => usages.push(usage),
                Err(error) => {
                    exit = Exit::Failed;
                    bar.suspend(|| complain(&inert(&format!("error: {error}"))));
                }
            }
            Ok(())
        },
    )?;
    let counted = usages.len();
    if let Some(wanted) = &arguments.pattern {
        usages.iter_mut().for_each(|usage| usage.patterns.retain(|name, _| name.contains(wanted)));
        usages.retain(|usage| !usage.patterns.is_empty());
        if usages.is_empty() {
            return Err(io::Error::other(format!("no model has a pattern whose name holds `{wanted}`")));
        }
    }
    sink.text(&match arguments.format {
        TextOrJson::Json => report::json(&usages),
        _ if arguments.pattern.is_some() => report::users_of_patterns(&usages),
        _ if arguments.timings.is_some() => report::estimates(&usages),
        _ if arguments.by_model => report::by_model(&usages),
        _ => report::overview(&usages, arguments.top),
    })?;
    summarize(&format!("Counted {}.", many(counted, "model")));
    Ok(exit)
}
