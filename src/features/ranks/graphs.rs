//! One graph for each rank, from a file for each or from a log of them all, for the commands that compute with them.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::PathBuf;

use anyhow::{bail, ensure};
use serde::Serialize;

use super::Schedule;
use crate::base::diag::{Code, Severity};
use crate::base::wording::{clip, inert, many};
use crate::command::flags::Settings;
use crate::command::rank_files::{self, RankFile};
use crate::command::{Exit, Sink, complain, has_color};
use crate::engines::binding::{Bound, bind, symbols_of};
use crate::engines::distributed::dtensor;
use crate::engines::distributed::groups::Groups;
use crate::engines::equivalence::pairing::Version;
use crate::engines::equivalence::sharding::{At, Stop};
use crate::infer::Typed;
use crate::infer::typed::lowering::Lowered;
use crate::ir::print;
use crate::output::across_files::{self, FileFindings, FileReport};
use crate::output::human::traced_from;
use crate::source::Provenance;

#[derive(Default)]
pub(crate) struct RankGraphs {
    pub(crate) files: Vec<RankFile>,
    /// By rank: its file, and its graph's place in that.
    chosen: Vec<(usize, usize)>,
    /// By rank, if symbols were given values.
    bound: Vec<Bound>,
}

/// The single graph, and the ranks'. Each has a forward, and may have a backward.
#[derive(Default)]
pub(crate) struct Graphs {
    pub(crate) single: Vec<RankGraphs>,
    pub(crate) ranks: Vec<RankGraphs>,
}

#[derive(Serialize)]
struct Refusal<'a> {
    files: Vec<FileReport<'a>>,
}

/// The inner error is the status to end with, once the reason has been shown.
pub(crate) type Read<T> = anyhow::Result<Result<T, Exit>>;

impl RankGraphs {
    /// Where a rank has several graphs, that of `stage` is taken. Files with errors and ranks that would hang are refused.
    pub(crate) fn read(
        paths: &[PathBuf],
        stage: Option<&str>,
        groups: &Groups,
        settings: &Settings,
        sink: &Sink,
    ) -> Read<RankGraphs> {
        let files = Vec::from_iter(
            rank_files::discover(settings, paths)?
                .iter()
                .filter_map(RankFile::read),
        );
        let mut dumps = Vec::from_iter(files.iter().map(RankFile::findings));
        // PyTorch does not read annotations, so a graph runs although they are wrong.
        for dump in &mut dumps {
            dump.findings.retain(|it| {
                it.own.severity() == Severity::Error && it.own.code() != Code::AnnotationMismatch
            });
        }
        if dumps.iter().any(|dump| dump.counts.graphs == 0) {
            return refuse(&dumps, "Nothing was computed, for want of a graph.", sink)
                .map(|()| Err(Exit::Failed));
        }
        if dumps.iter().any(|dump| !dump.findings.is_empty()) {
            return refuse(
                &dumps,
                "Nothing was computed, because a graph has errors.",
                sink,
            )
            .map(|()| Err(Exit::Faults));
        }
        let graphs = RankGraphs::of_files(files, stage)?;
        if let Some((rank, name)) = groups.highest().filter(|&(rank, _)| rank >= graphs.len()) {
            bail!(
                "group '{name}' lists rank {rank}, but there are graphs of only {}",
                many(graphs.len(), "rank")
            );
        }
        let schedules = Vec::from_iter((0..graphs.len()).map(|rank| graphs.schedule(rank)));
        let mut found = super::compare(&Vec::from_iter(&schedules), groups);
        found.retain(|it| it.finding.severity() == Severity::Error && graphs.len() > 1);
        if found.is_empty() {
            return Ok(Ok(graphs));
        }
        super::attach(&mut dumps, found);
        refuse(
            &dumps,
            "Nothing was computed, because the ranks' collectives do not fit together.",
            sink,
        )
        .map(|()| Err(Exit::Faults))
    }

    /// A log names the rank of each graph. Otherwise each file is of the next rank.
    pub(crate) fn of_files(
        files: Vec<RankFile>,
        stage: Option<&str>,
    ) -> anyhow::Result<RankGraphs> {
        let logged = BTreeSet::from_iter(
            files
                .iter()
                .flat_map(|file| file.checked.graphs())
                .map(|(graph, _)| graph.rank()),
        );
        let is_logged = logged.len() > 1 && !logged.contains(&None);
        let mut by_rank = BTreeMap::<usize, Vec<_>>::new();
        for (file, own) in files.iter().enumerate() {
            for (place, (graph, _)) in own.checked.graphs().enumerate() {
                let rank = graph
                    .rank()
                    .filter(|_| is_logged)
                    .map_or(file, |rank| rank as usize);
                by_rank
                    .entry(rank)
                    .or_default()
                    .push((file, place, graph.stage()));
            }
        }
        let mut chosen = Vec::new();
        for (rank, mut own) in by_rank {
            ensure!(
                rank == chosen.len(),
                "there is no graph of rank {}",
                chosen.len()
            );
            let (path, count, first) = (&files[own[0].0].path, own.len(), own[0].1 + 1);
            // The forward is the first stage at which a rank's graph has its own sizes, and its groups have names.
            own.retain(|it| count == 1 || it.2 == stage.or(Some(Provenance::FORWARD)));
            let [(file, place, _)] = own[..] else {
                bail!(
                    "{path} holds {count} graphs for one rank; pick one of those that `fxi list` shows, as in {path}#{first}"
                );
            };
            chosen.push((file, place));
        }
        ensure!(!chosen.is_empty(), "no graph was found");
        Ok(RankGraphs {
            files,
            chosen,
            bound: Vec::new(),
        })
    }

    pub(crate) fn len(&self) -> usize {
        self.chosen.len()
    }

    pub(crate) fn place_of(&self, rank: usize) -> usize {
        self.chosen[rank].0
    }

    /// The place of a rank's graph in its file.
    pub(crate) fn number_of(&self, rank: usize) -> usize {
        self.chosen[rank].1
    }

    /// Whether each rank's graph is a forward, in a file that has a backward too.
    pub(crate) fn have_backwards(&self) -> bool {
        (0..self.len()).all(|rank| {
            let mut stages = self.file(rank).checked.graphs().map(|it| it.0.stage());
            self.typed(rank).graph.stage() == Some(Provenance::FORWARD)
                && stages.any(|it| it == Some(Provenance::BACKWARD))
        })
    }

    /// Only a graph without errors has a meaning, and only one without DTensors has its rank's own sizes and collectives.
    pub(crate) fn refuse_unfit(&self) -> anyhow::Result<()> {
        for rank in 0..self.len() {
            let (path, typed) = (&self.file(rank).path, self.typed(rank));
            ensure!(
                Version::from(typed).is_well_typed(),
                "{path} has errors, which `fxi check` shows"
            );
            ensure!(
                typed
                    .graph
                    .nodes()
                    .all(|(_, node)| dtensor::written(node).is_none()),
                "the graph in {path} has DTensors, which hide a rank's sizes and collectives; use the graph that AOTAutograd prints, with TORCH_LOGS=graph_code,aot_graphs"
            );
        }
        Ok(())
    }

    pub(crate) fn file(&self, rank: usize) -> &RankFile {
        &self.files[self.place_of(rank)]
    }

    pub(crate) fn typed(&self, rank: usize) -> Typed<'_> {
        let bound = self.bound.get(rank).map(|it| (it.graph(), it.inference()));
        let own = bound.or_else(|| self.file(rank).checked.graphs().nth(self.chosen[rank].1));
        own.expect("each rank has a graph").into()
    }

    /// A value for each symbol of the inputs: the one that is given, or else a small multiple of the number of ranks.
    pub(crate) fn symbols(&self, given: &[(String, i64)]) -> anyhow::Result<BTreeMap<String, i64>> {
        let inputs = (0..self.len())
            .map(|rank| self.typed(rank))
            .flat_map(|typed| {
                typed
                    .graph
                    .inputs()
                    .into_iter()
                    .map(move |id| typed.inference.value(id))
            });
        let names = BTreeSet::from_iter(inputs.flat_map(symbols_of));
        if let Some((name, _)) = given.iter().find(|(name, _)| !names.contains(&**name)) {
            bail!("--bind names `{name}`, which is no symbol of the ranks' inputs");
        }
        let value = |(place, name): (usize, &str)| {
            given
                .iter()
                .find(|it| it.0 == name)
                .cloned()
                .unwrap_or((name.into(), (self.len() * (3 + 2 * place)) as i64))
        };
        Ok(names.into_iter().enumerate().map(value).collect())
    }

    /// Gives the symbols these values from now on.
    pub(crate) fn bind(&mut self, symbols: &BTreeMap<String, i64>) -> anyhow::Result<()> {
        let each = |rank: usize| {
            let (typed, values) = (
                self.typed(rank),
                symbols.iter().map(|(name, &value)| (&**name, value)),
            );
            bind(
                typed.graph,
                typed.inference,
                values,
                &self.file(rank).config,
            )
        };
        self.bound = Vec::from_iter((0..self.len()).map(each));
        match self
            .bound
            .iter()
            .flat_map(Bound::diagnostics)
            .find(|it| it.severity() == Severity::Error)
        {
            Some(fault) => bail!(
                "{}; give the symbols other values with --bind",
                fault.message()
            ),
            None => Ok(()),
        }
    }

    fn schedule(&self, rank: usize) -> Schedule {
        let (mut schedule, typed) = (Schedule::default(), self.typed(rank));
        let lowered = Lowered::new(typed.graph, typed.inference, &self.file(rank).config);
        schedule.add(self.place_of(rank), lowered.get().0, lowered.get().1);
        schedule
    }
}

fn refuse(dumps: &[FileFindings], why: &str, sink: &Sink) -> anyhow::Result<()> {
    match sink.wants_json() {
        true => {
            _ = sink.json(&Refusal {
                files: across_files::reports(dumps),
            })?
        }
        false => complain(across_files::full(dumps, has_color(io::stderr())).trim_end()),
    }
    complain(why);
    Ok(())
}

fn version(stages: &[RankGraphs], rank: usize) -> Version<'_> {
    Version {
        forward: stages[0].typed(rank),
        backward: stages.get(1).map(|it| it.typed(rank)),
    }
}

impl Graphs {
    pub(crate) fn single(&self) -> Version<'_> {
        version(&self.single, 0)
    }

    pub(crate) fn of_ranks(&self) -> Vec<Version<'_>> {
        (0..self.ranks[0].len())
            .map(|rank| version(&self.ranks, rank))
            .collect()
    }

    /// The file and the graph of the stage that a node is in.
    pub(crate) fn home(&self, at: &At) -> (&RankFile, Typed<'_>) {
        let stages = if at.rank.is_some() {
            &self.ranks
        } else {
            &self.single
        };
        let (own, rank) = (&stages[at.place.stage], at.rank.unwrap_or(0));
        (own.file(rank), own.typed(rank))
    }

    /// Each node, and the line of the model that the first comes from.
    pub(crate) fn lines<'p>(&self, places: impl IntoIterator<Item = &'p At>) -> String {
        let (mut lines, mut origin) = (Vec::new(), None);
        for at in places {
            let (file, typed) = self.home(at);
            let site = at.place.graph(typed).site(at.place.node);
            let (line, text) = (
                file.source.position(site.node().span().range().start).line,
                print::line(site.graph, site.inference, site.id).to_string(),
            );
            lines.push(format!("{}:{line}: {}", file.path, clip(&text, 300)));
            origin = origin.or(site.node().origin());
        }
        lines.extend(origin.as_ref().map(traced_from));
        lines
            .iter()
            .map(|line| format!("  {}\n", inert(line)))
            .collect()
    }

    /// Ranks that would hang are a fault of theirs, and anything else is one of the request.
    pub(crate) fn stopped(&self, stop: &Stop) -> anyhow::Result<Exit> {
        let error = self.error(stop);
        let Stop::Hangs(..) = stop else {
            return Err(error);
        };
        complain(&inert(&format!("error: {error}")));
        Ok(Exit::Faults)
    }

    /// With the line that it is about.
    pub(crate) fn error(&self, stop: &Stop) -> anyhow::Error {
        let (Stop::Invalid(at, why) | Stop::Hangs(at, why) | Stop::Unknown(at, why)) = stop;
        let lead = if matches!(stop, Stop::Hangs(..)) {
            "the ranks would hang: "
        } else {
            ""
        };
        let place = |at: &At| {
            let (file, typed) = self.home(at);
            let start = at
                .place
                .graph(typed)
                .site(at.place.node)
                .node()
                .span()
                .range()
                .start;
            format!("{}:{}: ", file.path, file.source.position(start).line)
        };
        anyhow::anyhow!("{}{lead}{why}", at.as_ref().map_or(String::new(), place))
    }
}
