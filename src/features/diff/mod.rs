//! Compares two graphs by their structure. Start at [`compare`].
//!
//! `outline` reduces a graph to what its nodes do and read, `matching` pairs the nodes of two
//! outlines, and `changes` says how the pairs differ. `runs` says which graphs of two logs belong together.
//!
//! Invariants:
//! - Names of nodes, symbols and subgraphs, comments, and the order of independent nodes make no difference.
//! - Any pairing gives a true account. A better one only gives a shorter account.
//! - Time is linear in the graphs' sizes.

mod changes;
pub(crate) mod command;
mod files;
mod matching;
mod outline;
pub(crate) mod report;
mod runs;
mod seeds;
mod side_by_side;
mod spelling;
mod tally;
mod types;

use rustc_hash::{FxHashMap, FxHashSet};

use self::outline::Outline;
use crate::base::wording::many;
use crate::engines::cost::cost;
use crate::engines::partition::partition;
use crate::infer::{Site, Typed};
use crate::ir::sym::Dim;
use crate::ir::{Graph, Target};

/// A node that only one graph has, or that the two have in different forms.
pub(crate) struct Change<'a> {
    pub(crate) old: Option<Site<'a>>,
    pub(crate) new: Option<Site<'a>>,
    pub(crate) details: Vec<Detail>,
    /// The later nodes whose types change only because of this one, each in the old graph and the new.
    pub(crate) consequences: Vec<[Site<'a>; 2]>,
    /// Whether it only says the same in other words.
    pub(crate) is_respelling: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    Added,
    Removed,
    Changed,
}

impl Change<'_> {
    pub(crate) fn kind(&self) -> Kind {
        match (self.old, self.new) {
            (None, _) => Kind::Added,
            (_, None) => Kind::Removed,
            _ => Kind::Changed,
        }
    }
}

/// One respect in which a node has changed.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize)]
pub(crate) struct Detail {
    /// `operator`, `dtype`, `shape` and their like, or a parameter's name.
    pub(crate) what: String,
    pub(crate) old: String,
    pub(crate) new: String,
}

impl Detail {
    fn new(what: impl ToString, old: impl ToString, new: impl ToString) -> Detail {
        Detail {
            what: what.to_string(),
            old: old.to_string(),
            new: new.to_string(),
        }
    }
}

/// The changes from one graph to another, in the order of their nodes, and then those of their subgraphs.
/// All nodes are added or removed if a graph is missing. `pairs` gains the nodes that correspond.
pub(crate) fn compare<'a>(
    old: Option<Typed<'a>>,
    new: Option<Typed<'a>>,
    pairs: &mut Vec<[Site<'a>; 2]>,
) -> Vec<Change<'a>> {
    let outlines = [old, new].map(|graph| graph.map(Outline::new).unwrap_or_default());
    // Inputs have nothing to be known by but their places and names, so each way to pair them is tried.
    let mut best: Option<changes::Account> = None;
    for seed in seeds::candidates(&outlines) {
        let account = changes::account(&outlines, &matching::pair(&outlines, &seed));
        if best
            .as_ref()
            .is_none_or(|best| account.length() < best.length())
        {
            best = Some(account);
        }
        if best.as_ref().is_some_and(|best| best.length() <= 1) {
            break;
        }
    }
    let changes::Account {
        mut changes,
        pairs: own,
        subgraphs,
    } = best.unwrap_or_default();
    pairs.extend(own);

    let nested = |outer: Option<Typed<'a>>, name: &str| outer?.subgraph(name);
    let names = |outer: Option<Typed<'a>>| {
        outer
            .into_iter()
            .flat_map(|outer| outer.graph.subgraphs().map(Graph::name))
    };
    let mut taken: FxHashSet<&str> = subgraphs.values().copied().collect();
    for name in names(old) {
        // One that no paired nodes read can still be known by its name.
        let counterpart = subgraphs
            .get(name)
            .copied()
            .or_else(|| taken.insert(name).then_some(name));
        changes.extend(compare(
            nested(old, name),
            counterpart.and_then(|name| nested(new, name)),
            pairs,
        ));
    }
    names(new)
        .filter(|name| !taken.contains(name))
        .for_each(|name| changes.extend(compare(None, nested(new, name), pairs)));
    changes
}

/// Whether lines of the graph are missing, so that nothing can show it to be the same as another.
pub(crate) fn is_incomplete(typed: Typed<'_>) -> bool {
    typed
        .with_subgraphs()
        .any(|own| own.graph.printing.is_elided || own.graph.output().is_none())
}

/// How many constants, submodules and subgraphs the graph uses that its dump only names.
pub(crate) fn unprinted(typed: Typed<'_>) -> usize {
    let is_unprinted = |site: &Site<'_>| {
        matches!(site.node().target, Target::Attribute(_) | Target::Module(_))
            && site.graph.subgraph_of(site.node()).is_none()
    };
    let of_one = |own: Typed<'_>| {
        FxHashSet::from_iter(
            own.sites()
                .filter(is_unprinted)
                .map(|site| &site.node().target),
        )
        .len()
    };
    typed.with_subgraphs().map(of_one).sum()
}

fn not_compared(unprinted: usize) -> String {
    let attributes = many(unprinted, "attribute");
    format!("Not compared: the contents of {attributes}, which the dumps only name.")
}

/// What a graph amounts to.
pub(crate) struct Totals {
    pub(crate) nodes: usize,
    pub(crate) flops: Dim,
    pub(crate) peak_bytes: Dim,
    /// The strict hash of each region.
    pub(crate) regions: Vec<String>,
}

impl Totals {
    pub(crate) const EMPTY: Totals = Totals {
        nodes: 0,
        flops: Dim::ZERO,
        peak_bytes: Dim::ZERO,
        regions: Vec::new(),
    };

    /// `aten` is the same graph as ATen calls, of which alone the costs are known.
    pub(crate) fn of(Typed { graph, inference }: Typed<'_>, aten: Typed<'_>) -> Totals {
        let cost = cost(aten.graph, aten.inference);
        let regions = partition(graph, inference)
            .regions()
            .iter()
            .map(|region| region.strict_hash().into())
            .collect();
        Totals {
            nodes: size(graph),
            flops: cost.flops(),
            peak_bytes: cost.peak().bytes,
            regions,
        }
    }

    /// How many of these regions compute something that none of the other's does, or do so more often.
    pub(crate) fn regions_not_in(&self, other: &Totals) -> usize {
        surplus(&self.regions, &other.regions, |hash| hash).count()
    }
}

fn size(graph: &Graph) -> usize {
    graph
        .nodes()
        .filter(|(_, node)| outline::counts(node))
        .count()
        + graph.subgraphs().map(size).sum::<usize>()
}

/// The items that remain when each of `others` has cancelled one with the same key.
fn surplus<'a, T, K: std::hash::Hash + Eq>(
    items: &'a [T],
    others: &'a [T],
    key: impl Fn(&'a T) -> K,
) -> impl Iterator<Item = &'a T> {
    let mut counts: FxHashMap<K, isize> = FxHashMap::default();
    others
        .iter()
        .for_each(|other| *counts.entry(key(other)).or_default() += 1);
    items.iter().filter(move |item| {
        let count = counts.entry(key(item)).or_default();
        *count -= 1;
        *count < 0
    })
}
