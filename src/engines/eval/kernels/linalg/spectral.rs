//! What follows from singular values: the eigenvalues of symmetric matrices, ranks and pseudo-inverses.
//!
//! Eigenvectors are determined only up to sign, and may have other signs than LAPACK's.

use super::dense::Matrix;
use super::factor::{each, first, number};
use crate::engines::eval::kernels::prelude::*;

kernels! {
    "linalg_eigh" | "_linalg_eigh" => |call| eigen(call).map(Datum::list),
    "linalg_eigvalsh" => |call| eigen(call).map(first),
    "linalg_matrix_rank" => |call| above_tolerance(call, |_, kept, _| number(kept.len() as f64)),
    "linalg_pinv" | "pinverse" => |call| above_tolerance(call, |u, kept, v| {
        let inverted = |row, column| kept.get(column).map_or(0.0, |value| v[(row, column)] / value);
        Matrix::from_fn(v.rows, v.columns, inverted).times(&u.transposed())
    }),
}

/// As [`each`], for a function that gives `None` if it does not converge.
fn each_converging<const N: usize>(
    operands: [Array; N],
    function: &dyn Fn([Matrix; N]) -> Option<Vec<Matrix>>,
) -> Fallible<Vec<Array>> {
    let mut converges = true;
    let all = each(operands, |matrices| {
        let results = function(matrices);
        converges &= results.is_some();
        results.unwrap_or_default()
    });
    if converges {
        Ok(all)
    } else {
        Fault::raise("the iteration on a matrix does not converge; it may not be finite")
    }
}

/// The symmetric matrix that has the lower triangle of `a`.
fn mirrored(a: &Matrix) -> Matrix {
    Matrix::from_fn(a.rows, a.columns, |row, column| {
        a[(row.max(column), row.min(column))]
    })
}

/// The eigenvalues from the least up, and their vectors. Shifted until it is positive definite, a symmetric matrix has
/// these as its singular values and vectors, so no second iteration need be compiled.
fn eigen(call: &Call<'_>) -> Fallible<Vec<Array>> {
    each_converging([call.tensor(0)], &|[a]| {
        let (size, mut a) = (
            a.rows,
            mirrored(&a.transposed_if(call.text("UPLO").eq_ignore_ascii_case("U"))),
        );
        let sums = a
            .values
            .chunks(size.max(1))
            .map(|row| row.iter().map(|value| value.abs()).sum());
        let shift = 2.0 * sums.fold(0.0, f64::max);
        (0..size).for_each(|step| a[(step, step)] += shift);
        let (vectors, values, _) = a.svd(false)?;
        Some(vec![
            Matrix::row(values.iter().rev().map(|value| value - shift).collect()),
            Matrix::from_fn(size, size, |row, column| vectors[(row, size - 1 - column)]),
        ])
    })
}

/// `result` gets `u`, the singular values that count as more than zero, and `v`.
fn above_tolerance(
    call: &Call<'_>,
    result: fn(&Matrix, &[f64], &Matrix) -> Matrix,
) -> Fallible<Datum> {
    let x = call.tensor(0);
    let epsilon = if x.dtype == DType::F64 {
        f64::EPSILON
    } else {
        f32::EPSILON.into()
    };
    let usual = epsilon * x.shape[x.rank() - 2].max(x.shape[x.rank() - 1]) as f64;
    let absolute = call
        .maybe("atol|tol")
        .unwrap_or(Array::integer(0))
        .to(DType::F64);
    let implied = || {
        absolute.gt(0.0).choose(
            Array::number(0.0, DType::F64),
            if call.has("tol") { 0.0 } else { usual },
        )
    };
    let relative = call.maybe("rtol|rcond").unwrap_or_else(implied);
    let [absolute, relative] =
        [absolute, relative].map(|bound| bound.unsqueeze(bound.rank()).unsqueeze(bound.rank()));
    let results = each_converging([x, absolute, relative], &|[a, absolute, relative]| {
        let (u, values, v) = if call.flag("hermitian") {
            mirrored(&a)
        } else {
            a
        }
        .svd(false)?;
        let tolerance = absolute.values[0].max(relative.values[0] * values.first().unwrap_or(&0.0));
        Some(vec![result(
            &u,
            &values[..values.partition_point(|&value| value > tolerance)],
            &v,
        )])
    });
    results.map(first)
}
