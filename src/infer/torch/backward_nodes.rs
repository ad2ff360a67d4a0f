//! The derivatives of common operators, which compiled autograd calls by the names of autograd's nodes.
//!
//! Such a call takes `grads`, the gradients of the forward's results, then `wanted`, which says for each operand of the
//! forward whether its gradient is needed, and then what the forward saved. `grad` is the first of `grads`.

use super::compiled_autograd::{is_absent, items, numbered_dtype, summed_to, tuple, with_options};
use super::expansion::{Expanded, Expansion, Miss, UNKNOWN};
use super::formula::{Formula, Helper};
use super::overloads::positional;
use super::parameters::Parameters;
use crate::ir::meta::Value;
use crate::ir::{Arg, ArgKind};

/// A node, what it saves, and a formula for each operand's gradient or else one for them all.
type Derivative = (&'static str, &'static str, &'static [&'static str]);

#[rustfmt::skip]
const DERIVATIVES: &[Derivative] = &[
    // Pointwise operators. `_` is something saved that no formula needs.
    ("AbsBackward0", "x", &["mul(grad, sgn(x))"]),
    ("AddBackward0", "alpha, _, _", &["grad", "scaled(grad, alpha)"]),
    ("AddBackward1", "_", &["grad"]),
    ("CosBackward0", "x", &["mul(grad, neg(sin(x)))"]),
    ("DivBackward0", "y, x, _", &["div(grad, y)", "mul(neg(grad), div(div(x, y), y))"]),
    ("DivBackward1", "y, _", &["div(grad, y)"]),
    ("ExpBackward0", "result", &["mul(grad, result)"]),
    ("LogBackward0", "x", &["div(grad, x)"]),
    ("MaskedFillBackward0", "mask", &["masked_fill(grad, mask, 0)"]),
    ("MulBackward0", "y, _, x, _", &["mul(grad, y)", "mul(grad, x)"]),
    ("MulBackward1", "y, _", &["mul(grad, y)"]),
    ("NegBackward0", "", &["neg(grad)"]),
    ("PowBackward0", "power, x", &["mul(grad, mul(pow(x, lowered_power(power)), power))"]),
    ("ReciprocalBackward0", "result", &["mul(neg(grad), mul(result, result))"]),
    ("RsqrtBackward0", "result", &["mul(mul(grad, -0.5), pow(result, 3))"]),
    ("RsubBackward0", "alpha, _, _", &["scaled(neg(grad), alpha)", "grad"]),
    ("RsubBackward1", "alpha, _", &["scaled(neg(grad), alpha)"]),
    ("SinBackward0", "x", &["mul(grad, cos(x))"]),
    ("SqrtBackward0", "result", &["div(grad, mul(result, 2))"]),
    ("SubBackward0", "alpha, _, _", &["grad", "scaled(neg(grad), alpha)"]),
    ("SubBackward1", "_", &["grad"]),
    ("WhereBackward0", "condition", &["where(condition, grad, 0)", "where(condition, 0, grad)"]),

    // Activations
    ("EluBackward0", "alpha, input_scale, scale, x", &["elu_backward(grad, alpha, scale, input_scale, False, x)"]),
    ("GeluBackward0", "approximate, x", &["gelu_backward(grad, x, approximate=approximate)"]),
    ("HardsigmoidBackward0", "x", &["hardsigmoid_backward(grad, x)"]),
    ("HardswishBackward0", "x", &["hardswish_backward(grad, x)"]),
    ("HardtanhBackward0", "most, least, x", &["hardtanh_backward(grad, x, least, most)"]),
    ("LeakyReluBackward0", "slope, x", &["leaky_relu_backward(grad, x, slope, False)"]),
    ("LeakyReluBackward1", "slope, result", &["leaky_relu_backward(grad, result, slope, True)"]),
    ("LogSoftmaxBackward0", "dim, dtype, result", &["_log_softmax_backward_data(grad, result, dim, numbered(dtype))"]),
    ("NativeDropoutBackward0", "p, train, mask", &["native_dropout_backward(grad, mask, dropout_scale(p, train))"]),
    ("ReluBackward0", "result", &["threshold_backward(grad, result, 0)"]),
    ("SafeSoftmaxBackward0", "dim, dtype, result", &["_softmax_backward_data(grad, result, dim, numbered(dtype))"]),
    ("SigmoidBackward0", "result", &["sigmoid_backward(grad, result)"]),
    ("SiluBackward0", "x", &["silu_backward(grad, x)"]),
    ("SoftmaxBackward0", "dim, dtype, result", &["_softmax_backward_data(grad, result, dim, numbered(dtype))"]),
    ("SoftplusBackward0", "beta, x, threshold", &["softplus_backward(grad, x, beta, threshold)"]),
    ("TanhBackward0", "result", &["tanh_backward(grad, result)"]),

    // Products
    ("AddmmBackward0", "alpha, beta, a, _, a_sizes, a_strides, b, _, b_sizes, b_strides", &[
        "scaled(grad, beta)",
        "scaled(product_like(grad, t(b), a_sizes, a_strides), alpha)",
        "scaled(product_like(t(a), grad, b_sizes, b_strides), alpha)",
    ]),
    ("BaddbmmBackward0", "alpha, a, b, beta", &[
        "scaled(grad, beta)",
        "scaled(bmm(grad, transpose(b, 1, 2)), alpha)",
        "scaled(bmm(transpose(a, 1, 2), grad), alpha)",
    ]),
    ("BmmBackward0", "b, a", &["bmm(grad, transpose(b, 1, 2))", "bmm(transpose(a, 1, 2), grad)"]),
    ("MmBackward0", "b, _, b_sizes, b_strides, a, _, a_sizes, a_strides", &[
        "product_like(grad, t(b), a_sizes, a_strides)",
        "product_like(t(a), grad, b_sizes, b_strides)",
    ]),

    // Views and copies
    ("AliasBackward0", "", &["grad"]),
    ("CatBackward0", "_, dim, _, shapes", &["split_with_sizes(grad, lengths(shapes, dim), dim)"]),
    ("CloneBackward0", "", &["grad"]),
    ("ConstantPadNdBackward0", "pad", &["constant_pad_nd(grad, negated(pad))"]),
    ("ExpandBackward0", "sizes", &["summed_to(grad, sizes)"]),
    ("PermuteBackward0", "dims", &["permute(grad, inverted(dims))"]),
    ("ReshapeAliasBackward0", "sizes", &["reshape(grad, sizes)"]),
    ("SelectBackward0", "dim, index, sizes", &["select_backward(grad, sizes, dim, index)"]),
    ("SliceBackward0", "dim, end, sizes, start, step", &[
        "slice_backward(grad, sizes, dim, or(start, 0), or(end, 9223372036854775807), step)",
    ]),
    ("SplitBackward0", "dim, _, sizes, length", &["cat(pieces(grads, sizes, dim, length), dim)"]),
    ("SplitWithSizesBackward0", "dim, _, sizes, lengths", &["cat(pieces(grads, sizes, dim, lengths), dim)"]),
    ("SqueezeBackward0", "sizes", &["reshape(grad, sizes)"]),
    ("SqueezeBackward1", "_, sizes", &["reshape(grad, sizes)"]),
    ("SqueezeBackward2", "_, sizes", &["reshape(grad, sizes)"]),
    ("StackBackward0", "_, dim, _", &["unbind(grad, dim)"]),
    ("TBackward0", "", &["t(grad)"]),
    ("ToCopyBackward0", "options", &["with_options(grad, options)"]),
    ("TransposeBackward0", "first, second", &["transpose(grad, first, second)"]),
    ("UnbindBackward0", "dim", &["stack(zeros_for_absent(grads), dim)"]),
    ("UnsafeViewBackward0", "sizes", &["reshape(grad, sizes)"]),
    ("UnsqueezeBackward0", "dim", &["squeeze(grad, dim)"]),
    ("ViewBackward0", "sizes", &["reshape(grad, sizes)"]),

    // Indexing
    ("EmbeddingBackward0", "indices, padding, by_frequency, _, rows", &[
        "embedding_dense_backward(grad, indices, rows, padding, by_frequency)",
    ]),
    ("GatherBackward0", "dim, index, x, _", &[
        "scatter_add_(zeros_like(x, memory_format=torch.contiguous_format), dim, index, grad)",
    ]),
    ("IndexBackward0", "indices, _, sizes", &["index_put_(new_zeros(grad, sizes), indices, grad, True)"]),
    ("IndexSelectBackward0", "dim, index, sizes", &["index_add_(new_zeros(grad, sizes), dim, index, grad)"]),

    // Reductions and losses
    ("MeanBackward0", "count, sizes", &["div(expand(grad, sizes), count)"]),
    ("MeanBackward1", "dims, keepdim, _, sizes", &[
        "div(expand(with_dims(grad, sizes, dims, keepdim), sizes), reduced_count(sizes, dims))",
    ]),
    ("MseLossBackward0", "reduction, x, target", &[
        "mse_loss_backward(grad, x, target, reduction)",
        "mse_loss_backward(grad, target, x, reduction)",
    ]),
    ("NllLoss2DBackward0", "ignored, reduction, x, target, weight, total", &[
        "nll_loss2d_backward(grad, x, target, weight, reduction, ignored, total)",
    ]),
    ("NllLossBackward0", "ignored, reduction, x, target, weight, total", &[
        "nll_loss_backward(grad, x, target, weight, reduction, ignored, total)",
    ]),
    ("SumBackward0", "sizes", &["expand(grad, sizes)"]),
    ("SumBackward1", "dims, keepdim, sizes", &["expand(with_dims(grad, sizes, dims, keepdim), sizes)"]),

    // Layers
    ("AdaptiveAvgPool2DBackward0", "x", &["_adaptive_avg_pool2d_backward(grad, x)"]),
    ("AvgPool2DBackward0", "ceil, counts_padding, divisor, kernel, padding, x, stride", &[
        "avg_pool2d_backward(grad, x, kernel, stride, padding, ceil, counts_padding, divisor)",
    ]),
    ("ConvolutionBackward0", "bias_sizes, dilation, groups, x, extra, padding, stride, transposed, weight", &[
        "convolution_backward(grad, x, weight, bias_sizes, stride, padding, dilation, transposed, extra, groups, wanted)",
    ]),
    ("MaxPool2DWithIndicesBackward0", "ceil, dilation, kernel, padding, x, stride, indices", &[
        "max_pool2d_with_indices_backward(grad, x, kernel, stride, padding, dilation, ceil, indices)",
    ]),
    ("NativeBatchNormBackward0", "eps, x, running_mean, running_var, training, weight, mean, rstd", &[
        "native_batch_norm_backward(grad, x, weight, running_mean, running_var, mean, rstd, training, eps, wanted)",
    ]),
    ("NativeGroupNormBackward0", "channels, area, batch, groups, x, weight, mean, rstd", &[
        "native_group_norm_backward(grad, x, mean, rstd, weight, batch, channels, area, groups, wanted)",
    ]),
    ("NativeLayerNormBackward0", "bias, x, shape, weight, mean, rstd", &[
        "native_layer_norm_backward(grad, x, shape, mean, rstd, weight, bias, wanted)",
    ]),
    ("ScaledDotProductFlashAttentionForCpuBackward0", "mask, p, is_causal, key, query, scale, value, logsumexp, result", &[
        "_scaled_dot_product_flash_attention_for_cpu_backward(grad, query, key, value, result, logsumexp, p, is_causal, \
         attn_mask=mask, scale=scale)",
    ]),
    ("UpsampleBilinear2DBackward0", "align_corners, output_size, scale_h, scale_w, sizes", &[
        "upsample_bilinear2d_backward(grad, output_size, sizes, align_corners, scale_h, scale_w)",
    ]),
    ("UpsampleNearest2DBackward0", "output_size, scale_h, scale_w, sizes", &[
        "upsample_nearest2d_backward(grad, output_size, sizes, scale_h, scale_w)",
    ]),
];

const HELPERS: &[Helper] = &[
    ("dropout_scale", dropout_scale),
    ("inverted", inverted),
    ("lengths", lengths),
    ("lowered_power", lowered_power),
    ("negated", negated),
    ("numbered", |_, args| {
        numbered_dtype(&args[0]).map(Arg::from)
    }),
    ("pieces", pieces),
    ("product_like", product_like),
    ("reduced_count", reduced_count),
    ("scaled", scaled),
    ("summed_to", |call, args| {
        summed_to(call, args[0].clone(), &args[1])
    }),
    ("with_dims", with_dims),
    ("with_options", |call, args| {
        with_options(call, args[0].clone(), &args[1])
    }),
    ("zeros_for_absent", zeros_for_absent),
];

pub(super) fn apply(call: &mut Expansion<'_>, node: &str) -> Expanded {
    let [grads, wanted, saved @ ..] = &call.args.clone()[..] else {
        return Err(Miss::NoRule);
    };
    let present = items(grads)?.iter().filter(|grad| !is_absent(call, grad));
    let present = present
        .map(|grad| call.tensor(grad))
        .collect::<Result<Vec<_>, _>>()?;
    let &(_, names, formulas) = DERIVATIVES
        .iter()
        .find(|derivative| derivative.0 == node)
        .ok_or(Miss::NoRule)?;
    let names: Vec<&'static str> = names.split(", ").filter(|name| !name.is_empty()).collect();
    // The formulas leave out the conjugates that complex numbers need.
    let is_complex = |arg: &Arg| {
        call.as_tensor(arg)
            .is_some_and(|tensor| tensor.dtype.is_complex())
    };
    if names.len() != saved.len() || items(grads)?.iter().chain(saved).any(is_complex) {
        return Err(Miss::NoRule);
    }
    if present.is_empty() {
        return Err(UNKNOWN);
    }
    let mut given = Parameters::default();
    names
        .into_iter()
        .zip(saved)
        .for_each(|(name, arg)| given.set(name, arg.clone()));
    given.set("grads", grads.clone());
    given.set("grad", items(grads)?[0].clone());
    given.set("wanted", wanted.clone());

    let mut gradients = Vec::new();
    for (index, &formula) in formulas.iter().enumerate() {
        let is_wanted = formulas.len() == 1
            || items(wanted)?
                .get(index)
                .is_some_and(|flag| *flag == true.into());
        let formula = Formula::parse(formula).ok_or(Miss::NoRule)?;
        gradients.push(if is_wanted {
            formula.evaluate(call, &given, HELPERS)?
        } else {
            ArgKind::None.into()
        });
    }
    Ok(match &gradients[..] {
        [all] if matches!(call.value(all), Value::Tuple(_)) => all.clone(),
        _ => tuple(gradients),
    })
}

fn number(arg: &Arg) -> Result<f64, Miss> {
    match arg.kind {
        ArgKind::Int(value) => Ok(value as f64),
        ArgKind::Float(value) => Ok(value),
        _ => Err(UNKNOWN),
    }
}

/// A dimension among `rank`, counted from the start.
fn axis(call: &Expansion<'_>, dim: &Arg, rank: usize) -> Result<usize, Miss> {
    let (dim, rank) = (call.int(dim)?, rank as i64);
    (-rank..rank)
        .contains(&dim)
        .then(|| dim.rem_euclid(rank) as usize)
        .ok_or(UNKNOWN)
}

/// The dimensions that a reduction removed, in order. An empty list stands for all.
fn reduced_axes(call: &Expansion<'_>, sizes: &Arg, dims: &Arg) -> Result<Vec<usize>, Miss> {
    let rank = items(sizes)?.len();
    let mut axes = match dims.items() {
        Some(dims @ [_, ..]) if rank > 0 => dims
            .iter()
            .map(|dim| axis(call, dim, rank))
            .collect::<Result<_, _>>()?,
        _ => Vec::from_iter(0..rank),
    };
    axes.sort_unstable();
    Ok(axes)
}

fn scaled(call: &mut Expansion<'_>, args: &[Arg]) -> Expanded {
    let is_one = number(&args[1]).is_ok_and(|factor| factor == 1.0);
    if is_one {
        Ok(args[0].clone())
    } else {
        positional(call, "mul", [args[0].clone(), args[1].clone()])
    }
}

/// A power of 0 has no derivative of this form at 0.
fn lowered_power(_: &mut Expansion<'_>, args: &[Arg]) -> Expanded {
    Some(number(&args[0])?)
        .filter(|&power| power != 0.0)
        .map(|power| (power - 1.0).into())
        .ok_or(UNKNOWN)
}

fn dropout_scale(_: &mut Expansion<'_>, args: &[Arg]) -> Expanded {
    let kept = if args[1].kind == ArgKind::Bool(false) {
        1.0
    } else {
        1.0 - number(&args[0])?
    };
    Ok((if kept == 0.0 { 0.0 } else { kept.recip() }).into())
}

/// The product of two matrices, laid out by columns if the matrix with the given sizes and strides is.
fn product_like(call: &mut Expansion<'_>, args: &[Arg]) -> Expanded {
    let by_columns = match (
        &call.value(&args[2]).dims()[..],
        &call.value(&args[3]).dims()[..],
    ) {
        ([rows, _], [first, second]) => first.is(1) && !second.differs(*rows),
        _ => return Err(UNKNOWN),
    };
    let mut given = Parameters::default();
    given.set("a", args[0].clone());
    given.set("b", args[1].clone());
    given.evaluate(
        call,
        if by_columns {
            "t(mm(t(b), t(a)))"
        } else {
            "mm(a, b)"
        },
    )
}

fn inverted(call: &mut Expansion<'_>, args: &[Arg]) -> Expanded {
    let dims = items(&args[0])?;
    let mut inverse = vec![0; dims.len()];
    for (place, dim) in dims.iter().enumerate() {
        inverse[axis(call, dim, dims.len())?] = place as i64;
    }
    Ok(inverse.into())
}

fn negated(call: &mut Expansion<'_>, args: &[Arg]) -> Expanded {
    let negated = items(&args[0])?
        .iter()
        .map(|side| call.int(side)?.checked_neg().ok_or(UNKNOWN));
    Ok(negated.collect::<Result<Vec<_>, _>>()?.into())
}

/// The size of each shape along one dimension.
fn lengths(call: &mut Expansion<'_>, args: &[Arg]) -> Expanded {
    let length =
        |shape: &Arg| Ok(items(shape)?[axis(call, &args[1], items(shape)?.len())?].clone());
    Ok(items(&args[0])?
        .iter()
        .map(length)
        .collect::<Result<Vec<Arg>, Miss>>()?
        .into())
}

/// The gradient of a reduction, with a dimension of size 1 for each that was removed.
fn with_dims(call: &mut Expansion<'_>, args: &[Arg]) -> Expanded {
    let removed = if args[3].kind == ArgKind::Bool(true) {
        Vec::new()
    } else {
        reduced_axes(call, &args[1], &args[2])?
    };
    removed.into_iter().try_fold(args[0].clone(), |grad, axis| {
        positional(call, "unsqueeze", [grad, (axis as i64).into()])
    })
}

/// How many elements went into each mean.
fn reduced_count(call: &mut Expansion<'_>, args: &[Arg]) -> Expanded {
    let sizes = items(&args[0])?;
    let reduced: Vec<Arg> = reduced_axes(call, &args[0], &args[1])?
        .into_iter()
        .map(|axis| sizes[axis].clone())
        .collect();
    reduced
        .into_iter()
        .try_fold(Arg::from(1), |count, size| call.product(count, size))
}

fn any_present(call: &Expansion<'_>, grads: &Arg) -> Expanded {
    items(grads)?
        .iter()
        .find(|grad| !is_absent(call, grad))
        .cloned()
        .ok_or(UNKNOWN)
}

fn zeros_for_absent(call: &mut Expansion<'_>, args: &[Arg]) -> Expanded {
    let model = any_present(call, &args[0])?;
    let filled = items(&args[0])?
        .iter()
        .map(|grad| match is_absent(call, grad) {
            true => positional(call, "zeros_like", [model.clone()]),
            false => Ok(grad.clone()),
        });
    Ok(filled.collect::<Result<Vec<_>, _>>()?.into())
}

/// The gradients of a split's pieces. Those that are absent are the same pieces of a tensor of zeros.
fn pieces(call: &mut Expansion<'_>, args: &[Arg]) -> Expanded {
    let [grads, sizes, dim, lengths] = args else {
        return Err(Miss::NoRule);
    };
    if !items(grads)?.iter().any(|grad| is_absent(call, grad)) {
        return Ok(grads.clone());
    }
    let model = any_present(call, grads)?;
    let zeros = positional(call, "new_zeros", [model, sizes.clone()])?;
    let split = if lengths.items().is_some() {
        "split_with_sizes"
    } else {
        "split"
    };
    let zeros = positional(call, split, [zeros, lengths.clone(), dim.clone()])?;
    let filled =
        items(grads)?
            .iter()
            .enumerate()
            .map(|(index, grad)| match is_absent(call, grad) {
                true => call.item(&zeros, index),
                false => Ok(grad.clone()),
            });
    Ok(filled.collect::<Result<Vec<_>, _>>()?.into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ops::Operator;
    use crate::syntax::literal;

    #[test]
    fn every_formula_calls_operators_that_have_rules_on_what_its_node_saves() {
        for &(node, saved, formulas) in DERIVATIVES {
            let is_given = |word: &str| {
                saved
                    .split(", ")
                    .chain(["grad", "grads", "wanted"])
                    .any(|name| name == word)
            };
            for formula in formulas {
                Formula::parse(formula)
                    .expect(node)
                    .walk(&mut |part| match *part {
                        Formula::Word(word) => {
                            let is_literal =
                                literal::constant(word).is_some() || word.parse::<f64>().is_ok();
                            assert!(is_given(word) || is_literal, "{node}: {word}");
                        }
                        Formula::Call(name, _)
                            if name != "or" && !HELPERS.iter().any(|helper| helper.0 == name) =>
                        {
                            let prefix = format!("aten.{name}.");
                            assert!(
                                Operator::names(&prefix)
                                    .filter_map(Operator::find)
                                    .any(Operator::has_rule),
                                "{name}"
                            );
                        }
                        _ => {}
                    });
            }
        }
    }
}
