//! The time of fused attention.

use super::terms::{Kernel, Terms, padded, sizes, when};
use crate::engines::cost::Hardware;
use crate::ir::ArgKind;
use crate::ops::Operator;
use crate::ops::facts::work::Work;

/// The kernels work on squares of scores with this side.
const TILE: f64 = 128.0;

pub(super) fn terms<'h>(
    kernel: Kernel<'_>,
    positions_first: bool,
    is_backward: bool,
    hardware: &'h Hardware,
) -> Option<Terms<'h>> {
    let site = kernel.site;
    let first = site
        .operator
        .and_then(|own| own.schema.position("query"))
        .unwrap_or(0);
    let query = site.tensor_at(first)?;
    let (shape, keys) = (sizes(query)?, sizes(site.tensor_at(first + 1)?)?);
    let length = |shape: &[f64]| {
        shape
            .iter()
            .rev()
            .nth(1 + usize::from(positions_first))
            .copied()
    };
    let (queries, keys, features) = (length(&shape)?, length(&keys)?, *shape.last()?);
    let heads = shape.iter().product::<f64>() / (queries * features);

    let (queries, keys) = (padded(queries, TILE), padded(keys, TILE));
    let is_causal = site
        .arg("is_causal")
        .is_some_and(|flag| flag.kind == ArgKind::Bool(true));
    // The tiles above the diagonal are skipped.
    let skipped = when(is_causal && queries == keys) * queries * (keys - TILE) / 2.0;
    let scores = heads * (queries * keys - skipped);
    let has_mask = ["attn_bias", "attn_mask", "bias"]
        .into_iter()
        .any(|name| site.arg(name).is_some_and(|mask| mask.as_node().is_some()));
    let drops = site
        .arg("dropout_p")
        .is_some_and(|share| matches!(share.kind, ArgKind::Float(share) if share > 0.0));
    let is_bundled = site.operator.and_then(Operator::work) == Some(Work::BundledAttention);

    let mut terms = Terms::new(hardware, "attention");
    let rate = terms.rate(query.dtype, true);
    let flops = scores * padded(features, 64.0) * if is_backward { 10.0 } else { 4.0 };
    terms
        .events("launch", 1.0)
        .bytes(
            if is_backward {
                "backward_bytes"
            } else {
                "bytes"
            },
            kernel.bytes,
        )
        .flops(
            if is_bundled {
                "bundled_tiles"
            } else {
                "cudnn_tiles"
            },
            flops,
            rate,
        )
        .elements("mask", when(has_mask) * scores)
        .elements("dropout", when(drops) * scores);
    Some(terms)
}
