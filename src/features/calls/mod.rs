//! A timeline as a tree of modules, operators and collectives, and the collectives' totals. Start at [`Calls::new`].

pub(crate) mod command;
pub(crate) mod report;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::engines::cost::exchanges::{Exchange, Traffic, model_lines};
use crate::engines::cost::{Cost, Step};
use crate::engines::scope::{Basis, outward};
use crate::ir::Target;
use crate::ir::meta::Value;
use crate::ops::Operator;

/// A line of the tree.
#[derive(Clone, Debug)]
pub(crate) enum Entry<'a> {
    /// A module's path, or a line of the model where the dump names no modules.
    Heading(String),
    Operator(&'a Step<'a>),
    /// A call of a collective, or one that the redistribution above it implies.
    Collective(&'a Step<'a>, &'a Exchange),
}

#[derive(Clone, Debug)]
pub(crate) struct Calls<'a> {
    /// In the order of the graph, each with its depth.
    pub(crate) entries: Vec<(usize, Entry<'a>)>,
    /// Whether the headings are lines of the model.
    pub(crate) by_line: bool,
    /// Whether some are modules that the dump does not name.
    pub(crate) has_derived_scopes: bool,
    pub(crate) traffic: Traffic,
}

impl<'a> Calls<'a> {
    /// With `only_collectives`, the tree leaves out the operators, and the modules that hold nothing else.
    pub(crate) fn new(
        cost: &'a Cost<'a>,
        exchanges: &'a [Exchange],
        only_collectives: bool,
    ) -> Calls<'a> {
        let by_line = cost
            .steps()
            .iter()
            .all(|step| step.scope.basis < Basis::Parameter);
        let (mut scope, mut ahead) = ("", exchanges);
        let mut placed: Vec<(String, Entry<'a>)> = Vec::new();
        for (index, (step, line)) in cost.steps().iter().zip(model_lines(cost)).enumerate() {
            if !line.is_within_torch || step.scope.basis != Basis::Function {
                scope = step.scope.path();
            }
            let own;
            (own, ahead) = ahead.split_at(
                ahead
                    .iter()
                    .take_while(|exchange| exchange.step == index)
                    .count(),
            );
            let is_shown = match own.first() {
                Some(exchange) => exchange.implied.is_some(),
                None => !only_collectives && !is_plumbing(step, index),
            };
            let collectives = own.iter().map(|exchange| Entry::Collective(step, exchange));
            let entries = is_shown
                .then_some(Entry::Operator(step))
                .into_iter()
                .chain(collectives);
            placed.extend(
                entries.map(|entry| (if by_line { line.name() } else { scope.into() }, entry)),
            );
        }
        let has_derived_scopes = !by_line && cost.has_derived_scopes();
        Calls {
            entries: tree(placed, by_line),
            by_line,
            has_derived_scopes,
            traffic: Traffic::new(cost, exchanges),
        }
    }
}

/// Tuple indexing, arithmetic on sizes, assertions, waits, and calls that only run a subgraph.
fn is_plumbing(step: &Step<'_>, index: usize) -> bool {
    let (site, node) = (step.site, step.site.node());
    let reads_tensor = || {
        node.operands()
            .iter()
            .any(|&id| site.inference.value(id).as_tensor().is_some())
    };
    let is_idle = |own: &Operator| {
        own.waits_for_collective() || own.hands_on_collective() || own.asks_sizes()
    };
    match site.value() {
        _ if step.first < index
            || site.operator.is_some_and(is_idle)
            || matches!(node.target, Target::GetAttr(_)) =>
        {
            true
        }
        Value::Tensor(_) | Value::Tuple(_) if node.target != Target::GetItem => false,
        _ => !reads_tensor(),
    }
}

/// A module gets a heading if it has calls of its own, or several modules within it.
fn tree<'a>(placed: Vec<(String, Entry<'a>)>, by_line: bool) -> Vec<(usize, Entry<'a>)> {
    let own: FxHashSet<String> = placed.iter().map(|(path, _)| path.clone()).collect();
    let all: FxHashSet<&str> = own
        .iter()
        .filter(|_| !by_line)
        .flat_map(|path| outward(path))
        .collect();
    let mut children: FxHashMap<&str, usize> = FxHashMap::default();
    all.iter()
        .filter_map(|path| outward(path).nth(1))
        .for_each(|parent| *children.entry(parent).or_default() += 1);

    let (mut entries, mut open) = (Vec::new(), Vec::<String>::new());
    for (path, entry) in placed {
        let is_shown = |outer: &&str| {
            !outer.is_empty() && (own.contains(*outer) || children.get(outer) > Some(&1))
        };
        let mut wanted: Vec<&str> = outward(&path)
            .take(if by_line { 1 } else { usize::MAX })
            .filter(is_shown)
            .collect();
        wanted.reverse();
        open.truncate(
            open.iter()
                .zip(&wanted)
                .take_while(|(open, wanted)| open == wanted)
                .count(),
        );
        for heading in &wanted[open.len()..] {
            entries.push((open.len(), Entry::Heading((*heading).into())));
            open.push((*heading).into());
        }
        let is_implied =
            matches!(entry, Entry::Collective(_, exchange) if exchange.implied.is_some());
        entries.push((open.len() + usize::from(is_implied), entry));
    }
    entries
}
