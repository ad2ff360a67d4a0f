//! The fused layers that a transformer runs in inference. Sequences are `[batch, positions, features]`.

use crate::ops::rules::prelude::*;

rules! {
    "aten._native_multi_head_attention.default" => multi_head_attention,
    "aten._transformer_encoder_layer_fwd.default" => |call| Ok(copied(attending(call, "num_heads")?.value)),

    facts {
        "aten._native_multi_head_attention" => Fact::Autocast(AutocastFact::Kernel(Precision::Low)),
        "aten._native_multi_head_attention"
            => Fact::Cost(CostFact::Flops(Flops::MultiHeadAttention)),
        "aten._transformer_encoder_layer_fwd" => Fact::Cost(CostFact::Flops(Flops::EncoderLayer)),
        "aten._native_multi_head_attention" | "aten._transformer_encoder_layer_fwd"
            => Fact::Cost(CostFact::Holds(Intermediates::Unknown)),
    }
}

/// The queries, once they fit the heads and the projections into and out of them.
fn attending<'a>(call: &Call<'a>, heads: &str) -> Outcome<Tensor<'a>> {
    let (query, features, heads) = (
        operand(call)?.ranked(3..=3)?,
        *call.size("embed_dim")?,
        call.size(heads)?,
    );
    query.typed(Dtypes::FLOAT)?.shaped(
        &query.shape_with(2, features),
        "`embed_dim` in its last dimension",
    )?;
    divided(query, 2, heads.no_less_than(1)?, &heads)?;
    for (name, rows) in [("qkv_weight", features * 3), ("proj_weight", features)] {
        same_kind(
            query,
            &[call
                .tensor(name)?
                .shaped(&[rows, features], "`embed_dim`")?],
        )?;
    }
    call.tensor("qkv_bias")?
        .shaped(&[features * 3], "`embed_dim`")?;
    call.tensor("proj_bias")?
        .broadcasts_to(query.shape(), query)?;
    Ok(query)
}

/// The result, and the attention weights if they are asked for.
fn multi_head_attention(call: &Call<'_>) -> Outcome<Value> {
    let query = attending(call, "num_head")?;
    for other in present(call, &["key", "value"])? {
        same_kind(query, &[other.shaped(query.shape(), query)?])?;
    }
    let [batch, positions, _] = query.dims()?;
    let heads = if call.flag("average_attn_weights")? {
        None
    } else {
        Some(*call.size("num_head")?)
    };
    let shape: Dims = [batch]
        .into_iter()
        .chain(heads)
        .chain([positions; 2])
        .collect();
    Ok(Value::tuple([
        Some(copied(&query)),
        call.flag("need_weights")?
            .then(|| query.new_contiguous(&shape)),
    ]))
}
