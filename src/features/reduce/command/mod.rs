//! `fxi reduce`

#[cfg(feature = "eval")]
mod pair;
mod probe;
#[cfg(feature = "eval")]
mod running;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{anyhow, bail};
use indicatif::ProgressBar;

use self::probe::Probe;
use super::report::{self, Report};
use super::text::{self, Unwritable};
use super::{Reducer, Reduction};
use crate::base::atomic;
use crate::base::diag::{Code, Diagnostic, Severity};
use crate::base::wording::many;
use crate::command::configs::Configs;
use crate::command::flags::{Settings, TextOrJson};
use crate::command::inputs::Input;
use crate::command::outputs::{Kind, Overwrite, Refusal, is_stream};
use crate::command::sharing::Sharing;
use crate::command::{Exit, Sink, is_quiet, summarize};
use crate::config::code_named;
use crate::features::count::count;
use crate::ir::Graph;
use crate::load::check::Checked;

/// Shrink a graph while a finding, a NaN or a command's failure still shows, or two graphs while they differ
#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    /// A file with one graph, or - for standard input; FILE#3 picks a file's third graph
    graph: PathBuf,

    /// A second graph: keep what it computes differently, and shrink both together
    #[cfg(feature = "eval")]
    #[arg(value_name = "B", group = "symptom", conflicts_with_all = ["node", "keep_sizes"])]
    other: Option<PathBuf>,

    /// Write the result to this file, in place of printing it
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,

    #[command(flatten)]
    sharing: Sharing,

    #[command(flatten)]
    overwrite: Overwrite,

    /// Write candidates and the result as scripts that PyTorch runs
    #[arg(long)]
    repro: bool,

    /// Only take nodes out
    #[arg(long)]
    keep_sizes: bool,

    /// Stop after testing this many graphs
    #[arg(long, value_name = "N", default_value_t = Reducer::DEFAULT_TESTS)]
    max_tests: usize,

    /// How to show the result
    #[arg(long, default_value = "text")]
    format: TextOrJson,

    #[command(flatten)]
    settings: Settings,

    /// Keep the first finding with this code [default: the first error]
    #[arg(long, value_parser = code_named, group = "symptom", help_heading = SYMPTOM)]
    code: Option<Code>,

    /// Keep a finding on this node
    #[arg(long, value_name = "NAME", conflicts_with = "command", help_heading = SYMPTOM)]
    node: Option<String>,

    /// Keep only graphs for which the command also prints this
    #[arg(long = "match", value_name = "TEXT", requires = "command", help_heading = SYMPTOM)]
    wanted: Option<String>,

    /// Stop the command after this long, which counts as a way to end
    #[arg(long, value_name = "SECONDS", default_value = "300", value_parser = clap::value_parser!(u64).range(1..), help_heading = SYMPTOM)]
    timeout: u64,

    /// Keep the exit status of this command. It gets each candidate's path in place of {}, or else last
    #[arg(last = true, value_name = "COMMAND", group = "symptom", help_heading = SYMPTOM)]
    command: Vec<OsString>,

    #[cfg(feature = "eval")]
    #[command(flatten)]
    running: running::Arguments,
}

const SYMPTOM: &str = "What must still show";

pub(crate) fn run(arguments: &Arguments, sink: &Sink) -> anyhow::Result<Exit> {
    let input = Input::named(&arguments.graph);
    arguments.permit_outputs()?;
    #[cfg(feature = "eval")]
    if let Some(other) = &arguments.other {
        return pair::run(arguments, other, sink);
    }
    let mut config = Configs::new(&arguments.settings)?.of_input(&input)?;
    config.select = config.select.filter(|_| arguments.code.is_none());
    config.advice = arguments.code.is_some_and(Code::is_advice);
    config.ignore.retain(|&code| Some(code) != arguments.code);
    let (_, checked) = input.check(&config, false).unwrap_or_default();
    let graph = only_graph(&checked, &arguments.graph)?;
    let reducer = Reducer::new()
        .config(config)
        .keep_sizes(arguments.keep_sizes)
        .max_tests(arguments.max_tests);

    #[cfg(feature = "eval")]
    let ran = arguments.running.reduce(&reducer, graph, arguments)?;
    #[cfg(not(feature = "eval"))]
    let ran = None;
    let (reduction, remarks) = match ran {
        Some(ran) => ran,
        None if arguments.command.is_empty() => (
            reducer
                .reduce_finding(graph, chosen_finding(&checked, arguments)?)
                .map_err(refusal)?,
            Vec::new(),
        ),
        None => by_command(&reducer, graph, arguments)?,
    };
    let (text, redaction) = (
        arguments.text(&reduction.graph)?,
        arguments.sharing.redaction(),
    );
    let symptom = reduction
        .finding
        .iter()
        .map(ToString::to_string)
        .chain(remarks)
        .map(|line| redaction.text(&line));
    arguments.deliver(
        &Report::new(graph, &reduction, &text, symptom.collect()),
        sink,
    )
}

fn refusal(finding: Diagnostic) -> anyhow::Error {
    anyhow!("{}: {}", finding.message(), finding.help())
}

fn only_graph<'a>(checked: &'a Checked, path: &Path) -> anyhow::Result<&'a Graph> {
    let problem = match (checked.counts().graphs, checked.graphs().next()) {
        (1, Some((graph, _))) => return Ok(graph),
        (0, _) => checked
            .diagnostics()
            .first()
            .map_or("no FX graph found", Diagnostic::message)
            .into(),
        (several, _) => format!("it holds {}; pick one with PATH#N", many(several, "graph")),
    };
    Err(anyhow!("{}: {problem}", path.display()))
}

fn chosen_finding<'a>(
    checked: &'a Checked,
    Arguments { code, node, .. }: &Arguments,
) -> anyhow::Result<&'a Diagnostic> {
    let is_chosen = |finding: &&Diagnostic| {
        code.map_or(
            node.is_some() || finding.severity() == Severity::Error,
            |code| finding.code() == code,
        ) && node
            .as_deref()
            .is_none_or(|node| finding.node() == Some(node))
    };
    checked.diagnostics().iter().find(is_chosen).ok_or_else(|| {
        let what = code.map_or(if node.is_some() { "finding" } else { "error" }, Code::name);
        let place = node.as_ref().map_or(String::new(), |node| format!(" on `{node}`"));
        let others = if cfg!(feature = "eval") { "--code, --nan, --fault" } else { "--code" };
        anyhow!("`fxi check` finds no {what}{place}; say what must still show with {others} or -- COMMAND")
    })
}

fn by_command(
    reducer: &Reducer,
    graph: &Graph,
    arguments: &Arguments,
) -> anyhow::Result<(Reduction, Vec<String>)> {
    let timeout = Duration::from_secs(arguments.timeout);
    let probe = Probe {
        words: &arguments.command,
        wanted: arguments.wanted.as_deref(),
        timeout,
    };
    let original = probe.run(&arguments.text(graph)?)?;
    let described = format!("the command {}", probe.describe(original));
    if !original.printed_wanted {
        bail!("on the whole graph, {described}");
    }
    let mut empty = crate::GraphBuilder::new();
    let empty = empty
        .output(Vec::<crate::Arg>::new())
        .and_then(|_| empty.finish())
        .map_err(refusal)?;
    if probe.run(&arguments.text(&empty)?)? == original {
        bail!(
            "{described} on an empty graph too, so that tells nothing; see that it shows the fault, or narrow it with --match"
        );
    }

    let bar = if is_quiet() {
        ProgressBar::hidden()
    } else {
        ProgressBar::new_spinner()
    };
    let (mut failure, mut tests) = (None, 0);
    let mut test = |candidate: &Graph| -> anyhow::Result<bool> {
        tests += 1;
        bar.tick();
        let Ok(text) = arguments.text(candidate) else {
            return Ok(false);
        };
        let shows = probe.run(&text)? == original;
        if shows {
            bar.set_message(format!(
                "{} left after {}",
                many(count([candidate]).ops(), "call"),
                many(tests, "test")
            ));
            // A search that is interrupted leaves its best.
            let best = format!("{text}\n# {}, so far\n", report::origin(graph));
            arguments
                .out
                .iter()
                .filter(|out| !is_stream(out))
                .try_for_each(|out| atomic::write(out, &best))?;
        }
        Ok(shows)
    };
    let reduction = reducer.reduce(graph, |candidate| {
        failure.is_none()
            && test(candidate)
                .map_err(|error| failure = Some(error))
                .unwrap_or(false)
    });
    bar.finish_and_clear();
    failure.map_or(Ok(()), Err)?;
    let flaky =
        |_| anyhow!("the command ends in another way when it is run again on the whole graph");
    Ok((reduction.map_err(flaky)?, vec![described]))
}

impl Arguments {
    fn deliver(&self, report: &Report, sink: &Sink) -> anyhow::Result<Exit> {
        self.out
            .iter()
            .try_for_each(|out| atomic::write(out, &report.text))?;
        match self.format {
            TextOrJson::Json => sink.json(report)?,
            TextOrJson::Text if self.out.is_none() => sink.text(&report.text)?,
            TextOrJson::Text => Exit::Clean,
        };
        summarize(&report.summary());
        Ok(Exit::Clean)
    }

    fn permit_outputs(&self) -> Result<(), Refusal> {
        #[cfg(feature = "eval")]
        let (saved, given) = (
            self.running.saved_to(self),
            self.running.inputs.iter().chain(&self.other),
        );
        #[cfg(not(feature = "eval"))]
        let (saved, given) = (None, [].iter());
        let graph = self.out.iter().map(|out| (out, Kind::ReducedGraph));
        let written = graph.chain(saved.iter().map(|path| (path, Kind::SavedInputs)));
        self.overwrite.permit(
            written,
            self.settings
                .file
                .config
                .iter()
                .chain([&self.graph])
                .chain(given),
        )
    }

    /// The file for a graph. A command is tested on the very text that will be shared.
    fn text(&self, graph: &Graph) -> Result<String, Unwritable> {
        let redaction = self.sharing.redaction();
        if self.repro {
            text::script(graph, &redaction)
        } else {
            Ok(text::plain(graph, &redaction))
        }
    }
}
