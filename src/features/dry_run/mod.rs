//! Runs a plan on each rank, and reports its memory, time and traffic.

pub(crate) mod command;
mod draft;
mod job;
mod replay;
mod report;
mod whole;
