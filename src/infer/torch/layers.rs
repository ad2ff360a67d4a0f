//! The functions of `torch.nn.functional` whose Python code chooses between ATen operators, or calls several.

use super::expansion::{Expanded, Expansion, Miss, UNKNOWN, named};
use super::multi_head_attention;
use super::overloads::{positional, resolve};
use super::parameters::Parameters;
use crate::ir::meta::Value;
use crate::ir::{Arg, ArgKind};

fn none() -> Arg {
    ArgKind::None.into()
}

pub(super) fn of_functional(call: &mut Expansion<'_>, name: &str) -> Expanded {
    let family = name.replace(['1', '2', '3'], "N");
    match family
        .trim_start_matches('_')
        .trim_end_matches("_with_indices")
    {
        "softmax" | "log_softmax" | "softmin" => softmax(call, name),
        "max_poolNd" => max_pool(call, name.trim_start_matches('_')),
        "adaptive_avg_poolNd" | "adaptive_max_poolNd" => {
            adaptive_pool(call, name.trim_start_matches('_'))
        }
        "interpolate" | "upsample" => interpolate(call),
        "upsample_nearest" | "upsample_bilinear" => {
            let mode = name.trim_start_matches("upsample_");
            call.keywords.extend(named([
                ("mode", mode.into()),
                ("align_corners", (mode == "bilinear").then_some(true).into()),
            ]));
            interpolate(call)
        }
        "multi_head_attention_forward" => multi_head_attention::forward(call),
        "local_response_norm" => local_response_norm(call),
        "gumbel_softmax" => gumbel_softmax(call),
        "pad" => pad(call),
        "embedding" => embedding(call),
        "embedding_bag" => embedding_bag(call),
        "normalize" => normalize(call),
        "kl_div" => kl_div(call),
        "tanhshrink" => Parameters::bind(call, "input")?.evaluate(call, "sub(input, tanh(input))"),
        "softsign" => {
            Parameters::bind(call, "input")?.evaluate(call, "div(input, add(abs(input), 1))")
        }
        _ => Err(Miss::NoRule),
    }
}

/// Autocast acts on some of the operators that `pad` chooses between, so under it the choice is spelt out.
pub(super) fn pad(call: &mut Expansion<'_>) -> Expanded {
    let given = Parameters::bind(call, "input, pad, mode='constant', value=None")?;
    let kind = match given.text("mode").as_deref() {
        Ok("reflect") => Some("reflection"),
        Ok("replicate") => Some("replication"),
        _ => None,
    };
    match (kind, given.get("pad").items().map(<[Arg]>::len)) {
        (Some(kind), Some(sides @ (2 | 4 | 6))) if !call.setting.autocast.is_off() => positional(
            call,
            &format!("{kind}_pad{}d", sides / 2),
            [given.get("input"), given.get("pad")],
        ),
        _ => given.evaluate(call, "pad(input, pad, mode, value)"),
    }
}

/// Divides by a power of the mean square over `size` neighbouring channels.
fn local_response_norm(call: &mut Expansion<'_>) -> Expanded {
    let mut given = Parameters::bind(call, "input, size, alpha=0.0001, beta=0.75, k=1.0")?;
    let (size, input) = (
        call.int(&given.get("size"))?,
        call.tensor(&given.get("input"))?,
    );
    if input.rank() < 3 || size < 1 {
        return Err(Miss::NoRule);
    }
    if input.is_empty().is_yes() {
        return Ok(given.get("input"));
    }
    given.set("before", (size / 2).into());
    given.set("after", ((size - 1) / 2).into());
    given.assign(
        call,
        "squares",
        "constant_pad_nd(flatten(mul(input, input), 2), [0, 0, before, after])",
    )?;
    // Autocast tells the two poolings apart.
    let pooled = match input.rank() {
        3 => "avg_pool2d(unsqueeze(squares, 1), [size, 1], [1, 1])",
        _ => "avg_pool3d(unsqueeze(unsqueeze(squares, 1), 4), [size, 1, 1], [1, 1, 1])",
    };
    given.assign(call, "means", pooled)?;
    given.evaluate(
        call,
        "div(input, pow(add(mul(view_as(means, input), alpha), k), beta))",
    )
}

fn gumbel_softmax(call: &mut Expansion<'_>) -> Expanded {
    let mut given = Parameters::bind(call, "logits, tau=1, hard=False, eps=1e-10, dim=-1")?;
    given.assign(
        call,
        "draws",
        "exponential_(empty_like(logits, memory_format=torch.contiguous_format))",
    )?;
    given.assign(
        call,
        "soft",
        "softmax(div(add(logits, neg(log(draws))), tau), dim)",
    )?;
    if !given.flag("hard")? {
        return Ok(given.get("soft"));
    }
    given.assign(
        call,
        "zeros",
        "zeros_like(logits, memory_format=torch.contiguous_format)",
    )?;
    given.evaluate(
        call,
        "add(sub(scatter_(zeros, dim, argmax(soft, dim, True), 1.0), detach(soft)), soft)",
    )
}

fn softmax(call: &mut Expansion<'_>, name: &str) -> Expanded {
    let given = Parameters::bind(call, "input, dim=None, _stacklevel=3, dtype=None")?;
    let mut input = given.get("input");
    let implicit = i64::from(!matches!(call.tensor(&input)?.rank(), 0 | 1 | 3));
    if name == "softmin" {
        input = positional(call, "neg", [input])?;
    }
    positional(
        call,
        &name.replace("min", "max"),
        [input, given.or("dim", implicit), given.get("dtype")],
    )
}

fn max_pool(call: &mut Expansion<'_>, name: &str) -> Expanded {
    let given = Parameters::bind(
        call,
        "input, kernel_size, stride=None, padding=0, dilation=1, ceil_mode=False, return_indices=False",
    )?;
    let suffix = if given.flag("return_indices")? && !name.ends_with("indices") {
        "_with_indices"
    } else {
        ""
    };
    let [input, kernel, padding, dilation, ceil] =
        ["input", "kernel_size", "padding", "dilation", "ceil_mode"].map(|name| given.get(name));
    positional(
        call,
        &format!("{name}{suffix}"),
        [
            input,
            kernel,
            given.or("stride", Vec::<Arg>::new()),
            padding,
            dilation,
            ceil,
        ],
    )
}

/// An output size of `None` keeps the input's.
fn adaptive_pool(call: &mut Expansion<'_>, name: &str) -> Expanded {
    let given = Parameters::bind(call, "input, output_size, return_indices=False")?;
    let (input, mut sizes) = (given.get("input"), given.get("output_size"));
    if let ArgKind::List(items) | ArgKind::Tuple(items) = &mut sizes.kind {
        for (from_end, size) in items
            .iter_mut()
            .rev()
            .enumerate()
            .filter(|(_, size)| size.kind == ArgKind::None)
        {
            *size = call.step(
                "aten.sym_size.int",
                [input.clone(), (-1 - from_end as i64).into()],
            )?;
        }
    }
    let pooled = positional(call, name.trim_end_matches("_with_indices"), [input, sizes])?;
    let drops_indices =
        name.contains("max") && !name.ends_with("indices") && !given.flag("return_indices")?;
    if drops_indices {
        call.item(&pooled, 0)
    } else {
        Ok(pooled)
    }
}

fn interpolate(call: &mut Expansion<'_>) -> Expanded {
    let given = Parameters::bind(
        call,
        "input, size=None, scale_factor=None, mode='nearest', align_corners=None, recompute_scale_factor=None, antialias=False",
    )?;
    let (input, mode) = (given.get("input"), given.text("mode")?);
    let spatial = call
        .tensor(&input)?
        .rank()
        .checked_sub(2)
        .ok_or(Miss::NoRule)?;
    let [sizes, scales] = ["size", "scale_factor"].map(|name| match call.value(&given.get(name)) {
        Value::None | Value::Tuple(_) => Ok(given.get(name)),
        _ if call.is_unknown(&given.get(name)) => Err(UNKNOWN),
        _ => Ok(vec![given.get(name); spatial].into()),
    });
    let (sizes, scales) = (sizes?, scales?);
    match &*mode {
        "nearest" => positional(
            call,
            &format!("upsample_nearest{spatial}d"),
            [input, sizes, scales],
        ),
        "nearest-exact" => positional(
            call,
            &format!("_upsample_nearest_exact{spatial}d"),
            [input, sizes, scales],
        ),
        "area" => {
            // Scale factors give the same sizes in every mode.
            let mut sizes = sizes;
            if sizes.kind == ArgKind::None {
                let sized = positional(
                    call,
                    &format!("upsample_nearest{spatial}d"),
                    [input.clone(), none(), scales],
                )?;
                let size = |axis: usize| {
                    call.step(
                        "aten.sym_size.int",
                        [sized.clone(), (axis as i64 + 2).into()],
                    )
                };
                sizes = (0..spatial)
                    .map(size)
                    .collect::<Result<Vec<_>, _>>()?
                    .into();
            }
            positional(
                call,
                &format!("adaptive_avg_pool{spatial}d"),
                [input, sizes],
            )
        }
        _ => {
            let name = format!("upsample_{mode}{spatial}d");
            let name = if given.flag("antialias")? {
                format!("_{name}_aa")
            } else {
                name
            };
            call.step(
                &format!("aten.{name}.vec"),
                [input, sizes, given.or("align_corners", false), scales],
            )
        }
    }
}

fn embedding(call: &mut Expansion<'_>) -> Expanded {
    let given = Parameters::bind(
        call,
        "input, weight, padding_idx=None, max_norm=None, norm_type=2.0, scale_grad_by_freq=False, sparse=False",
    )?;
    if !given.is_none("max_norm") {
        given.evaluate(
            call,
            "embedding_renorm_(detach(weight), input, max_norm, norm_type)",
        )?;
    }
    given.evaluate(
        call,
        "embedding(weight, input, or(padding_idx, -1), scale_grad_by_freq, sparse)",
    )
}

fn embedding_bag(call: &mut Expansion<'_>) -> Expanded {
    let mut given = Parameters::bind(
        call,
        "input, weight, offsets=None, max_norm=None, norm_type=2, scale_grad_by_freq=False, mode='mean', sparse=False, \
         per_sample_weights=None, include_last_offset=False, padding_idx=None",
    )?;
    // Python still takes the two in their old order.
    if call.tensor(&given.get("input"))?.dtype.is_float() {
        let (weight, input) = (given.get("input"), given.get("weight"));
        given.set("weight", weight);
        given.set("input", input);
    }
    if given.is_none("offsets") {
        bags_of_rows(call, &mut given)?;
    }
    if !given.is_none("max_norm") {
        given.evaluate(
            call,
            "embedding_renorm_(detach(weight), input, max_norm, norm_type)",
        )?;
    }
    let first = ["weight", "input", "offsets", "scale_grad_by_freq"].map(|name| given.get(name));
    let last = [
        "sparse",
        "per_sample_weights",
        "include_last_offset",
        "padding_idx",
    ]
    .map(|name| given.get(name));
    let args = first
        .into_iter()
        .chain([given.choice("mode", "sum/mean/max")?])
        .chain(last)
        .collect();
    let bags = resolve(call, "embedding_bag", args, named([]))?;
    call.item(&bags, 0)
}

/// Without offsets, each row of the input is one bag.
fn bags_of_rows(call: &mut Expansion<'_>, given: &mut Parameters) -> Result<(), Miss> {
    let input = call.tensor(&given.get("input"))?;
    if input.rank() != 2 || input.shape[1].is(0) {
        return Err(Miss::NoRule);
    }
    given.set("include_last_offset", false.into());
    given.set("dtype", input.dtype.into());
    given.set("device", input.device.into());
    given.assign(
        call,
        "offsets",
        "mul(arange(sym_size(input, 0), dtype=dtype, device=device), sym_size(input, 1))",
    )?;
    if !given.is_none("per_sample_weights") {
        given.assign(call, "per_sample_weights", "flatten(per_sample_weights)")?;
    }
    given.assign(call, "input", "flatten(input)")
}

fn normalize(call: &mut Expansion<'_>) -> Expanded {
    let given = Parameters::bind(call, "input, p=2.0, dim=1, eps=1e-12, out=None")?;
    let input = given.get("input");
    let norm = positional(
        call,
        "linalg_vector_norm",
        [input.clone(), given.get("p"), given.get("dim"), true.into()],
    )?;
    let norm = positional(call, "clamp_min", [norm, given.get("eps")])?;
    let norm = positional(call, "expand_as", [norm, input.clone()])?;
    resolve(
        call,
        "div",
        vec![input, norm],
        named([("out", given.get("out"))]),
    )
}

fn kl_div(call: &mut Expansion<'_>) -> Expanded {
    let given = Parameters::bind(
        call,
        "input, target, LEGACY, reduction='mean', log_target=False",
    )?;
    let (input, by_batch) = (given.get("input"), given.text("reduction")? == "batchmean");
    let reduction = if by_batch {
        2.into()
    } else {
        given.choice("reduction", "none/mean/sum")?
    };
    let args = vec![input.clone(), given.get("target"), reduction];
    let loss = resolve(
        call,
        "kl_div",
        args,
        named([("log_target", given.get("log_target"))]),
    )?;
    if !by_batch || call.tensor(&input)?.rank() == 0 {
        return Ok(loss);
    }
    let batch = call.step("aten.sym_size.int", [input, 0.into()])?;
    positional(call, "div", [loss, batch])
}
