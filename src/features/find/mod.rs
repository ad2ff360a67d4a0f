//! Shows the nodes that a selection picks, or the places where a pattern matches.

pub(crate) mod command;
mod patterns;
pub(crate) mod report;
