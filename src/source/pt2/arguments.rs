//! Writes a program's calls, arguments and types as FX does.

use indexmap::IndexMap;
use serde_json::Value as Json;

use super::schema::{Argument, Device, Graph, Named, Node, Scalar, TensorMeta, is_of_a_name};
use super::sympy;
use crate::base::wording::clip;

/// Text, or what is wrong with the program.
pub(super) type Written = Result<String, String>;

/// By a subgraph's name, the node that reads it.
pub(super) type Readers<'a> = IndexMap<&'a str, String>;

const MEMORY_FORMATS: [&str; 4] = [
    "contiguous_format",
    "channels_last",
    "channels_last_3d",
    "preserve_format",
];
const LAYOUTS: [&str; 7] = [
    "sparse_coo",
    "sparse_csr",
    "sparse_csc",
    "sparse_bsr",
    "sparse_bsc",
    "_mkldnn",
    "strided",
];

/// The right side of a node's line.
pub(super) fn call(node: &Node, readers: &Readers<'_>) -> Written {
    let each = node.inputs.iter().map(|input| {
        let value = argument(&input.arg, readers)?;
        Ok(match input.is_positional() {
            true => value,
            false => format!("{} = {value}", name_like(&input.name)),
        })
    });
    let arguments = each.collect::<Result<Vec<String>, String>>()?;
    let sign = node.target.strip_prefix("_operator.").and_then(sign);
    Ok(match (sign, &arguments[..]) {
        (Some(sign), [only]) => format!("{sign}{only}"),
        (Some("**"), [base, exponent]) if base.starts_with('-') => {
            format!("({base}) ** {exponent}")
        }
        (Some(sign), [left, right]) => format!("{left} {sign} {right}"),
        _ => format!("{}({})", function(&node.target), arguments.join(", ")),
    })
}

fn sign(function: &str) -> Option<&'static str> {
    Some(match function {
        "add" | "pos" => "+",
        "sub" | "neg" => "-",
        "mul" => "*",
        "truediv" => "/",
        "floordiv" => "//",
        "mod" => "%",
        "pow" => "**",
        "and_" => "&",
        "or_" => "|",
        "xor" => "^",
        "lshift" => "<<",
        "rshift" => ">>",
        "eq" => "==",
        "ne" => "!=",
        "lt" => "<",
        "le" => "<=",
        "gt" => ">",
        "ge" => ">=",
        _ => return None,
    })
}

/// FX joins the names of functions outside `torch` with underscores. An extension's operator is `#namespace:name`.
fn function(target: &str) -> String {
    let parts = Vec::from_iter(
        target
            .trim_start_matches('#')
            .split(['.', ':'])
            .map(name_like),
    );
    parts.join(if parts[0] == "torch" { "." } else { "_" })
}

pub(super) fn name_like(text: &str) -> String {
    text.replace(|c| !is_of_a_name(c), "_")
}

pub(super) fn argument(own: &Argument, readers: &Readers<'_>) -> Written {
    let names = |tensors: &[Named]| list(tensors.iter().map(|tensor| Ok(tensor.name.0.clone())));
    let member = |names: &[&str], number: usize| {
        let name = names.get(number.wrapping_sub(1));
        let name =
            name.ok_or_else(|| format!("no layout or memory format has the number {number}"))?;
        Ok(format!("torch.{name}"))
    };
    match own {
        Argument::None(_) => Ok("None".into()),
        Argument::Tensor(Named { name }) | Argument::Name(name) => Ok(name.0.clone()),
        Argument::Tensors(tensors) => names(tensors),
        Argument::NestedTensors(lists) => list(lists.iter().map(|tensors| names(tensors))),
        Argument::Numbers(json) => numbers(json),
        Argument::Complex { real, imag } => {
            Ok(format!("complex({}, {})", numbers(real)?, numbers(imag)?))
        }
        Argument::String(text) => Ok(string(text)),
        Argument::Strings(texts) => list(texts.iter().map(|text| Ok(string(text)))),
        Argument::Either(inner) => argument(inner, readers),
        Argument::List(items) => list(items.iter().map(|item| argument(item, readers))),
        Argument::Dict(entries) => {
            let each = entries
                .iter()
                .map(|(key, value)| Ok(format!("{}: {}", string(key), argument(value, readers)?)));
            Ok(format!("{{{}}}", joined(each)?))
        }
        Argument::DType(dtype) => Ok(format!("torch.{}", dtype.torch_name)),
        Argument::MemoryFormat(number) => member(&MEMORY_FORMATS, *number),
        Argument::Layout(number) => member(&LAYOUTS, *number),
        Argument::Device(Device { kind, index }) => Ok(match index {
            Some(index) => format!("device(type='{}', index={index})", kind.0),
            None => format!("device(type='{}')", kind.0),
        }),
        Argument::Graph { name, .. } => (readers.get(&*name.0).cloned())
            .ok_or_else(|| format!("the subgraph `{}` is no argument of a call", name.0)),
        Argument::Operator(target) => Ok(function(target)),
    }
}

pub(super) fn joined(items: impl Iterator<Item = Written>) -> Written {
    Ok(items.collect::<Result<Vec<String>, String>>()?.join(", "))
}

fn list(items: impl Iterator<Item = Written>) -> Written {
    Ok(format!("[{}]", joined(items)?))
}

/// Python has written the numbers, so their text is already its `repr`.
fn numbers(json: &Json) -> Written {
    match json {
        Json::Number(number) => Ok(number.to_string()),
        Json::Bool(truth) => Ok(if *truth { "True" } else { "False" }.into()),
        Json::Array(items) => list(items.iter().map(numbers)),
        _ if json == "Infinity" => Ok("inf".into()),
        _ if json == "-Infinity" => Ok("-inf".into()),
        _ if json == "NaN" => Ok("nan".into()),
        _ => Err(format!("`{}` is no number", clip(&json.to_string(), 60))),
    }
}

pub(super) fn string(text: &str) -> String {
    let escaped = text.chars().map(|c| match c {
        '\\' | '\'' => format!("\\{c}"),
        '\n' => "\\n".into(),
        _ if c.is_control() => format!("\\x{:02x}", u32::from(c)),
        _ => c.into(),
    });
    format!("'{}'", String::from_iter(escaped))
}

/// A value's name, with its annotation if it has one.
pub(super) fn annotated(name: &str, graph: &Graph) -> Written {
    let scalars = [
        &graph.sym_int_values,
        &graph.sym_bool_values,
        &graph.sym_float_values,
    ];
    let symbolic = scalars.iter().find_map(|values| values.get(name));
    Ok(match (graph.tensor_values.get(name), symbolic) {
        (Some(meta), _) => format!("{name}: \"{}\"", tensor(meta)?),
        (_, Some(value)) => format!("{name}: \"Sym({})\"", scalar(value)?),
        _ => name.into(),
    })
}

fn tensor(meta: &TensorMeta) -> Written {
    let strides = match meta.is_strided() {
        true => list(meta.strides.iter().map(scalar))?,
        false => String::new(),
    };
    let index = meta.device.index.map(|index| format!(":{index}"));
    Ok(format!(
        "{}{}{strides}{}{}",
        meta.dtype.short_name,
        list(meta.sizes.iter().map(scalar))?,
        meta.device.kind.0,
        index.unwrap_or_default()
    ))
}

pub(super) fn scalar(value: &Scalar) -> Written {
    match value {
        Scalar::Int(number) => Ok(number.to_string()),
        Scalar::Other(json) => numbers(json),
        Scalar::Expression { expr_str, .. } => sympy::plain(expr_str)
            .ok_or_else(|| format!("`{}` is no expression", clip(expr_str, 60))),
    }
}
