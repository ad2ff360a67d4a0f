//! Generates the inputs of a graph.

pub(crate) mod command;
