//! Operators that broadcast their operands and work on each element alone.
//!
//! A table here names whole operators (`aten.add.*`), and a rule finds its operands in the schema,
//! so the overloads with a number in place of a tensor need no rule of their own.

mod activation;
mod arithmetic;
mod functions;
mod kernel;
mod logic;
mod prims;

pub(super) use kernel::{elementwise, promoted};

pub(super) const FAMILIES: &[super::Family] = &[
    activation::RULES,
    arithmetic::RULES,
    functions::RULES,
    logic::RULES,
    prims::RULES,
];
