//! What graphs take and give.

use rustc_hash::FxHashMap;

use super::Tensor;
use super::array::Array;
use crate::ir::OrderedMap;
use crate::ir::meta::DType;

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
        match *self {
            Data::Bool(value) => Some(Tensor::from_i64(DType::Bool, &[], &[value.into()])),
            Data::Int(value) => Some(Tensor::from_i64(DType::I64, &[], &[value])),
            Data::Float(value) => Some(Tensor::from_f64(DType::F64, &[], &[value])),
            _ => self.as_tensor().cloned(),
        }
    }

    /// The size of the buffers that its tensors are views of.
    pub(crate) fn buffer_bytes(&self) -> usize {
        self.leaves()
            .into_iter()
            .filter_map(Data::as_tensor)
            .map(Tensor::buffer_bytes)
            .sum()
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

/// Values by name, in order: a graph's inputs and tensor attributes, its results, or the contents of a safetensors file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NamedData {
    values: OrderedMap<String, Data>,
    /// Whether these are a point of a stored pattern, whose annotations may be those of another point.
    pub(super) overrule_annotations: bool,
    /// For the values that a forward graph has saved: the dtype that it is annotated to give them.
    pub(super) saved_as: FxHashMap<String, DType>,
}

impl NamedData {
    /// No values.
    pub fn new() -> NamedData {
        NamedData::default()
    }

    /// Adds a value, or replaces the one with that name.
    pub fn insert(&mut self, name: impl Into<String>, value: impl Into<Data>) {
        self.values.insert(name.into(), value.into());
    }

    /// The value with this name.
    pub fn get(&self, name: &str) -> Option<&Data> {
        self.values.get(name)
    }

    /// Each name with its value.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Data)> {
        self.values.iter().map(|(name, value)| (&**name, value))
    }

    /// Adds the values of `other`, which replace those of the same name.
    pub(crate) fn merge(&mut self, other: &NamedData) {
        self.values.extend(
            other
                .values
                .iter()
                .map(|(name, value)| (name.clone(), value.clone())),
        );
    }

    /// The same values in buffers of their own. Strides, offsets and which tensors share a buffer are kept.
    pub fn copy(&self) -> NamedData {
        let mut copier = Copier::default();
        let values = self
            .values
            .iter()
            .map(|(name, value)| (name.clone(), copier.copy_data(value)))
            .collect();
        NamedData {
            values,
            saved_as: self.saved_as.clone(),
            ..*self
        }
    }

    /// The bytes of the buffers of the values with these names. One that several share counts once.
    pub(super) fn bytes_taken_by<'a>(&self, names: impl Iterator<Item = &'a String>) -> usize {
        let tensors = names
            .filter_map(|name| self.get(name))
            .flat_map(Data::leaves)
            .filter_map(Data::as_tensor);
        let buffers: FxHashMap<_, _> = tensors
            .map(|tensor| (tensor.0.storage_key(), tensor.buffer_bytes()))
            .collect();
        buffers.into_values().sum()
    }

    /// The same values, each under the name that `rename` gives it.
    pub(crate) fn renamed(&self, mut rename: impl FnMut(&str) -> String) -> NamedData {
        let values = self
            .iter()
            .map(|(name, value)| (rename(name), value.clone()))
            .collect();
        NamedData {
            values,
            saved_as: FxHashMap::default(),
            ..*self
        }
    }
}

impl<N: Into<String>, V: Into<Data>> FromIterator<(N, V)> for NamedData {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(values: I) -> NamedData {
        let values = values
            .into_iter()
            .map(|(name, value)| (name.into(), value.into()))
            .collect();
        NamedData {
            values,
            ..NamedData::default()
        }
    }
}

/// Copies arrays so that those that shared a storage share its copy.
#[derive(Default)]
pub(super) struct Copier(FxHashMap<usize, (Array, Array)>);

impl Copier {
    pub(super) fn copy(&mut self, array: &Array) -> Array {
        // The original is kept too, so that no other storage gets its key.
        array.moved_to(
            &self
                .0
                .entry(array.storage_key())
                .or_insert_with(|| (array.clone(), array.copy()))
                .1,
        )
    }

    pub(super) fn copy_data(&mut self, data: &Data) -> Data {
        match data {
            Data::Tensor(tensor) => Tensor(self.copy(&tensor.0)).into(),
            Data::List(items) => {
                Data::List(items.iter().map(|item| self.copy_data(item)).collect())
            }
            other => other.clone(),
        }
    }
}
