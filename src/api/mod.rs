//! The public modules. They hold no code, so that files can move while the released paths stay.

pub mod analysis;
#[cfg(feature = "eval")]
pub mod eval;
pub mod spec;
pub mod testing;
