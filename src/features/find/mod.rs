//! Shows the nodes that a selection picks.

pub(crate) mod command;
pub(crate) mod report;
