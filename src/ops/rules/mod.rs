//! The rules: for each overload, a function from its arguments to the type of its result.
//!
//! A rule checks its preconditions first, as real PyTorch does, and then builds the result. It
//! rejects only what is proven wrong, and leaves unknown what it cannot work out. A new tensor
//! comes from a `new_*` constructor, and a view from its operand, whose storage it keeps.

/// Declares a family's table: overloads with the function that serves them, and then any facts about
/// them. In `facts`, `aten.mm` stands for all of its overloads.
macro_rules! rules {
    (
        $($($name:literal)|+ => $rule:expr,)+
        $(facts { $($($subject:literal)|+ => $fact:expr,)+ })?
    ) => {
        pub(super) const RULES: crate::ops::rules::Family = crate::ops::rules::Family {
            rules: &[$((&[$($name),+], |call| crate::ops::rules::apply($rule, call))),+],
            facts: &[$($((&[$($subject),+], {
                use crate::ops::facts::vocabulary::*;
                $fact
            })),+)?],
        };
    };
}

mod elementwise;
mod linalg;
mod nn;
mod program;
mod quantization;
mod results;
mod tensor;

use super::{Call, Operator, Outcome};
use crate::ir::meta::Value;

pub(super) type Function = fn(&Call<'_>) -> Outcome<Value>;

struct Family {
    rules: &'static [(&'static [&'static str], Function)],
    facts: super::facts::Table,
}

const GROUPS: &[&[Family]] = &[
    elementwise::FAMILIES,
    linalg::FAMILIES,
    nn::FAMILIES,
    program::FAMILIES,
    quantization::FAMILIES,
    tensor::FAMILIES,
];

fn entries() -> impl Iterator<Item = &'static (&'static [&'static str], Function)> {
    GROUPS
        .iter()
        .copied()
        .flatten()
        .flat_map(|family| family.rules)
}

pub(super) fn facts() -> impl Iterator<Item = super::facts::Table> {
    GROUPS.iter().copied().flatten().map(|family| family.facts)
}

fn apply<T: Into<Value>>(
    rule: impl Fn(&Call<'_>) -> Outcome<T>,
    call: &Call<'_>,
) -> Outcome<Value> {
    rule(call).map(Into::into)
}

/// The rule that is written for an overload. In a table, `aten.add.*` stands for each one that takes no `out`.
/// A signature that has been superseded is named with its last version: `aten._scaled_mm.default@2.4`.
pub(super) fn find(operator: &Operator) -> Option<Function> {
    let named = |name: &str| {
        entries()
            .find(|(names, _)| names.contains(&name))
            .map(|&(_, rule)| rule)
    };
    if let Some(version) = operator.last_version().filter(|_| operator.is_superseded()) {
        return named(&format!("{}@{version}", operator.name));
    }
    named(operator.name).or_else(|| {
        named(&format!("{}.*", operator.packet()))
            .filter(|_| operator.schema.outs().next().is_none())
    })
}

/// Whether the operator runs on PyTorch's pointwise machinery, which many lack the tag for.
pub(super) fn is_elementwise(operator: &Operator) -> bool {
    let is_named =
        |name: &&str| *name == operator.name || name.strip_suffix(".*") == Some(operator.packet());
    elementwise::FAMILIES
        .iter()
        .flat_map(|family| family.rules)
        .any(|(names, _)| names.iter().any(is_named))
}

#[cfg(test)]
pub(super) fn names() -> impl Iterator<Item = &'static str> {
    entries().flat_map(|(names, _)| names.iter().copied())
}

/// What every rule file uses.
mod prelude {
    pub(super) use super::results::*;
    pub(super) use crate::base::diag::{Code, Diagnostic};
    pub(super) use crate::base::wording::{count, list};
    pub(super) use crate::ir::meta::{DType, Device, Dims, MemoryFormat, TensorType, Value};
    pub(super) use crate::ir::sym::Dim;
    pub(super) use crate::ops::number::Number;
    pub(super) use crate::ops::operand::{Given, Tensor};
    pub(super) use crate::ops::read::List;
    pub(super) use crate::ops::require::*;
    pub(super) use crate::ops::{Blame, Call, Outcome, Stop};
}
