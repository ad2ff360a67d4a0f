//! Losses whose targets name classes.

use super::loss::reduced;
use crate::ops::rules::prelude::*;

rules! {
    "aten.nll_loss.default" => |call| nll(call, call.tensor("self")?.ranked(1..=2)?),
    "aten.nll_loss2d.default" => |call| nll(call, call.tensor("self")?.ranked(4..=4)?),
    "aten.nll_loss_nd.default" => |call| nll(call, call.tensor("self")?.ranked(1..)?),
    "aten.nll_loss_forward.default" => |call| nll_forward(call, call.tensor("self")?.ranked(1..=2)?),
    "aten.nll_loss2d_forward.default" => |call| nll_forward(call, call.tensor("self")?.ranked(4..=4)?),
    "aten.nll_loss_backward.default" => |call| nll_backward(call, call.tensor("self")?.ranked(1..=2)?),
    "aten.nll_loss2d_backward.default" => nll_2d_backward,
    "aten.cross_entropy_loss.default" => cross_entropy,
    "aten.multi_margin_loss.default" => multi_margin,
    "aten.multi_margin_loss_backward.default" => |call| multi_margin(call).and_then(|_| margin_gradient(call)),
    "aten.multilabel_margin_loss.default" => multilabel_margin,
    "aten.multilabel_margin_loss_forward.default" => multilabel_margin_forward,
    "aten.multilabel_margin_loss_backward.default" => multilabel_margin_backward,
    "aten._ctc_loss.default" | "aten._ctc_loss.Tensor" => ctc_forward,
    "aten._ctc_loss_backward.default" | "aten._ctc_loss_backward.Tensor" => ctc_backward,
    "aten.ctc_loss.IntList" | "aten.ctc_loss.Tensor" => ctc,

    facts {
        "aten.cross_entropy_loss" | "aten.nll_loss_nd"
            => Fact::Autocast(AutocastFact::On(AutocastList::Gpu, Precision::Full)),
        "aten.nll_loss_nd" => Fact::Autocast(AutocastFact::On(AutocastList::Cpu, Precision::Full)),
        "aten._ctc_loss" | "aten._ctc_loss_backward" | "aten.ctc_loss"
            => Fact::Cost(CostFact::Flops(Flops::Uncounted)),
        "aten.cross_entropy_loss" => Fact::Cost(CostFact::Holds(Intermediates::CrossEntropy)),
        "aten.nll_loss_nd" => Fact::Cost(CostFact::Holds(Intermediates::ContiguousInput)),
        "aten.nll_loss" | "aten.nll_loss2d" => Fact::Cost(CostFact::Holds(Intermediates::Nothing)),
        "aten._ctc_loss" => Fact::Effect(EffectFact::SeldomWaitsForData),
        "aten._ctc_loss_backward" | "aten.multi_margin_loss_backward"
            | "aten.multilabel_margin_loss_backward" | "aten.nll_loss_backward"
            => Fact::Kernel(KernelFact::ResizesItsOwnWay),
        "aten.multi_margin_loss" | "aten.multi_margin_loss_backward"
            => Fact::Kernel(KernelFact::ConvertsNumbers(&["margin"], NumberDtype::Widened)),
        "aten.multi_margin_loss" | "aten.multi_margin_loss_backward" | "aten.multilabel_margin_loss"
            | "aten.multilabel_margin_loss_backward" | "aten.multilabel_margin_loss_forward"
            => Fact::Values(ValuesFact::Needs("target", Domain::Position(Extent::Size("self",
                -1)))),
        "aten.nll_loss" | "aten.nll_loss_nd" | "aten.nll_loss_forward" | "aten.nll_loss_backward"
            | "aten.nll_loss2d" | "aten.nll_loss2d_forward" | "aten.nll_loss2d_backward"
            | "aten.cross_entropy_loss"
            => Fact::Values(ValuesFact::Needs("target",
                Domain::Position(Extent::First(&[Extent::Size("self", 1), Extent::Size("self",
                0)])))),
        "aten.ctc_loss" | "aten._ctc_loss" | "aten._ctc_loss_backward"
            => Fact::Values(ValuesFact::Needs("targets", Domain::Label(Extent::Size("log_probs",
                -1)))),
        "aten.ctc_loss" | "aten._ctc_loss" | "aten._ctc_loss_backward"
            => Fact::Values(ValuesFact::Needs("input_lengths",
                Domain::Length(Extent::Size("log_probs", 0)))),
        "aten.ctc_loss" | "aten._ctc_loss" | "aten._ctc_loss_backward"
            => Fact::Values(ValuesFact::Needs("target_lengths", Domain::Length(Extent::Number(1)))),
        "aten.cross_entropy_loss" => Fact::Values(ValuesFact::Needs("target", Domain::PROBABILITY)),
    }
}

const CLASS: Dtypes = Dtypes {
    contains: |dtype| matches!(dtype, DType::I64 | DType::U8),
    description: "i64 or u8",
};
/// The number of classes, and the shape without them. They follow the batch, if there is one.
fn classes(scores: Tensor<'_>) -> (Dim, Dims) {
    let axis = usize::from(scores.rank() > 1);
    (
        scores.size(axis),
        (0..scores.rank())
            .filter(|&other| other != axis)
            .map(|other| scores.shape[other])
            .collect(),
    )
}

fn class_weights<'a>(call: &Call<'a>, scores: Tensor<'_>) -> Outcome<Option<Tensor<'a>>> {
    let Some(weight) = call.optional::<&TensorType>("weight")? else {
        return Ok(None);
    };
    let number = classes(scores).0;
    // The kernels for images only count the weights.
    if scores.rank() <= 2 || weight.numel().differs(number) {
        weight.shaped(&[number], format_args!("the classes of {scores}"))?;
    }
    Ok(Some(weight))
}

fn nll(call: &Call<'_>, scores: Tensor<'_>) -> Outcome<TensorType> {
    let (target, samples) = (call.tensor("target")?.typed(CLASS)?, classes(scores).1);
    if scores.rank() > 1 || target.rank() > 1 || target.numel().differs(1) {
        target.shaped(
            &samples,
            format_args!("{scores} without its dimension of classes"),
        )?;
    }
    if let Some(weight) = class_weights(call, scores.typed_unless_empty(&scores, Dtypes::FLOAT)?)? {
        same_kind(scores, &[weight])?;
    }
    reduced(
        call,
        TensorType::contiguous(scores.dtype, &samples, same_device([scores, target])?),
    )
}

/// Also returns the total weight of the targets.
fn nll_forward(call: &Call<'_>, scores: Tensor<'_>) -> Outcome<Value> {
    let loss = nll(call, scores)?;
    Ok(Value::tuple([loss.clone(), loss.new_contiguous(&[])]))
}

/// Requires the shape of `loss`. Any tensor of one element does for a single number.
fn like_loss(operand: Tensor<'_>, loss: &TensorType) -> Outcome<()> {
    if loss.rank() > 0 || operand.numel().differs(1) {
        operand.shaped(loss.shape(), "the result of the forward pass")?;
    }
    Ok(())
}

fn nll_backward(call: &Call<'_>, scores: Tensor<'_>) -> Outcome<TensorType> {
    let (loss, gradient, total) = (
        nll(call, scores)?,
        call.tensor("grad_output")?,
        call.tensor("total_weight")?,
    );
    like_loss(gradient, &loss)?;
    like_loss(total, &loss.new_contiguous(&[]))?;
    same_kind(
        scores,
        &[gradient, if loss.rank() == 0 { total } else { gradient }],
    )?;
    Ok(copied(&scores))
}

/// The gradient starts with the layout of the scores, and the kernel only takes a contiguous one.
fn nll_2d_backward(call: &Call<'_>) -> Outcome<TensorType> {
    let scores = call.tensor("self")?.ranked(4..=4)?;
    if scores.is_on_cpu() && scores.new_like().is_contiguous().is_no() {
        let message = format!(
            "the dimensions of {scores} {} must lie in memory in their own order",
            *scores
        );
        return scores.reject(Code::LayoutMismatch, message, "this is not contiguous");
    }
    nll_backward(call, scores)
}

/// A target with the shape of the input holds probabilities, and any other holds class numbers.
fn cross_entropy(call: &Call<'_>) -> Outcome<TensorType> {
    let (scores, target) = (call.tensor("self")?.ranked(1..)?, call.tensor("target")?);
    number_that(call, "label_smoothing", "be at most 1", |share| {
        share <= 1.0
    })?;
    if scores.shape != target.shape
        && (target.dtype.is_integral() || scores.rank() != target.rank())
    {
        return nll(call, scores);
    }
    target
        .typed(Dtypes::FLOAT)?
        .shaped(scores.shape(), scores)?;
    number_that(call, "reduction", "be 0, 1 or 2", |reduction| {
        (0.0..=2.0).contains(&reduction)
    })?;
    let ignored = call.size("ignore_index")?;
    if ignored.at_least(0).is_yes() {
        return ignored.invalid("be negative when the target holds probabilities", *ignored);
    }
    let mut operands = vec![scores.typed_unless_empty(&scores, Dtypes::FLOAT)?, target];
    operands.extend(class_weights(call, scores)?);
    reduced(
        call,
        TensorType::contiguous(
            common_dtype(&operands)?,
            &classes(scores).1,
            same_device(operands)?,
        ),
    )
}

/// One row of scores, or a batch of them.
fn margin_scores<'a>(call: &Call<'a>) -> Outcome<Tensor<'a>> {
    let scores = call.tensor("self")?.ranked(..=2)?;
    scores.filled_along(
        [scores.rank().saturating_sub(1)],
        "there must be at least one class",
    )?;
    scores.typed_unless_empty(
        &scores,
        if scores.is_on_cpu() {
            Dtypes::F32_OR_F64
        } else {
            Dtypes::FLOAT
        },
    )
}

fn multi_margin(call: &Call<'_>) -> Outcome<TensorType> {
    let (scores, target, power) = (
        margin_scores(call)?,
        call.tensor("target")?.ranked(..=1)?,
        call.get::<f64>("p")?,
    );
    if !(1.0..3.0).contains(&*power) {
        return power.invalid("be 1 or 2", *power);
    }
    let samples = classes(scores).1;
    if target
        .numel()
        .differs(samples.first().copied().unwrap_or(Dim::ONE))
    {
        target.shaped(&samples, format_args!("the batch of {scores}"))?;
    }
    target.typed_unless_empty(&scores, Dtypes::I64)?;
    if let Some(weight) = call.optional::<&TensorType>("weight")? {
        if weight.ranked(..=1)?.numel().differs(classes(scores).0) {
            class_weights(call, scores)?;
        }
        same_kind(scores, &[weight])?;
    }
    reduced(
        call,
        TensorType::contiguous(scores.dtype, target.shape(), same_device([scores, target])?),
    )
}

fn margin_gradient(call: &Call<'_>) -> Outcome<TensorType> {
    let scores = call.tensor("self")?;
    same_kind(scores, &[call.tensor("grad_output")?])?;
    Ok(copied(&scores))
}

fn multilabel_margin(call: &Call<'_>) -> Outcome<TensorType> {
    let (scores, target) = (margin_scores(call)?, call.tensor("target")?);
    if scores.rank() == 2 || target.rank() > 1 || target.numel().differs(scores.numel()) {
        target.shaped(scores.shape(), scores)?;
    }
    target.typed_unless_empty(&scores, Dtypes::I64)?;
    reduced(
        call,
        TensorType::contiguous(
            scores.dtype,
            &classes(scores).1,
            same_device([scores, target])?,
        ),
    )
}

/// Also marks the classes that are targets.
fn multilabel_margin_forward(call: &Call<'_>) -> Outcome<Value> {
    let loss = multilabel_margin(call)?;
    Ok(Value::tuple([
        loss.clone(),
        loss.new_contiguous(call.tensor("target")?.shape()),
    ]))
}

fn multilabel_margin_backward(call: &Call<'_>) -> Outcome<TensorType> {
    let (target, marks) = (call.tensor("target")?, call.tensor("is_target")?);
    let loss = multilabel_margin(call)?;
    if loss.rank() > 0 && call.tensor("grad_output")?.rank() > 0 {
        like_loss(call.tensor("grad_output")?, &loss)?;
    }
    same_kind(
        call.tensor("self")?,
        &[marks.shaped(target.shape(), target)?],
    )?;
    margin_gradient(call)
}

/// Requires a length for each sequence of the batch. Gives the longest, unless they are in a tensor.
fn longest(call: &Call<'_>, name: &str, batch: Dim) -> Outcome<Option<Dim>> {
    let (number, longest) = match call.sizes(name) {
        Ok(lengths) => {
            let lengths = lengths.each_at_least(0)?;
            (
                lengths.with(Dim::from(lengths.len() as i64)),
                Some(lengths.iter().fold(Dim::ZERO, |a, &b| a.max(b))),
            )
        }
        Err(_) => call
            .tensor(name)?
            .typed(Dtypes::INTEGER)
            .map(|lengths| (lengths.with(lengths.numel()), None))?,
    };
    if number.differs(batch) {
        let message = format!(
            "{number} has {}, but the batch has {}",
            count(*number, "length"),
            count(batch, "sequence")
        );
        return number.reject(
            Code::ShapeMismatch,
            message,
            format!("this has {}", count(*number, "item")),
        );
    }
    Ok(longest)
}

/// Checks a call on scores of shape `[steps, batch, labels]`, and gives the longest target if it is stated.
fn alignment(call: &Call<'_>, scores: Tensor<'_>) -> Outcome<Option<Dim>> {
    let [steps, batch, labels] = scores.typed(Dtypes::F32_OR_F64)?.dims()?;
    scores.filled_along(0..3, "there is nothing to align")?;
    let (targets, blank) = (call.tensor("targets")?.ranked(1..=2)?, call.size("blank")?);
    if (blank.less_than(0) | blank.at_least(labels)).is_yes() {
        return blank.invalid(
            format_args!("name one of {}", count(labels, "label")),
            *blank,
        );
    }
    if longest(call, "input_lengths", batch)?
        .is_some_and(|length| length.greater_than(steps).is_yes())
    {
        let lengths = call.sizes("input_lengths")?;
        return lengths.invalid(
            format_args!(
                "have no item above the {} of {scores}",
                count(steps, "step")
            ),
            list(&lengths),
        );
    }
    let length = longest(call, "target_lengths", batch)?;
    if targets.rank() == 2 {
        same_size(
            (scores, 1),
            (targets, 0),
            "each sequence needs a row of targets",
        )?;
    }
    if length.is_some() {
        let lengths = call.sizes("target_lengths")?;
        let fits = match targets.shape[..] {
            [total] => total.equals(lengths.iter().copied().sum::<Dim>()),
            _ => targets.shape[1].at_least(length.unwrap_or(Dim::ZERO)),
        };
        if fits.is_no() {
            return lengths.invalid(
                format_args!("fit {targets} {}", list(targets.shape())),
                list(&lengths),
            );
        }
    }
    Ok(length)
}

/// Also returns the table of the forward pass, with a blank on both sides of each label.
fn ctc_forward(call: &Call<'_>) -> Outcome<Value> {
    let scores = call.tensor("log_probs")?;
    call.tensor("targets")?.typed(Dtypes::INDEX)?;
    let length = alignment(call, scores)?.unwrap_or_else(|| call.data_dependent_size());
    let [steps, batch, _] = scores.dims()?;
    Ok(Value::tuple([
        scores.new_contiguous(&[batch]),
        scores.new_contiguous(&[batch, steps, length * 2 + 1]),
    ]))
}

fn ctc_backward(call: &Call<'_>) -> Outcome<TensorType> {
    let scores = call
        .tensor("log_probs")?
        .ranked(3..=3)?
        .typed(Dtypes::F32_OR_F64)?;
    call.tensor("targets")?.typed(Dtypes::INDEX)?;
    let saved = |name, rank| call.tensor(name)?.ranked(rank..=rank);
    same_kind(
        scores,
        &[
            saved("grad", 1)?,
            saved("neg_log_likelihood", 1)?,
            saved("log_alpha", 3)?,
        ],
    )?;
    Ok(copied(&scores))
}

/// Scores of rank 2 are one sequence.
fn ctc(call: &Call<'_>) -> Outcome<TensorType> {
    let scores = call.tensor("log_probs")?.ranked(2..=3)?;
    let batched = if scores.rank() == 2 {
        scores.unsqueezed(1)
    } else {
        scores.value.clone()
    };
    alignment(call, scores.with(&batched))?;
    let is_reduced = matches!(*call.int("reduction")?, 1 | 2);
    Ok(scores.new_contiguous(if is_reduced {
        &[]
    } else {
        &scores.shape[1..scores.rank() - 1]
    }))
}
