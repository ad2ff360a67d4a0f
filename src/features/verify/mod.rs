//! Holds each stage of a compilation to the one before it. Start at [`Verifier::compilation`].

pub(crate) mod command;
mod convention;
mod joint;
mod known;
mod lifting;
mod literals;
mod page;
mod pairing;
pub(crate) mod report;
mod stages;
pub(crate) mod steps;

use std::collections::BTreeSet;
use std::io;

pub(crate) use self::known::Known;
pub(crate) use self::pairing::Unverifiable;
use self::report::{StepReport, Verified};
use self::stages::Loaded;
pub(crate) use self::stages::Stages;
use self::steps::{Step, steps};
use crate::base::wording::commas;
use crate::config::Config;
use crate::engines::equivalence::pairing::Version;
use crate::engines::equivalence::{Grade, Study};
use crate::engines::eval::Runner;
use crate::features::equiv::Equivalence;
use crate::features::equiv::report::Files;
use crate::infer::Typed;
use crate::load::compilations::{Compilation, Run, Stage};

pub(crate) struct Verifier<'v> {
    pub(crate) config: &'v Config,
    pub(crate) seed: u64,
    /// Whether every edge is an error.
    pub(crate) is_strict: bool,
    pub(crate) explains: bool,
    pub(crate) known: &'v Known,
}

impl Verifier<'_> {
    pub(crate) fn compilation(&self, run: &Run, compilation: &Compilation) -> io::Result<Verified> {
        let stages = Stages::load(run, compilation, self.config)?;
        let report = |step| StepReport::new(self, stages.of(step), step, self.step(&stages, step));
        Ok(Verified::new(
            compilation,
            steps(compilation).into_iter().map(report).collect(),
        ))
    }

    pub(crate) fn step<'s>(
        &self,
        stages: &'s Stages<'_>,
        step: Step,
    ) -> Result<(Equivalence, Files<'s>), Unverifiable> {
        if let Some(name) = stages.subclass().filter(|_| step.from == Stage::Dynamo) {
            return Err(Unverifiable::Subclass(name));
        }
        let files = stages.files(step)?;
        let [[earlier, _], [later, backward]] = files.0.map(|side| side.map(|file| file.typed));
        let joint = match (step.from, step.to, step.backward) {
            (Stage::Joint, _, None) => Some((0, earlier)),
            (_, Stage::Joint, _) => Some((1, later)),
            _ => None,
        };
        let halved = joint.map(|(side, typed)| {
            (
                side,
                joint::forward_of(typed, stages.convention.own_outputs()),
            )
        });
        let mut versions = [
            earlier.into(),
            Version {
                forward: later,
                backward: step.backward.map(|_| backward),
            },
        ];
        if let Some((side, graph)) = &halved {
            versions[*side].forward = Typed::new(graph, versions[*side].forward.inference);
        }
        let takes_more = step.from == Stage::Dynamo
            && pairing::primals(versions[1]).len()
                > stages.convention.tokens + earlier.graph.inputs().len();
        let lifted = takes_more
            .then(|| lifting::with_weights_as_inputs(earlier))
            .flatten();
        let mut inputs = versions[0].inputs(0);
        if let Some(graph) = &lifted {
            versions[0].forward = Typed::new(graph, earlier.inference);
            inputs = lifting::in_order(versions[0], earlier.graph);
        }
        let mut pairing = pairing::pair(step, versions, inputs, &stages.convention)?;
        let mut assumed = BTreeSet::new();
        let given = pairing.add_constants(
            stages
                .of(step)
                .map(|side| stages.constants(side, &mut assumed))
                .each_ref(),
        );
        let study = Study {
            seed: self.seed,
            runner: &Runner::new().seed(self.seed),
            config: self.config,
            given: &given,
            symbols: &[],
            tolerance: None,
            solved: &self.known.stretches,
        };
        let findings = self
            .known
            .compare(&study, versions, &pairing)
            .ok_or(Unverifiable::Unsaved)?;
        // A difference must not rest on a guess.
        if findings.grade == Grade::Differs {
            let witness = findings
                .parting()
                .and_then(|change| change.witness.as_ref());
            let guessed = assumed
                .iter()
                .find(|name| witness.is_some_and(|it| it.inputs.get(name).is_some()));
            guessed.map_or(Ok(()), |name| Err(Unverifiable::Assumed(name.clone())))?;
            lifted
                .as_ref()
                .map_or(Ok(()), |_| Err(Unverifiable::Lifted))?;
        }
        let mut found = Equivalence::of(findings, versions);
        let note = || {
            format!(
                "these constants are taken to hold the literals on their lines of Dynamo's graph: {}",
                commas(&assumed)
            )
        };
        found.notes.extend((!assumed.is_empty()).then(note));
        Ok((found, files))
    }
}
