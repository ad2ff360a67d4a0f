//! Products, decompositions, transforms and quantized arithmetic.

mod contraction;
mod distance;
mod einsum;
mod factor;
mod fft;
mod grouped;
mod matmul;
mod matrices;
mod matrix_function;
mod quantized;
mod solve;
mod spectral;

pub(super) const FAMILIES: &[super::Family] = &[
    contraction::RULES,
    distance::RULES,
    einsum::RULES,
    factor::RULES,
    fft::RULES,
    grouped::RULES,
    matmul::RULES,
    matrix_function::RULES,
    quantized::RULES,
    solve::RULES,
    spectral::RULES,
];
