//! What all commands share: flags, paths, threads, the two streams and the exit status.

pub(crate) mod batch;
pub(crate) mod bindings;
pub(crate) mod configs;
pub(crate) mod each_graph;
pub(crate) mod flags;
pub(crate) mod inputs;
pub(crate) mod outputs;
pub(crate) mod parallel;
pub(crate) mod rank_files;
pub(crate) mod rule_file;
pub(crate) mod sharing;
mod sink;
pub(crate) mod stream_graphs;
pub(crate) mod streams;
mod unsearched;

pub(crate) use sink::Sink;
pub(crate) use streams::{complain, delivered, has_color, is_quiet, short_findings, summarize};

pub(crate) const EXIT_STATUS: &str = "Exit status: 0 if nothing is wrong (warnings allowed), 1 if faults were found, \
    2 if the job could not be done.";

/// How a run ended, from best to worst. The number is the exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Exit {
    Clean = 0,
    Faults = 1,
    Failed = 2,
}
