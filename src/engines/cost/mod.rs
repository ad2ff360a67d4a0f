//! FLOPs, bytes moved and live memory, call by call. Start at [`cost`].
//!
//! Live bytes are those of eager execution in the order of the text, and [`footprint`] adds what a device needs
//! beyond them. What a composite operator holds while it runs is a storage of that one step.
//! Every figure is a [`Dim`]: a number, a formula, or unknown, and never 0 for want of a size.

mod allocator;
mod breakdown;
mod contraction;
mod data_bounds;
pub(crate) mod exchanges;
mod flops;
pub(crate) mod footprint;
mod frame;
mod fused;
mod hardware;
mod intermediates;
mod limit;
mod local;
mod nested;
pub(crate) mod outline;
mod results;
mod roofline;
mod saved;
pub(crate) mod snapshot;
mod time;
mod timeline;
mod traffic;
mod walk;
mod workspace;
pub(crate) mod written_steps;

use std::fmt;
use std::ops::Range;

use rustc_hash::FxHashSet;

pub(crate) use breakdown::{Group, Key};
pub(crate) use flops::has_formula;
pub(crate) use footprint::{Footprint, Machine};
pub(crate) use hardware::Hardware;
pub(crate) use limit::{Doubt, Fit};
pub(crate) use nested::runs_triton_kernel;
pub(crate) use roofline::Roofline;
use saved::Saved;
pub(crate) use time::{Clock, Prediction};
pub use timeline::Peak;
pub(crate) use timeline::{magnitude, split};

use self::walk::Walk;
use crate::engines::distributed::dtensor::Mesh;
use crate::engines::scope::{Scope, Scopes};
use crate::infer::{Inference, Site};
use crate::ir::meta::{Device, TensorType};
use crate::ir::sym::Dim;
use crate::ir::{Graph, NodeId};

/// What running a graph takes: its calls in order, and the storages that they make and read.
#[derive(Clone, Debug, Default)]
pub struct Cost<'a> {
    steps: Vec<Step<'a>>,
    storages: Vec<Storage<'a>>,
    /// Those that exist with some layouts, devices or versions of PyTorch. They are no part of the peak.
    possible: Vec<Storage<'a>>,
    /// What each step reads and writes, one step after another.
    accesses: Vec<Access>,
    /// By id, the step of each call of the first graph.
    by_node: Vec<Option<u32>>,
    /// By phase, the results with their storages. Those that a forward only saves are not among them.
    returned: [Vec<(Site<'a>, usize)>; 2],
    has_backward: bool,
    estimated: bool,
    /// Whether lines of a graph were left out, cut off or not understood.
    is_incomplete: bool,
}

/// One call. Those of a subgraph are steps too, and come before the call that runs them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Step<'a> {
    /// The node.
    pub site: Site<'a>,
    /// The module that it belongs to.
    pub scope: Scope,
    /// The half of a training step that it is in. A lone graph is a forward one.
    pub phase: Phase,
    /// Its own FLOPs, in all rounds of the loops around it. `None` if it has no formula and is not known to be cheap.
    pub flops: Option<Dim>,
    /// The bytes that it reads and writes, in all rounds.
    pub bytes_moved: Dim,
    /// How often the loops around it run it.
    pub(crate) rounds: Dim,
    /// Whether it may hold memory that is not counted.
    is_unmeasured: bool,
    /// Whether it is a collective that runs until it is waited for.
    is_awaited: bool,
    /// If it has been fused, the last step of its region, which carries the bytes of them all.
    kernel: Option<usize>,
    /// The first step of its subgraphs, or else itself.
    pub(crate) first: usize,
    accesses: Range<usize>,
}

/// One storage.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Storage<'a> {
    /// Its size.
    pub bytes: Dim,
    /// The input, attribute or call that it comes from.
    pub maker: Site<'a>,
    /// The tensor that it was made for, if that is known. The working memory of a call has none.
    pub tensor: Option<&'a TensorType>,
    /// What it is for.
    pub role: Role,
    /// The steps during which it is live.
    pub live: Range<usize>,
    /// The last step that reads any view of it.
    pub last_reader: Option<usize>,
    /// The graph that its maker is in.
    pub(crate) phase: Phase,
    device: Option<Device>,
}

/// What a storage is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Role {
    /// An input, a parameter or a tensor attribute.
    Input,
    /// Made by the forward graph of a training step.
    Activation,
    /// Handed to the backward graph of a training step, or returned by it.
    Gradient,
    /// What the optimizer keeps for a trained parameter.
    OptimizerState,
    /// Returned by a lone graph.
    Output,
    /// Anything else.
    Temporary,
}

/// A half of a training step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Phase {
    /// The graph that computes the results.
    Forward,
    /// The graph that computes the gradients.
    Backward,
}

/// A step's use of a storage.
#[derive(Clone, Copy, Debug)]
struct Access {
    storage: usize,
    bytes: Dim,
    writes: bool,
}

/// A graph that is ready to be walked.
#[derive(Clone, Copy)]
pub(crate) struct Part<'a, 's> {
    pub(crate) graph: &'a Graph,
    pub(crate) inference: &'a Inference,
    pub(crate) scopes: &'s Scopes,
}

/// Works out what `graph`, whose values are `inference`, costs. For numbers in place of formulas,
/// and for a graph of PyTorch's Python API, [`bind`](crate::engines::binding::bind) it first. The figures of a sharded DTensor are unknown.
///
/// ```
/// let source = fxi::Source::from_text(r#"
/// def forward(self, x: "f32[4, 8][8, 1]cpu", w: "f32[8, 6][6, 1]cpu"):
///     mm = torch.ops.aten.mm.default(x, w)
///     t = torch.ops.aten.t.default(mm)
///     reshape = torch.ops.aten.reshape.default(t, [24])
///     relu = torch.ops.aten.relu.default(reshape)
///     return (relu,)
/// "#)?;
/// let graph = &fxi::parse(&source).graphs[0];
/// let inference = fxi::infer(graph);
/// let cost = fxi::analysis::cost(graph, &inference);
/// assert_eq!(cost.flops().as_int(), Some(384));
/// assert_eq!(cost.timeline(), [416, 416, 512, 512].map(fxi::Dim::from));
/// assert_eq!(cost.steps()[cost.peak().step.unwrap()].site.node().name(), "reshape");
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn cost<'a>(graph: &'a Graph, inference: &'a Inference) -> Cost<'a> {
    Cost::of_parts(
        Part {
            graph,
            inference,
            scopes: &Scopes::new(graph, inference),
        },
        None,
        &Mesh::default(),
    )
}

impl<'a> Cost<'a> {
    /// With `backward`, the two graphs are one training step.
    pub(crate) fn of_parts(
        forward: Part<'a, '_>,
        backward: Option<Part<'a, '_>>,
        mesh: &Mesh,
    ) -> Cost<'a> {
        let mut cost = Walk::run(forward, backward);
        cost.localise(mesh);
        cost
    }

    /// The calls, in the order in which they run.
    pub fn steps(&self) -> &[Step<'a>] {
        &self.steps
    }

    /// The storages, in the order in which they appear.
    pub fn storages(&self) -> &[Storage<'a>] {
        &self.storages
    }

    /// The steps of a node of the graph: those of its subgraphs, and last its own. Empty unless it is a call.
    pub fn steps_of(&self, node: NodeId) -> Range<usize> {
        let own = self
            .by_node
            .get(node.index())
            .copied()
            .flatten()
            .map(|step| step as usize);
        own.map_or(0..0, |own| self.steps[own].first..own + 1)
    }

    /// The FLOPs of the steps that have a formula. It is a lower bound if some [`Step::flops`] is `None`.
    pub fn flops(&self) -> Dim {
        self.steps.iter().filter_map(|step| step.flops).sum()
    }

    /// The bytes that all steps read and write.
    pub fn bytes_moved(&self) -> Dim {
        self.steps.iter().map(|step| step.bytes_moved).sum()
    }

    /// Whether a storage's size, or what shares it, had to be assumed for want of strides or of a rule.
    pub fn is_estimate(&self) -> bool {
        self.estimated
    }

    /// Whether [`Cost::flops`] leaves out no call.
    pub(crate) fn is_counted_in_full(&self) -> bool {
        self.steps.iter().all(|step| step.flops.is_some())
    }

    pub(crate) fn has_derived_scopes(&self) -> bool {
        self.steps.iter().any(|step| step.scope.is_derived())
    }

    /// Keeps `bytes` for each element of the gradients that `backward` returns, throughout, but for those in `except`.
    pub(crate) fn add_optimizer_state(
        &mut self,
        backward: Part<'a, '_>,
        bytes: i64,
        except: &FxHashSet<String>,
    ) {
        for id in crate::infer::typed::site::results(backward.graph)
            .iter()
            .filter_map(|result| result.as_node())
        {
            let maker = Site::new(backward.graph, backward.inference, id);
            if let Some(tensor) = maker
                .value()
                .as_tensor()
                .filter(|_| !except.contains(maker.node().name()))
            {
                let (bytes, device, live) =
                    (tensor.numel() * bytes, tensor.device, 0..self.steps.len());
                let (tensor, role, phase) = (Some(tensor), Role::OptimizerState, Phase::Backward);
                self.storages.push(Storage {
                    bytes,
                    maker,
                    tensor,
                    role,
                    live,
                    last_reader: None,
                    phase,
                    device,
                });
            }
        }
    }
}

impl Storage<'_> {
    /// Where it lies, if that is known.
    pub fn device(&self) -> Option<Device> {
        self.device
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Role::Input => "input",
            Role::Activation => "activation",
            Role::Gradient => "gradient",
            Role::OptimizerState => "optimizer state",
            Role::Output => "output",
            Role::Temporary => "temporary",
        })
    }
}

impl Phase {
    pub(crate) const ALL: [Phase; 2] = [Phase::Forward, Phase::Backward];
}

impl fmt::Display for Phase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Phase::Forward {
            "forward"
        } else {
            "backward"
        })
    }
}
