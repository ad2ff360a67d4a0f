//! Normalization of each channel, over the batch or over one instance, and its gradients.

use super::norm::{parameter_dtype, saved_statistic, statistic};
use crate::ops::rules::prelude::*;

rules! {
    "aten.native_batch_norm.default"
        | "aten._native_batch_norm_legit.default"
        | "aten._native_batch_norm_legit.no_stats"
        | "aten._native_batch_norm_legit_no_training.default" => |call| forward(call, call.flag("training")?, &[]),
    "aten._native_batch_norm_legit_functional.default" => |call| forward(call, call.flag("training")?, &updated(call, 3)?),
    "aten._batch_norm_with_update.default" => |call| forward(call, true, &[reserve(call)?]),
    "aten._batch_norm_no_update.default" => |call| forward(call, false, &[reserve(call)?]),
    "aten._batch_norm_with_update_functional.default" => |call| forward(call, true, &[&[reserve(call)?], &updated(call, 4)?[..]].concat()),
    "aten.cudnn_batch_norm.default" => cudnn,
    "aten.batch_norm.default" => any_back_end,
    "aten.instance_norm.default" => instance_norm,
    "aten.native_batch_norm_backward.default" | "aten.batch_norm_backward.default" => backward,
    "aten.cudnn_batch_norm_backward.default" => cudnn_backward,
    "aten.batch_norm_update_stats.default" => update_statistics,

    facts {
        "aten.native_batch_norm" | "aten._native_batch_norm_legit"
            | "aten._native_batch_norm_legit_functional"
            | "aten._native_batch_norm_legit_no_training" | "aten._batch_norm_no_update"
            | "aten._batch_norm_with_update" | "aten._batch_norm_with_update_functional"
            | "aten.cudnn_batch_norm" => Fact::Cost(CostFact::MaySaveStatistics),
        "aten.batch_norm" => Fact::Cost(CostFact::Holds(Intermediates::ChannelStatistics)),
        "aten.instance_norm" => Fact::Cost(CostFact::Holds(Intermediates::SampleStatistics)),
        "aten.batch_norm" | "aten.native_batch_norm" | "aten.cudnn_batch_norm"
            => Fact::Effect(EffectFact::UpdatesStatistics(Some("training"))),
        "aten.instance_norm"
            => Fact::Effect(EffectFact::UpdatesStatistics(Some("use_input_stats"))),
        "aten.batch_norm_update_stats" => Fact::Effect(EffectFact::UpdatesStatistics(None)),
        "aten._batch_norm_with_update" => Fact::Kernel(KernelFact::OutMayBe(OutKind::Any)),
        "aten._batch_norm_no_update" | "aten._batch_norm_with_update"
            | "aten._native_batch_norm_legit" | "aten._native_batch_norm_legit_no_training"
            | "aten.batch_norm_update_stats" | "aten.cudnn_batch_norm"
            | "aten.cudnn_batch_norm_backward" | "aten.native_batch_norm"
            | "aten.native_batch_norm_backward" => Fact::Kernel(KernelFact::ResizesItsOwnWay),
        "aten._batch_norm_no_update" | "aten._batch_norm_with_update"
            | "aten._batch_norm_with_update_functional" | "aten._native_batch_norm_legit"
            | "aten._native_batch_norm_legit_functional"
            | "aten._native_batch_norm_legit_no_training" | "aten.batch_norm"
            | "aten.batch_norm_update_stats" | "aten.cudnn_batch_norm" | "aten.native_batch_norm"
            => Fact::Kernel(KernelFact::TrustsOperands),
    }
}

const RUNNING: [&str; 2] = ["running_mean", "running_var"];
const PARAMETERS: [&str; 4] = ["weight", "bias", RUNNING[0], RUNNING[1]];

/// The input, `[batch, channels, ...]`, and the dtype of the parameters, which have an element for each channel.
fn checked<'a>(call: &Call<'a>, training: bool) -> Outcome<(Tensor<'a>, DType)> {
    let input = call.tensor("input")?.ranked(2..)?;
    input.typed_unless_empty(&input, Dtypes::FLOAT)?;
    let parameters = present(call, &PARAMETERS)?;
    for &parameter in &parameters {
        holding(parameter, input.shape[1], "channels")?;
    }
    if !training && present(call, &RUNNING)?.len() < 2 {
        let message = "outside training, `running_mean` and `running_var` must be given".into();
        return call.reject(
            Code::ArgumentMismatch,
            message,
            "this has no statistics to normalize with",
        );
    }
    // `instance_norm` casts its running statistics.
    let exact = if call.operator.packet() == "aten.instance_norm" {
        present(call, &PARAMETERS[..2])?
    } else {
        parameters
    };
    Ok((input, parameter_dtype(input, &exact)?))
}

fn normalized(call: &Call<'_>, input: Tensor<'_>) -> Outcome<TensorType> {
    // With packed parameters, the CPU keeps a format that the input has exactly, even if its strides suggest another.
    let packed = present(call, &PARAMETERS)?
        .iter()
        .all(|parameter| parameter.is_contiguous().is_yes());
    let formats = [
        Some(MemoryFormat::Contiguous),
        MemoryFormat::channels_last_for(input.rank()),
    ];
    let exact = formats
        .into_iter()
        .flatten()
        .find(|&format| packed && input.is_in(format).is_yes());
    let cpu = input.new_in(input.shape(), exact.or_else(|| input.suggested_format()));
    // On CUDA, cuDNN may step in, and it lays its result out as the CPU does.
    let cuda = either_layout(input.new_like(), &cpu);
    Ok(layout_per_device(cpu, cuda))
}

/// The result, the mean and the inverse deviation, and then `more`. The CPU saves no statistics outside training.
fn forward(call: &Call<'_>, training: bool, more: &[Value]) -> Outcome<Value> {
    let (input, dtype) = checked(call, training)?;
    if training && input.is_on_cpu() {
        input.filled_along(0..input.rank(), "statistics need at least one element")?;
        for running in present(call, &RUNNING)? {
            running.ranked(1..=1)?;
        }
    }
    // The fake result comes from pointwise calls, so it keeps any dense layout.
    call.items_may_also_be([0], input.new_like());
    let channels = input.shape[1];
    let saved = per_device(
        &input,
        if training { channels } else { Dim::ZERO },
        channels,
    );
    if saved.is_none() {
        // No device is stated, so it may be either.
        call.items_may_also_be(1..3, input.new_contiguous(&[Dim::ZERO]));
        call.items_may_also_be(
            1..3,
            input
                .new_contiguous(&[channels])
                .with_dtype(widened_half(input.dtype)),
        );
    }
    let saved = saved_statistic(call, input, dtype, &[saved.unwrap_or(Dim::UNKNOWN)]);
    Ok(Value::tuple(
        [normalized(call, input)?.into(), saved.clone(), saved]
            .into_iter()
            .chain(more.iter().cloned()),
    ))
}

/// The new running statistics, which are the results from `first` on. Fake ones stay in the dtype of the computation.
fn updated(call: &Call<'_>, first: usize) -> Outcome<[Value; 2]> {
    let computed = widened_half(call.tensor("input")?.dtype);
    let [mean, variance] = [0, 1].map(|index| -> Outcome<Value> {
        let running = call.tensor(RUNNING[index])?.new_like();
        call.items_may_also_have([first + index], &running, computed);
        Ok(running.into())
    });
    Ok([mean?, variance?])
}

/// Scratch space, whose size only cuDNN knows.
fn reserve(call: &Call<'_>) -> Outcome<Value> {
    let input = call.tensor("input")?;
    let size = if input.is_on_cpu() {
        Dim::ZERO
    } else {
        Dim::UNKNOWN
    };
    Ok(TensorType::contiguous(DType::U8, &[size], input.device).into())
}

fn cudnn(call: &Call<'_>) -> Outcome<Value> {
    let training = call.flag("training")?;
    let (input, _) = checked(call, training)?;
    let saved = Value::from(call.tensor("weight")?.new_contiguous(&[if training {
        input.shape[1]
    } else {
        Dim::ZERO
    }]));
    let output = input.new_in(input.shape(), input.suggested_format());
    Ok(Value::tuple([
        output.into(),
        saved.clone(),
        saved,
        reserve(call)?,
    ]))
}

fn any_back_end(call: &Call<'_>) -> Outcome<TensorType> {
    // An empty input goes through other operators, which check little.
    if call.tensor("input")?.is_empty().is_yes() {
        return Err(Stop::Unknown);
    }
    normalized(call, checked(call, call.flag("training")?)?.0)
}

/// The batch is folded into the channels of a contiguous copy.
fn instance_norm(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, _) = checked(call, call.flag("use_input_stats")?)?;
    Ok(copied(&input))
}

fn gradient_of<'a>(incoming: Tensor<'a>, input: Tensor<'_>) -> Outcome<Tensor<'a>> {
    same_kind(input, &[incoming.shaped(input.shape(), input)?]).map(|_| incoming)
}

fn backward(call: &Call<'_>) -> Outcome<Value> {
    let (input, dtype) = checked(call, call.flag("train")? || call.flag("update")?)?;
    let incoming = gradient_of(call.tensor("grad_out")?, input)?;
    let wanted = call.mask("output_mask", 3)?;
    let cpu = input.new_in(input.shape(), input.suggested_format());
    let for_input = layout_per_device(
        cpu.clone(),
        either_layout(either_layout(cpu, &input.new_like()), &incoming.new_like()),
    );
    // The fake gradient comes from pointwise calls, so it follows the incoming one.
    if wanted[0] {
        call.items_may_also_be([0], incoming.new_like());
    }
    let dtype = match call.optional::<&TensorType>("weight")? {
        Some(weight) => Some(weight.dtype),
        None => {
            // Without a weight, the fake gradients have the input's dtype.
            call.items_may_also_be(
                (1..3).filter(|&item| wanted[item]),
                input.new_contiguous(&input.shape[1..2]),
            );
            per_device(&input, dtype, widened_half(input.dtype))
        }
    };
    let for_parameter = |wanted: bool| match dtype {
        _ if !wanted => Value::None,
        Some(dtype) => TensorType::contiguous(dtype, &input.shape[1..2], input.device).into(),
        None => Value::Unknown,
    };
    Ok(Value::tuple([
        wanted[0].then_some(for_input).into(),
        for_parameter(wanted[1]),
        for_parameter(wanted[2]),
    ]))
}

fn cudnn_backward(call: &Call<'_>) -> Outcome<Value> {
    let ((input, _), weight) = (checked(call, true)?, call.tensor("weight")?);
    gradient_of(call.tensor("grad_output")?, input)?;
    let for_parameter = copied(&weight);
    Ok(Value::tuple([
        input.new_in(input.shape(), input.suggested_format()),
        for_parameter.clone(),
        for_parameter,
    ]))
}

/// The mean and the variance of each channel.
fn update_statistics(call: &Call<'_>) -> Outcome<Value> {
    let (input, dtype) = checked(call, true)?;
    input.filled_along(0..input.rank(), "statistics need at least one element")?;
    Ok(Value::tuple(vec![
        statistic(
            input,
            dtype,
            &input.shape[1..2]
        );
        2
    ]))
}
