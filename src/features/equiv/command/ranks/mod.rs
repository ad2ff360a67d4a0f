//! `fxi equiv SINGLE --ranks RANK…`

mod report;
mod symbols;

use std::path::{Path, PathBuf};

use anyhow::ensure;

use self::report::Report;
use crate::base::wording::{commas, inert, many};
use crate::command::flags::Settings;
use crate::command::{Exit, Sink, complain, is_quiet};
use crate::engines::distributed::groups::Groups;
use crate::engines::equivalence::sharding::{Outcome, Stop};
use crate::engines::equivalence::{Grade, Solved, Study};
use crate::engines::eval::{NamedData, Runner};
use crate::features::ranks::command::stating::{Stated, Stating};
use crate::features::ranks::graphs::{Graphs, RankGraphs, Read};
use crate::features::ranks::traced::Settled;
use crate::features::run::report::saved;
use crate::source::Provenance;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Ranks")]
#[group(skip)]
pub(crate) struct Ranks {
    /// Hold the graphs of several ranks to A, in place of B: a file for each, a folder, or a log of them all
    #[arg(long, value_name = "RANK", num_args = 1.., conflicts_with_all = ["b", "backward_b", "device_b", "time", "fp64", "inputs"])]
    pub(crate) ranks: Vec<PathBuf>,

    /// The ranks' backward graphs, which go with A's --backward
    #[arg(long, value_name = "GRAPH", num_args = 1.., requires_all = ["ranks", "backward"])]
    pub(crate) backward_ranks: Vec<PathBuf>,

    #[command(flatten)]
    pub(crate) stating: Stating,
}

/// What the flags that `equiv` always has say.
pub(super) struct Request<'a> {
    pub(super) single: &'a PathBuf,
    pub(super) backward: Option<&'a PathBuf>,
    pub(super) settings: &'a Settings,
    pub(super) runner: Runner,
    pub(super) seed: u64,
    pub(super) symbols: Vec<(String, i64)>,
    pub(super) explains: bool,
    pub(super) save: Option<&'a Path>,
}

impl Ranks {
    pub(super) fn run(&self, request: &Request<'_>, sink: &Sink) -> anyhow::Result<Exit> {
        let stated = self.stating.read()?;
        let mut graphs = match self.read(request, &stated, sink)? {
            Ok(graphs) => graphs,
            Err(exit) => return Ok(exit),
        };
        let settled = Settled::of(&graphs.single[0], &graphs.ranks[0], &stated)?;
        let bound = symbols::bind(&mut graphs, &request.symbols, &stated, &settled)?;
        let study = Study {
            seed: request.seed,
            runner: &request.runner,
            config: &graphs.single[0].file(0).config,
            given: &NamedData::new(),
            symbols: &[],
            tolerance: None,
            solved: &Solved::default(),
        };
        let mut outcome = match stated.with(&settled, |sharding| {
            sharding.compare(&study, graphs.single(), &graphs.of_ranks())
        }) {
            Ok(outcome) => stated
                .refuse_unused()
                .and(stated.refuse_unpaired())
                .map(|()| outcome)?,
            Err(Stop::Unknown(at, why)) => Outcome {
                parting: [None, at],
                doubt: Some(why),
                ..Outcome::default()
            },
            Err(stop) => return graphs.stopped(&stop),
        };
        if !bound.is_empty() {
            let sizes = Vec::from_iter(
                bound
                    .iter()
                    .map(|(name, value)| format!("{name} = {value}")),
            );
            outcome.findings.notes.push(format!(
                "the graphs were only compared where the ranks have {}",
                commas(&sizes)
            ));
            outcome.findings.grade = outcome.findings.grade.max(Grade::Tested);
        }
        deliver(
            &Report {
                outcome: &outcome,
                graphs: &graphs,
                explains: request.explains,
            },
            request.save,
            sink,
        )
    }

    fn read(&self, request: &Request<'_>, stated: &Stated, sink: &Sink) -> Read<Graphs> {
        ensure!(
            request.backward.is_none() || !self.backward_ranks.is_empty(),
            "--backward needs the ranks' backward graphs too, as --backward-ranks"
        );
        ensure!(
            request.settings.input_types.is_empty(),
            "--input cannot retype the single graph and the ranks alike; give a symbol a value with --bind"
        );
        let mut graphs = Graphs::default();
        let mut stages = vec![(request.single, &self.ranks, None)];
        stages.extend(
            request
                .backward
                .map(|it| (it, &self.backward_ranks, Some(Provenance::BACKWARD))),
        );
        while let Some(&(single, ranks, stage)) = stages.get(graphs.single.len()) {
            let own = match RankGraphs::read(
                std::slice::from_ref(single),
                stage,
                &Groups::default(),
                request.settings,
                sink,
            )? {
                Ok(own) => graphs.single.push_mut(own),
                Err(exit) => return Ok(Err(exit)),
            };
            ensure!(
                own.len() == 1,
                "{} holds the graphs of {}, and A is the model on one",
                single.display(),
                many(own.len(), "rank")
            );
            match RankGraphs::read(
                ranks,
                own.typed(0).graph.stage().or(stage),
                &stated.groups,
                request.settings,
                sink,
            )? {
                Ok(theirs) => graphs.ranks.push_mut(theirs).refuse_unfit()?,
                Err(exit) => return Ok(Err(exit)),
            }
            // The results of a forward that trains are mostly what it saves, so logs are compared with their backwards.
            let are_files = ranks.iter().chain([single]).all(|path| path.exists());
            if stages.len() == 1
                && are_files
                && !stated.chooses_results()
                && graphs.single[0].have_backwards()
                && graphs.ranks[0].have_backwards()
            {
                stages.push((single, ranks, Some(Provenance::BACKWARD)));
            }
        }
        if let [forwards, backwards] = &graphs.ranks[..] {
            ensure!(
                forwards.len() == backwards.len(),
                "there are {} and {}",
                many(forwards.len(), "forward graph"),
                many(backwards.len(), "backward graph")
            );
        }
        Ok(Ok(graphs))
    }
}

fn deliver(report: &Report<'_>, save: Option<&Path>, sink: &Sink) -> anyhow::Result<Exit> {
    let findings = &report.outcome.findings;
    let saving = save.zip(findings.witness.as_ref());
    saving
        .iter()
        .try_for_each(|(path, witness)| witness.inputs.save(path))?;
    match sink.wants_json() {
        true => sink.json(&report.fields())?,
        false => sink.text(&report.text())?,
    };
    findings
        .notes
        .iter()
        .for_each(|note| complain(&inert(&format!("note: {note}"))));
    if !is_quiet() {
        complain(&report.summary());
        saving
            .iter()
            .for_each(|(path, witness)| complain(&saved(&witness.inputs, "input", path)));
    }
    Ok(match findings.grade {
        Grade::Proved | Grade::Tested => Exit::Clean,
        Grade::Differs => Exit::Faults,
        Grade::Unknown => Exit::Failed,
    })
}
