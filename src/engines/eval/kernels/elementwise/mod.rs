//! Operators that compute each element by itself.

mod activation;
mod arithmetic;
mod functions;
mod logic;
mod polynomials;
mod quantized;
mod special;

pub(super) use activation::{log_sigmoid, sigmoid};
pub(super) use arithmetic::{power, sign};
pub(super) use functions::largest;
pub(super) use logic::promoted;
pub(super) use special::log_add_exp;

pub(super) const FAMILIES: &[super::Family] = &[
    activation::KERNELS,
    arithmetic::KERNELS,
    functions::KERNELS,
    logic::KERNELS,
    polynomials::KERNELS,
    quantized::KERNELS,
];
