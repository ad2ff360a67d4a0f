//! Shows the fusible regions of graphs.

pub(crate) mod command;
pub(crate) mod report;
