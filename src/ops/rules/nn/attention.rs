//! The fused CUDA kernels behind scaled dot-product attention, each with its own layouts.
//!
//! Operands are `[batch, heads, positions, features]`.

use crate::meta::dense_strides;
use crate::ops::rules::prelude::*;

rules! {
    "aten._scaled_dot_product_flash_attention.default" => flash,
    "aten._scaled_dot_product_efficient_attention.default" => efficient,
    "aten._scaled_dot_product_cudnn_attention.default" => cudnn,
    "aten._scaled_dot_product_flash_attention_backward.default"
        | "aten._scaled_dot_product_cudnn_attention_backward.default" => backward_like_inputs,
    "aten._scaled_dot_product_efficient_attention_backward.default" => efficient_backward,
}

struct Attention<'a> {
    query: Tensor<'a>,
    key: Tensor<'a>,
    value: Tensor<'a>,
    bias: Option<Tensor<'a>>,
    output: [Dim; 4],
}

impl<'a> Attention<'a> {
    fn new(call: &Call<'a>, allowed: Dtypes) -> Outcome<Self> {
        let (query, key, value) = (call.tensor("query")?, call.tensor("key")?, call.tensor("value")?);
        let ([batch, heads, queries, _], [_, _, keys, _], [.., features]) =
            (query.dims()?, key.dims()?, value.dims::<4>()?);
        same_kind(query.typed(allowed)?, &[key, value])?;
        same_size((query, 3), (key, 3), "queries and keys need the same number of features")?;
        same_size((key, 2), (value, 2), "each key needs one value")?;
        for other in [key, value] {
            same_size((query, 0), (other, 0), "queries, keys and values need the same batch size")?;
            // Groups of query heads may share a head of the keys and values.
            if heads.modulo(other.shape[1]).differs(0) {
                same_size((query, 1), (other, 1), "the heads of keys and values must divide those of the queries")?;
            }
        }
        let bias = call.optional::<&TensorType>("attn_bias")?;
        if let Some(bias) = bias {
            same_device([query, bias.broadcasts_to(&[batch, heads, queries, keys], "the attention scores")?])?;
        }
        Ok(Attention { query, key, value, bias, output: [batch, heads, queries, features] })
    }

    fn backward(call: &Call<'a>, allowed: Dtypes) -> Outcome<Self> {
        let attention = Attention::new(call, allowed)?;
        for given in [call.at::<Tensor>(0)?, call.tensor("out")?] {
            same_kind(attention.query, &[given.shaped(&attention.output, "the result of the attention")?])?;
        }
        Ok(attention)
    }

    fn extra(&self, dtype: DType, shape: &[Dim]) -> Value {
        TensorType::contiguous(dtype, shape, self.query.device).into()
    }

    /// The nine results that flash and cuDNN attention share. Two are for ragged batches only.
    fn results(&self, output: TensorType, log_sum_exp: &[Dim], random_state: [Value; 2], debug_mask: Value) -> Value {
        let ([seed, offset], lengths) =
            (random_state, [self.query, self.key].map(|tensor| Value::Int(tensor.shape[2])));
        let front = [output.into(), self.extra(DType::F32, log_sum_exp), Value::None, Value::None];
        Value::tuple(front.into_iter().chain(lengths).chain([seed, offset, debug_mask]))
    }
}

fn flash(call: &Call<'_>) -> Outcome<Value> {
    let attention = Attention::new(call, Dtypes::HALF)?;
    same_size(
        (attention.query, 3),
        (attention.value, 3),
        "flash attention needs as many features in values as in queries",
    )?;
    let state = [attention.extra(DType::U64, &[2.into()]), attention.extra(DType::U64, &[])];
    // The debugging mask is padded to the kernel's blocks, which depend on the GPU.
    let mask = if call.flag("return_debug_mask")? {
        Value::Unknown
    } else {
        attention.extra(attention.query.dtype, &[Dim::ZERO])
    };
    Ok(attention.results(attention.query.new_like(), &attention.output[..3], state, mask))
}

fn cudnn(call: &Call<'_>) -> Outcome<Value> {
    let attention = Attention::new(call, Dtypes::HALF)?;
    let Attention { query, output: [batch, heads, queries, features], .. } = attention;
    let mut output = query.new_like();
    if features != query.shape[3] {
        output.shape[3] = features;
        output.strides = query.axes_by_stride(0..4).map(|order| dense_strides(&output.shape, order.into_iter().rev()));
    }
    let state = [(); 2].map(|()| attention.extra(DType::I64, &[]));
    Ok(attention.results(output, &[batch, heads, queries, Dim::ONE], state, Value::None))
}

/// The memory-efficient kernel works on `[batch, positions, heads, features]`, and returns it transposed.
fn positions_before_heads(like: Tensor<'_>, shape: &[Dim]) -> TensorType {
    TensorType::new(like.dtype, shape.into(), Some(dense_strides(shape, [3, 1, 2, 0])), like.device)
}

fn efficient(call: &Call<'_>) -> Outcome<Value> {
    let attention = Attention::new(call, Dtypes::FLOAT)?;
    let [batch, heads, queries, _] = attention.output;
    let padded = if call.flag("compute_log_sumexp")? { queries.ceil_div(32) * 32 } else { Dim::ZERO };
    Ok(Value::tuple([
        positions_before_heads(attention.query, &attention.output).into(),
        attention.extra(DType::F32, &[batch, heads, padded]),
        attention.extra(DType::I64, &[]),
        attention.extra(DType::I64, &[]),
    ]))
}

fn backward_like_inputs(call: &Call<'_>) -> Outcome<Value> {
    let Attention { query, key, value, .. } = Attention::backward(call, Dtypes::HALF)?;
    Ok(Value::tuple([query, key, value].map(|input| input.new_like())))
}

fn efficient_backward(call: &Call<'_>) -> Outcome<Value> {
    let Attention { query, key, value, bias, .. } = Attention::backward(call, Dtypes::FLOAT)?;
    let wants_bias = call.mask("grad_input_mask", 4)?[3];
    // The rows of the bias's gradient are padded to 16 elements.
    let bias_gradient = bias.filter(|bias| wants_bias && bias.rank() > 0).map(|bias| {
        let last = bias.rank() - 1;
        bias.new_contiguous(&bias.shape_with(last, bias.shape[last].ceil_div(16) * 16)).sliced(
            last,
            Dim::ZERO,
            bias.shape[last],
            Dim::ONE,
        )
    });
    let gradients = [query, key, value].map(|input| Some(positions_before_heads(input, input.shape())));
    Ok(Value::tuple(gradients.into_iter().chain([bias_gradient])))
}
