//! Writes a part of a graph as a script that PyTorch runs.

pub(crate) mod command;
