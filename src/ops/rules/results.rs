//! Results that many kernels build alike, and those on which devices part ways.

use crate::ir::meta::{DType, MemoryFormat, Storage, TensorType, Value};
use crate::ir::sym::Dim;
use crate::ops::operand::Tensor;
use crate::ops::require::Dtypes;

/// Values, and for each the position that it came from.
pub(in crate::ops::rules) fn with_positions(values: TensorType) -> Value {
    Value::tuple([values.clone(), values.with_dtype(DType::I64)])
}

/// A contiguous copy.
pub(in crate::ops::rules) fn copied(input: &TensorType) -> TensorType {
    input.new_contiguous(input.shape())
}

/// `input` itself if it is in `format`, and else a copy that is.
pub(in crate::ops::rules) fn contiguous_in(input: &TensorType, format: MemoryFormat) -> TensorType {
    let copy = input.new_in(input.shape(), Some(format));
    match input.is_in(format).known() {
        Some(true) => input.clone(),
        Some(false) => copy,
        // Only a new tensor is checked for its bytes, and neither can exist.
        None if copy.spanned_bytes() == Dim::OVERFLOW => copy,
        None => TensorType {
            storage: Storage::Unknown,
            offset: Dim::UNKNOWN,
            ..copy
        },
    }
}

/// The result of a call that returns either `input` itself or `copy`, and the types do not tell which.
pub(in crate::ops::rules) fn itself_or(input: &TensorType, copy: TensorType) -> TensorType {
    let strides = copy
        .strides
        .clone()
        .filter(|_| input.strides() == copy.strides());
    TensorType {
        strides,
        storage: Storage::Unknown,
        offset: Dim::UNKNOWN,
        ..copy
    }
}

/// What holds on the tensor's device. On any other, or an unknown one, only what holds on both.
pub(in crate::ops::rules) fn per_device<T: PartialEq>(
    tensor: &TensorType,
    cpu: T,
    cuda: T,
) -> Option<T> {
    if tensor.is_on_cuda() {
        Some(cuda)
    } else {
        (tensor.is_on_cpu() || cpu == cuda).then_some(cpu)
    }
}

/// A result that comes from one of two kernels. Its strides are known if they agree.
pub(in crate::ops::rules) fn either_layout(one: TensorType, other: &TensorType) -> TensorType {
    let agree = one
        .strides()
        .zip(other.strides())
        .is_some_and(|(ours, theirs)| {
            one.shape
                .iter()
                .zip(ours.iter().zip(theirs))
                .all(|(size, (a, b))| size.is(1) || a == b)
        });
    if agree {
        one
    } else {
        TensorType {
            strides: None,
            ..one
        }
    }
}

/// Like [`per_device`], for results that differ only in their strides.
pub(in crate::ops::rules) fn layout_per_device(cpu: TensorType, cuda: TensorType) -> TensorType {
    match per_device(&cpu, true, false) {
        Some(true) => cpu,
        Some(false) => cuda,
        None => either_layout(cpu, &cuda),
    }
}

/// A result in the input's memory format on the CPU. CUDA's kernels tend to be contiguous where tracing says
/// otherwise, so there the strides are known only if both agree.
pub(in crate::ops::rules) fn kept_on_cpu(input: Tensor<'_>, shape: &[Dim]) -> TensorType {
    let kept = input.new_in(shape, input.suggested_format());
    if input.is_on_cpu() {
        kept
    } else {
        either_layout(input.new_contiguous(shape), &kept)
    }
}

/// The dtype in which a kernel keeps sums of `dtype`.
pub(in crate::ops::rules) fn widened_half(dtype: DType) -> DType {
    if (Dtypes::HALF.contains)(dtype) {
        DType::F32
    } else {
        dtype
    }
}

/// A view of complex numbers as pairs of their parts.
pub(in crate::ops::rules) fn as_pairs(input: &TensorType) -> TensorType {
    let shape = input.shape.iter().copied().chain([Dim::from(2)]).collect();
    let strides = input.strides().map(|strides| {
        strides
            .iter()
            .map(|&stride| stride * 2)
            .chain([Dim::ONE])
            .collect()
    });
    TensorType {
        dtype: input.dtype.real(),
        offset: input.offset * 2,
        ..input.viewed(shape, strides)
    }
}
