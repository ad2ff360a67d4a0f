//! Softmax, its logarithm and their gradients. Results are contiguous.

use crate::ops::rules::prelude::*;

rules! {
    "aten._softmax.default"
        | "aten._log_softmax.default"
        | "aten._safe_softmax.default"
        | "aten.softmax.int"
        | "aten.log_softmax.int"
        | "aten.special_softmax.default"
        | "aten.special_log_softmax.default" => softmax,
    "aten._softmax_backward_data.default" => softmax_backward,
    "aten._log_softmax_backward_data.default" => backward,
    "aten._masked_softmax.default" => masked,

    facts {
        "aten.log_softmax" | "aten.softmax" | "aten.special_log_softmax" | "aten.special_softmax"
            => Fact::Autocast(AutocastFact::On(AutocastList::Gpu, Precision::FullResult)),
        "aten.softmax" | "aten.log_softmax" | "aten.special_softmax" | "aten.special_log_softmax"
            => Fact::Cost(CostFact::Holds(Intermediates::ConvertedOperand)),
        "aten._safe_softmax" => Fact::Cost(CostFact::Holds(Intermediates::AtMostCopies(2))),
    }
}

fn softmax(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?;
    input.axis(call.int("dim")?)?;
    let mut dtype = call.optional("dtype")?.unwrap_or(input.with(input.dtype));
    if let Some(widen) = call
        .optional::<bool>("half_to_float")?
        .filter(|widen| **widen)
    {
        if input.is_on_cpu() {
            return widen.invalid("be False on the CPU", "True");
        }
        dtype = input
            .typed_unless_empty(&input, Dtypes::HALF)?
            .with(DType::F32);
    }
    if !input.is_empty().is_yes() {
        dtype.leads_to(*dtype, Dtypes::FLOAT)?;
    }
    Ok(copied(&input).with_dtype(*dtype))
}

/// Only this one of the two gradients compares the shapes.
fn softmax_backward(call: &Call<'_>) -> Outcome<TensorType> {
    let output = call.tensor("output")?;
    call.tensor("grad_output")?.shaped(output.shape(), output)?;
    backward(call)
}

fn backward(call: &Call<'_>) -> Outcome<TensorType> {
    let (incoming, output) = (call.tensor("grad_output")?, call.tensor("output")?);
    incoming.axis(call.int("dim")?)?;
    let device = same_device([incoming, output])?;
    if !(incoming.is_empty() | output.is_empty()).is_yes() {
        same_dtype(
            incoming.typed(Dtypes::FLOAT)?,
            &[holding(
                output,
                incoming.numel(),
                "elements in the gradient",
            )?],
        )?;
    }
    // This undoes `half_to_float`.
    let input_dtype = *call.get::<DType>("input_dtype")?;
    let narrowed = (incoming.dtype, input_dtype) == (DType::F32, DType::F16);
    // The fake gradient has the input's dtype, whichever that is.
    if input_dtype != incoming.dtype {
        call.may_also_give(TensorType::contiguous(
            input_dtype,
            incoming.shape(),
            device,
        ));
    }
    Ok(TensorType::contiguous(
        if narrowed { DType::F16 } else { incoming.dtype },
        incoming.shape(),
        device,
    ))
}

fn masked(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?.typed(Dtypes::FLOAT)?;
    let mask = call.tensor("mask")?.typed(Dtypes::BOOL)?;
    if call.option("mask_type")? == Some(2) {
        mask.shaped(input.shape(), input)?;
    }
    same_device([input, mask])?;
    call.optional("dim")?
        .map(|dim| input.axis(dim))
        .transpose()?;
    Ok(input.new_like())
}
