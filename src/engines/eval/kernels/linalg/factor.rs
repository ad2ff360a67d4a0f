//! Inverses, solutions, determinants and factorisations of batches of matrices.
//!
//! Singular vectors are determined only up to sign, and may have other signs than LAPACK's.

use super::dense::{Lu, Matrix};
use crate::engines::eval::array::broadcast;
use crate::engines::eval::kernels::prelude::*;

kernels! {
    "linalg_cholesky_ex" | "linalg_cholesky" => |call| checked(call, "positive definite", 1, each([call.tensor(0)], |[a]| {
        let (lower, failure) = a.transposed_if(call.flag("upper")).cholesky();
        vec![lower.transposed_if(call.flag("upper")), number(failure as f64)]
    })),
    "cholesky_solve" => |call| first(each([call.tensor(1), call.tensor(0)], |[factor, right]| vec![cholesky_solve(call, factor, right)])),
    "cholesky_inverse" =>
        |call| first(each([call.tensor(0)], |[factor]| vec![cholesky_solve(call, factor.clone(), Matrix::identity(factor.rows))])),
    "linalg_solve_triangular" => |call| first(each([call.tensor(0), call.tensor(1)], |[a, b]| {
        let is_right = !call.flag("left");
        let x = a.transposed_if(is_right).substitute(b.transposed_if(is_right), call.flag("upper") != is_right, call.flag("unitriangular"));
        vec![x.transposed_if(is_right)]
    })),
    "triangular_solve" => |call| Datum::list(each([call.tensor("A"), call.tensor(0)], |[a, b]| {
        let is_transposed = call.flag("transpose");
        vec![a.clone().transposed_if(is_transposed).substitute(b, call.flag("upper") != is_transposed, call.flag("unitriangular")), a]
    })),
    "linalg_matrix_power" | "matrix_power" => power,
    "linalg_inv_ex" | "linalg_inv" | "inverse" => |call| checked(call, "invertible", 1, each([call.tensor(0)], |[a]| {
        let lu = Lu::new(a);
        vec![lu.solve(Matrix::identity(lu.pivots.len())), singularity(&lu)]
    })),
    "linalg_solve_ex" | "linalg_solve" => solve,
    "_linalg_solve_ex" => |call| {
        let solved = solve(call)?;
        let [solution, info] = [0, 1].map(|index| solved.items()[index].clone());
        let factors = each([call.tensor(0)], |[a]| Lu::new(a).packed().into());
        Ok(Datum::list([solution].into_iter().chain(factors.into_iter().map(Datum::from)).chain([info])))
    },
    "linalg_det" | "det" => |call| first(determinant(call)),
    "_linalg_det" => |call| Datum::list(determinant(call)),
    "linalg_slogdet" | "slogdet" | "_linalg_slogdet" => |call| Datum::list(log_determinant(call)),
    "logdet" => |call| Datum::from(log_determinant(call).into_iter().take(2).reduce(|sign, size| size.unless(sign.lt(0.0), f64::NAN))),
    "linalg_matrix_exp" | "matrix_exp" => |call| first(each([call.tensor(0)], |[a]| vec![a.exp()])),
    "linalg_qr" => |call| {
        let complete = call.text("mode") == "complete";
        Datum::list(each([call.tensor(0)], |[a]| a.qr(complete).into()))
    },
    "prims.svd" | "linalg_svd" | "_linalg_svd" => |call| {
        with_svd(call, |_, u, values, v| vec![u, Matrix::row(values), v.transposed()]).map(Datum::list)
    },
    "linalg_svdvals" => |call| with_svd(call, |_, _, values, _| vec![Matrix::row(values)]).map(first),
    "linalg_polar" => |call| with_svd(call, |a, u, _, v| {
        let rotation = u.times(&v.transposed());
        vec![rotation.clone(), rotation.transposed().times(a)]
    }).map(Datum::list),
}

/// A factorisation works on about this many copies of its matrices.
const COPIES: usize = 6;

/// Applies `function` to the matrices of the broadcast batch. Each of its results becomes one flat
/// array, and an empty batch gives none.
pub(super) fn each<const N: usize>(
    operands: [Array; N],
    mut function: impl FnMut([Matrix; N]) -> Vec<Matrix>,
) -> Vec<Array> {
    let batch = broadcast(
        &operands
            .each_ref()
            .map(|x| Sizes::from_slice(&x.shape[..x.rank() - 2])),
    );
    let operands = operands.map(|x| {
        let sizes = [x.shape[x.rank() - 2], x.shape[x.rank() - 1]];
        (
            sizes,
            x.expand(&[&batch[..], &sizes].concat()).values::<f64>(),
        )
    });
    let elements = operands
        .iter()
        .map(|([rows, columns], _)| rows.saturating_mul(*columns));
    let _work = memory::reserve::<[f64; COPIES]>(elements.fold(0, usize::saturating_add));
    let mut results: Vec<Vec<f64>> = Vec::new();
    for index in 0..batch.iter().product() {
        let matrices = function(
            operands
                .each_ref()
                .map(|&([rows, columns], ref values)| Matrix {
                    rows,
                    columns,
                    values: values[index * rows * columns..][..rows * columns].into(),
                }),
        );
        results.resize(matrices.len(), Vec::new());
        results
            .iter_mut()
            .zip(matrices)
            .for_each(|(all, matrix)| all.extend(matrix.values));
    }
    results.into_iter().map(Array::owning).collect()
}

pub(super) fn first(results: Vec<Array>) -> Datum {
    results.into_iter().next().into()
}

pub(super) fn number(value: f64) -> Matrix {
    Matrix::row(vec![value])
}

/// The `_ex` forms return LAPACK's `info`, which is at `index`, and the others raise unless it is 0.
pub(super) fn checked(
    call: &Call<'_>,
    property: &str,
    index: usize,
    results: Vec<Array>,
) -> Fallible<Datum> {
    let returns_info = call.has("check_errors");
    if (!returns_info || call.flag("check_errors"))
        && results.get(index).is_some_and(|info| info.ne(0.0).any())
    {
        return Fault::raise(format!("a matrix is not {property}"));
    }
    Ok(if returns_info {
        Datum::list(results)
    } else {
        first(results)
    })
}

pub(super) fn singularity(lu: &Lu) -> Matrix {
    number(
        lu.diagonal()
            .position(|value| value == 0.0)
            .map_or(0.0, |step| step as f64 + 1.0),
    )
}

fn cholesky_solve(call: &Call<'_>, factor: Matrix, right: Matrix) -> Matrix {
    let lower = factor.transposed_if(call.flag("upper"));
    lower
        .transposed()
        .substitute(lower.substitute(right, false, false), true, false)
}

fn solve(call: &Call<'_>) -> Fallible<Datum> {
    let (a, b, is_right) = (call.tensor(0), call.tensor(1), !call.flag("left"));
    let is_vector = b.rank() == 1 || b.shape[..] == a.shape[..a.rank() - 1];
    let results = each(
        [a, if is_vector { b.unsqueeze(b.rank()) } else { b }],
        |[a, b]| {
            let lu = Lu::new(a.transposed_if(is_right));
            vec![lu.solve(b.transposed_if(is_right)).transposed_if(is_right)]
        },
    );
    let info = each([call.tensor(0)], |[a]| vec![singularity(&Lu::new(a))]);
    checked(
        call,
        "invertible",
        1,
        vec![results, info]
            .into_iter()
            .map(|all| all.into_iter().next().unwrap_or(Array::integer(0)))
            .collect(),
    )
}

/// By squaring. A negative power is one of the inverse.
fn power(call: &Call<'_>) -> Fallible<Datum> {
    let exponent = call.int("n");
    let powers = each([call.tensor(0)], |[a]| {
        let (mut base, mut power, mut failure) = (a.clone(), Matrix::identity(a.rows), number(0.0));
        if exponent < 0 {
            let lu = Lu::new(a);
            (base, failure) = (lu.solve(power.clone()), singularity(&lu));
        }
        for bit in (0..u64::BITS - exponent.unsigned_abs().leading_zeros()).rev() {
            power = power.times(&power);
            if exponent.unsigned_abs() >> bit & 1 == 1 {
                power = power.times(&base);
            }
        }
        vec![power, failure]
    });
    checked(call, "invertible", 1, powers)
}

/// `values`, and then the factors and pivots that the private forms also return.
fn with_factors(call: &Call<'_>, values: fn(&Lu) -> Vec<f64>) -> Vec<Array> {
    // PyTorch factorises the transpose of a contiguous matrix, which spares it a copy.
    each([call.tensor(0)], |[a]| {
        let lu = Lu::new(a.transposed_if(call.tensor(0).is_contiguous()));

        values(&lu)
            .into_iter()
            .map(number)
            .chain(lu.packed())
            .collect()
    })
}

fn determinant(call: &Call<'_>) -> Vec<Array> {
    with_factors(call, |lu| vec![lu.sign() * lu.diagonal().product::<f64>()])
}

fn log_determinant(call: &Call<'_>) -> Vec<Array> {
    with_factors(call, |lu| {
        let sign = lu
            .diagonal()
            .map(|value| if value == 0.0 { 0.0 } else { value.signum() })
            .product::<f64>();
        vec![
            lu.sign() * sign,
            lu.diagonal().map(|value| value.abs().ln()).sum(),
        ]
    })
}

/// `results` gets each matrix with its `u`, its singular values and its `v`.
fn with_svd(
    call: &Call<'_>,
    results: fn(&Matrix, Matrix, Vec<f64>, Matrix) -> Vec<Matrix>,
) -> Fallible<Vec<Array>> {
    let (complete, mut converges) = (call.flag("full_matrices"), true);
    let all = each([call.tensor(0)], |[a]| {
        let factors = a.svd(complete);
        converges &= factors.is_some();
        factors.map_or(Vec::new(), |(u, values, v)| results(&a, u, values, v))
    });
    if converges {
        Ok(all)
    } else {
        Fault::raise("the singular values of a matrix do not converge; it may not be finite")
    }
}
