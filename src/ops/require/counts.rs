//! Numbers of elements that must agree, suffice or divide.

use crate::base::diag::{Code, Diagnostic};
use crate::base::wording::{count, list};
use crate::ir::sym::Dim;
use crate::ops::operand::{Given, Tensor};
use crate::ops::{Blame, Outcome};

/// Requires `amount` to lie between `least` and the size of `input` along `axis`.
pub(crate) fn within_size(
    input: Tensor<'_>,
    axis: usize,
    amount: Given<'_, Dim>,
    least: i64,
) -> Outcome<Dim> {
    let (size, name) = (input.size(axis), amount.site.parameter.name);
    if !amount.no_less_than(least)?.greater_than(size).is_yes() {
        return Ok(*amount);
    }
    let has = format!("has size {size} in dimension {axis}");
    Diagnostic::new(
        Code::IndexOutOfRange,
        format!(
            "cannot take {} of {input}, which {has}",
            count(*amount, "element")
        ),
    )
    .blame(&amount, format!("`{name}` is {}", *amount))
    .blame(&input, format!("{input} {has}"))
    .with_help(format!(
        "`{name}` can be at most the size of that dimension"
    ))
    .fail()
}

/// Requires as many elements in `source` as in `other`, whatever their shapes.
pub(crate) fn same_count(source: Tensor<'_>, other: Tensor<'_>) -> Outcome<()> {
    let (own, wanted) = (source.numel(), other.numel());
    if !own.differs(wanted) {
        return Ok(());
    }
    Diagnostic::new(
        Code::ShapeMismatch,
        format!(
            "{source} has {}, but {other} has {wanted}",
            count(own, "element")
        ),
    )
    .blame(&source, format!("{source} has {own}"))
    .blame(&other, format!("{other} has {wanted}"))
    .with_help("their elements are paired one to one")
    .fail()
}

/// Requires `wanted` elements in any shape, which is the number of `what`.
pub(crate) fn holding<'a>(tensor: Tensor<'a>, wanted: Dim, what: &str) -> Outcome<Tensor<'a>> {
    if !tensor.numel().differs(wanted) {
        return Ok(tensor);
    }
    let (has, needs) = (count(tensor.numel(), "element"), count(wanted, "element"));
    Diagnostic::new(
        Code::ShapeMismatch,
        format!("{tensor} must have {needs}, but has {has}"),
    )
    .blame(
        &tensor,
        format!("{tensor} has shape {}", list(tensor.shape())),
    )
    .with_help(format!("that is the number of {what}"))
    .fail()
}

/// The size of each of `parts` equal parts of a dimension. `cause` is the argument that asks for them.
pub(crate) fn divided<T>(
    input: Tensor<'_>,
    axis: usize,
    parts: Dim,
    cause: &Given<'_, T>,
) -> Outcome<Dim> {
    let size = input.size(axis);
    if !size.modulo(parts).differs(0) {
        return Ok(size.floor_div(parts));
    }
    let message = format!(
        "dimension {axis} of {input} {} is not a multiple of {parts}",
        list(input.shape())
    );
    Diagnostic::new(Code::ShapeMismatch, message)
        .blame(
            &input,
            format!("{input} has size {size} in dimension {axis}"),
        )
        .blame(
            cause,
            format!(
                "`{}` needs a multiple of {parts}",
                cause.site.parameter.name
            ),
        )
        .fail()
}
