//! Products, decompositions, transforms and quantized arithmetic.

mod fft;
mod matmul;

pub(super) const FAMILIES: &[super::Family] = &[fft::RULES, matmul::RULES];
