//! Calls and types spelt as lists that can be hashed, and that outlive their graph.

use crate::infer::Site;
use crate::ir::meta::{DType, Value};
use crate::ir::sym::Dim;
use crate::ir::{Arg, ArgKind, Name, NodeId, Target};
use crate::ops::{Base, Parameter};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Token {
    Step(NodeId),
    Place(usize),
    /// So many items follow.
    List(usize),
    Bool(bool),
    Float(u64),
    Size(Dim),
    DType(DType),
    Word(&'static str),
    Text(Name),
    Target(Target),
}

type Operand<'o> = &'o mut dyn FnMut(NodeId, &mut Vec<Token>);

impl Token {
    /// Without strides and devices, on which no value of a program depends.
    pub(crate) fn spell_type(value: &Value, out: &mut Vec<Token>) {
        match value {
            Value::Tensor(ty) => {
                out.extend([Token::DType(ty.dtype), Token::List(ty.rank())]);
                out.extend(ty.shape().iter().copied().map(Token::Size));
            }
            &Value::Int(size) => out.push(Token::Size(size)),
            Value::Tuple(items) => {
                out.push(Token::List(items.len()));
                items.iter().for_each(|item| Token::spell_type(item, out));
            }
            other => out.push(Token::Text(other.to_string().into())),
        }
    }
}

pub(crate) fn spell(arg: &Arg, out: &mut Vec<Token>, operand: Operand<'_>) {
    let mut each = |items: &mut dyn ExactSizeIterator<Item = &Arg>, out: &mut Vec<Token>| {
        out.push(Token::List(items.len()));
        items.for_each(|item| spell(item, out, operand));
    };
    let token = match &arg.kind {
        ArgKind::List(items) | ArgKind::Tuple(items) => return each(&mut items.iter(), out),
        ArgKind::Dict(entries) => {
            out.push(Token::Word("dict"));
            return each(&mut entries.as_flattened().iter(), out);
        }
        ArgKind::Object(object) => {
            out.push(Token::Text(object.constructor.clone()));
            out.extend(object.keywords.keys().cloned().map(Token::Text));
            each(&mut object.args.iter(), out);
            return each(&mut object.keywords.values().map(|it| &it.value), out);
        }
        &ArgKind::Node(id) => return operand(id, out),
        ArgKind::None => Token::Word("None"),
        &ArgKind::Bool(value) => Token::Bool(value),
        &ArgKind::Int(value) => Token::Size(value.into()),
        ArgKind::Float(value) => Token::Float(value.to_bits()),
        ArgKind::Complex(real, imaginary) => {
            out.extend([Token::Word("complex"), Token::Float(real.to_bits())]);
            Token::Float(imaginary.to_bits())
        }
        ArgKind::Str(text) => Token::Text(text.clone().into()),
        ArgKind::Unresolved(text) | ArgKind::BigInt(text) | ArgKind::Global(text) => {
            out.push(Token::Word("name"));
            Token::Text(text.clone().into())
        }
        &ArgKind::DType(dtype) => Token::DType(dtype),
        ArgKind::Device(device) => Token::Text(device.to_string().into()),
        ArgKind::MemoryFormat(format) => Token::Word(format.torch_name()),
    };
    out.push(token);
}

/// Whether a parameter only says where a result lies.
fn places_result(parameter: &Parameter) -> bool {
    matches!(
        parameter.ty.base,
        Base::Device | Base::Layout | Base::MemoryFormat
    ) || matches!(parameter.name, "pin_memory" | "non_blocking")
}

/// The same for every way to write one call: by position or keyword, with defaults or without.
pub(crate) fn spell_call(site: Site<'_>, out: &mut Vec<Token>, operand: Operand<'_>) {
    let node = site.node();
    let has_schema =
        |it: &&crate::ops::Operator| !it.schema.variadic && site.higher_order().is_none();
    let Some(operator) = site.operator.filter(has_schema) else {
        out.extend([
            Token::Target(node.target.clone()),
            Token::List(node.args.len()),
        ]);
        node.args.iter().for_each(|arg| spell(arg, out, operand));
        for (name, keyword) in &node.keywords {
            out.push(Token::Text(name.clone()));
            spell(&keyword.value, out, operand);
        }
        return;
    };
    out.push(Token::Word(operator.name));
    for (index, parameter) in operator.schema.parameters.iter().enumerate() {
        let Some(arg) = site.at(index).filter(|_| !places_result(parameter)) else {
            out.push(Token::Word("None"));
            continue;
        };
        match (parameter.ty.list, arg.as_int()) {
            (Some(length @ 1..), Some(each)) => {
                out.push(Token::List(length));
                out.extend(std::iter::repeat_n(Token::Size(each.into()), length));
            }
            (None, Some(dim @ ..0))
                if parameter.name == "dim"
                    && let Some(rank) = kept_rank(site) =>
            {
                out.push(Token::Size(dim.saturating_add(rank).into()));
            }
            _ => spell(arg, out, operand),
        }
    }
}

/// The rank of the first operand, if `dim` counts its dimensions, which is so unless the result has more.
fn kept_rank(site: Site<'_>) -> Option<i64> {
    let rank = site.tensor_at(0)?.rank();
    let result = match site.value() {
        Value::Tuple(items) => items.first()?,
        other => other,
    };
    (result.as_tensor()?.rank() <= rank).then_some(rank as i64)
}
