//! The preconditions that many operators share, each with its finding.
//!
//! A check passes unless it is proven to fail: two symbols may be equal at run time.

mod arguments;
mod axes;
mod counts;
mod numbers;
mod operands;
mod shapes;
mod values;

pub(super) use arguments::{
    convertible, not_negative, number_that, operand, positive, present, primitive, probability,
    some_tensors,
};
pub(super) use axes::Axes;
pub(super) use counts::{divided, holding, same_count, within_size};
pub(crate) use numbers::converted_numbers;
pub(super) use operands::{
    Dtypes, common_device, common_dtype, same_device, same_dtype, same_kind, same_kind_if_read,
};
pub(super) use shapes::{broadcast, broadcast_shapes, same_size};
