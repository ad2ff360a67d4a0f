//! The arguments of a node.

use std::sync::Arc;

use super::meta::{DType, Device, MemoryFormat, Value};
use super::{Keywords, Name, NodeId};
use crate::base::diag::Span;

/// One argument, and where it is written. `==` ignores the place.
///
/// Nodes, numbers, strings, dtypes, devices, memory formats, and arrays and options of those
/// convert into one.
#[derive(Clone, Debug)]
pub struct Arg {
    pub(crate) kind: ArgKind,
    pub(crate) span: Span,
}

/// What an argument is.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ArgKind {
    /// The value of another node.
    Node(NodeId),
    /// A name that was undefined or released where it is read.
    Unresolved(Arc<str>),
    /// `None`
    None,
    /// `True` or `False`
    Bool(bool),
    /// An integer.
    Int(i64),
    /// An integer that does not fit in an `i64`, as written.
    BigInt(Arc<str>),
    /// A float, which may be `inf` or `nan`.
    Float(f64),
    /// A complex number: its real and imaginary parts.
    Complex(f64, f64),
    /// A string.
    Str(Arc<str>),
    /// `torch.float32` and its like.
    DType(DType),
    /// `device(type='cuda', index=0)`
    Device(Device),
    /// `torch.channels_last` and its like.
    MemoryFormat(MemoryFormat),
    /// Any other global, such as `torch.strided` or `Ellipsis`.
    Global(Arc<str>),
    /// `[a, b]`
    List(Box<[Arg]>),
    /// `(a, b)`
    Tuple(Box<[Arg]>),
    /// `{key: value}`
    Dict(Box<[[Arg; 2]]>),
    /// An object that is built in place, such as `slice(None, 2, None)`.
    Object(Box<Object>),
}

/// A constructor and its arguments.
#[derive(Clone, Debug, PartialEq)]
pub struct Object {
    pub(crate) constructor: Name,
    pub(crate) args: Box<[Arg]>,
    pub(crate) keywords: Keywords,
}

impl Arg {
    pub(crate) const NONE: Arg = Arg {
        kind: ArgKind::None,
        span: Span::NONE,
    };

    /// What the argument is.
    pub fn kind(&self) -> &ArgKind {
        &self.kind
    }

    /// Where it is written.
    pub fn span(&self) -> Span {
        self.span
    }

    /// The node, if the argument is one.
    pub fn as_node(&self) -> Option<NodeId> {
        match self.kind {
            ArgKind::Node(id) => Some(id),
            _ => None,
        }
    }

    /// The integer, if the argument is a literal one.
    pub fn as_int(&self) -> Option<i64> {
        match self.kind {
            ArgKind::Int(value) => Some(value),
            _ => None,
        }
    }

    /// The items, if the argument is a list or a tuple.
    pub fn items(&self) -> Option<&[Arg]> {
        match &self.kind {
            ArgKind::List(items) | ArgKind::Tuple(items) => Some(items),
            _ => None,
        }
    }

    /// What the argument evaluates to, as far as a [`Value`] can say.
    pub(crate) fn value(&self, of_node: &dyn Fn(NodeId) -> Value) -> Value {
        match (&self.kind, self.items()) {
            (&ArgKind::Node(id), _) => of_node(id),
            (&ArgKind::Int(value), _) => Value::Int(value.into()),
            (ArgKind::None, _) => Value::None,
            (_, Some(items)) => Value::tuple(items.iter().map(|item| item.value(of_node))),
            _ => Value::Unknown,
        }
    }

    /// Visits each argument in this one that holds no others, in the order in which they are written.
    #[inline]
    pub(crate) fn for_each_leaf<'a>(&'a self, visit: &mut impl FnMut(&'a Arg)) {
        // Most arguments are leaves, and apart from the recursion these cost no call.
        if matches!(self.kind, ArgKind::Node(_) | ArgKind::Int(_)) {
            visit(self)
        } else {
            self.descend(visit)
        }
    }

    fn descend<'a>(&'a self, visit: &mut impl FnMut(&'a Arg)) {
        let each = |inner: &'a Arg| inner.for_each_leaf(visit);
        match &self.kind {
            ArgKind::List(items) | ArgKind::Tuple(items) => items.iter().for_each(each),
            ArgKind::Dict(entries) => entries.iter().flatten().for_each(each),
            ArgKind::Object(object) => object
                .args
                .iter()
                .chain(object.keywords.values().map(|k| &k.value))
                .for_each(each),
            _ => visit(self),
        }
    }

    /// The arguments directly within this one.
    pub(crate) fn parts_mut(&mut self) -> Vec<&mut Arg> {
        match &mut self.kind {
            ArgKind::List(items) | ArgKind::Tuple(items) => items.iter_mut().collect(),
            ArgKind::Dict(entries) => entries.iter_mut().flatten().collect(),
            ArgKind::Object(object) => {
                let named = object.keywords.values_mut().map(|k| &mut k.value);
                object.args.iter_mut().chain(named).collect()
            }
            _ => Vec::new(),
        }
    }

    pub(crate) fn map_nodes(&mut self, map: &mut impl FnMut(NodeId) -> NodeId) {
        let each = |inner: &mut Arg| inner.map_nodes(map);
        match &mut self.kind {
            ArgKind::Node(id) => *id = map(*id),
            ArgKind::List(items) | ArgKind::Tuple(items) => items.iter_mut().for_each(each),
            ArgKind::Dict(entries) => entries.iter_mut().flatten().for_each(each),
            ArgKind::Object(object) => {
                object
                    .args
                    .iter_mut()
                    .chain(object.keywords.values_mut().map(|k| &mut k.value))
                    .for_each(each);
            }
            _ => {}
        }
    }
}

impl PartialEq for Arg {
    fn eq(&self, other: &Arg) -> bool {
        // A literal `nan` is the same argument as another.
        let same = |a: f64, b: f64| a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan());
        match (&self.kind, &other.kind) {
            (&ArgKind::Float(a), &ArgKind::Float(b)) => same(a, b),
            (&ArgKind::Complex(a, b), &ArgKind::Complex(c, d)) => same(a, c) && same(b, d),
            (ours, theirs) => ours == theirs,
        }
    }
}

impl From<ArgKind> for Arg {
    fn from(kind: ArgKind) -> Arg {
        Arg {
            kind,
            span: Span::NONE,
        }
    }
}

macro_rules! arg_from {
    ($($source:ty => $variant:ident,)+) => {$(
        impl From<$source> for Arg {
            fn from(value: $source) -> Arg {
                ArgKind::$variant(value.into()).into()
            }
        }
    )+};
}

arg_from! {
    NodeId => Node,
    bool => Bool,
    i32 => Int,
    i64 => Int,
    f64 => Float,
    &str => Str,
    DType => DType,
    Device => Device,
    MemoryFormat => MemoryFormat,
}

impl<T: Into<Arg>> From<Option<T>> for Arg {
    fn from(value: Option<T>) -> Arg {
        value.map_or(ArgKind::None.into(), Into::into)
    }
}

impl<T: Into<Arg>> From<Vec<T>> for Arg {
    fn from(items: Vec<T>) -> Arg {
        ArgKind::List(items.into_iter().map(Into::into).collect()).into()
    }
}

impl<T: Into<Arg>, const N: usize> From<[T; N]> for Arg {
    fn from(items: [T; N]) -> Arg {
        Vec::from(items).into()
    }
}
