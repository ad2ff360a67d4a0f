//! Runs the ranks of a dry run, and keeps of each only what the report needs.

use std::io;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::report::{Row, Run};
use super::{Plan, Program, Unresolved, Usage};
use crate::base::diag::Diagnostic;
use crate::command::flags::Settings;
use crate::command::inputs::Input;
use crate::config::Config;
use crate::engines::binding::Symbols;
use crate::engines::cost::Phase;
use crate::features::calls::Calls;
use crate::features::cost::command::flags::Timeline;
use crate::features::cost::report::Costed;
use crate::features::cost::report::totals::Detail;
use crate::features::ranks::files::{self, RankFile};
use crate::features::ranks::{Schedule, compare};
use crate::ir::OrderedMap;
use crate::ir::sym::Dim;
use crate::load::sidecar::{self, document};
use crate::output::across_files::FileFindings;

/// A plan with its graphs.
pub(crate) struct Step<'a> {
    pub(crate) plan: Plan,
    plan_path: &'a Path,
    /// By phase.
    files: [Files; 2],
    detail: Detail<'a>,
}

/// The files of one phase: none, one for all ranks, which is read once, or one each.
struct Files {
    inputs: Vec<(Config, Input)>,
    shared: Option<RankFile>,
    /// The number of its first file among those of both phases.
    first: usize,
}

/// What is kept of one rank's run.
pub(crate) struct Outcome {
    /// By phase: its own file, if it has one.
    dumps: [Option<FileFindings>; 2],
    unresolved: Vec<Unresolved>,
    /// Each with the number of its file.
    findings: Vec<(usize, Diagnostic)>,
    schedule: Schedule,
    takes_tangents: bool,
    pub(crate) peak: Dim,
    pub(crate) rows: Vec<Row>,
    /// Empty unless it was asked for.
    pub(crate) json: String,
}

impl Files {
    fn new(settings: &Settings, paths: &[PathBuf], first: usize) -> io::Result<Files> {
        if let Some(folder) = paths.iter().find(|path| path.is_dir()) {
            return Err(io::Error::other(format!("{} is a folder: name the graph of each rank", folder.display())));
        }
        let inputs = files::discover(settings, paths)?;
        let shared = if let [only] = &inputs[..] { RankFile::read(only) } else { None };
        Ok(Files { inputs, shared, first })
    }

    fn own(&self, rank: usize) -> Option<RankFile> {
        RankFile::read(self.inputs.get(rank).filter(|_| self.shared.is_none())?)
    }

    fn number(&self, rank: usize) -> usize {
        self.first + if self.shared.is_some() { 0 } else { rank }
    }
}

impl<'a> Step<'a> {
    pub(crate) fn new(
        plan: Plan,
        plan_path: &'a Path,
        [forward, backward]: [&[PathBuf]; 2],
        settings: &Settings,
        detail: Detail<'a>,
    ) -> io::Result<Step<'a>> {
        let files = [Files::new(settings, forward, 0)?, Files::new(settings, backward, forward.len())?];
        Ok(Step { plan, plan_path, files, detail })
    }

    /// How many ranks must be run: all, or one that stands for them all.
    pub(crate) fn distinct_ranks(&self) -> usize {
        let is_shared = self.files.iter().all(|files| files.inputs.len() <= 1);
        if is_shared && self.plan.is_alike_on_all_ranks() { 1 } else { self.plan.world_size() }
    }

    /// One graph for all ranks names only its own rank's groups, and agrees with itself.
    fn compares_ranks(&self) -> bool {
        self.files.iter().all(|files| files.shared.is_none())
    }

    /// Runs one rank, and hands it to `consume`. Also gives the files that are its alone.
    fn with_run<T>(
        &self,
        number: usize,
        consume: impl FnOnce(&Run<'_>) -> T,
    ) -> io::Result<(T, [Option<RankFile>; 2])> {
        let own = self.files.each_ref().map(|files| files.own(number));
        let [forward, backward] = [0, 1].map(|phase| own[phase].as_ref().or(self.files[phase].shared.as_ref()));
        let forward = forward.ok_or_else(|| io::Error::other(format!("rank {number} has no graph")))?;
        let rank = self.plan.resolve(number, &program(forward, backward)?, &forward.config);
        let rank = rank.map_err(|error| io::Error::other(error.in_file(self.plan_path)))?;
        let (cost, files) = (rank.cost(), [forward.file(), backward.unwrap_or(forward).file()]);
        let consumed = consume(&Run {
            number,
            rank: &rank,
            costed: Costed { cost: &cost, files: files.each_ref() },
            traffic: &Calls::new(&cost, &rank.mesh, true).traffic,
            limit: self.plan.memory_limit,
            detail: self.detail,
        });
        Ok((consumed, own))
    }

    pub(crate) fn outcome(&self, number: usize, wants_json: bool) -> io::Result<(Outcome, Usage)> {
        let ((outcome, usage), own) = self.with_run(number, |run| {
            let (rank, cost) = (run.rank, run.costed.cost);
            let file = |phase: Phase| self.files[phase as usize].number(number);
            let mut schedule = Schedule::default();
            for (phase, (bound, _)) in Phase::ALL.into_iter().zip(&rank.parts).filter(|_| self.compares_ranks()) {
                schedule.add(file(phase), bound.graph(), bound.inference());
            }
            let over = self.plan.memory_limit.map(|limit| cost.excesses(number, limit)).unwrap_or_default();
            let mut inputs = rank.parts[0].0.graph().nodes().take_while(|(_, node)| node.target.is_input());
            let outcome = Outcome {
                dumps: [None, None],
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
                json: if wants_json { run.json() } else { String::new() },
                takes_tangents: inputs.any(|(_, node)| node.name().starts_with("tangents")),
            };
            (outcome, rank.usage.clone())
        })?;
        Ok((Outcome { dumps: own.map(|loaded| loaded.as_ref().map(RankFile::findings)), ..outcome }, usage))
    }

    /// One rank's report. Its timeline is written where the flags say.
    pub(crate) fn in_full(&self, number: usize, timeline: &Timeline) -> io::Result<String> {
        let (text, _) = self.with_run(number, |run| {
            timeline.write(run.costed, &format!("Rank {number}: {}", run.costed.files[0].path), run.detail.hardware)?;
            Ok(run.text() + &timeline.chart(run.costed))
        })?;
        text
    }

    /// Every file with its findings, and the unresolved values. What many ranks have in common is told for the first.
    pub(crate) fn findings(&self, outcomes: &mut [Outcome]) -> io::Result<(Vec<FileFindings>, Vec<Unresolved>)> {
        if let Some(rank) = outcomes.iter().position(|outcome| outcome.takes_tangents).filter(|&rank| rank > 0) {
            let path = self.files[0].inputs[rank].1.path().display();
            return Err(io::Error::other(format!(
                "{path} is a backward graph, and not rank {rank}'s forward: give it after --backward"
            )));
        }
        let mut dumps = Vec::new();
        for (phase, files) in self.files.iter().enumerate() {
            dumps.extend(files.shared.iter().map(RankFile::findings));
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
        if self.compares_ranks() {
            files::attach(
                &mut dumps,
                compare(&outcomes.iter().map(|outcome| &outcome.schedule).collect::<Vec<_>>(), &self.plan.groups),
            );
        }
        Ok((dumps, unresolved))
    }
}

/// One rank's step, with the hints of its graphs' sidecars.
fn program<'a>(forward: &'a RankFile, backward: Option<&'a RankFile>) -> io::Result<Program<'a>> {
    let (graph, inference) = forward.graph()?;
    let mut program = Program::new(graph, inference);
    if let Some((graph, inference)) = backward.map(RankFile::graph).transpose()? {
        program = program.with_backward(graph, inference);
    }
    for loaded in backward.into_iter().chain([forward]) {
        program.hints.extend(hints(&loaded.path)?);
    }
    Ok(program)
}

/// The example values of a graph's symbols, from the sidecar beside it.
fn hints(path: &str) -> io::Result<Symbols> {
    #[derive(serde::Deserialize)]
    struct Sidecar {
        symbols: Option<OrderedMap<String, Symbol>>,
    }
    #[derive(serde::Deserialize)]
    struct Symbol {
        hint: Option<i64>,
    }
    let sidecar = document::read::<Sidecar>(&sidecar::path_beside(path.as_ref()))
        .map_err(|malformed| io::Error::other(malformed.to_string()))?;
    let symbols = sidecar.and_then(|sidecar| sidecar.symbols).into_iter().flatten();
    Ok(symbols.filter_map(|(name, symbol)| Some((name, symbol.hint?))).collect())
}
