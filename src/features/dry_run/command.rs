//! `fxi dry-run`

use std::io;
use std::path::PathBuf;

use anyhow::{anyhow, bail, ensure};

use super::job::{Job, RankOutcome, RankRun};
use super::report;
use super::report::json::{JobReport, NumberedRank, RankReport, UnusedReport};
use super::report::remedies::{self, UnresolvedReport};
use crate::base::wording::{inert, many};
use crate::command::bindings::binding;
use crate::command::flags::{Settings, TextOrJson, Work};
use crate::command::{Exit, Sink, complain, has_color, parallel, rank_files, streams, summarize};
use crate::engines::cost::{Phase, magnitude};
use crate::engines::plan::{Handlers, Plan, Usage};
use crate::features::cost::command::flags::{Estimates, Timeline};
use crate::features::cost::report::totals::Detail;
use crate::ir::units;
use crate::output::across_files::{self, FileFindings};
use crate::output::json::to_text;

/// Report a step's memory and traffic on each rank, with data-dependent values from rules
#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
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
    #[arg(long, value_name = "SIZE", value_parser = units::memory)]
    memory_limit: Option<i64>,

    /// The length of each list
    #[arg(long, value_name = "N", default_value = "5")]
    top: usize,

    /// How to show the report
    #[arg(long, default_value = "text")]
    format: TextOrJson,

    #[command(flatten)]
    settings: Settings,

    #[command(flatten)]
    work: Work,

    #[command(flatten)]
    estimates: Estimates,

    #[command(flatten)]
    timeline: Timeline,
}

/// What the report needs of one rank.
struct Described {
    rows: Vec<report::Row>,
    /// Only if it is to be printed.
    json: Option<RankReport>,
}

pub(crate) fn run(arguments: &Arguments, sink: &Sink) -> anyhow::Result<Exit> {
    let job = arguments.job()?;
    let (world_size, memory_limit) = (job.plan.world_size(), job.plan.memory_limit);
    let listed = arguments.rank.map_or(0..world_size, |rank| rank..rank + 1);
    let (mut outcomes, described) = arguments.run_ranks(&job)?;
    let mut usage = Usage::default();
    outcomes
        .iter()
        .for_each(|outcome| usage.merge(&outcome.usage));
    let (unused, (dumps, unresolved)) = (usage.unused(), job.findings(&mut outcomes)?);
    let obstacle = obstacle(&outcomes, unresolved.len(), unused.len());
    // One rank may stand for them all.
    let distinct = |rank: usize| rank.min(outcomes.len() - 1);
    let shown = listed
        .clone()
        .rev()
        .max_by_key(|&rank| magnitude(outcomes[distinct(rank)].peak))
        .unwrap_or(0);
    let in_full = if obstacle.is_none() {
        job.run(shown, |run| arguments.in_full(run))?.1?
    } else {
        String::new()
    };

    if arguments.format == TextOrJson::Json {
        sink.json(&JobReport {
            world_size,
            memory_limit,
            unresolved: unresolved.iter().map(UnresolvedReport::new).collect(),
            unused: unused.iter().map(UnusedReport::new).collect(),
            files: across_files::reports(&dumps),
        })?;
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
        sink.text(&[found, remedies, overview.unwrap_or_default(), in_full].concat())?;
    }

    unused.iter().for_each(|error| {
        complain(&inert(&format!(
            "error: {}",
            error.in_file(&arguments.plan)
        )))
    });
    Ok(conclude(&outcomes, &dumps, obstacle, world_size, shown))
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
    summarize(&format!(
        "Ran {ranks}: peak {peak} on rank {shown}, {}, {}.",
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
fn obstacle(outcomes: &[RankOutcome], unresolved: usize, unused: usize) -> Option<String> {
    if outcomes.iter().any(|outcome| outcome.is_mismatched) {
        Some("the graphs do not match each other or the plan".into())
    } else if unresolved > 0 {
        Some(format!("{} without a value", many(unresolved, "node")))
    } else {
        (unused > 0).then(|| {
            format!(
                "{} of the plan unused. A rule may be `optional`",
                many(unused, "part")
            )
        })
    }
}

impl Arguments {
    fn detail(&self) -> Detail<'_> {
        Detail {
            by: &[],
            top: self.top,
            fused: self.estimates.fused,
            hardware: self.estimates.device.as_ref(),
        }
    }

    fn run_ranks(&self, job: &Job<'_>) -> anyhow::Result<(Vec<RankOutcome>, Vec<Described>)> {
        let ranks: Vec<usize> = (0..job.distinct_ranks()).collect();
        let describe = |run: &RankRun<'_>| {
            let is_listed = ranks.len() == 1 || self.rank.is_none_or(|rank| rank == run.number);
            let json = (is_listed && self.format == TextOrJson::Json)
                .then(|| RankReport::new(run, self.detail()));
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
    fn in_full(&self, run: &RankRun<'_>) -> anyhow::Result<String> {
        let title = format!("Rank {}: {}", run.number, run.costed.files[0].path);
        self.timeline
            .write(run.costed, &title, self.detail().hardware)?;
        Ok(run.text(self.detail()) + &self.timeline.chart(run.costed))
    }

    /// The plan, with what the flags replace in it, and its graphs.
    fn job(&self) -> anyhow::Result<Job<'_>> {
        let mut plan = Plan::read(&self.plan, &Handlers::default())?;
        self.bind
            .iter()
            .for_each(|(name, value)| plan.bind(name, *value));
        plan.memory_limit = self.memory_limit.or(plan.memory_limit);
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
                .map_err(|error| anyhow!(error.in_file(&self.plan)))?;
        }
        self.rank
            .iter()
            .try_for_each(|&rank| plan.require_rank(rank))?;
        self.timeline
            .permit(forward.iter().chain(&backward).chain([&self.plan]))?;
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
        Ok(Job::new(plan, &self.plan, inputs))
    }
}
