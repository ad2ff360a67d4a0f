//! A tensor with its values.

use std::convert::Infallible;
use std::fmt;

use super::array::{Array, Fold};
use crate::base::wording::list;
use crate::ir::meta::{DType, TensorType};

/// Values with a dtype and a strided layout. It never changes, and a clone shares its memory.
///
/// It is displayed as its type, `f32[4, 6][6, 1]`. `==` compares dtype, shape and the bits of each
/// element, so a NaN equals itself.
#[derive(Clone)]
pub struct Tensor(pub(super) Array);

/// What a table shows of a tensor's values. The first three leave NaNs out.
pub(crate) struct Statistics {
    pub(crate) min: Option<f64>,
    pub(crate) max: Option<f64>,
    pub(crate) mean: Option<f64>,
    pub(crate) nans: usize,
    pub(crate) infinities: usize,
}

impl Tensor {
    /// A contiguous tensor of these values, rounded to `dtype`. A complex element takes two.
    ///
    /// # Panics
    /// If the number of values does not fit the shape.
    pub fn from_f64(dtype: DType, shape: &[usize], values: &[f64]) -> Tensor {
        let parts = if dtype.is_complex() { 2 } else { 1 };
        assert_eq!(
            values.len(),
            parts * shape.iter().product::<usize>(),
            "the values do not fit the shape"
        );
        let real = Array::vector(values.iter().copied()).to(dtype.real());
        let Ok(array) = Array::from_bytes(dtype, shape, |bytes| {
            bytes.copy_from_slice(&real.bytes());
            Ok::<(), Infallible>(())
        });
        Tensor(array)
    }

    /// Like [`Tensor::from_f64`], but exact for every integer.
    ///
    /// # Panics
    /// If the number of values does not fit the shape.
    pub fn from_i64(dtype: DType, shape: &[usize], values: &[i64]) -> Tensor {
        assert_eq!(
            values.len(),
            shape.iter().product::<usize>(),
            "the values do not fit the shape"
        );
        Tensor(Array::from_vec(values.to_vec(), shape)).to_dtype(dtype)
    }

    /// The type of the elements.
    pub fn dtype(&self) -> DType {
        self.0.dtype
    }

    /// The size of each dimension.
    pub fn shape(&self) -> &[usize] {
        &self.0.shape
    }

    /// The stride of each dimension, in elements.
    pub fn strides(&self) -> &[usize] {
        &self.0.strides
    }

    /// Where the tensor starts in its buffer, in elements.
    pub fn offset(&self) -> usize {
        self.0.offset
    }

    /// The number of elements.
    pub fn numel(&self) -> usize {
        self.0.numel()
    }

    /// The size of the whole buffer that this is a view of.
    pub fn buffer_bytes(&self) -> usize {
        self.0.storage_bytes()
    }

    /// Whether both are views of one buffer.
    pub fn shares_buffer(&self, other: &Tensor) -> bool {
        self.0.shares_storage(&other.0)
    }

    /// The type, as inference would give it.
    pub fn ty(&self) -> TensorType {
        self.0.ty()
    }

    /// The elements in row-major order. A complex one gives its real part, then its imaginary part.
    pub fn to_f64(&self) -> Vec<f64> {
        self.real_values().values().to_vec()
    }

    /// The elements in row-major order, exactly if they are integers or booleans. A `u64` keeps its bits.
    pub fn to_i64(&self) -> Vec<i64> {
        self.0.values().to_vec()
    }

    /// The values converted as PyTorch converts them.
    pub fn to_dtype(&self, dtype: DType) -> Tensor {
        Tensor(self.0.to(dtype).compute().clone())
    }

    /// Whether each real element is finite, and within `tol + tol·|other|` of the one in `other`. Nothing is stored.
    pub(crate) fn is_near(&self, other: &Tensor, tol: f64) -> bool {
        let [ours, theirs] = [self, other].map(|tensor| tensor.0.to(DType::F64));
        let distance = (ours - &theirs).abs();
        !(distance.le(theirs.abs() * tol + tol) & distance.lt(f64::INFINITY))
            .not()
            .any()
    }

    fn real_values(&self) -> Array {
        if self.0.dtype.is_complex() {
            self.0.pairs()
        } else {
            self.0.clone()
        }
    }

    /// Of a complex tensor, these are over both parts.
    pub(crate) fn statistics(&self) -> Statistics {
        let values = self.real_values().to(DType::F64);
        let count = |mask: Array| mask.total(Fold::Sum).item::<i64>() as usize;
        let (nans, infinities) = (
            count(values.is_nan()),
            count(values.abs().eq(f64::INFINITY)),
        );
        let numbers = values.numel() - nans;
        let total = |fold: Fold| {
            (numbers > 0).then(|| {
                values
                    .unless(values.is_nan(), fold.identity::<f64>())
                    .total(fold)
                    .item::<f64>()
            })
        };
        let mean = total(Fold::Sum).map(|sum| sum / numbers as f64);
        Statistics {
            min: total(Fold::Min),
            max: total(Fold::Max),
            mean,
            nans,
            infinities,
        }
    }
}

/// The index of the element at this place in row-major order.
pub(crate) fn unravel(mut place: usize, shape: &[usize]) -> Vec<usize> {
    let mut index = shape.to_vec();
    index
        .iter_mut()
        .rev()
        .for_each(|size| (place, *size) = (place / *size, place % *size));
    index
}

impl PartialEq for Tensor {
    fn eq(&self, other: &Tensor) -> bool {
        self.dtype() == other.dtype()
            && self.shape() == other.shape()
            && *self.0.bytes() == *other.0.bytes()
    }
}

impl fmt::Display for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}{}{}",
            self.dtype(),
            list(self.shape()),
            list(self.strides())
        )
    }
}

impl fmt::Debug for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 32;
        if self.numel() <= SHOWN {
            write!(f, "{self} {:?}", self.to_f64())
        } else {
            write!(f, "{self}")
        }
    }
}
