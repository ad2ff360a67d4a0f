//! The fused steps of optimizers, and the scaling of gradients in mixed precision. All work in place.

use crate::ops::rules::prelude::*;

rules! {
    "aten._fused_adam_.*" | "aten._fused_adamw_.*" => adam,
    "aten._fused_adagrad_.*" => |call| step(call, &["grads", "state_sums"]),
    "aten._fused_sgd_.*" => sgd,
    "aten._amp_foreach_non_finite_check_and_unscale_.default" => unscale,
    "aten._amp_update_scale_.default" => update_scale,

    facts {
        "aten._fused_adagrad" | "aten._fused_adam" | "aten._fused_adamw" | "aten._fused_sgd"
            | "aten._fused_adam_" | "aten._fused_adamw_" | "aten._fused_adagrad_"
            | "aten._fused_sgd_" => Fact::Kernel(KernelFact::TrustsOperands),
    }
}

fn adam(call: &Call<'_>) -> Outcome<Value> {
    let lists = ["grads", "exp_avgs", "exp_avg_sqs", "max_exp_avg_sqs"];
    let (keeps_maxima, maxima) = (call.flag("amsgrad")?, call.tensors(lists[3])?);
    if !keeps_maxima && !maxima.is_empty() && maxima[0].is_on_cpu() {
        return maxima.invalid(
            "be empty without `amsgrad`",
            format_args!("a list of {}", maxima.len()),
        );
    }
    step(call, if keeps_maxima { &lists } else { &lists[..3] })
}

fn sgd(call: &Call<'_>) -> Outcome<Value> {
    let has_momentum = !call.tensors("momentum_buffer_list")?.is_empty();
    step(
        call,
        if has_momentum {
            &["grads", "momentum_buffer_list"]
        } else {
            &["grads"]
        },
    )
}

/// Requires each of `lists` to have, for each parameter, a tensor of as many elements.
fn step(call: &Call<'_>, lists: &[&str]) -> Outcome<Value> {
    let parameters = call.tensors("self")?;
    for name in lists {
        let states = call.tensors(name)?;
        if states.len() != parameters.len() {
            let wanted = format_args!("hold {}, like `self`", count(parameters.len(), "tensor"));
            return states.invalid(wanted, format_args!("a list of {}", states.len()));
        }
        for (&state, &parameter) in states.iter().zip(parameters.iter()) {
            same_count(state, parameter.typed(Dtypes::FLOAT)?)?;
            same_device([parameter, state])?;
        }
    }
    Ok(Value::None)
}

fn single<'a>(call: &Call<'a>, name: &str, allowed: Dtypes) -> Outcome<Tensor<'a>> {
    holding(
        call.tensor(name)?.typed(allowed)?,
        Dim::ONE,
        "values that it stands for",
    )
}

fn unscale(call: &Call<'_>) -> Outcome<Value> {
    if !call.tensors("self")?.is_empty() {
        same_device([
            single(call, "found_inf", Dtypes::F32)?,
            single(call, "inv_scale", Dtypes::F32)?,
        ])?;
    }
    Ok(Value::None)
}

fn update_scale(call: &Call<'_>) -> Outcome<TensorType> {
    let scale = single(call, "self", Dtypes::F32)?;
    same_device([
        scale,
        single(call, "growth_tracker", Dtypes::I32)?,
        single(call, "found_inf", Dtypes::F32)?,
    ])?;
    Ok(scale.value.clone())
}
