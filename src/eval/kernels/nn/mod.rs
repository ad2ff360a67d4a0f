//! The layers of neural networks, and their gradients.

mod attention;
mod convolution;
mod loss;
mod norm;
mod pooling;
mod resample;
mod softmax;
mod window;

pub(super) const FAMILIES: &[super::Family] =
    &[attention::KERNELS, convolution::KERNELS, loss::KERNELS, norm::KERNELS, pooling::KERNELS, softmax::KERNELS];
