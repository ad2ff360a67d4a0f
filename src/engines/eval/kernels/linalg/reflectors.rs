//! Householder reflectors as LAPACK keeps them: each below the diagonal in its column, with a 1 on it understood.

use std::ops::Range;

use super::dense::Matrix;
use super::factor::{each, first};
use crate::engines::eval::kernels::prelude::*;

kernels! {
    "geqrf" => |call| Datum::list(each([call.tensor(0)], |[a]| factorised(a))),
    "linalg_householder_product" | "orgqr" => |call| first(each([call.tensor(0), scales(call)], |[vectors, scales]| {
        let columns = Matrix::from_fn(vectors.rows, vectors.columns, |row, column| (row == column).into());
        vec![product(&vectors, &scales, columns, false)]
    })),
    "ormqr" => |call| first(each([call.tensor(0), scales(call), call.tensor(2)], |[vectors, scales, other]| {
        let is_right = !call.flag("left");
        vec![product(&vectors, &scales, other.transposed_if(is_right), call.flag("transpose") != is_right).transposed_if(is_right)]
    })),
}

fn scales(call: &Call<'_>) -> Array {
    let scales = call.tensor(1);
    scales.unsqueeze(scales.rank() - 1)
}

/// The reflector of a step, from its diagonal down.
fn vector(vectors: &Matrix, step: usize) -> Vec<f64> {
    (step..vectors.rows)
        .map(|row| {
            if row == step {
                1.0
            } else {
                vectors[(row, step)]
            }
        })
        .collect()
}

/// Reflects the last rows of these columns.
fn reflect(target: &mut Matrix, columns: Range<usize>, vector: &[f64], scale: f64) {
    let rows = (target.rows - vector.len()..).zip(vector);
    for column in columns {
        let along = scale
            * rows
                .clone()
                .map(|(row, part)| part * target[(row, column)])
                .sum::<f64>();
        rows.clone()
            .for_each(|(row, part)| target[(row, column)] -= along * part);
    }
}

/// The product of the reflectors, or its transpose, times `other`.
fn product(vectors: &Matrix, scales: &Matrix, mut other: Matrix, is_transposed: bool) -> Matrix {
    let (count, columns) = (scales.columns, other.columns);
    for step in (0..count).map(|step| {
        if is_transposed {
            step
        } else {
            count - 1 - step
        }
    }) {
        reflect(
            &mut other,
            0..columns,
            &vector(vectors, step),
            scales.values[step],
        );
    }
    other
}

/// `r` with the reflectors below it, and their scales.
fn factorised(mut a: Matrix) -> Vec<Matrix> {
    let mut scales = vec![0.0; a.rows.min(a.columns)];
    for (step, scale) in scales.iter_mut().enumerate() {
        let (head, below) = (
            a[(step, step)],
            (step + 1..a.rows).fold(0f64, |norm, row| norm.hypot(a[(row, step)])),
        );
        if below != 0.0 {
            let diagonal = -head.hypot(below).copysign(head);
            (step + 1..a.rows).for_each(|row| a[(row, step)] /= head - diagonal);
            (a[(step, step)], *scale) = (diagonal, (diagonal - head) / diagonal);
            let (columns, vector) = (step + 1..a.columns, vector(&a, step));
            reflect(&mut a, columns, &vector, *scale);
        }
    }
    vec![a, Matrix::row(scales)]
}
