//! `torch.nn.functional`, most of which only renames and reorders the arguments of one ATen operator.

use super::expansion::{Expanded, Expansion, Miss};
use super::layers;
use super::overloads::{forward, resolve};
use super::parameters::Parameters;
use crate::ir::{Arg, Keywords};
use crate::syntax::literal;

/// The functions that are ATen's own under the same name.
const BUILT_IN: &[&str] = &[
    "linear",
    "bilinear",
    "conv1d",
    "conv2d",
    "conv3d",
    "conv_transpose1d",
    "conv_transpose2d",
    "conv_transpose3d",
    "conv_tbc",
    "avg_pool1d",
    "avg_pool2d",
    "avg_pool3d",
    "adaptive_avg_pool1d",
    "gelu",
    "softplus",
    "softshrink",
    "hardshrink",
    "prelu",
    "scaled_dot_product_attention",
    "pixel_shuffle",
    "pixel_unshuffle",
    "channel_shuffle",
    "native_channel_shuffle",
    "one_hot",
    "cosine_similarity",
    "pairwise_distance",
    "pdist",
    "relu_",
    "elu_",
    "selu_",
    "celu_",
    "leaky_relu_",
    "hardtanh_",
    "threshold_",
    "rrelu_",
];

/// A function's names, its parameters, and the ATen call that it makes. There, `*` is its own name.
///
/// `inplace` picks the operator's in-place form. `LEGACY` stands for two parameters that must be left out.
const WRAPPERS: &[(&[&str], &str, &str)] = &[
    (
        &[
            "relu",
            "relu6",
            "selu",
            "silu",
            "mish",
            "hardsigmoid",
            "hardswish",
        ],
        "input, inplace=False",
        "*(input)",
    ),
    (&["sigmoid", "tanh"], "input", "*(input)"),
    (&["logsigmoid"], "input", "log_sigmoid(input)"),
    (
        &["elu", "celu"],
        "input, alpha=1.0, inplace=False",
        "*(input, alpha)",
    ),
    (
        &["leaky_relu"],
        "input, negative_slope=0.01, inplace=False",
        "*(input, negative_slope)",
    ),
    (
        &["hardtanh"],
        "input, min_val=-1.0, max_val=1.0, inplace=False",
        "*(input, min_val, max_val)",
    ),
    (
        &["threshold", "_threshold"],
        "input, threshold, value, inplace=False",
        "threshold(input, threshold, value)",
    ),
    (
        &["rrelu"],
        "input, lower=0.125, upper=0.3333333333333333, training=False, inplace=False",
        "*(input, lower, upper, training)",
    ),
    (&["glu"], "input, dim=-1", "*(input, dim)"),
    (
        &["dropout"],
        "input, p=0.5, training=True, inplace=False",
        "*(input, p, training)",
    ),
    (
        &["dropout1d", "dropout2d", "dropout3d"],
        "input, p=0.5, training=True, inplace=False",
        "feature_dropout(input, p, training)",
    ),
    (
        &["alpha_dropout", "feature_alpha_dropout"],
        "input, p=0.5, training=False, inplace=False",
        "*(input, p, training)",
    ),
    (
        &["batch_norm"],
        "input, running_mean, running_var, weight=None, bias=None, training=False, momentum=0.1, eps=1e-05",
        "*(input, weight, bias, running_mean, running_var, training, momentum, eps, True)",
    ),
    (
        &["instance_norm"],
        "input, running_mean=None, running_var=None, weight=None, bias=None, use_input_stats=True, momentum=0.1, eps=1e-05",
        "*(input, weight, bias, running_mean, running_var, use_input_stats, momentum, eps, True)",
    ),
    (
        &["layer_norm"],
        "input, normalized_shape, weight=None, bias=None, eps=1e-05",
        "*(input, normalized_shape, weight, bias, eps)",
    ),
    (
        &["rms_norm"],
        "input, normalized_shape, weight=None, eps=None",
        "*(input, normalized_shape, weight, eps)",
    ),
    (
        &["group_norm"],
        "input, num_groups, weight=None, bias=None, eps=1e-05",
        "*(input, num_groups, weight, bias, eps)",
    ),
    (
        &["unfold"],
        "input, kernel_size, dilation=1, padding=0, stride=1",
        "im2col(input, kernel_size, dilation, padding, stride)",
    ),
    (
        &["fold"],
        "input, output_size, kernel_size, dilation=1, padding=0, stride=1",
        "col2im(input, output_size, kernel_size, dilation, padding, stride)",
    ),
    (
        &["grid_sample"],
        "input, grid, mode='bilinear', padding_mode='zeros', align_corners=None",
        "grid_sampler(input, grid, mode#bilinear/nearest/bicubic, padding_mode#zeros/border/reflection, align_corners)",
    ),
    (
        &["affine_grid"],
        "theta, size, align_corners=None",
        "affine_grid_generator(theta, size, align_corners)",
    ),
    (
        &["cross_entropy"],
        "input, target, weight=None, size_average=None, ignore_index=-100, reduce=None, reduction='mean', label_smoothing=0.0",
        "cross_entropy_loss(input, target, weight, reduction, ignore_index, label_smoothing)",
    ),
    (
        &["nll_loss"],
        "input, target, weight=None, size_average=None, ignore_index=-100, reduce=None, reduction='mean'",
        "nll_loss_nd(input, target, weight, reduction, ignore_index)",
    ),
    (
        &[
            "mse_loss",
            "l1_loss",
            "soft_margin_loss",
            "multilabel_margin_loss",
        ],
        "input, target, LEGACY, reduction='mean'",
        "*(input, target, reduction)",
    ),
    (
        &["smooth_l1_loss"],
        "input, target, LEGACY, reduction='mean', beta=1.0",
        "*(input, target, reduction, beta)",
    ),
    (
        &["huber_loss"],
        "input, target, reduction='mean', delta=1.0",
        "*(input, target, reduction, delta)",
    ),
    (
        &["binary_cross_entropy"],
        "input, target, weight=None, LEGACY, reduction='mean'",
        "*(input, target, weight, reduction)",
    ),
    (
        &["binary_cross_entropy_with_logits"],
        "input, target, weight=None, LEGACY, reduction='mean', pos_weight=None",
        "*(input, target, weight, pos_weight, reduction)",
    ),
    (
        &["hinge_embedding_loss"],
        "input, target, margin=1.0, LEGACY, reduction='mean'",
        "*(input, target, margin, reduction)",
    ),
    (
        &["cosine_embedding_loss", "margin_ranking_loss"],
        "input1, input2, target, margin=0.0, LEGACY, reduction='mean'",
        "*(input1, input2, target, margin, reduction)",
    ),
    (
        &["multi_margin_loss"],
        "input, target, p=1, margin=1.0, weight=None, LEGACY, reduction='mean'",
        "*(input, target, p, margin, weight, reduction)",
    ),
    (
        &["triplet_margin_loss"],
        "anchor, positive, negative, margin=1.0, p=2.0, eps=1e-06, swap=False, LEGACY, reduction='mean'",
        "*(anchor, positive, negative, margin, p, eps, swap, reduction)",
    ),
    (
        &["poisson_nll_loss"],
        "input, target, log_input=True, full=False, size_average=None, eps=1e-08, reduce=None, reduction='mean'",
        "*(input, target, log_input, full, eps, reduction)",
    ),
    (
        &["ctc_loss"],
        "log_probs, targets, input_lengths, target_lengths, blank=0, reduction='mean', zero_infinity=False",
        "*(log_probs, targets, input_lengths, target_lengths, blank, reduction, zero_infinity)",
    ),
];

/// The parameters of a function that only wraps one ATen call, and that call, as [`WRAPPERS`] has them.
pub(crate) fn wrapped_call(name: &str) -> Option<(&'static str, &'static str)> {
    let wrapper = WRAPPERS.iter().find(|wrapper| wrapper.0.contains(&name));
    wrapper.map(|&(_, parameters, body)| (parameters, body))
}

pub(super) fn call(call: &mut Expansion<'_>, name: &str) -> Expanded {
    if BUILT_IN.contains(&name) {
        return forward(call, name);
    }
    let Some((parameters, body)) = wrapped_call(name) else {
        return layers::of_functional(call, name);
    };
    let given = Parameters::bind(call, parameters)?;
    let (operator, operands) = body
        .trim_end_matches(')')
        .split_once('(')
        .ok_or(Miss::NoRule)?;
    let args = operands
        .split(", ")
        .map(|operand| match operand.split_once('#') {
            Some((parameter, choices)) => given.choice(parameter, choices),
            None if operand == "reduction" => given.choice(operand, "none/mean/sum"),
            None => Ok(literal::constant(operand).map_or_else(|| given.get(operand), Arg::from)),
        });
    let in_place = if given.flag("inplace")? { "_" } else { "" };
    resolve(
        call,
        &(operator.replace('*', name) + in_place),
        args.collect::<Result<_, _>>()?,
        Keywords::default(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ops::Operator;

    #[test]
    fn every_function_comes_to_an_operator_that_has_a_rule() {
        let wrapped = WRAPPERS.iter().flat_map(|&(names, parameters, body)| {
            let forms = if parameters.contains("inplace") {
                &["", "_"][..]
            } else {
                &[""]
            };
            let operator = body.split_once('(').unwrap().0;
            names.iter().flat_map(move |name| {
                forms
                    .iter()
                    .map(move |form| operator.replace('*', name) + form)
            })
        });
        for name in BUILT_IN.iter().map(|&name| name.to_owned()).chain(wrapped) {
            let prefix = format!("aten.{name}.");
            assert!(
                Operator::names(&prefix)
                    .filter_map(Operator::find)
                    .any(Operator::has_rule),
                "{name}"
            );
        }
    }
}
