//! Decides whether two versions of a function compute the same. Start at [`Study::compare`].
//!
//! 1. [`program`] gives both one functional form.
//! 2. [`matching`] pairs their values, by equal calls or by the proofs of [`algebra`]. What is left are windows.
//! 3. [`search`] runs each window alone, and a difference that it finds is then looked for on the whole.
//!
//! Invariants:
//! - `Proved` rests on no run and no guess.
//! - `Differs` comes with inputs of the whole graphs, or with results of different types.

mod algebra;
mod edges;
mod examine;
mod excerpt;
mod findings;
mod matching;
mod one_sided;
pub(crate) mod pairing;
mod program;
mod running;
mod search;
pub(crate) mod sharding;
mod whole;

use std::sync::Mutex;

use rustc_hash::FxHashMap;

use self::examine::Examiner;
pub(crate) use self::findings::{
    Change, EdgeFound, Findings, Mismatch, Obstacle, Place, Unconfirmed, Witness,
};
pub use self::findings::{EdgeKind, Grade, Side};
use self::matching::Matching;
use self::pairing::{At, Pairing, Version};
use self::program::{Interface, Kind, Program, StepId, Token};
pub(crate) use self::search::Tolerance;
use self::search::{Goal, Searched};
use crate::base::wording::{clip, commas};
use crate::config::Config;
use crate::engines::eval::{NamedData, Runner};
use crate::ir::meta::{TensorType, Value};

/// Up to this many steps, a guess that led nowhere is taken back and the matching repeated, so many times.
const SECOND_GUESS_STEPS: usize = 2000;
const SECOND_GUESSES: usize = 4;

/// What has been found for each distinct window. Comparisons that share it must have one seed.
#[derive(Default)]
pub(crate) struct Solved(Mutex<FxHashMap<(Vec<Token>, Goal), Searched>>);

/// How versions are compared.
#[derive(Clone, Copy)]
pub(crate) struct Study<'s> {
    pub(crate) seed: u64,
    pub(crate) runner: &'s Runner,
    /// Custom operators, and the edges that are ignored.
    pub(crate) config: &'s Config,
    /// Values of inputs and constants, by A's names.
    pub(crate) given: &'s NamedData,
    /// Values of A's symbols, for whatever is run.
    pub(crate) symbols: &'s [(String, i64)],
    /// What the user accepts in the results, beyond rounding.
    pub(crate) tolerance: Option<Tolerance<'s>>,
    pub(crate) solved: &'s Solved,
}

impl Study<'_> {
    /// `None` if a graph has no end, or a backward takes what its forward does not give.
    pub(crate) fn compare(
        &self,
        versions: [Version<'_>; 2],
        pairing: &Pairing,
    ) -> Option<Findings> {
        let (program, interface) = Program::new(versions, pairing, self.config)?;
        let (mut findings, mut unguessed) = self.attempt(&program, &interface, &[]);
        // One difference may make up for another, which only a window around both shows.
        for _ in (0..SECOND_GUESSES).filter(|_| program.len() <= SECOND_GUESS_STEPS) {
            if !matches!(findings.unconfirmed, Some(Unconfirmed::NotFound)) || unguessed.is_empty()
            {
                break;
            }
            let (wider, guessed) = self.attempt(&program, &interface, &unguessed);
            if wider.grade != Grade::Unknown {
                findings = wider;
            } else if guessed.is_empty() {
                break;
            }
            unguessed.extend(guessed);
        }
        findings
            .edges
            .extend(edges::of_results(versions, pairing, &program));
        findings
            .edges
            .extend(edges::of_inputs(&program, &interface));
        findings.edges.retain(|edge| self.reports(edge.kind));
        let place = |At { stage, node }| Place {
            stage,
            calls: [].into(),
            node,
        };
        findings
            .counterparts
            .extend(pairing.inputs.iter().map(|both| both.map(place)));
        findings.counterparts.push(interface.ends.clone());
        findings
            .notes
            .extend(assumptions(&program, &interface, self.given));
        Some(findings)
    }

    fn reports(&self, kind: EdgeKind) -> bool {
        self.config.reports(kind.code())
    }

    /// Also gives the steps of B whose guess made a window that differs alone.
    fn attempt(
        &self,
        program: &Program<'_>,
        interface: &Interface,
        unguessed: &[StepId],
    ) -> (Findings, Vec<StepId>) {
        let matching = Matching::new(program, interface, unguessed);
        let mut examiner = Examiner::new(self, &matching, interface);
        examiner.examine_all();
        examiner.findings.retyped = retyped(program, interface);
        examiner.findings.counterparts = matching.counterparts();
        examiner.conclude();
        let is_inner = |id: &StepId| interface.outputs.iter().all(|it| it.steps[1] != *id);
        let guessed = examiner
            .differing_roots()
            .map(|[_, theirs]| theirs)
            .filter(is_inner)
            .collect();
        (examiner.findings, guessed)
    }
}

/// The results whose types differ whatever the inputs.
fn retyped(program: &Program<'_>, interface: &Interface) -> Vec<usize> {
    let differ = |[a, b]: [&Value; 2]| match (a, b) {
        (Value::Tensor(ours), Value::Tensor(theirs)) => {
            let is_plain = program.symbols.is_plain(a) && program.symbols.is_plain(b);
            let is_reshaped = ours.rank() != theirs.rank()
                || (is_plain && !ours.could_have_shape(theirs.shape()));
            ours.dtype != theirs.dtype || is_reshaped
        }
        (Value::Tensor(_), other) | (other, Value::Tensor(_)) => other.is_known(),
        _ => false,
    };
    let types = interface
        .outputs
        .iter()
        .map(|outputs| outputs.steps.map(|id| program.value(id)));
    let differing = types.enumerate().filter(|(_, types)| differ(*types));
    differing.map(|(place, _)| place).collect()
}

/// A type without what does not have to agree.
pub(crate) fn bare(value: &Value) -> String {
    match value {
        Value::Tensor(tensor) => {
            TensorType::new(tensor.dtype, tensor.shape().into(), None, None).to_string()
        }
        other => other.to_string(),
    }
}

fn assumptions(program: &Program<'_>, interface: &Interface, given: &NamedData) -> Vec<String> {
    let mut notes = Vec::new();
    let shared = program
        .ids()
        .filter(|&id| *program.kind(id) == Kind::Constant { is_shared: true });
    let names = Vec::from_iter(
        shared
            .map(|id| program.node(id).name())
            .filter(|name| given.get(name).is_none()),
    );
    if !names.is_empty() {
        let names = commas(&names).to_string();
        notes.push(format!(
            "constants that the dumps do not print are taken to be equal where their names are: {}",
            clip(&names, 200)
        ));
    }
    let bound = Vec::from_iter(
        program
            .symbols
            .specialised()
            .into_iter()
            .map(|(name, size)| format!("{name} = {size}")),
    );
    if !bound.is_empty() {
        notes.push(format!(
            "the inputs only agree where {}, so no other sizes were compared",
            commas(&bound)
        ));
    }
    if interface.outputs.is_empty() && interface.effects.iter().all(Vec::is_empty) {
        notes.push("neither side returns or mutates a tensor".into());
    }
    notes
}
