//! Norms of vectors and matrices.

use super::reduction::{reduce, reduce_along, reduced_axes};
use crate::ir::meta::promote::promote;
use crate::ops::read::Raw;
use crate::ops::rules::prelude::*;

rules! {
    "aten.linalg_vector_norm.default" => |call| norm(call, call.tensor("self")?, "ord"),
    "aten.norm.Scalar" | "aten.norm.ScalarOpt_dim" | "aten.norm.ScalarOpt_dtype" | "aten.norm.ScalarOpt_dim_dtype"
        => |call| norm(call, call.tensor("self")?, "p"),
    "aten.dist.default" => distance,
    "aten.renorm.default" => renorm,
    "aten.linalg_norm.default" | "aten.linalg_norm.ord_str" => any_norm,
    "aten.linalg_matrix_norm.default" | "aten.linalg_matrix_norm.str_ord" => matrix_norm,
    "aten.nuclear_norm.default" | "aten.nuclear_norm.dim" => |call| matrices(call, Dtypes::LAPACK),
    "aten.frobenius_norm.dim" => frobenius,
    "aten.norm_except_dim.default" => except_dim,
    "aten.linalg__powsum.default" => power_sum,

    facts {
        "aten.linalg_matrix_norm" | "aten.linalg_norm" | "aten.linalg_vector_norm"
            => Fact::Autocast(AutocastFact::On(AutocastList::Gpu, Precision::FullResult)),
        "aten.linalg_matrix_norm" | "aten.linalg_norm" | "aten.linalg_vector_norm"
            => Fact::Autocast(AutocastFact::NotAlways(AutocastList::Gpu)),
        "aten.linalg_matrix_norm" | "aten.linalg_norm" | "aten.nuclear_norm"
            => Fact::Cost(CostFact::Flops(Flops::Uncounted)),
        "aten.dist" => Fact::Cost(CostFact::Holds(Intermediates::AtMostCopies(5))),
    }
}

/// `order` names the parameter that says which norm it is.
fn norm(call: &Call<'_>, input: Tensor<'_>, order: &str) -> Outcome<TensorType> {
    let own = input.typed(Dtypes::INEXACT)?.dtype;
    let dtype = call.optional::<DType>("dtype")?.unwrap_or(input.with(own));
    if dtype.is_complex() != own.is_complex() || promote(own, *dtype) != Some(*dtype) {
        let message = format!(
            "cannot compute the norm of {input}, which is {own}, in {}",
            *dtype
        );
        return dtype.reject(
            Code::DtypeMismatch,
            message,
            "this must be of the same kind, and no narrower",
        );
    }
    let axes = reduced_axes(call, input)?;
    if call
        .option::<f64>(order)
        .ok()
        .flatten()
        .is_some_and(|order| order < 0.0 || order == f64::INFINITY)
    {
        input.filled_along(
            axes.iter().copied(),
            "a norm of negative or infinite order needs an element",
        )?;
    }
    reduce_along(call, input, &axes, dtype.real())
}

fn distance(call: &Call<'_>) -> Outcome<TensorType> {
    let operands = [
        call.tensor("self")?.typed(Dtypes::NUMERIC)?,
        call.tensor("other")?.typed(Dtypes::NUMERIC)?,
    ];
    let difference = TensorType::new(
        common_dtype(&operands)?,
        broadcast(&operands)?,
        None,
        common_device(&operands)?,
    );
    norm(call, operands[0].with(&difference), "p")
}

fn renorm(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?.ranked(2..)?.typed(Dtypes::INEXACT)?;
    input.axis(call.int("dim")?)?;
    positive(call, "p")?;
    not_negative(call, "maxnorm")?;
    Ok(copied(&input))
}

/// Given an order, two dimensions make matrices. All else is a vector.
fn any_norm(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, has_order) = (call.tensor("self")?, call.option::<Raw>("ord")?.is_some());
    let named = match call.optional::<Dims>("dim")? {
        Some(dims) if !(1..=2).contains(&dims.len()) => {
            return dims.invalid("have 1 or 2 items", list(&dims));
        }
        Some(dims) => dims.len(),
        None if has_order => input.ranked(1..=2)?.rank(),
        None => 1,
    };
    if has_order && (named == 2 || call.get::<&str>("ord").is_ok()) {
        matrix_norm(call)
    } else {
        norm(call, input, "ord")
    }
}

fn matrix_norm(call: &Call<'_>) -> Outcome<TensorType> {
    let needs_singular_values = match call.get::<&str>("ord") {
        Ok(name) => name.one_of(&["fro", "nuc"])? == "nuc",
        Err(_) => matrix_order(call, "ord")? == Some(2.0),
    };
    let (input, order) = (
        call.tensor("self")?,
        call.option::<f64>("ord").ok().flatten(),
    );
    let allowed = if needs_singular_values {
        Dtypes::LAPACK
    } else {
        Dtypes::INEXACT
    };
    let result = matrices(call, allowed)?;
    // The norms of the rows, of the columns or the singular values are compared, and the least needs one.
    if let Some(order) = order.filter(|&order| order < 0.0) {
        let axes = reduced_axes(call, input)?;
        let compared = if order == -1.0 {
            &axes[1..]
        } else if order == -2.0 {
            &axes[..]
        } else {
            &axes[..1]
        };
        input.filled_along(
            compared.iter().copied(),
            "a norm of negative order needs an element",
        )?;
    }
    Ok(result)
}

/// Requires a number that names a norm of matrices, and gives its magnitude if it is known.
pub(in crate::ops::rules) fn matrix_order(call: &Call<'_>, name: &str) -> Outcome<Option<f64>> {
    number_that(call, name, "be 1, 2 or inf, of either sign", |order| {
        [1.0, 2.0, f64::INFINITY].contains(&order.abs())
    })?;
    Ok(call.option::<f64>(name).ok().flatten().map(f64::abs))
}

/// A real number for each matrix that `dim` names, by default in the last two dimensions.
fn matrices(call: &Call<'_>, allowed: Dtypes) -> Outcome<TensorType> {
    let input = call.tensor("self")?.ranked(2..)?.typed(Dtypes::INEXACT)?;
    let axes = match call.optional::<Dims>("dim")? {
        Some(dims) => dims
            .with_length(2)
            .and_then(|_| reduced_axes(call, input))?,
        None => (input.rank() - 2..input.rank()).collect(),
    };
    let dtype = call
        .optional::<DType>("dtype")?
        .unwrap_or(input.with(input.dtype));
    reduce_along(call, input, &axes, dtype.leads_to(*dtype, allowed)?.real())
}

fn frobenius(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, dims) = (
        call.tensor("self")?.typed(Dtypes::INEXACT)?,
        call.ints("dim")?,
    );
    if dims.len() > 2 {
        return dims.invalid("have at most 2 items", list(&dims));
    }
    reduce(call, input, input.dtype.real())
}

/// With a `dim` of -1, no dimension is kept.
fn except_dim(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, dim) = (call.tensor("v")?.typed(Dtypes::INEXACT)?, call.int("dim")?);
    let mut shape = Dims::new();
    if *dim != -1 {
        let kept = input.ranked(1..)?.axis(dim)?;
        shape.extend((0..input.rank()).map(|axis| {
            if axis == kept {
                input.shape[axis]
            } else {
                Dim::ONE
            }
        }));
    }
    Ok(input.new_contiguous(&shape).with_dtype(input.dtype.real()))
}

/// A norm without its root.
fn power_sum(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?;
    let dtype = call.optional("dtype")?.unwrap_or(input.with(input.dtype));
    if !input.is_empty().is_yes() {
        dtype.leads_to(*dtype, Dtypes::INEXACT)?;
    }
    reduce(call, input, dtype.real())
}
