//! Op specs: a valid call of each operator, and a script that runs those calls in PyTorch. Start at [`Catalog`].

pub(crate) mod build;
pub(crate) mod case;
pub(crate) mod command;
pub(crate) mod compare;
pub(crate) mod coverage;
pub(crate) mod enum_names;
pub(crate) mod mine;
mod platform;
pub(crate) mod report;
pub(crate) mod sample;
pub(crate) mod select;
pub(crate) mod skip;
pub(crate) mod workload;

pub use build::Catalog;
pub use case::{Case, Values};
pub use platform::Platform;
pub use skip::{Skip, SkipCategory};
pub use workload::Workload;
