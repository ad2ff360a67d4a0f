//! A step on each rank, with its data-dependent values supplied by rules. Start at [`Plan::resolve`].
//!
//! Invariants:
//! - A value that nothing supplies is never guessed. It is reported, with a rule that would supply it.
//! - The order of the rules does not matter.

pub use crate::engines::plan::{Field, Handler, Handlers, Plan, PlanError, Program, Rank, Request};
