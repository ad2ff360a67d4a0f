//! Products, decompositions, transforms and quantized arithmetic.

mod contraction;
mod distance;
mod einsum;
mod factor;
mod fft;
mod fft_functions;
mod grouped;
mod matmul;
mod matrices;
mod matrix_function;
mod quantized;
mod short_time;
mod solve;

pub(super) const FAMILIES: &[super::Family] = &[
    contraction::RULES,
    distance::RULES,
    einsum::RULES,
    factor::RULES,
    fft::RULES,
    fft_functions::RULES,
    grouped::RULES,
    matmul::RULES,
    matrix_function::RULES,
    quantized::RULES,
    short_time::RULES,
    solve::RULES,
];
