//! Changes that make a step need less memory. Each is judged by running the plan with it. Start at [`find`].

use std::cmp::Reverse;

use super::edits::ALL;
use super::optimizer::Implementation;
use super::{Body, Outcome, Piece, Setting, WholeStep};
use crate::base::arrange::Arrange;
use crate::engines::cost::outline::Outline;
use crate::engines::scope::outward;
use crate::ir::OrderedMap;

/// How many scopes are tried, from those that save most for the backward.
const SCOPES_TRIED: usize = 8;
/// How many pieces are tried, from those that allocate most.
const PIECES_TRIED: usize = 8;
/// A change that saves less than one part in this many is not worth telling.
const NEGLIGIBLE: i64 = 200;

/// The numbers are those of pieces.
#[derive(Clone)]
enum Change {
    Recompute {
        piece: usize,
        scope: String,
        repeats: usize,
    },
    Regather(usize),
    NarrowLogits(usize),
    FreeGathered,
    ReduceEachTime,
    FusedOptimizer,
    OneForwardOneBackward,
    ExpandableSegments,
    MoreShards,
}

/// One change or several, each as what to write in the plan, and what the step then comes to.
pub(crate) struct WayOut {
    pub(crate) changes: Vec<String>,
    pub(crate) outcome: Outcome,
}

struct Search<'a> {
    step: &'a WholeStep,
    outlines: &'a [Outline],
    setting: Setting<'a>,
}

/// Those that fit come first, and among equals those that take least time for what they save. `now` is the step as it is.
pub(crate) fn find(
    step: &WholeStep,
    outlines: &[Outline],
    setting: Setting<'_>,
    now: &Outcome,
) -> Vec<WayOut> {
    let search = Search {
        step,
        outlines,
        setting,
    };
    let helps = |before: i64, way: &WayOut| way.outcome.need < before - now.need / NEGLIGIBLE;
    let tried = search
        .candidates()
        .into_iter()
        .filter_map(|change| Some((search.attempt(std::slice::from_ref(&change))?, change)));
    let mut singles = Vec::from_iter(tried.filter(|(way, _)| helps(now.need, way)));
    let nanoseconds = |way: &WayOut| {
        ((way.outcome.prediction.seconds - now.prediction.seconds).max(0.0) * 1e9) as i128
    };
    singles.arrange_by(|(way, _)| {
        (
            (nanoseconds(way) << 30) / i128::from(now.need - way.outcome.need),
            way.outcome.need,
        )
    });

    // More ranks are the last resort, whatever the time.
    let (local, wider): (Vec<_>, Vec<_>) = singles
        .iter()
        .map(|(_, change)| change)
        .partition(|own| !matches!(own, Change::MoreShards));
    let (mut chosen, mut need, mut together) = (Vec::new(), now.need, None);
    for change in local.into_iter().chain(wider) {
        chosen.push(change.clone());
        match search.attempt(&chosen).filter(|way| helps(need, way)) {
            Some(way) if way.outcome.fits() => {
                together = (chosen.len() > 1).then(|| search.least(chosen, way));
                break;
            }
            Some(way) => need = way.outcome.need,
            None => _ = chosen.pop(),
        }
    }
    let mut ways = Vec::from_iter(
        singles
            .into_iter()
            .map(|(way, change)| search.least(vec![change], way)),
    );
    ways.extend(together.filter(|way| ways.iter().all(|own| own.changes != way.changes)));
    ways.arrange_by(|way| {
        if way.outcome.fits() {
            (false, nanoseconds(way), way.changes.len())
        } else {
            (true, 0, 0)
        }
    });
    ways
}

impl Search<'_> {
    fn candidates(&self) -> Vec<Change> {
        let (step, mut changes) = (self.step, Vec::new());
        let mut pieces = Vec::from_iter(step.pieces.iter().zip(self.outlines).enumerate());
        pieces.arrange_by(|(_, (piece, outline))| {
            Reverse(
                outline
                    .tensors
                    .iter()
                    .map(|own| i128::from(own.bytes))
                    .sum::<i128>()
                    * piece.repeat as i128,
            )
        });
        let has_graphs =
            |(_, (piece, _)): &(_, (&Piece, _))| matches!(piece.body, Body::Graphs(..));
        for (index, (piece, outline)) in pieces.into_iter().filter(has_graphs).take(PIECES_TRIED) {
            if outline.has_backward {
                let recompute = |scope| Change::Recompute {
                    piece: index,
                    scope,
                    repeats: piece.repeat,
                };
                changes.extend(scopes_that_save(outline).into_iter().map(recompute));
                changes.push(Change::Regather(index));
            }
            changes.extend((index + 1 == step.pieces.len()).then_some(Change::NarrowLogits(index)));
        }
        let others = [
            (
                step.pieces.iter().any(|piece| piece.keeps_gathered),
                Change::FreeGathered,
            ),
            (
                step.sharding.reduces_once && step.stages() == 1,
                Change::ReduceEachTime,
            ),
            (
                step.optimizer
                    .is_some_and(|own| own.implementation != Implementation::Fused),
                Change::FusedOptimizer,
            ),
            (step.is_gpipe, Change::OneForwardOneBackward),
            (
                !self.setting.machine.has_expandable_segments,
                Change::ExpandableSegments,
            ),
            (!step.is_one_graph, Change::MoreShards),
        ];
        changes.extend(others.into_iter().filter(|own| own.0).map(|own| own.1));
        changes
    }

    /// `None` if a change does not apply.
    fn attempt(&self, changes: &[Change]) -> Option<WayOut> {
        let (mut step, mut setting) = (self.step.clone(), self.setting);
        // A later change to the same field replaces the earlier one.
        let changes = OrderedMap::from_iter(
            changes
                .iter()
                .map(|change| change.apply(&mut step, &mut setting)),
        );
        let changes = changes
            .into_iter()
            .map(|(field, value)| format!("{field}: {value}"))
            .collect();
        Some(WayOut {
            changes,
            outcome: step.run(self.outlines, setting).ok()?,
        })
    }

    /// If `way`, which `changes` give, fits: does without each change that it can, and recomputes as little as it can.
    /// A change that takes no time is kept if it lets fewer repetitions recompute.
    fn least(&self, mut changes: Vec<Change>, mut way: WayOut) -> WayOut {
        let fitting = |changes: &[Change]| self.attempt(changes).filter(|way| way.outcome.fits());
        if !way.outcome.fits() {
            return way;
        }
        let is_divisible = matches!(changes.last(), Some(Change::Recompute { repeats: 2.., .. }));
        for index in (0..changes.len() - 1).rev() {
            if is_divisible
                && !matches!(
                    changes[index],
                    Change::Recompute { .. } | Change::Regather(_)
                )
            {
                continue;
            }
            let left_out = changes.remove(index);
            match fitting(&changes) {
                Some(smaller) => way = smaller,
                None => changes.insert(index, left_out),
            }
        }
        if let Some(Change::Recompute {
            piece,
            scope,
            repeats,
        }) = changes.pop()
        {
            let (mut too_few, mut enough) = (0, repeats);
            while enough - too_few > 1 {
                let repeats = too_few.midpoint(enough);
                let fewer = [Change::Recompute {
                    piece,
                    scope: scope.clone(),
                    repeats,
                }];
                match fitting(&[&changes[..], &fewer].concat()) {
                    Some(smaller) => (way, enough) = (smaller, repeats),
                    None => too_few = repeats,
                }
            }
        }
        way
    }
}

/// The whole piece, and the modules that save most. Numbered modules, such as layers, are taken together.
fn scopes_that_save(outline: &Outline) -> Vec<String> {
    let mut is_saved = vec![false; outline.tensors.len()];
    outline.calls[1]
        .iter()
        .flat_map(|call| &call.holds)
        .for_each(|&tensor| is_saved[tensor] = true);
    let mut scopes: OrderedMap<String, i128> = OrderedMap::default();
    for call in &outline.calls[0] {
        let saved = call.makes.iter().filter(|&&tensor| is_saved[tensor]);
        let bytes: i128 = saved
            .map(|&tensor| i128::from(outline.tensors[tensor].bytes))
            .sum();
        for scope in outward(&call.scope).filter(|scope| bytes > 0 && !scope.is_empty()) {
            let parts = scope.split('.').map(|part| {
                if part.parse::<u32>().is_ok() {
                    "*"
                } else {
                    part
                }
            });
            *scopes.entry(Vec::from_iter(parts).join(".")).or_default() += bytes;
        }
    }
    let mut scopes = Vec::from_iter(scopes);
    scopes.arrange_by(|(_, bytes)| Reverse(*bytes));
    scopes
        .into_iter()
        .take(SCOPES_TRIED)
        .map(|(scope, _)| scope)
        .chain([ALL.into()])
        .collect()
}

impl Piece {
    /// Gives what its plan then says.
    fn also_recompute(&mut self, scope: &str, repeats: usize) -> String {
        if scope == ALL {
            self.recomputed.clear();
        }
        self.recomputed
            .extend((!self.recomputed.iter().any(|own| own == scope)).then(|| scope.to_string()));
        self.recomputed_repeats = repeats;
        let quoted = self.recomputed.iter().map(|own| {
            if own.starts_with('*') {
                format!("{own:?}")
            } else {
                own.clone()
            }
        });
        let some = if repeats < self.repeat {
            format!(", recompute_repeats: {repeats}")
        } else {
            String::new()
        };
        format!("[{}]{some}", Vec::from_iter(quoted).join(", "))
    }
}

impl Change {
    /// Gives the field of the plan that it sets, and the value.
    fn apply(&self, step: &mut WholeStep, setting: &mut Setting<'_>) -> (String, String) {
        let of_piece = |step: &WholeStep, piece: usize, key: &str| match &*step.pieces[piece].name {
            "" => key.into(),
            name => format!("{name}.{key}"),
        };
        let (field, value) = match *self {
            Change::Recompute {
                piece,
                ref scope,
                repeats,
            } => {
                let value = step.pieces[piece].also_recompute(scope, repeats);
                return (of_piece(step, piece, "recompute"), value);
            }
            Change::Regather(piece) => {
                step.pieces[piece].regathers = true;
                (of_piece(step, piece, "regather"), "true")
            }
            Change::NarrowLogits(piece) => {
                step.pieces[piece].has_narrow_logits = true;
                (of_piece(step, piece, "narrow_logits"), "true")
            }
            Change::FreeGathered => {
                step.pieces
                    .iter_mut()
                    .for_each(|piece| piece.keeps_gathered = false);
                ("keep_gathered".into(), "false")
            }
            Change::ReduceEachTime => {
                step.sharding.reduces_once = false;
                ("parameters.reduce_once".into(), "false")
            }
            Change::FusedOptimizer => {
                step.optimizer
                    .iter_mut()
                    .for_each(|own| own.implementation = Implementation::Fused);
                ("optimizer.implementation".into(), "fused")
            }
            Change::OneForwardOneBackward => {
                step.is_gpipe = false;
                ("schedule".into(), "1f1b")
            }
            Change::ExpandableSegments => {
                setting.machine.has_expandable_segments = true;
                ("expandable_segments".into(), "true")
            }
            Change::MoreShards => {
                let sharding = &mut step.sharding;
                let how = if sharding.replicas > 1 {
                    "replicas: 1"
                } else {
                    "on twice the ranks"
                };
                (sharding.shards, sharding.replicas) =
                    (sharding.shards * sharding.replicas.max(2), 1);
                return (
                    "parameters.shards".into(),
                    format!("{}, {how}", sharding.shards),
                );
            }
        };
        (field, value.into())
    }
}
