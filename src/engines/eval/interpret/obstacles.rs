//! What keeps a graph from running, as far as that is known before anything is computed.

use rustc_hash::FxHashSet;

use super::{higher_order, python};
use crate::base::arrange::Arrange;
use crate::base::diag::{Code, Diagnostic, Severity};
use crate::engines::eval::error::finding_on;
use crate::engines::eval::{Error, kernels};
use crate::infer::higher_order::{Calls, HigherOrder};
use crate::infer::typed::site::each_tensor;
use crate::infer::{Inference, Site, Status};
use crate::ir::meta::Value;
use crate::ir::{ArgKind, Graph, Target};

/// Fails with the graph's errors, and then with what fxi lacks.
pub(super) fn require_none(graph: &Graph, inference: &Inference) -> Result<(), Error> {
    let mut findings = Vec::new();
    survey(graph, inference, &mut FxHashSet::default(), &mut findings);
    findings.arrange_by(|finding| finding.code() == Code::CannotRun);
    Error::unless_empty(findings)
}

/// Finds the errors, and each operator that cannot run, once.
fn survey(
    graph: &Graph,
    inference: &Inference,
    seen: &mut FxHashSet<String>,
    findings: &mut Vec<Diagnostic>,
) {
    findings.extend(
        inference
            .diagnostics()
            .iter()
            .filter(|finding| finding.severity() == Severity::Error)
            .cloned(),
    );
    if graph.output().is_none() {
        findings.push(Diagnostic::new(
            Code::IncompleteGraph,
            format!("`{}` has no `return`", graph.name()),
        ));
    }
    for (id, node) in graph.nodes() {
        let mut is_broken = matches!(node.target, Target::Broken(_));
        node.for_each_leaf(|arg| is_broken |= matches!(arg.kind, ArgKind::Unresolved(_)));
        if is_broken {
            let message = format!(
                "`{}` is broken, or reads a name that is not defined",
                node.name()
            );
            findings.push(
                finding_on(node, Code::SyntaxError, message, "this cannot run")
                    .with_help("`fxi check` says more"),
            );
        } else if let Some(message) =
            obstacle(Site::new(graph, inference, id)).filter(|message| seen.insert(message.clone()))
        {
            findings.push(finding_on(
                node,
                Code::CannotRun,
                message,
                "first called here",
            ));
        }
    }
    for subgraph in graph.subgraphs() {
        inference
            .subgraph(subgraph.name())
            .into_iter()
            .for_each(|inner| survey(subgraph, inner, seen, findings));
    }
}

fn obstacle(site: Site<'_>) -> Option<String> {
    let (target, status) = (&site.node().target, site.inference.status(site.id));
    let can_run = match (HigherOrder::of(target), site.operator) {
        (Some(wrapper), _) if !higher_order::can_run(wrapper) => {
            return Some(format!("fxi has no kernel for `{target}`"));
        }
        (_, Some(operator)) if kernels::find(operator).is_some() => {
            let has_complex = site
                .operands()
                .chain([site])
                .any(|site| is_complex(site.value()));
            let lacks_complex = has_complex && !kernels::takes_complex(operator);
            return lacks_complex.then(|| {
                format!(
                    "fxi has no kernel for `{}` on complex numbers",
                    site.callee()
                )
            });
        }
        (_, Some(_)) => false,
        (Some(wrapper), None) => !matches!(wrapper.calls(), Calls::Operator { .. }),
        _ if !target.is_call() => !matches!(target, Target::InputArgs | Target::InputKwargs),
        _ if python::knows(target) => {
            python::takes_tensors(target)
                || site
                    .operands()
                    .all(|operand| operand.value().as_tensor().is_none())
        }
        // What is left only changes a mode, or asks what the plan can answer.
        _ => {
            status == Status::Given
                || (status == Status::Inferred && python::constant(site.value()).is_some())
        }
    };
    (!can_run).then(|| format!("fxi has no kernel for `{}`", site.callee()))
}

fn is_complex(value: &Value) -> bool {
    let mut found = false;
    each_tensor(value, &mut |ty| found |= ty.dtype.is_complex());
    found
}
