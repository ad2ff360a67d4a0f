//! The LU factorisation, and what is done with its packed factors and pivots.

use super::dense::{Lu, Matrix};
use super::factor::{each, first, singularity};
use crate::engines::eval::kernels::prelude::*;
use crate::engines::eval::kernels::tensor::checked;

kernels! {
    "linalg_lu_factor_ex" | "_lu_with_info" => |call| factor(call, call.flag("check_errors")),
    "linalg_lu_factor" => |call| factor(call, true),
    "linalg_lu" => |call| require_pivoting(call).map(|()| Datum::list(each([call.tensor(0)], |[a]| unpacked(&Lu::new(a))))),
    "lu_unpack" => unpack,
    "linalg_lu_solve" => |call| solve(call, ["LU", "pivots", "B"], call.flag("left"), call.flag("adjoint")),
    "lu_solve" => |call| solve(call, ["LU_data", "LU_pivots", "self"], true, false),
}

fn require_pivoting(call: &Call<'_>) -> Fallible<()> {
    if call.flag("pivot") {
        Ok(())
    } else {
        Fault::unsupported("fxi factorises only with pivoting")
    }
}

fn factor(call: &Call<'_>, raises: bool) -> Fallible<Datum> {
    require_pivoting(call)?;
    let results = each([call.tensor(0)], |[a]| {
        let lu = Lu::new(a);
        let info = singularity(&lu);
        lu.packed().into_iter().chain([info]).collect()
    });
    if raises && results.last().is_some_and(|info| info.ne(0.0).any()) {
        return Fault::raise("a matrix has a pivot of zero");
    }
    Ok(Datum::list(results))
}

/// The pivots as matrices of one row that count from 0, once they are known to name rows of `factors`.
fn pivot_rows(pivots: &Array, factors: &Array) -> Fallible<Array> {
    let rows = checked(
        &(pivots.to(DType::I64) - 1.0),
        factors.shape[factors.rank() - 2],
        false,
    )?;
    Ok(rows.unsqueeze(rows.rank() - 1))
}

fn given(factors: Matrix, pivots: &Matrix) -> Lu {
    let pivots = pivots
        .values
        .iter()
        .take(factors.rows)
        .map(|&row| row as usize)
        .collect();
    Lu { factors, pivots }
}

/// The permutation, and the lower and the upper factor.
fn unpacked(Lu { factors, pivots }: &Lu) -> Vec<Matrix> {
    let (mut swaps, steps) = (
        Matrix::identity(factors.rows),
        factors.rows.min(factors.columns),
    );
    pivots
        .iter()
        .enumerate()
        .for_each(|(step, &pivot)| swaps.swap_rows(step, pivot));
    let lower = |row, column| {
        if column < row {
            factors[(row, column)]
        } else {
            f64::from(row == column)
        }
    };
    let upper = |row, column| {
        if column < row {
            0.0
        } else {
            factors[(row, column)]
        }
    };
    vec![
        swaps.transposed(),
        Matrix::from_fn(factors.rows, steps, lower),
        Matrix::from_fn(steps, factors.columns, upper),
    ]
}

fn unpack(call: &Call<'_>) -> Fallible<Datum> {
    let factors = call.tensor(0);
    let pivots = match call.flag("unpack_pivots") {
        true => pivot_rows(&call.tensor(1), &factors)?,
        false => Array::full(0.0, DType::I64, &[1, 0]),
    };
    Ok(Datum::list(each([factors, pivots], |[factors, pivots]| {
        unpacked(&given(factors, &pivots))
    })))
}

fn solve(call: &Call<'_>, names: [&str; 3], is_left: bool, is_adjoint: bool) -> Fallible<Datum> {
    let [factors, pivots, right] = names.map(|name| call.tensor(name));
    let pivots = pivot_rows(&pivots, &factors)?;
    Ok(first(each(
        [factors, pivots, right],
        |[factors, pivots, right]| {
            let (lu, right) = (given(factors, &pivots), right.transposed_if(!is_left));
            let solution = if is_left == is_adjoint {
                solve_transposed(&lu, right)
            } else {
                lu.solve(right)
            };
            vec![solution.transposed_if(!is_left)]
        },
    )))
}

fn solve_transposed(lu: &Lu, right: Matrix) -> Matrix {
    let factors = lu.factors.transposed();
    let mut solution = factors.substitute(factors.substitute(right, false, false), true, true);
    lu.pivots
        .iter()
        .enumerate()
        .rev()
        .for_each(|(step, &pivot)| solution.swap_rows(step, pivot));
    solution
}
