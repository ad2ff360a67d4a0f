//! The factorisations of one matrix, by `faer`. All are in `f64`, since each further type would be compiled anew.

use std::ops::{Index, IndexMut};

use faer::linalg::cholesky::llt::factor::LltError;
use faer::linalg::solvers::Svd;
use faer::{MatMut, MatRef, Side};

use crate::engines::eval::array::memory::collected;

#[derive(Clone)]
pub(super) struct Matrix {
    pub(super) rows: usize,
    pub(super) columns: usize,
    /// Row by row.
    pub(super) values: Vec<f64>,
}

impl Index<(usize, usize)> for Matrix {
    type Output = f64;

    fn index(&self, (row, column): (usize, usize)) -> &f64 {
        &self.values[row * self.columns + column]
    }
}

impl IndexMut<(usize, usize)> for Matrix {
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut f64 {
        &mut self.values[row * self.columns + column]
    }
}

impl Matrix {
    pub(super) fn from_fn(
        rows: usize,
        columns: usize,
        value: impl Fn(usize, usize) -> f64,
    ) -> Matrix {
        Matrix {
            rows,
            columns,
            values: collected(
                (0..rows * columns).map(|index| value(index / columns, index % columns)),
            ),
        }
    }

    pub(super) fn row(values: Vec<f64>) -> Matrix {
        Matrix {
            rows: 1,
            columns: values.len(),
            values,
        }
    }

    pub(super) fn identity(size: usize) -> Matrix {
        Matrix::from_fn(size, size, |row, column| (row == column).into())
    }

    pub(super) fn transposed(&self) -> Matrix {
        Matrix::from_fn(self.columns, self.rows, |row, column| self[(column, row)])
    }

    pub(super) fn transposed_if(self, condition: bool) -> Matrix {
        if condition { self.transposed() } else { self }
    }

    fn view(&self) -> MatRef<'_, f64> {
        MatRef::from_row_major_slice(&self.values, self.rows, self.columns)
    }

    fn of(matrix: MatRef<'_, f64>) -> Matrix {
        Matrix::from_fn(matrix.nrows(), matrix.ncols(), |row, column| {
            matrix[(row, column)]
        })
    }

    fn is_finite(&self) -> bool {
        self.values.iter().all(|value| value.is_finite())
    }

    pub(super) fn times(&self, other: &Matrix) -> Matrix {
        Matrix::of((self.view() * other.view()).as_ref())
    }

    /// The `x` of `self x = right`, reading only one triangle.
    pub(super) fn substitute(&self, mut right: Matrix, upper: bool, unit: bool) -> Matrix {
        let x = MatMut::from_row_major_slice_mut(&mut right.values, right.rows, right.columns);
        match (upper, unit) {
            (false, false) => self.view().solve_lower_triangular_in_place(x),
            (false, true) => self.view().solve_unit_lower_triangular_in_place(x),
            (true, false) => self.view().solve_upper_triangular_in_place(x),
            (true, true) => self.view().solve_unit_upper_triangular_in_place(x),
        }
        right
    }

    pub(super) fn swap_rows(&mut self, a: usize, b: usize) {
        (0..self.columns).for_each(|column| {
            self.values
                .swap(a * self.columns + column, b * self.columns + column)
        });
    }

    /// The lower factor and 0, or else the lower triangle and the order of the first minor that is not positive.
    pub(super) fn cholesky(&self) -> (Matrix, usize) {
        match self.view().llt(Side::Lower) {
            Ok(factor) => (Matrix::of(factor.L()), 0),
            Err(LltError::NonPositivePivot { index }) => {
                let lower = |row, column| {
                    if column <= row {
                        self[(row, column)]
                    } else {
                        0.0
                    }
                };
                (Matrix::from_fn(self.rows, self.rows, lower), index + 1)
            }
        }
    }

    /// Scaling and squaring, around the series.
    pub(super) fn exp(&self) -> Matrix {
        let halvings = self
            .values
            .iter()
            .map(|value| value.abs())
            .sum::<f64>()
            .log2()
            .ceil()
            .clamp(0.0, 1024.0) as i32;
        let series = (1..20).rev().fold(Matrix::identity(self.rows), |sum, k| {
            let product = self.times(&sum);
            Matrix::from_fn(self.rows, self.rows, |row, column| {
                product[(row, column)] * 0.5f64.powi(halvings) / f64::from(k)
                    + f64::from(row == column)
            })
        });
        (0..halvings).fold(series, |power, _| power.times(&power))
    }

    /// `q` and `r`. Unless they are `complete`, `q` has no more columns than this matrix.
    pub(super) fn qr(&self, complete: bool) -> [Matrix; 2] {
        let kept = if complete {
            self.rows
        } else {
            self.rows.min(self.columns)
        };
        if !self.is_finite() {
            return [(self.rows, kept), (kept, self.columns)]
                .map(|(rows, columns)| Matrix::from_fn(rows, columns, |_, _| f64::NAN));
        }
        let factors = self.view().qr();
        let (q, r) = (
            if complete {
                factors.compute_Q()
            } else {
                factors.compute_thin_Q()
            },
            factors.thin_R(),
        );
        let upper = |row, column| {
            if row < r.nrows() {
                r[(row, column)]
            } else {
                0.0
            }
        };
        [
            Matrix::of(q.as_ref()),
            Matrix::from_fn(kept, self.columns, upper),
        ]
    }

    /// `u`, the singular values from the largest down, and `v`. `None` if the iteration does not converge.
    pub(super) fn svd(&self, complete: bool) -> Option<(Matrix, Vec<f64>, Matrix)> {
        let matrix = self.is_finite().then(|| self.view())?;
        let factors = if complete {
            Svd::new(matrix)
        } else {
            Svd::new_thin(matrix)
        }
        .ok()?;
        Some((
            Matrix::of(factors.U()),
            factors.S().column_vector().iter().copied().collect(),
            Matrix::of(factors.V()),
        ))
    }
}

/// Elimination with partial pivoting. `faer`'s divides by a pivot of zero, where a determinant needs it to go on.
pub(super) struct Lu {
    pub(super) factors: Matrix,
    /// For each step, the row that was swapped in.
    pub(super) pivots: Vec<usize>,
}

impl Lu {
    pub(super) fn new(mut factors: Matrix) -> Lu {
        let mut pivots = Vec::new();
        for step in 0..factors.rows.min(factors.columns) {
            let size = |row: &usize| factors[(*row, step)].abs();
            let pivot = (step..factors.rows)
                .rev()
                .max_by(|a, b| size(a).total_cmp(&size(b)))
                .unwrap_or(step);
            factors.swap_rows(step, pivot);
            pivots.push(pivot);
            let head = factors[(step, step)];
            for row in (step + 1..factors.rows).filter(|_| head != 0.0) {
                factors[(row, step)] /= head;
                (step + 1..factors.columns).for_each(|column| {
                    factors[(row, column)] -= factors[(row, step)] * factors[(step, column)]
                });
            }
        }
        Lu { factors, pivots }
    }

    pub(super) fn diagonal(&self) -> impl Iterator<Item = f64> {
        (0..self.pivots.len()).map(|step| self.factors[(step, step)])
    }

    /// The factors and the pivots as LAPACK returns them, which counts rows from 1.
    pub(super) fn packed(self) -> [Matrix; 2] {
        [
            self.factors,
            Matrix::row(
                self.pivots
                    .iter()
                    .map(|&pivot| pivot as f64 + 1.0)
                    .collect(),
            ),
        ]
    }

    /// The sign of the permutation.
    pub(super) fn sign(&self) -> f64 {
        self.pivots
            .iter()
            .enumerate()
            .map(|(step, &pivot)| if step == pivot { 1.0 } else { -1.0 })
            .product()
    }

    pub(super) fn solve(&self, mut right: Matrix) -> Matrix {
        self.pivots
            .iter()
            .enumerate()
            .for_each(|(step, &pivot)| right.swap_rows(step, pivot));
        self.factors
            .substitute(self.factors.substitute(right, false, true), true, false)
    }
}
