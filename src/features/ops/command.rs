//! `fxi ops`

use std::io;

use globset::{Glob, GlobSet};

use super::report::{self, Entry};
use crate::base::wording::{grouped, many, nearest};
use crate::command::configs::Configs;
use crate::command::flags::{ConfigFile, TextOrJson};
use crate::command::{Exit, Sink, summarize};
use crate::infer::higher_order_names;
use crate::ops::Operator;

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

pub(crate) fn run(arguments: &Arguments, sink: &Sink) -> io::Result<Exit> {
    let config = Configs::new(&arguments.config.settings())?.of_folder(".".as_ref())?;
    let mut names: Vec<String> = (Operator::names("").chain(config.declared().map(|operator| operator.name)))
        .map(String::from)
        .chain(higher_order_names().map(|name| format!("higher_order.{name}")))
        .collect();
    names.sort();
    names.dedup();
    let entry = |name: &String| match config.operator(name) {
        Some(operator) => (!operator.has_tag("script_only")).then(|| Entry::of(operator)),
        None => Some(Entry::higher_order(name)),
    };
    let pattern = arguments.glob.as_deref().unwrap_or("*").trim_start_matches("torch.ops.").replace("::", ".");
    // `mm`, `mm.default`, `aten.mm` and `aten.mm.default` all find the same overload.
    let forms = [pattern.clone(), format!("{pattern}.*"), format!("*.{pattern}.*"), format!("*.{pattern}")];
    let globs = forms.iter().map(|form| Glob::new(form)).collect::<Result<Vec<_>, _>>();
    let matcher = globs.and_then(GlobSet::new).map_err(io::Error::other)?;
    let entries: Vec<Entry> = names.iter().filter(|name| matcher.is_match(name)).filter_map(entry).collect();
    if entries.is_empty() {
        let forms = names
            .iter()
            .flat_map(|name| [Some(&**name), name.rsplit_once('.').map(|split| split.0), name.split('.').nth(1)]);
        let near = nearest(&pattern, forms.flatten().filter(|&form| form != pattern));
        let hint = near.map_or(String::new(), |near| format!(": did you mean `{near}`?"));
        return Err(io::Error::other(format!("no operator matches `{pattern}`{hint}")));
    }
    sink.text(&match arguments.format {
        TextOrJson::Json => report::json(&entries),
        TextOrJson::Text if arguments.coverage => report::coverage(&entries),
        TextOrJson::Text => report::text(&entries),
    })?;
    summarize(&format!(
        "{}, {} with a rule.",
        many(entries.len(), "overload"),
        grouped(entries.iter().filter(|entry| entry.rule).count())
    ));
    Ok(Exit::Clean)
}
