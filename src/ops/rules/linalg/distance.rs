//! Distances and angles between vectors.

use super::matrices::Matrices;
use crate::ops::rules::elementwise::elementwise;
use crate::ops::rules::prelude::*;

rules! {
    "aten.cdist.default" | "aten._cdist_forward.default" => cdist,
    "aten._euclidean_dist.default" => euclidean,
    "aten._cdist_backward.default" => cdist_backward,
    "aten.pdist.default" => pdist,
    "aten._pdist_forward.default" => |call| row_pairs(call.tensor("self")?.ranked(1..)?.packed()?),
    "aten._pdist_backward.default" => pdist_backward,
    "aten.pairwise_distance.default" => pairwise_distance,
    "aten.cosine_similarity.default" => cosine_similarity,

    facts {
        "aten.pairwise_distance"
            => Fact::Autocast(AutocastFact::On(AutocastList::Gpu, Precision::Full)),
        "aten._cdist_backward" | "aten._cdist_forward" | "aten._euclidean_dist"
            | "aten._pdist_backward" | "aten._pdist_forward" | "aten.cdist" | "aten.pdist"
            => Fact::Cost(CostFact::Flops(Flops::Uncounted)),
        "aten.pairwise_distance" => Fact::Cost(CostFact::Holds(Intermediates::AtMostCopies(2))),
        "aten.cosine_similarity" => Fact::Cost(CostFact::Holds(Intermediates::AtMostCopies(5))),
        "aten._euclidean_dist" | "aten._cdist_forward"
            => Fact::Cost(CostFact::Holds(Intermediates::Unknown)),
    }
}

/// With more points than this on either side, Euclidean distances come from a matrix product.
const FEW_POINTS: i64 = 25;

/// The distance from each row of `x1` to each row of `x2`.
fn all_pairs(first: Tensor<'_>, second: Tensor<'_>) -> Outcome<TensorType> {
    let (a, b) = (Matrices::new(first)?, Matrices::new(second)?);
    same_size(
        (first, first.rank() - 1),
        (second, second.rank() - 1),
        "all points must have as many coordinates",
    )?;
    let mut shape = broadcast_shapes([first.with(a.batch), second.with(b.batch)].into_iter())?;
    shape.extend([a.rows, b.rows]);
    Ok(TensorType::contiguous(
        first.dtype,
        &shape,
        same_device([first, second])?,
    ))
}

fn cdist(call: &Call<'_>) -> Outcome<TensorType> {
    let (first, second) = (
        call.tensor("x1")?.typed(Dtypes::FLOAT)?,
        call.tensor("x2")?.typed(Dtypes::FLOAT)?,
    );
    not_negative(call, "p")?;
    let (result, order) = (
        all_pairs(first, second)?,
        call.option("p").ok().flatten().unwrap_or(2.0),
    );
    let points = &result.shape[result.rank() - 2..];
    let may_multiply = match call.optional::<i64>("compute_mode")? {
        Some(mode) if !(0..=2).contains(&*mode) => return mode.invalid("be 0, 1 or 2", *mode),
        Some(mode) if *mode > 0 => *mode == 1,
        _ => !points
            .iter()
            .all(|number| number.greater_than(FEW_POINTS).is_no()),
    };
    if !result.is_empty().is_yes() && !first.is_empty().is_yes() {
        same_dtype(first, &[second])?;
        first.typed_on_cpu(if order == 2.0 && may_multiply {
            Dtypes::FLOAT
        } else {
            Dtypes::F32_OR_F64
        })?;
    }
    Ok(result)
}

fn euclidean(call: &Call<'_>) -> Outcome<TensorType> {
    let (first, second) = (call.tensor("x1")?, call.tensor("x2")?);
    let result = all_pairs(first, second)?;
    if first.dtype.is_integral() || second.dtype.is_integral() {
        return Err(Stop::Unknown);
    }
    same_dtype(first.typed(Dtypes::REAL)?, &[second])?;
    Ok(result)
}

/// The gradient has the batch of the distances: autograd sums what was broadcast.
fn cdist_backward(call: &Call<'_>) -> Outcome<TensorType> {
    let (first, second) = (call.tensor("x1")?, call.tensor("x2")?);
    let (a, b) = (Matrices::new(first)?, Matrices::new(second)?);
    let mut shape = broadcast_shapes([first.with(a.batch), second.with(b.batch)].into_iter())?;
    if shape.contains(&Dim::ZERO) || [a.rows, b.rows, a.columns].contains(&Dim::ZERO) {
        return Ok(first.new_like());
    }
    all_pairs(first.typed_on_cpu(Dtypes::F32_OR_F64)?, second)?;
    same_kind(
        first,
        &[second, call.tensor("grad_output")?, call.tensor("cdist")?],
    )?;
    shape.extend([a.rows, a.columns]);
    Ok(first.new_contiguous(&shape))
}

fn pdist(call: &Call<'_>) -> Outcome<TensorType> {
    not_negative(call, "p")?;
    row_pairs(call.tensor("self")?.ranked(2..=2)?.typed(Dtypes::FLOAT)?)
}

/// A distance for each two rows. With fewer than two, the rest of the input is never looked at.
fn row_pairs(input: Tensor<'_>) -> Outcome<TensorType> {
    let points = input.size(0);
    if points.greater_than(1).is_yes() && !input.ranked(2..)?.size(1).is(0) {
        input.typed(Dtypes::F32_OR_F64)?;
    }
    Ok(input.new_contiguous(&[(points * (points - 1)).floor_div(Dim::from(2))]))
}

fn pdist_backward(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, distances) = (
        call.tensor("self")?.ranked(2..)?.packed()?,
        call.tensor("pdist")?.packed()?,
    );
    same_kind(
        input.typed(Dtypes::F32_OR_F64)?,
        &[distances, call.tensor("grad_output")?.ranked(1..)?],
    )?;
    Ok(copied(&input))
}

/// Sums `terms` along one dimension.
fn reduced(terms: &TensorType, summed: usize, keep: bool) -> TensorType {
    let sizes = terms.shape.iter().enumerate();
    let shape: Dims = sizes
        .filter_map(|(axis, &size)| {
            if axis == summed {
                keep.then_some(Dim::ONE)
            } else {
                Some(size)
            }
        })
        .collect();
    terms.new_contiguous(&shape)
}

fn pairwise_distance(call: &Call<'_>) -> Outcome<TensorType> {
    let operands = [
        call.tensor("x1")?.typed(Dtypes::NUMERIC)?,
        call.tensor("x2")?.typed(Dtypes::NUMERIC)?,
    ];
    let differences = elementwise(&operands, common_dtype(&operands)?.floating().real())?;
    Ok(reduced(
        &differences,
        differences.rank().saturating_sub(1),
        call.flag("keepdim")?,
    ))
}

fn cosine_similarity(call: &Call<'_>) -> Outcome<TensorType> {
    let operands = [call.tensor("x1")?, call.tensor("x2")?];
    let terms = elementwise(
        &operands,
        operands[0].leads_to(common_dtype(&operands)?, Dtypes::FLOAT)?,
    )?;
    not_negative(call, "eps")?;
    Ok(reduced(
        &terms,
        operands[0].with(&terms).axis(call.int("dim")?)?,
        false,
    ))
}
