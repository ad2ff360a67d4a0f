//! The report on a whole step: a row for each set of like ranks, and one rank in full.

use serde::Serialize;

use crate::base::wording::{clip, commas, many};
use crate::engines::binding::Symbols;
use crate::engines::cost::{Fit, Hardware};
use crate::engines::plan::step::{Moment, Outcome, Purpose, StageOutcome, WholeStep};
use crate::features::cost::report::json::FootprintReport;
use crate::features::cost::report::memory::footprint_line;
use crate::features::cost::report::time::Predicted;
use crate::features::cost::report::totals::assignments;
use crate::features::dry_run::report::ranges;
use crate::ir::{OrderedMap, units};
use crate::output::figures::labelled_lines;
use crate::output::table::table;

#[derive(Serialize)]
pub(super) struct StepReport<'a> {
    verdict: Option<&'static str>,
    missing: &'a [String],
    predicted: Option<Predicted>,
    roofline_seconds: Option<f64>,
}

#[derive(Serialize)]
pub(super) struct RankReport<'a> {
    rank: usize,
    stage: usize,
    symbols: &'a Symbols,
    peak_live_bytes: i64,
    peak_at: PeakPlace<'a>,
    peak_split: OrderedMap<String, i64>,
    #[serde(flatten)]
    footprint: FootprintReport,
    can_need_bytes: i64,
    fits: Option<bool>,
    verdict: Option<&'static str>,
}

#[derive(Serialize)]
struct PeakPlace<'a> {
    piece: Option<&'a str>,
    repetition: Option<usize>,
    micro_batch: Option<usize>,
    phase: String,
    node: Option<&'a str>,
}

/// What a rank comes to, and the values of its symbols.
pub(super) type Ranked = (StageOutcome, Symbols);

/// What is known of a step once it has run.
#[derive(Clone, Copy)]
pub(super) struct Summary<'a> {
    pub(super) step: &'a WholeStep,
    pub(super) outcome: &'a Outcome,
    pub(super) hardware: Option<&'a Hardware>,
}

fn plural(purpose: Purpose) -> &'static str {
    match purpose {
        Purpose::Parameter => "parameters",
        Purpose::OptimizerState => "optimizer state",
        Purpose::Gradient => "gradients",
        Purpose::GatheredWeight => "gathered weights",
        Purpose::Buffer => "communication buffers",
        Purpose::Input => "inputs",
        Purpose::Activation => "activations",
        Purpose::Temporary => "temporaries",
    }
}

pub(super) fn verdict(fit: Option<&Fit>) -> &'static str {
    match fit.map(Fit::verdict) {
        Some("too-close") => "too close to call",
        other => other.unwrap_or_default(),
    }
}

/// Ranks with the same figures share a row.
pub(super) fn overview<'a>(
    ranks: impl Iterator<Item = (usize, &'a StageOutcome)>,
    limit: Option<i64>,
) -> String {
    let mut alike: OrderedMap<_, Vec<usize>> = OrderedMap::default();
    for (number, own) in ranks {
        let figures = [
            own.peak,
            own.footprint.allocated,
            own.footprint.reserved,
            own.need,
        ];
        alike
            .entry((figures, verdict(own.fit.as_ref())))
            .or_default()
            .push(number);
    }
    let row = |((figures, verdict), numbers): (([i64; 4], &str), Vec<usize>)| {
        let [peak, allocated, reserved, need] = figures.map(|bytes| units::bytes(bytes.into()));
        [
            ranges(&numbers),
            peak,
            allocated,
            reserved,
            need,
            verdict.into(),
        ]
    };
    let limit = limit.map_or(String::new(), |limit| {
        format!("in {}", units::bytes(limit.into()))
    });
    table(
        [
            "rank",
            ">peak",
            ">allocated",
            ">reserved",
            ">can need",
            &limit,
        ],
        alike.into_iter().map(row),
    )
}

impl<'a> Summary<'a> {
    fn predicted(self) -> Option<Predicted> {
        Some(Predicted::of(
            self.outcome.prediction.clone(),
            self.hardware?,
        ))
    }

    pub(super) fn json(self) -> StepReport<'a> {
        StepReport {
            verdict: self.outcome.fit.as_ref().map(Fit::verdict),
            missing: &self.outcome.missing,
            predicted: self.predicted(),
            roofline_seconds: self.hardware.map(|_| self.outcome.least_seconds),
        }
    }

    pub(super) fn rank_json(self, rank: usize, (own, symbols): &'a Ranked) -> RankReport<'a> {
        let Moment { place, call } = &own.peak_at;
        RankReport {
            rank,
            stage: own.stage,
            symbols,
            peak_live_bytes: own.peak,
            peak_at: PeakPlace {
                piece: place.map(|own| &*self.step.pieces[own.piece].name),
                repetition: place.map(|own| own.repetition),
                micro_batch: place.map(|own| own.micro_batch),
                phase: place.map_or("optimizer".into(), |own| own.phase.to_string()),
                node: call.as_deref(),
            },
            peak_split: own
                .split
                .iter()
                .map(|(&purpose, &bytes)| (plural(purpose).replace(' ', "_"), bytes))
                .collect(),
            footprint: Some(own.footprint).into(),
            can_need_bytes: own.need,
            fits: own.fit.as_ref().and_then(Fit::fits),
            verdict: own.fit.as_ref().map(Fit::verdict),
        }
    }

    /// "at `mm` in the backward of block 32, micro-batch 2"
    fn moment(self, moment: &Moment) -> String {
        let Some(place) = moment.place else {
            return "in the optimizer's step".into();
        };
        let piece = &self.step.pieces[place.piece];
        let call = moment
            .call
            .as_ref()
            .map_or("around".into(), |name| format!("at `{name}` in"));
        let repetition = if piece.repeat > 1 {
            format!(" {}", place.repetition + 1)
        } else {
            String::new()
        };
        let micro_batch = if self.step.micro_batches > 1 {
            format!(", micro-batch {}", place.micro_batch + 1)
        } else {
            String::new()
        };
        format!(
            "{call} the {} of {}{repetition}{micro_batch}",
            place.phase, piece.name
        )
    }

    /// The lines that say what a stage runs.
    fn setting(self, stage: usize, symbols: &Symbols) -> Vec<(&'static str, String)> {
        let step = self.step;
        let pieces = step.pieces.iter().filter(|piece| piece.stage == stage);
        let pieces = Vec::from_iter(pieces.map(|own| match own.repeat {
            1 => own.name.clone(),
            repeat => format!("{repeat} × {}", own.name),
        }));
        let mut rows = vec![(
            "Pieces",
            clip(&commas(&pieces).to_string(), 200).into_owned(),
        )];
        rows.extend(
            (step.stages() > 1).then(|| ("Stage", format!("{}, one of {}", stage, step.stages()))),
        );
        rows.extend((step.micro_batches > 1).then(|| {
            (
                "Micro-batches",
                format!(
                    "{}, with {} in flight",
                    step.micro_batches,
                    step.in_flight(stage)
                ),
            )
        }));
        rows.extend(
            (!symbols.is_empty())
                .then(|| ("Symbols", clip(&assignments(symbols), 200).into_owned())),
        );
        rows
    }

    pub(super) fn rank_text(self, rank: usize, (own, symbols): &Ranked, is_fused: bool) -> String {
        let mut rows = self.setting(own.stage, symbols);
        let least = if self.outcome.missing.is_empty() {
            ""
        } else {
            "at least "
        };
        rows.push((
            "Peak memory",
            format!(
                "{least}{} {}",
                units::bytes(own.peak.into()),
                self.moment(&own.peak_at)
            ),
        ));
        let parts = Vec::from_iter(own.split.iter().map(|(&purpose, &bytes)| {
            format!("{} {}", plural(purpose), units::bytes(bytes.into()))
        }));
        rows.extend(parts.chunks(4).map(|line| ("", commas(line).to_string())));
        rows.push(footprint_line(own.footprint));
        rows.extend(self.hardware.map(|hardware| {
            (
                "Roofline (estimate)",
                format!(
                    "{} on {}",
                    units::seconds(self.outcome.least_seconds),
                    hardware.name
                ),
            )
        }));
        rows.extend(
            self.predicted()
                .into_iter()
                .flat_map(|own| own.lines(is_fused)),
        );
        if !self.outcome.missing.is_empty() {
            rows.push((
                "Not covered",
                format!(
                    "the plan is for a part of the step, and has {}:",
                    many(self.outcome.missing.len(), "gap")
                ),
            ));
            rows.extend(
                self.outcome
                    .missing
                    .iter()
                    .map(|gap| ("", clip(gap, 200).into_owned())),
            );
        }
        format!("Rank {rank}\n{}", labelled_lines(&rows))
    }
}
