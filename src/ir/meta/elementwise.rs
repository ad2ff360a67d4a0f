//! The shape and the layout of a pointwise result.

use std::cmp::Ordering;

use super::layout::Order;
use super::{Dims, MemoryFormat, TensorType, dense_strides};
use crate::ir::sym::{Dim, Truth};

/// The size that two sizes broadcast to, or `None` if they never can.
pub(crate) fn broadcast_size(a: Dim, b: Dim) -> Option<Dim> {
    if a == b || b.is(1) {
        return Some(a);
    }
    if a.is(1) {
        return Some(b);
    }
    match (a.differs(1), b.differs(1)) {
        (true, true) if a.differs(b) => None,
        // If the call succeeds they are equal, and a number says the most.
        (true, true) if b.as_int().is_some() => Some(b),
        (true, _) => Some(a),
        (_, true) => Some(b),
        // PyTorch never lets a symbolic size broadcast: it asserts that the two are equal.
        _ => Some(if a.is_known() { a } else { b }),
    }
}

/// The strides that a pointwise kernel gives a result of `shape`.
pub(crate) fn result_strides(shape: &[Dim], operands: &[&TensorType]) -> Option<Dims> {
    if let [first, ..] = operands
        && operands.iter().all(|operand| operand.shape() == shape)
    {
        for format in [MemoryFormat::Contiguous, MemoryFormat::ChannelsLast] {
            if Truth::all(operands.iter().map(|operand| operand.is_in(format))).is_yes() {
                return format.strides(shape);
            }
        }
        if operands
            .iter()
            .all(|operand| operand.strides == first.strides)
            && first.is_dense().is_yes()
        {
            return first.strides.clone();
        }
    }
    ordered_strides(shape, operands)
}

/// Dense strides that order the dimensions as the operands do. The first operand with an opinion
/// on two dimensions decides; one that is broadcast along either has none.
pub(crate) fn ordered_strides(shape: &[Dim], operands: &[&TensorType]) -> Option<Dims> {
    let compare = |a: usize, b: usize| -> Option<Ordering> {
        for operand in operands {
            let (stride_a, stride_b) = (
                broadcast_stride(operand, shape, a),
                broadcast_stride(operand, shape, b),
            );
            if stride_a.is(0) || stride_b.is(0) {
                continue;
            }
            match stride_a.order(stride_b)? {
                Ordering::Equal if shape[a].order(shape[b])?.is_gt() => {
                    return Some(Ordering::Greater);
                }
                Ordering::Equal => {}
                decided => return Some(decided),
            }
        }
        Some(Ordering::Equal)
    };

    // Ties are not transitive, so the result depends on this very insertion sort.
    let mut order: Order = (0..shape.len()).rev().collect();
    for start in 1..order.len() {
        let mut moving = start;
        for earlier in (0..start).rev() {
            match compare(order[earlier], order[moving]) {
                Some(Ordering::Greater) => {
                    order.swap(earlier, moving);
                    moving = earlier;
                }
                Some(Ordering::Less) => break,
                Some(Ordering::Equal) => {}
                None => return only_layout(shape),
            }
        }
    }
    Some(dense_strides(shape, order))
}

/// With at most one dimension longer than 1, every dense layout is the same.
fn only_layout(shape: &[Dim]) -> Option<Dims> {
    let long = shape.iter().filter(|size| !size.is(1)).count();
    MemoryFormat::Contiguous
        .strides(shape)
        .filter(|_| long <= 1)
}

/// The operand's stride along a dimension of the result.
fn broadcast_stride(operand: &TensorType, shape: &[Dim], axis: usize) -> Dim {
    match (axis + operand.rank()).checked_sub(shape.len()) {
        Some(own) if !operand.shape[own].is(1) || shape[axis].is(1) => operand
            .strides()
            .map_or(Dim::UNKNOWN, |strides| strides[own]),
        _ => Dim::ZERO,
    }
}
