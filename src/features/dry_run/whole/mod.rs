//! A dry run of a plan that has a `step`. Start at [`run`].

pub(super) mod advice;
pub(super) mod graphs;
mod report;

use std::io;

use anyhow::{anyhow, bail};
use rustc_hash::FxHashSet;

use self::advice::{Advice, Excess};
use self::graphs::Graphs;
use self::report::{Ranked, Summary};
use super::command::{Arguments, complain_of_unused, obstacle};
use super::report::json::{JobReport, UnusedReport};
use super::report::remedies::{self, UnresolvedReport};
use crate::base::wording::{inert, many};
use crate::command::flags::TextOrJson;
use crate::command::rank_files::RankFile;
use crate::command::{Exit, Sink, complain, has_color, streams, summarize};
use crate::engines::binding::Symbols;
use crate::engines::cost::Fit;
use crate::engines::cost::outline::Outline;
use crate::engines::plan::step::{Outcome, WholeStep};
use crate::engines::plan::{Plan, PlanError, Rank, Unresolved, Usage};
use crate::ir::units;
use crate::output::across_files::{self, FileFindings};
use crate::output::json::to_text;

/// What the ranks have come to so far.
#[derive(Default)]
struct Ranks {
    dumps: Vec<FileFindings>,
    told: FxHashSet<(usize, crate::Code, Option<String>)>,
    unresolved: Vec<Unresolved>,
    usage: Usage,
    is_mismatched: bool,
    /// A piece that has a size which is no number.
    unsized_piece: Option<String>,
    /// Each with its value on the first rank that has it.
    symbols: Symbols,
    /// One for each rank, or for each stage if its ranks cannot differ.
    outcomes: Vec<Ranked>,
    /// By stage, the rank that needs most and how much. `outlines` has its pieces.
    worst: Vec<(usize, i64)>,
    outlines: Vec<Outline>,
}

pub(super) fn run(
    arguments: &Arguments,
    mut plan: Plan,
    step: &WholeStep,
    graphs: &Graphs<'_>,
    sink: &Sink,
) -> anyhow::Result<Exit> {
    let (world_size, stages) = (plan.world_size(), step.stages());
    let stride = if plan.is_alike_on_all_ranks() {
        world_size / stages
    } else {
        1
    };
    let ranks = Ranks::of(&plan, step, graphs, stride, arguments.rank)?;
    let unused = ranks.usage.unused();
    let obstacle =
        obstacle(ranks.is_mismatched, ranks.unresolved.len(), unused.len()).or_else(|| {
            let piece = ranks.unsized_piece.as_ref()?;
            Some(format!(
                "a size in `{}` is not known, and `fxi cost` names it",
                inert(piece)
            ))
        });
    let json = JobReport {
        world_size,
        memory_limit: plan.memory_limit,
        unresolved: ranks.unresolved.iter().map(UnresolvedReport::new).collect(),
        unused: unused.iter().map(UnusedReport::new).collect(),
        files: across_files::reports(&ranks.dumps),
    };
    match arguments.format {
        TextOrJson::Json => sink.json(&json)?,
        TextOrJson::Text => sink.text(
            &(across_files::full(&ranks.dumps, has_color(io::stdout()))
                + &remedies::text(&ranks.unresolved, plan.notation)),
        )?,
    };
    complain_of_unused(&unused, graphs.plan_path);
    if let Some(obstacle) = obstacle {
        summarize(&format!(
            "Could not run {}: {obstacle}.",
            many(world_size, "rank")
        ));
        return Ok(Exit::Failed);
    }
    let known = step.require_sizes(|symbol| ranks.symbols.contains_key(symbol));
    known.map_err(|error| anyhow!(error.in_file(graphs.plan_path)))?;

    let outcome = Outcome::of(&Vec::from_iter(ranks.outcomes.iter().map(|own| &own.0)));
    let excess = Excess {
        graphs,
        step,
        outlines: &ranks.outlines,
        ranks: &Vec::from_iter(ranks.worst.iter().map(|own| own.0)),
        symbols: &ranks.symbols,
    };
    let is_over = outcome.fit.as_ref().and_then(Fit::fits) == Some(false);
    let advice = if is_over {
        excess.advice(&mut plan)
    } else {
        Advice::default()
    };
    let summary = Summary {
        step,
        outcome: &outcome,
        hardware: graphs.setting.machine.hardware,
    };
    let listed = arguments.rank.map_or(0..world_size, |rank| rank..rank + 1);
    let listed = Vec::from_iter(listed.map(|rank| (rank, &ranks.outcomes[rank / stride])));
    show(arguments, graphs, summary, &listed, &advice, sink)?;
    Ok(conclude(&outcome, &ranks.dumps, world_size))
}

fn show(
    arguments: &Arguments,
    graphs: &Graphs<'_>,
    summary: Summary<'_>,
    listed: &[(usize, &Ranked)],
    advice: &Advice,
    sink: &Sink,
) -> anyhow::Result<()> {
    if arguments.format == TextOrJson::Json {
        sink.json(&summary.json())?;
        sink.json(advice)?;
        sink.open_list("ranks")?;
        for (index, &(rank, own)) in listed.iter().enumerate() {
            streams::write(
                &(to_text(&summary.rank_json(rank, own))
                    + if index + 1 < listed.len() {
                        ",\n"
                    } else {
                        "\n"
                    }),
            )?;
        }
        return Ok(());
    }
    let Some(&(rank, shown)) = listed.iter().rev().max_by_key(|(_, own)| own.0.peak) else {
        bail!("there is no rank to show");
    };
    let parts = [
        report::overview(
            listed.iter().map(|&(rank, own)| (rank, &own.0)),
            graphs.setting.limit,
        ) + "\n",
        summary.rank_text(rank, shown, graphs.is_fused),
        arguments.timeline.chart_of(Some(&shown.0.timeline)),
        advice.text(
            arguments.top,
            "Each of these is the plan run again with a change:",
        ),
    ];
    sink.text(&parts.concat())?;
    Ok(())
}

fn conclude(outcome: &Outcome, dumps: &[FileFindings], world_size: usize) -> Exit {
    let [errors, warnings] = across_files::severities(dumps);
    if let Some(Fit::Unknown(doubt)) = &outcome.fit {
        complain(&inert(&format!(
            "error: cannot hold the step against the memory limit: {doubt}"
        )));
    }
    let answer = match &outcome.fit {
        Some(Fit::Fits(_)) => ", which fits",
        Some(Fit::Over(_)) => ", which is over the limit",
        Some(Fit::MayExceed(_)) => ", which is too close to call",
        _ if !outcome.missing.is_empty() => " in a part of the step",
        _ => "",
    };
    let (ranks, peak) = (many(world_size, "rank"), units::bytes(outcome.peak.into()));
    summarize(&format!(
        "Ran {ranks}: peak {peak}{answer}, {}, {}.",
        many(errors, "error"),
        many(warnings, "warning")
    ));
    match (outcome.fit.as_ref().map(Fit::fits), errors) {
        (Some(None), _) => Exit::Failed,
        (Some(Some(false)), _) | (_, 1..) => Exit::Faults,
        _ => Exit::Clean,
    }
}

impl Ranks {
    /// Runs one of every `stride` ranks.
    fn of(
        plan: &Plan,
        step: &WholeStep,
        graphs: &Graphs<'_>,
        stride: usize,
        asked_for: Option<usize>,
    ) -> anyhow::Result<Ranks> {
        let mut ranks = Ranks {
            dumps: graphs.files.iter().map(RankFile::findings).collect(),
            worst: vec![(0, -1); step.stages()],
            outlines: vec![Outline::default(); step.pieces.len()],
            ..Ranks::default()
        };
        let mut highest: i64 = -1;
        for rank in (0..plan.world_size()).step_by(stride) {
            ranks.run(plan, step, graphs, rank)?;
            // Only the rank that is shown needs its timeline, and there may be thousands.
            if let Some((last, _)) = ranks.outcomes.last_mut() {
                let is_asked_for = asked_for.is_some_and(|own| own / stride == rank / stride);
                if last.peak <= highest && !is_asked_for {
                    last.timeline = Vec::new();
                }
                highest = highest.max(last.peak);
            }
        }
        Ok(ranks)
    }

    /// The stages have equal shares of the ranks, in order.
    fn run(
        &mut self,
        plan: &Plan,
        step: &WholeStep,
        graphs: &Graphs<'_>,
        rank: usize,
    ) -> anyhow::Result<()> {
        let stage = rank / (plan.world_size() / step.stages());
        let own = Vec::from_iter(
            (0..step.pieces.len()).filter(|&index| step.pieces[index].stage == stage),
        );
        let mut outlines = vec![Outline::default(); step.pieces.len()];
        let mut symbols = Symbols::new();
        for &index in &own {
            let outline = match graphs.resolve(plan, index, rank)? {
                Some((resolved, outline)) => {
                    self.note(&resolved, graphs.places[index]);
                    symbols.extend(resolved.symbols);
                    outline
                }
                None => step.pieces[index].stated_outline(step.trains()),
            };
            match outline {
                Some(outline) => outlines[index] = outline,
                None => self.unsized_piece = Some(step.pieces[index].name.clone()),
            }
        }
        if self.unsized_piece.is_some() || self.is_mismatched {
            return Ok(());
        }
        let placed = |error: PlanError| anyhow!(error.in_file(graphs.plan_path));
        let outcome = step
            .run_stage(stage, &outlines, graphs.setting)
            .map_err(placed)?;
        if outcome.need > self.worst[stage].1 {
            self.worst[stage] = (rank, outcome.need);
            own.into_iter()
                .for_each(|index| self.outlines[index] = std::mem::take(&mut outlines[index]));
        }
        self.outcomes.push((outcome, symbols));
        Ok(())
    }

    /// What many ranks or pieces have in common is told for the first.
    fn note(&mut self, resolved: &Rank, files: [Option<usize>; 2]) {
        self.usage.merge(&resolved.usage);
        self.is_mismatched |= resolved.is_mismatched();
        for (name, &value) in &resolved.symbols {
            self.symbols.entry(name.clone()).or_insert(value);
        }
        for (index, (phase, finding)) in resolved.diagnostics().enumerate() {
            if let Some(file) = files[phase as usize]
                && self
                    .told
                    .insert((file, finding.code(), finding.node().map(str::to_owned)))
            {
                self.dumps[file].findings.push(finding.clone().into());
                self.unresolved
                    .extend(resolved.unresolved.get(index).cloned());
            }
        }
    }
}
