//! Symbolic integers in normal form. Start at [`Dim`].
//!
//! A size is a polynomial with integer coefficients over *atoms*: symbols, and `//`, `Mod`, `Max`
//! and `Min` of other sizes. Sizes that are written differently but expand to the same polynomial
//! are the same value, so most comparisons are one instruction. The rest go through `bounds`.
//!
//! Invariants:
//! - An answer of [`Truth::Yes`] or [`Truth::No`] holds for every value that the symbols can take.
//! - A backed symbol (`s0`) is at least 2, as PyTorch assumes. Any other (`u0`) is at least 0.
//!   [`Facts`] holds what a graph's assertions add to that.
//! - Arithmetic never wraps. Overflow and ignorance are values, and flow through later operations.

mod bounds;
mod condition;
mod dim;
mod display;
mod division;
mod facts;
mod poly;
#[cfg(test)]
mod tests;
mod truth;

pub use condition::Condition;
pub(crate) use condition::Relation;
pub use dim::Dim;
pub(crate) use facts::Facts;
pub(crate) use truth::Truth;
