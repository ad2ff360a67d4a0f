//! Picks the overload that a call without one means, as PyTorch's argument parsers do.

use super::builtin_dtype;
use super::expansion::{Expanded, Expansion, Miss, UNKNOWN, named};
use crate::base::arrange::Arrange;
use crate::base::diag::Diagnostic;
use crate::ir::meta::{Device, Value};
use crate::ir::{Arg, ArgKind, Keyword, Keywords, Node};
use crate::ops::{Base, Call, Operator, Type};

/// What Python calls a parameter, and what a schema may call it.
const SYNONYMS: [(&str, &str); 13] = [
    ("input", "self"),
    ("tensor", "self"),
    ("A", "self"),
    ("a", "self"),
    ("x", "self"),
    ("x1", "self"),
    ("x2", "other"),
    ("axis", "dim"),
    ("dim", "dims"),
    ("keepdims", "keepdim"),
    ("shape", "size"),
    ("size", "shape"),
    ("out", "grad_input"),
];

/// The call's own arguments, given to the ATen operator `name`.
pub(super) fn forward(call: &mut Expansion<'_>, name: &str) -> Expanded {
    resolve(call, name, call.args.clone(), call.keywords.clone())
}

pub(super) fn positional<const N: usize>(
    call: &mut Expansion<'_>,
    name: &str,
    args: [Arg; N],
) -> Expanded {
    resolve(call, name, args.into(), Keywords::default())
}

/// Calls the overload of `aten.NAME` that Python would. If none fits, Python may have a signature that ATen lacks.
pub(super) fn resolve(
    call: &mut Expansion<'_>,
    name: &str,
    args: Vec<Arg>,
    mut keywords: Keywords,
) -> Expanded {
    let is_none = |keyword: &Keyword| keyword.value.kind == ArgKind::None;
    keywords.retain(|name, value| match &**name {
        "requires_grad" | "names" => false,
        "out" | "generator" | "dtype" | "device" | "layout" | "memory_format" => !is_none(value),
        _ => true,
    });
    let drafts = overloads_of(&format!("aten.{name}"))
        .filter(|operator| !operator.has_tag("script_only"))
        .filter_map(|operator| {
            Some((
                operator,
                as_schema_has_it(call, operator, &args, &keywords)?,
            ))
        });
    let (operator, mut node) = best(call, drafts.collect())?.map_err(|_| Miss::NoRule)?;
    assume_defaults(call, operator, &mut node);
    call.run(operator, node)
}

/// `torch.ops.aten.view(x, [4])`, which takes the schemas' own spellings only.
pub(super) fn packet(call: &mut Expansion<'_>, packet: &str) -> Expanded {
    let declared = call
        .setting
        .config
        .declared()
        .filter(|operator| operator.packet() == packet);
    let (scripted, own): (Vec<_>, Vec<_>) = declared
        .chain(overloads_of(packet))
        .partition(|operator| operator.has_tag("script_only"));
    let drafts = own.into_iter().map(|operator| {
        (
            operator,
            call.draft(operator, call.args.clone(), call.keywords.clone()),
        )
    });
    match best(call, drafts.collect())? {
        Ok((operator, node)) => call.run(operator, node),
        Err(finding) => Err(finding
            .filter(|_| scripted.is_empty())
            .map_or(Miss::NoRule, Miss::from)),
    }
}

/// The plainest first, since that one wins a tie.
fn overloads_of(packet: &str) -> impl Iterator<Item = &'static Operator> + use<> {
    let mut names: Vec<&str> = Operator::names(&format!("{packet}.")).collect();
    names.arrange_by(|name| {
        (
            !name.ends_with(".default"),
            !name.contains(".Tensor"),
            name.len(),
        )
    });
    names.into_iter().filter_map(Operator::find)
}

type Draft = (&'static Operator, Node);

/// The draft that fits with the fewest conversions, or else what is wrong with the first.
fn best(
    call: &Expansion<'_>,
    drafts: Vec<Draft>,
) -> Result<Result<Draft, Option<Diagnostic>>, Miss> {
    let (mut fitting, mut complaint) = (Vec::new(), None);
    for (operator, node) in drafts {
        let cost = Call::bind(operator, &node, call.context()).map(|bound| {
            bound
                .arguments()
                .filter_map(|(parameter, arg)| {
                    Some(conversion(parameter.ty, arg?, &call.value(arg?)))
                })
                .sum::<u32>()
        });
        match cost {
            Ok(cost) => fitting.push((cost, (operator, node))),
            Err(finding) => complaint = complaint.or(Some(finding)),
        }
    }
    fitting.arrange_by(|(cost, _)| *cost);
    // An operand of which nothing is known fits anywhere, and so decides nothing.
    if let [(_, (_, node)), _, ..] = &fitting[..]
        && node
            .args
            .iter()
            .chain(node.keywords.values().map(|keyword| &keyword.value))
            .any(|arg| call.is_unknown(arg))
    {
        return Err(UNKNOWN);
    }
    Ok(fitting
        .into_iter()
        .next()
        .map(|(_, draft)| draft)
        .ok_or(complaint))
}

/// How far an argument that a parameter accepts is from being of its type.
fn conversion(ty: Type, arg: &Arg, value: &Value) -> u32 {
    let is_flag = matches!(arg.kind, ArgKind::Bool(_)) || matches!(value, Value::Condition(_));
    let as_list = u32::from(ty.list.is_some() && !matches!(value, Value::Tuple(_) | Value::None));
    as_list
        + match (ty.base, value) {
            (_, Value::None) if ty.optional => 0,
            (_, Value::None) | (Base::Other, _) => 4,
            (Base::Tensor, _) => 0,
            (_, Value::Tensor(_)) => 4,
            (Base::Bool, Value::Tuple(_)) => 0,
            (Base::Bool, _) => 2 * u32::from(!is_flag),
            (Base::Int | Base::SymInt, _) if is_flag || matches!(arg.kind, ArgKind::DType(_)) => 2,
            (
                Base::ScalarType | Base::Layout | Base::MemoryFormat | Base::Device,
                Value::Int(_),
            ) => 2,
            _ => 0,
        }
}

/// Python's spelling of a call, in that of one schema.
fn as_schema_has_it(
    call: &Expansion<'_>,
    operator: &Operator,
    args: &[Arg],
    keywords: &Keywords,
) -> Option<Node> {
    let (schema, mut args, mut own) = (&operator.schema, args.to_vec(), Keywords::default());
    let outs: Vec<&str> = schema.outs().map(|(_, parameter)| parameter.name).collect();
    if outs.is_empty() == keywords.contains_key("out") {
        return None;
    }
    // `x.view(2, 3)`: if a list of integers is all that is taken by position, its items may be spread.
    let by_position = schema
        .parameters
        .iter()
        .take_while(|parameter| !parameter.keyword_only)
        .count();
    if let Some(last) = by_position
        .checked_sub(1)
        .filter(|&last| last <= 1 && last < args.len())
        && let Type {
            base: Base::Int | Base::SymInt,
            list: Some(length),
            ..
        } = schema.parameters[last].ty
        && (args.len() > by_position
            || (length == 0 && matches!(call.value(&args[last]), Value::Int(_) | Value::Tensor(_))))
    {
        let sizes = args.split_off(last);
        let span = sizes[0].span.to(sizes[sizes.len() - 1].span);
        args.push(Arg {
            kind: ArgKind::List(sizes.into()),
            span,
        });
    }
    for (name, keyword) in keywords {
        let synonyms = SYNONYMS
            .iter()
            .filter(|pair| pair.0 == &**name)
            .map(|pair| pair.1);
        match (&**name, keyword.value.items()) {
            ("out", Some(buffers)) if outs.len() > 1 => {
                own.extend(named(outs.iter().copied().zip(buffers.iter().cloned())))
            }
            ("out", _) => _ = own.insert(outs[0].into(), keyword.clone()),
            _ => {
                let known = std::iter::once(&**name)
                    .chain(synonyms)
                    .find(|name| schema.position(name).is_some())?;
                own.insert(known.into(), keyword.clone());
            }
        }
    }
    for arg in args
        .iter_mut()
        .chain(own.values_mut().map(|keyword| &mut keyword.value))
    {
        if let ArgKind::Global(name) = &arg.kind {
            arg.kind = builtin_dtype(name).map_or(arg.kind.clone(), ArgKind::DType);
        }
    }
    Some(call.draft(operator, args, own))
}

/// A factory that is given no dtype or device takes the process's defaults, which only its annotation shows.
fn assume_defaults(call: &mut Expansion<'_>, operator: &Operator, node: &mut Node) {
    let schema = &operator.schema;
    let is_factory = schema.position("device").is_some()
        && schema
            .parameters
            .iter()
            .all(|parameter| parameter.ty.base != Base::Tensor);
    let Some(claimed) = call.node.claim().as_tensor().filter(|_| is_factory) else {
        return;
    };
    let dtype = Some(claimed.dtype)
        .filter(|dtype| dtype.is_float() && *dtype != crate::ir::meta::DType::F32);
    let defaults = [
        ("dtype", dtype.map(Arg::from)),
        (
            "device",
            claimed
                .device
                .filter(|&device| device != Device::CPU)
                .map(Arg::from),
        ),
    ];
    for (name, value) in defaults {
        if let Some(value) = value.filter(|_| !node.keywords.contains_key(name)) {
            node.keywords.extend(named([(name, value)]));
            call.is_trusted = true;
        }
    }
}
