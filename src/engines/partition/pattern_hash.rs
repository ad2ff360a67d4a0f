//! The pattern hash: the MD5 of a JSON list with an entry for each node, as Python would write it.

use std::fmt::{self, Display, Write};

use super::digest;
use super::numbering::{self, Order, target_name};
use crate::base::wording::{commas, list};
use crate::ir::{Arg, ArgKind, Graph, Node, Target};
use crate::ops::{Base, Operator, Parameter};

/// The hash of a stored `repro.py`, which is canonical already.
pub(crate) fn hash_of_stored(graph: &Graph) -> String {
    hash(graph, &numbering::order(graph))
}

pub(super) fn hash(graph: &Graph, order: &Order) -> String {
    let mut text = String::with_capacity(order.nodes.len() * 64);
    for (number, &id) in order.nodes.iter().enumerate() {
        let node = &graph[id];
        text += if number > 0 { ", " } else { "[" };
        // Writing to a string cannot fail.
        let _ = match &node.target {
            Target::Input => write!(text, "[\"input\", {number}]"),
            Target::Output => match &order.operands(node)[..] {
                [only] => write!(text, "[\"output\", {only}]"),
                several => write!(text, "[\"output\", {}]", list(several)),
            },
            _ => write_call(&mut text, node, order),
        };
    }
    digest(&(text + "]"), 12)
}

fn write_call(text: &mut String, node: &Node, order: &Order) -> fmt::Result {
    let schema = node
        .target
        .overload()
        .and_then(Operator::find)
        .map(|operator| &operator.schema);
    let parameter = |index: Option<usize>| schema?.parameters.get(index?);
    let mut separators = std::iter::once("").chain(std::iter::repeat(", "));
    let mut separator = || separators.next().unwrap_or_default();
    text.extend(["[\"", target_name(&node.target), "\", ["]);
    for (index, arg) in node.args.iter().enumerate() {
        match (
            arg.as_node(),
            literal_kind(arg, parameter(Some(index))),
            arg.items(),
        ) {
            (Some(id), ..) => write!(
                text,
                "{}[\"node\", {}, {index}]",
                separator(),
                order.number(id)
            )?,
            (_, Some(kind), _) => {
                write!(text, "{}[\"{kind}\", {}, {index}]", separator(), Json(arg))?
            }
            (.., Some(items)) => {
                write!(text, "{}[\"list\", {}, {index}]", separator(), items.len())?
            }
            _ => {}
        }
    }
    for (name, arg) in node.keywords() {
        if let Some(kind) = literal_kind(
            arg,
            parameter(schema.and_then(|schema| schema.position(name))),
        ) {
            write!(
                text,
                "{}[\"kw_{kind}\", \"{name}\", {}]",
                separator(),
                Json(arg)
            )?;
        }
    }
    text.write_str("]]")
}

/// What the hash calls a literal, if it sees it.
fn literal_kind(arg: &Arg, parameter: Option<&Parameter>) -> Option<&'static str> {
    let is_whole = |item: &Arg| matches!(item.kind, ArgKind::Int(_) | ArgKind::Bool(_));
    match arg.kind {
        ArgKind::Bool(_) => Some("bool"),
        ArgKind::Int(_) => matches!(
            (parameter?.ty.base, parameter?.ty.list),
            (Base::Int | Base::SymInt, None)
        )
        .then_some("int"),
        ArgKind::DType(_) => Some("dtype"),
        ArgKind::MemoryFormat(_) => Some("memfmt"),
        ArgKind::Str(_) => Some("str"),
        _ => arg.items()?.iter().all(is_whole).then_some("dims"),
    }
}

/// A literal that the hash sees.
#[derive(Clone)]
struct Json<'a>(&'a Arg);

impl Display for Json<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0.kind {
            ArgKind::Bool(value) => value.fmt(f),
            ArgKind::Int(value) => value.fmt(f),
            ArgKind::DType(dtype) => write!(f, "\"torch.{}\"", dtype.torch_name()),
            ArgKind::MemoryFormat(format) => write!(f, "\"torch.{}\"", format.torch_name()),
            ArgKind::Str(text) => serde_json::Value::from(&**text).fmt(f),
            _ => write!(
                f,
                "[{}]",
                commas(self.0.items().unwrap_or_default().iter().map(Json))
            ),
        }
    }
}
