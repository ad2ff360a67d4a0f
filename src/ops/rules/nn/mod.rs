//! The layers of neural networks, and their gradients.

mod attention;
mod convolution;
mod pooling;
mod window;

pub(super) const FAMILIES: &[super::Family] = &[attention::RULES, convolution::RULES, pooling::RULES];
