//! Reports what is wrong with graphs.

pub(crate) mod command;
