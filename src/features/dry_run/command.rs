//! `fxi dry-run`

use std::io;
use std::path::PathBuf;

use serde_json::{Value as Json, json};

use super::report::{self, remedies};
use super::step::{Outcome, Step};
use super::{Handlers, Plan, PlanError, Usage};
use crate::base::units;
use crate::base::wording::{inert, many};
use crate::command::bindings::binding;
use crate::command::flags::{Settings, TextOrJson, Work};
use crate::command::{Exit, Sink, complain, has_color, is_quiet, parallel, streams};
use crate::engines::cost::{Phase, magnitude};
use crate::features::cost::command::flags::{Estimates, Timeline};
use crate::features::cost::report::totals::Detail;
use crate::features::ranks::files;
use crate::output::across_files;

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

pub(crate) fn run(arguments: &Arguments, sink: &Sink) -> io::Result<Exit> {
    let step = arguments.step()?;
    let (world_size, is_json) = (step.plan.world_size(), arguments.format == TextOrJson::Json);
    let (mut outcomes, mut usage) = (Vec::new(), Usage::default());
    let distinct: Vec<usize> = (0..step.distinct_ranks()).collect();
    let listed = arguments.rank.map_or(0..world_size, |rank| rank..rank + 1);
    let work = |&rank: &usize| step.outcome(rank, is_json && (distinct.len() == 1 || listed.contains(&rank)));
    parallel::in_order(&distinct, &arguments.work, work, |done, _| {
        let (outcome, own) = done?;
        usage.merge(&own);
        outcomes.push(outcome);
        Ok(())
    })?;
    let (unused, (dumps, unresolved)) = (usage.unused(), step.findings(&mut outcomes)?);
    let of = |rank: usize| -> &Outcome { outcomes.get(rank).unwrap_or(&outcomes[0]) };
    let is_resolved = unused.is_empty() && unresolved.is_empty();
    let [errors, warnings] = files::severities(&dumps);
    let shown = listed.clone().rev().max_by_key(|&rank| magnitude(of(rank).peak)).unwrap_or(0);
    let in_full = is_resolved.then(|| step.in_full(shown, &arguments.timeline)).transpose()?;
    // A limit that could not be tested has not been kept.
    let limit = step.plan.memory_limit;
    let is_open = limit.is_some() && outcomes.iter().any(|outcome| outcome.peak.as_int().is_none());

    if is_json {
        let error = |error: &PlanError| json!({"place": error.place, "line": error.line, "column": error.column, "message": error.message});
        let object = json!({
            "world_size": world_size,
            "memory_limit": limit,
            "unresolved": unresolved.iter().map(remedies::json).collect::<Json>(),
            "unused": unused.iter().map(error).collect::<Json>(),
            "files": across_files::json(&dumps),
        });
        sink.text(&object.to_string())?;
        sink.open_list("ranks")?;
        report::ranks_json(listed.map(|rank| (rank, &*of(rank).json))).try_for_each(|part| streams::write(&part))?;
    } else {
        let rows = listed.map(|rank| (rank, &of(rank).rows[..]));
        let overview = (is_resolved && arguments.rank.is_none()).then(|| report::overview(rows, limit) + "\n");
        let found = across_files::full(&dumps, has_color(io::stdout()));
        let remedies = remedies::text(&unresolved, step.plan.notation);
        sink.text(&[found, remedies, overview.unwrap_or_default(), in_full.unwrap_or_default()].concat())?;
    }
    unused.iter().for_each(|error| complain(&inert(&format!("error: {}", error.in_file(&arguments.plan)))));
    if is_open && is_resolved {
        complain("error: a peak is unknown, and cannot be held against the memory limit");
    }
    if !is_quiet() {
        let ranks = many(world_size, "rank");
        complain(&match (is_resolved, unresolved.len()) {
            (true, _) => format!(
                "Ran {ranks}: peak {} on rank {shown}, {}, {}.",
                units::bytes(of(shown).peak),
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

impl Arguments {
    /// The plan, with what the flags replace in it, and its graphs.
    fn step(&self) -> io::Result<Step<'_>> {
        let mut plan = Plan::read(&self.plan, &Handlers::default())?;
        self.bind.iter().for_each(|(name, value)| plan.bind(name, *value));
        plan.memory_limit = self.memory_limit.or(plan.memory_limit);
        // The plan's backward graphs belong to its own forward ones.
        let [forward, backward] = match (&self.graphs[..], &self.backward[..]) {
            ([], []) => Phase::ALL.map(|phase| plan.graphs(phase)),
            ([], backward) => [plan.graphs(Phase::Forward), backward.into()],
            (forward, backward) => [forward.into(), backward.into()],
        };
        if forward.is_empty() {
            return Err(io::Error::other("no graph is given: name them after the plan, or in it under `graphs`"));
        }
        for count in [forward.len().max(backward.len()), forward.len(), backward.len().max(1)] {
            plan.settle_world(count).map_err(|error| io::Error::other(error.in_file(&self.plan)))?;
        }
        self.rank.iter().try_for_each(|&rank| plan.require_rank(rank)).map_err(io::Error::other)?;
        self.timeline.spare(forward.iter().chain(&backward).chain([&self.plan]))?;
        let Estimates { fused, device } = &self.estimates;
        let detail = Detail { by: &[], top: self.top, fused: *fused, hardware: device.as_ref() };
        Step::new(plan, &self.plan, [&forward, &backward], &self.settings, detail)
    }
}
