//! Dropout and its gradient.

use crate::ops::rules::elementwise::elementwise;
use crate::ops::rules::prelude::*;

rules! {
    "aten.native_dropout.default" => native,
    "aten.native_dropout_backward.default" => backward,
    "aten.dropout.default" | "aten.alpha_dropout.default" => |call| dropout(call, 0),
    "aten.feature_dropout.default" | "aten.feature_alpha_dropout.default" => |call| dropout(call, 2),

    facts {
        "aten.dropout" => Fact::Cost(CostFact::Holds(Intermediates::DropoutMask)),
        "aten.feature_dropout" => Fact::Cost(CostFact::Holds(Intermediates::SampleStatistics)),
        "aten.alpha_dropout" | "aten.feature_alpha_dropout"
            => Fact::Cost(CostFact::Holds(Intermediates::AtMostCopies(2))),
        "aten.dropout" | "aten.native_dropout" | "aten.feature_dropout" | "aten.alpha_dropout"
            => Fact::Values(ValuesFact::Needs("p", Domain::PROBABILITY)),
    }
}

fn native(call: &Call<'_>) -> Outcome<Value> {
    let input = call.tensor("input")?;
    if call.option("train")?.unwrap_or(true) && !input.is_empty().is_yes() {
        input.typed(Dtypes::INEXACT)?;
        probability(call, "p")?;
    }
    // For an empty input, the CPU leaves the mask in the input's dtype.
    let mask = per_device(
        &input,
        if input.is_empty().is_yes() {
            input.dtype
        } else {
            DType::Bool
        },
        DType::Bool,
    );
    Ok(Value::tuple([
        input.new_like(),
        input.new_like().with_dtype(mask.ok_or(Stop::Unknown)?),
    ]))
}

/// The product of the two, times a Python float.
fn backward(call: &Call<'_>) -> Outcome<TensorType> {
    let operands = [call.tensor("grad_output")?, call.tensor("mask")?];
    let product = elementwise(&operands, common_dtype(&operands)?)?;
    elementwise(
        &[
            operands[0].with(&product),
            operands[0].with(Number::Float(1.0).wrapped()),
        ],
        product.dtype.floating(),
    )
}

/// Where nothing is dropped, the result is the input itself. Dropping whole channels takes a `least_rank` of 2.
fn dropout(call: &Call<'_>, least_rank: usize) -> Outcome<TensorType> {
    probability(call, "p")?;
    let (input, chance) = (
        call.tensor("input")?,
        call.option::<f64>("p").ok().flatten(),
    );
    if chance == Some(0.0) || !call.flag("train")? || input.is_empty().is_yes() {
        return Ok(input.value.clone());
    }
    let Some(chance) = chance else {
        return Ok(itself_or(&input, input.new_like()));
    };
    if chance == 1.0 {
        return Ok(input.new_like());
    }
    input.ranked(least_rank..)?.typed(Dtypes::FLOAT)?;
    let noise = if least_rank == 0 {
        input.new_like()
    } else {
        let channels = (0..input.rank()).map(|axis| {
            if axis < 2 {
                input.shape[axis]
            } else {
                Dim::ONE
            }
        });
        input.new_contiguous(&channels.collect::<Dims>())
    };
    elementwise(&[input, input.with(&noise)], input.dtype)
}
