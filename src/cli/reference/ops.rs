//! `fxi ops`

use std::io;

use globset::{Glob, GlobSet};

use crate::cli::args::{ConfigFile, TextOrJson};
use crate::cli::configs::Configs;
use crate::cli::{Exit, print, summarize};
use crate::diag::wording::nearest;
use crate::infer::higher_order_names;
use crate::ops::Operator;
use crate::report::operators::{self, Entry};
use crate::report::summary::{grouped, many};

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct Arguments {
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

pub(super) fn run(arguments: &Arguments) -> io::Result<Exit> {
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
    print(&match arguments.format {
        TextOrJson::Json => operators::json(&entries),
        TextOrJson::Text if arguments.coverage => operators::coverage(&entries),
        TextOrJson::Text => operators::text(&entries),
    })?;
    summarize(&format!(
        "{}, {} with a rule.",
        many(entries.len(), "overload"),
        grouped(entries.iter().filter(|entry| entry.rule).count())
    ));
    Ok(Exit::Clean)
}
