//! `fxi diff`

use std::io;
use std::path::PathBuf;

use anyhow::bail;

use super::files::{self, Opened, Pair};
use super::is_incomplete;
use super::report::{Compared, Graphs, Options};
use super::runs::{Alignment, History, Placed};
use super::tally::Tally;
use crate::base::diag::{Code, Severity};
use crate::base::wording::inert;
use crate::command::flags::{Settings, TextOrJson, Work};
use crate::command::inputs::NOTHING_FOUND;
use crate::command::outputs::Overwrite;
use crate::command::{Exit, Sink, complain, has_color, parallel, short_findings, summarize};
use crate::features::view::Drawn;
use crate::features::view::command::SideBySide;
use crate::infer::Typed;
use crate::infer::typed::lowering::Lowered;
use crate::load::check::Checked;
use crate::load::check::is_about_reading;
use crate::output::{File, Format};

/// Compare two graphs, logs or folders by their structure
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Exit status: 0 if the graphs are the same, 1 if they differ, 2 if they could not be read whole."
)]
pub(crate) struct Arguments {
    /// A file, a folder, or - for standard input
    old: PathBuf,

    /// What to compare it with
    new: PathBuf,

    /// List every node that differs, with repeats, respellings and consequences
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

/// One pair's part of the output. It is rendered on the thread that holds the graphs.
#[derive(Default)]
struct Part {
    text: String,
    json: Option<serde_json::Result<serde_json::Value>>,
    history: Option<History>,
    /// For standard error.
    remarks: String,
    tally: Tally,
    /// Why the page could not be written.
    undrawn: Option<anyhow::Error>,
}

#[derive(Default, serde::Serialize)]
struct Report {
    same: bool,
    files: Vec<serde_json::Value>,
    runs: Vec<History>,
}

pub(crate) fn run(arguments: &Arguments, sink: &Sink) -> anyhow::Result<Exit> {
    let paired = files::pair([&arguments.old, &arguments.new], &arguments.settings)?;
    if let Some(page) = arguments.page.output() {
        if paired.history.is_some() || (arguments.old.is_dir() && arguments.new.is_dir()) {
            bail!("--html draws one pair of files: name them, and not their folders");
        }
        let inputs = paired
            .pairs
            .iter()
            .flatten()
            .flatten()
            .map(|own| own.input.path());
        let read = inputs.chain(arguments.settings.file.config.as_deref());
        arguments.overwrite.permit([page], read)?;
    }
    let (mut tally, mut report, mut separator, mut undrawn) =
        (Tally::default(), Report::default(), "", None);
    tally.unreadable = paired.unreadable;
    let mut emit = |part: Part| {
        tally.add(part.tally);
        part.remarks.lines().for_each(complain);
        let story = part
            .history
            .as_ref()
            .map(|history| history.text(arguments.options()));
        for text in story.into_iter().chain([part.text]) {
            if !text.is_empty() && arguments.format == TextOrJson::Text {
                sink.text(&format!(
                    "{}{text}",
                    std::mem::replace(&mut separator, "\n")
                ))?;
            }
        }
        part.history
            .iter()
            .for_each(|history| tally.count_history(history));
        report.files.extend(part.json.transpose()?);
        report.runs.extend(part.history);
        undrawn = part.undrawn;
        io::Result::Ok(())
    };
    emit(Part {
        history: paired.history,
        ..Part::default()
    })?;
    let compare = |pair: &Pair| arguments.compare(pair);
    parallel::in_order(&paired.pairs, &arguments.work, compare, |part, bar| {
        bar.suspend(|| emit(part))
    })?;
    if tally.graphs + tally.unreadable + tally.runs == 0 {
        bail!(NOTHING_FOUND);
    }
    report.same = tally.exit() == Exit::Clean;
    if arguments.format == TextOrJson::Json {
        sink.json(&report)?;
    }
    let gaps = report.runs.iter().flat_map(|run| &run.not_compared);
    gaps.for_each(|gap| summarize(&inert(&format!("Not compared: {gap}."))));
    summarize(&tally.summary());
    undrawn.map_or(Ok(tally.exit()), Err)
}

impl Arguments {
    fn options(&self) -> Options {
        Options {
            color: has_color(io::stdout()),
            all: self.all,
        }
    }

    fn compare(&self, pair: &Pair) -> Part {
        let mut opened = pair.each_ref().map(|member| member.as_ref()?.open());
        let given = [&self.old, &self.new];
        let paths = [0, 1].map(|side| {
            let within = pair[side].as_ref().filter(|_| given[side].is_dir());
            within
                .map_or(&**given[side], |own| own.input.path())
                .to_string_lossy()
        });
        let mut alignment = None;
        if let [Some(old), Some(new)] = &mut opened {
            alignment = Alignment::of([&old.side, &new.side], paths.clone().map(String::from));
            // Two logs that tell of frames can be compared without graphs.
            for own in [old, new]
                .into_iter()
                .filter(|own| alignment.is_some() && own.checked.found_nothing())
            {
                own.checked = Checked::default();
            }
        }
        let files = [0, 1].map(|side| {
            let Opened {
                source, checked, ..
            } = opened[side].as_ref()?;
            Some(File {
                path: &paths[side],
                source,
                checked,
            })
        });
        let mut part = Part {
            remarks: files.iter().flatten().map(errors).collect(),
            ..Part::default()
        };
        let is_unread = |file: &&File<'_>| {
            file.checked.counts().graphs == 0 && !file.checked.diagnostics().is_empty()
        };
        part.tally.unreadable = files.iter().flatten().filter(is_unread).count();
        let places = match alignment {
            _ if part.tally.unreadable > 0 => Vec::new(),
            Some(Alignment { pairs, history }) => {
                part.history = Some(history);
                pairs
            }
            None => in_order(pair, &files),
        };
        self.compare_graphs(
            pair,
            files.each_ref().map(Option::as_ref),
            places,
            &mut part,
        );
        part
    }

    fn compare_graphs(
        &self,
        pair: &Pair,
        files: [Option<&File<'_>>; 2],
        places: Vec<[Option<Placed>; 2]>,
        part: &mut Part,
    ) {
        let all = files
            .map(|file| Vec::from_iter(file.into_iter().flat_map(|file| file.checked.graphs())));
        let graph = |side: usize, place: &Option<Placed>| {
            let (member, number) = (pair[side].as_ref()?, place.as_ref()?.number);
            let &(graph, inference) = all[side].get(if member.placed.is_some() {
                0
            } else {
                number - 1
            })?;
            Some((
                Typed::new(graph, inference),
                Lowered::new(graph, inference, &member.config),
            ))
        };
        let typed = Vec::from_iter(
            places
                .iter()
                .map(|own| [0, 1].map(|side| graph(side, &own[side]))),
        );
        let is_json = self.format == TextOrJson::Json;
        let graphs = typed.iter().zip(places).map(|(typed, places)| {
            let both = typed.each_ref().map(|own| {
                own.as_ref()
                    .map(|(typed, aten)| (*typed, aten.get().into()))
            });
            // The page draws the graphs as their files have them.
            Graphs::of(both, places, self.page.output().is_none(), is_json)
        });
        let compared = Compared {
            files,
            graphs: graphs.collect(),
            is_numbered: [0, 1].map(|side| {
                let is_of_a_log = pair[side].as_ref().is_some_and(|own| own.placed.is_some())
                    && ![&self.old, &self.new][side].is_dir();
                is_of_a_log || all.iter().any(|graphs| graphs.len() > 1)
            }),
            is_partial: files.iter().flatten().any(|file| has_gaps(file.checked)),
            has_events: part
                .history
                .as_ref()
                .is_some_and(|own| !own.events.is_empty()),
        };
        let tally = &mut part.tally;
        compared
            .graphs
            .iter()
            .for_each(|own| tally.count_graphs(own));
        tally.undecided =
            usize::from(compared.is_partial && tally.differing + tally.unreadable == 0);
        if !is_json {
            part.text = compared.text(self.options());
        } else if compared.graphs.len() + tally.unreadable > 0 {
            part.json = Some(serde_json::to_value(compared.json()));
        }
        if let ([Some(old), Some(new)], [Some(ours), Some(theirs)], 1..) =
            (files, pair, compared.graphs.len())
        {
            let files = [(*old, &ours.config, "A"), (*new, &theirs.config, "B")];
            let files = files.map(|(file, config, side)| Drawn { file, config, side });
            part.undrawn = self.page.write(&files, || compared.side_by_side()).err();
        }
    }
}

/// The graphs of files that are no logs go together by their numbers.
fn in_order(pair: &Pair, files: &[Option<File<'_>>; 2]) -> Vec<[Option<Placed>; 2]> {
    let counts = files
        .each_ref()
        .map(|file| file.as_ref().map_or(0, |file| file.checked.counts().graphs));
    let place = |side: usize, number: usize| {
        let member = pair[side].as_ref().filter(|_| number <= counts[side])?;
        let path = member.input.path().into();
        Some(member.placed.clone().unwrap_or(Placed {
            path,
            number,
            name: None,
            is_told: false,
        }))
    };
    (1..=counts[0].max(counts[1]))
        .map(|number| [0, 1].map(|side| place(side, number)))
        .collect()
}

/// Whether the file has, or should have, lines of a graph that were not compared.
fn has_gaps(checked: &Checked) -> bool {
    checked
        .diagnostics()
        .iter()
        .any(|finding| is_about_reading(finding) || finding.code() == Code::LimitExceeded)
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
