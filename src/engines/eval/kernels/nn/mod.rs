//! The layers of neural networks, and their gradients.

mod attention;
mod band;
mod convolution;
mod direct;
mod embedding;
mod loss;
mod norm;
mod pooling;
mod recurrent;
mod resample;
mod sampling;
mod softmax;
mod upsampling;
mod window;

pub(crate) use self::softmax::softmax;

pub(super) const FAMILIES: &[super::Family] = &[
    attention::KERNELS,
    convolution::KERNELS,
    embedding::KERNELS,
    loss::KERNELS,
    sampling::KERNELS,
    upsampling::KERNELS,
    norm::KERNELS,
    pooling::KERNELS,
    recurrent::KERNELS,
    softmax::KERNELS,
];
