//! A call's arguments in one form, however they are spelt: by position, by keyword or left to their defaults.

use std::borrow::Cow;

use crate::infer::Site;
use crate::ir::meta::{DType, Device, MemoryFormat};
use crate::ir::{Arg, ArgKind, NodeId, Target};

/// A parameter's name, and what it is given.
pub(crate) type Argument<'a> = (Cow<'a, str>, &'a Arg);

impl<'a> Site<'a> {
    /// In the schema's order, with defaults filled in. Keywords that no schema has come last, by name.
    pub(crate) fn arguments(&self) -> Vec<Argument<'a>> {
        let (node, wrapping) = (self.node(), self.callee_of_node().wrapping);
        let parameters = self
            .operator
            .map_or(&[][..], |operator| &operator.schema.parameters);
        let name = |index: usize| match index
            .checked_sub(wrapping)
            .and_then(|own| parameters.get(own))
        {
            Some(parameter) => parameter.name.into(),
            None if node.target == Target::Output => "results".into(),
            None => format!("argument {}", index + 1).into(),
        };
        let mut arguments = Vec::from_iter(
            node.args
                .iter()
                .enumerate()
                .map(|(index, arg)| (name(index), arg)),
        );
        let later = parameters
            .get(node.args.len().saturating_sub(wrapping)..)
            .unwrap_or_default();
        arguments.extend(
            later
                .iter()
                .filter_map(|parameter| Some((parameter.name.into(), self.arg(parameter.name)?))),
        );
        let others = node
            .keywords()
            .filter(|(name, _)| later.iter().all(|parameter| parameter.name != *name));
        let bound = arguments.len();
        arguments.extend(others.map(|(name, arg)| (name.into(), arg)));
        arguments[bound..].sort_by(|a: &Argument<'_>, b| a.0.cmp(&b.0));
        arguments
    }
}

/// What an argument says, as a value that can be hashed and compared. An `N` stands for each node that it reads.
///
/// A list equals a tuple, and floats are equal if their bits are.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) enum Meaning<'a, N> {
    Node(N),
    None,
    Bool(bool),
    Int(i64),
    Float(u64),
    Complex(u64, u64),
    Text(&'a str),
    /// A global, an undefined name or a huge integer, as it is written.
    Word(&'a str),
    DType(DType),
    Device(Device),
    MemoryFormat(MemoryFormat),
    Sequence(Vec<Self>),
    /// Each key, and then its value.
    Dict(Vec<Self>),
    Object(&'a str, Vec<(Option<&'a str>, Self)>),
}

impl<'a, N> Meaning<'a, N> {
    pub(crate) fn of(arg: &'a Arg, node: &impl Fn(NodeId) -> N) -> Self {
        let of = |arg| Meaning::of(arg, node);
        match &arg.kind {
            &ArgKind::Node(id) => Meaning::Node(node(id)),
            ArgKind::None => Meaning::None,
            &ArgKind::Bool(value) => Meaning::Bool(value),
            &ArgKind::Int(value) => Meaning::Int(value),
            ArgKind::Float(value) => Meaning::Float(value.to_bits()),
            ArgKind::Complex(real, imaginary) => {
                Meaning::Complex(real.to_bits(), imaginary.to_bits())
            }
            ArgKind::Str(text) => Meaning::Text(text),
            ArgKind::Unresolved(text) | ArgKind::BigInt(text) | ArgKind::Global(text) => {
                Meaning::Word(text)
            }
            &ArgKind::DType(dtype) => Meaning::DType(dtype),
            &ArgKind::Device(device) => Meaning::Device(device),
            &ArgKind::MemoryFormat(format) => Meaning::MemoryFormat(format),
            ArgKind::List(items) | ArgKind::Tuple(items) => {
                Meaning::Sequence(items.iter().map(of).collect())
            }
            ArgKind::Dict(entries) => Meaning::Dict(entries.iter().flatten().map(of).collect()),
            ArgKind::Object(object) => {
                let named = object
                    .keywords
                    .iter()
                    .map(|(name, keyword)| (Some(&**name), of(&keyword.value)));
                let parts = object.args.iter().map(|arg| (None, of(arg))).chain(named);
                Meaning::Object(&object.constructor, parts.collect())
            }
        }
    }
}
