//! `fxi ops`

use std::io;

use globset::{Glob, GlobSet};

use super::args::{Settings, TextOrJson};
use super::configs::Configs;
use super::{Exit, complain, print};
use crate::diag::wording::nearest;
use crate::infer::higher_order_names;
use crate::ops::Operator;
use crate::report::operators::{self, Entry};
use crate::report::summary::{grouped, many};

#[derive(Debug, clap::Args)]
pub(super) struct Arguments {
    /// Which operators, such as mm, aten.add.Tensor or 'prims.*' [default: all]
    glob: Option<String>,

    /// Count them by namespace and tag
    #[arg(long)]
    coverage: bool,

    /// How to show them
    #[arg(long, default_value = "text")]
    pub(super) format: TextOrJson,

    #[command(flatten)]
    settings: Settings,
}

pub(super) fn run(arguments: &Arguments) -> io::Result<Exit> {
    let config = Configs::new(&arguments.settings)?.of_folder(".".as_ref())?;
    let built_in = Operator::names("")
        .filter_map(|name| config.operator(name))
        .filter(|operator| !operator.has_tag("script_only"));
    let mut entries: Vec<Entry> =
        built_in.chain(config.declared()).map(Entry::of).chain(higher_order_names().map(Entry::higher_order)).collect();
    entries.sort_by(|a, b| a.name.cmp(&b.name));
    entries.dedup_by(|a, b| a.name == b.name);

    if let Some(glob) = &arguments.glob {
        let (all, pattern) = (entries.clone(), glob.trim_start_matches("torch.ops.").replace("::", "."));
        // `mm`, `aten.mm` and `aten.mm.default` all find the same overload.
        let forms = [pattern.clone(), format!("{pattern}.*"), format!("*.{pattern}.*")].map(|form| Glob::new(&form));
        let matcher =
            forms.into_iter().collect::<Result<Vec<_>, _>>().and_then(GlobSet::new).map_err(io::Error::other)?;
        entries.retain(|entry| matcher.is_match(&entry.name));
        if entries.is_empty() {
            let forms = all.iter().flat_map(|entry| {
                [Some(&*entry.name), entry.name.rsplit_once('.').map(|split| split.0), entry.name.split('.').nth(1)]
            });
            let hint =
                nearest(&pattern, forms.flatten()).map_or(String::new(), |near| format!(": did you mean `{near}`?"));
            return Err(io::Error::other(format!("no operator matches `{glob}`{hint}")));
        }
    }
    print(&match arguments.format {
        TextOrJson::Json => operators::json(&entries),
        TextOrJson::Text if arguments.coverage => operators::coverage(&entries),
        TextOrJson::Text => operators::text(&entries),
    })?;
    complain(&format!(
        "{}, {} with a rule.",
        many(entries.len(), "overload"),
        grouped(entries.iter().filter(|entry| entry.rule).count())
    ));
    Ok(Exit::Clean)
}
