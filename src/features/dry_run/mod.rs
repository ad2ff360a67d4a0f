//! Runs a plan on each rank, and reports its memory, time and traffic.

pub(crate) mod command;
mod job;
mod report;
