//! Operators that make, move, pick and reduce the elements of tensors.

mod copying;
mod factory;
mod indexing;
mod joining;
mod program;
mod random;
mod reduction;
mod scatter;
mod searching;
mod signed_views;
mod sorting;
mod unused_indices;

pub(super) use indexing::checked;
pub(super) use joining::padded;
pub(super) use random::keep_mask;
pub(super) use reduction::{moments, norm};
pub(super) use signed_views::KERNELS as SIGNED_VIEWS;
pub(super) use unused_indices::KERNELS as CHECKS_OF_EMPTY_CALLS;

pub(super) const FAMILIES: &[super::Family] = &[
    copying::KERNELS,
    factory::KERNELS,
    indexing::KERNELS,
    joining::KERNELS,
    program::KERNELS,
    random::KERNELS,
    reduction::KERNELS,
    scatter::KERNELS,
    searching::KERNELS,
    sorting::KERNELS,
];

/// Besides the views that their schemas declare, these have a rule that gives the whole result.
pub(super) const BY_RULE: &[&str] = &[
    "_unsafe_view",
    "atleast_1d",
    "atleast_2d",
    "atleast_3d",
    "broadcast_tensors",
    "meshgrid",
    "set_",
    "unsafe_chunk",
    "unsafe_split",
    "unsafe_split_with_sizes",
    "sym_numel",
    "sym_size",
    "sym_stride",
    "_assert_tensor_metadata",
    "_linalg_check_errors",
    "_print",
    "prims._sink_tokens",
    "prims.as_strided",
    "_c10d_functional.wait_tensor",
];

/// The place of these views depends on the data, which a rule does not see.
pub(super) const PLACED_BY_DATA: &[&str] =
    &["narrow.Tensor", "tensor_split.tensor_indices_or_sections"];
