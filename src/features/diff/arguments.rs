//! A node's arguments in one form, however they are spelt: by position, by keyword or left to their defaults.

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::infer::Site;
use crate::ir::{Arg, ArgKind, Target};
use crate::ops::Operator;

/// A parameter's name, and what it is given.
pub(super) type Argument<'a> = (Cow<'a, str>, &'a Arg);

pub(super) fn of<'a>(site: Site<'a>) -> Vec<Argument<'a>> {
    let node = site.node();
    let parameters = node.target.overload().and_then(Operator::find).map_or(&[][..], |known| &known.schema.parameters);
    let name = |index: usize| match parameters.get(index) {
        Some(parameter) => parameter.name.into(),
        None if node.target == Target::Output => "results".into(),
        None => format!("argument {}", index + 1).into(),
    };
    let mut arguments: Vec<Argument> = node.args.iter().enumerate().map(|(index, arg)| (name(index), arg)).collect();
    let later = parameters.get(node.args.len()..).unwrap_or_default();
    arguments.extend(later.iter().filter_map(|parameter| {
        Some((parameter.name.into(), node.keyword(parameter.name).or(parameter.default.as_ref())?))
    }));
    let mut others: Vec<Argument> = node
        .keywords()
        .filter(|(name, _)| later.iter().all(|parameter| parameter.name != *name))
        .map(|(name, arg)| (name.into(), arg))
        .collect();
    others.sort_by(|a, b| a.0.cmp(&b.0));
    arguments.extend(others);
    // An assertion's message quotes the names of nodes and symbols.
    arguments.retain(|(name, _)| name != "assert_msg");
    arguments
}

pub(super) fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// A digest of what an argument says, in which `node` stands for each node that it reads.
pub(super) fn fingerprint(arg: &Arg, node: &impl Fn(&Arg) -> u64) -> u64 {
    let all = |args: &mut dyn Iterator<Item = &Arg>| args.fold(0, |sum, arg| digest((sum, fingerprint(arg, node))));
    let content = match &arg.kind {
        ArgKind::List(items) | ArgKind::Tuple(items) => return digest(("sequence", all(&mut items.iter()))),
        ArgKind::Node(_) => node(arg),
        ArgKind::None => 0,
        ArgKind::Unresolved(text) | ArgKind::BigInt(text) | ArgKind::Str(text) | ArgKind::Global(text) => digest(text),
        &ArgKind::Bool(value) => value.into(),
        &ArgKind::Int(value) => value.cast_unsigned(),
        ArgKind::Float(value) => value.to_bits(),
        ArgKind::Complex(real, imaginary) => digest((real.to_bits(), imaginary.to_bits())),
        ArgKind::DType(dtype) => digest(dtype),
        ArgKind::Device(device) => digest(device),
        ArgKind::MemoryFormat(format) => digest(format),
        ArgKind::Dict(entries) => all(&mut entries.iter().flatten()),
        ArgKind::Object(object) => {
            let values = all(&mut object.args.iter().chain(object.keywords.values().map(|keyword| &keyword.value)));
            digest((&object.constructor, Vec::from_iter(object.keywords.keys()), values))
        }
    };
    digest((std::mem::discriminant(&arg.kind), content))
}
