//! The layers of neural networks, and their gradients.

mod activation;
mod adaptive;
mod attention;
mod batch_norm;
mod class_loss;
mod convolution;
mod dropout;
mod embedding;
mod kernel;
mod loss;
mod norm;
mod padding;
mod patches;
mod pooling;
mod recurrent;
mod sampling;
mod softmax;
mod upsampling;
mod window;

pub(super) const FAMILIES: &[super::Family] = &[
    activation::RULES,
    adaptive::RULES,
    attention::RULES,
    batch_norm::RULES,
    class_loss::RULES,
    convolution::RULES,
    dropout::RULES,
    embedding::RULES,
    loss::RULES,
    norm::RULES,
    padding::RULES,
    patches::RULES,
    pooling::RULES,
    recurrent::RULES,
    sampling::RULES,
    softmax::RULES,
    upsampling::RULES,
];
