//! Cuts a graph into fusible regions, and names each by its hashes. Start at [`partition`].
//!
//! The pattern and shape hashes have the digits of the corpora of eellison/better-benchmark, whose
//! tools get them by tracing each region again in PyTorch. `docs/reference/formats.md` has the rules.

pub(crate) mod border;
mod canonical;
pub(crate) mod collisions;
mod digest;
mod form;
mod fusible;
mod grouping;
mod numbering;
mod pattern_hash;
mod shape_hash;
#[cfg(feature = "eval")]
mod stitch;
mod strict_hash;

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub(crate) use canonical::Canonical;
pub(crate) use digest::digest;
pub(crate) use fusible::is_transparent;
pub(crate) use numbering::target_name;
pub(crate) use pattern_hash::hash_of_stored;
#[cfg(feature = "eval")]
pub(crate) use stitch::stitched;

use self::form::{Form, Forms};
use self::fusible::Fusibility;
use crate::infer::Inference;
use crate::infer::Typed;
use crate::ir::{Graph, NodeId, Target};
use crate::ops::Operator;

/// The regions of one graph, and what became of each of its calls.
#[derive(Clone, Debug)]
pub struct Partitioning {
    regions: Vec<Region>,
    accounting: Accounting,
}

/// Nodes that a compiler could fuse into one kernel.
#[derive(Clone, Debug)]
pub struct Region {
    nodes: Vec<NodeId>,
    /// What each of the nodes calls.
    pub(crate) targets: Vec<Target>,
    form: Arc<Form>,
}

/// Why a region has no pattern hash and no shape hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unhashed {
    /// It has symbolic sizes, for which no hash is agreed.
    Symbolic,
    /// The hashes depend on types or strides that are not known.
    UnknownTypes,
}

/// The number of calls of each target, such as `aten.add.Tensor`, by what became of them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Accounting {
    /// In a region.
    pub fusible_in_partition: BTreeMap<String, usize>,
    /// Views and tuple indexing that no region takes.
    pub fusible_unpartitioned: BTreeMap<String, usize>,
    /// Products, convolutions and whatever else has a kernel of its own.
    pub non_fusible: BTreeMap<String, usize>,
}

/// Finds the regions of `graph`, whose values are `inference`. Subgraphs are not entered.
///
/// ```
/// let source = fxi::Source::from_text(r#"
/// def forward(self, x: "f32[4, 8][8, 1]cuda:0", w: "f32[8, 6][6, 1]cuda:0"):
///     mm = torch.ops.aten.mm.default(x, w)
///     view = torch.ops.aten.reshape.default(mm, [4, 2, 3])
///     var_mean = torch.ops.aten.var_mean.correction(view, [2], correction = 0, keepdim = True)
///     getitem_1 = var_mean[1]
///     sub = torch.ops.aten.sub.Tensor(view, getitem_1)
///     mul = torch.ops.aten.mul.Tensor(sub, 0.5)
///     return (mul,)
/// "#)?;
/// let graph = &fxi::parse(&source).graphs[0];
/// let partitioning = fxi::partition(graph, &fxi::infer(graph));
/// let region = &partitioning.regions()[0];
/// assert_eq!(region.nodes().len(), 5);
/// assert_eq!((region.pattern_hash(), region.shape_hash()), (Some("77ae1a07a82d"), Some("a7d610c4")));
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn partition(graph: &Graph, inference: &Inference) -> Partitioning {
    let typed = Typed::new(graph, inference);
    let fusibility = fusible::classify(graph);
    let groups = grouping::groups(graph, typed.users(), &fusibility);

    let mut grouped = vec![false; graph.id_bound()];
    groups
        .iter()
        .flatten()
        .for_each(|id| grouped[id.index()] = true);
    let [mut inside, mut left_out, mut barriers] = <[FxHashMap<&Target, usize>; 3]>::default();
    for (id, node) in graph.nodes().filter(|(_, node)| node.target.is_call()) {
        let counts = match fusibility[id.index()] {
            _ if grouped[id.index()] => &mut inside,
            Fusibility::Barrier => &mut barriers,
            _ => &mut left_out,
        };
        *counts.entry(&node.target).or_default() += 1;
    }
    let [fusible_in_partition, fusible_unpartitioned, non_fusible] = [inside, left_out, barriers]
        .map(|counts| {
            let mut named = BTreeMap::new();
            counts.into_iter().for_each(|(target, calls)| {
                *named.entry(accounting_name(target)).or_default() += calls
            });
            named
        });
    let accounting = Accounting {
        fusible_in_partition,
        fusible_unpartitioned,
        non_fusible,
    };
    let mut forms = Forms::new(typed);
    let region = |nodes: Vec<NodeId>| Region {
        targets: nodes.iter().map(|&id| graph[id].target.clone()).collect(),
        form: forms.of(&nodes),
        nodes,
    };
    Partitioning {
        regions: groups.into_iter().map(region).collect(),
        accounting,
    }
}

/// Sidecars name Python's operators by the module that implements them.
pub(crate) fn accounting_name(target: &Target) -> String {
    let name = target.to_string();
    if name.starts_with("operator.") {
        format!("_{name}")
    } else {
        name
    }
}

impl Partitioning {
    /// The regions, in the order of their first nodes.
    pub fn regions(&self) -> &[Region] {
        &self.regions
    }

    /// What became of each call.
    pub fn accounting(&self) -> &Accounting {
        &self.accounting
    }
}

impl Region {
    /// Its inputs share storages as this region's do, but may have the ids of an earlier region's.
    pub(crate) fn canonical(&self) -> &Canonical {
        &self.form.canonical
    }

    /// The names of the operators that reduce, in order: `amax`, `sum`.
    pub(crate) fn reductions(&self) -> Vec<&'static str> {
        let operators = self
            .targets
            .iter()
            .filter_map(|target| Operator::find(target.overload()?));
        operators
            .filter(|operator| operator.has_tag("reduction"))
            .filter_map(|operator| operator.name.split('.').nth(1))
            .collect()
    }

    /// What the folder of its pattern is called, before the hash: its first reductions, or `pointwise`.
    pub(crate) fn label(&self) -> String {
        let reductions = self.reductions();
        if reductions.is_empty() {
            "pointwise".into()
        } else {
            reductions[..reductions.len().min(3)].join("_")
        }
    }

    /// The nodes, in graph order.
    pub fn nodes(&self) -> &[NodeId] {
        &self.nodes
    }

    /// Twelve hex digits for the operators and their wiring. It ignores scalars and the inputs' types.
    pub fn pattern_hash(&self) -> Option<&str> {
        self.form
            .hashes
            .as_ref()
            .ok()
            .map(|(pattern, _)| &**pattern)
    }

    /// Eight hex digits for the inputs' shapes, strides and dtypes.
    pub fn shape_hash(&self) -> Option<&str> {
        self.form.hashes.as_ref().ok().map(|(_, shape)| &**shape)
    }

    /// Why those two hashes are missing, if they are.
    pub fn unhashed(&self) -> Option<Unhashed> {
        self.form.hashes.as_ref().err().copied()
    }

    /// Sixteen hex digits for the whole computation: every argument, and each input's type.
    pub fn strict_hash(&self) -> &str {
        self.form.strict_hash()
    }

    /// The region as a graph of its own, in the form that is hashed and stored.
    pub fn canonical_form(&self) -> Graph {
        self.canonical().annotated()
    }
}
