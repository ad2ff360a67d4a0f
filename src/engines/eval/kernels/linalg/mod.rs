//! Products, distances, transforms and factorisations.

mod dense;
mod distance;
mod einsum;
mod factor;
mod fft;
mod norms;
mod pivoted;
mod products;
mod reflectors;
mod spectral;

pub(super) const FAMILIES: &[super::Family] = &[
    distance::KERNELS,
    einsum::KERNELS,
    factor::KERNELS,
    fft::KERNELS,
    norms::KERNELS,
    pivoted::KERNELS,
    products::KERNELS,
    reflectors::KERNELS,
    spectral::KERNELS,
];
