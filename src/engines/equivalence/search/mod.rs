//! Looks for inputs on which two graphs differ. Start at [`Search::run`].
//!
//! The number of runs depends only on the graphs, so one seed gives one answer on any machine.

mod judge;
mod shrinking;
mod simplest;
mod subjects;
mod trials;

use self::judge::{Finding, Judge};
pub(super) use self::subjects::{Source, Subjects, sizes_to_try};
use self::trials::{Fill, Range, Trial, trials};
use super::findings::{EdgeKind, Mismatch, Obstacle, Witness};
use crate::base::arrange::Arrange;
use crate::base::diag::Code;
use crate::base::limits;
use crate::engines::eval::{Data, Error, Generator, NamedData, Runner, Tensor};
use crate::ir::Graph;
use crate::ir::meta::DType;

/// Fewer runs than this are no search.
const FEWEST_RUNS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Goal {
    /// The graphs are proved equal.
    Edges,
    Everything,
    /// Only whether they differ on ordinary values.
    Ordinary,
}

/// Whether the user accepts the second in place of the first.
pub(crate) type Tolerance<'t> = &'t (dyn Fn(&Tensor, &Tensor) -> bool + Sync);

pub(super) struct Search<'s> {
    pub(super) seed: u64,
    pub(super) runner: &'s Runner,
    pub(super) tolerance: Option<Tolerance<'s>>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Searched {
    pub(super) difference: Option<Witness>,
    /// Whether only values that hit a constant exactly showed it.
    pub(super) needs_exact_values: bool,
    /// One of each kind.
    pub(super) edges: Vec<(EdgeKind, Witness)>,
    /// Why nothing was shown.
    pub(super) obstacle: Option<Obstacle>,
    pub(super) runs: usize,
    /// Whether every kind of input was tried.
    pub(super) is_thorough: bool,
}

/// What one set of inputs showed.
#[derive(Default)]
struct Observed {
    findings: Vec<(Finding, Mismatch)>,
    /// Whether both sides gave numbers.
    is_telling: bool,
}

impl Search<'_> {
    pub(super) fn run(&self, subjects: &Subjects, goal: Goal) -> Searched {
        let mut searched = Searched::default();
        if let Err(obstacle) = self.try_all(subjects, goal, &mut searched) {
            searched.obstacle = Some(obstacle);
        }
        searched
    }

    fn try_all(
        &self,
        subjects: &Subjects,
        goal: Goal,
        searched: &mut Searched,
    ) -> Result<(), Obstacle> {
        if subjects.work > limits::RUN_WORK {
            return Err(Obstacle::TooLarge);
        }
        let mut ordinary = self.ordinary(subjects, 0)?;
        let varied = || {
            (subjects.sources.iter().zip(ordinary.iter()))
                .filter(|(source, _)| **source == Source::Any)
        };
        let tensors = Vec::from_iter(varied().filter_map(|(_, (_, data))| data.as_tensor()));
        let mut all = trials(
            &Vec::from_iter(tensors.iter().map(|it| it.dtype())),
            goal == Goal::Edges,
        );
        all.retain(|trial| !(trial.has_large_integers() && subjects.has_bodies()));
        // A trial on few elements tries few values, so it is repeated.
        let elements = tensors
            .iter()
            .map(|it| it.numel())
            .max()
            .unwrap_or(usize::MAX);
        let (rounds, affordable) = match goal {
            Goal::Everything => (
                (96 / elements.max(1)).clamp(1, 6),
                limits::SEARCH_WORK / subjects.work.max(1),
            ),
            Goal::Edges => (1, limits::SEARCH_WORK / 16 / subjects.work.max(1)),
            Goal::Ordinary => (1, 1),
        };
        let (mut is_told, mut round_drawn) = (false, 0);
        let planned =
            (0..rounds as u64).flat_map(|round| all.iter().map(move |trial| (round, trial)));
        for (number, (round, trial)) in planned.take(affordable.max(1) as usize).enumerate() {
            if round != round_drawn {
                (ordinary, round_drawn) = (self.ordinary(subjects, round)?, round);
            }
            let inputs = self.aimed(subjects, &ordinary, trial, number as u64);
            let observed = match self.observe(
                subjects,
                &inputs,
                trial.range,
                goal == Goal::Edges && number > 0,
            ) {
                Err(error) if number == 0 => return Err(Obstacle::CannotRun(error.to_string())),
                observed => observed.unwrap_or_default(),
            };
            (is_told, searched.runs) = (is_told || observed.is_telling, searched.runs + 1);
            for finding in Vec::from_iter(observed.findings.iter().map(|&(finding, _)| finding)) {
                let witness = || self.witness(subjects, &inputs, trial, finding, &observed);
                match finding {
                    Finding::Difference if goal != Goal::Edges || number == 0 => {
                        (searched.difference, searched.needs_exact_values) =
                            (Some(witness()), trial.hits_constants());
                        searched.edges.clear();
                        return Ok(());
                    }
                    // Between graphs that are equal over the reals, it takes an infinity on the way or a rounding.
                    Finding::Difference if !observed.has_non_finite(finding) => {}
                    Finding::Difference => searched.note(EdgeKind::NonFinite, witness),
                    Finding::Edge(kind) => searched.note(kind, witness),
                }
            }
        }
        searched.is_thorough = searched.runs >= all.len();
        match goal {
            _ if !is_told => Err(Obstacle::NoResult),
            Goal::Everything if searched.runs < all.len().min(FEWEST_RUNS) => {
                Err(Obstacle::TooLarge)
            }
            _ => Ok(()),
        }
    }

    /// Values that suit what the graphs do with each input, such as indices that are in range.
    fn ordinary(&self, subjects: &Subjects, round: u64) -> Result<NamedData, Obstacle> {
        let generator = Generator::new()
            .seed(self.seed.wrapping_add(round))
            .given(subjects.given.clone());
        let draw = |side: usize| {
            generator
                .inputs(&subjects.graphs[side])
                .map_err(|it| Obstacle::CannotRun(it.to_string()))
        };
        let (mut inputs, users) = (draw(0)?, subjects.graphs[0].users());
        let ids = subjects.graphs[0].inputs();
        if ids.iter().any(|id| users[id.index()].is_empty()) {
            let theirs = draw(1)?;
            for (_, (name, data)) in ids
                .iter()
                .zip(theirs.iter())
                .filter(|(id, _)| users[id.index()].is_empty())
            {
                inputs.insert(name, data.clone());
            }
        }
        let seed = self.seed.wrapping_add(round);
        for (place, (source, id)) in subjects.sources.iter().zip(ids).enumerate() {
            let name = subjects.graphs[0][id].name();
            if let (Source::Uniform, Some(like)) =
                (source, inputs.get(name).and_then(Data::as_tensor))
            {
                inputs.insert(name, Fill::Uniform.apply(like, &[], [seed, place as u64]));
            }
        }
        Ok(inputs)
    }

    fn aimed(
        &self,
        subjects: &Subjects,
        ordinary: &NamedData,
        trial: &Trial,
        number: u64,
    ) -> NamedData {
        let (mut inputs, mut floats) = (ordinary.clone(), 0);
        for (place, (source, (name, data))) in
            subjects.sources.iter().zip(ordinary.iter()).enumerate()
        {
            if let (Source::Any, Some(tensor)) = (source, data.as_tensor()) {
                let seeds = [
                    self.seed.wrapping_mul(1009).wrapping_add(number),
                    place as u64,
                ];
                inputs.insert(
                    name,
                    trial.fill_for(tensor.dtype(), floats).apply(
                        tensor,
                        &subjects.constants,
                        seeds,
                    ),
                );
                floats += usize::from(!tensor.dtype().is_integral());
            }
        }
        inputs
    }

    /// Fails if fxi cannot run a side.
    fn observe(
        &self,
        subjects: &Subjects,
        inputs: &NamedData,
        range: Range,
        only_edges: bool,
    ) -> Result<Observed, Error> {
        let run = |runner: &Runner, graph: &Graph, inputs: &NamedData| match runner
            .run(graph, inputs)?
            .result
        {
            Data::List(results) => Ok::<_, Error>(results),
            other => Ok(vec![other]),
        };
        let (a, b) = match subjects
            .graphs
            .each_ref()
            .map(|graph| run(self.runner, graph, inputs))
        {
            [Ok(a), Ok(b)] => (a, b),
            [Err(error), _] | [_, Err(error)] if error.code() == Code::CannotRun => {
                return Err(error);
            }
            [Err(_), Err(_)] => return Ok(Observed::default()),
            both => return Ok(Observed::raising(both)),
        };
        let mut observed = Observed {
            findings: Vec::new(),
            is_telling: a.iter().chain(&b).all(has_number),
        };
        let mut judge = subjects.judge(inputs, range);
        judge.tells_nan_from_infinity &= !only_edges;
        let may_show = |(a, b): (&Data, &Data)| match a
            .as_tensor()
            .zip(b.as_tensor())
            .filter(|(a, b)| only_edges && a.shape() == b.shape())
        {
            Some((a, b)) if a.dtype() == b.dtype() => judge.may_show_edge([a, b]),
            _ => a != b,
        };
        if !a.iter().zip(&b).any(may_show) {
            return Ok(observed);
        }
        let widened = self.runner.clone().widened(true);
        let both = |[a, b]: &[Graph; 2], inputs| {
            run(&widened, a, inputs)
                .and_then(|a| Ok([a, run(&widened, b, inputs)?]))
                .ok()
        };
        let tied = (range == Range::Constants)
            .then(|| subjects.with_exact_ties(inputs))
            .flatten();
        let wide = tied
            .as_ref()
            .and_then(|(graphs, exact)| both(graphs, exact))
            .or_else(|| both(&subjects.graphs, inputs));
        if wide.is_none()
            || a.iter()
                .filter_map(Data::to_tensor)
                .any(|it| it.dtype().real() == DType::F64)
        {
            judge.scale = subjects.scale(inputs);
        }
        for (result, pair) in a.iter().zip(&b).enumerate().filter(|(_, (a, b))| a != b) {
            let wide = wide
                .as_ref()
                .and_then(|[a, b]| a.get(result)?.to_tensor().zip(b.get(result)?.to_tensor()));
            observed.findings.extend(self.mismatches(
                &judge,
                result,
                pair.into(),
                wide.map(Into::into),
            ));
        }
        observed
            .findings
            .arrange_by(|&(finding, _)| std::cmp::Reverse(finding));
        Ok(observed)
    }

    fn mismatches(
        &self,
        judge: &Judge,
        result: usize,
        own: [&Data; 2],
        wide: Option<[Tensor; 2]>,
    ) -> Vec<(Finding, Mismatch)> {
        let mismatch = |element, differing| Mismatch {
            result,
            values: own.map(|data| Ok(data.clone())),
            element,
            differing,
        };
        let is_alike = |(a, b): &(Tensor, Tensor)| (a.dtype(), a.shape()) == (b.dtype(), b.shape());
        let Some((a, b)) = own[0].to_tensor().zip(own[1].to_tensor()).filter(is_alike) else {
            return vec![(Finding::Difference, mismatch(None, 0))];
        };
        let mut shown = judge.compare([&a, &b], wide.as_ref().map(<[Tensor; 2]>::each_ref));
        shown.retain(|it| {
            it.finding != Finding::Difference
                || !self.tolerance.is_some_and(|accepts| accepts(&a, &b))
        });
        (shown.into_iter())
            .map(|it| (it.finding, mismatch(Some(it.worst), it.count)))
            .collect()
    }

    fn witness(
        &self,
        subjects: &Subjects,
        inputs: &NamedData,
        trial: &Trial,
        finding: Finding,
        observed: &Observed,
    ) -> Witness {
        let simpler = self.simplest(
            subjects,
            inputs,
            trial.range,
            finding,
            observed.has_non_finite(finding),
        );
        let (inputs, observed) = simpler
            .as_ref()
            .map_or((inputs, observed), |(inputs, observed)| (inputs, observed));
        let own = observed.findings.iter().filter(|(own, _)| *own == finding);
        Witness {
            inputs: inputs.clone(),
            recipe: trial.name,
            mismatches: own.map(|(_, mismatch)| mismatch.clone()).collect(),
            is_shrunk: subjects.is_shrunk,
            graphs: subjects.graphs.clone(),
        }
    }
}

impl Searched {
    fn note(&mut self, kind: EdgeKind, witness: impl FnOnce() -> Witness) {
        if self.edges.iter().all(|&(known, _)| known != kind) {
            self.edges.push((kind, witness()));
        }
    }
}

impl Observed {
    fn raising(both: [Result<Vec<Data>, Error>; 2]) -> Observed {
        // The node's name is left out, since one search serves every window that is alike.
        let reason = |error: Error| {
            let text = error.to_string();
            text.split_once("` fails: ")
                .map_or(text.clone(), |(_, reason)| reason.into())
        };
        let mismatch = Mismatch {
            result: 0,
            values: both.map(|side| side.map(|_| Data::None).map_err(reason)),
            element: None,
            differing: 0,
        };
        Observed {
            findings: vec![(Finding::Edge(EdgeKind::Raises), mismatch)],
            is_telling: false,
        }
    }

    fn shows(&self, finding: Finding) -> bool {
        self.findings.iter().any(|&(own, _)| own == finding)
    }

    fn has_non_finite(&self, finding: Finding) -> bool {
        let own = self.findings.iter().filter(|&&(own, _)| own == finding);
        own.flat_map(|(_, mismatch)| mismatch.elements())
            .flatten()
            .any(|value| !value.is_finite())
    }
}

impl Mismatch {
    /// The real parts of the worst pair.
    fn elements(&self) -> Option<[f64; 2]> {
        let element = |side: usize| {
            let tensor = self.values[side]
                .as_ref()
                .ok()?
                .to_tensor()?
                .to_dtype(DType::F64);
            tensor.to_f64().get(self.element?).copied()
        };
        Some([element(0)?, element(1)?])
    }
}

/// Whether it is anything but a tensor of NaNs.
fn has_number(data: &Data) -> bool {
    let is_nan = |tensor: &Tensor| {
        !tensor.dtype().is_integral()
            && tensor.numel() > 0
            && tensor.to_f64().iter().all(|it| it.is_nan())
    };
    !data.as_tensor().is_some_and(is_nan)
}
