//! `flex_attention` and its gradient, with all scores in memory.
//!
//! The subgraphs are written for one score. They run once on all, with positions that broadcast against them. As in eager
//! PyTorch, the mask's subgraph alone says what is masked, and the lists of blocks are not read.

use std::f64::consts::LN_2;

use super::higher_order::NestedCall;
use super::{Datum, Fault};
use crate::engines::eval::Error;
use crate::engines::eval::array::{Array, Fold, row_major, sizes};
use crate::engines::eval::kernels::softmax;
use crate::infer::{Site, Typed};
use crate::ir::meta::{DType, Value};

/// The places of the arguments after the tensors.
struct Places {
    score_function: usize,
    block_mask: usize,
}

const FORWARD: Places = Places {
    score_function: 3,
    block_mask: 4,
};
const BACKWARD: Places = Places {
    score_function: 7,
    block_mask: 9,
};

struct Attention {
    /// The query, the key and the value, each with the query's batch and heads.
    operands: [Array; 3],
    scale: f64,
    /// The batch, the head, the query and the key of each score.
    positions: Vec<Datum>,
    /// The tensors that the score function captures.
    captured: Vec<Datum>,
    /// Before the score function, and after it and the mask.
    products: Array,
    scores: Array,
    is_allowed: Array,
}

fn tensor(nested: &NestedCall<'_, '_>, index: usize) -> Result<Array, Error> {
    match nested.operands.get(index).and_then(Datum::as_array) {
        Some(array) => Ok(array.resolved()),
        None => nested.fail(Fault::raise(format!("argument {} is no tensor", index + 1))),
    }
}

/// Whether a subgraph treats its first inputs element by element, so that they may have any shape.
fn is_elementwise(Typed { graph, inference }: Typed<'_>, inputs: usize) -> bool {
    let mut varies = vec![false; graph.id_bound()];
    Site::all(graph, inference)
        .enumerate()
        .all(|(place, site)| {
            varies[site.id.index()] =
                place < inputs || site.operands().any(|operand| varies[operand.id.index()]);
            let mixes = site.operator.is_some_and(|own| {
                own.has_tag("reduction") || own.schema.position("dim").is_some()
            });
            let is_single = site.value().as_tensor().is_some_and(|ty| ty.rank() == 0);
            !varies[site.id.index()] || !site.node().target.is_call() || (is_single && !mixes)
        })
}

/// The first result of a subgraph, on `each` of its scores and on what it captures.
fn apply(
    nested: &mut NestedCall<'_, '_>,
    body: Option<Datum>,
    each: &[Datum],
    captured: &[Datum],
) -> Result<Array, Error> {
    let subgraph = nested.subgraph(body.as_ref())?;
    if !is_elementwise(subgraph, each.len()) {
        return nested.fail(Fault::unsupported(format!(
            "`{}` does not work on single elements throughout",
            subgraph.graph.name()
        )));
    }
    let results = nested.run_subgraph(subgraph, [each, captured].concat())?;
    match results.items().split_first() {
        Some((Datum::Tensor(first), rest))
            if rest.iter().all(|other| other.as_array().is_none()) =>
        {
            Ok(first.clone())
        }
        _ => nested.fail(Fault::unsupported(
            "fxi computes no gradient of a tensor that a score function captures",
        )),
    }
}

impl Attention {
    fn new(nested: &mut NestedCall<'_, '_>, places: &Places) -> Result<Attention, Error> {
        let [query, key, value] = [tensor(nested, 0)?, tensor(nested, 1)?, tensor(nested, 2)?];
        let (batch, heads) = (query.shape[0], query.shape[1]);
        let fits = |x: &Array| {
            x.numel() > 0 && [1, batch].contains(&x.shape[0]) && heads.is_multiple_of(x.shape[1])
        };
        if ![&query, &key, &value].into_iter().all(fits) {
            return nested.fail(Fault::unsupported(
                "its operands are empty, or their batches or heads do not fit",
            ));
        }
        let label = query.label;
        let operands = [query, key, value].map(|x| {
            let repeated = x
                .take(1, &(Array::iota(heads) / (heads / x.shape[1]) as f64))
                .wide();
            repeated.compute().expand(&repeated.shape_with(0, batch))
        });
        let default = (operands[0].shape[3] as f64).powf(-0.5);
        let scale = nested
            .operands
            .get(places.block_mask + 1)
            .and_then(Datum::as_float)
            .unwrap_or(default);
        let products = (operands[0].matmul(&operands[1].transposed()) * scale).labelled(label);
        let position = |axis| {
            Array::iota(products.shape[axis])
                .to(DType::I32)
                .reshape(&unit_but(axis, &products))
                .labelled(label)
                .into()
        };
        let positions = Vec::from_iter((0..4).map(position));
        let [captured, of_mask] = [3, 4].map(|after| nested.items(places.block_mask + after));
        let each = [&[products.clone().into()], &positions[..]].concat();
        let changed = apply(
            nested,
            nested.operands.get(places.score_function).cloned(),
            &each,
            &captured,
        )?;
        let is_allowed = apply(
            nested,
            nested.items(places.block_mask).pop(),
            &positions,
            &of_mask,
        )?;
        let scores = is_allowed
            .choose(changed.to(products.dtype), f64::NEG_INFINITY)
            .expand(&products.shape)
            .shared();
        Ok(Attention {
            operands,
            scale,
            positions,
            captured,
            products,
            scores,
            is_allowed,
        })
    }
}

/// The shape of `x` with every other axis made 1.
fn unit_but(axis: usize, x: &Array) -> [usize; 4] {
    std::array::from_fn(|own| if own == axis { x.shape[axis] } else { 1 })
}

/// Gives values the dtypes and layouts that inference has for the call's first results.
fn conformed(nested: &NestedCall<'_, '_>, values: [Array; 3]) -> Result<Vec<Datum>, Error> {
    let query = tensor(nested, 0)?;
    let types = match nested.site.value() {
        Value::Tuple(items) => &items[..],
        _ => &[],
    };
    let conform = |(index, values): (usize, Array)| {
        let ty = types.get(index).and_then(|ty| ty.as_tensor());
        let dtype = ty.map_or(values.dtype, |ty| {
            if nested.interpreter.runner.widened {
                DType::F64
            } else {
                ty.dtype
            }
        });
        let strides = ty
            .and_then(|ty| sizes(ty.strides()?))
            .filter(|_| ty.and_then(|ty| sizes(ty.shape())) == Some(values.shape.clone()));
        values
            .to(dtype)
            .laid_out(&strides.unwrap_or_else(|| row_major(&values.shape)), 0)
            .labelled(query.label)
            .into()
    };
    Ok(values.into_iter().enumerate().map(conform).collect())
}

/// The result, then the log-sum-exp and the maximum of each query's scores. Those two are to the base 2.
pub(super) fn forward(nested: &mut NestedCall<'_, '_>) -> Result<Datum, Error> {
    let Attention {
        operands: [_, _, value],
        scores,
        ..
    } = Attention::new(nested, &FORWARD)?;
    let ([weights, log_sum_exp], largest) =
        (softmax(&scores, 3, true), scores.reduce(Fold::Max, &[3]));
    let log_sum_exp = log_sum_exp.unless(largest.eq(f64::NEG_INFINITY), f64::NEG_INFINITY);
    let [log_sum_exp, largest] =
        [log_sum_exp, largest].map(|statistic| statistic.select(3, 0) / LN_2);
    conformed(nested, [weights.matmul(&value), log_sum_exp, largest]).map(Datum::List)
}

/// The gradients of the query, the key and the value, and a `None` for each tensor that the score function captures.
pub(super) fn backward(nested: &mut NestedCall<'_, '_>) -> Result<Datum, Error> {
    let attention = Attention::new(nested, &BACKWARD)?;
    let ([query, key, value], rows) = (&attention.operands, &attention.scores.shape[..3]);
    let [output, log_sum_exp, gradient] =
        [tensor(nested, 3)?, tensor(nested, 4)?, tensor(nested, 5)?].map(|x| x.to(query.dtype));
    let of_log_sum_exp = nested
        .operands
        .get(6)
        .and_then(Datum::to_array)
        .unwrap_or_else(|| Array::full(0.0, query.dtype, rows));
    let fits = [&output, &gradient]
        .iter()
        .all(|x| x.shape == query.shape_with(3, value.shape[3]))
        && [&log_sum_exp, &of_log_sum_exp]
            .iter()
            .all(|x| x.shape[..] == *rows);
    if !fits {
        return nested.fail(Fault::raise(
            "the results and their gradients do not have the shapes that the forward gives",
        ));
    }
    let log_sum_exp = log_sum_exp.unsqueeze(3) * LN_2;
    let weights = (&attention.scores - &log_sum_exp)
        .exp()
        .unless(log_sum_exp.eq(f64::NEG_INFINITY), 0.0)
        .shared();
    let shift = of_log_sum_exp.to(query.dtype).unsqueeze(3) / LN_2 - (output * &gradient).sum(&[3]);
    let of_scores = ((gradient.matmul(&value.transposed()) + shift) * &weights)
        .labelled(attention.products.label);
    let each = [
        &[attention.products.clone().into()],
        &attention.positions[..],
        &[of_scores.into()],
    ]
    .concat();
    let of_products = apply(
        nested,
        nested.operands.get(BACKWARD.score_function + 1).cloned(),
        &each,
        &attention.captured,
    )?;
    let of_products = attention
        .is_allowed
        .choose(of_products.to(query.dtype) * attention.scale, 0.0)
        .expand(&weights.shape)
        .shared();
    // Heads that were shared, and a batch that was broadcast, get the sum of their gradients.
    let summed = |gradient: Array, index| {
        let shape = tensor(nested, index)?.shape;
        Ok::<_, Error>(
            gradient
                .split_axis(1, shape[1], gradient.shape[1] / shape[1])
                .sum(&[2])
                .select(2, 0)
                .summed_to(&shape),
        )
    };
    let gradients = [
        of_products.matmul(key),
        summed(of_products.transposed().matmul(query), 1)?,
        summed(weights.transposed().matmul(&gradient), 2)?,
    ];
    let mut results = conformed(nested, gradients)?;
    results.push(Datum::List(vec![Datum::None; attention.captured.len()]));
    Ok(Datum::List(results))
}
