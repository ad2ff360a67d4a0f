//! `torch.nn.functional.multi_head_attention_forward`, the whole of `nn.MultiheadAttention` in one call.
//!
//! Its inputs are `[positions, batch, features]`. Between the projections, each tensor here is `[batch, heads, positions, features]`.

use super::expansion::{Expanded, Expansion, Miss};
use super::parameters::Parameters;
use crate::ir::ArgKind;
use crate::ir::meta::DType;

const SIGNATURE: &str = "query, key, value, embed_dim_to_check, num_heads, in_proj_weight, in_proj_bias, bias_k, bias_v, \
    add_zero_attn, dropout_p, out_proj_weight, out_proj_bias, training=True, key_padding_mask=None, need_weights=True, \
    attn_mask=None, use_separate_proj_weight=False, q_proj_weight=None, k_proj_weight=None, v_proj_weight=None, \
    static_k=None, static_v=None, average_attn_weights=True, is_causal=False";

const MASKS: [&str; 2] = ["attn_mask", "key_padding_mask"];

type Done = Result<(), Miss>;

pub(super) fn forward(call: &mut Expansion<'_>) -> Expanded {
    let given = &mut Parameters::bind(call, SIGNATURE)?;
    let is_batched = match call.tensor(&given.get("query"))?.rank() {
        2 => false,
        3 => true,
        _ => return Err(Miss::NoRule),
    };
    if !is_batched {
        for name in ["query", "key", "value"] {
            update(call, given, name, "unsqueeze(it, 1)")?;
        }
        update(call, given, "key_padding_mask", "unsqueeze(it, 0)")?;
    }
    if !given.flag("training")? {
        given.set("dropout_p", 0.0.into());
    }
    project(call, given)?;
    merge_masks(call, given)?;
    if given.flag("need_weights")? {
        attend_in_steps(call, given)?;
    } else {
        given.assign(
            call,
            "mixed",
            "scaled_dot_product_attention(query, key, value, mask, dropout_p, is_causal)",
        )?;
    }
    given.assign(
        call,
        "output",
        "linear(flatten(permute(mixed, [2, 0, 1, 3]), 2), out_proj_weight, out_proj_bias)",
    )?;
    if !is_batched {
        update(call, given, "output", "squeeze(it, 1)")?;
        update(call, given, "weights", "squeeze(it, 0)")?;
    }
    Ok(ArgKind::Tuple([given.get("output"), given.get("weights")].into()).into())
}

/// Replaces a value that is not `None` by a formula, which calls it `it`.
fn update(
    call: &mut Expansion<'_>,
    given: &mut Parameters,
    name: &'static str,
    formula: &'static str,
) -> Done {
    if given.is_none(name) {
        return Ok(());
    }
    given.set("it", given.get(name));
    given.assign(call, name, formula)
}

/// Projects the query, the key and the value, and gives each head its part.
fn project(call: &mut Expansion<'_>, given: &mut Parameters) -> Done {
    let is_packed = !given.flag("use_separate_proj_weight")?;
    if is_packed {
        update(call, given, "in_proj_weight", "chunk(it, 3)")?;
    }
    update(call, given, "in_proj_bias", "chunk(it, 3)")?;
    let roles = [
        ("query", "q_proj_weight", None),
        ("key", "k_proj_weight", Some(("bias_k", "static_k"))),
        ("value", "v_proj_weight", Some(("bias_v", "static_v"))),
    ];
    for (index, (name, own_weight, extras)) in roles.into_iter().enumerate() {
        let weight = if is_packed {
            call.item(&given.get("in_proj_weight"), index)?
        } else {
            given.get(own_weight)
        };
        let bias = (!given.is_none("in_proj_bias"))
            .then(|| call.item(&given.get("in_proj_bias"), index))
            .transpose()?;
        given.set("weight", weight);
        given.set("bias", bias.into());
        update(call, given, name, "linear(it, weight, bias)")?;

        let (learnt, fixed) = extras.unwrap_or_default();
        if !given.is_none(learnt) {
            given.set("position", given.get(learnt));
            update(
                call,
                given,
                name,
                "cat([it, expand(position, [1, sym_size(it, 1), -1])])",
            )?;
        }
        if given.is_none(fixed) {
            update(
                call,
                given,
                name,
                "permute(unflatten(it, 2, [num_heads, -1]), [1, 2, 0, 3])",
            )?;
        } else {
            given.set(name, given.get(fixed));
            update(call, given, name, "unflatten(it, 0, [-1, num_heads])")?;
        }
        if extras.is_some() && given.flag("add_zero_attn")? {
            update(call, given, name, "constant_pad_nd(it, [0, 0, 0, 1])")?;
        }
    }
    Ok(())
}

/// Makes `mask`, which is added to the scores.
fn merge_masks(call: &mut Expansion<'_>, given: &mut Parameters) -> Done {
    // `is_causal` only promises that `attn_mask` is causal, so that the kernel can do without it.
    let is_causal = given.flag("is_causal")?
        && given.is_none("key_padding_mask")
        && !given.flag("need_weights")?;
    given.set("is_causal", is_causal.into());
    if is_causal {
        given.set("mask", ArgKind::None.into());
        return Ok(());
    }
    let added_keys = i64::from(!given.is_none("bias_k")) + i64::from(given.flag("add_zero_attn")?);
    given.set("added_keys", added_keys.into());
    given.set("dtype", call.tensor(&given.get("query"))?.dtype.into());
    for name in MASKS {
        if given.is_none(name) {
            continue;
        }
        let mask = call.tensor(&given.get(name))?;
        if mask.dtype == DType::Bool {
            update(
                call,
                given,
                name,
                "masked_fill_(zeros_like(it, dtype=dtype), it, -inf)",
            )?;
        }
        if added_keys > 0 {
            update(call, given, name, "constant_pad_nd(it, [0, added_keys])")?;
        }
        match (name, mask.rank()) {
            ("attn_mask", 2) => {}
            ("attn_mask", 3) => update(call, given, name, "unflatten(it, 0, [-1, num_heads])")?,
            (_, 2) => update(call, given, name, "unsqueeze(unsqueeze(it, 1), 1)")?,
            _ => return Err(Miss::NoRule),
        }
    }
    let has_both = MASKS.iter().all(|name| !given.is_none(name));
    given.assign(
        call,
        "mask",
        if has_both {
            "add(attn_mask, key_padding_mask)"
        } else {
            "or(attn_mask, key_padding_mask)"
        },
    )
}

/// Makes `mixed`, and the `weights` that a fused kernel would not keep.
fn attend_in_steps(call: &mut Expansion<'_>, given: &mut Parameters) -> Done {
    let (features, heads) = (
        call.int(&given.get("embed_dim_to_check"))?,
        call.int(&given.get("num_heads"))?,
    );
    given.set("scale", (heads as f64 / features as f64).sqrt().into());
    given.assign(
        call,
        "scores",
        "matmul(mul(query, scale), transpose(key, 2, 3))",
    )?;
    if !given.is_none("mask") {
        update(call, given, "scores", "add_(it, mask)")?;
    }
    given.assign(call, "weights", "softmax(scores, -1)")?;
    if !matches!(
        given.get("dropout_p").kind,
        ArgKind::Float(0.0) | ArgKind::Int(0)
    ) {
        update(call, given, "weights", "dropout(it, dropout_p, True)")?;
    }
    given.assign(call, "mixed", "matmul(weights, value)")?;
    if given.flag("average_attn_weights")? {
        update(call, given, "weights", "mean(it, [1])")?;
    }
    Ok(())
}
