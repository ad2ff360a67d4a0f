//! What a node evaluates to.

use std::fmt;
use std::sync::Arc;

use super::TensorType;
use crate::base::wording::commas;
use crate::ir::sym::{Condition, Dim};

/// What is known of a node's result. It is displayed as PyTorch annotates it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Value {
    /// Nothing is known.
    #[default]
    Unknown,
    /// Python's `None`, such as a gradient that was not asked for.
    None,
    /// A tensor.
    Tensor(TensorType),
    /// An integer, which may be symbolic: `Sym(2*s0)`.
    Int(Dim),
    /// A comparison of symbolic integers: `Sym(u0 >= 0)`.
    Condition(Condition),
    /// A symbolic float, known only by its text: `Sym(1.5*ToFloat(s0))`.
    Float(Arc<str>),
    /// Any other symbolic value, known only by its text.
    Opaque(Arc<str>),
    /// The results of a call that has several, in a tuple or a list.
    Tuple(Arc<[Value]>),
}

impl Value {
    /// The tensor type, if this is a tensor.
    pub fn as_tensor(&self) -> Option<&TensorType> {
        match self {
            Value::Tensor(tensor) => Some(tensor),
            _ => None,
        }
    }

    /// Whether anything is known.
    pub fn is_known(&self) -> bool {
        !matches!(self, Value::Unknown)
    }

    /// Whether this is a symbolic number or condition.
    pub(crate) fn is_scalar(&self) -> bool {
        matches!(
            self,
            Value::Int(_) | Value::Condition(_) | Value::Float(_) | Value::Opaque(_)
        )
    }

    pub(crate) fn tuple(items: impl IntoIterator<Item = impl Into<Value>>) -> Value {
        Value::Tuple(items.into_iter().map(Into::into).collect())
    }

    /// The sizes and strides of this tensor or those in this tuple, or else this integer.
    pub(crate) fn dims(&self) -> Vec<Dim> {
        match self {
            Value::Tensor(tensor) => {
                [tensor.shape(), tensor.strides().unwrap_or_default()].concat()
            }
            Value::Int(value) => vec![*value],
            Value::Tuple(items) => items.iter().flat_map(Value::dims).collect(),
            _ => Vec::new(),
        }
    }

    /// Changes every size, stride and integer.
    pub(crate) fn map_dims(&mut self, map: &impl Fn(Dim) -> Dim) {
        match self {
            Value::Tensor(tensor) => tensor.map_dims(map),
            Value::Int(value) => *value = map(*value),
            Value::Condition(condition) => *condition = condition.map(map),
            Value::Tuple(items) => Arc::make_mut(items)
                .iter_mut()
                .for_each(|item| item.map_dims(map)),
            _ => {}
        }
    }

    /// Visits this tensor, or each one in this tuple.
    pub(crate) fn for_each_tensor(&mut self, visit: &mut impl FnMut(&mut TensorType)) {
        match self {
            Value::Tensor(tensor) => visit(tensor),
            Value::Tuple(items) => Arc::make_mut(items)
                .iter_mut()
                .for_each(|item| item.for_each_tensor(visit)),
            _ => {}
        }
    }
}

impl From<Option<TensorType>> for Value {
    fn from(tensor: Option<TensorType>) -> Value {
        tensor.map_or(Value::None, Value::Tensor)
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Unknown => f.write_str("unknown"),
            Value::None => f.write_str("None"),
            Value::Tensor(tensor) => tensor.fmt(f),
            Value::Int(value) => write!(f, "Sym({value})"),
            Value::Condition(condition) => write!(f, "Sym({condition})"),
            Value::Float(text) | Value::Opaque(text) => write!(f, "Sym({text})"),
            Value::Tuple(items) => write!(
                f,
                "({}{})",
                commas(&items[..]),
                if items.len() == 1 { "," } else { "" }
            ),
        }
    }
}
