//! Scaled dot-product attention, and the fused kernels behind it, each with its own layouts.
//!
//! Operands are `[batch, heads, positions, features]`.

use crate::ir::meta::dense_strides;
use crate::ir::sym::Truth;
use crate::ops::rules::prelude::*;

rules! {
    "aten.scaled_dot_product_attention.default" => any_back_end,
    "aten._scaled_dot_product_flash_attention_for_cpu.default" => cpu_flash,
    "aten._scaled_dot_product_flash_attention_for_cpu_backward.default" => cpu_flash_backward,
    "aten._scaled_dot_product_flash_attention.default" => flash,
    "aten._scaled_dot_product_efficient_attention.default" => efficient,
    "aten._scaled_dot_product_cudnn_attention.default" => cudnn,
    "aten._scaled_dot_product_flash_attention_backward.default"
        | "aten._scaled_dot_product_cudnn_attention_backward.default" => backward_like_inputs,
    "aten._scaled_dot_product_efficient_attention_backward.default" => efficient_backward,
    "aten._scaled_dot_product_cudnn_attention.default@2.4" => earlier_cudnn,
    "aten._scaled_dot_product_flash_attention_backward.default@2.0"
        | "aten._scaled_dot_product_cudnn_attention_backward.default@2.4" => backward_like_inputs,
    "aten._scaled_dot_product_efficient_attention.default@2.0" => |call| efficient_outputs(call).map(Value::tuple),
    "aten._scaled_dot_product_efficient_attention_backward.default@2.0"
        => |call| Ok(Value::tuple(Attention::backward(call, Dtypes::FLOAT)?.transposed_gradients())),

    facts {
        "aten._scaled_dot_product_flash_attention" | "aten.scaled_dot_product_attention"
            => Fact::Autocast(AutocastFact::Kernel(Precision::Low)),
        "aten.scaled_dot_product_attention" | "aten._scaled_dot_product_cudnn_attention"
            | "aten._scaled_dot_product_efficient_attention"
            | "aten._scaled_dot_product_flash_attention"
            | "aten._scaled_dot_product_flash_attention_for_cpu"
            => Fact::Cost(CostFact::Flops(Flops::Attention { positions_first: false,
                is_backward: false })),
        "aten._scaled_dot_product_cudnn_attention_backward"
            | "aten._scaled_dot_product_efficient_attention_backward"
            | "aten._scaled_dot_product_flash_attention_backward"
            | "aten._scaled_dot_product_flash_attention_for_cpu_backward"
            => Fact::Cost(CostFact::Flops(Flops::Attention { positions_first: false,
                is_backward: true })),
        "aten.scaled_dot_product_attention"
            => Fact::Cost(CostFact::Holds(Intermediates::Attention)),
        "aten.scaled_dot_product_attention"
            => Fact::Values(ValuesFact::Masks("attn_mask", Masking::Keeps)),
    }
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
        let (query, key, value) = (
            call.tensor("query")?,
            call.tensor("key")?,
            call.tensor("value")?,
        );
        let ([batch, heads, queries, _], [_, _, keys, _], [.., features]) =
            (query.dims()?, key.dims()?, value.dims::<4>()?);
        same_kind(query.typed(allowed)?, &[key, value])?;
        same_size(
            (query, 3),
            (key, 3),
            "queries and keys need the same number of features",
        )?;
        same_size((key, 2), (value, 2), "each key needs one value")?;
        for other in [key, value] {
            same_size(
                (query, 0),
                (other, 0),
                "queries, keys and values need the same batch size",
            )?;
            // Groups of query heads may share a head of the keys and values.
            if heads.modulo(other.shape[1]).differs(0) {
                same_size(
                    (query, 1),
                    (other, 1),
                    "the heads of keys and values must divide those of the queries",
                )?;
            }
        }
        let bias = present(call, &["attn_bias", "attn_mask"])?.pop();
        if let Some(bias) = bias {
            same_device([
                query,
                bias.broadcasts_to(&[batch, heads, queries, keys], "the attention scores")?,
            ])?;
        }
        Ok(Attention {
            query,
            key,
            value,
            bias,
            output: [batch, heads, queries, features],
        })
    }

    fn backward(call: &Call<'a>, allowed: Dtypes) -> Outcome<Self> {
        let attention = Attention::new(call, allowed)?;
        for given in [call.at::<Tensor>(0)?, call.tensor("out")?] {
            same_kind(
                attention.query,
                &[given.shaped(&attention.output, "the result of the attention")?],
            )?;
        }
        Ok(attention)
    }

    fn square(&self) -> Outcome<Dim> {
        same_size(
            (self.query, 3),
            (self.value, 3),
            "flash attention needs as many features in values as in queries",
        )
    }

    fn extra(&self, dtype: DType, shape: &[Dim]) -> Value {
        TensorType::contiguous(dtype, shape, self.query.device).into()
    }

    /// The CPU's logsumexp, with the heads innermost.
    fn transposed_sums(&self, dtype: DType) -> TensorType {
        let shape = &self.output[..3];
        TensorType::new(
            dtype,
            shape.into(),
            Some(dense_strides(shape, [1, 2, 0])),
            self.query.device,
        )
    }

    fn transposed_gradients(&self) -> [TensorType; 3] {
        [self.query, self.key, self.value].map(|input| positions_before_heads(input, input.shape()))
    }

    /// Earlier fake kernels give the gradients of shared keys and values one head for each of the queries'.
    fn offer_ungrouped_gradients(&self, call: &Call<'_>) {
        for (item, input) in [(1, self.key), (2, self.value)] {
            if input.shape[1] != self.query.shape[1] {
                call.items_may_also_be(
                    [item],
                    positions_before_heads(input, &input.shape_with(1, self.query.shape[1])),
                );
            }
        }
    }

    /// The nine results that flash and cuDNN attention share. Two are for ragged batches only.
    fn results(
        &self,
        output: TensorType,
        log_sum_exp: &[Dim],
        random_state: [Value; 2],
        debug_mask: Value,
    ) -> Value {
        let ([seed, offset], lengths) = (
            random_state,
            [self.query, self.key].map(|tensor| Value::Int(tensor.shape[2])),
        );
        let front = [
            output.into(),
            self.extra(DType::F32, log_sum_exp),
            Value::None,
            Value::None,
        ];
        Value::tuple(
            front
                .into_iter()
                .chain(lengths)
                .chain([seed, offset, debug_mask]),
        )
    }
}

/// In PyTorch 2.1 and 2.2 the CPU's kernel has this name too, and it takes any float.
fn flash_dtypes(call: &Call<'_>) -> Outcome<Dtypes> {
    Ok(if call.tensor("query")?.device.is_none_or(Device::is_cpu) {
        Dtypes::FLOAT
    } else {
        Dtypes::HALF
    })
}

/// What ROCm, XPU and earlier versions give.
fn flash_variants(call: &Call<'_>, attention: &Attention<'_>) {
    let Attention {
        query,
        output: [batch, heads, queries, _],
        ..
    } = *attention;
    // The random state, on ROCm and XPU, and everywhere up to 2.6.
    call.items_may_also_be(6..8, attention.extra(DType::I64, &[]));
    // Up to 2.1, and on the CPU up to 2.2.
    call.items_may_also_be([0], positions_before_heads(query, &attention.output));
    if !query.is_on_cpu() {
        call.items_may_also_be(
            [1],
            attention.extra(DType::F32, &[batch, heads, queries.ceil_div(16) * 16]),
        );
        call.items_may_also_be(2..4, attention.extra(DType::I32, &[batch + 1]));
    }
    if !query.is_on_cuda() {
        call.items_may_also_be([1], attention.transposed_sums(DType::F32));
        call.items_may_also_be(2..4, attention.extra(DType::I32, &[]));
        call.items_may_also_be([8], attention.extra(query.dtype, &[]));
    }
}

fn flash(call: &Call<'_>) -> Outcome<Value> {
    let attention = Attention::new(call, flash_dtypes(call)?)?;
    attention.square()?;
    flash_variants(call, &attention);
    let state = [
        attention.extra(DType::U64, &[2.into()]),
        attention.extra(DType::U64, &[]),
    ];
    // The debugging mask is padded to the kernel's blocks, which depend on the GPU.
    let mask = if call.flag("return_debug_mask")? {
        Value::Unknown
    } else {
        attention.extra(attention.query.dtype, &[Dim::ZERO])
    };
    Ok(attention.results(
        attention.query.new_like(),
        &attention.output[..3],
        state,
        mask,
    ))
}

fn cudnn(call: &Call<'_>) -> Outcome<Value> {
    let attention = Attention::new(call, Dtypes::HALF)?;
    let Attention {
        query,
        output: [batch, heads, queries, features],
        ..
    } = attention;
    let mut output = query.new_like();
    if features != query.shape[3] {
        output.shape[3] = features;
        output.strides = query
            .axes_by_stride(0..4)
            .map(|order| dense_strides(&output.shape, order.into_iter().rev()));
    }
    // The result is contiguous up to PyTorch 2.7, and the logsumexp has three dimensions up to 2.8.
    call.items_may_also_be([0], query.new_contiguous(&attention.output));
    call.items_may_also_be([1], attention.extra(DType::F32, &[batch, heads, queries]));
    let state = [(); 2].map(|()| attention.extra(DType::I64, &[]));
    Ok(attention.results(
        output,
        &[batch, heads, queries, Dim::ONE],
        state,
        Value::None,
    ))
}

/// In PyTorch 2.3 the random state follows the logsumexp.
fn earlier_cudnn(call: &Call<'_>) -> Outcome<Value> {
    call.items_may_also_be(
        2..4,
        call.tensor("query")?
            .new_contiguous(&[])
            .with_dtype(DType::I64),
    );
    cudnn(call)
}

/// The memory-efficient kernel works on `[batch, positions, heads, features]`, and returns it transposed.
fn positions_before_heads(like: Tensor<'_>, shape: &[Dim]) -> TensorType {
    TensorType::new(
        like.dtype,
        shape.into(),
        Some(dense_strides(shape, [3, 1, 2, 0])),
        like.device,
    )
}

/// The result and the logsumexp.
fn efficient_outputs(call: &Call<'_>) -> Outcome<[Value; 2]> {
    let attention = Attention::new(call, Dtypes::FLOAT)?;
    let [batch, heads, queries, _] = attention.output;
    let saved = if call.flag("compute_log_sumexp")? {
        queries
    } else {
        Dim::ZERO
    };
    // ROCm does not pad it.
    call.items_may_also_be([1], attention.extra(DType::F32, &[batch, heads, saved]));
    let log_sum_exp = attention.extra(DType::F32, &[batch, heads, saved.ceil_div(32) * 32]);
    Ok([
        positions_before_heads(attention.query, &attention.output).into(),
        log_sum_exp,
    ])
}

fn efficient(call: &Call<'_>) -> Outcome<Value> {
    let state = Value::from(
        call.tensor("query")?
            .new_contiguous(&[])
            .with_dtype(DType::I64),
    );
    Ok(Value::tuple(
        efficient_outputs(call)?
            .into_iter()
            .chain([state.clone(), state]),
    ))
}

fn backward_like_inputs(call: &Call<'_>) -> Outcome<Value> {
    let attention = Attention::backward(call, flash_dtypes(call)?)?;
    let Attention {
        query, key, value, ..
    } = attention;
    // The CPU's kernel, and earlier versions.
    for (item, gradient) in attention.transposed_gradients().into_iter().enumerate() {
        call.items_may_also_be([item], gradient);
    }
    Ok(Value::tuple(
        [query, key, value].map(|input| input.new_like()),
    ))
}

fn efficient_backward(call: &Call<'_>) -> Outcome<Value> {
    let attention = Attention::backward(call, Dtypes::FLOAT)?;
    attention.offer_ungrouped_gradients(call);
    let wants_bias = call.mask("grad_input_mask", 4)?[3];
    // The rows of the bias's gradient are padded to 16 elements.
    let bias_gradient = attention
        .bias
        .filter(|bias| wants_bias && bias.rank() > 0)
        .map(|bias| {
            let last = bias.rank() - 1;
            bias.new_contiguous(&bias.shape_with(last, bias.shape[last].ceil_div(16) * 16))
                .sliced(last, Dim::ZERO, bias.shape[last], Dim::ONE)
        });
    Ok(Value::tuple(
        attention
            .transposed_gradients()
            .map(Some)
            .into_iter()
            .chain([bias_gradient]),
    ))
}

fn cpu_flash(call: &Call<'_>) -> Outcome<Value> {
    let attention = Attention::new(call, Dtypes::FLOAT)?;
    let Attention {
        query,
        bias,
        output,
        ..
    } = attention;
    attention.square()?;
    number_that(call, "dropout_p", "be 0 in this kernel", |chance| {
        chance == 0.0
    })?;
    if let Some(mask) = bias {
        mask.ranked(if mask.rank() < 3 { 2..=2 } else { 4..=4 })?;
        added_to_scores(query, mask)?;
    }
    let log_sum_exp = attention.transposed_sums(widened_half(query.dtype));
    // The fake result is transposed up to PyTorch 2.4, and the fake logsumexp is f32 up to 2.12.
    call.items_may_also_be([0], positions_before_heads(query, &output));
    call.items_may_also_have([1], &log_sum_exp, DType::F32);
    Ok(Value::tuple([query.new_like(), log_sum_exp]))
}

fn added_to_scores(query: Tensor<'_>, mask: Tensor<'_>) -> Outcome<DType> {
    if mask.dtype == DType::F32 {
        Ok(mask.dtype)
    } else {
        same_dtype(query, &[mask])
    }
}

fn cpu_flash_backward(call: &Call<'_>) -> Outcome<Value> {
    let attention = Attention::backward(call, Dtypes::FLOAT)?;
    call.tensor("logsumexp")?.ranked(3..)?;
    attention.offer_ungrouped_gradients(call);
    Ok(Value::tuple(attention.transposed_gradients()))
}

/// Here any dimensions before the last two are a batch, and broadcast.
fn any_back_end(call: &Call<'_>) -> Outcome<TensorType> {
    let grouped = call.flag("enable_gqa")?;
    let operand = |name| call.tensor(name)?.ranked(if grouped { 3 } else { 2 }..);
    let (query, key, value) = (operand("query")?, operand("key")?, operand("value")?);
    let (dtype, device) = same_kind(query, &[key, value])?;
    let back = |tensor: Tensor<'_>, steps: usize| tensor.rank() - steps;
    let (queries, features) = (query.shape[back(query, 2)], value.shape[back(value, 1)]);
    if (query.is_empty() | key.is_empty() | value.is_empty()).is_yes() {
        return Err(Stop::Unknown);
    }
    query.typed(Dtypes::FLOAT)?;
    same_size(
        (query, back(query, 1)),
        (key, back(key, 1)),
        "queries and keys need the same number of features",
    )?;
    let keys = same_size(
        (key, back(key, 2)),
        (value, back(value, 2)),
        "each key needs one value",
    )?;
    let mut batches = [query, key, value]
        .map(|tensor| tensor.with(Dims::from_slice(&tensor.shape[..back(tensor, 2)])));
    if grouped {
        for (other, batch) in [key, value].into_iter().zip(&mut batches[1..]) {
            let (ours, theirs) = (back(query, 3), back(other, 3));
            if query.shape[ours].modulo(other.shape[theirs]).differs(0) {
                same_size(
                    (query, ours),
                    (other, theirs),
                    "the heads of keys and values must divide those of the queries",
                )?;
            }
            batch.value[theirs] = query.shape[ours];
        }
    }
    let batch = broadcast_shapes(batches.iter().map(|batch| batch.with(&batch.value[..])))?;
    let mask = call.optional::<&TensorType>("attn_mask")?;
    if let Some(mask) = mask {
        same_device([
            query,
            mask.broadcasts_to(
                &[&batch[..], &[queries, keys]].concat(),
                "the attention scores",
            )?,
        ])?;
        if mask.dtype != DType::Bool {
            added_to_scores(query, mask)?;
        }
    }
    let unfused =
        TensorType::contiguous(dtype, &[&batch[..], &[queries, features]].concat(), device);
    Ok(
        match fuses_on_cpu(call, [query, key, value], mask).filter(|_| query.is_on_cpu()) {
            Some(true) => query.new_like(),
            Some(false) => unfused,
            None if query.is_on_cpu() && query.shape == unfused.shape => {
                either_layout(unfused, &query.new_like())
            }
            None if !(3..=4).contains(&unfused.rank()) => unfused,
            None => TensorType {
                strides: None,
                ..unfused
            },
        },
    )
}

/// Whether the CPU picks its flash kernel, unless it was told not to.
fn fuses_on_cpu(
    call: &Call<'_>,
    operands: [Tensor<'_>; 3],
    mask: Option<Tensor<'_>>,
) -> Option<bool> {
    let query = operands[0];
    let dropout = *call.get::<f64>("dropout_p").ok()?;
    let rank = query.rank();
    if dropout > 0.0
        || !(3..=4).contains(&rank)
        || operands.iter().any(|operand| operand.rank() != rank)
    {
        return Some(false);
    }
    if mask.is_some_and(|mask| ![2, 4].contains(&mask.rank())) {
        return (rank == 4).then_some(false);
    }
    let grouped = call.flag("enable_gqa").ok()?;
    let fits = Truth::all(operands.map(|operand| {
        let same = |axis: usize| operand.shape[axis].equals(query.shape[axis]);
        let packed = operand
            .strides()
            .map_or(Truth::Unknown, |strides| strides[rank - 1].equals(1));
        Truth::all((0..rank - 3).map(same))
            & (same(rank - 3) | grouped.into())
            & same(rank - 1)
            & packed
    }));
    // A mask that needs a gradient rules the kernel out, and no dump tells whether it does.
    (fits
        & if mask.is_some_and(|mask| mask.dtype != DType::Bool) {
            Truth::Unknown
        } else {
            Truth::Yes
        })
    .known()
}
