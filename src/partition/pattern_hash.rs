//! The pattern hash: the MD5 of a JSON list with an entry for each node, as Python would write it.

use std::fmt::Write;

use super::digest;
use super::numbering::{self, Order, target_name};
use crate::diag::wording::{commas, list};
use crate::ir::{Arg, ArgKind, Graph, Node, Target};
use crate::ops::{Base, Operator, Parameter};

/// The hash of a stored `repro.py`, which is canonical already.
pub(crate) fn hash_of_stored(graph: &Graph) -> String {
    hash(graph, &numbering::order(graph))
}

pub(super) fn hash(graph: &Graph, order: &Order) -> String {
    let mut text = String::from("[");
    for (number, &id) in order.nodes.iter().enumerate() {
        let (node, separator) = (&graph[id], if number > 0 { ", " } else { "" });
        // Writing to a string cannot fail.
        let _ = match (&node.target, &order.operands(node)[..]) {
            (Target::Input, _) => write!(text, "{separator}[\"input\", {number}]"),
            (Target::Output, [only]) => write!(text, "{separator}[\"output\", {only}]"),
            (Target::Output, several) => write!(text, "{separator}[\"output\", {}]", list(several)),
            (target, _) => write!(text, "{separator}[\"{}\", {}]", target_name(target), list(&arguments(node, order))),
        };
    }
    digest(&(text + "]"), 12)
}

fn arguments(node: &Node, order: &Order) -> Vec<String> {
    let schema = node.target.overload().and_then(Operator::find).map(|operator| &operator.schema);
    let parameter = |index: Option<usize>| schema?.parameters.get(index?);
    let positional = node.args.iter().enumerate().filter_map(|(index, arg)| {
        let (kind, value) = literal(arg, parameter(Some(index))).or_else(|| match arg.as_node() {
            Some(id) => Some(("node", order.number(id).to_string())),
            None => Some(("list", arg.items()?.len().to_string())),
        })?;
        Some(format!("[\"{kind}\", {value}, {index}]"))
    });
    let keywords = node.keywords().filter_map(|(name, arg)| {
        let (kind, value) = literal(arg, parameter(schema?.position(name)))?;
        Some(format!("[\"kw_{kind}\", \"{name}\", {value}]"))
    });
    positional.chain(keywords).collect()
}

/// The kind and the JSON of a literal that the hash sees.
fn literal(arg: &Arg, parameter: Option<&Parameter>) -> Option<(&'static str, String)> {
    let whole = |item: &Arg| match item.kind {
        ArgKind::Int(value) => Some(value.to_string()),
        ArgKind::Bool(value) => Some(value.to_string()),
        _ => None,
    };
    Some(match &arg.kind {
        ArgKind::Bool(value) => ("bool", value.to_string()),
        ArgKind::Int(value)
            if matches!(parameter?.ty.base, Base::Int | Base::SymInt) && parameter?.ty.list.is_none() =>
        {
            ("int", value.to_string())
        }
        ArgKind::DType(dtype) => ("dtype", format!("\"torch.{}\"", dtype.torch_name())),
        ArgKind::MemoryFormat(format) => ("memfmt", format!("\"torch.{}\"", format.torch_name())),
        ArgKind::Str(text) => ("str", serde_json::Value::from(&**text).to_string()),
        _ => ("dims", format!("[{}]", commas(&arg.items()?.iter().map(whole).collect::<Option<Vec<_>>>()?))),
    })
}
