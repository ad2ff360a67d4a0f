//! Holds given values against the inputs of a graph, and lays them out as it says.

use std::sync::Arc;

use super::symbols::Symbols;
use crate::base::diag::{Code, Diagnostic};
use crate::base::wording::{list, nearest};
use crate::engines::eval::array::{Array, extent, item_size, sizes};
use crate::engines::eval::data::Copier;
use crate::engines::eval::error::{finding_on, in_units};
use crate::engines::eval::interpret::{Datum, widened};
use crate::engines::eval::{Data, Error, NamedData, Runner};
use crate::infer::higher_order::{Calls, HigherOrder};
use crate::infer::spell_out_autocast;
use crate::ir::meta::{TensorType, Value};
use crate::ir::sym::Dim;
use crate::ir::{Annotation, Graph, Node, OrderedMap, Target};

/// A value for each input and tensor attribute, in memory that the run may write to.
pub(crate) type Bound = OrderedMap<String, Datum>;

/// The nodes that take a value from outside, each with that value's name. An attribute of a
/// subgraph has the subgraph's name before its own.
pub(crate) fn takers(graph: &Graph) -> Vec<(String, &Node)> {
    fn gather<'a>(graph: &'a Graph, prefix: &str, found: &mut Vec<(String, &'a Node)>) {
        found.extend(
            graph
                .nodes()
                .filter_map(|(_, node)| Some((name_taken(graph, prefix, node)?, node))),
        );
        graph
            .subgraphs()
            .for_each(|inner| gather(inner, &format!("{prefix}{}.", inner.name()), found));
    }
    let mut found = Vec::new();
    gather(graph, "", &mut found);
    found
}

/// The name under which an input or a tensor attribute of `graph` takes its value.
pub(crate) fn value_name<'a>(graph: &Graph, node: &'a Node) -> Option<&'a str> {
    match &node.target {
        Target::Input => Some(node.name()),
        Target::Attribute(path) => Some(path.trim_start_matches("self."))
            .filter(|&name| !graph.subgraphs.contains_key(name)),
        _ => None,
    }
}

/// A subgraph's inputs come from its caller.
pub(super) fn name_taken(graph: &Graph, prefix: &str, node: &Node) -> Option<String> {
    let name =
        value_name(graph, node).filter(|_| prefix.is_empty() || node.target != Target::Input)?;
    Some(format!("{prefix}{name}"))
}

/// `graph` with the types that `type_of` gives as the annotations of what it takes, and no others.
pub(crate) fn retyped(graph: &Graph, type_of: &dyn Fn(&str) -> Option<Value>) -> Graph {
    fn retype(
        original: &Graph,
        copy: &mut Graph,
        prefix: &str,
        type_of: &dyn Fn(&str) -> Option<Value>,
    ) {
        for (id, node) in original.nodes() {
            let claim = name_taken(original, prefix, node).and_then(|name| type_of(&name));
            copy.node_mut(id).annotation = claim.map(|claim| {
                Arc::new(Annotation {
                    source: "".into(),
                    claim,
                })
            });
        }
        for (inner, copy) in original.subgraphs().zip(copy.subgraphs.values_mut()) {
            retype(inner, copy, &format!("{prefix}{}.", inner.name()), type_of);
        }
        // No call gives the inputs of a score or mask function their types.
        let attends = |node: &&Node| {
            HigherOrder::of(&node.target).is_some_and(|called| called.calls() == Calls::Attention)
        };
        let operands = original
            .nodes()
            .map(|(_, node)| node)
            .filter(attends)
            .flat_map(Node::operands);
        for inner in operands.filter_map(|id| original.subgraph_of(&original[id])) {
            for id in inner.inputs() {
                copy.subgraphs[&inner.name].node_mut(id).annotation = inner[id].annotation.clone();
            }
        }
    }
    let mut copy = graph.clone();
    // Only the annotations show an autocast region around the whole graph.
    spell_out_autocast(&mut copy);
    retype(graph, &mut copy, "", type_of);
    copy
}

/// A file holds a number as a tensor of rank 0, and a list of sizes as a vector.
pub(super) fn as_claimed(data: &Data, claim: &Value) -> Datum {
    match (Datum::from_data(data), claim) {
        (Datum::Tensor(array), Value::Tuple(_))
            if array.rank() == 1 && array.dtype.is_integral() =>
        {
            Datum::List(array.values().iter().copied().map(Datum::Int).collect())
        }
        (Datum::Tensor(array), _) if claim.is_scalar() && array.rank() == 0 => {
            Datum::item_of(&array)
        }
        (other, _) => other,
    }
}

pub(crate) fn bind(graph: &Graph, inputs: &NamedData, runner: &Runner) -> Result<Bound, Error> {
    let takers = takers(graph);
    let claim = |node: &'_ Node| {
        if inputs.overrule_annotations {
            Value::Unknown
        } else {
            node.claim().clone()
        }
    };
    let claims: Vec<Value> = takers.iter().map(|(_, node)| claim(node)).collect();
    let given: Vec<Option<Datum>> = takers
        .iter()
        .zip(&claims)
        .map(|((name, _), claim)| Some(as_claimed(inputs.get(name)?, claim)))
        .collect();
    let mut symbols = Symbols::default();
    symbols.learn(&Vec::from_iter(
        claims
            .iter()
            .zip(&given)
            .filter_map(|(a, b)| Some((a, b.as_ref()?.ty()))),
    ));

    let (mut bound, mut findings, mut copier) = (Bound::default(), Vec::new(), Copier::default());
    for (((name, node), claim), given) in takers.iter().zip(&claims).zip(given) {
        let datum = match (symbols.applied(claim), given) {
            (Value::Tensor(mut claimed), Some(Datum::Tensor(array))) => {
                // Both graphs of a step print a fake tensor's dtype, and the backward gets what the kernel gave.
                if inputs.saved_as.get(name) == Some(&claimed.dtype) {
                    claimed.dtype = array.dtype;
                }
                laid_out(&copier.copy(&array), &claimed, runner).map(Datum::Tensor)
            }
            (Value::Int(claimed), Some(Datum::Int(value))) if claimed.differs(value) => {
                Err(Misfit::Size {
                    given: value,
                    implied: claimed,
                })
            }
            (Value::Int(_), Some(datum @ Datum::Int(_))) => Ok(datum),
            (claimed @ (Value::Tensor(_) | Value::Int(_)), Some(other)) => Err(Misfit::Type {
                wanted: claimed.to_string(),
                given: other.ty().to_string(),
            }),
            (_, Some(datum)) => Ok(datum.mapped(&mut |array| copier.copy(array))),
            (Value::Int(size), None) if let Some(size) = size.as_int() => Ok(Datum::Int(size)),
            (_, None) if let Some(default) = node.args.first() => {
                Ok(Datum::of(default, &|_| Datum::None))
            }
            (_, None) => {
                findings.push(missing(name, node, inputs, findings.len()));
                continue;
            }
        };
        match datum {
            Ok(datum) => _ = bound.entry(name.clone()).or_insert(datum),
            Err(problem) => findings.push(
                finding_on(
                    node,
                    Code::CannotRun,
                    format!("the input `{name}` {problem}"),
                    "it is declared here",
                )
                .with_help("`fxi inputs` writes a file with every input in its right type"),
            ),
        }
    }
    Error::unless_empty(findings).map(|()| bound)
}

fn missing(name: &str, node: &Node, inputs: &NamedData, earlier: usize) -> Diagnostic {
    /// Each suggestion costs a search through all names.
    const SUGGESTIONS: usize = 20;
    let near = (earlier < SUGGESTIONS)
        .then(|| nearest(name, inputs.iter().map(|(name, _)| name)))
        .flatten();
    let help = "inputs are found by name, and `--fill` generates those that are not given";
    finding_on(
        node,
        Code::CannotRun,
        format!("no value is given for `{name}`"),
        "this needs a value",
    )
    .with_help(near.map_or(help.into(), |near| {
        format!("{help}; the nearest name is `{near}`")
    }))
}

/// Why a value cannot be an input, as the end of a sentence about that input.
#[derive(Debug, thiserror::Error)]
enum Misfit {
    #[error("must be {wanted}, but is {given}")]
    Type { wanted: String, given: String },
    #[error("is {given}, but the other inputs make it {implied}")]
    Size { given: i64, implied: Dim },
    #[error("would take {} with its strides, which is over the memory limit", in_units(*.0))]
    Memory(u128),
}

fn laid_out(array: &Array, claimed: &TensorType, runner: &Runner) -> Result<Array, Misfit> {
    // A widened backward gets what a widened forward has saved.
    let is_widened = runner.widened && array.dtype == widened(claimed.dtype);
    if (array.dtype != claimed.dtype && !is_widened)
        || !claimed.could_have_shape(array.ty().shape())
    {
        return Err(Misfit::Type {
            wanted: format!("{}{}", claimed.dtype, list(claimed.shape())),
            given: format!("{}{}", array.dtype, list(&array.shape)),
        });
    }
    let mut array = match claimed.strides().and_then(sizes) {
        Some(strides) if array.lies_as(&strides) => {
            array.view(&array.shape, &strides, array.offset)
        }
        Some(strides) => {
            let bytes = extent(&array.shape, &strides) as u128 * item_size(array.dtype) as u128;
            if bytes > runner.memory_limit.into() {
                return Err(Misfit::Memory(bytes));
            }
            array.laid_out(&strides, 0)
        }
        None => array.clone(),
    };
    array.label = claimed.device;
    Ok(array)
}
