//! Tensors that are made from sizes and numbers.

use crate::ops::rules::prelude::*;

rules! {
    "aten.empty.memory_format" => empty,
    "aten.full.default" => full,
    "aten.scalar_tensor.default" => scalar_tensor,
    "aten.new_empty_strided.default" => new_empty_strided,
    "prims.iota.default" => iota,
}

/// The `dtype` and `device` arguments, or these defaults. Sparse layouts are not modelled.
fn options(call: &Call<'_>, dtype: DType, device: Option<Device>) -> Outcome<(DType, Option<Device>)> {
    if call.option::<&str>("layout")?.is_some_and(|layout| layout != "torch.strided") {
        return Err(Stop::Unknown);
    }
    Ok((call.option("dtype")?.unwrap_or(dtype), call.option("device")?.or(device)))
}

/// A contiguous tensor, by default of `dtype` and on the CPU.
fn create(call: &Call<'_>, shape: &[Dim], dtype: DType) -> Outcome<TensorType> {
    let (dtype, device) = options(call, dtype, Some(Device::CPU))?;
    Ok(TensorType::contiguous(dtype, shape, device))
}

fn empty(call: &Call<'_>) -> Outcome<TensorType> {
    let result = create(call, &call.shape("size")?, DType::F32)?;
    match call.optional::<MemoryFormat>("memory_format")? {
        Some(format) => Ok(result.new_in(result.shape(), Some(format.for_rank(result.rank())?))),
        None => Ok(result),
    }
}

fn full(call: &Call<'_>) -> Outcome<TensorType> {
    let (shape, fill) = (call.shape("size")?, call.number("fill_value")?);
    let result = create(call, &shape, fill.dtype())?;
    // PyTorch stores a lone float without checking its range.
    if result.dtype.is_integral() || result.numel().greater_than(1).is_yes() {
        fill.fitting(result.dtype)?;
    }
    Ok(result)
}

fn scalar_tensor(call: &Call<'_>) -> Outcome<TensorType> {
    create(call, &[], DType::F32)
}

fn new_empty_strided(call: &Call<'_>) -> Outcome<TensorType> {
    let (model, shape) = (call.tensor("self")?, call.shape("size")?);
    let strides = call.shape("stride")?.with_length(shape.len())?;
    let (dtype, device) = options(call, model.dtype, model.device)?;
    Ok(TensorType::new(dtype, shape.value, Some(strides.value), device))
}

fn iota(call: &Call<'_>) -> Outcome<TensorType> {
    let (length, step, dtype) =
        (call.size("length")?.no_less_than(0)?, call.size("step")?, call.get::<DType>("dtype")?);
    if step.is(0) {
        return step.invalid("not be 0", 0);
    }
    create(call, &[length], dtype.leads_to(*dtype, Dtypes::INTEGER)?)
}
