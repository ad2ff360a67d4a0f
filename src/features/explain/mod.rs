//! Explains the codes of findings.

pub(crate) mod command;
