//! What graphs take and give.

use rustc_hash::FxHashMap;

use super::Tensor;
use super::array::Array;

/// An input, a result, or the value of a node.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Data {
    /// Python's `None`, such as a gradient that was not asked for.
    None,
    /// A Python boolean.
    Bool(bool),
    /// A Python integer, such as a symbolic size.
    Int(i64),
    /// A Python float.
    Float(f64),
    /// A tensor.
    Tensor(Tensor),
    /// A list or a tuple.
    List(Vec<Data>),
}

impl Data {
    /// The tensor, if this is one.
    pub fn as_tensor(&self) -> Option<&Tensor> {
        match self {
            Data::Tensor(tensor) => Some(tensor),
            _ => None,
        }
    }

    /// A tensor as it is, and a number as a tensor of rank 0.
    pub fn to_tensor(&self) -> Option<Tensor> {
        use crate::meta::DType;
        match *self {
            Data::Bool(value) => Some(Tensor::from_i64(DType::Bool, &[], &[value.into()])),
            Data::Int(value) => Some(Tensor::from_i64(DType::I64, &[], &[value])),
            Data::Float(value) => Some(Tensor::from_f64(DType::F64, &[], &[value])),
            _ => self.as_tensor().cloned(),
        }
    }

    /// Whatever is not a list, in order.
    pub(super) fn leaves(&self) -> Vec<&Data> {
        match self {
            Data::List(items) => items.iter().flat_map(Data::leaves).collect(),
            other => vec![other],
        }
    }
}

impl From<Tensor> for Data {
    fn from(tensor: Tensor) -> Data {
        Data::Tensor(tensor)
    }
}

impl From<i64> for Data {
    fn from(value: i64) -> Data {
        Data::Int(value)
    }
}

/// Copies arrays so that those that shared a storage share its copy.
#[derive(Default)]
pub(super) struct Copier(FxHashMap<usize, (Array, Array)>);

impl Copier {
    pub(super) fn copy(&mut self, array: &Array) -> Array {
        // The original is kept too, so that no other storage gets its key.
        array.moved_to(&self.0.entry(array.storage_key()).or_insert_with(|| (array.clone(), array.copy())).1)
    }

    pub(super) fn copy_data(&mut self, data: &Data) -> Data {
        match data {
            Data::Tensor(tensor) => Tensor(self.copy(&tensor.0)).into(),
            Data::List(items) => Data::List(items.iter().map(|item| self.copy_data(item)).collect()),
            other => other.clone(),
        }
    }
}
