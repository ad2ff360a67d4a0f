//! Strided arrays over candle's storage, with PyTorch's dtypes, views and writes. Start at [`Array`].
//!
//! Pointwise work is deferred: it builds a [`Program`](program::Program), which runs in one vectorised
//! pass when its values are needed. A program holds the buffers that it reads, and a write to a
//! shared buffer copies it first, so deferring never changes a result.

mod algebra;
mod buffer;
mod chunks;
mod device;
mod element;
mod functions;
mod gather;
mod lanes;
mod machine;
mod matmul;
pub(super) mod memory;
mod narrow_float;
mod program;
mod reduce;
mod signs;
mod storage;
mod views;
mod walk;

use std::sync::{Arc, Weak};

use smallvec::SmallVec;

pub(super) use self::chunks::each_chunk;
pub(super) use self::device::Accelerator;
pub(super) use self::element::{Lane, Native, by_lane};
pub(super) use self::lanes::{vectorised, widest};
pub(super) use self::reduce::Fold;
use self::signs::Signs;
use self::storage::Storage;
use crate::ir::meta::{DType, Device, Dims, TensorType};
use crate::ir::sym::Dim;

/// One size or stride for each dimension.
pub(super) type Sizes = SmallVec<[usize; 6]>;

/// A view of a storage. A clone is another name for the same memory.
#[derive(Clone, Debug)]
pub(crate) struct Array {
    storage: Arc<Storage>,
    pub(super) dtype: DType,
    pub(super) shape: Sizes,
    pub(super) strides: Sizes,
    pub(super) offset: usize,
    pub(super) signs: Signs,
    /// The device that the graph says it is on. The rules read this, and the kernels do not.
    pub(super) label: Option<Device>,
}

pub(super) struct KeyGuard {
    _storage: Weak<Storage>,
}

impl Array {
    pub(super) fn rank(&self) -> usize {
        self.shape.len()
    }

    pub(super) fn numel(&self) -> usize {
        self.shape.iter().product()
    }

    pub(super) fn shares_storage(&self, other: &Array) -> bool {
        Arc::ptr_eq(&self.storage, &other.storage)
    }

    /// The same for all views of one storage, while any of them lives.
    pub(super) fn storage_key(&self) -> usize {
        Arc::as_ptr(&self.storage) as usize
    }

    /// While this lives, no other storage gets this one's key. It does not keep the elements.
    pub(super) fn key_guard(&self) -> KeyGuard {
        KeyGuard {
            _storage: Arc::downgrade(&self.storage),
        }
    }

    pub(super) fn labelled(self, label: Option<Device>) -> Array {
        Array { label, ..self }
    }

    /// The type, as of a new tensor.
    pub(super) fn ty(&self) -> TensorType {
        let offset = Dim::from(self.offset as i64);
        TensorType {
            offset,
            ..TensorType::new(
                self.dtype,
                dims(&self.shape),
                Some(dims(&self.strides)),
                self.label,
            )
        }
    }
}

pub(super) fn dims(sizes: &[usize]) -> Dims {
    sizes.iter().map(|&size| Dim::from(size as i64)).collect()
}

/// `None` unless each is a number, and not negative.
pub(super) fn sizes(dims: &[Dim]) -> Option<Sizes> {
    dims.iter()
        .map(|dim| usize::try_from(dim.as_int()?).ok())
        .collect()
}

pub(super) fn item_size(dtype: DType) -> usize {
    dtype.item_size() as usize
}

/// How many elements a layout reaches across.
pub(super) fn extent(shape: &[usize], strides: &[usize]) -> usize {
    if shape.contains(&0) {
        return 0;
    }
    shape.iter().zip(strides).fold(1, |reach, (size, &stride)| {
        reach.saturating_add((size - 1).saturating_mul(stride))
    })
}

/// The axes, from the smallest stride to the largest.
pub(super) fn fastest_first(strides: &[usize]) -> Sizes {
    let mut order: Sizes = (0..strides.len()).rev().collect();
    order.sort_by_key(|&axis| strides[axis]);
    order
}

/// Strides without gaps, for axes that are given fastest first.
pub(super) fn packed(shape: &[usize], order: impl IntoIterator<Item = usize>) -> Sizes {
    let (mut strides, mut next) = (Sizes::from_slice(shape), 1usize);
    for axis in order {
        strides[axis] = next;
        next = next.saturating_mul(shape[axis].max(1));
    }
    strides
}

pub(super) fn row_major(shape: &[usize]) -> Sizes {
    packed(shape, (0..shape.len()).rev())
}

/// Whether two sets of strides put every element in the same place.
fn same_places(shape: &[usize], a: &[usize], b: &[usize]) -> bool {
    shape.contains(&0) || (0..shape.len()).all(|axis| shape[axis] == 1 || a[axis] == b[axis])
}

fn is_dense(shape: &[usize], strides: &[usize]) -> bool {
    same_places(shape, strides, &packed(shape, fastest_first(strides)))
}

/// The shape that these broadcast to, which the rules have shown to exist.
pub(super) fn broadcast<'a>(shapes: impl IntoIterator<Item = &'a Sizes>) -> Sizes {
    let mut common = Sizes::new();
    for shape in shapes {
        while common.len() < shape.len() {
            common.insert(0, 1);
        }
        for (own, &size) in common
            .iter_mut()
            .rev()
            .zip(shape.iter().rev())
            .filter(|(own, _)| **own == 1)
        {
            *own = size;
        }
    }
    common
}
