//! The values that a size or a branch needs and nothing supplies, each with the rule that would.

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::reading::Plan;
use crate::base::arrange::Arrange;
use crate::base::diag::{Code, Diagnostic, Span};
use crate::base::wording::commas;
use crate::engines::binding::{is_cond, predicate, symbols_of};
use crate::engines::cost::{Cost, Phase};
use crate::engines::distributed::collective::Collective;
use crate::infer::Site;
use crate::ir::meta::Value;
use crate::ir::sym::Dim;
use crate::ir::units::Size;
use crate::ir::{OrderedMap, Target};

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
    Rule {
        inputs: RuleInputs,
        existing: Option<String>,
    },
}

/// The `inputs` of a rule, as a plan has them.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum RuleInputs {
    NumExperts(&'static str),
    Decisions(OrderedMap<String, &'static str>),
    Mocks(Vec<Mock>),
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Mock {
    node: String,
    r#return: Returned,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Returned {
    Tensor {
        shape: Vec<Size>,
        dtype: &'static str,
    },
    Scalar(Size),
}

impl RuleInputs {
    /// The handler that takes them, and its path.
    pub(crate) fn handler(&self) -> (&'static str, Option<&'static str>) {
        match self {
            RuleInputs::NumExperts(_) => ("moe_routing", Some("balanced")),
            RuleInputs::Decisions(_) => ("branch", None),
            RuleInputs::Mocks(_) => ("operator_debug", None),
        }
    }

    pub(crate) fn merge(&mut self, more: &RuleInputs) {
        match (self, more) {
            (RuleInputs::Decisions(own), RuleInputs::Decisions(more)) => own.extend(more.clone()),
            (RuleInputs::Mocks(own), RuleInputs::Mocks(more)) => own.extend_from_slice(more),
            _ => {}
        }
    }
}

/// `cost` is that of the bound graphs, and `nodes` are those of the original ones, by phase.
pub(super) fn find(
    plan: &Plan,
    cost: &Cost<'_>,
    nodes: &[Vec<(Site<'_>, &str)>],
) -> Vec<Unresolved> {
    let (mut needed, mut open_conds) = open_values(cost);
    let mut found = Vec::new();
    let mut report = |phase, site: Site<'_>, scope: &str, symbols, rule| {
        found.push(unresolved(plan, phase, site, scope, symbols, rule));
    };
    let all = || {
        Phase::ALL
            .into_iter()
            .zip(nodes)
            .flat_map(|(phase, nodes)| nodes.iter().map(move |&(site, scope)| (phase, site, scope)))
    };
    let mut take = |symbols: Vec<&'static str>| {
        let mut taken: Vec<&str> = symbols
            .into_iter()
            .filter(|name| needed.remove(name))
            .collect();
        taken.arrange_by(|name| (name.len(), *name));
        taken
    };
    for (phase, site, scope) in all() {
        let mut splits = split_symbols(site);
        splits.retain(|name| !Dim::is_backed(name));
        let symbols = take(splits);
        if !symbols.is_empty() {
            let inputs = RuleInputs::NumExperts("<count>");
            report(phase, site, scope, symbols, Some(inputs));
        }
    }
    for (phase, site, scope) in all() {
        let maker = site
            .at(0)
            .filter(|_| site.node().target == Target::GetItem)
            .and_then(|tuple| site.operand(tuple));
        if open_conds.remove(&(phase, site.node().span())) {
            let decision = (site.node().name().into(), "<true or false>");
            let inputs = RuleInputs::Decisions([decision].into_iter().collect());
            report(phase, site, scope, Vec::new(), Some(inputs));
        }
        // The results of a tuple have the dump's names for their sizes only once they are taken out.
        let symbols = if matches!(site.value(), Value::Tuple(_)) {
            Vec::new()
        } else {
            take(symbols_of(site.value()))
        };
        if !symbols.is_empty() && maker.is_none_or(|maker| !is_cond(maker)) {
            let mock = Mock {
                node: site.node().name().into(),
                r#return: returned(site.value()),
            };
            let rule = Some(RuleInputs::Mocks(vec![mock])).filter(|_| site.node().target.is_call());
            report(phase, site, scope, symbols, rule);
        }
    }
    for (phase, site, scope) in all() {
        if let symbols @ [_, ..] = &take(symbols_of(site.value()))[..]
            && !is_cond(site)
        {
            report(phase, site, scope, symbols.into(), None);
        }
    }
    found.arrange_by(|value| (value.phase, value.finding.span()));
    found
}

/// The symbols that the cost still depends on, and the `cond`s whose branch is not decided.
fn open_values(cost: &Cost<'_>) -> (FxHashSet<&'static str>, FxHashSet<(Phase, Span)>) {
    let mut needed: FxHashSet<&str> = cost
        .storages()
        .iter()
        .flat_map(|storage| storage.bytes.symbols())
        .collect();
    let mut open_conds: FxHashSet<(Phase, Span)> = FxHashSet::default();
    for step in cost.steps() {
        if step.site.value().as_tensor().is_some() {
            needed.extend(symbols_of(step.site.value()));
        } else if is_cond(step.site) && predicate(step.site, |size| size).is_none() {
            open_conds.insert((step.phase, step.site.node().span()));
        }
        needed.extend(split_symbols(step.site));
    }
    (needed, open_conds)
}

fn unresolved(
    plan: &Plan,
    phase: Phase,
    site: Site<'_>,
    scope: &str,
    symbols: Vec<&'static str>,
    rule: Option<RuleInputs>,
) -> Unresolved {
    let (name, operator) = (site.node().name(), site.callee().to_string());
    let what = if symbols.is_empty() {
        "the branch of".into()
    } else {
        format!("{} for", commas(&symbols))
    };
    let within = if scope.is_empty() {
        String::new()
    } else {
        format!(", in scope `{scope}`")
    };
    let finding = Diagnostic::new(
        Code::UnresolvedValue,
        format!("nothing supplies {what} `{name}` ({operator}{within})"),
    );
    let finding = site.own(finding.label(
        site.node().span(),
        if rule.is_some() {
            "this depends on data"
        } else {
            "its size is symbolic"
        },
    ));
    let remedy = rule.map_or(Remedy::Symbols, |inputs| {
        let (handler, _) = inputs.handler();
        let governing = plan
            .rules_over(scope, phase)
            .unwrap_or_default()
            .into_iter()
            .map(|(number, _)| &plan.rules[number]);
        let existing = governing
            .filter(|rule| rule.kind.1 == handler)
            .map(|rule| rule.name().into())
            .next();
        Remedy::Rule { inputs, existing }
    });
    Unresolved {
        phase,
        finding,
        symbols,
        operator,
        scope: scope.into(),
        remedy,
    }
}

fn split_symbols(site: Site<'_>) -> Vec<&'static str> {
    let splits = Collective::of(site).and_then(|collective| collective.splits);
    splits
        .into_iter()
        .flatten()
        .flatten()
        .flat_map(Dim::symbols)
        .collect()
}

/// A mock's `return` for a value.
fn returned(value: &Value) -> Returned {
    let size = |size: &Dim| {
        size.as_int()
            .map_or_else(|| Size::Text(format!("<{size}>")), Size::Number)
    };
    match value {
        Value::Tensor(tensor) => Returned::Tensor {
            shape: tensor.shape().iter().map(size).collect(),
            dtype: tensor.dtype().torch_name(),
        },
        Value::Int(value) => Returned::Scalar(size(value)),
        _ => Returned::Scalar(Size::Text("<true or false>".into())),
    }
}
