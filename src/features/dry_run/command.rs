//! `fxi dry-run`

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{anyhow, bail, ensure};

use super::job::{Job, RankOutcome, RankRun};
use super::report::json::{JobReport, NumberedRank, RankReport, UnusedReport};
use super::report::remedies::{self, UnresolvedReport};
use super::whole::advice::{Advice, Excess};
use super::whole::graphs::Graphs;
use super::{draft, replay, report, whole};
use crate::base::wording::{inert, many};
use crate::command::bindings::binding;
use crate::command::flags::{Settings, TextOrJson, Work};
use crate::command::{Exit, Sink, complain, has_color, parallel, rank_files, streams, summarize};
use crate::engines::cost::{Hardware, Machine, Phase, magnitude};
use crate::engines::plan::step::Setting;
use crate::engines::plan::{Handlers, Plan, PlanError, Usage};
use crate::features::cost::command::flags::{Estimates, Timeline};
use crate::features::cost::report::totals::Detail;
use crate::ir::units;
use crate::output::across_files::{self, FileFindings};
use crate::output::json::to_text;

/// Say whether a step fits on each rank, how long it takes, and what to change
#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    /// The ranks, symbols and rules, in YAML, TOML or JSON
    #[arg(value_name = "PLAN", required_unless_present_any = ["draft", "replay"])]
    plan: Option<PathBuf>,

    /// One graph for all ranks, or one each [default: the plan's `graphs`]
    #[arg(value_name = "GRAPH")]
    graphs: Vec<PathBuf>,

    /// The backward graphs of the same step: one for all ranks, or one each
    #[arg(long, value_name = "GRAPH", num_args = 1..)]
    backward: Vec<PathBuf>,

    /// Print a plan for the step that this log shows, to be filled in
    #[arg(long, value_name = "LOG", conflicts_with_all = ["plan", "replay"])]
    draft: Option<PathBuf>,

    /// Hold the allocator's model against the JSON of a torch.cuda.memory._snapshot()
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,

    /// Show this rank [default: all in a table, and in full the one with the highest peak]
    #[arg(long, value_name = "N")]
    pub(super) rank: Option<usize>,

    /// Give a symbol a value, in place of the plan's: u4=37
    #[arg(long, value_name = "SYMBOL=VALUE", value_parser = binding)]
    bind: Vec<(String, i64)>,

    /// The memory of each device, in place of the plan's `memory_limit`
    #[arg(long, value_name = "SIZE", value_parser = units::memory)]
    memory_limit: Option<i64>,

    /// The length of each list
    #[arg(long, value_name = "N", default_value = "5")]
    pub(super) top: usize,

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
    pub(super) timeline: Timeline,
}

/// What the report needs of one rank.
struct Described {
    rows: Vec<report::Row>,
    /// Only if it is to be printed.
    json: Option<RankReport>,
}

pub(crate) fn run(arguments: &Arguments, sink: &Sink) -> anyhow::Result<Exit> {
    if let Some(log) = &arguments.draft {
        return draft::run(log, arguments.format, sink);
    }
    if let Some(snapshot) = &arguments.replay {
        replay::run(snapshot, arguments.format, sink)?;
    }
    let Some(plan_path) = &arguments.plan else {
        return Ok(Exit::Clean);
    };
    let (mut plan, measured) = (arguments.plan(plan_path)?, Hardware::measured()?);
    let mut machine = arguments.estimates.machine();
    machine.has_expandable_segments |= plan.has_expandable_segments;
    let mut graphs = Graphs {
        files: Vec::new(),
        places: Vec::new(),
        plan_path,
        setting: Setting {
            machine,
            timer: machine.hardware.unwrap_or(&measured),
            limit: plan.memory_limit,
        },
        is_fused: arguments.estimates.fused,
    };
    let Some(step) = plan.step.clone() else {
        return run_graphs(
            arguments,
            arguments.job(plan, plan_path, machine)?,
            graphs,
            sink,
        );
    };
    ensure!(
        arguments.graphs.is_empty() && arguments.backward.is_empty(),
        "a plan with a `step` names its own graphs"
    );
    ensure!(
        !arguments.timeline.writes_files(),
        "a timeline is written for one graph and its backward; a `step` has only --chart"
    );
    plan.settle_world(1)
        .map_err(|error| anyhow!(error.in_file(plan_path)))?;
    arguments
        .rank
        .iter()
        .try_for_each(|&rank| plan.require_rank(rank))?;
    graphs.read_all(&step, &arguments.settings)?;
    whole::run(arguments, plan, &step, &graphs, sink)
}

/// For a plan without a `step`.
fn run_graphs(
    arguments: &Arguments,
    mut job: Job<'_>,
    mut graphs: Graphs<'_>,
    sink: &Sink,
) -> anyhow::Result<Exit> {
    let (world_size, memory_limit) = (job.plan.world_size(), job.plan.memory_limit);
    let listed = arguments.rank.map_or(0..world_size, |rank| rank..rank + 1);
    let (mut outcomes, described) = arguments.run_ranks(&job)?;
    let mut usage = Usage::default();
    outcomes
        .iter()
        .for_each(|outcome| usage.merge(&outcome.usage));
    let (unused, (dumps, unresolved)) = (usage.unused(), job.findings(&mut outcomes)?);
    let obstacle = obstacle(
        outcomes.iter().any(|own| own.is_mismatched),
        unresolved.len(),
        unused.len(),
    );
    // One rank may stand for them all.
    let distinct = |rank: usize| rank.min(outcomes.len() - 1);
    let shown = listed
        .clone()
        .rev()
        .max_by_key(|&rank| magnitude(outcomes[distinct(rank)].peak))
        .unwrap_or(0);
    let in_full = if obstacle.is_none() {
        job.run(shown, |run| arguments.in_full(run, job.machine))?
            .1?
    } else {
        String::new()
    };
    let is_over = obstacle.is_none() && outcomes[distinct(shown)].is_over;
    let advice = is_over
        .then(|| advise(&mut job, &mut graphs, shown))
        .flatten()
        .unwrap_or_default();

    if arguments.format == TextOrJson::Json {
        sink.json(&JobReport {
            world_size,
            memory_limit,
            unresolved: unresolved.iter().map(UnresolvedReport::new).collect(),
            unused: unused.iter().map(UnusedReport::new).collect(),
            files: across_files::reports(&dumps),
        })?;
        sink.json(&advice)?;
        sink.open_list("ranks")?;
        for rank in listed.clone() {
            let object = to_text(&NumberedRank {
                rank,
                report: described[distinct(rank)].json.as_ref(),
            });
            streams::write(&(object + if rank + 1 < listed.end { ",\n" } else { "\n" }))?;
        }
    } else {
        let rows = listed.map(|rank| (rank, &described[distinct(rank)].rows[..]));
        let overview = (obstacle.is_none() && arguments.rank.is_none())
            .then(|| report::overview(rows, memory_limit) + "\n");
        let found = across_files::full(&dumps, has_color(io::stdout()));
        let remedies = remedies::text(&unresolved, job.plan.notation);
        let advice = advice.text(
            arguments.top,
            "Each of these is the plan run again as a `step` of one piece, with a change:",
        );
        sink.text(
            &[
                found,
                remedies,
                overview.unwrap_or_default(),
                in_full,
                advice,
            ]
            .concat(),
        )?;
    }

    complain_of_unused(&unused, graphs.plan_path);
    Ok(conclude(&outcomes, &dumps, obstacle, world_size, shown))
}

/// What would make one rank fit, in a plan without a `step`.
fn advise(job: &mut Job<'_>, graphs: &mut Graphs<'_>, rank: usize) -> Option<Advice> {
    graphs.files = job.files_of(rank);
    graphs.places = vec![[0, 1].map(|place| (place < graphs.files.len()).then_some(place))];
    let (resolved, outline) = graphs.resolve(&job.plan, 0, rank).ok()??;
    let outlines = [outline?];
    let step = job.plan.as_one_piece(&outlines[0]);
    let excess = Excess {
        graphs,
        step: &step,
        outlines: &outlines,
        ranks: &[rank],
        symbols: &resolved.symbols,
    };
    Some(excess.advice(&mut job.plan))
}

pub(super) fn complain_of_unused(unused: &[PlanError], plan_path: &Path) {
    for error in unused {
        complain(&inert(&format!("error: {}", error.in_file(plan_path))));
    }
}

/// Sums up the run, of which `shown` is the rank with the highest peak.
fn conclude(
    outcomes: &[RankOutcome],
    dumps: &[FileFindings],
    obstacle: Option<String>,
    world_size: usize,
    shown: usize,
) -> Exit {
    let ranks = many(world_size, "rank");
    if let Some(obstacle) = obstacle {
        summarize(&format!("Could not run {ranks}: {obstacle}."));
        return Exit::Failed;
    }
    // A limit that could not be tested has not been kept.
    let doubt = outcomes
        .iter()
        .enumerate()
        .find_map(|(rank, outcome)| Some((rank, outcome.doubt.as_ref()?)));
    if let Some((rank, doubt)) = doubt {
        complain(&inert(&format!(
            "error: cannot hold rank {rank} against the memory limit: {doubt}"
        )));
    }
    let ([errors, warnings], peak) = (
        across_files::severities(dumps),
        units::bytes(outcomes[shown.min(outcomes.len() - 1)].peak),
    );
    let part = if outcomes.iter().any(|own| own.is_partial) {
        " in a part of a step"
    } else {
        ""
    };
    summarize(&format!(
        "Ran {ranks}: peak {peak} on rank {shown}{part}, {}, {}.",
        many(errors, "error"),
        many(warnings, "warning")
    ));
    match (doubt, errors) {
        (Some(_), _) => Exit::Failed,
        (_, 1..) => Exit::Faults,
        _ => Exit::Clean,
    }
}

/// Why there are no figures to show.
pub(super) fn obstacle(is_mismatched: bool, unresolved: usize, unused: usize) -> Option<String> {
    if is_mismatched {
        Some("the graphs do not match each other or the plan".into())
    } else if unresolved > 0 {
        Some(format!("{} without a value", many(unresolved, "node")))
    } else {
        (unused > 0).then(|| {
            format!(
                "{} of the plan unused. Remove what is not needed, or make a rule `optional`",
                many(unused, "part")
            )
        })
    }
}

impl Arguments {
    fn detail<'a>(&self, machine: Machine<'a>) -> Detail<'a> {
        Detail {
            by: &[],
            top: self.top,
            fused: self.estimates.fused,
            machine,
        }
    }

    fn run_ranks(&self, job: &Job<'_>) -> anyhow::Result<(Vec<RankOutcome>, Vec<Described>)> {
        let ranks: Vec<usize> = (0..job.distinct_ranks()).collect();
        let describe = |run: &RankRun<'_>| {
            let is_listed = ranks.len() == 1 || self.rank.is_none_or(|rank| rank == run.number);
            let json = (is_listed && self.format == TextOrJson::Json)
                .then(|| RankReport::new(run, self.detail(job.machine)));
            Described {
                rows: run.rows(),
                json,
            }
        };
        let mut done = (Vec::new(), Vec::new());
        parallel::in_order(
            &ranks,
            &self.work,
            |&rank| job.run(rank, describe),
            |own, _| {
                done.extend([own.map_err(io::Error::other)?]);
                Ok(())
            },
        )?;
        Ok(done)
    }

    /// One rank's report. Its timeline is written where the flags say.
    fn in_full(&self, run: &RankRun<'_>, machine: Machine<'_>) -> anyhow::Result<String> {
        let title = format!("Rank {}: {}", run.number, run.costed.files[0].path);
        self.timeline.write(run.costed, &title, machine.hardware)?;
        Ok(run.text(self.detail(machine)) + &self.timeline.chart(run.costed))
    }

    /// The plan, with what the flags replace in it.
    fn plan(&self, path: &Path) -> io::Result<Plan> {
        let mut plan = Plan::read(path, &Handlers::default())?;
        self.bind
            .iter()
            .for_each(|(name, value)| plan.bind(name, *value));
        plan.memory_limit = self.memory_limit.or(plan.memory_limit);
        Ok(plan)
    }

    fn job<'a>(
        &self,
        mut plan: Plan,
        path: &'a PathBuf,
        machine: Machine<'a>,
    ) -> anyhow::Result<Job<'a>> {
        // The plan's backward graphs belong to its own forward ones.
        let [forward, backward] = match (&self.graphs[..], &self.backward[..]) {
            ([], []) => Phase::ALL.map(|phase| plan.graphs(phase)),
            ([], backward) => [plan.graphs(Phase::Forward), backward.into()],
            (forward, backward) => [forward.into(), backward.into()],
        };
        ensure!(
            !forward.is_empty(),
            "no graph is given: name them after the plan, or in it under `graphs`"
        );
        for count in [
            forward.len().max(backward.len()),
            forward.len(),
            backward.len().max(1),
        ] {
            plan.settle_world(count)
                .map_err(|error| anyhow!(error.in_file(path)))?;
        }
        self.rank
            .iter()
            .try_for_each(|&rank| plan.require_rank(rank))?;
        self.timeline
            .permit(forward.iter().chain(&backward).chain([path]))?;
        if let Some(folder) = forward.iter().chain(&backward).find(|path| path.is_dir()) {
            bail!(
                "{} is a folder: name the graph of each rank",
                folder.display()
            );
        }
        let inputs = [
            rank_files::discover(&self.settings, &forward)?,
            rank_files::discover(&self.settings, &backward)?,
        ];
        Ok(Job::new(plan, path, machine, inputs))
    }
}
