//! The steps of `SyncBatchNorm`, between which the ranks exchange their statistics.
//!
//! Only CUDA has these kernels, and fake tensors lack them, so no PyTorch has confirmed these rules. They reject
//! only what `SyncBatchNorm` could not mean.

use crate::ops::rules::prelude::*;

rules! {
    "aten.batch_norm_stats.default" => |call| input(call).map(|input| statistics(input, input.shape[1])),
    "aten.batch_norm_gather_stats.default" | "aten.batch_norm_gather_stats_with_counts.default" => gather,
    "aten.batch_norm_elemt.default" => |call| Ok(with_channels(call, &["weight", "bias", "mean", "invstd"])?.new_like()),
    "aten.batch_norm_backward_reduce.default" => reduce_gradient,
    "aten.batch_norm_backward_elemt.default" => input_gradient,

    facts {
        "aten.batch_norm_gather_stats" | "aten.batch_norm_gather_stats_with_counts"
            => Fact::Effect(EffectFact::UpdatesStatistics(None)),
        "aten.batch_norm_backward_reduce" | "aten.batch_norm_elemt" | "aten.batch_norm_gather_stats"
            | "aten.batch_norm_gather_stats_with_counts" | "aten.batch_norm_stats"
            => Fact::Kernel(KernelFact::ResizesItsOwnWay),
        "aten.batch_norm_elemt" | "aten.batch_norm_gather_stats"
            | "aten.batch_norm_gather_stats_with_counts" | "aten.batch_norm_stats"
            => Fact::Kernel(KernelFact::TrustsOperands),
    }
}

fn input<'a>(call: &Call<'a>) -> Outcome<Tensor<'a>> {
    call.tensor("input")?.ranked(2..)?.typed(Dtypes::FLOAT)
}

/// The input, given that each of `names` has an element for each of its channels.
fn with_channels<'a>(call: &Call<'a>, names: &[&str]) -> Outcome<Tensor<'a>> {
    let input = input(call)?;
    for operand in present(call, names)? {
        same_device([input, holding(operand, input.shape[1], "channels")?])?;
    }
    Ok(input)
}

/// The mean and the inverse deviation of each channel.
fn statistics(like: Tensor<'_>, channels: Dim) -> Value {
    Value::tuple(vec![
        like.new_contiguous(&[channels])
            .with_dtype(widened_half(like.dtype));
        2
    ])
}

/// `mean` and `invstd` have a row for each rank. The input only lends its dtype to the kernel.
fn gather(call: &Call<'_>) -> Outcome<Value> {
    let mean = call.tensor("mean")?.typed(Dtypes::FLOAT)?;
    let [_, channels] = mean.dims()?;
    same_kind(mean, &[call.tensor("invstd")?.shaped(mean.shape(), mean)?])?;
    for running in present(call, &["running_mean", "running_var"])? {
        same_device([mean, holding(running, channels, "channels")?])?;
    }
    Ok(statistics(mean, channels))
}

fn incoming<'a>(call: &Call<'a>, input: Tensor<'_>) -> Outcome<Tensor<'a>> {
    let incoming = call.tensor("grad_out")?.shaped(input.shape(), input)?;
    same_device([input, incoming]).map(|_| incoming)
}

/// Two sums for the input's gradient, and the gradients of the weight and the bias. Whether one that is not asked for
/// is a tensor or `None` depends on which kernel runs.
fn reduce_gradient(call: &Call<'_>) -> Outcome<Value> {
    let input = with_channels(call, &["mean", "invstd", "weight"])?;
    incoming(call, input)?;
    let result = |(flag, model): (&str, &str)| {
        let (is_wanted, model) = (call.flag(flag)?, call.optional::<&TensorType>(model)?);
        Ok(model.filter(|_| is_wanted).map_or(Value::Unknown, |model| {
            model.new_contiguous(&input.shape[1..2]).into()
        }))
    };
    let results = [
        ("input_g", "mean"),
        ("input_g", "mean"),
        ("weight_g", "weight"),
        ("bias_g", "weight"),
    ];
    Ok(Value::Tuple(
        results.into_iter().map(result).collect::<Outcome<_>>()?,
    ))
}

/// One kernel keeps a channels-last layout that both operands have, and the other is contiguous.
fn input_gradient(call: &Call<'_>) -> Outcome<TensorType> {
    let input = with_channels(call, &["mean", "invstd", "weight", "sum_dy", "sum_dy_xmu"])?;
    let incoming = incoming(call, input)?;
    let both_have = |format| (input.is_in(format) & incoming.is_in(format)).is_yes();
    Ok(
        match MemoryFormat::channels_last_for(input.rank()).is_some_and(both_have) {
            true => input.new_like(),
            false => either_layout(copied(&input), &input.new_like()),
        },
    )
}
