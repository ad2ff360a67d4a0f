//! Shows what fxi knows of operators.

pub(crate) mod command;
pub(crate) mod report;
