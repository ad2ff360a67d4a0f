//! `fxi check`

mod fix;

use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::args::{CheckFormat, Inputs};
use super::batch::Batch;
use super::{Exit, complain, has_color, is_quiet};
use crate::fix::count_safe;
use crate::report::summary::many;
use crate::report::{self, File, Format};

#[derive(Debug, clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    inputs: Inputs,

    /// How to show the findings
    #[arg(long, default_value = "full")]
    format: CheckFormat,

    /// Correct annotations and misspelt operators where that is safe, and report what remains
    #[arg(long)]
    fix: bool,

    /// Print what --fix would change, as a patch, and change nothing
    #[arg(long, conflicts_with = "format")]
    diff: bool,
}

pub(super) fn run(arguments: &Arguments) -> io::Result<Exit> {
    let inputs = &arguments.inputs;
    let reads_stdin = inputs.paths.iter().any(|path| path == Path::new("-"));
    let fixing = match (arguments.diff, arguments.fix, reads_stdin) {
        (true, ..) => return fix::preview(inputs),
        (_, true, true)
            if inputs.paths.len() == 1 && matches!(arguments.format, CheckFormat::Full | CheckFormat::Short) =>
        {
            return fix::filter(inputs);
        }
        (_, true, true) => {
            return Err(io::Error::other(
                "`--fix -` prints the fixed graph, so it takes no other path and no report's format",
            ));
        }
        (_, true, _) => fix::apply(inputs)?,
        _ => Exit::Clean,
    };
    let color = has_color(io::stdout());
    let format: &dyn Format = match arguments.format {
        CheckFormat::Full => &report::Full { color },
        CheckFormat::Short => &report::Short { color },
        CheckFormat::Json => &report::Json,
        CheckFormat::Sarif => &report::Sarif,
        CheckFormat::Github => &report::Github,
    };
    let counting = Counting { format, fixable: (!arguments.fix && !is_quiet()).then(AtomicUsize::default) };
    let exit = Batch { inputs, frame: format.frame(), findings_aside: false, findings_only: true }.print(&counting)?;
    if let Some(fixable @ 1..) = counting.fixable.map(AtomicUsize::into_inner) {
        complain(&format!("--fix has a fix for {}, and --diff previews it.", many(fixable, "finding")));
    }
    Ok(exit.max(fixing))
}

/// A format that also counts the findings that have a fix, if that is wanted.
struct Counting<'a> {
    format: &'a dyn Format,
    fixable: Option<AtomicUsize>,
}

impl Format for Counting<'_> {
    fn file(&self, file: &File<'_>) -> String {
        if let Some(fixable) = &self.fixable {
            fixable.fetch_add(count_safe(file.source, file.checked), Ordering::Relaxed);
        }
        self.format.file(file)
    }
}
