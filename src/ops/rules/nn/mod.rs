//! The layers of neural networks, and their gradients.

mod activation;
mod adaptive;
mod attention;
mod batch_norm;
mod class_loss;
mod convolution;
mod convolution_layers;
mod detection;
mod dropout;
mod embedding;
mod grid;
mod image;
mod loss;
mod norm;
mod optimizer;
mod padding;
mod patches;
mod pooling;
mod recurrent;
mod softmax;
mod sync_batch_norm;
mod transformer;
mod upsampling;
mod window;

pub(super) const FAMILIES: &[super::Family] = &[
    activation::RULES,
    adaptive::RULES,
    attention::RULES,
    batch_norm::RULES,
    class_loss::RULES,
    convolution::RULES,
    convolution_layers::RULES,
    detection::RULES,
    dropout::RULES,
    embedding::RULES,
    grid::RULES,
    loss::RULES,
    norm::RULES,
    optimizer::RULES,
    padding::RULES,
    patches::RULES,
    pooling::RULES,
    recurrent::RULES,
    softmax::RULES,
    sync_batch_norm::RULES,
    transformer::RULES,
    upsampling::RULES,
];
