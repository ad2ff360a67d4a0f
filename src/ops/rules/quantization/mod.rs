//! Conversions between floats and the integers that stand for them.

mod decomposed;
mod fake;

pub(super) const FAMILIES: &[super::Family] = &[decomposed::RULES, fake::RULES];
