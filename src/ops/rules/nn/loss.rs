//! Losses that compare an input with a target element by element.

use crate::ir::meta::promote::can_cast;
use crate::ops::rules::elementwise::{elementwise, promoted};
use crate::ops::rules::prelude::*;

rules! {
    "aten.mse_loss.default" | "aten.smooth_l1_loss.default"  => regression,
    "aten.huber_loss.default" => huber,
    "aten.mse_loss_backward.default" | "aten.smooth_l1_loss_backward.default" => regression_backward,
    "aten.huber_loss_backward.default" => huber_backward,
    "aten.l1_loss.default" => l1,
    "aten.soft_margin_loss.default" => soft_margin,
    "aten.soft_margin_loss_backward.default" => soft_margin_backward,
    "aten.binary_cross_entropy.default" => |call| reduced_if_asked(call, binary_cross_entropy(call)?),
    "aten.binary_cross_entropy_backward.default" => binary_cross_entropy_backward,
    "aten.binary_cross_entropy_with_logits.default" => with_logits,
    "aten.kl_div.default" => kl_div,
    "aten.poisson_nll_loss.default" => poisson,
    "aten.hinge_embedding_loss.default" => hinge_embedding,
    "aten.margin_ranking_loss.default" => margin_ranking,
    "aten.cosine_embedding_loss.default" => cosine_embedding,
    "aten.triplet_margin_loss.default" => triplet_margin,

    facts {
        "aten.l1_loss" | "aten.cosine_embedding_loss"
            => Fact::Cost(CostFact::Holds(Intermediates::AtMostCopies(2))),
        "aten.binary_cross_entropy_with_logits" | "aten.kl_div" | "aten.triplet_margin_loss"
            => Fact::Cost(CostFact::Holds(Intermediates::AtMostCopies(3))),
        "aten.margin_ranking_loss" => Fact::Cost(CostFact::Holds(Intermediates::AtMostCopies(4))),
        "aten.hinge_embedding_loss" => Fact::Cost(CostFact::Holds(Intermediates::AtMostCopies(5))),
        "aten.poisson_nll_loss" => Fact::Cost(CostFact::Holds(Intermediates::AtMostCopies(8))),
        "aten.huber_loss" | "aten.mse_loss" | "aten.mse_loss_backward" | "aten.smooth_l1_loss"
            | "aten.smooth_l1_loss_backward" | "aten.soft_margin_loss_backward"
            => Fact::Kernel(KernelFact::CastsToOut),
        "aten.huber_loss" | "aten.mse_loss_backward" | "aten.smooth_l1_loss_backward"
            | "aten.soft_margin_loss_backward" => Fact::Kernel(KernelFact::ConvertsOperandsToOut),
        "aten.huber_loss_backward" | "aten.mse_loss_backward" | "aten.smooth_l1_loss_backward"
            | "aten.soft_margin_loss_backward" => Fact::Kernel(KernelFact::ResizesItsOwnWay),
        "aten.binary_cross_entropy" | "aten.binary_cross_entropy_backward"
            => Fact::Values(ValuesFact::Needs("self|target", Domain::PROBABILITY)),
        "aten.binary_cross_entropy_with_logits" | "aten.kl_div"
            => Fact::Values(ValuesFact::Needs("target", Domain::PROBABILITY)),
        "aten.poisson_nll_loss"
            => Fact::Values(ValuesFact::Needs("input|target", Domain::POSITIVE)),
        "aten.hinge_embedding_loss" | "aten.cosine_embedding_loss" | "aten.margin_ranking_loss"
            | "aten.soft_margin_loss" => Fact::Values(ValuesFact::Needs("target", Domain::Sign)),
    }
}

/// Applies `reduction`: 0 keeps the loss of each element, 1 takes the mean and 2 the sum.
pub(super) fn reduced(call: &Call<'_>, losses: TensorType) -> Outcome<TensorType> {
    Ok(if *call.int("reduction")? == 0 {
        losses
    } else {
        losses.new_contiguous(&[])
    })
}

/// Like [`reduced`], for a loss that calls `mean` or `sum` itself and ignores any other `reduction`.
fn reduced_if_asked(call: &Call<'_>, losses: TensorType) -> Outcome<TensorType> {
    let (reduction, is_integral) = (call.int("reduction")?, losses.dtype.is_integral());
    match *reduction {
        1 if is_integral => reduction.invalid(
            format_args!("not ask for the mean of {} losses", losses.dtype),
            1,
        ),
        2 if is_integral => Ok(losses.new_contiguous(&[]).with_dtype(DType::I64)),
        1 | 2 => Ok(losses.new_contiguous(&[])),
        _ => Ok(losses),
    }
}

/// The result of several pointwise steps, whose layout is only followed if all operands agree on it.
fn composed(operands: &[Tensor<'_>]) -> Outcome<TensorType> {
    let mut result = promoted(operands)?;
    let agrees =
        |x: &Tensor<'_>| x.rank() == 0 || (x.shape == result.shape && x.strides == result.strides);
    if result.rank() > 1
        && !operands.iter().all(agrees)
        && !operands.iter().all(|x| x.is_contiguous().is_yes())
    {
        result.strides = None;
    }
    Ok(result)
}

/// Requires that `operand` can be folded into `result` in place.
fn folds_into(operand: Tensor<'_>, result: Tensor<'_>) -> Outcome<()> {
    operand.broadcasts_to(result.shape(), result)?;
    if !can_cast(operand.dtype, result.dtype) {
        same_dtype(result, &[operand])?;
    }
    common_device(&[result, operand]).map(drop)
}

fn regression(call: &Call<'_>) -> Outcome<TensorType> {
    not_negative(call, "beta")?;
    let (input, reduction) = (call.tensor("self")?, call.int("reduction")?);
    if !(0..=2).contains(&*reduction) {
        return reduction.invalid("be 0, 1 or 2", *reduction);
    }
    let losses = promoted(&[input, call.tensor("target")?])?;
    input.leads_to(losses.dtype, Dtypes::FLOAT)?;
    reduced(call, losses)
}

fn huber(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?;
    positive(call, "delta")?;
    let operands = [input.typed(Dtypes::INEXACT)?, call.tensor("target")?];
    input.leads_to(common_dtype(&operands)?, Dtypes::FLOAT)?;
    reduced_if_asked(call, written_to(input.new_like(), &operands)?)
}

/// A kernel writes its result into `buffer`, which loses its layout if it has to be resized.
fn written_to(buffer: TensorType, operands: &[Tensor<'_>]) -> Outcome<TensorType> {
    let result = promoted(operands)?;
    if !can_cast(result.dtype, buffer.dtype) {
        same_dtype(operands[0], operands)?;
    }
    Ok(if result.shape == buffer.shape {
        buffer
    } else {
        result.with_dtype(buffer.dtype)
    })
}

fn regression_backward(call: &Call<'_>) -> Outcome<TensorType> {
    let operands @ [input, ..] = [
        call.tensor("self")?,
        call.tensor("target")?,
        call.tensor("grad_output")?,
    ];
    input.leads_to(common_dtype(&operands)?, Dtypes::REAL_NUMERIC)?;
    written_to(copied(&input), &operands)
}

fn huber_backward(call: &Call<'_>) -> Outcome<TensorType> {
    same_dtype(
        call.tensor("self")?.typed(Dtypes::FLOAT)?,
        &[call.tensor("target")?, call.tensor("grad_output")?],
    )?;
    regression_backward(call)
}

fn l1(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?.typed(Dtypes::NUMERIC)?;
    let differences = promoted(&[input, call.tensor("target")?.typed(Dtypes::NUMERIC)?])?;
    let dtype = differences.dtype;
    reduced_if_asked(call, differences.with_dtype(dtype.real()))
}

fn soft_margin(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?.typed(Dtypes::INEXACT)?;
    folds_into(call.tensor("target")?, input)?;
    reduced(call, promoted(&[input])?)
}

fn soft_margin_backward(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, target) = (
        call.tensor("self")?.typed(Dtypes::INEXACT)?,
        call.tensor("target")?,
    );
    let negated = promoted(&[target.typed(Dtypes::NUMERIC)?])?;
    let exponentials = promoted(&[target.with(&negated), input])?;
    let gradient = promoted(&[target, input.with(&exponentials)])?.with_dtype(input.dtype);
    folds_into(target, input.with(&gradient))?;
    folds_into(call.tensor("grad_output")?, input.with(&gradient))?;
    Ok(gradient)
}

/// The kernel sees its operands without their dimensions of size 1.
fn squeezed(tensor: Tensor<'_>) -> TensorType {
    tensor.picked((0..tensor.rank()).filter(|&axis| !tensor.shape[axis].is(1)))
}

fn matches_squeezed(operand: Tensor<'_>, input: Tensor<'_>) -> Outcome<()> {
    same_kind(input, &[operand])?;
    if [operand, input]
        .iter()
        .all(|x| x.shape.iter().all(|size| size.is(1) || size.differs(1)))
    {
        broadcast(&[
            input.with(&squeezed(input)),
            operand.with(&squeezed(operand)),
        ])?;
    }
    Ok(())
}

fn binary_cross_entropy(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?.typed(Dtypes::FLOAT)?;
    matches_squeezed(call.tensor("target")?, input)?;
    call.optional("weight")?
        .map(|weight| folds_into(weight, input))
        .transpose()?;
    Ok(input.new_like())
}

fn binary_cross_entropy_backward(call: &Call<'_>) -> Outcome<TensorType> {
    matches_squeezed(call.tensor("grad_output")?, call.tensor("self")?)?;
    binary_cross_entropy(call)
}

/// The loss starts as `1 - target`, and all else is folded into that.
fn with_logits(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, target) = (
        call.tensor("self")?.typed(Dtypes::FLOAT)?,
        call.tensor("target")?.typed(Dtypes::INEXACT)?,
    );
    folds_into(input, target)?;
    for (name, scaled) in [("weight", target), ("pos_weight", input)] {
        call.optional(name)?
            .map(|weight| folds_into(weight, scaled))
            .transpose()?;
    }
    reduced_if_asked(call, promoted(&[target])?)
}

fn kl_div(call: &Call<'_>) -> Outcome<TensorType> {
    let operands = [
        call.tensor("target")?.typed(Dtypes::FLOAT)?,
        call.tensor("self")?.typed(Dtypes::FLOAT)?,
    ];
    reduced_if_asked(call, composed(&operands)?)
}

fn poisson(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("input")?;
    let rates = input
        .viewed(input.shape.clone(), input.strides.clone())
        .with_dtype(input.dtype.floating());
    reduced_if_asked(
        call,
        composed(&[input.with(&rates), call.tensor("target")?])?,
    )
}

fn hinge_embedding(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?.typed(Dtypes::REAL_NUMERIC)?;
    reduced_if_asked(
        call,
        composed(&[input, call.tensor("target")?])?.with_dtype(input.dtype),
    )
}

fn margin_ranking(call: &Call<'_>) -> Outcome<TensorType> {
    let operands = [
        call.tensor("input1")?,
        call.tensor("input2")?,
        call.tensor("target")?,
    ];
    for operand in operands {
        operand.typed(Dtypes::REAL_NUMERIC)?;
    }
    let losses = composed(&operands)?;
    let dtype = losses.dtype.floating();
    reduced_if_asked(call, losses.with_dtype(dtype))
}

fn cosine_embedding(call: &Call<'_>) -> Outcome<TensorType> {
    let target = call.tensor("target")?.ranked(..=1)?;
    let vectors = |name| {
        call.tensor(name)?
            .ranked(target.rank() + 1..=target.rank() + 1)
    };
    let (first, second) = (vectors("input1")?, vectors("input2")?);
    let products = promoted(&[first, second])?;
    let cosines = products.new_contiguous(&products.shape[..target.rank()]);
    let dtype = first.leads_to(products.dtype.floating(), Dtypes::REAL)?;
    reduced_if_asked(call, elementwise(&[first.with(&cosines), target], dtype)?)
}

fn triplet_margin(call: &Call<'_>) -> Outcome<TensorType> {
    let operands = [
        call.tensor("anchor")?,
        call.tensor("positive")?,
        call.tensor("negative")?,
    ];
    for operand in operands {
        operand
            .ranked(operands[0].rank()..=operands[0].rank())?
            .typed(Dtypes::NUMERIC)?;
    }
    let distances = |from, to| -> Outcome<TensorType> {
        let differences = promoted(&[from, to])?;
        let batch = &differences.shape[..differences.rank().saturating_sub(1)];
        Ok(TensorType::contiguous(
            differences.dtype.floating().real(),
            batch,
            differences.device,
        ))
    };
    let (near, far) = (
        distances(operands[0], operands[1])?,
        distances(operands[0], operands[2])?,
    );
    let mut losses = promoted(&[operands[1].with(&near), operands[2].with(&far)])?;
    if call.flag("swap")? {
        losses = promoted(&[
            operands[0].with(&losses),
            operands[1].with(&distances(operands[1], operands[2])?),
        ])?;
    }
    reduced_if_asked(call, losses)
}
