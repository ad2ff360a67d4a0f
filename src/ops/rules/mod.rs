//! The rules: for each overload, a function from its arguments to the type of its result.
//!
//! A rule checks its preconditions first, as real PyTorch does, and then builds the result. It
//! rejects only what is proven wrong, and leaves unknown what it cannot work out. A new tensor
//! comes from a `new_*` constructor, and a view from its operand, whose storage it keeps.

/// Declares a family's table: overloads, then the function that serves them.
macro_rules! rules {
    ($($($name:literal)|+ => $rule:expr,)+) => {
        pub(super) const RULES: super::Family = &[$((&[$($name),+], |call| super::apply($rule, call))),+];
    };
}

mod attention;
mod convolution;
mod copying;
mod factory;
mod fft;
mod indexing;
mod joining;
mod matmul;
mod pointwise;
mod pooling;
mod random;
mod reduction;
mod reshaping;
mod scatter;
mod slicing;
mod sorting;
mod symbolic;
mod window;

use super::{Call, Outcome};
use crate::meta::Value;

pub(super) type Rule = fn(&Call<'_>) -> Outcome<Value>;

type Family = &'static [(&'static [&'static str], Rule)];

const FAMILIES: &[Family] = &[
    attention::RULES,
    convolution::RULES,
    copying::RULES,
    factory::RULES,
    fft::RULES,
    indexing::RULES,
    joining::RULES,
    matmul::RULES,
    pointwise::RULES,
    pooling::RULES,
    random::RULES,
    reduction::RULES,
    reshaping::RULES,
    scatter::RULES,
    slicing::RULES,
    sorting::RULES,
    symbolic::RULES,
];

fn apply<T: Into<Value>>(rule: impl Fn(&Call<'_>) -> Outcome<T>, call: &Call<'_>) -> Outcome<Value> {
    rule(call).map(Into::into)
}

pub(super) fn find(name: &str) -> Option<Rule> {
    FAMILIES.iter().copied().flatten().find(|(names, _)| names.contains(&name)).map(|&(_, rule)| rule)
}

#[cfg(test)]
pub(super) fn names() -> impl Iterator<Item = &'static str> {
    FAMILIES.iter().copied().flatten().flat_map(|(names, _)| names.iter().copied())
}

/// What every rule file uses.
mod prelude {
    pub(super) use crate::diag::wording::{count, list};
    pub(super) use crate::diag::{Code, Diagnostic};
    pub(super) use crate::meta::{DType, Device, Dims, MemoryFormat, TensorType, Value};
    pub(super) use crate::ops::given::{Given, Tensor};
    pub(super) use crate::ops::number::Number;
    pub(super) use crate::ops::read::List;
    pub(super) use crate::ops::require::*;
    pub(super) use crate::ops::{Blame, Call, Outcome, Stop};
    pub(super) use crate::sym::Dim;
}
