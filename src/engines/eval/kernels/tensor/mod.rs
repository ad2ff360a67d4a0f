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
mod sorting;

pub(super) use indexing::checked;
pub(super) use joining::padded;
pub(super) use random::keep_mask;
pub(super) use reduction::{moments, norm};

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

/// The operators whose rule gives the whole result: views, sizes, and calls that only return `None`.
pub(super) const VIEWS: &str = "alias detach lift_fresh positive view _unsafe_view view_as unflatten expand expand_as
    broadcast_to broadcast_tensors meshgrid permute transpose swapaxes swapdims t numpy_T mT movedim moveaxis unsqueeze
    squeeze atleast_1d atleast_2d atleast_3d slice select narrow.default diagonal unfold as_strided _reshape_alias split
    unsafe_split split_with_sizes unsafe_split_with_sizes chunk unsafe_chunk tensor_split.sections tensor_split.indices
    hsplit vsplit dsplit unbind view_as_real view_as_complex real imag set_ sym_size sym_stride sym_numel
    _assert_tensor_metadata _print _linalg_check_errors prims.view_of prims.view_of_dtype prims.transpose prims.squeeze
    prims.collapse_view prims.split_dim prims.broadcast_in_dim prims.as_strided prims.real prims.imag prims._sink_tokens
    _c10d_functional.wait_tensor";
