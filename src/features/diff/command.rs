//! `fxi diff`

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::bail;

use super::report::{Compared, Graphs, Options};
use super::{Totals, compare, is_incomplete, not_compared, unprinted};
use crate::base::diag::{Code, Severity};
use crate::base::wording::{grouped, many};
use crate::command::configs::Configs;
use crate::command::flags::{Settings, TextOrJson, Work};
use crate::command::inputs::{Input, NOTHING_FOUND, discover};
use crate::command::outputs::Overwrite;
use crate::command::{Exit, Sink, complain, has_color, parallel, short_findings, summarize};
use crate::config::Config;
use crate::features::view::Drawn;
use crate::features::view::command::SideBySide;
use crate::infer::Typed;
use crate::infer::typed::lowering::Lowered;
use crate::load::check::Checked;
use crate::output::{File, Format};

/// Compare two graphs, or two folders of them, by their structure
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Exit status: 0 if the graphs are the same, 1 if they differ, 2 if they could not be read whole."
)]
pub(crate) struct Arguments {
    /// A file, a folder, or - for standard input
    old: PathBuf,

    /// What to compare it with
    new: PathBuf,

    /// List every node that differs, with repeats and consequences
    #[arg(long)]
    all: bool,

    /// How to show the differences
    #[arg(long, default_value = "text")]
    format: TextOrJson,

    #[command(flatten)]
    page: SideBySide,

    #[command(flatten)]
    overwrite: Overwrite,

    #[command(flatten)]
    settings: Settings,

    #[command(flatten)]
    work: Work,
}

type Pair = [Option<(Config, Input)>; 2];

/// One pair's part of the output. It is rendered on the thread that holds the graphs.
enum Rendered {
    Text(String),
    Json(serde_json::Result<serde_json::Value>),
}

#[derive(serde::Serialize)]
struct Report {
    same: bool,
    files: Vec<serde_json::Value>,
}

/// How the comparisons went.
#[derive(Clone, Copy, Default)]
struct Tally {
    graphs: usize,
    differing: usize,
    unreadable: usize,
    /// Pairs of files in which no difference was found, but of which a part is missing or was not read.
    undecided: usize,
    /// Constants and submodules of graphs that are otherwise the same.
    unprinted: usize,
    /// Nodes that were added, removed and changed.
    nodes: [usize; 3],
}

pub(crate) fn run(arguments: &Arguments, sink: &Sink) -> anyhow::Result<Exit> {
    let (is_json, pairs) = (arguments.format == TextOrJson::Json, pairs(arguments)?);
    if let Some(page) = arguments.page.output() {
        if arguments.old.is_dir() && arguments.new.is_dir() {
            bail!("--html draws one pair of files: name them, and not their folders");
        }
        let inputs = pairs
            .iter()
            .flatten()
            .flatten()
            .map(|(_, input)| input.path());
        let read = inputs.chain(arguments.settings.file.config.as_deref());
        arguments.overwrite.permit([page], read)?;
    }
    let (mut tally, mut objects, mut separator) = (Tally::default(), Vec::new(), "");
    let mut written = Ok(());
    parallel::in_order(
        &pairs,
        &arguments.work,
        |pair| arguments.compare(pair),
        |(report, remarks, counts, drawn), bar| {
            written = drawn;
            tally.add(counts);
            bar.suspend(|| {
                remarks.lines().for_each(complain);
                match report {
                    Rendered::Json(object) => objects.push(object?),
                    Rendered::Text(text) if text.is_empty() => {}
                    Rendered::Text(text) => {
                        _ = sink.text(&format!(
                            "{}{text}",
                            std::mem::replace(&mut separator, "\n")
                        ))?
                    }
                }
                Ok(())
            })
        },
    )?;
    if tally.graphs + tally.unreadable == 0 {
        bail!(NOTHING_FOUND);
    }
    if is_json {
        sink.json(&Report {
            same: tally.differing + tally.unreadable + tally.undecided == 0,
            files: objects,
        })?;
    }
    summarize(&tally.summary());
    written?;
    Ok(match tally {
        Tally {
            unreadable: 1.., ..
        } => Exit::Failed,
        Tally { differing: 1.., .. } => Exit::Faults,
        Tally { undecided: 1.., .. } => Exit::Failed,
        _ => Exit::Clean,
    })
}

/// The files of two folders go together by their paths within them. As with `diff`, a file and a folder
/// stand for the file and its namesake in the folder.
fn pairs(arguments: &Arguments) -> anyhow::Result<Vec<Pair>> {
    let (old, new) = (&arguments.old, &arguments.new);
    let named = |path: &Path, other: &Path| match other.file_name().filter(|_| path.is_dir()) {
        Some(name) => Input::named(&path.join(name)),
        None => Input::named(path),
    };
    let mut by_path: BTreeMap<PathBuf, [Option<Input>; 2]> = BTreeMap::new();
    if old.is_dir() && new.is_dir() {
        for (side, folder) in [old, new].into_iter().enumerate() {
            for input in discover(std::slice::from_ref(folder)) {
                let within = input
                    .path()
                    .strip_prefix(folder)
                    .unwrap_or(input.path())
                    .into();
                by_path.entry(within).or_default()[side] = Some(input);
            }
        }
    } else if [old, new]
        .iter()
        .all(|path| Input::named(path).path() == Path::new("-"))
    {
        bail!("standard input can be only one of the two");
    } else {
        by_path.insert(
            PathBuf::new(),
            [Some(named(old, new)), Some(named(new, old))],
        );
    }
    let mut configs = Configs::new(&arguments.settings)?;
    let mut attach = |input: Option<Input>| {
        input
            .map(|input| configs.of_input(&input).map(|config| (config, input)))
            .transpose()
    };
    by_path
        .into_values()
        .map(|[old, new]| Ok([attach(old)?, attach(new)?]))
        .collect()
}

impl Arguments {
    /// What goes to standard output and to standard error, the counts, and whether the page could be written.
    fn compare(&self, pair: &Pair) -> (Rendered, String, Tally, anyhow::Result<()>) {
        let read = [0, 1].map(|side| {
            let (config, input) = pair[side].as_ref()?;
            let given = [&self.old, &self.new][side];
            Some((
                if given.is_dir() { input.path() } else { given }.to_string_lossy(),
                input.check(config, false)?,
            ))
        });
        let files = read.each_ref().map(|read| {
            read.as_ref().map(|(path, (source, checked))| File {
                path,
                source,
                checked,
            })
        });
        let remarks = files.iter().flatten().map(errors).collect();
        let graphs = files.each_ref().map(|file| {
            file.iter()
                .flat_map(|file| file.checked.graphs().map(Typed::from))
                .collect::<Vec<_>>()
        });
        let unreadable = files
            .iter()
            .flatten()
            .filter(|file| file.checked.counts().graphs == 0)
            .count();
        let count = if unreadable > 0 {
            0
        } else {
            graphs[0].len().max(graphs[1].len())
        };

        let is_json = self.format == TextOrJson::Json;
        let mut tally = Tally {
            graphs: count,
            unreadable,
            ..Tally::default()
        };
        let mut one = |index: usize| {
            let both = graphs.each_ref().map(|graphs| graphs.get(index).copied());
            let mut pairs = Vec::new();
            let changes = compare(both[0], both[1], &mut pairs);
            tally.differing += usize::from(!changes.is_empty());
            tally.unprinted += both[0].filter(|_| changes.is_empty()).map_or(0, unprinted);
            changes
                .iter()
                .for_each(|change| tally.nodes[change.kind() as usize] += 1);
            let totals = [0, 1].map(|side| match both[side].zip(pair[side].as_ref()) {
                Some((typed, (config, _))) if is_json || !changes.is_empty() => Totals::of(
                    typed,
                    Lowered::new(typed.graph, typed.inference, config)
                        .get()
                        .into(),
                ),
                _ => Totals::EMPTY,
            });
            Graphs {
                graphs: both.map(|graph| graph.map(|typed| typed.graph)),
                changes,
                pairs,
                totals,
            }
        };
        let is_partial = files.iter().flatten().any(|file| has_gaps(file.checked));
        let graphs = (0..count).map(&mut one).collect();
        let compared = Compared {
            files: files.each_ref().map(Option::as_ref),
            graphs,
            is_partial,
        };
        tally.undecided = usize::from(is_partial && tally.differing + unreadable == 0);
        let text = match is_json {
            true if count + unreadable > 0 => Rendered::Json(serde_json::to_value(compared.json())),
            _ => Rendered::Text(compared.text(Options {
                color: has_color(io::stdout()),
                all: self.all,
            })),
        };
        (text, remarks, tally, self.draw(pair, &compared))
    }

    fn draw(&self, pair: &Pair, compared: &Compared<'_>) -> anyhow::Result<()> {
        match (compared.files, pair) {
            ([Some(old), Some(new)], [Some(ours), Some(theirs)]) if !compared.graphs.is_empty() => {
                let files = [(*old, &ours.0, "A"), (*new, &theirs.0, "B")];
                let files = files.map(|(file, config, side)| Drawn { file, config, side });
                self.page.write(&files, || compared.side_by_side())
            }
            _ => Ok(()),
        }
    }
}

/// Whether the file has, or should have, lines of a graph that were not compared.
fn has_gaps(checked: &Checked) -> bool {
    let hides_lines = |code| {
        matches!(
            code,
            Code::UnreadGraph | Code::ThinnedLog | Code::DamagedArchive | Code::LimitExceeded
        )
    };
    checked
        .diagnostics()
        .iter()
        .any(|finding| hides_lines(finding.code()))
        || checked.graphs().any(|own| is_incomplete(own.into()))
}

/// Warnings are left to `fxi check`. An error matters here, because its line is compared as it is written.
fn errors(file: &File<'_>) -> String {
    let mut errors = Checked::default();
    errors.add(
        file.checked
            .diagnostics()
            .iter()
            .filter(|found| found.severity() == Severity::Error)
            .cloned()
            .collect(),
    );
    short_findings().file(&File {
        checked: &errors,
        ..*file
    })
}

impl Tally {
    fn add(&mut self, other: Tally) {
        self.graphs += other.graphs;
        self.differing += other.differing;
        self.unreadable += other.unreadable;
        self.undecided += other.undecided;
        self.unprinted += other.unprinted;
        self.nodes = std::array::from_fn(|kind| self.nodes[kind] + other.nodes[kind]);
    }

    fn summary(&self) -> String {
        let [added, removed, changed] = self.nodes;
        let nodes = format!(
            "{} added, {} removed, {} changed",
            many(added, "node"),
            grouped(removed),
            grouped(changed)
        );
        let compared = match (self.graphs, self.differing) {
            (0, _) => String::new(),
            (_, 0) if self.undecided > 0 => "No difference was found. ".into(),
            (1, 0) => "The graphs are the same. ".into(),
            (1, _) => format!("The graphs differ: {nodes}. "),
            (all, 0) => format!("All {} graphs are the same. ", grouped(all)),
            (all, 1) => format!("1 of {} graphs differs: {nodes}. ", grouped(all)),
            (all, some) => format!(
                "{} of {} graphs differ: {nodes}. ",
                grouped(some),
                grouped(all)
            ),
        };
        let gaps = [
            (
                self.undecided,
                format!(
                    "Lines are missing from {} of files, which may differ there.",
                    many(self.undecided, "pair")
                ),
            ),
            (self.unprinted, not_compared(self.unprinted)),
            (
                self.unreadable,
                format!("Could not read {}.", many(self.unreadable, "path")),
            ),
        ];
        let said = Vec::from_iter(
            gaps.into_iter()
                .filter(|(count, _)| *count > 0)
                .map(|(_, sentence)| sentence),
        );
        (compared + &said.join(" ")).trim_end().into()
    }
}
