//! What a call costs.

#[derive(Clone, Copy, Debug)]
pub(crate) enum CostFact {}

facts! {}
