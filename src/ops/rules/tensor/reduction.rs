//! Reductions and scans. Their results are contiguous, whatever the layout of the input.

use crate::ops::rules::prelude::*;

rules! {
    "aten.sum.default" | "aten.sum.dim_IntList" => sum,
    "aten.mean.default" | "aten.mean.dim" => mean,
    "aten.amax.default" | "aten.amin.default" => extremum,
    "aten.argmax.default" | "aten.argmin.default" => position_of_extremum,
    "aten.max.dim" | "aten.min.dim" => extremum_with_position,
    "aten.any.default" | "aten.any.dim" | "aten.any.dims" | "aten.all.default" | "aten.all.dim" | "aten.all.dims" => any,
    "aten.var_mean.correction" => var_mean,
    "aten.cumsum.default" => cumsum,
    "aten.histc.default" => histc,
}

/// The dimensions that `dim` names. None at all, or an empty list, means every one.
fn reduced_axes(call: &Call<'_>, input: Tensor<'_>) -> Outcome<Axes> {
    match call.optional::<List<i64>>("dim")?.filter(|dims| !dims.is_empty()) {
        Some(dims) => input.axes(&dims),
        None => Ok((0..input.rank()).collect()),
    }
}

fn reduce_along(call: &Call<'_>, input: Tensor<'_>, axes: &[usize], dtype: DType) -> Outcome<TensorType> {
    let kept = call.flag("keepdim")?.then_some(Dim::ONE);
    let sizes = input.shape.iter().enumerate();
    let shape: Dims = sizes.filter_map(|(axis, &size)| if axes.contains(&axis) { kept } else { Some(size) }).collect();
    Ok(TensorType::contiguous(dtype, &shape, input.device))
}

fn reduce(call: &Call<'_>, input: Tensor<'_>, dtype: DType) -> Outcome<TensorType> {
    reduce_along(call, input, &reduced_axes(call, input)?, dtype)
}

/// The `dtype` argument, or else the input's with integers widened, so that the sum does not wrap.
fn accumulator(call: &Call<'_>, input: Tensor<'_>) -> Outcome<DType> {
    Ok(call.option("dtype")?.unwrap_or(if input.dtype.is_integral() { DType::I64 } else { input.dtype }))
}

fn sum(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?;
    reduce(call, input, accumulator(call, input)?)
}

fn mean(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?;
    let dtype = call.optional("dtype")?.unwrap_or(input.with(input.dtype));
    reduce(call, input, dtype.leads_to(*dtype, Dtypes::INEXACT)?)
}

fn extremum(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?.typed(Dtypes::REAL)?;
    let axes = reduced_axes(call, input)?;
    input.filled_along(axes.iter().copied(), "there is no largest or smallest of no elements")?;
    reduce_along(call, input, &axes, input.dtype)
}

fn position_of_extremum(call: &Call<'_>) -> Outcome<TensorType> {
    call.tensor("self")?.typed(Dtypes::REAL_NUMERIC)?;
    Ok(extremum(call)?.with_dtype(DType::I64))
}

fn extremum_with_position(call: &Call<'_>) -> Outcome<Value> {
    let values = extremum(call)?;
    Ok(Value::tuple([values.clone(), values.with_dtype(DType::I64)]))
}

fn any(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?;
    let dtype = if input.dtype == DType::U8 { DType::U8 } else { DType::Bool };
    // Unlike the other reductions, these take an empty list to mean no dimension.
    match call.option::<List<i64>>("dim")? {
        Some(dims) if dims.is_empty() => reduce_along(call, input, &[], dtype),
        _ => reduce(call, input, dtype),
    }
}

fn var_mean(call: &Call<'_>) -> Outcome<Value> {
    let input = call.tensor("self")?.typed(Dtypes::INEXACT)?;
    let mean = reduce(call, input, input.dtype)?;
    Ok(Value::tuple([mean.clone().with_dtype(input.dtype.real()), mean]))
}

fn cumsum(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?;
    input.axis(call.int("dim")?)?;
    Ok(input.new_contiguous(input.shape()).with_dtype(accumulator(call, input)?))
}

fn histc(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?.typed(Dtypes::REAL_NUMERIC)?.typed_on_cpu(Dtypes::FLOAT)?;
    let bins = call.size("bins")?.no_less_than(1)?;
    let (min, max) = (call.get::<f64>("min")?, call.get::<f64>("max")?);
    // Equal bounds ask for the range of the data.
    if let Some(bound) = [min, max].iter().find(|bound| !bound.is_finite() && *min != *max) {
        return bound.invalid("be finite", **bound);
    }
    if *max < *min {
        return max.invalid(format_args!("be at least `min`, which is {}", *min), *max);
    }
    Ok(input.new_contiguous(&[bins]))
}
