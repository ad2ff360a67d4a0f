//! Asks whether two graphs, or one on two devices, compute the same thing. Start at [`equiv`].

pub(crate) mod command;
mod pairing;
mod parting;
pub(crate) mod report;
mod signature;
mod speedup;
mod subject;

use std::fmt;

use rustc_hash::FxHashMap;

pub use self::parting::Parting;
use self::signature::Signature;
pub use self::speedup::Speedup;
use self::subject::Results;
pub use self::subject::Subject;
use crate::base::wording;
use crate::engines::eval::{self, DEFAULT_SEED, Generator, NamedData};
use crate::features::count::{Expected, Unmet, count};
use crate::features::same::{Comparison, Same, Tree};

/// Which set of inputs B runs on, in turn. The repeats expose state that is kept between runs.
const RUNS: [usize; 4] = [0, 1, 0, 1];

/// Runs both on the same inputs, with the default options of [`Equiv`], and compares their outputs and the inputs
/// that either mutates.
///
/// ```
/// let load = |path| fxi::Source::read(path).map(|source| fxi::parse(&source).graphs.remove(0));
/// let (before, after) = (load("corpus/compare/before.py")?, load("corpus/compare/after.py")?);
/// assert!(fxi::testing::equiv(&before, &before)?.holds());
///
/// let found = fxi::testing::equiv(&before, &after)?;
/// assert_eq!(found.comparison.differences().next().unwrap().path, "mutated arg1_1");
/// assert_eq!(after[found.parting.unwrap().b].name(), "copy__1");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If either cannot run, which is never a pass.
pub fn equiv<'a>(
    a: impl Into<Subject<'a>>,
    b: impl Into<Subject<'a>>,
) -> Result<Equivalence, RunError> {
    Equiv::new().compare(a, b)
}

/// How two subjects are compared.
#[derive(Clone, Debug)]
pub struct Equiv {
    same: Same,
    generator: Generator,
    given: NamedData,
    seed: u64,
    fp64: bool,
    rounds: usize,
    expected: Expected,
}

/// What a comparison of two subjects found. It is displayed as a line for each difference.
#[derive(Clone, Debug, Default)]
#[must_use]
#[non_exhaustive]
pub struct Equivalence {
    /// Of B's last run, which is the first that differed. If the inputs do not agree, it is of those.
    pub comparison: Comparison,
    /// How often B ran, from 0 to 4: on the first set of inputs, on the second, and on both again.
    pub runs: usize,
    /// The inputs of that run, under A's names.
    pub inputs: NamedData,
    /// Where a difference begins, if the nodes there can be paired.
    pub parting: Option<Parting>,
    /// The counts of B that are not as expected.
    pub unmet: Vec<Unmet>,
    /// How much faster B is, if that was asked.
    pub speedup: Option<Speedup>,
    /// What weakens the verdict, such as values that could not be paired.
    pub notes: Vec<String>,
}

/// One of the two subjects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The reference.
    A,
    /// The one that is held to it.
    B,
}

/// Why one of the subjects gave no result.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RunError {
    /// The subject that the findings point into.
    pub side: Side,
    /// What stopped it.
    pub error: eval::Error,
}

impl Default for Equiv {
    fn default() -> Equiv {
        let (same, generator, given, expected) = Default::default();
        Equiv {
            same,
            generator,
            given,
            seed: DEFAULT_SEED,
            fp64: false,
            rounds: 0,
            expected,
        }
    }
}

impl Equiv {
    /// Draws inputs from A's annotations, and compares as [`same`](crate::testing::same) does.
    pub fn new() -> Equiv {
        Equiv::default()
    }

    /// What counts as the same.
    pub fn same(self, same: Same) -> Equiv {
        Equiv { same, ..self }
    }

    /// How A's inputs are drawn, but for the seed and the given values.
    pub fn generator(self, generator: Generator) -> Equiv {
        Equiv { generator, ..self }
    }

    /// Values that are in both sets of inputs, under A's names.
    pub fn given(self, given: NamedData) -> Equiv {
        Equiv { given, ..self }
    }

    /// The seed of the first set of inputs. That of the second is the next number.
    pub fn seed(self, seed: u64) -> Equiv {
        Equiv { seed, ..self }
    }

    /// Also runs A in `f64`, and passes floats that are about as near to that as A's own are.
    pub fn fp64(self, fp64: bool) -> Equiv {
        Equiv { fp64, ..self }
    }

    /// Then times this many runs of each, in turn.
    pub fn time(self, rounds: usize) -> Equiv {
        Equiv { rounds, ..self }
    }

    /// The counts that B must have.
    pub fn expect(self, expected: Expected) -> Equiv {
        Equiv { expected, ..self }
    }

    /// Holds `b` to `a`.
    ///
    /// # Errors
    /// If either cannot run.
    pub fn compare<'a>(
        &self,
        a: impl Into<Subject<'a>>,
        b: impl Into<Subject<'a>>,
    ) -> Result<Equivalence, RunError> {
        let (a, b) = (a.into(), b.into());
        let signature = Signature::new(&a, &b);
        let mut found = Equivalence {
            comparison: Comparison {
                verdicts: signature.mismatches.clone(),
            },
            unmet: self.expected.check(&count(b.graphs())),
            speedup: (self.rounds > 0).then(Speedup::wrong),
            notes: notes(&a, &b, &signature),
            ..Equivalence::default()
        };
        if !found.comparison.is_same() {
            return Ok(found);
        }
        let sets = [
            self.draw(&a, &b, &signature, 0)?,
            self.draw(&a, &b, &signature, 1)?,
        ];
        let references = [
            self.reference(&a, &sets[0][0])?,
            self.reference(&a, &sets[1][0])?,
        ];
        let to_a: FxHashMap<&str, &str> = signature
            .names
            .iter()
            .map(|(&ours, &theirs)| (theirs, ours))
            .collect();
        for set in RUNS {
            let ([inputs, theirs], (reference, exact)) = (&sets[set], &references[set]);
            let mut results = b.run(theirs).map_err(Side::B.blamed())?;
            let rename = |values: &NamedData| {
                values.renamed(|name| to_a.get(name).copied().unwrap_or(name).into())
            };
            (results.mutated, results.gradients) =
                (rename(&results.mutated), rename(&results.gradients));
            let tree = |side: &Results| tree(side, [reference, &results], inputs);
            let same = exact
                .iter()
                .fold(self.same.clone().model_names(true), |same, exact| {
                    same.fp64_ref(tree(exact))
                });
            found.comparison = same.compare(tree(reference), tree(&results));
            (found.runs, found.inputs) = (found.runs + 1, inputs.clone());
            if found.runs == 1 && reference.through_cpu + results.through_cpu > 0 {
                let calls = wording::count(reference.through_cpu + results.through_cpu, "call");
                found.notes.push(format!(
                    "{calls} ran on the CPU, for want of a kernel on the GPU"
                ));
            }
            if !found.comparison.is_same() {
                found.parting = parting::find([&a, &b], [inputs, theirs], &self.same)?;
                break;
            }
        }
        found.note_weak_evidence();
        if found.comparison.is_same() && self.rounds > 0 {
            found.speedup = Some(self.race(&a, &b, &sets[0])?);
        }
        Ok(found)
    }

    /// One set of inputs, under A's names and under B's.
    fn draw(
        &self,
        a: &Subject<'_>,
        b: &Subject<'_>,
        signature: &Signature<'_>,
        set: u64,
    ) -> Result<[NamedData; 2], RunError> {
        let generator = self.generator.clone().seed(self.seed.wrapping_add(set));
        let own = signature
            .specialize(generator.clone())
            .given(self.given.clone());
        let ours = own.draw(a.forward, a.backward).map_err(Side::A.blamed())?;
        let mut shared = self.given.clone();
        shared.merge(&ours);
        let theirs = generator
            .given(signature.for_b(&shared))
            .draw(b.forward, b.backward)
            .map_err(Side::B.blamed())?;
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
        both.map_err(Side::A.blamed())
    }

    fn race(
        &self,
        a: &Subject<'_>,
        b: &Subject<'_>,
        inputs: &[NamedData; 2],
    ) -> Result<Speedup, RunError> {
        let mut times = [Vec::new(), Vec::new()];
        for round in 0..self.rounds {
            // Each goes first in turn, so that neither always finds the caches warm.
            let mut order = [(Side::A, a), (Side::B, b)];
            order.rotate_left(round % 2);
            for (side, subject) in order {
                times[side as usize].push(
                    subject
                        .run(&inputs[side as usize])
                        .map_err(side.blamed())?
                        .elapsed,
                );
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

fn notes(a: &Subject<'_>, b: &Subject<'_>, signature: &Signature<'_>) -> Vec<String> {
    let lists = [
        (
            "only one side reads these attributes, whose values are made up",
            signature.unpaired.clone(),
        ),
        (
            "A's forward saves values that its backward does not take",
            a.unused_saved(),
        ),
        (
            "B's forward saves values that its backward does not take",
            b.unused_saved(),
        ),
    ];
    let note = |(text, names): (&str, Vec<&str>)| {
        format!("{text}: {}", wording::clip(&names.join(", "), 200))
    };
    lists
        .into_iter()
        .filter(|(_, names)| !names.is_empty())
        .map(note)
        .collect()
}

impl Equivalence {
    /// Notes what makes the comparison prove less than it seems to.
    fn note_weak_evidence(&mut self) {
        let with_nans = self
            .comparison
            .verdicts
            .iter()
            .filter(|verdict| verdict.shared_nans > 0)
            .count();
        if with_nans > 0 {
            self.notes.push(format!(
                "both sides have NaNs in {}, which prove nothing",
                wording::count(with_nans, "result")
            ));
        }
        if self.comparison.verdicts.is_empty() {
            self.notes
                .push("neither side returns or mutates anything".into());
        }
    }

    /// Whether no difference was found, and the counts are as expected.
    pub fn holds(&self) -> bool {
        self.comparison.is_same() && self.unmet.is_empty()
    }
}

impl fmt::Display for Equivalence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.comparison.fmt(f)?;
        self.unmet
            .iter()
            .try_for_each(|unmet| writeln!(f, "{unmet}"))
    }
}

impl Side {
    fn blamed(self) -> impl Fn(eval::Error) -> RunError {
        move |error| RunError { side: self, error }
    }
}

impl fmt::Display for RunError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "in {:?}: {}", self.side, self.error)
    }
}

impl std::error::Error for RunError {}
