//! What several of these families need.

use crate::limits;
use crate::meta::Storage;
use crate::ops::rules::prelude::*;

pub(super) const I64: Dtypes = Dtypes { contains: |dtype| dtype == DType::I64, description: "i64" };

/// The first argument, which `aten` and `prims` name differently.
pub(super) fn operand<'a>(call: &Call<'a>) -> Outcome<Tensor<'a>> {
    call.at(0)
}

/// Applies an `aten` rule to a primitive, which does not count the dimensions in `name` from the end.
pub(super) fn primitive<T>(call: &Call<'_>, name: &str, rule: fn(&Call<'_>) -> Outcome<T>) -> Outcome<T> {
    call.optional::<Dims>(name)?.map(|dims| dims.each_at_least(0)).transpose()?;
    rule(call)
}

/// Requires a number to pass `test`, if the overload has it and its value is known.
pub(super) fn parameter(call: &Call<'_>, name: &str, requirement: &str, test: impl Fn(f64) -> bool) -> Outcome<()> {
    match call.optional::<f64>(name) {
        Ok(Some(value)) if !test(*value) => value.invalid(requirement, *value),
        _ => Ok(()),
    }
}

/// The argument `tensors`, which must not be empty.
pub(super) fn some_tensors<'a>(call: &Call<'a>) -> Outcome<List<Tensor<'a>>> {
    let tensors = call.tensors("tensors")?;
    if tensors.is_empty() { tensors.invalid("hold at least one tensor", "[]") } else { Ok(tensors.value) }
}

/// Requires `amount` to lie between `least` and the size of `input` along `axis`.
pub(super) fn within_size(input: Tensor<'_>, axis: usize, amount: Given<'_, Dim>, least: i64) -> Outcome<Dim> {
    let (size, name) = (input.size(axis), amount.site.parameter.name);
    if !amount.no_less_than(least)?.greater_than(size).is_yes() {
        return Ok(*amount);
    }
    let has = format!("has size {size} in dimension {axis}");
    Diagnostic::new(Code::IndexOutOfRange, format!("cannot take {} of {input}, which {has}", count(*amount, "element")))
        .blame(&amount, format!("`{name}` is {}", *amount))
        .blame(&input, format!("{input} {has}"))
        .with_help(format!("`{name}` can be at most the size of that dimension"))
        .fail()
}

/// Requires as many elements in `source` as in `other`, whatever their shapes.
pub(super) fn same_count(source: Tensor<'_>, other: Tensor<'_>) -> Outcome<()> {
    let (own, wanted) = (source.numel(), other.numel());
    if !own.differs(wanted) {
        return Ok(());
    }
    Diagnostic::new(Code::ShapeMismatch, format!("{source} has {}, but {other} has {wanted}", count(own, "element")))
        .blame(&source, format!("{source} has {own}"))
        .blame(&other, format!("{other} has {wanted}"))
        .with_help("their elements are paired one to one")
        .fail()
}

/// The dimensions that `dim1` and `dim2` name, among `places`. They must differ.
pub(super) fn diagonal_axes(call: &Call<'_>, input: Tensor<'_>, places: usize) -> Outcome<[usize; 2]> {
    let second = call.int("dim2")?;
    let axes = [input.axis_among(call.int("dim1")?, places)?, input.axis_among(second, places)?];
    if axes[0] == axes[1] {
        let message = format!("`dim1` and `dim2` both name dimension {}", axes[0]);
        return second.reject(Code::InvalidDimension, message, "a diagonal needs two dimensions");
    }
    Ok(axes)
}

/// How many results a call has. Too many, or a symbolic number, leave them unknown.
pub(super) fn result_count(count: Dim) -> Outcome<i64> {
    count.as_int().filter(|&count| count <= limits::RESULTS as i64).ok_or(Stop::Unknown)
}

/// The result of a call that returns either `input` itself or `copy`, and the types do not tell which.
pub(super) fn itself_or(input: &TensorType, copy: TensorType) -> TensorType {
    let strides = copy.strides.clone().filter(|_| input.strides() == copy.strides());
    TensorType { strides, storage: Storage::Unknown, offset: Dim::UNKNOWN, ..copy }
}

pub(super) fn with_positions(values: TensorType) -> Value {
    Value::tuple([values.clone(), values.with_dtype(DType::I64)])
}
