//! Which rule governs each node.

use rustc_hash::FxHashMap;

use super::field::PlanError;
use super::reading::{Plan, Rule};
use crate::engines::cost::Phase;
use crate::engines::scope::{Scopes, outward};
use crate::infer::{Inference, Site};
use crate::ir::{Graph, OrderedMap};

/// The nodes of a graph and its subgraphs, in order, each with its scope. A subgraph comes before its first call.
pub(super) fn scoped_nodes<'a>(
    graph: &'a Graph,
    inference: &'a Inference,
    scopes: &'a Scopes,
) -> Vec<(Site<'a>, &'a str)> {
    let (mut nodes, mut entered) = (Vec::new(), rustc_hash::FxHashSet::default());
    for site in Site::all(graph, inference) {
        for (body, values) in site.node().args.iter().filter_map(|arg| site.subgraph(arg)) {
            let scopes = scopes
                .subgraph(body.name())
                .filter(|_| entered.insert(body.name()));
            nodes.extend(
                scopes
                    .into_iter()
                    .flat_map(|scopes| scoped_nodes(body, values, scopes)),
            );
        }
        nodes.push((site, scopes.of(site.id).path()));
    }
    nodes
}

/// A rule's number, and the scope that it has matched.
pub(super) type Instance<'a> = (usize, &'a str);

impl Plan {
    /// For each handler that has one: the rule of the innermost scope around `path`.
    pub(super) fn rules_over<'a>(
        &self,
        path: &'a str,
        phase: Phase,
    ) -> Result<Vec<Instance<'a>>, PlanError> {
        let mut found: OrderedMap<usize, Instance<'a>> = OrderedMap::default();
        for scope in outward(path) {
            let named = self.by_pattern.get(scope).into_iter().flatten();
            let globs = self
                .globs
                .iter()
                .filter(|&&number| self.rules[number].pattern != scope);
            let applies = |rule: &Rule| {
                rule.phase.is_none_or(|own| own == phase)
                    && !found.contains_key(&rule.kind.0)
                    && rule.matches(scope)
            };
            let mut rivals: Vec<(usize, bool, usize)> = (named
                .chain(globs)
                .map(|&number| (number, &self.rules[number])))
            .filter(|(_, rule)| applies(rule))
            .map(|(number, rule)| (rule.kind.0, rule.pattern != scope, number))
            .collect();
            rivals.sort_unstable();
            for rivals in rivals.chunk_by(|a, b| a.0 == b.0) {
                if let [first, second, ..] = *rivals
                    && first.1 == second.1
                {
                    let (first, second) = (&self.rules[first.2], &self.rules[second.2]);
                    let message = format!(
                        "{} and {} both match scope `{scope}` for `{}`",
                        first.name(),
                        second.name(),
                        first.kind.1
                    );
                    return Err(second.field.error(message));
                }
                found.insert(rivals[0].0, (rivals[0].2, scope));
            }
        }
        Ok(found.into_values().collect())
    }

    /// The nodes that each rule governs in each scope that it matches: by handler, and then in the order of the graph.
    pub(super) fn instances<'a>(
        &self,
        nodes: &[(Site<'a>, &'a str)],
        phase: Phase,
    ) -> Result<OrderedMap<Instance<'a>, Vec<Site<'a>>>, PlanError> {
        let mut governing: FxHashMap<&str, Vec<Instance<'a>>> = FxHashMap::default();
        let mut instances: OrderedMap<Instance<'a>, Vec<Site<'a>>> = OrderedMap::default();
        for &(site, path) in nodes.iter().filter(|_| !self.rules.is_empty()) {
            if !governing.contains_key(path) {
                governing.insert(path, self.rules_over(path, phase)?);
            }
            governing[path]
                .iter()
                .for_each(|&instance| instances.entry(instance).or_default().push(site));
        }
        instances.sort_by_cached_key(|&(rule, _), _| self.rules[rule].kind.0);
        Ok(instances)
    }
}
