//! Writes each graph of a log as a file.

pub(crate) mod command;
