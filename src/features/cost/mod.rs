//! Reports FLOPs, bytes and peak memory.

pub(crate) mod command;
mod graph_cost;
pub(crate) mod report;
pub(crate) mod sizing;
