//! Operators that work on each element alone.

mod pointwise;

#[allow(unused_imports)]
pub(super) use pointwise::elementwise;

pub(super) const FAMILIES: &[super::Family] = &[pointwise::RULES];
