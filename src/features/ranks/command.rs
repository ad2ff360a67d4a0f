//! `fxi ranks`

#[cfg(feature = "eval")]
pub(crate) mod stating;

use std::io;
use std::path::PathBuf;

use anyhow::{anyhow, ensure};
use serde::Serialize;

use super::numbering::{self, Listed, Numbered};
use super::{Comparison, Printed, Schedule, attach, compare_stages};
use crate::base::diag::{Code, Diagnostic};
use crate::base::wording::{commas, many};
use crate::command::flags::{CheckFormat, Inputs};
use crate::command::inputs::Input;
use crate::command::rank_files::{self, RankFile};
use crate::command::{Exit, Sink, has_color, parallel, summarize};
use crate::config::Config;
use crate::engines::distributed::groups::Groups;
#[cfg(feature = "eval")]
use crate::engines::equivalence::sharding::Placements;
use crate::engines::plan::{Handlers, Plan};
use crate::infer::typed::lowering::Lowered;
use crate::output;
use crate::output::across_files::{self, FileFindings, FileReport};

/// How many of the missing ranks are named.
const MISSING_SHOWN: usize = 8;

/// Compare the collectives of all ranks, and show where they would hang
#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    inputs: Inputs,

    /// Say which ranks a group has, in order: tp=0,1. Repeat the name for groups that share it
    #[arg(long, value_name = "NAME=RANKS", value_parser = group)]
    group: Vec<(String, Vec<usize>)>,

    /// Take the groups and the number of ranks from the plan of a dry run
    #[arg(long, value_name = "FILE")]
    plan: Option<PathBuf>,

    /// How an input lies on the ranks, so that partial sums can be followed: w=Shard(0) [default: Replicate, once any is given]
    #[cfg(feature = "eval")]
    #[arg(long, value_name = "NAME=PLACEMENT", value_parser = stating::named::<Placements>)]
    placement: Vec<(String, Placements)>,

    /// Take placements, and the mesh, from a TOML file
    #[cfg(feature = "eval")]
    #[arg(long, value_name = "FILE")]
    placements: Option<PathBuf>,

    /// How to show the findings
    #[arg(long, default_value = "full")]
    format: CheckFormat,
}

#[derive(Serialize)]
struct Report<'a> {
    files: Vec<FileReport<'a>>,
}

/// What is kept of the files.
#[derive(Default)]
struct Files {
    listed: Vec<Listed>,
    /// For those that are not passed over, as are `configs`.
    dumps: Vec<FileFindings>,
    configs: Vec<Config>,
    /// The graphs too, if their sums are to be followed.
    kept: Vec<RankFile>,
}

enum Ending {
    Compared {
        ranks: usize,
        comparison: Comparison,
    },
    /// Without one rank's graph, the others would all seem to wait for it.
    Lacks(String),
}

pub(crate) fn group(text: &str) -> anyhow::Result<(String, Vec<usize>)> {
    let (name, ranks) = text
        .split_once('=')
        .ok_or_else(|| anyhow!("write a group's name and its ranks: 3=0,1"))?;
    let rank = |rank: &str| {
        rank.trim()
            .parse()
            .map_err(|_| anyhow!("`{rank}` is not a rank"))
    };
    Ok((
        name.into(),
        ranks.split(',').map(rank).collect::<anyhow::Result<_>>()?,
    ))
}

pub(crate) fn run(arguments: &Arguments, sink: &Sink) -> anyhow::Result<Exit> {
    let plan = arguments
        .plan
        .as_ref()
        .map(|path| Plan::read(path, &Handlers::default()))
        .transpose()?
        .unwrap_or_default();
    let (planned, mut groups) = (plan.world_size(), plan.groups);
    for (name, ranks) in &arguments.group {
        groups
            .add(name, ranks.clone())
            .map_err(|rank| anyhow!("group '{name}' lists rank {rank} twice"))?;
    }
    let mut files = Files::read(&arguments.inputs, arguments.most_kept())?;
    let ending = match files
        .dumps
        .iter()
        .filter(|dump| dump.counts.graphs == 0)
        .count()
    {
        0 => files.compare(
            arguments.inputs.paths.iter().any(|path| path.is_dir()),
            planned,
            &groups,
        )?,
        unread => Ending::Lacks(many(unread, "file")),
    };
    #[cfg(feature = "eval")]
    if matches!(ending, Ending::Compared { .. }) && across_files::severities(&files.dumps)[0] == 0 {
        files.follow_sums(arguments, groups)?;
    }

    let (dumps, color) = (&files.dumps, has_color(io::stdout()));
    match arguments.format {
        CheckFormat::Full => sink.text(&across_files::full(dumps, color)),
        CheckFormat::Short => sink.text(&across_files::plain(dumps, &output::Short { color })),
        CheckFormat::Json => sink.json(&Report {
            files: across_files::reports(dumps),
        }),
        CheckFormat::Sarif => sink.text(&across_files::sarif(dumps)),
        CheckFormat::Github => sink.text(&across_files::plain(dumps, &output::Github)),
    }?;
    let [errors, warnings] = across_files::severities(dumps);
    match ending {
        Ending::Compared { ranks, comparison } => {
            summarize(&summary(ranks, &comparison, errors, warnings));
            Ok(if errors > 0 {
                Exit::Faults
            } else {
                Exit::Clean
            })
        }
        Ending::Lacks(what) => {
            summarize(&format!("Could not compare the ranks, for want of {what}."));
            Ok(Exit::Failed)
        }
    }
}

fn summary(ranks: usize, comparison: &Comparison, errors: usize, warnings: usize) -> String {
    let stages = if comparison.stages > 1 {
        format!(" at {} stages", comparison.stages)
    } else {
        String::new()
    };
    let partial = match comparison.partial {
        0 => String::new(),
        partial => format!(
            " On {} some were left out: the graph is not whole, or data decides whether they run.",
            many(partial, "rank")
        ),
    };
    let (ranks, collectives) = (
        many(ranks, "rank"),
        many(comparison.collectives, "collective"),
    );
    format!(
        "Compared {ranks}{stages}, {collectives}: {}, {}.{partial}",
        many(errors, "error"),
        many(warnings, "warning")
    )
}

impl Arguments {
    #[cfg(feature = "eval")]
    fn has_placements(&self) -> bool {
        !self.placement.is_empty() || self.placements.is_some()
    }

    /// Up to how many files their graphs are kept.
    fn most_kept(&self) -> usize {
        #[cfg(feature = "eval")]
        if self.has_placements() {
            return usize::MAX;
        }
        crate::base::limits::FOLLOWED_RANKS * usize::from(cfg!(feature = "eval"))
    }
}

impl Files {
    /// Unless the user has given placements, graphs that cannot be followed are no fault.
    #[cfg(feature = "eval")]
    fn follow_sums(&mut self, arguments: &Arguments, groups: Groups) -> anyhow::Result<()> {
        let stating = stating::Stating {
            placement: arguments.placement.clone(),
            placements: arguments.placements.clone(),
            ..Default::default()
        };
        let mut stated = stating.read()?;
        if groups.highest().is_some() {
            stated.groups = groups;
        }
        match super::sums::misused(std::mem::take(&mut self.kept), &stated) {
            Ok(mut found) => {
                found.retain(|it| self.configs[it.at.file].reports(it.finding.code()));
                attach(&mut self.dumps, found);
            }
            Err(error) if arguments.has_placements() => return Err(error),
            Err(_) => {}
        }
        Ok(())
    }

    fn read(flags: &Inputs, most_kept: usize) -> io::Result<Files> {
        let inputs = rank_files::discover(&flags.settings, &flags.paths)?;
        let keeps = inputs.len() <= most_kept;
        let read = |input: &(Config, Input)| {
            let loaded = RankFile::read(input).map(|loaded| {
                let printed = |(graph, inference)| {
                    let (mut schedule, lowered) = (
                        Schedule::default(),
                        Lowered::new(graph, inference, &loaded.config),
                    );
                    schedule.add(0, lowered.get().0, lowered.get().1);
                    Printed::new(graph, schedule)
                };
                (
                    loaded.checked.graphs().map(printed).collect::<Vec<_>>(),
                    loaded.config.clone(),
                    loaded.findings(),
                    keeps.then_some(loaded),
                )
            });
            (input.1.path().to_string_lossy().into_owned(), loaded)
        };
        let mut files = Files::default();
        parallel::in_order(&inputs, &flags.work, read, |(path, loaded), _| {
            let mut listed = Listed {
                path,
                graphs: Vec::new(),
            };
            if let Some((graphs, config, dump, kept)) = loaded {
                files.kept.extend(kept);
                listed.graphs = graphs;
                listed
                    .graphs
                    .iter_mut()
                    .for_each(|graph| graph.schedule.move_to(files.dumps.len()));
                files.configs.push(config);
                files.dumps.push(dump);
            }
            files.listed.push(listed);
            Ok(())
        })?;
        Ok(files)
    }

    /// Adds what is found to the files' findings.
    fn compare(
        &mut self,
        were_searched: bool,
        planned: usize,
        groups: &Groups,
    ) -> anyhow::Result<Ending> {
        let numbered = numbering::number(std::mem::take(&mut self.listed), were_searched)?;
        let numbered = Numbered {
            world_size: numbered.world_size.max(planned),
            ..numbered
        };
        let missing: Vec<String> = numbered
            .missing()
            .take(MISSING_SHOWN)
            .map(|rank| format!("rank {rank}"))
            .collect();
        if !missing.is_empty()
            && self
                .configs
                .first()
                .is_some_and(|config| config.reports(Code::MissingRank))
        {
            let message = format!("there is no graph of {}", commas(&missing));
            self.dumps[0]
                .findings
                .push(Diagnostic::new(Code::MissingRank, message).into());
            return Ok(Ending::Lacks(many(
                numbered.world_size - numbered.ranks.len(),
                "rank",
            )));
        }
        let ranks: Vec<Vec<Printed>> = numbered.ranks.into_values().collect();
        ensure!(
            ranks.len() > 1,
            numbering::NumberingError::TooFew(ranks.len())
        );
        if let Some((rank, name)) = groups.highest() {
            ensure!(
                rank < ranks.len(),
                "group '{name}' lists rank {rank}, but there are graphs of only {} ranks",
                ranks.len()
            );
        }
        let mut comparison = compare_stages(&ranks, groups);
        ensure!(
            comparison.stages > 0,
            "no stage of compilation is in every rank's file: choose a graph of each, as in run.log#3"
        );
        let mut mismatches = std::mem::take(&mut comparison.mismatches);
        mismatches
            .retain(|mismatch| self.configs[mismatch.at.file].reports(mismatch.finding.code()));
        attach(&mut self.dumps, mismatches);
        Ok(Ending::Compared {
            ranks: ranks.len(),
            comparison,
        })
    }
}
