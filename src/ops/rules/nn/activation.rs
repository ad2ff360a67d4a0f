//! Activations that are more than a pointwise function: they have weights, noise or a second result.

use crate::ops::rules::elementwise::elementwise;
use crate::ops::rules::prelude::*;

rules! {
    "aten.glu_backward.default" => glu_backward,
    "aten.prelu.default" => prelu,
    "aten._prelu_kernel.default" => |call| uniform(&[call.tensor("self")?, call.tensor("weight")?]),
    "aten._prelu_kernel_backward.default" => prelu_backward,
    "aten.rrelu.default" | "aten.rrelu_with_noise.default" => rrelu,
    "aten.rrelu_with_noise_functional.default" => rrelu_functional,
    "aten.rrelu_with_noise_backward.default" => rrelu_backward,
    "aten.log_sigmoid.default" => log_sigmoid,
    "aten.log_sigmoid_forward.default" => log_sigmoid_forward,
    "aten.log_sigmoid_backward.default" => log_sigmoid_backward,

    facts {
        "aten.prelu" => Fact::Autocast(AutocastFact::Kernel(Precision::Low)),
        "aten.prelu" => Fact::Autocast(AutocastFact::NotAlways(AutocastList::Cpu)),
        "aten.log_sigmoid" | "aten.rrelu"
            => Fact::Cost(CostFact::Holds(Intermediates::AtMostCopies(1))),
        "aten.prelu" => Fact::Cost(CostFact::Holds(Intermediates::Nothing)),
        "aten.log_sigmoid_backward" => Fact::Kernel(KernelFact::ResizesItsOwnWay),
    }
}

/// A pointwise kernel for operands of one floating-point dtype.
fn uniform(operands: &[Tensor<'_>]) -> Outcome<TensorType> {
    elementwise(
        operands,
        same_dtype(operands[0].typed(Dtypes::FLOAT)?, &operands[1..])?,
    )
}

fn glu_backward(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, dim) = (
        call.tensor("self")?.ranked(1..)?.typed(Dtypes::FLOAT)?,
        call.int("dim")?,
    );
    let axis = input.axis(dim)?;
    let half = input.shape_with(axis, divided(input, axis, 2.into(), &dim)?);
    same_kind(
        input,
        &[call
            .tensor("grad_output")?
            .broadcasts_to(&half, "the result of `glu`")?],
    )?;
    Ok(copied(&input))
}

/// There is one slope, or one for each channel.
fn prelu(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, weight) = (call.tensor("self")?, call.tensor("weight")?.ranked(..=1)?);
    if weight.numel().differs(1) {
        holding(weight, input.size(1), "channels")?;
    }
    let shape: Dims = (0..input.rank())
        .map(|axis| if axis == 1 { weight.numel() } else { Dim::ONE })
        .collect();
    uniform(&[input, weight.with(&weight.new_contiguous(&shape))])
}

fn prelu_backward(call: &Call<'_>) -> Outcome<Value> {
    let gradient = uniform(&[
        call.tensor("self")?,
        call.tensor("weight")?,
        call.tensor("grad_output")?,
    ])?;
    Ok(Value::tuple([gradient.clone(), gradient]))
}

/// `self`, and the tensor that receives its random slopes.
fn noisy<'a>(call: &Call<'a>) -> Outcome<Tensor<'a>> {
    let input = call.tensor("self")?.typed(Dtypes::FLOAT)?;
    if let Some(noise) = call.optional::<&TensorType>("noise")? {
        noise.shaped(input.shape(), input)?;
        if call.flag("training")? {
            same_kind(input, &[noise])?;
        }
    }
    Ok(input)
}

fn rrelu(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, lower, upper) = (noisy(call)?, call.number("lower")?, call.number("upper")?);
    let reversed = lower
        .real()
        .zip(upper.real())
        .is_some_and(|(low, high)| low > high);
    let draws = call.flag("training")? && input.is_empty().is_no();
    if reversed && (draws || call.operator.packet() == "aten.rrelu") {
        return lower.invalid(format_args!("be at most `upper`, {}", *upper), *lower);
    }
    Ok(copied(&input))
}

fn rrelu_functional(call: &Call<'_>) -> Outcome<Value> {
    Ok(Value::tuple([
        noisy(call)?.new_like(),
        call.tensor("noise")?.new_like(),
    ]))
}

fn rrelu_backward(call: &Call<'_>) -> Outcome<TensorType> {
    let incoming = call.tensor("grad_output")?;
    let training = call.flag("training")?;
    let operands = [
        call.tensor(if training { "noise" } else { "self" })?,
        incoming,
    ];
    let dtype = incoming.leads_to(
        common_dtype(&operands)?,
        if training { Dtypes::ANY } else { Dtypes::FLOAT },
    )?;
    elementwise(&operands, dtype)
}

fn log_sigmoid(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?.typed(Dtypes::FLOAT)?;
    Ok(layout_per_device(copied(&input), input.new_like()))
}

/// Only the CPU fills the buffer.
fn log_sigmoid_forward(call: &Call<'_>) -> Outcome<Value> {
    let output = log_sigmoid(call)?;
    let buffer =
        per_device(&output, output.shape(), &[Dim::ZERO]).map(|shape| output.new_contiguous(shape));
    Ok(Value::tuple([
        output.into(),
        buffer.map_or(Value::Unknown, Value::from),
    ]))
}

fn log_sigmoid_backward(call: &Call<'_>) -> Outcome<TensorType> {
    let (incoming, input) = (call.tensor("grad_output")?, call.tensor("self")?);
    let result = if input.is_on_cpu() {
        uniform(&[input, call.tensor("buffer")?, incoming])
    } else {
        uniform(&[input, incoming])
    }?;
    // The result starts out like the incoming gradient, and is laid out anew only if it has to grow.
    Ok(if result.shape == incoming.shape {
        incoming.new_like()
    } else {
        result
    })
}
