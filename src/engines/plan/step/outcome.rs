//! What a whole step comes to: each stage's memory, the time, and whether it fits.

use std::collections::BTreeMap;

use super::ledger::timeline;
use super::schedule::Schedule;
use super::{Moment, Piece, Purpose, WholeStep};
use crate::engines::cost::footprint::Libraries;
use crate::engines::cost::outline::Outline;
use crate::engines::cost::{Doubt, Fit, Footprint, Hardware, Machine, Prediction};
use crate::engines::plan::PlanError;
use crate::ir::OrderedMap;

/// Where a step runs.
#[derive(Clone, Copy)]
pub(crate) struct Setting<'a> {
    pub(crate) machine: Machine<'a>,
    /// The machine's device, or else one that serves to compare times.
    pub(crate) timer: &'a Hardware,
    pub(crate) limit: Option<i64>,
}

/// What one rank of a stage comes to.
#[derive(Clone)]
pub(crate) struct StageOutcome {
    pub(crate) stage: usize,
    /// The live bytes at each call.
    pub(crate) timeline: Vec<i64>,
    pub(crate) peak: i64,
    pub(crate) peak_at: Moment,
    pub(crate) split: BTreeMap<Purpose, i64>,
    pub(crate) footprint: Footprint,
    /// The least memory in which it is said to fit.
    pub(crate) need: i64,
    pub(crate) fit: Option<Fit>,
    pub(crate) missing: Vec<String>,
    /// The time for which the rank is busy, and that of one micro-batch.
    prediction: Prediction,
    round_seconds: f64,
    least_seconds: f64,
}

/// What all stages come to.
pub(crate) struct Outcome {
    pub(crate) peak: i64,
    pub(crate) need: i64,
    pub(crate) fit: Option<Fit>,
    pub(crate) missing: Vec<String>,
    pub(crate) prediction: Prediction,
    pub(crate) least_seconds: f64,
}

impl WholeStep {
    /// `outlines` has one for each piece.
    pub(crate) fn run(
        &self,
        outlines: &[Outline],
        setting: Setting<'_>,
    ) -> Result<Outcome, PlanError> {
        let stages = (0..self.stages()).map(|stage| self.run_stage(stage, outlines, setting));
        let stages: Vec<StageOutcome> = stages.collect::<Result<_, _>>()?;
        Ok(Outcome::of(&Vec::from_iter(&stages)))
    }

    /// Reads only the outlines of the stage's own pieces.
    pub(crate) fn run_stage(
        &self,
        stage: usize,
        outlines: &[Outline],
        setting: Setting<'_>,
    ) -> Result<StageOutcome, PlanError> {
        let pieces = self
            .pieces
            .iter()
            .zip(outlines)
            .enumerate()
            .filter(|(_, (piece, _))| piece.stage == stage);
        let edited = pieces.map(|(index, (piece, outline))| Ok((index, piece.edited(outline)?)));
        let edited = edited.collect::<Result<Vec<_>, PlanError>>()?;
        let own = || {
            edited
                .iter()
                .map(|(index, [outline, _])| (&self.pieces[*index], outline))
        };
        let schedule = Schedule::run(self, stage, &edited, setting.timer)?;

        let ledger = &schedule.device.ledger;
        let (ticks, libraries) = (
            ledger.past.len(),
            self.libraries(own().map(|(_, outline)| outline)),
        );
        let [sure, all] = [false, true].map(|with_unsure| ledger.leases(with_unsure));
        let (live, footprint) = (
            timeline(&sure, ticks),
            setting.machine.footprint(&sure, ticks, &libraries),
        );
        let (tick, &peak) = live
            .iter()
            .enumerate()
            .rev()
            .max_by_key(|&(_, bytes)| bytes)
            .unwrap_or((0, &0));
        let need = if own().all(|own| own.1.is_on_host) {
            timeline(&all, ticks).into_iter().max().unwrap_or(0)
        } else {
            setting
                .machine
                .footprint(&all, ticks, &libraries)
                .need()
                .max(footprint.need())
        };

        let missing = self.gaps(own(), &schedule);
        let doubt = (!missing.is_empty())
            .then_some(Doubt::Partial)
            .or_else(|| own().find_map(|own| own.1.doubt.clone()));
        let untimed = own().map(|(piece, outline)| piece.repeat * outline.prediction.untimed);
        Ok(StageOutcome {
            stage,
            peak,
            peak_at: ledger.past[tick].clone(),
            split: ledger.split_at(tick),
            timeline: live,
            footprint,
            need,
            fit: setting.limit.map(|limit| match doubt {
                _ if peak > limit => Fit::Over(peak),
                _ if need > limit => Fit::MayExceed(need),
                Some(doubt) => Fit::Unknown(doubt),
                None => Fit::Fits(peak),
            }),
            missing,
            prediction: schedule.prediction(untimed.sum()),
            round_seconds: schedule.round[0],
            least_seconds: own()
                .map(|(piece, outline)| {
                    (piece.repeat * self.micro_batches) as f64 * outline.least_seconds
                })
                .sum(),
        })
    }

    fn gaps<'a>(
        &self,
        pieces: impl Iterator<Item = (&'a Piece, &'a Outline)>,
        schedule: &Schedule<'_>,
    ) -> Vec<String> {
        let unfinished = pieces.filter(|(_, outline)| {
            !self.is_one_graph
                && !outline.has_backward
                && outline
                    .inputs
                    .iter()
                    .any(|own| own.port.name.starts_with("primals_"))
        });
        let unfinished = unfinished.map(|(piece, _)| {
            format!(
                "`{}` was traced for training, and has no `backward`",
                piece.name
            )
        });
        Vec::from_iter(
            self.missing
                .iter()
                .chain(schedule.missing.keys())
                .cloned()
                .chain(unfinished),
        )
    }

    fn libraries<'a>(&self, outlines: impl Iterator<Item = &'a Outline>) -> Libraries {
        let mut all = Libraries::default();
        for Outline { libraries, .. } in outlines {
            all.multiplying_threads = all.multiplying_threads.max(libraries.multiplying_threads);
            all.groups.extend(libraries.groups.iter().cloned());
        }
        let outside = [
            ("shards", self.sharding.shards),
            ("replicas", self.sharding.replicas),
            ("stages", self.stages() as i64),
        ];
        all.groups.extend(
            outside
                .into_iter()
                .filter(|(_, ranks)| *ranks > 1)
                .map(|(name, _)| name.to_string()),
        );
        all
    }
}

impl Outcome {
    /// `ranks` has at least one for each stage. The slowest stage works throughout, but while the pipeline fills and drains.
    pub(crate) fn of(ranks: &[&StageOutcome]) -> Outcome {
        let mut rounds: BTreeMap<usize, f64> = BTreeMap::new();
        for rank in ranks {
            let round = rounds.entry(rank.stage).or_default();
            *round = round.max(rank.round_seconds);
        }
        let lap: f64 = rounds.values().sum();
        let total = |rank: &&StageOutcome| Prediction {
            seconds: rank.prediction.seconds + lap - rounds[&rank.stage],
            ..rank.prediction.clone()
        };
        let gravity = |fit: &&Fit| match **fit {
            Fit::Over(bytes) => (3, bytes),
            Fit::MayExceed(bytes) => (2, bytes),
            Fit::Unknown(_) | Fit::Unbounded(_) => (1, 0),
            Fit::Fits(bytes) => (0, bytes),
        };
        let missing = ranks
            .iter()
            .flat_map(|rank| &rank.missing)
            .map(|gap| (gap.clone(), ()));
        let slowest = ranks
            .iter()
            .map(total)
            .max_by(|a, b| a.seconds.total_cmp(&b.seconds));
        Outcome {
            peak: ranks.iter().map(|rank| rank.peak).max().unwrap_or(0),
            need: ranks.iter().map(|rank| rank.need).max().unwrap_or(0),
            fit: ranks
                .iter()
                .filter_map(|rank| rank.fit.as_ref())
                .max_by_key(gravity)
                .cloned(),
            missing: OrderedMap::from_iter(missing).into_keys().collect(),
            prediction: Prediction {
                untimed: ranks
                    .iter()
                    .map(|rank| rank.prediction.untimed)
                    .max()
                    .unwrap_or(0),
                ..slowest.unwrap_or_default()
            },
            least_seconds: ranks
                .iter()
                .map(|rank| rank.least_seconds)
                .fold(0.0, f64::max),
        }
    }

    pub(crate) fn fits(&self) -> bool {
        matches!(self.fit, Some(Fit::Fits(_)))
    }
}
