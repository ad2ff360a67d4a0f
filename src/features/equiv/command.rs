//! `fxi equiv`

mod ranks;

use std::path::PathBuf;

use self::ranks::{Ranks, Request};
use super::report::{Files, GraphFile, Report};
use super::{Equiv, Equivalence, RunError, Speedup, Subject};
use crate::base::wording::inert;
use crate::command::configs::Configs;
use crate::command::flags::{Settings, TextOrJson};
use crate::command::inputs::Input;
use crate::command::outputs::{Kind, Overwrite};
use crate::command::{Exit, Sink, complain, is_quiet};
use crate::engines::equivalence::{Grade, Side};
use crate::engines::eval::{Backend, Data, NamedData, value_name};
use crate::features::count::command::Expectations;
use crate::features::count::count;
use crate::features::run::command::flags::{Drawing, Machine, backend, warn_of_unused};
use crate::features::run::command::loaded::{Loaded, refuse_clashes};
use crate::features::run::report;
use crate::features::same::command::{Tolerance, fraction};
use crate::features::view::Drawn;
use crate::features::view::command::SideBySide;
use crate::output::File;

/// Prove that two graphs compute the same, or find inputs on which they differ
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Edges, for --ignore: non-finite, signed-zero, precision, aliasing, layout, raises.\n\n\
    Exit status: 0 if they are proved or tested to be the same, 1 if they differ or B has an edge, 2 if that is unknown."
)]
pub(crate) struct Arguments {
    /// The graph that is taken to be right
    a: PathBuf,

    /// The graph that is held to it [default: A again, with --device-b or --backward-b]
    #[arg(required_unless_present_any = ["device_b", "backward_b", "ranks"])]
    b: Option<PathBuf>,

    /// A's backward graph; the gradients are then compared, and the saved values are not
    #[arg(long, value_name = "GRAPH")]
    backward: Option<PathBuf>,

    /// B's backward graph [default: A's]
    #[arg(long, value_name = "GRAPH", requires = "backward")]
    backward_b: Option<PathBuf>,

    /// List each stretch that is written differently, with the rules that its proof used
    #[arg(long)]
    explain: bool,

    /// Also run both whole and A in f64, and pass floats that are about as near to that as A's own are
    #[arg(long)]
    fp64: bool,

    /// Then time both, and print B's speed-up [default: 20 rounds]
    #[arg(long, value_name = "ROUNDS", num_args = 0..=1, require_equals = true, default_missing_value = "20", value_parser = clap::value_parser!(u16).range(1..))]
    time: Option<u16>,

    /// The p-value above which two times count as the same
    #[arg(long, value_name = "P", default_value_t = Speedup::DEFAULT_THRESHOLD, value_parser = fraction, requires = "time")]
    p_value: f64,

    /// Write the inputs on which the results differ to this safetensors file
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,

    #[command(flatten)]
    page: SideBySide,

    #[command(flatten)]
    overwrite: Overwrite,

    /// How to show the differences
    #[arg(long, default_value = "text")]
    format: TextOrJson,

    #[command(flatten)]
    settings: Settings,

    /// Take inputs and constants by A's names from this safetensors file, which may be repeated, and search the rest
    #[arg(long, value_name = "FILE", help_heading = "Inputs")]
    inputs: Vec<PathBuf>,

    #[command(flatten)]
    drawing: Drawing,

    #[command(flatten)]
    machine: Machine,

    /// Where B runs [default: where A does]
    #[arg(long, value_name = "DEVICE", value_parser = backend, help_heading = "Running")]
    device_b: Option<Backend>,

    #[command(flatten)]
    tolerance: Tolerance,

    #[command(flatten)]
    expectations: Expectations,

    #[command(flatten)]
    ranks: Ranks,
}

pub(crate) fn run(arguments: &Arguments, sink: &Sink) -> anyhow::Result<Exit> {
    let Arguments {
        a,
        b,
        backward,
        backward_b,
        save,
        settings,
        drawing,
        ..
    } = arguments;
    let paths = [Some(a), b.as_ref(), backward.as_ref(), backward_b.as_ref()];
    let read = paths
        .into_iter()
        .flatten()
        .chain(&arguments.inputs)
        .chain(&arguments.ranks.ranks)
        .chain(&arguments.ranks.backward_ranks)
        .chain(&arguments.ranks.stating.placements)
        .chain(&settings.file.config);
    let saved = save.as_deref().map(|path| (path, Kind::SavedInputs));
    let written = saved.into_iter().chain(arguments.page.output());
    arguments.overwrite.permit(written, read)?;
    if !arguments.ranks.ranks.is_empty() {
        let page = arguments.page.output().into_iter().next();
        anyhow::ensure!(page.is_none(), "a page shows two graphs, and not ranks");
        return arguments.ranks.run(&arguments.request(), sink);
    }
    refuse_clashes(paths.map(|path| path.map(PathBuf::as_path)), settings)?;
    let mut loaded = [const { None }; 4];
    for (slot, path) in loaded.iter_mut().zip(paths) {
        match path
            .map(|path| Loaded::read(path, settings, sink))
            .transpose()?
            .transpose()
        {
            Ok(file) => *slot = file,
            Err(exit) => return Ok(exit),
        }
    }
    let [Some(first), second, first_backward, second_backward] = &loaded else {
        unreachable!("A is required")
    };
    let sides = [
        (first, first_backward.as_ref()),
        (
            second.as_ref().unwrap_or(first),
            second_backward.as_ref().or(first_backward.as_ref()),
        ),
    ];
    let graphs_of_b = [sides[1].0]
        .into_iter()
        .chain(sides[1].1)
        .map(Loaded::graph);
    arguments.expectations.refuse_unknown(&count(graphs_of_b))?;

    let [subject_a, subject_b] = arguments
        .subjects(sides)
        .map(|it| it.with_stored(drawing.limit()));
    let given = drawing.load_all(&arguments.inputs)?;
    (sides.iter()).try_for_each(|(forward, _)| forward.refuse_unread_weights(&given))?;
    let equiv = arguments.equiv(first, &given)?;
    let mut found = match equiv.compare(subject_a?, subject_b?) {
        Ok(found) => found,
        Err(RunError { side, error }) => {
            let (forward, backward) = sides[side as usize];
            // A fault of B alone is a difference. If A has no result, nothing was compared.
            let exit = forward.fail_step(backward, &error, sink)?;
            return Ok(if side == Side::A { Exit::Failed } else { exit });
        }
    };
    found.speedup = found
        .speedup
        .map(|speedup| speedup.threshold(arguments.p_value));
    arguments.deliver(&found, sides, &given, sink)
}

/// A forward graph, and its backward if it has one.
type Graphs<'a> = (&'a Loaded, Option<&'a Loaded>);

impl Arguments {
    fn request(&self) -> Request<'_> {
        Request {
            single: &self.a,
            backward: self.backward.as_ref(),
            settings: &self.settings,
            runner: self.machine.runner(&self.drawing).backend(Backend::Cpu),
            seed: self.drawing.seed,
            symbols: self.drawing.plain().bound_symbols(),
            explains: self.explain,
            save: self.save.as_deref(),
        }
    }

    fn subjects<'a>(&self, sides: [Graphs<'a>; 2]) -> [Subject<'a>; 2] {
        let runner = self.machine.runner(&self.drawing);
        let runner_b = self
            .device_b
            .into_iter()
            .fold(runner.clone(), |runner, device| runner.backend(device));
        [(sides[0], runner), (sides[1], runner_b)].map(|((forward, backward), runner)| {
            Subject::from(forward.graph())
                .backward(backward.map(Loaded::graph))
                .runner(runner)
        })
    }

    fn equiv(&self, first: &Loaded, given: &NamedData) -> anyhow::Result<Equiv> {
        let generator = self
            .drawing
            .generator(&self.a, first.graph(), &self.settings)?;
        let config = Configs::new(&self.settings)?.of_input(&Input::named(&self.a))?;
        let equiv = Equiv {
            same: (self.tolerance.is_explicit() || self.fp64).then(|| self.tolerance.same()),
            must_run: self.device_b.is_some(),
            ..Equiv::new()
        };
        Ok(equiv
            .config(config)
            .generator(generator)
            .given(given.clone())
            .seed(self.drawing.seed)
            .fp64(self.fp64)
            .time(self.time.map_or(0, usize::from))
            .expect(self.expectations.expected()))
    }

    fn draw(&self, report: &Report<'_>, [a, b]: [Graphs<'_>; 2]) -> anyhow::Result<()> {
        let config = Configs::new(&self.settings)?.of_input(&Input::named(&self.a))?;
        // B may be A again, in one direction or both.
        let files = [
            (Some(a.0), "A"),
            (a.1, "A's backward"),
            (self.b.as_ref().and(Some(b.0)), "B"),
            (self.backward_b.as_ref().and(b.1), "B's backward"),
        ];
        let drawn = files.into_iter().filter_map(|(loaded, side)| {
            let Loaded {
                path,
                source,
                checked,
                ..
            } = loaded?;
            Some(Drawn {
                file: File {
                    path,
                    source,
                    checked,
                },
                config: &config,
                side,
            })
        });
        self.page.write(&Vec::from_iter(drawn), || {
            vec![report.files.side_by_side(report.found)]
        })
    }

    /// Prints what was found, and saves the inputs that show a difference.
    fn deliver(
        &self,
        found: &Equivalence,
        sides: [Graphs<'_>; 2],
        given: &NamedData,
        sink: &Sink,
    ) -> anyhow::Result<Exit> {
        let files = sides.map(|(forward, backward)| {
            [forward, backward.unwrap_or(forward)].map(|file| GraphFile {
                path: &file.path,
                source: &file.source,
                typed: file.typed().into(),
            })
        });
        let report = Report {
            found,
            files: Files(files),
            explains: self.explain,
            command: command(self.drawing.seed),
        };
        let has_witness = found.verdict == Grade::Differs && found.inputs.iter().len() > 0;
        let saved = self.save.as_ref().filter(|_| has_witness);
        saved.iter().try_for_each(|path| found.inputs.save(path))?;
        match self.format {
            TextOrJson::Json => sink.json(&report.fields())?,
            TextOrJson::Text => sink.text(&report.text())?,
        };
        found
            .notes
            .iter()
            .for_each(|note| complain(&inert(&format!("note: {note}"))));
        let graphs = files.iter().flatten().map(|file| file.typed.graph);
        let names = graphs.flat_map(|graph| {
            graph
                .nodes()
                .filter_map(move |(_, node)| value_name(graph, node))
        });
        let mut used = NamedData::from_iter(names.map(|name| (name, Data::None)));
        used.merge(&found.inputs);
        warn_of_unused(given, &used);
        if !is_quiet() {
            complain(&report.summary());
            saved
                .iter()
                .for_each(|path| complain(&report::saved(&found.inputs, "input", path)));
        }
        self.draw(&report, sides)?;
        Ok(match found.verdict {
            _ if found.holds() => Exit::Clean,
            Grade::Unknown if found.edges.is_empty() && found.unmet.is_empty() => Exit::Failed,
            _ => Exit::Faults,
        })
    }
}

/// This process's arguments, with the seed spelled out.
fn command(seed: u64) -> Vec<String> {
    let mut words = Vec::from_iter(
        std::env::args_os()
            .skip(1)
            .map(|word| word.to_string_lossy().into_owned()),
    );
    if !words
        .iter()
        .any(|word| word == "--seed" || word.starts_with("--seed="))
    {
        let end = words
            .iter()
            .position(|word| word == "--")
            .unwrap_or(words.len());
        words.splice(end..end, ["--seed".into(), seed.to_string()]);
    }
    [vec!["fxi".into()], words].concat()
}
