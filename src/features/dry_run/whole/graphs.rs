//! The graphs of a step's pieces, each read once, and their outlines under a plan.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use crate::command::flags::Settings;
use crate::command::rank_files::{self, RankFile};
use crate::engines::cost::outline::Outline;
use crate::engines::plan::step::{Body, Piece, Setting, WholeStep};
use crate::engines::plan::{Plan, Rank};
use crate::features::dry_run::job::{JobError, program};
use crate::ir::OrderedMap;
use crate::load::backward::takes_tangents;

pub(crate) struct Graphs<'a> {
    pub(crate) files: Vec<RankFile>,
    /// By piece and phase, the place of the file.
    pub(crate) places: Vec<[Option<usize>; 2]>,
    pub(crate) plan_path: &'a Path,
    pub(crate) setting: Setting<'a>,
    pub(crate) is_fused: bool,
}

impl Graphs<'_> {
    pub(crate) fn read_all(&mut self, step: &WholeStep, settings: &Settings) -> anyhow::Result<()> {
        let mut read: OrderedMap<&PathBuf, ()> = OrderedMap::default();
        for piece in &step.pieces {
            let paths = match &piece.body {
                Body::Graphs(forward, backward) => [Some(forward), backward.as_ref()],
                Body::Stated { .. } => [None, None],
            };
            self.places
                .push(paths.map(|path| Some(read.insert_full(path?, ()).0)));
        }
        for path in read.into_keys() {
            ensure!(
                !path.is_dir(),
                "{} is a folder: name one graph",
                path.display()
            );
            let inputs = rank_files::discover(settings, std::slice::from_ref(path))?;
            let file = inputs.first().and_then(RankFile::read);
            self.files
                .push(file.with_context(|| format!("{} holds no graph", path.display()))?);
        }
        Ok(())
    }

    /// One piece on one rank. There is no outline unless every size is a number.
    pub(crate) fn resolve(
        &self,
        plan: &Plan,
        piece: usize,
        rank: usize,
    ) -> Result<Option<(Rank, Option<Outline>)>, JobError> {
        let [Some(forward), backward] = self.places[piece].map(|place| Some(&self.files[place?]))
        else {
            return Ok(None);
        };
        let program = program(forward, backward)?;
        if plan.step.is_some() && takes_tangents(forward.graph()?.0) {
            return Err(JobError::BackwardAsGraph(forward.path.clone()));
        }
        let resolved = plan.resolve(rank, &program, &forward.config);
        let resolved = resolved.map_err(|error| JobError::Plan(error, self.plan_path.into()))?;
        let (cost, may_be_host) = (
            resolved.cost(),
            plan.step.is_none() && self.setting.machine.hardware.is_none(),
        );
        let outline = cost.outline(
            self.setting.timer,
            &plan.exchanges(&resolved, &cost),
            self.is_fused,
            may_be_host,
        );
        Ok(Some((resolved, outline)))
    }

    /// An outline for each piece, on the rank that `ranks` gives its stage. `None` if a graph rejects the plan's values.
    pub(crate) fn outlines(
        &self,
        plan: &Plan,
        step: &WholeStep,
        ranks: &[usize],
    ) -> Option<Vec<Outline>> {
        let outline = |(index, piece): (usize, &Piece)| match self
            .resolve(plan, index, ranks[piece.stage])
            .ok()?
        {
            Some((rank, outline)) => outline.filter(|_| rank.faults.is_empty()),
            None => piece.stated_outline(step.trains()),
        };
        step.pieces.iter().enumerate().map(outline).collect()
    }
}
