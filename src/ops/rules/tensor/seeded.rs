//! Inductor's own random operators, which draw from seeds that are tensors.

use super::random::integer_range;
use crate::ops::rules::prelude::*;

rules! {
    "prims.inductor_seed.default" => |call| Ok(TensorType::contiguous(DType::I64, &[], call.option("device")?)),
    "prims.inductor_seeds.default" => seeds,
    "prims.inductor_lookup_seed.default" => lookup_seed,
    "prims.inductor_random.default" => random,
    "prims.inductor_randint.default" => randint,
    "prims.inductor_rand_eager_offset.default"
        => |call| Ok(TensorType::contiguous(DType::I64, &[2.into()], call.option("device")?)),
    "prims.inductor_rand_eager_offsets.default" => offsets,
}

fn seeds(call: &Call<'_>) -> Outcome<TensorType> {
    Ok(TensorType::contiguous(
        DType::I64,
        &[call.size("count")?.no_less_than(0)?],
        call.option("device")?,
    ))
}

fn lookup_seed(call: &Call<'_>) -> Outcome<TensorType> {
    let seeds = call.tensor("seeds")?.ranked(1..)?;
    Ok(seeds
        .selected(0, seeds.position(0, call.size("index")?)?)
        .new_like())
}

fn random(call: &Call<'_>) -> Outcome<TensorType> {
    call.get::<&str>("mode")?.one_of(&["rand", "randn"])?;
    Ok(TensorType::contiguous(
        DType::F32,
        &call.shape("size")?,
        call.tensor("seed")?.device,
    ))
}

fn randint(call: &Call<'_>) -> Outcome<TensorType> {
    integer_range(call)?;
    Ok(TensorType::contiguous(
        DType::I64,
        &call.shape("size")?,
        call.tensor("seed")?.device,
    ))
}

/// A seed and a start for each request.
fn offsets(call: &Call<'_>) -> Outcome<TensorType> {
    let requests = call.sizes("offsets")?.len() as i64;
    Ok(TensorType::contiguous(
        DType::I64,
        &[requests.into(), 2.into()],
        call.option("device")?,
    ))
}
