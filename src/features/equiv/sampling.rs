//! Runs both subjects whole, on two sets of inputs: to apply a tolerance, to compare devices, and to time them.

use rustc_hash::FxHashMap;

use super::signature::Signature;
use super::subject::Results;
use super::{Equiv, RunError, Speedup, Subject, blamed, devices};
use crate::base::wording::count;
use crate::engines::equivalence::{Place, Side};
use crate::engines::eval::NamedData;
use crate::features::same::{Comparison, Tree, Verdict};

/// Which set of inputs B runs on, in turn. The repeats expose state that is kept between runs.
const RUNS: [usize; 4] = [0, 1, 0, 1];

/// Of B's last run, which is the first that differed.
#[derive(Default)]
pub(super) struct Sample {
    pub(super) comparison: Comparison,
    pub(super) runs: usize,
    pub(super) inputs: NamedData,
    /// For one graph on two devices: its first node that differs.
    pub(super) parting: Option<(Place, Verdict)>,
    pub(super) notes: Vec<String>,
}

impl Equiv {
    pub(super) fn sample(
        &self,
        [a, b]: [&Subject<'_>; 2],
        signature: &Signature<'_>,
    ) -> Result<Sample, RunError> {
        let sets = [
            self.draw([a, b], signature, 0)?,
            self.draw([a, b], signature, 1)?,
        ];
        let references = [
            self.reference(a, &sets[0][0])?,
            self.reference(a, &sets[1][0])?,
        ];
        let to_a: FxHashMap<&str, &str> = signature
            .names
            .iter()
            .map(|(&ours, &theirs)| (theirs, ours))
            .collect();
        let rename = |values: &NamedData| {
            values.renamed(|name| to_a.get(name).copied().unwrap_or(name).into())
        };
        let (same, mut sample) = (
            self.same.clone().unwrap_or_default().equal_nan(true),
            Sample::default(),
        );
        for set in RUNS {
            let ([inputs, theirs], (reference, exact)) = (&sets[set], &references[set]);
            let mut results = b.run(theirs).map_err(blamed(Side::B))?;
            (results.mutated, results.gradients) =
                (rename(&results.mutated), rename(&results.gradients));
            let tree = |side: &Results| tree(side, [reference, &results], inputs);
            let judge = exact
                .iter()
                .fold(same.clone().model_names(true), |same, exact| {
                    same.fp64_ref(tree(exact))
                });
            sample.comparison = judge.compare(tree(reference), tree(&results));
            (sample.runs, sample.inputs) = (sample.runs + 1, inputs.clone());
            if let (1, calls @ 1..) = (sample.runs, reference.through_cpu + results.through_cpu) {
                sample.notes.push(format!(
                    "{} ran on the CPU, for want of a kernel on the GPU",
                    count(calls, "call")
                ));
            }
            if !sample.comparison.is_same() {
                if a.graphs().eq(b.graphs()) {
                    sample.parting = devices::parting([a, b], inputs, &same)?;
                }
                break;
            }
        }
        if let with_nans @ 1.. = sample
            .comparison
            .verdicts
            .iter()
            .filter(|it| it.shared_nans > 0)
            .count()
        {
            sample.notes.push(format!(
                "both sides have NaNs in {}, which show nothing",
                count(with_nans, "result")
            ));
        }
        Ok(sample)
    }

    /// One set of inputs, under A's names and under B's.
    fn draw(
        &self,
        [a, b]: [&Subject<'_>; 2],
        signature: &Signature<'_>,
        set: u64,
    ) -> Result<[NamedData; 2], RunError> {
        let generator = self.generator.clone().seed(self.seed.wrapping_add(set));
        let mut shared = a.constants.clone();
        shared.merge(&self.given);
        let own = signature
            .specialize(generator.clone())
            .given(shared.clone());
        let ours = own.draw(a.forward, a.backward).map_err(blamed(Side::A))?;
        shared.merge(&ours);
        let mut given = signature.for_b(&shared);
        given.merge(&b.constants);
        given.merge(&signature.for_b(&self.given));
        let theirs = generator
            .given(given)
            .draw(b.forward, b.backward)
            .map_err(blamed(Side::B))?;
        Ok([ours, theirs])
    }

    /// A's results, and those in `f64` if they are wanted.
    fn reference(
        &self,
        a: &Subject<'_>,
        inputs: &NamedData,
    ) -> Result<(Results, Option<Results>), RunError> {
        let widened = self
            .fp64
            .then(|| a.clone().runner(a.runner.clone().widened(true)));
        let both = a
            .run(inputs)
            .and_then(|plain| Ok((plain, widened.map(|a| a.run(inputs)).transpose()?)));
        both.map_err(blamed(Side::A))
    }

    pub(super) fn race(
        &self,
        subjects: [&Subject<'_>; 2],
        signature: &Signature<'_>,
    ) -> Result<Speedup, RunError> {
        let (inputs, mut times) = (self.draw(subjects, signature, 0)?, [Vec::new(), Vec::new()]);
        for round in 0..self.rounds {
            // Each goes first in turn, so that neither always finds the caches warm.
            let mut order = Side::BOTH;
            order.rotate_left(round % 2);
            for side in order {
                let results = subjects[side as usize]
                    .run(&inputs[side as usize])
                    .map_err(blamed(side))?;
                times[side as usize].push(results.elapsed);
            }
        }
        Ok(Speedup::of(&times[0], &times[1]))
    }
}

/// What is compared of one side. An input that only the other side mutates is there as it was drawn.
fn tree(side: &Results, both: [&Results; 2], inputs: &NamedData) -> Tree {
    let outputs = side
        .outputs
        .iter()
        .map(|(name, data)| (name.to_owned(), data));
    let gradients = side
        .gradients
        .iter()
        .map(|(name, data)| (format!("grad_{name}"), data));
    let mutated = inputs.iter().filter(|(name, _)| {
        both.iter()
            .any(|results| results.mutated.get(name).is_some())
    });
    let mutated = mutated.map(|(name, drawn)| {
        (
            format!("mutated {name}"),
            side.mutated.get(name).unwrap_or(drawn),
        )
    });
    Tree::map(outputs.chain(gradients).chain(mutated))
}
