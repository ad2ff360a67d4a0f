//! `run.log#0/0:backward`: picks a graph by its compilation and its stage.

use std::fmt::{self, Display};

use super::{Compilation, Printed, Run};
use crate::base::wording::{clip, commas};

/// `[FRAME:]STAGE[@RANK]`
#[derive(Clone, Debug)]
pub(crate) struct StageSelector {
    frame: Option<String>,
    stage: String,
    rank: Option<u32>,
}

/// Why a selector does not stand for one graph.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct NotSelected(String);

impl StageSelector {
    pub(crate) fn parse(text: &str) -> Option<StageSelector> {
        let (text, rank) = match text.split_once('@') {
            Some((text, rank)) => (text, Some(rank.parse().ok()?)),
            None => (text, None),
        };
        let (frame, stage) =
            (text.split_once(':')).map_or((None, text), |(frame, stage)| (Some(frame), stage));
        stage
            .starts_with(|c: char| c.is_ascii_lowercase())
            .then(|| StageSelector {
                frame: frame.map(Into::into),
                stage: stage.into(),
                rank,
            })
    }

    pub(crate) fn pick<'a>(&self, run: &'a Run) -> Result<&'a Printed, NotSelected> {
        let compilations = Vec::from_iter(run.compilations().filter(|own| self.admits(own)));
        let graphs = || {
            compilations
                .iter()
                .flat_map(|&own| own.graphs.iter().map(move |graph| (own, graph)))
        };
        let found = Vec::from_iter(graphs().filter(|(_, graph)| self.names(&graph.name)));
        let reason = match found[..] {
            [(_, only)] => return Ok(only),
            [] if compilations.is_empty() => "no compilation has that frame and rank".into(),
            [] => {
                let mut gaps = compilations.iter().flat_map(|own| &own.gaps);
                let gap = gaps.find(|gap| self.names(&gap.stage.to_string()));
                gap.map_or_else(
                    || {
                        format!(
                            "the stages are {}",
                            distinct(graphs().map(|(_, graph)| graph.name.clone()))
                        )
                    },
                    ToString::to_string,
                )
            }
            _ => {
                let hint = match found.iter().any(|(own, _)| own.rank != found[0].0.rank) {
                    true => "add a rank, as in `@0`, or pick",
                    false => "pick",
                };
                let names = found
                    .iter()
                    .map(|(_, graph)| format!("{}#{}", graph.path.display(), graph.number));
                let message = format!(
                    "`#{self}` fits {} graphs: {hint} one of {}",
                    found.len(),
                    distinct(names)
                );
                return Err(NotSelected(message));
            }
        };
        Err(NotSelected(format!(
            "there is no graph `#{self}`: {reason}"
        )))
    }

    /// An attempt that was given up is picked only by its whole id.
    fn admits(&self, compilation: &Compilation) -> bool {
        let is_current = !compilation.is_abandoned();
        let is_of_frame = match self.frame.as_deref() {
            Some(id) if id.contains('_') => compilation.compile_id.as_deref() == Some(id),
            Some(id) => is_current && compilation.frame_id() == Some(id),
            None => is_current,
        };
        is_of_frame && (self.rank.is_none() || self.rank == compilation.rank)
    }

    /// An inference graph is a forward, and a stage without a direction stands for its forward.
    fn names(&self, name: &str) -> bool {
        let forward = name.replace("inference", "forward");
        self.stage == name
            || self.stage == forward
            || forward.strip_suffix("-forward") == Some(&self.stage)
    }
}

fn distinct(names: impl Iterator<Item = String>) -> String {
    let names = indexmap::IndexSet::<String>::from_iter(names);
    clip(&commas(&names).to_string(), 300).into()
}

impl Display for StageSelector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.frame
            .iter()
            .try_for_each(|frame| write!(f, "{frame}:"))?;
        f.write_str(&self.stage)?;
        self.rank.iter().try_for_each(|rank| write!(f, "@{rank}"))
    }
}
