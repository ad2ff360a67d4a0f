//! The values that a graph is run on: making them, and holding them against its annotations.

mod bind;
mod description;
mod fill;
mod generate;
mod roles;
mod symbols;

pub(crate) use bind::value_name;
pub(super) use bind::{Bound, bind, retyped, takers};
pub use generate::Generator;
