//! Products of tensors of any rank.

use std::iter::repeat_n;

use super::matmul::{inner_sizes, multiplied};
use crate::ir::meta::promote::can_cast;
use crate::ir::meta::view::Reshaping;
use crate::ops::rules::elementwise::elementwise;
use crate::ops::rules::prelude::*;
use crate::ops::rules::tensor::reshaped;

rules! {
    "aten.matmul.default" | "aten.linalg_matmul.default" => |call| matmul(call.tensor("self")?, call.tensor("other")?),
    "aten.linear.default" => linear,
    "aten.bilinear.default" => bilinear,
    "aten.linalg_multi_dot.default" => multi_dot,
    "aten.tensordot.default" => tensordot,
    "aten.inner.default" => inner,
    "aten.kron.default" => kron,
    "aten.linalg_vecdot.default" => vecdot,
    "aten.linalg_cross.default" | "aten.cross.default" => cross,
    "aten.chain_matmul.default" => chain,

    facts {
        "aten.chain_matmul" | "aten.linalg_multi_dot" | "aten.linalg_vecdot" | "aten.linear"
            | "aten.matmul" => Fact::Autocast(AutocastFact::Kernel(Precision::Low)),
        "aten.bilinear" | "aten.cross" | "aten.tensordot"
            => Fact::Autocast(AutocastFact::Kernel(Precision::Widest)),
        "aten.linalg_matmul" => Fact::Autocast(AutocastFact::On(AutocastList::Gpu, Precision::Low)),
        "aten.inner" => Fact::Autocast(AutocastFact::On(AutocastList::Gpu, Precision::Widest)),
        "aten.chain_matmul" | "aten.inner" | "aten.linalg_matmul" | "aten.linalg_multi_dot"
            | "aten.tensordot"
            => Fact::Autocast(AutocastFact::On(AutocastList::Cpu, Precision::Low)),
        "aten.inner" | "aten.linalg_vecdot" | "aten.tensordot"
            => Fact::Autocast(AutocastFact::NotAlways(AutocastList::Cpu)),
        "aten.matmul" | "aten.linalg_matmul"
            => Fact::Cost(CostFact::Flops(Flops::Product { left: 0 })),
        "aten.inner" => Fact::Cost(CostFact::Flops(Flops::InnerProduct)),
        "aten.linalg_vecdot" => Fact::Cost(CostFact::Flops(Flops::VectorProducts)),
        "aten.linear" => Fact::Cost(CostFact::Flops(Flops::Linear)),
        "aten.tensordot" => Fact::Cost(CostFact::Flops(Flops::Tensordot)),
        "aten.bilinear" => Fact::Cost(CostFact::Flops(Flops::Bilinear)),
        "aten.linalg_multi_dot" | "aten.chain_matmul" => Fact::Cost(CostFact::Flops(Flops::Chain)),
        "aten.matmul" | "aten.linalg_matmul"
            => Fact::Cost(CostFact::Holds(Intermediates::BatchedOperands)),
        "aten.linear" => Fact::Cost(CostFact::Holds(Intermediates::FlattenedInput)),
        "aten.tensordot" | "aten.inner"
            => Fact::Cost(CostFact::Holds(Intermediates::OperandCopies)),
        "aten.cross" | "aten.kron" => Fact::Cost(CostFact::Holds(Intermediates::Nothing)),
        "aten.inner" | "aten.kron" => Fact::Kernel(KernelFact::CastsToOut),
        "aten.kron" => Fact::Kernel(KernelFact::ResizesItsOwnWay),
        "aten.matmul" | "aten.linalg_matmul"
            => Fact::Values(ValuesFact::Contracts(Contraction::Matrices { left: "self",
                right: "mat2|other|vec", bias: "bias" })),
        "aten.linear" | "aten.bilinear" => Fact::Values(ValuesFact::Contracts(Contraction::Layer)),
    }
}

const FEATURES: &str = "the weight must have a column for each feature of the input";

/// A vector counts as one row on the left or one column on the right, which the result then lacks.
fn matmul(left: Tensor<'_>, right: Tensor<'_>) -> Outcome<TensorType> {
    inner_sizes(left.ranked(1..)?, right.ranked(1..)?)?;
    let batches = [left, right].map(|x| x.with(&x.value.shape[..x.rank().saturating_sub(2)]));
    let mut shape = broadcast_shapes(batches.into_iter())?;
    shape.extend(left.rank().checked_sub(2).map(|axis| left.shape[axis]));
    shape.extend((right.rank() > 1).then(|| right.shape[right.rank() - 1]));
    multiplied(left, right, &shape)
}

fn linear(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, weight) = (
        call.tensor("input")?.ranked(1..)?,
        call.tensor("weight")?.ranked(1..=2)?,
    );
    let last = input.rank() - 1;
    same_size((input, last), (weight, weight.rank() - 1), FEATURES)?;
    let shape: Dims = input.shape[..last]
        .iter()
        .chain(&weight.shape[..weight.rank() - 1])
        .copied()
        .collect();
    let result = multiplied(input, weight, &shape)?;
    let Some(bias) = call.optional::<&TensorType>("bias")? else {
        return Ok(result);
    };
    // `addmm` takes the bias if the input is a matrix or flattens to one. Otherwise it is added in place.
    let flattens = bias.rank() == 1 && (input.is_contiguous() & bias.is_contiguous()).is_yes();
    let fused = input.rank() == 2 || (flattens && weight.rank() == 2);
    if fused {
        weight.ranked(2..=2)?;
    }
    if fused || !can_cast(bias.dtype, result.dtype) {
        same_dtype(input, &[bias])?;
    }
    common_device(&[input, bias])?;
    bias.broadcasts_to(&shape, "the product")?;
    Ok(result)
}

fn bilinear(call: &Call<'_>) -> Outcome<TensorType> {
    let (first, second, weight) = (
        call.tensor("input1")?.ranked(1..)?,
        call.tensor("input2")?,
        call.tensor("weight")?,
    );
    let ([outputs, _, columns], last) = (weight.dims()?, first.rank() - 1);
    same_size(
        (first, last),
        (weight, 1),
        "the weight must have a row for each feature of the first input",
    )?;
    second.shaped(
        &first.shape_with(last, columns),
        "the batch of the first input, and the columns of the weight",
    )?;
    same_kind(first, &[second])?;
    let result = multiplied(first, weight, &first.shape_with(last, outputs))?;
    let Some(bias) = call.optional::<&TensorType>("bias")? else {
        return Ok(result);
    };
    same_size(
        (weight, 0),
        (bias.ranked(1..)?, 0),
        "the bias must have an item for each output",
    )?;
    elementwise(&[first.with(&result), bias], same_dtype(first, &[bias])?)
}

fn chain(call: &Call<'_>) -> Outcome<TensorType> {
    let factors = some_tensors(call)?;
    factors
        .iter()
        .try_for_each(|factor| factor.ranked(2..=2).map(drop))?;
    if let [only] = factors[..] {
        Ok(only.new_like())
    } else {
        multi_dot(call)
    }
}

fn multi_dot(call: &Call<'_>) -> Outcome<TensorType> {
    let factors = call.at::<Given<List<Tensor>>>(0)?;
    let [first, ref middle @ .., last] = factors[..] else {
        return factors.invalid(
            "hold at least 2 tensors",
            format_args!("a list of {}", factors.len()),
        );
    };
    let (first, last) = (first.ranked(1..=2)?, last.ranked(1..=2)?);
    middle
        .iter()
        .try_for_each(|factor| factor.ranked(2..=2).map(drop))?;
    factors
        .windows(2)
        .try_for_each(|pair| inner_sizes(pair[0], pair[1]))?;
    same_kind(first, middle)?;
    multiplied(
        first,
        last,
        &[&first.shape[..first.rank() - 1], &last.shape[1..]].concat(),
    )
}

fn tensordot(call: &Call<'_>) -> Outcome<TensorType> {
    let (left, right) = (call.tensor("self")?, call.tensor("other")?);
    let (left_dims, right_dims) = (call.ints("dims_self")?, call.ints("dims_other")?);
    if left_dims.len() != right_dims.len() {
        return right_dims.invalid(
            format_args!("have {}", count(left_dims.len(), "item")),
            list(&right_dims),
        );
    }
    let (left_axes, right_axes) = (left.axes(&left_dims)?, right.axes(&right_dims)?);
    for (&a, &b) in left_axes.iter().zip(&right_axes) {
        if left.ranked(1..)?.size(a).differs(1) & right.ranked(1..)?.size(b).differs(1) {
            same_size(
                (left, a),
                (right, b),
                "dimensions that are summed together must have one size, or size 1",
            )?;
        }
    }
    let kept = |x: Tensor<'_>, summed: &[usize]| -> Dims {
        (0..x.rank())
            .filter(|axis| !summed.contains(axis))
            .map(|axis| x.shape[axis])
            .collect()
    };
    contracted(
        left,
        right,
        &[&kept(left, &left_axes)[..], &kept(right, &right_axes)].concat(),
    )
}

/// A single number may come from a pointwise product and a sum, which take any dtype.
fn contracted(left: Tensor<'_>, right: Tensor<'_>, shape: &[Dim]) -> Outcome<TensorType> {
    if shape.iter().any(|size| size.differs(1)) {
        return multiplied(left, right, shape);
    }
    let (dtype, device) = same_kind(left, &[right])?;
    Ok(TensorType::contiguous(dtype, shape, device))
}

fn inner(call: &Call<'_>) -> Outcome<TensorType> {
    let (left, right) = (call.tensor("self")?, call.tensor("other")?);
    let (Some(a), Some(b)) = (left.rank().checked_sub(1), right.rank().checked_sub(1)) else {
        return elementwise(&[left, right], common_dtype(&[left, right])?);
    };
    same_size(
        (left, a),
        (right, b),
        "the last dimensions are summed together",
    )?;
    contracted(left, right, &[&left.shape[..a], &right.shape[..b]].concat())
}

/// A pointwise product of views whose dimensions interleave, which is then viewed with each pair merged.
fn kron(call: &Call<'_>) -> Outcome<TensorType> {
    let (left, right) = (call.tensor("self")?, call.tensor("other")?);
    let rank = left.rank().max(right.rank());
    let padded = |x: Tensor<'_>| -> Dims {
        repeat_n(Dim::ONE, rank - x.rank())
            .chain(x.shape.iter().copied())
            .collect()
    };
    let (outer, inner) = (padded(left), padded(right));
    let outer_view = reshaped(
        &left,
        outer.iter().flat_map(|&size| [size, Dim::ONE]).collect(),
    );
    let inner_view = reshaped(
        &right,
        inner.iter().flat_map(|&size| [Dim::ONE, size]).collect(),
    );
    let views = [left.with(&outer_view), right.with(&inner_view)];
    let product = elementwise(&views, common_dtype(&views)?)?;
    let shape: Dims = outer.iter().zip(&inner).map(|(&a, &b)| a * b).collect();
    if let Reshaping::Blocked(_) = product.reshaping(&shape) {
        let culprit = if left.is_contiguous().is_yes() {
            right
        } else {
            left
        };
        let message =
            format!("`kron` cannot merge the dimensions of {left} and {right} in this layout");
        return culprit.reject(Code::LayoutMismatch, message, "make this contiguous");
    }
    Ok(TensorType {
        storage: product.storage,
        offset: Dim::ZERO,
        ..reshaped(&product, shape)
    })
}

fn vecdot(call: &Call<'_>) -> Outcome<TensorType> {
    let (left, right) = (call.tensor("x")?.typed(Dtypes::INEXACT)?, call.tensor("y")?);
    if left.rank() == 1 && right.rank() == 1 {
        same_size((left, 0), (right, 0), "the vectors must have one length")?;
        return multiplied(left, right, &[]);
    }
    let terms = elementwise(&[left, right], same_dtype(left, &[right])?)?;
    let summed = left.with(&terms).axis(call.int("dim")?)?;
    Ok(terms.new_contiguous(
        terms
            .picked((0..terms.rank()).filter(|&axis| axis != summed))
            .shape(),
    ))
}

fn cross(call: &Call<'_>) -> Outcome<TensorType> {
    let left = call.tensor("self")?.ranked(1..)?;
    let right = call.tensor("other")?.ranked(left.rank()..=left.rank())?;
    let axis = match call.optional::<i64>("dim")? {
        Some(dim) => left.axis(dim)?,
        None => left
            .shape
            .iter()
            .position(|size| !size.differs(3))
            .unwrap_or(0),
    };
    // Without `dim`, a symbolic size leaves open which dimension is meant.
    let is_certain = call.option::<i64>("dim")?.is_some() || left.size(axis).as_int().is_some();
    if let Some(x) = [left, right]
        .into_iter()
        .find(|x| is_certain && x.size(axis).differs(3))
    {
        let message = format!(
            "a cross product needs vectors of 3 items, but {x} has shape {}",
            list(x.shape())
        );
        return x.reject(
            Code::ShapeMismatch,
            message,
            format!("{x} has size {} in dimension {axis}", x.size(axis)),
        );
    }
    let (dtype, device) = same_kind(left.typed(Dtypes::NUMERIC)?, &[right])?;
    Ok(TensorType::contiguous(
        dtype,
        &broadcast(&[left, right])?,
        device,
    ))
}
