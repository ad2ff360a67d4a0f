//! The preconditions that many operators share, each with its finding.
//!
//! A check passes unless it is proven to fail: two symbols may be equal at run time.

mod axes;
mod operands;
mod shapes;
mod values;

pub(super) use axes::Axes;
pub(super) use operands::{Dtypes, common_device, common_dtype, same_device, same_dtype, same_kind};
pub(super) use shapes::{broadcast, broadcast_shapes, same_size};
