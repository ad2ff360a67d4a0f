//! A step on each rank, with its data-dependent values supplied by rules. Start at [`Plan::resolve`].
//!
//! Invariants:
//! - A value that nothing supplies is never guessed. It is reported, with a rule that would supply it.
//! - The order of the rules does not matter.

mod document;
mod field;
mod handlers;
mod matching;
mod membership;
mod reading;
mod request;
mod resolve;
pub(crate) mod step;
mod unresolved;
mod usage;

use rustc_hash::FxHashSet;

pub(crate) use document::Notation;
pub use field::{Field, PlanError};
pub use handlers::{Handler, Handlers};
pub use reading::Plan;
pub use request::Request;
pub(crate) use unresolved::{Remedy, RuleInputs, Unresolved};
pub(crate) use usage::Usage;

use crate::base::diag::{Code, Diagnostic};
use crate::engines::binding::{Bound, Symbols};
use crate::engines::cost::{Cost, Part, Phase};
use crate::engines::distributed::dtensor::Mesh;
use crate::engines::scope::Scopes;
use crate::infer::Inference;
use crate::ir::Graph;

/// The graphs that one rank runs in a step, each with its values.
#[derive(Clone, Debug)]
pub struct Program<'a> {
    /// By phase.
    graphs: Vec<(&'a Graph, &'a Inference)>,
    /// Example values, for the symbols that the plan leaves out.
    pub(crate) hints: Symbols,
}

impl<'a> Program<'a> {
    /// A step of one graph.
    pub fn new(graph: &'a Graph, inference: &'a Inference) -> Program<'a> {
        Program {
            graphs: vec![(graph, inference)],
            hints: Symbols::new(),
        }
    }

    /// Makes it a training step, with this graph as its backward.
    #[must_use]
    pub fn with_backward(mut self, graph: &'a Graph, inference: &'a Inference) -> Program<'a> {
        self.graphs.truncate(1);
        self.graphs.push((graph, inference));
        self
    }
}

/// One rank's step, with all values that the plan supplies.
#[derive(Debug)]
pub struct Rank {
    /// By phase.
    pub(crate) parts: Vec<(Bound, Scopes)>,
    pub(crate) symbols: Symbols,
    /// The symbols whose values are only examples.
    pub(crate) hinted: Vec<String>,
    pub(crate) resolutions: Vec<Resolution>,
    pub(crate) unresolved: Vec<Unresolved>,
    /// The assertions and shape rules that the values break, and where the graphs do not match each other or the plan.
    pub(crate) faults: Vec<(Phase, Diagnostic)>,
    pub(crate) optimizer_bytes: Option<i64>,
    pub(crate) mesh: Mesh,
    /// The gradients that are not those of parameters.
    untrained: FxHashSet<String>,
    /// Which parts of the plan this rank has used.
    pub(crate) usage: Usage,
}

/// What one rule has come to in one scope.
#[derive(Clone, Debug)]
pub(crate) struct Resolution {
    pub(crate) rule: String,
    pub(crate) handler: String,
    pub(crate) path: Option<&'static str>,
    pub(crate) scope: String,
    pub(crate) phase: Phase,
    pub(crate) values: Vec<(String, String)>,
}

impl Rank {
    fn parts(&self) -> impl Iterator<Item = Part<'_, '_>> {
        self.parts.iter().map(|(bound, scopes)| Part {
            graph: bound.graph(),
            inference: bound.inference(),
            scopes,
        })
    }

    /// Whether the graphs are of another step or another job, so that their figures would mean nothing.
    pub(crate) fn is_mismatched(&self) -> bool {
        self.faults.iter().any(|(_, finding)| {
            matches!(finding.code(), Code::BackwardMismatch | Code::GroupMismatch)
        })
    }

    /// The step as one timeline.
    pub fn cost(&self) -> Cost<'_> {
        let mut parts = self.parts();
        let (Some(forward), backward) = (parts.next(), parts.next()) else {
            return Cost::default();
        };
        let mut cost = Cost::of_parts(forward, backward, &self.mesh);
        if let Some((backward, bytes)) = backward.zip(self.optimizer_bytes) {
            cost.add_optimizer_state(backward, bytes, &self.untrained);
        }
        cost
    }

    /// The value of a symbol.
    pub fn value(&self, symbol: &str) -> Option<i64> {
        self.symbols.get(symbol).copied()
    }

    /// The values that nothing supplies, and then what the supplied ones break, each with the graph that it is in.
    pub fn diagnostics(&self) -> impl Iterator<Item = (Phase, &Diagnostic)> {
        let unresolved = self
            .unresolved
            .iter()
            .map(|value| (value.phase, &value.finding));
        unresolved.chain(self.faults.iter().map(|(phase, finding)| (*phase, finding)))
    }
}
