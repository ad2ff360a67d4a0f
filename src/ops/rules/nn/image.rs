//! Images: tensors with channels, some spatial dimensions and perhaps a batch.

use crate::ops::rules::prelude::*;

/// Without a batch, the first dimension holds channels, and no channels-last format applies.
pub(super) fn in_format_of(input: Tensor<'_>, shape: &[Dim], spatial: usize) -> TensorType {
    if input.rank() == spatial + 2 {
        input.new_in(shape, input.suggested_format())
    } else {
        input.new_contiguous(shape)
    }
}

/// `self`, with channels, `spatial` further dimensions and perhaps a batch. Only the batch may be empty.
pub(super) fn image<'a>(call: &Call<'a>, spatial: usize) -> Outcome<Tensor<'a>> {
    let input = call.tensor("self")?.ranked(spatial + 1..=spatial + 2)?;
    input.filled_along(
        input.rank() - spatial - 1..input.rank(),
        "only the batch may be empty",
    )
}

/// The shape of `input`, with `sizes` for its last dimensions, of which it has at least as many.
pub(super) fn resized(input: Tensor<'_>, sizes: &[Dim]) -> Dims {
    input.shape[..input.rank() - sizes.len()]
        .iter()
        .chain(sizes)
        .copied()
        .collect()
}
