//! Tensors that are made from sizes, or after the model of another tensor.

use crate::ir::meta::dense_strides;
use crate::ops::rules::prelude::*;

rules! {
    "aten.empty.memory_format" | "aten.zeros.default" | "aten.ones.default" | "aten._efficientzerotensor.default"
        | "prims.empty.default" => |call| sized(call, DType::F32),
    "aten.full.default" | "prims.full.default" => |call| filled(call, sized(call, call.tensor("fill_value")?.dtype)?),
    "aten.empty_strided.default" | "prims.empty_strided.default" => |call| strided(call, sized(call, DType::F32)?),
    "aten.empty_permuted.default" | "prims.empty_permuted.default" => empty_permuted,
    "aten.scalar_tensor.default" | "prims.scalar_tensor.default" => scalar_tensor,
    "aten.empty_like.default" | "aten.zeros_like.default" | "aten.ones_like.default" => new_like,
    "aten.full_like.default" | "prims.full_like.default" => |call| filled(call, new_like(call)?),
    "aten.new_empty.default" | "aten.new_zeros.default" | "aten.new_ones.default" => new_sized,
    "aten.new_full.default" => |call| filled(call, new_sized(call)?),
    "aten.new_empty_strided.default" => |call| strided(call, new_sized(call)?),
    "aten.eye.default" | "aten.eye.m" => eye,
    "aten.fill.Scalar" | "aten.fill.Tensor" | "aten.zero.default" => |call| Ok(fill(call)?.new_like()),
    "aten.fill_.Scalar" | "aten.zero_.default" => |call| Ok(fill(call)?.value.clone()),
    "aten.fill_.Tensor" => fill_from_tensor,
    "aten.fill_diagonal_.default" => fill_diagonal,

    facts {
        "aten.empty" | "aten.empty_like" | "aten.empty_permuted" | "aten.empty_strided"
            | "aten.new_empty" | "aten.new_empty_strided" | "prims.empty" | "prims.empty_permuted"
            | "prims.empty_strided" => Fact::Cost(CostFact::Touches(Touch::Nothing)),
        "aten.fill" | "aten.fill_" | "aten.zero" | "aten.zero_" | "aten.full_like"
            | "aten.ones_like" | "aten.zeros_like" | "prims.full_like" | "aten.new_full"
            | "aten.new_ones" | "aten.new_zeros"
            => Fact::Cost(CostFact::Touches(Touch::AllButFirst)),
        "aten.empty" => Fact::Cost(CostFact::Holds(Intermediates::Nothing)),
        "aten.zeros" | "aten.zeros_like" | "aten.new_zeros"
            => Fact::Cost(CostFact::Folds(Folding::Fills(0))),
        "aten.ones" | "aten.ones_like" | "aten.new_ones"
            => Fact::Cost(CostFact::Folds(Folding::Fills(1))),
        "aten.full" | "aten.full_like" | "aten.new_full" | "prims.full" | "prims.full_like"
            => Fact::Cost(CostFact::Folds(Folding::FillsWithArgument)),
        "aten.scalar_tensor" => Fact::Cost(CostFact::Folds(Folding::KeepsElements)),
        "aten.empty_like" | "aten.full_like" | "aten.ones_like" | "aten.zeros_like"
            | "aten.new_empty" | "aten.new_empty_strided" | "aten.new_full" | "aten.new_ones"
            | "aten.new_zeros" | "aten.empty" | "aten.empty_permuted" | "aten.empty_strided"
            | "aten.zeros" | "aten.ones" | "aten.full" | "aten.eye" | "aten.scalar_tensor"
            | "aten._efficientzerotensor" => Fact::Kernel(KernelFact::OutMayBe(OutKind::Any)),
        "aten.fill" => Fact::Kernel(KernelFact::MayOverlapInPlace),
        "aten.fill.Scalar" | "aten.fill_.Scalar"
            => Fact::Kernel(KernelFact::ConvertsNumbers(&["value"], NumberDtype::Own)),
        "aten.full" | "aten.full_like" | "aten.new_full" | "aten.scalar_tensor" | "aten.fill"
            | "aten.fill_" => Fact::Values(ValuesFact::Gives(Flow::Copies("fill_value|s|value"))),
        "aten.ones" | "aten.ones_like" | "aten.new_ones"
            => Fact::Values(ValuesFact::Gives(Flow::Fills(1.0))),
        "aten.zeros" | "aten.zeros_like" | "aten.new_zeros"
            => Fact::Values(ValuesFact::Gives(Flow::Fills(0.0))),
    }
}

/// The `dtype` and `device` arguments, or these defaults. Sparse layouts are not modelled.
fn options(
    call: &Call<'_>,
    dtype: DType,
    device: Option<Device>,
) -> Outcome<(DType, Option<Device>)> {
    if call
        .option::<&str>("layout")?
        .is_some_and(|layout| layout != "torch.strided")
    {
        return Err(Stop::Unknown);
    }
    Ok((
        call.option("dtype")?.unwrap_or(dtype),
        call.option("device")?.or(device),
    ))
}

/// A new tensor, by default contiguous, of `dtype` and on the CPU.
pub(super) fn create(call: &Call<'_>, shape: &[Dim], dtype: DType) -> Outcome<TensorType> {
    let (dtype, device) = options(call, dtype, Some(Device::CPU))?;
    if call.flag("requires_grad")? {
        of_dtype(call, Dtypes::INEXACT)?;
    }
    let result = TensorType::contiguous(dtype, shape, device);
    match call.optional::<MemoryFormat>("memory_format")? {
        Some(format) => Ok(result.new_in(shape, Some(format.for_rank(shape.len())?))),
        None => Ok(result),
    }
}

/// Like [`create`], with the shape that the call states.
pub(super) fn sized(call: &Call<'_>, dtype: DType) -> Outcome<TensorType> {
    let shape = call
        .optional::<Dims>("shape")?
        .map_or_else(|| call.sizes("size"), Ok)?;
    create(call, &shape.each_at_least(0)?, dtype)
}

/// A new tensor like the operand, except in the options that the call states.
pub(super) fn new_like(call: &Call<'_>) -> Outcome<TensorType> {
    let model = operand(call)?;
    let (dtype, device) = options(call, model.dtype, model.device)?;
    let result = match call
        .optional::<MemoryFormat>("memory_format")?
        .filter(|it| **it != MemoryFormat::Preserve)
    {
        Some(format) => model.new_in(model.shape(), Some(format.for_rank(model.rank())?)),
        None => model.new_like(),
    };
    Ok(TensorType {
        dtype,
        device,
        ..result
    })
}

fn new_sized(call: &Call<'_>) -> Outcome<TensorType> {
    let (model, shape) = (call.tensor("self")?, call.shape("size")?);
    let (dtype, device) = options(call, model.dtype, model.device)?;
    Ok(TensorType::contiguous(dtype, &shape, device))
}

/// Requires the `dtype` argument, if there is one, to be `allowed`.
pub(super) fn of_dtype(call: &Call<'_>, allowed: Dtypes) -> Outcome<()> {
    call.optional::<DType>("dtype")?
        .map_or(Ok(()), |dtype| dtype.leads_to(*dtype, allowed).map(drop))
}

pub(super) fn strided(call: &Call<'_>, result: TensorType) -> Outcome<TensorType> {
    let strides = call
        .optional::<Dims>("strides")?
        .map_or_else(|| call.sizes("stride"), Ok)?
        .with_length(result.rank())?;
    // An empty tensor may be given any strides, and no annotation can spell a negative one.
    let strides = if result.is_empty().is_yes() {
        strides.each_at_least(0).ok()
    } else {
        Some(strides.each_at_least(0)?)
    };
    Ok(TensorType {
        strides: strides.map(|strides| strides.value),
        ..result
    })
}

/// `physical_layout` lists the dimensions from the slowest in memory to the fastest.
fn empty_permuted(call: &Call<'_>) -> Outcome<TensorType> {
    let result = sized(call, DType::F32)?;
    call.shape("physical_layout")?.with_length(result.rank())?;
    let order = call
        .at::<Given<Dims>>(0)?
        .with(&result)
        .axes(&call.ints("physical_layout")?)?;
    Ok(TensorType {
        strides: Some(dense_strides(result.shape(), order.into_iter().rev())),
        ..result
    })
}

fn eye(call: &Call<'_>) -> Outcome<TensorType> {
    let rows = call.size("n")?;
    let columns = call.optional("m")?.unwrap_or(rows);
    create(
        call,
        &[rows.no_less_than(0)?, columns.no_less_than(0)?],
        DType::F32,
    )
}

/// Requires that the number in `name`, if it is one, can be stored in `target`.
pub(super) fn holds(call: &Call<'_>, name: &str, target: &TensorType) -> Outcome<()> {
    // PyTorch stores a lone float without checking its range.
    if let Ok(Some(value)) = call.optional::<Number>(name)
        && (target.dtype.is_integral() || target.numel().greater_than(1).is_yes())
    {
        value.fitting(target.dtype)?;
    }
    Ok(())
}

fn filled(call: &Call<'_>, result: TensorType) -> Outcome<TensorType> {
    holds(call, "fill_value", &result).map(|()| result)
}

/// The tensor to fill. It may overlap itself, because every write stores the same value.
fn fill<'a>(call: &Call<'a>) -> Outcome<Tensor<'a>> {
    let input = call.tensor("self")?;
    fill_value(call, input).map(|()| input)
}

/// On one device this is a copy, which does not allow overlap.
fn fill_from_tensor(call: &Call<'_>) -> Outcome<TensorType> {
    let input = fill(call)?;
    if input.device.is_some() && input.device == call.tensor("value")?.device {
        input.writable()?;
    }
    Ok(input.value.clone())
}

fn fill_diagonal(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?.ranked(2..)?;
    if input.rank() > 2 {
        input.shaped(
            &Dims::from_elem(input.shape[0], input.rank()),
            "a cube, with one size in every dimension",
        )?;
    }
    Ok(input.value.clone())
}

/// Checks `value`, which is a number or a tensor of rank 0.
pub(super) fn fill_value(call: &Call<'_>, target: Tensor<'_>) -> Outcome<()> {
    if let Ok(Some(value)) = call.optional::<&TensorType>("value") {
        value.ranked(0..=0)?;
    }
    holds(call, "value", &target)
}

fn scalar_tensor(call: &Call<'_>) -> Outcome<TensorType> {
    let result = create(call, &[], DType::F32)?;
    holds(call, "s", &result).map(|()| result)
}
