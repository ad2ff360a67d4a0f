//! `fxi ranks`

use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;

use serde_json::json;

use super::files::{self, RankFile};
use super::{Comparison, Groups, Printed, Schedule, compare_stages};
use crate::base::wording::many;
use crate::command::flags::{CheckFormat, Inputs};
use crate::command::{Exit, Sink, complain, has_color, is_quiet, parallel};
use crate::features::dry_run::{Handlers, Plan};
use crate::infer::typed::lowering::Lowered;
use crate::output;
use crate::output::across_files::{self, FileFindings};

/// Compare the collectives of all ranks, and show where they would hang
#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    inputs: Inputs,

    /// Say which ranks a group has, in order: tp=0,1. Repeat the name for groups that share it
    #[arg(long, value_name = "NAME=RANKS", value_parser = group)]
    group: Vec<(String, Vec<usize>)>,

    /// Take the groups from the plan of a dry run
    #[arg(long, value_name = "FILE")]
    plan: Option<PathBuf>,

    /// How to show the findings
    #[arg(long, default_value = "full")]
    format: CheckFormat,
}

fn group(text: &str) -> Result<(String, Vec<usize>), String> {
    let (name, ranks) = text.split_once('=').ok_or("write a group's name and its ranks: 3=0,1")?;
    let rank = |rank: &str| rank.trim().parse().map_err(|_| format!("`{rank}` is not a rank"));
    Ok((name.into(), ranks.split(',').map(rank).collect::<Result<_, _>>()?))
}

pub(crate) fn run(arguments: &Arguments, sink: &Sink) -> io::Result<Exit> {
    let mut groups = arguments
        .plan
        .as_ref()
        .map(|path| Plan::read(path, &Handlers::default()))
        .transpose()?
        .unwrap_or_default()
        .groups;
    for (name, ranks) in &arguments.group {
        groups
            .add(name, ranks.clone())
            .map_err(|rank| io::Error::other(format!("group '{name}' lists rank {rank} twice")))?;
    }
    let inputs = files::discover(&arguments.inputs.settings, &arguments.inputs.paths)?;
    let (mut dumps, mut files, mut configs): (Vec<FileFindings>, Vec<Vec<Printed>>, Vec<_>) = Default::default();
    let read = |input: &_| {
        let loaded = RankFile::read(input)?;
        let printed = |(graph, inference)| {
            let (mut schedule, lowered) = (Schedule::default(), Lowered::new(graph, inference, &loaded.config));
            schedule.add(0, lowered.get().0, lowered.get().1);
            Printed::new(graph, schedule)
        };
        Some((loaded.checked.graphs().map(printed).collect::<Vec<_>>(), loaded.config.clone(), loaded.findings()))
    };
    parallel::in_order(&inputs, &arguments.inputs.work, read, |read, _| {
        if let Some((mut graphs, config, dump)) = read {
            graphs.iter_mut().for_each(|graph| graph.schedule.move_to(dumps.len()));
            files.push(graphs);
            configs.push(config);
            dumps.push(dump);
        }
        Ok(())
    })?;

    // Without one rank's graph, the others would all seem to wait for it.
    let unread = dumps.iter().filter(|dump| dump.counts.graphs == 0).count();
    let (ranks, mut comparison) =
        if unread == 0 { compare_files(files, &groups).map_err(io::Error::other)? } else { Default::default() };
    comparison.mismatches.retain(|mismatch| configs[mismatch.at.file].reports(mismatch.finding.code()));
    files::attach(&mut dumps, comparison.mismatches);

    let color = has_color(io::stdout());
    sink.text(&match arguments.format {
        CheckFormat::Full => across_files::full(&dumps, color),
        CheckFormat::Short => across_files::plain(&dumps, &output::Short { color }),
        CheckFormat::Json => format!("{}\n", json!({"files": across_files::json(&dumps)})),
        CheckFormat::Sarif => across_files::plain(&dumps, &output::Sarif),
        CheckFormat::Github => across_files::plain(&dumps, &output::Github),
    })?;
    let [errors, warnings] = files::severities(&dumps);
    if !is_quiet() {
        let stages = if comparison.stages > 1 { format!(" at {} stages", comparison.stages) } else { String::new() };
        let (ranks, collectives) = (many(ranks, "rank") + &stages, many(comparison.collectives, "collective"));
        let partial = match comparison.partial {
            0 => String::new(),
            partial => format!(
                " On {} some were left out: their group has no name, or data decides whether they run.",
                many(partial, "rank")
            ),
        };
        complain(&match unread {
            0 => format!(
                "Compared {ranks}, {collectives}: {}, {}.{partial}",
                many(errors, "error"),
                many(warnings, "warning")
            ),
            _ => format!("Could not compare the ranks, for want of {}.", many(unread, "file")),
        });
    }
    Ok(match (unread, errors) {
        (1.., _) => Exit::Failed,
        (_, 1..) => Exit::Faults,
        _ => Exit::Clean,
    })
}

/// The number of ranks, and what is found. A graph is of the rank that its log names, or else of its file's place.
fn compare_files(files: Vec<Vec<Printed>>, groups: &Groups) -> Result<(usize, Comparison), String> {
    let named: BTreeSet<usize> = files.iter().flatten().filter_map(|graph| graph.rank).collect();
    let ranks = if named.len() > 1 {
        if let Some((missing, _)) = named.iter().enumerate().find(|(place, rank)| place != *rank) {
            return Err(format!("the logs have no graph of rank {missing}"));
        }
        let mut ranks: Vec<Vec<Printed>> = named.iter().map(|_| Vec::new()).collect();
        for graph in files.into_iter().flatten() {
            ranks[graph
                .rank
                .ok_or("some graphs name their rank and others do not: choose one of each, as in run.log#3")?]
            .push(graph);
        }
        ranks
    } else {
        files
    };
    if ranks.len() < 2 {
        return Err(format!(
            "there is nothing to compare in {}: give a file for each, or a log of them all",
            many(ranks.len(), "rank")
        ));
    }
    if let Some((rank, name)) = groups.highest().filter(|&(rank, _)| rank >= ranks.len()) {
        return Err(format!("group '{name}' lists rank {rank}, but there are graphs of only {} ranks", ranks.len()));
    }
    let comparison = Some(compare_stages(&ranks, groups)).filter(|comparison| comparison.stages > 0);
    Ok((
        ranks.len(),
        comparison.ok_or("no stage of compilation is in every rank's file: choose a graph of each, as in run.log#3")?,
    ))
}
