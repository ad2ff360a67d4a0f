//! Runs the ranks of a dry run, and keeps of each only what the report needs.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use crate::base::diag::Diagnostic;
use crate::command::inputs::Input;
use crate::command::rank_files::{NotOneGraph, RankFile};
use crate::config::Config;
use crate::engines::binding::Symbols;
use crate::engines::cost::exchanges::{Exchange, Traffic};
use crate::engines::cost::{Doubt, Fit, Machine, Phase};
use crate::engines::plan::{Plan, PlanError, Program, Rank, Unresolved, Usage};
use crate::features::ranks::{Schedule, attach, compare};
use crate::infer::Site;
use crate::ir::OrderedMap;
use crate::ir::meta::Device;
use crate::ir::sym::Dim;
use crate::load::sidecar::{self, document};
use crate::output::across_files::FileFindings;
use crate::output::costed::Costed;

/// A plan with its graphs.
pub(crate) struct Job<'a> {
    pub(crate) plan: Plan,
    plan_path: &'a Path,
    pub(crate) machine: Machine<'a>,
    /// By phase.
    files: [Files; 2],
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum JobError {
    #[error("rank {0} has no graph")]
    NoGraph(usize),
    #[error(transparent)]
    NotOneGraph(#[from] NotOneGraph),
    #[error("{}", .0.in_file(.1))]
    Plan(PlanError, PathBuf),
    #[error("{} is a backward graph, and not rank {rank}'s forward: give it after --backward", path.display())]
    BackwardAsForward { path: PathBuf, rank: usize },
    #[error("{0} is a backward graph: give it as the `backward` of its forward")]
    BackwardAsGraph(String),
    #[error("{0}")]
    Sidecar(String),
}

/// One rank's step, while its graphs are in memory.
pub(crate) struct RankRun<'a> {
    pub(crate) number: usize,
    pub(crate) rank: &'a Rank,
    pub(crate) costed: Costed<'a>,
    pub(crate) traffic: Traffic,
    pub(crate) exchanges: Vec<Exchange>,
    pub(crate) limit: Option<i64>,
    /// For each device that the limit is for. It is empty if there is no limit, or the figures mean nothing.
    pub(crate) fits: Vec<(Option<Device>, Fit)>,
}

/// The files of one phase: none, one for all ranks, which is read once, or one each.
struct Files {
    inputs: Vec<(Config, Input)>,
    shared: Option<RankFile>,
    /// The number of its first file among those of both phases.
    first: usize,
}

/// What is kept of one rank's run.
pub(crate) struct RankOutcome {
    /// By phase: its own file, if it has one.
    dumps: [Option<FileFindings>; 2],
    unresolved: Vec<Unresolved>,
    /// Each with the number of its file.
    findings: Vec<(usize, Diagnostic)>,
    schedule: Schedule,
    takes_tangents: bool,
    pub(crate) peak: Dim,
    pub(crate) is_mismatched: bool,
    pub(crate) is_over: bool,
    pub(crate) is_partial: bool,
    /// Why it is not known whether the rank keeps to the limit.
    pub(crate) doubt: Option<Doubt>,
    pub(crate) usage: Usage,
}

impl Files {
    fn new(inputs: Vec<(Config, Input)>, first: usize) -> Files {
        let shared = if let [only] = &inputs[..] {
            RankFile::read(only)
        } else {
            None
        };
        Files {
            inputs,
            shared,
            first,
        }
    }

    fn own(&self, rank: usize) -> Option<RankFile> {
        RankFile::read(self.inputs.get(rank).filter(|_| self.shared.is_none())?)
    }

    fn number(&self, rank: usize) -> usize {
        self.first + if self.shared.is_some() { 0 } else { rank }
    }
}

impl<'a> Job<'a> {
    pub(crate) fn new(
        plan: Plan,
        plan_path: &'a Path,
        machine: Machine<'a>,
        [forward, backward]: [Vec<(Config, Input)>; 2],
    ) -> Job<'a> {
        let first_backward = forward.len();
        Job {
            plan,
            plan_path,
            machine,
            files: [Files::new(forward, 0), Files::new(backward, first_backward)],
        }
    }

    /// How many ranks must be run: all, or one that stands for them all.
    pub(crate) fn distinct_ranks(&self) -> usize {
        let is_shared = self.files.iter().all(|files| files.inputs.len() <= 1);
        if is_shared && self.plan.is_alike_on_all_ranks() {
            1
        } else {
            self.plan.world_size()
        }
    }

    /// A rank's forward and backward, read again.
    pub(super) fn files_of(&self, rank: usize) -> Vec<RankFile> {
        let read = |files: &Files| RankFile::read(files.inputs.get(rank).or(files.inputs.first())?);
        self.files.iter().filter_map(read).collect()
    }

    /// One graph for all ranks names only its own rank's groups, and agrees with itself.
    fn compares_ranks(&self) -> bool {
        self.files.iter().all(|files| files.shared.is_none())
    }

    /// Runs one rank, and hands it to `describe`.
    pub(crate) fn run<T>(
        &self,
        number: usize,
        describe: impl FnOnce(&RankRun<'_>) -> T,
    ) -> Result<(RankOutcome, T), JobError> {
        let own = self.files.each_ref().map(|files| files.own(number));
        let [forward, backward] =
            [0, 1].map(|phase| own[phase].as_ref().or(self.files[phase].shared.as_ref()));
        let forward = forward.ok_or(JobError::NoGraph(number))?;
        let rank = self
            .plan
            .resolve(number, &program(forward, backward)?, &forward.config);
        let rank = rank.map_err(|error| JobError::Plan(error, self.plan_path.into()))?;
        let (cost, files) = (
            rank.cost(),
            [forward.file(), backward.unwrap_or(forward).file()],
        );
        let (limit, exchanges) = (self.plan.memory_limit, self.plan.exchanges(&rank, &cost));
        let run = RankRun {
            number,
            rank: &rank,
            costed: Costed {
                cost: &cost,
                files: files.each_ref(),
            },
            traffic: Traffic::new(&cost, &exchanges),
            exchanges,
            limit,
            fits: limit
                .filter(|_| !rank.is_mismatched())
                .map(|limit| cost.fit_by_device(limit, self.machine))
                .unwrap_or_default(),
        };
        let dumps = own
            .each_ref()
            .map(|loaded| loaded.as_ref().map(RankFile::findings));
        Ok((self.outcome(&run, dumps), describe(&run)))
    }

    fn outcome(&self, run: &RankRun<'_>, dumps: [Option<FileFindings>; 2]) -> RankOutcome {
        let (rank, cost) = (run.rank, run.costed.cost);
        let file = |phase: Phase| self.files[phase as usize].number(run.number);
        let mut schedule = Schedule::default();
        for (phase, (bound, _)) in Phase::ALL
            .into_iter()
            .zip(&rank.parts)
            .filter(|_| self.compares_ranks())
        {
            schedule.add(file(phase), bound.graph(), bound.inference());
        }
        let over = run
            .fits
            .iter()
            .filter_map(|(device, fit)| cost.excess(run.number, *device, fit, run.limit?));
        let doubt = |(_, fit): &(_, Fit)| match fit {
            Fit::Unknown(doubt) => Some(doubt.clone()),
            Fit::Unbounded(_) => Some(Doubt::UnknownSize),
            _ => None,
        };
        let (forward, _) = &rank.parts[0];
        let inputs = Site::all(forward.graph(), forward.inference());
        RankOutcome {
            dumps,
            unresolved: rank.unresolved.clone(),
            findings: rank
                .faults
                .iter()
                .cloned()
                .chain(over)
                .map(|(phase, finding)| (file(phase), finding))
                .collect(),
            schedule,
            takes_tangents: inputs
                .take_while(|site| site.node().target.is_input())
                .any(|input| input.node().is_tangent()),
            peak: cost.peak().bytes,
            is_mismatched: rank.is_mismatched(),
            is_over: run
                .fits
                .iter()
                .any(|(_, fit)| matches!(fit, Fit::Over(_) | Fit::MayExceed(_))),
            is_partial: cost.lacks_loss(),
            doubt: run.fits.iter().find_map(doubt),
            usage: rank.usage.clone(),
        }
    }

    /// Every file with its findings, and the unresolved values. What many ranks have in common is told for the first.
    pub(crate) fn findings(
        &self,
        outcomes: &mut [RankOutcome],
    ) -> Result<(Vec<FileFindings>, Vec<Unresolved>), JobError> {
        if let Some(rank) = outcomes
            .iter()
            .position(|outcome| outcome.takes_tangents)
            .filter(|&rank| rank > 0)
        {
            return Err(JobError::BackwardAsForward {
                path: self.files[0].inputs[rank].1.path().into(),
                rank,
            });
        }
        let mut dumps = Vec::new();
        for (phase, files) in self.files.iter().enumerate() {
            dumps.extend(files.shared.iter().map(RankFile::findings));
            dumps.extend(
                outcomes
                    .iter_mut()
                    .filter_map(|outcome| outcome.dumps[phase].take()),
            );
        }
        let (mut unresolved, mut told) = (Vec::new(), FxHashSet::default());
        for (rank, outcome) in outcomes.iter().enumerate() {
            let mut tell = |file: usize, finding: &Diagnostic| {
                let is_new = told.insert((
                    finding.code(),
                    file >= self.files[1].first,
                    finding.node().map(str::to_owned),
                ));
                dumps[file]
                    .findings
                    .extend(is_new.then(|| finding.clone().into()));
                is_new
            };
            let is_new = |value: &&Unresolved| {
                tell(
                    self.files[value.phase as usize].number(rank),
                    &value.finding,
                )
            };
            unresolved.extend(outcome.unresolved.iter().filter(is_new).cloned());
            outcome
                .findings
                .iter()
                .for_each(|(file, finding)| _ = tell(*file, finding));
        }
        if self.compares_ranks() && !outcomes.iter().any(|outcome| outcome.is_mismatched) {
            attach(
                &mut dumps,
                compare(
                    &outcomes
                        .iter()
                        .map(|outcome| &outcome.schedule)
                        .collect::<Vec<_>>(),
                    &self.plan.groups,
                ),
            );
        }
        Ok((dumps, unresolved))
    }
}

/// One rank's step, with the hints of its graphs' sidecars.
pub(super) fn program<'a>(
    forward: &'a RankFile,
    backward: Option<&'a RankFile>,
) -> Result<Program<'a>, JobError> {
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
fn hints(path: &str) -> Result<Symbols, JobError> {
    #[derive(serde::Deserialize)]
    struct Sidecar {
        symbols: Option<OrderedMap<String, Symbol>>,
    }
    #[derive(serde::Deserialize)]
    struct Symbol {
        hint: Option<i64>,
    }
    let sidecar = document::read::<Sidecar>(&sidecar::path_beside(path.as_ref()))
        .map_err(|malformed| JobError::Sidecar(malformed.to_string()))?;
    let symbols = sidecar
        .and_then(|sidecar| sidecar.symbols)
        .into_iter()
        .flatten();
    Ok(symbols
        .filter_map(|(name, symbol)| Some((name, symbol.hint?)))
        .collect())
}
