//! Any value that a node has, or that a call is given.

use crate::engines::eval::array::Array;
use crate::engines::eval::data::Copier;
use crate::engines::eval::{Data, Tensor};
use crate::ir::meta::{Category, DType, Value};
use crate::ir::sym::Condition;
use crate::ir::{Arg, ArgKind, Name, NodeId};

#[derive(Clone, Debug, Default)]
pub(crate) enum Datum {
    #[default]
    None,
    Bool(bool),
    Int(i64),
    Float(f64),
    Tensor(Array),
    List(Vec<Datum>),
    Subgraph(Name),
    /// Any other literal, such as a dtype or a string.
    Literal(ArgKind),
}

impl Datum {
    pub(crate) fn of(arg: &Arg, value: &dyn Fn(NodeId) -> Datum) -> Datum {
        match &arg.kind {
            &ArgKind::Node(id) => value(id),
            ArgKind::None => Datum::None,
            &ArgKind::Bool(value) => Datum::Bool(value),
            &ArgKind::Int(value) => Datum::Int(value),
            &ArgKind::Float(value) => Datum::Float(value),
            ArgKind::List(items) | ArgKind::Tuple(items) => {
                Datum::list(items.iter().map(|item| Datum::of(item, value)))
            }
            ArgKind::Dict(entries) => {
                Datum::list(entries.iter().map(|[_, item]| Datum::of(item, value)))
            }
            other => Datum::Literal(other.clone()),
        }
    }

    pub(crate) fn list(items: impl IntoIterator<Item = impl Into<Datum>>) -> Datum {
        Datum::List(items.into_iter().map(Into::into).collect())
    }

    /// The first element, as a Python number.
    pub(crate) fn item_of(array: &Array) -> Datum {
        match array.dtype.category() {
            Category::Bool => Datum::Bool(array.item::<f32>() != 0.0),
            Category::Integer => Datum::Int(array.item()),
            Category::Float => Datum::Float(array.item()),
            Category::Complex => {
                let [real, imaginary] = array.parts().map(|part| part.item());
                Datum::Literal(ArgKind::Complex(real, imaginary))
            }
        }
    }

    pub(crate) fn from_data(data: &Data) -> Datum {
        match data {
            Data::None => Datum::None,
            &Data::Bool(value) => Datum::Bool(value),
            &Data::Int(value) => Datum::Int(value),
            &Data::Float(value) => Datum::Float(value),
            Data::Tensor(tensor) => Datum::Tensor(tensor.0.clone()),
            Data::List(items) => Datum::list(items.iter().map(Datum::from_data)),
        }
    }

    /// The value as it is now, computed, and safe from later writes.
    pub(crate) fn to_data(&self, copier: &mut Copier) -> Data {
        match self {
            &Datum::Bool(value) => Data::Bool(value),
            &Datum::Int(value) => Data::Int(value),
            &Datum::Float(value) => Data::Float(value),
            Datum::Tensor(array) => Tensor(copier.copy(array.fetched())).into(),
            Datum::List(items) => {
                Data::List(items.iter().map(|item| item.to_data(copier)).collect())
            }
            Datum::None | Datum::Subgraph(_) | Datum::Literal(_) => Data::None,
        }
    }

    pub(crate) fn ty(&self) -> Value {
        match self {
            Datum::None => Value::None,
            &Datum::Bool(value) => Value::Condition(Condition::constant(value)),
            &Datum::Int(value) => Value::Int(value.into()),
            Datum::Float(value) => Value::Float(format!("{value:?}").into()),
            Datum::Tensor(array) => array.ty().into(),
            Datum::List(items) => Value::tuple(items.iter().map(Datum::ty)),
            Datum::Subgraph(_) | Datum::Literal(_) => Value::Unknown,
        }
    }

    pub(crate) fn as_array(&self) -> Option<&Array> {
        if let Datum::Tensor(array) = self {
            Some(array)
        } else {
            None
        }
    }

    /// The items of a list. Anything else is its own one item.
    pub(crate) fn items(&self) -> &[Datum] {
        if let Datum::List(items) = self {
            items
        } else {
            std::slice::from_ref(self)
        }
    }

    /// Whatever is not a list, in order.
    pub(crate) fn leaves(&self) -> Vec<&Datum> {
        if let Datum::List(items) = self {
            items.iter().flat_map(Datum::leaves).collect()
        } else {
            vec![self]
        }
    }

    pub(crate) fn for_each_array<'a>(&'a self, visit: &mut impl FnMut(&'a Array)) {
        match self {
            Datum::Tensor(array) => visit(array),
            Datum::List(items) => items.iter().for_each(|item| item.for_each_array(visit)),
            _ => {}
        }
    }

    pub(crate) fn mapped(&self, map: &mut impl FnMut(&Array) -> Array) -> Datum {
        match self {
            Datum::Tensor(array) => Datum::Tensor(map(array)),
            Datum::List(items) => Datum::List(items.iter().map(|item| item.mapped(map)).collect()),
            other => other.clone(),
        }
    }

    /// A tensor as it is, and a number as one of rank 0 that holds it exactly.
    pub(crate) fn to_array(&self) -> Option<Array> {
        Some(match self {
            Datum::Tensor(array) => array.clone(),
            &Datum::Bool(value) => Array::number(value.into(), DType::Bool),
            &Datum::Int(value) => Array::integer(value),
            &Datum::Float(value) => Array::number(value, DType::F64),
            Datum::Literal(ArgKind::BigInt(digits)) => match digits.parse::<u64>() {
                Ok(value) => Array::integer(value as i64).to(DType::U64),
                Err(_) => Array::number(digits.parse().ok()?, DType::F64),
            },
            &Datum::Literal(ArgKind::Complex(real, imaginary)) => Array::complex(
                DType::C128,
                [real, imaginary].map(|part| Array::number(part, DType::F64)),
            ),
            _ => return None,
        })
    }

    pub(crate) fn as_float(&self) -> Option<f64> {
        match *self {
            Datum::Float(value) => Some(value),
            Datum::Int(value) => Some(value as f64),
            Datum::Bool(value) => Some(value.into()),
            _ => self.to_array().map(|array| array.item()),
        }
    }

    pub(crate) fn as_int(&self) -> Option<i64> {
        match *self {
            Datum::Int(value) => Some(value),
            _ => self.to_array().map(|array| array.item()),
        }
    }

    /// As Python's `bool`, for numbers, tensors and `None`.
    pub(crate) fn is_true(&self) -> bool {
        self.as_float().is_some_and(|value| value != 0.0)
    }
}

impl From<Array> for Datum {
    fn from(array: Array) -> Datum {
        Datum::Tensor(array)
    }
}

impl<T: Into<Datum>> From<Option<T>> for Datum {
    fn from(value: Option<T>) -> Datum {
        value.map_or(Datum::None, Into::into)
    }
}

impl<T: Into<Datum>, const N: usize> From<[T; N]> for Datum {
    fn from(items: [T; N]) -> Datum {
        Datum::list(items)
    }
}
