//! Work on the chunks of a slice, on all threads. It goes by bytes, so that rayon's splitting is compiled only once.

use bytemuck::{Pod, cast_slice_mut};
use rayon::prelude::*;

/// Gives `work` each chunk of `length` items, with its number. A task has at least `least` chunks.
pub(crate) fn each_chunk<T: Pod>(
    items: &mut [T],
    length: usize,
    least: usize,
    work: impl Fn(usize, &mut [T]) + Sync,
) {
    let length = length.max(1) * size_of::<T>();
    of_bytes(cast_slice_mut(items), length, least, &|number, bytes| {
        work(number, cast_slice_mut(bytes))
    });
}

fn of_bytes(
    bytes: &mut [u8],
    length: usize,
    least: usize,
    work: &(dyn Fn(usize, &mut [u8]) + Sync),
) {
    let chunks = bytes.par_chunks_mut(length).enumerate();
    chunks
        .with_min_len(least)
        .for_each(|(number, chunk)| work(number, chunk));
}
