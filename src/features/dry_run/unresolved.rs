//! The values that a size or a branch needs and nothing supplies, each with the rule that would.

use rustc_hash::FxHashSet;
use serde_json::{Value as Json, json};

use super::plan::Plan;
use crate::base::diag::{Code, Diagnostic, Span};
use crate::base::wording::commas;
use crate::engines::binding::symbols_of;
use crate::engines::cost::{Cost, Phase, predicate};
use crate::engines::distributed::collective::Collective;
use crate::infer::Site;
use crate::ir::Target;
use crate::ir::meta::Value;
use crate::ir::sym::Dim;

#[derive(Clone, Debug)]
pub(crate) struct Unresolved {
    pub(crate) phase: Phase,
    pub(crate) finding: Diagnostic,
    pub(crate) symbols: Vec<&'static str>,
    pub(crate) operator: String,
    pub(crate) scope: String,
    pub(crate) remedy: Remedy,
}

/// What to add to the plan. A string in angle brackets stands for a value that the user must choose.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Remedy {
    /// Entries of `symbols`.
    Symbols,
    /// A rule for the value's scope, or inputs to add to the rule `existing`, which governs it already.
    Rule { handler: &'static str, path: Option<&'static str>, inputs: Json, existing: Option<String> },
}

/// `cost` is that of the bound graphs, and `nodes` are those of the original ones, by phase.
pub(super) fn find(plan: &Plan, cost: &Cost<'_>, nodes: &[Vec<(Site<'_>, &str)>]) -> Vec<Unresolved> {
    let mut needed: FxHashSet<&str> = cost.storages().iter().flat_map(|storage| storage.bytes.symbols()).collect();
    let mut open_conds: FxHashSet<(Phase, Span)> = FxHashSet::default();
    for step in cost.steps() {
        if step.site.value().as_tensor().is_some() {
            needed.extend(symbols_of(step.site.value()));
        } else if step.site.higher_order() == Some("cond") && predicate(step.site, |size| size).is_none() {
            open_conds.insert((step.phase, step.site.node().span()));
        }
        needed.extend(split_symbols(step.site));
    }

    let mut found = Vec::new();
    let mut report = |phase, site: Site<'_>, scope: &str, symbols: Vec<&'static str>, rule: Option<(_, _, Json)>| {
        let (name, operator) = (site.node().name(), site.callee().to_string());
        let what = if symbols.is_empty() { "the branch of".into() } else { format!("{} for", commas(&symbols)) };
        let within = if scope.is_empty() { String::new() } else { format!(", in scope `{scope}`") };
        let finding =
            Diagnostic::new(Code::UnresolvedValue, format!("nothing supplies {what} `{name}` ({operator}{within})"));
        let finding =
            site.own(finding.label(
                site.node().span(),
                if rule.is_some() { "this depends on data" } else { "its size is symbolic" },
            ));
        let remedy = rule.map_or(Remedy::Symbols, |(handler, path, inputs)| {
            let governing =
                plan.rules_over(scope, phase).unwrap_or_default().into_iter().map(|(number, _)| &plan.rules[number]);
            let existing = governing.filter(|rule| rule.kind.1 == handler).map(|rule| rule.name().into()).next();
            Remedy::Rule { handler, path, inputs, existing }
        });
        found.push(Unresolved { phase, finding, symbols, operator, scope: scope.into(), remedy });
    };
    let all = || {
        Phase::ALL
            .into_iter()
            .zip(nodes)
            .flat_map(|(phase, nodes)| nodes.iter().map(move |&(site, scope)| (phase, site, scope)))
    };
    let mut take = |symbols: Vec<&'static str>| {
        let mut taken: Vec<&str> = symbols.into_iter().filter(|name| needed.remove(name)).collect();
        taken.sort_by_key(|name| (name.len(), *name));
        taken
    };
    for (phase, site, scope) in all() {
        if let symbols @ [_, ..] =
            &take(split_symbols(site).into_iter().filter(|name| !Dim::is_backed(name)).collect())[..]
        {
            report(
                phase,
                site,
                scope,
                symbols.into(),
                Some(("moe_routing", Some("balanced"), json!({"num_experts": "<count>"}))),
            );
        }
    }
    for (phase, site, scope) in all() {
        let maker = site.at(0).filter(|_| site.node().target == Target::GetItem).and_then(|tuple| site.operand(tuple));
        if open_conds.remove(&(phase, site.node().span())) {
            let inputs = json!({"decisions": {site.node().name(): "<true or false>"}});
            report(phase, site, scope, Vec::new(), Some(("branch", None, inputs)));
        }
        // The results of a tuple have the dump's names for their sizes only once they are taken out.
        let symbols = if matches!(site.value(), Value::Tuple(_)) { Vec::new() } else { take(symbols_of(site.value())) };
        if !symbols.is_empty() && maker.is_none_or(|maker| maker.higher_order() != Some("cond")) {
            let mock = json!({"mocks": [{"node": site.node().name(), "return": returned(site.value())}]});
            let rule = Some(("operator_debug", None, mock)).filter(|_| site.node().target.is_call());
            report(phase, site, scope, symbols, rule);
        }
    }
    for (phase, site, scope) in all() {
        if let symbols @ [_, ..] = &take(symbols_of(site.value()))[..]
            && site.higher_order() != Some("cond")
        {
            report(phase, site, scope, symbols.into(), None);
        }
    }
    found.sort_by_key(|value| (value.phase, value.finding.span()));
    found
}

fn split_symbols(site: Site<'_>) -> Vec<&'static str> {
    let splits = Collective::of(site).and_then(|collective| collective.splits);
    splits.into_iter().flatten().flatten().flat_map(Dim::symbols).collect()
}

/// A mock's `return` for a value.
fn returned(value: &Value) -> Json {
    let size = |size: &Dim| size.as_int().map_or_else(|| format!("<{size}>").into(), Json::from);
    match value {
        Value::Tensor(tensor) => {
            json!({"tensor": {"shape": tensor.shape().iter().map(size).collect::<Json>(), "dtype": tensor.dtype().torch_name()}})
        }
        Value::Int(value) => json!({"scalar": size(value)}),
        _ => json!({"scalar": "<true or false>"}),
    }
}
