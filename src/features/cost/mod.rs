//! Reports FLOPs, bytes and peak memory.

pub(crate) mod command;
pub(crate) mod report;
pub(crate) mod sizing;
