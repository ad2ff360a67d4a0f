//! Invariant A: a graph's inputs can be built, and its annotations and its sidecar agree on them.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::input_spec::Spec;
use super::{DEFAULT_HINT, Sidecar, attribute_name};
use crate::base::diag::{Code, Diagnostic};
use crate::base::wording::{count, list};
use crate::config::Config;
use crate::ir::meta::{TensorType, Value};
use crate::ir::sym::Dim;
use crate::ir::{Graph, Node, Target};
use crate::load::check::Checked;

/// Adds to a file's findings those about the sidecar beside it, if it has one.
pub(crate) fn check_beside(path: &Path, config: &Config, checked: &mut Checked) {
    // A sidecar describes one graph, and of a broken header not every input is known.
    let has_all_inputs = !checked
        .diagnostics()
        .iter()
        .any(|finding| matches!(finding.code(), Code::SyntaxError | Code::IncompleteGraph));
    let Some((graph, _)) = checked
        .graphs()
        .next()
        .filter(|_| checked.counts().graphs == 1 && has_all_inputs)
    else {
        return;
    };
    let mut findings = match Sidecar::beside(path) {
        Ok(None) => Vec::new(),
        Ok(sidecar) => check(graph, sidecar.as_ref()),
        Err(malformed) => vec![Diagnostic::new(Code::InvalidSidecar, malformed.to_string())],
    };
    findings.retain(|finding| config.reports(finding.code()));
    checked.add(findings);
}

/// What keeps the inputs from being built, or where the two descriptions part.
pub(crate) fn check(graph: &Graph, sidecar: Option<&Sidecar>) -> Vec<Diagnostic> {
    let Some(sidecar) = sidecar else {
        let untyped = inputs(graph).filter(|node| !node.claim().is_known());
        return untyped
            .map(|node| {
                finding(
                    node,
                    "has no type in its annotation, and there is no sidecar".into(),
                )
            })
            .collect();
    };
    let inputs: Vec<&Node> = inputs(graph).collect();
    if inputs.len() != sidecar.inputs.len() {
        // The lists part at the first name that differs, or else where the shorter one ends.
        let mut pairs = inputs.iter().zip(&sidecar.inputs);
        let parting = pairs
            .position(|(node, spec)| spec.name.as_ref().is_some_and(|name| name != node.name()));
        let culprit = inputs
            .get(parting.unwrap_or(sidecar.inputs.len()))
            .or(inputs.last())
            .copied();
        let counts = format!(
            "the graph takes {}, but its sidecar lists {}",
            count(inputs.len(), "input"),
            sidecar.inputs.len()
        );
        return vec![culprit.map_or_else(
            || Diagnostic::new(Code::SidecarMismatch, &counts),
            |node| finding(node, format!("is where they part: {counts}")),
        )];
    }

    let bindings = Bindings::new(graph, Some(sidecar));
    let renamed = |node: &Node, spec: &Spec| {
        spec.name
            .as_ref()
            .filter(|name| *name != node.name())
            .map(|name| format!("is called `{name}` in the sidecar"))
    };
    let of_inputs = inputs.iter().zip(&sidecar.inputs).map(|(&node, spec)| {
        (
            node,
            renamed(node, spec).or_else(|| bindings.difference(node.claim(), spec)),
        )
    });
    let tensors = graph.nodes().filter(|(_, node)| {
        !graph
            .subgraphs
            .contains_key(attribute_name(&node.target).unwrap_or_default())
    });
    let of_attributes = tensors.filter_map(|(_, node)| {
        match sidecar.attributes.get(attribute_name(&node.target)?) {
            Some(spec) => Some((node, bindings.difference(node.claim(), spec))),
            None => Some((
                node,
                node.claim()
                    .as_tensor()
                    .map(|_| "is missing from the sidecar's `tensor_attrs`".into()),
            )),
        }
    });
    of_inputs
        .chain(of_attributes)
        .filter_map(|(node, difference)| Some(finding(node, difference?)))
        .collect()
}

fn inputs(graph: &Graph) -> impl Iterator<Item = &Node> {
    graph
        .nodes()
        .map(|(_, node)| node)
        .take_while(|node| node.target.is_input())
        .filter(|node| node.target == Target::Input)
}

fn finding(node: &Node, problem: String) -> Diagnostic {
    Diagnostic::new(
        Code::SidecarMismatch,
        format!("`{}` {problem}", node.name()),
    )
    .label(node.span(), "the sidecar does not describe this")
    .with_node(Some(node.name()), None)
}

/// One value for each symbol: its hint, or else the size that the sidecar has where the symbol first stands alone.
pub(crate) struct Bindings(FxHashMap<String, Dim>);

impl Bindings {
    pub(crate) fn new(graph: &Graph, sidecar: Option<&Sidecar>) -> Bindings {
        let Some(sidecar) = sidecar else {
            return Bindings(FxHashMap::default());
        };
        let mut bindings = Bindings(
            sidecar
                .hints
                .iter()
                .map(|(name, &hint)| (name.clone(), hint.into()))
                .collect(),
        );
        for (node, spec) in inputs(graph).zip(&sidecar.inputs) {
            let pairs = match (node.claim(), &spec.value) {
                (Value::Tensor(claimed), Value::Tensor(given)) => (claimed.shape(), given.shape()),
                (Value::Int(claimed), Value::Int(given)) => {
                    (std::slice::from_ref(claimed), std::slice::from_ref(given))
                }
                _ => continue,
            };
            for (name, &size) in pairs
                .0
                .iter()
                .zip(pairs.1)
                .filter_map(|(claimed, size)| Some((claimed.as_symbol()?, size)))
            {
                let size = bindings.apply(size);
                bindings.0.entry(name.into()).or_insert(size);
            }
        }
        bindings
    }

    fn apply(&self, size: Dim) -> Dim {
        size.substitute(&|name| self.0.get(name).copied())
    }

    /// A number for `size`, with an example value for each symbol that is not bound to one.
    pub(crate) fn example(&self, size: Dim) -> Dim {
        self.apply(size).substitute(&|_| Some(DEFAULT_HINT.into()))
    }

    /// How a claim differs from the sidecar's entry, as the end of a sentence about the node.
    fn difference(&self, claimed: &Value, spec: &Spec) -> Option<String> {
        let (annotated, listed) = match (claimed, &spec.value) {
            (Value::Unknown, _)
            | (
                Value::Opaque(_) | Value::Float(_) | Value::Condition(_),
                Value::Opaque(_) | Value::Int(_),
            ) => {
                return None;
            }
            (Value::Tensor(claimed), Value::Tensor(given)) => {
                self.tensor_difference(claimed, given)?
            }
            (&Value::Int(claimed), &Value::Int(given)) => {
                let mut listed = [Some(given), spec.expression]
                    .into_iter()
                    .flatten()
                    .map(|size| self.apply(size));
                (
                    format!("is Sym({claimed}), which is {},", self.apply(claimed)),
                    listed
                        .find(|&size| self.apply(claimed).differs(size))?
                        .to_string(),
                )
            }
            (claimed, given) => (format!("is {claimed}"), given.to_string()),
        };
        Some(format!(
            "{annotated} in the graph, but {listed} in the sidecar"
        ))
    }

    fn tensor_difference(
        &self,
        claimed: &TensorType,
        given: &TensorType,
    ) -> Option<(String, String)> {
        let differ = |a: Dim, b: Dim| self.apply(a).differs(self.apply(b));
        let shown = |dims: &[Dim]| {
            list(&dims.iter().map(|&dim| self.apply(dim)).collect::<Vec<_>>()).to_string()
        };
        if claimed.dtype != given.dtype {
            return Some((format!("is {}", claimed.dtype), given.dtype.to_string()));
        }
        if claimed.rank() != given.rank()
            || claimed
                .shape
                .iter()
                .zip(&given.shape)
                .any(|(&a, &b)| differ(a, b))
        {
            return Some((
                format!("has shape {}", shown(claimed.shape())),
                shown(given.shape()),
            ));
        }
        if let Some((ours, theirs)) = claimed
            .device
            .zip(given.device)
            .filter(|(a, b)| a.kind() != b.kind())
        {
            return Some((format!("is on {ours}"), format!("on {theirs}")));
        }
        let (ours, theirs) = (claimed.strides()?, given.strides()?);
        let matters =
            |axis: usize| differ(given.shape[axis], Dim::ONE) && differ(ours[axis], theirs[axis]);
        ((0..ours.len()).any(matters) && !given.is_empty().is_yes())
            .then(|| (format!("has strides {}", shown(ours)), shown(theirs)))
    }
}
