//! What a comparison found.

use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use crate::base::diag::Code;
use crate::engines::eval::{Data, NamedData};
use crate::infer::Typed;
use crate::ir::{Graph, Name, NodeId};

/// One of the two subjects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The reference.
    A,
    /// The one that is held to it.
    B,
}

/// How far two graphs are known to compute the same, for every finite input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Grade {
    /// They are equal by definitions and identities alone, up to rounding.
    Proved,
    /// Every node that is not matched ran, and a search found no difference.
    Tested,
    /// Something that is not matched could not run, or differs only when it is taken alone.
    #[default]
    Unknown,
    /// There are inputs on which they differ.
    Differs,
}

/// A way in which two graphs that compute the same can still behave differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum EdgeKind {
    /// B treats a NaN or an infinity otherwise, or overflows where A does not.
    NonFinite,
    /// B gives a zero the other sign.
    SignedZero,
    /// B drops or adds a cast to a narrower dtype.
    Precision,
    /// A result shares memory on one side only.
    Aliasing,
    /// A result has other strides, or an input is left with others.
    Layout,
    /// B accepts what A refuses, or the reverse.
    Raises,
}

/// A node as it was written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    /// 0 for the forward, and 1 for the backward.
    pub(crate) stage: usize,
    /// Each call that leads into a subgraph, with that subgraph's name.
    pub(crate) calls: Arc<[(NodeId, Name)]>,
    pub(crate) node: NodeId,
}

/// Inputs, and what each side makes of them.
#[derive(Clone, Debug)]
pub(crate) struct Witness {
    pub(crate) inputs: NamedData,
    /// What kind of values they are: `whole numbers`.
    pub(crate) recipe: &'static str,
    /// In the order of the results. A side that raises has one, which is the message.
    pub(crate) mismatches: Vec<Mismatch>,
    /// Whether the sizes are smaller than the graphs'.
    pub(crate) is_shrunk: bool,
    /// What ran. Both take the inputs in their order.
    pub(crate) graphs: Arc<[Graph; 2]>,
}

#[derive(Clone, Debug)]
pub(crate) struct Mismatch {
    /// The place among the results.
    pub(crate) result: usize,
    pub(crate) values: [Result<Data, String>; 2],
    /// The worst element, in row-major order, unless the types differ.
    pub(crate) element: Option<usize>,
    pub(crate) differing: usize,
}

/// A stretch in which the two sides are written differently.
#[derive(Clone, Debug)]
pub(crate) struct Change {
    /// `Differs` if it does so when taken alone.
    pub(crate) grade: Grade,
    pub(crate) nodes: [Vec<Place>; 2],
    /// Where it shows first.
    pub(crate) parting: [Place; 2],
    /// Why it is unknown.
    pub(crate) obstacle: Option<Obstacle>,
    /// On the stretch alone.
    pub(crate) witness: Option<Witness>,
    /// The definitions that its proof used.
    pub(crate) rules: Vec<&'static str>,
}

#[derive(Clone, Debug)]
pub(crate) enum Obstacle {
    CannotRun(String),
    TooLarge,
    /// Every run raised, or gave only NaNs.
    NoResult,
    Constant(Name),
    /// The sides do not make the same draws, or the same calls that act outside the graph.
    Order,
    /// The sides draw in different forms, so the same numbers may mean other things.
    Draws,
    /// A subgraph that it runs differs when taken alone, or is unknown.
    Body,
}

#[derive(Clone, Debug)]
pub(crate) struct EdgeFound {
    pub(crate) kind: EdgeKind,
    /// Empty if the witness says it all.
    pub(crate) message: String,
    /// Whether a result of B shares memory where A's does not.
    pub(crate) adds_sharing: bool,
    pub(crate) at: [Place; 2],
    pub(crate) witness: Option<Witness>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Findings {
    pub(crate) grade: Grade,
    /// In the order of B.
    pub(crate) changes: Vec<Change>,
    pub(crate) edges: Vec<EdgeFound>,
    /// Nodes that stand for each other. Behind a change that is not proved, their values may differ.
    pub(crate) counterparts: Vec<[Place; 2]>,
    /// The name of each value that was compared, and its type on each side.
    pub(crate) results: Vec<(String, [String; 2])>,
    /// On the whole graphs.
    pub(crate) witness: Option<Witness>,
    /// The places of the results whose dtypes or shapes differ.
    pub(crate) retyped: Vec<usize>,
    /// Why a difference that a stretch has alone was not shown on the whole graphs.
    pub(crate) unconfirmed: Option<Unconfirmed>,
    /// On how many sets of inputs the whole graphs ran.
    pub(crate) runs: usize,
    /// What the verdict rests on, and what was not examined.
    pub(crate) notes: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) enum Unconfirmed {
    NotFound,
    Stopped(Obstacle),
}

impl Side {
    pub(crate) const BOTH: [Side; 2] = [Side::A, Side::B];
}

impl Grade {
    /// The word in reports: `proved`.
    pub fn name(self) -> &'static str {
        match self {
            Grade::Proved => "proved",
            Grade::Tested => "tested",
            Grade::Unknown => "unknown",
            Grade::Differs => "differs",
        }
    }

    pub(crate) fn passes(self) -> bool {
        self <= Grade::Tested
    }
}

impl EdgeKind {
    /// The word in reports and for `--ignore`: `signed-zero`.
    pub fn name(self) -> &'static str {
        self.code().name()
    }

    pub(crate) fn code(self) -> Code {
        match self {
            EdgeKind::NonFinite => Code::NonFinite,
            EdgeKind::SignedZero => Code::SignedZero,
            EdgeKind::Precision => Code::Precision,
            EdgeKind::Aliasing => Code::Aliasing,
            EdgeKind::Layout => Code::Layout,
            EdgeKind::Raises => Code::Raises,
        }
    }
}

impl Place {
    /// The graph or subgraph that the node is in, given that of its stage.
    pub(crate) fn graph<'a>(&self, stage: Typed<'a>) -> Typed<'a> {
        (self.calls.iter()).fold(stage, |outer, (_, name)| {
            outer.subgraph(name).unwrap_or(outer)
        })
    }

    /// The node of the stage's own graph: this one, or the call that leads to it.
    pub(crate) fn outermost(&self) -> NodeId {
        self.calls.first().map_or(self.node, |&(call, _)| call)
    }
}

impl Findings {
    /// The first stretch that differs alone, or else the first that is unknown.
    pub(crate) fn parting(&self) -> Option<&Change> {
        let first = |grade| self.changes.iter().find(|change| change.grade == grade);
        let retypes = self
            .changes
            .iter()
            .find(|change| change.grade != Grade::Proved);
        first(Grade::Differs)
            .or(first(Grade::Unknown))
            .or(retypes)
            .filter(|_| !self.grade.passes())
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Obstacle::CannotRun(reason) => f.write_str(reason),
            Obstacle::TooLarge => {
                f.write_str("it is too large to run, and no smaller sizes fit it")
            }
            Obstacle::NoResult => f.write_str("every run raised or gave only NaNs"),
            Obstacle::Constant(name) => write!(
                f,
                "the dump does not print the constant `{name}`; `fxi.capture` saves it, and `equiv` takes it with `--inputs`"
            ),
            Obstacle::Order => f.write_str(
                "the two do not draw, communicate or call unknown operators in the same order; declare custom operators in fxi.toml",
            ),
            Obstacle::Draws => {
                f.write_str("the two make their random numbers in ways that cannot be paired")
            }
            Obstacle::Body => f.write_str("a subgraph that it runs was not shown to be the same"),
        }
    }
}
