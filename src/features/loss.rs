//! Reduces results to one number to differentiate: on values, and as a rewrite of a graph.

use crate::base::diag::{Code, Diagnostic};
use crate::builder::GraphBuilder;
use crate::call;
use crate::ir::meta::{DType, Value};
use crate::ir::{Arg, ArgKind, Graph, NodeId};

/// A tensor gives its mean, which is NaN if it is empty. A list or a map gives the plain mean of its members' losses.
///
/// ```
/// use fxi::eval::Tensor;
/// use fxi::testing::{Tree, scalar_loss};
///
/// let vector = |values: &[i64]| Tree::from(Tensor::from_i64(fxi::DType::I64, &[values.len()], values));
/// let map = Tree::map([("a", vector(&[4])), ("b", vector(&[10, 20]))]);
/// assert_eq!(scalar_loss(vec![vector(&[1, 2, 3]), map])?, 5.75);
/// # Ok::<(), fxi::Diagnostic>(())
/// ```
///
/// # Errors
/// With its path, on an empty container, a complex tensor, or anything else that is no tensor.
#[cfg(feature = "eval")]
pub fn scalar_loss(results: impl Into<crate::features::same::Tree>) -> Result<f64, Diagnostic> {
    use crate::features::same::Tree;

    fn loss(tree: &Tree, path: &str) -> Result<f64, Diagnostic> {
        let members: Result<Vec<f64>, Diagnostic> = match tree {
            Tree::Tensor(tensor) if tensor.dtype().is_complex() => {
                return Err(refusal(path, "is complex"));
            }
            Tree::Tensor(tensor) => {
                return Ok(tensor.to_f64().iter().sum::<f64>() / tensor.numel() as f64);
            }
            Tree::List(items) => (0..)
                .zip(items)
                .map(|(index, item)| loss(item, &format!("{path}[{index}]")))
                .collect(),
            Tree::Map(entries) => entries
                .iter()
                .map(|(key, item)| loss(item, &Tree::path_to(path, key)))
                .collect(),
            other => return Err(refusal(path, &format!("is {}", other.describe()))),
        };
        match &members?[..] {
            [] => Err(refusal(path, "is empty")),
            members => Ok(members.iter().sum::<f64>() / members.len() as f64),
        }
    }
    loss(&results.into(), "")
}

/// `graph`, made to return only the scalar loss of the outputs that `selects` takes by position. A forward graph
/// also returns what it saves for its backward, which does not belong in a loss.
///
/// Integers, and floats narrower than that, are averaged in `f32`.
///
/// ```
/// let graph = fxi::parse(&fxi::Source::read("corpus/dialects/aot_mlp_forward.py")?).graphs.remove(0);
/// let text = fxi::testing::with_scalar_loss(graph, |output| output == 0)?.to_string();
/// assert!(text.ends_with("torch.ops.aten.mean.default(add);  add = None\n        return (mean,)\n"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// With its path, on an empty container or an output that is not known to be a real tensor. Also if the graph has an error.
pub fn with_scalar_loss(
    graph: Graph,
    mut selects: impl FnMut(usize) -> bool,
) -> Result<Graph, Diagnostic> {
    let returned = graph
        .output()
        .and_then(|output| graph[output].args.first())
        .cloned();
    let returned = returned
        .ok_or_else(|| Diagnostic::new(Code::IncompleteGraph, "the graph has no output"))?;
    let mut g = GraphBuilder::edit(graph);
    let outputs = members(&mut g, &returned, "")?.unwrap_or_else(|| vec![("[0]".into(), returned)]);
    let chosen = outputs
        .into_iter()
        .enumerate()
        .filter(|(position, _)| selects(*position));
    let loss = mean_of(&mut g, chosen.map(|(_, output)| output).collect(), "")?;
    g.output([loss])?;
    g.finish()
}

/// What a container holds, each with its path.
fn members(
    g: &mut GraphBuilder,
    arg: &Arg,
    path: &str,
) -> Result<Option<Vec<(String, Arg)>>, Diagnostic> {
    let items: Vec<Arg> = match &arg.kind {
        ArgKind::List(items) | ArgKind::Tuple(items) => items.to_vec(),
        ArgKind::Dict(entries) => {
            let entry = |[key, value]: &[Arg; 2]| {
                (format!("{path}[{}]", key.repr(g.graph())), value.clone())
            };
            return Ok(Some(entries.iter().map(entry).collect()));
        }
        &ArgKind::Node(id) if let Value::Tuple(items) = g.value(id) => (0..items.len())
            .map(|index| g.item(id, index).map(Arg::from))
            .collect::<Result<_, _>>()?,
        _ => return Ok(None),
    };
    Ok(Some(
        items
            .into_iter()
            .enumerate()
            .map(|(index, item)| (format!("{path}[{index}]"), item))
            .collect(),
    ))
}

fn mean_of(
    g: &mut GraphBuilder,
    members: Vec<(String, Arg)>,
    path: &str,
) -> Result<NodeId, Diagnostic> {
    let losses = members
        .iter()
        .map(|(path, member)| loss_of(g, member, path))
        .collect::<Result<Vec<_>, _>>()?;
    match losses[..] {
        [] => Err(refusal(path, "is empty")),
        [only] => Ok(only),
        [first, ref rest @ ..] => {
            let sum = rest
                .iter()
                .try_fold(first, |sum, &loss| call!(g, aten.add.Tensor(sum, loss)))?;
            call!(g, aten.div.Tensor(sum, losses.len() as i64))
        }
    }
}

fn loss_of(g: &mut GraphBuilder, arg: &Arg, path: &str) -> Result<NodeId, Diagnostic> {
    if let Some(members) = members(g, arg, path)? {
        return mean_of(g, members, path);
    }
    let Some(id) = arg.as_node() else {
        return Err(refusal(path, &format!("is {}", arg.repr(g.graph()))));
    };
    match g.value(id).as_tensor().map(|tensor| tensor.dtype) {
        Some(dtype) if dtype.is_complex() => Err(refusal(path, "is complex")),
        Some(DType::F32 | DType::F64) => call!(g, aten.mean.default(id)),
        Some(_) => call!(g, aten.mean.default(id, dtype = DType::F32)),
        None => Err(refusal(path, &format!("is {}", g.value(id)))),
    }
}

fn refusal(path: &str, problem: &str) -> Diagnostic {
    let what = if path.is_empty() {
        "the result".into()
    } else {
        format!("`{path}`")
    };
    Diagnostic::new(
        Code::InvalidValue,
        format!("{what} {problem}, and so has no loss"),
    )
    .with_help("select outputs that are real tensors")
}
