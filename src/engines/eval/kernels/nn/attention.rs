//! Scaled dot-product attention. Every back end is computed the same way, a few heads at a time.
//!
//! Dropout is drawn from a seed that the forward returns, so the backward drops the same weights.

use rayon::prelude::*;

use super::softmax::softmax;
use crate::engines::eval::array::broadcast;
use crate::engines::eval::kernels::prelude::*;
use crate::engines::eval::kernels::tensor::{keep_mask, padded};
use crate::engines::eval::random::Key;

/// About how many scores one task computes.
const SCORES: usize = 1 << 16;

kernels! {
    "scaled_dot_product_attention" => |call| Ok(forward(call)?[0].clone()),
    "_scaled_dot_product_flash_attention_for_cpu" => forward,
    "_scaled_dot_product_efficient_attention" => |call| {
        let [output, log_sum_exp, seed] = forward(call)?;
        let (queries, length) = (log_sum_exp.shape[2], call.result_at(1).and_then(|ty| ty.shape[2].as_int()).unwrap_or(0) as usize);
        Ok([output, padded(&log_sum_exp.select(3, 0), &[[0, length.saturating_sub(queries)]], &Array::integer(0)), seed])
    },
    "_scaled_dot_product_flash_attention" | "_scaled_dot_product_cudnn_attention" => |call| {
        let [output, log_sum_exp, seed] = forward(call)?.map(Some);
        Ok([output, log_sum_exp, None, None, None, None, seed])
    },
    "_scaled_dot_product_flash_attention_backward" | "_scaled_dot_product_cudnn_attention_backward"
        | "_scaled_dot_product_efficient_attention_backward" | "_scaled_dot_product_flash_attention_for_cpu_backward" => backward,
}

/// Gives the heads of a tensor that one task works on.
type Pick<'a> = &'a dyn Fn(&Array) -> Array;

/// All tensors are `[batch…, heads, positions, features]`, with the same sizes before the last two.
struct Attention {
    query: Array,
    key: Array,
    value: Array,
    /// What is added to the scores.
    biases: Vec<Array>,
    scale: f64,
    dropout: f64,
    seed: i64,
}

impl Attention {
    fn new(call: &Call<'_>) -> Fallible<Attention> {
        let [query, key, value] = ["query", "key", "value"].map(|name| call.tensor(name));
        let [query, key, value] =
            [query, key, value].map(|x| if x.rank() == 2 { x.unsqueeze(0) } else { x });
        let heads = query.shape[query.rank() - 3];
        let [key, value] = [key, value].map(|x| match x.shape[x.rank() - 3] {
            own if own > 1 && own < heads => {
                let axis = x.rank() - 3;
                x.take(axis, &(Array::iota(heads) / (heads / own) as f64))
            }
            _ => x,
        });
        let batch =
            broadcast(&[&query, &key, &value].map(|x| Sizes::from_slice(&x.shape[..x.rank() - 2])));
        let whole = |x: Array| {
            x.compute()
                .expand(&[&batch[..], &x.shape[x.rank() - 2..]].concat())
        };
        let [query, key, value] = [query, key, value].map(whole);
        let (queries, keys, dtype) = (
            query.shape[batch.len()],
            key.shape[batch.len()],
            query.dtype.wide(),
        );
        call.context.room_for(dtype, queries.saturating_mul(keys))?;

        let additive =
            |allowed: Array| allowed.choose(Array::number(0.0, dtype), f64::NEG_INFINITY);
        let given = call.maybe("attn_mask|attn_bias").map(|bias| {
            if bias.dtype == DType::Bool {
                additive(bias)
            } else {
                bias
            }
        });
        // The GPU's flash kernel aligns its triangle with the last key, and the others with the first.
        let shift = if matches!(
            call.operator.packet(),
            "aten._scaled_dot_product_flash_attention"
                | "aten._scaled_dot_product_flash_attention_backward"
        ) {
            keys as f64 - queries as f64
        } else {
            0.0
        };
        let causal = call
            .flag("is_causal")
            .then(|| additive(Array::iota(keys).le(Array::iota(queries).unsqueeze(1) + shift)));
        let biases = given.into_iter().chain(causal).map(|bias| {
            bias.compute()
                .expand(&[&batch[..], &[queries, keys]].concat())
        });
        let dropout = call.float("dropout_p");
        let draw = || {
            if dropout > 0.0 {
                call.context.next_key().stream(0).between(0, i64::MAX)
            } else {
                0
            }
        };
        Ok(Attention {
            biases: biases.collect(),
            scale: call.float_or("scale", (query.shape[batch.len() + 1] as f64).powf(-0.5)),
            seed: call.get("philox_seed").as_int().unwrap_or_else(draw),
            query,
            key,
            value,
            dropout,
        })
    }

    /// Runs `task` on each run of heads, with its number, and joins what the runs give.
    fn by_heads(&self, task: &(dyn Fn(usize, Pick<'_>) -> Vec<Array> + Sync)) -> Vec<Array> {
        let (axis, shape) = (self.query.rank() - 3, &self.query.shape);
        let (heads, outer) = (shape[axis], shape[..axis].iter().product::<usize>());
        let length = (SCORES / (shape[axis + 1] * self.key.shape[axis + 1]).max(1)).clamp(1, heads);
        let runs = heads.div_ceil(length);
        let budget = memory::Budget::current();
        let results = Vec::from_par_iter((0..outer * runs).into_par_iter().map(|number| {
            let start = number % runs * length;
            let pick = |x: &Array| {
                let (mut rest, mut x) = (
                    number / runs,
                    x.narrow(axis, start, length.min(heads - start)),
                );
                (0..axis).rev().for_each(|axis| {
                    (rest, x) = (rest / shape[axis], x.select(axis, rest % shape[axis]))
                });
                x.to(self.query.dtype.wide())
            };
            budget.enter(|| {
                task(number, &pick)
                    .into_iter()
                    .map(|result| result.compute().clone())
                    .collect::<Vec<_>>()
            })
        }));
        let joined = |index: usize| {
            let all = Array::concat(
                &Vec::from_iter(results.iter().map(|parts| parts[index].clone())),
                0,
            );
            all.reshape(&[&shape[..=axis], &all.shape[1..]].concat())
        };
        (0..results[0].len()).map(joined).collect()
    }

    fn scores(&self, pick: Pick<'_>) -> Array {
        let products = pick(&self.query).matmul(&pick(&self.key).transposed()) * self.scale;
        self.biases
            .iter()
            .fold(products, |scores, bias| scores + pick(bias))
    }

    /// `weights` after the dropout of one run of heads.
    fn dropped(&self, number: usize, weights: Array) -> Array {
        match self.dropout {
            0.0 => weights,
            1.0 => weights * 0.0,
            rate => {
                keep_mask(
                    Key::new(self.seed as u64, &number.to_string()),
                    &weights.shape,
                    rate,
                ) * weights
                    / (1.0 - rate)
            }
        }
    }
}

/// The result, the logarithm of each row's divisor, and the seed.
fn forward(call: &Call<'_>) -> Fallible<[Array; 3]> {
    let attention = Attention::new(call)?;
    let seed = Array::integer(attention.seed);
    if attention.query.numel() == 0 {
        return Ok([attention.query.clone(), attention.query, seed]);
    }
    let results = attention.by_heads(&|number, pick| {
        let [probabilities, log_sum_exp] = softmax(&attention.scores(pick), 2, true);
        vec![
            attention
                .dropped(number, probabilities)
                .matmul(&pick(&attention.value)),
            log_sum_exp,
        ]
    });
    Ok([results[0].clone(), results[1].clone(), seed])
}

fn backward(call: &Call<'_>) -> Fallible<Datum> {
    let (attention, gradient) = (Attention::new(call)?, call.tensor(0));
    if attention.query.numel() == 0 {
        return Ok(Datum::None);
    }
    let (wants_bias, output, saved) = (
        call.result_at(3).is_some(),
        call.tensor("out"),
        call.tensor("logsumexp"),
    );
    let queries = &gradient.shape[..3];
    if saved.rank() < 3
        || saved.shape[..2] != queries[..2]
        || saved.shape[2] < queries[2]
        || saved.shape[3..].contains(&0)
    {
        return Fault::raise("`logsumexp` lacks a value for some query");
    }
    let saved = saved.view(
        &[queries, &[1]].concat(),
        &[&saved.strides[..3], &[1]].concat(),
        saved.offset,
    );
    [&gradient, &output, &saved]
        .into_iter()
        .for_each(|shared| _ = shared.compute());
    let results = attention.by_heads(&|number, pick| {
        let (probabilities, gradient) = (
            (attention.scores(pick) - pick(&saved)).exp().shared(),
            pick(&gradient),
        );
        let of_weights = attention.dropped(
            number,
            gradient.matmul(&pick(&attention.value).transposed()),
        );
        let of_scores = (of_weights - (&gradient * pick(&output)).sum(&[2])) * &probabilities;
        let mut results = vec![
            of_scores.matmul(&pick(&attention.key)) * attention.scale,
            of_scores.transposed().matmul(&pick(&attention.query)) * attention.scale,
            attention
                .dropped(number, probabilities)
                .transposed()
                .matmul(&gradient),
        ];
        results.extend(wants_bias.then_some(of_scores));
        results
    });
    // Heads that were shared, and axes that were broadcast, get the sum of their gradients.
    let summed = |(gradient, name): (Array, &str)| {
        let shape = call.tensor(name).shape;
        match name {
            "attn_bias" => gradient.summed_to(&shape),
            _ => gradient
                .split_axis(1, shape[1], gradient.shape[1] / shape[1])
                .sum(&[2]),
        }
    };
    Ok(Datum::list(
        results
            .into_iter()
            .zip(["query", "key", "value", "attn_bias"])
            .map(summed),
    ))
}
