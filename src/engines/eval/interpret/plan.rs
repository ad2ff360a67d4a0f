//! What can be known before anything is computed: faults, missing kernels, and the peak of memory.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Datum, higher_order, python};
use crate::base::diag::{Code, Diagnostic, Severity};
use crate::engines::eval::array::{dims, sizes};
use crate::engines::eval::error::{finding_on, in_units};
use crate::engines::eval::inputs::{Bound, retyped, takers};
use crate::engines::eval::{Error, Runner, kernels};
use crate::infer::{Inference, Status, infer};
use crate::ir::meta::{StorageId, TensorType, Value};
use crate::ir::{ArgKind, Graph, Node, NodeId, Target};
use crate::ops::Operator;

/// A graph of ATen calls whose inputs have their actual types, and what follows from those.
pub(crate) struct Plan {
    pub(super) graph: Graph,
    pub(super) inference: Inference,
}

impl Plan {
    pub(crate) fn new(graph: &Graph, bound: &Bound, runner: &Runner) -> Result<Plan, Error> {
        // The graph is typed as it is written, even if an input comes widened.
        let claims = if runner.widened { takers(graph) } else { Vec::new() };
        let claims: FxHashMap<_, _> =
            claims.into_iter().filter_map(|(name, node)| Some((name, node.claim().as_tensor()?.dtype))).collect();
        let mut graph = retyped(graph, &|name| {
            let mut value = bound.get(name)?.ty();
            value.for_each_tensor(&mut |ty| ty.dtype = claims.get(name).copied().unwrap_or(ty.dtype));
            Some(value)
        });
        let (mut inference, mut findings) = (infer(&graph), Vec::new());
        if let Some(lowered) = inference.lowered(&graph) {
            (inference, graph) = (infer(&lowered), lowered);
        }
        survey(&graph, &inference, &mut FxHashSet::default(), &mut findings);
        findings.sort_by_key(|finding| finding.code() == Code::CannotRun);
        Error::unless_empty(findings)?;
        match peak(&graph, &inference, runner.widened) {
            Some((bytes, node)) if bytes > runner.memory_limit.into() => {
                let (needed, limit) = (in_units(bytes), in_units(runner.memory_limit.into()));
                let message =
                    format!("the run would need {needed} at `{}`, and the memory limit is {limit}", node.name());
                let finding = finding_on(node, Code::CannotRun, message, "the peak is here");
                Err(finding.with_help("raise the limit with `--memory-limit`, or use smaller sizes").into())
            }
            _ => Ok(Plan { graph, inference }),
        }
    }
}

/// Requires that a node's value has the type that the plan gave it.
pub(super) fn hold(node: &Node, value: &Datum, planned: &Value) -> Result<(), Error> {
    let (Some(array), Some(ty)) = (value.as_array(), planned.as_tensor()) else { return Ok(()) };
    if array.dtype == ty.dtype && ty.could_have_shape(&dims(&array.shape)) {
        let strides =
            ty.strides().and_then(sizes).filter(|_| node.target.overload().and_then(Operator::find).is_some());
        debug_assert!(
            strides.is_none_or(|strides| array.lies_as(&strides)),
            "`{}` is {}, not {ty}",
            node.name(),
            array.ty()
        );
        return Ok(());
    }
    let message = format!("cannot run `{}`: it comes out as {}, but is inferred as {ty}", node.name(), array.ty());
    Err(finding_on(node, Code::CannotRun, message, "fxi does not follow this").with_help("this is a gap in fxi").into())
}

/// Finds the errors, and each operator that cannot run, once.
fn survey(graph: &Graph, inference: &Inference, seen: &mut FxHashSet<String>, findings: &mut Vec<Diagnostic>) {
    findings.extend(inference.diagnostics().iter().filter(|finding| finding.severity() == Severity::Error).cloned());
    if graph.output().is_none() {
        findings.push(Diagnostic::new(Code::IncompleteGraph, format!("`{}` has no `return`", graph.name())));
    }
    for (id, node) in graph.nodes() {
        let mut is_broken = matches!(node.target, Target::Broken(_));
        node.for_each_leaf(|arg| is_broken |= matches!(arg.kind, ArgKind::Unresolved(_)));
        if is_broken {
            let message = format!("`{}` is broken, or reads a name that is not defined", node.name());
            findings.push(
                finding_on(node, Code::SyntaxError, message, "this cannot run").with_help("`fxi check` says more"),
            );
        } else if let Some(message) = obstacle(id, node, inference).filter(|message| seen.insert(message.clone())) {
            findings.push(finding_on(node, Code::CannotRun, message, "first called here"));
        }
    }
    for subgraph in graph.subgraphs() {
        inference.subgraph(subgraph.name()).into_iter().for_each(|inner| survey(subgraph, inner, seen, findings));
    }
}

fn obstacle(id: NodeId, node: &Node, inference: &Inference) -> Option<String> {
    let result = inference.value(id);
    let any_operand = |test: &dyn Fn(&Value) -> bool| node.operands().into_iter().any(|id| test(inference.value(id)));
    let can_run = match node.target.overload().and_then(Operator::find) {
        Some(operator) if kernels::find(operator).is_some() => {
            let is_complex = |value: &Value| tensors(value).iter().any(|ty| ty.dtype.is_complex());
            let lacks_complex = (is_complex(result) || any_operand(&is_complex)) && !kernels::takes_complex(operator);
            return lacks_complex.then(|| format!("fxi has no kernel for `{}` on complex numbers", node.target));
        }
        Some(_) => false,
        None if !node.target.is_call() => !matches!(node.target, Target::InputArgs | Target::InputKwargs),
        None if python::knows(&node.target) => {
            python::takes_tensors(&node.target) || !any_operand(&|value| value.as_tensor().is_some())
        }
        None if higher_order::rule(&node.target).is_some() => true,
        // What is left only changes a mode, or asks what the plan can answer.
        None => {
            inference.status(id) == Status::Given
                || (inference.status(id) == Status::Inferred && python::constant(result).is_some())
        }
    };
    (!can_run).then(|| format!("fxi has no kernel for `{}`", node.target))
}

fn tensors(value: &Value) -> Vec<&TensorType> {
    match value {
        Value::Tensor(tensor) => vec![tensor],
        Value::Tuple(items) => items.iter().flat_map(tensors).collect(),
        _ => Vec::new(),
    }
}

/// The most bytes that are live at once if every value is stored, and the node where that is.
/// Sizes that depend on data count as nothing here, and are checked when they are known.
fn peak<'a>(graph: &'a Graph, inference: &Inference, widened: bool) -> Option<(u128, &'a Node)> {
    let mut ends = vec![0; graph.id_bound()];
    for (position, (id, node)) in graph.nodes().enumerate() {
        // The caller keeps the inputs and the results.
        let end = if node.target.is_call() { position } else { usize::MAX };
        node.operands().into_iter().chain([id]).for_each(|id| ends[id.index()] = end.max(ends[id.index()]));
    }
    let mut last_use = FxHashMap::<StorageId, usize>::default();
    for (id, _) in graph.nodes() {
        for storage in tensors(inference.value(id)).into_iter().filter_map(TensorType::storage) {
            let last = last_use.entry(storage).or_default();
            *last = ends[id.index()].max(*last);
        }
    }
    let (mut live, mut freed, mut peaks) = (0u128, vec![0u128; graph.len()], Vec::new());
    for (position, (id, node)) in graph.nodes().enumerate() {
        for ty in tensors(inference.value(id)) {
            if let Some(last) = ty.storage().and_then(|id| last_use.remove(&id)) {
                let elements = ty.extent().as_int().or(ty.numel().as_int()).unwrap_or(0).max(0);
                let dtype = if widened { super::widened(ty.dtype) } else { ty.dtype };
                let bytes = elements as u128 * dtype.item_size() as u128;
                live += bytes;
                freed.get_mut(last).into_iter().for_each(|freed| *freed += bytes);
            }
        }
        peaks.push((live, node));
        live -= freed[position];
    }
    let inner = graph.subgraphs().filter_map(|inner| peak(inner, inference.subgraph(inner.name())?, widened));
    inner.chain(peaks.into_iter().rev()).max_by_key(|peak| peak.0)
}
