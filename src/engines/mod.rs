//! Machinery that several features use. Nothing here knows of the terminal.

pub(crate) mod advice;
pub(crate) mod binding;
pub(crate) mod cost;
pub(crate) mod distributed;
#[cfg(feature = "eval")]
pub(crate) mod equivalence;
#[cfg(feature = "eval")]
pub(crate) mod eval;
mod excerpt;
pub(crate) mod partition;
pub(crate) mod plan;
pub(crate) mod repro;
pub(crate) mod rules;
pub(crate) mod scope;
pub(crate) mod select;
pub(crate) mod sizes;
