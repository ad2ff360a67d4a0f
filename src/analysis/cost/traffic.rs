//! Which bytes a call reads and writes. Each element counts once, as if caches were perfect within a call.

use crate::analysis::Site;
use crate::analysis::site::payload;
use crate::ir::{Arg, Target};
use crate::meta::TensorType;
use crate::ops::Operator;
use crate::sym::Dim;

/// How an operator touches its tensors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Touch {
    /// Reads each operand, and writes each result.
    Everything,
    /// Touches no element: it asks for sizes, or only allocates.
    Nothing,
    /// Takes only the type of its first operand, or overwrites it.
    AllButFirst,
    /// Reads as much of its first operand as it returns.
    Gathers,
    /// Writes into its first operand as much as its last one holds.
    Scatters,
}

impl Touch {
    pub(super) fn of(operator: &Operator, stem: &str) -> Touch {
        let in_place = operator.schema.parameters.first().is_some_and(|first| first.ty.written);
        match stem {
            _ if stem.starts_with("sym_") || stem.contains("empty") || operator.has_tag("inplace_view") => {
                Touch::Nothing
            }
            "size" | "stride" | "numel" | "dim" | "_assert_tensor_metadata" | "wait_tensor" => Touch::Nothing,
            "copy" | "fill" | "zero" => Touch::AllButFirst,
            _ if stem.ends_with("_like") || stem.starts_with("new_") => Touch::AllButFirst,
            "embedding" | "index" | "_unsafe_index" | "_unsafe_masked_index" | "index_select" | "gather" | "take" => {
                Touch::Gathers
            }
            "index_put" | "index_add" | "index_copy" | "scatter_add" | "scatter_reduce" | "scatter" if in_place => {
                Touch::Scatters
            }
            _ => Touch::Everything,
        }
    }

    pub(super) fn of_other(site: Site<'_>) -> Touch {
        match site.node().target {
            Target::GetItem => Touch::Gathers,
            Target::SetItem => Touch::Scatters,
            Target::GetAttr(_) => Touch::Nothing,
            _ => Touch::Everything,
        }
    }

    /// What is read of an operand that holds `bytes`.
    pub(super) fn read(self, site: Site<'_>, is_first: bool, bytes: Dim) -> Dim {
        match self {
            Touch::Nothing => Dim::ZERO,
            Touch::AllButFirst | Touch::Scatters if is_first => Dim::ZERO,
            Touch::Gathers if is_first => capped(site.value().as_tensor().map_or(Dim::UNKNOWN, payload), bytes),
            _ => bytes,
        }
    }

    /// What is written of a result that holds `bytes`.
    pub(super) fn written(self, site: Site<'_>, bytes: Dim) -> Dim {
        let tensor = |arg: &Arg| site.value_of(arg).as_tensor();
        match self {
            Touch::Nothing => Dim::ZERO,
            Touch::Scatters => {
                capped(site.node().args.iter().skip(1).rev().find_map(tensor).map_or(bytes, payload), bytes)
            }
            _ => bytes,
        }
    }
}

/// The smaller, where that can be told. A `Min` would clutter every total.
fn capped(part: Dim, whole: Dim) -> Dim {
    if whole.less_than(part).is_yes() { whole } else { part }
}

/// The bytes of a tensor's distinct elements: an expanded dimension counts once.
pub(crate) fn distinct_bytes(tensor: &TensorType) -> Dim {
    let Some(strides) = tensor.strides() else { return payload(tensor) };
    let sizes = tensor.shape.iter().zip(strides).filter(|(size, stride)| !stride.is(0) || size.is(0));
    sizes.map(|(&size, _)| size).product::<Dim>() * tensor.dtype.item_size()
}
