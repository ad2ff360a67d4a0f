//! `fxi dry-run`

use std::io;
use std::path::PathBuf;

use anstream::{AutoStream, ColorChoice};
use rustc_hash::FxHashSet;
use serde_json::{Value as Json, json};

use super::dumps::{self, Loaded, PHASES};
use super::flags::{Estimates, Timeline, binding};
use crate::analysis::calls::Calls;
use crate::analysis::cost::magnitude;
use crate::analysis::dry_run::{Handlers, Plan, PlanError, Unresolved, Usage};
use crate::analysis::ranks::{Schedule, compare};
use crate::analysis::{Phase, units};
use crate::cli::args::{Settings, TextOrJson, Work};
use crate::cli::inputs::Input;
use crate::cli::{Exit, complain, parallel, print};
use crate::config::Config;
use crate::diag::Diagnostic;
use crate::report::analysis::Costed;
use crate::report::analysis::cost::Detail;
use crate::report::analysis::dry_run::{self as report, Row, Run};
use crate::report::analysis::findings::{self, Dump};
use crate::report::inert;
use crate::report::summary::many;

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The ranks, symbols and rules, in YAML, TOML or JSON
    #[arg(value_name = "PLAN")]
    plan: PathBuf,

    /// One graph for all ranks, or one each [default: the plan's `graphs`]
    #[arg(value_name = "GRAPH")]
    graphs: Vec<PathBuf>,

    /// The backward graphs of the same step: one for all ranks, or one each
    #[arg(long, value_name = "GRAPH", num_args = 1..)]
    backward: Vec<PathBuf>,

    /// Show this rank [default: all in a table, and in full the one with the highest peak]
    #[arg(long, value_name = "N")]
    rank: Option<usize>,

    /// Give a symbol a value, in place of the plan's: u4=37
    #[arg(long, value_name = "SYMBOL=VALUE", value_parser = binding)]
    bind: Vec<(String, i64)>,

    /// The memory of each device, in place of the plan's `memory_limit`
    #[arg(long, value_name = "BYTES", value_parser = units::memory)]
    memory_limit: Option<i64>,

    /// The length of each list
    #[arg(long, value_name = "N", default_value = "5")]
    top: usize,

    /// How to show the report
    #[arg(long, default_value = "text")]
    pub(super) format: TextOrJson,

    #[command(flatten)]
    settings: Settings,

    #[command(flatten)]
    work: Work,

    #[command(flatten)]
    estimates: Estimates,

    #[command(flatten)]
    timeline: Timeline,
}

/// The files of one phase: none, one for all ranks, which is read once, or one each.
struct Files {
    inputs: Vec<(Config, Input)>,
    shared: Option<Loaded>,
    /// The number of its first file among those of both phases.
    first: usize,
}

/// What is kept of one rank's run.
struct Outcome {
    /// By phase: its own file, if it has one.
    dumps: [Option<Dump>; 2],
    usage: Usage,
    unresolved: Vec<Unresolved>,
    /// Each with the number of its file.
    findings: Vec<(usize, Diagnostic)>,
    schedule: Schedule,
    peak: crate::Dim,
    rows: Vec<Row>,
    json: Option<Json>,
    takes_tangents: bool,
}

struct Job<'a> {
    arguments: &'a Arguments,
    plan: Plan,
    files: [Files; 2],
}

pub(super) fn run(arguments: &Arguments) -> io::Result<Exit> {
    let job = Job::new(arguments)?;
    let mut outcomes = Vec::new();
    let ranks: Vec<usize> = (0..job.plan.world_size()).collect();
    parallel::in_order(
        &ranks,
        &arguments.work,
        |&rank| job.outcome(rank),
        |outcome, _| outcome.map(|outcome| outcomes.push(outcome)),
    )?;
    if let Some(rank) = outcomes.iter().position(|outcome| outcome.takes_tangents).filter(|&rank| rank > 0) {
        let path = job.files[0].inputs[rank].1.path().display();
        return Err(io::Error::other(format!(
            "{path} is a backward graph, and not rank {rank}'s forward: give it after --backward"
        )));
    }

    let mut usage = Usage::default();
    outcomes.iter().for_each(|outcome| usage.merge(&outcome.usage));
    let unused = usage.unused();
    let (dumps, unresolved) = job.findings(&mut outcomes);
    let is_resolved = unused.is_empty() && unresolved.is_empty();
    let [errors, warnings] = dumps::severities(&dumps);
    let highest = outcomes.iter().enumerate().rev().max_by_key(|(_, outcome)| magnitude(outcome.peak));
    let (shown, peak) = arguments
        .rank
        .map(|rank| (rank, &outcomes[rank]))
        .or(highest)
        .map_or((0, 0.into()), |(rank, own)| (rank, own.peak));
    let in_full = is_resolved.then(|| job.in_full(shown)).transpose()?;
    // A limit that could not be tested has not been kept.
    let is_open = job.plan.memory_limit.is_some() && outcomes.iter().any(|outcome| outcome.peak.as_int().is_none());

    if arguments.format == TextOrJson::Json {
        let error = |error: &PlanError| json!({"place": error.place, "line": error.line, "column": error.column, "message": error.message});
        let object = json!({
            "schema": 1,
            "ok": is_resolved && errors == 0 && !is_open,
            "world_size": outcomes.len(),
            "memory_limit": job.plan.memory_limit,
            "ranks": outcomes.iter_mut().filter_map(|outcome| outcome.json.take()).collect::<Json>(),
            "unresolved": unresolved.iter().map(report::unresolved_json).collect::<Json>(),
            "unused": unused.iter().map(error).collect::<Json>(),
            "files": findings::json(&dumps),
        });
        print(&format!("{object}\n"))?;
    } else {
        let rows = outcomes.iter().enumerate().map(|(rank, outcome)| (rank, &outcome.rows[..]));
        let overview =
            (is_resolved && arguments.rank.is_none()).then(|| report::overview(rows, job.plan.memory_limit) + "\n");
        let found = findings::full(&dumps, AutoStream::choice(&io::stdout()) != ColorChoice::Never);
        let remedies = report::remedies(&unresolved, job.plan.notation);
        print(&[found, remedies, overview.unwrap_or_default(), in_full.unwrap_or_default()].concat())?;
    }
    unused.iter().for_each(|error| complain(&inert(&format!("error: {}", error.in_file(&arguments.plan)))));
    if is_open && is_resolved {
        complain("error: a peak is unknown, and cannot be held against the memory limit");
    }
    if !arguments.work.quiet {
        let ranks = many(outcomes.len(), "rank");
        complain(&match (is_resolved, unresolved.len()) {
            (true, _) => format!(
                "Ran {ranks}: peak {} on rank {shown}, {}, {}.",
                units::bytes(peak),
                many(errors, "error"),
                many(warnings, "warning")
            ),
            (false, 0) => format!(
                "Could not run {ranks}: {} of the plan unused. A rule may be `optional`.",
                many(unused.len(), "part")
            ),
            (false, open) => format!("Could not run {ranks}: {} without a value.", many(open, "node")),
        });
    }
    Ok(match (is_resolved && !is_open, errors) {
        (false, _) => Exit::Failed,
        (_, 1..) => Exit::Faults,
        _ => Exit::Clean,
    })
}

impl Files {
    fn new(settings: &Settings, paths: &[PathBuf], first: usize) -> io::Result<Files> {
        if let Some(folder) = paths.iter().find(|path| path.is_dir()) {
            return Err(io::Error::other(format!("{} is a folder: name the graph of each rank", folder.display())));
        }
        let inputs = dumps::discover(settings, paths)?;
        let shared = if let [only] = &inputs[..] { Loaded::read(only) } else { None };
        Ok(Files { inputs, shared, first })
    }

    fn own(&self, rank: usize) -> Option<Loaded> {
        Loaded::read(self.inputs.get(rank).filter(|_| self.shared.is_none())?)
    }

    fn number(&self, rank: usize) -> usize {
        self.first + if self.shared.is_some() { 0 } else { rank }
    }
}

impl<'a> Job<'a> {
    fn new(arguments: &'a Arguments) -> io::Result<Job<'a>> {
        let mut plan = Plan::read(&arguments.plan, &Handlers::default())?;
        arguments.bind.iter().for_each(|(name, value)| plan.bind(name, *value));
        plan.memory_limit = arguments.memory_limit.or(plan.memory_limit);
        // The plan's backward graphs belong to its own forward ones.
        let [forward, backward] = match (&arguments.graphs[..], &arguments.backward[..]) {
            ([], []) => PHASES.map(|phase| plan.graphs(phase)),
            ([], backward) => [plan.graphs(Phase::Forward), backward.into()],
            (forward, backward) => [forward.into(), backward.into()],
        };
        if forward.is_empty() {
            return Err(io::Error::other("no graph is given: name them after the plan, or in it under `graphs`"));
        }
        for count in [forward.len().max(backward.len()), forward.len(), backward.len().max(1)] {
            plan.settle_world(count).map_err(|error| io::Error::other(error.in_file(&arguments.plan)))?;
        }
        if let Some(rank) = arguments.rank.filter(|&rank| rank >= plan.world_size()) {
            return Err(io::Error::other(format!("there is no rank {rank}: the last is {}", plan.world_size() - 1)));
        }
        let files =
            [Files::new(&arguments.settings, &forward, 0)?, Files::new(&arguments.settings, &backward, forward.len())?];
        Ok(Job { arguments, plan, files })
    }

    /// Runs one rank, and hands it to `consume`. Also gives the files that are its alone.
    fn with_run<T>(&self, number: usize, consume: impl FnOnce(&Run<'_>) -> T) -> io::Result<(T, [Option<Loaded>; 2])> {
        let own = self.files.each_ref().map(|files| files.own(number));
        let [forward, backward] = [0, 1].map(|phase| own[phase].as_ref().or(self.files[phase].shared.as_ref()));
        let forward = forward.ok_or_else(|| io::Error::other(format!("rank {number} has no graph")))?;
        let rank = self.plan.resolve(number, &dumps::program(forward, backward)?, &forward.config);
        let rank = rank.map_err(|error| io::Error::other(error.in_file(&self.arguments.plan)))?;
        let (cost, files, estimates) =
            (rank.cost(), [forward.file(), backward.unwrap_or(forward).file()], &self.arguments.estimates);
        let consumed = consume(&Run {
            number,
            rank: &rank,
            costed: Costed { cost: &cost, files: files.each_ref() },
            traffic: &Calls::new(&cost, &rank.mesh, true).traffic,
            limit: self.plan.memory_limit,
            detail: Detail {
                by: &[],
                top: self.arguments.top,
                fused: estimates.fused,
                hardware: estimates.device.as_ref(),
            },
        });
        Ok((consumed, own))
    }

    fn outcome(&self, number: usize) -> io::Result<Outcome> {
        let (outcome, own) = self.with_run(number, |run| {
            let (rank, cost) = (run.rank, run.costed.cost);
            let file = |phase: Phase| self.files[phase as usize].number(number);
            let mut schedule = Schedule::default();
            for (phase, (bound, _)) in PHASES.into_iter().zip(&rank.parts) {
                schedule.add(file(phase), bound.graph(), bound.inference());
            }
            let over = self.plan.memory_limit.map(|limit| cost.excesses(number, limit)).unwrap_or_default();
            let wants_json =
                self.arguments.format == TextOrJson::Json && self.arguments.rank.is_none_or(|shown| shown == number);
            let mut inputs = rank.parts[0].0.graph().nodes().take_while(|(_, node)| node.target.is_input());
            Outcome {
                dumps: [None, None],
                usage: rank.usage().clone(),
                unresolved: rank.unresolved.clone(),
                findings: rank
                    .faults
                    .iter()
                    .cloned()
                    .chain(over)
                    .map(|(phase, finding)| (file(phase), finding))
                    .collect(),
                schedule,
                peak: cost.peak().bytes,
                rows: run.rows(),
                json: wants_json.then(|| run.json()),
                takes_tangents: inputs.any(|(_, node)| node.name().starts_with("tangents")),
            }
        })?;
        Ok(Outcome { dumps: own.map(|loaded| loaded.map(Loaded::into_dump)), ..outcome })
    }

    /// One rank's report. Its timeline is written where the flags say.
    fn in_full(&self, number: usize) -> io::Result<String> {
        let timeline = &self.arguments.timeline;
        let (text, _) = self.with_run(number, |run| {
            timeline.write(run.costed, &format!("Rank {number}: {}", run.costed.files[0].path), run.detail.hardware)?;
            Ok(run.text() + &timeline.chart(run.costed))
        })?;
        text
    }

    /// Every file with its findings, and the unresolved values. What many ranks have in common is told for the first.
    fn findings(&self, outcomes: &mut [Outcome]) -> (Vec<Dump>, Vec<Unresolved>) {
        let mut dumps = Vec::new();
        for (phase, files) in self.files.iter().enumerate() {
            dumps.extend(
                files
                    .shared
                    .iter()
                    .map(|loaded| Dump::new(loaded.path.clone(), loaded.source.clone(), &loaded.checked)),
            );
            dumps.extend(outcomes.iter_mut().filter_map(|outcome| outcome.dumps[phase].take()));
        }
        let (mut unresolved, mut told) = (Vec::new(), FxHashSet::default());
        for (rank, outcome) in outcomes.iter().enumerate() {
            let mut tell = |file: usize, finding: &Diagnostic| {
                let is_new =
                    told.insert((finding.code(), file >= self.files[1].first, finding.node().map(str::to_owned)));
                dumps[file].findings.extend(is_new.then(|| finding.clone().into()));
                is_new
            };
            let is_new = |value: &&Unresolved| tell(self.files[value.phase as usize].number(rank), &value.finding);
            unresolved.extend(outcome.unresolved.iter().filter(is_new).cloned());
            outcome.findings.iter().for_each(|(file, finding)| _ = tell(*file, finding));
        }
        // One graph for all ranks names only its own rank's groups, and agrees with itself.
        if self.files.iter().all(|files| files.shared.is_none()) {
            dumps::attach(
                &mut dumps,
                compare(&outcomes.iter().map(|outcome| &outcome.schedule).collect::<Vec<_>>(), &self.plan.groups),
            );
        }
        (dumps, unresolved)
    }
}
