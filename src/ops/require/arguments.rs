//! Arguments that many operators name alike, or that only some overloads have.

use crate::ir::meta::{DType, Dims};
use crate::ops::number::Number;
use crate::ops::operand::{Given, Tensor};
use crate::ops::read::List;
use crate::ops::{Call, Outcome};

/// The first argument, which `aten` and `prims` name differently.
pub(crate) fn operand<'a>(call: &Call<'a>) -> Outcome<Tensor<'a>> {
    call.at(0)
}

/// Applies an `aten` rule to a primitive, which does not count the dimensions in `name` from the end.
pub(crate) fn primitive<T>(
    call: &Call<'_>,
    name: &str,
    rule: fn(&Call<'_>) -> Outcome<T>,
) -> Outcome<T> {
    call.optional::<Dims>(name)?
        .map(|dims| dims.each_at_least(0))
        .transpose()?;
    rule(call)
}

/// Requires a number to pass `test`, if the overload has it and its value is known.
pub(crate) fn number_that(
    call: &Call<'_>,
    name: &str,
    requirement: &str,
    test: impl Fn(f64) -> bool,
) -> Outcome<()> {
    match call.optional::<f64>(name) {
        Ok(Some(value)) if !test(*value) => value.invalid(requirement, *value),
        _ => Ok(()),
    }
}

/// The first argument, a list that must not be empty.
pub(crate) fn some_tensors<'a>(call: &Call<'a>) -> Outcome<List<Tensor<'a>>> {
    let tensors = call.at::<Given<List<Tensor>>>(0)?;
    if tensors.is_empty() {
        tensors.invalid("hold at least one tensor", "[]")
    } else {
        Ok(tensors.value)
    }
}

/// The tensors given for these parameters. Those that are `None`, or that the overload lacks, are left out.
pub(crate) fn present<'a>(call: &Call<'a>, names: &[&str]) -> Outcome<List<Tensor<'a>>> {
    names
        .iter()
        .filter_map(|name| call.optional(name).transpose())
        .collect()
}

pub(crate) fn probability(call: &Call<'_>, name: &str) -> Outcome<()> {
    number_that(call, name, "lie between 0 and 1", |chance| {
        (0.0..=1.0).contains(&chance)
    })
}

pub(crate) fn not_negative(call: &Call<'_>, name: &str) -> Outcome<()> {
    number_that(call, name, "be at least 0", |value| value >= 0.0)
}

pub(crate) fn positive(call: &Call<'_>, name: &str) -> Outcome<()> {
    number_that(call, name, "be positive", |value| value > 0.0)
}

/// Requires that each of these arguments that is a known number can be converted to `dtype`.
pub(crate) fn convertible(call: &Call<'_>, names: &[&str], dtype: DType) -> Outcome<()> {
    let mut numbers = names
        .iter()
        .filter_map(|name| call.optional::<Number>(name).ok().flatten());
    numbers.try_for_each(|number| number.fitting(dtype).map(drop))
}
