//! The type of a tensor.

use std::fmt;

use smallvec::SmallVec;

use super::{DType, Device, MemoryFormat, Value};
use crate::base::wording::list;
use crate::ir::sym::{Dim, Truth};

/// One size or stride for each dimension.
pub(crate) type Dims = SmallVec<[Dim; 4]>;

/// Names one block of memory within one graph. Tensors with the same id are views of each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StorageId(pub(crate) u32);

/// The memory behind a tensor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Storage {
    /// It may or may not be shared with another tensor.
    Unknown,
    /// Just allocated, and yet to get its id. A tight one is no larger than the tensor needs.
    New { tight: bool },
    /// `bytes` is not known for an input, which may be a view of something larger.
    Known { id: StorageId, bytes: Option<i64> },
}

/// What is known of a tensor without its data. It is displayed as PyTorch annotates it:
/// `f32[4, 6][6, 1]cuda:0`.
#[derive(Debug, PartialEq, Eq)]
pub struct TensorType {
    pub(crate) dtype: DType,
    pub(crate) shape: Dims,
    pub(crate) strides: Option<Dims>,
    pub(crate) offset: Dim,
    pub(crate) device: Option<Device>,
    pub(crate) storage: Storage,
}

// Derived, it would copy the sizes one by one.
impl Clone for TensorType {
    fn clone(&self) -> Self {
        TensorType {
            shape: Dims::from_slice(&self.shape),
            strides: self.strides.as_deref().map(Dims::from_slice),
            ..*self
        }
    }
}

impl TensorType {
    /// The type of the elements.
    pub fn dtype(&self) -> DType {
        self.dtype
    }

    /// The size of each dimension.
    pub fn shape(&self) -> &[Dim] {
        &self.shape
    }

    /// The number of dimensions.
    pub fn rank(&self) -> usize {
        self.shape.len()
    }

    /// The stride of each dimension, in elements, if they are known.
    pub fn strides(&self) -> Option<&[Dim]> {
        if self.shape.is_empty() {
            Some(&[])
        } else {
            self.strides.as_deref()
        }
    }

    /// Where the tensor starts in its storage, in elements. Dumps do not print the offsets of
    /// inputs, so in an input's storage this counts from the input's first element.
    pub fn offset(&self) -> Dim {
        self.offset
    }

    /// The device, if it is known.
    pub fn device(&self) -> Option<Device> {
        self.device
    }

    /// The memory behind the tensor, if it is known. Each input is taken to have its own.
    pub fn storage(&self) -> Option<StorageId> {
        match self.storage {
            Storage::Known { id, .. } => Some(id),
            _ => None,
        }
    }

    /// The number of elements.
    pub fn numel(&self) -> Dim {
        self.shape.iter().copied().product()
    }

    /// A newly allocated tensor.
    pub(crate) fn new(
        dtype: DType,
        shape: Dims,
        strides: Option<Dims>,
        device: Option<Device>,
    ) -> TensorType {
        TensorType {
            dtype,
            shape,
            strides,
            offset: Dim::ZERO,
            device,
            storage: Storage::New { tight: true },
        }
    }

    /// A newly allocated, contiguous tensor.
    pub(crate) fn contiguous(dtype: DType, shape: &[Dim], device: Option<Device>) -> TensorType {
        TensorType::new(
            dtype,
            Dims::from_slice(shape),
            MemoryFormat::Contiguous.strides(shape),
            device,
        )
    }

    /// A new contiguous tensor with this one's dtype and device.
    pub(crate) fn new_contiguous(&self, shape: &[Dim]) -> TensorType {
        TensorType::contiguous(self.dtype, shape, self.device)
    }

    /// A new tensor with this one's dtype and device, in a format that may be unknown.
    pub(crate) fn new_in(&self, shape: &[Dim], format: Option<MemoryFormat>) -> TensorType {
        TensorType::new(
            self.dtype,
            Dims::from_slice(shape),
            format.and_then(|format| format.strides(shape)),
            self.device,
        )
    }

    /// A new dense tensor of this shape whose dimensions lie in memory in the same order.
    pub(crate) fn new_like(&self) -> TensorType {
        TensorType::new(
            self.dtype,
            self.shape.clone(),
            self.preserved_strides(),
            self.device,
        )
    }

    /// The strides of a dense tensor of another shape whose dimensions lie in memory in the same order.
    pub(crate) fn strides_in_order_for(&self, shape: &[Dim]) -> Option<Dims> {
        // Any large value for the symbols gives the order.
        let example = |stride: &Dim| stride.substitute(&|_| Some(1024.into())).as_int();
        let own: Vec<i64> = self.strides()?.iter().map(example).collect::<Option<_>>()?;
        let mut inner_first: Vec<usize> = (0..own.len()).rev().collect();
        inner_first.sort_by_key(|&axis| own[axis]);
        Some(super::layout::dense_strides(shape, inner_first))
    }

    pub(crate) fn with_dtype(self, dtype: DType) -> TensorType {
        TensorType { dtype, ..self }
    }

    /// Another view of this tensor's storage, from the same offset.
    pub(crate) fn viewed(&self, shape: Dims, strides: Option<Dims>) -> TensorType {
        TensorType {
            shape,
            strides,
            ..*self
        }
    }

    pub(crate) fn is_on_cpu(&self) -> bool {
        self.device.is_some_and(Device::is_cpu)
    }

    pub(crate) fn is_on_cuda(&self) -> bool {
        self.device.is_some_and(Device::is_cuda)
    }

    /// Whether nothing proves that this tensor's shape is another.
    pub(crate) fn could_have_shape(&self, shape: &[Dim]) -> bool {
        self.rank() == shape.len()
            && !self
                .shape
                .iter()
                .zip(shape)
                .any(|(own, &other)| own.differs(other))
    }

    pub(crate) fn is_empty(&self) -> Truth {
        !Truth::all(self.shape.iter().map(|size| !size.equals(0)))
    }

    /// How many elements of its storage the tensor reaches across, from its offset.
    pub(crate) fn extent(&self) -> Dim {
        match self.strides() {
            _ if self.shape.contains(&Dim::ZERO) => Dim::ZERO,
            Some(strides) => {
                self.shape
                    .iter()
                    .zip(strides)
                    .map(|(&size, &stride)| (size - 1) * stride)
                    .sum::<Dim>()
                    + 1
            }
            None => Dim::UNKNOWN,
        }
    }

    pub(crate) fn spanned_bytes(&self) -> Dim {
        self.extent() * self.dtype.item_size()
    }

    /// Whether a size, a stride, the offset, or the number of elements or of spanned bytes is past 64 bits.
    pub(crate) fn overflows(&self) -> bool {
        let strides = self.strides().unwrap_or_default();
        let totals = [self.offset, self.numel(), self.spanned_bytes()];
        // PyTorch counts elements from the left, so a later 0 does not undo an overflow.
        let mut leading = self
            .shape
            .iter()
            .map_while(|size| u64::try_from(size.as_int()?).ok());
        leading.try_fold(1, u64::checked_mul).is_none()
            || [&self.shape[..], strides, &totals]
                .iter()
                .any(|dims| dims.contains(&Dim::OVERFLOW))
    }

    pub(crate) fn map_dims(&mut self, map: impl Fn(Dim) -> Dim) {
        for dim in self
            .shape
            .iter_mut()
            .chain(self.strides.iter_mut().flatten())
            .chain([&mut self.offset])
        {
            *dim = map(*dim);
        }
    }
}

impl fmt::Display for TensorType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.dtype, list(&self.shape))?;
        if let Some(strides) = &self.strides {
            list(strides).fmt(f)?;
        }
        self.device.map_or(Ok(()), |device| device.fmt(f))
    }
}

impl From<TensorType> for Value {
    fn from(tensor: TensorType) -> Value {
        Value::Tensor(tensor)
    }
}
