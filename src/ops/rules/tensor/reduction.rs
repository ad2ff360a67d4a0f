//! Reductions. Their results are contiguous, whatever the layout of the input.

use crate::ops::rules::prelude::*;

rules! {
    "aten.sum.default" | "aten.sum.dim_IntList" | "aten.prod.default" | "aten.prod.dim_int" => sum,
    "aten.nansum.default" => |call| operand(call)?.typed_on_cpu(Dtypes::REAL).and_then(|_| sum(call)),
    "prims.sum.default" => |call| primitive(call, "dims", sum),
    "prims.prod.default" => |call| primitive(call, "dims", product_of_listed),
    "aten.sum_to_size.default" => sum_to_size,
    "aten.mean.default" | "aten.mean.dim" => mean,
    "aten.nanmean.default" => nanmean,
    "aten.amax.default" | "aten.amin.default" | "aten.max.default" | "aten.min.default" => extremum,
    "prims.amax.default" | "prims.amin.default" => |call| primitive(call, "dims", extremum),
    "aten.aminmax.default" | "aten._aminmax.default" | "aten._aminmax.dim"
        => |call| extremum(call).map(|least| Value::tuple([least.clone(), least])),
    "aten.argmax.default" | "aten.argmin.default" => position_of_extremum,
    "aten.max.dim" | "aten.min.dim" => |call| extremum(call).map(with_positions),
    "aten.any.default" | "aten.any.dim" | "aten.any.dims" | "aten.all.default" | "aten.all.dim" | "aten.all.dims"
        => any,
    "aten.count_nonzero.default" | "aten.count_nonzero.dim_IntList" => |call| reduce(call, operand(call)?, DType::I64),
    "aten.var.default" | "aten.var.dim" | "aten.var.correction" | "aten.std.default" | "aten.std.dim"
        | "aten.std.correction" => variance,
    "prims.var.default" => |call| primitive(call, "dims", variance),
    "aten.var_mean.default" | "aten.var_mean.dim" | "aten.var_mean.correction" | "aten.std_mean.default"
        | "aten.std_mean.dim" | "aten.std_mean.correction" => |call| var_mean(call).map(Value::tuple),
    "aten.logsumexp.default" | "aten.special_logsumexp.default" => logsumexp,
    "prims.prepare_softmax_online.default" => softmax_statistics,
    "aten.hash_tensor.default" => |call| reduce(call, call.tensor("self")?, DType::U64),
    "aten.trace.default" => trace,
    "aten.segment_reduce.default" => segment_reduce,
    "prims.xor_sum.default" => |call| reduce(call, operand(call)?.typed(Dtypes::INTEGRAL)?, operand(call)?.dtype),
    "aten._is_all_true.default" | "aten._is_any_true.default"
        => |call| Ok(call.tensor("self")?.typed(Dtypes::BOOL)?.new_contiguous(&[])),

    facts {
        "aten.prod" | "aten.sum"
            => Fact::Autocast(AutocastFact::On(AutocastList::Gpu, Precision::FullResult)),
        "aten.special_logsumexp"
            => Fact::Autocast(AutocastFact::On(AutocastList::Gpu, Precision::Full)),
        "aten.sum_to_size" => Fact::Autocast(AutocastFact::On(AutocastList::Gpu, Precision::Mixed)),
        "aten.logsumexp" | "aten.special_logsumexp"
            => Fact::Cost(CostFact::Holds(Intermediates::AtMostCopies(2))),
        "aten.nanmean" => Fact::Cost(CostFact::Holds(Intermediates::AtMostCopies(3))),
        "aten.std" | "aten.std_mean" | "aten.var" | "aten.var_mean" | "aten.sum_to_size"
            => Fact::Cost(CostFact::Holds(Intermediates::Nothing)),
        "aten.sum" | "prims.sum" => Fact::Cost(CostFact::Folds(Folding::Sums)),
        "aten.mean" | "aten.nanmean" | "aten.special_logsumexp"
            => Fact::Kernel(KernelFact::OutMayBe(OutKind::Inexact)),
        "aten.any" | "aten.all" => Fact::Kernel(KernelFact::OutMayBe(OutKind::Mask)),
        "aten.sum" | "aten.nansum" | "aten.prod" | "aten.logsumexp"
            => Fact::Kernel(KernelFact::OutMayBe(OutKind::Any)),
        "aten.std" | "aten.var" => Fact::Kernel(KernelFact::CastsToOut),
        "aten.segment_reduce"
            => Fact::Values(ValuesFact::Needs("lengths", Domain::Lengths(Extent::Along("data",
                "axis")))),
        "aten.segment_reduce"
            => Fact::Values(ValuesFact::Needs("offsets", Domain::Offsets(Extent::Along("data",
                "axis")))),
        "aten.sum" | "aten.mean" | "aten.amax" | "aten.amin" | "aten.all" | "aten.any"
            => Fact::Values(ValuesFact::Gives(Flow::Blends("self"))),
    }
}

const NO_EXTREMUM: &str = "there is no largest or smallest of no elements";

/// The dimensions that `dim` names. None at all, or an empty list, means every one.
pub(super) fn reduced_axes(call: &Call<'_>, input: Tensor<'_>) -> Outcome<Axes> {
    match call
        .optional::<List<i64>>("dim")?
        .or(call.optional("dims")?)
        .filter(|dims| !dims.is_empty())
    {
        Some(dims) => input.axes(&dims),
        None => Ok((0..input.rank()).collect()),
    }
}

pub(super) fn reduce_along(
    call: &Call<'_>,
    input: Tensor<'_>,
    axes: &[usize],
    dtype: DType,
) -> Outcome<TensorType> {
    let kept = call.flag("keepdim")?.then_some(Dim::ONE);
    let sizes = input.shape.iter().enumerate();
    let shape: Dims = sizes
        .filter_map(|(axis, &size)| {
            if axes.contains(&axis) {
                kept
            } else {
                Some(size)
            }
        })
        .collect();
    Ok(TensorType::contiguous(dtype, &shape, input.device))
}

pub(super) fn reduce(call: &Call<'_>, input: Tensor<'_>, dtype: DType) -> Outcome<TensorType> {
    reduce_along(call, input, &reduced_axes(call, input)?, dtype)
}

/// The `dtype` argument, or else the input's with integers widened, so that the sum does not wrap.
pub(super) fn accumulator(call: &Call<'_>, input: Tensor<'_>) -> Outcome<DType> {
    Ok(call
        .option("dtype")?
        .unwrap_or(if input.dtype.is_integral() {
            DType::I64
        } else {
            input.dtype
        }))
}

fn sum(call: &Call<'_>) -> Outcome<TensorType> {
    let input = operand(call)?;
    reduce(call, input, accumulator(call, input)?)
}

/// Reduces one dimension at a time, so an empty list leaves a plain copy.
fn product_of_listed(call: &Call<'_>) -> Outcome<TensorType> {
    match call.option::<Dims>("dims")? {
        Some(dims) if dims.is_empty() => Ok(operand(call)?.new_like()),
        _ => sum(call),
    }
}

/// Undoes a broadcast. If there is none, the result is the operand.
fn sum_to_size(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, shape) = (call.tensor("self")?, call.shape("size")?);
    let result = input
        .new_contiguous(&shape)
        .with_dtype(accumulator(call, input)?);
    shape.with(&result).broadcasts_to(input.shape(), input)?;
    if input.rank() == 0
        || result.rank() < input.rank()
        || shape.iter().zip(input.shape()).any(|(a, &b)| a.differs(b))
    {
        return Ok(result);
    }
    if input.shape == *shape {
        Ok(input.value.clone())
    } else {
        Err(Stop::Unknown)
    }
}

fn mean(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?;
    let dtype = call.optional("dtype")?.unwrap_or(input.with(input.dtype));
    reduce(call, input, dtype.leads_to(*dtype, Dtypes::INEXACT)?)
}

fn nanmean(call: &Call<'_>) -> Outcome<TensorType> {
    call.tensor("self")?
        .typed(Dtypes::INEXACT)?
        .typed_on_cpu(Dtypes::REAL)?;
    mean(call)
}

fn extremum(call: &Call<'_>) -> Outcome<TensorType> {
    let input = operand(call)?;
    let axes = reduced_axes(call, input.typed_unless_empty(&input, Dtypes::REAL)?)?;
    input.filled_along(axes.iter().copied(), NO_EXTREMUM)?;
    reduce_along(call, input, &axes, input.dtype)
}

fn position_of_extremum(call: &Call<'_>) -> Outcome<TensorType> {
    call.tensor("self")?.typed(Dtypes::REAL_NUMERIC)?;
    Ok(extremum(call)?.with_dtype(DType::I64))
}

fn any(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?;
    let dtype = if input.dtype == DType::U8 {
        DType::U8
    } else {
        DType::Bool
    };
    // Unlike the other reductions, these take an empty list to mean no dimension.
    match call.option::<List<i64>>("dim")? {
        Some(dims) if dims.is_empty() => reduce_along(call, input, &[], dtype),
        _ => reduce(call, input, dtype),
    }
}

fn var_mean(call: &Call<'_>) -> Outcome<[TensorType; 2]> {
    let input = operand(call)?.typed(Dtypes::INEXACT)?;
    let mean = reduce(call, input, input.dtype)?;
    Ok([mean.clone().with_dtype(input.dtype.real()), mean])
}

fn variance(call: &Call<'_>) -> Outcome<TensorType> {
    var_mean(call).map(|[variance, _]| variance)
}

fn logsumexp(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, dims) = (call.tensor("self")?, call.ints("dim")?);
    // With an empty list PyTorch reduces every dimension, and then fails to drop them.
    if dims.is_empty() && input.rank() > 0 && input.is_empty().is_no() && !call.flag("keepdim")? {
        return dims.invalid("name a dimension", "[]");
    }
    reduce(call, input, input.dtype.floating())
}

/// The largest element along `dim`, and the sum of the exponentials.
fn softmax_statistics(call: &Call<'_>) -> Outcome<Value> {
    let input = operand(call)?.typed(Dtypes::NUMERIC)?;
    let axis = input.axis(call.int("dim")?)?;
    input.typed_unless_empty(&input, Dtypes::REAL)?;
    let largest = input
        .filled_along([axis], NO_EXTREMUM)?
        .new_contiguous(&input.shape_with(axis, Dim::ONE));
    Ok(Value::tuple([
        largest.clone(),
        largest.with_dtype(input.dtype.floating()),
    ]))
}

fn trace(call: &Call<'_>) -> Outcome<TensorType> {
    call.tensor("self")?
        .ranked(2..=2)?
        .typed_on_cpu(Dtypes::NUMERIC)?;
    sum(call)
}

/// The segments are given by their `lengths`, or by `offsets`, of which there is one more.
fn segment_reduce(call: &Call<'_>) -> Outcome<TensorType> {
    let data = call.tensor("data")?.ranked(1..)?.typed(Dtypes::FLOAT)?;
    let axis = data.axis(call.int("axis")?)?;
    call.get::<&str>("reduce")?
        .one_of(&["sum", "prod", "mean", "amax", "amin", "max", "min"])?;
    let offsets = call.optional::<&TensorType>("offsets")?;
    let Some(segments) = offsets.or(call.optional("lengths")?) else {
        return call.reject(
            Code::ArgumentMismatch,
            "either `lengths` or `offsets` is needed".into(),
            "neither is given",
        );
    };
    segments.typed(Dtypes::INDEX)?.ranked(axis + 1..=axis + 1)?;
    segments.filled_along(
        offsets.map(|_| axis),
        "the offsets must hold at least the start",
    )?;
    let number = segments.size(axis) - i64::from(offsets.is_some());
    Ok(TensorType::contiguous(
        data.dtype,
        &data.shape_with(axis, number),
        same_device([data, segments])?,
    ))
}
