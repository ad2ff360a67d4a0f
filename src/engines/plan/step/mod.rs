//! A whole step: a sequence of graphs, and the parameters, gradients and optimizer around them. Start at [`WholeStep::run`].
//!
//! Invariants:
//! - What the plan leaves open counts as little as it can. So a partial step may be over a limit, and never fits.
//! - Every change that [`ways_out`] tries is one that a plan can state.

mod edits;
mod ledger;
mod optimizer;
mod outcome;
mod reading;
mod schedule;
pub(crate) mod ways_out;
mod weights;

use std::path::PathBuf;

pub(crate) use ledger::{Moment, Purpose};
use optimizer::Optimizer;
pub(crate) use outcome::{Outcome, Setting, StageOutcome};

use super::Field;
use crate::ir::OrderedMap;
use crate::ir::meta::DType;

#[derive(Clone)]
pub(crate) struct WholeStep {
    /// In the order of the forward, and so of the stages.
    pub(crate) pieces: Vec<Piece>,
    sharding: Sharding,
    optimizer: Option<Optimizer>,
    pub(crate) micro_batches: usize,
    /// Whether a pipeline runs all forwards before any backward.
    is_gpipe: bool,
    /// The symbols that are one size, by its name.
    pub(crate) sizes: OrderedMap<String, Vec<String>>,
    /// What the plan itself says that it lacks.
    missing: Vec<String>,
    /// Whether it stands for a plan of one graph, which asks nothing about the rest of the step.
    is_one_graph: bool,
    field: Field,
}

/// One graph with its backward, or code that has none.
#[derive(Clone)]
pub(crate) struct Piece {
    pub(crate) name: String,
    pub(crate) body: Body,
    pub(crate) repeat: usize,
    pub(crate) stage: usize,
    /// The names of the inputs that each repetition has its own copy of.
    parameters: Vec<String>,
    keeps_gathered: bool,
    /// The scopes that the backward runs again, and in how many of the first repetitions.
    recomputed: Vec<String>,
    recomputed_repeats: usize,
    regathers: bool,
    has_narrow_logits: bool,
    field: Field,
}

#[derive(Clone)]
pub(crate) enum Body {
    /// The forward's file, and the backward's.
    Graphs(PathBuf, Option<PathBuf>),
    /// On the user's word.
    Stated {
        parameters: i64,
        dtype: DType,
        saved: i64,
        working: i64,
    },
}

#[derive(Clone, Copy)]
struct Sharding {
    shards: i64,
    replicas: i64,
    /// How far apart the ranks of two shards are.
    stride: i64,
    /// That of the stored parameters and that of the sum of gradients, unless it is the graphs' own.
    dtype: Option<DType>,
    reduce_dtype: Option<DType>,
    /// Whether gradients are summed over the ranks only after the last micro-batch.
    reduces_once: bool,
}

impl WholeStep {
    pub(crate) fn stages(&self) -> usize {
        self.pieces.last().map_or(0, |piece| piece.stage) + 1
    }

    /// The micro-batches whose forward a stage has run when it begins its first backward.
    pub(crate) fn in_flight(&self, stage: usize) -> usize {
        match self.is_gpipe {
            true => self.micro_batches,
            false => self.micro_batches.min(self.stages() - stage),
        }
    }
}
