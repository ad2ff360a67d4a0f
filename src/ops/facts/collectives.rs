//! What a call asks of the other ranks.

#[derive(Clone, Copy, Debug)]
pub(crate) enum CollectiveFact {}

facts! {}
