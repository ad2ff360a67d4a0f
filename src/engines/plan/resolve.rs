//! Applies a plan to one rank's graphs: scopes, then symbols, then rules, and last what is still unresolved.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::matching::scoped_nodes;
use super::request::Ledger;
use super::usage::suggestion;
use super::{Field, Plan, PlanError, Program, Rank, Request, Resolution, Usage, unresolved};
use crate::base::diag::Diagnostic;
use crate::base::wording::commas;
use crate::config::Config;
use crate::engines::binding::{Bound, Fault, predicate, symbols_of};
use crate::engines::cost::Phase;
use crate::engines::distributed::dtensor::Mesh;
use crate::engines::scope::{Scopes, outward};
use crate::infer::typed::lowering::Lowered;
use crate::infer::typed::site::results;
use crate::infer::{Inference, Site};
use crate::ir::Graph;
use crate::load::backward::{Names, Returned};

impl Plan {
    /// Applies the plan to one rank's graphs.
    ///
    /// ```
    /// use fxi::analysis::dry_run::{Handlers, Plan, Program};
    ///
    /// let source = fxi::Source::from_text(r#"
    /// def forward(self, x: "f32[10]"):
    ///     nonzero: "i64[u0, 1]" = torch.ops.aten.nonzero.default(x)
    ///     return (nonzero,)
    /// "#)?;
    /// let graph = &fxi::parse(&source).graphs[0];
    /// let inference = fxi::infer(graph);
    /// let plan = Plan::from_yaml("symbols: {u0: 3}", &Handlers::default())?;
    /// let rank = plan.resolve(0, &Program::new(graph, &inference), &fxi::Config::default())?;
    /// assert_eq!(rank.cost().peak().bytes.as_int(), Some(10 * 4 + 3 * 8));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If rules tie, contradict each other, or do not fit the graphs.
    pub fn resolve(
        &self,
        rank: usize,
        program: &Program<'_>,
        config: &Config,
    ) -> Result<Rank, PlanError> {
        self.require_rank(rank)?;
        let mut ledger = Ledger::default();
        let lowered: Vec<Lowered<'_>> = program
            .graphs
            .iter()
            .map(|&(graph, inference)| Lowered::new(graph, inference, config))
            .collect();
        let phases = || Phase::ALL.into_iter().zip(lowered.iter().map(Lowered::get));
        let scopes: Vec<Scopes> = phases()
            .map(|(phase, graph)| self.scopes_of(phase, graph, &mut ledger.usage))
            .collect::<Result<_, _>>()?;
        let nodes: Vec<Vec<(Site<'_>, &str)>> = phases()
            .zip(&scopes)
            .map(|((_, (graph, inference)), scopes)| scoped_nodes(graph, inference, scopes))
            .collect();
        for (site, _) in nodes.iter().flatten() {
            symbols_of(site.value())
                .into_iter()
                .for_each(|name| _ = ledger.makers.entry(name).or_insert(site.key()));
        }
        let hinted = self.supply_symbols(program, &mut ledger)?;

        let mut resolutions = Vec::new();
        for ((phase, (graph, inference)), nodes) in phases().zip(&nodes) {
            resolutions.extend(self.apply_rules(rank, phase, nodes, &mut ledger)?);
            ledger.supply.complete(graph, inference);
        }
        self.note_unmatched(&nodes, &mut ledger.usage);
        ledger.verify(nodes.iter().flatten().map(|(site, _)| *site))?;

        let bounds: Vec<Bound> = phases()
            .map(|(_, (graph, inference))| ledger.supply.apply(graph, inference, config))
            .collect();
        let faults = phases()
            .zip(&bounds)
            .flat_map(|((phase, _), bound)| bound.faults.iter().map(move |fault| (phase, fault)));
        let faults = faults.map(|(phase, fault)| (phase, with_givers(fault, &ledger.givers, rank)));
        let mut resolved = Rank {
            faults: faults.collect(),
            parts: bounds.into_iter().zip(scopes.iter().cloned()).collect(),
            symbols: ledger.supply.symbols,
            hinted,
            resolutions,
            unresolved: Vec::new(),
            optimizer_bytes: self.optimizer_bytes,
            untrained: self.untrained(program, &mut ledger.usage)?,
            mesh: Mesh {
                sizes: self.mesh.clone(),
                rank,
            },
            usage: ledger.usage,
        };
        let cost = resolved.cost();
        let misfits = [
            first_unsaved(&resolved).map(|finding| (Phase::Backward, finding)),
            self.first_misfit(rank, &cost),
        ];
        resolved.unresolved = unresolved::find(self, &cost, &nodes);
        resolved.faults.extend(misfits.into_iter().flatten());
        Ok(resolved)
    }

    fn scopes_of(
        &self,
        phase: Phase,
        (graph, inference): (&Graph, &Inference),
        usage: &mut Usage,
    ) -> Result<Scopes, PlanError> {
        // A backward graph's inputs have the names of the forward's nodes.
        let named = graph.nodes().enumerate().filter(|(_, (_, node))| {
            !self.scopes.is_empty() && (phase == Phase::Forward || !node.target.is_input())
        });
        let ids: FxHashMap<&str, _> = named
            .map(|(place, (_, node))| (node.name(), place))
            .collect();
        let mut ranges = Vec::new();
        for (path, names, field) in &self.scopes {
            let missing = names.iter().find(|name| !ids.contains_key(name.as_str()));
            match missing {
                Some(name) => usage.unknown(
                    field,
                    format!("no graph has both of these nodes, for want of `{name}`"),
                    || suggestion(name, ids.keys().copied()),
                ),
                None => usage.used(field),
            }
            match names.each_ref().map(|name| ids.get(name.as_str()).copied()) {
                [Some(first), Some(last)] if first <= last => {
                    ranges.push((path.as_str(), first, last))
                }
                [Some(_), Some(_)] => {
                    return Err(field.error(format!("`{}` comes after `{}`", names[0], names[1])));
                }
                _ => {}
            }
        }
        Ok(Scopes::with_ranges(graph, inference, &ranges))
    }

    fn untrained(
        &self,
        program: &Program<'_>,
        usage: &mut Usage,
    ) -> Result<FxHashSet<String>, PlanError> {
        let Some(&(graph, _)) = program.graphs.get(1) else {
            return Ok(FxHashSet::default());
        };
        let gradients: FxHashSet<&str> = results(graph)
            .iter()
            .filter_map(|result| Some(graph[result.as_node()?].name()))
            .collect();
        let name = |field: &Field| {
            let name = field.text()?;
            usage.note_name(field, name, &gradients, || {
                format!("no graph has a gradient called `{name}`")
            });
            Ok(name.into())
        };
        self.untrained.iter().map(name).collect()
    }

    /// Gives the names of the symbols that take their hints.
    fn supply_symbols(
        &self,
        program: &Program<'_>,
        ledger: &mut Ledger,
    ) -> Result<Vec<String>, PlanError> {
        let symbols: FxHashSet<&str> = ledger.makers.keys().copied().collect();
        for (name, field) in &self.symbols {
            ledger.usage.note_name(field, name, &symbols, || {
                format!("no graph has a symbol called `{name}`")
            });
            if symbols.contains(name.as_str()) {
                ledger.supply.symbols.insert(name.clone(), field.int()?);
                ledger.givers.insert(name.clone(), field.place.clone());
            }
        }
        let mut hinted = Vec::new();
        for (name, &hint) in program
            .hints
            .iter()
            .filter(|(name, _)| crate::ir::sym::Dim::is_backed(name))
        {
            if ledger.makers.contains_key(name.as_str()) && !ledger.givers.contains_key(name) {
                ledger.supply.symbols.insert(name.clone(), hint);
                ledger
                    .givers
                    .insert(name.clone(), "the sidecar's hint".into());
                hinted.push(name.clone());
            }
        }
        Ok(hinted)
    }

    fn apply_rules(
        &self,
        rank: usize,
        phase: Phase,
        nodes: &[(Site<'_>, &str)],
        ledger: &mut Ledger,
    ) -> Result<Vec<Resolution>, PlanError> {
        let (mut resolutions, instances) = (Vec::new(), self.instances(nodes, phase)?);
        let mut names: FxHashMap<usize, FxHashSet<&str>> = FxHashMap::default();
        for ((number, _), nodes) in &instances {
            names
                .entry(*number)
                .or_default()
                .extend(nodes.iter().map(|site| site.node().name()));
        }
        for ((number, scope), nodes) in &instances {
            let rule = &self.rules[*number];
            let mut request = Request {
                plan: self,
                ledger,
                rank,
                scope,
                phase,
                nodes,
                all_names: names.remove(number).filter(|_| !rule.optional),
                values: Vec::new(),
                optional: rule.optional,
                idle: Some("it supplies no value there"),
            };
            rule.handler.resolve(&mut request)?;
            let Request { values, idle, .. } = request;
            ledger
                .usage
                .note(&rule.field, rule.optional || idle.is_none(), || {
                    format!(
                        "the rule matches `{scope}`, but {}",
                        idle.unwrap_or_default()
                    )
                });
            if idle.is_none() {
                let (name, handler) = (rule.name().into(), rule.kind.1.clone());
                resolutions.push(Resolution {
                    rule: name,
                    handler,
                    path: rule.path,
                    scope: (*scope).into(),
                    phase,
                    values,
                });
            }
        }
        Ok(resolutions)
    }

    fn note_unmatched(&self, nodes: &[Vec<(Site<'_>, &str)>], usage: &mut Usage) {
        let paths = LazyCell::new(|| -> BTreeSet<&str> {
            nodes
                .iter()
                .flatten()
                .flat_map(|(_, path)| outward(path))
                .collect()
        });
        for rule in &self.rules {
            let hint = || {
                let some: Vec<String> = paths
                    .iter()
                    .filter(|path| !path.is_empty())
                    .take(5)
                    .map(|path| format!("`{path}`"))
                    .collect();
                Some(match suggestion(&rule.pattern, paths.iter().copied()) {
                    _ if paths.iter().any(|path| rule.matches(path)) => {
                        "its scopes have other rules, or are in the other phase".into()
                    }
                    Some(suggestion) => suggestion,
                    None if some.is_empty() => {
                        "the dump names no scopes, so match \"*\" or add `scopes`".into()
                    }
                    None => format!("among the scopes are {}", commas(&some)),
                })
            };
            match rule.optional {
                true => usage.used(&rule.field),
                false => usage.unknown(
                    &rule.field,
                    format!("`{}` governs no node on any rank", rule.pattern),
                    hint,
                ),
            }
        }
    }
}

impl Ledger {
    /// Holds what could not be settled when it was said against all that is known now.
    fn verify<'a>(&self, nodes: impl Iterator<Item = Site<'a>>) -> Result<(), PlanError> {
        let contradicted = |claim: &PlanError, actual: &dyn std::fmt::Display| {
            Err(PlanError {
                message: format!("{}, but the other values make it {actual}", claim.message),
                ..claim.clone()
            })
        };
        for (size, value, claim) in &self.promises {
            if let Some(actual) = self
                .supply
                .size(*size)
                .as_int()
                .filter(|actual| actual != value)
            {
                return contradicted(claim, &actual);
            }
        }
        for (cond, claim) in nodes.filter_map(|site| Some((site, self.deciders.get(&site.key())?)))
        {
            if let Some(actual) = predicate(cond, |size| self.supply.size(size))
                .filter(|&truth| truth != self.supply.decisions[&cond.key()])
            {
                return contradicted(claim, &actual);
            }
        }
        Ok(())
    }
}

/// The fault's finding, with the places in the plan that its symbols' values are from.
fn with_givers(fault: &Fault, givers: &FxHashMap<String, String>, rank: usize) -> Diagnostic {
    let givers: BTreeSet<&String> = fault
        .symbols
        .iter()
        .filter_map(|&name| givers.get(name))
        .collect();
    let (finding, help) = (
        fault.finding.clone(),
        format!("on rank {rank} the values come from {}", commas(&givers)),
    );
    if givers.is_empty() {
        finding
    } else {
        finding.with_help(help)
    }
}

/// The first input of the backward that does not fit what the forward returns.
fn first_unsaved(rank: &Rank) -> Option<Diagnostic> {
    let parts: Vec<_> = rank.parts().collect();
    let backward = parts.get(1)?;
    let returned = Returned::of(parts[0].graph, parts[0].inference)?;
    returned
        .mismatches(backward.graph, Names::Hints, "the forward")
        .into_iter()
        .next()
}
