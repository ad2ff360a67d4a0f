//! Results as a model returns them: tensors in lists and maps.

use crate::base::wording::{count, list};
use crate::engines::eval::{Data, NamedData, Tensor};

/// Nested results. Tensors, numbers, strings, vectors of those, [`Data`] and [`NamedData`] convert into one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Tree {
    /// Python's `None`.
    None,
    /// A Python boolean.
    Bool(bool),
    /// A Python integer.
    Int(i64),
    /// A Python float. It is compared as an `f64` tensor of rank 0.
    Float(f64),
    /// A string.
    Str(String),
    /// A tensor.
    Tensor(Tensor),
    /// A list or a tuple.
    List(Vec<Tree>),
    /// Members by name.
    Map(Vec<(String, Tree)>),
}

impl Tree {
    /// A map of these members.
    pub fn map(members: impl IntoIterator<Item = (impl Into<String>, impl Into<Tree>)>) -> Tree {
        Tree::Map(
            members
                .into_iter()
                .map(|(key, member)| (key.into(), member.into()))
                .collect(),
        )
    }

    pub(super) fn to_tensor(&self) -> Option<Tensor> {
        match self {
            Tree::Tensor(tensor) => Some(tensor.clone()),
            &Tree::Float(value) => Data::Float(value).to_tensor(),
            _ => None,
        }
    }

    pub(crate) fn path_to(path: &str, key: &str) -> String {
        if path.is_empty() {
            key.into()
        } else {
            format!("{path}.{key}")
        }
    }

    /// For a message: "a list of 2 items".
    pub(crate) fn describe(&self) -> String {
        match self {
            Tree::None => "None".into(),
            Tree::Bool(value) => if *value { "True" } else { "False" }.into(),
            Tree::Int(value) => value.to_string(),
            Tree::Float(value) => format!("{value:?}"),
            Tree::Str(text) => format!("{text:?}"),
            Tree::Tensor(tensor) => format!("{}{}", tensor.dtype(), list(tensor.shape())),
            Tree::List(items) => format!("a list of {}", count(items.len(), "item")),
            Tree::Map(members) => format!("a map of {}", count(members.len(), "member")),
        }
    }
}

macro_rules! tree_from {
    ($($source:ty => $variant:ident,)+) => {$(
        impl From<$source> for Tree {
            fn from(value: $source) -> Tree {
                Tree::$variant(value.into())
            }
        }
    )+};
}

tree_from! {
    bool => Bool,
    i64 => Int,
    f64 => Float,
    &str => Str,
    Tensor => Tensor,
}

impl<T: Into<Tree>> From<Vec<T>> for Tree {
    fn from(items: Vec<T>) -> Tree {
        Tree::List(items.into_iter().map(Into::into).collect())
    }
}

impl From<&Data> for Tree {
    fn from(data: &Data) -> Tree {
        match data {
            Data::None => Tree::None,
            &Data::Bool(value) => value.into(),
            &Data::Int(value) => value.into(),
            &Data::Float(value) => value.into(),
            Data::Tensor(tensor) => tensor.clone().into(),
            Data::List(items) => Vec::from_iter(items).into(),
        }
    }
}

impl From<&NamedData> for Tree {
    fn from(values: &NamedData) -> Tree {
        Tree::map(values.iter())
    }
}
