//! The faults of a rule that show before it is matched.

use rustc_hash::FxHashSet;

use super::Rule;
use super::pattern::traced;
use crate::base::diag::{Code, Diagnostic, Severity};
use crate::infer::infer;
use crate::ir::{Graph, Node, Target};
use crate::ops::Operator;

impl Rule {
    pub(super) fn check(&self) -> Result<(), Diagnostic> {
        let (pattern, graph) = (&self.class.pattern, &self.pattern.graph);
        let mut is_used = vec![false; graph.id_bound()];
        self.pattern
            .results
            .iter()
            .for_each(|id| is_used[id.index()] = true);
        for (id, node) in Vec::from_iter(graph.nodes()).into_iter().rev() {
            if is_used[id.index()] {
                node.operands()
                    .iter()
                    .for_each(|operand| is_used[operand.index()] = true);
            }
        }
        // The inputs of a pattern's graph come first.
        let used = pattern
            .parameters
            .iter()
            .zip(is_used)
            .filter(|(_, is_used)| *is_used);
        let bound = FxHashSet::from_iter(used.map(|(own, _)| &own.name));
        let replacement = self.class.replacement.as_ref();
        let mut parameters = pattern
            .parameters
            .iter()
            .chain(replacement.iter().flat_map(|own| &own.parameters));
        if let Some(unbound) = parameters.find(|own| !bound.contains(&own.name)) {
            let message = format!("the pattern does not bind `{}`", unbound.name);
            return Err(Diagnostic::new(Code::UndefinedName, message)
                .label(unbound.span, "a match gives this no value")
                .label(pattern.result.span, "it is no argument of the calls that lead to this")
                .with_help("give `pattern` and `replacement` the same parameters, and use each in the pattern"));
        }
        require_well_typed(graph)?;
        let Some(replacement) = replacement else {
            return Ok(());
        };
        let mut calls = traced(replacement)?;
        for id in calls.inputs() {
            let own = graph.find(calls[id].name());
            calls.node_mut(id).annotation = own.and_then(|own| graph[own].annotation.clone());
        }
        require_well_typed(&calls)
    }
}

/// As far as the annotations and the literals show.
fn require_well_typed(graph: &Graph) -> Result<(), Diagnostic> {
    let inference = infer(graph);
    // What Python does with lists and numbers is worked out later, and is no call of a graph.
    let is_pytorchs = |node: &Node| match &node.target {
        Target::Function(path) => path.starts_with("torch."),
        _ => node
            .operands()
            .iter()
            .any(|&id| inference.value(id).as_tensor().is_some()),
    };
    let is_fault = |finding: &&Diagnostic| {
        let node = finding
            .node()
            .and_then(|name| graph.find(name))
            .map(|id| &graph[id]);
        match finding.code() {
            Code::UnknownOperator => node
                .and_then(|node| node.target.overload())
                .is_some_and(Operator::covers_namespace_of),
            _ => finding.severity() == Severity::Error && node.is_some_and(is_pytorchs),
        }
    };
    match inference.diagnostics().iter().find(is_fault) {
        Some(fault) => Err(fault.clone().with_node(None, None)),
        None => Ok(()),
    }
}
