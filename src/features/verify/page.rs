//! Draws each step with its two graphs side by side.

use super::stages::Stages;
use super::steps::{Step, steps};
use super::{Unverifiable, Verifier};
use crate::features::equiv::Equivalence;
use crate::features::view::Drawn;
use crate::features::view::command::SideBySide;
use crate::features::view::comparison::{Comparison, Verdict};
use crate::load::compilations::{Compilation, Run};

/// The runs have been verified, so their verifiers know every step and compare nothing again.
pub(super) fn write(page: &SideBySide, runs: &[(Run, Verifier<'_>)]) -> anyhow::Result<()> {
    let mut compilations = Vec::new();
    for (run, verifier) in runs {
        for compilation in run.compilations().filter(|it| it.is_current()) {
            let mut stages = Stages::load(run, compilation, verifier.config)?;
            let judged = |step| (step, verifier.step(&stages, step).map(|(found, _)| found));
            let steps = Vec::from_iter(steps(compilation).into_iter().map(judged));
            stages.forget_weights();
            compilations.push((compilation, stages, steps, verifier.config));
        }
    }
    let (mut files, mut comparisons) = (Vec::new(), Vec::new());
    for (compilation, stages, steps, config) in &compilations {
        files.extend(stages.in_order().map(|file| Drawn {
            file,
            config,
            side: "",
        }));
        let drawn = steps
            .iter()
            .map(|(step, found)| side_by_side(compilation, stages, *step, found));
        comparisons.extend(drawn.filter(|it| it.graphs.iter().any(Option::is_some)));
    }
    if comparisons.is_empty() {
        anyhow::bail!("no step was compared, so there is no page to write");
    }
    page.write(&files, || comparisons)
}

fn side_by_side<'s>(
    compilation: &Compilation,
    stages: &'s Stages<'_>,
    step: Step,
    found: &Result<Equivalence, Unverifiable>,
) -> Comparison<'s> {
    let mut comparison = match (found, &stages.files(step)) {
        (Ok(found), Ok(files)) => files.side_by_side(found),
        (Err(reason), _) | (_, Err(reason)) => Comparison {
            graphs: stages.of(step).map(|[forward, _]| forward.typed()),
            verdict: Verdict::Unknown,
            notes: vec![format!("It is unknown, because {reason}.")],
            pairs: Vec::new(),
            windows: Vec::new(),
            parting: [None; 2],
        },
    };
    let gaps = compilation.gaps.iter().map(|gap| format!("Note: {gap}"));
    comparison.notes.extend(gaps);
    comparison
}
