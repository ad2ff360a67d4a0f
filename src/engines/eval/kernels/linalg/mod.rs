//! Products, distances, transforms and factorisations.

mod dense;
mod distance;
mod einsum;
mod factor;
mod fft;
mod products;

pub(super) const FAMILIES: &[super::Family] = &[
    distance::KERNELS,
    einsum::KERNELS,
    factor::KERNELS,
    fft::KERNELS,
    products::KERNELS,
];
