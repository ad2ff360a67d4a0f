//! A timeline as a tree of modules, operators and collectives, and the collectives' totals. Start at [`Calls::new`].

pub(crate) mod command;
pub(crate) mod report;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::engines::cost::{Cost, Step};
use crate::engines::distributed::collective::{Buffer, Collective};
use crate::engines::distributed::dtensor::Mesh;
use crate::engines::scope::{Basis, outward};
use crate::ir::meta::Value;
use crate::ir::sym::Dim;
use crate::ir::{OrderedMap, Target};

/// A line of the tree.
#[derive(Clone, Debug)]
pub(crate) enum Entry<'a> {
    /// A module's path, or a line of the model where the dump names no modules.
    Heading(String),
    Operator(&'a Step<'a>),
    Collective(&'a Step<'a>, Box<Collective>),
    /// A collective that the redistribution above it makes, and its result.
    Implied(&'a Step<'a>, Box<Collective>, Buffer),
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

/// How many collectives there are, and the bytes of their inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Tally {
    pub(crate) count: Dim,
    pub(crate) bytes: Dim,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Traffic {
    pub(crate) total: Tally,
    pub(crate) by_kind: OrderedMap<String, Tally>,
    pub(crate) by_group: OrderedMap<String, Tally>,
    /// A scope includes those within it. With no scopes in the dump, the keys are lines of the model.
    pub(crate) by_scope: OrderedMap<String, Tally>,
    pub(crate) scopes_are_lines: bool,
}

impl Default for Tally {
    fn default() -> Tally {
        Tally { count: Dim::ZERO, bytes: Dim::ZERO }
    }
}

impl std::ops::AddAssign for Tally {
    fn add_assign(&mut self, other: Tally) {
        *self = Tally { count: self.count + other.count, bytes: self.bytes + other.bytes };
    }
}

impl Traffic {
    fn add(&mut self, step: &Step<'_>, collective: &Collective, line: &str) {
        let add = |tally: &mut Tally| *tally += Tally { count: step.rounds, bytes: collective.bytes() * step.rounds };
        add(&mut self.total);
        add(self.by_kind.entry(collective.kind.into()).or_default());
        add(self.by_group.entry(collective.group_label()).or_default());
        let own = step.scope.path();
        let mut scopes: Vec<&str> = match self.scopes_are_lines {
            true => vec![line],
            false => outward(own).filter(|path| !path.is_empty() || own.is_empty()).collect(),
        };
        scopes.reverse();
        scopes.into_iter().for_each(|scope| add(self.by_scope.entry(scope.into()).or_default()));
    }
}

impl<'a> Calls<'a> {
    /// With `only_collectives`, the tree leaves out the operators, and the modules that hold nothing else.
    pub(crate) fn new(cost: &'a Cost<'a>, mesh: &Mesh, only_collectives: bool) -> Calls<'a> {
        let best = cost.steps().iter().map(|step| step.scope.basis).max().unwrap_or_default();
        let by_line = best < Basis::Parameter;
        let mut traffic = Traffic { scopes_are_lines: best < Basis::Stated, ..Traffic::default() };
        // A collective's own comment points into PyTorch, so it goes with the latest one that does not.
        let (mut line, mut scope, mut comment, mut is_in_torch) = (String::new(), "", None, false);
        let mut placed: Vec<(String, Entry<'a>)> = Vec::new();
        for (index, step) in cost.steps().iter().enumerate() {
            let own = step.site.node().comment.as_ref();
            if comment != own.map(std::sync::Arc::as_ptr) {
                comment = own.map(std::sync::Arc::as_ptr);
                let place = own.and_then(|comment| comment.place());
                is_in_torch = place
                    .is_some_and(|(file, _)| file.split(['/', '\\']).rev().skip(1).any(|folder| folder == "torch"));
                line = place.filter(|_| !is_in_torch).map_or(line, |(file, number)| format!("{file}:{number}"));
            }
            if !is_in_torch || step.scope.basis != Basis::Function {
                scope = step.scope.path();
            }
            let implied = mesh.implied(step.site).unwrap_or_default();
            let entry = match Collective::of(step.site) {
                Some(collective) => {
                    traffic.add(step, &collective, &line);
                    Entry::Collective(step, collective.into())
                }
                None if implied.is_empty() && (only_collectives || is_plumbing(step, index)) => continue,
                None => Entry::Operator(step),
            };
            implied.iter().for_each(|(collective, _)| traffic.add(step, collective, &line));
            let entries = std::iter::once(entry)
                .chain(implied.into_iter().map(|(collective, result)| Entry::Implied(step, collective.into(), result)));
            placed.extend(entries.map(|entry| (if by_line { line.clone() } else { scope.into() }, entry)));
        }
        let has_derived_scopes = !by_line && cost.has_derived_scopes();
        Calls { entries: tree(placed, by_line), by_line, has_derived_scopes, traffic }
    }
}

/// Tuple indexing, arithmetic on sizes, assertions, waits, and calls that only run a subgraph.
fn is_plumbing(step: &Step<'_>, index: usize) -> bool {
    let (site, node) = (step.site, step.site.node());
    let reads_tensor = || node.operands().iter().any(|&id| site.inference.value(id).as_tensor().is_some());
    match site.value() {
        _ if step.first < index || matches!(site.stem(), "wait_tensor" | "_wrap_tensor_autograd") => true,
        _ if site.stem().starts_with("sym_") || matches!(node.target, Target::GetAttr(_)) => true,
        Value::Tensor(_) | Value::Tuple(_) if node.target != Target::GetItem => false,
        _ => !reads_tensor(),
    }
}

/// A module gets a heading if it has calls of its own, or several modules within it.
fn tree<'a>(placed: Vec<(String, Entry<'a>)>, by_line: bool) -> Vec<(usize, Entry<'a>)> {
    let own: FxHashSet<String> = placed.iter().map(|(path, _)| path.clone()).collect();
    let all: FxHashSet<&str> = own.iter().filter(|_| !by_line).flat_map(|path| outward(path)).collect();
    let mut children: FxHashMap<&str, usize> = FxHashMap::default();
    all.iter().filter_map(|path| outward(path).nth(1)).for_each(|parent| *children.entry(parent).or_default() += 1);

    let (mut entries, mut open) = (Vec::new(), Vec::<String>::new());
    for (path, entry) in placed {
        let is_shown = |outer: &&str| !outer.is_empty() && (own.contains(*outer) || children.get(outer) > Some(&1));
        let mut wanted: Vec<&str> =
            outward(&path).take(if by_line { 1 } else { usize::MAX }).filter(is_shown).collect();
        wanted.reverse();
        open.truncate(open.iter().zip(&wanted).take_while(|(open, wanted)| open == wanted).count());
        for heading in &wanted[open.len()..] {
            entries.push((open.len(), Entry::Heading((*heading).into())));
            open.push((*heading).into());
        }
        entries.push((open.len() + usize::from(matches!(entry, Entry::Implied(..))), entry));
    }
    entries
}
