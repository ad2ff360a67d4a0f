//! Batches of matrices, as the operators of `torch.linalg` take and return them.

use crate::ir::meta::dense_strides;
use crate::ops::rules::prelude::*;

/// A tensor whose last two dimensions are rows and columns.
#[derive(Clone, Copy)]
pub(super) struct Matrices<'a> {
    pub(super) tensor: Tensor<'a>,
    pub(super) batch: &'a [Dim],
    pub(super) rows: Dim,
    pub(super) columns: Dim,
}

impl<'a> Matrices<'a> {
    pub(super) fn new(tensor: Tensor<'a>) -> Outcome<Self> {
        let (batch, sizes) = tensor.ranked(2..)?.value.shape.split_at(tensor.rank() - 2);
        Ok(Matrices {
            tensor,
            batch,
            rows: sizes[0],
            columns: sizes[1],
        })
    }

    pub(super) fn for_lapack(call: &Call<'a>, name: &str) -> Outcome<Self> {
        Matrices::new(call.tensor(name)?.typed(Dtypes::LAPACK)?)
    }

    /// Like [`Matrices::for_lapack`], where an empty tensor never reaches LAPACK and may have any dtype.
    pub(super) fn read(call: &Call<'a>, name: &str) -> Outcome<Self> {
        let tensor = call.tensor(name)?;
        Matrices::new(tensor.typed_unless_empty(&tensor, Dtypes::LAPACK)?)
    }

    pub(super) fn square(self) -> Outcome<Self> {
        if self.rows.differs(self.columns) {
            let message = format!(
                "{} must hold square matrices, but has shape {}",
                self.tensor,
                list(self.tensor.shape())
            );
            return self.tensor.reject(
                Code::ShapeMismatch,
                message,
                format!("these are {} by {}", self.rows, self.columns),
            );
        }
        Ok(self)
    }

    /// Requires at least as many rows as columns.
    pub(super) fn tall(self) -> Outcome<Self> {
        if self.rows.less_than(self.columns).is_yes() {
            let message = format!(
                "{} {} must not have more columns than rows",
                self.tensor,
                list(self.tensor.shape())
            );
            return self.tensor.reject(
                Code::ShapeMismatch,
                message,
                format!("these are {} by {}", self.rows, self.columns),
            );
        }
        Ok(self)
    }

    /// The length of the diagonal.
    pub(super) fn diagonal(self) -> Dim {
        self.rows.min(self.columns)
    }

    /// The batch, and then `sizes`.
    pub(super) fn shape(self, sizes: &[Dim]) -> Dims {
        self.batch.iter().chain(sizes).copied().collect()
    }

    /// A contiguous result with an item of this shape for each matrix.
    pub(super) fn each(self, sizes: &[Dim]) -> TensorType {
        self.tensor.new_contiguous(&self.shape(sizes))
    }

    /// Like [`Matrices::each`], for values that are real even if the matrices are complex.
    pub(super) fn each_real(self, sizes: &[Dim]) -> TensorType {
        self.each(sizes).with_dtype(self.tensor.dtype.real())
    }

    /// A column-major result of this size for each matrix.
    pub(super) fn factor(self, rows: Dim, columns: Dim) -> TensorType {
        column_major(self.each(&[rows, columns]))
    }

    /// The copy that LAPACK overwrites with its result.
    pub(super) fn overwritten(self) -> TensorType {
        self.factor(self.rows, self.columns)
    }

    pub(super) fn pivots(self) -> TensorType {
        self.each(&[self.diagonal()]).with_dtype(DType::I32)
    }

    /// LAPACK's status code for each matrix.
    pub(super) fn info(self) -> TensorType {
        self.each(&[]).with_dtype(DType::I32)
    }

    /// Stands in for a result that was not asked for.
    pub(super) fn omitted(self) -> TensorType {
        self.tensor.new_contiguous(&[Dim::ZERO])
    }
}

/// Lays a new tensor out with its last two dimensions swapped in memory.
pub(super) fn column_major(mut result: TensorType) -> TensorType {
    if let Some(rows) = result.rank().checked_sub(2) {
        result.strides = Some(dense_strides(
            result.shape(),
            [rows, rows + 1].into_iter().chain((0..rows).rev()),
        ));
    }
    result
}

/// The results at these positions, for an overload that returns only some. A lone one is no tuple.
pub(super) fn only<const N: usize>(
    results: [TensorType; N],
    positions: std::ops::Range<usize>,
) -> Value {
    match &results[positions] {
        [result] => result.clone().into(),
        several => Value::tuple(several.iter().cloned()),
    }
}
