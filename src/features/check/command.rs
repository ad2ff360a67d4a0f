//! `fxi check`

use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::base::wording::many;
use crate::command::batch::Batch;
use crate::command::flags::{CheckFormat, Inputs};
use crate::command::{EXIT_STATUS, Exit, Sink, complain, has_color, is_quiet};
use crate::features::fix::{self, count_safe};
use crate::output::{self, File, Format, Frame};

/// Check that graphs are sound, and say where and why if not
#[derive(Debug, clap::Args)]
#[command(after_help = EXIT_STATUS)]
pub(crate) struct Arguments {
    #[command(flatten)]
    inputs: Inputs,

    /// How to show the findings
    #[arg(long, default_value = "full")]
    format: CheckFormat,

    /// Correct annotations and misspelt overloads in .py files where that is safe, and report what remains
    #[arg(long)]
    fix: bool,

    /// Print what --fix would change, as a patch, and change nothing
    #[arg(long, conflicts_with = "format")]
    diff: bool,
}

pub(crate) fn run(arguments: &Arguments, sink: &Sink) -> anyhow::Result<Exit> {
    let inputs = &arguments.inputs;
    let reads_stdin = inputs.paths.iter().any(|path| path == Path::new("-"));
    let fixing = match (arguments.diff, arguments.fix, reads_stdin) {
        (true, ..) => return fix::command::preview(inputs, sink),
        (_, true, true)
            if inputs.paths.len() == 1
                && matches!(arguments.format, CheckFormat::Full | CheckFormat::Short) =>
        {
            return fix::command::filter(inputs);
        }
        (_, true, true) => {
            anyhow::bail!(
                "`--fix -` prints the fixed graph, so it takes no other path and no report's format"
            );
        }
        (_, true, _) => fix::command::apply(inputs, sink)?,
        _ => Exit::Clean,
    };
    let batch = |frame| Batch {
        sink,
        inputs,
        frame,
        findings_aside: false,
        findings_only: true,
    };
    let color = has_color(io::stdout());
    let format: &dyn Format = match arguments.format {
        CheckFormat::Full => &output::Full { color },
        CheckFormat::Short => &output::Short { color },
        CheckFormat::Json => &output::Json,
        CheckFormat::Sarif => return Ok(batch(Frame::default()).print_sarif()?.max(fixing)),
        CheckFormat::Github => &output::Github,
    };
    // What is found under `--input` is not what `--fix` would find.
    let offers_fixes = !arguments.fix && !is_quiet() && inputs.settings.input_types.is_empty();
    let counting = Counting {
        format,
        fixable: offers_fixes.then(AtomicUsize::default),
    };
    let exit = batch(format.frame()).print(&counting)?;
    if let Some(fixable @ 1..) = counting.fixable.map(AtomicUsize::into_inner) {
        complain(&format!(
            "--fix has a fix for {}, and --diff previews it.",
            many(fixable, "finding")
        ));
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
        if let Some(fixable) = &self.fixable
            && file.checked.diagnostics().iter().any(fix::may_mend)
            && (file.path == "-" || fix::may_rewrite(Path::new(file.path), file.source))
        {
            fixable.fetch_add(count_safe(file.source, file.checked), Ordering::Relaxed);
        }
        self.format.file(file)
    }
}
