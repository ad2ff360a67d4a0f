//! The textbook factorisations of one matrix of `f64`.

use std::ops::{Index, IndexMut};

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
    pub(super) fn from_fn(rows: usize, columns: usize, value: impl Fn(usize, usize) -> f64) -> Matrix {
        Matrix {
            rows,
            columns,
            values: (0..rows * columns).map(|index| value(index / columns, index % columns)).collect(),
        }
    }

    pub(super) fn row(values: Vec<f64>) -> Matrix {
        Matrix { rows: 1, columns: values.len(), values }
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

    pub(super) fn times(&self, other: &Matrix) -> Matrix {
        Matrix::from_fn(self.rows, other.columns, |row, column| {
            (0..self.columns).map(|k| self[(row, k)] * other[(k, column)]).sum()
        })
    }

    /// The `x` of `self x = right`, reading only one triangle.
    pub(super) fn substitute(&self, mut right: Matrix, upper: bool, unit: bool) -> Matrix {
        for step in 0..self.rows {
            let row = if upper { self.rows - 1 - step } else { step };
            for column in 0..right.columns {
                let known = if upper { row + 1..self.rows } else { 0..row };
                let rest = right[(row, column)] - known.map(|k| self[(row, k)] * right[(k, column)]).sum::<f64>();
                right[(row, column)] = if unit { rest } else { rest / self[(row, row)] };
            }
        }
        right
    }

    fn swap_rows(&mut self, a: usize, b: usize) {
        (0..self.columns).for_each(|column| self.values.swap(a * self.columns + column, b * self.columns + column));
    }

    /// The lower factor, and the order of the first minor that is not positive, or 0.
    pub(super) fn cholesky(&self) -> (Matrix, usize) {
        let mut lower =
            Matrix::from_fn(self.rows, self.rows, |row, column| if column <= row { self[(row, column)] } else { 0.0 });
        for column in 0..self.rows {
            for row in column..self.rows {
                let rest = self[(row, column)] - (0..column).map(|k| lower[(row, k)] * lower[(column, k)]).sum::<f64>();
                if row == column && (rest <= 0.0 || rest.is_nan()) {
                    return (lower, column + 1);
                }
                lower[(row, column)] = if row == column { rest.sqrt() } else { rest / lower[(column, column)] };
            }
        }
        (lower, 0)
    }

    /// Scaling and squaring, around the series.
    pub(super) fn exp(&self) -> Matrix {
        let halvings = self.values.iter().map(|value| value.abs()).sum::<f64>().log2().ceil().clamp(0.0, 1024.0) as i32;
        let series = (1..20).rev().fold(Matrix::identity(self.rows), |sum, k| {
            let product = self.times(&sum);
            Matrix::from_fn(self.rows, self.rows, |row, column| {
                product[(row, column)] * 0.5f64.powi(halvings) / f64::from(k) + f64::from(row == column)
            })
        });
        (0..halvings).fold(series, |power, _| power.times(&power))
    }

    /// Householder's `q`, which is square, and `r`.
    pub(super) fn qr(&self) -> [Matrix; 2] {
        let (mut q, mut r) = (Matrix::identity(self.rows), self.clone());
        for step in 0..self.rows.min(self.columns) {
            let mut normal = Vec::from_iter((step..self.rows).map(|row| r[(row, step)]));
            if normal[1..].iter().all(|&value| value == 0.0) {
                continue;
            }
            normal[0] += normal.iter().map(|value| value * value).sum::<f64>().sqrt().copysign(normal[0]);
            let scale = 2.0 / normal.iter().map(|value| value * value).sum::<f64>();
            for matrix in [&mut q, &mut r] {
                for column in 0..matrix.columns {
                    let share =
                        scale * (step..).zip(&normal).map(|(row, value)| value * matrix[(row, column)]).sum::<f64>();
                    (step..).zip(&normal).for_each(|(row, value)| matrix[(row, column)] -= share * value);
                }
            }
            (step + 1..self.rows).for_each(|row| r[(row, step)] = 0.0);
        }
        [q.transposed(), r]
    }

    /// `u`, the singular values from the largest down, and `v`, both square: one-sided Jacobi rotations.
    pub(super) fn svd(&self) -> (Matrix, Vec<f64>, Matrix) {
        const SWEEPS: usize = 60;
        if self.rows < self.columns {
            let (v, values, u) = self.transposed().svd();
            return (u, values, v);
        }
        let (mut scaled, mut v) = (self.clone(), Matrix::identity(self.columns));
        let dot = |matrix: &Matrix, a: usize, b: usize| {
            (0..matrix.rows).map(|row| matrix[(row, a)] * matrix[(row, b)]).sum::<f64>()
        };
        for _ in 0..SWEEPS {
            let mut has_turned = false;
            for (a, b) in (0..self.columns).flat_map(|b| (0..b).map(move |a| (a, b))) {
                let (first, second, mixed) = (dot(&scaled, a, a), dot(&scaled, b, b), dot(&scaled, a, b));
                if mixed.abs() > 1e-15 * (first * second).sqrt() {
                    let (sine, cosine) = ((2.0 * mixed / (second - first)).atan() / 2.0).sin_cos();
                    for (matrix, row) in (0..self.rows).map(|row| (0, row)).chain((0..self.columns).map(|row| (1, row)))
                    {
                        let matrix = if matrix == 0 { &mut scaled } else { &mut v };
                        let (x, y) = (matrix[(row, a)], matrix[(row, b)]);
                        (matrix[(row, a)], matrix[(row, b)]) = (cosine * x - sine * y, sine * x + cosine * y);
                    }
                    has_turned = true;
                }
            }
            if !has_turned {
                break;
            }
        }
        let mut order = Vec::from_iter((0..self.columns).map(|column| (dot(&scaled, column, column).sqrt(), column)));
        order.sort_by(|a, b| b.0.total_cmp(&a.0));
        let sorted = |matrix: &Matrix| {
            Matrix::from_fn(matrix.rows, matrix.columns, |row, column| matrix[(row, order[column].1)])
        };
        // The columns are orthogonal already. This makes them a whole basis, even where they are zero.
        let [q, r] = sorted(&scaled).qr();
        let u = Matrix::from_fn(q.rows, q.rows, |row, column| {
            if column < r.columns && r[(column, column)] < 0.0 { -q[(row, column)] } else { q[(row, column)] }
        });
        (u, order.iter().map(|pair| pair.0).collect(), sorted(&v))
    }
}

/// Elimination with partial pivoting.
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
            let pivot = (step..factors.rows).rev().max_by(|a, b| size(a).total_cmp(&size(b))).unwrap_or(step);
            factors.swap_rows(step, pivot);
            pivots.push(pivot);
            let head = factors[(step, step)];
            for row in (step + 1..factors.rows).filter(|_| head != 0.0) {
                factors[(row, step)] /= head;
                (step + 1..factors.columns)
                    .for_each(|column| factors[(row, column)] -= factors[(row, step)] * factors[(step, column)]);
            }
        }
        Lu { factors, pivots }
    }

    pub(super) fn diagonal(&self) -> impl Iterator<Item = f64> {
        (0..self.pivots.len()).map(|step| self.factors[(step, step)])
    }

    /// The sign of the permutation.
    pub(super) fn sign(&self) -> f64 {
        self.pivots.iter().enumerate().map(|(step, &pivot)| if step == pivot { 1.0 } else { -1.0 }).product()
    }

    pub(super) fn solve(&self, mut right: Matrix) -> Matrix {
        self.pivots.iter().enumerate().for_each(|(step, &pivot)| right.swap_rows(step, pivot));
        self.factors.substitute(self.factors.substitute(right, false, true), true, false)
    }
}
