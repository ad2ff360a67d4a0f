//! `fxi diff`

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use super::report::{Compared, Graphs, Options};
use super::{Totals, compare};
use crate::base::diag::Severity;
use crate::base::wording::{grouped, many};
use crate::command::configs::Configs;
use crate::command::flags::{Settings, TextOrJson, Work};
use crate::command::inputs::{Input, NOTHING_FOUND, discover};
use crate::command::{Exit, Sink, complain, has_color, parallel, short_findings, summarize};
use crate::config::Config;
use crate::infer::typed::lowering::Lowered;
use crate::load::check::Checked;
use crate::output::{File, Format, json};

/// Compare two graphs, or two folders of them, by their structure
#[derive(Debug, clap::Args)]
#[command(after_help = "Exit status: 0 if the graphs are the same, 1 if they differ, 2 if they could not be read.")]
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
    settings: Settings,

    #[command(flatten)]
    work: Work,
}

type Pair = [Option<(Config, Input)>; 2];

/// How the comparisons went.
#[derive(Clone, Copy, Default)]
struct Tally {
    graphs: usize,
    differing: usize,
    unreadable: usize,
    /// Nodes that were added, removed and changed.
    nodes: [usize; 3],
}

pub(crate) fn run(arguments: &Arguments, sink: &Sink) -> io::Result<Exit> {
    let (is_json, pairs) = (arguments.format == TextOrJson::Json, pairs(arguments)?);
    let (mut tally, mut objects, mut separator) = (Tally::default(), Vec::new(), "");
    parallel::in_order(
        &pairs,
        &arguments.work,
        |pair| arguments.compare(pair),
        |(text, remarks, counts), bar| {
            tally.add(counts);
            bar.suspend(|| {
                remarks.lines().for_each(complain);
                match (text.is_empty(), is_json) {
                    (true, _) => {}
                    (_, true) => objects.push(text),
                    _ => _ = sink.text(&format!("{}{text}", std::mem::replace(&mut separator, "\n")))?,
                }
                Ok(())
            })
        },
    )?;
    if tally.graphs + tally.unreadable == 0 {
        return Err(io::Error::other(NOTHING_FOUND));
    }
    if is_json {
        let same = tally.differing + tally.unreadable == 0;
        sink.text(&format!("{{\"same\":{same},\"files\":[\n{}\n]}}\n", objects.join(",\n")))?;
    }
    summarize(&tally.summary());
    Ok(match tally {
        Tally { unreadable: 1.., .. } => Exit::Failed,
        Tally { differing: 1.., .. } => Exit::Faults,
        _ => Exit::Clean,
    })
}

/// The files of two folders go together by their paths within them. As with `diff`, a file and a folder
/// stand for the file and its namesake in the folder.
fn pairs(arguments: &Arguments) -> io::Result<Vec<Pair>> {
    let (old, new) = (&arguments.old, &arguments.new);
    let named = |path: &Path, other: &Path| match other.file_name().filter(|_| path.is_dir()) {
        Some(name) => Input::named(&path.join(name)),
        None => Input::named(path),
    };
    let mut by_path: BTreeMap<PathBuf, [Option<Input>; 2]> = BTreeMap::new();
    if old.is_dir() && new.is_dir() {
        for (side, folder) in [old, new].into_iter().enumerate() {
            for input in discover(std::slice::from_ref(folder)) {
                let within = input.path().strip_prefix(folder).unwrap_or(input.path()).into();
                by_path.entry(within).or_default()[side] = Some(input);
            }
        }
    } else if [old, new].iter().all(|path| Input::named(path).path() == Path::new("-")) {
        return Err(io::Error::other("standard input can be only one of the two"));
    } else {
        by_path.insert(PathBuf::new(), [Some(named(old, new)), Some(named(new, old))]);
    }
    let mut configs = Configs::new(&arguments.settings)?;
    let mut attach =
        |input: Option<Input>| input.map(|input| configs.of_input(&input).map(|config| (config, input))).transpose();
    by_path.into_values().map(|[old, new]| Ok([attach(old)?, attach(new)?])).collect()
}

impl Arguments {
    /// What goes to standard output and to standard error, and the counts.
    fn compare(&self, pair: &Pair) -> (String, String, Tally) {
        let read = [0, 1].map(|side| {
            let (config, input) = pair[side].as_ref()?;
            let given = [&self.old, &self.new][side];
            Some((if given.is_dir() { input.path() } else { given }.to_string_lossy(), input.check(config, false)?))
        });
        let files =
            read.each_ref().map(|read| read.as_ref().map(|(path, (source, checked))| File { path, source, checked }));
        let remarks = files.iter().flatten().map(errors).collect();
        let graphs =
            files.each_ref().map(|file| file.iter().flat_map(|file| file.checked.graphs()).collect::<Vec<_>>());
        let unreadable = files.iter().flatten().filter(|file| file.checked.counts().graphs == 0).count();
        let count = if unreadable > 0 { 0 } else { graphs[0].len().max(graphs[1].len()) };

        let is_json = self.format == TextOrJson::Json;
        let mut tally = Tally { graphs: count, unreadable, ..Tally::default() };
        let mut one = |index: usize| {
            let both = graphs.each_ref().map(|graphs| graphs.get(index).copied());
            let changes = compare(both[0], both[1]);
            tally.differing += usize::from(!changes.is_empty());
            changes.iter().for_each(|change| tally.nodes[change.kind() as usize] += 1);
            let totals = [0, 1].map(|side| match both[side].zip(pair[side].as_ref()) {
                Some((typed, (config, _))) if is_json || !changes.is_empty() => {
                    Totals::of(typed, Lowered::new(typed.0, typed.1, config).get())
                }
                _ => Totals::EMPTY,
            });
            Graphs { graphs: both.map(|graph| graph.map(|(graph, _)| graph)), changes, totals }
        };
        let compared =
            Compared { files: files.each_ref().map(Option::as_ref), graphs: (0..count).map(&mut one).collect() };
        let color = has_color(io::stdout());
        let text = match is_json {
            true if count + unreadable > 0 => json::to_text(&compared.json()),
            _ => compared.text(Options { color, all: self.all }),
        };
        (text, remarks, tally)
    }
}

/// Warnings are left to `fxi check`. An error matters here, because its line is compared as it is written.
fn errors(file: &File<'_>) -> String {
    let mut errors = Checked::default();
    errors
        .add(file.checked.diagnostics().iter().filter(|found| found.severity() == Severity::Error).cloned().collect());
    short_findings().file(&File { checked: &errors, ..*file })
}

impl Tally {
    fn add(&mut self, other: Tally) {
        self.graphs += other.graphs;
        self.differing += other.differing;
        self.unreadable += other.unreadable;
        self.nodes = std::array::from_fn(|kind| self.nodes[kind] + other.nodes[kind]);
    }

    fn summary(&self) -> String {
        let [added, removed, changed] = self.nodes;
        let nodes =
            format!("{} added, {} removed, {} changed", many(added, "node"), grouped(removed), grouped(changed));
        let compared = match (self.graphs, self.differing) {
            (0, _) => String::new(),
            (1, 0) => "The graphs are the same. ".into(),
            (1, _) => format!("The graphs differ: {nodes}. "),
            (all, 0) => format!("All {} graphs are the same. ", grouped(all)),
            (all, 1) => format!("1 of {} graphs differs: {nodes}. ", grouped(all)),
            (all, some) => format!("{} of {} graphs differ: {nodes}. ", grouped(some), grouped(all)),
        };
        match self.unreadable {
            0 => compared.trim_end().into(),
            paths => format!("{compared}Could not read {}.", many(paths, "path")),
        }
    }
}
