//! Functions of whole matrices: determinants, powers, ranks and pseudo-inverses.

use super::matrices::{Matrices, only};
use crate::ops::rules::prelude::*;
use crate::ops::rules::tensor::matrix_order;

rules! {
    "aten._linalg_det.default" => |call| determinant(call, "A").map(|[value, _, lu, pivots]| Value::tuple([value, lu, pivots])),
    "aten.linalg_det.default" => |call| Ok(only(determinant(call, "A")?, 0..1)),
    "aten.det.default" | "aten.logdet.default" => |call| Ok(only(determinant(call, "self")?, 0..1)),
    "aten._linalg_slogdet.default" => |call| determinant(call, "A").map(Value::tuple),
    "aten.linalg_slogdet.default" => |call| Ok(only(determinant(call, "A")?, 0..2)),
    "aten.slogdet.default" => |call| Ok(only(determinant(call, "self")?, 0..2)),
    "aten.linalg_matrix_exp.default" | "aten.matrix_exp.default" => |call| same_shape(call, Dtypes::INEXACT),
    "aten.linalg_matrix_sqrth.default" => |call| same_shape(call, Dtypes::LAPACK),
    "aten.linalg_matrix_power.default" | "aten.matrix_power.default" => power,
    "aten.linalg_pinv.default" | "aten.linalg_pinv.rcond_tensor" | "aten.linalg_pinv.atol_rtol_float"
        | "aten.linalg_pinv.atol_rtol_tensor" | "aten.pinverse.default" => pseudo_inverse,
    "aten.linalg_matrix_rank.default" | "aten.linalg_matrix_rank.atol_rtol_float" => |call| rank(call, "self"),
    "aten.linalg_matrix_rank.tol_tensor" | "aten.linalg_matrix_rank.atol_rtol_tensor" => |call| rank(call, "input"),
    "aten.linalg_cond.default" | "aten.linalg_cond.p_str" => condition_number,

    facts {
        "aten.linalg_matrix_power" | "aten.matrix_power"
            => Fact::Autocast(AutocastFact::On(AutocastList::Gpu, Precision::Mixed)),
        "aten.linalg_matrix_power" | "aten.linalg_pinv" | "aten.matrix_power"
            => Fact::Autocast(AutocastFact::On(AutocastList::Cpu, Precision::Mixed)),
        "aten.linalg_matrix_power" | "aten.matrix_power"
            => Fact::Cost(CostFact::Flops(Flops::MatrixPower)),
        "aten._linalg_det" | "aten._linalg_slogdet" | "aten.det" | "aten.linalg_cond"
            | "aten.linalg_det" | "aten.linalg_matrix_exp" | "aten.linalg_matrix_rank"
            | "aten.linalg_matrix_sqrth" | "aten.linalg_pinv" | "aten.linalg_slogdet"
            | "aten.logdet" | "aten.matrix_exp" | "aten.pinverse" | "aten.slogdet"
            => Fact::Cost(CostFact::Flops(Flops::Uncounted)),
        "aten.linalg_cond" | "aten.linalg_matrix_rank" | "aten.linalg_pinv"
            | "aten.linalg_matrix_power" | "aten.matrix_power"
            => Fact::Kernel(KernelFact::CastsToOut),
        "aten.linalg_matrix_sqrth" | "aten.logdet"
            => Fact::Values(ValuesFact::Needs("self|A", Domain::PositiveDefinite)),
        "aten.linalg_matrix_power" | "aten.matrix_power"
            => Fact::Values(ValuesFact::Needs("self|A", Domain::Invertible)),
    }
}

/// The value or its sign, the logarithm of its magnitude, and the factorization that gave them.
fn determinant(call: &Call<'_>, name: &str) -> Outcome<[TensorType; 4]> {
    let input = Matrices::read(call, name)?.square()?;
    input.tensor.typed(Dtypes::INEXACT)?;
    Ok([
        input.each(&[]),
        input.each_real(&[]),
        input.overwritten(),
        input.pivots(),
    ])
}

fn same_shape(call: &Call<'_>, allowed: Dtypes) -> Outcome<TensorType> {
    let input = Matrices::new(call.tensor("self")?.typed(allowed)?)?.square()?;
    // Matrices of one element go through the pointwise function.
    Ok(if input.rows.is(1) {
        input.tensor.new_like()
    } else {
        input.each(&[input.rows; 2])
    })
}

fn power(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, exponent) = (
        Matrices::new(call.tensor("self")?)?.square()?,
        *call.int("n")?,
    );
    if exponent < 0 {
        input.tensor.typed(Dtypes::LAPACK)?;
    } else if exponent > 1 {
        input
            .tensor
            .typed_unless_empty(&input.tensor, Dtypes::NUMERIC)?;
    }
    Ok(if exponent == -1 {
        input.overwritten()
    } else {
        input.each(&[input.rows; 2])
    })
}

/// The matrices of an operator that cuts off small singular values, and the batch of its result.
fn thresholded<'a>(call: &Call<'a>, name: &str) -> Outcome<(Matrices<'a>, Dims)> {
    let input = Matrices::read(call, name)?;
    let mut batches = vec![input.tensor.with(input.batch)];
    for name in ["atol", "rtol", "tol", "rcond"] {
        if let Some(tolerance) = call.optional::<&TensorType>(name)? {
            batches.push(tolerance.typed(Dtypes::REAL)?.with(tolerance.value.shape()));
        }
    }
    if input.tensor.is_empty().is_yes() {
        return Ok((input, input.batch.into()));
    }
    Ok((
        if call.flag("hermitian")? {
            input.square()?
        } else {
            input
        },
        broadcast_shapes(batches.into_iter())?,
    ))
}

fn pseudo_inverse(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, batch) = thresholded(call, "self")?;
    Ok(input
        .tensor
        .typed(Dtypes::LAPACK)?
        .new_contiguous(&[&batch[..], &[input.columns, input.rows]].concat()))
}

fn rank(call: &Call<'_>, name: &str) -> Outcome<TensorType> {
    thresholded(call, name)
        .map(|(input, batch)| TensorType::contiguous(DType::I64, &batch, input.tensor.device))
}

/// The order 2, which is the default, comes from singular values. The others need an inverse.
fn condition_number(call: &Call<'_>) -> Outcome<TensorType> {
    let input = Matrices::read(call, "self")?;
    let inverts = match call.get::<&str>("p") {
        Ok(name) => name.one_of(&["fro", "nuc"]).map(|_| true)?,
        Err(_) => {
            matrix_order(call, "p")?.is_some_and(|order| order != 2.0)
                && !input.tensor.is_empty().is_yes()
        }
    };
    Ok(if inverts { input.square()? } else { input }.each_real(&[]))
}
