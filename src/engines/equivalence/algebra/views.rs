//! Asks an operator's shape rule which elements a view of a contiguous tensor reads.

use super::layout::Layout;
use crate::infer::Site;
use crate::infer::typed::result_of;
use crate::ir::Node;
use crate::ir::meta::{Storage, StorageId, TensorType, Value};
use crate::ops::Operator;

/// Views that give other numbers than they read.
pub(crate) const CHANGE_SIGNS: [&str; 6] = [
    "aten._conj",
    "aten.conj",
    "aten._neg_view",
    "aten.adjoint",
    "aten.mH",
    "aten.matrix_H",
];

/// The type of each result of `node`, a call of `operator` on nodes of `site`'s graph, if its first operand were contiguous.
/// `None` unless they only pick elements of that operand.
pub(crate) fn viewed(
    site: Site<'_>,
    operator: &'static Operator,
    node: &Node,
) -> Option<Vec<TensorType>> {
    let id = node.args.first()?.as_node()?;
    let own = site.with(id).value().as_tensor()?;
    let changes_signs = CHANGE_SIGNS.contains(&operator.packet());
    if changes_signs && (own.dtype.is_complex() || operator.packet() == "aten._neg_view") {
        return None;
    }
    let storage = Storage::Known {
        id: StorageId(0),
        bytes: None,
    };
    let contiguous = Value::Tensor(TensorType {
        storage,
        ..own.new_contiguous(own.shape())
    });
    let result = result_of(site.typed(), operator, node, Some((id, &contiguous)))?;
    let picks = |value: &Value| {
        let ty = value.as_tensor()?;
        let is_view = ty.storage() == Some(StorageId(0)) && ty.dtype == own.dtype;
        Layout::of(ty).filter(|_| is_view).map(|_| ty.clone())
    };
    super::items_of(&result).iter().map(picks).collect()
}

impl Layout {
    pub(crate) fn of(ty: &TensorType) -> Option<Layout> {
        Layout::strided(ty.shape(), ty.strides()?, ty.offset).known()
    }
}
