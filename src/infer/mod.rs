//! Gives every node of a graph its type. Start at [`infer`].
//!
//! FX defines each value before its use, so one pass in order is enough. Annotations are claims:
//! a call's type is worked out from its arguments, and then compared.
//!
//! Invariants:
//! - One mistake makes one finding. A rejected call goes on with its annotation. After a wrong
//!   annotation both readings go on, and a later line is reported only if it is wrong on both.
//! - A call that was not inferred is counted as unverified, never as correct.
//! - Nothing here opens a file or allocates a tensor.

mod autocast;
mod claim;
pub(crate) mod domains;
pub(crate) mod higher_order;
mod interpreter;
mod objects;
mod outer_autocast;
mod python;
mod repeats;
mod retype;
pub(crate) mod scalar_function;
mod storage;
mod torch;
pub(crate) mod typed;
mod unbacked;
mod unpacked;
mod variants;

use std::fmt::Display;

use rustc_hash::FxHashMap;

#[cfg(feature = "eval")]
pub(crate) use autocast::switches_autocast;
pub(crate) use higher_order::names as higher_order_names;
pub(crate) use interpreter::Interpreter;
pub(crate) use outer_autocast::spell_out_autocast;
pub(crate) use retype::retype_inputs;
pub(crate) use torch::wrapped_call;
pub(crate) use typed::Typed;
pub use typed::site::Site;

use self::autocast::Autocast;
use crate::base::diag::Diagnostic;
use crate::config::Config;
use crate::ir::meta::Value;
use crate::ir::{Graph, Name, NodeId, OrderedMap, print};
use crate::ops::Values;

/// Where a node's value came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Status {
    /// There was nothing to infer: an input, an attribute or the output.
    Given,
    /// A rule worked it out from the operands.
    Inferred,
    /// The line has an error, and its annotation stands in.
    Rejected,
    /// Unverified: the operator has no rule, and its annotation is trusted.
    NoRule,
    /// Unverified: too little is known of the operands, and the annotation is trusted.
    UnknownOperands,
}

impl Status {
    /// Whether this is a call whose result was not inferred.
    pub fn is_unverified(self) -> bool {
        matches!(self, Status::NoRule | Status::UnknownOperands)
    }
}

/// The value of each node of one graph, and what was found on the way.
#[derive(Clone, Debug, Default)]
pub struct Inference {
    /// By node id. `None` until the node has been visited.
    nodes: Vec<Option<(Value, Status)>>,
    /// By node id.
    callees: Vec<typed::Callee>,
    diagnostics: Vec<Diagnostic>,
    subgraphs: OrderedMap<Name, Inference>,
    /// The region of autocast that the whole graph is in.
    outer_autocast: Option<autocast::Region>,
    /// The ATen calls behind each call of the Python API.
    expansions: FxHashMap<NodeId, torch::Steps>,
    derived: typed::Derived,
}

/// Infers the type of every node from the graph's inputs, and checks each annotation against it.
///
/// ```
/// let source = fxi::Source::from_text(r#"
/// def forward(self, x: "f32[s0, 6][6, 1]cuda:0"):
///     t = torch.ops.aten.t.default(x);  x = None
///     return (t,)
/// "#)?;
/// let graph = &fxi::parse(&source).graphs[0];
/// let inference = fxi::infer(graph);
/// assert_eq!(inference.value(graph.find("t").unwrap()).to_string(), "f32[6, s0][1, 6]cuda:0");
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn infer(graph: &Graph) -> Inference {
    infer_with(graph, &Config::default())
}

/// Like [`infer`], with the custom operators that `config` declares.
pub fn infer_with(graph: &Graph, config: &Config) -> Inference {
    Interpreter::explain(graph, config).inference
}

/// What a subgraph inherits from the place where it is called.
#[derive(Clone, Debug, Default)]
pub(crate) struct Setting {
    config: Config,
    autocast: Autocast,
}

impl Inference {
    /// What is known of a node's result.
    pub fn value(&self, node: NodeId) -> &Value {
        self.entry(node).map_or(&Value::Unknown, |(value, _)| value)
    }

    /// Where that knowledge came from.
    pub fn status(&self, node: NodeId) -> Status {
        self.entry(node)
            .map_or(Status::UnknownOperands, |&(_, status)| status)
    }

    /// The findings in this graph, in the order of its nodes. Those of a subgraph are its own.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The inference for the subgraph with this name.
    pub fn subgraph(&self, name: &str) -> Option<&Inference> {
        self.subgraphs.get(name)
    }

    /// Displays `graph` with the inferred types in place of its annotations. Lines whose type is
    /// only trusted say so in a comment.
    pub fn annotate<'a>(&'a self, graph: &'a Graph) -> impl Display + 'a {
        print::with_types(graph, self)
    }

    fn entry(&self, node: NodeId) -> Option<&(Value, Status)> {
        self.nodes.get(node.index())?.as_ref()
    }
}

impl Values for Inference {
    fn value(&self, node: NodeId) -> &Value {
        self.value(node)
    }
}

impl print::Types for Inference {
    fn value(&self, node: NodeId) -> &Value {
        self.value(node)
    }

    fn remark(&self, node: NodeId) -> Option<&'static str> {
        match self.status(node) {
            Status::Inferred
                if self
                    .expansions
                    .get(&node)
                    .is_some_and(|steps| steps.has_outer_casts) =>
            {
                Some("under autocast, entered outside this graph")
            }
            Status::Given | Status::Inferred => None,
            Status::Rejected => Some("not inferred: this line has an error"),
            Status::NoRule => Some("unverified: no rule"),
            Status::UnknownOperands => Some("unverified: unknown operands"),
        }
    }

    fn of_subgraph(&self, name: &str) -> Option<&dyn print::Types> {
        self.subgraph(name).map(|inference| inference as _)
    }
}
