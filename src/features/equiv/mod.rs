//! Asks whether two graphs, or one on two devices, compute the same thing. Start at [`equiv`].

pub(crate) mod command;
mod devices;
mod equivalence;
pub(crate) mod report;
mod sampling;
pub(crate) mod signature;
mod speedup;
mod subject;

use std::fmt;

pub use self::equivalence::{Edge, Equivalence, Parting};
use self::signature::Signature;
pub use self::speedup::Speedup;
pub use self::subject::Subject;
use crate::base::diag::Code;
use crate::config::Config;
use crate::engines::equivalence::pairing::{Pairing, Version};
use crate::engines::equivalence::{EdgeKind, Findings, Grade, Side, Solved, Study};
use crate::engines::eval::{self, DEFAULT_SEED, Generator, NamedData, Tensor};
use crate::features::count::{Expected, count};
use crate::features::same::Same;
use crate::infer::{Typed, infer_with};
use crate::ir::names::uncompiled;

/// Compares the results of two graphs, and what they write to their inputs, with the default options of [`Equiv`].
///
/// ```
/// use fxi::testing::{Grade, equiv};
///
/// let load = |path| fxi::Source::read(path).map(|source| fxi::parse(&source).graphs.remove(0));
/// let (before, after) = (load("corpus/compare/before.py")?, load("corpus/compare/after.py")?);
/// assert_eq!(equiv(&before, &before)?.verdict, Grade::Proved);
///
/// let found = equiv(&before, &after)?;
/// assert_eq!(found.comparison.differences().next().unwrap().path, "mutated arg1_1");
/// assert_eq!(after[found.parting.unwrap().b].name(), "copy__1");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If either has an error, or a backward does not belong to its forward.
pub fn equiv<'a>(
    a: impl Into<Subject<'a>>,
    b: impl Into<Subject<'a>>,
) -> Result<Equivalence, RunError> {
    Equiv::new().compare(a, b)
}

/// For the test of a pass: requires that [`equiv`] proves or tests the two to be the same, with no edge.
///
/// # Panics
/// If it does not. The message has the difference, and the nodes at which it begins.
#[track_caller]
pub fn assert_equivalent<'a>(before: impl Into<Subject<'a>>, after: impl Into<Subject<'a>>) {
    let (before, after) = (before.into(), after.into());
    match equiv(before.clone(), after.clone()) {
        Ok(found) if found.holds() => {}
        Ok(found) => {
            let lines = found
                .parting
                .iter()
                .flat_map(|parting| parting.lines([&before, &after]));
            panic!(
                "the graphs are not shown to be equivalent\n{found}{}",
                String::from_iter(lines)
            )
        }
        Err(error) => panic!("the graphs cannot be compared: {error}"),
    }
}

/// How two subjects are compared.
#[derive(Clone, Debug)]
pub struct Equiv {
    /// `None` leaves it to rounding.
    same: Option<Same>,
    generator: Generator,
    given: NamedData,
    seed: u64,
    fp64: bool,
    rounds: usize,
    expected: Expected,
    config: Config,
    /// Whether both run whole even on one device.
    must_run: bool,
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
        Equiv {
            same: None,
            generator: Generator::new(),
            given: NamedData::new(),
            seed: DEFAULT_SEED,
            fp64: false,
            rounds: 0,
            expected: Expected::default(),
            config: Config::default(),
            must_run: false,
        }
    }
}

impl Equiv {
    /// Takes only rounding for no difference, and reports every edge.
    pub fn new() -> Equiv {
        Equiv::default()
    }

    /// What counts as the same, in place of rounding. Both subjects then also run whole, on two sets of inputs.
    pub fn same(self, same: Same) -> Equiv {
        Equiv {
            same: Some(same),
            ..self
        }
    }

    /// The values of A's symbols, and how inputs are drawn when the subjects run whole.
    pub fn generator(self, generator: Generator) -> Equiv {
        Equiv { generator, ..self }
    }

    /// Values that inputs and attributes have in every run, under A's names.
    pub fn given(self, given: NamedData) -> Equiv {
        Equiv { given, ..self }
    }

    /// The seed of the search.
    pub fn seed(self, seed: u64) -> Equiv {
        Equiv { seed, ..self }
    }

    /// Also runs both whole and A in `f64`, and passes floats that are about as near to that as A's own are.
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

    /// Leaves out the edges of one more kind.
    pub fn ignore(mut self, kind: EdgeKind) -> Equiv {
        self.config.ignore.push(kind.code());
        self
    }

    /// The custom operators, and the kinds of edge that are ignored in place of any so far.
    pub fn config(self, config: Config) -> Equiv {
        Equiv { config, ..self }
    }

    /// Holds `b` to `a`.
    ///
    /// # Errors
    /// If either has an error, or has to run whole and cannot.
    pub fn compare<'a>(
        &self,
        a: impl Into<Subject<'a>>,
        b: impl Into<Subject<'a>>,
    ) -> Result<Equivalence, RunError> {
        let (a, b) = (a.into(), b.into());
        let signature = Signature::new(&a, &b);
        let mut found = match signature.mismatches.is_empty() {
            true => self.of_paired([&a, &b], &signature)?,
            false => Equivalence::of_unpaired(signature.mismatches.clone()),
        };
        found.unmet = self.expected.check(&count(b.graphs()));
        found.notes.extend(subject::notes([&a, &b]));
        found.speedup = match (self.rounds, found.verdict.passes()) {
            (0, _) => None,
            (_, true) => Some(self.race([&a, &b], &signature)?),
            (_, false) => Some(Speedup::wrong()),
        };
        Ok(found)
    }

    fn of_paired(
        &self,
        subjects: [&Subject<'_>; 2],
        signature: &Signature<'_>,
    ) -> Result<Equivalence, RunError> {
        let inferences = subjects
            .map(|it| Vec::from_iter(it.graphs().map(|graph| infer_with(graph, &self.config))));
        let versions = [0, 1].map(|side| Version {
            forward: Typed::new(subjects[side].forward, &inferences[side][0]),
            backward: subjects[side]
                .backward
                .map(|graph| Typed::new(graph, &inferences[side][1])),
        });
        let inputs = [0, 1].map(|side| subjects[side].paired_inputs(subjects[1 - side]));
        let is_sound = versions.iter().all(|it| it.is_well_typed() && it.is_fed());
        let findings = match is_sound.then(|| Pairing::of_inputs(versions, inputs)) {
            Some(Ok(pairing)) => self.study(subjects, versions, pairing),
            Some(Err(unpaired)) => {
                return Ok(Equivalence::of_unpaired(vec![signature::of_counts(
                    &unpaired,
                )]));
            }
            None => None,
        };
        let is_studied = findings.is_some();
        let mut found = Equivalence::of(findings.unwrap_or_default(), versions);

        let must_run = self.must_run
            || !is_studied
            || subjects[0].runner.device() != subjects[1].runner.device();
        let may_run = self.same.is_some() || self.fp64 || self.generator.is_particular();
        if found.findings.witness.is_none() && (must_run || may_run) {
            match self.sample(subjects, signature) {
                Ok(sample) => found.add_sample(sample, versions),
                Err(RunError { error, .. }) if !must_run && error.code() == Code::CannotRun => {
                    found
                        .notes
                        .push(format!("the graphs did not run whole, since {error}"));
                }
                Err(error) => return Err(error),
            }
        }
        Ok(found)
    }

    fn study(
        &self,
        [a, b]: [&Subject<'_>; 2],
        versions: [Version<'_>; 2],
        mut pairing: Pairing,
    ) -> Option<Findings> {
        let mut given = pairing.add_constants([&a.constants, &b.constants]);
        given.merge(&self.given.renamed(|name| uncompiled(name).into()));
        let same = self.same.clone().map(|same| same.equal_nan(true));
        let accepts = |ours: &Tensor, theirs: &Tensor| {
            same.iter()
                .all(|same| same.compare(ours.clone(), theirs.clone()).is_same())
        };
        let study = Study {
            seed: self.seed,
            runner: &a.runner.clone().backend(eval::Backend::Cpu),
            config: &self.config,
            given: &given,
            symbols: &self.generator.bound_symbols(),
            tolerance: same.is_some().then_some(&accepts),
            solved: &Solved::default(),
        };
        study.compare(versions, &pairing)
    }
}

impl Equivalence {
    /// Whether the graphs are proved or tested to be the same, with no edge, and the counts are as expected.
    pub fn holds(&self) -> bool {
        self.verdict <= Grade::Tested && self.edges.is_empty() && self.unmet.is_empty()
    }
}

fn blamed(side: Side) -> impl Fn(eval::Error) -> RunError {
    move |error| RunError { side, error }
}

impl fmt::Display for RunError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "in {:?}: {}", self.side, self.error)
    }
}

impl std::error::Error for RunError {}
