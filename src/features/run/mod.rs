//! Runs a graph on real numbers.

pub(crate) mod command;
pub(crate) mod report;
