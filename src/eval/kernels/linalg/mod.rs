//! Products, distances, transforms and factorisations.

mod fft;
mod products;

pub(super) const FAMILIES: &[super::Family] = &[fft::KERNELS, products::KERNELS];
