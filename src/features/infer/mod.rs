//! Prints graphs with their inferred types.

pub(crate) mod command;
pub(crate) mod report;
