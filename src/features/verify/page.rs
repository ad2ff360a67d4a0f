//! Draws each step with its two graphs side by side.

use std::io;

use super::steps::{Step, steps};
use super::{Loaded, Stages, Verifier};
use crate::base::arrange::Arrange;
use crate::features::view::Drawn;
use crate::features::view::command::SideBySide;
use crate::features::view::comparison::{Comparison, Verdict};
use crate::load::compilations::Run;
use crate::output::File;

/// The runs have been verified, so their verifiers know every step and compare nothing again.
pub(super) fn write(page: &SideBySide, runs: &[(Run, Verifier<'_>)]) -> anyhow::Result<()> {
    let mut compilations = Vec::new();
    for (run, verifier) in runs {
        let current = run.compilations().filter(|it| it.is_current());
        let load = |it| Ok((Stages::load(run, it, verifier.config)?, verifier));
        compilations.extend(current.map(load).collect::<io::Result<Vec<_>>>()?);
    }
    let mut files = Vec::new();
    for (stages, verifier) in &compilations {
        let mut graphs = Vec::from_iter(stages.graphs.values());
        graphs.arrange_by(|graph| (graph.printed.number, graph.path.as_str()));
        files.extend(graphs.into_iter().map(|graph| Drawn {
            file: graph.file(),
            config: verifier.config,
            side: "",
        }));
    }
    if files
        .iter()
        .all(|drawn| drawn.file.checked.counts().graphs == 0)
    {
        anyhow::bail!("no step was compared, so there is no page to write");
    }
    page.write(&files, || {
        let mut comparisons = Vec::new();
        for (stages, verifier) in &compilations {
            let steps = steps(stages.compilation).into_iter();
            comparisons.extend(steps.filter_map(|step| verifier.side_by_side(stages, step)));
        }
        comparisons
    })
}

impl Loaded<'_> {
    fn file(&self) -> File<'_> {
        File {
            path: &self.path,
            source: &self.source,
            checked: &self.checked,
        }
    }
}

impl Verifier<'_> {
    /// `None` if neither graph could be read.
    fn side_by_side<'s>(&self, stages: &'s Stages<'_>, step: Step) -> Option<Comparison<'s>> {
        let mut comparison = match self.step(stages, step) {
            Ok((found, files)) => files.side_by_side(&found),
            Err(reason) => Comparison {
                graphs: stages.of(step).map(|[forward, _]| forward.typed()),
                verdict: Verdict::Unknown,
                notes: vec![format!("It is unknown, because {reason}.")],
                pairs: Vec::new(),
                windows: Vec::new(),
                parting: [None; 2],
            },
        };
        let gaps = stages.compilation.gaps.iter();
        comparison
            .notes
            .extend(gaps.map(|gap| format!("Note: {gap}")));
        comparison
            .graphs
            .iter()
            .any(Option::is_some)
            .then_some(comparison)
    }
}
