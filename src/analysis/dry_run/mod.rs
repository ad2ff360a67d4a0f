//! A step on each rank, with its data-dependent values supplied by rules. Start at [`Plan::resolve`].
//!
//! Invariants:
//! - A value that nothing supplies is never guessed. It is reported, with a rule that would supply it.
//! - The order of the rules does not matter.

mod document;
mod field;
mod handlers;
mod matching;
mod plan;
mod request;
mod unresolved;
mod usage;

pub(crate) use document::Notation;
pub use field::{Field, PlanError};
pub use handlers::{Handler, Handlers};
pub use plan::Plan;
pub use request::Request;
pub(crate) use unresolved::{Remedy, Unresolved};
pub use usage::Usage;

use self::matching::scoped_nodes;
use self::request::Ledger;
use super::binding::{Symbols, symbols_of};
use super::cost::{Part, predicate};
use super::dtensor::Mesh;
use super::lowering::Lowered;
use super::{Bound, Cost, Phase, Scopes, Site};
use crate::config::Config;
use crate::diag::Diagnostic;
use crate::diag::wording::{commas, nearest};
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
        Program { graphs: vec![(graph, inference)], hints: Symbols::new() }
    }

    /// Makes it a training step, with this graph as its backward.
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
    /// The assertions and shape rules that the values break.
    pub(crate) faults: Vec<(Phase, Diagnostic)>,
    pub(crate) optimizer_bytes: Option<i64>,
    pub(crate) mesh: Mesh,
    /// The gradients that are not those of parameters.
    untrained: Vec<String>,
    usage: Usage,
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
    /// The step as one timeline.
    pub fn cost(&self) -> Cost<'_> {
        let mut parts = self.parts.iter().map(|(bound, scopes)| Part {
            graph: bound.graph(),
            inference: bound.inference(),
            scopes,
        });
        let (Some(forward), backward) = (parts.next(), parts.next()) else { return Cost::default() };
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
        let unresolved = self.unresolved.iter().map(|value| (value.phase, &value.finding));
        unresolved.chain(self.faults.iter().map(|(phase, finding)| (*phase, finding)))
    }

    /// Which parts of the plan this rank has used.
    pub fn usage(&self) -> &Usage {
        &self.usage
    }
}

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
    /// let plan = Plan::from_yaml(&fxi::Source::from_text("symbols: {u0: 3}")?, &Handlers::default())?;
    /// let rank = plan.resolve(0, &Program::new(graph, &inference), &fxi::Config::default())?;
    /// assert_eq!(rank.cost().peak().bytes.as_int(), Some(10 * 4 + 3 * 8));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If rules tie, contradict each other, or do not fit the graphs.
    pub fn resolve(&self, rank: usize, program: &Program<'_>, config: &Config) -> Result<Rank, PlanError> {
        if rank >= self.world_size() {
            return Err(Field::outside("rank", 0)
                .error(format!("there is no rank {rank}: the last is {}", self.world_size() - 1)));
        }
        let mut ledger = Ledger::default();
        let lowered: Vec<Lowered<'_>> =
            program.graphs.iter().map(|&(graph, inference)| Lowered::new(graph, inference, config)).collect();
        let phases = || [Phase::Forward, Phase::Backward].into_iter().zip(lowered.iter().map(Lowered::get));
        let scopes: Vec<Scopes> =
            phases().map(|(phase, graph)| self.scopes_of(phase, graph, &mut ledger.usage)).collect::<Result<_, _>>()?;
        let nodes: Vec<Vec<(Site<'_>, &str)>> = phases()
            .zip(&scopes)
            .map(|((_, (graph, inference)), scopes)| scoped_nodes(graph, inference, scopes))
            .collect();
        for (site, _) in nodes.iter().flatten() {
            symbols_of(site.value()).into_iter().for_each(|name| _ = ledger.makers.entry(name).or_insert(site.key()));
        }
        let hinted = self.supply_symbols(program, &mut ledger)?;

        let mut resolutions = Vec::new();
        for ((phase, (graph, inference)), nodes) in phases().zip(&nodes) {
            resolutions.extend(self.apply_rules(rank, phase, nodes, &mut ledger)?);
            ledger.supply.complete(graph, inference);
        }
        self.note_unmatched(&nodes, &mut ledger.usage);
        ledger.verify(nodes.iter().flatten().map(|(site, _)| *site))?;

        let bounds: Vec<Bound> =
            phases().map(|(_, (graph, inference))| ledger.supply.apply(graph, inference, config)).collect();
        let faults =
            phases().zip(&bounds).flat_map(|((phase, _), bound)| bound.faults.iter().map(move |fault| (phase, fault)));
        let faults = faults.map(|(phase, fault)| {
            let givers: std::collections::BTreeSet<&String> =
                fault.symbols.iter().filter_map(|&name| ledger.givers.get(name)).collect();
            let (finding, help) =
                (fault.finding.clone(), format!("on rank {rank} the values come from {}", commas(&givers)));
            (phase, if givers.is_empty() { finding } else { finding.with_help(help) })
        });
        let mut resolved = Rank {
            faults: faults.collect(),
            parts: bounds.into_iter().zip(scopes.iter().cloned()).collect(),
            symbols: ledger.supply.symbols,
            hinted,
            resolutions,
            unresolved: Vec::new(),
            optimizer_bytes: self.optimizer_bytes,
            untrained: self.untrained(program, &mut ledger.usage)?,
            mesh: Mesh { sizes: self.mesh.clone(), rank },
            usage: ledger.usage,
        };
        resolved.unresolved = unresolved::find(self, &resolved.cost(), &nodes);
        Ok(resolved)
    }

    fn scopes_of(
        &self,
        phase: Phase,
        (graph, inference): (&Graph, &Inference),
        usage: &mut Usage,
    ) -> Result<Scopes, PlanError> {
        // A backward graph's inputs have the names of the forward's nodes.
        let named = graph
            .nodes()
            .enumerate()
            .filter(|(_, (_, node))| !self.scopes.is_empty() && (phase == Phase::Forward || !node.target.is_input()));
        let ids: rustc_hash::FxHashMap<&str, _> = named.map(|(place, (_, node))| (node.name(), place)).collect();
        let mut ranges = Vec::new();
        for (path, names, field) in &self.scopes {
            let missing = names.iter().find(|name| !ids.contains_key(name.as_str()));
            usage.note(field, missing.is_none(), || {
                let name = missing.map_or("", String::as_str);
                let hint = nearest(name, ids.keys().copied())
                    .map_or(String::new(), |near| format!(": did you mean `{near}`?"));
                format!("no graph has both of these nodes, for want of `{name}`{hint}")
            });
            match names.each_ref().map(|name| ids.get(name.as_str()).copied()) {
                [Some(first), Some(last)] if first <= last => ranges.push((path.as_str(), first, last)),
                [Some(_), Some(_)] => return Err(field.error(format!("`{}` comes after `{}`", names[0], names[1]))),
                _ => {}
            }
        }
        Ok(Scopes::with_ranges(graph, inference, &ranges))
    }

    fn untrained(&self, program: &Program<'_>, usage: &mut Usage) -> Result<Vec<String>, PlanError> {
        let Some(&(graph, _)) = program.graphs.get(1) else { return Ok(Vec::new()) };
        let gradients =
            || super::site::results(graph).iter().filter_map(|result| Some(graph[result.as_node()?].name()));
        let name = |field: &Field| {
            let name = field.text()?;
            usage.note(field, gradients().any(|own| own == name), || {
                field.unknown("gradient", name, gradients()).message
            });
            Ok(name.into())
        };
        self.untrained.iter().map(name).collect()
    }

    /// Gives the names of the symbols that take their hints.
    fn supply_symbols(&self, program: &Program<'_>, ledger: &mut Ledger) -> Result<Vec<String>, PlanError> {
        for (name, field) in &self.symbols {
            let is_used = ledger.makers.contains_key(name.as_str());
            ledger.usage.note(field, is_used, || {
                let near = nearest(name, ledger.makers.keys().copied());
                format!(
                    "no graph has a symbol called `{name}`{}",
                    near.map_or(String::new(), |near| format!(": did you mean `{near}`?"))
                )
            });
            if is_used {
                ledger.supply.symbols.insert(name.clone(), field.int()?);
                ledger.givers.insert(name.clone(), field.place.clone());
            }
        }
        let mut hinted = Vec::new();
        for (name, &hint) in program.hints.iter().filter(|(name, _)| crate::sym::Dim::is_backed(name)) {
            if ledger.makers.contains_key(name.as_str()) && !ledger.givers.contains_key(name) {
                ledger.supply.symbols.insert(name.clone(), hint);
                ledger.givers.insert(name.clone(), "the sidecar's hint".into());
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
        let mut resolutions = Vec::new();
        for ((number, scope), nodes) in &self.instances(nodes, phase)? {
            let rule = &self.rules[*number];
            let (optional, idle) = (rule.optional, Some("it supplies no value there"));
            let mut request =
                Request { plan: self, ledger, rank, scope, phase, nodes, values: Vec::new(), optional, idle };
            rule.handler.resolve(&mut request)?;
            let Request { values, idle, .. } = request;
            ledger.usage.note(&rule.field, optional || idle.is_none(), || {
                format!("the rule matches `{scope}`, but {}", idle.unwrap_or_default())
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
        for rule in &self.rules {
            usage.note(&rule.field, rule.optional, || {
                let paths: std::collections::BTreeSet<&str> =
                    nodes.iter().flatten().flat_map(|(_, path)| super::scope::outward(path)).collect();
                let some: Vec<String> =
                    paths.iter().filter(|path| !path.is_empty()).take(5).map(|path| format!("`{path}`")).collect();
                let hint = match nearest(&rule.pattern, paths.iter().copied()) {
                    _ if paths.iter().any(|path| rule.glob.is_match(path)) => {
                        "its scopes have other rules, or are in the other phase".into()
                    }
                    Some(near) => format!("did you mean `{near}`?"),
                    None if some.is_empty() => "the dump names no scopes, so match \"*\" or add `scopes`".into(),
                    None => format!("among the scopes are {}", commas(&some)),
                };
                format!("`{}` governs no node on any rank: {hint}", rule.pattern)
            });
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
            if let Some(actual) = self.supply.size(*size).as_int().filter(|actual| actual != value) {
                return contradicted(claim, &actual);
            }
        }
        for (cond, claim) in nodes.filter_map(|site| Some((site, self.deciders.get(&site.key())?))) {
            if let Some(actual) = predicate(cond, |size| self.supply.size(size))
                .filter(|&truth| truth != self.supply.decisions[&cond.key()])
            {
                return contradicted(claim, &actual);
            }
        }
        Ok(())
    }
}
